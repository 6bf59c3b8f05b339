//! What the default detector promises beyond the others, on a synthesised fight with music and speech.

use padfeel_haptics::detect::{Detection, MAX_BLOCK_FRAMES, Tuning, VoiceTap};
use padfeel_haptics::mixer::VoiceParams;
use padfeel_haptics::{DetectorKind, Frame, Pulse, PulseKind};
use proptest::prelude::*;

use crate::rig::{Rig, at_distance};
use crate::signals::{bed, burst, ring, shot, tone};

const RATE_HZ: f64 = 48_000.0;

/// Decaying noise, low-passed at `brightness_hz`, with a peak of about 1.
fn bang(brightness_hz: f64, decay_s: f64) -> Vec<f32> {
    let (mut rng, mut first, mut second) = (fastrand::Rng::with_seed(brightness_hz as u64), 0.0, 0.0);
    let share = 1.0 - (-std::f64::consts::TAU * brightness_hz / RATE_HZ).exp();
    let samples = (0..frames(6.0 * decay_s)).map(|frame| {
        first += (rng.f64() - 0.5 - first) * share;
        second += (first - second) * share;
        (2.0 * second / share.sqrt() * (-(frame as f64) / RATE_HZ / decay_s).exp()) as f32
    });
    samples.collect()
}

fn rifle() -> Vec<f32> {
    bang(5000.0, 0.04)
}

fn blast() -> Vec<f32> {
    bang(500.0, 0.35)
}

fn frames(seconds: f64) -> usize {
    (seconds * RATE_HZ) as usize
}

/// Plucked notes over a kick drum, four to the second, fading in.
fn music(time: f64) -> f64 {
    let (beat, since) = ((time * 4.0) as usize, time % 0.25);
    let hertz = [220.0, 330.0, 262.0, 392.0, 294.0][beat % 5];
    let note: f64 =
        (1..6).map(|harmonic| tone(hertz * f64::from(harmonic), since) / f64::from(harmonic)).sum();
    time.min(1.0) * 0.04 * (note * (-6.0 * since).exp() + 1.5 * tone(60.0, since) * (-20.0 * since).exp())
}

/// A vowel that slides in pitch, three syllables a second.
fn speech(time: f64) -> f64 {
    let (phase, since) = (time + 0.01 * tone(2.3, time), time % 0.33);
    let formants = |hertz: f64| {
        1.0 / (1.0 + ((hertz - 600.0) / 200.0).powi(2)) + 0.4 / (1.0 + ((hertz - 1500.0) / 250.0).powi(2))
    };
    let vowel: f64 = (1..20)
        .map(|harmonic| 130.0 * f64::from(harmonic))
        .map(|hertz| formants(hertz) * tone(hertz, phase))
        .sum();
    0.12 * vowel * (since / 0.02).min((0.25 - since) / 0.05).clamp(0.0, 1.0)
}

#[derive(Clone)]
struct Fight {
    mix: Vec<Frame>,
    /// Every effect, as one positional voice.
    voice: Vec<f32>,
    pulls: Vec<(f64, f64)>,
    onsets: Vec<f64>,
}

impl Fight {
    fn over(seconds: f64, background: impl Fn(f64) -> f64) -> Self {
        let mix = crate::signals::mix(RATE_HZ as u32, seconds, background);
        Self { voice: vec![0.0; mix.len()], mix, pulls: Vec::new(), onsets: Vec::new() }
    }

    /// Two bursts heard 110 ms after the trigger, a pull that fires nothing, and a blast to either side.
    fn standard() -> Self {
        let mut fight = Self::over(9.0, music);
        fight.fire(&rifle(), 2.08, 0.11, 6, 0.1);
        fight.play(&blast(), 3.6, 0.8, -0.7);
        fight.fire(&rifle(), 5.07, 0.11, 6, 0.1);
        fight.pulls.push((6.3, 6.7));
        fight.play(&blast(), 7.4, 0.8, 0.7);
        fight
    }

