//! The statements in a block of an OBJ file, read with no knowledge of the other blocks.

use std::ops::Range;

use raytile_math::Rgb;

use crate::{
    color::NO_COLOR,
    error::{Fault, Result, quote},
    mesh::faces::upright_uv,
    positions::check_range,
    text::{TextBlock, Words, continuation},
};

/// The indices of a corner as written: from 1, or back from the last if negative.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: i32,
    /// Zero if there is none.
    pub normal: i32,
    /// Likewise.
    pub uv: i32,
}

pub(super) enum Statement {
    /// A range of the part's corners, and how many positions, normals and texture coordinates the
    /// part had before it.
    Face {
        corners: Range<u32>,
        before: [u32; 3],
    },
    UseMaterial(Box<[u8]>),
    Libraries(Box<[u8]>),
    /// A keyword for something that cannot be drawn.
    Unsupported(Box<[u8]>),
}

#[derive(Default)]
pub(super) struct Part {
    pub positions: Vec<[f64; 3]>,
    /// sRGB codes, up to the last position that has any.
    pub colors: Vec<Rgb>,
    pub normals: Vec<[f32; 3]>,
    /// `None` if they are not wanted.
    pub uvs: Option<Vec<[f32; 2]>>,
    pub corners: Vec<Corner>,
    /// Each with its line.
    pub statements: Vec<(u64, Statement)>,
}

impl Part {
    pub fn parse(block: &TextBlock, with_uvs: bool) -> Result<Self> {
        let mut part = Self { uvs: with_uvs.then(Vec::new), ..Self::default() };
        let (mut lines, mut joined) = (block.lines(), Vec::new());
        while let Some((number, mut line)) = lines.next() {
            joined.clear();
            while let Some(start) = continuation(line) {
                joined.extend(start.iter().chain(b" "));
                line = lines.next().map_or(&[], |(_, line)| line);
            }
            if !joined.is_empty() {
                joined.extend(line);
            }
            let words = Words::new(if joined.is_empty() { line } else { &joined });
            let statement =
                part.statement(words).map_err(|message| Fault::on_line(number, message))?;
            part.statements.extend(statement.map(|statement| (number, statement)));
        }
        Ok(part)
    }

    fn statement(&mut self, mut words: Words<'_>) -> Result<Option<Statement>, String> {
        let Some(keyword) = words.next() else { return Ok(None) };
        match keyword {
            b"v" | b"V" => self.vertex(words)?,
            // A normal that is not a number, as some writers print for a sliver, is no normal.
            b"vn" | b"VN" => {
                self.normals.push(words.triple().unwrap_or_default().map(|x| x as f32))
            }
            b"f" | b"F" | b"fo" => return self.face(words).map(Some),
            b"usemtl" => return Ok(Some(Statement::UseMaterial(words.rest().into()))),
            b"mtllib" => return Ok(Some(Statement::Libraries(words.rest().into()))),
            b"vt" | b"VT" => {
                if let Some(uvs) = &mut self.uvs {
                    let u = words.number()?;
                    uvs.push(upright_uv(u, if words.is_empty() { 0.0 } else { words.number()? }));
                }
            }
            b"vp" | b"g" | b"o" | b"s" | b"mg" | b"usemap" | b"maplib" => {}
            _ if keyword.contains(&0) => return Err("this is not text".into()),
            // Probably a damaged vertex. Skipping it would shift every later index.
            [b'v' | b'f', b'0'..=b'9' | b'-' | b'.' | b',' | b';' | 0x80..=0xff, ..]
            | [0x80..=0xff, .., b'v'] => {
                return Err(format!("expected a keyword and a space, found {}", quote(keyword)));
            }
            _ => return Ok(Some(Statement::Unsupported(keyword.into()))),
        }
        Ok(None)
    }

    fn vertex(&mut self, mut words: Words<'_>) -> Result<(), String> {
        let position = words.triple()?;
        check_range("a coordinate", &position)?;
        // One more number is a weight, which only curves use; three more are a colour.
        if !words.is_empty()
            && let Ok(color) = words.triple()
        {
            self.colors.resize(self.positions.len(), NO_COLOR);
            self.colors.push(color.map(|code| code as f32));
        }
        self.positions.push(position);
        Ok(())
    }

    fn face(&mut self, words: Words<'_>) -> Result<Statement, String> {
        let first = self.corners.len() as u32;
        for word in words {
            let (corner, rest) = corner(word);
            if corner.position == 0 || !matches!(rest, [] | [b'#', ..]) {
                return Err(format!(
                    "expected a corner such as `1` or `1/2/3`, counted from 1, found {}",
                    quote(word)
                ));
            }
            self.corners.push(corner);
            if !rest.is_empty() {
                break;
            }
        }
        let before =
            [self.positions.len(), self.normals.len(), self.uvs.as_ref().map_or(0, Vec::len)];
        let before = before.map(|count| count as u32);
        Ok(Statement::Face { corners: first..self.corners.len() as u32, before })
    }
}

/// The corner that starts a word, and the rest of the word.
#[inline]
fn corner(word: &[u8]) -> (Corner, &[u8]) {
    let (position, mut rest) = integer(word);
    let (mut uv, mut normal) = (0, 0);
    if let [b'/', texture @ ..] = rest {
        (uv, rest) = integer(texture);
        if let [b'/', last @ ..] = rest {
            (normal, rest) = integer(last);
        }
    }
    (Corner { position, normal, uv }, rest)
}

/// The integer that starts some text, or zero, and the rest of the text.
#[inline]
fn integer(text: &[u8]) -> (i32, &[u8]) {
    let (sign, mut rest) = match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let mut value = 0i64;
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        (value, rest) = ((10 * value + i64::from(digit - b'0')).min(i32::MAX.into()), after);
    }
    (sign * value as i32, rest)
}
