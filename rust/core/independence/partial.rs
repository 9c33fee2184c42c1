//! Fisher's test of a partial correlation.

use super::{IndependenceTest, Outcome, log_two_tails};
use crate::data::Moments;
use crate::data::residuals::Residuals;

/// A share of variance below which the variables given determine another.
const NOTHING_LEFT: f64 = 1e-9;

pub struct PartialCorrelation<'a>(pub &'a Moments);

impl IndependenceTest for PartialCorrelation<'_> {
    fn test_each(&self, others: &[usize], child: usize, given: &[usize]) -> Vec<Option<Outcome>> {
        let mut residuals = Residuals::default();
        residuals.start(self.0.columns());
        given.iter().for_each(|&variable| residuals.condition_on(variable, self.0));
        let left = residuals.variances().to_vec();
        let (explained, freedom) = (residuals.gains(child, self.0), self.0.rows() - given.len() as f64 - 3.0);
        let test = |&other: &usize| {
            let dependence = (explained[other] / left[child]).sqrt().min(1.0 - 1e-15);
            (freedom > 0.0 && left[child].min(left[other]) > NOTHING_LEFT)
                .then(|| Outcome { dependence, log_p: log_two_tails(dependence.atanh() * freedom.sqrt()) })
        };
        others.iter().map(test).collect()
    }
}
