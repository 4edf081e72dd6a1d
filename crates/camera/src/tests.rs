//! Cameras against geometry worked out by hand.

use raytile_math::{LANES, LaneMask, Lanes, Point, Vector};
use raytile_model::Spin;

use super::*;

/// A ray in scene space, from where it starts.
#[derive(Clone, Copy, Debug)]
struct Ray {
    start: Point,
    direction: Vector,
    time: f64,
}

impl Ray {
    fn miss(&self, point: Point) -> f64 {
        (point - self.start).cross(&self.direction).norm()
    }
}

fn stage() -> Stage {
    Stage {
        footer: 0.0,
        outline: Vec::new(),
        size: [400, 200],
        shutter: [1.0, 3.0],
        frame: Frame { origin: Point::new(1.0, 2.0, 3.0), scale: 0.5 },
        bounds: Aabb { min: Point::new(-1.0, 0.0, 2.0), max: Point::new(5.0, 1.0, 4.0) },
    }
}

fn looking(projection: Projection, position: [f64; 3], direction: [f64; 3]) -> CameraSettings {
    CameraSettings {
        projection,
        position: Some(position.into()),
        aim: Some(Aim::Direction(direction.into())),
        field: Some(Field::Viewplane { size: [4.0, 2.0], distance: 2.0 }),
        ..CameraSettings::default()
    }
}

/// Sixteen rays through one place in the image, from the shutter's opening to its closing.
fn rays(camera: &dyn Camera, stage: &Stage, place: [f64; 2]) -> Vec<Ray> {
    let corner = place.map(|coordinate| coordinate as u32 / 16 * 16);
    let samples = SamplePacket {
        x: Lanes::splat((place[0] - f64::from(corner[0])) as f32),
        y: Lanes::splat((place[1] - f64::from(corner[1])) as f32),
        time: Lanes(std::array::from_fn(|lane| lane as f32 / 15.0)),
        key: Lanes::splat(7),
        index: Lanes(std::array::from_fn(|lane| lane as u32)),
        live: LaneMask::ALL,
    };
    let mut packets = [RayPacket::default()];
    camera.rays(SimdLevel::best(), corner, &[samples], &mut packets);
    let [packet] = packets;
    let ray = |lane: usize| {
        let direction = Vector::from(packet.direction.lane(lane).map(f64::from));
        assert!((direction.norm() - 1.0).abs() < 3e-7);
        let lead = direction * f64::from(packet.near[lane]) / stage.frame.scale;
        Ray {
            start: stage.frame.scene_point(packet.origin.lane(lane)) + lead,
            direction: direction.normalize(),
            time: stage.mid_shutter() + f64::from(packet.time[lane]),
        }
    };
    (0..LANES).map(ray).collect()
}

fn ray(settings: &CameraSettings, stage: &Stage, place: [f64; 2]) -> Ray {
    rays(&*settings.build(stage).unwrap(), stage, place)[0]
}

#[track_caller]
fn assert_near(found: Vector, expected: [f64; 3]) {
    assert!((found - Vector::from(expected)).norm() < 1e-5, "{found:?} is not {expected:?}");
}

#[test]
fn the_top_left_ray_passes_the_corner_of_the_viewplane() {
    let mut settings = looking(Projection::Perspective, [0.0, 0.0, 9.0], [0.0, 0.0, -3.0]);
    settings.up = Vector::new(0.0, 1.0, 5.0);
    let spreading = ray(&settings, &stage(), [0.0, 0.0]);
    assert_near(spreading.start.coords, [0.0, 0.0, 9.0]);
    assert_near(spreading.direction * 3.0, [-2.0, 1.0, -2.0]);
    assert_eq!(spreading.time, 1.0);

    settings.projection = Projection::Orthographic;
    let parallel = ray(&settings, &stage(), [0.0, 0.0]);
    assert_near(parallel.start.coords, [-2.0, 1.0, 9.0]);
    assert_near(parallel.direction, [0.0, 0.0, -1.0]);
}

#[test]
fn fov_is_the_vertical_angle() {
    let mut settings = looking(Projection::Perspective, [0.0; 3], [0.0, 0.0, -1.0]);
    settings.field = Some(Field::Fov(90.0));
    let top = ray(&settings, &stage(), [200.0, 0.0]);
    assert_near(top.direction * 2f64.sqrt(), [0.0, 1.0, -1.0]);
}

