//! How far right each slot lies: near what it is joined to, in order, and clear of its neighbours.

use dagstorm_run::Run;

use crate::grid::Grid;
use crate::{BOX_GAP, ROW_GAP};

const MOST_VISITS: f64 = 3_000_000.0;
const MOST_SWEEPS: usize = 200;
/// Between two boxes, a box and a lane, and two lanes.
const GAPS: [f64; 3] = [BOX_GAP, 14.0, 8.0];
/// Likewise; stiffer pulls keep long edges straight.
const PULLS: [f64; 3] = [1.0, 1.5, 3.0];
/// An edge that runs further sideways than this pulls no harder, so it does not drag the short ones askew.
const SLACK: f64 = 60.0;
/// A faint pull to the middle, which keeps the picture from leaning.
const GRAVITY: f64 = 0.01;
const MOST_STRETCH: f64 = 2.0;

/// Each slot's centre, with the picture's left side at zero.
pub fn place(grid: &Grid, share: f64, run: &Run) -> Vec<f64> {
    let mut across = vec![0.0; grid.slots.len()];
    let sweeps = grid.passes(share * MOST_VISITS).clamp(4, MOST_SWEEPS);
    for sweep in (0..sweeps).take_while(|&sweep| sweep == 0 || !run.is_interrupted()) {
        for step in 0..grid.rows.len() {
            let row = if sweep % 2 == 0 { step } else { grid.rows.len() - 1 - step };
            settle(grid, &grid.rows[row], &mut across);
        }
    }
    let left = grid.slots.iter().zip(&across).map(|(slot, x)| x - slot.width / 2.0).fold(f64::MAX, f64::min);
    across.iter().map(|x| x - left).collect()
}

/// Widens a narrow part that is crowded with lanes, towards a square, so that the eye can follow them.
pub fn stretch(grid: &Grid, across: &mut [f64], height: f64) {
    let crowding = (grid.slots.len() as f64 / grid.boxes as f64).sqrt();
    let square = grid.rows.len() as f64 * (height + ROW_GAP) / across.iter().copied().fold(1.0, f64::max);
    let factor = crowding.min(square).clamp(1.0, MOST_STRETCH);
    let left = across.iter().copied().fold(f64::MAX, f64::min);
    across.iter_mut().for_each(|x| *x = left + (*x - left) * factor);
}

/// Slots that touch and so move as one.
struct Block {
    slots: usize,
    weight: f64,
    moment: f64,
}

/// The least-squares places of one row while the others hold still, by pooling adjacent violators.
fn settle(grid: &Grid, row: &[usize], across: &mut [f64]) {
    let lanes = |a, b| usize::from(grid.is_lane(a)) + usize::from(grid.is_lane(b));
    let mut blocks: Vec<Block> = Vec::with_capacity(row.len());
    let mut offsets = vec![0.0; row.len()];
    for (place, &slot) in row.iter().enumerate() {
        if place > 0 {
            let left = row[place - 1];
            let halves = (grid.slots[left].width + grid.slots[slot].width) / 2.0;
            offsets[place] = offsets[place - 1] + halves + GAPS[lanes(left, slot)];
        }
        let mut block = Block { slots: 1, weight: GRAVITY, moment: -GRAVITY * offsets[place] };
        for &other in grid.slots[slot].joined.iter().flatten() {
            let pull = PULLS[lanes(slot, other)] * SLACK / (across[other] - across[slot]).abs().max(SLACK);
            block.weight += pull;
            block.moment += pull * (across[other] - offsets[place]);
        }
        while let Some(left) = blocks.pop_if(|left| left.moment * block.weight > block.moment * left.weight) {
            block.slots += left.slots;
            block.weight += left.weight;
            block.moment += left.moment;
        }
        blocks.push(block);
    }
    let starts =
        blocks.iter().flat_map(|block| std::iter::repeat_n(block.moment / block.weight, block.slots));
    for ((&slot, offset), start) in row.iter().zip(offsets).zip(starts) {
        across[slot] = start + offset;
    }
}
