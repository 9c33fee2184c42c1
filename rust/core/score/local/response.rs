//! The columns by which a child is regressed, and what a regression of them is worth.

use std::f64::consts::TAU;

use super::design::{Design, Products};
use super::fit::Fit;
use super::{Model, Prices};
use crate::basis::{Basis, Feature, Scale};
use crate::data::Dataset;
use crate::vectors::sum;

/// The commonest levels of a category that its regressions tell from the others.
const MOST_LEVELS: usize = 6;
/// The share of a variance that the Gram matrix loses in rounding.
const VARIANCE_FLOOR: f64 = 1e-13;
/// A regression keeps at least this many rows for each column.
const ROWS_PER_COLUMN: f64 = 5.0;
/// Fitted backwards, the sum of two uniform variables gains less than this by a curve: as a share of its line's
/// gain, and per row.
const BACKWARD_SHARE: f64 = 0.25;
const BACKWARD_GAIN: f64 = 0.04;
/// Of the information that parents share. Rounding a normal variable to a five-point rating loses about as much.
const LEAKING_SHARE: f64 = 0.05;

/// How a child is modelled beyond straight lines.
pub struct Child {
    pub variable: usize,
    /// The rows that count for it.
    pub rows: f64,
    pub per_column: f64,
    /// The share of what is left that a column must explain to pay for itself.
    pub paying_share: f64,
    /// A many-valued child scores the best of these. A few-valued one scores their sum, which is Wilks's.
    pub responses: Vec<Response>,
    /// Of a few-valued child, over all its rows.
    pub entropy: Option<f64>,
    /// The score of a few-valued child without parents.
    pub alone: f64,
    model: Model,
}

pub struct Response {
    pub column: usize,
    /// The indicators of the child's own levels that are regressed out first.
    pub earlier: Vec<usize>,
    pub lines: Lines,
    /// Its sum of squares, on the scale of the correlations.
    pub spread: f64,
    /// Of a many-valued child, the score without parents.
    pub alone: f64,
}

/// The line by which each parent enters. Two long-tailed numbers that are related by a line on their own
/// scales, or on their robust ones, then score the same in both directions.
#[derive(Clone, Copy, PartialEq)]
pub enum Lines {
    Own,
    Robust,
    Better,
}

/// What a regression is worth after the price of its columns, and whether lines alone earned that.
#[derive(Clone, Copy, Default)]
pub struct Worth {
    pub gain: f64,
    pub price: f64,
    pub is_straight: bool,
}

