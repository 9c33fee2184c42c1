//! An average effect by adjustment, with its standard error.
//!
//! For a number it is the slope of a partially linear model (Robinson 1988). For levels it is the augmented
//! inverse-probability estimate (Robins, Rotnitzky and Zhao 1994), which is right if either the model of the
//! target or that of the levels is. Both are weighted sums of the target, and share one formula of variance.

use super::controls::{Controls, least_share, select, strict_share};
use crate::basis::{Basis, Term};
use crate::model::{Form, LeastSquares, Mechanism, Noise};
use crate::vectors::{dot, subtract, sum, times};

pub struct Question<'a> {
    pub basis: Basis<'a>,
    pub rows: &'a [usize],
    pub source: usize,
    pub target: usize,
    /// The source's values to compare, from the baseline on. Every row has one of them. Empty for a slope.
    pub arms: &'a [f64],
}

pub struct Contrast {
    pub estimate: f64,
    pub standard_error: f64,
    pub freedom: f64,
}

pub struct Estimate {
    /// The slope, or each later arm against the first.
    pub contrasts: Vec<Contrast>,
    pub adjusted: Vec<usize>,
    /// For arms, the share of the rows whose like is seldom in one of them. For a number, the share of its
    /// variance that the adjusted variables explain.
    pub separation: f64,
    /// Whether the target bends with the source.
    pub is_curved: bool,
}

impl Question<'_> {
    /// The source's columns, then the target.
    fn responses(&self) -> Vec<Vec<f64>> {
        let [source, target] = [self.source, self.target].map(|v| self.basis.data.gather(v, self.rows));
        let mut columns: Vec<Vec<f64>> =
            self.arms.iter().skip(1).map(|&arm| indicator(&source, arm)).collect();
        columns.extend(self.arms.is_empty().then_some(source));
        columns.into_iter().chain([target]).map(centred).collect()
    }

    fn columns(&self, terms: &[Term]) -> Vec<Vec<f64>> {
        terms.iter().map(|term| centred(term.evaluate(self.basis.data, self.rows))).collect()
    }
}

/// `None` if the adjusted variables leave nothing of the source, or no rows to measure the noise.
pub fn estimate(question: &Question, needed: &[usize], optional: &[usize]) -> Option<Estimate> {
    let Question { basis, rows, source, target, arms } = *question;
    let mut sources = question.responses();
    let Controls { terms, mut fit, .. } = Controls::choose(basis, rows, &sources, needed, optional);
    let (outcome, first) = (sources.pop()?, fit.columns());
    if !sources.iter().all(|column| fit.push(column.clone())) {
        return None;
    }
    let (mut separation, mut is_curved) = (0.0, false);
    // For each contrast: the inverse-probability weights, and how far each row's own effect is from the mean.
    let mut corrections = vec![vec![0.0; rows.len()]; sources.len()];
    let mut spreads = corrections.clone();
    if arms.is_empty() {
        separation = 1.0 - (fit.variances()[first] * dot(&sources[0], &sources[0])).recip();
        let curves = question.columns(&basis.extras(source).collect::<Vec<_>>());
        is_curved = !select(&mut fit.clone(), &outcome, curves, least_share).is_empty();
    } else if !terms.is_empty() {
        let (columns, values) = (question.columns(&terms), basis.data.gather(source, rows));
        let is_in: Vec<Vec<f64>> = arms.iter().map(|&arm| indicator(&values, arm)).collect();
        let mut modifiers = Vec::new();
        for (contrast, is_in) in is_in[1..].iter().enumerate() {
            // The columns are centred, so the arm's own coefficient stays the mean effect over all rows.
            let products = columns.iter().map(|column| times(column, is_in)).collect();
            // A false product extrapolates, whereas the weights make up for a true one that is missed.
            for term in select(&mut fit.clone(), &outcome, products, strict_share) {
                fit.push(times(&columns[term], is_in));
                modifiers.push((contrast, term));
            }
        }
        let coefficients = fit.coefficients(&fit.residualise(&mut outcome.clone()));
        for (&(contrast, term), weight) in modifiers.iter().zip(&coefficients[first + sources.len()..]) {
            subtract(&mut spreads[contrast], -weight, &columns[term]);
        }
        let chances = propensities(question, &terms, &columns, &sources);
        separation = share_apart(&chances);
        let baseline = inverse_weights(&is_in[0], &chances[0]);
        for (contrast, correction) in corrections.iter_mut().enumerate() {
            *correction = inverse_weights(&is_in[contrast + 1], &chances[contrast + 1]);
            subtract(correction, 1.0, &baseline);
        }
    }

    let (count, mut errors, leverages) = (rows.len() as f64, outcome.clone(), fit.leverages(rows.len()));
    fit.residualise(&mut errors);
    let spare = Some(count - fit.rank() as f64).filter(|&spare| spare > 0.0)?;
    let range =
        outcome.iter().fold(f64::MIN, |a, &b| a.max(b)) - outcome.iter().fold(f64::MAX, |a, &b| a.min(b));
    // MacKinnon and White's HC3, which allows for many terms. Arms need only HC2, since taking their estimated
    // probabilities as known already errs on the wide side. A row that fits itself gets the mean noise.
    let power = if arms.is_empty() { 2 } else { 1 };
    let typical = dot(&errors, &errors) / spare;
    let noise = |(error, leverage): (&f64, f64)| match 1.0 - leverage {
        free if free > 1e-8 => error * error / free.powi(power),
        _ => typical,
    };
    let noises: Vec<f64> = errors.iter().zip(leverages).map(noise).collect();
    let contrast = |(place, (mut weights, spread)): (usize, (Vec<f64>, Vec<f64>))| {
        fit.residualise(&mut weights);
        subtract(&mut weights, -1.0, &fit.row_weights(first + place, rows.len())?);
        let squares = times(&weights, &weights);
        let (total, fourths) = (sum(&squares), dot(&squares, &squares));
        // An arm without events shows no noise. Two events' worth makes its interval the rule of three, 3 / n.
        let unseen = if basis.is_nominal(target) { 2.0 * range * range * fourths / total } else { 0.0 };
        Some(Contrast {
            estimate: dot(&weights, &outcome),
            standard_error: (dot(&squares, &noises) + dot(&spread, &spread) / (count * count))
                .max(unseen)
                .sqrt(),
            // Satterthwaite's: a few heavy rows make the variance itself uncertain.
            freedom: (total * total / fourths).min(spare),
        })
    };
    let contrasts = corrections.into_iter().zip(spreads).enumerate().map(contrast).collect::<Option<_>>()?;
    let is_used = |&variable: &usize| terms.iter().any(|term| term.involves(variable));
    let adjusted = needed.iter().copied().chain(optional.iter().copied().filter(is_used)).collect();
    Some(Estimate { contrasts, adjusted, separation, is_curved })
}

