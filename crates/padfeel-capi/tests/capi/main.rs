//! The C interface, called as C would call it. `cargo xtask test capi` runs real C against the packaged SDK.
#![expect(clippy::undocumented_unsafe_blocks, reason = "every pointer here is null or to a local")]

mod audio;
mod guest;
mod header;
mod input;
mod misuse;

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr;

use padfeel_capi::PadfeelStatus::*;
use padfeel_capi::*;

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

/// What `call` writes, or its error.
fn output<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> PadfeelStatus) -> Result<T, PadfeelStatus> {
    let mut value = MaybeUninit::uninit();
    match call(Some(&mut value)) {
        PadfeelOk => Ok(unsafe { value.assume_init() }),
        status => Err(status),
    }
}

fn options(profile: Option<&CStr>, settings: &CStr) -> PadfeelOptions {
    let profile = profile.map_or(ptr::null(), CStr::as_ptr);
    PadfeelOptions {
        profile,
        settings_file: c"no such folder/settings.toml".as_ptr(),
        settings: settings.as_ptr(),
    }
}

fn last_error() -> String {
    unsafe { CStr::from_ptr(padfeel_last_error()) }.to_string_lossy().into_owned()
}

/// A port that is destroyed with the test.
struct Port(PadfeelPort);

impl Port {
    /// A stepped one with a wired pad.
    fn stepped(profile: Option<&CStr>) -> Self {
        let port =
            output(|port| unsafe { padfeel_create_stepped(Some(&options(profile, c"")), port) }).unwrap();
        assert_eq!(unsafe { padfeel_pad_connect(port, ptr::null(), false, false) }, PadfeelOk);
        Self(port)
    }

    /// A started one, which reads a file in place of the machine's pads.
    fn started() -> Self {
        let options = options(None, c"probe_input_file = 'no such folder/pad.json'");
        Self(output(|port| unsafe { padfeel_start(Some(&options), port) }).unwrap())
    }

    fn report(&self) -> serde_json::Value {
        let mut buffer = vec![1 as c_char; 1 << 14];
        assert_eq!(unsafe { padfeel_get_report(self.0, buffer.as_mut_ptr(), buffer.len(), None) }, PadfeelOk);
        serde_json::from_slice(unsafe { CStr::from_ptr(buffer.as_ptr()) }.to_bytes()).unwrap()
    }

    fn audio(&self, max_voices: u32) -> PadfeelAudio {
        output(|audio| padfeel_audio_create(self.0, 48_000, max_voices, audio)).unwrap()
    }

    /// A mixer, and a voice of it that holds `samples`.
    fn mixer(&self, samples: &[f32]) -> (PadfeelAudio, PadfeelVoice) {
        let mixer = output(|mixer| padfeel_mixer_create(self.0, 48_000, mixer)).unwrap();
        let format =
            PadfeelFormat { encoding: PadfeelEncoding::F32 as u32, channels: 1, sample_rate_hz: 48_000 };
        let (bytes, size) = (samples.as_ptr().cast(), size_of_val(samples));
        (
            mixer,
            output(|voice| unsafe { padfeel_voice_create(mixer, Some(&format), bytes, size, voice) })
                .unwrap(),
        )
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        padfeel_destroy(self.0);
    }
}
