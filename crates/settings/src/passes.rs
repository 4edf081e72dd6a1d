//! What a picture can hold beside its colour.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A measurement of what each pixel shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Pass {
    /// The distance along the view direction, at the pixel's centre and mid-shutter.
    Depth,
    /// There, the top-level object's index from 1.
    Object,
    /// The shading normal in the scene's axes, filtered like the colour.
    Normal,
    /// The surface's colour, filtered like the colour.
    Albedo,
}

impl Pass {
    /// Every pass.
    pub const ALL: [Self; 4] = [Self::Depth, Self::Object, Self::Normal, Self::Albedo];

    /// The pass's name in a scene.
    pub fn name(self) -> &'static str {
        ["depth", "object", "normal", "albedo"][self as usize]
    }

    /// The names of its channels in OpenEXR.
    pub fn channels(self) -> &'static [&'static str] {
        match self {
            Self::Depth => &["Z"],
            Self::Object => &["id"],
            Self::Normal => &["normal.X", "normal.Y", "normal.Z"],
            Self::Albedo => &["albedo.R", "albedo.G", "albedo.B"],
        }
    }
}

/// A set of passes, written as a list.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(inline))]
#[serde(from = "Vec<Pass>", into = "Vec<Pass>")]
pub struct Passes(u8);

impl Passes {
    /// The colour alone.
    pub const NONE: Self = Self(0);
    /// The passes that guide a denoiser.
    pub const GUIDES: Self = Self(1 << Pass::Normal as u8 | 1 << Pass::Albedo as u8);

    /// Whether there is none.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Whether `pass` is one of them.
    pub fn contains(self, pass: Pass) -> bool {
        self.0 >> pass as u8 & 1 == 1
    }

    /// Whether all of `others` are among them.
    pub fn includes(self, others: Self) -> bool {
        self.union(others) == self
    }

    /// These and `others`.
    #[must_use]
    pub fn union(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    /// The passes, in the order of [`Pass::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Pass> {
        Pass::ALL.into_iter().filter(move |&pass| self.contains(pass))
    }
}

impl FromIterator<Pass> for Passes {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> Self {
        Self(passes.into_iter().fold(0, |bits, pass| bits | 1 << pass as u8))
    }
}

impl From<Vec<Pass>> for Passes {
    fn from(passes: Vec<Pass>) -> Self {
        passes.into_iter().collect()
    }
}

impl From<Passes> for Vec<Pass> {
    fn from(passes: Passes) -> Self {
        passes.iter().collect()
    }
}

/// The names, as the command takes them.
impl fmt::Display for Passes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.iter().map(Pass::name).collect::<Vec<_>>().join(","))
    }
}

impl fmt::Debug for Passes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}