    fn play(&mut self, sound: &[f32], at_s: f64, gain: f32, pan: f32) {
        let places = self.mix.iter_mut().zip(&mut self.voice).skip(frames(at_s));
        for (([left, right], voice), sample) in places.zip(sound) {
            *left += sample * gain * (1.0 - pan).min(1.0).sqrt();
            *right += sample * gain * (1.0 + pan).min(1.0).sqrt();
            *voice += sample * gain;
        }
        self.onsets.push(at_s);
    }

    fn fire(&mut self, sound: &[f32], down_s: f64, lag_s: f64, shots: u32, interval_s: f64) {
        self.pulls.push((down_s, down_s + interval_s * (f64::from(shots) - 0.5)));
        for round in 0..shots {
            self.play(sound, down_s + lag_s + interval_s * f64::from(round), 0.4, 0.0);
        }
    }

    fn hear(&self, tuning: Tuning, block_frames: usize) -> Vec<Detection> {
        let (mut detector, mut found, mut start) =
            (DetectorKind::Learnt.build(RATE_HZ as u32, 1), Vec::new(), 0);
        detector.set_tuning(tuning);
        while start < self.mix.len() {
            let edges = self.pulls.iter().flat_map(|&(down_s, up_s)| [frames(down_s), frames(up_s)]);
            let end =
                edges.filter(|&edge| edge > start).fold(self.mix.len().min(start + block_frames), usize::min);
            detector.set_trigger(
                self.pulls.iter().any(|&(down_s, up_s)| (frames(down_s)..frames(up_s)).contains(&start)),
            );
            detector.hear_voice(VoiceTap { slot: 0, samples: &self.voice[start..end], pan: 0.0, own: false });
            detector.hear_mix(&self.mix[start..end], &mut |detection| found.push(detection));
            start = end;
        }
        found
    }

    /// Hears the mix alone, and asserts that each onset has a pulse within 50 ms and that there are no others.
    #[track_caller]
    fn assert_felt(&self) -> Vec<Pulse> {
        let found = self.hear(mix_only(0.5), MAX_BLOCK_FRAMES);
        let times = times(&found);
        let on_time =
            times.iter().zip(&self.onsets).all(|(time, onset)| (0.0..=0.05).contains(&(time - onset)));
        assert!(on_time && times.len() == self.onsets.len(), "{times:?} for {:?}", self.onsets);
        found.iter().map(|detection| detection.pulse).collect()
    }

    /// Asserts that nineteen onsets in twenty are felt in time, with as few pulses astray. Returns the pulses' times.
    #[track_caller]
    fn assert_mostly_felt(&self) -> Vec<f64> {
        let times = times(&self.hear(mix_only(0.5), MAX_BLOCK_FRAMES));
        let is_felt = |&&onset: &&f64| times.iter().any(|time| (0.0..=0.05).contains(&(time - onset)));
        let (felt, slack) = (self.onsets.iter().filter(is_felt).count(), self.onsets.len() / 20);
        assert!(felt + slack >= self.onsets.len() && times.len() <= felt + slack, "{times:?}");
        times
    }
}

fn times(found: &[Detection]) -> Vec<f64> {
    found.iter().map(|detection| detection.frame as f64 / RATE_HZ).collect()
}

fn mix_only(sensitivity: f32) -> Tuning {
    Tuning { sensitivity, voice_onsets: false }
}

#[test]
fn music_and_speech_do_not_shake_the_pad() {
    Fight::over(8.0, |time| music(time) + if time > 3.0 { speech(time - 3.0) } else { 0.0 }).assert_felt();
}

#[test]
fn shots_are_felt_over_music_and_speech() {
    let mut fight = Fight::over(4.0, |time| music(time) + if time > 1.5 { speech(time - 1.5) } else { 0.0 });
    fight.fire(&rifle(), 2.4, 0.05, 8, 0.12);
    fight.assert_felt();
}

