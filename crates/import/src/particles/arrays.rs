//! Particles that are in memory, and in no file.

use std::path::Path;

use raytile_math::Rgb;

use super::{
    figure::{self, Figure},
    options::{ParticleOptions, Query},
    plan::bare_frame,
    survey::Tally,
};
use crate::{
    Loaded, MAX_PRIMITIVES, ReadError,
    error::{Fault, Location, Result, within_limit},
    points::Points,
    positions::{Positions, check_range},
};

/// What messages call the arrays, in place of a file.
const NAME: &str = "particles";

/// The columns of a frame. Each is empty, or has an entry for each position.
#[derive(Clone, Debug, Default)]
pub struct ParticleArrays {
    /// The centres.
    pub positions: Vec<[f64; 3]>,
    /// The radii.
    pub radii: Vec<f32>,
    /// The linear colours.
    pub colors: Vec<Rgb>,
    /// Movement for each unit of time.
    pub velocities: Vec<[f32; 3]>,
}

impl ParticleArrays {
    /// Checks the values, and gives what a file with these columns would.
    pub fn into_figure(self, options: &ParticleOptions) -> Result<Loaded<Figure>, ReadError> {
        let draw = || {
            self.check()?;
            let Self { positions, radii, colors, velocities } = self;
            let positions = Positions::new(positions.iter().copied());
            let (query, mut tally) = (Query::from(options), Tally::default());
            let points = Points { positions, radii, velocities, ..Points::default() };
            let frame = bare_frame(points, Some(colors).filter(|all| !all.is_empty()), &query)?;
            tally.add(&frame, &query);
            figure::draw(frame, options, &tally, Path::new(NAME))
        };
        let loaded = draw().map_err(|fault| fault.in_file(Path::new(NAME)))?;
        Ok(Loaded { files: Vec::new(), ..loaded })
    }

    fn check(&self) -> Result<()> {
        let count = self.positions.len();
        within_limit(count as u64, MAX_PRIMITIVES, "particles").map_err(Fault::new)?;
        let lengths = [
            ("radii", self.radii.len()),
            ("colours", self.colors.len()),
            ("velocities", self.velocities.len()),
        ];
        if let Some((name, length)) = lengths.into_iter().find(|it| it.1 != 0 && it.1 != count) {
            return Err(Fault::new(format!("there are {length} {name} for {count} positions")));
        }
        let check = |row: usize| {
            let wide = |list: &[[f32; 3]]| list.get(row).map_or([0.0; 3], |it| it.map(f64::from));
            let (radius, color) =
                (self.radii.get(row).map_or(0.0, |&it| it.into()), wide(&self.colors));
            check_range("a coordinate", &self.positions[row])?;
            check_range("a velocity", &wide(&self.velocities))?;
            check_range("the radius", &[radius])?;
            check_range("a colour", &color)?;
            match radius < 0.0 || color.iter().any(|&channel| channel < 0.0) {
                true => Err("the radius or a colour is negative".into()),
                false => Ok(()),
            }
        };
        let at = |row: usize| Location::Record("particle".into(), row as u64 + 1);
        (0..count).try_for_each(|row| check(row).map_err(|why: String| Fault::at(at(row), why)))
    }
}
