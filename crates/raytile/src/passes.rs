//! The passes of a cell, from camera rays alone.
//!
//! A strategy shows only its results, not its weights. So to filter a normal or an albedo like the
//! colour, it renders the cell again from the same random numbers, and is given that for a colour.
//! This serves any strategy and any lighting model, and cannot disturb the picture.

use std::array;

use raytile_camera::Camera;
use raytile_geometry::{Candidates, Tracer};
use raytile_math::{
    CELL, ColorPacket, HitPacket, LaneMask, Lanes, RayPacket, Rect, Rgba, SamplePacket, SimdLevel,
    Vector, Wide3, dispatch, simd::*,
};
use raytile_model::Locations;
use raytile_sampling::{BATCH, Cancelled, Cell, CellPixels, Speck};
use raytile_scheduler::{CancelToken, CellRng, PassPixel};
use raytile_settings::{Pass, Passes};
use raytile_shading::paint;

use crate::compiled::Pipeline;

/// A pass sees through this many cut-outs, one behind another.
const MOST_HOLES: usize = 64;

/// One thread's buffers for passes.
pub(crate) struct PassWorker<'a> {
    scene: &'a Pipeline,
    level: SimdLevel,
    cancel: &'a CancelToken,
    passes: Passes,
    rays: Vec<RayPacket>,
    hits: Vec<HitPacket>,
    locations: Locations<'a>,
}

impl<'a> PassWorker<'a> {
    /// `None` if there are no `passes` to render.
    pub fn new(
        scene: &'a Pipeline,
        level: SimdLevel,
        cancel: &'a CancelToken,
        passes: Passes,
    ) -> Option<Self> {
        (!passes.is_empty()).then(|| Self {
            scene,
            level,
            cancel,
            passes,
            rays: vec![RayPacket::default(); BATCH],
            hits: vec![HitPacket::default(); BATCH],
            locations: Locations::default(),
        })
    }

    /// Renders the cell whose pixels in the image are `rect`. `rng` is as the colour will find it.
    pub fn render(
        &mut self,
        rect: Rect,
        rng: &CellRng,
        pixels: &mut [PassPixel],
    ) -> Result<(), Cancelled> {
        pixels.fill(PassPixel::BACKGROUND);
        let reach = self.scene.reach(self.level, rect);
        if reach.as_ref().is_some_and(Candidates::is_empty) {
            return Ok(());
        }
        if self.passes.contains(Pass::Depth) || self.passes.contains(Pass::Object) {
            self.trace_centers(rect, pixels);
        }
        for pass in Passes::GUIDES.iter() {
            if !self.passes.contains(pass) {
                continue;
            }
            let means = self.filter(pass, rect, reach.as_ref(), rng.clone())?;
            for (pixel, &[x, y, z, _]) in pixels.iter_mut().zip(means.as_flattened()) {
                match pass {
                    Pass::Normal => pixel.normal = [x, y, z].map(|code| 2.0 * code - 1.0),
                    _ => pixel.albedo = [x, y, z],
                }
            }
        }
        if let Some(legend) = &self.scene.legend {
            legend.hide(rect, pixels);
        }
        Ok(())
    }

    /// Finds the depth and object at the middle of each pixel, of the lens and of the shutter.
    fn trace_centers(&mut self, rect: Rect, pixels: &mut [PassPixel]) {
        let rows: [SamplePacket; CELL as usize] = array::from_fn(|y| SamplePacket {
            x: Lanes(array::from_fn(|x| x as f32 + 0.5)),
            y: Lanes::splat(y as f32 + 0.5),
            time: Lanes::splat(0.5),
            live: LaneMask::first(rect.width as usize),
            ..SamplePacket::default()
        });
        let (scene, rows) = (self.scene, &rows[..rect.height as usize]);
        self.trace(&*scene.pinhole, rect, None, rows);
        let packets = self.rays.iter().zip(&self.hits).take(rows.len());
        for ((rays, hits), row) in packets.zip(pixels.chunks_exact_mut(CELL as usize)) {
            for lane in (rays.live & hits.found).lanes() {
                let length = f64::from(hits.distance[lane]) - f64::from(rays.near[lane]);
                let direction = Vector::from(rays.direction.lane(lane).map(f64::from));
                let cosine = scene.view_direction.map_or(1.0, |view| view.dot(&direction));
                row[lane].depth = (length * cosine / scene.stage.frame.scale) as f32;
                row[lane].object = hits.object[lane] + 1;
            }
        }
    }

