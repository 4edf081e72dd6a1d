//! The torus where its quartic is at its worst.

use raytile_math::{Point, Vector};
use raytile_model::Form;

use crate::{
    generate::Dice,
    tester::{Ray, Tester},
};

#[test]
fn rays_along_a_thin_ring_meet_it() {
    let dice = &mut Dice::new(1);
    for minor in [1e-2, 1e-3, 1e-4] {
        let ray = |_| {
            let (sine, cosine) = dice.between(0.0, 7.0).sin_cos();
            let within = Point::new(1.0 + 0.97 * minor * cosine, 0.0, 0.97 * minor * sine);
            let slant = 10_f64.powf(dice.between(-3.0, 0.0));
            let direction = (Vector::y() + dice.vector(slant)).normalize();
            Ray::new(within - direction, direction)
        };
        let rays: Vec<Ray> = (0..4096).map(ray).collect();
        let ring = Form::Torus { center: Point::origin(), axis: Vector::z(), major: 1.0, minor };
        let hits = Tester::new(&[ring.into()]).cast(&rays).concat();
        let missed = hits.iter().filter(|hit| hit.is_none_or(|hit| hit.distance > 1.001));
        assert_eq!(missed.count(), 0, "minor radius {minor}");
    }
}
