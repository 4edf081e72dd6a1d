//! Lights, materials and lighting models for raytile.
