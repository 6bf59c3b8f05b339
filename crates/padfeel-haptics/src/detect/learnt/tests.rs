//! Each piece of vector code beside a plain version of it, on every instruction set that this processor has.

use std::f64::consts::TAU;

use fearless_simd::dispatch;
use proptest::prelude::*;

use super::bands::{self, Bands};
use super::hop::{HOP_SAMPLES, Hop, Hopper, RATE_HZ};
use super::lanes::{LANES, Lanes, doublings, doublings_of};
use super::network::{LAYERS, RUN, WEIGHT_BITS};
use super::pitch::Pitch;
use super::templates::{STAGE_HOPS, TEMPLATE_SAMPLES, TEMPLATES, Templates};
use super::voices::peak_of;
use super::whiten::Whitener;
use super::{TRAINED, WIDTHS};
use crate::mixer::instruction_sets;

fn samples(length: impl Into<prop::collection::SizeRange>) -> impl Strategy<Value = Vec<f32>> {
    prop::collection::vec(-1.0..1.0f32, length)
}

fn hops(sound: &[f32]) -> impl Iterator<Item = Hop> {
    sound.as_chunks().0.iter().map(|&mid| Hop { mid, side: mid.map(|sample| sample / -2.0), silent: false })
}

fn tone(hertz: f64, rate_hz: f64, length: usize) -> Vec<f32> {
    (0..length).map(|index| (TAU * hertz * index as f64 / rate_hz).sin() as f32).collect()
}

/// The outputs and the screen's promise, in floating point.
fn plain_network(features: &[f32]) -> (Vec<f32>, f32) {
    let stored = TRAINED.0.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes));
    let mut weights = stored.map(|weight| f32::from(weight) / (1 << WEIGHT_BITS) as f32);
    let mut layer = |index: usize, inputs: &[f32]| {
        let inputs = [&[1.0; 2], inputs, &vec![0.0; LAYERS[index].0 - inputs.len()]].concat();
        let mut sums = vec![0.0; LAYERS[index].1];
        for run in sums.chunks_mut(RUN) {
            for pair in inputs.chunks(2) {
                for sum in &mut *run {
                    *sum += pair.iter().map(|input| input * weights.next().unwrap()).sum::<f32>();
                }
            }
        }
        sums
    };
    let rectified = |sums: Vec<f32>| sums.iter().map(|sum| sum.clamp(0.0, 128.0)).collect::<Vec<_>>();
    let first = rectified(layer(0, features));
    let second = rectified(layer(1, &first));
    let third = rectified(layer(2, &second));
    let outputs = layer(3, &third);
    let screen = rectified(layer(4, &first[..RUN]));
    let promise = layer(5, &screen)[0];
    assert_eq!(weights.next(), None);
    (outputs, promise)
}

