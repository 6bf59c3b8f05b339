//! padfeel's own mixer and its voices.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use padfeel_host::port::mixer::{
    Beyond, Encoding, Format, MAX_VOICES, Mixer, MixerControl, Placement, Samples, Vantage, Voice,
    VoiceParams,
};
use strum::FromRepr;

use crate::PadfeelStatus::{self, *};
use crate::handles::{Hearing, registry, with_hearing, with_port};
use crate::pointers::{items, required, room};
use crate::status::{Result, guard};
use crate::{PadfeelAudio, PadfeelPort};

/// A buffer of samples with a position and a volume, as in DirectSound. 0 is never a handle.
pub type PadfeelVoice = u64;

/// How one sample is stored. All are little-endian.
#[repr(C)]
#[derive(FromRepr)]
pub enum PadfeelEncoding {
    /// Unsigned, with silence at 128.
    U8,
    /// Signed.
    I16,
    /// Signed, in three bytes.
    I24,
    /// Signed.
    I32,
    /// With full scale at 1.
    F32,
}

/// The layout of a voice's samples.
#[repr(C)]
pub struct PadfeelFormat {
    /// A `PadfeelEncoding`.
    pub encoding: u32,
    /// From 1 to 8, interleaved.
    pub channels: u32,
    /// From 100 to 200,000.
    pub sample_rate_hz: u32,
}

/// What a voice's position means.
#[repr(C)]
#[derive(FromRepr)]
pub enum PadfeelPlacement {
    /// Nothing: the voice is music or speech, and is heard only in the mix.
    Flat,
    /// A place in the game's world.
    World,
    /// An offset from the listener, along the listener's own axes.
    HeadRelative,
}

/// How a voice sounds, by DirectSound's laws. Axes are +X right, +Y up and +Z ahead.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PadfeelVoiceParams {
    /// The rate of play, or 0 for the samples' own.
    pub frequency_hz: f32,
    /// In millibels, from -10,000 (silent) to 0.
    pub volume_mb: i32,
    /// From -10,000, left, to 10,000, right.
    pub pan_mb: i32,
    /// A `PadfeelPlacement`. The fields below apply unless it is flat.
    pub placement: u32,
    /// Where the voice is.
    pub position: [f32; 3],
    /// Within this distance the voice is at full volume.
    pub min_distance: f32,
    /// Beyond this distance it gets no quieter.
    pub max_distance: f32,
    /// Whether it is silent beyond `max_distance` instead.
    pub mute_beyond_max: bool,
    /// Where the voice points.
    pub cone_direction: [f32; 3],
    /// The full width of the cone at full volume.
    pub cone_inner_deg: f32,
    /// The full width outside which `cone_outside_mb` applies. At 360 there is no cone.
    pub cone_outer_deg: f32,
    /// The volume outside the cone.
    pub cone_outside_mb: i32,
}

/// Where the game's listener stands.
#[repr(C)]
pub struct PadfeelListener {
    /// Its place in the world.
    pub position: [f32; 3],
    /// Where it faces; at first +Z.
    pub front: [f32; 3],
    /// The top of its head; at first +Y.
    pub up: [f32; 3],
    /// How fast sound fades with distance: 0 not at all, 1 as in open air.
    pub rolloff: f32,
}

/// What a voice is doing.
#[repr(C)]
#[derive(Default)]
pub struct PadfeelVoiceState {
    /// The next frame to be rendered.
    pub frame: u32,
    /// A voice that does not loop stops at its end, and goes back to frame 0.
    pub playing: bool,
    /// Whether it plays and loops.
    pub looping: bool,
}

/// Makes an audio handle that mixes voices itself, at 8,000 to 384,000 Hz, and hears each before the mix.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_mixer_create(
    port: PadfeelPort,
    sample_rate_hz: u32,
    mixer: Option<&mut MaybeUninit<PadfeelAudio>>,
) -> PadfeelStatus {
    let handle = mixer.map(|handle| handle.write(0));
    with_port(port, |owner| {
        let handle = required(handle, "mixer")?;
        let (control, mixer) = Mixer::new(sample_rate_hz)?;
        let audio = owner.audio(sample_rate_hz, MAX_VOICES)?;
        let hearing = Hearing { audio, mixer: Some(mixer), max_voices: MAX_VOICES };
        *handle = registry().add_audio(port, hearing, Some(control))?;
        Ok(())
    })
}

