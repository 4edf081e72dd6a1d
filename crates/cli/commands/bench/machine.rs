//! What the renders ran on.

use std::{env::consts, fmt, fs};

use raytile::Stats;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Machine {
    processor: Option<String>,
    os: String,
    architecture: String,
    pub threads: usize,
    simd: String,
}

impl Machine {
    /// This machine, as a render used it.
    pub fn new(stats: &Stats) -> Self {
        Self {
            processor: processor(),
            os: consts::OS.into(),
            architecture: consts::ARCH.into(),
            threads: stats.threads,
            simd: stats.simd.clone(),
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { processor, os, architecture, threads, simd } = self;
        let processor = processor.as_ref().unwrap_or(architecture);
        write!(formatter, "{processor}, {os}, threads: {threads}, {simd}")
    }
}

/// The processor's name, where the system tells it.
fn processor() -> Option<String> {
    let description = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = description.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().into())
}
