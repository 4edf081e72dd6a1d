//! Checks of objects.

use std::{collections::BTreeMap, path::Path};

use super::value::*;
use crate::{Bonds, Form, Object, ParticleStyle, Problem, Scale, Scene, problem::Within};

pub(super) struct Checker<'a> {
    pub scene: &'a Scene,
    pub registered: Option<&'a [String]>,
}

impl Checker<'_> {
    pub fn object(&self, object: &Object) -> Checked {
        self.form(&object.form)?;
        if_given(object.color.as_ref(), paint).within("color")?;
        let has_legend = matches!(&object.form, Form::Particles { style, .. } if style.legend);
        let materials = &self.scene.materials;
        if_given(object.material.as_deref(), |name| defined("material", name, materials))
            .within("material")?;
        let has_painting_material =
            object.material.as_ref().is_some_and(|name| materials[name].paint().is_some());
        require(
            !has_legend || object.color.is_none() && !has_painting_material,
            "has no meaning where a `color`, or that of a material or of glass, paints every particle",
        )
        .within("legend")?;
        scale(object.scale).within("scale")?;
        point(object.rotate).within("rotate")?;
        point(object.translate).within("translate")?;
        if_given(object.spin, spin).within("spin")?;
        point(object.velocity).within("velocity")?;
        each(object.form.operands(), |operand| self.object(operand)).within("of")
    }

    fn form(&self, form: &Form) -> Checked {
        match *form {
            Form::Sphere { center, radius } => {
                point(center).within("center")?;
                positive(radius).within("radius")
            }
            Form::Box { min, max } => {
                point(min).within("min")?;
                point(max).within("max")?;
                let thick = |axis: usize| max[axis] - min[axis] >= SMALLEST;
                each(0..3, |axis| require(thick(axis), "must be greater than in `min`"))
                    .within("max")
            }
            Form::Cylinder { from, to, radius } => {
                ends(from, to)?;
                positive(radius).within("radius")
            }
            Form::Cone { from, to, radii } => {
                ends(from, to)?;
                each(radii, not_negative).within("radii")?;
                require(radii[0].max(radii[1]) >= SMALLEST, "only one may be 0").within("radii")
            }
            Form::Torus { center, axis, radii } => {
                point(center).within("center")?;
                direction(axis).within("axis")?;
                each(radii, positive).within("radii")
            }
            Form::HalfSpace { point: on, normal } | Form::Plane { point: on, normal } => {
                point(on).within("point")?;
                direction(normal).within("normal")
            }
            Form::Triangle { vertices } => each(vertices, point).within("vertices"),
            Form::Mesh { ref file, crease_angle, .. } => {
                named(file)?;
                if_given(crease_angle, |angle| in_range(angle, 0.0..=180.0)).within("crease_angle")
            }
            Form::Particles { ref file, radius, ref color_by, color_range, ref style, .. } => {
                named(file)?;
                particle_style(style)?;
                if_given(radius, positive).within("radius")?;
                if_given(color_range, |[low, high]| {
                    each([low, high], number)?;
                    require(low != high, "its ends must differ")?;
                    require(color_by.is_some(), "has no meaning without `color_by`")
                })
                .within("color_range")
            }
            Form::Model { ref file, ref defines, .. } => {
                each(defines, |it| define(it, file)).within("defines")?;
                named(file)
            }
            Form::Instance { ref shape } => {
                defined("shape", shape, &self.scene.shapes).within("shape")
            }
            Form::Union { .. } => Ok(()),
            Form::Intersection { ref of } | Form::Difference { ref of } => {
                require(!of.is_empty(), "needs at least one operand").within("of")
            }
            Form::Custom { ref kind, .. } => if_given(self.registered, |registered| {
                known_name("object type", kind, &Form::KINDS, registered).within("type")
            }),
        }
    }
}

fn particle_style(style: &ParticleStyle) -> Checked {
    if let Bonds::Within(length) = style.bonds {
        positive(length).within("bonds")?;
    }
    if_given(style.bond_radius, positive).within("bond_radius")?;
    if_given(style.radius_scale, positive).within("radius_scale")?;
    style.kinds.iter().try_for_each(|(name, kind)| {
        let radius = || if_given(kind.radius, not_negative).within("radius");
        if_given(kind.color, color)
            .within("color")
            .and_then(|()| radius())
            .within(&**name)
            .within("kinds")
    })
}

fn scale(scale: Scale) -> Checked {
    let factor = |factor: f64| {
        number(factor)?;
        require(factor.abs() >= SMALLEST, "must not be 0")
    };
    match scale {
        Scale::Uniform(all) => factor(all),
        Scale::Axes(factors) => each(factors, factor),
    }
}

fn ends(from: [f64; 3], to: [f64; 3]) -> Checked {
    point(from).within("from")?;
    point(to).within("to")?;
    require(apart(from, to), "must differ from `from`").within("to")
}

fn named(file: &Path) -> Checked {
    require(!file.as_os_str().is_empty(), "must name a file").within("file")
}

fn defined<T>(kind: &str, name: &str, definitions: &BTreeMap<String, T>) -> Checked {
    if definitions.contains_key(name) {
        return Ok(());
    }
    Err(Problem::unknown(kind, name, definitions.keys().map(String::as_str)))
}

fn define(define: &str, file: &Path) -> Checked {
    if !file.extension().is_some_and(|it| it.eq_ignore_ascii_case("scad")) {
        return Err(Problem::new("only a .scad file has parameters"));
    }
    let (name, value) = define.split_once('=').unwrap_or_default();
    let name = name.trim().trim_start_matches('$');
    let is_name = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    if is_name && !value.trim().is_empty() {
        return Ok(());
    }
    Err(Problem::new(r#"expected name=value, such as width=40 or label="A1""#))
}
