//! Shapes, CSG, motion and bounding volume hierarchies for raytile.
