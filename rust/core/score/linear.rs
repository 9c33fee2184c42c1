//! Scores of linear models, computed from the correlations alone.

use std::f64::consts::TAU;
use std::sync::Arc;

use multiversion::multiversion;

use super::{Candidate, Choice, FamilyModel, Penalties, Score, Scorer};
use crate::basis::{Feature, Scale, Term};
use crate::data::Moments;
use crate::data::residuals::{Regression, Residuals, VARIANCE_FLOOR};
use crate::graph::Parents;
use crate::model::{Form, Noise};

pub struct Linear {
    moments: Arc<Moments>,
    /// Whether every noise has variance 1 in the table's units, rather than a variance of its own.
    unit_noise: bool,
    per_parent: f64,
    /// Under BIC, the share of what is unexplained that a parent must explain to pay for itself.
    paying_share: f64,
    /// The part of each node's BIC that its parents do not change.
    baselines: Vec<f64>,
}

impl Linear {
    /// The Gaussian log-likelihood, less BIC's penalty for each slope, mean and variance.
    pub fn bic(moments: Arc<Moments>, penalties: Penalties) -> Self {
        let per_parameter = penalties.penalty * moments.rows().ln() / 2.0;
        let (rows, per_parent) = (moments.rows(), per_parameter + penalties.per_edge);
        let baseline = |deviation: &f64| {
            -rows / 2.0 * (TAU.ln() + 1.0 + 2.0 * deviation.max(f64::MIN_POSITIVE).ln()) - 2.0 * per_parameter
        };
        let baselines = moments.deviations().iter().map(baseline).collect();
        let paying_share = -(-2.0 * per_parent / rows).exp_m1();
        Self { moments, unit_noise: false, per_parent, paying_share, baselines }
    }

    /// Minus half the residual sum of squares, less BIC's penalty for each slope (Dang et al. 2024).
    pub fn least_squares(moments: Arc<Moments>, penalties: Penalties) -> Self {
        Self { unit_noise: true, ..Self::bic(moments, penalties) }
    }

    /// The score of a family that leaves this share of the child's variance unexplained.
    fn value(&self, child: usize, unexplained: f64, parents: usize) -> f64 {
        let (rows, deviation) = (self.moments.rows(), self.moments.deviations()[child]);
        let unexplained = unexplained.max(VARIANCE_FLOOR);
        let fit = if self.unit_noise {
            -rows / 2.0 * deviation * deviation * unexplained
        } else {
            self.baselines[child] - rows / 2.0 * unexplained.ln()
        };
        fit - self.per_parent * parents as f64
    }

    /// The share of the child's variance that a parent must explain, if this much is unexplained without it.
    #[inline]
    fn worth_adding(&self, child: usize, unexplained: f64) -> f64 {
        if self.unit_noise {
            2.0 * self.per_parent / (self.moments.rows() * self.moments.deviations()[child].powi(2))
        } else {
            self.paying_share * unexplained.max(VARIANCE_FLOOR)
        }
    }

    /// The same, if this much is unexplained with it.
    #[inline]
    fn worth_keeping(&self, child: usize, unexplained: f64) -> f64 {
        self.worth_adding(child, unexplained / (1.0 - self.paying_share))
    }
}

impl Score for Linear {
    fn nodes(&self) -> usize {
        self.moments.columns()
    }

    fn edge_price(&self) -> f64 {
        self.per_parent
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(LinearScorer {
            score: self,
            regression: Regression::default(),
            residuals: Residuals::default(),
        })
    }

    /// Near as many parents as rows, any column is fitted perfectly and the likelihood has no bound.
    fn max_parents(&self) -> usize {
        (self.moments.rows() / 2.0) as usize
    }

    fn moments(&self) -> Option<&Moments> {
        Some(&self.moments)
    }
}

impl FamilyModel for Linear {
    fn form(&self, child: usize, parents: &[usize]) -> Form {
        let line =
            |&member: &usize| Term::of(member, Feature::Scaled(Scale::standard(&self.moments, member)));
        Form::regression(Noise::Gaussian, &line(&child), parents.iter().map(line))
    }
}

