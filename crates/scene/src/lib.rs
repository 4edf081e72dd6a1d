//! The scene format and model readers of raytile.
