//! The looks that a caller gives to kinds of particle.

use std::collections::BTreeMap;

use raytile_math::Rgb;

use super::{frame::Frame, looks::Kinds, options::KindLook};
use crate::{error::quote, table::Label};

pub(super) struct GivenLooks<'a> {
    looks: BTreeMap<Label, (&'a str, KindLook)>,
    kinds: &'a Kinds,
}

impl<'a> GivenLooks<'a> {
    pub fn new(given: &'a BTreeMap<String, KindLook>, kinds: &'a Kinds) -> Self {
        let looks = given.iter().map(|(key, &look)| (Label::parse(key.as_bytes()), (&**key, look)));
        Self { looks: looks.collect(), kinds }
    }

    /// What a particle with these [names](Frame::names) answers to, the most particular first.
    fn labels(&self, names @ [.., label]: [Label; 3]) -> impl Iterator<Item = Label> + use<> {
        let element = self.kinds.element(&label).map(|element| element.label());
        names.into_iter().chain(element).filter(|&name| name != Label::BLANK)
    }

    /// The colour given to such a particle, and the key that gives it.
    pub fn color(&self, names: [Label; 3]) -> Option<(&'a str, Rgb)> {
        self.labels(names)
            .filter_map(|it| self.looks.get(&it))
            .find_map(|(key, look)| Some((*key, look.color?)))
    }

    pub fn radius(&self, names: [Label; 3]) -> Option<f64> {
        self.labels(names).find_map(|label| self.looks.get(&label)?.1.radius)
    }

    /// Names the keys, if there are any, that no particle of a frame answers to.
    pub fn warning(&self, frame: &Frame) -> Option<String> {
        let mut idle = self.looks.clone();
        for particle in 0..frame.centers.len() {
            if idle.is_empty() {
                break;
            }
            self.labels(frame.names(particle)).for_each(|label| _ = idle.remove(&label));
        }
        let list =
            |names: Vec<String>| if names.is_empty() { "none".into() } else { names.join(", ") };
        let keys: Vec<String> = idle.values().take(20).map(|(key, _)| quote(key)).collect();
        let kinds = frame.kinds.iter().take(20).map(|label| quote(label.to_string())).collect();
        (!keys.is_empty()).then(|| {
            format!("no particle is of the kind {}; there are {}", list(keys), list(kinds))
        })
    }
}
