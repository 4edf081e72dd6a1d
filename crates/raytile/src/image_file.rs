//! Rendering one image file. One that is denoised goes by way of a part file, so that memory is
//! bounded and both steps resume.

use std::path::Path;

use raytile_output::{Output, Parts, Settings, is_finished};

use crate::{
    Denoiser, Error, Event, Job, Monitor, Renderer, Shard, Stats,
    monitor::{begin, fill, fill_output},
    usage::Stopwatch,
};

/// Renders `path` with the jobs that `job` makes. The file is then ready to finish.
pub(crate) fn render_file<'a>(
    renderer: &Renderer,
    path: &Path,
    settings: &Settings,
    monitor: &dyn Monitor,
    job: impl Fn() -> Job<'a>,
) -> Result<(Output, Stats), Error> {
    let (Some(denoising), None) = (settings.denoise, settings.shard) else {
        return fill(path, settings, monitor, |output| job().run(output));
    };
    let denoiser = Denoiser::new(renderer)?;
    let output = begin(path, path, settings, monitor)?;
    let file = output.noisy_path()?.expect("the image is denoised").to_owned();
    let of_part = Settings { shard: Some(Shard::WHOLE), ..settings.clone() };
    let survey = || -> Result<_, Error> {
        let parts = Parts::open(&[&file])?;
        Ok((denoiser.scale(&parts, &job().schedule().cancel)?, parts))
    };

    let mut start = Stopwatch::start();
    let (mut stats, (scale, parts)) = match is_finished(&file, &of_part).then(survey) {
        Some(Ok(surveyed)) => (job().skip(settings.region)?, surveyed),
        Some(Err(Error::Cancelled)) => return Err(Error::Cancelled),
        // The survey reads every block, so a damaged file is rendered again.
        Some(Err(_)) | None => {
            let noisy = begin(&file, path, &of_part, monitor)?;
            let (noisy, stats) = fill_output(noisy, path, monitor, |noisy| job().run(noisy))?;
            start = Stopwatch::start();
            noisy.finish()?;
            (stats, survey().inspect_err(|_| monitor.report(path, Event::Suspended))?)
        }
    };
    let (output, ()) = fill_output(output, path, monitor, |output| {
        denoiser.run_scaled(&parts, scale, denoising, output, &job().schedule())
    })?;
    stats.seconds.add_rendering(&start);
    Ok((output, stats))
}
