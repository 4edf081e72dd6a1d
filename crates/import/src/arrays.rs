//! Models that are in memory, and in no file: their arrays, and the checks of those.

use std::{collections::BTreeMap, fmt::Display, ops::Range};

use raytile_math::Rgb;
use raytile_model::BRIGHTEST;

use crate::{
    Contents, MAX_PRIMITIVES, MAX_VERTICES, UpAxis, color,
    error::{Fault, Result, quote, within_limit},
    positions::{check_range, in_range},
    table::Label,
};

/// The items of an [`Array`], row by row.
#[derive(Clone, Debug)]
pub enum Items {
    /// Numbers in single precision.
    Single(Vec<f32>),
    /// Numbers in double precision.
    Double(Vec<f64>),
    /// Whole numbers.
    Whole(Vec<i64>),
    /// Whole numbers up to 255. As colours they are sRGB codes.
    Bytes(Vec<u8>),
    /// Words in UTF-8, each padded with zeros to the same number of bytes.
    Words(Vec<u8>),
}

/// Evaluates `$body` with `$list` bound to the numbers, once for each of their types.
macro_rules! with_numbers {
    ($items:expr, |$list:ident| $body:expr) => {
        match $items {
            Items::Single($list) => $body,
            Items::Double($list) => $body,
            Items::Whole($list) => $body,
            Items::Bytes($list) | Items::Words($list) => $body,
        }
    };
}

/// An array of any shape.
#[derive(Clone, Debug)]
pub struct Array {
    shape: Vec<usize>,
    items: Items,
}

/// What a mesh or a frame of particles has in place of a file.
#[derive(Clone, Debug)]
pub struct Arrays {
    /// Which of the two it is.
    pub contents: Contents,
    /// The arrays under [its keys](Self::keys).
    pub keyed: BTreeMap<&'static str, Array>,
    /// Further values for each particle, which mean what a file's columns of those names would.
    pub columns: BTreeMap<String, Array>,
}

impl Array {
    /// # Panics
    /// If the items do not fill the shape.
    pub fn new(shape: Vec<usize>, items: Items) -> Self {
        let (size, length) =
            (shape.iter().product::<usize>(), with_numbers!(&items, |it| it.len()));
        let is_words = matches!(items, Items::Words(_));
        assert!(length == size || is_words && length.is_multiple_of(size), "items fill the shape");
        Self { shape, items }
    }

    /// Its length along each axis. One value has no axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Its items.
    pub fn items(&self) -> &Items {
        &self.items
    }

    /// Refuses a shape that no model may have, so that such an array need not be copied first.
    pub fn admit(key: &str, shape: &[usize]) -> Result<(), String> {
        let size = shape.iter().fold(1, |size: u64, &length| size.saturating_mul(length as u64));
        let most_rows =
            if matches!(key, "positions" | "faces") { MAX_PRIMITIVES } else { MAX_VERTICES };
        within_limit(shape.first().map_or(1, |&rows| rows as u64), most_rows, "rows")?;
        within_limit(size, 4 * MAX_VERTICES, "values")
    }
}

impl Arrays {
    /// The keys that hold arrays. A model needs the first.
    pub fn keys(contents: Contents) -> &'static [&'static str] {
        match contents {
            Contents::Mesh => &["vertices", "faces", "normals", "colors", "face_colors"],
            Contents::Particles => &[
                "positions",
                "radii",
                "colors",
                "velocities",
                "elements",
                "types",
                "bonds",
                "lattice",
                "origin",
                "pbc",
            ],
        }
    }

    /// The axis that is usually up: z for atoms and simulations, as in their files.
    pub fn up(&self) -> UpAxis {
        let is_simulation = ["elements", "lattice"].iter().any(|key| self.keyed.contains_key(key));
        if is_simulation { UpAxis::Z } else { UpAxis::Y }
    }

    pub(crate) fn get(&self, key: &'static str) -> Option<Keyed<'_>> {
        self.keyed.get(key).map(|array| Keyed { key, array })
    }

    pub(crate) fn required(&self, key: &'static str) -> Result<Keyed<'_>> {
        self.get(key).ok_or_else(|| Fault::new(format!("missing key `{key}`, or else `file`")))
    }
}

/// An array, and the key that messages call it by.
#[derive(Clone, Copy)]
pub(crate) struct Keyed<'a> {
    pub key: &'a str,
    pub array: &'a Array,
}

/// An array that has been found to give so many values for each of some rows.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    source: Keyed<'a>,
    pub count: usize,
    pub width: usize,
    /// Whether the array is one row, which stands for all.
    is_shared: bool,
}

impl<'a> Keyed<'a> {
    pub fn fault(self, message: impl Display) -> Fault {
        Fault::new(format!("{} {message}", quote(self.key)))
    }

    pub fn misshapen(self, expected: impl Display) -> Fault {
        let lengths = Vec::from_iter(self.array.shape.iter().map(usize::to_string)).join(", ");
        let comma = if self.array.shape.len() == 1 { "," } else { "" };
        self.fault(format_args!("has the shape ({lengths}{comma}); expected {expected}"))
    }

