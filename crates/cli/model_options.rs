//! The options that stand in for a scene when the input is a bare model file.

use std::path::Path;

use raytile::scene::{Axis, Cut, Form, ModelView, Scene, Viewpoint};

use crate::{
    failure::{Failure, Result},
    figure_options::FigureOptions,
    film_options::FilmOptions,
    values,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Showing a bare model")]
pub struct ModelOptions {
    /// The axis that points up: x, y, z, -x, -y or -z [default: the format's usual one]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    up: Option<Axis>,

    /// Look from the front, back, left, right, top or bottom, or along X,Y,Z
    #[arg(long, value_name = "SIDE", allow_hyphen_values = true)]
    view: Option<Viewpoint>,

    /// Look with parallel rays
    #[arg(long)]
    orthographic: bool,

    /// Stand it on a seamless light floor, under soft light, and look through a long lens
    #[arg(long)]
    studio: bool,

    /// Remove the side that an axis points to, beyond the middle or a coordinate: x, -z=12.5
    #[arg(long, value_name = "AXIS[=AT]", allow_hyphen_values = true)]
    cut: Option<Cut>,

    /// Meshes: shade each triangle flat
    #[arg(long, conflicts_with = "crease_angle")]
    flat: bool,

    /// Meshes without normals: keep edges that bend by more than this
    #[arg(long, value_name = "DEGREES", value_parser = values::angle)]
    crease_angle: Option<f64>,

    /// Particles: the frame of the file to show, from 0
    #[arg(long, value_name = "N")]
    frame: Option<u32>,

    /// Particles: colour by this column
    #[arg(long, value_name = "COLUMN")]
    color_by: Option<String>,

    /// Particles: the radius, where the file has none
    #[arg(long, value_name = "R", value_parser = values::length)]
    radius: Option<f64>,

    /// OpenSCAD models: render finely faceted shapes as true curves
    #[arg(long)]
    true_curves: bool,

    /// OpenSCAD's .scad files: give a variable a value, as in width=40 or 'label="A1"'
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE")]
    defines: Vec<String>,

    #[command(flatten)]
    pub figure: FigureOptions,
}

impl ModelOptions {
    pub fn view(&self, film: &FilmOptions, is_bare: bool) -> Result<ModelView> {
        if film.turntable.is_some() && !is_bare {
            let help = "in a scene, give the camera or an object a `spin`";
            return Err(Failure::Usage(format!("--turntable is for a bare model file; {help}")));
        }
        Ok(ModelView {
            up: self.up,
            viewpoint: self.view,
            orthographic: self.orthographic,
            is_animated: film.frames().is_some(),
            studio: self.studio,
            cut: self.cut,
            turntable: film.turntable,
            smooth: self.flat.then_some(false).or(self.true_curves.then_some(true)),
            defines: self.defines.clone(),
            crease_angle: self.crease_angle,
            frame: self.frame,
            radius: self.radius,
            color_by: self.color_by.clone(),
            color_range: self.figure.color_range,
            particle_style: self.figure.style(),
        })
    }

    /// Refuses an option that would do nothing to `input`. If that is a bare model, `staged`
    /// is the scene that was made for it.
    pub fn check_they_apply(&self, input: &Path, staged: Option<&Scene>) -> Result {
        let model = staged.and_then(|scene| Some(innermost(&scene.objects.first()?.form)));
        let any = ("a bare model file", model.is_some());
        let mesh = ("a bare mesh file", matches!(model, Some(Form::Mesh { .. })));
        let particles = ("a bare particle file", matches!(model, Some(Form::Particles { .. })));
        let openscad = (
            "a bare OpenSCAD file",
            matches!(model, Some(Form::Model { file, .. }) if !raytile::scene::models::is_gltf(file)),
        );
        let options = [
            ("--up", self.up.is_some(), any),
            ("--view", self.view.is_some(), any),
            ("--orthographic", self.orthographic, any),
            ("--studio", self.studio, any),
            ("--cut", self.cut.is_some(), any),
            ("--flat", self.flat, mesh),
            ("--crease-angle", self.crease_angle.is_some(), mesh),
            ("--frame", self.frame.is_some(), particles),
            ("--color-by", self.color_by.is_some(), particles),
            ("--radius", self.radius.is_some(), particles),
            ("--true-curves", self.true_curves, openscad),
            ("-D", !self.defines.is_empty(), openscad),
        ];
        let mut options =
            options.into_iter().chain(self.figure.given().map(|name| (name, true, particles)));
        let idle = options.find(|&(_, is_given, (_, applies))| is_given && !applies);
        idle.map_or(Ok(()), |(option, _, (subject, _))| {
            Err(Failure::Usage(format!(
                "{option} is for {subject}, which {} is not",
                input.display()
            )))
        })
    }
}

/// A bare model itself, within whatever cuts or turns it.
fn innermost(form: &Form) -> &Form {
    form.operands().first().map_or(form, |first| innermost(&first.form))
}
