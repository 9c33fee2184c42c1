//! The `dagstorm._core` extension: each file converts arguments, calls the core and converts the answer.

mod budget;
mod convert;
mod dataset;
mod discrete;
mod effect;
mod graph;
mod independence;
mod k2;
mod knowledge;
mod local;
mod mcfhh;
mod model;
mod moments;
mod orientation;
mod picture;
mod plain;
mod score;
mod search;
mod table;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    local::register(module)?;
    budget::register(module)?;
    dataset::register(module)?;
    discrete::register(module)?;
    effect::register(module)?;
    graph::register(module)?;
    independence::register(module)?;
    k2::register(module)?;
    knowledge::register(module)?;
    mcfhh::register(module)?;
    model::register(module)?;
    moments::register(module)?;
    orientation::register(module)?;
    picture::register(module)?;
    score::register(module)?;
    search::register(module)?;
    table::register(module)?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))
}
