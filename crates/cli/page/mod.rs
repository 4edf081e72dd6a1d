//! What the reports share. Each is one HTML file, which needs no other and runs no script.

mod axis;

pub use self::axis::Axis;

/// One colour for each line of a plot.
const COLORS: [&str; 9] = [
    "#3274d9", "#a0714a", "#c9a400", "#17a5b5", "#d878c0", "#3d9e4c", "#8a8f98", "#8b5cd6",
    "#e5412d",
];

/// A whole page. The title is text, and the body markup.
pub fn document(title: &str, style: &str, body: &str) -> String {
    let (title, common) = (escape(title), include_str!("common.css"));
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{common}{style}</style>
<h1>{title}</h1>
{body}
</html>
"#
    )
}

/// Keeps text from being read as markup, in an element.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The names of the lines of a plot, in order.
pub fn legend<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let entry = |(name, color): (&str, &&str)| {
        format!(r#"<span><i style="background:{color}"></i>{}</span> "#, escape(name))
    };
    let entries: String = names.zip(COLORS.iter().cycle()).map(entry).collect();
    format!(r#"<p class="legend">{entries}</p>"#)
}

/// A numbered line of a plot, with a dot at each point. A point's title is markup.
pub fn line(
    number: usize,
    radius: f64,
    points: impl Iterator<Item = ([f64; 2], String)>,
) -> String {
    let (mut line, mut dots) = (String::new(), String::new());
    for ([x, y], title) in points {
        line += &format!("{x:.1},{y:.1} ");
        dots += &format!(
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"><title>{title}</title></circle>"#
        );
    }
    let color = COLORS[number % COLORS.len()];
    format!(r#"<g color="{color}"><polyline points="{line}"/>{dots}</g>"#)
}
