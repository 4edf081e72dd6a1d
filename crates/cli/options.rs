//! The options that commands which render have in common.

use std::num::{NonZeroU32, NonZeroUsize};

use raytile::{
    MAX_SPP, Pass, Rect, Renderer, Scene, SimdLevel,
    scene::{Filter, Lighting, Override, Sampling},
};

use crate::{failure::Result, model_options::ModelOptions, values};

#[derive(clap::Args)]
pub struct RenderOptions {
    /// Render only this rectangle, in pixels from the top left
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::crop)]
    pub crop: Option<Rect>,

    #[command(flatten)]
    pub scene: SceneOptions,

    #[command(flatten)]
    pub machine: MachineOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Overriding the scene")]
pub struct SceneOptions {
    /// Give any key of the scene a TOML value or a bare word, as in image.background=1
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub overrides: Vec<Override>,

    /// The image's size in pixels; the view keeps its height
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,

    /// Pixels to the inch in print, for PNG, TIFF and JPEG
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    dpi: Option<u16>,

    /// What to store beside the colour, in OpenEXR or a part file
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::pass())]
    passes: Vec<Pass>,

    /// Remove noise with Intel Open Image Denoise, which must be installed
    #[arg(long)]
    denoise: bool,

    /// The antialiasing strategy
    #[arg(long, value_name = "NAME", value_parser = Sampling::STRATEGIES)]
    pub aa: Option<String>,

    /// Samples for each pixel; for `auto`, the most
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SPP)))]
    pub spp: Option<u32>,

    /// For `auto`, the standard error to stop at, as a share of the encoded range
    #[arg(long, value_name = "SHARE", value_parser = values::share)]
    noise: Option<f64>,

    /// Show the rays that each pixel takes, in place of the picture
    #[arg(long)]
    heat_map: bool,

    /// The pixel filter
    #[arg(long, value_name = "NAME", value_parser = values::filter())]
    filter: Option<Filter>,

    /// The lighting model
    #[arg(long, value_name = "MODEL", value_parser = Lighting::MODELS)]
    lighting: Option<String>,

    /// Picks the random numbers
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// The times at which the shutter opens and closes
    #[arg(long, value_name = "A,B", value_parser = values::interval, allow_hyphen_values = true)]
    shutter: Option<[f64; 2]>,

    #[command(flatten)]
    pub model: ModelOptions,
}

impl SceneOptions {
    pub fn apply(&self, scene: &mut Scene) {
        if let Some(size) = self.size {
            scene.resize(size);
        }
        scene.image.dpi = self.dpi.map(u32::from).or(scene.image.dpi);
        if !self.passes.is_empty() {
            scene.image.passes = self.passes.clone().into();
        }
        scene.image.denoise |= self.denoise;
        let Scene { sampling, lighting, shutter, .. } = scene;
        sampling.aa = self.aa.clone().or(sampling.aa.take());
        sampling.spp = self.spp.or(sampling.spp);
        sampling.noise = self.noise.or(sampling.noise);
        sampling.heat_map |= self.heat_map;
        sampling.filter = self.filter.unwrap_or(sampling.filter);
        sampling.seed = self.seed.unwrap_or(sampling.seed);
        lighting.model = self.lighting.clone().or(lighting.model.take());
        shutter.interval = self.shutter.unwrap_or(shutter.interval);
    }
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Using the machine")]
pub struct MachineOptions {
    /// The number of threads [default: every processor]
    #[arg(long, value_name = "N", value_parser = values::threads())]
    threads: Option<NonZeroUsize>,

    /// The side of a tile in pixels, rounded up to a multiple of 16 [default: varies]
    #[arg(long, value_name = "N", value_parser = values::tile())]
    tile: Option<NonZeroU32>,

    /// The instruction set [default: the fastest that the processor has]
    #[arg(long, value_name = "LEVEL", value_parser = values::level())]
    simd: Option<SimdLevel>,
}

impl MachineOptions {
    pub fn renderer(&self) -> Result<Renderer> {
        Ok(Renderer::builder().threads(self.threads).tile(self.tile).level(self.simd).build()?)
    }
}

impl PartialEq for MachineOptions {
    fn eq(&self, other: &Self) -> bool {
        let choices = |it: &Self| (it.threads, it.tile, it.simd.map(|level| level.name()));
        choices(self) == choices(other)
    }
}
