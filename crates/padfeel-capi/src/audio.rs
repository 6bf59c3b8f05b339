//! Sound from the program's own mixer.

use std::mem::MaybeUninit;

use padfeel_host::port::{Frame, VoiceTap};

use crate::PadfeelPort;
use crate::PadfeelStatus::{self, PadfeelBadArgument};
use crate::handles::{Hearing, registry, with_hearing, with_port};
use crate::pointers::{items, required};
use crate::status::guard;

/// How many audio handles a process can have at once.
pub const PADFEEL_MAX_AUDIO_HANDLES: usize = 64;

/// One stream of sound that a port hears. 0 is never a handle.
pub type PadfeelAudio = u64;

/// One positional voice's part in a block of the mix.
#[repr(C)]
pub struct PadfeelTap {
    /// One mono sample for each frame of the block: after the voice's volume and distance, before its pan.
    pub samples: *const f32,
    /// Which voice, below the audio handle's `max_voices`.
    pub slot: u32,
    /// From -1, left, to 1, right.
    pub pan: f32,
    /// Whether the voice sits on the listener, as the player's weapon does in some games.
    pub own: bool,
    /// Whether the voice starts a new sound with this block.
    pub restarted: bool,
}

/// Makes a handle for sound that the program mixes itself, at 8,000 to 384,000 Hz. `max_voices` is the number of
/// slots for `padfeel_listen_voices`, at most 768, or 0 where only the finished mix is passed in.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_audio_create(
    port: PadfeelPort,
    sample_rate_hz: u32,
    max_voices: u32,
    audio: Option<&mut MaybeUninit<PadfeelAudio>>,
) -> PadfeelStatus {
    let (audio, max_voices) = (audio.map(|audio| audio.write(0)), max_voices as usize);
    with_port(port, |owner| {
        let audio = required(audio, "audio")?;
        let hearing = Hearing { audio: owner.audio(sample_rate_hz, max_voices)?, mixer: None, max_voices };
        *audio = registry().add_audio(port, hearing, None)?;
        Ok(())
    })
}

/// Ends an audio handle, with its voices. It waits for an audio call that is under way.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_audio_destroy(audio: PadfeelAudio) -> PadfeelStatus {
    guard(|| registry().remove_audio(audio))
}

/// Takes the next block of the finished mix, of any length, with full scale at 1.
///
/// Threads: audio.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_listen(
    audio: PadfeelAudio,
    mix: *const f32,
    frames: usize,
) -> PadfeelStatus {
    with_hearing(audio, |hearing| {
        // SAFETY: the caller promises that many frames.
        hearing.audio.listen(unsafe { items(mix.cast(), frames) }?);
        Ok(())
    })
}

/// Like `padfeel_listen`, for 16-bit sound.
///
/// Threads: audio.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_listen_i16(
    audio: PadfeelAudio,
    mix: *const i16,
    frames: usize,
) -> PadfeelStatus {
    with_hearing(audio, |hearing| {
        // SAFETY: the caller promises that many frames.
        hearing.audio.listen_i16(unsafe { items(mix.cast(), frames) }?);
        Ok(())
    })
}

/// Like `padfeel_listen`, with each positional voice's part in the block, which finds shots better.
/// Leave out silent voices, music and speech.
///
/// Threads: audio.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_listen_voices(
    audio: PadfeelAudio,
    mix: *const f32,
    frames: usize,
    taps: *const PadfeelTap,
    tap_count: usize,
) -> PadfeelStatus {
    // SAFETY: the caller promises that many frames and taps, and as many samples as frames in each tap.
    with_hearing(audio, |hearing| unsafe {
        let (mix, taps) = (items(mix.cast::<Frame>(), frames)?, items(taps, tap_count)?);
        let voice = |tap: &PadfeelTap| {
            let slot = Some(tap.slot as usize).filter(|&slot| slot < hearing.max_voices)?;
            Some(VoiceTap { slot, samples: items(tap.samples, frames).ok()?, pan: tap.pan, own: tap.own })
        };
        if taps.iter().any(|tap| voice(tap).is_none()) {
            return Err(PadfeelBadArgument);
        }
        for tap in taps.iter().filter(|tap| tap.restarted) {
            hearing.audio.restart_voice(tap.slot as usize);
        }
        hearing.audio.listen_with_voices(mix, taps.iter().filter_map(voice));
        Ok(())
    })
}
