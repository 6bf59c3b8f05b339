//! The vector mixer against a plain scalar one, on every instruction set that this processor has.

use padfeel_haptics::DetectorKind;
use padfeel_haptics::mixer::{Encoding, Format, Samples, Voice, VoiceParams, instruction_sets};
use proptest::prelude::*;

use crate::rig::Rig;

/// A sample as stored, and the value that it stands for.
fn encode(encoding: Encoding, sample: i32) -> (Vec<u8>, f64) {
    let kept = |bits: u32| f64::from(sample >> (32 - bits)) / f64::from(1u32 << (bits - 1));
    match encoding {
        Encoding::U8 => (vec![((sample >> 24) + 128) as u8], kept(8)),
        Encoding::I16 => (sample.to_le_bytes()[2..].to_vec(), kept(16)),
        Encoding::I24 => (sample.to_le_bytes()[1..].to_vec(), kept(24)),
        Encoding::I32 => (sample.to_le_bytes().to_vec(), kept(32)),
        Encoding::F32 => ((kept(24) as f32).to_le_bytes().to_vec(), kept(24)),
    }
}

fn scalar_sample(source: &[f64], position: f64, looping: bool) -> f64 {
    let frames = source.len() as i64;
    if !looping && position >= frames as f64 {
        return 0.0;
    }
    let [a, b, c, d] = [-1, 0, 1, 2].map(|offset| {
        let index = position as i64 + offset;
        source[if looping { index.rem_euclid(frames) } else { index.clamp(0, frames - 1) } as usize]
    });
    let t = position.fract();
    let x = b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)));
    let over = (x.abs() - 0.9) / 0.1;
    if over > 0.0 { (0.9 + 0.1 * over / (1.0 + over)).copysign(x) } else { x }
}

fn encodings() -> impl Strategy<Value = Encoding> {
    prop::sample::select(&[Encoding::U8, Encoding::I16, Encoding::I24, Encoding::I32, Encoding::F32][..])
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(128))]

    #[test]
    fn the_mix_matches_a_scalar_catmull_rom_at_any_rate_format_and_block_size(
        encoding in encodings(),
        channels in 1..=2usize,
        frames in prop::collection::vec(prop_oneof![any::<[i32; 2]>(), Just([0; 2])], 1..300),
        silent_frames in prop_oneof![Just(0), 0..400usize],
        voice_hz in prop_oneof![100..=200_000u32, Just(22_050), Just(48_000), Just(200_000)],
        output_hz in prop_oneof![8_000..=192_000u32, Just(8_000), Just(48_000)],
        block_frames in prop_oneof![1..40usize, 1..2000usize],
        start in 0..700usize,
        looping: bool,
    ) {
        let stored = frames.iter().chain(&vec![[0; 2]; silent_frames]).flat_map(|frame| frame[..channels].to_vec()).collect::<Vec<_>>();
        let (bytes, values): (Vec<_>, Vec<_>) = stored.into_iter().map(|sample| encode(encoding, sample)).unzip();
        let samples = Samples::from_bytes(Format { encoding, channels, sample_rate_hz: voice_hz }, &bytes.concat()).unwrap();
        let planes = [0, channels - 1].map(|channel| values.iter().copied().skip(channel).step_by(channels).collect::<Vec<_>>());
        let step = (f64::from(voice_hz) / f64::from(output_hz) * 2f64.powi(32)).round() / 2f64.powi(32);

        for instruction_set in instruction_sets() {
            let mut rig = Rig::new(DetectorKind::default(), output_hz, block_frames);
            rig.mixer.set_instruction_set(instruction_set);
            let voice = Voice::new(samples.clone(), VoiceParams::default());
            voice.set_position(start);
            rig.control.play(&voice, looping).unwrap();
            for (index, frame) in rig.render_frames(1500).into_iter().enumerate() {
                let position = (start % samples.frames()) as f64 + index as f64 * step;
                for (sample, plane) in frame.into_iter().zip(&planes) {
                    let expected = scalar_sample(plane, position, looping);
                    prop_assert!((f64::from(sample) - expected).abs() < 1e-5, "{instruction_set:?} frame {index}: {sample} for {expected}");
                }
            }
        }
    }

    #[test]
    fn bytes_read_back_as_written_at_any_offset(
        encoding in encodings(),
        writes in prop::collection::vec((0..80usize, prop::collection::vec(any::<u8>(), 0..40)), 0..8),
        (from, len) in (0..80usize, 0..80usize),
    ) {
        let samples = Samples::new(Format { encoding, channels: 1, sample_rate_hz: 8000 }, 75).unwrap();
        let mut model = [if encoding == Encoding::U8 { 128 } else { 0 }; 75];
        for (offset, bytes) in writes {
            let written = model.get_mut(offset..offset + bytes.len()).map(|part| part.copy_from_slice(&bytes));
            prop_assert_eq!(samples.write(offset, &bytes).ok(), written);
        }
        let mut read = vec![0; len];
        prop_assert_eq!(samples.read(from, &mut read).ok().map(|()| &read[..]), model.get(from..from + len));
    }
}
