//! Divides the top-level objects into layers, so that an animation builds the still ones once.

use std::{collections::HashMap, sync::Arc};

use raytile_math::{Aabb, Frame, Vector};
use raytile_model::{Form, Motion, Object, Particles, Spin};

use super::{
    BuildCache, BuildError,
    cache::address,
    cuts::paint_cuts,
    group::group,
    objects::{BodyBuilder, Compiler},
    space::Space,
    survey::{Size, frame_around_most, suits},
};
use crate::{
    affine::to_scene,
    body::Leaves,
    bounds::transformed,
    precision::{Landmark, View},
    world::{Layer, Owner, Summary, World},
};

/// Fewer still shapes than this are built again in less time than a second tree costs the rays.
const LEAST_KEPT: u64 = 1000;

/// What the frames of one animation share.
#[derive(Debug, Default)]
pub struct SceneryCache {
    division: Option<Division>,
    /// The still objects, as built in a frame.
    layer: Option<(Frame, Arc<Layer>)>,
}

#[derive(Debug)]
struct Division {
    still: Surveyed,
    actors: Vec<Entry>,
    /// The frame that suits the still objects.
    natural: Frame,
}

/// Some top-level objects, with their sizes.
#[derive(Debug)]
struct Surveyed {
    entries: Vec<Entry>,
    sizes: Vec<Size>,
    landmarks: Arc<[Landmark]>,
}

/// A top-level object.
#[derive(Clone, Copy, Debug)]
struct Entry {
    index: usize,
    /// The number of its first surface, which is the same in every frame.
    first_id: u32,
}

impl World {
    /// Compiles objects for the times from `shutter[0]` to `shutter[1]`, on the current rayon pool.
    pub fn build(
        objects: &[Object],
        shutter: [f64; 2],
        cache: &mut BuildCache,
    ) -> Result<Self, BuildError> {
        Self::build_frame(objects, shutter, None, &mut SceneryCache::default(), cache)
    }

    /// As [`Self::build`], for one frame of an animation, and precise in what a `view` shows.
    ///
    /// It takes over the still objects that another frame has left in `kept`, so `objects` may
    /// differ from that one's only in their particle sets. The result is the same either way.
    pub fn build_frame(
        objects: &[Object],
        shutter: [f64; 2],
        view: Option<&View>,
        kept: &mut SceneryCache,
        cache: &mut BuildCache,
    ) -> Result<Self, BuildError> {
        let mut compiler = Compiler::new(shutter, cache);
        let mut everything = None;
        if kept.division.is_none() {
            let all = everything.insert(compiler.survey_all(objects)?);
            kept.division = compiler.divide(objects, all)?;
        }
        if let Some(Division { still, actors, natural }) = &kept.division {
            let actors = compiler.survey_entries(objects, actors.clone())?;
            if suits(*natural, &actors.sizes) {
                let frame =
                    frame_for(view, *natural, [still, &actors].map(|some| &some.landmarks[..]));
                kept.layer.take_if(|(own, _)| *own != frame);
                let is_kept = kept.layer.is_some();
                if !is_kept {
                    kept.layer = Some((frame, Arc::new(compiler.layer(objects, still, frame)?)));
                }
                let scenery = kept.layer.clone().map(|(_, layer)| layer);
                let layer = compiler.layer(objects, &actors, frame)?;
                return compiler.world([frame, *natural], scenery, layer, is_kept);
            }
        }
        let everything = everything.map_or_else(|| compiler.survey_all(objects), Ok)?;
        let natural = frame_around_most(&everything.sizes);
        let frame = frame_for(view, natural, [&everything.landmarks, &[]]);
        let layer = compiler.layer(objects, &everything, frame)?;
        compiler.world([frame, natural], None, layer, false)
    }

    /// Whether building for this view would give the same world.
    pub fn suits(&self, view: Option<&View>) -> bool {
        let still = self.scenery.as_ref().map_or(&[][..], |layer| &layer.landmarks);
        frame_for(view, self.natural_frame, [still, &self.layer.landmarks]) == self.frame
    }
}

fn frame_for(view: Option<&View>, natural: Frame, landmarks: [&[Landmark]; 2]) -> Frame {
    view.map_or(natural, |view| view.frame(natural, landmarks.into_iter().flatten()))
}

