//! Tables, and the summaries of them that scores need.

mod dataset;
mod gram;
pub mod impute;
pub mod levels;
mod moments;
mod numbers;
pub mod profile;
pub mod relations;
pub mod repeats;
pub(crate) mod residuals;
pub mod rounding;
mod sample;
pub mod sentinels;
pub(crate) mod stepwise;

pub use dataset::Dataset;
pub use gram::{gram, leading_products};
pub use moments::Moments;
pub use numbers::Numbers;
pub use sample::spread_rows;
