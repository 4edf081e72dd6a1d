//! From a frame, and what holds for all frames, to what is drawn.

use std::{collections::BTreeSet, mem, path::Path};

use rayon::prelude::*;
use raytile_math::Rgb;
use raytile_model::{LARGEST, Particles, retain_marked};
use raytile_settings::ColorMap;

use super::{
    bonds, color_map,
    frame::Frame,
    given::GivenLooks,
    looks::{Groups, Kinds},
    options::ParticleOptions,
    survey::Tally,
};
use crate::{
    Loaded, SimulationBox,
    error::{Fault, Result, quote},
    table::Label,
};

/// More bonds than this for each particle are likely a mistake in their length.
const CROWDED: usize = 32;
/// In a ball-and-stick model, a ball's radius is the first of these and the second times its kind's
/// size, all times the file's scale. So hydrogen is thicker than its stick.
const BALL: [f32; 2] = [0.16, 0.25];
/// A stick's radius is this times the scale, but no more than [`THICKEST_STICK`] of a given radius.
const STICK: f32 = 0.11;
const THICKEST_STICK: f32 = 0.5;

/// One frame of particles, and what goes with them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figure {
    /// The particles and their bonds.
    pub particles: Particles,
    /// The simulation's box, if it was asked for.
    pub cell: Option<SimulationBox>,
    /// What the colours mean, if that was asked for. It is the same in all frames.
    pub legend: Option<Legend>,
}

/// What the colours of particles mean.
#[derive(Clone, Debug, PartialEq)]
pub enum Legend {
    /// They stand for values.
    Scale {
        /// The name of the values.
        title: String,
        /// The colours.
        map: ColorMap,
        /// The values at its ends.
        range: [f64; 2],
    },
    /// They stand for kinds: each one's name and linear colour.
    Swatches(Vec<(String, Rgb)>),
}

/// The `tally` must have gone as far as the options need. Messages name the `file`.
pub(super) fn draw(
    mut frame: Frame,
    options: &ParticleOptions,
    tally: &Tally,
    file: &Path,
) -> Result<Loaded<Figure>> {
    // A damaged frame may have ended the survey short of this one.
    let (mut kinds, mut groups) = (tally.kinds.clone(), tally.groups.clone());
    kinds.learn(&frame.kinds);
    groups.learn(&frame.groups);
    let given = GivenLooks::new(&options.kinds, &kinds);
    let artist = Artist { options, tally, kinds: &kinds, groups, given };
    let mut warnings = Vec::from_iter(artist.given.warning(&frame));
    let mut notes = mem::take(&mut frame.notes);

    let range = artist.color_range(&frame);
    if let (Some(name), None, Some([low, high])) = (&options.color_by, options.color_range, range)
        && !frame.quantities.is_empty()
    {
        notes.push(format!("the colours span {} from {low:?} to {high:?}", quote(name)));
    }
    let legend = options.legend.then(|| artist.legend(&frame, range)).flatten();
    let has_any = frame.kept.as_ref().is_none_or(|kept| kept.contains(&true));
    if options.legend && legend.is_none() && has_any {
        warnings.push(
            "there is no legend, since the colours stand for neither kinds nor a column".into(),
        );
    }
    if options.cell && frame.cell.is_none() {
        warnings.push("there is no box to draw".into());
    }
    let mut bonds = None;
    if let Some(rule) = options.bonds {
        let (mut found, note) =
            bonds::find(&frame, rule, &kinds, tally.scale()).map_err(Fault::new)?;
        notes.extend(note);
        if found.sticks() == 0 && frame.centers.len() > 1 {
            let warning = match frame.kept {
                Some(_) if !frame.bonds.is_empty() => "`where` keeps no bond's two particles",
                _ => "no particles are close enough for a bond; give `bonds` a length",
            };
            warnings.push(warning.into());
        }
        let each = 2 * found.pairs.len() / frame.centers.len().max(1);
        if each > CROWDED {
            let unit = if frame.is_in_nanometres { "; the file is in nanometres" } else { "" };
            warnings.push(format!("each particle has about {each} bonds, which is slow{unit}"));
        }
        frame.kept.iter().for_each(|kept| bonds::renumber(&mut found, kept));
        found.radius = artist.bond_radius();
        bonds = Some(found);
    }

    let mut particles = Particles {
        radii: artist.radii(&mut frame),
        colors: artist.colors(&mut frame, range),
        offset: frame.offset,
        epoch: 0.0,
        centers: frame.centers,
        velocities: (frame.is_moving || !frame.velocities.is_empty()).then_some(frame.velocities),
        ellipsoids: frame.ellipsoids,
        bonds,
    };
    if let Some(kept) = &frame.kept {
        retain(&mut particles, kept);
        if particles.centers.is_empty() && !kept.is_empty() {
            warnings.push(format!("`where` keeps none of the particles of frame {}", frame.number));
        }
    }
    frame.warnings.extend(warnings.into_iter().map(Fault::new));
    let figure = Figure { particles, cell: frame.cell.filter(|_| options.cell), legend };
    let notes = notes.iter().map(|note| format!("{}: {note}", file.display())).collect();
    Ok(Loaded { notes, ..Loaded::new(figure, file, frame.warnings) })
}

