//! Pixel filters and shutter curves: the distributions that samples are warped to.

/// How samples are spread around a pixel's centre, on each axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// Evenly over the pixel.
    Box,
    /// A triangle, two pixels wide.
    Tent,
    /// The cubic B-spline, four pixels wide.
    BSpline,
    /// A Gaussian with σ = 0.5 pixels, cut off two pixels out.
    #[default]
    Gaussian,
}

/// How samples are spread over the shutter interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShutterCurve {
    /// Evenly.
    #[default]
    Box,
    /// A triangle that spans the interval.
    Tent,
    /// A cubic B-spline that spans the interval.
    BSpline,
}

impl Filter {
    /// Every filter, with its name in a scene file.
    pub const NAMED: [(&str, Self); 4] = [
        ("box", Self::Box),
        ("tent", Self::Tent),
        ("bspline", Self::BSpline),
        ("gaussian", Self::Gaussian),
    ];

    /// How many pixels from the centre a sample may lie.
    pub fn radius(self) -> f32 {
        match self {
            Self::Box => 0.5,
            Self::Tent => 1.0,
            Self::BSpline | Self::Gaussian => 2.0,
        }
    }
}

impl ShutterCurve {
    /// Every curve, with its name in a scene file.
    pub const NAMED: [(&str, Self); 3] =
        [("box", Self::Box), ("tent", Self::Tent), ("bspline", Self::BSpline)];

    /// The filter of the same shape.
    pub(crate) fn shape(self) -> Filter {
        match self {
            Self::Box => Filter::Box,
            Self::Tent => Filter::Tent,
            Self::BSpline => Filter::BSpline,
        }
    }
}
