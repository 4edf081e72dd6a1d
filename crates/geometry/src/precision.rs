//! Moves render space to what the camera sees, if the scene's own is too coarse there.

use raytile_math::{Frame, Point, Vector};

/// Rounding stays below 1/8,000 of the view for a subject this many half views from the origin.
const MOST_VIEWS: f64 = 256.0;

/// Keeps the whole scene well within the range of render space.
pub const LEAST_SHARE: f64 = 1e-9;

/// What a camera sees at mid-shutter, in the scene's space.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// Where it is.
    pub eye: Point,
    /// The unit direction that it faces.
    pub forward: Vector,
    /// Half the view's diagonal at the eye, which is zero in perspective.
    pub radius: f64,
    /// How that grows with each unit of depth.
    pub spread: f64,
}

/// A ball around an object, or around one part of an object whose parts are far apart.
#[derive(Clone, Copy, Debug)]
pub struct Landmark {
    pub center: Point,
    pub radius: f64,
}

impl View {
    /// The frame to render in: the `natural` one, unless the subject is far from its origin.
    pub(crate) fn frame<'a>(
        &self,
        natural: Frame,
        landmarks: impl Iterator<Item = &'a Landmark> + Clone,
    ) -> Frame {
        let in_view = landmarks.clone().filter(|landmark| self.sees(landmark));
        let subjects = in_view.clone().filter_map(|landmark| self.as_subject(landmark));
        let (focus, size) = match subjects.max_by(|a, b| a.prominence.total_cmp(&b.prominence)) {
            Some(Subject { depth, size, .. }) => (self.eye + self.forward * depth, size),
            // Only a backdrop is in view. Parallel rays start level with the origin.
            None => {
                let size = in_view
                    .map(|each| each.radius)
                    .filter(|&radius| radius > 0.0)
                    .fold(natural.scale.recip(), f64::min);
                let depth = if self.spread > 0.0 {
                    0.0
                } else {
                    (natural.origin - self.eye).dot(&self.forward)
                };
                (self.eye + self.forward * depth, self.radius.max(size / 16.0))
            }
        };
        if (focus - natural.origin).amax() <= MOST_VIEWS * size {
            return natural;
        }
        let extent =
            landmarks.map(|each| (each.center - focus).amax() + each.radius).fold(0.0, f64::max);
        let unit = natural.scale.recip().min(size).max(extent * LEAST_SHARE);
        // On a grid, so that a camera can move a little without a rebuild.
        let step = 16.0 / Frame::around(focus, size).scale;
        Frame::around(focus.map(|along| (along / step).round() * step), unit)
    }

    fn radius_at(&self, depth: f64) -> f64 {
        self.radius + self.spread * depth.max(0.0)
    }

    fn sees(&self, &Landmark { center, radius }: &Landmark) -> bool {
        let depth = (center - self.eye).dot(&self.forward);
        let aside = (center - self.eye - self.forward * depth).norm();
        depth + radius > 0.0 && aside - radius <= self.radius_at(depth + radius)
    }

    /// `None` for a backdrop, which is far larger than the view.
    fn as_subject(&self, &Landmark { center, radius }: &Landmark) -> Option<Subject> {
        let depth = ((center - self.eye).dot(&self.forward) - radius).max(0.0);
        let seen = self.radius_at(depth);
        let prominence = (radius / seen).min(seen / radius);
        (radius < 64.0 * seen).then_some(Subject { prominence, depth, size: seen.max(radius) })
    }
}

struct Subject {
    /// One if it just fills the view, and less if it is smaller or larger.
    prominence: f64,
    /// Of its front.
    depth: f64,
    /// Its radius, or the view's there if that is larger.
    size: f64,
}
