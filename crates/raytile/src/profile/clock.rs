//! A thread's processor time, at nearly the price of wall time.
//!
//! Asking for processor time is a system call, which would swamp a quick batch. But a short lap
//! cannot have waited for a processor, so only a long one needs to ask.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

const SHORT: Duration = Duration::from_micros(50);

pub(super) struct Clock {
    lap_start: Instant,
    /// The thread's processor time when it was last asked for, and the laps since.
    asked: Duration,
    counted: Duration,
}

impl Clock {
    pub fn start() -> Self {
        let asked = ThreadTime::now().as_duration();
        Self { asked, counted: Duration::ZERO, lap_start: Instant::now() }
    }

    /// The seconds since the last lap.
    pub fn lap(&mut self) -> f64 {
        let wall = self.lap_start.elapsed();
        // Windows counts processor time too coarsely to help.
        if wall < SHORT || cfg!(windows) {
            self.lap_start += wall;
            self.counted += wall;
            return wall.as_secs_f64();
        }
        let before = self.asked + self.counted;
        *self = Self::start();
        self.asked.saturating_sub(before).min(wall).as_secs_f64()
    }
}
