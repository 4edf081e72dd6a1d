//! A parallel ray tracer with exact CSG and motion blur.
//!
//! A [`Scene`] is plain data, to read from a file or to build and edit in code. A [`Renderer`] owns
//! the threads. It compiles a scene into a [`CompiledScene`], and renders that into a [`Sink`]: an
//! [`Image`] in memory, or an [`Output`] that streams to a file.
//!
//! ```
//! use raytile::{
//!     Document, Renderer, Scene,
//!     scene::{Color, Form, Object},
//! };
//!
//! let mut ball = Object::from(Form::Sphere { center: [0.0; 3], radius: 1.0 });
//! ball.color = Some(Color::Linear([1.0, 0.0, 0.0]).into());
//! let mut scene = Scene { objects: vec![ball], ..Scene::default() };
//! scene.image.size = [64, 48];
//!
//! let renderer = Renderer::builder().build()?;
//! let compiled = renderer.compile(&Document::new(scene, "."))?;
//! let pixels = renderer.render(&compiled)?.into_pixels();
//!
//! let [red, green, ..] = pixels[24 * 64 + 32];
//! assert!(red > 0.3 && green == 0.0);
//! # Ok::<(), raytile::Error>(())
//! ```
//!
//! - To write files as the command does, an animation or a shard too, run an [`Export`].
//! - To watch a render, cancel it or run it in the background, make a [`Job`].
//! - To render a scene again and again as it changes, keep a [`Compiler`]: it rebuilds only what
//!   a change touches.
//! - To add a shape, an antialiasing strategy, a lighting model or a camera, implement a trait of
//!   [`plugin`] and name it in a [`Registry`].

mod color_bar;
mod compiled;
mod compiler;
mod cone;
mod denoise;
mod error;
mod export;
mod file_names;
mod footer;
mod geometry;
mod identity;
mod image_file;
mod inspect;
mod job;
mod merge;
mod monitor;
mod overview;
mod panel;
mod passes;
mod profile;
mod registry;
mod renderer;
mod rig;
mod save;
mod settings;
mod sky;
mod specks;
mod stats;
mod strategy_cache;
mod subject;
mod usage;
mod worker;

pub use compiled::CompiledScene;
pub use compiler::Compiler;
pub use denoise::Denoiser;
pub use error::Error;
pub use export::Export;
pub use file_names::{protect_inputs, would_overwrite};
pub use inspect::{CameraMatrices, Picked};
pub use job::{Job, Running};
pub use monitor::{Event, Monitor};
pub use profile::{Cost, Profile, Work};
pub use raytile_camera::Pose;
pub use raytile_geometry::Summary;
pub use raytile_math::{self as math, Rect, SimdLevel};
pub use raytile_output::{self as output, Image, Output};
pub use raytile_scene::{self as scene, Document, Scene};
pub use raytile_scheduler::{
    Blocks, CancelToken, PassPixel, Patch, Progress, Shard, Sink, SinkError, Tile,
};
pub use raytile_settings::{self as choices, MAX_SPP, Pass, Passes};
pub use registry::Registry;
pub use renderer::{Renderer, RendererBuilder};
pub use settings::{is_regularized, lighting_name, strategy_name};
pub use stats::{RayCounts, RayMeter, Seconds, Stats};

/// Rises with each release that changes any pixel, so that work from two is never joined.
pub const PIXEL_VERSION: u32 = 11;

/// The four seams, and the types that their methods take. Packets and vectors are in [`math`].
///
/// | trait | named by | added with |
/// |---|---|---|
/// | [`Shape`](plugin::Shape) | an object's `type` | [`Registry::add_shape`] |
/// | [`Strategy`](plugin::Strategy) | `sampling.aa` | [`Registry::add_strategy`] |
/// | [`Lighting`](plugin::Lighting) | `lighting.model` | [`Registry::add_lighting`] |
/// | [`Camera`](plugin::Camera) | `camera.type` | [`Registry::add_camera`] |
pub mod plugin {
    pub use raytile_camera::{
        Aim, Camera, CameraSettings, Field, Orientation, Projected, Projection, Stage,
    };
    pub use raytile_model::{CrossingPacket, Enclosure, Shadow, Shape, ShapeRays, Sightline, Spot};
    pub use raytile_sampling::{
        BATCH, Cancelled, Cell, CellCounts, CellPixels, Filter, LONG_BATCH,
        Settings as SamplingSettings, ShutterCurve, Speck, Strategy, Trace,
        rand_xoshiro::rand_core::Rng,
    };
    pub use raytile_scene::Problem;
    pub use raytile_scheduler::CellRng;
    pub use raytile_shading::{
        Background, Batch, Environment, Light, Lighting, Material, Scratch, Sky, Source, Tracer,
    };

    pub use crate::registry::NoKeys;
}
