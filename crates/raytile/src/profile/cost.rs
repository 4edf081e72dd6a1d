//! Rays and time, by kind of work.

/// What a worker spends its time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Work {
    /// Making camera rays, and finding what they hit.
    Camera,
    /// Tracing rays to lights.
    Shadow,
    /// Tracing rays to ambient light.
    Occlusion,
    /// Tracing reflected, refracted and scattered rays.
    Bounce,
    /// The lighting model, apart from the tracing of its rays.
    Shading,
    /// Culling cells, placing samples and summing them into pixels.
    Sampling,
}

impl Work {
    /// Every kind.
    pub const ALL: &[Self] =
        &[Self::Camera, Self::Shadow, Self::Occlusion, Self::Bounce, Self::Shading, Self::Sampling];

    /// The kind's name, in lower case.
    pub fn name(self) -> &'static str {
        ["camera", "shadow", "occlusion", "bounce", "shading", "sampling"][self as usize]
    }
}

/// Rays and processor time. A share of a batch may be a fraction of a ray.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    rays: [f64; Work::ALL.len()],
    seconds: [f64; Work::ALL.len()],
}

impl Cost {
    /// The rays of one kind. Those of the camera include the culled ones.
    pub fn rays(&self, work: Work) -> f64 {
        self.rays[work as usize]
    }

    /// The time of one kind.
    pub fn seconds(&self, work: Work) -> f64 {
        self.seconds[work as usize]
    }

    /// The time of all kinds.
    pub fn total_seconds(&self) -> f64 {
        self.seconds.iter().sum()
    }

    pub(super) fn charge(&mut self, work: Work, rays: f64, seconds: f64) {
        self.rays[work as usize] += rays;
        self.seconds[work as usize] += seconds;
    }

    /// Adds a share of `other`.
    pub(super) fn add_share(&mut self, other: &Self, share: f64) {
        for &work in Work::ALL {
            self.charge(work, share * other.rays(work), share * other.seconds(work));
        }
    }
}

impl<'a> std::iter::Sum<&'a Self> for Cost {
    fn sum<I: Iterator<Item = &'a Self>>(costs: I) -> Self {
        let mut sum = Self::default();
        costs.for_each(|cost| sum.add_share(cost, 1.0));
        sum
    }
}