/// Fills `out` with the next `frames` of the mix. On an error it is filled with silence.
///
/// Threads: audio.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_mixer_render(
    mixer: PadfeelAudio,
    out: *mut f32,
    frames: usize,
) -> PadfeelStatus {
    // SAFETY: the caller promises room for that many frames.
    let out = unsafe { room(out.cast(), frames) };
    with_hearing(mixer, |hearing| {
        hearing.audio.render(hearing.mixer.as_mut().ok_or(PadfeelWrongMode)?, out?);
        Ok(())
    })
}

/// Moves the listener, from the next block on.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_mixer_set_listener(
    mixer: PadfeelAudio,
    listener: Option<&PadfeelListener>,
) -> PadfeelStatus {
    guard(|| {
        let &PadfeelListener { position, front, up, rolloff } = required(listener, "listener")?;
        registry().mixer(mixer)?.set_vantage(Vantage { position, front, up, rolloff });
        Ok(())
    })
}

/// Makes a stopped, flat voice of `size` bytes: a copy of `bytes`, or silence if that is NULL.
/// There can be any number of voices, of which 768 can play at once.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_voice_create(
    mixer: PadfeelAudio,
    format: Option<&PadfeelFormat>,
    bytes: *const c_void,
    size: usize,
    voice: Option<&mut MaybeUninit<PadfeelVoice>>,
) -> PadfeelStatus {
    guard(|| {
        let voice = required(voice, "voice")?.write(0);
        let &PadfeelFormat { encoding, channels, sample_rate_hz } = required(format, "format")?;
        let encoding = match PadfeelEncoding::from_repr(encoding as usize) {
            Some(PadfeelEncoding::U8) => Encoding::U8,
            Some(PadfeelEncoding::I16) => Encoding::I16,
            Some(PadfeelEncoding::I24) => Encoding::I24,
            Some(PadfeelEncoding::I32) => Encoding::I32,
            Some(PadfeelEncoding::F32) => Encoding::F32,
            None => return Err(PadfeelBadArgument.because(format_args!("{encoding} is not an encoding"))),
        };
        registry().mixer(mixer)?;
        let samples = Samples::new(Format { encoding, channels: channels as usize, sample_rate_hz }, size)?;
        if !bytes.is_null() {
            // SAFETY: the caller promises that many bytes.
            samples.write(0, unsafe { items(bytes.cast(), size) }?)?;
        }
        *voice = registry().add_voice(mixer, Voice::new(samples, VoiceParams::default()))?;
        Ok(())
    })
}

/// Makes a stopped voice that shares the samples of `original`, and starts with its parameters.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_voice_duplicate(
    original: PadfeelVoice,
    voice: Option<&mut MaybeUninit<PadfeelVoice>>,
) -> PadfeelStatus {
    guard(|| {
        let (voice, mut registry) = (required(voice, "voice")?.write(0), registry());
        let (original, _, mixer) = registry.voice(original)?;
        let duplicate = Voice::new(original.samples().clone(), original.params());
        *voice = registry.add_voice(mixer, duplicate)?;
        Ok(())
    })
}

/// Stops a voice and ends it.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_voice_destroy(voice: PadfeelVoice) -> PadfeelStatus {
    guard(|| registry().remove_voice(voice))
}

fn with_voice(
    voice: PadfeelVoice,
    body: impl FnOnce(&mut Voice, &mut MixerControl) -> Result,
) -> PadfeelStatus {
    guard(|| registry().voice(voice).and_then(|(voice, mixer, _)| body(voice, mixer)))
}

