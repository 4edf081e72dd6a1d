//! The report as one HTML page.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, RgbImage};
use raytile::Rect;

use super::{
    advice,
    picture::WHITE_ERROR,
    plot,
    study::{Exhibit, Rival, Study},
    trial::{self, Outcome, Trial},
};
use crate::{
    failure::Result,
    page::{self, escape},
    terminal::time,
};

pub fn html(study: &Study) -> Result<String> {
    let Study { width, height, threads, simd, runs, reference, results, gallery, .. } = study;
    let (advice, footnote) = (recommendations(study), advice::footnote());
    let (overview, heat_map) = (overview(study)?, img(&gallery.heat_map)?);
    let by_time = plot::svg(results, "processor time (ms)", |outcome| 1e3 * outcome.cpu_seconds);
    let by_rays = plot::svg(results, "camera rays a pixel", |outcome| outcome.rays_per_pixel);
    let legend = page::legend(trial::by_strategy(results).map(|series| &*series[0].trial.aa));
    let (table, line_ups) = (table(study), line_ups(study)?);
    let error_maps = figures(study, |exhibit| img(&exhibit.error_map))?;
    let patterns = figures(study, |exhibit| Ok(exhibit.pattern.clone()))?;
    let body = format!(
        r#"<div class="pair">{advice}</div>
<p>{footnote} Each is the least of {runs}. The reference ({reference}) has another seed.
{width} × {height} pixels; threads: {threads}; instruction set: {simd}.</p>
<div class="pair">
<figure>{overview}<figcaption>The reference, and its hardest regions</figcaption></figure>
<figure>{heat_map}<figcaption>Rays a pixel under auto: blue 4, purple 16, red 64, yellow 256</figcaption></figure>
</div>
{line_ups}
<h2>Error against cost</h2>
<p>Lower and further left is better.</p>
{legend}
<div class="pair">{by_time}{by_rays}</div>
<h2>Error maps</h2>
<p>From black through red and yellow to white, which is {WHITE_ERROR} levels or more.</p>
<div class="maps">{error_maps}</div>
<h2>Sample patterns</h2>
<p>Sixteen pixels that an edge crosses, with the box filter. Blue samples are early in the shutter,
red ones late.</p>
<div class="patterns">{patterns}</div>
<h2>Figures</h2>
<p>Rays include those that culling decides. Efficiency is 1 / (error² × processor seconds). The
advice is in bold. The filter is ignored by none, supersample and adaptive, and that counts as error.</p>
<div class="wide"><table class="figures">{table}</table></div>
"#
    );
    let title = format!("Antialiasing of {}", study.scene);
    Ok(page::document(&title, include_str!("page.css"), &body))
}

fn recommendations(study: &Study) -> String {
    let cards = study.advice().map(|(purpose, advice)| {
        let (options, reason) = (escape(&advice.options), advice.reason(&study.results));
        format!(r#"<div class="advice"><b>For a {purpose}</b><code>{options}</code>{reason}</div>"#)
    });
    cards.concat()
}

/// A picture that is narrower than this is always shown enlarged.
const NARROW: u32 = 340;

fn img(image: &RgbImage) -> Result<String> {
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png)?;
    let data = BASE64_STANDARD.encode(png.into_inner());
    let class = if image.width() < NARROW { r#" class="enlarged""# } else { "" };
    Ok(format!(r#"<img{class} alt="" src="data:image/png;base64,{data}">"#))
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

fn caption(study: &Study, exhibit: &Exhibit) -> String {
    let Outcome { trial, rays_per_pixel, rms_error, .. } = &study.results[exhibit.result];
    let name = escape(&trial.aa);
    format!("{name}<small>{rays_per_pixel:.1} rays, error {rms_error:.2}</small>")
}

fn line_ups(study: &Study) -> Result<String> {
    let mut html = String::new();
    for ((purpose, advice), rivals) in study.advice().into_iter().zip(&study.gallery.line_ups) {
        let crops = crops(study, rivals, &study.results[advice.result].trial)?;
        html += &format!(
            r#"<h2>In the time of the {purpose}</h2>
<p>The hardest regions, with each strategy as near to that time as it comes. The advice is marked.</p>
<div class="wide"><table class="crops">{crops}</table></div>
"#
        );
    }
    Ok(html)
}

/// A row for each region, and a column for the reference and each strategy.
fn crops(study: &Study, rivals: &[Rival], chosen: &Trial) -> Result<String> {
    let class = |rival: &Rival| mark(rival.outcome.trial == *chosen);
    let mut html = String::from("<tr><th><th>reference");
    for rival in rivals {
        let Outcome { trial, cpu_seconds, rms_error, .. } = &rival.outcome;
        let (name, effort) = (escape(&trial.aa), trial.effort().unwrap_or_default());
        let (class, time) = (class(rival), time(*cpu_seconds));
        html +=
            &format!("<th{class}>{name}<small>{effort}<br>{time}<br>error {rms_error:.2}</small>");
    }
    for (region, (_, reference)) in study.gallery.regions.iter().enumerate() {
        html += &format!("\n<tr><th>{}<td>{}", region + 1, img(reference)?);
        for rival in rivals {
            html += &format!("<td{}>{}", class(rival), img(&rival.crops[region])?);
        }
    }
    Ok(html)
}

fn mark(is_chosen: bool) -> &'static str {
    if is_chosen { r#" class="chosen""# } else { "" }
}

/// A captioned picture for each strategy.
fn figures(study: &Study, picture: impl Fn(&Exhibit) -> Result<String>) -> Result<String> {
    let figure = |exhibit| {
        let (picture, caption) = (picture(exhibit)?, caption(study, exhibit));
        Ok(format!("<figure>{picture}<figcaption>{caption}</figcaption></figure>\n"))
    };
    study.gallery.exhibits.iter().map(figure).collect()
}

fn table(study: &Study) -> String {
    let cells = |tag: &str, row: &[String]| -> String {
        row.iter().map(|text| format!("<{tag}>{}", escape(text))).collect()
    };
    let rows = trial::rows(&study.results);
    let mut html = format!("<tr>{}", cells("th", &rows[0]));
    for (index, row) in rows[1..].iter().enumerate() {
        let class = mark(study.advice().iter().any(|(_, advice)| advice.result == index));
        html += &format!("\n<tr{class}>{}", cells("td", row));
    }
    html
}
