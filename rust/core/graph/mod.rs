//! Graph types and the algorithms on them. All are sparse: work follows the edges, never the pairs of nodes.

mod acyclic;
mod class;
mod compare;
mod dag;
mod derivation;
mod edge;
mod extension;
mod graft;
mod meek;
mod mixed;
mod parent_sets;
mod pdag;
mod reach;
mod separation;
mod working;

pub use acyclic::acyclic_subset;
pub use class::{cpdag, identify};
pub use compare::{Differences, compare};
pub use dag::{Dag, Parents};
pub use derivation::{Derived, Follower, derive};
pub use edge::{Edge, Mark, Reason};
pub use extension::extend;
pub use graft::graft;
pub use mixed::Graph;
pub use parent_sets::possible_parents;
pub use pdag::Pdag;
pub use separation::{adjustment_set, separated};
pub use working::WorkingDag;

/// An arrow as (parent, child).
pub type Arrow = (usize, usize);
