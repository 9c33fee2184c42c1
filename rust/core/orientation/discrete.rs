//! The discrete additive noise model of Peters, Janzing and Schölkopf (2011), for levels without an order.
//!
//! If effect = f(causes) + noise, in the integers or around a cycle, then all causes give the effect the same
//! probabilities, on different levels. That can be checked without knowing how the levels are numbered.

use rustc_hash::FxHashMap;

use crate::data::Dataset;
use crate::independence::noise::log_chi_squared_tail;

/// Cochran's rule for a cell that a chi-squared test may count.
const FEWEST_EXPECTED: f64 = 5.0;
/// A loss per degree of freedom that is no accident. Chance gives a half.
const PLAIN_MISFIT: f64 = 3.0;

#[derive(Clone, Copy, Default)]
pub struct SharedNoise {
    /// The log odds for one noise in all configurations, against a free table.
    pub log_odds: f64,
    /// The log-likelihood that it loses beyond what chance could explain.
    pub misfit: f64,
    pub log_p: f64,
}

pub fn shared_noise(data: &Dataset, child: usize, parents: &[usize], rows: &[usize]) -> SharedNoise {
    let mut keys = vec![0_u64; rows.len()];
    for &parent in parents {
        let mix = |(key, value): (&mut u64, f64)| {
            *key = (key.rotate_left(23) ^ (value + 0.0).to_bits().swap_bytes())
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        keys.iter_mut().zip(data.gather(parent, rows)).for_each(mix);
    }
    let mut cells = FxHashMap::<(u64, u64), f64>::default();
    keys.into_iter().zip(data.gather(child, rows)).for_each(|(key, value)| {
        *cells.entry((key, (value + 0.0).to_bits().swap_bytes())).or_default() += 1.0
    });
    let mut cells: Vec<(u64, f64)> = cells.into_iter().map(|((key, _), count)| (key, count)).collect();
    cells.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let lines: Vec<Vec<f64>> =
        cells.chunk_by(|a, b| a.0 == b.0).map(|line| line.iter().map(|cell| cell.1).collect()).collect();

    let mut noise = vec![0.0; lines.iter().map(Vec::len).max().unwrap_or(0)];
    lines.iter().for_each(|line| {
        noise.iter_mut().zip(line).for_each(|(share, count)| *share += count / rows.len() as f64)
    });
    let (mut loss, mut saved, mut freedom, mut orders) = (0.0, 0.0, 0.0, Vec::new());
    let mut pooled = vec![0.0; noise.len()];
    for line in &lines {
        let total: f64 = line.iter().sum();
        loss +=
            line.iter().zip(&noise).map(|(count, share)| count * (count / total / share).ln()).sum::<f64>();
        // Each probability that a free table must pin down costs it half the logarithm of the count behind it.
        // Empty cells cost nothing, so a mere function, which has no noise to compare, earns nothing.
        let mut free = 0.0;
        for (share, pooled) in
            noise.iter().zip(&mut pooled).skip(1).filter(|cell| total * cell.0 >= FEWEST_EXPECTED)
        {
            (saved, *pooled, free) =
                (saved + (total * share).ln() / 2.0, *pooled + total * share, free + 1.0);
        }
        freedom += free;
        // Shared noise must say instead which level each probability goes to.
        orders.push(libm::lgamma(1.0 + free));
    }
    for pooled in pooled.into_iter().filter(|&pooled| pooled > 0.0) {
        (saved, freedom) = (saved - pooled.ln() / 2.0, freedom - 1.0);
    }
    let spent = orders.iter().sum::<f64>() - orders.iter().copied().fold(0.0, f64::max);
    let log_p = log_chi_squared_tail(2.0 * loss, freedom.max(1.0));
    SharedNoise { log_odds: saved - spent - loss, misfit: loss - PLAIN_MISFIT * freedom, log_p }
}

/// A direction counts as far as its own fit is no coincidence and the other's failure is no accident.
pub fn evidence(own: SharedNoise, rival: SharedNoise) -> f64 {
    if own.log_p > super::sample::LOG_LEVEL { own.log_odds.min(rival.misfit).max(0.0) } else { 0.0 }
}
