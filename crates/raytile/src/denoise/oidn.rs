//! Intel Open Image Denoise 2, opened at run time so that raytile builds and runs without it.

#![expect(unsafe_code, reason = "calls a C library")]

use std::{
    env,
    ffi::{CStr, OsString, c_char, c_int, c_void},
    path::Path,
    ptr,
    sync::OnceLock,
};

use libloading::Library;
use raytile_math::Rgb;
use raytile_scheduler::CancelToken;

use crate::Error;

/// The environment variable that names the library's file.
const VARIABLE: &str = "RAYTILE_OIDN";

/// The library's file, and its folder in a conda environment.
const FILE: [&str; 2] = if cfg!(windows) {
    ["OpenImageDenoise.dll", "Library/bin"]
} else if cfg!(target_os = "macos") {
    ["libOpenImageDenoise.2.dylib", "lib"]
} else {
    ["libOpenImageDenoise.so.2", "lib"]
};

const DEVICE_TYPE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;
const ERROR_NONE: c_int = 0;
const ERROR_CANCELLED: c_int = 6;

type Handle = *mut c_void;
type Name = *const c_char;
type Monitor = extern "C" fn(*mut c_void, f64) -> bool;

macro_rules! api {
    ($($field:ident = $symbol:ident($($argument:ty),*) $(-> $result:ty)?;)+) => {
        struct Api {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)+
            /// Keeps the functions loaded.
            _library: Library,
        }

        impl Api {
            fn open(file: &OsString) -> Result<Self, libloading::Error> {
                // SAFETY: The file is the one that the user installed or named as this library, and
                // the signatures are those of `oidn.h`, which stay the same throughout version 2.
                unsafe {
                    let library = Library::new(file)?;
                    Ok(Self {
                        $($field: *library.get(stringify!($symbol).as_bytes())?,)+
                        _library: library,
                    })
                }
            }
        }
    };
}

// Version 1 lacks the functions that end in `Int`, `Bool` and `Float`, so it fails to open.
api! {
    new_device = oidnNewDevice(c_int) -> Handle;
    set_device_int = oidnSetDeviceInt(Handle, Name, c_int);
    set_device_bool = oidnSetDeviceBool(Handle, Name, bool);
    commit_device = oidnCommitDevice(Handle);
    device_error = oidnGetDeviceError(Handle, *mut Name) -> c_int;
    release_device = oidnReleaseDevice(Handle);
    new_filter = oidnNewFilter(Handle, Name) -> Handle;
    set_image = oidnSetSharedFilterImage(Handle, Name, *mut c_void, c_int, usize, usize, usize, usize, usize);
    unset_image = oidnUnsetFilterImage(Handle, Name);
    set_bool = oidnSetFilterBool(Handle, Name, bool);
    set_float = oidnSetFilterFloat(Handle, Name, f32);
    get_int = oidnGetFilterInt(Handle, Name) -> c_int;
    set_monitor = oidnSetFilterProgressMonitorFunction(Handle, Monitor, *mut c_void);
    commit_filter = oidnCommitFilter(Handle);
    execute = oidnExecuteFilter(Handle);
    release_filter = oidnReleaseFilter(Handle);
}

impl Api {
    /// The library is never closed, since its threads outlive its devices.
    fn get() -> Result<&'static Self, Error> {
        static API: OnceLock<Api> = OnceLock::new();
        if let Some(api) = API.get() {
            return Ok(api);
        }
        let [name, folder] = FILE;
        // Conda does not put its libraries where the system looks.
        let in_conda = env::var_os("CONDA_PREFIX")
            .map(|prefix| Path::new(&prefix).join(folder).join(name))
            .filter(|file| file.exists());
        let named = env::var_os(VARIABLE).filter(|file| !file.is_empty());
        let file = named.or(in_conda.map(OsString::from)).unwrap_or(name.into());
        let api = Self::open(&file)
            .map_err(|cause| Error::NoDenoiser { file: name, cause: cause.to_string() })?;
        Ok(API.get_or_init(|| api))
    }
}

/// The albedo and the normal of each pixel.
pub(super) type Guides = [Vec<Rgb>; 2];

