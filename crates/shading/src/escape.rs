//! What the paths of `whitted` see where they leave the scene.

use raytile_math::{ColorPacket, LaneMask, RayPacket, Wide3, simd::*};

use crate::{
    Sky,
    direct::add_light,
    gloss::Targets,
    scatter::{Scatterer, Vertex},
    spread::{LOST_LOBE, WIDEST_LOST, ray_spread},
    warp::{mean, mis_weight},
};

impl Scatterer<'_> {
    /// Shows the background to the rays that hit nothing.
    #[inline(always)]
    pub(crate) fn escape<S: Simd>(
        &self,
        simd: S,
        vertex @ Vertex { ray, hit, path, .. }: &Vertex<'_>,
        weight: Wide3<S>,
        color: &mut ColorPacket,
    ) {
        let escaped = ray.live & !hit.found;
        // Mirrors and glass show the sky, if there is one.
        let bent = escaped & !path.unbent;
        let mut backdrop = escaped;
        if let Some(sky) = self.sky.filter(|_| bent.any()) {
            let mut aimed = LaneMask::NONE;
            if self.targets.is_some_and(Targets::has_sun) {
                aimed = bent & LaneMask::of(path.aim.density.load(simd).simd_gt(0.0));
            }
            let light = sky_light(simd, sky, vertex, [bent, aimed]);
            add_light(simd, &mut color.rgb, bent, weight.component_mul(light));
            backdrop &= !bent;
        }
        self.show_backdrop(ray, [backdrop, backdrop & path.see_through], weight, color);
    }

    /// In the second of the two sets of lanes, a transparent backdrop stays so.
    #[inline(always)]
    pub(crate) fn show_backdrop<S: Simd>(
        &self,
        ray: &RayPacket,
        [lanes, see_through]: [LaneMask; 2],
        weight: Wide3<S>,
        color: &mut ColorPacket,
    ) {
        if lanes.is_empty() {
            return;
        }
        let simd = weight.x.token();
        add_light(
            simd,
            &mut color.rgb,
            lanes,
            weight.component_mul(self.backdrop.color(simd, ray)),
        );
        if self.backdrop.alpha() == 0.0 {
            let alpha = color.alpha.load(simd);
            color.alpha =
                see_through.load(simd).select((alpha - mean(weight)).max(0.0), alpha).into();
        }
    }
}

/// The sky is blurred for these `lanes`, but for those that share its light with `aimed` rays.
#[inline(always)]
fn sky_light<S: Simd>(
    simd: S,
    sky: &Sky,
    vertex: &Vertex<'_>,
    [lanes, aimed]: [LaneMask; 2],
) -> Wide3<S> {
    let (direction, mut blur) = (vertex.ray.direction.load(simd), vertex.path.blur.load(simd));
    if sky.most_blur > 0.0 {
        let narrow = lanes & !aimed & LaneMask::of(blur.simd_lt(WIDEST_LOST));
        let spread = ray_spread(simd, &direction, &vertex.way(simd), narrow);
        // A rough lobe fans rays out too, which is no reason for more blur.
        blur = blur.max(blur.mul_add(-LOST_LOBE, spread).min(sky.most_blur));
    }
    let blur = aimed.load(simd).select(f32x16::splat(simd, 0.0), blur);
    let mut light = sky.radiance(direction, blur, lanes);
    if aimed.any() {
        let share = mis_weight(vertex.path.aim.density.load(simd), sky.density(direction, aimed));
        light.update(aimed.load(simd), light * share);
    }
    light
}
