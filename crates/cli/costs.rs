//! `--cost-map` and `--cost-table`: why a render is slow.

use std::{
    iter,
    path::{Path, PathBuf},
};

use raytile::{
    Cost, Event, Job, Monitor, Output, Profile, Rect, Renderer, Scene, Work, output::Settings,
    protect_inputs,
};

use crate::{
    failure::Result,
    table::table,
    terminal::{metric, time},
};

/// The objects after this many share a row.
const MOST_OBJECTS: usize = 15;

const RAYS: [Work; 4] = [Work::Camera, Work::Shadow, Work::Occlusion, Work::Bounce];

#[derive(clap::Args, Clone)]
pub struct CostOptions {
    /// Also write a picture of the time that each pixel took
    #[arg(long, value_name = "FILE")]
    pub cost_map: Option<PathBuf>,

    /// Print the rays and the time, by kind of ray and by object
    #[arg(long)]
    cost_table: bool,
}

impl CostOptions {
    /// Fails now, not after the render, if the map is one of `files` or cannot be written.
    pub fn spare(&self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result {
        if let Some(path) = &self.cost_map {
            protect_inputs(path, files)?;
            Output::create(path, &Settings::new(Rect { x: 0, y: 0, width: 1, height: 1 }))?;
        }
        Ok(())
    }
}

/// A monitor that also profiles each job, if the options ask for that.
pub struct Costs<M> {
    options: CostOptions,
    profile: Profile,
    monitor: M,
}

impl<M> Costs<M> {
    pub fn new(options: CostOptions, monitor: M) -> Self {
        Self { options, profile: Profile::default(), monitor }
    }

    /// Writes the map, and returns the tables, as far as they were asked for.
    pub fn finish(&self, renderer: &Renderer, scene: &Scene) -> Result<Option<String>> {
        if let Some(path) = &self.options.cost_map {
            renderer.write_cost_map(&self.profile, path)?;
        }
        let total = self.profile.total();
        let tables = || [by_kind(&total), by_object(&self.profile, scene, &total)].join("\n");
        Ok(self.options.cost_table.then(tables))
    }
}

impl<M: Monitor> Monitor for Costs<M> {
    fn prepare<'a>(&self, path: &Path, job: Job<'a>) -> Job<'a> {
        let is_wanted = self.options.cost_table || self.options.cost_map.is_some();
        self.monitor.prepare(path, if is_wanted { job.profile(&self.profile) } else { job })
    }

    fn report(&self, path: &Path, event: Event<'_>) {
        self.monitor.report(path, event);
    }
}

fn percent(seconds: f64, total: &Cost) -> String {
    format!("{:.1}%", 100.0 * seconds / total.total_seconds().max(f64::MIN_POSITIVE))
}

fn by_kind(total: &Cost) -> String {
    let row = |&work: &Work| {
        let (rays, seconds) = (total.rays(work), total.seconds(work));
        let count = if RAYS.contains(&work) { metric(rays) } else { "-".into() };
        let each = if rays > 0.0 { format!("{:.1} ns", 1e9 * seconds / rays) } else { "-".into() };
        vec![work.name().into(), time(seconds), percent(seconds, total), count, each]
    };
    let headings = ["kind", "processor", "share", "rays", "a ray"].map(String::from).into();
    table(&iter::once(headings).chain(Work::ALL.iter().map(row)).collect::<Vec<_>>(), false)
}

fn by_object(profile: &Profile, scene: &Scene, total: &Cost) -> String {
    let row = |name: String, cost: &Cost| {
        let seconds = cost.total_seconds();
        let rays = RAYS.map(|work| metric(cost.rays(work)));
        [name, time(seconds), percent(seconds, total)].into_iter().chain(rays).collect()
    };
    let headings = ["object seen", "processor", "share"].into_iter().chain(RAYS.map(Work::name));
    let mut rows = vec![headings.map(String::from).collect()];
    let objects = profile.by_object();
    let (slowest, others) = objects.split_at(objects.len().min(MOST_OBJECTS));
    rows.extend(slowest.iter().map(|(index, cost)| row(name(scene, *index), cost)));
    if !others.is_empty() {
        rows.push(row(
            format!("{} more", others.len()),
            &others.iter().map(|(_, cost)| cost).sum(),
        ));
    }
    table(&rows, false)
}

fn name(scene: &Scene, index: Option<usize>) -> String {
    let Some(index) = index else { return "background".into() };
    let keys = serde_json::to_value(&scene.objects[index]).unwrap_or_default();
    let kind = keys["type"].as_str().unwrap_or_default();
    let label = ["name", "file", "shape"].into_iter().find_map(|key| keys.get(key));
    format!("objects.{index} {kind}{}", label.map(|label| format!(" {label}")).unwrap_or_default())
}
