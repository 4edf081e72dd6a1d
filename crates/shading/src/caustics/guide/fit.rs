//! Fits a beam to photons, by least squares.

use std::f64::consts::PI;

use raytile_math::nalgebra::{
    Matrix2, Matrix2x3, Matrix2x4, Matrix3, Matrix4, Vector2, Vector3, Vector4,
};

use super::beam::{Beam, FULLNESS};
use crate::caustics::photon::Photon;

/// A few photons tell well enough how many lie.
const ENOUGH: usize = 64;

/// A lobe's radius, in standard deviations. The rim of an even disc is at two.
const WIDTH: f64 = 1.9;

/// A beam reaches this many times as far as its farthest photon.
const REACH: f64 = 2.0;

/// The variance that it has off a flat surface, as a share of that along it.
const THICKNESS: f64 = 0.01;

/// No lobe is narrower than this, which is well above the rounding of a direction.
const LEAST_SLOPE: f64 = 1e-5;

/// A photon's slopes are taken as if its cosine to the axis were at least this.
const ASKEW: f64 = 0.2;

/// Light passes by if it stays at a place for less than this share of the shutter.
const LINGERING: f64 = 0.6;

/// How many numbers are fitted to each slope on a surface.
pub(super) const UNKNOWNS: usize = 4;

/// The slopes of photons, as a linear function of their places and times.
pub(super) struct Fit {
    center: Vector4<f64>,
    axis: Vector3<f64>,
    across: Matrix2x3<f64>,
    vergence: f64,
    slopes: Vector2<f64>,
    gradients: Matrix2x4<f64>,
    /// The covariances of their places, and of their slopes' errors.
    pub places: Matrix3<f64>,
    pub errors: Matrix2<f64>,
    /// That of their places and times with their times.
    timing: Vector4<f64>,
}

/// Those that stand for all.
pub(super) fn some(photons: &[Photon]) -> impl ExactSizeIterator<Item = &Photon> + Clone {
    photons.iter().step_by((photons.len() / ENOUGH).max(1))
}

impl Fit {
    /// It takes more than [`UNKNOWNS`] photons.
    pub fn new(photons: &[Photon]) -> Self {
        let count = some(photons).len() as f64;
        let center = some(photons).map(event).sum::<Vector4<f64>>() / count;
        let axis = some(photons).map(|it| it.toward.cast()).sum::<Vector3<f64>>().normalize();
        let side = axis.cross(&Vector3::ith(axis.iamin(), 1.0)).normalize();
        let across = Matrix2x3::from_rows(&[side.transpose(), axis.cross(&side).transpose()]);
        let (vergence, slopes, gradients, places, errors, timing) = Default::default();
        let mut fit =
            Self { center, axis, across, vergence, slopes, gradients, places, errors, timing };
        fit.vergence = fit.find_vergence(photons);

        let (mut slopes, mut mixed, mut events) =
            (Vector2::zeros(), Matrix2x4::zeros(), Matrix4::zeros());
        for photon in some(photons) {
            let (offset, own) = (event(photon) - center, fit.error(photon));
            slopes += own;
            mixed += own * offset.transpose();
            events += offset * offset.transpose();
            fit.errors += own * own.transpose();
        }
        (fit.slopes, mixed, events) = (slopes / count, mixed / count, events / count);
        fit.timing = events.column(3).into();
        let rounding = f64::from(f32::EPSILON).powi(2) * center.xyz().norm_squared();
        fit.places = thickened(events.fixed_resize(0.0), 1e-6) + Matrix3::identity() * rounding;
        events.fixed_view_mut::<3, 3>(0, 0).copy_from(&fit.places);
        // Any variance will do for times that are all the same.
        events.m44 = if events.m44 > 0.0 { events.m44 * (1.0 + 1e-6) } else { 1.0 };
        fit.gradients = mixed * events.try_inverse().unwrap_or_default();
        let explained = fit.slopes * fit.slopes.transpose() + fit.gradients * mixed.transpose();
        let errors = fit.errors / count - explained;
        let least = Matrix2::identity() * (1e-3 * errors.trace() + LEAST_SLOPE * LEAST_SLOPE);
        // Other photons lie farther from a fit than those that it was made for.
        fit.errors = (errors + least) * ((count + UNKNOWNS as f64) / (count - UNKNOWNS as f64));
        fit
    }

