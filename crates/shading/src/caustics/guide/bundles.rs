//! Divides photons into bundles that one beam fits.

use rayon::prelude::*;

use super::{
    beam::{Beam, NUMBERS},
    fit::{Fit, UNKNOWNS, some},
};
use crate::caustics::{parting::put_first, photon::Photon};

/// The fewest photons that are worth a fit.
const FEWEST: usize = 8;

/// Up to this many stay together unless halving them narrows their lobes by [`GREAT_GAIN`].
const FEW: usize = 48;
const GREAT_GAIN: f64 = 0.5;

/// Up to this many stay together if that gains less, and none is so many deviations astray.
const MANY: usize = 256;
const SMALL_GAIN: f64 = 0.1;
const ASTRAY: f64 = 4.0;

/// Halving by direction narrows even a single lobe, and the halves overlap. It has to gain this
/// much more than halving by place.
const HANDICAP: f64 = 0.9;

/// Fewer photons than this are not shared out among threads.
const PARALLEL_SIZE: usize = 1 << 10;

/// Makes beams on the current rayon pool.
pub(super) fn beams(mut photons: Vec<Photon>) -> Vec<Beam> {
    photons.par_sort_by_key(|photon| photon.way);
    let (mut ways, rare): (Vec<_>, Vec<_>) =
        photons.chunk_by_mut(|a, b| a.way == b.way).partition(|alike| alike.len() >= FEWEST);
    let mut rare = Vec::from_iter(rare.into_iter().flatten().map(|photon| *photon));
    rare.par_sort_by_key(|photon| photon.route);
    ways.extend(rare.chunk_by_mut(|a, b| a.route == b.route).filter(|alike| alike.len() >= FEWEST));
    let is_sound = |beam: &Beam| (0..NUMBERS).all(|row| beam.number(row).is_finite());
    ways.into_par_iter().flat_map_iter(divide_twice).filter(is_sound).collect()
}

/// A sliver of photons that is bundled with strangers would leave a dark crack. The earlier and the
/// later ones are spread alike, and hardly ever crack in the same place.
fn divide_twice(photons: &mut [Photon]) -> Vec<Beam> {
    if photons.len() <= 2 * FEW {
        return divide(photons);
    }
    divide_at(photons, photons.len() / 2)
}

/// Halves photons by place or by direction, whichever leaves the narrower lobes.
fn divide(photons: &mut [Photon]) -> Vec<Beam> {
    let whole = Fit::new(photons);
    if !whole.errors.sum().is_finite() {
        return Vec::new();
    }
    let (places, errors) = (whole.places.symmetric_eigen(), whole.errors.symmetric_eigen());
    let longest = places.eigenvectors.column(places.eigenvalues.imax());
    let widest = errors.eigenvectors.column(errors.eigenvalues.imax());
    let by_place = |photon: &Photon| whole.offset(photon).dot(&longest) < 0.0;
    let by_direction = |photon: &Photon| whole.error(photon).dot(&widest) < 0.0;
    let place = gain(&whole, photons, by_place);
    let direction = gain(&whole, photons, by_direction) - HANDICAP;

    let best = place.max(direction);
    let is_astray = |photon: &Photon| {
        let error = errors.eigenvectors.tr_mul(&whole.error(photon));
        error.component_div(&errors.eigenvalues).dot(&error) > ASTRAY * ASTRAY
    };
    if photons.len() <= FEW && best < GREAT_GAIN
        || photons.len() <= MANY && best < SMALL_GAIN && !photons.iter().any(is_astray)
    {
        return Vec::from_iter(whole.beam(photons));
    }
    let mut count = if direction > place {
        put_first(photons, by_direction)
    } else {
        put_first(photons, by_place)
    };
    if count.min(photons.len() - count) <= UNKNOWNS {
        count = photons.len() / 2;
    }
    divide_at(photons, count)
}

/// Divides the first `count` photons and the rest separately.
fn divide_at(photons: &mut [Photon], count: usize) -> Vec<Beam> {
    let (low, high) = photons.split_at_mut(count);
    let (mut low, high) = if count < PARALLEL_SIZE {
        (divide(low), divide(high))
    } else {
        rayon::join(|| divide(low), || divide(high))
    };
    low.extend(high);
    low
}

/// The logarithm of how many times smaller lobes become if a `test` parts some photons.
fn gain(whole: &Fit, photons: &[Photon], test: impl Fn(&Photon) -> bool) -> f64 {
    let mut some = Vec::from_iter(some(photons).copied());
    let count = put_first(&mut some, test);
    if count.min(some.len() - count) < FEWEST {
        return f64::NEG_INFINITY;
    }
    let size = |fit: &Fit| libm::log(fit.errors.determinant()) / 2.0;
    let sizes = |part: &[Photon]| part.len() as f64 * size(&Fit::new(part));
    size(whole) - (sizes(&some[..count]) + sizes(&some[count..])) / some.len() as f64
}