    /// As any number of rows of `width`.
    pub fn rows(self, width: usize) -> Result<Rows<'a>> {
        let count = match self.array.shape[..] {
            [count, found] if found == width => count,
            [0] => 0,
            _ => return Err(self.misshapen(format_args!("(n, {width})"))),
        };
        Array::admit(self.key, &self.array.shape)
            .map_err(|why| self.fault(format!("is too large: {why}")))?;
        Ok(Rows { source: self, count, width, is_shared: false })
    }

    /// As a row of `width` for each of `count` things, or one for all.
    pub fn for_each_of(self, count: usize, width: usize) -> Result<Rows<'a>> {
        let is_shared = match (&self.array.shape[..], width) {
            (&[rows, found], _) if [rows, found] == [count, width] => false,
            (&[rows], 1) | (&[rows @ 0], _) if rows == count => false,
            ([], 1) => true,
            (_, 1) => return Err(self.misshapen(format_args!("({count},) or a single value"))),
            (&[found], _) if found == width => true,
            _ => return Err(self.misshapen(format_args!("({count}, {width}) or ({width},)"))),
        };
        Ok(Rows { source: self, count, width, is_shared })
    }

    /// The linear colours of `count` things. Adds a warning if they have an alpha that would show.
    pub fn colors(self, count: usize, warnings: &mut Vec<Fault>) -> Result<Vec<Rgb>> {
        let width = if self.array.shape.last() == Some(&4) { 4 } else { 3 };
        let rows = self.for_each_of(count, width)?.finite()?.not_negative()?;
        rows.require(
            |it| it <= BRIGHTEST,
            |it| format!("is {it:e}, but must be at most {BRIGHTEST:e}"),
        )?;
        if let Items::Whole(_) = self.array.items {
            let advice = "give floats for linear colours, or the type uint8 for sRGB codes";
            rows.require(|it| it <= 1.0, |it| format!("is the whole number {it}; {advice}"))?;
        }
        let is_srgb = matches!(self.array.items, Items::Bytes(_));
        let opaque = if is_srgb { 255.0 } else { 1.0 };
        if width == 4 && (0..count).any(|row| rows.get(row, 3) < opaque) {
            warnings.push(self.fault("has an alpha, which is ignored; give a material `opacity`"));
        }
        let color = |codes: [f64; 3]| match is_srgb {
            true => color::from_srgb_bytes(codes.map(|code| code as u8)),
            false => codes.map(|channel| channel as f32),
        };
        Ok(rows.triples().map(color).collect())
    }
}

#[allow(clippy::unnecessary_cast, reason = "each body serves every type of number")]
impl Rows<'_> {
    pub fn has_words(self) -> bool {
        matches!(self.source.array.items, Items::Words(_))
    }

    fn place(self, row: usize, column: usize) -> usize {
        if self.is_shared { column } else { row * self.width + column }
    }

    #[inline]
    pub fn get(self, row: usize, column: usize) -> f64 {
        with_numbers!(&self.source.array.items, |list| list[self.place(row, column)] as f64)
    }

    /// The first three columns, row by row.
    pub fn triples(self) -> impl Iterator<Item = [f64; 3]> + Clone {
        (0..self.count).map(move |row| [self.get(row, 0), self.get(row, 1), self.get(row, 2)])
    }

    /// Part of one column.
    pub fn numbers(self, rows: Range<usize>, column: usize) -> Result<Vec<f64>> {
        self.refuse_words()?;
        Ok(with_numbers!(&self.source.array.items, |list| {
            rows.map(|row| list[self.place(row, column)] as f64).collect()
        }))
    }

    /// Likewise, as names or numbers of kinds.
    pub fn labels(self, rows: Range<usize>, column: usize) -> Vec<Label> {
        let Array { shape, items: Items::Words(bytes) } = self.source.array else {
            return rows.map(|row| Label::Number(self.get(row, column) as i32)).collect();
        };
        let length = bytes.len() / shape.iter().product::<usize>().max(1);
        let word = |row| bytes[self.place(row, column) * length..][..length].split(|&it| it == 0);
        rows.map(|row| Label::parse(word(row).next().unwrap_or_default())).collect()
    }

    /// Refuses what is not a number or is too large.
    pub fn finite(self) -> Result<Self> {
        self.require(in_range, |it| check_range("", &[it]).unwrap_err().trim_start().into())
    }

    pub fn not_negative(self) -> Result<Self> {
        self.require(|it| it >= 0.0, |it| format!("is {it}, but must not be negative"))
    }

    /// Refuses what is not the index of one of `count` `things`.
    pub fn indices(self, count: usize, things: &str) -> Result<Self> {
        let is_index = |it: f64| (it as usize) < count && it as usize as f64 == it;
        self.require(is_index, |it| {
            format!("is {it}, but there are {count} {things}, counted from 0")
        })
    }

    fn refuse_words(self) -> Result<()> {
        if self.has_words() {
            Err(self.source.fault("holds text; expected numbers"))
        } else {
            Ok(())
        }
    }

    /// Names the first item that fails the `test`, by its index.
    fn require(self, test: impl Fn(f64) -> bool, why: impl Fn(f64) -> String) -> Result<Self> {
        self.refuse_words()?;
        let Keyed { key, array } = self.source;
        let failure = with_numbers!(&array.items, |list| {
            list.iter().map(|&item| item as f64).enumerate().find(|&(_, item)| !test(item))
        });
        let Some((place, item)) = failure else { return Ok(self) };
        let index = match array.shape[..] {
            [] => String::new(),
            [_, width] => format!("[{}, {}]", place / width, place % width),
            _ => format!("[{place}]"),
        };
        Err(Fault::new(format!("{} {}", quote(format!("{key}{index}")), why(item))))
    }
}
