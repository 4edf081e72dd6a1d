//! The paths that are under way, packed so that every packet is full.

use raytile_math::{
    LANES, LaneMask, Lanes, RayPacket, SamplePacket, Wide3, compress, lattice_pair, simd::*,
    sobol_pair,
};

use super::trail::Trail;
use crate::{
    buffer::Buffer,
    emitters::Receiver,
    glass::{Media, NESTING},
};

/// What has happened to a path. Later events have higher numbers.
pub(super) mod history {
    /// Nothing, or it has passed translucent surfaces.
    pub const UNBENT: u32 = 0;
    pub const REFRACTED: u32 = 1;
    pub const MIRRORED: u32 = 2;
    /// By a broad lobe of a mirror.
    pub const SCATTERED: u32 = 3;
    pub const DIFFUSED: u32 = 4;
}

/// Sixteen paths.
#[derive(Clone, Copy)]
pub(super) struct Paths<S: Simd> {
    pub throughput: Wide3<S>,
    /// The place of each one's sample in the batch, and that sample's key and index.
    pub slot: u32x16<S>,
    pub key: u32x16<S>,
    pub index: u32x16<S>,
    pub bounces: u32x16<S>,
    pub history: u32x16<S>,
    /// With which the last direction was drawn, or 0 if light could not have been aimed along it.
    pub density: f32x16<S>,
    /// Likewise for emitters alone, after a surface that has [glints](crate::glints).
    pub glint_density: f32x16<S>,
    /// Where it was drawn.
    pub vertex: Receiver<S>,
    /// If solid glass has bent it since, the weight that it had for the sky before that, which is below 1.
    pub sky_share: f32x16<S>,
    /// The blur for the sky that it sees.
    pub blur: f32x16<S>,
    pub trail: Trail<S>,
    /// The most radiance that a ray aimed at the sky, and bent the same way, brings.
    pub ceiling: f32x16<S>,
    pub are_scouts: bool,
    /// The most radiance that a scout brings.
    pub foreseen: f32x16<S>,
    pub media: Media,
}

impl<S: Simd> Paths<S> {
    /// The paths of a packet of camera rays.
    #[inline(always)]
    pub fn start(simd: S, samples: &SamplePacket, packet: usize) -> Self {
        let (zero, none) = (u32x16::splat(simd, 0), Wide3::splat(simd, [0.0; 3]));
        Self {
            throughput: Wide3::splat(simd, [1.0; 3]),
            slot: Lanes(std::array::from_fn(|lane| (packet * LANES + lane) as u32)).load(simd),
            key: samples.key.load(simd),
            index: samples.index.load(simd),
            bounces: zero,
            history: zero + history::UNBENT,
            density: none.x,
            glint_density: none.x,
            sky_share: none.x + 1.0,
            vertex: Receiver { position: none, normal: none, time: none.x },
            blur: none.x,
            trail: Trail::none(simd),
            ceiling: none.x + f32::MAX,
            are_scouts: false,
            foreseen: none.x,
            media: Media::default(),
        }
    }

    /// The same for those of one pixel that have met the same kinds of surface, and are `leaving` or not.
    #[inline(always)]
    pub fn way(&self, leaving: LaneMask) -> u32x16<S> {
        let way = self.key + self.bounces * 4 + self.history;
        leaving.load(way.token()).select(!way, way)
    }

    /// A numbered pair of the samples' dimensions.
    #[inline(always)]
    pub fn pair(&self, number: u32) -> [f32x16<S>; 2] {
        sobol_pair(self.key, self.index, number)
    }

    /// The same pair as a lattice.
    #[inline(always)]
    pub fn lattice(&self, number: u32) -> [f32x16<S>; 2] {
        lattice_pair(self.key, self.index, number)
    }
}

/// How many of their numbers paths need. Each kind of scene has those of the ones before.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) enum Columns {
    #[default]
    Plain = 16,
    Emitters = SKY_SHARE as isize,
    Optics = TRAIL as isize,
    Caustics = TRAIL as isize + 4,
    Scouts,
}

const SLOT: usize = 11;
const INDEX: usize = 13;
const SKY_SHARE: usize = 22;
const MEDIA: usize = 25;
const TRAIL: usize = MEDIA + NESTING;

/// Paths and their rays, in a column for each number.
#[derive(Debug, Default)]
pub(super) struct Queue {
    numbers: Vec<u32>,
    /// The length of a column.
    stride: usize,
    len: usize,
    columns: Columns,
}

impl Queue {
    /// Empties it, for up to so many packets.
    pub fn reset(&mut self, packets: usize, columns: Columns) {
        self.columns = columns;
        (self.stride, self.len) = ((packets + 1) * LANES, 0);
        self.numbers.resize(self.numbers.len().max(self.stride * Columns::Scouts as usize), 0);
    }

    pub fn packets(&self) -> usize {
        self.len.div_ceil(LANES)
    }

    /// The slot of each path, and its index.
    pub fn numbering(&mut self) -> (&[u32], &mut [u32]) {
        let (before, indices) = self.numbers.split_at_mut(INDEX * self.stride);
        (&before[SLOT * self.stride..], indices)
    }

