//! Tests of the whole product, one module a topic. Most run the binary as a user would.

mod antialiasing;
mod bench;
mod command_line;
mod compare;
mod costs;
mod csg;
mod denoise;
mod figures;
mod frames;
mod framing;
mod harness;
mod inputs;
mod library;
mod models;
mod motion;
#[cfg(unix)]
mod movies;
mod old_files;
#[cfg(unix)]
mod openscad;
mod overrides;
mod passes;
mod picture;
mod pixels;
mod plugins;
mod references;
mod released;
#[cfg(unix)]
mod resume;
mod same_pixels;
mod shading;
mod shards;
mod staging;
mod textures;
