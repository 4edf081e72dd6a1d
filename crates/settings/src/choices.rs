//! Settings whose value is one of a few names. Their comments go into the JSON Schema.

macro_rules! choices {
    ($(#[$doc:meta] $type:ident { $($(#[$meta:meta])+ $variant:ident = $name:literal,)+ })+) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        pub enum $type {
            $($(#[$meta])+ #[serde(rename = $name)] $variant,)+
        }

        impl $type {
            /// Every value's name in a scene.
            pub const NAMES: [&str; [$($name),+].len()] = [$($name),+];
            /// Every value.
            pub const ALL: [Self; Self::NAMES.len()] = [$(Self::$variant),+];

            /// The value's name in a scene.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            /// The value that has this name.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.into_iter().find(|value| value.name() == name)
            }
        }
    )+};
}

choices! {
    /// How integer formats store light.
    Encoding {
        /// Through the sRGB curve.
        #[default] Srgb = "srgb",
        /// As it is, untagged.
        Linear = "linear",
    }

    /// How samples are spread around a pixel's centre.
    Filter {
        /// Evenly over one pixel.
        Box = "box",
        /// By a tent two pixels wide.
        Tent = "tent",
        /// By the cubic B-spline, four pixels wide.
        BSpline = "bspline",
        /// By a Gaussian of σ 0.5, cut off two pixels out.
        #[default] Gaussian = "gaussian",
    }

    /// How time is weighted across the shutter's interval.
    ShutterCurve {
        /// Evenly.
        #[default] Box = "box",
        /// Rising straight to the middle, then falling.
        Tent = "tent",
        /// By the cubic B-spline.
        BSpline = "bspline",
    }

    /// How rays leave a built-in camera.
    Projection {
        /// From one point.
        #[default] Perspective = "perspective",
        /// In parallel, from a plane.
        Orthographic = "orthographic",
    }

    /// A built-in antialiasing strategy.
    StrategyKind {
        /// One sample, at the pixel's centre.
        None = "none",
        /// Points that neighbouring pixels share.
        Supersample = "supersample",
        /// Shared points, and more wherever they differ.
        Adaptive = "adaptive",
        /// A regular grid.
        Grid = "grid",
        /// Independent random points.
        Random = "random",
        /// A random point in each square of a grid.
        Jitter = "jitter",
        /// Jittered points that are also stratified along each axis.
        MultiJitter = "multi-jitter",
        /// Scrambled Sobol points.
        Sobol = "sobol",
        /// Sobol points, until the pixel is clean.
        #[default] Auto = "auto",
    }

    /// The colours that stand for rising values.
    ColorMap {
        /// From purple through teal to yellow, evenly lighter.
        #[default] Viridis = "viridis",
        /// From blue through magenta to yellow, evenly lighter.
        Plasma = "plasma",
        /// From black through red to yellow, evenly lighter.
        Inferno = "inferno",
        /// From black through purple to cream, evenly lighter.
        Magma = "magma",
        /// From blue to yellow, and alike to those who confuse red and green.
        Cividis = "cividis",
        /// A smooth rainbow.
        Turbo = "turbo",
        /// From black to white.
        Grey = "grey",
        /// Diverging: from blue through white to red.
        BlueRed = "blue-red",
        /// Diverging: from purple through white to orange.
        PurpleOrange = "purple-orange",
    }

    /// What moves particles while the shutter is open.
    Motion {
        /// The file's velocities.
        #[default] Velocity = "velocity",
        /// A straight line to each particle's place in the next frame.
        Frames = "frames",
    }

    /// A built-in lighting model.
    LightingKind {
        /// Each surface's own colour, unlit.
        Ambient = "ambient",
        /// Matte surfaces, each shaded by the light that it faces most.
        Brightest = "brightest",
        /// Matte surfaces, lit by every light.
        Diffuse = "diffuse",
        /// Highlights, mirrors and glass as well.
        #[default] Whitted = "whitted",
        /// Path tracing: light bounces, and glowing surfaces light others.
        Path = "path",
    }
}

impl Filter {
    /// How many pixels from the centre a sample may lie.
    pub fn radius(self) -> f32 {
        match self {
            Self::Box => 0.5,
            Self::Tent => 1.0,
            Self::BSpline | Self::Gaussian => 2.0,
        }
    }
}