/// Copies `size` bytes in at `offset`, also while the voice plays, as for a ring. They must fit without wrapping.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_voice_write(
    voice: PadfeelVoice,
    offset: usize,
    bytes: *const c_void,
    size: usize,
) -> PadfeelStatus {
    guard(|| {
        let samples = registry().voice(voice)?.0.samples().clone();
        // SAFETY: the caller promises that many bytes.
        Ok(samples.write(offset, unsafe { items(bytes.cast(), size) }?)?)
    })
}

/// Gives a voice's parameters, to be changed and set again.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_voice_get_params(
    voice: PadfeelVoice,
    params: Option<&mut MaybeUninit<PadfeelVoiceParams>>,
) -> PadfeelStatus {
    with_voice(voice, |voice, _| {
        let own = voice.params();
        required(params, "params")?.write(PadfeelVoiceParams {
            frequency_hz: own.frequency_hz,
            volume_mb: own.volume_mb,
            pan_mb: own.pan_mb,
            placement: match own.placement {
                Placement::Flat => PadfeelPlacement::Flat,
                Placement::World | Placement::Unplaced => PadfeelPlacement::World,
                Placement::HeadRelative => PadfeelPlacement::HeadRelative,
            } as u32,
            position: own.position,
            min_distance: own.min_distance,
            max_distance: own.max_distance,
            mute_beyond_max: own.beyond == Beyond::Mute,
            cone_direction: own.cone_direction,
            cone_inner_deg: own.cone_inner_deg,
            cone_outer_deg: own.cone_outer_deg,
            cone_outside_mb: own.cone_outside_mb,
        });
        Ok(())
    })
}

/// Applies a voice's parameters, all at once, from the next block on.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_voice_set_params(
    voice: PadfeelVoice,
    params: Option<&PadfeelVoiceParams>,
) -> PadfeelStatus {
    with_voice(voice, |voice, _| {
        let new = required(params, "params")?;
        voice.set_params(VoiceParams {
            frequency_hz: new.frequency_hz,
            volume_mb: new.volume_mb,
            pan_mb: new.pan_mb,
            placement: match PadfeelPlacement::from_repr(new.placement as usize) {
                Some(PadfeelPlacement::Flat) => Placement::Flat,
                Some(PadfeelPlacement::World) => Placement::World,
                Some(PadfeelPlacement::HeadRelative) => Placement::HeadRelative,
                None => {
                    return Err(
                        PadfeelBadArgument.because(format_args!("{} is not a placement", new.placement))
                    );
                }
            },
            position: new.position,
            min_distance: new.min_distance,
            max_distance: new.max_distance,
            beyond: if new.mute_beyond_max { Beyond::Mute } else { Beyond::Hold },
            cone_direction: new.cone_direction,
            cone_inner_deg: new.cone_inner_deg,
            cone_outer_deg: new.cone_outer_deg,
            cone_outside_mb: new.cone_outside_mb,
        });
        Ok(())
    })
}

/// Plays a voice from its position, as a new sound. If it plays already, only its looping changes.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_voice_play(voice: PadfeelVoice, looping: bool) -> PadfeelStatus {
    with_voice(voice, |voice, mixer| Ok(mixer.play(voice, looping)?))
}

/// Stops a voice where it is.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_voice_stop(voice: PadfeelVoice) -> PadfeelStatus {
    with_voice(voice, |voice, _| {
        voice.stop();
        Ok(())
    })
}

/// Moves a voice to `frame`, modulo its length.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_voice_seek(voice: PadfeelVoice, frame: u32) -> PadfeelStatus {
    with_voice(voice, |voice, _| {
        voice.set_position(frame as usize);
        Ok(())
    })
}

/// Gives a voice's position, and whether it plays. On an error it is stopped, so a wait for its end is over.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_voice_get_state(
    voice: PadfeelVoice,
    state: Option<&mut MaybeUninit<PadfeelVoiceState>>,
) -> PadfeelStatus {
    let state = state.map(|state| state.write(PadfeelVoiceState::default()));
    with_voice(voice, |voice, _| {
        let (frame, playing, looping) = (voice.position() as u32, voice.is_playing(), voice.is_looping());
        *required(state, "state")? = PadfeelVoiceState { frame, playing, looping };
        Ok(())
    })
}
