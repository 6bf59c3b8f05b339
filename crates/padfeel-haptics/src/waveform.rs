//! What a pair of voice coils plays for each pulse.

use crate::{Frame, Pulse};

/// A tap's pitch, from a thud to a crack. Coils resonate near 65 Hz, and the two sides feel apart from 160 Hz.
const TAP_PITCH_HZ: [f32; 2] = [65.0, 170.0];
/// A tap's length, from a thud to a crack: about three cycles, and over before fast fire's next round.
const TAP_LENGTH_S: [f32; 2] = [0.055, 0.032];
/// The time constant of a tap's attack, from a thud to a crack. Any faster and the coil is heard to click.
const TAP_ATTACK_S: [f32; 2] = [0.003, 0.0015];
/// A body lies under every tap, so that the two feel like separate things.
const BODY_PITCH_HZ: f32 = 48.0;
const BODY_ATTACK_S: f32 = 0.008;
/// A body's level beside its tap's.
const BODY_SHARE: f32 = 0.8;
/// A pulse replaces one that still plays if it is at least about as strong.
const TAKEOVER_SHARE: f32 = 0.8;
/// Below the last bit of 12-bit sound.
const SILENT_LEVEL: f32 = 2e-4;

/// Turns pulses into left and right samples for voice coils, such as a DualSense's.
///
/// A pulse is a short tap, followed by a low body if it has one. However many pulses overlap, the samples
/// stay within ±1 and their energy above 500 Hz, which would be heard as a whine, stays 40 dB down.
/// Nothing here allocates.
///
/// ```
/// use padfeel_haptics::{Pulse, PulseKind, Waveform};
///
/// let mut waveform = Waveform::new(48_000);
/// waveform.play(Pulse { kind: PulseKind::Shot, intensity: 1.0, sharpness: 0.8, pan: 0.0, body_s: 0.0 });
/// let mut frames = [[0.0; 2]; 4800];
/// waveform.render(&mut frames);
/// assert!(frames.iter().any(|[left, _]| *left > 0.5) && waveform.is_silent());
/// ```
#[derive(Clone, Debug)]
pub struct Waveform {
    frame_s: f32,
    tap: Tone,
    body: Tone,
}

impl Waveform {
    /// A silent waveform. Rates from 1,000 Hz up carry all of it.
    pub fn new(sample_rate_hz: u32) -> Self {
        Self { frame_s: 1.0 / sample_rate_hz.max(1) as f32, tap: Tone::default(), body: Tone::default() }
    }

    /// Starts `pulse` at the next frame. It does not cut short a stronger one that is still playing.
    pub fn play(&mut self, pulse: Pulse) {
        self.play_held(pulse, 0.0);
    }

    /// Like [`play`](Self::play), with a body that keeps its level for `hold_s` before it dies away.
    pub fn play_held(&mut self, pulse: Pulse, hold_s: f32) {
        let Pulse { intensity, sharpness, pan, body_s, .. } = pulse.clamped();
        let sides = [1.0 - pan.max(0.0), 1.0 + pan.min(0.0)];
        let between = |[thud, crack]: [f32; 2]| thud + (crack - thud) * sharpness;
        let follow = |attack_s: f32| 1.0 - (-self.frame_s / attack_s).exp();
        self.tap.strike(Note {
            peak: sides.map(|side| side * intensity),
            cycles_per_frame: between(TAP_PITCH_HZ) * self.frame_s,
            length_frames: (between(TAP_LENGTH_S) / self.frame_s) as u32,
            fade_frames: between(TAP_LENGTH_S) / 2.0 / self.frame_s,
            follow: follow(between(TAP_ATTACK_S)),
        });
        let body = Note {
            // So low a tone shakes the whole shell, so it keeps half its weight on the far side.
            peak: sides.map(|side| (1.0 + side) / 2.0 * intensity * BODY_SHARE),
            cycles_per_frame: BODY_PITCH_HZ * self.frame_s,
            length_frames: ((hold_s + body_s) / self.frame_s) as u32,
            fade_frames: 0.9 * body_s / self.frame_s,
            follow: follow(BODY_ATTACK_S),
        };
        // A shot's short body must not end a blast's long one.
        let weight = |level: Frame, frames: u32| stronger_side(level) * frames as f32;
        if weight(body.peak, body.length_frames) >= weight(self.body.goal(), self.body.left_frames) {
            self.body.strike(body);
        }
    }

