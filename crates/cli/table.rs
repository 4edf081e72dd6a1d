//! Tables for a terminal or a pull request.

/// Lines up the rows, of which the first is the header, with the first column to the left and the
/// others to the right.
pub fn table(rows: &[Vec<String>], markdown: bool) -> String {
    let escape = |cell: &String| if markdown { escape_markdown(cell) } else { cell.clone() };
    let mut rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(escape).collect()).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..rows[0].len()).filter_map(widest).collect();
    if markdown {
        let rule = |(column, width): (usize, &usize)| {
            "-".repeat(width - 1) + if column == 0 { "-" } else { ":" }
        };
        rows.insert(1, widths.iter().enumerate().map(rule).collect());
    }
    let line = |row: &Vec<String>| {
        let padded = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column == 0 { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        let cells: Vec<String> = padded.collect();
        if markdown { format!("| {} |\n", cells.join(" | ")) } else { cells.join("  ") + "\n" }
    };
    rows.iter().map(line).collect()
}

/// Keeps a file's name from being read as markup.
fn escape_markdown(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '|' | '*' | '_' | '`' | '[' | ']' | '<' | '>' | '&' | '~' | '$' => {
            format!("\\{character}")
        }
        '\n' | '\r' => " ".into(),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_and_names_stay_text() {
        let rows = [["scene", "runs"], ["a|<b>", "7"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(escape_markdown("$x$"), r"\$x\$");
        assert_eq!(table(&rows, false), "scene  runs\na|<b>     7\n");
        assert_eq!(
            table(&rows, true),
            "| scene    | runs |\n| -------- | ---: |\n| a\\|\\<b\\> |    7 |\n"
        );
    }
}
