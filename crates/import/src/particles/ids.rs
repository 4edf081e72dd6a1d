//! Finding particles by their ids.

use rayon::prelude::*;

/// Each id with its row, in rising order.
pub(super) struct Rows(Vec<(i64, u32)>);

impl Rows {
    pub fn of(ids: &[i64]) -> Self {
        let mut rows: Vec<(i64, u32)> = ids.iter().copied().zip(0..).collect();
        rows.par_sort_unstable();
        Self(rows)
    }

    pub fn has_twins(&self) -> bool {
        self.0.windows(2).any(|pair| pair[0].0 == pair[1].0)
    }

    /// The row of the particle with this id, if there is exactly one.
    pub fn find(&self, id: i64) -> Option<u32> {
        let has_it = |place: usize| self.0.get(place).is_some_and(|row| row.0 == id);
        // Ids mostly have no gaps.
        let guess = id.wrapping_sub(self.0.first()?.0) as usize;
        let place = if has_it(guess) { guess } else { self.0.partition_point(|row| row.0 < id) };
        (has_it(place) && !has_it(place + 1) && !has_it(place.wrapping_sub(1)))
            .then(|| self.0[place].1)
    }
}
