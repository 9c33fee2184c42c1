//! The order within each row, chosen so that few edges cross.

use dagstorm_run::{Rng, Run};
use rand::seq::SliceRandom;

use crate::grid::{DOWN, Grid, Slot, UP};

const MOST_VISITS: f64 = 400_000.0;
const SWEEPS_PER_START: usize = 12;
const MOST_STARTS: usize = 40;
const MOST_BOXES_TO_RESTART: usize = 150;
/// Two neighbours with more pairs of edges than this are left in the order that their means gave.
const MOST_PAIRS: usize = 400;

/// Sweeps down and up, and keeps the best order met. A small part also begins again from random orders.
pub fn untangle(grid: &mut Grid, share: f64, rng: &mut Rng, run: &Run) {
    let restart = grid.boxes <= MOST_BOXES_TO_RESTART;
    let most = SWEEPS_PER_START * if restart { MOST_STARTS } else { 2 };
    let sweeps = grid.passes(share * MOST_VISITS).clamp(2, most);
    let mut order = Order { slots: &grid.slots, places: vec![0; grid.slots.len()] };
    let mut rows = grid.rows.clone();
    rows.iter().for_each(|row| order.number(row));
    let mut fewest = order.crossings(&rows);
    for sweep in 0..sweeps {
        if fewest == 0 || run.is_interrupted() {
            break;
        }
        if restart && sweep > 0 && sweep % SWEEPS_PER_START == 0 {
            for row in &mut rows {
                row.shuffle(rng);
                order.number(row);
            }
        }
        if sweep % 2 == 0 {
            rows.iter_mut().for_each(|row| order.sort_by_neighbours(row, UP));
        } else {
            rows.iter_mut().rev().for_each(|row| order.sort_by_neighbours(row, DOWN));
        }
        for swap_ties in [true, false, false] {
            rows.iter_mut().for_each(|row| order.swap_neighbours(row, swap_ties));
        }
        let crossings = order.crossings(&rows);
        if crossings < fewest {
            fewest = crossings;
            grid.rows.clone_from(&rows);
        }
    }
}

struct Order<'a> {
    slots: &'a [Slot],
    /// Each slot's place in its row.
    places: Vec<usize>,
}

impl Order<'_> {
    fn number(&mut self, row: &[usize]) {
        for (place, &slot) in row.iter().enumerate() {
            self.places[slot] = place;
        }
    }

    /// Sorts by the mean place of the slots joined on one side. A slot with none stays where it is.
    fn sort_by_neighbours(&mut self, row: &mut [usize], side: usize) {
        let joined = |slot: usize| &self.slots[slot].joined[side];
        let mean = |slot| {
            joined(slot).iter().map(|&other| self.places[other]).sum::<usize>() as f64
                / joined(slot).len() as f64
        };
        let mut movers: Vec<(f64, usize)> =
            row.iter().filter(|&&slot| !joined(slot).is_empty()).map(|&slot| (mean(slot), slot)).collect();
        movers.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (place, (_, slot)) in row.iter_mut().filter(|slot| !joined(**slot).is_empty()).zip(movers) {
            *place = slot;
        }
        self.number(row);
    }

    fn swap_neighbours(&mut self, row: &mut [usize], swap_ties: bool) {
        for place in 1..row.len() {
            let (left, right) = (&self.slots[row[place - 1]].joined, &self.slots[row[place]].joined);
            if left[UP].len() * right[UP].len() + left[DOWN].len() * right[DOWN].len() > MOST_PAIRS {
                continue;
            }
            let mut saving = 0;
            for side in [UP, DOWN] {
                for &a in &left[side] {
                    saving +=
                        right[side].iter().map(|&b| self.places[a].cmp(&self.places[b]) as i32).sum::<i32>();
                }
            }
            if saving > 0 || (saving == 0 && swap_ties) {
                row.swap(place - 1, place);
            }
        }
        self.number(row);
    }

    /// Counts inversions between each row and the next with a Fenwick tree.
    fn crossings(&self, rows: &[Vec<usize>]) -> usize {
        let mut crossings = 0;
        for pair in rows.windows(2) {
            let mut tree = vec![0; pair[1].len() + 1];
            for &slot in pair[0].iter().rev() {
                let ends = || self.slots[slot].joined[DOWN].iter().map(|&end| self.places[end]);
                for mut index in ends() {
                    while index > 0 {
                        crossings += tree[index];
                        index &= index - 1;
                    }
                }
                for mut index in ends().map(|place| place + 1) {
                    while index < tree.len() {
                        tree[index] += 1;
                        index += index & index.wrapping_neg();
                    }
                }
            }
        }
        crossings
    }
}
