//! Layered drawing of a graph, with causes above their effects and edges that steer round the boxes.
//!
//! Each connected `part` gets rows (`rank`, or `spread` if that would make a long thin strip), a lane for
//! every edge that passes a row (`grid`), an `order` within rows, a `place` for each box and a `route` for each
//! edge. Every step has a cap on its work, so a huge graph costs tidiness and not time.

mod grid;
mod order;
mod part;
mod place;
mod rank;
mod route;
mod spread;

use dagstorm_run::Run;

use crate::grid::Grid;
use crate::part::Part;

/// Pixels, from the top left.
pub type Point = [f64; 2];

const BOX_GAP: f64 = 18.0;
const ROW_GAP: f64 = 44.0;
const PART_GAP: f64 = 36.0;
/// The width over the height that a large picture aims for.
const ASPECT: f64 = 1.6;
/// A picture this wide fits a page, so its shape does not matter.
const PAGE_WIDTH: f64 = 900.0;
/// So few nodes without edges are kept to the width of the rest.
const FEW_LONERS: usize = 30;

#[derive(Clone, Copy)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    /// Whether the source must be drawn above the target. Only a cycle overrules that.
    pub downward: bool,
}

#[derive(Default)]
pub struct Drawing {
    pub size: Point,
    pub centres: Vec<Point>,
    /// For each edge, its start at the source and then three points for each cubic Bézier segment.
    pub curves: Vec<Vec<Point>>,
}

/// Lays out boxes of the given widths and one height. Each edge must join two different boxes.
///
/// If the run is interrupted, the drawing is valid but untidy.
pub fn draw(widths: &[f64], height: f64, edges: &[Edge], run: &Run) -> Drawing {
    let (parts, loners) = part::split(widths, edges);
    let drawings = run.map(&parts, |part| draw_part(part, height, run));
    let sizes: Vec<Point> = drawings.iter().map(|drawing| drawing.size).collect();
    let cell = loners.iter().map(|&node| widths[node]).fold(0.0, f64::max);
    let cells = vec![[cell, height]; loners.len()];
    let width = page_width(&sizes, &cells);

    let mut whole = Drawing {
        size: [0.0; 2],
        centres: vec![[0.0; 2]; widths.len()],
        curves: vec![Vec::new(); edges.len()],
    };
    let corners = shelve(&sizes, width, PART_GAP, &mut whole.size);
    for ((part, drawing), corner) in parts.iter().zip(drawings).zip(corners) {
        let shift = |[x, y]: Point| [x + corner[0], y + corner[1]];
        for (&node, centre) in part.nodes.iter().zip(drawing.centres) {
            whole.centres[node] = shift(centre);
        }
        for (link, mut curve) in part.links.iter().zip(drawing.curves) {
            if part.nodes[link.upper] != edges[link.edge].source {
                curve.reverse();
            }
            whole.curves[link.edge] = curve.into_iter().map(shift).collect();
        }
    }
    let width = if loners.len() <= FEW_LONERS { whole.size[0].max(PAGE_WIDTH / 2.0) } else { width };
    for (&node, [x, y]) in loners.iter().zip(shelve(&cells, width, BOX_GAP / 2.0, &mut whole.size)) {
        whole.centres[node] = [x + cell / 2.0, y + height / 2.0];
    }
    whole
}

fn draw_part(part: &Part, height: f64, run: &Run) -> Drawing {
    let mut rng = run.rng(0);
    let (rows, hints) = match rank::compact(part, height) {
        Some(rows) => (rows, None),
        None => {
            let (rows, across) = spread::spread(part, height, &mut rng, run);
            (rows, Some(across))
        }
    };
    let mut grid = Grid::new(part, &rows, hints.as_deref());
    order::untangle(&mut grid, part.share, &mut rng, run);
    let mut across = place::place(&grid, part.share, run);
    place::stretch(&grid, &mut across, height);
    route::route(&grid, &across, height)
}

fn page_width(parts: &[Point], cells: &[Point]) -> f64 {
    let area = |sizes: &[Point], gap: f64| sizes.iter().map(|[x, y]| (x + gap) * (y + gap)).sum::<f64>();
    let balanced = (ASPECT * (area(parts, PART_GAP) + area(cells, BOX_GAP / 2.0))).sqrt();
    parts.iter().map(|size| size[0]).fold(balanced.max(PAGE_WIDTH), f64::max)
}

/// Sets rectangles like words on a page, below what `extent` already holds, and returns their corners.
fn shelve(sizes: &[Point], width: f64, gap: f64, extent: &mut Point) -> Vec<Point> {
    let mut next = [0.0, if extent[1] > 0.0 { extent[1] + PART_GAP } else { 0.0 }];
    let set = |size: &Point| {
        if next[0] > 0.0 && next[0] + size[0] > width {
            next = [0.0, extent[1] + gap];
        }
        let corner = next;
        next[0] += size[0] + gap;
        *extent = [extent[0].max(corner[0] + size[0]), extent[1].max(corner[1] + size[1])];
        corner
    };
    sizes.iter().map(set).collect()
}
