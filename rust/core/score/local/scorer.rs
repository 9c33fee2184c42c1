//! Families of the local score.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::fit::{Fit, fit, scan};
use super::regression::Regression;
use super::response::{Child, Response, Worth};
use super::{Counts, Local, Regressions};
use crate::graph::Parents;
use crate::model::{Form, Noise};
use crate::score::family::family_key;
use crate::score::{Candidate, Choice, Score, Scorer};

/// Ordered values act through a table only while it has this many rows for each cell. A larger one cannot
/// repay its parameters, and would take a pass over the rows to show it.
const ROWS_PER_CELL: f64 = 4.0;
const MOST_REMEMBERED: usize = 1 << 18;

pub struct LocalScorer<'a> {
    score: &'a Local,
    linear: Option<Box<dyn Scorer + 'a>>,
    counter: Option<Box<dyn Scorer + 'a>>,
    regression: Regression,
    /// The few-valued part of a family recurs with many other parents, so its worth is kept.
    parts: FxHashMap<u64, Part>,
    gains: Vec<f64>,
    scanned: Vec<f64>,
    found: Vec<Candidate>,
}

/// What the few-valued parents of a few-valued child are worth by themselves.
#[derive(Clone, Copy)]
struct Part {
    /// The family's score with these parents alone.
    score: f64,
    /// Their worth by regression, and how much more a table makes of them before any price.
    regressed: Worth,
    excess: f64,
    /// Whether one table took them all.
    is_table: bool,
}

impl<'a> LocalScorer<'a> {
    pub fn new(score: &'a Local) -> Self {
        let linear = score.regressions.as_ref().map(|regressions| regressions.linear.scorer());
        let counter = score.counts.as_ref().map(|counts| counts.score.scorer());
        let (regression, parts, gains, scanned, found) = Default::default();
        Self { score, linear, counter, regression, parts, gains, scanned, found }
    }

    /// `None` for a child that straight lines serve, or that tables alone do.
    fn flexible(&self, child: usize) -> Option<(&'a Regressions, &'a Child)> {
        let regressions = self.score.regressions.as_ref()?;
        Some((regressions, regressions.children[child].as_ref()?))
    }

    /// The linear scorer, if it serves all these children.
    fn straight(&mut self, children: &[usize]) -> Option<&mut (dyn Scorer + 'a)> {
        let serves = children.iter().all(|&child| self.flexible(child).is_none());
        self.linear.as_deref_mut().filter(|_| serves)
    }

