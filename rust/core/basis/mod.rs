//! The columns that stand for variables in a regression: scales, splines, indicators and their products.

mod feature;
mod scale;

use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

pub use feature::{Feature, curve_width};
pub use scale::Scale;

use crate::data::{Dataset, spread_rows};

/// The rows from which scales and knots are read.
const MOST_SAMPLED: usize = 4096;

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
}

/// What a variable can contribute to a regression.
#[derive(Clone, Debug, Default)]
pub struct Expansion {
    /// For a number, a scale that draws in a long tail if it has one, and last its own.
    pub scales: Vec<Scale>,
    /// From the plainest to the most flexible.
    pub features: Vec<Feature>,
}

impl Expansion {
    /// A number gets up to `width` features. With 1 it stays as it is.
    pub fn new(data: &Dataset, variable: usize, width: usize) -> Self {
        if let (Some(codes), Some(levels)) = (data.codes_of(variable), data.levels_of(variable)) {
            let mut counts = vec![0; levels];
            codes.iter().for_each(|&code| counts[code as usize] += 1);
            let levels = feature::indicated_levels(&counts).into_iter();
            return Self {
                scales: Vec::new(),
                features: levels.map(|level| Feature::Level(level as f64)).collect(),
            };
        }
        let mut sorted = data.gather(variable, &spread_rows(data.rows(), MOST_SAMPLED));
        sorted.sort_unstable_by(f64::total_cmp);
        let asinh = (width > 1).then(|| Scale::asinh(&sorted)).flatten();
        let scales: Vec<Scale> = asinh.into_iter().chain([Scale::own(&sorted)]).collect();
        Self { features: feature::curve(&sorted, &scales, width), scales }
    }
}

/// A place for each variable's expansion, which is made when it is first needed.
pub struct Expansions(Vec<OnceLock<Expansion>>);

impl Expansions {
    pub fn new(variables: usize) -> Self {
        Self((0..variables).map(|_| OnceLock::new()).collect())
    }
}

/// A table with the expansions of its variables.
#[derive(Clone, Copy)]
pub struct Basis<'a> {
    pub data: &'a Dataset<'a>,
    pub expansions: &'a Expansions,
}

impl<'a> Basis<'a> {
    pub fn of(&self, variable: usize) -> &'a Expansion {
        let expand = || Expansion::new(self.data, variable, curve_width(self.data.rows()));
        self.expansions.0[variable].get_or_init(expand)
    }

    pub fn terms(&self, variable: usize) -> impl Iterator<Item = Term> + use<'a> {
        self.of(variable).features.iter().map(move |feature| Term::of(variable, feature.clone()))
    }
}
