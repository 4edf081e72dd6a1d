//! What a caller says of particles.

use std::collections::BTreeMap;

use raytile_math::Rgb;
use raytile_settings::ColorMap;

/// Which particles to show, and how. Lengths are in the file's units.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParticleOptions {
    /// The radius, where the file has none. By default it suits the particles' spacing.
    pub radius: Option<f64>,
    /// A factor for every radius.
    pub radius_scale: Option<f64>,
    /// A column to colour by.
    pub color_by: Option<String>,
    /// The values of `color_by` at the ends of the colour map; by default the extremes of all frames.
    pub color_range: Option<[f64; 2]>,
    /// The colours for `color_by`.
    pub color_map: ColorMap,
    /// Looks by element, name or type number.
    pub kinds: BTreeMap<String, KindLook>,
    /// A condition for the particles to keep.
    pub selection: Option<String>,
    /// Which particles to join.
    pub bonds: Option<BondRule>,
    /// The radius of bonds. By default it suits the particles.
    pub bond_radius: Option<f64>,
    /// Whether to give the simulation's box.
    pub cell: bool,
    /// Whether to say what the colours mean.
    pub legend: bool,
    /// The time in which particles move to their places in the next frame, if they are to do so.
    pub frame_time: Option<f64>,
}

/// Which particles to join.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BondRule {
    /// Those that the file joins, or else that covalent radii or the spacing imply.
    Automatic,
    /// All that are closer than this.
    Within(f64),
}

/// What is given of the look of one kind of particle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct KindLook {
    /// Its linear colour.
    pub color: Option<Rgb>,
    /// Its radius.
    pub radius: Option<f64>,
}

/// The options that decide what is read and surveyed of each frame.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Query {
    pub color_by: Option<String>,
    pub selection: Option<String>,
    pub has_aliases: bool,
    pub has_bonds: bool,
    pub has_radius: bool,
    pub lists_kinds: bool,
}

impl From<&ParticleOptions> for Query {
    fn from(options: &ParticleOptions) -> Self {
        Self {
            color_by: options.color_by.clone(),
            selection: options.selection.clone(),
            has_aliases: !options.kinds.is_empty(),
            has_bonds: options.bonds.is_some(),
            has_radius: options.radius.is_some(),
            lists_kinds: options.legend,
        }
    }
}
