//! One test program, with a module for each part of the core.

mod choice;
mod discrete;
mod graph;
mod k2;
mod linear;
mod mcfhh;
mod sppc;
mod storm;
