//! Counting small tables by AND and popcount.

use multiversion::multiversion;

use super::bits::Mask;
use super::categories::Categories;
use super::observational::Observational;

/// One block's rows, split by the levels of some columns. Empty parts are left out.
#[derive(Default)]
pub struct Split {
    masks: Vec<Mask>,
    /// Each part's levels, as a number in mixed radix.
    keys: Vec<usize>,
}

impl Split {
    /// Gives the parts that `columns`, which all have indicators, cut the `kept` rows into.
    #[inline(always)]
    fn by<'a>(
        &'a mut self,
        table: &Categories,
        block: &[Mask],
        kept: &Mask,
        columns: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (usize, &'a Mask)> {
        self.masks.clear();
        self.keys.clear();
        self.masks.push(*kept);
        self.keys.push(0);
        let mut parts = 0..1;
        for column in columns {
            let levels = &block[table.indicators(column).expect("the caller checked")];
            for part in parts.clone() {
                let (whole, key) = (self.masks[part], self.keys[part] * levels.len());
                for (level, rows) in levels.iter().enumerate() {
                    let rows = whole.and(rows);
                    if !rows.is_empty() {
                        self.masks.push(rows);
                        self.keys.push(key + level);
                    }
                }
            }
            parts = parts.end..self.keys.len();
        }
        self.keys[parts.clone()].iter().copied().zip(&self.masks[parts])
    }
}

/// Adds the family's table to `counts`, in which the child's level varies fastest.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt", "x86_64+popcnt"))]
pub fn count_family(
    table: &Categories,
    kept: &Observational,
    child: usize,
    parents: &[usize],
    split: &mut Split,
    counts: &mut [u32],
) {
    let indicators = table.indicators(child).expect("the caller checked");
    for (block, kept) in table.blocks.iter().zip(&kept.masks) {
        let levels = &block[indicators.clone()];
        for (key, rows) in split.by(table, block, kept, parents.iter().copied()) {
            for (count, level) in counts[key * levels.len()..].iter_mut().zip(levels) {
                *count += rows.overlap(level);
            }
        }
    }
}

/// For each cell of `members` whose key has a line in `counts`, adds how many of its rows have each of
/// the `indicators`.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt", "x86_64+popcnt"))]
pub fn count_indicators(
    table: &Categories,
    kept: &Observational,
    members: impl Iterator<Item = usize> + Clone,
    indicators: &[u32],
    lines: &[Option<usize>],
    split: &mut Split,
    counts: &mut [u32],
) {
    for (block, kept) in table.blocks.iter().zip(&kept.masks) {
        for (key, &rows) in split.by(table, block, kept, members.clone()) {
            let Some(start) = lines[key] else { continue };
            let line = &mut counts[start..];
            for &indicator in indicators {
                line[indicator as usize] += rows.overlap(&block[indicator as usize]);
            }
        }
    }
}