fn plain_band(sound: &[f32], centre_hz: f32) -> Vec<f64> {
    let [gain, first, second] = bands::resonator(centre_hz).map(f64::from);
    let mut values: Vec<f64> = sound.iter().map(|&sample| f64::from(sample - sound[0])).collect();
    for _ in 0..2 {
        let (mut inputs, mut outputs) = ([0.0; 2], [0.0; 2]);
        for value in &mut values {
            let output = gain * (*value - inputs[1]) + first * outputs[0] + second * outputs[1];
            (inputs, outputs, *value) = ([*value, inputs[0]], [output, outputs[0]], output);
        }
    }
    values
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn the_network_and_its_screen_match_plain_ones(features in samples(WIDTHS[0]), pairs in 0..=WIDTHS[0] / 2) {
        let (plain_outputs, plain_promise) = plain_network(&features[..2 * pairs]);
        let mut runs = [[0.0; RUN]; _];
        runs.as_flattened_mut()[..features.len()].copy_from_slice(&features);
        for level in instruction_sets() {
            let screened = dispatch!(level, simd => TRAINED.screen(simd, &runs, 2 * pairs));
            let outputs = dispatch!(level, simd => screened.finish(simd));
            for (output, plain) in outputs.iter().zip(&plain_outputs).chain([(&screened.promise, &plain_promise)]) {
                prop_assert!((output - plain).abs() < 0.1 + 1e-3 * plain.abs(), "{output} for {plain}");
            }
        }
    }

    #[test]
    fn band_energies_match_plain_filters(sound in samples(10 * HOP_SAMPLES)) {
        for level in instruction_sets() {
            let mut bands = Bands::new();
            let last = hops(&sound).map(|hop| dispatch!(level, simd => bands.measure(simd, &hop))).last().unwrap();
            for (band, centre_hz) in bands::CENTRES_HZ.into_iter().enumerate() {
                let squares = plain_band(&sound, centre_hz).into_iter().rev().take(HOP_SAMPLES).map(|value| value * value);
                let plain = (squares.sum::<f64>() / HOP_SAMPLES as f64) as f32;
                for (energy, share) in [(last.mid, 1.0), (last.side, 0.25), (last.lean, -0.5)] {
                    prop_assert!((energy.0[band] - plain * share).abs() < 1e-7 + 0.01 * plain, "{centre_hz} Hz");
                }
            }
        }
    }

    #[test]
    fn template_products_match_a_plain_loop_at_any_volume(
        shots in samples(TEMPLATES * TEMPLATE_SAMPLES),
        sound in samples(30 * HOP_SAMPLES),
        gain in prop_oneof![Just(1e-4f32), Just(8.0)],
    ) {
        let sound: Vec<_> = sound.iter().map(|sample| sample * gain).collect();
        for level in instruction_sets() {
            let mut templates = Box::new(Templates::new());
            shots.chunks(TEMPLATE_SAMPLES).enumerate().for_each(|(index, shot)| templates.set(index, shot));
            let compared = (10..=30).map(|hops| dispatch!(level, simd => templates.compare(simd, &sound[..hops * HOP_SAMPLES])));
            let best = compared.last().unwrap().0;
            for (hops, best) in STAGE_HOPS.into_iter().zip(best.chunks(TEMPLATES)) {
                let length = hops.end * HOP_SAMPLES;
                for (shot, best) in shots.chunks(TEMPLATE_SAMPLES).zip(best) {
                    let product = |heard: &[f32]| heard.iter().zip(shot).map(|(heard, shot)| heard * shot).sum::<f32>();
                    let plain = sound.windows(length).rev().take(HOP_SAMPLES).map(product).fold(0.0, f32::max);
                    prop_assert!((best - plain).abs() < 0.05 * gain, "{best} for {plain}");
                }
            }
        }
    }

    #[test]
    fn a_voices_peak_matches_a_plain_loop(sound in samples(0..200)) {
        let plain = sound.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
        for level in instruction_sets() {
            prop_assert_eq!(dispatch!(level, simd => peak_of(simd, &sound)), plain);
        }
    }

    #[test]
    fn doublings_stay_close_to_the_logarithm(exponent in -40.0..40.0f32) {
        let ratio = exponent.exp2();
        prop_assert!((doublings_of(ratio) - exponent).abs() < 0.09);
        for level in instruction_sets() {
            let lanes = dispatch!(level, simd => Lanes::of(doublings(Lanes([ratio; LANES]).load(simd))));
            prop_assert_eq!(lanes, Lanes([doublings_of(ratio); LANES]));
        }
    }

    #[test]
    fn a_tone_keeps_its_level_and_side_at_any_rate(rate_hz in prop_oneof![Just(48_000), 8_000..=192_000u32]) {
        for level in instruction_sets() {
            let mut hopper = Hopper::new(rate_hz);
            let frames: Vec<_> = tone(500.0, rate_hz.into(), 3 * hopper.hop_frames()).iter().map(|&right| [0.0, right]).collect();
            let hops = frames.chunks(hopper.hop_frames()).map(|frames| dispatch!(level, simd => hopper.push(simd, frames)));
            let hop = hops.last().flatten().unwrap();
            let energy = hop.mid.iter().map(|sample| sample * sample).sum::<f32>() / HOP_SAMPLES as f32;
            prop_assert!((energy / 0.125 - 1.0).abs() < 0.07 && hop.side == hop.mid, "{energy}");
        }
    }

    #[test]
    fn a_note_has_a_pitch_and_noise_has_none(hertz in 100.0..1500.0, noise in samples(50 * HOP_SAMPLES)) {
        for level in instruction_sets() {
            let [of_note, of_noise] = [&tone(hertz, RATE_HZ.into(), noise.len()), &noise].map(|sound| {
                let mut pitch = Pitch::new();
                hops(sound).for_each(|hop| dispatch!(level, simd => pitch.hear(simd, &hop)));
                let [.., long, short, _] = dispatch!(level, simd => pitch.periodicity(simd));
                long.max(short)
            });
            prop_assert!(of_note > 0.85 && of_noise < 0.55, "{of_note} and {of_noise}");
        }
    }

    #[test]
    fn whitening_removes_a_steady_note(hertz in 1000.0..8000.0) {
        let sound = tone(hertz, RATE_HZ.into(), 50 * HOP_SAMPLES);
        for level in instruction_sets() {
            let (mut whitener, mut out) = (Whitener::new(), [0.0; HOP_SAMPLES]);
            let energy = hops(&sound).map(|hop| dispatch!(level, simd => whitener.whiten(simd, &hop.mid, &mut out))).last().unwrap();
            let plain: f32 = out.iter().map(|sample| sample * sample).sum();
            prop_assert!((energy - plain).abs() < 1e-4 && energy < 0.02 * HOP_SAMPLES as f32 / 2.0, "{energy}");
        }
    }
}
