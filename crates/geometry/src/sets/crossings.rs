//! All the crossings of a packet with a mesh, to be read nearest first.

use raytile_math::{LANES, LaneMask, Lanes, simd::*};

use super::{Crossing, Hits};
use crate::{
    bvh::{NO_PRIMITIVE, PACKETS, WIDTH},
    memory::Pool,
};

/// At most one crossing of each ray.
#[derive(Clone, Copy)]
struct Row {
    /// Infinite where there is none.
    distance: Lanes<f32>,
    /// The slot, and in the lowest bit whether the triangle is seen clockwise.
    code: Lanes<u32>,
    primitive: Lanes<u32>,
}

const EMPTY: Row = Row {
    distance: Lanes::splat(f32::INFINITY),
    code: Lanes::splat(0),
    primitive: Lanes::splat(NO_PRIMITIVE),
};

#[derive(Default)]
pub struct Crossings {
    rows: Vec<Row>,
    /// For each ray, the first row above all its crossings.
    heights: Lanes<u32>,
    /// The sum of the windings of each ray's crossings, in two's complement.
    windings: Lanes<u32>,
    /// Whether a crossing may be offered twice.
    has_repeats: bool,
}

thread_local! {
    /// A list for each packet of a batch.
    pub static CROSSINGS: Pool<[Crossings; PACKETS]> = const { Pool::new() };
}

impl Crossings {
    #[inline(always)]
    pub(super) fn clear(&mut self, has_repeats: bool) {
        self.rows.clear();
        (self.heights, self.windings) = Default::default();
        self.has_repeats = has_repeats;
    }

    /// Adds the crossings of a packet with one triangle.
    #[inline(always)]
    pub(super) fn add_packet<S: Simd>(
        &mut self,
        crossing: &Crossing<S>,
        slot: u32,
        primitive: u32,
    ) {
        let (simd, mut is_new) = (crossing.distance.token(), crossing.is_found);
        if !is_new.any_true() {
            return;
        }
        if self.has_repeats {
            for row in &self.rows {
                is_new &= row.primitive.load(simd).simd_ne(primitive);
            }
        }
        let number = |value: u32| u32x16::splat(simd, value);
        let code = crossing.is_clockwise.select(number(2 * slot + 1), number(2 * slot));
        self.rows.push(Row {
            distance: is_new.select(crossing.distance, EMPTY.distance.load(simd)).into(),
            code: code.into(),
            primitive: is_new.select(number(primitive), number(NO_PRIMITIVE)).into(),
        });
        let (heights, windings) = (self.heights.load(simd), self.windings.load(simd));
        self.heights = is_new.select(number(self.rows.len() as u32), heights).into();
        self.windings = is_new.select(windings + winding(code), windings).into();
    }

    /// Adds the crossings of one ray with a leaf.
    #[inline(always)]
    pub(super) fn add_leaf<S: Simd>(
        &mut self,
        lane: usize,
        crossing: &Crossing<S>,
        leaf: usize,
        primitives: &Lanes<u32>,
    ) {
        let (lane, clockwise) = (lane % LANES, LaneMask::of(crossing.is_clockwise));
        for column in LaneMask::of(crossing.is_found).lanes() {
            let (height, primitive) = (self.heights[lane] as usize, primitives[column]);
            let is_known = |row: &Row| row.primitive[lane] == primitive;
            if self.has_repeats && self.rows[..height].iter().any(is_known) {
                continue;
            }
            if height == self.rows.len() {
                self.rows.push(EMPTY);
            }
            let (row, turn) = (&mut self.rows[height], u32::from(clockwise.contains(column)));
            row.distance[lane] = crossing.distance[column];
            row.code[lane] = 2 * (leaf * WIDTH + column) as u32 + turn;
            row.primitive[lane] = primitive;
            self.heights[lane] += 1;
            self.windings[lane] = self.windings[lane].wrapping_add(2 * turn).wrapping_sub(1);
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// How often the mesh winds around each ray's start.
    #[inline(always)]
    pub(super) fn windings<S: Simd>(&self, simd: S) -> u32x16<S> {
        self.windings.load(simd)
    }

    #[inline(always)]
    pub(super) fn read<S: Simd>(&self, simd: S) -> Reader<'_, S> {
        Reader {
            rows: &self.rows,
            distance: f32x16::splat(simd, f32::MIN),
            code: u32x16::splat(simd, 0),
        }
    }
}

/// Stands at a crossing of each ray.
pub(super) struct Reader<'a, S: Simd> {
    rows: &'a [Row],
    distance: f32x16<S>,
    code: u32x16<S>,
}

impl<S: Simd> Reader<'_, S> {
    /// Each ray's next crossing, with its winding. The distance is infinite where there is none.
    #[inline(always)]
    pub fn advance(&mut self) -> (Hits<S>, u32x16<S>) {
        let (simd, last) = (self.code.token(), (self.distance, self.code));
        let (mut distance, mut code) = (EMPTY.distance.load(simd), EMPTY.code.load(simd));
        for row in self.rows {
            let own = (row.distance.load(simd), row.code.load(simd));
            let wins = precedes(last, own) & precedes(own, (distance, code));
            (distance, code) = (wins.select(own.0, distance), wins.select(own.1, code));
        }
        (self.distance, self.code) = (distance, code);
        (Hits { distance, slot: code >> 1 }, winding(code))
    }
}

/// Orders crossings by their distances, and then by their codes.
#[inline(always)]
fn precedes<S: Simd>(a: (f32x16<S>, u32x16<S>), b: (f32x16<S>, u32x16<S>)) -> mask32x16<S> {
    a.0.simd_lt(b.0) | (a.0.simd_eq(b.0) & a.1.simd_lt(b.1))
}

/// 1 or −1.
#[inline(always)]
fn winding<S: Simd>(code: u32x16<S>) -> u32x16<S> {
    ((code & 1) << 1) - 1
}
