//! The light that rays can be aimed at after all: that of a lamp through a window or a globe, and
//! that of a lamp or a sun in a flat mirror.
//!
//! Photons would blur its shadows. So each vertex aims a ray along each *detour*, and the photons
//! that such a ray could have retraced are dropped.

use raytile_math::{LaneMask, Wide3, nalgebra::Vector3, simd::*};

use super::{photons::Photon, survey::Sighting};
use crate::emitters::Receiver;

/// How many flat mirrors rays may be aimed by way of, and how many sightings are tried for each.
const MOST_MIRRORS: usize = 3;
const TRIALS: usize = 64;

/// Glass shifts and magnifies a lamp, so rays are aimed at it as if it were larger by one of these.
const WIDENINGS: [f32; 4] = [1.0, 1.25, 1.6, 2.5];

/// How many detours a source may try.
pub(super) const MOST_TRIED: u32 = ((MOST_MIRRORS + 1) * WIDENINGS.len()) as u32;

/// A narrower aim has less noise, and is taken if it brings this share of what the widest does.
const ENOUGH: f32 = 0.9;

/// A detour is worth its rays if it brings this share of the power of a source's photons, and that
/// of the power that goes its way.
const WORTHWHILE: [f32; 2] = [0.02, 0.5];

/// How far from a mirror's plane a hit on it may be, as a share of its coordinates, and how far its
/// normal from the plane's.
const FLATNESS: f32 = 1e-4;

/// A way through polished glass to a source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Detour {
    /// Reflects it once. Without one, glass has to bend it.
    pub mirror: Option<Mirror>,
    pub aim: Aim,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    Sun,
    Lamps { widening: f32 },
}

/// One side of a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mirror {
    normal: Vector3<f32>,
    offset: f32,
}

impl Detour {
    /// Those to try for the sun. Rays that are aimed at the sky go through glass anyway.
    pub(super) fn to_sun(mirrors: &[Mirror]) -> Vec<Self> {
        mirrors.iter().map(|&mirror| Self { mirror: Some(mirror), aim: Aim::Sun }).collect()
    }

    /// Those to try for lamps.
    pub(super) fn to_lamps(mirrors: &[Mirror]) -> Vec<Self> {
        let ways = mirrors.iter().copied().map(Some).chain([None]);
        ways.flat_map(|mirror| {
            WIDENINGS.map(|widening| Self { mirror, aim: Aim::Lamps { widening } })
        })
        .collect()
    }

    /// A bit for each of those `tried` that is worth taking, by what `photons` have found.
    pub(super) fn choose(tried: &[Self], photons: &[Photon]) -> u32 {
        let power = |is_counted: &dyn Fn(&Photon) -> bool| -> f32 {
            photons
                .iter()
                .filter(|photon| is_counted(photon))
                .map(|photon| photon.power.sum())
                .sum()
        };
        let brought = |index: usize| power(&|photon| photon.detours >> index & 1 != 0);
        let (whole, mut chosen, mut first) = (power(&|_| true), 0, 0);
        for alike in tried.chunk_by(|a, b| a.mirror == b.mirror) {
            let powers: Vec<f32> = (first..first + alike.len()).map(brought).collect();
            let most = powers.iter().copied().fold(0.0, f32::max);
            let least =
                (WORTHWHILE[0] * whole).max(WORTHWHILE[1] * brought(MOST_TRIED as usize + first));
            let narrowest = powers.iter().position(|&own| own >= ENOUGH * most && own > least);
            chosen |= narrowest.map_or(0, |index| 1 << (first + index));
            first += alike.len();
        }
        chosen
    }

    /// Where vertices seem to be, as seen from the source.
    #[inline(always)]
    pub fn image<S: Simd>(&self, at: &Receiver<S>) -> Receiver<S> {
        let Some(mirror) = &self.mirror else { return *at };
        let normal = Wide3::splat(at.time.token(), mirror.normal.into());
        let position = normal.mul_add(mirror.height(at.position) * -2.0, at.position);
        Receiver { position, normal: self.turned(at.normal), ..*at }
    }

    /// A direction on one side of the mirror, as it is on the other.
    #[inline(always)]
    pub fn turned<S: Simd>(&self, direction: Wide3<S>) -> Wide3<S> {
        let Some(mirror) = &self.mirror else { return direction };
        let normal = Wide3::splat(direction.x.token(), mirror.normal.into());
        normal.mul_add(normal.dot(direction) * -2.0, direction)
    }

    /// The rays that head for the mirror, if there is one.
    #[inline(always)]
    pub fn admits<S: Simd>(&self, origin: Wide3<S>, direction: Wide3<S>) -> LaneMask {
        let Some(mirror) = &self.mirror else { return LaneMask::ALL };
        let approach = direction.dot(Wide3::splat(origin.x.token(), mirror.normal.into()));
        LaneMask::of(mirror.height(origin).simd_gt(0.0) & approach.simd_lt(0.0))
    }
}

impl Mirror {
    /// The flat mirrors that visible surfaces see most of.
    pub(super) fn find(sightings: &[Sighting]) -> Vec<Self> {
        let plane = |sighting: &Sighting| {
            let normal = sighting.mirror?;
            Some((Self { normal, offset: normal.dot(&sighting.position) }, *sighting))
        };
        let (mut left, mut mirrors) =
            (Vec::from_iter(sightings.iter().filter_map(plane)), Vec::new());
        while !left.is_empty() && mirrors.len() < MOST_MIRRORS {
            let weighed = |(mirror, _): &(Self, Sighting)| {
                let own = left.iter().filter(|(other, _)| mirror.is_like(other));
                (own.map(|(_, sighting)| sighting.weight).sum::<f32>(), *mirror)
            };
            let trials = left.iter().step_by(left.len().div_ceil(TRIALS)).map(weighed);
            let (_, best) = trials.max_by(|a, b| a.0.total_cmp(&b.0)).expect("some are left");
            left.retain(|(other, _)| !best.is_like(other));
            mirrors.push(best);
        }
        mirrors
    }

    /// More lenient than [`Self::holds`], so that no hit is on two mirrors.
    fn is_like(&self, other: &Self) -> bool {
        const MARGIN: f32 = 100.0 * FLATNESS;
        (self.normal - other.normal).amax() <= MARGIN
            && (self.offset - other.offset).abs() <= MARGIN * self.offset.abs().max(1.0)
    }

    /// Which hits with these normals are on it.
    #[inline(always)]
    pub fn holds<S: Simd>(&self, position: Wide3<S>, normal: Wide3<S>) -> LaneMask {
        let tilt = (normal - Wide3::splat(normal.x.token(), self.normal.into())).magnitude();
        let is_level =
            self.height(position).abs().simd_le(position.magnitude().max(1.0) * FLATNESS);
        LaneMask::of(is_level & tilt.simd_le(FLATNESS))
    }

    #[inline(always)]
    fn height<S: Simd>(&self, position: Wide3<S>) -> f32x16<S> {
        position.dot(Wide3::splat(position.x.token(), self.normal.into())) - self.offset
    }
}
