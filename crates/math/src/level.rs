//! The choice of instruction set at run time.

use std::{fmt, str::FromStr};

use fearless_simd::Level;

/// An instruction set that this processor has. Holding one is the proof.
///
/// All levels with fused multiply-add give the same bits.
#[derive(Clone, Copy, Debug)]
pub enum SimdLevel {
    /// AVX-512, as on Ice Lake, Zen 4 and later.
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    /// AVX2 with fused multiply-add.
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// Arm's Advanced SIMD.
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    /// What every processor of the architecture has.
    Baseline(Baseline),
}

/// The instruction set that every processor of the architecture has.
#[cfg(target_arch = "x86_64")]
pub type Baseline = fearless_simd::Sse2;
/// The instruction set that every processor of the architecture has.
#[cfg(target_arch = "aarch64")]
pub type Baseline = fearless_simd::Neon;
/// The instruction set that every processor of the architecture has.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub type Baseline = fearless_simd::Fallback;

/// The token of the [`Baseline`], for short vectors that need no dispatch.
#[inline(always)]
pub fn baseline() -> Baseline {
    #[cfg(target_arch = "x86_64")]
    return Level::baseline().as_sse2().expect("x86-64 has SSE2");
    #[cfg(target_arch = "aarch64")]
    return Level::baseline().as_neon().expect("AArch64 has NEON");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    return Baseline::new();
}

impl SimdLevel {
    /// The name of every level, on any processor.
    pub const NAMES: [&str; 4] = ["avx512", "avx2", "neon", "baseline"];

    /// The levels that this processor has, fastest first.
    pub fn available() -> Vec<Self> {
        let detected = Level::new();
        let levels = [
            #[cfg(target_arch = "x86_64")]
            detected.as_avx512().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            detected.as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            detected.as_neon().map(Self::Neon),
            Some(Self::Baseline(baseline())),
        ];
        levels.into_iter().flatten().collect()
    }

    /// The level that a kernel is running at. It is a constant there.
    #[inline(always)]
    pub fn of(simd: impl fearless_simd::Simd) -> Self {
        match simd.level() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(token) => Self::Avx512(token),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(token) => Self::Avx2(token),
            #[cfg(target_arch = "aarch64")]
            Level::Neon(token) => Self::Neon(token),
            _ => Self::Baseline(baseline()),
        }
    }

    /// The fastest level that this processor has.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// The name that `--simd` takes.
    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            Self::Baseline(_) => "baseline",
        }
    }

    /// Whether `mul_add` rounds once. Levels that differ in this may differ in pixels.
    #[inline(always)]
    pub fn has_fma(self) -> bool {
        cfg!(target_arch = "aarch64") || !matches!(self, Self::Baseline(_))
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for SimdLevel {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let levels = Self::available();
        levels.iter().copied().find(|level| level.name() == name).ok_or_else(|| {
            let names: Vec<&str> = levels.iter().map(|level| level.name()).collect();
            format!("this processor has no `{name}` level; it has {}", names.join(", "))
        })
    }
}

/// Runs an expression compiled for a [`SimdLevel`]: `dispatch!(level, simd => kernel(simd, data))`.
#[macro_export]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $body:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            $crate::SimdLevel::Avx512($simd) => $crate::dispatch!(@run $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::SimdLevel::Avx2($simd) => $crate::dispatch!(@run $simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::SimdLevel::Neon($simd) | $crate::SimdLevel::Baseline($simd) => {
                $crate::dispatch!(@run $simd, $body)
            }
            #[cfg(not(target_arch = "aarch64"))]
            $crate::SimdLevel::Baseline($simd) => $crate::dispatch!(@run $simd, $body),
        }
    };
    (@run $simd:ident, $body:expr) => {
        $crate::simd::Simd::vectorize($simd, #[inline(always)] || $body)
    };
}
