//! Causal discovery by scoring and searching directed acyclic graphs.
//!
//! Data flows one way: [`data`] is expanded in a [`basis`] and reduced to a [`score`], a [`search`] maximises
//! that under [`knowledge`], and [`graph`] says what the best DAG does and does not identify. The score hands
//! each of its families back as a [`model`].

pub mod basis;
pub mod confirmation;
pub mod data;
pub mod effect;
pub mod error;
pub mod graph;
pub mod independence;
pub mod knowledge;
pub mod model;
pub mod orientation;
pub mod score;
pub mod search;
pub mod sppc;
mod vectors;

pub use dagstorm_run as run;