    /// What the strategy makes of the albedo, or of the normal mapped to colours from 0 to 1.
    fn filter(
        &mut self,
        pass: Pass,
        rect: Rect,
        reach: Option<&Candidates<'a>>,
        mut rng: CellRng,
    ) -> Result<CellPixels, Cancelled> {
        let (scene, level) = (self.scene, self.level);
        // Every sample is opaque, so this has the strategy look for each speck.
        let unlike_all: Rgba = [0.0; 4];
        let specks = scene.specks.in_cell(rect).map(|it| Speck { color: unlike_all, ..it.speck });
        let (specks, frame) = (&specks.collect::<Vec<_>>(), scene.geometry.frame.into());
        let cell = Cell { rect, seed: scene.seed, frame, level, specks };
        let mut trace = |samples: &[SamplePacket], colors: &mut [ColorPacket]| {
            for (samples, colors) in samples.chunks(BATCH).zip(colors.chunks_mut(BATCH)) {
                if self.cancel.is_cancelled() {
                    return Err(Cancelled);
                }
                self.trace(&*scene.camera, rect, reach, samples);
                // Hits on textures have been painted.
                if pass == Pass::Albedo && self.locations.triangles.is_empty() {
                    paint(
                        level,
                        &self.locations,
                        &scene.sight(&self.rays, true),
                        &mut self.hits[..samples.len()],
                    );
                }
                as_colors(level, pass, &self.hits, colors);
            }
            Ok(())
        };
        let mut means = CellPixels::default();
        scene.bare_strategy.render(&cell, &mut rng, &mut trace, &mut means)?;
        Ok(means)
    }

    fn trace(
        &mut self,
        camera: &dyn Camera,
        cell: Rect,
        reach: Option<&Candidates<'a>>,
        samples: &[SamplePacket],
    ) {
        let (rays, hits) = (&mut self.rays[..samples.len()], &mut self.hits[..samples.len()]);
        camera.rays(self.level, [cell.x, cell.y], samples, rays);
        let tracer = Tracer::new(&self.scene.geometry.world, self.level).within(reach);
        tracer.closest(rays, hits, &mut self.locations);
        if self.locations.triangles.is_empty() {
            return;
        }
        let mut onward = rays.to_vec();
        for left in (0..MOST_HOLES).rev() {
            paint(self.level, &self.locations, &self.scene.sight(&onward, true), hits);
            if left == 0 || !pass_holes(&mut onward, hits) {
                break;
            }
            tracer.closest(&onward, hits, &mut self.locations);
        }
    }
}

/// Has the rays whose hits a texture cuts out start beyond them. Returns whether there are any.
fn pass_holes(rays: &mut [RayPacket], hits: &[HitPacket]) -> bool {
    let mut has_holes = false;
    for (ray, hit) in rays.iter_mut().zip(hits) {
        for lane in hit.translucent.lanes().filter(|&lane| hit.opacity[lane] == 0.0) {
            let cosine: f32 = (0..3).map(|at| hit.normal[at][lane] * ray.direction[at][lane]).sum();
            ray.near[lane] = hit.distance[lane] + hit.clearance[lane] / cosine.abs().max(1e-3);
            has_holes = true;
        }
    }
    has_holes
}

fn as_colors(level: SimdLevel, pass: Pass, hits: &[HitPacket], colors: &mut [ColorPacket]) {
    dispatch!(level, simd => for (hits, color) in hits.iter().zip(colors) {
        let (found, nothing) = (hits.found.load(simd), Wide3::splat(simd, [0.0; 3]));
        let rgb = if pass == Pass::Normal {
            let normal = Wide3::select(found, hits.shading_normal.load(simd), nothing);
            normal.mul_add(f32x16::splat(simd, 0.5), Wide3::splat(simd, [0.5; 3]))
        } else {
            Wide3::select(found, hits.color.load(simd), nothing)
        };
        *color = ColorPacket { rgb: rgb.into(), alpha: Lanes::splat(1.0) };
    });
}
