//! What one pass over the cells tells of each column of numbers.

use multiversion::multiversion;

use super::Numbers;
use crate::run::Run;

/// Columns with more distinct values than this are never taken for categories.
pub const FEW_VALUES: usize = 10;

const LANES: usize = 8;
const CHUNK_ROWS: usize = 512;
/// Cells that are worth a task of their own.
const TASK_CELLS: usize = 1 << 20;
const SAMPLED_ROWS: usize = 16;

/// All figures leave out the missing cells.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub missing: usize,
    pub least: f64,
    pub most: f64,
    pub mean: f64,
    pub deviation: f64,
    pub skewness: f64,
    pub kurtosis: f64,
    /// Counted no further than `FEW_VALUES + 1`.
    pub distinct: usize,
    pub is_whole: bool,
    /// Unchanged by units, sign and offset, and almost never shared by two columns that differ otherwise.
    pub key: f64,
}

impl Profile {
    pub fn of_columns(table: &Numbers, run: &Run) -> Vec<Self> {
        let columns: Vec<usize> = (0..table.columns()).collect();
        let width = (TASK_CELLS / table.rows().max(1)).max(4 * LANES);
        run.map(columns.chunks(width), |group| Self::of_group(&table.select(group), run)).concat()
    }

    /// How many standard deviations from the mean a normal column of so many rows has no cell beyond: its
    /// expected maximum, and a margin that one column in thousands exceeds.
    pub fn fence(rows: usize) -> f64 {
        (2.0 * (rows as f64).ln()).sqrt() + 1.5
    }

    /// Half of Jarque and Bera's statistic: the log-likelihood by which the column departs from the normal.
    pub fn departure(&self, rows: usize) -> f64 {
        rows as f64 / 12.0 * (self.skewness.powi(2) + (self.kurtosis - 3.0).powi(2) / 4.0)
    }

    fn of_group(table: &Numbers, run: &Run) -> Vec<Self> {
        let mut sums: Vec<Sums> = (0..table.columns()).map(|column| Sums::piloted(table, column)).collect();
        add_cells(table, &mut sums, run);
        let finish = |(column, sums): (usize, &Sums)| {
            let table = table.select(&[column]);
            let mut profile = sums.profile(table.rows());
            if let Some(again) = sums.better_start(&profile) {
                let mut again = [again];
                add_cells(&table, &mut again, run);
                profile = again[0].profile(table.rows());
            }
            if !run.is_interrupted() {
                profile.look_closer(&table);
            }
            profile
        };
        sums.iter().enumerate().map(finish).collect()
    }

    /// The checks that an ordinary column ends within its first few cells.
    fn look_closer(&mut self, column: &Numbers) {
        let cells = || (0..column.rows()).map(|row| column.get(row, 0)).filter(|value| !value.is_nan());
        let mut seen = [f64::NAN; FEW_VALUES + 1];
        for value in cells() {
            if !seen.iter().fold(false, |found, &other| found | (other == value)) {
                seen[self.distinct] = value;
                self.distinct += 1;
                if self.distinct > FEW_VALUES {
                    break;
                }
            }
        }
        let is_whole = |value: f64| value == value as i64 as f64;
        self.is_whole = seen[..self.distinct].iter().copied().all(is_whole)
            && (self.distinct <= FEW_VALUES || cells().all(is_whole));
        let sizes = sample(column, 0).map(|value| ((value - self.mean) / self.deviation).abs());
        self.key = sizes.fold(self.kurtosis, |key, size| 0.9 * key + size);
    }
}

/// Cells from all along a column, without the missing ones.
fn sample(table: &Numbers, column: usize) -> impl Iterator<Item = f64> {
    let rows = (0..table.rows()).step_by(table.rows().div_ceil(SAMPLED_ROWS).max(1));
    rows.map(move |row| table.get(row, column)).filter(|value| value.is_finite())
}

