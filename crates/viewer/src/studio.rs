//! Compiles the page's scenes and gives the renderer's threads to one of them at a time.

use std::{sync::Arc, time::Instant};

use raytile::{
    CompiledScene, Compiler, Denoiser, Document, Renderer, Scene,
    choices::StrategyKind,
    scene::{Options, Sampling},
};

use crate::{feed::Feed, http::Response, render::Render, wire};

/// How long tracing a preview should take. The rest of a frame goes to the browser.
const PREVIEW_SECONDS: f64 = 0.012;
/// The pixels of the first preview, and the fewest of any.
const COARSEST_PREVIEW: f64 = 96.0 * 72.0;
/// More would take longer to send and to draw than to trace.
const FINEST_PREVIEW: f64 = 400.0 * 300.0;

pub(crate) struct Studio {
    renderer: Renderer,
    compiler: Compiler,
    /// The scene of the latest preview.
    shown: Option<CompiledScene>,
    /// The size of preview that would have been just in time for the latest scene.
    preview_pixels: f64,
    render: Option<Render>,
    /// The number of the latest render.
    renders: u64,
}

impl Studio {
    pub fn new(renderer: Renderer, compiler: Compiler) -> Self {
        let preview_pixels = COARSEST_PREVIEW;
        Self { renderer, compiler, shown: None, preview_pixels, render: None, renders: 0 }
    }

    /// Renders a small picture at once, with one ray a pixel. Returns its scene and its pixels.
    pub fn preview(&mut self, document: &Document) -> Result<(CompiledScene, Vec<u8>), Response> {
        // Both go first: compiling needs the render's threads, and may need the scene's memory.
        (self.render, self.shown) = (None, None);
        let mut small = draft(document);
        small.scene.image.size = shrink(document.scene.image.size, self.preview_pixels);
        let scene = self.compile(&small)?;

        let start = Instant::now();
        let image = self.renderer.render(&scene).map_err(Response::invalid)?;
        let pixels = wire::pack(&image.into_pixels(), document.scene.image.encoding);
        let rate = scene.rect().area() as f64 / start.elapsed().as_secs_f64();
        self.preview_pixels = (rate * PREVIEW_SECONDS).clamp(COARSEST_PREVIEW, FINEST_PREVIEW);
        Ok((self.shown.insert(scene).clone(), pixels))
    }

    /// Starts to render the scene once with the sampling of each of `passes`, and returns the render's number.
    pub fn start(
        &mut self,
        mut document: Document,
        passes: Vec<Sampling>,
    ) -> Result<u64, Response> {
        self.render = None;
        let (denoise, last) = (document.scene.image.denoise, passes.len().saturating_sub(1));
        if denoise {
            Denoiser::new(&self.renderer).map_err(Response::invalid)?;
        }
        let compile = |(pass, sampling)| {
            document.scene.image.denoise = denoise && pass == last;
            document.scene.sampling = sampling;
            self.compile(&document)
        };
        let passes = passes.into_iter().enumerate().map(compile).collect::<Result<_, _>>()?;
        let encoding = document.scene.image.encoding;
        self.render = Some(Render::start(self.renderer.clone(), passes, encoding));
        self.renders += 1;
        Ok(self.renders)
    }

    /// The feed of the render with this number, unless another has taken its place.
    pub fn feed(&self, number: u64) -> Option<Arc<Feed>> {
        self.render.as_ref().filter(|_| number == self.renders).map(Render::feed)
    }

    pub fn shown(&self) -> Option<CompiledScene> {
        self.shown.clone()
    }

    fn compile(&mut self, document: &Document) -> Result<CompiledScene, Response> {
        self.compiler.compile(document).map_err(Response::invalid)
    }
}

/// The scene's sampling, cut down to one ray a pixel.
pub(crate) fn draft_sampling(scene: &Scene) -> Sampling {
    let (aa, options) = (Some(StrategyKind::None.name().into()), Options::default());
    Sampling { aa, options, heat_map: false, ..scene.sampling.clone() }
}

/// `size`, scaled down to about `pixels` if it has more.
pub(crate) fn shrink(size: [u32; 2], pixels: f64) -> [u32; 2] {
    let factor = (pixels / (f64::from(size[0]) * f64::from(size[1]))).sqrt().min(1.0);
    size.map(|side| (f64::from(side) * factor).round().max(1.0) as u32)
}

fn draft(document: &Document) -> Document {
    let mut draft = document.clone();
    draft.scene.sampling = draft_sampling(&document.scene);
    (draft.scene.image.passes, draft.scene.image.denoise) = Default::default();
    draft
}

#[cfg(test)]
mod tests {
    use raytile::scene::Form;

    use super::*;

    #[test]
    fn a_camera_move_keeps_the_geometry_and_an_edit_of_an_object_does_not() {
        let renderer = Renderer::builder().build().unwrap();
        let mut studio = Studio::new(renderer.clone(), renderer.compiler());
        let objects = vec![Form::Sphere { center: [0.0; 3], radius: 1.0 }.into()];
        let mut document = Document::new(Scene { objects, ..Scene::default() }, ".");
        let (first, _) = studio.preview(&document).unwrap();
        studio.start(document.clone(), vec![Sampling::default()]).unwrap();

        document.scene.camera.position = Some([3.0, 2.0, 5.0]);
        assert!(studio.preview(&document).unwrap().0.shares_geometry_with(&first));
        document.scene.objects[0].translate = [1.0, 0.0, 0.0];
        assert!(!studio.preview(&document).unwrap().0.shares_geometry_with(&first));
    }
}
