//! OpenAL Soft on a loopback device: cubic spline, plain stereo, no HRTF.

use std::error::Error;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null;

use libloading::Library;

use crate::{Case, OUTPUT_HZ, Render, Sound};

type Handle = *const c_void;

const ALC_FREQUENCY: i32 = 0x1007;
const ALC_MONO_SOURCES: i32 = 0x1010;
const ALC_FORMAT_CHANNELS_SOFT: i32 = 0x1990;
const ALC_FORMAT_TYPE_SOFT: i32 = 0x1991;
const ALC_HRTF_SOFT: i32 = 0x1992;
const ALC_STEREO_SOFT: i32 = 0x1501;
const ALC_FLOAT_SOFT: i32 = 0x1406;
const AL_POSITION: i32 = 0x1004;
const AL_LOOPING: i32 = 0x1007;
const AL_BUFFER: i32 = 0x1009;
const AL_GAIN: i32 = 0x100A;
const AL_FORMAT_MONO16: i32 = 0x1101;
const AL_NUM_RESAMPLERS_SOFT: i32 = 0x1210;
const AL_SOURCE_RESAMPLER_SOFT: i32 = 0x1212;
const AL_RESAMPLER_NAME_SOFT: i32 = 0x1213;
const AL_VERSION: i32 = 0xB002;

/// Calls an OpenAL function by name, with the C types given.
macro_rules! call {
    ($openal:expr, $name:ident($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {{
        // SAFETY: each call spells out the signature in OpenAL's headers, and its pointers outlive it.
        unsafe { $openal.0.get::<unsafe extern "C" fn($($type),*) $(-> $result)?>(stringify!($name).as_bytes())?($($argument),*) }
    }};
}

#[derive(Clone, Copy)]
pub struct OpenAl(&'static Library);

pub fn load() -> Result<OpenAl, Box<dyn Error>> {
    let path = std::env::var_os("OPENAL_LIBRARY").ok_or("set OPENAL_LIBRARY, or run `cargo xtask bench`")?;
    // SAFETY: OpenAL Soft's initialisers ask nothing of the caller.
    Ok(OpenAl(Box::leak(Box::new(unsafe { Library::new(&path) }?))))
}

fn text(pointer: *const c_char) -> String {
    assert!(!pointer.is_null());
    // SAFETY: OpenAL returns static, terminated strings.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}

impl OpenAl {
    pub fn version(self) -> Result<String, Box<dyn Error>> {
        self.open()?;
        Ok(text(call!(self, alGetString(AL_VERSION => i32) -> *const c_char))
            .replace("1.1 ALSOFT", "OpenAL Soft"))
    }

    /// A new device, with a context that is made current.
    fn open(self) -> Result<Handle, Box<dyn Error>> {
        let attributes = [
            [ALC_FREQUENCY, OUTPUT_HZ as i32],
            [ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT],
            [ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT],
            [ALC_HRTF_SOFT, 0],
            [ALC_MONO_SOURCES, 1024],
            [0, 0],
        ];
        let device = call!(self, alcLoopbackOpenDeviceSOFT(null() => Handle) -> Handle);
        let context =
            call!(self, alcCreateContext(device => Handle, attributes.as_ptr() => *const [i32; 2]) -> Handle);
        if context.is_null() || call!(self, alcMakeContextCurrent(context => Handle) -> u8) == 0 {
            return Err("OpenAL has no loopback device".into());
        }
        Ok(device)
    }

    fn cubic_spline(self) -> Result<i32, Box<dyn Error>> {
        for index in 0..call!(self, alGetInteger(AL_NUM_RESAMPLERS_SOFT => i32) -> i32) {
            let name =
                call!(self, alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT => i32, index => i32) -> *const c_char);
            if text(name) == "Cubic Spline" {
                return Ok(index);
            }
        }
        Err("this OpenAL has no cubic spline resampler".into())
    }

    pub fn renderer(self, case: &Case) -> Result<Render, Box<dyn Error>> {
        let (device, resampler) = (self.open()?, self.cubic_spline()?);
        let gain = if case.sound == Sound::Muted { 0.0 } else { 1.0 };
        for voice in 0..case.voices {
            let (mut buffer, mut source, samples, position) =
                (0, 0, case.samples(voice), Case::position(voice));
            let (data, bytes, rate) = (samples.as_ptr(), 2 * samples.len() as i32, case.voice_hz as i32);
            call!(self, alGenBuffers(1 => i32, &mut buffer => &mut i32));
            call!(self, alBufferData(buffer => i32, AL_FORMAT_MONO16 => i32, data => *const i16, bytes => i32, rate => i32));
            call!(self, alGenSources(1 => i32, &mut source => &mut i32));
            for (property, value) in
                [(AL_BUFFER, buffer), (AL_LOOPING, 1), (AL_SOURCE_RESAMPLER_SOFT, resampler)]
            {
                call!(self, alSourcei(source => i32, property => i32, value => i32));
            }
            call!(self, alSourcefv(source => i32, AL_POSITION => i32, &position => &[f32; 3]));
            call!(self, alSourcef(source => i32, AL_GAIN => i32, gain => f32));
            call!(self, alSourcePlay(source => i32));
        }
        if call!(self, alGetError() -> i32) != 0 {
            return Err("OpenAL refused the voices".into());
        }
        // SAFETY: this is the signature in OpenAL's headers.
        let render = *unsafe {
            self.0.get::<unsafe extern "C" fn(Handle, *mut [f32; 2], i32)>(b"alcRenderSamplesSOFT")
        }?;
        // SAFETY: the device renders stereo floats, and the block has room for that many frames.
        Ok(Box::new(move |block| unsafe { render(device, block.as_mut_ptr(), block.len() as i32) }))
    }
}