    fn counts(&self, child: usize) -> Option<&'a Counts> {
        self.score.counts.as_ref().filter(|counts| counts.places[child].is_some())
    }

    /// The marginal likelihood of a table of probabilities, less the price of its edges.
    fn table(&mut self, counts: &Counts, child: usize, parents: &[usize]) -> f64 {
        let counter = self.counter.as_mut().expect("there are counts");
        counter.family(counts.columns(&[child])[0], &counts.columns(parents))
            - self.score.per_table_edge * parents.len() as f64
    }

    /// The regressions of all the responses of a few-valued child, after the price of the edges too, and the share
    /// that they explain.
    fn regressed(&mut self, child: usize, parents: &[usize]) -> (Worth, f64) {
        let (regressions, own) = self.flexible(child).expect("the child is flexible");
        if parents.is_empty() || own.responses.is_empty() {
            return (
                Worth { gain: -self.score.prices.per_edge * parents.len() as f64, ..Worth::default() },
                0.0,
            );
        }
        let fits = own
            .responses
            .iter()
            .map(|response| fit(&mut self.regression, regressions, own, response, parents));
        let whole = fits.fold(Fit::default(), |sum, next| sum + next);
        let (worth, edges) = (own.worth(whole), self.score.prices.per_edge * parents.len() as f64);
        (Worth { gain: worth.gain - edges, price: worth.price + edges, ..worth }, whole.explained)
    }

    /// The parents that act on a few-valued child through a table in any case, and those that may.
    fn tabled(&self, counts: &Counts, child: usize, parents: &[usize]) -> [Parents; 2] {
        let few: Parents =
            parents.iter().copied().filter(|&parent| counts.places[parent].is_some()).collect();
        let is_nominal = |parent: &usize| self.score.is_nominal[child] && self.score.is_nominal[*parent];
        [few.iter().copied().filter(is_nominal).collect(), few]
    }

    fn few_valued_part(&mut self, counts: &Counts, child: usize, [nominal, few]: &[Parents; 2]) -> Part {
        let key = family_key(child, few);
        if let Some(&part) = self.parts.get(&key) {
            return part;
        }
        let own = self.flexible(child).expect("the child is flexible").1;
        let (mut score, mut is_table) = (self.table(counts, child, nominal), true);
        let (regressed, explained) = self.regressed(child, few);
        if few.len() > nominal.len() {
            let (part, explained_by_part) = self.regressed(child, nominal);
            // Explaining a share of the variance explains about that share of the entropy at most.
            let entropy = own.entropy.unwrap_or(0.0).max(own.rows / 2.0);
            let bound = entropy * (explained - explained_by_part) - (regressed.price - part.price);
            (score, is_table) = (score + bound.min(regressed.gain - part.gain), false);
            if ROWS_PER_CELL * counts.cells(child, few) <= own.rows {
                let table = self.table(counts, child, few);
                (score, is_table) = (table.max(score), table > score);
            }
        }
        let alone = if few.is_empty() {
            score
        } else {
            self.few_valued_part(counts, child, &Default::default()).score
        };
        let part = Part { score, regressed, excess: (score - alone - regressed.gain).max(0.0), is_table };
        if self.parts.len() >= MOST_REMEMBERED {
            self.parts.clear();
        }
        self.parts.insert(key, part);
        part
    }

    /// By the chain rule of information: the score by the few-valued parents, and what a regression gains by the
    /// others. Where those explain the first ones away, the table's lead over the regression goes with them.
    fn few_valued_family(&mut self, counts: &Counts, child: usize, parents: &[usize]) -> f64 {
        let tabled = self.tabled(counts, child, parents);
        let part = self.few_valued_part(counts, child, &tabled);
        if tabled[1].len() == parents.len() {
            return part.score;
        }
        let whole = self.regressed(child, parents).0;
        let mut explained_away = 0.0;
        if part.excess > 0.0 {
            let others: Parents =
                parents.iter().copied().filter(|parent| !tabled[1].contains(parent)).collect();
            let (rest, gross) = (self.regressed(child, &others).0, |worth: Worth| worth.gain + worth.price);
            let overlap = gross(part.regressed) + gross(rest) - gross(whole);
            explained_away =
                (overlap / gross(part.regressed).max(part.regressed.price).max(1.0)).clamp(0.0, 1.0);
        }
        part.score + whole.gain - part.regressed.gain - explained_away * part.excess
    }

    /// For a many-valued child, its best response and the score by that.
    fn best_response(&mut self, child: usize, parents: &[usize]) -> Option<(&'a Response, f64)> {
        let (regressions, own) = self.flexible(child)?;
        let rated = |response: &'a Response| {
            (
                response,
                response.alone
                    + own.worth(fit(&mut self.regression, regressions, own, response, parents)).gain,
            )
        };
        own.responses.iter().map(rated).reduce(|best, next| if next.1 > best.1 { next } else { best })
    }

    /// Estimates what each node would gain in the child's regressions.
    fn regression_gains(&mut self, child: usize, parents: &[usize]) {
        let Some((regressions, own)) = self.flexible(child) else { return };
        let best = if own.entropy.is_none() { self.best_response(child, parents) } else { None };
        let per_edge = self.score.prices.per_edge;
        self.gains.fill(-per_edge);
        self.scanned.resize(self.gains.len(), 0.0);
        for response in &own.responses {
            let now = response.alone
                + own.worth(fit(&mut self.regression, regressions, own, response, parents)).gain;
            scan(&mut self.regression, regressions, own, response, parents, &mut self.scanned);
            for (gain, scanned) in self.gains.iter_mut().zip(&self.scanned) {
                *gain = best.map_or(*gain + scanned, |(_, best)| gain.max(now + scanned - best - per_edge));
            }
        }
    }

    pub fn form(&mut self, child: usize, parents: &[usize]) -> Form {
        let Some(regressions) = &self.score.regressions else { return Form::table(parents) };
        let (design, is_nominal) = (&regressions.design, self.score.is_nominal[child]);
        let noise = if is_nominal { Noise::Logistic } else { Noise::Gaussian };
        let Some((_, own)) = self.flexible(child) else {
            return Form::regression(
                noise,
                &design.terms[child],
                parents.iter().map(|&p| design.terms[p].clone()),
            );
        };
        let responses: Vec<&Response> = match own.entropy {
            Some(_) => own.responses.iter().collect(),
            None => self.best_response(child, parents).map(|best| best.0).into_iter().collect(),
        };
        let (mut stages, mut whole) = ([BTreeSet::<usize>::new(), BTreeSet::new()], Fit::default());
        for response in &responses {
            let own = fit(&mut self.regression, regressions, own, response, parents);
            stages
                .iter_mut()
                .zip(own.columns)
                .for_each(|(stage, count)| stage.extend(&self.regression.taken[..count]));
            whole = whole + own;
        }
        let (columns, mut spare) = (&stages[usize::from(!own.worth(whole).is_straight)], stages[1].clone());
        // Levels that did not pay one by one may still pass on a category's effect together.
        let categories = parents.iter().filter(|&&parent| design.is_category(parent));
        spare.extend(categories.flat_map(|&parent| design.extras[parent].clone()));
        let term = |&column: &usize| design.terms[column].clone();
        let response = &design.terms[responses.first().map_or(child, |response| response.column)];
        let mut form = Form::regression(noise, response, columns.iter().map(term));
        form.spare = spare.difference(columns).map(term).collect();
        if let Some(counts) = self.counts(child) {
            let tabled = self.tabled(counts, child, parents);
            form.tabled = tabled[usize::from(self.few_valued_part(counts, child, &tabled).is_table)].clone();
            if form.tabled.len() == parents.len() && (is_nominal || !parents.is_empty()) {
                form.noise = Noise::Table;
            }
        }
        form
    }

    /// Raises the gains to those of tables that hold one more parent than `held`.
    fn table_gains(
        &mut self,
        counts: &Counts,
        child: usize,
        held: &[usize],
        is_offered: impl Fn(usize) -> bool,
    ) {
        self.found.clear();
        let counter = self.counter.as_mut().expect("there are counts");
        counter.candidates(counts.columns(&[child])[0], &counts.columns(held), &mut self.found);
        for found in &self.found {
            let node = counts.members[found.node as usize];
            if is_offered(node) {
                self.gains[node] = self.gains[node].max(f64::from(found.gain) - self.score.per_table_edge);
            }
        }
    }
}

