//! How a path has gone on since its last broad lobe, if that takes photons.

use raytile_math::{LaneMask, simd::*};

/// Later kinds have higher numbers.
const NONE: u32 = 0;
const STRAIGHT: u32 = 1;
/// Only through narrow lobes of glass, as the detour may.
const THROUGH: u32 = 2;
/// Only over narrow lobes, as photons may.
const MIRRORED: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct Trail<S: Simd> {
    pub kind: u32x16<S>,
    /// A bit for each reflection, from the first surface up. A scout starts with those of its beam,
    /// and clears them.
    pub route: u32x16<S>,
    /// The bit of the next surface.
    pub step: u32x16<S>,
}

impl<S: Simd> Trail<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let zero = u32x16::splat(simd, 0);
        Self { kind: zero + NONE, route: zero, step: zero }
    }

    /// Goes on over the `narrow` lobes, and starts anew at the `broad` ones.
    #[inline(always)]
    pub fn leaving(self, broad: LaneMask, narrow: LaneMask) -> Self {
        let (simd, none) = (self.kind.token(), Self::none(self.kind.token()));
        let (broad, kind) = (broad.load(simd), narrow.load(simd).select(self.kind, none.kind));
        Self {
            kind: broad.select(none.kind + STRAIGHT, kind),
            route: broad.select(none.route, self.route),
            step: broad.select(none.step + 1, self.step),
        }
    }

    /// Past narrow lobes, of which some are `transmitted`. The detour may go through `clear` ones.
    #[inline(always)]
    pub fn after(self, transmitted: LaneMask, clear: LaneMask) -> Self {
        let (simd, Self { kind, route, step }) = (self.kind.token(), self);
        let own = (transmitted & clear)
            .load(simd)
            .select(u32x16::splat(simd, THROUGH), u32x16::splat(simd, MIRRORED));
        Self {
            kind: kind.simd_eq(NONE).select(kind, kind.max(own)),
            route: transmitted.load(simd).select(route, route ^ step),
            step: step << 1,
        }
    }

    #[inline(always)]
    pub fn exists(&self) -> LaneMask {
        LaneMask::of(self.kind.simd_ne(NONE))
    }

    /// Those that photons may have come along.
    #[inline(always)]
    pub fn is_bent(&self) -> LaneMask {
        LaneMask::of(self.kind.simd_gt(STRAIGHT))
    }

    /// Those that the detour may have gone along.
    #[inline(always)]
    pub fn is_through(&self) -> LaneMask {
        LaneMask::of(self.kind.simd_eq(THROUGH))
    }

    /// The scouts that have kept to their routes so far.
    #[inline(always)]
    pub fn is_on_route(&self) -> LaneMask {
        self.exists() & LaneMask::of((self.route & (self.step - 1)).simd_eq(0))
    }

    /// Those that have to be reflected next.
    #[inline(always)]
    pub fn must_turn(&self) -> mask32x16<S> {
        (self.route & self.step).simd_ne(0)
    }
}