    /// Fades out whatever is playing, as fast as can be done without a click.
    pub fn stop(&mut self) {
        self.tap.left_frames = 0;
        self.body.left_frames = 0;
    }

    /// Whether every frame is zero from here to the next pulse.
    pub fn is_silent(&self) -> bool {
        self.tap.is_silent() && self.body.is_silent()
    }

    /// Overwrites `frames` with what comes next. The samples do not depend on where blocks are cut.
    pub fn render(&mut self, frames: &mut [Frame]) {
        let mut frames = frames.iter_mut();
        while !self.is_silent()
            && let Some(frame) = frames.next()
        {
            let (tap_wave, tap_level) = self.tap.advance();
            let (body_wave, body_level) = self.body.advance();
            // The body makes room for the tap, since clipping their sum would whine.
            *frame = [0, 1].map(|side| {
                tap_wave * tap_level[side] + body_wave * body_level[side] * (1.0 - tap_level[side])
            });
        }
        frames.into_slice().fill([0.0; 2]);
    }
}

fn stronger_side([left, right]: Frame) -> f32 {
    left.max(right)
}

/// What a tone is asked to play: a level that is held and then fades to nothing.
#[derive(Clone, Copy, Debug, Default)]
struct Note {
    peak: Frame,
    cycles_per_frame: f32,
    length_frames: u32,
    /// How much of the length, at its end, is the fade.
    fade_frames: f32,
    /// How much of the way to its goal each smoother moves in a frame.
    follow: f32,
}

/// One sine wave whose level and pitch glide from note to note, so that no note can click.
#[derive(Clone, Debug, Default)]
struct Tone {
    note: Note,
    left_frames: u32,
    /// The note's level after one smoother and after two.
    levels: [Frame; 2],
    cycles_per_frame: f32,
    phase_cycles: f32,
}

impl Tone {
    fn is_silent(&self) -> bool {
        self.left_frames == 0 && self.levels == [[0.0; 2]; 2]
    }

    fn goal(&self) -> Frame {
        let fade = (self.left_frames as f32 / self.note.fade_frames.max(1.0)).min(1.0);
        self.note.peak.map(|peak| peak * fade * fade)
    }

    fn strike(&mut self, note: Note) {
        let too_weak = stronger_side(note.peak) <= stronger_side(self.goal()) * TAKEOVER_SHARE;
        if note.length_frames == 0 || too_weak {
            return;
        }
        if self.is_silent() {
            (self.phase_cycles, self.cycles_per_frame) = (0.0, note.cycles_per_frame);
        }
        (self.note, self.left_frames) = (note, note.length_frames);
    }

    /// The next frame's wave, and its level on each side.
    fn advance(&mut self) -> (f32, Frame) {
        if self.is_silent() {
            return (0.0, [0.0; 2]);
        }
        let (goal, follow) = (self.goal(), self.note.follow);
        let [first, second] = &mut self.levels;
        for side in 0..2 {
            first[side] += (goal[side] - first[side]) * follow;
            second[side] += (first[side] - second[side]) * follow;
        }
        self.left_frames = self.left_frames.saturating_sub(1);
        if self.left_frames == 0 && self.levels.as_flattened().iter().all(|&level| level < SILENT_LEVEL) {
            self.levels = [[0.0; 2]; 2];
        }
        self.cycles_per_frame += (self.note.cycles_per_frame - self.cycles_per_frame) * follow;
        self.phase_cycles += self.cycles_per_frame;
        if self.phase_cycles >= 1.0 {
            self.phase_cycles = self.phase_cycles.fract();
        }
        (sine(self.phase_cycles), self.levels[1])
    }
}

