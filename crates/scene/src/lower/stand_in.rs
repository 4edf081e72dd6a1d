//! What a camera frames in place of a scene's own objects, so that one view holds for a whole film.
//! A still picture needs only the row on strays.
//!
//! | in the scene | stands in |
//! |---|---|
//! | a spin | a whole turn |
//! | a particle file with several frames | a box around all of them |
//! | particles with strays | boxes around the rest |
//! | a velocity | its path while a particle file lasts, or else during frame 0 |

use std::collections::{BTreeMap, BTreeSet};

use raytile_math::Aabb;
use raytile_model as model;

use super::{
    files::{Loader, Showing},
    particle_boxes::{around_those_within, around_trajectory},
    tree,
};
use crate::{Document, Error, Form, Object, Scene, Shutter, Spin, models::bounds_less_strays};

/// A closed shutter is opened for this share of a frame, so that spins have time for their turn.
const INSTANT: f64 = 1e-6;

/// Objects that take up the space that a scene does in all its frames.
#[derive(Clone, Debug)]
pub struct StandIn {
    /// One for each of the scene's objects.
    pub objects: Vec<model::Object>,
    /// The times to bound them over.
    pub shutter: [f64; 2],
    /// A line for each particle file with strays, which are left out.
    pub warnings: Vec<String>,
    /// Whether an object has a velocity, or a particle of a file with one frame.
    pub has_velocity: bool,
}

impl Scene {
    /// Whether only whole objects move or spin, and no operand or part of a shape.
    pub fn is_rigid(&self) -> bool {
        let moves = |object: &&Object| object.velocity != [0.0; 3] || object.spin.is_some();
        self.all_objects().filter(moves).count() == self.objects.iter().filter(moves).count()
    }
}

impl Document {
    /// What to frame, or `None` if that is the scene's own frame 0. The scene must be valid.
    ///
    /// For an animation, the result is the same for a loader of any frame, whose cache keeps what is read.
    pub fn stand_in(
        &self,
        is_animated: bool,
        loader: &mut Loader<'_>,
    ) -> Result<Option<StandIn>, Error> {
        let Shutter { interval, frame_step, .. } = self.scene.shutter;
        let turns = |spin: &Spin| is_animated && frame_step != 0.0 && spin.rate != 0.0;
        let matters = |object: &Object| {
            object.spin.as_ref().is_some_and(turns) || matches!(object.form, Form::Particles { .. })
        };
        if !self.scene.all_objects().any(matters) {
            return Ok(None);
        }
        let mut document = self.clone();
        let Parts { mut spins, leaves } = Parts::of(&mut document.scene);
        spins.retain(|spin| turns(spin));
        loader.cache.begin_load(loader.frame);
        let mut sets = Vec::new();
        for form in leaves {
            sets.extend(loader.showing(self, form, is_animated)?.map(|it| (form, it)));
        }

        // Only a velocity makes the film's length matter. The rest must hold as a file grows.
        let mut moves = self.scene.all_objects().any(|object| object.velocity != [0.0; 3]);
        let mut frames = None::<u32>;
        for (_, showing) in &sets {
            match showing {
                Showing::OneFrame(shown) => moves |= shown.particles.velocities.is_some(),
                Showing::Trajectory(survey) => frames = frames.max(Some(survey.frames)),
            }
        }
        let last = frames.filter(|_| moves).map_or(0, |frames| frames.saturating_sub(1));
        let shift = f64::from(last) * frame_step;
        let [start, mut end] = [interval[0] + shift.min(0.0), interval[1] + shift.max(0.0)];

        let mut warnings = BTreeSet::new();
        for (form, showing) in sets {
            let (boxes, strays) = match showing {
                Showing::Trajectory(survey) => {
                    (vec![around_trajectory(&survey, interval)], survey.strays)
                }
                Showing::OneFrame(shown) => {
                    let set = &shown.particles;
                    match bounds_less_strays(&set.centers, Some(&set.radii)) {
                        (_, 0) => continue,
                        (within, strays) => {
                            let boxes = around_those_within(set, within, [start, end]);
                            (
                                boxes
                                    .into_iter()
                                    .chain(shown.cell.and_then(|cell| cell.bounds()))
                                    .collect(),
                                strays,
                            )
                        }
                    }
                }
            };
            if let (Form::Particles { file, .. }, 1..) = (&*form, strays) {
                let file = self.path_of(file);
                let subject = if strays == 1 { "particle lies" } else { "particles lie" };
                warnings.insert(format!(
                    "{}: {strays} {subject} far from the rest, outside what the camera frames",
                    file.display()
                ));
            }
            *form = union_of(boxes);
        }
        if spins.is_empty() && frames.is_none() && warnings.is_empty() {
            return Ok(None);
        }

        for spin in spins {
            end = end.max(start + INSTANT * frame_step.abs().max(start.abs()));
            spin.rate = 360.0 / (end - start);
        }
        let objects = tree::lower(&document, loader)?.objects;
        Ok(Some(StandIn {
            objects,
            shutter: [start, end],
            has_velocity: moves,
            warnings: warnings.into_iter().collect(),
        }))
    }
}

/// What may be changed in the objects that decide a scene's bounds: not unused shapes, and of
/// cutters only their spins.
#[derive(Default)]
struct Parts<'a> {
    spins: Vec<&'a mut Spin>,
    leaves: Vec<&'a mut Form>,
}

impl<'a> Parts<'a> {
    fn of(scene: &'a mut Scene) -> Self {
        let mut unvisited: BTreeMap<_, _> = scene.shapes.iter_mut().collect();
        let (mut parts, mut pending) = (Self::default(), Vec::from_iter(&mut scene.objects));
        let mut cutters = Vec::new();
        for is_cutting in [false, true] {
            while let Some(Object { form, spin, .. }) = pending.pop() {
                parts.spins.extend(spin);
                match form {
                    Form::Union { of } | Form::Intersection { of } => pending.extend(of),
                    Form::Difference { of } => {
                        let mut operands = of.iter_mut();
                        pending.extend(operands.next());
                        if is_cutting { &mut pending } else { &mut cutters }.extend(operands);
                    }
                    Form::Instance { shape } => pending.extend(unvisited.remove(&*shape)),
                    leaf => parts.leaves.extend((!is_cutting).then_some(leaf)),
                }
            }
            pending.append(&mut cutters);
        }
        parts
    }
}

fn union_of(boxes: Vec<Aabb>) -> Form {
    let boxes = boxes.into_iter().filter(Aabb::is_finite);
    Form::Union {
        of: boxes.map(|it| Form::Box { min: it.min.into(), max: it.max.into() }.into()).collect(),
    }
}
