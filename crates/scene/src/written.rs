//! Which settings the user has chosen.

use serde_json::{Map, Value, json};

/// The settings that the user has written. All others are open to choice.
pub(crate) struct Written(Value);

impl Written {
    pub fn of(scene: &Value) -> Self {
        let tables = ["image", "camera", "lighting", "lights"].into_iter();
        let tables = tables.map(|key| (key.into(), scene[key].clone()));
        let model = ("model".into(), json!({ "motion": scene["objects"][0]["motion"] }));
        Self(tables.chain([model]).collect::<Map<_, _>>().into())
    }

    pub fn has(&self, table: &str, key: &str) -> bool {
        !self.0[table][key].is_null()
    }

    pub fn has_lighting(&self) -> bool {
        let keys = self.0["lighting"].as_object();
        !self.0["lights"].is_null() || keys.is_some_and(|keys| !keys.is_empty())
    }

    /// Whether the camera has a place or a way to look.
    pub fn has_aim(&self) -> bool {
        ["position", "direction", "look_at"].iter().any(|key| self.has("camera", key))
    }
}
