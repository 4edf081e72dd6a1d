//! Remembers what may cast shadows on a cell, whose batches send nearly the same rays to a light.

use arrayvec::ArrayVec;
use raytile_math::{Beam, simd::*};

use crate::{Candidates, World};

/// A cell is four batches wide, so a beam that grows by this many of its widths holds all of them.
const GROWTH: f32 = 3.5;

/// Testing more shapes than this costs more than culling each batch by itself.
const MOST_SHAPES: usize = 3;

/// Wide beams, each with its candidates if they are a few plain shapes.
#[derive(Debug, Default)]
pub struct Casters<'a>(ArrayVec<(Beam, Option<Candidates<'a>>), 4>);

impl<'a> Casters<'a> {
    /// Forgets every beam.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// What the rays in a beam may hit; `None` if the beam is better culled by itself.
    #[inline(always)]
    pub(crate) fn of<S: Simd>(
        &mut self,
        simd: S,
        world: &'a World,
        beam: &Beam,
    ) -> Option<&Candidates<'a>> {
        let place = self.0.iter().position(|(wide, _)| wide.holds(beam)).unwrap_or(self.0.len());
        if place == self.0.len() && !self.0.is_full() {
            let (wide, mut candidates) = (beam.grown(GROWTH), Candidates::default());
            candidates.list(simd, world, &wide);
            self.0.push((wide, candidates.are_shapes(MOST_SHAPES).then_some(candidates)));
        }
        self.0.get(place)?.1.as_ref()
    }
}
