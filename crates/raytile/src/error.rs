//! What can go wrong between a file and a picture.

use std::path::PathBuf;

use raytile_math::Rect;
use raytile_scheduler::Stopped;

/// Why a scene could not be compiled or rendered. It prints as a message for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene, or a file that it names, is wrong or cannot be read.
    #[error(transparent)]
    Scene(#[from] raytile_scene::Error),
    /// A crop is empty, or reaches outside the image.
    #[error(
        "the crop {},{},{},{} is not within the {} x {} image",
        crop.x, crop.y, crop.width, crop.height, size[0], size[1]
    )]
    Crop {
        /// The pixels asked for.
        crop: Rect,
        /// The image's width and height.
        size: [u32; 2],
    },
    /// Several frames are to be written to a name that has no place for their numbers.
    #[error("every frame would overwrite {}; put #### in the name for the frame's number", .0.display())]
    Unnumbered(PathBuf),
    /// A movie lacks what it needs, or what only a movie needs is given without one.
    #[error("a movie {0}")]
    Movie(&'static str),
    /// Several inputs are to be written to one file.
    #[error("every input would overwrite {}; name a folder, as in `-o pictures/`", .0.display())]
    NotAFolder(PathBuf),
    /// An output would replace one of the files that it is made from.
    #[error("the output {} is also an input", .0.display())]
    OverwritesInput(PathBuf),
    /// An image file could not be begun or completed.
    #[error(transparent)]
    Output(#[from] raytile_output::Error),
    /// The sink refused finished pixels, or a part that was being merged is damaged.
    #[error(transparent)]
    Sink(raytile_scheduler::SinkError),
    /// Intel Open Image Denoise could not be opened.
    #[error(
        "denoising needs Intel Open Image Denoise 2: {cause}\n\
         Install it with `conda install -c conda-forge openimagedenoise` and activate that \
         environment, or download it from https://www.openimagedenoise.org and set RAYTILE_OIDN to \
         the path of {file}"
    )]
    NoDenoiser {
        /// The name of the library's file on this system.
        file: &'static str,
        /// What the system said.
        cause: String,
    },
    /// Intel Open Image Denoise reported an error.
    #[error("Open Image Denoise failed: {0}")]
    Denoiser(String),
    /// The system would not start the workers.
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// The render was cancelled.
    #[error("the render was cancelled")]
    Cancelled,
}

impl From<Stopped> for Error {
    fn from(stopped: Stopped) -> Self {
        match stopped {
            Stopped::Cancelled => Self::Cancelled,
            Stopped::Failed(error) => Self::Sink(error),
        }
    }
}
