//! Finds what covers so little of any pixel that samples could miss it: a star, a spark, a point
//! of light out of focus.

use std::{collections::HashMap, f64::consts::PI, ops::ControlFlow};

use raytile_camera::{Camera, Projected};
use raytile_geometry::{Ball, BallVisitor, Cluster, World};
use raytile_math::{CELL, Point, Rect, nalgebra::Vector2};
use raytile_sampling::Speck;

/// The first samples find whatever covers this many pixels within a square of side [`AROUND`].
const FOUND_ANYWAY: f64 = 0.75;
const AROUND: f64 = 8.0;

/// They also find specks that together cover this share of a cell.
const CROWDED: f64 = 1.0 / 16.0;

/// About how many pixels a filter spreads a point over, each way.
const FILTER_WIDTH: f64 = 1.25;

/// A cell with more specks than this is taken to have them all over.
const MOST_IN_A_CELL: usize = 64;

/// So many particles of a cluster are added up, in the hope of passing over it.
const MOST_IN_A_PILE: usize = 1 << 12;

/// How many straight stretches stand for a curved path.
const STRETCHES: u32 = 32;

/// The search looks at no more balls and stretches than this, and two for each pixel up to
/// [`MOST_STEPS`], which bounds its time and memory.
const LEAST_STEPS: u64 = 1 << 20;
const MOST_STEPS: u64 = 1 << 23;

/// A speck whose colour is not yet known.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub speck: Speck,
    /// Where it is in render space at `time`, which runs from 0 to 1 over the shutter.
    pub center: [f32; 3],
    pub time: f32,
}

/// The specks of one frame, by the corners of the cells that they show in.
#[derive(Default)]
pub(crate) struct Specks(HashMap<[u32; 2], Bin>);

#[derive(Default)]
struct Bin {
    sightings: Vec<Sighting>,
    count: usize,
    /// How many pixels they cover together, on average over the shutter.
    area: f64,
}

impl Bin {
    fn coverage(&self) -> f64 {
        self.area / f64::from(CELL + 4).powi(2)
    }

    fn is_open(&self) -> bool {
        self.coverage() < CROWDED
    }
}

impl Specks {
    /// `reach` is how many pixels a cell's samples lie beyond it.
    pub fn find(
        world: &World,
        camera: &dyn Camera,
        image: Rect,
        duration: f64,
        reach: f32,
    ) -> Self {
        let steps = (LEAST_STEPS + 2 * image.area()).min(MOST_STEPS);
        let is_still = [[1.0; 3], [-1.0; 3], [1.0, -1.0, 0.0], [-1.0, 1.0, 0.0]]
            .map(Point::from)
            .iter()
            .all(|&at| camera.project(at, -0.4 * duration) == camera.project(at, 0.3 * duration));
        let (specks, reach) = (Self::default(), reach.into());
        let mut finder = Finder { camera, image, duration, reach, is_still, steps, specks };
        world.visit_balls(&mut finder);
        finder.specks
    }

    /// Those of a cell, unless they are so many that its samples find them anyway.
    pub fn in_cell(&self, cell: Rect) -> impl Iterator<Item = Sighting> {
        let bin = self.0.get(&[cell.x, cell.y]);
        let coverage = bin.map_or(0.0, Bin::coverage);
        bin.filter(|_| coverage < CROWDED).into_iter().flat_map(move |bin| {
            bin.sightings.iter().copied().map(move |mut sighting| {
                if bin.count > MOST_IN_A_CELL {
                    sighting.speck.radius = 2.0 * CELL as f32;
                }
                sighting.speck.coverage = sighting.speck.coverage.max(coverage as f32);
                sighting
            })
        })
    }
}

struct Finder<'a> {
    camera: &'a dyn Camera,
    image: Rect,
    duration: f64,
    reach: f64,
    /// Whether the camera is.
    is_still: bool,
    steps: u64,
    specks: Specks,
}

impl BallVisitor for Finder<'_> {
    fn ball(&mut self, ball: &Ball<'_>) -> ControlFlow<(), bool> {
        let is_speck = self.look_at(ball);
        self.step(!is_speck)
    }

    fn cluster(&mut self, cluster: &Cluster<'_>) -> ControlFlow<(), bool> {
        match self.is_still {
            true => {
                let may_add_any = self.may_add_any(cluster);
                self.step(may_add_any)
            }
            false => ControlFlow::Continue(true),
        }
    }
}

