//! GROMACS coordinates: a title, a count, a line of fixed columns for each atom, and the box.

use raytile_math::{Vector, nalgebra::Matrix3};

use super::columns::Header;
use crate::{
    MAX_PRIMITIVES,
    error::{Result, within_limit},
    points::SimulationBox,
    source::Source,
    table::{Column, Encoding},
    text::Line,
};

/// The width of each of the four columns before the numbers.
const NAME_WIDTH: usize = 5;

pub(super) fn header(source: &mut Source) -> Result<Header> {
    let count = |line: &Line| str::from_utf8(line.words().next()?).ok()?.parse::<u64>().ok();
    let is_count = |line: &Line| count(line).is_some() && line.words().count() == 1;
    // A blank title has been passed over.
    let mut line = source.expect_line("a title")?;
    if !is_count(&line) || source.peek_line()?.is_some_and(|next| is_count(&next)) {
        line = source.expect_line("the number of atoms")?;
    }
    let rows = count(&line).ok_or_else(|| line.instead_of("the number of atoms"))?;
    within_limit(rows, MAX_PRIMITIVES, "atoms").map_err(|why| line.fault(why))?;

    // The numbers may have any precision, which shows in the distance between their points.
    let (mut width, mut numbers) = (8, 3);
    if let Some(first) = source.peek_line()?.filter(|_| rows > 0) {
        let mut points = first.text.rmatch_indices('.').map(|(place, _)| place);
        let last_two = points.next().zip(points.next());
        width = last_two
            .map(|(last, before)| last - before)
            .ok_or_else(|| first.instead_of("an atom"))?;
        numbers = if points.count() >= 4 { 6 } else { 3 };
    }
    let field = |start: usize, width: usize| {
        move |(index, name)| (name, start + index * width..start + (index + 1) * width)
    };
    let names =
        ["resid", "resname", "name", "serial"].into_iter().enumerate().map(field(0, NAME_WIDTH));
    let numbers = ["x", "y", "z", "vx", "vy", "vz"].into_iter().take(numbers).enumerate();
    let columns = names.chain(numbers.map(field(4 * NAME_WIDTH, width))).map(Column::at).collect();
    Ok(Header::of_atoms(Some(rows), columns, Encoding::FixedText, line.number))
}

/// The line after the atoms: the box's diagonal, and if it is tilted the rest of its edges.
pub(super) fn simulation_box(source: &mut Source) -> Result<SimulationBox> {
    let line = source.expect_line("the box")?;
    let wrong =
        || line.instead_of("the box, as three or nine numbers, after the atoms that were declared");
    let (mut words, mut numbers, count) = (line.words(), [0.0; 9], line.words().count());
    for number in numbers.get_mut(..count).filter(|_| count == 3 || count == 9).ok_or_else(wrong)? {
        *number = words.number().map_err(|_| wrong())?;
    }
    let [ax, by, cz, ay, az, bx, bz, cx, cy] = numbers;
    Ok(SimulationBox::periodic(Vector::zeros(), Matrix3::new(ax, bx, cx, ay, by, cy, az, bz, cz)))
}
