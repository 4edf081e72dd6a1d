//! What a render counted and how long it took.

use std::{
    ops::AddAssign,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use serde::{Deserialize, Serialize};

/// The record of a finished render, as `--stats` writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// The width of the picture or its crop, in pixels.
    pub width: u32,
    /// The height of the picture or its crop, in pixels.
    pub height: u32,
    /// The number of workers.
    pub threads: usize,
    /// The name of the instruction set.
    pub simd: String,
    /// Every sample taken.
    pub camera_rays: u64,
    /// The samples that exact culling decided without tracing.
    pub culled_rays: u64,
    /// The rays that the lighting model cast.
    pub secondary_rays: u64,
    /// The pixels that an earlier run had finished.
    pub resumed_pixels: u64,
    /// The time of each phase.
    pub seconds: Seconds,
    /// The most memory that the process has held, once [`Renderer::add_usage`] has asked and if the
    /// system tells.
    ///
    /// [`Renderer::add_usage`]: crate::Renderer::add_usage
    pub peak_memory_bytes: Option<u64>,
    /// Likewise, the processor time of all threads over their span: that of the busiest worker and
    /// of all that is no worker. Unlike a ratio to wall time, it holds up on a busy machine.
    pub parallelism: Option<f64>,
}

/// Sums the counts and times of several frames. The rest is the last frame's.
impl AddAssign for Stats {
    fn add_assign(&mut self, next: Self) {
        *self = Self {
            camera_rays: self.camera_rays + next.camera_rays,
            culled_rays: self.culled_rays + next.culled_rays,
            secondary_rays: self.secondary_rays + next.secondary_rays,
            resumed_pixels: self.resumed_pixels + next.resumed_pixels,
            seconds: Seconds {
                load: self.seconds.load + next.seconds.load,
                build: self.seconds.build + next.seconds.build,
                render: self.seconds.render + next.seconds.render,
                total: self.seconds.total + next.seconds.total,
                cpu: self.seconds.cpu + next.seconds.cpu,
            },
            ..next
        };
    }
}

/// Wall time by phase, and processor time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seconds {
    /// Reading files.
    pub load: f64,
    /// Compiling the scene.
    pub build: f64,
    /// Tracing, with the encoding and writing that overlap it, and denoising.
    pub render: f64,
    /// All of it.
    pub total: f64,
    /// The processor time that all threads of the process used meanwhile.
    #[serde(default)]
    pub cpu: f64,
}

/// Numbers of rays, with the meanings that they have in [`Stats`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayCounts {
    /// Every sample taken.
    pub camera: u64,
    /// The samples that exact culling decided without tracing.
    pub culled: u64,
    /// The rays that the lighting model cast.
    pub secondary: u64,
}

/// The rays of a render so far. Clones watch the same render, from any thread.
#[derive(Clone, Debug)]
pub struct RayMeter(Arc<[Slot]>);

/// One worker's counts, on cache lines that no other worker writes.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(crate) struct Slot([AtomicU64; 3]);

impl RayMeter {
    pub(crate) fn new(workers: usize) -> Self {
        Self((0..workers).map(|_| Slot::default()).collect())
    }

    pub(crate) fn slot(&self, worker: usize) -> &Slot {
        &self.0[worker]
    }

    /// The rays of the cells that are finished.
    pub fn read(&self) -> RayCounts {
        let [camera, culled, secondary] =
            std::array::from_fn(|kind| self.0.iter().map(|slot| slot.0[kind].load(Relaxed)).sum());
        RayCounts { camera, culled, secondary }
    }
}

impl Slot {
    pub(crate) fn publish(&self, RayCounts { camera, culled, secondary }: RayCounts) {
        for (shared, count) in self.0.iter().zip([camera, culled, secondary]) {
            shared.store(count, Relaxed);
        }
    }
}
