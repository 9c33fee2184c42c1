//! A mechanism as lists and dictionaries, to be saved. Its parents are the variables from 0 on, and the child is next.

use dagstorm::basis::{Feature, Scale, Term};
use dagstorm::model::{Chances, Gaussian, Law, Logistic, Mechanism, ProbabilityTable};
use pyo3::prelude::*;

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct PlainScale {
    centre: f64,
    unit: f64,
    asinh: bool,
    bounds: [f64; 2],
}

#[derive(FromPyObject, IntoPyObject)]
pub enum Factor {
    #[pyo3(from_item_all)]
    Scaled { parent: usize, scale: PlainScale },
    #[pyo3(from_item_all)]
    Curve { parent: usize, curve: Vec<[f64; 2]> },
    #[pyo3(from_item_all)]
    Level { parent: usize, level: f64 },
}

#[derive(FromPyObject, IntoPyObject)]
pub enum Plain {
    #[pyo3(from_item_all)]
    Gaussian {
        scale: PlainScale,
        terms: Vec<Vec<Factor>>,
        intercept: f64,
        coefficients: Vec<f64>,
        deviation: f64,
    },
    #[pyo3(from_item_all)]
    Logistic { values: Vec<f64>, terms: Vec<Vec<Factor>>, coefficients: Vec<Vec<f64>> },
    #[pyo3(from_item_all)]
    Table { values: Vec<f64>, given: Vec<Vec<f64>>, probabilities: Vec<Vec<f64>>, otherwise: Vec<f64> },
}

impl From<Scale> for PlainScale {
    fn from(Scale { centre, unit, asinh, bounds }: Scale) -> Self {
        Self { centre, unit, asinh, bounds }
    }
}

impl PlainScale {
    fn checked(self) -> Option<Scale> {
        let Self { centre, unit, asinh, bounds } = self;
        (unit > 0.0 && bounds[0] <= bounds[1]).then_some(Scale { centre, unit, asinh, bounds })
    }
}

impl Plain {
    pub fn of(mechanism: &Mechanism) -> Self {
        let factor = |(variable, feature): &(usize, Feature)| {
            let parent = mechanism.parents.iter().position(|own| own == variable).expect("it is a parent");
            match feature {
                Feature::Scaled(scale) => Factor::Scaled { parent, scale: (*scale).into() },
                Feature::Curve(points) => Factor::Curve { parent, curve: points.to_vec() },
                Feature::Level(level) => Factor::Level { parent, level: *level },
            }
        };
        let plain = |terms: &[Term]| terms.iter().map(|term| term.0.iter().map(factor).collect()).collect();
        match mechanism.law.clone() {
            Law::Gaussian(Gaussian { scale, terms, intercept, coefficients, deviation, .. }) => {
                Self::Gaussian {
                    scale: scale.into(),
                    terms: plain(&terms),
                    intercept,
                    coefficients,
                    deviation,
                }
            }
            Law::Discrete { values, chances: Chances::Logistic(Logistic { terms, coefficients }) } => {
                Self::Logistic { values, terms: plain(&terms), coefficients }
            }
            Law::Discrete { values, chances: Chances::Table(ProbabilityTable { lines, marginal }) } => {
                let given =
                    lines.keys().map(|key| key.iter().copied().map(f64::from_bits).collect()).collect();
                Self::Table {
                    values,
                    given,
                    probabilities: lines.into_values().collect(),
                    otherwise: marginal,
                }
            }
        }
    }

    /// `None` if the parts do not fit each other.
    pub fn checked(self, parents: usize) -> Option<Mechanism> {
        let factor = |factor: Factor| {
            let (parent, feature) = match factor {
                Factor::Scaled { parent, scale } => (parent, Feature::Scaled(scale.checked()?)),
                Factor::Curve { parent, curve } => {
                    let ascends = !curve.is_empty() && curve.is_sorted_by(|a, b| a[0] < b[0]);
                    (parent, ascends.then(|| Feature::Curve(curve.into()))?)
                }
                Factor::Level { parent, level } => (parent, Feature::Level(level)),
            };
            (parent < parents).then_some((parent, feature))
        };
        let term = |factors: Vec<Factor>| {
            Some(Term(factors.into_iter().map(factor).collect::<Option<_>>()?))
                .filter(|term| !term.0.is_empty())
        };
        let checked = |terms: Vec<Vec<Factor>>| terms.into_iter().map(term).collect::<Option<Vec<Term>>>();
        let discrete = |values: Vec<f64>, chances: Chances| {
            (!values.is_empty() && values.is_sorted_by(|a, b| a < b))
                .then_some(Law::Discrete { values, chances })
        };
        let law = match self {
            Self::Gaussian { scale, terms, intercept, coefficients, deviation } => {
                (terms.len() == coefficients.len() && deviation >= 0.0).then_some(())?;
                let (scale, terms) = (scale.checked()?, checked(terms)?);
                let standard_errors = vec![f64::NAN; terms.len()];
                Law::Gaussian(Gaussian { scale, terms, intercept, coefficients, standard_errors, deviation })
            }
            Self::Logistic { values, terms, coefficients } => {
                let fits = coefficients.iter().all(|level| level.len() == terms.len() + 1);
                (fits && coefficients.len() == values.len()).then_some(())?;
                discrete(values, Chances::Logistic(Logistic { terms: checked(terms)?, coefficients }))?
            }
            Self::Table { values, given, probabilities, otherwise } => {
                let is_distribution = |line: &Vec<f64>| {
                    let is_whole = (line.iter().sum::<f64>() - 1.0).abs() < 1e-6;
                    line.len() == values.len() && is_whole && line.iter().all(|&share| share >= 0.0)
                };
                let fits = given.len() == probabilities.len() && given.iter().all(|key| key.len() == parents);
                (fits && probabilities.iter().chain([&otherwise]).all(is_distribution)).then_some(())?;
                let keys = given.into_iter().map(|key| key.into_iter().map(f64::to_bits).collect());
                let table =
                    ProbabilityTable { lines: keys.zip(probabilities).collect(), marginal: otherwise };
                discrete(values, Chances::Table(table))?
            }
        };
        Some(Mechanism { child: parents, parents: (0..parents).collect(), law })
    }
}
