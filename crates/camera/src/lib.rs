//! Cameras and framing for raytile.
