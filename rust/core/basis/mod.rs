//! The columns that stand for variables in a regression: scales, curves, indicators and their products.

mod curves;
mod feature;
mod scale;

use std::ops::Range;
use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

pub use feature::Feature;
pub use scale::Scale;

use crate::data::profile::{FEW_VALUES, Profile};
use crate::data::{Dataset, spread_rows};
use crate::run::Run;

/// The rows from which scales and knots are read.
const MOST_SAMPLED: usize = 1024;
/// Rarer levels get no indicator, and nor do any but the commonest [`MOST_LEVELS`].
const LEAST_LEVEL_ROWS: usize = 3;
const MOST_LEVELS: usize = 64;

/// One column of a regression: a product of features, each of one variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Term(pub SmallVec<[(usize, Feature); 2]>);

impl Term {
    pub fn of(variable: usize, feature: Feature) -> Self {
        Self(smallvec![(variable, feature)])
    }

    pub fn times(&self, other: &Self) -> Self {
        Self(self.0.iter().chain(&other.0).cloned().collect())
    }

    pub fn involves(&self, variable: usize) -> bool {
        self.0.iter().any(|factor| factor.0 == variable)
    }

    pub fn evaluate(&self, data: &Dataset, rows: &[usize]) -> Vec<f64> {
        let factors = self.0.iter().map(|(variable, feature)| {
            let mut values = data.gather(*variable, rows);
            feature.apply(&mut values);
            values
        });
        factors.reduce(|product, next| crate::vectors::times(&product, &next)).expect("a term has a factor")
    }

    /// As [`Self::evaluate`], for a stretch of rows.
    pub fn read(&self, data: &Dataset, rows: Range<usize>, out: &mut [f64]) {
        match &self.0[..] {
            [(variable, feature)] => {
                data.read(*variable, rows, out);
                feature.apply(out);
            }
            _ => out.copy_from_slice(&self.evaluate(data, &rows.collect::<Vec<_>>())),
        }
    }
}

/// What a variable can contribute to a regression.
#[derive(Clone, Debug)]
pub struct Expansion {
    /// A number on its own scale, or the indicator of a category's commonest level.
    pub line: Feature,
    /// For a number with a long tail or with outliers.
    pub robust: Option<Scale>,
    /// A number's curves from the smoothest on, or the indicators of the next commonest levels.
    pub further: Vec<Feature>,
    /// Of a few-valued variable, about the share of the rows that its rarest value has.
    pub rarest: f64,
}

impl Expansion {
    fn of_category(codes: &[i16], levels: usize) -> Self {
        let mut counts = vec![0; levels];
        codes.iter().for_each(|&code| counts[code as usize] += 1);
        let mut order: Vec<usize> = (0..levels).collect();
        order.sort_by_key(|&level| std::cmp::Reverse(counts[level]));
        let others = order[1..].iter().filter(|&&level| levels > 2 && counts[level] >= LEAST_LEVEL_ROWS);
        let further = others.take(MOST_LEVELS - 1).map(|&level| Feature::Level(level as f64)).collect();
        Self {
            line: Feature::Level(order[0] as f64),
            robust: None,
            further,
            rarest: counts[order[levels - 1]] as f64 / codes.len() as f64,
        }
    }

    fn of_number(data: &Dataset, variable: usize, profile: &Profile) -> Self {
        let own = Scale::straight(profile.mean, profile.deviation);
        if profile.distinct <= 2 {
            let share = (profile.mean - profile.least) / (profile.most - profile.least);
            return Self {
                line: Feature::Scaled(own),
                robust: None,
                further: Vec::new(),
                rarest: share.min(1.0 - share),
            };
        }
        let mut sorted = data.gather(variable, &data.family_rows(&[], &[variable], MOST_SAMPLED));
        if sorted.len() < 2 {
            sorted = data.gather(variable, &spread_rows(data.rows(), MOST_SAMPLED));
        }
        sorted.sort_unstable_by(f64::total_cmp);
        let robust = Scale::robust(&sorted, [profile.least, profile.most], Profile::fence(data.rows()));
        let scales: Vec<Scale> = robust.into_iter().chain([own]).collect();
        let further = curves::curves(&sorted, &scales, curves::curve_width(data.rows()));
        let fewest = sorted.chunk_by(|a, b| a == b).map(<[f64]>::len).min().unwrap_or(0);
        Self { line: Feature::Scaled(own), robust, further, rarest: fewest as f64 / sorted.len() as f64 }
    }

