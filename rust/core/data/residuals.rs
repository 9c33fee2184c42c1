//! Small triangular factors of the correlation matrix, built a row at a time in vector registers.

use crate::data::Moments;
use crate::graph::Parents;

/// A share of a column's variance that is lost in rounding. Less than this is never left unexplained.
pub const VARIANCE_FLOOR: f64 = 1e-13;

const LANES: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f64; LANES]);

/// A vector padded with zeros to whole registers.
#[derive(Default)]
struct Row(Vec<Lanes>);

impl Row {
    #[inline(always)]
    fn reset(&mut self, length: usize) {
        self.0.clear();
        self.0.resize(length.div_ceil(LANES), Lanes::default());
    }

    #[inline(always)]
    fn values(&self) -> &[f64] {
        // SAFETY: `Lanes` is exactly `LANES` floats, and the vector holds them without gaps.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() * LANES) }
    }

    #[inline(always)]
    fn values_mut(&mut self) -> &mut [f64] {
        // SAFETY: as in `values`.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.0.len() * LANES) }
    }
}

/// The symmetric matrix Σ weightᵢ · rowᵢᵀ rowᵢ, kept as its terms.
#[derive(Default)]
struct Terms {
    width: usize,
    rows: Row,
    weights: Vec<f64>,
}

impl Terms {
    #[inline(always)]
    fn reset(&mut self, length: usize) {
        self.width = length.div_ceil(LANES);
        self.truncate(0);
    }

    #[inline(always)]
    fn truncate(&mut self, terms: usize) {
        self.rows.0.truncate(terms * self.width);
        self.weights.truncate(terms);
    }

    #[inline(always)]
    fn push(&mut self, row: &Row, weight: f64) {
        self.rows.0.extend(row.0.iter().copied());
        self.weights.push(weight);
    }

    /// Takes the matrix's row `index` from `out`, counting the terms from `first` on.
    #[inline(always)]
    fn subtract_row(&self, index: usize, first: usize, out: &mut Row) {
        let mut done = 0;
        while done < self.width {
            done += match self.width - done {
                1 => self.subtract_part::<1>(index, first, done, out),
                2 => self.subtract_part::<2>(index, first, done, out),
                3 => self.subtract_part::<3>(index, first, done, out),
                _ => self.subtract_part::<4>(index, first, done, out),
            };
        }
    }

    #[inline(always)]
    fn subtract_part<const N: usize>(
        &self,
        index: usize,
        first: usize,
        start: usize,
        out: &mut Row,
    ) -> usize {
        let out: &mut [Lanes; N] = (&mut out.0[start..start + N]).try_into().expect("N registers");
        let mut sums = *out;
        let rows = self.rows.0[first * self.width..].chunks_exact(self.width);
        for (row, weight) in rows.zip(&self.weights[first..]) {
            let multiple = row[index / LANES].0[index % LANES] * weight;
            for (sum, part) in sums.iter_mut().zip(&row[start..start + N]) {
                *sum = Lanes(std::array::from_fn(|lane| sum.0[lane] - multiple * part.0[lane]));
            }
        }
        *out = sums;
        N
    }
}

/// Adds `multiple` times each value's square to `sums`.
#[inline(always)]
fn add_squares(sums: &mut Row, multiple: f64, values: &[Lanes]) {
    for (sum, value) in sums.0.iter_mut().zip(values) {
        *sum = Lanes(std::array::from_fn(|lane| sum.0[lane] + multiple * value.0[lane] * value.0[lane]));
    }
}

#[inline(always)]
fn add(sums: &mut Row, multiple: f64, values: &Row) {
    for (sum, value) in sums.0.iter_mut().zip(&values.0) {
        *sum = Lanes(std::array::from_fn(|lane| sum.0[lane] + multiple * value.0[lane]));
    }
}

/// Regresses each of a few nodes in turn on those before it, and can then drop useless regressors.
#[derive(Default)]
pub struct Regression {
    members: Vec<usize>,
    /// The inverse correlation matrix of the members before the latest.
    inverse: Terms,
    /// Minus the latest member's slopes, and the share of its variance that they leave.
    slopes: Row,
    unexplained: f64,
    next: usize,
    row: Row,
    kept_slopes: Row,
    kept_diagonal: Row,
}

impl Regression {
    #[inline(always)]
    pub fn start(&mut self, members: impl IntoIterator<Item = usize>) {
        self.members.clear();
        self.members.extend(members);
        self.inverse.reset(self.members.len());
        self.next = 0;
    }

