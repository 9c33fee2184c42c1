//! What the columns look like, each alone and all together.

use crate::basis::Basis;
use crate::data::{Moments, Numbers};
use crate::graph::Pdag;
use crate::run::Run;
use crate::vectors::{dot, subtract};

/// None of this depends on a column's units, sign or offset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    /// The number of different values, and the rows among which they were counted.
    pub values: f64,
    pub rows: f64,
    /// The share of the rows that the commonest value has, and how far that exceeds either neighbour's.
    pub mode: f64,
    pub spike: f64,
    pub is_nominal: bool,
    pub is_few_valued: bool,
    pub skewness: f64,
    pub kurtosis: f64,
}

/// Each variable's shape and, if `with_scores`, the correlations of the variables' normal scores.
pub fn survey(
    basis: Basis,
    skeleton: &Pdag,
    rows: &[usize],
    with_scores: bool,
    run: &Run,
) -> (Vec<Shape>, Option<Moments>) {
    let (data, count) = (basis.data, rows.len());
    // Means of the normal distribution over each stretch of ranks, by differences of these.
    let density = |rank: usize| (-0.5 * normal_quantile(rank as f64 / count as f64).powi(2)).exp();
    let densities: Vec<f64> =
        (0..=count).map(|rank| if rank % count == 0 { 0.0 } else { density(rank) }).collect();
    let described = run.map_in_batches(0..data.variables(), |variable| {
        let mut order: Vec<(f64, u32)> = data.gather(variable, rows).into_iter().zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (imputed, mut sizes) = (data.imputed_of(variable), Vec::new());
        let (mut scores, mut below) = (vec![0.0; if with_scores { count } else { 0 }], 0);
        for ties in order.chunk_by(|a, b| a.0 == b.0) {
            let score = (densities[below] - densities[below + ties.len()]) * count as f64 / ties.len() as f64;
            ties.iter().filter(|_| with_scores).for_each(|&(_, place)| scores[place as usize] = score);
            let seen = imputed
                .map_or(ties.len(), |cells| ties.iter().filter(|tie| !cells[rows[tie.1 as usize]]).count());
            sizes.extend((seen > 0).then_some(seen as f64));
            below += ties.len();
        }
        let observed = sizes.iter().sum::<f64>().max(1.0);
        let beside =
            |place: usize| [place.wrapping_sub(1), place + 1].map(|at| sizes.get(at).copied().unwrap_or(0.0));
        let excess = |place: usize| sizes[place] - beside(place)[0].max(beside(place)[1]);
        let (skewness, kurtosis) =
            basis.profile(variable).map_or((0.0, 3.0), |own| (own.skewness.abs(), own.kurtosis));
        let shape = Shape {
            values: sizes.len() as f64,
            rows: observed,
            mode: sizes.iter().copied().fold(0.0, f64::max) / observed,
            spike: (0..sizes.len()).map(excess).fold(0.0, f64::max) / observed,
            is_nominal: basis.is_nominal(variable),
            is_few_valued: basis.few_values(variable).is_some(),
            skewness,
            kurtosis,
        };
        (shape, scores)
    });
    let (shapes, mut scores): (Vec<Shape>, Vec<Vec<f64>>) = described.into_iter().unzip();
    if !with_scores || run.is_interrupted() {
        return (shapes, None);
    }
    for variable in
        (0..shapes.len()).filter(|&variable| data.levels_of(variable).is_some_and(|levels| levels > 2))
    {
        let codes: Vec<usize> = data.gather(variable, rows).into_iter().map(|code| code as usize).collect();
        let neighbours: Vec<&[f64]> =
            skeleton.neighbours(variable).map(|(other, _)| &scores[other][..]).collect();
        if let Some(scaled) = optimal_scaling(&codes, &neighbours) {
            scores[variable] = scaled;
        }
    }
    let (cells, size) = (scores.concat(), shapes.len());
    (
        shapes,
        Some(Moments::of(&Numbers::by_column(&cells, count, size), &vec![0.0; size], &vec![1.0; size], run)),
    )
}

/// The values for a category's levels that go best with some other columns, by the power method.
fn optimal_scaling(codes: &[usize], others: &[&[f64]]) -> Option<Vec<f64>> {
    let mut counts = vec![0.0; codes.iter().max()? + 1];
    codes.iter().for_each(|&code| counts[code] += 1.0);
    let loadings = |other: &&[f64]| {
        let (mut sums, length) = (vec![0.0; counts.len()], dot(other, other).sqrt().max(1e-12));
        codes.iter().zip(*other).for_each(|(&code, value)| sums[code] += value);
        sums.iter()
            .zip(&counts)
            .map(|(sum, count)| sum / length / f64::max(*count, 1.0).sqrt())
            .collect::<Vec<f64>>()
    };
    let loadings: Vec<Vec<f64>> = others.iter().map(loadings).collect();
    let mut axis = loadings.iter().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b)))?.clone();
    for _ in 0..8 {
        let (mut next, length) = (vec![0.0; axis.len()], dot(&axis, &axis).sqrt().max(1e-12));
        loadings.iter().for_each(|loading| subtract(&mut next, -dot(loading, &axis) / length, loading));
        axis = next;
    }
    Some(codes.iter().map(|&code| axis[code] * (codes.len() as f64 / counts[code]).sqrt()).collect())
}

/// Tukey's lambda approximation, which is good to a few percent and exactly symmetric.
fn normal_quantile(share: f64) -> f64 {
    4.91 * (share.powf(0.14) - (1.0 - share).powf(0.14))
}
