//! Children that wait for any walker, pushed sixteen at a time.

use raytile_math::{compress, simd::*};

use super::{Child, WIDTH};

/// The latest leave first, which keeps it short.
#[derive(Default)]
pub(super) struct Queue {
    walkers: Vec<u32>,
    children: Vec<u32>,
    len: usize,
}

impl Queue {
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, walker: usize, children: u32x16<S>, wanted: mask32x16<S>) {
        let room = self.len..self.len + WIDTH;
        if room.end > self.children.len() {
            self.grow();
        }
        self.walkers[room.clone()].fill(walker as u32);
        self.len += compress(children, wanted, &mut self.children[room]);
    }

    #[cold]
    fn grow(&mut self) {
        for list in [&mut self.walkers, &mut self.children] {
            list.resize(2 * (self.len + WIDTH), 0);
        }
    }

    /// Removes up to `most` walkers with their children.
    #[inline(always)]
    pub fn take(&mut self, most: usize) -> impl ExactSizeIterator<Item = (u32, Child)> {
        let taken = self.len.saturating_sub(most)..self.len;
        self.len = taken.start;
        let steps = self.walkers[taken.clone()].iter().zip(&self.children[taken]);
        steps.map(|(&walker, &child)| (walker, Child(child)))
    }
}