#[test]
fn a_distant_camera_is_precise_at_the_scene() {
    let (stage, level) = (Stage { frame: Frame::IDENTITY, ..stage() }, SimdLevel::best());
    for projection in [Projection::Perspective, Projection::Orthographic] {
        let mut settings = looking(projection, [6e5, 0.0, 8e5], [-3.0, 0.0, -4.0]);
        settings.field = Some(Field::Viewplane { size: [4.0, 2.0], distance: 1e6 });
        let mut packets = [RayPacket::default()];
        settings.build(&stage).unwrap().rays(level, [0, 0], &[Default::default()], &mut packets);
        assert_near(packets[0].origin.lane(0).map(f64::from).into(), [-1.6, 1.0, 1.2]);
        assert_eq!(packets[0].near[0], -1e6);
    }
}

#[test]
fn the_last_pixel_of_a_huge_image_is_resolved() {
    let stage = Stage { size: [1_000_000; 2], ..stage() };
    let mut settings = looking(Projection::Orthographic, [0.0, 3.0, 3.0], [0.0, 0.0, -1.0]);
    settings.field = Some(Field::Viewplane { size: [2.0, 2.0], distance: 1.0 });
    let start = ray(&settings, &stage, [999_999.25, 999_999.25]).start;
    assert!((start.x - (1.0 - 1.5e-6)).abs() < 1e-9, "{start}");
}

#[test]
fn rays_from_all_over_the_lens_meet_in_the_plane_of_focus() {
    for (projection, x) in [(Projection::Perspective, -5.0), (Projection::Orthographic, -2.0)] {
        let mut settings = looking(projection, [0.0; 3], [0.0, 0.0, -1.0]);
        (settings.aperture, settings.focus_distance) = (0.5, Some(5.0));
        let rays = rays(&*settings.build(&stage()).unwrap(), &stage(), [0.0, 100.0]);
        assert!(rays.iter().all(|ray| ray.miss(Point::new(x, 0.0, -5.0)) < 1e-5));
        let center = Point::new(if x == -5.0 { 0.0 } else { x }, 0.0, 0.0);
        let widest = rays.iter().map(|ray| (ray.start - center).norm()).fold(0.0, f64::max);
        assert!((0.48..=0.5).contains(&widest), "{widest}");
    }
}

#[test]
fn a_moving_camera_spins_and_then_travels() {
    let mut settings = looking(Projection::Perspective, [1.0, 0.0, 4.0], [0.0, 0.0, -1.0]);
    settings.spin =
        Some(Spin { axis: Vector::y() * 2.0, center: [1.0, 0.0, 0.0].into(), rate: 500.0 });
    settings.velocity = Vector::new(0.0, 3.0, 1.0);
    for ray in rays(&*settings.build(&stage()).unwrap(), &stage(), [200.0, 100.0]) {
        let (sine, cosine) = (500.0 * ray.time).to_radians().sin_cos();
        assert_near(ray.start.coords, [1.0 + 4.0 * sine, 3.0 * ray.time, 4.0 * cosine + ray.time]);
        assert_near(ray.direction, [-sine, 0.0, -cosine]);
    }
}

/// Whether some start and some direction in the beam lead to the point.
fn holds(beam: &Beam, point: Vector) -> bool {
    let (mut least, mut most) = (0.0, f64::from(beam.length));
    for axis in 0..3 {
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            let slope = sign * f64::from(beam.direction[side][axis]);
            let room = sign * (point[axis] - f64::from(beam.start[side][axis]));
            if slope > 0.0 {
                most = most.min(room / slope);
            } else {
                least = f64::max(least, room / slope);
            }
        }
    }
    least <= most
}

