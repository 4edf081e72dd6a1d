//! Casts rays given in scene space, at every level, as both kinds of query.

use raytile_geometry::{BuildCache, Tracer, World};
use raytile_math::{HitPacket, LANES, LaneMask, Point, RayPacket, SimdLevel, Vector};
use raytile_model::{Locations, Object};

pub const SHUTTER: [f64; 2] = [0.0, 1.0];

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Point,
    pub direction: Vector,
    pub time: f64,
    pub far: f64,
}

impl Ray {
    pub fn new(origin: impl Into<Point>, direction: impl Into<Vector>) -> Self {
        Self {
            origin: origin.into(),
            direction: direction.into().normalize(),
            time: 0.5,
            far: f64::INFINITY,
        }
    }

    pub fn at(&self, distance: f64) -> Point {
        self.origin + self.direction * distance
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub distance: f64,
    pub normal: Vector,
    pub lit_position: Point,
    pub grey: f32,
    pub is_leaving: bool,
    pub is_sheet: bool,
}

pub struct Tester(pub World);

impl Tester {
    pub fn new(objects: &[Object]) -> Self {
        Self(World::build(objects, SHUTTER, &mut BuildCache::default()).unwrap())
    }

    /// The hits at each level. Checks that any-hit queries agree, and that fused levels and
    /// batches of other lengths do to the bit.
    pub fn cast(&self, rays: &[Ray]) -> Vec<Vec<Option<Hit>>> {
        let levels = SimdLevel::available();
        let all: Vec<Vec<_>> = levels.iter().map(|&level| self.cast_batch(level, rays)).collect();
        let in_pieces = rays.chunks(LANES + 5).flat_map(|batch| self.cast_batch(levels[0], batch));
        for ((ray, whole), piece) in rays.iter().zip(&all[0]).zip(in_pieces) {
            assert_eq!(*whole, piece, "{ray:?} depends on its batch");
        }
        for (level, hits) in levels.iter().zip(&all) {
            assert!(!level.has_fma() || *hits == all[0], "{level} differs from {}", levels[0]);
        }
        all
    }

    pub fn cast_batch(&self, level: SimdLevel, rays: &[Ray]) -> Vec<Option<Hit>> {
        let frame = self.0.frame();
        let pack = |rays: &[Ray]| {
            let mut packet =
                RayPacket { live: LaneMask::first(rays.len()), ..RayPacket::default() };
            packet.origin.x.fill(f32::NAN);
            for (lane, ray) in rays.iter().enumerate() {
                packet.origin.set_lane(lane, frame.point(ray.origin).cast::<f32>().into());
                packet.direction.set_lane(lane, ray.direction.cast::<f32>().into());
                packet.far[lane] = (ray.far * frame.scale) as f32;
                packet.time[lane] = (ray.time - 0.5) as f32;
            }
            packet
        };
        let batch: Vec<_> = rays.chunks(LANES).map(pack).collect();
        let (mut hits, mut blocked) =
            (vec![HitPacket::default(); batch.len()], vec![LaneMask::ALL; batch.len()]);
        let locations = &mut Locations::default();
        Tracer::new(&self.0, level).closest(&batch, &mut hits, locations);
        raytile_shading::paint(level, locations, &Default::default(), &mut hits);
        Tracer::new(&self.0, level).occluded(&batch, &mut blocked);
        assert_eq!(hits.iter().map(|hits| hits.found).collect::<Vec<_>>(), blocked);
        let hit = |index: usize| {
            let (hits, lane) = (&hits[index / LANES], index % LANES);
            hits.found.contains(lane).then(|| Hit {
                distance: f64::from(hits.distance[lane]) / frame.scale,
                normal: hits.normal.lane(lane).map(f64::from).into(),
                lit_position: frame.scene_point(hits.lit_position.lane(lane)),
                grey: hits.color.x[lane],
                is_leaving: hits.leaving.contains(lane),
                is_sheet: hits.sheet.contains(lane),
            })
        };
        (0..rays.len()).map(hit).collect()
    }

    /// Checks that every ray first meets a surface of this grey at this distance, or none.
    #[track_caller]
    pub fn expect(&self, rays: &[Ray], expected: impl Fn(&Ray) -> Option<(f64, f32)>) {
        for hits in self.cast(rays) {
            for (ray, hit) in rays.iter().zip(hits) {
                let agrees = match (hit, expected(ray)) {
                    (Some(hit), Some((distance, grey))) => {
                        (hit.distance - distance).abs() < 1e-4 && hit.grey == grey
                    }
                    (hit, expected) => hit.is_none() && expected.is_none(),
                };
                assert!(agrees, "{ray:?} found {hit:?}, not {:?}", expected(ray));
            }
        }
    }
}
