//! The tile scheduler of raytile.
