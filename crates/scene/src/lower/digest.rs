//! Digests of particles as read, which stay the same when their file gains frames.

use raytile_model::Particles;
use twox_hash::XxHash3_128;

pub(super) fn of_particles(particles: &Particles) -> u128 {
    // No `..`, so that a new field cannot be forgotten.
    let Particles { offset, epoch, centers, radii, velocities, colors } = particles;
    let place = [offset.x, offset.y, offset.z, *epoch];
    let parts: [&[u8]; 5] = [
        bytemuck::cast_slice(&place),
        bytemuck::cast_slice(centers.as_flattened()),
        bytemuck::cast_slice(radii),
        bytemuck::cast_slice(velocities.as_deref().unwrap_or_default().as_flattened()),
        bytemuck::cast_slice(colors.as_deref().unwrap_or_default().as_flattened()),
    ];
    join(&parts.map(XxHash3_128::oneshot))
}

pub(super) fn join(digests: &[u128]) -> u128 {
    XxHash3_128::oneshot(bytemuck::cast_slice(digests))
}
