//! Where all of a batch has hit one surface. If a source of light is in full view from there, or
//! wholly hidden, the batch needs no rays to it.

use raytile_math::{Beam, HitPacket, LaneMask, Wide3, nalgebra::Vector3, simd::*};
use raytile_model::{Shadow, Sightline};

/// A share of the coordinates that covers the rounding of a shadow ray.
const MARGIN: f32 = 16.0 * f32::EPSILON;

/// A site that is widened by this many of its own sizes each way has room for the rest of a cell.
const WIDENING: f32 = 3.5;

/// The shadows on wide sites, which the later batches of a cell are likely to be in. It keeps
/// nothing until a cell is started.
#[derive(Debug, Default)]
pub(crate) struct ShadowCache(Option<Vec<Option<Known>>>);

#[derive(Clone, Copy, Debug)]
struct Known {
    /// Its address, since a plug-in may lend one cache to several models.
    model: usize,
    site: Site,
    shadow: Shadow,
}

impl ShadowCache {
    pub fn start_cell(&mut self) {
        self.0.get_or_insert_default().clear();
    }

    /// The shadow of one of a `model`'s sources. It has to `ask` only in a new place, or near an edge.
    #[inline(always)]
    pub fn get(
        &mut self,
        model: &impl Sized,
        source: usize,
        site: &Site,
        mut ask: impl FnMut(&Site) -> Shadow,
    ) -> Shadow {
        let Some(all) = &mut self.0 else { return ask(site) };
        let model = std::ptr::from_ref(model).addr();
        if all.len() <= source {
            all.resize(source + 1, None);
        }
        all[source].take_if(|known| known.model != model || !known.site.holds(site));
        let known = all[source].get_or_insert_with(|| {
            let site = site.widened();
            Known { model, site, shadow: ask(&site) }
        });
        if known.shadow == Shadow::Unknown { ask(site) } else { known.shadow }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    surface: u32,
    /// The lowest and highest corner around the points that rays start from.
    corners: [[f32; 3]; 2],
}

impl Site {
    /// `None` unless all the hits are on the outside of one surface.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, hits: &[HitPacket]) -> Option<Self> {
        let (first, lane) = hits.iter().find_map(|hit| Some((hit, hit.found.lanes().next()?)))?;
        let (surface, start) =
            (first.surface[lane], Wide3::splat(simd, first.lit_position.lane(lane)));
        let (mut low, mut high) = (start, start);
        for hit in hits {
            let is_same = LaneMask::of(hit.surface.load(simd).simd_eq(surface));
            if (hit.found & (hit.leaving | !is_same)).any() {
                return None;
            }
            let mut point = hit.lit_position.load(simd);
            if hit.found != LaneMask::ALL {
                point = Wide3::select(hit.found.load(simd), point, start);
            }
            (low, high) = (low.inf(point), high.sup(point));
        }
        let low = [low.x.reduce_min(), low.y.reduce_min(), low.z.reduce_min()];
        Some(Self {
            surface,
            corners: [low, [high.x.reduce_max(), high.y.reduce_max(), high.z.reduce_max()]],
        })
    }

    /// To all points within `radius` of a `center`.
    pub fn toward_ball(&self, center @ [x, y, z]: [f32; 3], radius: f32) -> Sightline {
        let (start @ [low, high], margin) = (self.start(), MARGIN * magnitude(&[center]));
        let offsets = [high, low].map(|corner| [x - corner[0], y - corner[1], z - corner[2]]);
        let beam = Beam { start, direction: padded(offsets, radius + margin), length: 1.0 };
        Sightline { beam, surface: self.surface, target: (radius == 0.0).then_some([x, y, z, 1.0]) }
    }

    /// For some `length`, in all directions within `spread` of a `heading`.
    pub fn along(&self, heading @ [x, y, z]: [f32; 3], spread: f32, length: f32) -> Sightline {
        let beam =
            Beam { start: self.start(), direction: padded([heading; 2], spread + MARGIN), length };
        Sightline { beam, surface: self.surface, target: (spread == 0.0).then_some([x, y, z, 0.0]) }
    }

    fn widened(&self) -> Self {
        let [low, high] = self.corners.map(Vector3::from);
        let margin = (high - low) * WIDENING;
        Self { corners: [(low - margin).into(), (high + margin).into()], ..*self }
    }

    #[inline(always)]
    fn holds(&self, other: &Self) -> bool {
        let ([low, high], [own_low, own_high]) = (other.corners, self.corners);
        self.surface == other.surface
            && (0..3).all(|axis| own_low[axis] <= low[axis] && high[axis] <= own_high[axis])
    }

    fn start(&self) -> [[f32; 3]; 2] {
        padded(self.corners, MARGIN * magnitude(&self.corners))
    }
}

fn magnitude(points: &[[f32; 3]]) -> f32 {
    points.as_flattened().iter().map(|coordinate| coordinate.abs()).sum()
}

fn padded([low, high]: [[f32; 3]; 2], margin: f32) -> [[f32; 3]; 2] {
    [low.map(|side| side - margin), high.map(|side| side + margin)]
}
