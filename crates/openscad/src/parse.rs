//! The syntax of a `.csg` file: `name(arguments);` or `name(arguments) { children }`.
//!
//! Nodes lie in one list and are parsed without recursion, so any nesting is safe here.

use std::{collections::HashMap, ops::Range};

use crate::error::Fault;

/// No argument has lists deeper than a matrix; this leaves room to spare.
const MAX_LIST_DEPTH: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Undefined,
    Bool(bool),
    Number(f64),
    /// What stands between the quotes, escapes and all.
    Text(String),
    List(Vec<Value>),
}

impl Value {
    /// Whether it holds no infinity and no NaN.
    pub fn is_finite(&self) -> bool {
        match self {
            Self::Number(number) => number.is_finite(),
            Self::List(items) => items.iter().all(Self::is_finite),
            _ => true,
        }
    }
}

pub(crate) struct Node<'a> {
    pub name: &'a str,
    /// Where the name is in the text.
    pub span: Range<usize>,
    pub arguments: Vec<(Option<&'a str>, Value)>,
    /// Indices of nodes, without those that `%` or `*` leaves out.
    pub children: Vec<usize>,
    /// The same for nodes that read the same, children included.
    pub identity: usize,
    /// The number of nodes below it, at any depth.
    pub descendants: usize,
    /// Whether it has, or is, a shape in the plane.
    pub has_flat: bool,
    /// Whether it has, or is, a shape in space.
    pub has_solid: bool,
}

impl Node<'_> {
    /// The file that it reads, if any.
    pub fn file(&self) -> Option<&str> {
        self.arguments.iter().find_map(|argument| match argument {
            (Some("file"), Value::Text(file)) if !file.is_empty() => Some(file.as_str()),
            _ => None,
        })
    }

    /// Whether what it makes is 2D, unless that depends on its children.
    pub fn is_flat(&self) -> Option<bool> {
        match self.name {
            "square" | "circle" | "polygon" | "text" | "offset" | "projection" | "fill" => {
                Some(true)
            }
            "cube" | "sphere" | "cylinder" | "polyhedron" | "linear_extrude" | "rotate_extrude"
            | "surface" => Some(false),
            "import" => {
                let file = self.file().unwrap_or_default().to_ascii_lowercase();
                Some(file.ends_with(".dxf") || file.ends_with(".svg"))
            }
            _ => None,
        }
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { span: self.span.clone(), message: message.into(), help: None }
    }
}

pub(crate) struct Tree<'a> {
    pub nodes: Vec<Node<'a>>,
    /// The nodes to render: the top level, or the first that is marked `!`.
    pub roots: Vec<usize>,
}

/// If `has_raw_text`, the strings of `text` nodes have no escapes, as OpenSCAD 2021.01 prints them.
pub(crate) fn parse(text: &str, has_raw_text: bool) -> Result<Tree<'_>, Fault> {
    let mut cursor = Cursor { text, at: 0, has_raw_text };
    let mut tree = Tree { nodes: Vec::new(), roots: Vec::new() };
    let mut identities: HashMap<(&str, Vec<usize>), usize> = HashMap::new();
    // Each unfinished node, with the text of its name and arguments.
    let mut open: Vec<(usize, &str)> = Vec::new();
    let mut only = None;
    while cursor.peek().is_some() {
        let finished = if !open.is_empty() && cursor.take(b'}') {
            open.pop()
        } else {
            let (index, prefixes) = (tree.nodes.len(), cursor.prefixes());
            if prefixes.contains(&b'!') {
                only.get_or_insert(index);
            }
            if !prefixes.contains(&b'%') && !prefixes.contains(&b'*') {
                let parent = open.last().map(|(parent, _)| &mut tree.nodes[*parent].children);
                parent.unwrap_or(&mut tree.roots).push(index);
            }
            let node = cursor.node()?;
            let entry = (index, &text[node.span.start..cursor.at]);
            tree.nodes.push(node);
            if cursor.take(b'{') {
                open.push(entry);
                continue;
            }
            cursor.expect(b';', "`;` or `{`")?;
            Some(entry)
        };
        if let Some((index, head)) = finished {
            let children = tree.nodes[index].children.iter();
            let key = (head, children.map(|child| tree.nodes[*child].identity).collect());
            tree.nodes[index].identity = *identities.entry(key).or_insert(index);
            let node = &tree.nodes[index];
            let children = || node.children.iter().map(|child| &tree.nodes[*child]);
            (tree.nodes[index].has_flat, tree.nodes[index].has_solid) = match node.is_flat() {
                Some(is_flat) => (is_flat, !is_flat),
                None => (children().any(|it| it.has_flat), children().any(|it| it.has_solid)),
            };
            tree.nodes[index].descendants = tree.nodes.len() - 1 - index;
        }
    }
    if let Some((index, _)) = open.pop() {
        return Err(tree.nodes[index].fault("the file ends before this node's `}`"));
    }
    tree.roots = only.map_or(tree.roots, |index| vec![index]);
    Ok(tree)
}

