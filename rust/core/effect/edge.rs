//! How a child moves with each of its parents while the others stay as they are.

use crate::basis::{Basis, Feature, Scale, Term};
use crate::data::{Dataset, Moments, spread_rows};
use crate::model::{Form, Gaussian, LeastSquares, Noise};
use crate::vectors::{dot, subtract, sum};

/// A curve is read at this many quantiles of the parent, which are found among `SAMPLED` rows.
const POINTS: usize = 16;
const SAMPLED: usize = 128;
/// What "consistent" means: a curve goes back by at most this share of its rise, and goes the other way in at most
/// this share of the rows.
const CONTRARY_SHARE: f64 = 0.1;

#[derive(Clone, Debug)]
pub struct Trend {
    /// The mean change in the child for a unit of the parent, and its standard error. NaN without a consistent
    /// direction, and for categories of more than two levels. Two levels count as their codes.
    pub slope: [f64; 2],
    /// Values of the parent, each with the child's typical value.
    pub points: Vec<[f64; 2]>,
}

impl Trend {
    const NONE: Self = Self { slope: [f64::NAN; 2], points: Vec::new() };
}

/// For each parent, and the deviation of the noise if it has one in the child's units.
pub fn trends(basis: Basis, form: &Form, child: usize, parents: &[usize]) -> (Vec<Trend>, f64) {
    let data = basis.data;
    let has_order = |variable: usize| data.levels_of(variable).is_none_or(|levels| levels == 2);
    let is_number = data.levels_of(child).is_none();
    let rows = match is_number || (has_order(child) && parents.iter().any(|&parent| has_order(parent))) {
        true => data.family_rows(&[child], parents, usize::MAX),
        false => Vec::new(),
    };
    if rows.len() < 2 {
        return (vec![Trend::NONE; parents.len()], f64::NAN);
    }
    let scale = if is_number { form.scale } else { Scale::IDENTITY };
    let terms = if form.noise == Noise::Table { table_terms(basis, parents) } else { form.terms.clone() };
    let mut fit = LeastSquares::with_intercept(rows.len());
    terms.iter().for_each(|term| _ = fit.push(term.evaluate(data, &rows)));
    let mut left = scale.mapped(&data.gather(child, &rows));
    let sample: Vec<usize> = spread_rows(rows.len(), SAMPLED);
    // The child's units for one step of its scale, on average.
    let stretch = scale.step().unwrap_or_else(|| {
        scale.unit * sample.iter().map(|&place| left[place].cosh()).sum::<f64>() / sample.len() as f64
    });
    let middle = sum(&left) / rows.len() as f64;
    let coefficients = fit.coefficients(&fit.residualise(&mut left));
    let (squares, spare) = (dot(&left, &left), (rows.len() - fit.rank()) as f64);
    let sample: Vec<usize> = sample.into_iter().map(|place| rows[place]).collect();

    let trend = |&parent: &usize| {
        let grid = grid(data, parent, &sample, &rows);
        if !has_order(parent) || grid.len() < 2 || spare == 0.0 {
            return Trend::NONE;
        }
        let chord = chord_weights(&grid);
        let (mut heights, mut by_row) = (vec![0.0; grid.len()], vec![0.0; sample.len()]);
        let mut weights = vec![0.0; coefficients.len()];
        for (place, term) in terms.iter().enumerate().filter(|(_, term)| term.involves(parent)) {
            let (own, context) = split(term, parent, &grid, data, &sample);
            let (coefficient, mean) = (coefficients[place + 1], sum(&context) / sample.len() as f64);
            weights[place + 1] = mean * dot(&chord, &own);
            subtract(&mut heights, -coefficient * mean, &own);
            subtract(&mut by_row, -coefficient * dot(&chord, &own), &context);
        }
        let slope = dot(&weights, &coefficients);
        let error = (fit.variance_of(&weights) * squares / spare).sqrt();
        let shift = middle - sum(&heights) / grid.len() as f64;
        let points =
            grid.iter().zip(&heights).map(|(&x, height)| [x, scale.invert(height + shift)]).collect();
        let is_known = error.is_finite() && is_consistent(slope.signum(), &heights, &by_row);
        Trend { slope: if is_known { [slope * stretch, error * stretch] } else { Trend::NONE.slope }, points }
    };
    let noise = scale.step().filter(|_| is_number).map(|step| step * (squares / rows.len() as f64).sqrt());
    (parents.iter().map(trend).collect(), noise.unwrap_or(f64::NAN))
}

