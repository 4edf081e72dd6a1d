//! The pictures that a render makes of a scene, each better than the last.

use std::iter;

use raytile::{
    Scene,
    choices::{DEFAULT_AUTO_SPP, DEFAULT_SPP, LightingKind, StrategyKind},
    scene::{Options, Sampling},
};
use serde::{Deserialize, Serialize};

/// Each refinement has this many times the samples of the last, and so half its noise. Together they
/// cost at most a third of the picture itself.
const GROWTH: u32 = 4;

/// A second strategy, to compare with the scene's own.
#[derive(Deserialize)]
pub(crate) struct Rival {
    aa: String,
    spp: Option<u32>,
}

impl Rival {
    pub fn sampling(self, own: &Sampling) -> Sampling {
        let is_same = own.aa.as_ref() == Some(&self.aa);
        let options = if is_same { own.options.clone() } else { Options::default() };
        Sampling { aa: Some(self.aa), spp: self.spp, options, ..own.clone() }
    }
}

/// What a pass is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Purpose {
    /// One ray a pixel.
    Draft,
    /// A step between the draft and a path-traced picture.
    Refinement { spp: u32 },
    /// The picture that the command line makes.
    Own,
    /// The same by a [`Rival`].
    Rival,
}

/// The passes of a render, in order.
pub(crate) fn plan(scene: &Scene, rival: Option<Sampling>) -> Vec<(Purpose, Sampling)> {
    let has_draft = raytile::strategy_name(scene) != StrategyKind::None.name();
    let draft = has_draft.then(|| (Purpose::Draft, draft(scene)));
    let refinements = iter::successors(Some(GROWTH), |spp| spp.checked_mul(GROWTH))
        .take_while(|&spp| spp <= samples_to_refine(scene) / GROWTH)
        .map(|spp| {
            let sampling = Sampling { spp: Some(spp), ..stand_in(scene, StrategyKind::Sobol) };
            (Purpose::Refinement { spp }, sampling)
        });
    let last = [Some((Purpose::Own, scene.sampling.clone())), rival.map(|it| (Purpose::Rival, it))];
    draft.into_iter().chain(refinements).chain(last.into_iter().flatten()).collect()
}

/// The scene's sampling, cut down to one ray a pixel.
pub(crate) fn draft(scene: &Scene) -> Sampling {
    stand_in(scene, StrategyKind::None)
}

fn stand_in(scene: &Scene, strategy: StrategyKind) -> Sampling {
    let (aa, options) = (Some(strategy.name().into()), Options::default());
    Sampling { aa, options, heat_map: false, ..scene.sampling.clone() }
}

/// About how many samples a pixel of a path-traced picture takes. Any other is clean from its draft on.
fn samples_to_refine(scene: &Scene) -> u32 {
    if raytile::lighting_name(scene) != LightingKind::Path.name() || scene.sampling.heat_map {
        return 0;
    }
    match StrategyKind::from_name(raytile::strategy_name(scene)) {
        None | Some(StrategyKind::None | StrategyKind::Supersample | StrategyKind::Adaptive) => 0,
        // Few pixels reach the cap, however high it is.
        Some(StrategyKind::Auto) => {
            scene.sampling.spp.unwrap_or(u32::MAX).min(DEFAULT_AUTO_SPP / GROWTH)
        }
        Some(_) => scene.sampling.spp.unwrap_or(DEFAULT_SPP),
    }
}
