//! The bonds of a frame: those that its file lists, and those that distances imply.

use rayon::prelude::*;
use raytile_math::Vector;
use raytile_model::{Bonds, HalfBond};

use super::{
    frame::Frame, lattice::Lattice, looks::Kinds, neighbors, options::BondRule, spacing::OVERLAP,
};
use crate::table::Label;

/// Atoms are bonded if they are closer than the sum of their covalent radii and this, in ångströms.
const TOLERANCE: f32 = 0.4;
/// Particles of no element are bonded if they are closer than this many typical spacings.
const SPACINGS: f32 = 1.25;
/// The listed bonds of one parallel job.
const CHUNK: usize = 1 << 14;

/// The bonds between the particles that are kept, without a radius, and a note if their length had
/// to be guessed. `scale` is the file's [`spacing::scale`](super::spacing::scale).
pub(super) fn find(
    frame: &Frame,
    rule: BondRule,
    kinds: &Kinds,
    scale: f32,
) -> Result<(Bonds, Option<String>), String> {
    let lattice = &Lattice::of(frame.cell);
    let center = |particle: u32| Vector::from(frame.centers[particle as usize].map(f64::from));
    let add = |bonds: &mut Bonds, [a, b]: [u32; 2], vector: Vector| {
        if lattice.is_short(center(b) - center(a) - vector) {
            return bonds.pairs.push([a, b]);
        }
        let [first, second] =
            [a, b].map(|end| frame.velocities.get(end as usize).copied().unwrap_or_default());
        let velocity = [0, 1, 2].map(|axis| first[axis].midpoint(second[axis]));
        bonds.halves.extend([(a, 0.5), (b, -0.5)].map(|(particle, share)| HalfBond {
            particle,
            tip: (center(particle) + vector * share).cast().into(),
            velocity,
        }));
    };

    let listed = if rule == BondRule::Automatic { &frame.bonds[..] } else { &[] };
    let listed_jobs = listed.par_chunks(CHUNK).map(|pairs| {
        let mut bonds = Bonds::default();
        for &[a, b] in
            pairs.iter().filter(|pair| pair.iter().all(|&end| frame.is_kept(end as usize)))
        {
            add(&mut bonds, [a, b], lattice.shortest(center(b) - center(a)));
        }
        bonds
    });
    let (mut jobs, mut note): (Vec<Bonds>, _) = (listed_jobs.collect(), None);

    if listed.is_empty() || frame.has_unlisted_bonds {
        let length = match rule {
            BondRule::Within(length) => Some(length as f32),
            _ if frame.kinds.iter().any(|label| kinds.element(label).is_some()) => None,
            // To three digits, so that it can be typed.
            _ => format!("{:.2e}", SPACINGS * 2.0 * scale / OVERLAP).parse().ok(),
        };
        if let (BondRule::Automatic, Some(length)) = (rule, length) {
            note = Some(format!(
                "with no elements to go by, bonds join particles closer than {length}"
            ));
        }
        let angstrom = if frame.is_in_nanometres { 0.1 } else { 1.0 };
        let reach = |particle: usize| match length {
            _ if !frame.is_kept(particle) => None,
            Some(length) => Some(length / 2.0),
            None => Some(
                angstrom * (kinds.element(frame.labels.get(particle)?)?.radius() + TOLERANCE / 2.0),
            ),
        };
        let mut is_listed = vec![false; frame.centers.len()];
        listed.as_flattened().iter().for_each(|&end| is_listed[end as usize] = true);
        // Alternate locations are different guesses, which are not there together.
        let are_rivals = |pair: [u32; 2]| {
            let [a, b] =
                pair.map(|end| frame.alternates.get(end as usize).copied().unwrap_or(Label::BLANK));
            a != b && a != Label::BLANK && b != Label::BLANK
        };
        jobs.extend(neighbors::pairs(&frame.centers, reach, lattice, |bonds, pair, vector| {
            if !(pair.iter().all(|&end| is_listed[end as usize]) || are_rivals(pair)) {
                add(bonds, pair, vector);
            }
        })?);
    }

    let mut all = Bonds::default();
    all.pairs.reserve_exact(jobs.iter().map(|job| job.pairs.len()).sum());
    for job in jobs {
        all.pairs.extend(job.pairs);
        all.halves.extend(job.halves);
    }
    Ok((all, note))
}

/// Makes bonds refer to the particles' places once only the `kept` ones are left.
pub(super) fn renumber(bonds: &mut Bonds, kept: &[bool]) {
    let places = kept.iter().scan(0, |next: &mut u32, &is_kept| {
        Some(std::mem::replace(next, *next + u32::from(is_kept)))
    });
    let places: Vec<u32> = places.collect();
    let halves = bonds.halves.iter_mut().map(|half| &mut half.particle);
    bonds
        .pairs
        .as_flattened_mut()
        .iter_mut()
        .chain(halves)
        .for_each(|end| *end = places[*end as usize]);
}
