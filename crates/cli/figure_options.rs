//! The options that make a figure of a bare particle file.

use std::path::PathBuf;

use raytile::scene::{Bonds, ColorMap, ParticleStyle};

use crate::{
    failure::{Failure, Result},
    values,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Making a figure of bare particles")]
pub struct FigureOptions {
    /// Draw the file's bonds, or those that covalent radii imply, or all shorter than LENGTH
    #[arg(long, value_name = "LENGTH", value_parser = values::length, require_equals = true)]
    bonds: Option<Option<f64>>,

    /// Draw the edges of the file's box
    #[arg(long)]
    cell: bool,

    /// Keep only the particles for which this holds, such as "z < 40 and element != 'H'"
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    selection: Option<String>,

    /// Show what the colours mean
    #[arg(long)]
    legend: bool,

    /// The colours for --color-by [default: viridis]
    #[arg(long, value_name = "NAME", value_parser = values::color_map(), requires = "color_by")]
    color_map: Option<ColorMap>,

    /// The values at the ends of the colour map [default: the extremes of all frames]
    #[arg(long, value_name = "A,B", value_parser = values::range, allow_hyphen_values = true, requires = "color_by")]
    pub color_range: Option<[f64; 2]>,

    /// Multiply every radius by this
    #[arg(long, value_name = "S", value_parser = values::length)]
    radius_scale: Option<f64>,
}

impl FigureOptions {
    pub fn style(&self) -> ParticleStyle {
        ParticleStyle {
            bonds: self.bonds.flatten().map_or(Bonds::Shown(self.bonds.is_some()), Bonds::Within),
            cell: self.cell,
            selection: self.selection.clone(),
            legend: self.legend,
            color_map: self.color_map.unwrap_or_default(),
            radius_scale: self.radius_scale,
            ..ParticleStyle::default()
        }
    }

    /// A length that follows `--bonds` after a space has been taken for one of the `inputs`.
    pub fn check_length(&self, inputs: &[PathBuf]) -> Result {
        let mut missing = inputs.iter().filter(|input| self.bonds == Some(None) && !input.exists());
        missing.find_map(|input| values::length(input.to_str()?).ok()).map_or(Ok(()), |length| {
            Err(Failure::Usage(format!("a bond's length follows an equals sign: --bonds={length}")))
        })
    }

    /// The names of those that are given.
    pub fn given(&self) -> impl Iterator<Item = &'static str> + use<> {
        let options = [
            ("--bonds", self.bonds.is_some()),
            ("--cell", self.cell),
            ("--where", self.selection.is_some()),
            ("--legend", self.legend),
            ("--color-map", self.color_map.is_some()),
            ("--color-range", self.color_range.is_some()),
            ("--radius-scale", self.radius_scale.is_some()),
        ];
        options.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }
}