/// Sums of the powers 0 to 4 of `(cell - centre) / scale`, kept lane by lane.
#[derive(Clone)]
struct Sums {
    centre: f64,
    scale: f64,
    powers: [[f64; LANES]; 5],
    least: [f64; LANES],
    most: [f64; LANES],
}

impl Sums {
    fn new(centre: f64, scale: f64) -> Self {
        let scale = if scale.is_normal() { scale } else { 1.0 };
        let (least, most) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
        Self { centre, scale, powers: [[0.0; LANES]; 5], least, most }
    }

    fn piloted(table: &Numbers, column: usize) -> Self {
        let centre = sample(table, column).next().unwrap_or(0.0);
        Self::new(centre, sample(table, column).map(|value| (value - centre).abs()).fold(0.0, f64::max))
    }

    /// A new start if the pilot was so far off that the powers overflowed, vanished or cancelled.
    fn better_start(&self, profile: &Profile) -> Option<Self> {
        let is_sound =
            profile.kurtosis.is_finite() && (profile.mean - self.centre).abs() < 30.0 * profile.deviation;
        let half_range = profile.most / 2.0 - profile.least / 2.0;
        let centre = if profile.mean.is_finite() { profile.mean } else { profile.least + half_range };
        (!is_sound && half_range.is_normal()).then(|| Self::new(centre, half_range))
    }

    fn profile(&self, rows: usize) -> Profile {
        let totals = self.powers.map(|lanes| lanes.iter().sum::<f64>());
        let [_, m1, m2, m3, m4] = totals.map(|total| total / totals[0]);
        let variance = m2 - m1 * m1;
        Profile {
            missing: rows.saturating_sub(totals[0] as usize),
            least: self.least.into_iter().fold(f64::INFINITY, f64::min),
            most: self.most.into_iter().fold(f64::NEG_INFINITY, f64::max),
            mean: self.centre + m1 * self.scale,
            deviation: variance.sqrt() * self.scale,
            skewness: (m3 - 3.0 * m1 * m2 + 2.0 * m1.powi(3)) / (variance * variance.sqrt()),
            kurtosis: (m4 - 4.0 * m1 * m3 + 6.0 * m1 * m1 * m2 - 3.0 * m1.powi(4)) / (variance * variance),
            ..Profile::default()
        }
    }
}

fn add_cells(table: &Numbers, sums: &mut [Sums], run: &Run) {
    let mut chunk = [0.0; CHUNK_ROWS];
    for start in (0..table.rows()).step_by(CHUNK_ROWS).take_while(|_| !run.is_interrupted()) {
        let height = CHUNK_ROWS.min(table.rows() - start);
        let padded = height.next_multiple_of(LANES);
        chunk[height..padded].fill(f64::NAN);
        for (column, sums) in sums.iter_mut().enumerate() {
            table.read(column, start..start + height, &mut chunk);
            add_chunk(&chunk[..padded], sums);
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2+fma"))]
fn add_chunk(cells: &[f64], sums: &mut Sums) {
    use std::array::from_fn;
    let Sums { centre, scale, mut powers, mut least, mut most } = *sums;
    let factor = scale.recip();
    let add = |a: [f64; LANES], b: [f64; LANES]| from_fn(|i| a[i] + b[i]);
    let times = |a: [f64; LANES], b: [f64; LANES]| from_fn(|i| a[i] * b[i]);
    for cells in cells.as_chunks::<LANES>().0 {
        least = from_fn(|i| if cells[i] < least[i] { cells[i] } else { least[i] });
        most = from_fn(|i| if cells[i] > most[i] { cells[i] } else { most[i] });
        let z = cells.map(|cell| if cell.is_nan() { 0.0 } else { (cell - centre) * factor });
        let square = times(z, z);
        powers[0] = add(powers[0], cells.map(|cell| if cell.is_nan() { 0.0 } else { 1.0 }));
        powers[1] = add(powers[1], z);
        powers[2] = add(powers[2], square);
        powers[3] = add(powers[3], times(square, z));
        powers[4] = add(powers[4], times(square, square));
    }
    *sums = Sums { centre, scale, powers, least, most };
}
