//! The regression of one response on a family's columns, and the scan for further parents.

use std::ops::{Add, Range};

use multiversion::multiversion;
use smallvec::SmallVec;

use super::Regressions;
use super::regression::Regression;
use super::response::{Child, Lines, Response};

/// What a parent shares with the others counts up to half its variance, beyond which its own part shrinks as
/// fast as a leak grows.
const LEAST_UNSHARED: f64 = 0.5;

/// Log-likelihoods gained and columns taken: first by lines and indicators alone, then by all.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    pub gains: [f64; 2],
    pub columns: [usize; 2],
    /// The share of the response that is explained.
    pub explained: f64,
    /// The information that the parents' lines share with each other.
    pub shared: f64,
}

/// Of two responses of one child.
impl Add for Fit {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            gains: [0, 1].map(|stage| self.gains[stage] + other.gains[stage]),
            columns: [0, 1].map(|stage| self.columns[stage] + other.columns[stage]),
            explained: self.explained.max(other.explained),
            shared: self.shared.max(other.shared),
        }
    }
}

/// Takes a line in each parent, then the best further level while one pays, then the best of any column.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub fn fit(
    regression: &mut Regression,
    score: &Regressions,
    own: &Child,
    response: &Response,
    parents: &[usize],
) -> Fit {
    let Regressions { design, products, .. } = score;
    regression.frame.clear();
    regression.frame.push(response.column);
    regression.frame.extend_from_slice(&response.earlier);
    let (mut firsts, mut levels) = (SmallVec::<[Range<usize>; 16]>::new(), 0..0);
    for &parent in parents {
        let start = regression.frame.len();
        regression.frame.push(design.own[parent]);
        regression.frame.extend(design.extras[parent].clone());
        firsts.push(match (design.robust[parent] != parent, response.lines) {
            (false, _) if design.is_category(parent) => {
                // The categories come last among the parents.
                levels = if levels.is_empty() { start } else { levels.start }..regression.frame.len();
                start..regression.frame.len()
            }
            (false, _) | (true, Lines::Own) => start..start + 1,
            (true, Lines::Robust) => start + 1..start + 2,
            (true, Lines::Better) => start..start + 2,
        });
    }
    for (column, factors) in &design.products[own.variable] {
        if factors.iter().all(|factor| parents.contains(factor)) {
            regression.frame.push(*column);
        }
    }
    regression.start(products, own.variable);
    (1..=response.earlier.len()).for_each(|place| regression.take(products, place));
    regression.taken.clear();
    let (whole, mut unshared) = (regression.left(), 1.0);
    for places in firsts {
        let place = if places.len() > 1 { regression.best(places.clone(), 0.0) } else { None }
            .unwrap_or(places.start);
        if response.earlier.is_empty() {
            unshared *= regression.unexplained_share(products, place).max(LEAST_UNSHARED);
        }
        regression.take(products, place);
    }
    let mut fit = Fit { shared: -own.rows / 2.0 * unshared.ln(), ..Fit::default() };
    for (stage, places) in [levels, 1..regression.frame.len()].into_iter().enumerate() {
        while regression.taken.len() < own.most_columns() {
            let Some(place) =
                regression.best(places.clone(), own.paying_share * regression.left().max(1e-12))
            else {
                break;
            };
            regression.take(products, place);
        }
        (fit.gains[stage], fit.columns[stage]) =
            (own.gain(response, regression.left() / whole), regression.taken.len());
    }
    Fit { explained: 1.0 - regression.left() / whole, ..fit }
}

/// After [`fit`], tells `found` what each node would gain as a further parent, less the price of its columns.
/// They are taken as orthogonal.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub fn scan(
    regression: &mut Regression,
    score: &Regressions,
    own: &Child,
    response: &Response,
    parents: &[usize],
    gains: &mut [f64],
) {
    let Regressions { design, products, .. } = score;
    let taken = std::mem::take(&mut regression.taken);
    regression.frame.truncate(1);
    regression.frame.extend(0..design.terms.len());
    regression.start(products, own.variable);
    for &column in response.earlier.iter().chain(&taken) {
        regression.take(products, column + 1);
    }
    let (left, least) = (regression.left(), own.paying_share * regression.left());
    for (node, gain) in gains.iter_mut().enumerate() {
        let (robust, extras) = (design.robust[node], design.extras[node].clone());
        let mut explained = regression.explained(design.own[node] + 1).max(regression.explained(robust + 1));
        let joint = design.products[own.variable].iter().filter(|(_, pair)| {
            pair.contains(&node) && pair.iter().all(|factor| *factor == node || parents.contains(factor))
        });
        let mut columns = 1.0;
        for column in extras.filter(|&column| column != robust).chain(joint.map(|product| product.0)) {
            let more = regression.explained(column + 1);
            if more > least {
                (explained, columns) = (explained + more, columns + 1.0);
            }
        }
        let rise = |left_then: f64| {
            own.gain(response, left_then / response.spread) - own.gain(response, left / response.spread)
        };
        *gain = if explained > 0.1 * least { rise((left - explained).max(0.01 * left)) } else { 0.0 }
            - own.per_column * columns;
    }
}
