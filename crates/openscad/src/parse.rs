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
    /// No supported node reads a string.
    Text,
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
}

impl Node<'_> {
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { span: self.span.clone(), message: message.into(), help: None }
    }
}

pub(crate) struct Tree<'a> {
    pub nodes: Vec<Node<'a>>,
    /// The nodes to render: the top level, or the first that is marked `!`.
    pub roots: Vec<usize>,
}

pub(crate) fn parse(text: &str) -> Result<Tree<'_>, Fault> {
    let mut cursor = Cursor { text, at: 0 };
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
            tree.nodes[index].descendants = tree.nodes.len() - 1 - index;
        }
    }
    if let Some((index, _)) = open.pop() {
        return Err(tree.nodes[index].fault("the file ends before this node's `}`"));
    }
    tree.roots = only.map_or(tree.roots, |index| vec![index]);
    Ok(tree)
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn node(&mut self) -> Result<Node<'a>, Fault> {
        let name = self.word();
        if name.is_empty() {
            return Err(self.unexpected("the name of a node"));
        }
        let span = self.at - name.len()..self.at;
        self.expect(b'(', "`(`")?;
        let arguments = self.separated(b')', |cursor| Ok((cursor.key(), cursor.value(0)?)))?;
        Ok(Node { name, span, arguments, children: Vec::new(), identity: 0, descendants: 0 })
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
                    self.at = at + 1;
                    return Ok(Value::Text);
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
