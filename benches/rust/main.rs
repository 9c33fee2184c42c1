//! `cargo bench` runs these all; `cargo bench -- storm` runs those whose name has that word.

mod discrete;
mod local;
mod mcfhh;
mod storm;

criterion::criterion_group!(benches, local::run, discrete::run, mcfhh::run, storm::run);
criterion::criterion_main!(benches);
