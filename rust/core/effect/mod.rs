//! What happens to one variable if another is changed.

mod controls;
mod edge;
mod estimate;
mod roles;

pub use edge::{Trend, straight_trends, trends};
pub use estimate::{Contrast, Estimate, Question, estimate, slopes, student_quantile};
pub use roles::{Link, Roles, roles};
