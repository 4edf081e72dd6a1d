//! Gathers the rays of nearly empty packets into full ones.
//!
//! A packet costs about as much to trace with one ray as with sixteen, and after a bounce or two
//! most have few. A ray's hit does not depend on its packet, so packing changes no pixel.

use raytile_math::{HitPacket, LANES, LaneMask, Lanes3, RayPacket};
use raytile_model::{Enclosure, Shadow, Sightline};

use crate::{Tracer, buffer::Buffer};

/// Moving more rays than this out of a packet costs more than it saves.
const SPARSE: u32 = 12;

/// A tracer that packs each batch before it passes it on.
pub(crate) struct Compactor<'a> {
    pub tracer: &'a mut dyn Tracer,
    pub compacted: &'a mut Compacted,
}

/// A batch after packing: its dense packets as they were, and then the rays of its sparse ones.
#[derive(Debug, Default)]
pub(crate) struct Compacted {
    rays: Buffer<RayPacket>,
    hits: Buffer<HitPacket>,
    blocked: Buffer<LaneMask>,
    /// The index in the batch of each dense packet.
    dense: Vec<usize>,
    /// The packet and lane in the batch of each moved ray.
    moved: Vec<(usize, usize)>,
}

impl Compacted {
    /// Packs a batch, unless that would save less than an eighth of its packets.
    fn pack(&mut self, batch: &[RayPacket]) -> bool {
        self.dense.clear();
        self.moved.clear();
        let mut loose = 0;
        for (index, packet) in batch.iter().enumerate() {
            if is_dense(packet) {
                self.dense.push(index);
            } else {
                loose += packet.live.count() as usize;
            }
        }
        let count = self.dense.len() + loose.div_ceil(LANES);
        if 8 * count > 7 * batch.len() {
            return false;
        }

        let (dense, gathered) = self.rays.resize(count).split_at_mut(self.dense.len());
        for (to, &index) in dense.iter_mut().zip(&self.dense) {
            *to = batch[index];
        }
        for (index, from) in batch.iter().enumerate().filter(|(_, packet)| !is_dense(packet)) {
            for lane in from.live.lanes() {
                let (to, slot) =
                    (&mut gathered[self.moved.len() / LANES], self.moved.len() % LANES);
                move_ray(from, lane, to, slot);
                self.moved.push((index, lane));
            }
        }
        true
    }

    /// For each moved ray: its answers and its lane in them, and its packet and lane in the batch.
    fn returns<'a, T>(
        &'a self,
        answers: &'a [T],
    ) -> impl Iterator<Item = ((&'a T, usize), (usize, usize))> {
        let gathered = &answers[self.dense.len()..];
        let places = self.moved.iter().enumerate();
        places.map(|(index, &place)| ((&gathered[index / LANES], index % LANES), place))
    }
}

impl Tracer for Compactor<'_> {
    fn enclosures(&mut self, rays: &[RayPacket]) -> Vec<Enclosure> {
        self.tracer.enclosures(rays)
    }

    fn closest(&mut self, rays: &[RayPacket], hits: &mut [HitPacket]) {
        let compacted = &mut *self.compacted;
        if !compacted.pack(rays) {
            return self.tracer.closest(rays, hits);
        }
        self.tracer.closest(&compacted.rays, compacted.hits.resize(compacted.rays.len()));
        for hit in &mut *hits {
            hit.clear();
        }
        for (&index, hit) in compacted.dense.iter().zip(&*compacted.hits) {
            if hit.found.any() {
                hits[index] = *hit;
            }
        }
        for ((from, slot), (index, lane)) in compacted.returns(&compacted.hits) {
            if from.found.contains(slot) {
                move_hit(from, slot, &mut hits[index], lane);
            }
        }
    }

    fn shadow(&mut self, sightline: &Sightline) -> Shadow {
        self.tracer.shadow(sightline)
    }

    fn mark_ambient(&mut self) {
        self.tracer.mark_ambient();
    }

    fn occluded(&mut self, rays: &[RayPacket], blocked: &mut [LaneMask]) {
        let compacted = &mut *self.compacted;
        if !compacted.pack(rays) {
            return self.tracer.occluded(rays, blocked);
        }
        self.tracer.occluded(&compacted.rays, compacted.blocked.resize(compacted.rays.len()));
        blocked.fill(LaneMask::NONE);
        for (&index, &lanes) in compacted.dense.iter().zip(&*compacted.blocked) {
            blocked[index] = lanes;
        }
        for ((&from, slot), (index, lane)) in compacted.returns(&compacted.blocked) {
            blocked[index] |= moved_bit(from, slot, lane);
        }
    }
}

