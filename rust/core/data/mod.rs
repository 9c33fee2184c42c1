//! Tables, and the summaries of them that scores need.

mod dataset;
mod gram;
pub mod impute;
pub mod levels;
mod moments;
mod numbers;
pub mod profile;
pub mod relations;
pub(crate) mod residuals;
pub mod rounding;
mod sample;
mod stepwise;
pub mod wild;

pub use dataset::Dataset;
pub use gram::gram;
pub use moments::Moments;
pub use numbers::Numbers;
pub use sample::spread_rows;
