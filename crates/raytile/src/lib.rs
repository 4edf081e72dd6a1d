//! A parallel ray tracer with exact CSG and motion blur.