/// Text as it must stand between quotes.
pub(crate) fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}

/// The reverse of [`escaped`].
pub(crate) fn unescaped(text: &str) -> String {
    let pieces = text.split("\\\\").map(|piece| piece.replace("\\\"", "\"").replace("\\n", "\n"));
    Vec::from_iter(pieces).join("\\")
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a str,
    at: usize,
    has_raw_text: bool,
}

impl<'a> Cursor<'a> {
    fn node(&mut self) -> Result<Node<'a>, Fault> {
        let name = self.word();
        if name.is_empty() {
            return Err(self.unexpected("the name of a node"));
        }
        let span = self.at - name.len()..self.at;
        self.expect(b'(', "`(`")?;
        let arguments = self.separated(b')', |cursor| {
            let key = cursor.key();
            let raw = (key == Some("text")).then(|| cursor.raw_text()).flatten();
            Ok((key, raw.map_or_else(|| cursor.value(0), Ok)?))
        })?;
        let (children, identity, descendants, has_flat, has_solid) = Default::default();
        Ok(Node { name, span, arguments, children, identity, descendants, has_flat, has_solid })
    }

    /// Takes a string that was printed without escapes, and so ends only at the next argument.
    fn raw_text(&mut self) -> Option<Value> {
        let mut ahead = *self;
        let is_plain = ahead.value(0).is_ok() && matches!(ahead.peek(), Some(b',' | b')'));
        if is_plain && !self.has_raw_text {
            return None;
        }
        ahead = *self;
        let rest = ahead.take(b'"').then(|| &self.text[ahead.at..])?;
        let raw = &rest[..rest.find("\", size = ")?];
        self.at = ahead.at + raw.len() + 1;
        Some(Value::Text(escaped(raw)))
    }

    fn prefixes(&mut self) -> Vec<u8> {
        std::iter::from_fn(|| b"%#!*".iter().copied().find(|prefix| self.take(*prefix))).collect()
    }

    /// Takes `name =`, if that comes next.
    fn key(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        let name = ahead.word();
        (!name.is_empty() && ahead.take(b'=')).then(|| {
            *self = ahead;
            name
        })
    }

    fn value(&mut self, depth: usize) -> Result<Value, Fault> {
        if depth < MAX_LIST_DEPTH && self.take(b'[') {
            return self.separated(b']', |cursor| cursor.value(depth + 1)).map(Value::List);
        }
        if self.take(b'"') {
            return self.rest_of_string();
        }
        let start = *self;
        match self.word() {
            "undef" => Ok(Value::Undefined),
            "true" => Ok(Value::Bool(true)),
            "false" => Ok(Value::Bool(false)),
            word => word.parse().map(Value::Number).map_err(|_| start.unexpected("a value")),
        }
    }

    fn rest_of_string(&mut self) -> Result<Value, Fault> {
        let mut bytes = self.text.bytes().enumerate().skip(self.at);
        while let Some((at, byte)) = bytes.next() {
            match byte {
                b'\\' => drop(bytes.next()),
                b'"' => {
                    let start = std::mem::replace(&mut self.at, at + 1);
                    return Ok(Value::Text(self.text[start..at].into()));
                }
                _ => {}
            }
        }
        Err(self.unexpected("a string that ends"))
    }

    /// Items with commas between them, up to `close`.
    fn separated<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(item(self)?);
            if !self.take(b',') && self.peek() != Some(close) {
                return Err(self.unexpected(&format!("`,` or `{}`", close as char)));
            }
        }
        Ok(items)
    }

    /// A name or a number; empty if neither comes next.
    fn word(&mut self) -> &'a str {
        self.peek();
        let rest = &self.text[self.at..];
        let belongs = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$.+-".contains(byte);
        let length = rest.bytes().take_while(belongs).count();
        self.at += length;
        &rest[..length]
    }

    /// The next byte that is neither space nor comment.
    fn peek(&mut self) -> Option<u8> {
        loop {
            let rest = self.text[self.at..].trim_ascii_start();
            self.at = self.text.len() - rest.len();
            let end = match rest.as_bytes() {
                [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                bytes => return bytes.first().copied(),
            };
            // An endless block comment stays, and is reported as unexpected.
            match rest[2..].find(end) {
                Some(length) => self.at += 2 + length + end.len(),
                None if end == "\n" => self.at = self.text.len(),
                None => return Some(b'/'),
            }
        }
    }

    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, byte: u8, expected: &str) -> Result<(), Fault> {
        if self.take(byte) { Ok(()) } else { Err(self.unexpected(expected)) }
    }

    fn unexpected(mut self, expected: &str) -> Fault {
        let word = self.word();
        let start = self.at - word.len();
        let end = self.text.ceil_char_boundary(self.at.max(start + 1));
        let found = match &self.text[start..end] {
            "" => "the end of the file".into(),
            token => format!("`{token:.60}`"),
        };
        let message = format!("expected {expected}, found {found}");
        Fault { span: start..end, message, help: None }
            .with_help("a .csg file is what `openscad -o part.csg part.scad` writes")
    }
}