#[test]
fn a_blast_is_one_pulse_heavier_longer_and_duller_than_a_shot_and_on_its_own_side() {
    let (shots, blasts): (Vec<_>, Vec<_>) =
        Fight::standard().assert_felt().into_iter().partition(|pulse| pulse.kind == PulseKind::Shot);
    assert!(blasts.len() == 2 && blasts[0].pan < -0.4 && blasts[1].pan > 0.4, "{blasts:?}");
    for (shot, blast) in shots.iter().zip(blasts.iter().cycle()) {
        let heavier = blast.intensity > shot.intensity && blast.body_s > 2.0 * shot.body_s;
        assert!(
            heavier && blast.sharpness < shot.sharpness && shot.pan.abs() < 0.2,
            "{shot:?} and {blast:?}"
        );
    }
}

#[test]
fn a_rifle_is_sharper_than_a_launcher() {
    let mut fight = Fight::over(5.0, music);
    fight.fire(&rifle(), 2.1, 0.06, 1, 0.3);
    fight.fire(&bang(400.0, 0.15), 3.6, 0.06, 1, 0.3);
    let pulses = fight.assert_felt();
    assert!(pulses[0].sharpness > pulses[1].sharpness + 0.2, "{pulses:?}");
}

#[test]
fn sixty_shots_are_felt_to_the_last_and_no_further_though_the_trigger_stays_down() {
    let crack: Vec<f32> = (0..frames(0.2)).map(|frame| shot(frame as f64 / RATE_HZ) as f32).collect();
    for sound in [rifle(), crack] {
        let mut fight = Fight::over(7.5, music);
        fight.fire(&sound, 2.1, 0.03, 60, 0.07);
        fight.pulls[0].1 += 1.0;
        fight.assert_felt();
    }
}

#[test]
fn weapons_from_one_to_twenty_shots_a_second_are_felt_up_to_250_ms_after_the_trigger() {
    for (lag_s, shots, interval_s) in [(0.0, 20, 0.05), (0.25, 20, 0.05), (0.25, 3, 1.0)] {
        let mut fight = Fight::over(5.5, |time| 0.3 * bed(time));
        fight.fire(&rifle(), 2.03, lag_s, shots, interval_s);
        fight.assert_mostly_felt();
    }
}

#[test]
fn every_shot_is_felt_though_the_trigger_was_never_up() {
    let thud = |time: f64| 0.9 * tone(80.0, time) * (-30.0 * time).exp();
    let dull: Vec<f32> = (0..)
        .zip(rifle())
        .map(|(frame, hiss)| thud(f64::from(frame) / RATE_HZ) as f32 + hiss / 2.0)
        .collect();
    let backgrounds = [|_| 0.0, |time| 0.01 * (tone(196.0, time) + tone(247.0, time))];
    for (background, interval_s) in backgrounds.into_iter().flat_map(|bed| [(bed, 0.17), (bed, 0.9)]) {
        for sound in [&dull, &rifle()] {
            let mut fight = Fight::over(40.0, background);
            fight.fire(sound, 0.0, 0.4, (39.0 / interval_s) as u32, interval_s);
            fight.pulls[0].1 = 40.0;
            fight.assert_felt();
        }
    }
}

#[test]
fn a_blast_that_a_codec_has_smeared_is_one_pulse() {
    for (smear_s, share) in [(0.01, 0.03), (0.03, 0.003), (0.045, 0.01)] {
        let mut fight = Fight::over(4.0, |_| 0.0);
        for at_s in [0.5, 2.5] {
            let smear: Vec<_> = blast()[..frames(smear_s)].iter().rev().copied().collect();
            fight.play(&smear, at_s - smear_s, 0.8 * share, 0.0);
            fight.play(&blast(), at_s, 0.8, 0.0);
        }
        let times = times(&fight.hear(mix_only(0.5), MAX_BLOCK_FRAMES));
        assert!(
            times.len() == 2 && (times[0] - 0.5).abs() < 0.05 && (times[1] - 2.5).abs() < 0.05,
            "{times:?}"
        );
    }
}

#[test]
fn a_blast_is_felt_with_no_trigger_at_all() {
    for background in [music, |_| 0.0] {
        let mut fight = Fight::over(5.0, background);
        fight.play(&blast(), 2.1, 0.8, 0.0);
        assert_eq!(fight.assert_felt()[0].kind, PulseKind::Blast);
    }
}

