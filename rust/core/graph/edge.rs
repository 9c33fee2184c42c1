//! An edge, with a mark at each end.

use super::Arrow;

/// Numbered as in pcalg.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// Either of the others.
    Circle = 1,
    /// This end is no cause of the other.
    Arrow = 2,
    Tail = 3,
}

impl Mark {
    /// In the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Circle, Self::Arrow, Self::Tail];
}

/// Why an edge points, or leans, as it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Undecided,
    Collider,
    Propagation,
    Knowledge,
    Intervention,
    NoiseModel,
    /// A regularity of real tables, which proves nothing.
    UsualPattern,
}

impl Reason {
    /// In the order of their numbers.
    pub const ALL: [Self; 7] = [
        Self::Undecided,
        Self::Collider,
        Self::Propagation,
        Self::Knowledge,
        Self::Intervention,
        Self::NoiseModel,
        Self::UsualPattern,
    ];
}

/// An open edge, with two tails, runs `from` and `to` as well, but only as a proposal for whoever needs a DAG.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// At `from` and at `to`.
    pub marks: [Mark; 2],
    pub reason: Reason,
}

impl Edge {
    pub const DIRECTED: [Mark; 2] = [Mark::Tail, Mark::Arrow];
    pub const OPEN: [Mark; 2] = [Mark::Tail, Mark::Tail];

    /// An arrow, or an open edge if the reason is [`Reason::Undecided`].
    pub fn new((from, to): Arrow, reason: Reason) -> Self {
        Self {
            from,
            to,
            marks: if reason == Reason::Undecided { Self::OPEN } else { Self::DIRECTED },
            reason,
        }
    }

    /// Sets the reason, and the marks that go with it in [`Self::new`].
    pub fn decide(&mut self, reason: Reason) {
        *self = Self::new(self.arrow(), reason);
    }

    pub fn arrow(&self) -> Arrow {
        (self.from, self.to)
    }

    pub fn is_directed(&self) -> bool {
        self.marks == Self::DIRECTED
    }

    pub fn leaves(&self, node: usize) -> bool {
        self.is_directed() && self.from == node
    }

    pub fn enters(&self, node: usize) -> bool {
        self.is_directed() && self.to == node
    }
}
