//! Families of the block scores, in which each parent pays only for the columns that it needs.

use std::iter::once;
use std::ops::Range;

use multiversion::multiversion;

use super::Blocks;
use super::regression::{Regression, Stretch, Task};
use super::response::Response;
use crate::score::{Candidate, Scorer};

/// The rows that one scan for candidates may pass over, in all.
const CONFIRMED_ROWS: usize = 200_000;

pub struct BlockScorer<'a> {
    score: &'a Blocks,
    regression: Regression,
    /// What each numeric parent has left, and whether that has been tried since the regression last grew.
    curves: Vec<(Stretch, bool)>,
    /// Each response's value, and where its columns are in `chosen`.
    fits: Vec<(f64, Range<usize>)>,
    chosen: Vec<usize>,
    gains: Vec<f64>,
}

impl<'a> BlockScorer<'a> {
    pub fn new(score: &'a Blocks) -> Self {
        let (curves, fits, chosen, gains) = Default::default();
        Self { score, regression: Regression::default(), curves, fits, chosen, gains }
    }

    /// The child's best response, and the columns that it takes.
    pub fn best_columns(&mut self, child: usize, parents: &[usize]) -> (usize, Vec<usize>) {
        fit_all(self, child, parents);
        let best = self.fits.iter().enumerate().max_by(|a, b| a.1.0.total_cmp(&b.1.0));
        best.map_or_else(Default::default, |(response, fit)| (response, self.chosen[fit.1.clone()].to_vec()))
    }