/// As [`trends`], for straight lines, which are drawn two standard deviations each way.
pub fn straight_trends(moments: &Moments, child: usize, parents: &[usize]) -> (Vec<Trend>, f64) {
    let law = Gaussian::from_moments(moments, child, parents);
    let trend = |&parent: &usize| {
        let (slope, reach) = (law.slope(parent).unwrap_or([f64::NAN; 2]), 2.0 * moments.deviations()[parent]);
        let point = |step: f64| [moments.means()[parent] + step, moments.means()[child] + slope[0] * step];
        Trend { slope, points: vec![point(-reach), point(reach)] }
    };
    (parents.iter().map(trend).collect(), law.noise().unwrap_or(f64::NAN))
}

/// A regression that stands in for a table of probabilities: every level, and the products of pairs.
fn table_terms(basis: Basis, parents: &[usize]) -> Vec<Term> {
    let mut terms = Vec::new();
    for (place, &parent) in parents.iter().enumerate() {
        terms.extend([basis.line(parent)].into_iter().chain(basis.extras(parent)));
        terms.extend(parents[..place].iter().map(|&other| basis.line(parent).times(&basis.line(other))));
    }
    terms
}

/// Quantiles, with their repeats. For a variable that is nearly constant, its extremes.
fn grid(data: &Dataset, variable: usize, sample: &[usize], rows: &[usize]) -> Vec<f64> {
    let mut sorted = data.gather(variable, sample);
    sorted.sort_unstable_by(f64::total_cmp);
    let grid: Vec<f64> = (0..POINTS).map(|i| sorted[(2 * i + 1) * sorted.len() / (2 * POINTS)]).collect();
    if grid[0] < grid[POINTS - 1] {
        return grid;
    }
    let widen = |[least, most]: [f64; 2], value: f64| [least.min(value), most.max(value)];
    let mut ends = data.gather(variable, rows).into_iter().fold([grid[0]; 2], widen).to_vec();
    ends.dedup();
    ends
}

/// The weights on heights that give the least-squares slope through them.
fn chord_weights(grid: &[f64]) -> Vec<f64> {
    let (mean, span) = (sum(grid) / grid.len() as f64, grid[grid.len() - 1] - grid[0]);
    let offsets: Vec<f64> = grid.iter().map(|value| (value - mean) / span).collect();
    let squares = dot(&offsets, &offsets);
    offsets.iter().map(|offset| offset / squares / span).collect()
}

/// A term's factors of `parent` on its grid, and the other factors in the sampled rows.
fn split(term: &Term, parent: usize, grid: &[f64], data: &Dataset, sample: &[usize]) -> (Vec<f64>, Vec<f64>) {
    let multiply = |product: &mut [f64], feature: &Feature, mut values: Vec<f64>| {
        feature.apply(&mut values);
        product.iter_mut().zip(values).for_each(|(product, value)| *product *= value);
    };
    let (mut own, mut context) = (vec![1.0; grid.len()], vec![1.0; sample.len()]);
    for (variable, feature) in &term.0 {
        match *variable == parent {
            true => multiply(&mut own, feature, grid.to_vec()),
            false => multiply(&mut context, feature, data.gather(*variable, sample)),
        }
    }
    (own, context)
}

fn is_consistent(sign: f64, heights: &[f64], by_row: &[f64]) -> bool {
    let (mut least, mut most, mut rise, mut fall) = (f64::MAX, f64::MIN, 0.0_f64, 0.0_f64);
    for height in heights.iter().map(|height| sign * height) {
        (least, most) = (least.min(height), most.max(height));
        (rise, fall) = (rise.max(height - least), fall.max(most - height));
    }
    let steepest = by_row.iter().fold(0.0_f64, |most, slope| most.max(sign * slope));
    let contrary = by_row.iter().filter(|&slope| -sign * slope > CONTRARY_SHARE * steepest).count();
    rise > 0.0 && fall <= CONTRARY_SHARE * rise && contrary as f64 <= CONTRARY_SHARE * by_row.len() as f64
}