/// The library's filter for ray-traced light, on a processor device of its own.
pub(super) struct Filter {
    api: &'static Api,
    device: Handle,
    filter: Handle,
}

impl Filter {
    pub fn new(threads: usize) -> Result<Self, Error> {
        let api = Api::get()?;
        // SAFETY: Each handle is used only after `check` has found that it was made.
        unsafe {
            let device = (api.new_device)(DEVICE_TYPE_CPU);
            let mut this = Self { api, device, filter: ptr::null_mut() };
            this.check()?;
            (api.set_device_int)(device, c"numThreads".as_ptr(), threads as c_int);
            (api.set_device_bool)(device, c"setAffinity".as_ptr(), false);
            (api.commit_device)(device);
            this.filter = (api.new_filter)(device, c"RT".as_ptr());
            this.check()?;
            (api.set_bool)(this.filter, c"hdr".as_ptr(), true);
            Ok(this)
        }
    }

    /// How far the network of the last run looks from a pixel.
    pub fn reach(&self) -> u32 {
        // SAFETY: The filter is alive, and the name ends in a zero.
        unsafe { (self.api.get_int)(self.filter, c"tileOverlap".as_ptr()) as u32 }
    }

    /// Denoises rows of `width` colours, which `scale` brings to a middling brightness.
    pub fn run(
        &mut self,
        width: usize,
        colors: &[Rgb],
        guides: Option<&Guides>,
        scale: f32,
        cancel: &CancelToken,
    ) -> Result<Vec<Rgb>, Error> {
        assert!(guides.into_iter().flatten().all(|guide| guide.len() == colors.len()));
        let (api, filter, height) = (self.api, self.filter, colors.len() / width);
        let mut output = vec![[0.0; 3]; colors.len()];
        let guide = |index: usize| guides.map(|guides| guides[index].as_ptr().cast_mut());
        let images = [
            (c"color", Some(colors.as_ptr().cast_mut())),
            (c"albedo", guide(0)),
            (c"normal", guide(1)),
            (c"output", Some(output.as_mut_ptr())),
        ];
        // SAFETY: Each image has at least `width` × `height` packed pixels, and only the output is
        // written. The library uses these pointers only while it executes, and each run sets them all.
        unsafe {
            for (name, pixels) in images.map(|(name, pixels)| (name.as_ptr(), pixels)) {
                match pixels.map(<*mut Rgb>::cast) {
                    Some(pixels) => {
                        (api.set_image)(
                            filter,
                            name,
                            pixels,
                            FORMAT_FLOAT3,
                            width,
                            height,
                            0,
                            0,
                            0,
                        );
                    }
                    None => (api.unset_image)(filter, name),
                }
            }
            (api.set_float)(filter, c"inputScale".as_ptr(), scale);
            (api.set_monitor)(filter, goes_on, ptr::from_ref(cancel).cast_mut().cast());
            (api.commit_filter)(filter);
            self.check()?;
            (api.execute)(filter);
        }
        self.check().map(|()| output)
    }

    /// The first error on this thread since the last check.
    fn check(&self) -> Result<(), Error> {
        let mut message = ptr::null();
        // SAFETY: A null device asks why none was made. A message lasts until the next call.
        unsafe {
            match (self.api.device_error)(self.device, &raw mut message) {
                ERROR_NONE => Ok(()),
                ERROR_CANCELLED => Err(Error::Cancelled),
                code if message.is_null() => Err(Error::Denoiser(format!("error {code}"))),
                _ => Err(Error::Denoiser(CStr::from_ptr(message).to_string_lossy().into())),
            }
        }
    }
}

impl Drop for Filter {
    fn drop(&mut self) {
        // SAFETY: Each handle is released once, if it was made.
        unsafe {
            if !self.filter.is_null() {
                (self.api.release_filter)(self.filter);
            }
            if !self.device.is_null() {
                (self.api.release_device)(self.device);
            }
        }
    }
}

extern "C" fn goes_on(cancel: *mut c_void, _progress: f64) -> bool {
    // SAFETY: This is the token that `run` borrows, and any thread may read one.
    !unsafe { &*cancel.cast::<CancelToken>() }.is_cancelled()
}
