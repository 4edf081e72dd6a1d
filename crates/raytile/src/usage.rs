//! What the operating system says of this process: its processor time and its memory.

use std::time::Instant;

use cpu_time::{ProcessTime, ThreadTime};

use crate::{Renderer, Seconds, Stats};

/// Wall time, and the processor time of the whole process.
pub(crate) struct Stopwatch(Instant, ProcessTime);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now(), ProcessTime::now())
    }

    pub fn wall(&self) -> f64 {
        self.0.elapsed().as_secs_f64()
    }

    pub fn cpu(&self) -> f64 {
        self.1.elapsed().as_secs_f64()
    }
}

impl Seconds {
    /// Counts the time since `start` as rendering.
    pub(crate) fn add_rendering(&mut self, start: &Stopwatch) {
        let wall = start.wall();
        self.render += wall;
        self.total += wall;
        self.cpu += start.cpu();
    }
}

impl Renderer {
    /// Gives `stats` the processor time, parallelism and peak memory of the process since it
    /// began. It waits for any render that is under way.
    pub fn add_usage(&self, stats: &mut Stats) {
        let workers =
            self.install(|| rayon::broadcast(|_| ThreadTime::now().as_duration().as_secs_f64()));
        let cpu = ProcessTime::now().as_duration().as_secs_f64();
        stats.seconds.cpu = cpu;
        stats.parallelism = parallelism(cpu, &workers);
        stats.peak_memory_bytes = peak_memory_bytes();
    }
}

/// Work over span, given the processor time of the whole process and of each worker.
fn parallelism(cpu: f64, workers: &[f64]) -> Option<f64> {
    let serial = cpu - workers.iter().sum::<f64>();
    let span = serial + workers.iter().copied().fold(0.0, f64::max);
    (span > 0.0).then(|| cpu / span)
}

/// Linux's `getrusage` would count the memory of the program that started this one.
#[cfg(target_os = "linux")]
fn peak_memory_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(1024 * peak.trim_end_matches("kB").trim().parse::<u64>().ok()?)
}

#[cfg(target_os = "macos")]
fn peak_memory_bytes() -> Option<u64> {
    use nix::sys::resource::{UsageWho, getrusage};
    getrusage(UsageWho::RUSAGE_SELF).ok()?.max_rss().try_into().ok()
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn peak_memory_bytes() -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn idle_workers_and_serial_work_lower_the_parallelism() {
        assert_eq!(parallelism(8.0, &[2.0; 4]), Some(4.0));
        assert_eq!(parallelism(8.0, &[0.0, 8.0, 0.0, 0.0]), Some(1.0));
        assert_eq!(parallelism(8.0, &[1.0; 4]), Some(1.6));
    }
}
