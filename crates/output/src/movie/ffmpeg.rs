//! MP4 and WebM, through the user's `ffmpeg`.

use std::{
    ffi::OsString,
    io,
    path::{self, Path},
};

use image::RgbaImage;
use raytile_program::Program;

use super::film::Film;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    Mp4,
    WebM,
}

impl Container {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "mp4" => Some(Self::Mp4),
            "webm" => Some(Self::WebM),
            _ => None,
        }
    }
}

pub(super) struct Ffmpeg {
    program: Program,
    container: Container,
    film: Film,
}

impl Ffmpeg {
    /// Finds the program, and has it encode one blank frame, since not every build has each codec.
    pub fn tried(container: Container, film: Film, file: &Path) -> io::Result<Self> {
        let missing =
            |advice| io::Error::other(format!("it needs ffmpeg; {advice}, or write a .gif"));
        let ffmpeg =
            Self { program: Program::find("ffmpeg", "FFMPEG").map_err(missing)?, container, film };
        ffmpeg.encode([Ok(RgbaImage::new(film.size[0], film.size[1]))].into_iter(), file)?;
        Ok(ffmpeg)
    }

    pub fn encode(
        &self,
        mut frames: impl Iterator<Item = io::Result<RgbaImage>> + Send,
        file: &Path,
    ) -> io::Result<()> {
        let options = self.options();
        // An absolute path is taken neither for an option nor for a protocol.
        let arguments =
            options.split_whitespace().map(OsString::from).chain([path::absolute(file)?.into()]);
        let outcome =
            self.program.run(arguments, |pipe| frames.try_for_each(|it| pipe.write_all(&it?)))?;
        match outcome.status.success() {
            true => Ok(()),
            false => Err(io::Error::other(format!("ffmpeg failed:\n{}", outcome.complaint()))),
        }
    }

    fn options(&self) -> String {
        let Film { size: [width, height], alpha, fps } = self.film;
        let (mut filters, mut pixels) = (String::new(), "yuv420p");
        let codec = match self.container {
            Container::Mp4 => {
                // H.264 has no alpha, so the picture lies on black; and its sides must be even.
                filters += if alpha { "premultiply=inplace=1," } else { "" };
                let [right, bottom] = [width % 2, height % 2];
                if right + bottom > 0 {
                    filters += &format!(
                        "pad=iw+{right}:ih+{bottom},fillborders=right={right}:bottom={bottom},"
                    );
                }
                "-c:v libx264 -crf 17 -movflags +faststart -f mp4"
            }
            Container::WebM => {
                pixels = if alpha { "yuva420p" } else { pixels };
                "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 2 -row-mt 1 -f webm"
            }
        };
        format!(
            "-v error -y -f rawvideo -pixel_format rgba -video_size {width}x{height} -framerate {fps} \
             -i - -vf {filters}scale=out_color_matrix=bt709:flags=accurate_rnd -pix_fmt {pixels} \
             -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv {codec}"
        )
    }
}
