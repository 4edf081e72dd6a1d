//! Sample patterns, filters and antialiasing strategies for raytile.
