//! The functions of a count that the scores add up, tabulated.

use rustc_hash::FxHashMap;

/// Every table has at least this many entries.
const SHORTEST: usize = 32;
const LONGEST: usize = 4096;
/// The entries that one scorer keeps.
const KEPT: usize = 1 << 19;

#[derive(Clone, Copy)]
pub enum Shape {
    /// n ln n.
    Entropy,
    /// ln Γ(n + prior) - ln Γ(prior).
    Rising { prior: f64 },
}

/// A function of a count that is 0 at 0.
pub struct LogGammaTable {
    shape: Shape,
    table: Vec<f64>,
    /// ln Γ(prior).
    origin: f64,
}

impl LogGammaTable {
    fn new(shape: Shape, length: usize) -> Self {
        let mut table = vec![0.0; length];
        for count in 1..length {
            table[count] = match shape {
                Shape::Entropy => count as f64 * (count as f64).ln(),
                Shape::Rising { prior } => table[count - 1] + ((count - 1) as f64 + prior).ln(),
            };
        }
        let origin = if let Shape::Rising { prior } = shape { libm::lgamma(prior) } else { 0.0 };
        Self { shape, table, origin }
    }

    #[inline(always)]
    pub fn at(&self, count: u32) -> f64 {
        self.table.get(count as usize).copied().unwrap_or_else(|| self.beyond_table(f64::from(count)))
    }

    #[inline(never)]
    fn beyond_table(&self, count: f64) -> f64 {
        let Shape::Rising { prior } = self.shape else { return count * count.ln() };
        // Stirling's series, which is exact to rounding from `SHORTEST` on.
        let x = count + prior;
        let square = (x * x).recip();
        let tail = (1.0 / 12.0 - square * (1.0 / 360.0 - square * (1.0 / 1260.0 - square / 1680.0))) / x;
        (x - 0.5) * x.ln() - x + 0.918_938_533_204_672_7 + tail - self.origin
    }

    /// Adds the table at each count to the matching sum. No count is above `most`.
    #[inline(always)]
    pub fn add_to(&self, sums: &mut [f64], counts: &[u32], most: u32) {
        #[cfg(target_arch = "x86_64")]
        if (most as usize) < SHORTEST && is_x86_feature_detected!("avx512vl") {
            // SAFETY: the processor has the instructions.
            return unsafe {
                add_from_registers(self.table.first_chunk().expect("long enough"), sums, counts)
            };
        }
        let _ = most;
        sums.iter_mut().zip(counts).for_each(|(sum, &count)| *sum += self.at(count));
    }
}

/// Most cells of a large family are small, and a table of small counts fits in four registers.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512vl")]
fn add_from_registers(table: &[f64; SHORTEST], sums: &mut [f64], counts: &[u32]) {
    use std::arch::x86_64::*;
    // SAFETY: each load reads eight of the table's 32 entries.
    let [a, b, c, d] = [0, 8, 16, 24].map(|start| unsafe { _mm512_loadu_pd(table[start..].as_ptr()) });
    for (sums, counts) in sums.chunks_mut(8).zip(counts.chunks(8)) {
        let lanes = ((1u32 << sums.len().min(counts.len())) - 1) as u8;
        // SAFETY: `lanes` keeps the loads and the store within both chunks.
        unsafe {
            let counts = _mm512_cvtepu32_epi64(_mm256_maskz_loadu_epi32(lanes, counts.as_ptr().cast()));
            let upper = _mm512_test_epi64_mask(counts, _mm512_set1_epi64(16));
            let (low, high) = (_mm512_permutex2var_pd(a, counts, b), _mm512_permutex2var_pd(c, counts, d));
            let values = _mm512_mask_blend_pd(upper, low, high);
            let total = _mm512_add_pd(_mm512_maskz_loadu_pd(lanes, sums.as_ptr()), values);
            _mm512_mask_storeu_pd(sums.as_mut_ptr(), lanes, total);
        }
    }
}

/// The tables met so far. BDeu has one for each size of family.
#[derive(Default)]
pub struct LogGammaTables {
    tables: Vec<LogGammaTable>,
    places: FxHashMap<u64, usize>,
    entries: usize,
}

impl LogGammaTables {
    /// The place of a table, good until the next [`Self::trim`].
    pub fn place(&mut self, shape: Shape, rows: usize) -> usize {
        let prior = if let Shape::Rising { prior } = shape { prior } else { f64::INFINITY };
        *self.places.entry(prior.to_bits()).or_insert_with(|| {
            // A small prior is spread over many cells, whose counts are mostly small.
            let likely = (rows as f64 * (64.0 * prior).min(1.0)) as usize;
            let length = (likely + 1).clamp(SHORTEST, LONGEST);
            self.entries += length;
            self.tables.push(LogGammaTable::new(shape, length));
            self.tables.len() - 1
        })
    }

    pub fn trim(&mut self) {
        if self.entries > KEPT {
            *self = Self::default();
        }
    }
}

impl std::ops::Index<usize> for LogGammaTables {
    type Output = LogGammaTable;

    fn index(&self, place: usize) -> &LogGammaTable {
        &self.tables[place]
    }
}
