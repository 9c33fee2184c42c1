//! What can be wrong with a request. Nodes are numbers here; the caller knows their names.

use crate::graph::Arrow;

/// Knowledge or a graph that cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The nodes in the order of the arrows; the last points at the first.
    #[error("the arrows form a cycle through nodes {0:?}")]
    Cycle(Vec<usize>),
    #[error("nodes {0:?} are joined twice")]
    JoinedTwice(Arrow),
    #[error("the marks of the edge {0:?} do not suit this kind of graph")]
    WrongMarks(Arrow),
    #[error("the arrow {0:?} is both required and forbidden")]
    RequiredAndForbidden(Arrow),
    #[error("the arrow {0:?} is required, but the tiers rule it out")]
    RequiredAgainstTiers(Arrow),
    #[error("node {child} has more required parents than the limit: {parents:?}")]
    TooManyParents { child: usize, parents: Vec<usize> },
    #[error("node {0} is in two tiers")]
    InTwoTiers(usize),
}
