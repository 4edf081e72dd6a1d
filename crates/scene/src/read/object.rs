//! Reading objects.

use raytile_model::MAX_DEPTH;
use serde_json::Value;

use super::{
    reader::Reader,
    table::{Table, list},
};
use crate::{Bonds, Form, Object, Options, ParticleStyle, Problem, validate::too_deep};

pub(super) fn objects(value: Value, depth: usize) -> Result<Vec<Object>, Problem> {
    list(value, |item| object(item, depth))
}

pub(super) fn object(value: Value, depth: usize) -> Result<Object, Problem> {
    if depth > MAX_DEPTH {
        return Err(too_deep());
    }
    let mut table = Table::new(value)?;
    // The form comes last, since a plug-in's takes whatever is left.
    let object = Object {
        name: table.optional("name")?,
        color: table.optional("color")?,
        material: table.optional("material")?,
        scale: table.or_default("scale")?,
        rotate: table.or_default("rotate")?,
        translate: table.or_default("translate")?,
        spin: table.optional("spin")?,
        velocity: table.or_default("velocity")?,
        form: form(&mut table, depth)?,
    };
    table.finish().map(|()| object)
}

fn form(table: &mut Table, depth: usize) -> Result<Form, Problem> {
    let kind: String = table.required("type")?;
    let boolean = match kind.as_str() {
        "union" => |of| Form::Union { of },
        "intersection" => |of| Form::Intersection { of },
        "difference" => |of| Form::Difference { of },
        _ => return leaf(kind, table),
    };
    table.with("of", |of| objects(of, depth + 1))?.map(boolean).ok_or_else(|| table.missing("of"))
}

fn leaf(kind: String, table: &mut Table) -> Result<Form, Problem> {
    Ok(match kind.as_str() {
        "sphere" => {
            Form::Sphere { center: table.or_default("center")?, radius: table.required("radius")? }
        }
        "box" => Form::Box { min: table.required("min")?, max: table.required("max")? },
        "cylinder" => Form::Cylinder {
            from: table.required("from")?,
            to: table.required("to")?,
            radius: table.required("radius")?,
        },
        "cone" => Form::Cone {
            from: table.required("from")?,
            to: table.required("to")?,
            radii: table.required("radii")?,
        },
        "torus" => Form::Torus {
            center: table.or_default("center")?,
            axis: table.or("axis", [0.0, 1.0, 0.0])?,
            radii: table.required("radii")?,
        },
        "halfspace" => {
            Form::HalfSpace { point: table.or_default("point")?, normal: table.required("normal")? }
        }
        "plane" => {
            Form::Plane { point: table.or_default("point")?, normal: table.required("normal")? }
        }
        "triangle" => Form::Triangle { vertices: table.required("vertices")? },
        "mesh" => Form::Mesh {
            smooth: table.or("smooth", true)?,
            crease_angle: table.optional("crease_angle")?,
            file: table.required("file")?,
        },
        "particles" => Form::Particles {
            radius: table.optional("radius")?,
            frame: table.optional("frame")?,
            color_by: table.optional("color_by")?,
            color_range: table.optional("color_range")?,
            style: particle_style(table)?.into(),
            file: table.required("file")?,
        },
        "model" => Form::Model {
            smooth: table.or_default("smooth")?,
            defines: table.or_default("defines")?,
            file: table.required("file")?,
        },
        "instance" => Form::Instance { shape: table.required("shape")? },
        _ => Form::Custom { kind, options: Options(table.rest()) },
    })
}

fn particle_style(table: &mut Table) -> Result<ParticleStyle, Problem> {
    let bonds = |value: Value| {
        let read = value.as_bool().map(Bonds::Shown).or(value.as_f64().map(Bonds::Within));
        read.ok_or_else(|| Reader(value).mismatch("true, false or a length"))
    };
    Ok(ParticleStyle {
        bonds: table.with("bonds", bonds)?.unwrap_or_default(),
        bond_radius: table.optional("bond_radius")?,
        cell: table.or_default("cell")?,
        selection: table.optional("where")?,
        radius_scale: table.optional("radius_scale")?,
        color_map: table.or_default("color_map")?,
        legend: table.or_default("legend")?,
        motion: table.or_default("motion")?,
        kinds: table.or_default("kinds")?,
    })
}
