//! The terms by which the adjusted variables enter a regression.
//!
//! A term that is left out biases an effect only by the product of its parts in the source and in the target.
//! So a term is taken if it helps to predict either (Belloni, Chernozhukov and Hansen 2014).

use crate::basis::{Basis, Term};
use crate::model::LeastSquares;
use crate::vectors::{dot, subtract, sum, times};

/// A regression with a term for every five rows has intervals at most sqrt(5/4), or 12%, wider than without.
const ROWS_PER_TERM: usize = 5;
/// These only bound the work, which grows as their squares.
const MOST_TERMS: usize = 240;
const MOST_LINES: usize = 100;
const MOST_UNASKED: usize = 60;
/// With a line, as many curves as make a cubic.
const SMOOTHEST: usize = 2;

pub struct Controls<'a> {
    basis: Basis<'a>,
    rows: &'a [usize],
    pub terms: Vec<Term>,
    pub fit: LeastSquares,
    /// What the terms leave of each column that stands for the source, and last of the target.
    left: Vec<Vec<f64>>,
}

impl<'a> Controls<'a> {
    /// The `responses` are the source's columns, then the target. `optional` variables enter if there is room.
    pub fn choose(
        basis: Basis<'a>,
        rows: &'a [usize],
        responses: &[Vec<f64>],
        needed: &[usize],
        optional: &[usize],
    ) -> Self {
        let fit = LeastSquares::with_intercept(rows.len());
        let mut controls = Self { basis, rows, terms: Vec::new(), fit, left: responses.to_vec() };
        let lines = |variable: usize| -> Vec<Term> {
            let levels = basis.extras(variable).filter(|_| basis.data.levels_of(variable).is_some());
            [basis.line(variable)].into_iter().chain(levels).collect()
        };
        needed.iter().flat_map(|&variable| lines(variable)).for_each(|term| controls.push(term));
        let spare: Vec<Vec<Term>> = optional.iter().map(|&variable| lines(variable)).collect();
        // Half of the room is kept for curves.
        if spare.iter().map(Vec::len).sum::<usize>() <= (controls.room() / 2).min(MOST_LINES) {
            spare.into_iter().flatten().for_each(|term| controls.push(term));
        } else {
            while controls.take_best(&spare, |term, left| explained(&term.evaluate(basis.data, rows), left)) {
            }
        }
        let mut variables: Vec<usize> = controls.terms.iter().map(|term| term.0[0].0).collect();
        variables.sort_unstable();
        variables.dedup();
        controls.add_curves_and_products(&variables);
        controls
    }

    fn add_curves_and_products(&mut self, variables: &[usize]) {
        let (basis, rows) = (self.basis, self.rows);
        // The smoothest curves enter unasked, since a weak confounder may be bent too.
        let count = variables.iter().filter(|&&variable| !basis.is_nominal(variable)).count();
        let width = ((self.room() / 3).min(MOST_UNASKED) / count.max(1)).min(SMOOTHEST);
        for &number in variables.iter().filter(|&&variable| !basis.is_nominal(variable)) {
            basis.extras(number).take(width).for_each(|term| self.push(term));
        }
        // A curve that shows is taken whole: its finer terms are too weak to show, but add up.
        let numbers = variables.iter().filter(|&&variable| basis.data.levels_of(variable).is_none());
        let mut groups: Vec<Vec<Term>> = numbers.map(|&number| basis.extras(number).collect()).collect();
        let lines: Vec<Term> = variables.iter().map(|&variable| basis.robust_line(variable)).collect();
        for (place, line) in lines.iter().enumerate() {
            groups.extend(lines[..place].iter().map(|other| vec![line.times(other)]));
        }
        let columns: Vec<Vec<f64>> = lines.iter().map(|line| line.evaluate(basis.data, rows)).collect();
        let column = |factor: usize| &columns[variables.binary_search(&factor).expect("it has a line")];
        let rate = |term: &Term, left: &[Vec<f64>]| match &term.0[..] {
            [one, other] => explained(&times(column(one.0), column(other.0)), left),
            _ => explained(&term.evaluate(basis.data, rows), left),
        };
        while self.take_best(&groups, rate) {}
    }

    fn room(&self) -> usize {
        (self.rows.len() / ROWS_PER_TERM).min(MOST_TERMS).saturating_sub(self.terms.len())
    }

