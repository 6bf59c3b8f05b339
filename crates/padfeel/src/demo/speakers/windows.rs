//! The whole mix, handed to Windows to play in the background.

use std::io::Cursor;
use std::ptr;
use std::time::Duration;

use anyhow::{Result, ensure};
use padfeel_core::wav::StereoWav;
use padfeel_haptics::Frame;
use windows_sys::Win32::Media::Audio::{PlaySoundW, SND_ASYNC, SND_MEMORY, SND_NODEFAULT, waveOutGetNumDevs};

use crate::demo::RATE_HZ;

pub struct Output;

impl Output {
    pub fn start(mix: Vec<Frame>) -> Result<Self> {
        let mut bytes = Cursor::new(Vec::new());
        StereoWav::write_whole(&mut bytes, RATE_HZ, &mix)?;
        let (bytes, flags) = (bytes.into_inner().leak(), SND_ASYNC | SND_MEMORY | SND_NODEFAULT);
        // SAFETY: with SND_MEMORY the name points to a whole WAV file, which is leaked and so outlives the sound.
        let started = unsafe {
            waveOutGetNumDevs() > 0 && PlaySoundW(bytes.as_ptr().cast(), ptr::null_mut(), flags) != 0
        };
        ensure!(started, "Windows has no sound device");
        Ok(Self)
    }

    /// Windows does not say where the sound is, so this does not keep the time.
    pub fn feed_until(&mut self, _at: Duration) -> Result<bool> {
        Ok(false)
    }
}
