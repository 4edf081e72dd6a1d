//! Image writers for raytile.