    fn push(&mut self, term: Term) {
        if !self.terms.contains(&term) && self.fit.push(term.evaluate(self.basis.data, self.rows)) {
            self.terms.push(term);
        }
    }

    /// Of length 1, and with the target free of the source too.
    fn residuals(&mut self) -> Vec<Vec<f64>> {
        self.left.iter_mut().for_each(|column| _ = self.fit.residualise(column));
        let mut own = LeastSquares::default();
        self.left.iter().for_each(|column| _ = own.push(column.clone()));
        own.axes().to_vec()
    }

    /// One pass over the groups, from that whose best term has the highest `rate`. Tells whether any was taken.
    fn take_best(&mut self, groups: &[Vec<Term>], rate: impl Fn(&Term, &[Vec<f64>]) -> f64) -> bool {
        let least = least_share(self.rows.len(), groups.iter().map(Vec::len).sum());
        let (mut left, before) = (self.residuals(), self.terms.len());
        let mut rated = Vec::new();
        for group in groups {
            let fresh = group.iter().filter(|term| !self.terms.contains(term));
            let best = fresh.map(|term| (rate(term, &left), term)).max_by(|a, b| a.0.total_cmp(&b.0));
            // The rate overlooks what the terms so far explain of a column, so the screen is lenient.
            rated.extend(best.filter(|best| best.0 > least / 2.0).map(|best| (best.0, best.1, group)));
        }
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, term, group) in rated {
            let mut column = term.evaluate(self.basis.data, self.rows);
            self.fit.residualise(&mut column);
            if self.room() > 0 && explained(&column, &left) > least {
                let taken = if group.len() <= self.room() / 2 { group } else { std::slice::from_ref(term) };
                taken.iter().for_each(|term| self.push(term.clone()));
                left = self.residuals();
            }
        }
        self.terms.len() > before
    }
}

/// The largest squared correlation of a column with any of these residuals, which have length 1.
fn explained(column: &[f64], left: &[Vec<f64>]) -> f64 {
    let squares = dot(column, column) - sum(column).powi(2) / column.len() as f64;
    let best = left.iter().map(|left| dot(column, left).powi(2)).fold(0.0, f64::max);
    if squares > 0.0 { best / squares } else { 0.0 }
}

/// The share of a residual that a term must explain: by BIC, and more than the best of the candidates would by
/// chance, which is 2 ln(candidates) in chi-square.
pub fn least_share(rows: usize, candidates: usize) -> f64 {
    (rows as f64).ln().max(2.0 * (candidates as f64).ln()) / rows as f64
}

/// The same by the extended BIC, which charges for both. It is for terms that do harm if they enter by chance.
pub fn strict_share(rows: usize, candidates: usize) -> f64 {
    ((rows as f64).ln() + 2.0 * (candidates as f64).ln()) / rows as f64
}

/// Forward selection: the places of the columns that help to predict `response`. `fit` comes to span them.
pub fn select(
    fit: &mut LeastSquares,
    response: &[f64],
    mut columns: Vec<Vec<f64>>,
    share: fn(usize, usize) -> f64,
) -> Vec<usize> {
    let (mut left, mut taken) = (response.to_vec(), Vec::new());
    let least = share(left.len(), columns.len());
    // What rounding leaves of a column that the others determine must not be taken for a term.
    let floors: Vec<f64> = columns.iter().map(|column| 1e-12 * dot(column, column)).collect();
    columns.iter_mut().chain([&mut left]).for_each(|column| _ = fit.residualise(column));
    loop {
        let gain = |(place, column): (usize, &Vec<f64>)| {
            let squares = dot(column, column);
            (squares > floors[place]).then(|| (dot(column, &left).powi(2) / squares, place))
        };
        let best = columns.iter().enumerate().filter_map(gain).max_by(|a, b| a.0.total_cmp(&b.0));
        match best {
            Some((gain, place)) if gain > least * dot(&left, &left) && fit.push(columns[place].clone()) => {
                taken.push(place);
            }
            _ => return taken,
        }
        let axis = &fit.axes()[fit.rank() - 1];
        for column in columns.iter_mut().chain([&mut left]) {
            let loading = dot(axis, column);
            subtract(column, loading, axis);
        }
    }
}
