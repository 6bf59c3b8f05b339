//! Lets the training scripts run the real detector, so that its features are written once. `bridge.py` is the caller.

use std::slice;

use padfeel_haptics::Frame;
use padfeel_haptics::detect::learnt::{Learnt, WEIGHT_BYTES, WIDTHS, Weights};
use padfeel_haptics::detect::{Detector, VoiceTap};

/// The trigger is read once a block.
const BLOCK_FRAMES: usize = 96;
const KINDS: usize = 3;

/// The network's layer widths.
#[unsafe(no_mangle)]
pub static LAYER_WIDTHS: [usize; WIDTHS.len()] = WIDTHS;

/// A scene to hear.
#[repr(C)]
pub struct Scene {
    sample_rate_hz: usize,
    frames: usize,
    voice_count: usize,
    /// A bit for each voice that sits on the listener.
    own_voices: usize,
    /// The left channel, the right, and each voice, `frames` long and one after another.
    channels: *const f32,
    /// For each frame, whether the trigger is held.
    trigger: *const bool,
}

/// One run of the network.
#[repr(C)]
pub struct Row {
    frame: u32,
    /// 1 if a pulse came of it.
    pulsed: u32,
    log_odds: [f32; KINDS],
    features: [f32; WIDTHS[0]],
}

/// Runs the detector over a scene, fills `rows` with its looks, and returns how many there were.
///
/// # Safety
/// The scene's pointers cover the lengths that it states, `weights` is a whole set, and `rows` has room for `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hear(
    scene: &Scene,
    weights: &[u8; WEIGHT_BYTES],
    rows: *mut Row,
    capacity: usize,
) -> usize {
    // SAFETY: the caller vouches for these lengths.
    let (channels, trigger, rows) = unsafe {
        (
            slice::from_raw_parts(scene.channels, (2 + scene.voice_count) * scene.frames),
            slice::from_raw_parts(scene.trigger, scene.frames),
            slice::from_raw_parts_mut(rows, capacity),
        )
    };
    let weights = Box::new(Weights(*weights));
    let mut detector = Learnt::with_weights(scene.sample_rate_hz as u32, scene.voice_count, &weights);
    let (mut count, mut pulses) = (0, Vec::new());
    for start in (0..scene.frames - BLOCK_FRAMES).step_by(BLOCK_FRAMES) {
        let block = |channel: usize| &channels[channel * scene.frames + start..][..BLOCK_FRAMES];
        detector.set_trigger(trigger[start]);
        for slot in 0..scene.voice_count {
            let own = scene.own_voices >> slot & 1 == 1;
            detector.hear_voice(VoiceTap { slot, samples: block(2 + slot), pan: 0.0, own });
        }
        let (left, right) = (block(0), block(1));
        let mix: [Frame; BLOCK_FRAMES] = std::array::from_fn(|frame| [left[frame], right[frame]]);
        detector.watch_mix(&mix, &mut |detection| pulses.push(detection.frame), &mut |look| {
            let Some(row) = rows.get_mut(count) else { return };
            row.frame = look.frame as u32;
            row.log_odds.copy_from_slice(&look.outputs[..KINDS]);
            let (heard, absent) = row.features.split_at_mut(look.features.len());
            heard.copy_from_slice(look.features);
            absent.fill(0.0);
            count += 1;
        });
    }
    for row in &mut rows[..count] {
        row.pulsed = pulses.binary_search(&row.frame.into()).is_ok().into();
    }
    count
}