impl Scorer for LocalScorer<'_> {
    fn family(&mut self, child: usize, parents: &[usize]) -> f64 {
        if let Some(linear) = self.straight(&[child]) {
            return linear.family(child, parents);
        }
        match (self.flexible(child), self.counts(child)) {
            (None, counts) => self.table(counts.expect("every variable is nominal"), child, parents),
            (Some(_), Some(counts)) => self.few_valued_family(counts, child, parents),
            (Some((_, own)), None) if own.entropy.is_some() => {
                own.alone + self.regressed(child, parents).0.gain
            }
            (Some(_), None) => {
                let best = self.best_response(child, parents).map_or(0.0, |best| best.1);
                best - self.score.prices.per_edge * parents.len() as f64
            }
        }
    }

    fn candidates(&mut self, child: usize, parents: &[usize], out: &mut Vec<Candidate>) {
        if let Some(linear) = self.straight(&[child]) {
            return linear.candidates(child, parents, out);
        }
        self.gains.clear();
        self.gains.resize(self.score.nodes, 0.0);
        self.regression_gains(child, parents);
        if let Some(counts) = self.counts(child) {
            let ([nominal, few], is_nominal) = (self.tabled(counts, child, parents), &self.score.is_nominal);
            if is_nominal[child] {
                counts
                    .members
                    .iter()
                    .filter(|&&node| is_nominal[node])
                    .for_each(|&node| self.gains[node] = 0.0);
                self.table_gains(counts, child, &nominal, |node| is_nominal[node]);
            }
            let rows = self.flexible(child).map_or(0.0, |(_, own)| own.rows);
            if 2.0 * ROWS_PER_CELL * counts.cells(child, &few) <= rows {
                self.table_gains(counts, child, &few, |node| !(is_nominal[child] && is_nominal[node]));
            }
        }
        let gains = self
            .gains
            .iter()
            .enumerate()
            .filter(|(node, gain)| **gain > 0.0 && *node != child && !parents.contains(node));
        out.extend(gains.map(|(node, &gain)| Candidate { node: node as u32, gain: gain as f32 }));
    }

    fn choose(
        &mut self,
        child: usize,
        parents: &[usize],
        available: &dyn Fn(usize) -> bool,
    ) -> Option<Choice> {
        self.straight(&[child])?.choose(child, parents, available)
    }

    fn reverse(&mut self, parent: usize, child: usize, others: &[usize]) -> Option<[Choice; 2]> {
        self.straight(&[parent, child])?.reverse(parent, child, others)
    }
}
