//! Keeping a strategy between compiles: drawing its patterns takes as long as a small picture.

use std::sync::Arc;

use raytile_sampling::{Settings, Strategy};
use raytile_scene::{Options, Problem, Scene};

use crate::{Registry, settings::strategy_name};

/// The latest strategy, with its name, its own keys and its settings.
#[derive(Default)]
pub(crate) struct StrategyCache(Option<(Recipe, Arc<dyn Strategy>)>);

type Recipe = (String, Options, Settings);

impl StrategyCache {
    pub fn get(
        &mut self,
        scene: &Scene,
        registry: &Registry,
        settings: Settings,
    ) -> Result<Arc<dyn Strategy>, Problem> {
        let (name, options) = (strategy_name(scene), &scene.sampling.options);
        let recipe = (name.into(), options.clone(), settings);
        let strategy = match self.0.take().filter(|(known, _)| *known == recipe) {
            Some((_, strategy)) => strategy,
            None => registry.strategies.get(name)?(options, &settings)
                .map_err(|it| it.within("sampling"))?
                .into(),
        };
        Ok(self.0.insert((recipe, strategy)).1.clone())
    }
}