/// For each arm, each row's probability of being in it.
fn propensities(
    question: &Question,
    terms: &[Term],
    columns: &[Vec<f64>],
    sources: &[Vec<f64>],
) -> Vec<Vec<f64>> {
    let Question { basis, rows, source, arms, .. } = *question;
    let mut fit = LeastSquares::with_intercept(rows.len());
    let taken = sources.iter().flat_map(|response| select(&mut fit, response, columns.to_vec(), least_share));
    let form =
        Form::regression(Noise::Logistic, &basis.line(source), taken.map(|place| terms[place].clone()));
    let chances = Mechanism::fit(form, source, &[], basis.data, rows).predict(basis.data, rows);
    arms.iter().map(|arm| chances[arms.iter().filter(|other| *other < arm).count()].clone()).collect()
}

/// They add up to 1. Probabilities are held above 5 / (sqrt(n) ln n), after Gruber and others (2022), but a rare
/// arm's floor is lower in proportion to its share.
fn inverse_weights(is_in: &[f64], chances: &[f64]) -> Vec<f64> {
    let count = is_in.len() as f64;
    let floor = 5.0 / (count.sqrt() * count.ln()) * (2.0 * sum(is_in) / count).min(1.0);
    let weights: Vec<f64> = is_in.iter().zip(chances).map(|(is, chance)| is / chance.max(floor)).collect();
    let total = sum(&weights);
    weights.iter().map(|weight| weight / total).collect()
}

/// The rows with under a fifth of the mean chance of some arm. For two equal arms, that is outside 0.1 to 0.9, the
/// rule of Crump and others (2009).
fn share_apart(chances: &[Vec<f64>]) -> f64 {
    let rows = chances[0].len();
    let floors: Vec<f64> = chances.iter().map(|arm| sum(arm) / (5 * rows) as f64).collect();
    let is_apart = |&row: &usize| chances.iter().zip(&floors).any(|(arm, &floor)| arm[row] < floor);
    (0..rows).filter(is_apart).count() as f64 / rows as f64
}

/// For each set of variables, the least-squares coefficients of the source when it is adjusted for. All
/// regressions share one choice of terms and one pass over the rows. NaN where the source is determined.
pub fn slopes(
    question: &Question,
    needed: &[usize],
    optional: &[usize],
    sets: &[Vec<usize>],
) -> Vec<Vec<f64>> {
    let responses = question.responses();
    let Controls { terms, mut fit, .. } =
        Controls::choose(question.basis, question.rows, &responses, needed, optional);
    responses.iter().for_each(|column| _ = fit.push(column.clone()));
    let loadings = |mut column: Vec<f64>| fit.residualise(&mut column);
    let is_within = |term: &Term, set: &[usize]| term.0.iter().all(|factor| set.contains(&factor.0));
    let (mut common, mut others) = (LeastSquares::default(), Vec::new());
    for (term, column) in terms.iter().zip(question.columns(&terms).into_iter().map(loadings)) {
        match sets.iter().all(|set| is_within(term, set)) {
            true => _ = common.push(column),
            false => others.push((term, column)),
        }
    }
    let responses: Vec<Vec<f64>> = responses.into_iter().map(loadings).collect();
    let (outcome, sources) = responses.split_last().expect("there is a target");
    let solve = |set: &Vec<usize>| {
        let mut own = common.clone();
        others.iter().filter(|other| is_within(other.0, set)).for_each(|other| _ = own.push(other.1.clone()));
        let first = own.columns();
        match sources.iter().all(|column| own.push(column.clone())) {
            true => own.coefficients(&own.residualise(&mut outcome.clone())).split_off(first),
            false => vec![f64::NAN; sources.len()],
        }
    };
    sets.iter().map(solve).collect()
}

/// The 97.5% point of Student's t, by Fisher's expansion (Abramowitz and Stegun, 26.7.5). It is within 1% from
/// two degrees of freedom on; below that, the point for one degree is taken.
pub fn student_quantile(freedom: f64) -> f64 {
    const SERIES: [f64; 5] = [1.959_963_985, 2.372_271_2, 2.822_498_6, 2.555_849_7, 1.589_534_1];
    if freedom < 2.0 { 12.706 } else { SERIES.iter().rev().fold(0.0, |rest, term| rest / freedom + term) }
}

fn indicator(values: &[f64], arm: f64) -> Vec<f64> {
    values.iter().map(|&value| f64::from(value == arm)).collect()
}

fn centred(mut column: Vec<f64>) -> Vec<f64> {
    let mean = sum(&column) / column.len() as f64;
    column.iter_mut().for_each(|value| *value -= mean);
    column
}