    /// Regresses members until the one at `last` is the latest, and gives its unexplained share.
    ///
    /// Right of the diagonal a term holds Gaussian elimination's row, and left of it the same steps
    /// applied to the identity. Each column is cleared once it is passed, so only the inverse remains.
    #[inline(always)]
    pub fn advance_to(&mut self, last: usize, moments: &Moments) -> f64 {
        for place in self.next..=last {
            if place > 0 {
                // A member that the earlier ones determine adds nothing to them.
                let weight = if self.unexplained > VARIANCE_FLOOR { self.unexplained.recip() } else { 0.0 };
                self.inverse.push(&self.slopes, weight);
            }
            let correlations = moments.correlations_of(self.members[place]);
            self.slopes.reset(self.members.len());
            for (cell, &member) in self.slopes.values_mut()[place..].iter_mut().zip(&self.members[place..]) {
                *cell = correlations[member];
            }
            self.inverse.subtract_row(place, 0, &mut self.slopes);
            self.unexplained = std::mem::replace(&mut self.slopes.values_mut()[place], 1.0);
            let stride = self.inverse.width * LANES;
            self.inverse.rows.values_mut().chunks_exact_mut(stride).for_each(|term| term[place] = 0.0);
        }
        self.next = last + 1;
        self.unexplained
    }

    /// Drops the latest member's weakest regressor while the variance that it explains is below
    /// `worth(unexplained)`. Gives those left, in ascending order, and the share that they leave.
    #[inline(always)]
    pub fn prune(&mut self, worth: impl Fn(f64) -> f64) -> (Parents, f64) {
        let count = self.next - 1;
        let (slopes, diagonal) = (&mut self.kept_slopes, &mut self.kept_diagonal);
        slopes.0.clone_from(&self.slopes.0);
        diagonal.reset(self.members.len());
        for (term, &weight) in self.inverse.rows.0.chunks_exact(self.inverse.width).zip(&self.inverse.weights)
        {
            add_squares(diagonal, weight, term);
        }
        // A dropped regressor is marked by a slope that is not a number, which no comparison picks.
        for (slope, &weight) in slopes.values_mut().iter_mut().zip(&self.inverse.weights) {
            if weight == 0.0 {
                *slope = f64::NAN;
            }
        }
        let mut unexplained = self.unexplained;
        loop {
            self.row.0.clear();
            self.row.0.extend(slopes.0.iter().zip(&diagonal.0).map(|(slope, diagonal)| {
                Lanes(std::array::from_fn(|lane| slope.0[lane] * slope.0[lane] / diagonal.0[lane]))
            }));
            let (mut weakest, mut loss) = (count, worth(unexplained));
            for (place, &explained) in self.row.values()[..count].iter().enumerate() {
                if explained <= loss {
                    (weakest, loss) = (place, explained.max(0.0));
                }
            }
            if weakest == count {
                break;
            }
            self.row.reset(self.members.len());
            self.inverse.subtract_row(weakest, weakest, &mut self.row);
            let weight = self.row.values()[weakest].recip();
            let multiple = -slopes.values()[weakest] * weight;
            add(slopes, multiple, &self.row);
            add_squares(diagonal, weight, &self.row.0);
            self.inverse.push(&self.row, weight);
            slopes.values_mut()[weakest] = f64::NAN;
            unexplained += loss;
        }
        self.inverse.truncate(count);
        let left = self.members[..count].iter().zip(slopes.values()).filter(|(_, slope)| !slope.is_nan());
        let mut parents: Parents = left.map(|(&member, _)| member).collect();
        parents.sort_unstable();
        (parents, unexplained)
    }
}

/// Every node's residual on one set of parents, in one pass over the parents' correlations.
#[derive(Default)]
pub struct Residuals {
    explained: Terms,
    variances: Row,
    row: Row,
}

impl Residuals {
    #[inline(always)]
    pub fn start(&mut self, nodes: usize) {
        self.explained.reset(nodes);
        self.variances.reset(nodes);
        self.variances.values_mut()[..nodes].fill(1.0);
    }

    #[inline(always)]
    pub fn condition_on(&mut self, parent: usize, moments: &Moments) {
        let variance = self.variances.values()[parent];
        if variance > VARIANCE_FLOOR {
            self.load_covariances(parent, moments);
            add_squares(&mut self.variances, -variance.recip(), &self.row.0);
            self.explained.push(&self.row, variance.recip());
        }
        self.variances.values_mut()[parent] = 0.0;
    }

    /// The share of each node's variance that is still unexplained.
    #[inline(always)]
    pub fn variances(&self) -> &[f64] {
        self.variances.values()
    }

    /// How much more of the child's variance each node would explain; 0 for the family's own.
    #[inline(always)]
    pub fn gains(&mut self, child: usize, moments: &Moments) -> &[f64] {
        self.load_covariances(child, moments);
        for (covariance, variance) in self.row.0.iter_mut().zip(&self.variances.0) {
            *covariance = Lanes(std::array::from_fn(|lane| {
                let gain = covariance.0[lane] * covariance.0[lane] / variance.0[lane];
                if variance.0[lane] > VARIANCE_FLOOR { gain } else { 0.0 }
            }));
        }
        self.row.values_mut()[child] = 0.0;
        self.row.values()
    }

    #[inline(always)]
    fn load_covariances(&mut self, node: usize, moments: &Moments) {
        if self.row.0.len() != self.variances.0.len() {
            self.row.reset(moments.columns());
        }
        self.row.values_mut()[..moments.columns()].copy_from_slice(moments.correlations_of(node));
        self.explained.subtract_row(node, 0, &mut self.row);
    }
}