    /// With it, the slopes of light from one point are linear on a slanting surface too.
    fn find_vergence(&self, photons: &[Photon]) -> f64 {
        let (mut product, mut square, mut depth) = (0.0, f64::MIN_POSITIVE, f64::MIN_POSITIVE);
        for photon in some(photons) {
            let (offset, slopes) = (self.offset(photon), self.error(photon));
            let height = offset.dot(&self.axis);
            let aside = self.across * offset - slopes * height;
            (product, square) = (product - aside.dot(&slopes), square + aside.norm_squared());
            depth = depth.max(height.abs());
        }
        (product / square).min(0.5 / depth).max(-0.5 / depth)
    }

    pub fn offset(&self, photon: &Photon) -> Vector3<f64> {
        photon.position.cast() - self.center.xyz()
    }

    /// How far a photon's slopes are from the fitted ones.
    pub fn error(&self, photon: &Photon) -> Vector2<f64> {
        let (toward, offset) = (photon.toward.cast::<f64>(), self.offset(photon));
        let scale = 1.0 - self.vergence * offset.dot(&self.axis);
        self.across * toward * (scale / toward.dot(&self.axis).max(ASKEW))
            - (self.slopes + self.gradients * (event(photon) - self.center))
    }

    /// If their light passes by, this takes an event's offset to how many deviations it is late.
    /// With it, the share of the shutter for which a place is lit.
    fn passing(&self, whitening: Matrix3<f64>, photons: &[Photon]) -> (Vector4<f64>, f64) {
        let moments = some(photons).filter_map(|photon| photon.moment.map(f64::from));
        let (count, explained) = (some(photons).len() as f64, whitening * self.timing.xyz());
        let (mean, square) =
            (moments.clone().sum::<f64>() / count, moments.map(|it| it * it).sum::<f64>() / count);
        let left = (self.timing.w - explained.norm_squared()) * count / (count - UNKNOWNS as f64);
        let share = (12.0 * (square - mean * mean) * left / self.timing.w).sqrt();
        if share > 0.0 && share < LINGERING {
            return ((-whitening.tr_mul(&explained)).push(1.0) / left.sqrt(), share);
        }
        (Vector4::zeros(), 1.0)
    }

    /// `None` if the photons fill no area.
    pub fn beam(&self, photons: &[Photon]) -> Option<Beam> {
        let places = thickened(self.places, THICKNESS);
        let whitening = places.cholesky()?.l().try_inverse()?;
        let distances = photons.iter().map(|photon| (whitening * self.offset(photon)).norm());
        let (passing, share) = self.passing(whitening, photons);
        let distances = distances
            .zip(photons)
            .map(|(distance, photon)| distance.hypot(passing.dot(&(event(photon) - self.center))));
        let reach = distances.fold(2.0, f64::max) * REACH;
        let variances = places.symmetric_eigenvalues();
        let area = PI * (variances.product() / variances.min()).sqrt() * reach * reach;
        let power: f32 = photons.iter().map(|photon| photon.power.mean()).sum();
        let chance: f32 = photons.iter().map(|photon| photon.chance).sum();

        let errors = self.errors.symmetric_eigen();
        let sharpness = errors.eigenvalues.map(|variance| (variance.sqrt() * WIDTH).recip());
        let turn = errors.eigenvectors.transpose();
        let to_radii = Matrix2::from_diagonal(&sharpness) * turn;
        let gradients = to_radii * self.gradients;
        Some(Beam {
            center: self.center.xyz().cast().into(),
            reach: (places.diagonal().map(f64::sqrt) * reach).cast().into(),
            extent: (whitening / reach).transpose().cast().into(),
            passing: (
                (passing.xyz() / reach).cast().into(),
                [1.0, -self.center.w].map(|factor| (factor * passing.w / reach) as f32),
            ),
            light: power / (area * share * FULLNESS) as f32,
            route: photons[0].route,
            // Few samples meet a flash, and many photons do.
            rarity: photons.len() as f32 / chance * (share / LINGERING).min(1.0).powi(2) as f32,
            axis: self.axis.cast().into(),
            vergence: self.vergence as f32,
            across: (turn * self.across).transpose().cast().into(),
            sharpness: sharpness.cast().into(),
            slopes: (to_radii * self.slopes - gradients.column(3) * self.center.w).cast().into(),
            drift: gradients.column(3).into_owned().cast().into(),
            gradients: gradients.fixed_columns::<3>(0).transpose().cast().into(),
        })
    }
}

/// Where and when a photon has landed.
fn event(photon: &Photon) -> Vector4<f64> {
    photon.position.push(photon.time).cast()
}

/// A covariance with some `share` of its whole variance added in every direction.
fn thickened(places: Matrix3<f64>, share: f64) -> Matrix3<f64> {
    places + Matrix3::identity() * (share * places.trace())
}