/// One cycle of a sine from 0 to 1, true to 85 dB and never past ±1, at a fraction of the library function's cost.
fn sine(cycles: f32) -> f32 {
    let x = 1.0 - 2.0 * cycles;
    let square = x * x;
    x * (1.0 - square) * (3.14146 + square * (-2.0248 + square * (0.5175 - square * 0.0637)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::PulseKind;

    const RATE_HZ: u32 = 3000;
    const SHOT: Pulse =
        Pulse { kind: PulseKind::Shot, intensity: 1.0, sharpness: 1.0, pan: 0.0, body_s: 0.0 };
    const BLAST: Pulse = Pulse { kind: PulseKind::Blast, sharpness: 0.1, body_s: 0.5, ..SHOT };

    /// Plays each pulse, renders the milliseconds that go with it, and returns both sides.
    fn rendered(rate_hz: u32, pulses: &[(Pulse, u32)]) -> [Vec<f32>; 2] {
        let mut waveform = Waveform::new(rate_hz);
        let mut frames = Vec::new();
        for &(pulse, then_ms) in pulses {
            let mut block = vec![[9.0; 2]; (rate_hz * then_ms / 1000) as usize];
            waveform.play(pulse);
            waveform.render(&mut block);
            frames.extend(block);
        }
        [0, 1].map(|side| frames.iter().map(|frame| frame[side]).collect())
    }

    fn peak(samples: &[f32]) -> f32 {
        samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }

    fn span_ms(samples: &[f32], from_ms: usize, to_ms: usize) -> &[f32] {
        &samples[from_ms * 3..to_ms * 3]
    }

    /// The energy at one frequency, by Goertzel's recurrence.
    fn energy_at(samples: &[f32], frequency_hz: u32) -> f64 {
        let gain = 2.0 * (std::f64::consts::TAU * f64::from(frequency_hz) / f64::from(RATE_HZ)).cos();
        let (a, b) = samples.iter().fold((0.0, 0.0), |(a, b), &x| (f64::from(x) + gain * a - b, a));
        a * a + b * b - gain * a * b
    }

    fn pitch_hz(samples: &[f32]) -> u32 {
        (20..500).max_by(|&a, &b| energy_at(samples, a).total_cmp(&energy_at(samples, b))).unwrap()
    }

    #[test]
    fn a_crack_is_higher_and_quicker_than_a_thud() {
        let [crack, _] = rendered(RATE_HZ, &[(SHOT, 100)]);
        let [thud, _] = rendered(RATE_HZ, &[(Pulse { sharpness: 0.0, ..SHOT }, 100)]);
        assert!(pitch_hz(&crack).abs_diff(170) <= 2 && pitch_hz(&thud).abs_diff(65) <= 2);
        let half_way = |samples: &[f32]| samples.iter().position(|sample| sample.abs() > 0.5).unwrap();
        assert!(half_way(&crack) <= 15, "a crack is at half strength within 5 ms");
        assert!(half_way(&thud) > half_way(&crack) * 3 / 2);
        assert!(peak(&crack) > 0.95 && peak(&thud) > 0.95);
    }

    #[test]
    fn a_sound_from_the_left_is_felt_on_the_left() {
        let [left, right] = rendered(RATE_HZ, &[(Pulse { pan: -1.0, ..SHOT }, 100)]);
        assert!(peak(&left) > 0.95 && peak(&right) == 0.0);
        let [left, right] = rendered(RATE_HZ, &[(Pulse { pan: 0.5, ..SHOT }, 100)]);
        assert!((peak(&left) / peak(&right) - 0.5).abs() < 1e-3);
    }

    #[test]
    fn a_blast_has_a_low_body_that_dies_away() {
        let [blast, _] = rendered(RATE_HZ, &[(BLAST, 700)]);
        assert!(pitch_hz(span_ms(&blast, 100, 500)).abs_diff(48) <= 1);
        let levels = [100, 200, 300, 400].map(|ms| peak(span_ms(&blast, ms, ms + 50)));
        assert!(levels[0] > 0.5 && levels.is_sorted_by(|earlier, later| earlier > later), "{levels:?}");
        assert_eq!(peak(span_ms(&blast, 560, 700)), 0.0);
    }

    #[test]
    fn sixty_fast_shots_stay_apart_to_the_last() {
        let [burst, _] = rendered(RATE_HZ, &[(SHOT, 70); 60]);
        for shot in burst.chunks(210) {
            assert!(peak(shot) > 0.95 && peak(span_ms(shot, 55, 70)) == 0.0);
        }
    }

    #[test]
    fn a_weak_pulse_does_not_cut_a_blast_short() {
        let weak = Pulse { intensity: 0.1, body_s: 0.05, ..SHOT };
        assert_eq!(rendered(RATE_HZ, &[(BLAST, 10), (weak, 690)]), rendered(RATE_HZ, &[(BLAST, 700)]));
    }

    #[test]
    fn a_blast_rumbles_on_under_a_shot() {
        let [left, _] = rendered(RATE_HZ, &[(BLAST, 100), (Pulse { body_s: 0.05, ..SHOT }, 600)]);
        assert!(peak(span_ms(&left, 250, 300)) > 0.1);
    }

    #[test]
    fn a_stopped_blast_is_silent_within_100_ms() {
        let mut waveform = Waveform::new(RATE_HZ);
        let mut frames = [[0.0; 2]; 300];
        waveform.play(Pulse { body_s: 1.0, ..BLAST });
        waveform.render(&mut frames);
        waveform.stop();
        waveform.render(&mut frames);
        assert!(waveform.is_silent());
    }

    #[test]
    fn a_held_pulse_keeps_its_level_until_the_next() {
        let mut waveform = Waveform::new(RATE_HZ);
        let mut frames = [[0.0; 2]; 1200];
        waveform.play_held(SHOT, 0.3);
        waveform.render(&mut frames);
        assert!(peak(span_ms(&frames.map(|[left, _]| left), 270, 300)) > 0.75 && waveform.is_silent());
    }

    #[test]
    fn every_rate_feels_the_same() {
        let power = |rate_hz| {
            let [left, _] = rendered(rate_hz, &[(SHOT, 100), (BLAST, 600)]);
            left.iter().map(|sample| sample * sample).sum::<f32>() / rate_hz as f32
        };
        for rate_hz in [8000, 44_100, 48_000, 192_000] {
            assert!((power(rate_hz) / power(RATE_HZ) - 1.0).abs() < 0.02, "{rate_hz} Hz");
        }
    }

    fn pulse(value: impl Strategy<Value = f32> + Clone) -> impl Strategy<Value = Pulse> {
        (value.clone(), value.clone(), value.clone(), value, any::<bool>()).prop_map(
            |(intensity, sharpness, pan, body_s, has_body)| Pulse {
                kind: PulseKind::Impact,
                intensity: intensity + 0.05,
                sharpness,
                pan: pan * 1.8 - 0.9,
                body_s: if has_body { body_s / 4.0 } else { 0.0 },
            },
        )
    }

    proptest! {
        #[test]
        fn the_sine_is_true(cycles in 0f32..1.0) {
            let error = sine(cycles) - (cycles * std::f32::consts::TAU).sin();
            prop_assert!(error.abs() < 5.6e-5 && sine(cycles).abs() <= 1.0, "{error}");
        }

        #[test]
        fn the_coils_never_whine(mut pulses in prop::collection::vec((pulse(0f32..=1.0), 1u32..40), 1..12)) {
            pulses.last_mut().unwrap().1 = 350;
            for side in rendered(RATE_HZ, &pulses) {
                let energy = |from_hz, to_hz| -> f64 {
                    (from_hz..to_hz).step_by(2).map(|frequency_hz| energy_at(&side, frequency_hz)).sum()
                };
                let whine_db = 10.0 * (energy(500, 1500) / energy(0, 500)).log10();
                prop_assert!(whine_db < -40.0, "{whine_db} dB");
            }
        }

        #[test]
        fn any_pulses_stay_in_range_and_end(
            mut pulses in prop::collection::vec((pulse(prop::num::f32::ANY), 0u32..40), 1..12),
        ) {
            pulses.last_mut().unwrap().1 = 1100;
            for side in rendered(RATE_HZ, &pulses) {
                prop_assert!(side.iter().all(|sample| sample.abs() <= 1.0));
                prop_assert_eq!(side.last(), Some(&0.0));
            }
        }

        #[test]
        fn block_size_changes_nothing(pulse in pulse(0f32..=1.0), block_frames in 1usize..100) {
            let mut waveform = Waveform::new(RATE_HZ);
            waveform.play(pulse);
            let (mut whole, mut cut) = ([[0.0; 2]; 900], [[0.0; 2]; 900]);
            waveform.clone().render(&mut whole);
            cut.chunks_mut(block_frames).for_each(|block| waveform.render(block));
            prop_assert_eq!(whole, cut);
        }
    }
}
