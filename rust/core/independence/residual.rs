//! The generalised covariance measure (Shah and Peters 2020), on the level and the spread of two residuals.

use super::{Adjustment, IndependenceTest, Outcome, log_two_tails};
use crate::basis::Basis;
use crate::vectors::{dot, sum, times};

/// The commonest levels of a category that are tested.
const MOST_LEVELS: usize = 6;
/// The degrees of freedom below which the normal approximation fails.
const LEAST_FREEDOM: usize = 12;
/// Far below one row's share of any sum of squares here.
const ROUNDING: f64 = 1e-9;

pub struct ResidualCorrelation<'a>(pub Basis<'a>);

impl IndependenceTest for ResidualCorrelation<'_> {
    fn test_each(&self, others: &[usize], child: usize, given: &[usize]) -> Vec<Option<Outcome>> {
        let data = self.0.data;
        let adjusted = |members: &[usize]| {
            let rows = data.family_rows(&[child], members, usize::MAX);
            let adjustment = Adjustment::new(self.0, given, &rows);
            (rows.len() >= adjustment.sizes.len() + adjustment.terms() + LEAST_FREEDOM)
                .then(|| (self.features(child, &adjustment, &rows), adjustment, rows))
        };
        // One regression serves all the others that have no missing cells.
        let shared = std::cell::LazyCell::new(|| adjusted(given));
        let test = |&other: &usize| {
            let own = data.imputed_of(other).map(|_| adjusted(&[given, &[other]].concat()));
            let (left, adjustment, rows) = own.as_ref().unwrap_or_else(|| &shared).as_ref()?;
            compare(&self.features(other, adjustment, rows), left, adjustment)
        };
        others.iter().map(test).collect()
    }
}

impl ResidualCorrelation<'_> {
    /// What the adjustment leaves of each level's indicator, or of a number's rank and its spread.
    fn features(&self, variable: usize, adjustment: &Adjustment, rows: &[usize]) -> Vec<Vec<f64>> {
        let mut values = self.0.data.gather(variable, rows);
        let mut features = if let Some(levels) = self.0.data.levels_of(variable) {
            let mut counts = vec![0; levels];
            values.iter().for_each(|&code| counts[code as usize] += 1);
            let mut present: Vec<usize> = (0..levels).filter(|&level| counts[level] > 0).collect();
            present.sort_by_key(|&level| std::cmp::Reverse(counts[level]));
            present.truncate(if present.len() == 2 { 1 } else { MOST_LEVELS });
            present
                .iter()
                .map(|&level| values.iter().map(|&code| f64::from(code == level as f64)).collect())
                .collect()
        } else {
            self.0.of(variable).line.apply(&mut values);
            adjustment.residualise(&mut values);
            let ranks = mid_ranks(&values);
            vec![times(&ranks, &ranks), ranks]
        };
        features.iter_mut().for_each(|feature: &mut Vec<f64>| adjustment.residualise(feature));
        features
    }
}

/// Spread from -1 to 1. Rounding keeps ties tied, and leaves nothing of a variable that is determined.
fn mid_ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<(i64, usize)> =
        values.iter().map(|value| (value / ROUNDING).round() as i64).zip(0..).collect();
    order.sort_unstable_by_key(|entry| entry.0);
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for ties in order.chunk_by(|a, b| a.0 == b.0) {
        let rank = (2 * below + ties.len()) as f64 / values.len() as f64 - 1.0;
        ties.iter().for_each(|&(_, row)| ranks[row] = rank);
        below += ties.len();
    }
    ranks
}

/// The most significant correlation between two sets of features, with Bonferroni's correction.
fn compare(first: &[Vec<f64>], second: &[Vec<f64>], adjustment: &Adjustment) -> Option<Outcome> {
    let freedom = (adjustment.strata.len() - adjustment.sizes.len()) as f64;
    let inflation = freedom / (freedom - adjustment.terms() as f64);
    let squares = |feature: &Vec<f64>| {
        let squares = times(feature, feature);
        (adjustment.sums_by_stratum(&squares), squares)
    };
    let of_second: Vec<_> = second.iter().map(squares).collect();
    let mut best: Option<(f64, f64)> = None;
    for one in first {
        let (sums, squares) = squares(one);
        let variances: Vec<f64> =
            sums.iter().zip(&adjustment.sizes).map(|(sum, size)| sum / (size - 1.0).max(1.0)).collect();
        for (other, (other_sums, other_squares)) in second.iter().zip(&of_second) {
            // The first variance is exact for rare levels and small strata, the second under uneven spread.
            let variance = dot(&variances, other_sums).max(dot(&squares, other_squares)) * inflation;
            let product = dot(one, other).abs();
            let deviate = product / (variance + ROUNDING).sqrt();
            if best.is_none_or(|best| deviate > best.0) {
                best = Some((deviate, product / (sum(&sums) * sum(other_sums) + ROUNDING).sqrt()));
            }
        }
    }
    let tests = (first.len() * second.len()) as f64;
    best.map(|(deviate, dependence)| Outcome {
        dependence,
        log_p: (log_two_tails(deviate) + tests.ln()).min(0.0),
    })
}
