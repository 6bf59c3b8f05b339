//! The bytes of the DualSense's output reports, which Sony does not document.
//!
//! The Bluetooth haptics report is Sdore's research, published as SAxense: <https://apps.sdore.me/SAxense>.
//! Its short control block and the trigger effects follow the protocol notes of ruimartin/ds5-audio-haptics.

use padfeel_haptics::Frame;

/// The rate of the samples in a haptics report.
pub const HAPTICS_RATE_HZ: u32 = 3000;
/// How many frames one haptics report carries.
pub const HAPTICS_FRAMES: usize = 32;

const STATE_BYTES: usize = 47;
/// In the state's first byte: the coils imitate rumble motors, and ignore samples.
const SELECTS_RUMBLE: u8 = 0x02;
/// For the left and the right trigger: its flag in the state's first byte, and the offset of its effect.
const TRIGGERS: [(u8, usize); 2] = [(0x08, 21), (0x04, 10)];
const EFFECT_OFF: u8 = 0x05;
const EFFECT_VIBRATION: u8 = 0x26;
/// The trigger's travel has ten zones. The first is left out, so a trigger at rest never moves.
const KICK_ZONES: std::ops::Range<u32> = 1..10;
/// Two strokes in a kick of 40 ms.
const KICK_FREQUENCY_HZ: u8 = 50;

/// A block of settings, of which the pad applies those whose flags are set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State([u8; STATE_BYTES]);

impl State {
    /// Shakes the left and the right trigger at a level up to 1 until further notice, or frees it at 0.
    /// A trigger with no level keeps whatever effect it has.
    ///
    /// Every state also tells the coils whether to go on with a `rumbling` that has begun, or to play samples.
    pub fn new(levels: [Option<f32>; 2], rumbling: bool) -> Self {
        let mut state = [0; STATE_BYTES];
        state[0] = if rumbling { SELECTS_RUMBLE } else { 0 };
        for ((flag, offset), level) in TRIGGERS.into_iter().zip(levels) {
            if let Some(level) = level {
                state[0] |= flag;
                state[offset..][..11].copy_from_slice(&trigger_effect(level));
            }
        }
        Self(state)
    }

    /// Report 0x02.
    pub fn usb_report(self) -> [u8; 48] {
        let mut report = [0x02; 48];
        report[1..].copy_from_slice(&self.0);
        report
    }

    /// Report 0x31. The pad takes any sequence number, so it is left at 0.
    pub fn bluetooth_report(self) -> [u8; 78] {
        let mut report = [0; 78];
        report[..3].copy_from_slice(&[0x31, 0x00, 0x10]);
        report[3..][..STATE_BYTES].copy_from_slice(&self.0);
        sealed(report)
    }
}

fn trigger_effect(level: f32) -> [u8; 11] {
    let mut effect = [0; 11];
    match ((level * 8.0).ceil() as u32).min(8).checked_sub(1) {
        None => effect[0] = EFFECT_OFF,
        Some(amplitude) => {
            let zones: u16 = KICK_ZONES.map(|zone| 1 << zone).sum();
            let amplitudes: u32 = KICK_ZONES.map(|zone| amplitude << (3 * zone)).sum();
            effect[0] = EFFECT_VIBRATION;
            effect[1..3].copy_from_slice(&zones.to_le_bytes());
            effect[3..7].copy_from_slice(&amplitudes.to_le_bytes());
            effect[9] = KICK_FREQUENCY_HZ;
        }
    }
    effect
}

/// Report 0x32, which carries the coils' samples over Bluetooth. `count` goes up by one with each.
pub fn haptics_report(count: u8, frames: &[Frame; HAPTICS_FRAMES]) -> [u8; 142] {
    let mut report = [0; 142];
    report[..10].copy_from_slice(&[0x32, count << 4, 0x91, 0x04, 0x66, 0x30, 0x30, count, 0x92, 0x40]);
    for (byte, sample) in report[10..].iter_mut().zip(frames.as_flattened()) {
        *byte = ((sample * 127.0).round() as i8).cast_unsigned();
    }
    sealed(report)
}

/// Ends a Bluetooth report with its CRC, which also covers the transport's header byte.
fn sealed<const LENGTH: usize>(mut report: [u8; LENGTH]) -> [u8; LENGTH] {
    let (body, crc) = report.split_at_mut(LENGTH - 4);
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&[0xA2]);
    hasher.update(body);
    crc.copy_from_slice(&hasher.finalize().to_le_bytes());
    report
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn silence_has_the_published_crc() {
        let report = haptics_report(0, &[[0.0; 2]; HAPTICS_FRAMES]);
        assert_eq!(report[138..], 0x935D_9C35_u32.to_le_bytes());
    }

    #[test]
    fn samples_are_signed_bytes_with_the_left_one_first() {
        let mut frames = [[0.0; 2]; HAPTICS_FRAMES];
        (frames[0], frames[31]) = ([1.0, -1.0], [0.5, 9.0]);
        let report = haptics_report(0x13, &frames);
        assert_eq!(report[..12], [0x32, 0x30, 0x91, 0x04, 0x66, 0x30, 0x30, 0x13, 0x92, 0x40, 0x7F, 0x81]);
        assert_eq!(report[72..75], [0x40, 0x7F, 0]);
    }

    #[test]
    fn a_kick_shakes_every_zone_but_the_first() {
        let effect = |level| State::new([None, Some(level)], false).usb_report()[11..22].to_vec();
        assert_eq!(effect(1.0), [0x26, 0xFE, 0x03, 0xF8, 0xFF, 0xFF, 0x3F, 0, 0, 50, 0]);
        assert_eq!(effect(0.01), [0x26, 0xFE, 0x03, 0, 0, 0, 0, 0, 0, 50, 0]);
        assert_eq!(effect(0.0), [0x05, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    }

    proptest! {
        #[test]
        fn no_trigger_report_mutes_the_coils(level in prop::num::f32::ANY) {
            let state = State::new([Some(level), None], false);
            let (usb, bluetooth) = (state.usb_report(), state.bluetooth_report());
            prop_assert_eq!(&usb[1..], &bluetooth[3..50]);
            prop_assert_eq!((usb[1], usb[2], usb[39]), (0x08, 0, 0));
            prop_assert_eq!(usb[22] == EFFECT_VIBRATION, level > 0.0);
        }
    }
}
