//! Helps to divide photons, and what is made of them, into halves.

use raytile_math::nalgebra::Vector3;

/// Puts first the items that pass a test, and counts them.
pub(super) fn put_first<T>(items: &mut [T], test: impl Fn(&T) -> bool) -> usize {
    let mut count = 0;
    for index in 0..items.len() {
        if test(&items[index]) {
            items.swap(index, count);
            count += 1;
        }
    }
    count
}

/// The lowest and the highest corner of the box around the places of some items.
pub(super) fn corners<T>(items: &[T], place: impl Fn(&T) -> Vector3<f32>) -> [Vector3<f32>; 2] {
    let first = place(&items[0]);
    items.iter().map(place).fold([first; 2], |[low, high], own| [low.inf(&own), high.sup(&own)])
}
