//! The tests of one family's edges. Each gives a *margin*: its evidence less what that must reach.

use crate::basis::{Basis, Feature, Term};
use crate::graph::Parents;
use crate::independence::Jackknife;
use crate::model::{Form, Mechanism};
use crate::run::Run;
use crate::score::Score;
use crate::score::local::{Counts, Prices};

/// The share of its price that an edge must earn again. The robust statistic scatters about the likelihood
/// ratio by a tenth at a thousand rows, so this keeps nearly every edge whose noise is as assumed.
const SHARE_OF_PRICE: f64 = 0.8;
/// Where an end has a longer tail than Laplace's, the likelihood ratio was no guard. The edge must then earn its
/// whole price, and that of trying two tests.
const LONG_TAILED: f64 = 6.0;
/// The first look reads this many rows, and each further one eight times as many.
const FIRST_ROWS: usize = 256;
/// The levels of a category that are tested as responses.
const MOST_LEVELS: usize = 8;
/// Complete rows can refute an edge if there are this many for each term.
const ROWS_PER_TERM: usize = 10;

pub struct Family<'a> {
    pub basis: Basis<'a>,
    pub prices: Prices,
    pub child: usize,
    pub parents: &'a [usize],
    pub form: Form,
    pub run: &'a Run<'a>,
}