struct LinearScorer<'a> {
    score: &'a Linear,
    regression: Regression,
    residuals: Residuals,
}

impl Scorer for LinearScorer<'_> {
    fn family(&mut self, child: usize, parents: &[usize]) -> f64 {
        family(self, child, parents)
    }

    fn candidates(&mut self, child: usize, parents: &[usize], out: &mut Vec<Candidate>) {
        candidates(self, child, parents, out);
    }

    fn choose(
        &mut self,
        child: usize,
        parents: &[usize],
        available: &dyn Fn(usize) -> bool,
    ) -> Option<Choice> {
        choose(self, child, parents, available)
    }

    fn reverse(&mut self, parent: usize, child: usize, others: &[usize]) -> Option<[Choice; 2]> {
        (others.len() < self.score.max_parents()).then(|| reverse(self, parent, child, others))
    }
}

impl LinearScorer<'_> {
    /// The best parents of the regression's member at `place`, among the members before it.
    #[inline(always)]
    fn pruned(&mut self, child: usize, place: usize) -> Choice {
        let score = self.score;
        self.regression.advance_to(place, &score.moments);
        let (parents, unexplained) =
            self.regression.prune(|unexplained| score.worth_keeping(child, unexplained));
        Choice { score: score.value(child, unexplained, parents.len()), parents }
    }

    #[inline(always)]
    fn condition_on(&mut self, parents: &[usize]) {
        self.residuals.start(self.score.nodes());
        for &parent in parents {
            self.residuals.condition_on(parent, &self.score.moments);
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn family(scorer: &mut LinearScorer, child: usize, parents: &[usize]) -> f64 {
    scorer.regression.start(parents.iter().copied().chain([child]));
    let unexplained = scorer.regression.advance_to(parents.len(), &scorer.score.moments);
    scorer.score.value(child, unexplained, parents.len())
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn candidates(scorer: &mut LinearScorer, child: usize, parents: &[usize], out: &mut Vec<Candidate>) {
    scorer.condition_on(parents);
    let (score, unexplained) = (scorer.score, scorer.residuals.variances()[child]);
    let (before, worth) = (score.value(child, unexplained, 0), score.worth_adding(child, unexplained));
    for (node, &explained) in scorer.residuals.gains(child, &score.moments).iter().enumerate() {
        if explained > worth {
            let gain = score.value(child, unexplained - explained, 1) - before;
            out.push(Candidate { node: node as u32, gain: gain as f32 });
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn choose(
    scorer: &mut LinearScorer,
    child: usize,
    parents: &[usize],
    available: &dyn Fn(usize) -> bool,
) -> Option<Choice> {
    let score = scorer.score;
    let mut grown = Parents::from_slice(parents);
    scorer.condition_on(parents);
    loop {
        let unexplained = scorer.residuals.variances()[child];
        let mut best = (None, score.worth_adding(child, unexplained));
        let gains = scorer.residuals.gains(child, &score.moments);
        for (block, gains) in gains.as_chunks::<8>().0.iter().enumerate() {
            if gains.iter().fold(false, |any, &gain| any | (gain > best.1)) {
                for (node, &gain) in (8 * block..).zip(gains) {
                    if gain > best.1 && available(node) {
                        best = (Some(node), gain);
                    }
                }
            }
        }
        match best.0 {
            Some(node) if unexplained > VARIANCE_FLOOR && grown.len() < score.max_parents() => {
                grown.push(node);
                scorer.residuals.condition_on(node, &score.moments);
            }
            _ => break,
        }
    }
    scorer.regression.start(grown.iter().copied().chain([child]));
    Some(scorer.pruned(child, grown.len()))
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn reverse(scorer: &mut LinearScorer, parent: usize, child: usize, others: &[usize]) -> [Choice; 2] {
    scorer.regression.start(others.iter().copied().chain([child, parent]));
    let of_child = scorer.pruned(child, others.len());
    [scorer.pruned(parent, others.len() + 1), of_child]
}