impl Child {
    pub fn new(
        variable: usize,
        basis: Basis,
        design: &Design,
        products: &Products,
        model: Model,
        prices: Prices,
    ) -> Self {
        let data = basis.data;
        // Imputed cells count here, as they do in the Gram matrix.
        let counted = Dataset { imputed: &[], ..data.clone() }.family_rows(&[variable], &[], usize::MAX);
        let (rows, per_column) = (counted.len() as f64, prices.column_among(counted.len(), data.rows()));
        let paying_share = -(-2.0 * per_column / rows).exp_m1();
        let mut child = Self {
            variable,
            rows,
            per_column,
            paying_share,
            responses: Vec::new(),
            entropy: None,
            alone: 0.0,
            model,
        };
        if counted.len() < 3 {
            return child;
        }
        let response = |column: usize, lines| Response {
            column,
            earlier: Vec::new(),
            lines,
            spread: products.spread(variable, column),
            alone: 0.0,
        };
        let (robust, values) = (design.robust[variable], || data.gather(variable, &counted));
        if model == Model::Flexible && basis.few_values(variable).is_some() {
            let counts = counts(values());
            let entropy: f64 = counts.iter().map(|count| count * (rows / count).ln()).sum();
            (child.entropy, child.alone) = (Some(entropy), -entropy - per_column * (counts.len() - 1) as f64);
            let levels = design.extras[variable].clone().filter(|_| design.is_category(variable));
            let columns: Vec<usize> =
                [robust].into_iter().chain(levels).take(MOST_LEVELS.min(counts.len() - 1)).collect();
            let of_place = |place: usize| Response {
                earlier: columns[..place].to_vec(),
                ..response(columns[place], Lines::Better)
            };
            child.responses = (0..columns.len()).map(of_place).collect();
        } else {
            child.responses = match robust == variable {
                true => vec![response(variable, Lines::Better)],
                false if design.own[variable] == robust => vec![response(robust, Lines::Robust)],
                false => vec![response(variable, Lines::Own), response(robust, Lines::Robust)],
            };
            for response in &mut child.responses {
                // The moments hold a line's deviation in the table's units, and any other column's on its scale.
                let mut log_deviation =
                    products.moments.deviations()[response.column].max(f64::MIN_POSITIVE).ln();
                let scale: Option<Scale> = match design.terms[response.column].0[0].1 {
                    Feature::Scaled(scale) if response.column != variable => Some(scale),
                    _ => None,
                };
                log_deviation -= scale.map_or(0.0, |scale| sum(&scale.log_slopes(&values())) / rows);
                let log_variance = 2.0 * log_deviation
                    + (response.spread.max(VARIANCE_FLOOR) * data.rows() as f64 / rows).ln();
                let parameters = if scale.is_some() { 4.0 } else { 2.0 };
                response.alone = match model {
                    Model::LeastSquares => -rows / 2.0 * log_variance.exp(),
                    _ => -rows / 2.0 * (TAU.ln() + 1.0 + log_variance) - parameters * prices.parameter(rows),
                };
            }
        }
        child.responses.retain(|response| response.spread > VARIANCE_FLOOR);
        child
    }

    /// The log-likelihood that a regression gains if it leaves this share of the response.
    #[inline(always)]
    pub fn gain(&self, response: &Response, share: f64) -> f64 {
        match self.model {
            Model::LeastSquares => -response.alone * (1.0 - share),
            _ => -self.rows / 2.0 * share.max(VARIANCE_FLOOR).ln(),
        }
    }

    pub fn worth(&self, fit: Fit) -> Worth {
        let ([mut straight, mut curved], prices) =
            (fit.gains, fit.columns.map(|count| self.per_column * count as f64));
        // Curves gain this much for nothing if they are fitted to a line with non-normal noise backwards.
        let backward = (BACKWARD_SHARE * straight).min(BACKWARD_GAIN * self.rows);
        if let Some(entropy) = self.entropy {
            // A normal likelihood overrates a few values without limit, so it is bent to stay below their entropy.
            // Lines score alike in both directions, and stay as they are for as long as they can.
            let saturated = |gain: f64, room: f64| -room * (-gain / room).exp_m1();
            straight =
                straight.min(entropy / 2.0) + saturated((straight - entropy / 2.0).max(0.0), entropy / 2.0);
            curved = saturated(curved, entropy);
        }
        let (straight, curved) = (straight - prices[0], curved - prices[1] - backward);
        let (gain, is_straight) = (straight.max(curved), straight >= curved);
        // One parent's effect, where it is not quite of the form fitted, leaks to the parents that resemble it.
        let leakage = if self.model == Model::Flexible {
            (LEAKING_SHARE * fit.shared).min(gain.max(0.0) / 2.0)
        } else {
            0.0
        };
        Worth { gain: gain - leakage, price: prices[usize::from(!is_straight)], is_straight }
    }

    pub fn most_columns(&self) -> usize {
        (self.rows / ROWS_PER_COLUMN) as usize
    }
}

/// How often each value occurs, in ascending order.
fn counts(values: Vec<f64>) -> Vec<f64> {
    let mut counts = rustc_hash::FxHashMap::<u64, f64>::default();
    values.iter().for_each(|value| *counts.entry((value + 0.0).to_bits().swap_bytes()).or_default() += 1.0);
    let mut counts: Vec<f64> = counts.into_values().collect();
    counts.sort_by(f64::total_cmp);
    counts
}
