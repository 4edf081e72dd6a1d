//! The passes of a pixel, and rectangles of pixels that carry theirs.

use raytile_math::{Rect, Rgba};

/// What a pixel holds beside its colour. A pass that is not wanted may hold anything.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassPixel {
    /// The distance along the view direction, in the scene's units.
    pub depth: f32,
    /// The top-level object's index from 1.
    pub object: u32,
    /// The mean shading normal, which is shorter than one at an edge.
    pub normal: [f32; 3],
    /// The mean colour of the surfaces.
    pub albedo: [f32; 3],
}

impl PassPixel {
    /// A pixel in which every ray hits nothing.
    pub const BACKGROUND: Self =
        Self { depth: f32::INFINITY, object: 0, normal: [0.0; 3], albedo: [0.0; 3] };
}

/// A rectangle of a picture, row by row.
#[derive(Clone, Debug)]
pub struct Patch {
    /// Where it lies in the whole picture.
    pub rect: Rect,
    /// The colours.
    pub pixels: Vec<Rgba>,
    /// One for each colour, or none at all.
    pub passes: Vec<PassPixel>,
}

impl Patch {
    /// A transparent background.
    pub fn new(rect: Rect, has_passes: bool) -> Self {
        let area = rect.area() as usize;
        let passes = vec![PassPixel::BACKGROUND; if has_passes { area } else { 0 }];
        Self { rect, pixels: vec![[0.0; 4]; area], passes }
    }

    /// Takes whatever `source` has of this rectangle.
    pub fn copy_from(&mut self, source: &Self) {
        copy_overlap(&source.pixels, source.rect, &mut self.pixels, self.rect);
        copy_overlap(&source.passes, source.rect, &mut self.passes, self.rect);
    }
}

/// Copies what two rectangles share, from the rows of one to those of the other. It does nothing if
/// either plane is empty.
pub fn copy_overlap<T: Copy>(source: &[T], from: Rect, target: &mut [T], to: Rect) {
    let both_exist = !source.is_empty() && !target.is_empty();
    let Some(shared) = from.intersection(to).filter(|_| both_exist) else { return };
    for y in shared.y..shared.bottom() {
        let row = |plane: Rect| {
            let start =
                (y - plane.y) as usize * plane.width as usize + (shared.x - plane.x) as usize;
            start..start + shared.width as usize
        };
        target[row(to)].copy_from_slice(&source[row(from)]);
    }
}