impl Family<'_> {
    /// For each of some parents.
    pub fn margins(&self, tested: &[usize]) -> Vec<f64> {
        let has_gaps = |&member: &usize| self.basis.data.imputed_of(member).is_some();
        if self.parents.iter().chain([&self.child]).any(has_gaps) {
            return self.on_observed_cells(tested);
        }
        let is_tabled = |parent: &usize| self.form.tabled.contains(parent);
        let is_mixed = !self.parents.iter().all(is_tabled);
        let first = |parent: &usize| {
            let margin = if is_tabled(parent) { self.without_telling_row(*parent) } else { f64::NAN };
            if is_mixed && margin >= 0.0 { f64::NAN } else { margin }
        };
        let mut margins: Vec<f64> = tested.iter().map(first).collect();
        // Most edges are clear on a few rows. An early look asks for twice the evidence, to pay for the looks.
        let mut most = FIRST_ROWS.max(8 * (self.form.terms.len() + self.form.spare.len()));
        while margins.iter().any(|margin| margin.is_nan()) {
            let is_last = 2 * most >= self.basis.data.rows();
            let rows =
                self.basis.data.family_rows(&[self.child], &[], if is_last { usize::MAX } else { most });
            let test = self.jackknife(&self.form, &rows);
            for (margin, &parent) in margins.iter_mut().zip(tested).filter(|entry| entry.0.is_nan()) {
                let (evidence, price) = self.weighed(&test, parent);
                let is_regular =
                    |variable| self.basis.profile(variable).is_some_and(|own| own.kurtosis < LONG_TAILED);
                let bar = if is_regular(parent) && is_regular(self.child) {
                    SHARE_OF_PRICE * price
                } else {
                    price + 2.0_f64.ln()
                };
                if is_last || evidence > 2.0 * bar {
                    *margin = evidence - bar;
                }
                if *margin < 0.0 && is_tabled(&parent) {
                    *margin = margin.max(self.by_table(parent, evidence, &rows));
                }
            }
            most *= 8;
        }
        margins
    }

    /// An edge must hold where its two ends were observed: beside the other parents as they were imputed, and
    /// also without any imputed cell. Where the whole family was observed it must earn those rows' share.
    fn on_observed_cells(&self, tested: &[usize]) -> Vec<f64> {
        let data = self.basis.data;
        let whole = data.family_rows(&[self.child], self.parents, usize::MAX);
        let on_whole = self.each_on(&self.form, tested, &whole);
        let margin = |(&parent, (evidence, price)): (&usize, (f64, f64))| {
            let pair = data.family_rows(&[self.child], &[parent], usize::MAX);
            if pair.len() == whole.len() {
                return evidence - price;
            }
            let on_pair = |form: &Form| {
                self.each_on(form, &[parent], &pair)
                    .into_iter()
                    .map(|(evidence, price)| evidence - price)
                    .sum::<f64>()
            };
            let (mut margin, share) = (evidence - price, whole.len() as f64 / pair.len() as f64);
            if margin < 0.0 {
                margin = on_pair(&self.form.among(&[parent])).min(on_pair(&self.form));
            }
            let is_ample = whole.len() >= ROWS_PER_TERM * (self.form.terms.len().max(self.parents.len()) + 2);
            if is_ample { margin.min(evidence - SHARE_OF_PRICE * share * price) } else { margin }
        };
        tested.iter().zip(on_whole).map(margin).collect()
    }

    /// Each parent's evidence on these rows, and its price.
    fn each_on(&self, form: &Form, tested: &[usize], rows: &[usize]) -> Vec<(f64, f64)> {
        let test = std::cell::LazyCell::new(|| self.jackknife(form, rows));
        let weigh = |&parent: &usize| match form.tabled.contains(&parent) {
            // Few rows leave a Bayes factor little to charge for parameters, so it is charged for a column.
            true => {
                (self.table_gain(&form.tabled, parent, rows), self.prices.per_edge + self.prices.column / 2.0)
            }
            false => {
                let (evidence, price) = self.weighed(&test, parent);
                (evidence, price + 2.0_f64.ln())
            }
        };
        tested.iter().map(weigh).collect()
    }

    fn jackknife<'f>(&self, form: &'f Form, rows: &[usize]) -> Jackknife<'f> {
        let responses = match self.basis.data.levels_of(self.child) {
            Some(_) => self.basis.responses(self.child, MOST_LEVELS),
            None => vec![Term::of(self.child, Feature::Scaled(form.scale))],
        };
        Jackknife::new(self.basis.data, &responses, &form.terms, &form.spare, rows)
    }

    fn weighed(&self, test: &Jackknife, parent: usize) -> (f64, f64) {
        let (evidence, columns) = test.evidence(parent);
        (evidence, self.prices.per_edge + columns * self.prices.column)
    }

    /// A table sees more than a regression, but not the numbers beside it. So it can vouch for a parent only if
    /// those do not explain away what a regression sees of it.
    fn by_table(&self, parent: usize, evidence: f64, rows: &[usize]) -> f64 {
        let margin = self.table_gain(&self.form.tabled, parent, rows) - self.prices.per_edge;
        if margin < 0.0 {
            return margin;
        }
        let (alone, price) = self.weighed(&self.jackknife(&self.form.among(&self.form.tabled), rows), parent);
        margin.min(evidence + price - alone)
    }

    /// What `parent` adds to the marginal likelihood of a table on these rows.
    fn table_gain(&self, tabled: &[usize], parent: usize, rows: &[usize]) -> f64 {
        let mut members = [tabled, &[self.child]].concat();
        members.sort_unstable();
        let counts =
            (!rows.is_empty()).then(|| Counts::new(self.basis, members, Some(rows), self.run)).flatten();
        counts.map_or(f64::MIN, |counts| {
            let others: Parents = tabled.iter().copied().filter(|&other| other != parent).collect();
            let (mut scorer, child) = (counts.score.scorer(), counts.columns(&[self.child])[0]);
            scorer.family(child, &counts.columns(tabled)) - scorer.family(child, &counts.columns(&others))
        })
    }

    /// The marginal likelihood of complete counts needs no second opinion, unless two rare values meet in one
    /// row. So this is the gain of a tabled parent without the row that speaks most for it.
    fn without_telling_row(&self, parent: usize) -> f64 {
        let (data, tabled) = (self.basis.data, &self.form.tabled);
        if self.basis.of(self.child).rarest * self.basis.of(parent).rarest * data.rows() as f64 >= 0.5 {
            return 0.0;
        }
        let mut rows = data.family_rows(&[self.child], &[], usize::MAX);
        // No row can add more than the logarithm of their number.
        if self.table_gain(tabled, parent, &rows) > 2.0 * (rows.len() as f64).ln() {
            return 0.0;
        }
        let others: Parents = tabled.iter().copied().filter(|&other| other != parent).collect();
        let [with, without] = [tabled, &others].map(|parents| {
            Mechanism::fit(Form::table(parents), self.child, parents, data, &rows).log_density(data, &rows)
        });
        let lift = |&place: &usize| with[place] - without[place];
        let Some(telling) = (0..rows.len()).max_by(|a, b| lift(a).total_cmp(&lift(b))) else { return 0.0 };
        rows.remove(telling);
        self.table_gain(tabled, parent, &rows) - self.prices.per_edge / 2.0
    }
}
