//! Scoring every candidate parent at once.
//!
//! For each cell of the family that has rows, a *line* counts how many of them have each indicator. Those are
//! the cells of all the families with one more parent. The fullest cell's line is what the others leave.

use std::ops::Range;

use multiversion::multiversion;

use super::bits::{self, STRIP};
use super::categories::{Categories, Group};
use super::criterion::Size;
use super::log_gamma::LogGammaTables;
use super::observational::Observational;
use super::{Counter, Criterion, popcount};
use crate::graph::Parents;
use crate::score::{Candidate, Scorer};

/// A cell that has rows.
#[derive(Clone, Copy)]
struct Cell {
    key: u32,
    configuration: u32,
    /// Its place among the rows when they are sorted by key.
    start: u32,
    rows: u32,
}

/// Indicators that are scored by the same tables.
struct Stretch {
    indicators: Range<usize>,
    tables: [usize; 2],
}

#[derive(Default)]
pub struct Scan {
    /// By configuration, with the fullest cell last.
    cells: Vec<Cell>,
    stretches: Vec<Stretch>,
    /// The lines of all cells but the last, if they were counted by popcount.
    lines: Vec<u32>,
    line_starts: Vec<Option<usize>>,
    counted: Vec<u32>,
    /// The rows by key, otherwise.
    rows: Vec<u32>,
    /// Each indicator's share of its candidate's fit.
    fits: Vec<f64>,
}

impl Counter<'_> {
    pub(super) fn find_candidates(&mut self, child: usize, parents: &[usize], out: &mut Vec<Candidate>) {
        let (score, table) = (self.score, &self.score.table);
        let size = score.size(child, parents);
        let outsiders = (0..table.columns()).filter(|node| *node != child && !parents.contains(node));
        let by_popcount = score.suits_popcount(child, parents, size);
        if by_popcount {
            self.count_by_popcount(child, parents, size);
        } else if self.set_keys(child, parents, size) {
            self.count_by_keys(child);
        } else {
            return self.try_each(child, parents, outsiders, out);
        }
        let current = self.fit(size) - score.charge(child, size, parents.len());
        self.scan.list_cells(&self.counts, table.levels(child));
        let ceiling = self.ceiling(size);
        // What a candidate's fit must exceed. It rises with the candidate's levels.
        let bar = |levels: usize| current + score.charge(child, size.times(levels), parents.len() + 1);
        let groups = &table.groups[..table.groups.partition_point(|group| bar(group.levels) < ceiling)];
        if !groups.is_empty() {
            self.fit_indicators(child, parents, groups, by_popcount);
        }
        for group in groups {
            let bar = bar(group.levels);
            let shares = self.scan.fits[group.indicators.clone()].chunks_exact(group.levels);
            for (&node, shares) in group.columns.iter().zip(shares) {
                let gain = shares.iter().sum::<f64>() - bar;
                if gain > 0.0 && node != child && !parents.contains(&node) {
                    out.push(Candidate { node: node as u32, gain: gain as f32 });
                }
            }
        }
        if table.has_unindexed() {
            let hopeful =
                |&node: &usize| table.indicators(node).is_none() && bar(table.levels(node)) < ceiling;
            self.try_each(child, parents, outsiders.filter(hopeful), out);
        }
    }

    /// Sets the keys to the parents', and tells whether they have room for the child.
    fn set_keys(&mut self, child: usize, parents: &[usize], size: Size) -> bool {
        self.keys.set(&self.score.table, parents);
        if !self.score.is_dense(size) {
            self.keys.renumber();
        }
        self.keys.has_room(self.score.table.levels(child))
    }

    /// No further parent lifts the fit above this: at best it gives each cell a configuration of its own.
    fn ceiling(&mut self, size: Size) -> f64 {
        match self.score.criterion {
            Criterion::Bic | Criterion::Qnml => 0.0,
            // Its charge does not always rise with the levels, so no candidate may be skipped.
            Criterion::Growing => f64::INFINITY,
            Criterion::BDeu { .. } => -(self.scan.cells.len() as f64) * size.levels.ln(),
            Criterion::K2 => {
                let [own, shared] = self.tables_of(size).map(|place| &self.tables[place]);
                self.scan.cells.iter().map(|cell| own.at(cell.rows) - shared.at(cell.rows)).sum()
            }
        }
    }

    fn fit_indicators(&mut self, child: usize, parents: &[usize], groups: &[Group], by_popcount: bool) {
        let (score, table) = (self.score, &self.score.table);
        let size = score.size(child, parents);
        self.scan.stretches.clear();
        for group in groups {
            let tables = self.tables_of(size.times(group.levels));
            match self.scan.stretches.last_mut() {
                Some(last) if last.tables == tables => last.indicators.end = group.indicators.end,
                _ => self.scan.stretches.push(Stretch { indicators: group.indicators.clone(), tables }),
            }
        }
        let indicators = groups.last().map_or(0, |group| group.indicators.end);
        self.scan.fits.clear();
        self.scan.fits.resize(indicators, 0.0);
        self.scan.lines.clear();
        if by_popcount && self.popcount_is_cheaper(groups) {
            self.count_lines(child, parents, groups);
        } else {
            if by_popcount {
                self.keys.set(table, parents);
                self.keys.extend(table, child);
            }
            self.keys.sort_rows(score.kept(child), &mut self.counts, &mut self.scan.rows);
        }
        add_up(&mut self.scan, table, score.kept(child), &self.tables);
    }

    fn popcount_is_cheaper(&self, groups: &[Group]) -> bool {
        let table = &self.score.table;
        let Some((fullest, others)) = self.scan.cells.split_last() else { return false };
        let per_cell: usize = groups.iter().map(|group| group.indicators.len() - group.columns.len()).sum();
        let popcounts = others.len() * per_cell * table.blocks.len();
        let additions = (table.rows() - fullest.rows as usize) * self.scan.fits.len().div_ceil(STRIP);
        popcounts as f64 * self.score.popcount_cost < (2 * table.rows() + additions) as f64
    }

    /// Counts every level of a candidate but the first, which is what the others leave of the cell.
    fn count_lines(&mut self, child: usize, parents: &[usize], groups: &[Group]) {
        let Scan { cells, lines, line_starts, counted, fits, .. } = &mut self.scan;
        let (cells, width) = (&cells[..cells.len() - 1], fits.len().next_multiple_of(STRIP));
        line_starts.clear();
        line_starts.resize(self.counts.len(), None);
        cells.iter().enumerate().for_each(|(line, cell)| line_starts[cell.key as usize] = Some(line * width));
        counted.clear();
        for group in groups {
            for first in group.indicators.clone().step_by(group.levels) {
                counted.extend(first as u32 + 1..(first + group.levels) as u32);
            }
        }
        lines.resize(cells.len() * width, 0);
        let (table, kept) = (&self.score.table, self.score.kept(child));
        let members = parents.iter().copied().chain([child]);
        popcount::count_indicators(table, kept, members, counted, line_starts, &mut self.split, lines);
        for (cell, line) in cells.iter().zip(lines.chunks_exact_mut(width)) {
            for group in groups {
                for counts in line[group.indicators.clone()].chunks_exact_mut(group.levels) {
                    counts[0] = counts[1..].iter().fold(cell.rows, |left, count| left - count);
                }
            }
        }
    }

    fn try_each(
        &mut self,
        child: usize,
        parents: &[usize],
        nodes: impl Iterator<Item = usize>,
        out: &mut Vec<Candidate>,
    ) {
        let current = self.family(child, parents);
        for node in nodes {
            let mut larger = Parents::from_slice(parents);
            larger.insert(parents.partition_point(|&parent| parent < node), node);
            let gain = self.family(child, &larger) - current;
            if gain > 0.0 {
                out.push(Candidate { node: node as u32, gain: gain as f32 });
            }
        }
    }
}

