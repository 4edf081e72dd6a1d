//! The nodes that are left to OpenSCAD, and what it makes of them.

use std::collections::HashMap;

use raytile_math::Point;

use crate::{parse::Node, region::Corner};

/// A node that is wanted as outlines, or else as a polyhedron.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub node: &'a Node<'a>,
    pub is_flat: bool,
}

impl Question<'_> {
    /// The same for equal questions.
    pub fn key(&self) -> (usize, bool) {
        (self.node.identity, self.is_flat)
    }
}

/// By the keys of their questions.
pub(crate) type Answers = HashMap<(usize, bool), Answer>;

/// Outlines or faces, or for an empty node neither.
#[derive(Default)]
pub(crate) struct Answer {
    pub outlines: Vec<Vec<Corner>>,
    pub points: Vec<Point>,
    pub faces: Vec<Vec<u32>>,
}

impl Answer {
    /// Reads the SVG or OFF file that OpenSCAD wrote. No text stands for no shape.
    pub fn read(text: &str, is_flat: bool) -> Option<Self> {
        match (text, is_flat) {
            ("", _) => Some(Self::default()),
            (svg, true) => Self::of_svg(svg),
            (off, false) => Self::of_off(off),
        }
    }

    /// Paths of `M`, `L` and `z`, with y downward.
    fn of_svg(text: &str) -> Option<Self> {
        let mut outlines: Vec<Vec<Corner>> = Vec::new();
        text.find("</svg>")?;
        for path in text.split("<path d=\"").skip(1) {
            for word in path.split_once('"')?.0.split_whitespace() {
                match word.split_once(',') {
                    Some((x, y)) => outlines.last_mut()?.push([number(x)?, -number(y)?]),
                    None if word == "M" => outlines.push(Vec::new()),
                    None => {}
                }
            }
        }
        Some(Self { outlines, ..Self::default() })
    }

    /// A line for each point and each face. What follows their numbers is a colour.
    fn of_off(text: &str) -> Option<Self> {
        let lines = text.strip_prefix("OFF")?.lines().filter(|line| !line.trim().is_empty());
        let mut lines = lines.map(str::split_whitespace);
        let mut header = lines.next()?;
        let mut count = || header.next()?.parse::<u32>().ok();
        let (mut answer, point_count, face_count) = (Self::default(), count()?, count()?);
        for _ in 0..point_count {
            let mut line = lines.next()?;
            let mut coordinate = || number(line.next()?);
            answer.points.push(Point::new(coordinate()?, coordinate()?, coordinate()?));
        }
        for _ in 0..face_count {
            let mut line = lines.next()?;
            let mut whole = || line.next()?.parse::<u32>().ok();
            let face = (0..whole()?).map(|_| whole().filter(|index| *index < point_count));
            answer.faces.push(face.collect::<Option<_>>()?);
        }
        Some(answer)
    }
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.abs() <= raytile_model::LARGEST)
}
