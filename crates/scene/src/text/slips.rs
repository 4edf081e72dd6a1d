//! Causes of syntax errors that the parsers do not name, since they are habits from other languages
//! or what a word processor or a web page makes of plain text.

use std::ops::Range;

use crate::Problem;

/// The first slip outside quotes on the line around `offset`, in TOML or else in JSON.
pub(super) fn on_line(text: &str, offset: usize, is_toml: bool) -> Option<(Range<usize>, Problem)> {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].lines().next()?;
    let (mut letters, mut quote) = (line.char_indices(), None);
    while let Some((at, letter)) = letters.next() {
        let starts_word = !line[..at].ends_with(|it: char| it.is_alphabetic() || it == ':');
        let is_comment = starts_word && ["//", "/*"].iter().any(|it| line[at..].starts_with(it));
        let problem = match (quote, letter) {
            (Some('"'), '\\') => {
                letters.next();
                None
            }
            (Some(_), _) | (None, '"') => {
                quote = if quote == Some(letter) { None } else { quote.or(Some(letter)) };
                None
            }
            (None, '\'') if is_toml => {
                quote = Some(letter);
                None
            }
            (None, '#') if is_toml => return None,
            _ if is_comment && is_toml => Some(Problem::new("in TOML a comment starts with `#`")),
            _ if is_comment || letter == '#' => Some(
                Problem::new("JSON has no comments")
                    .with_help("remove it, or write the scene in TOML"),
            ),
            (None, '\'') => Some(Problem::new("JSON has no single quotes").with_help("use `\"`")),
            _ => look_alike(letter),
        };
        if let Some(problem) = problem {
            return Some((start + at..start + at + letter.len_utf8(), problem));
        }
    }
    None
}

fn look_alike(letter: char) -> Option<Problem> {
    let (name, help) = match letter {
        '\u{a0}' | '\u{202f}' => ("a no-break space", "type a plain space in its place"),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
            ("an invisible character", "delete it")
        }
        '‘' | '’' | '“' | '”' | '„' => ("a curly quote", "type `\"` in its place"),
        '−' | '–' | '—' => ("a typographic dash", "type `-` in its place"),
        _ if letter.is_whitespace() && !letter.is_ascii() => {
            ("a typographic space", "type a plain space in its place")
        }
        _ => return None,
    };
    Some(Problem::new(format_args!("found {name}, U+{:04X}", u32::from(letter))).with_help(help))
}