/// The share of a pixel that a ball covers on its way, and how many pixels it covers within a square
/// of side [`AROUND`]. `length` is that of its way over the whole shutter.
fn cover(radius: f64, blur: f64, length: f64) -> [f64; 2] {
    let area = PI * radius * radius;
    let width = (area + PI * blur * blur + FILTER_WIDTH * FILTER_WIDTH).sqrt();
    let coverage = area / (width * (width + length));
    [coverage, coverage * width.min(AROUND) * (width + length).min(AROUND)]
}

/// Whether a cluster's first few specks would crowd a cell, where its scale lies between two.
fn crowds_a_cell(cluster: &Cluster<'_>, [least, most]: [f64; 2]) -> bool {
    let area = |radius: f64, scale: f64| PI * (radius * scale).powi(2);
    let (radii, mut bin) = (cluster.radii().take(MOST_IN_A_PILE), Bin::default());
    radii.filter(|&radius| area(radius, most) < FOUND_ANYWAY).any(|radius| {
        bin.area += area(radius, least);
        !bin.is_open()
    })
}

impl Finder<'_> {
    fn step(&mut self, goes_in: bool) -> ControlFlow<(), bool> {
        self.steps = self.steps.saturating_sub(1);
        if self.steps == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(goes_in) }
    }

    /// Whether some particle may be small enough for a speck, and in a cell that is not yet crowded.
    fn may_add_any(&mut self, cluster: &Cluster<'_>) -> bool {
        let (mut low, mut high) = (Vector2::repeat(f64::MAX), Vector2::repeat(f64::MIN));
        let (mut scales, mut blur) = ([f64::MAX, 0.0], 0.0_f64);
        let corners = cluster.corners.map(|corner| self.camera.project(corner, 0.0));
        for corner in corners {
            // Some of it may be ahead of the camera, unless all corners are behind.
            let Some(corner) = corner else { return corners != [None; 8] };
            (low, high) = (low.inf(&corner.place.into()), high.sup(&corner.place.into()));
            scales = [scales[0].min(corner.scale), scales[1].max(corner.scale)];
            blur = blur.max(corner.blur);
        }
        if cover(cluster.least_radius * scales[0], blur, 0.0)[1] >= FOUND_ANYWAY {
            return false;
        }
        let mut cells = self.cells_near([low, high], blur + self.reach);
        let is_open = |corner: &[u32; 2]| self.specks.0.get(corner).is_none_or(Bin::is_open);
        if !cluster.is_preview || (high - low).max() > CELL.into() {
            return cells.any(|corner| is_open(&corner));
        }
        // Specks that crowd a cell by themselves need not be looked at one by one.
        let holds = |corner: &[u32; 2]| {
            let start = Vector2::from(corner.map(f64::from));
            let size = Vector2::new(self.image.width, self.image.height).cast::<f64>();
            let end = start.add_scalar(CELL.into()).inf(&size);
            start.add_scalar(-self.reach) <= low && high <= end.add_scalar(self.reach)
        };
        if let Some(corner) = cells.find(|corner| holds(corner) && is_open(corner))
            && blur == 0.0
            && crowds_a_cell(cluster, scales)
        {
            self.specks.0.entry(corner).or_default().area = f64::INFINITY;
        }
        false
    }

    /// The corners of the cells within `margin` of the box around two places.
    fn cells_near(
        &self,
        [from, to]: [Vector2<f64>; 2],
        margin: f64,
    ) -> impl Iterator<Item = [u32; 2]> + use<> {
        let cells = |axis: usize, side: u32| {
            let (low, high) = (from[axis].min(to[axis]), from[axis].max(to[axis]));
            let pixels = (low - margin) as u32..((high + margin + 1.0) as u32).min(side);
            let first = if pixels.is_empty() { pixels.start } else { pixels.start / CELL * CELL };
            (first..pixels.end).step_by(CELL as usize)
        };
        let (columns, rows) = (cells(0, self.image.width), cells(1, self.image.height));
        rows.flat_map(move |y| columns.clone().map(move |x| [x, y]))
    }

    /// Notes a ball if it is a speck, and says whether it is.
    fn look_at(&mut self, ball: &Ball<'_>) -> bool {
        if self.duration == 0.0 || (self.is_still && !ball.is_moving) {
            return self
                .project(ball, 0.5)
                .is_some_and(|at| self.stretch(ball, [0.0, 1.0], [at; 2]));
        }
        let ends = [0.0, 1.0].map(|time| self.project(ball, time));
        if let ([Some(first), Some(last)], true) = (ends, self.is_still && !ball.is_turning) {
            return self.stretch(ball, [0.0, 1.0], [first, last]);
        }
        let (mut from, mut is_speck) = (ends[0], true);
        for stretch in 0..STRETCHES {
            let times = [stretch, stretch + 1].map(|end| f64::from(end) / f64::from(STRETCHES));
            let to = self.project(ball, times[1]);
            is_speck &= from.zip(to).is_some_and(|ends| self.stretch(ball, times, ends.into()));
            (from, self.steps) = (to, self.steps.saturating_sub(1));
        }
        is_speck
    }

    fn project(&self, ball: &Ball<'_>, time: f64) -> Option<Projected> {
        let time = (time - 0.5) * self.duration;
        self.camera.project(ball.center(time), time)
    }

    /// Notes the straight path of a ball between two times, if it is a speck there.
    fn stretch(&mut self, ball: &Ball<'_>, times: [f64; 2], [first, last]: [Projected; 2]) -> bool {
        let (from, to) = (Vector2::from(first.place), Vector2::from(last.place));
        let radius = ball.radius * first.scale.min(last.scale);
        let (area, blur) = (PI * radius * radius, first.blur.max(last.blur));
        let (length, share) = ((to - from).norm(), times[1] - times[0]);
        let [coverage, covered] = cover(radius, blur, length / share);
        if !(f64::MIN_POSITIVE..FOUND_ANYWAY).contains(&covered) {
            return false;
        }
        let radius = ball.radius * first.scale.max(last.scale) + blur;
        let speck = Speck {
            path: [[0.0; 2]; 2],
            radius: radius as f32,
            coverage: coverage as f32,
            color: [0.0; 4],
        };
        if length == 0.0 {
            self.add(ball, speck, times[0].midpoint(times[1]), [from; 2], area * share);
            return true;
        }
        let [start, end] = self.in_image(from, to, radius + self.reach);
        if start > end {
            return true;
        }
        let pieces = (length * (end - start) / f64::from(CELL)).ceil().max(1.0);
        for piece in (0..pieces as u32).map(f64::from) {
            let along = |part: f64| start + (end - start) * (piece + part) / pieces;
            // In perspective, the middle of a stretch in the image is not its middle in time.
            let weights = [(1.0 - along(0.5)) * first.scale, along(0.5) * last.scale];
            let time = times[0] + share * weights[1] / (weights[0] + weights[1]);
            let path = [0.0, 1.0].map(|part| from.lerp(&to, along(part)));
            self.add(ball, speck, time, path, area * share * (end - start) / pieces);
        }
        true
    }

    /// The part of a line, from 0 to 1, that is within `margin` of the image.
    fn in_image(&self, from: Vector2<f64>, to: Vector2<f64>, margin: f64) -> [f64; 2] {
        let sides = [self.image.width, self.image.height].map(f64::from);
        (0..2).fold([0.0, 1.0], |[start, end]: [f64; 2], axis| {
            let [a, b] = [-margin, sides[axis] + margin]
                .map(|edge| (edge - from[axis]) / (to[axis] - from[axis]));
            [start.max(a.min(b)), end.min(a.max(b))]
        })
    }

    /// Adds a ball as it is at some `time` to each cell that is near its `path`.
    fn add(
        &mut self,
        ball: &Ball<'_>,
        speck: Speck,
        time: f64,
        path: [Vector2<f64>; 2],
        area: f64,
    ) {
        let margin = f64::from(speck.radius) + self.reach;
        // A wide blur leaves only a share of its light in each cell.
        let area = area / (PI * (margin / f64::from(CELL)).powi(2)).max(1.0);
        for corner in self.cells_near(path, margin) {
            let bin = self.specks.0.entry(corner).or_default();
            (bin.count, bin.area) = (bin.count + 1, bin.area + area);
            if bin.count <= MOST_IN_A_CELL {
                let origin = Vector2::from(corner.map(f64::from));
                let path = path.map(|end| (end - origin).cast::<f32>().into());
                let center = ball.center((time - 0.5) * self.duration).coords.cast::<f32>().into();
                bin.sightings.push(Sighting {
                    speck: Speck { path, ..speck },
                    center,
                    time: time as f32,
                });
            }
            self.steps = self.steps.saturating_sub(1);
        }
    }
}
