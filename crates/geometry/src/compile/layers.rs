//! Divides the top-level objects into layers, so that an animation builds the still ones once.

use std::{collections::HashMap, sync::Arc};

use raytile_math::{Aabb, Frame, Vector};
use raytile_model::{Form, Object};

use super::{
    BuildCache, BuildError,
    cache::address,
    group::group,
    objects::{BodyBuilder, Compiler},
    space::Space,
    survey::{Size, frame_around_most, suits},
};
use crate::{
    affine::to_scene,
    body::Leaves,
    bounds::transformed,
    world::{Entry, Layer, Owner, Scenery, Summary, World},
};

/// Fewer still shapes than this are built again in less time than a second tree costs the rays.
const LEAST_KEPT: u64 = 1000;

/// What the frames of one animation share.
#[derive(Debug, Default)]
pub struct SceneryCache(Option<Arc<Scenery>>);

impl World {
    /// Compiles objects for the times from `shutter[0]` to `shutter[1]`, on the current rayon pool.
    pub fn build(
        objects: &[Object],
        shutter: [f64; 2],
        cache: &mut BuildCache,
    ) -> Result<Self, BuildError> {
        world(objects, shutter, None, cache)
    }

    /// As [`Self::build`], for one frame of an animation. It takes over the still objects that
    /// another frame has left in `kept`, so `objects` may differ from that one's only in their
    /// particle sets. The result is the same either way.
    pub fn build_frame(
        objects: &[Object],
        shutter: [f64; 2],
        kept: &mut SceneryCache,
        cache: &mut BuildCache,
    ) -> Result<Self, BuildError> {
        let world = world(objects, shutter, kept.0.clone(), cache)?;
        kept.0 = world.scenery.clone().or(kept.0.take());
        Ok(world)
    }
}

/// Compiles objects. `scenery` is that of another frame of the same objects.
fn world(
    objects: &[Object],
    shutter: [f64; 2],
    mut scenery: Option<Arc<Scenery>>,
    cache: &mut BuildCache,
) -> Result<World, BuildError> {
    let mut compiler = Compiler::new(shutter, cache);
    let (is_kept, mut all_sizes) = (scenery.is_some(), None);
    if !is_kept {
        let sizes = all_sizes.insert(compiler.sizes(objects, 0..objects.len())?);
        scenery = compiler.scenery(objects, sizes)?.map(Arc::new);
    }
    if let Some(scenery) = scenery {
        let sizes = compiler.sizes(objects, scenery.actors.iter().map(|actor| actor.index))?;
        if suits(scenery.frame, &sizes) {
            let layer = compiler.layer(
                objects,
                scenery.actors.iter().copied().zip(&sizes),
                scenery.frame,
            )?;
            return compiler.world(scenery.frame, Some(scenery), layer, is_kept);
        }
    }
    let sizes = all_sizes.map_or_else(|| compiler.sizes(objects, 0..objects.len()), Ok)?;
    let frame = frame_around_most(&sizes);
    let layer = compiler.layer(objects, entries(&sizes).zip(&sizes), frame)?;
    compiler.world(frame, None, layer, false)
}

/// Numbers the surfaces of all objects, the same in every frame.
fn entries(sizes: &[Size]) -> impl Iterator<Item = Entry> {
    sizes.iter().enumerate().scan(0, |next_id, (index, size)| {
        Some(Entry {
            index,
            first_id: std::mem::replace(next_id, *next_id + size.summary.primitives as u32),
        })
    })
}

impl Compiler<'_> {
    /// Surveys some of the objects, and checks the limits.
    fn sizes(
        &mut self,
        objects: &[Object],
        indices: impl Iterator<Item = usize>,
    ) -> Result<Vec<Size>, BuildError> {
        let sizes = indices.map(|index| self.survey.object(&objects[index], 0));
        let sizes = sizes.collect::<Result<Vec<_>, _>>()?;
        sizes.iter().try_fold(Summary::default(), |all, size| all.plus(size.summary))?;
        Ok(sizes)
    }

    /// The still objects, if they are worth a layer of their own.
    fn scenery(
        &mut self,
        objects: &[Object],
        sizes: &[Size],
    ) -> Result<Option<Scenery>, BuildError> {
        let known = &mut HashMap::new();
        let (still, actors): (Vec<Entry>, _) =
            entries(sizes).partition(|entry| is_still(&objects[entry.index], known));
        let sizes: Vec<Size> = still.iter().map(|entry| sizes[entry.index]).collect();
        if sizes.iter().map(|size| size.summary.primitives).sum::<u64>() < LEAST_KEPT {
            return Ok(None);
        }
        let frame = frame_around_most(&sizes);
        Ok(Some(Scenery {
            layer: self.layer(objects, still.into_iter().zip(&sizes), frame)?,
            frame,
            actors,
        }))
    }

    fn layer<'a>(
        &mut self,
        objects: &[Object],
        entries: impl Iterator<Item = (Entry, &'a Size)>,
        frame: Frame,
    ) -> Result<Layer, BuildError> {
        let (mut body, space) = (BodyBuilder::default(), Space::of(&frame));
        let (mut parts, mut owners, mut bounds, mut summary) =
            (Vec::new(), Vec::new(), Aabb::EMPTY, Summary::default());
        for (Entry { index, first_id }, size) in entries {
            (body.next_id, summary) = (first_id, summary.plus(size.summary)?);
            let Some(part) = self.object(&objects[index], &space, &mut body)? else { continue };
            owners.push(Owner {
                first_id,
                index: index as u32,
                interior: size.interior.unwrap_or_default(),
            });
            let tight = transformed(part.bounds.swept(), &to_scene(&frame));
            bounds = bounds.union(if tight.is_finite() { tight } else { size.bounds });
            parts.push(if objects[index].is_see_through { part.merged() } else { part });
        }
        summary.bytes = std::mem::take(&mut self.bytes) + body.bytes();
        let mut objects = group(parts, self.half_time as f32, 0);
        let leaves = Leaves::arrange(body.leaves, objects.nodes());
        Ok(Layer { leaves, objects, owners, bounds, summary })
    }

    fn world(
        self,
        frame: Frame,
        scenery: Option<Arc<Scenery>>,
        layer: Layer,
        keeps_meshes: bool,
    ) -> Result<World, BuildError> {
        let still = scenery.as_ref().map_or(Summary::default(), |scenery| scenery.layer.summary);
        let bytes = still.bytes + layer.summary.bytes + self.survey.cache.sweep(keeps_meshes);
        let summary = Summary { bytes, ..still.plus(layer.summary)? };
        Ok(World { scenery, layer, half_time: self.half_time as f32, frame, summary })
    }
}

/// Whether an object is the same at all times. A particle set may be another in the next frame.
fn is_still(object: &Object, known: &mut HashMap<usize, bool>) -> bool {
    let has_still_form = match &object.form {
        Form::Particles(_) | Form::Custom(_) => false,
        Form::Union(of) | Form::Intersection(of) | Form::Difference(of) => {
            of.iter().all(|operand| is_still(operand, known))
        }
        Form::Instance(shared) => known.get(&address(shared)).copied().unwrap_or_else(|| {
            let answer = is_still(shared, known);
            known.insert(address(shared), answer);
            answer
        }),
        _ => true,
    };
    has_still_form && object.velocity == Vector::zeros() && object.spin.is_none()
}