impl Compiler<'_> {
    /// Surveys all the objects, and numbers their surfaces.
    fn survey_all(&mut self, objects: &[Object]) -> Result<Surveyed, BuildError> {
        let entries = (0..objects.len()).map(|index| Entry { index, first_id: 0 }).collect();
        let (mut all, mut next_id) = (self.survey_entries(objects, entries)?, 0);
        for (entry, size) in all.entries.iter_mut().zip(&all.sizes) {
            entry.first_id = next_id;
            next_id += size.summary.primitives as u32;
        }
        Ok(all)
    }

    /// Surveys some of the objects, and checks the limits.
    fn survey_entries(
        &mut self,
        objects: &[Object],
        entries: Vec<Entry>,
    ) -> Result<Surveyed, BuildError> {
        let chosen = || entries.iter().map(|entry| &objects[entry.index]);
        let sizes = chosen().map(|object| self.survey.object(object, 0));
        let sizes = sizes.collect::<Result<Vec<_>, _>>()?;
        sizes.iter().try_fold(Summary::default(), |all, size| all.plus(size.summary))?;
        let landmarks = self.survey.landmarks(chosen().zip(&sizes))?.into();
        Ok(Surveyed { entries, sizes, landmarks })
    }

    /// Sets the still objects apart, if they are worth a layer of their own.
    fn divide(
        &mut self,
        objects: &[Object],
        all: &Surveyed,
    ) -> Result<Option<Division>, BuildError> {
        let known = &mut HashMap::new();
        // A particle set may be another in the next frame.
        let (entries, actors): (Vec<Entry>, _) =
            all.entries.iter().partition(|entry| is_still(&objects[entry.index], known, |_| false));
        let sizes: Vec<Size> = entries.iter().map(|entry| all.sizes[entry.index]).collect();
        if sizes.iter().map(|size| size.summary.primitives).sum::<u64>() < LEAST_KEPT {
            return Ok(None);
        }
        let still = entries.iter().map(|entry| &objects[entry.index]).zip(&sizes);
        let (landmarks, natural) =
            (self.survey.landmarks(still)?.into(), frame_around_most(&sizes));
        Ok(Some(Division { still: Surveyed { entries, sizes, landmarks }, actors, natural }))
    }

    fn layer(
        &mut self,
        objects: &[Object],
        chosen: &Surveyed,
        frame: Frame,
    ) -> Result<Layer, BuildError> {
        let (mut body, space) = (BodyBuilder::default(), Space::of(&frame));
        let (mut parts, mut owners, mut summary) = (Vec::new(), Vec::new(), Summary::default());
        let (mut bounds, mut clear_bounds) = (Aabb::EMPTY, Aabb::EMPTY);
        for (&Entry { index, first_id }, size) in chosen.entries.iter().zip(&chosen.sizes) {
            (body.next_id, summary) = (first_id, summary.plus(size.summary)?);
            let solids = objects[index].solids();
            for solid in solids {
                let size = if solids.len() == 1 { *size } else { self.survey.object(solid, 0)? };
                let (first_id, interior) = (body.next_id, size.interior.unwrap_or_default());
                let Some(mut part) = self.object(solid, &space, &mut body)? else { continue };
                owners.push(Owner { first_id, index: index as u32, interior });
                let tight = transformed(part.bounds.swept(), &to_scene(&frame));
                bounds = bounds.union(if tight.is_finite() { tight } else { size.bounds });
                if solid.is_see_through {
                    clear_bounds = clear_bounds.union(part.bounds.swept());
                    part = part.merged(interior);
                }
                parts.push(part);
            }
        }
        let motions = self.motions(objects, chosen, &space);
        summary.bytes = std::mem::take(&mut self.bytes) + body.bytes();
        let mut objects = group(parts, self.half_time as f32, 0);
        let mut leaves = Leaves::arrange(body.leaves, objects.nodes_mut());
        paint_cuts(&mut leaves, objects.nodes(), &body.cuts);
        let landmarks = chosen.landmarks.clone();
        Ok(Layer { motions, leaves, objects, owners, bounds, clear_bounds, landmarks, summary })
    }

    fn motions(&self, objects: &[Object], chosen: &Surveyed, space: &Space) -> Vec<Motion> {
        let (known, is_at_rest) = (&mut HashMap::new(), |set: &Particles| set.velocities.is_none());
        let motion = |&Entry { index, .. }: &Entry| {
            let object = &objects[index];
            let space = space.moving(object.velocity, self.now);
            let mut motion = Motion {
                object: index,
                deforms: !has_still_form(object, known, is_at_rest),
                velocity: space.velocity.cast().into(),
                ..Motion::default()
            };
            if let Some(Spin { axis, center, rate }) = object.spin {
                motion.axis = axis.normalize().cast().into();
                motion.center = (space.to_body * center).cast().into();
                motion.rate = (rate / 360.0) as f32;
            }
            (motion != Motion { object: index, ..Motion::default() }).then_some(motion)
        };
        chosen.entries.iter().filter(|_| self.half_time != 0.0).filter_map(motion).collect()
    }

    fn world(
        self,
        [frame, natural_frame]: [Frame; 2],
        scenery: Option<Arc<Layer>>,
        layer: Layer,
        keeps_meshes: bool,
    ) -> Result<World, BuildError> {
        let still = scenery.as_ref().map_or(Summary::default(), |scenery| scenery.summary);
        let bytes = still.bytes + layer.summary.bytes + self.survey.cache.sweep(keeps_meshes);
        let summary = Summary { bytes, ..still.plus(layer.summary)? };
        Ok(World {
            scenery,
            layer,
            half_time: self.half_time as f32,
            frame,
            natural_frame,
            summary,
        })
    }
}

/// Whether an object is the same at all times, given which particle sets are.
fn is_still(
    object: &Object,
    known: &mut HashMap<usize, bool>,
    is_still_set: fn(&Particles) -> bool,
) -> bool {
    object.velocity == Vector::zeros()
        && object.spin.is_none()
        && has_still_form(object, known, is_still_set)
}

fn has_still_form(
    object: &Object,
    known: &mut HashMap<usize, bool>,
    is_still_set: fn(&Particles) -> bool,
) -> bool {
    match &object.form {
        Form::Particles(particles) => is_still_set(particles),
        Form::Custom(_) => false,
        Form::Group(of) | Form::Union(of) | Form::Intersection(of) | Form::Difference(of) => {
            of.iter().all(|operand| is_still(operand, known, is_still_set))
        }
        Form::Instance(shared) => known.get(&address(shared)).copied().unwrap_or_else(|| {
            let answer = is_still(shared, known, is_still_set);
            known.insert(address(shared), answer);
            answer
        }),
        _ => true,
    }
}
