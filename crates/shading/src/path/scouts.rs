//! Paths that retrace the guide's beams, to bring the light of photons and nothing else.
//!
//! A vertex sends one beside its own bounce. It is reflected where its beam was, and goes through
//! all other glass, so it finds even faint reflections nearly every time.

use raytile_math::{HitPacket, LaneMask, RayPacket, simd::*};

use super::{
    PathTracer,
    bounce::Surfaces,
    caustics::scouted_share,
    direct::Vertex,
    film::Film,
    queue::{Columns, Paths, Queue},
    scatter::Wave,
};
use crate::{
    Tracer,
    bsdf::{BroadLobes, Bsdf, BsdfSample},
    buffer::Buffer,
    caustics::{Caustics, Points},
    interaction::Interaction,
    warp::{mean, pick},
    wave::MAX_CROSSINGS,
};

/// Every vertex sends one where the guide may bring this much light, times the path's throughput.
const WORTHWHILE: f32 = 0.2;

/// On gloss, light counts this many times.
const HIGHLIGHT: f32 = 5.0;

/// The least share of the others that do.
const LEAST_SHARE: f32 = 0.1;

/// Scouts that are about to set out.
pub(super) struct Scouts<S: Simd> {
    rays: RayPacket,
    paths: Paths<S>,
}

impl<S: Simd> Scouts<S> {
    #[inline(always)]
    pub fn set_out(&self, simd: S, wave: &mut Wave<'_>) {
        let (Self { rays, paths }, Some(queue)) = (self, &mut wave.scouts) else { return };
        wave.departures.of_scouts.note(
            paths.slot,
            &paths.vertex,
            rays.direction.load(simd),
            rays.live,
        );
        queue.push(simd, rays, paths);
    }
}

impl PathTracer {
    /// Those from some `lanes` of vertices. Two numbers draw each, and a third its lobe.
    #[simd]
    pub(super) fn draw_scouts<S: Simd>(
        &self,
        simd: S,
        caustics: &Caustics,
        (vertex, points): (&Vertex<'_, S>, &Points),
        ([mut area, turns], lobe): ([f32x16<S>; 2], f32x16<S>),
        lanes: LaneMask,
    ) -> Option<Scouts<S>> {
        let (Vertex { paths, bsdf, .. }, at) = (*vertex, &points.receiver(simd));
        let (mixture, glossy) = (caustics.guide.look_up(at, lanes), bsdf.has_broad_mirror());
        let expected = mixture.light * mean(paths.throughput);
        let expected = glossy.load(simd).select(expected * HIGHLIGHT, expected);
        let share = (expected / WORTHWHILE).sqrt().max(LEAST_SHARE).min(1.0);
        let mut lanes = LaneMask::of(expected.simd_gt(0.0) & pick(&mut area, share));
        if lanes.is_empty() {
            return None;
        }
        let lobes = &BroadLobes::new(bsdf, points);
        let mixture = mixture.seen_in(lobes, glossy);
        let (direction, route) = mixture.sample(simd, [area, turns], &mut lanes);
        let foresight = mixture.foresee(simd, &direction, &route, lanes);
        let mut sample = bsdf.redirected(points.turned(direction, 1.0), lobe);
        let mut weight = sample.density / (foresight.density * share);
        let mut foreseen = foresight.foreseen();
        if caustics.maps.is_none() {
            (weight, foreseen) =
                (weight * scouted_share(&foresight), f32x16::splat(simd, f32::MAX));
        }
        sample.weight = sample.weight * weight;

        let lanes = lanes & bsdf.lobes_of(&sample).0 & LaneMask::of(foresight.density.simd_gt(0.0));
        let surfaces =
            &Surfaces { lanes, glass: LaneMask::NONE, smooth: LaneMask::NONE, blurs: None };
        let (rays, mut paths) = self.bounce(vertex, surfaces, &sample, (lobe, f32::MIN_POSITIVE));
        (paths.trail.route, paths.foreseen) = (route, foreseen);
        Some(Scouts { rays, paths })
    }

    /// Takes those that a `wave` has sent to their ends, in waves of their own, and leaves none.
    #[simd]
    pub(super) fn follow_scouts<S: Simd>(
        &self,
        simd: S,
        wave: &mut Wave<'_>,
        current: &mut Queue,
        (rays, hits): (&mut Buffer<RayPacket>, &mut Buffer<HitPacket>),
        tracer: &mut dyn Tracer,
    ) {
        let Wave { film, scouts: Some(next), light_rays, departures, pair, .. } = wave else {
            return;
        };
        let (count, film) = (film.colors.len(), Film { colors: film.colors, is_aligned: false });
        let (pair, least_throughput) = (*pair, f32::MIN_POSITIVE);
        let wave =
            &mut Wave { film, next, scouts: None, light_rays, departures, pair, least_throughput };
        for _ in 0..MAX_CROSSINGS {
            std::mem::swap(current, wave.next);
            wave.next.reset(count, Columns::Scouts);
            if current.packets() == 0 {
                break;
            }
            wave.pair += 2 + self.lights.pairs();
            current.copy_rays(simd, rays);
            tracer.closest(rays, hits.resize(rays.len()));
            for (packet, (ray, hit)) in rays.iter().zip(&**hits).enumerate() {
                let scouts = &mut current.paths(simd, packet);
                self.scatter(simd, Interaction { ray, hit }, None, scouts, wave);
            }
            wave.light_rays.cast(simd, self, tracer, &mut wave.film);
        }
        wave.next.reset(count, Columns::Scouts);
    }
}

/// Draws from the lobe that the routes of `scouts` ask for, where there is one.
#[simd]
pub(super) fn keep_to_route<S: Simd>(
    simd: S,
    scouts: &Paths<S>,
    bsdf: &Bsdf<S>,
    random: [f32x16<S>; 2],
    lanes: LaneMask,
) -> BsdfSample<S> {
    let (mirror, other) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0 - f32::EPSILON));
    let mut sample = bsdf.sample(random, scouts.trail.must_turn().select(mirror, other), lanes);
    sample.weight = sample.weight * sample.chance;
    sample
}
