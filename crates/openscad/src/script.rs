//! A node written out as a program for OpenSCAD.
//!
//! It is made from what was parsed, never copied, so a `.csg` file cannot slip an `include` in.

use std::{
    fmt::Write,
    path::{self, Path, PathBuf},
};

use crate::{
    error::Fault,
    parse::{Node, Value, escaped, unescaped},
    walk::check_known,
};

/// A program that runs from any folder.
#[derive(Default)]
pub(crate) struct Script {
    pub text: String,
    /// The files that it reads.
    pub files: Vec<PathBuf>,
    pub uses_fonts: bool,
}

impl Script {
    /// The paths of `root` start from `folder`, and its text may be set in `fonts`.
    pub fn of(
        root: &Node<'_>,
        nodes: &[Node<'_>],
        folder: &Path,
        fonts: &[PathBuf],
    ) -> Result<Self, Fault> {
        let mut script = Self::default();
        // `None` closes a node.
        let mut pending = vec![Some(root)];
        while let Some(next) = pending.pop() {
            let Some(node) = next else {
                script.text += "}\n";
                continue;
            };
            check_known(node)?;
            script.head(node, folder);
            script.text += if node.children.is_empty() { ";\n" } else { " {\n" };
            pending.extend((!node.children.is_empty()).then_some(None));
            pending.extend(node.children.iter().rev().map(|child| Some(&nodes[*child])));
        }
        for font in fonts.iter().filter(|_| script.uses_fonts) {
            script.text += &format!("use <{}>\n", font.display());
            script.files.push(font.clone());
        }
        Ok(script)
    }

    fn head(&mut self, node: &Node<'_>, folder: &Path) {
        self.uses_fonts |= node.name == "text";
        self.text += node.name;
        self.text += "(";
        // A file's time would keep equal nodes apart. Its content is what counts.
        let arguments = node.arguments.iter().filter(|(key, _)| *key != Some("timestamp"));
        for (place, (key, value)) in arguments.enumerate() {
            self.text += if place == 0 { "" } else { ", " };
            self.text.extend(key.iter().flat_map(|key| [key, " = "]));
            match node.file().filter(|_| *key == Some("file")) {
                Some(file) => {
                    let file = folder.join(unescaped(file));
                    let file = path::absolute(&file).unwrap_or(file);
                    self.value(&Value::Text(escaped(&file.to_string_lossy())));
                    self.files.push(file);
                }
                None => self.value(value),
            }
        }
        self.text += ")";
    }

    fn value(&mut self, value: &Value) {
        _ = match value {
            Value::Undefined => write!(self.text, "undef"),
            Value::Bool(flag) => write!(self.text, "{flag}"),
            Value::Number(number) if number.is_nan() => write!(self.text, "0/0"),
            Value::Number(number) if number.is_infinite() => {
                write!(self.text, "{}/0", number.signum())
            }
            Value::Number(number) => write!(self.text, "{number:?}"),
            Value::Text(text) => write!(self.text, "\"{text}\""),
            Value::List(items) => {
                self.text += "[";
                for (place, item) in items.iter().enumerate() {
                    self.text += if place == 0 { "" } else { ", " };
                    self.value(item);
                }
                write!(self.text, "]")
            }
        };
    }
}