    /// The line that no single row can dominate, if there is one.
    pub fn robust_line(&self) -> Feature {
        self.robust.map_or_else(|| self.line.clone(), Feature::Scaled)
    }

    /// All but the line.
    pub fn extras(&self) -> impl Iterator<Item = Feature> {
        self.robust.map(Feature::Scaled).into_iter().chain(self.further.iter().cloned())
    }
}

/// What is known of each variable. Each part is worked out when it is first needed.
pub struct Expansions {
    profiles: OnceLock<Vec<Profile>>,
    expansions: Vec<OnceLock<Expansion>>,
}

impl Expansions {
    /// The `profiles` of the numbers save a pass over the cells.
    pub fn new(variables: usize, profiles: Option<Vec<Profile>>) -> Self {
        let profiles = profiles.map_or_else(OnceLock::new, OnceLock::from);
        Self { profiles, expansions: (0..variables).map(|_| OnceLock::new()).collect() }
    }
}

/// A table with the expansions of its variables.
#[derive(Clone, Copy)]
pub struct Basis<'a> {
    pub data: &'a Dataset<'a>,
    pub expansions: &'a Expansions,
}

impl<'a> Basis<'a> {
    /// `None` for a category.
    pub fn profile(&self, variable: usize) -> Option<&'a Profile> {
        self.expansions
            .profiles
            .get_or_init(|| Profile::of_columns(&self.data.numbers, &Run::new(0, 1)))
            .get(variable)
    }

    /// The number of values of a category, or of a number that has few.
    pub fn few_values(&self, variable: usize) -> Option<usize> {
        let of_number = || Some(self.profile(variable)?.distinct).filter(|&count| count <= FEW_VALUES);
        self.data.levels_of(variable).or_else(of_number)
    }

    /// Whether the values have no order that matters: those of a category, or of a flag.
    pub fn is_nominal(&self, variable: usize) -> bool {
        self.profile(variable).is_none_or(|profile| profile.distinct <= 2)
    }

    pub fn of(&self, variable: usize) -> &'a Expansion {
        self.expansions.expansions[variable].get_or_init(|| match self.profile(variable) {
            Some(profile) => Expansion::of_number(self.data, variable, profile),
            None => {
                let codes = self.data.codes_of(variable).expect("it is no number");
                Expansion::of_category(codes, self.data.levels_of(variable).expect("it is no number"))
            }
        })
    }

    /// Whether a long-tailed number has one cell that holds three quarters of its variance. A regression on
    /// its own scale would fit little else. Log-normal noise often reaches a quarter, and its lines must stay.
    pub fn is_dominated(&self, variable: usize) -> bool {
        let reach = |profile: &Profile| {
            (profile.most - profile.mean).max(profile.mean - profile.least) / profile.deviation
        };
        self.of(variable).robust.is_some()
            && self
                .profile(variable)
                .is_some_and(|profile| reach(profile).powi(2) > 0.75 * self.data.rows() as f64)
    }

    pub fn line(&self, variable: usize) -> Term {
        Term::of(variable, self.of(variable).line.clone())
    }

    pub fn robust_line(&self, variable: usize) -> Term {
        Term::of(variable, self.of(variable).robust_line())
    }

    pub fn extras(&self, variable: usize) -> impl Iterator<Item = Term> + use<'a> {
        self.of(variable).extras().map(move |feature| Term::of(variable, feature))
    }

    /// Terms for a variable as a response: a number's robust line, or the indicators of up to `most` levels.
    pub fn responses(&self, variable: usize, most: usize) -> Vec<Term> {
        let levels = if self.data.levels_of(variable).is_some() { most - 1 } else { 0 };
        [self.robust_line(variable)].into_iter().chain(self.extras(variable).take(levels)).collect()
    }
}