#[test]
fn bright_steps_in_silence_do_not_pass_for_blasts() {
    let mut fight = Fight::over(4.0, |_| 0.0);
    [0.5, 1.7, 2.9].into_iter().for_each(|at_s| fight.play(&bang(5000.0, 0.03), at_s, 0.15, 0.0));
    assert_eq!(fight.hear(mix_only(0.5), MAX_BLOCK_FRAMES), []);
}

#[test]
fn the_games_volume_changes_neither_which_pulses_nor_how_hard() {
    let (loud, mut quiet) = (Fight::standard(), Fight::standard());
    quiet.mix.as_flattened_mut().iter_mut().for_each(|sample| *sample *= 0.1);
    let [loud, quiet] = [loud, quiet].map(|fight| {
        let pulses = fight.assert_felt();
        pulses.iter().map(|pulse| pulse.intensity).sum::<f32>() / pulses.len() as f32
    });
    assert!((loud - quiet).abs() < 0.02, "{loud} and {quiet}");
}

#[test]
fn sensitivity_runs_from_my_shots_only_to_every_impact() {
    let mut fight = Fight::standard();
    fight.play(&bang(3000.0, 0.01), 1.4, 0.15, 0.9);
    let [least, usual, most] =
        [0.0, 0.5, 1.0].map(|sensitivity| fight.hear(mix_only(sensitivity), MAX_BLOCK_FRAMES));
    let without = |found: &[Detection], kind| -> Vec<_> {
        found.iter().copied().filter(|found| found.pulse.kind != kind).collect()
    };
    assert_eq!(least, without(&usual, PulseKind::Blast));
    assert_eq!(usual, without(&most, PulseKind::Impact));
    assert_eq!((least.len(), usual.len()), (12, 14));
    assert!(
        most.iter().any(|found| (frames(1.4)..frames(1.45)).contains(&(found.frame as usize))),
        "{most:?}"
    );
}

#[test]
fn a_voice_that_is_not_felt_still_shows_in_its_trace() {
    let mut rig = Rig::standard(DetectorKind::Learnt);
    let _rifle = rig.play(&ring(burst), VoiceParams { volume_mb: -2000, ..at_distance(3.0) }, true);
    rig.render_until(1.9);
    let [trace] = rig.exchange.voice_traces()[..] else { panic!("{:?}", rig.exchange.voice_traces()) };
    assert!(rig.pulses.is_empty() && trace.rises == 12 && (0.02..0.04).contains(&trace.loudest), "{trace:?}");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(6))]

    #[test]
    fn pulses_do_not_depend_on_where_blocks_are_cut(block_frames in 1..MAX_BLOCK_FRAMES) {
        let fight = Fight::standard();
        let whole = fight.hear(Tuning::default(), MAX_BLOCK_FRAMES);
        prop_assert!(whole.len() >= 12);
        prop_assert_eq!(fight.hear(Tuning::default(), block_frames), whole);
    }

    #[test]
    fn any_bits_as_sound_give_pulses_in_range_and_leave_the_detector_working(seed: u64) {
        let (mut fight, mut rng) = (Fight::over(12.0, |_| 0.0), fastrand::Rng::with_seed(seed));
        for sample in fight.mix[..frames(0.5)].as_flattened_mut().iter_mut().chain(&mut fight.voice[..frames(0.5)]) {
            *sample = f32::from_bits(rng.u32(..));
        }
        fight.pulls.push((0.1, 0.4));
        fight.fire(&rifle(), 10.0, 0.05, 8, 0.1);
        let found = fight.hear(Tuning { sensitivity: 1.0, ..Tuning::default() }, MAX_BLOCK_FRAMES);
        for Detection { pulse, .. } in &found {
            let shares = [pulse.intensity, pulse.sharpness, pulse.pan.abs(), pulse.body_s];
            prop_assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)), "{pulse:?}");
        }
        let shots = found.iter().filter(|found| found.frame > frames(10.0) as u64 && found.pulse.kind == PulseKind::Shot);
        prop_assert!(shots.count() >= 6);
    }
}