    /// Adds the paths whose `rays` are live.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, rays: &RayPacket, paths: &Paths<S>) {
        let (live, Paths { throughput, vertex, .. }) = (rays.live.load(simd), paths);
        let (origin, direction) = (rays.origin.load(simd), rays.direction.load(simd));
        let always = [
            origin.x.to_bits(),
            origin.y.to_bits(),
            origin.z.to_bits(),
            direction.x.to_bits(),
            direction.y.to_bits(),
            direction.z.to_bits(),
            rays.time.load(simd).to_bits(),
            throughput.x.to_bits(),
            throughput.y.to_bits(),
            throughput.z.to_bits(),
            paths.density.to_bits(),
            paths.slot,
            paths.key,
            paths.index,
            paths.bounces,
            paths.history,
        ];
        let mut columns = self.numbers.chunks_exact_mut(self.stride).take(self.columns as usize);
        for (values, column) in always.into_iter().zip(&mut columns) {
            compress(values, live, &mut column[self.len..]);
        }
        let (Wide3 { x, y, z }, normal) = (vertex.position, vertex.normal);
        let Paths { sky_share, blur, glint_density, .. } = *paths;
        for (values, column) in
            [x, y, z, normal.x, normal.y, normal.z, sky_share, blur, glint_density]
                .into_iter()
                .zip(&mut columns)
        {
            compress(values.to_bits(), live, &mut column[self.len..]);
        }
        for (values, column) in paths.media.0.iter().zip(&mut columns) {
            compress(values.load(simd), live, &mut column[self.len..]);
        }
        let Trail { kind, route, step } = paths.trail;
        for (values, column) in
            [kind, route, step, paths.ceiling.to_bits(), paths.foreseen.to_bits()]
                .into_iter()
                .zip(columns)
        {
            compress(values, live, &mut column[self.len..]);
        }
        self.len += rays.live.count() as usize;
    }

    #[inline(always)]
    pub fn copy_rays<S: Simd>(&self, simd: S, rays: &mut Buffer<RayPacket>) {
        for (packet, rays) in rays.resize(self.packets()).iter_mut().enumerate() {
            *rays = self.rays(simd, packet);
        }
    }

    #[inline(always)]
    fn rays<S: Simd>(&self, simd: S, packet: usize) -> RayPacket {
        RayPacket {
            origin: self.vector(simd, packet, 0).into(),
            direction: self.vector(simd, packet, 3).into(),
            near: Lanes::splat(0.0),
            far: Lanes::splat(f32::INFINITY),
            time: self.float(simd, packet, 6).into(),
            live: LaneMask::first((self.len - packet * LANES).min(LANES)),
        }
    }

    /// The samples of all paths. Those that were never reflected are live.
    #[simd]
    pub fn see_through<S: Simd>(&self, simd: S) -> Vec<SamplePacket> {
        let mut all = vec![SamplePacket::default(); self.packets()];
        for (packet, samples) in all.iter_mut().enumerate() {
            let Paths { key, index, history, .. } = self.paths(simd, packet);
            (samples.key, samples.index) = (key.into(), index.into());
            samples.live = LaneMask::of(history.simd_le(history::REFRACTED));
        }
        all
    }

    #[inline(always)]
    pub fn paths<S: Simd>(&self, simd: S, packet: usize) -> Paths<S> {
        let mut media = Media::default();
        for (slot, column) in media.0.iter_mut().zip(MEDIA..self.columns as usize) {
            *slot = self.number(simd, packet, column).into();
        }
        let (position, normal) = (self.vector(simd, packet, 16), self.vector(simd, packet, 19));
        let (mut sky_share, mut blur) = (f32x16::splat(simd, 1.0), f32x16::splat(simd, 0.0));
        let (mut trail, mut ceiling, mut glint_density) =
            (Trail::none(simd), sky_share * f32::MAX, blur);
        if self.columns >= Columns::Optics {
            (sky_share, blur) =
                (self.float(simd, packet, SKY_SHARE), self.float(simd, packet, SKY_SHARE + 1));
            glint_density = self.float(simd, packet, SKY_SHARE + 2);
        }
        if self.columns >= Columns::Caustics {
            trail = Trail {
                kind: self.number(simd, packet, TRAIL),
                route: self.number(simd, packet, TRAIL + 1),
                step: self.number(simd, packet, TRAIL + 2),
            };
            ceiling = self.float(simd, packet, TRAIL + 3);
        }
        let are_scouts = self.columns == Columns::Scouts;
        let foreseen =
            if are_scouts { self.float(simd, packet, TRAIL + 4) } else { f32x16::splat(simd, 0.0) };
        Paths {
            throughput: self.vector(simd, packet, 7),
            density: self.float(simd, packet, 10),
            glint_density,
            slot: self.number(simd, packet, SLOT),
            key: self.number(simd, packet, 12),
            index: self.number(simd, packet, INDEX),
            bounces: self.number(simd, packet, 14),
            history: self.number(simd, packet, 15),
            vertex: Receiver { position, normal, time: self.float(simd, packet, 6) },
            sky_share,
            blur,
            trail,
            ceiling,
            are_scouts,
            foreseen,
            media,
        }
    }

    #[inline(always)]
    fn number<S: Simd>(&self, simd: S, packet: usize, column: usize) -> u32x16<S> {
        u32x16::from_slice(simd, &self.numbers[column * self.stride + packet * LANES..][..LANES])
    }

    #[inline(always)]
    fn float<S: Simd>(&self, simd: S, packet: usize, column: usize) -> f32x16<S> {
        f32x16::from_bits(self.number(simd, packet, column))
    }

    #[inline(always)]
    fn vector<S: Simd>(&self, simd: S, packet: usize, column: usize) -> Wide3<S> {
        let (x, y) = (self.float(simd, packet, column), self.float(simd, packet, column + 1));
        Wide3 { x, y, z: self.float(simd, packet, column + 2) }
    }
}
