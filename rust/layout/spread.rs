//! Rows for a large or wide graph, taken from a map on which distance follows the number of edges between.
//!
//! The map minimises stress by stochastic gradient descent (Zheng, Pawar and Goodman), while every edge is
//! nudged to point down.

use dagstorm_run::{Rng, Run};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::part::Part;
use crate::{ASPECT, BOX_GAP, Point, ROW_GAP, rank};

const MOST_SPRINGS: f64 = 150_000.0;
const NEAREST: usize = 12;
const EPOCHS: i32 = 30;
const LAST_STEP: f64 = 0.1;
/// How far below its parent a child is pushed, in edge lengths.
const DROP: f64 = 0.5;
/// The part of a row that boxes take up; edges and slack take the rest.
const FILL: f64 = 0.55;

/// Two nodes, and the number of edges between them.
type Spring = (u32, u32, f32);

/// Each node's row, and a number that says how far right it belongs.
pub fn spread(part: &Part, height: f64, rng: &mut Rng, run: &Run) -> (Vec<usize>, Vec<f64>) {
    let map = relax(part, springs(part, rng), rng, run);
    let length: f64 = part.widths.iter().map(|width| width + BOX_GAP).sum();
    let row_length = (length * FILL * ASPECT * (height + ROW_GAP)).sqrt();

    let mut downward: Vec<usize> = (0..map.len()).collect();
    downward.sort_by(|&a, &b| map[a][1].total_cmp(&map[b][1]));
    let (mut rows, mut used) = (vec![0; map.len()], 0.0);
    for node in downward {
        rows[node] = (used / row_length) as usize;
        used += part.widths[node] + BOX_GAP;
    }
    rank::push_below_parents(part, &mut rows);
    rank::close_gaps(&mut rows);
    (rows, map.iter().map(|point| point[0]).collect())
}

/// From each node to its nearest few, and from as many nodes as can be afforded to all the others.
fn springs(part: &Part, rng: &mut Rng) -> Vec<Spring> {
    let nodes = part.nodes.len();
    let landmarks = (part.share * MOST_SPRINGS / nodes.max(part.links.len() / 20) as f64) as usize + 2;
    let mut starts: Vec<usize> = (0..nodes).collect();
    starts.shuffle(rng);
    let (mut springs, mut seen_from) = (Vec::new(), vec![usize::MAX; nodes]);
    for (turn, start) in starts.into_iter().enumerate() {
        let wanted = if turn < landmarks { nodes } else { NEAREST };
        let (mut found, mut next) = (vec![(start, 0.0)], 0);
        seen_from[start] = start;
        while let Some(&(node, distance)) = found.get(next) {
            for &other in part.above[node].iter().chain(&part.below[node]) {
                if found.len() >= wanted {
                    break;
                }
                if std::mem::replace(&mut seen_from[other], start) != start {
                    found.push((other, distance + 1.0));
                }
            }
            next += 1;
        }
        springs.extend(found[1..].iter().map(|&(other, distance)| (start as u32, other as u32, distance)));
    }
    springs.shuffle(rng);
    springs
}

fn relax(part: &Part, mut springs: Vec<Spring>, rng: &mut Rng, run: &Run) -> Vec<Point> {
    let mut map: Vec<Point> = part.nodes.iter().map(|_| [rng.random(), rng.random()]).collect();
    let first_step = springs.iter().map(|spring| f64::from(spring.2).powi(2)).fold(1.0, f64::max);
    // Pushing edges down many times an epoch lets the map turn to suit them before it sets.
    let batch = 4 * part.links.len();
    for epoch in (0..EPOCHS).take_while(|_| !run.is_interrupted()) {
        let step = first_step * (LAST_STEP / first_step).powf(f64::from(epoch) / f64::from(EPOCHS - 1));
        let turn = rng.random_range(0..springs.len());
        springs.rotate_left(turn);
        for springs in springs.chunks(batch) {
            for &(a, b, length) in springs {
                let (a, b, length) = (a as usize, b as usize, f64::from(length));
                let apart = [map[a][0] - map[b][0], map[a][1] - map[b][1]];
                let distance = (apart[0].powi(2) + apart[1].powi(2)).sqrt().max(1e-9);
                let pull = (step / length.powi(2)).min(1.0) * (distance - length) / (2.0 * distance);
                for axis in 0..2 {
                    map[a][axis] -= pull * apart[axis];
                    map[b][axis] += pull * apart[axis];
                }
            }
            for link in &part.links {
                let lack = (DROP + map[link.upper][1] - map[link.lower][1]).max(0.0);
                map[link.upper][1] -= lack / 2.0;
                map[link.lower][1] += lack / 2.0;
            }
        }
    }
    map
}
