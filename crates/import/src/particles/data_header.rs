//! The header of a LAMMPS data file, and the columns of its atoms.

use std::collections::BTreeMap;

use raytile_math::{Vector, nalgebra::Matrix3};

use super::columns::Header;
use crate::{
    MAX_PRIMITIVES,
    error::{Fault, Result, quote, within_limit},
    points::SimulationBox,
    source::Source,
    table::{Column, Encoding},
    text::{Line, Words, is_blank, is_number},
};

/// The columns of each `atom_style`, up to the position.
const STYLES: [(&[&str], &str); 12] = [
    (&["atomic", "spin", "hybrid"], "id type"),
    (&["charge", "dipole", "dielectric"], "id type q"),
    (&["molecular", "bond", "angle"], "id mol type"),
    (&["full", "amoeba"], "id mol type q"),
    (&["sphere"], "id type diameter density"),
    (&["bpm/sphere"], "id mol type diameter density"),
    (&["ellipsoid", "body"], "id type flag density"),
    (&["line", "tri"], "id mol type flag density"),
    (&["peri"], "id type volume density"),
    (&["dpd"], "id type theta"),
    (&["electron"], "id type q espin eradius"),
    (&["sph", "meso"], "id type rho esph cv"),
];

/// What the lines before the first section say.
pub(super) struct Preamble {
    title: String,
    /// By what is counted, such as `atom types`.
    counts: BTreeMap<String, u64>,
    pub cell: SimulationBox,
}

impl Preamble {
    pub fn read(source: &mut Source) -> Result<Self> {
        let title = source.any_line()?.map(|line| line.text).unwrap_or_default();
        let (mut counts, mut origin, mut edges) =
            (BTreeMap::new(), Vector::repeat(-0.5), Matrix3::identity());
        while let Some(line) = source.peek_line()?.filter(starts_with_number) {
            source.any_line()?;
            let (mut words, mut numbers) = (line.words(), Vec::new());
            while numbers.len() < 4 && words.clone().next().is_some_and(is_number) {
                numbers.push(words.number().map_err(|why| line.fault(why))?);
            }
            let name = String::from_utf8_lossy(&words.take(4).collect::<Vec<_>>().join(&b' '))
                .to_lowercase();
            let place_in = |names: [&str; 3]| names.iter().position(|known| *known == name);
            match (
                &numbers[..],
                place_in(["xlo xhi", "ylo yhi", "zlo zhi"]),
                place_in(["avec", "bvec", "cvec"]),
            ) {
                (&[low, high], Some(axis), _) => {
                    (origin[axis], edges[(axis, axis)]) = (low, high - low)
                }
                (&[x, y, z], _, Some(edge)) => edges.set_column(edge, &Vector::new(x, y, z)),
                (&[x, y, z], ..) if name == "abc origin" => origin = Vector::new(x, y, z),
                (&[xy, xz, yz], ..) if name == "xy xz yz" => {
                    [edges.m12, edges.m13, edges.m23] = [xy, xz, yz]
                }
                (&[count], None, None) if count == count as u64 as f64 && counts.len() < 100 => {
                    if ["atoms", "bonds"].contains(&&*name) {
                        within_limit(count as u64, MAX_PRIMITIVES, &name)
                            .map_err(|why| line.fault(why))?;
                    }
                    counts.insert(name, count as u64);
                }
                _ => return Err(line.instead_of("a count or the box's bounds")),
            }
        }
        if !counts.contains_key("atoms") {
            let message =
                "expected the number of atoms, as in `100 atoms`, between the title and here";
            return Err(Fault::on_line(source.line_number(), message));
        }
        Ok(Self { title, counts, cell: SimulationBox::periodic(origin, edges) })
    }

    pub fn count(&self, things: &str) -> u64 {
        self.counts.get(things).copied().unwrap_or_default()
    }

    /// The header of the atoms that follow their `heading`.
    pub fn atoms(&self, source: &mut Source, heading: &Line) -> Result<Header> {
        let comment =
            heading.text.split_once('#').and_then(|(_, rest)| rest.split_whitespace().next());
        // TopoTools names the style in the title.
        let titled = self.title.split_whitespace().skip_while(|&word| word != "atom_style").nth(1);
        let columns_of = |style: &str| {
            let style = style.trim_end_matches("/kk").trim_end_matches([':', ',']);
            STYLES.iter().find(|(names, _)| names.contains(&style)).map(|style| style.1)
        };
        let (named, mut warning) = (comment.into_iter().chain(titled).find_map(columns_of), None);
        let columns = match named {
            Some(columns) => columns,
            None => {
                let styles = self.likely_styles(source)?;
                let advice = "name it after the heading, as in `Atoms # full`";
                if let [first, second, ..] = styles[..] {
                    let message = format!(
                        "the style is taken to be `{first}`, but may be `{second}`; {advice}"
                    );
                    warning = Some(heading.fault(message));
                }
                styles.first().copied().and_then(columns_of).ok_or_else(|| {
                    let style = comment
                        .map_or("the style".into(), |name| format!("the style {}", quote(name)));
                    heading.fault(format!("{style} of the atoms is not known; {advice}"))
                })?
            }
        };
        let columns = columns.split(' ').chain(["x", "y", "z"]).map(Column::named).collect();
        let header = Header::of_atoms(
            Some(self.count("atoms")),
            columns,
            Encoding::LooseText,
            heading.number,
        );
        Ok(Header { warning, ..header })
    }

    /// The common styles that fit the first rows, likeliest first.
    fn likely_styles(&self, source: &mut Source) -> Result<Vec<&'static str>> {
        let lines =
            source.head()?.split(|byte| b"\r\n".contains(byte)).filter(|line| !is_blank(line));
        let most = self.count("atoms").min(100) as usize;
        let rows: Vec<Vec<&[u8]>> =
            lines.take(most).map(|line| Words::new(line).take(12).collect()).collect();
        let types = 1..=self.count("atom types");
        let is_type = |word: &[u8]| {
            !is_number(word)
                || str::from_utf8(word)
                    .is_ok_and(|it| it.parse().is_ok_and(|it| types.contains(&it)))
        };
        let holds_types =
            |column: usize| rows.iter().all(|row| row.get(column).is_none_or(|it| is_type(it)));
        let (is_bonded, is_round) =
            (self.count("bonds") > 0, self.count("ellipsoids") + self.count("bodies") == 0);
        let is_whole =
            |word: &&[u8]| str::from_utf8(word).is_ok_and(|it| it.parse::<i32>().is_ok());
        let has_image_flags =
            rows.iter().all(|row| row.len() > 7 && row[row.len() - 3..].iter().all(is_whole));
        let is_sized = holds_types(1) && !holds_types(2);
        let fitting: &[(&str, bool)] =
            match rows.first().map_or(8, Vec::len) - 3 * usize::from(has_image_flags) {
                5 => &[("atomic", true)],
                6 => &[("molecular", holds_types(2)), ("charge", holds_types(1) && !is_bonded)],
                7 if !is_round => &[("ellipsoid", true)],
                7 => &[("full", holds_types(2)), ("sphere", is_sized), ("hybrid", is_sized)],
                8 => &[("line", self.count("lines") + self.count("triangles") > 0)],
                _ => &[],
            };
        Ok(fitting.iter().filter(|style| style.1).map(|style| style.0).collect())
    }
}

pub(super) fn starts_with_number(line: &Line) -> bool {
    line.words().next().is_some_and(is_number)
}