#[test]
fn a_beam_holds_its_rays_and_not_their_neighbours() {
    let stage = stage();
    for projection in [Projection::Perspective, Projection::Orthographic] {
        for (distance, aperture, speed) in [(3.0, 0.0, 0.0), (3.0, 0.1, 0.1), (1e4, 0.0, 0.0)] {
            let position = [0.6 * distance, 0.0, 0.8 * distance];
            let mut settings = looking(projection, position, [-3.0, 1e-5, -4.0]);
            settings.field = Some(Field::Viewplane { size: [4.0, 2.0], distance });
            (settings.aperture, settings.velocity) = (aperture, Vector::repeat(speed));
            settings.focus_distance = Some(distance);
            let camera = settings.build(&stage).unwrap();
            let beam = camera.beam([30.0, 46.0], [50.0, 66.0]).unwrap();
            let inside = |place, travel: f64| {
                let held = |ray: &&Ray| {
                    holds(&beam, stage.frame.point(ray.start + ray.direction * travel))
                };
                rays(&*camera, &stage, place).iter().filter(held).count()
            };
            for place in [[30.0, 46.0], [50.0, 46.0], [30.0, 66.0], [50.0, 66.0]] {
                for travel in [0.0, distance, 1e9] {
                    assert_eq!(inside(place, travel), LANES, "{settings:?}");
                }
            }
            assert_eq!(inside([40.0, 160.0], distance), 0, "{settings:?}");
        }
    }
}

#[test]
fn framing_shows_every_corner_and_wastes_no_room() {
    let stage = stage();
    let aims = [
        None,
        Some(Aim::Direction(Vector::new(1.0, -2.0, 0.3))),
        Some(Aim::LookAt(Point::new(4.0, 0.0, 3.0))),
    ];
    for projection in [Projection::Perspective, Projection::Orthographic] {
        for (aim, up) in aims.into_iter().zip([Vector::z(), Vector::y(), Vector::y()]) {
            let settings = CameraSettings { projection, aim, up, ..CameraSettings::default() };
            let pose = settings.pose(&stage).unwrap();
            let reach = stage.bounds.corners().map(|corner| {
                let at = pose.orientation.components(corner - pose.eye);
                assert!(at.z > 0.0);
                let depth = if projection == Projection::Perspective { at.z } else { 1.0 };
                (at.x.abs() / pose.half_view[0]).max(at.y.abs() / pose.half_view[1]) / depth
            });
            let farthest = reach.into_iter().fold(0.0, f64::max);
            assert!((0.9..1.0).contains(&farthest), "{farthest} for {settings:?}");
            assert!(pose.orientation.up.dot(&up) > 0.0);
        }
    }
}

#[test]
fn framing_leaves_the_footer_free_and_fills_the_rest() {
    let stage = Stage { size: [900, 100], footer: 0.25, ..stage() };
    for projection in [Projection::Perspective, Projection::Orthographic] {
        for aim in [None, Some(Aim::LookAt(stage.bounds.max))] {
            let pose = CameraSettings { projection, aim, ..CameraSettings::default() }
                .pose(&stage)
                .unwrap();
            let mut heights = stage.bounds.corners().map(|corner| {
                let at = pose.orientation.components(corner - pose.eye);
                at.y / pose.half_view[1]
                    / if projection == Projection::Perspective { at.z } else { 1.0 }
            });
            heights.sort_by(f64::total_cmp);
            assert!((heights[0] + 0.42).abs() < 1e-9, "{heights:?}");
            assert!(heights[7] < 0.921 && (aim.is_some() || heights[7] > 0.919), "{heights:?}");
        }
    }
}

#[test]
fn a_scene_with_no_extent_still_gets_a_camera() {
    for bounds in [Aabb::EMPTY, Aabb::EVERYTHING, Aabb::of_points([Point::new(1.0, 2.0, 3.0)])] {
        for position in [None, Some(Point::new(1.0, 2.0, 3.0)), Some(Point::new(0.0, 5.0, 0.0))] {
            let settings = CameraSettings { position, ..CameraSettings::default() };
            let ray = ray(&settings, &Stage { bounds, ..stage() }, [3.0, 4.0]);
            assert!(ray.miss(Point::origin()).is_finite());
        }
    }
}

#[test]
fn a_view_with_no_direction_or_no_roll_is_refused() {
    let error =
        |direction| looking(Projection::Perspective, [0.0; 3], direction).build(&stage()).err();
    assert_eq!(error([0.0; 3]), Some(CameraError::NoDirection));
    assert_eq!(error([0.0, -2.0, 0.0]), Some(CameraError::UpAlongView));
}
