//! Collapsed Gibbs sampling of the missing categories.

use rand::RngExt;

use super::State;
use super::linear::{Equations, Terms};
use crate::data::levels::MISSING;
use crate::graph::Dag;
use crate::run::{Rng, Run};

/// How many rows the child's own frequencies count for, in each configuration of its parents.
const PRIOR_ROWS: f64 = 0.5;
/// Parents that would make a family's table larger than this are left out.
const MOST_CELLS: usize = 1 << 20;

/// The counts of one family, over the rows in which all its members have a level.
struct Family {
    /// The child and then its parents, each with its step in `cells`.
    members: Vec<(usize, usize)>,
    /// For each configuration of the parents, a count for each level and then their sum.
    cells: Vec<u32>,
    prior: Vec<f64>,
}

pub struct Counts {
    families: Vec<Family>,
    /// Each category with gaps, parents first: itself, its missing rows, and the families that it is in.
    gaps: Vec<(usize, Vec<usize>, Vec<usize>)>,
}

impl Family {
    fn new(state: &State, levels: &[usize], child: usize, parents: &[usize]) -> Self {
        let (mut members, mut size) = (vec![(child, 1)], levels[child] + 1);
        for &parent in parents {
            if size * levels[parent] <= MOST_CELLS {
                members.push((parent, size));
                size *= levels[parent];
            }
        }
        let mut family = Self { members, cells: vec![0; size], prior: vec![0.0; levels[child]] };
        for row in 0..state.rows {
            if let Ok(level) = usize::try_from(state.code(row, child)) {
                family.prior[level] += 1.0;
            }
            if let Some(place) = family.place(state, row, usize::MAX) {
                family.count(place, 1);
            }
        }
        let observed: f64 = family.prior.iter().sum();
        family.prior.iter_mut().for_each(|share| *share *= PRIOR_ROWS / observed);
        family
    }

    /// The row's configuration and the child's level, with `blank` at level 0. None if another is missing.
    fn place(&self, state: &State, row: usize, blank: usize) -> Option<(usize, usize)> {
        let level = |member: usize| {
            if member == blank { Some(0) } else { usize::try_from(state.code(row, member)).ok() }
        };
        let mut start = 0;
        for &(parent, step) in &self.members[1..] {
            start += level(parent)? * step;
        }
        Some((start, level(self.members[0].0)?))
    }

    /// How `place` moves for each level of one member.
    fn steps(&self, member: usize) -> (usize, usize) {
        self.members[1..].iter().find(|&&(parent, _)| parent == member).map_or((0, 1), |&(_, step)| (step, 0))
    }

    fn count(&mut self, (start, level): (usize, usize), change: i32) {
        for at in [start + level, start + self.prior.len()] {
            self.cells[at] = self.cells[at].wrapping_add_signed(change);
        }
    }

    fn chance(&self, (start, level): (usize, usize)) -> f64 {
        let (count, total) = (self.cells[start + level], self.cells[start + self.prior.len()]);
        (f64::from(count) + self.prior[level]) / (f64::from(total) + PRIOR_ROWS)
    }
}

impl Counts {
    pub fn new(state: &State, levels: &[usize], dag: &Dag) -> Self {
        let families: Vec<Family> =
            (0..levels.len()).map(|child| Family::new(state, levels, child, dag.parents(child))).collect();
        let mut homes = vec![Vec::new(); levels.len()];
        for (index, family) in families.iter().enumerate() {
            family.members.iter().for_each(|&(member, _)| homes[member].push(index));
        }
        let gaps = dag.topological_order().into_iter().filter_map(|category| {
            let rows: Vec<usize> =
                (0..state.rows).filter(|&row| state.code(row, category) == MISSING).collect();
            (!rows.is_empty()).then(|| (category, rows, std::mem::take(&mut homes[category])))
        });
        Self { gaps: gaps.collect(), families }
    }

    pub fn most_gaps(&self) -> usize {
        self.gaps.iter().map(|(_, rows, _)| rows.len()).max().unwrap_or(0)
    }

    /// Draws every missing cell again, given the rest of its row and the counts of all other rows.
    pub fn sweep(
        &mut self,
        state: &mut State,
        numbers: Option<(&Terms, &Equations)>,
        rng: &mut Rng,
        run: &Run,
    ) {
        let (mut weights, mut places) = (Vec::new(), Vec::new());
        for (category, rows, homes) in self.gaps.iter().take_while(|_| !run.is_interrupted()) {
            let steps: Vec<(usize, usize)> =
                homes.iter().map(|&home| self.families[home].steps(*category)).collect();
            for &row in rows {
                weights.clear();
                weights.resize(self.families[*category].prior.len(), 1.0);
                if let Some((terms, equations)) = numbers {
                    equations.weigh_levels(terms, state, row, *category, &mut weights);
                }
                places.clear();
                places.extend(homes.iter().zip(&steps).filter_map(|(&home, &steps)| {
                    self.families[home].place(state, row, *category).map(|place| (home, place, steps))
                }));
                let at = |place: (usize, usize), steps: (usize, usize), level: usize| {
                    (place.0 + steps.0 * level, place.1 + steps.1 * level)
                };
                for &(home, place, steps) in &places {
                    let family = &mut self.families[home];
                    if let Ok(level) = usize::try_from(state.code(row, *category)) {
                        family.count(at(place, steps, level), -1);
                    }
                    for (level, weight) in weights.iter_mut().enumerate() {
                        *weight *= family.chance(at(place, steps, level));
                    }
                    keep_in_range(&mut weights);
                }
                let level = draw(&weights, rng);
                state.codes[category * state.rows + row] = level as i16;
                for &(home, place, steps) in &places {
                    self.families[home].count(at(place, steps, level), 1);
                }
            }
        }
    }
}

/// A category with hundreds of children would otherwise see all its weights vanish.
fn keep_in_range(weights: &mut [f64]) {
    if weights.iter().all(|&weight| weight < 1e-100) {
        weights.iter_mut().for_each(|weight| *weight *= 1e100);
    }
}

fn draw(weights: &[f64], rng: &mut Rng) -> usize {
    let mut rest = rng.random::<f64>() * weights.iter().sum::<f64>();
    let is_reached = |weight: &f64| {
        rest -= weight;
        rest < 0.0
    };
    weights.iter().position(is_reached).unwrap_or(0)
}