impl Scan {
    fn list_cells(&mut self, counts: &[u32], levels: usize) {
        self.cells.clear();
        let mut start = 0;
        for (key, &rows) in (0..).zip(counts).filter(|entry| *entry.1 > 0) {
            self.cells.push(Cell { key, configuration: key / levels as u32, start, rows });
            start += rows;
        }
        let cells = &mut self.cells;
        let Some(fullest) = (0..cells.len()).max_by_key(|&place| cells[place].rows) else { return };
        let end = cells.partition_point(|cell| cell.configuration <= cells[fullest].configuration);
        cells.swap(fullest, end - 1);
        cells.rotate_left(end);
    }
}

/// Fills `scan.fits`, a strip of indicators at a time so that all the running sums stay in the nearest cache.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn add_up(scan: &mut Scan, table: &Categories, kept: &Observational, tables: &LogGammaTables) {
    let width = scan.fits.len().next_multiple_of(STRIP);
    let mut pieces = Vec::new();
    for (first, fits) in (0..).step_by(STRIP).zip(scan.fits.chunks_mut(STRIP)) {
        pieces.clear();
        for Stretch { indicators, tables: places } in &scan.stretches {
            let [start, end] =
                [indicators.start, indicators.end].map(|end| end.saturating_sub(first).min(STRIP));
            if start < end {
                pieces.push((start..end, places.map(|place| &tables[place])));
            }
        }
        let mut left = [0; STRIP];
        bits::sum_rows(&table.strips[first / STRIP], &kept.left_out, &mut left);
        left.iter_mut().zip(&table.totals[first..]).for_each(|(left, total)| *left = total - *left);
        let mut sums = [[0.0; STRIP]; 2];
        let mut add = |term: usize, line: &[u32; STRIP], rows: u32| {
            for (piece, tables) in &pieces {
                tables[term].add_to(&mut sums[term][piece.clone()], &line[piece.clone()], rows);
            }
        };
        let mut place = 0;
        let mut line = [0; STRIP];
        for cells in scan.cells.chunk_by(|a, b| a.configuration == b.configuration) {
            let mut margin = [0; STRIP];
            for cell in cells {
                if place + 1 == scan.cells.len() {
                    line = left;
                } else if scan.lines.is_empty() {
                    let rows = &scan.rows[cell.start as usize..][..cell.rows as usize];
                    bits::sum_rows(&table.strips[first / STRIP], rows, &mut line);
                } else {
                    line.copy_from_slice(&scan.lines[place * width + first..][..STRIP]);
                }
                place += 1;
                for indicator in 0..STRIP {
                    // Beyond the last candidate, `left` is not kept up.
                    left[indicator] = left[indicator].wrapping_sub(line[indicator]);
                    margin[indicator] = line[indicator].wrapping_add(margin[indicator]);
                }
                add(0, &line, cell.rows);
            }
            add(1, &margin, cells.iter().map(|cell| cell.rows).sum());
        }
        fits.iter_mut()
            .enumerate()
            .for_each(|(indicator, fit)| *fit = sums[0][indicator] - sums[1][indicator]);
    }
}