fn retain(particles: &mut Particles, kept: &[bool]) {
    // No `..`, so that a new list cannot be forgotten.
    let Particles { offset: _, epoch: _, centers, radii, velocities, colors, ellipsoids, bonds: _ } =
        particles;
    retain_marked(radii, kept);
    for list in [Some(centers), velocities.as_mut(), colors.as_mut()].into_iter().flatten() {
        retain_marked(list, kept);
    }
    ellipsoids.iter_mut().for_each(|list| retain_marked(list, kept));
}

struct Artist<'a> {
    options: &'a ParticleOptions,
    tally: &'a Tally,
    kinds: &'a Kinds,
    groups: Groups,
    given: GivenLooks<'a>,
}

impl Artist<'_> {
    fn radii(&self, frame: &mut Frame) -> Vec<f32> {
        let (options, scale, lacks_some) = (self.options, self.tally.scale(), frame.lacks_radii());
        let mut radii = frame.radii.take().unwrap_or_else(|| vec![0.0; frame.centers.len()]);
        if lacks_some {
            let [least, growth] = if options.bonds.is_some() { BALL } else { [0.0, 1.0] };
            for (radius, size) in
                radii.iter_mut().zip(self.kinds.sizes(frame)).filter(|it| *it.0 == 0.0)
            {
                *radius = options.radius.map_or((least + growth * size) * scale, |it| it as f32);
            }
        }
        if !options.kinds.is_empty() {
            radii.par_iter_mut().enumerate().for_each(|(particle, radius)| {
                *radius = self.given.radius(frame.names(particle)).map_or(*radius, |it| it as f32);
            });
        }
        if let Some(factor) = options.radius_scale {
            radii
                .iter_mut()
                .for_each(|radius| *radius = (f64::from(*radius) * factor).min(LARGEST) as f32);
        }
        radii
    }

    fn bond_radius(&self) -> f32 {
        let options = self.options;
        let given = options.kinds.values().filter_map(|look| look.radius).chain(options.radius);
        let given = given.map(|radius| radius as f32).chain(self.tally.typical_radius);
        let limits = given.filter(|&radius| radius > 0.0).map(|radius| THICKEST_STICK * radius);
        let usual = limits.fold(STICK * self.tally.scale(), f32::min);
        let shrinkage = options.radius_scale.map_or(1.0, |factor| factor.min(1.0) as f32);
        options.bond_radius.map_or(usual * shrinkage, |radius| radius as f32)
    }

    /// The values at the ends of the colour map, if there are values to colour by.
    fn color_range(&self, frame: &Frame) -> Option<[f64; 2]> {
        let ParticleOptions { color_range, color_map, .. } = *self.options;
        let extremes =
            self.tally.color_range.or_else(|| color_map::extremes(frame.quantities.iter()));
        let range = |extremes| color_range.unwrap_or(color_map::range_for(color_map, extremes));
        extremes.map(range)
    }

    fn colors(&self, frame: &mut Frame, range: Option<[f64; 2]>) -> Option<Vec<Rgb>> {
        if !frame.quantities.is_empty() {
            return Some(color_map::colors(
                &frame.quantities,
                self.options.color_map,
                range.unwrap_or_default(),
            ));
        }
        if !frame.groups.is_empty() {
            return Some(frame.groups.par_iter().map(|name| self.groups.color(name)).collect());
        }
        let mut colors = frame.colors.take().or_else(|| self.kinds.colors(&frame.labels))?;
        if !self.options.kinds.is_empty() {
            colors.par_iter_mut().enumerate().for_each(|(particle, color)| {
                *color = self.given.color(frame.names(particle)).map_or(*color, |it| it.1);
            });
        }
        Some(colors)
    }

    fn legend(&self, frame: &Frame, range: Option<[f64; 2]>) -> Option<Legend> {
        if let (Some(title), Some(range)) = (self.options.color_by.clone(), range) {
            return Some(Legend::Scale { title, map: self.options.color_map, range });
        }
        if !self.tally.shown_groups.is_empty() {
            let swatch = |name: &Label| {
                let text = if *name == Label::BLANK { "none".into() } else { name.to_string() };
                (text, self.groups.color(name))
            };
            return Some(Legend::Swatches(self.tally.shown_groups.iter().map(swatch).collect()));
        }
        let swatch = |&names @ [.., label]: &[Label; 3]| match self.given.color(names) {
            Some((key, color)) => Some((Label::parse(key.as_bytes()), key.to_owned(), color)),
            None if frame.colors.is_some() => None,
            None => {
                let name = self.kinds.element(&label).map_or(label, |element| element.label());
                Some((name, name.to_string(), self.kinds.color(&label)?))
            }
        };
        let swatches = self.tally.shown.iter().filter_map(swatch);
        let swatches: BTreeSet<_> =
            swatches.map(|(label, name, color)| (label, name, color.map(f32::to_bits))).collect();
        let named = swatches.into_iter().map(|(label, name, color)| {
            let name =
                if matches!(label, Label::Number(_)) { format!("type {name}") } else { name };
            (name, color.map(f32::from_bits))
        });
        Some(named.collect::<Vec<_>>())
            .filter(|all| !all.is_empty() && frame.quantities.is_empty())
            .map(Legend::Swatches)
    }
}