fn is_dense(packet: &RayPacket) -> bool {
    packet.live == LaneMask::ALL || packet.live.count() > SPARSE
}

/// Makes a ray the last of a packet.
#[inline(always)]
fn move_ray(from: &RayPacket, lane: usize, to: &mut RayPacket, slot: usize) {
    to.origin.set_lane(slot, from.origin.lane(lane));
    to.direction.set_lane(slot, from.direction.lane(lane));
    to.near[slot] = from.near[lane];
    to.far[slot] = from.far[lane];
    to.time[slot] = from.time[lane];
    to.live = LaneMask::first(slot + 1);
}

#[inline(always)]
fn move_hit(from: &HitPacket, slot: usize, to: &mut HitPacket, lane: usize) {
    // Every field is named, so that a new one cannot be forgotten.
    let HitPacket {
        distance,
        position,
        normal,
        shading_normal,
        clearance,
        lit_position,
        color,
        opacity,
        material,
        interior,
        object,
        surface,
        part,
        finish,
        found,
        leaving,
        touching,
        sheet,
        translucent,
        mapped,
    } = to;
    let move_vector = |to: &mut Lanes3, from: &Lanes3| to.set_lane(lane, from.lane(slot));
    move_vector(position, &from.position);
    move_vector(normal, &from.normal);
    move_vector(shading_normal, &from.shading_normal);
    move_vector(lit_position, &from.lit_position);
    move_vector(color, &from.color);
    distance[lane] = from.distance[slot];
    clearance[lane] = from.clearance[slot];
    opacity[lane] = from.opacity[slot];
    material[lane] = from.material[slot];
    interior[lane] = from.interior[slot];
    surface[lane] = from.surface[slot];
    part[lane] = from.part[slot];
    object[lane] = from.object[slot];
    if from.mapped.contains(slot) {
        (finish[0][lane], finish[1][lane]) = (from.finish[0][slot], from.finish[1][slot]);
        *mapped |= LaneMask::only(lane);
    }
    *found |= LaneMask::only(lane);
    *leaving |= moved_bit(from.leaving, slot, lane);
    *touching |= moved_bit(from.touching, slot, lane);
    *translucent |= moved_bit(from.translucent, slot, lane);
    *sheet |= moved_bit(from.sheet, slot, lane);
}

#[inline(always)]
fn moved_bit(mask: LaneMask, from: usize, to: usize) -> LaneMask {
    LaneMask(u16::from(mask.contains(from)) << to)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A ray hits at its time, if that is even. Counts packets.
    struct EvenTimes(usize);

    impl Tracer for EvenTimes {
        fn closest(&mut self, rays: &[RayPacket], hits: &mut [HitPacket]) {
            self.0 += rays.len();
            for (ray, hit) in rays.iter().zip(hits) {
                let even = ray.live.lanes().filter(|&lane| ray.time[lane] % 2.0 == 0.0);
                hit.found = even.fold(LaneMask::NONE, |all, lane| all | LaneMask::only(lane));
                hit.distance = ray.time;
            }
        }

        fn occluded(&mut self, rays: &[RayPacket], blocked: &mut [LaneMask]) {
            let mut hits = vec![HitPacket::default(); rays.len()];
            self.closest(rays, &mut hits);
            blocked.iter_mut().zip(hits).for_each(|(lanes, hit)| *lanes = hit.found);
        }
    }

    #[test]
    fn every_ray_gets_its_own_answer_from_fewer_packets() {
        let masks = [0x0ff0, 0xffff, 0x0000, 0x8001, 0x7fff, 0x0f3c, 0x0004].map(LaneMask);
        let rays: [RayPacket; 7] = std::array::from_fn(|index| RayPacket {
            time: raytile_math::Lanes(std::array::from_fn(|lane| (index * LANES + lane) as f32)),
            live: masks[index],
            ..RayPacket::default()
        });
        let (mut tracer, mut compacted) = (EvenTimes(0), Compacted::default());
        let mut compactor = Compactor { tracer: &mut tracer, compacted: &mut compacted };
        let mut hits = [HitPacket { found: LaneMask::ALL, ..HitPacket::default() }; 7];
        let mut blocked = [LaneMask::ALL; 7];
        compactor.closest(&rays, &mut hits);
        compactor.occluded(&rays, &mut blocked);

        assert_eq!(tracer.0, 2 * 4);
        for ((ray, hit), blocked) in rays.iter().zip(&hits).zip(blocked) {
            assert_eq!([hit.found, blocked], [ray.live & LaneMask(0x5555); 2]);
            assert!(hit.found.lanes().all(|lane| hit.distance[lane] == ray.time[lane]));
        }
    }
}
