//! What more threads gained.

use serde::Serialize;

/// A run on some threads, against one on fewer.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Scaling {
    pub speed_up: f64,
    /// The speed-up over the most that the added threads could give.
    pub efficiency: f64,
    /// The share of one thread's time that Amdahl's law needs to be serial, to give this speed-up.
    /// It is the metric of Karp and Flatt (1990).
    pub serial_share: f64,
}

impl Scaling {
    /// Compares two runs, each given as its threads and its wall time.
    pub fn new((few, slow): (usize, f64), (many, fast): (usize, f64)) -> Self {
        let (few, many, speed_up) = (few as f64, many as f64, slow / fast);
        // On n threads the time is serial + parallel / n.
        let parallel = ((slow - fast) / (1.0 / few - 1.0 / many)).clamp(0.0, slow * few);
        let serial = slow - parallel / few;
        Self {
            speed_up,
            efficiency: speed_up * few / many,
            serial_share: serial / (serial + parallel),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amdahls_serial_share_is_recovered_from_any_two_counts() {
        let run = |threads: usize| (threads, 3.0 * (0.1 + 0.9 / threads as f64));
        for (few, many) in [(1, 2), (1, 64), (4, 6)] {
            assert!((Scaling::new(run(few), run(many)).serial_share - 0.1).abs() < 1e-12);
        }
        let Scaling { speed_up, efficiency, .. } = Scaling::new(run(1), run(9));
        assert!((speed_up - 5.0).abs() < 1e-12 && (efficiency - 5.0 / 9.0).abs() < 1e-12);
    }

    #[test]
    fn the_serial_share_stays_a_share() {
        assert_eq!(Scaling::new((1, 1.0), (2, 0.4)).serial_share, 0.0);
        assert_eq!(Scaling::new((1, 1.0), (2, 1.3)).serial_share, 1.0);
    }
}
