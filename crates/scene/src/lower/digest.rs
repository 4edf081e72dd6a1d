//! Digests of particles as read, which stay the same when their file gains frames.

use std::fmt::Debug;

use raytile_model::{Bonds, Ellipsoid, HalfBond, Particles};
use twox_hash::XxHash3_128;

pub(super) fn of_particles(particles: &Particles) -> u128 {
    // No `..`, so that a new field cannot be forgotten.
    let Particles { offset, epoch, centers, radii, velocities, colors, ellipsoids, bonds } =
        particles;
    let place = [offset.x, offset.y, offset.z, *epoch];
    let parts: [&[u8]; 5] = [
        bytemuck::cast_slice(&place),
        bytemuck::cast_slice(centers.as_flattened()),
        bytemuck::cast_slice(radii),
        bytemuck::cast_slice(velocities.as_deref().unwrap_or_default().as_flattened()),
        bytemuck::cast_slice(colors.as_deref().unwrap_or_default().as_flattened()),
    ];
    let shapes = ellipsoids.as_deref().map(of_ellipsoids).unwrap_or_default();
    let sticks = bonds.as_ref().map(of_bonds).unwrap_or_default();
    join(&[join(&parts.map(XxHash3_128::oneshot)), shapes, sticks])
}

fn of_ellipsoids(ellipsoids: &[Ellipsoid]) -> u128 {
    let mut hasher = XxHash3_128::new();
    for Ellipsoid { shares, orientation } in ellipsoids {
        hasher.write(bytemuck::cast_slice(shares));
        hasher.write(bytemuck::cast_slice(orientation));
    }
    hasher.finish_128()
}

fn of_bonds(Bonds { radius, pairs, halves }: &Bonds) -> u128 {
    let mut hasher = XxHash3_128::with_seed(radius.to_bits().into());
    for &HalfBond { particle, tip, velocity } in halves {
        hasher.write(&particle.to_le_bytes());
        hasher.write(bytemuck::cast_slice([tip, velocity].as_flattened()));
    }
    join(&[hasher.finish_128(), XxHash3_128::oneshot(bytemuck::cast_slice(pairs.as_flattened()))])
}

/// For a small value, all of which shows when it is printed.
pub(super) fn of_text(value: &impl Debug) -> u128 {
    XxHash3_128::oneshot(format!("{value:?}").as_bytes())
}

pub(super) fn join(digests: &[u128]) -> u128 {
    XxHash3_128::oneshot(bytemuck::cast_slice(digests))
}