    #[inline(always)]
    fn task(&self, child: usize, response: &'a Response) -> Task<'a> {
        let score = self.score;
        Task { products: &score.products, child, diagonal: score.diagonals[child].as_deref(), response }
    }

    /// The columns of a parent that this response may use, and how many of them it must.
    #[inline(always)]
    fn offer(&self, parent: usize, response: &Response) -> (Range<usize>, usize) {
        let block = self.score.blocks[parent].clone();
        if parent >= self.score.numbers {
            return (block.clone(), block.len());
        }
        (if response.bends { block } else { block.start..block.start + 1 }, 1)
    }

    /// Takes every parent as a straight line, then bends them, the most promising first, while that pays.
    #[inline(always)]
    fn fit(&mut self, task: Task, parents: &[usize]) -> f64 {
        let offers = parents.iter().map(|&parent| self.offer(parent, task.response));
        let offers: smallvec::SmallVec<[_; 8]> = offers.collect();
        let frame = once(task.response.columns.clone()).chain(offers.iter().map(|offer| offer.0.clone()));
        self.regression.start(task, frame, 0);
        self.curves.clear();
        let mut place = task.response.columns.len();
        for (columns, least) in offers {
            let mut stretch = Stretch { columns, place };
            place += stretch.columns.len();
            take(&mut self.regression, task, &mut stretch, least);
            if !stretch.columns.is_empty() {
                self.curves.push((stretch, false));
            }
        }
        let mut value = self.regression.value(task);
        while let Some(index) = self.most_promising() {
            let (stretch, tried) = &mut self.curves[index];
            let hopeful = hopeful_part(&self.regression, task, stretch, 0, 0.0);
            let (bent, length) = self.regression.trial(task, &hopeful, 1);
            *tried = true;
            if bent > value {
                value = bent;
                take(&mut self.regression, task, stretch, length);
                self.curves.iter_mut().enumerate().for_each(|(other, curve)| curve.1 = other == index);
            }
        }
        value
    }

    /// Where families are also modelled from the rows, the Gram matrix says which nodes are worth a pass.
    /// Beyond the `most` strongest its estimates stand, so that no call keeps a deadline waiting.
    fn confirm_gains(&mut self, child: usize, parents: &[usize], most: usize) {
        let mut wanted: Vec<usize> = (0..self.gains.len()).filter(|&node| self.gains[node] > 0.0).collect();
        wanted.sort_by(|&a, &b| self.gains[b].total_cmp(&self.gains[a]));
        wanted.truncate(most);
        if wanted.is_empty() {
            return;
        }
        let before = self.family(child, parents);
        for node in wanted {
            let mut grown = parents.to_vec();
            grown.insert(parents.partition_point(|&parent| parent < node), node);
            self.gains[node] = self.family(child, &grown) - before;
        }
    }

    #[inline(always)]
    fn most_promising(&self) -> Option<usize> {
        let mut best = (None, 0.0);
        for (index, (stretch, tried)) in self.curves.iter().enumerate() {
            let promise = if *tried { 0.0 } else { self.regression.promise(stretch) };
            best = if promise > best.1 { (Some(index), promise) } else { best };
        }
        best.0
    }
}

#[inline(always)]
fn take(regression: &mut Regression, task: Task, stretch: &mut Stretch, length: usize) {
    for column in stretch.columns.by_ref().take(length) {
        regression.take(task, column, stretch.place);
        stretch.place += 1;
    }
}

/// The beginning of a stretch that might gain more than `hurdle`, and that the rows can bear.
#[inline(always)]
fn hopeful_part(
    regression: &Regression,
    task: Task,
    stretch: &Stretch,
    least: usize,
    hurdle: f64,
) -> Stretch {
    let room = task.response.most_columns().saturating_sub(regression.taken.len()).max(least);
    let length = regression.hopeful_length(task, stretch, hurdle).min(room);
    let start = stretch.columns.start;
    Stretch { columns: start..start + if length < least { 0 } else { length }, place: stretch.place }
}

/// The best value of the responses that count as a score.
#[multiversion(targets("x86_64+avx2"))]
fn best_fit(scorer: &mut BlockScorer, child: usize, parents: &[usize]) -> Option<f64> {
    let mut best = None;
    for response in scorer.score.responses[child].iter().filter(|response| !response.only_proposes()) {
        let value = scorer.fit(scorer.task(child, response), parents);
        best = Some(best.map_or(value, |best| value.max(best)));
    }
    best
}

/// Fits every response of the child, and gives the best value.
#[multiversion(targets("x86_64+avx2"))]
fn fit_all(scorer: &mut BlockScorer, child: usize, parents: &[usize]) -> f64 {
    scorer.fits.clear();
    scorer.chosen.clear();
    for response in &scorer.score.responses[child] {
        let value = scorer.fit(scorer.task(child, response), parents);
        let start = scorer.chosen.len();
        scorer.chosen.extend_from_slice(&scorer.regression.taken);
        scorer.fits.push((value, start..scorer.chosen.len()));
    }
    scorer.fits.iter().map(|fit| fit.0).reduce(f64::max).unwrap_or(0.0)
}

/// What each node would gain, with the present parents keeping the columns that they have.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn find_gains(scorer: &mut BlockScorer, child: usize, parents: &[usize]) {
    let score = scorer.score;
    let bar = fit_all(scorer, child, parents) + score.per_edge;
    scorer.gains.clear();
    scorer.gains.resize(score.responses.len(), 0.0);
    for (index, response) in score.responses[child].iter().enumerate() {
        let (task, (value, chosen)) = (scorer.task(child, response), scorer.fits[index].clone());
        scorer.regression.start(task, once(0..score.products.spreads.len()), response.columns.start);
        for &column in &scorer.chosen[chosen] {
            scorer.regression.take(task, column, column);
        }
        for node in (0..score.responses.len()).filter(|node| *node != child && !parents.contains(node)) {
            let (columns, least) = scorer.offer(node, response);
            let stretch = Stretch { place: columns.start, columns };
            let hopeful = hopeful_part(&scorer.regression, task, &stretch, least, bar - value);
            if !hopeful.columns.is_empty() {
                let gain = scorer.regression.trial(task, &hopeful, least).0 - bar;
                scorer.gains[node] = scorer.gains[node].max(gain);
            }
        }
    }
}

impl Scorer for BlockScorer<'_> {
    fn family(&mut self, child: usize, parents: &[usize]) -> f64 {
        let from_rows = self.score.cells.as_ref().and_then(|cells| cells.value(child, parents));
        let best =
            best_fit(self, child, parents).into_iter().chain(from_rows).reduce(f64::max).unwrap_or(0.0);
        best - self.score.per_edge * parents.len() as f64
    }

    fn candidates(&mut self, child: usize, parents: &[usize], out: &mut Vec<Candidate>) {
        find_gains(self, child, parents);
        if let Some(cells) = &self.score.cells {
            self.confirm_gains(child, parents, CONFIRMED_ROWS / cells.rows());
        }
        let gains = (0..).zip(&self.gains).filter(|(_, gain)| **gain > 0.0);
        out.extend(gains.map(|(node, &gain)| Candidate { node, gain: gain as f32 }));
    }
}
