//! Compiles the page's scenes and gives the renderer's threads to one of them at a time.

use std::{sync::Arc, time::Instant};

use raytile::{CompiledScene, Compiler, Denoiser, Document, Renderer, scene::Sampling};

use crate::{
    feed::Feed,
    http::Response,
    passes::{self, Purpose},
    render::Render,
    wire,
};

/// How long tracing a preview should take. The rest of a frame goes to the browser.
const PREVIEW_SECONDS: f64 = 0.012;
/// The pixels of the first preview, and the fewest of any.
const COARSEST_PREVIEW: f64 = 96.0 * 72.0;
/// More would take longer to send and to draw than to trace.
const FINEST_PREVIEW: f64 = 400.0 * 300.0;
/// How many tabs' scenes are kept to pick from. Each may have geometry of its own.
const MOST_TABS: usize = 3;

/// The number that a tab of the browser has drawn for itself.
pub(crate) type Tab = u32;

pub(crate) struct Studio {
    renderer: Renderer,
    compiler: Compiler,
    /// The scene of each tab's latest preview, oldest first.
    shown: Vec<(Tab, CompiledScene)>,
    /// The size of preview that would have been just in time for the latest scene.
    preview_pixels: f64,
    render: Option<Render>,
    /// The number of the latest render.
    renders: u64,
}

/// A small picture, with one ray a pixel.
pub(crate) struct Preview {
    /// At its full size, on which a legend and so the framing depend.
    pub scene: CompiledScene,
    pub size: [u32; 2],
    pub pixels: Vec<u8>,
}

impl Studio {
    pub fn new(renderer: Renderer, compiler: Compiler) -> Self {
        let preview_pixels = COARSEST_PREVIEW;
        Self { renderer, compiler, shown: Vec::new(), preview_pixels, render: None, renders: 0 }
    }

    /// Renders a preview at once.
    pub fn preview(&mut self, tab: Tab, mut document: Document) -> Result<Preview, Response> {
        // Both go first: compiling needs the render's threads, and may need the scene's memory.
        self.render = None;
        self.forget(tab);
        self.shown.drain(..(self.shown.len() + 1).saturating_sub(MOST_TABS));

        document.scene.lighting.regularize = Some(raytile::is_regularized(&document.scene));
        document.scene.sampling = passes::draft(&document.scene);
        (document.scene.image.passes, document.scene.image.denoise) = Default::default();
        let scene = self.compiler.compile(&document)?;
        let size = shrink(document.scene.image.size, self.preview_pixels);
        document.scene.image.size = size;
        let small = self.compiler.compile(&document)?;

        let start = Instant::now();
        let image = self.renderer.render(&small)?;
        let pixels = wire::pack(&image.into_pixels(), document.scene.image.encoding);
        let rate = small.rect().area() as f64 / start.elapsed().as_secs_f64();
        self.preview_pixels = (rate * PREVIEW_SECONDS).clamp(COARSEST_PREVIEW, FINEST_PREVIEW);
        self.shown.push((tab, scene.clone()));
        Ok(Preview { scene, size, pixels })
    }

    /// Starts to render the scene once for each of `passes`, and returns the render's number.
    pub fn start(
        &mut self,
        mut document: Document,
        passes: Vec<(Purpose, Sampling)>,
    ) -> Result<u64, Response> {
        self.render = None;
        let denoise = document.scene.image.denoise && !document.scene.sampling.heat_map;
        if denoise {
            Denoiser::new(&self.renderer)?;
        }
        let (asked, own) =
            (document.scene.lighting.regularize, raytile::is_regularized(&document.scene));
        let compile = |(purpose, sampling)| {
            let is_denoised = denoise && purpose != Purpose::Draft;
            // The steps toward a picture show its light, whichever strategy they use.
            document.scene.lighting.regularize =
                if purpose == Purpose::Rival { asked } else { Some(own) };
            (document.scene.image.denoise, document.scene.sampling) = (is_denoised, sampling);
            self.compiler.compile(&document).map(|scene| (scene, is_denoised))
        };
        let passes = passes.into_iter().map(compile).collect::<Result<_, _>>()?;
        let encoding = document.scene.image.encoding;
        self.render = Some(Render::start(self.renderer.clone(), passes, encoding));
        self.renders += 1;
        Ok(self.renders)
    }

    /// The feed of the render with this number, unless another has taken its place.
    pub fn feed(&self, number: u64) -> Option<Arc<Feed>> {
        self.render.as_ref().filter(|_| number == self.renders).map(Render::feed)
    }

    /// The scene of a tab's latest preview, if it has been kept.
    pub fn shown(&self, tab: Tab) -> Option<CompiledScene> {
        self.shown.iter().find(|(known, _)| *known == tab).map(|(_, scene)| scene.clone())
    }

    pub fn forget(&mut self, tab: Tab) {
        self.shown.retain(|(known, _)| *known != tab);
    }
}

/// `size`, scaled down to about `pixels` if it has more.
pub(crate) fn shrink(size: [u32; 2], pixels: f64) -> [u32; 2] {
    let factor = (pixels / (f64::from(size[0]) * f64::from(size[1]))).sqrt().min(1.0);
    size.map(|side| (f64::from(side) * factor).round().max(1.0) as u32)
}

#[cfg(test)]
mod tests {
    use raytile::{Scene, scene::Form};

    use super::*;

    #[test]
    fn a_camera_move_keeps_the_geometry_and_an_edit_of_an_object_does_not() {
        let renderer = Renderer::builder().build().unwrap();
        let mut studio = Studio::new(renderer.clone(), renderer.compiler());
        let objects = vec![Form::Sphere { center: [0.0; 3], radius: 1.0 }.into()];
        let mut document = Document::new(Scene { objects, ..Scene::default() }, ".");
        let first = studio.preview(0, document.clone()).unwrap().scene;
        studio.start(document.clone(), passes::plan(&document.scene, None)).unwrap();

        document.scene.camera.position = Some([3.0, 2.0, 5.0]);
        assert!(studio.preview(0, document.clone()).unwrap().scene.shares_geometry_with(&first));
        document.scene.objects[0].translate = [1.0, 0.0, 0.0];
        assert!(!studio.preview(0, document).unwrap().scene.shares_geometry_with(&first));
    }
}
