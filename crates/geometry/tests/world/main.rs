//! Holds compiled worlds against closed forms and a brute-force `f64` reference, at every SIMD level.

mod bonds;
mod booleans;
mod convex;
mod crowds;
mod cuts;
mod frames;
mod generate;
mod insides;
mod limits;
mod objects;
mod quads;
mod random;
mod reference;
mod sets;
mod tangents;
mod tester;
mod tori;
mod vast;
