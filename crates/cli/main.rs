//! The `raytile` command.

fn main() {}
