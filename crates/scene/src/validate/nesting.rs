//! What adds up through booleans and instances: depth, scale, and shapes that contain themselves.
//!
//! Each named shape is measured once, however often it is used.

use std::collections::HashMap;

use raytile_model::MAX_DEPTH;

use super::value::{Checked, LARGEST, SMALLEST, number};
use crate::{
    Form, Object, Problem, Scene,
    problem::{Within, excerpt},
};

pub(crate) fn too_deep() -> Problem {
    Problem::new(format_args!("objects nest more than {MAX_DEPTH} levels deep"))
}

pub(super) fn check(scene: &Scene) -> Checked {
    let mut walk = Walk { scene, measured: HashMap::new(), open: Vec::new() };
    for name in scene.shapes.keys() {
        verdict(walk.shape(name, 1), |problem| problem.within(name.as_str()).within("shapes"))?;
    }
    for (index, object) in scene.objects.iter().enumerate() {
        verdict(walk.object(object, 1), |problem| problem.within(index).within("objects"))?;
    }
    Ok(())
}

fn verdict(extent: Result<Extent, Fault<'_>>, place: impl Fn(Problem) -> Problem) -> Checked {
    match extent {
        Ok(Extent { shrink, stretch, .. }) if shrink >= SMALLEST && stretch <= LARGEST => Ok(()),
        Ok(_) => Err(place(Problem::new(format_args!(
            "the nested values of `scale` multiply to beyond {SMALLEST:e} or {LARGEST:e}"
        )))),
        Err(Fault::TooDeep) => Err(place(too_deep())),
        Err(Fault::Loop(names)) => {
            let chain: Vec<String> = names.iter().chain(&names[..1]).map(|n| excerpt(n)).collect();
            let message = format!("the shape contains itself: {}", chain.join(" → "));
            Err(Problem::new(message)).within(names[0]).within("shapes")
        }
    }
}

/// The extremes among the ways from an object down to its leaves.
#[derive(Clone, Copy)]
struct Extent {
    levels: usize,
    shrink: f64,
    stretch: f64,
}

impl Extent {
    const NOTHING: Self = Self { levels: 0, shrink: 1.0, stretch: 1.0 };
}

enum Fault<'a> {
    TooDeep,
    /// Each shape uses the next, and the last uses the first.
    Loop(Vec<&'a str>),
}

struct Walk<'a> {
    scene: &'a Scene,
    measured: HashMap<&'a str, Extent>,
    /// The shapes that the walk is inside, outermost first.
    open: Vec<&'a str>,
}

impl<'a> Walk<'a> {
    fn object(&mut self, object: &'a Object, depth: usize) -> Result<Extent, Fault<'a>> {
        if depth > MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        let mut inner = match &object.form {
            Form::Instance { shape } => self.shape(shape, depth + 1)?,
            _ => Extent::NOTHING,
        };
        for operand in object.form.operands() {
            let Extent { levels, shrink, stretch } = self.object(operand, depth + 1)?;
            inner.levels = inner.levels.max(levels);
            inner.shrink = inner.shrink.min(shrink);
            inner.stretch = inner.stretch.max(stretch);
        }
        if depth + inner.levels > MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        // A factor that is wrong by itself gets a better message from the object's own check.
        let sound = |factor: f64| factor.abs() >= SMALLEST && number(factor).is_ok();
        let [x, y, z] = object.scale.factors().map(|f| if sound(f) { f.abs() } else { 1.0 });
        Ok(Extent {
            levels: inner.levels + 1,
            shrink: inner.shrink * x.min(y).min(z),
            stretch: inner.stretch * x.max(y).max(z),
        })
    }

    fn shape(&mut self, name: &'a str, depth: usize) -> Result<Extent, Fault<'a>> {
        if let Some(extent) = self.measured.get(name) {
            return Ok(*extent);
        }
        if let Some(start) = self.open.iter().position(|open| *open == name) {
            return Err(Fault::Loop(self.open.split_off(start)));
        }
        // An unknown name is for the object's own check to report.
        let Some(shape) = self.scene.shapes.get(name) else { return Ok(Extent::NOTHING) };
        self.open.push(name);
        let extent = self.object(shape, depth)?;
        self.open.pop();
        self.measured.insert(name, extent);
        Ok(extent)
    }
}
