//! The report as one HTML page, which needs no other file and runs no script.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, RgbImage};
use raytile::Rect;

use super::{
    picture::WHITE_ERROR,
    plot,
    study::{Exhibit, Study},
    trial::{self, Outcome},
};
use crate::failure::Result;

pub fn html(study: &Study) -> Result<String> {
    let Study { width, height, threads, simd, runs, reference, results, gallery, .. } = study;
    let (scene, style) = (escape(&study.scene), include_str!("page.css"));
    let (overview, heat_map) = (overview(study)?, img(&gallery.heat_map)?);
    let by_time = plot::svg(results, "time (ms)", |outcome| 1e3 * outcome.seconds);
    let by_rays = plot::svg(results, "camera rays a pixel", |outcome| outcome.rays_per_pixel);
    let (legend, table, crops) = (legend(results), table(results), crops(study)?);
    let error_maps = figures(study, |exhibit| img(&exhibit.error_map))?;
    let patterns = figures(study, |exhibit| Ok(exhibit.pattern.clone()))?;
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Antialiasing of {scene}</title>
<style>{style}</style>
<h1>Antialiasing of {scene}</h1>
<p>{width} × {height} pixels; threads: {threads}; instruction set: {simd}. Each time is the fastest
of {runs}. Errors are against a reference ({reference}) that has another seed.</p>
<div class="pair">
<figure>{overview}<figcaption>The reference, and its hardest regions</figcaption></figure>
<figure>{heat_map}<figcaption>Rays a pixel under auto: blue 4, purple 16, red 64, yellow 256</figcaption></figure>
</div>
<h2>Error against cost</h2>
<p>Lower and further left is better.</p>
<p class="legend">{legend}</p>
<div class="pair">{by_time}{by_rays}</div>
<h2>The hardest regions</h2>
<div class="wide"><table class="crops">{crops}</table></div>
<h2>Error maps</h2>
<p>From black through red and yellow to white, which is {WHITE_ERROR} levels or more.</p>
<div class="maps">{error_maps}</div>
<h2>Sample patterns</h2>
<p>Sixteen pixels that an edge crosses, with the box filter. Blue samples are early in the shutter,
red ones late.</p>
<div class="patterns">{patterns}</div>
<h2>Figures</h2>
<p>Rays include those that culling decides. Efficiency is 1 / (error² × seconds); the best is in
bold. The filter is ignored by none, supersample and adaptive, and that counts as error.</p>
<div class="wide"><table class="figures">{table}</table></div>
</html>
"#
    ))
}

/// Keeps text from being read as markup, in an element.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn img(image: &RgbImage) -> Result<String> {
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png)?;
    let data = BASE64_STANDARD.encode(png.into_inner());
    Ok(format!(r#"<img alt="" src="data:image/png;base64,{data}">"#))
}

/// The reference, with a numbered frame around each region.
fn overview(study: &Study) -> Result<String> {
    let percent =
        |pixels: u32, whole: u32| format!("{:.2}%", 100.0 * f64::from(pixels) / f64::from(whole));
    let mut html = img(&study.gallery.reference)?;
    for (number, &(Rect { x, y, width, height }, _)) in (1..).zip(&study.gallery.regions) {
        let [left, width] = [x, width].map(|pixels| percent(pixels, study.width));
        let [top, height] = [y, height].map(|pixels| percent(pixels, study.height));
        html += &format!(
            r#"<b style="left:{left};top:{top};width:{width};height:{height}">{number}</b>"#
        );
    }
    Ok(format!(r#"<div class="overview">{html}</div>"#))
}

fn legend(outcomes: &[Outcome]) -> String {
    let entry = |(number, series): (usize, &[Outcome])| {
        let (color, name) = (plot::color(number), escape(&series[0].trial.aa));
        format!(r#"<span><i style="background:{color}"></i>{name}</span> "#)
    };
    plot::series(outcomes).enumerate().map(entry).collect()
}

fn caption(study: &Study, exhibit: &Exhibit) -> String {
    let Outcome { trial, rays_per_pixel, rms_error, .. } = &study.results[exhibit.result];
    let name = escape(&trial.aa);
    format!("{name}<small>{rays_per_pixel:.1} rays, error {rms_error:.2}</small>")
}

/// A row for each region, and a column for the reference and each strategy.
fn crops(study: &Study) -> Result<String> {
    let exhibits = &study.gallery.exhibits;
    let mut html = String::from("<tr><th><th>reference");
    html.extend(exhibits.iter().map(|exhibit| format!("<th>{}", caption(study, exhibit))));
    for (region, (_, reference)) in study.gallery.regions.iter().enumerate() {
        html += &format!("\n<tr><th>{}<td>{}", region + 1, img(reference)?);
        for exhibit in exhibits {
            html += &format!("<td>{}", img(&exhibit.crops[region])?);
        }
    }
    Ok(html)
}

/// A captioned picture for each strategy.
fn figures(study: &Study, picture: impl Fn(&Exhibit) -> Result<String>) -> Result<String> {
    let figure = |exhibit| {
        let (picture, caption) = (picture(exhibit)?, caption(study, exhibit));
        Ok(format!("<figure>{picture}<figcaption>{caption}</figcaption></figure>\n"))
    };
    study.gallery.exhibits.iter().map(figure).collect()
}

fn table(outcomes: &[Outcome]) -> String {
    let best = outcomes.iter().map(|outcome| outcome.efficiency).fold(0.0, f64::max);
    let cells = |tag: &str, row: &[String]| -> String {
        row.iter().map(|text| format!("<{tag}>{}", escape(text))).collect()
    };
    let rows = trial::rows(outcomes);
    let mut html = format!("<tr>{}", cells("th", &rows[0]));
    for (row, outcome) in rows[1..].iter().zip(outcomes) {
        let class = if outcome.efficiency == best { r#" class="best""# } else { "" };
        html += &format!("\n<tr{class}>{}", cells("td", row));
    }
    html
}
