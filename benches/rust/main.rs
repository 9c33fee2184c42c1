//! `cargo bench` runs these all; `cargo bench -- storm` runs those whose name has that word.

mod block;
mod discrete;
mod mcfhh;
mod storm;

criterion::criterion_group!(benches, block::run, discrete::run, mcfhh::run, storm::run);
criterion::criterion_main!(benches);
