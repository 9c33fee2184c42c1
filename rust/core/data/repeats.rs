//! Rows that stand in a table more than once.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::{Numbers, spread_rows};

/// By the birthday problem, this many show it if most of a million rows stand twice.
const SAMPLED_ROWS: usize = 4096;
const SCREENED_COLUMNS: usize = 3;

/// How many different rows there are, and how many of them stand more than once. `None` if a sample has no
/// repeat.
pub fn repeated_rows(table: &Numbers) -> Option<(usize, usize)> {
    let tally = |rows: Vec<usize>, columns: usize| {
        let mut counts = FxHashMap::<u64, u32>::with_capacity_and_hasher(rows.len(), Default::default());
        for row in rows {
            let mut hasher = FxHasher::default();
            (0..columns).for_each(|column| table.get(row, column).to_bits().swap_bytes().hash(&mut hasher));
            *counts.entry(hasher.finish()).or_default() += 1;
        }
        Some((counts.len(), counts.values().filter(|&&count| count > 1).count())).filter(|tally| tally.1 > 0)
    };
    let sample = || spread_rows(table.rows(), SAMPLED_ROWS);
    tally(sample(), table.columns().min(SCREENED_COLUMNS))?;
    tally(sample(), table.columns())?;
    tally((0..table.rows()).collect(), table.columns())
}
