//! Settles for all the rays of a sightline that none is blocked, or that all are.

use raytile_math::{LaneMask, RayPacket, SimdLevel, Wide3, dispatch, simd::*};
use raytile_model::{Shadow, Sightline};

use crate::{
    World,
    batch::Candidate,
    body::{Kind, Leaf},
    cull::Culler,
    rays::{BareRays, HORIZON},
    shapes::Window,
};

/// Among more objects than this, one seldom hides a light by itself.
const MOST_TRIED: u32 = 3;

impl World {
    /// What the objects near a sightline say about its rays.
    pub fn shadow(&self, level: SimdLevel, sightline: &Sightline) -> Shadow {
        let own = self.owner(sightline.surface).0.leaves.with(sightline.surface);
        if !matches!(own.kind, Kind::Convex(_) | Kind::Plane(_) | Kind::Triangle(_)) {
            return Shadow::Unknown;
        }
        let (mut shadow, mut tried) = (Shadow::None, 0);
        self.layers().all(|layer| {
            dispatch!(level, simd => {
                Culler::new(self, layer).visit(simd, &sightline.beam, &mut |met: Candidate| {
                    // Rays that leave a convex shape never come back to it, nor to what it holds.
                    if met.node.holders(&layer.leaves).any(|leaf| std::ptr::eq(leaf, own)) {
                        return true;
                    }
                    let leaf = met.node.leaf(&layer.leaves);
                    let is_hidden = leaf.is_some_and(|leaf| hides(simd, leaf, sightline));
                    (shadow, tried) = (if is_hidden { Shadow::Full } else { Shadow::Unknown }, tried + 1);
                    !is_hidden && sightline.target.is_some() && tried < MOST_TRIED
                })
            })
        });
        shadow
    }
}

/// Whether a leaf is a convex solid at rest that hides the target from all the corners of the box
/// where the rays start. Such a shadow is convex too, so it holds the whole box.
#[simd]
fn hides<S: Simd>(simd: S, leaf: &Leaf, sightline: &Sightline) -> bool {
    let (Kind::Convex(convex), None, Some([x, y, z, w])) =
        (&leaf.kind, leaf.velocity, sightline.target)
    else {
        return false;
    };
    let [low, high] = sightline.beam.start.map(|corner| Wide3::splat(simd, corner));
    let origin = Wide3 {
        x: LaneMask(0x5555).load(simd).select(low.x, high.x),
        y: LaneMask(0x3333).load(simd).select(low.y, high.y),
        z: LaneMask(0x0f0f).load(simd).select(low.z, high.z),
    };
    let way = Wide3::splat(simd, [x, y, z]) - origin * w;
    let (near, far) = (f32x16::splat(simd, 0.0), (way.length() / w).min(HORIZON));
    let packet = RayPacket {
        origin: origin.into(),
        direction: way.normalize().into(),
        ..RayPacket::default()
    };
    let rays = &BareRays::load(simd, &packet).prepare();
    let span = convex.span(rays, origin, &Window::new([near, far], LaneMask::ALL));
    let (entry, exit) = (span.entry.distance, span.exit.distance);
    (near.simd_lt(entry) & entry.simd_lt(exit) & exit.simd_lt(far)).all_true()
}
