//! The mixer with per-voice detection, beside OpenAL Soft's mixing alone.
//!
//! `OPENAL_LIBRARY` names the peer; `cargo xtask bench` sets it. An argument keeps only the rows that contain it.

mod openal;

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use cpu_time::ThreadTime;
use padfeel_haptics::mixer::{
    Encoding, Format, InstructionSet, MAX_VOICES, Placement, Samples, Voice, VoiceParams, instruction_sets,
};
use padfeel_haptics::{DetectorKind, Exchange, Frame, Listener, Mixer};

const OUTPUT_HZ: u32 = 48_000;
/// Each round renders every loop once, so the fastest round still has all the onsets in it.
const ROUND_FRAMES: usize = 48_128;
const ROUNDS: usize = 15;

/// Fills a block with the next frames of a scene.
type Render = Box<dyn FnMut(&mut [Frame])>;

#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    voices: usize,
    block_frames: usize,
    voice_hz: u32,
    sound: Sound,
    detector: DetectorKind,
    instruction_set: InstructionSet,
}

#[derive(Clone, Copy, PartialEq)]
enum Sound {
    /// Two decaying bangs a second over a hiss that never falls silent.
    Gunfire,
    /// Rings that hold only zeros, as an idle weapon's do.
    Silence,
    /// Gunfire at no volume.
    Muted,
}

impl Case {
    /// One second of one voice, unlike any other's.
    fn samples(&self, voice: usize) -> Vec<i16> {
        let mut random = fastrand::Rng::with_seed(voice as u64);
        let offset_s = random.f32();
        let sample = |index| {
            let since_bang_s = (index as f32 / self.voice_hz as f32 + offset_s) % 0.5;
            ((random.f32() - 0.5) * (200.0 + 30_000.0 * (-25.0 * since_bang_s).exp())) as i16
        };
        if self.sound == Sound::Silence {
            vec![0; self.voice_hz as usize]
        } else {
            (0..self.voice_hz).map(sample).collect()
        }
    }

    /// On a circle around the listener, near and far.
    fn position(voice: usize) -> [f32; 3] {
        let ((sin, cos), distance) = ((voice as f32).sin_cos(), (2 + voice % 16) as f32);
        [distance * sin, 0.0, distance * cos]
    }

    fn padfeel(&self) -> Result<Render, Box<dyn Error>> {
        let exchange = Arc::new(Exchange::default());
        exchange.set_detector(self.detector);
        exchange.set_trigger(true);
        let mut listener = Listener::new(exchange, OUTPUT_HZ, MAX_VOICES);
        let (mut control, mut mixer) = Mixer::new(OUTPUT_HZ)?;
        mixer.set_instruction_set(self.instruction_set);
        listener.set_instruction_set(self.instruction_set);
        let format = Format { encoding: Encoding::I16, channels: 1, sample_rate_hz: self.voice_hz };
        let volume_mb = if self.sound == Sound::Muted { -10_000 } else { 0 };
        let mut voices = Vec::new();
        for index in 0..self.voices {
            let params = VoiceParams {
                volume_mb,
                placement: Placement::World,
                position: Self::position(index),
                ..VoiceParams::default()
            };
            let voice =
                Voice::new(Samples::from_bytes(format, bytemuck::cast_slice(&self.samples(index)))?, params);
            control.play(&voice, true)?;
            voices.push(voice);
        }
        let mut frames = 0;
        Ok(Box::new(move |block| {
            black_box(&voices);
            frames += block.len() as u64;
            mixer.render(
                Duration::from_micros(frames * 1_000_000 / u64::from(OUTPUT_HZ)),
                &mut listener,
                block,
            );
        }))
    }

    /// The processor time of one round, and whether it was audible.
    fn round(&self, render: &mut Render) -> (Duration, bool) {
        let mut block = vec![[0.0; 2]; self.block_frames];
        let start = ThreadTime::now();
        for _ in 0..ROUND_FRAMES / self.block_frames {
            render(black_box(&mut block));
        }
        (start.elapsed(), block.iter().any(|frame| *frame != [0.0; 2]))
    }

    /// Nanoseconds a voice-frame for each renderer. They take turns, and the fastest round counts.
    fn race(&self, mut renderers: [Render; 2]) -> [f64; 2] {
        let mut best = [Duration::MAX; 2];
        for _ in 0..ROUNDS {
            for (render, best) in renderers.iter_mut().zip(&mut best) {
                let (time, audible) = self.round(render);
                assert_eq!(audible, self.sound == Sound::Gunfire, "a mixer did not do the work");
                *best = time.min(*best);
            }
        }
        best.map(|time| time.as_nanos() as f64 / (self.voices * ROUND_FRAMES) as f64)
    }
}

fn cases() -> Vec<Case> {
    let base = Case {
        name: "",
        voices: 64,
        block_frames: 512,
        voice_hz: 22_050,
        sound: Sound::Gunfire,
        detector: DetectorKind::default(),
        instruction_set: InstructionSet::new(),
    };
    let mut cases = Vec::new();
    for block_frames in [128, 512] {
        cases.extend([1, 8, 16, 64, 256, MAX_VOICES].map(|voices| Case { voices, block_frames, ..base }));
    }
    cases.extend([
        Case { name: ", classic detector", detector: DetectorKind::Classic, ..base },
        Case { name: ", at 44,100 Hz", voice_hz: 44_100, ..base },
        Case { name: ", at 48,000 Hz", voice_hz: 48_000, ..base },
        Case { name: ", at 96,000 Hz", voice_hz: 96_000, ..base },
        Case { name: ", silent", sound: Sound::Silence, ..base },
        Case { name: ", muted", sound: Sound::Muted, ..base },
    ]);
    let lesser = instruction_sets().into_iter().rev().skip(1);
    cases.extend(lesser.map(|instruction_set| {
        let name = format!(", limited to {instruction_set:?}");
        Case { name: name.leak().split('(').next().unwrap_or_default(), instruction_set, ..base }
    }));
    cases
}

fn main() -> Result<(), Box<dyn Error>> {
    let openal = openal::load()?;
    println!("| Mixing, ns a voice-frame | padfeel, with detection | {} | Speed-up |", openal.version()?);
    println!("|---|---|---|---|");
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with("--")).unwrap_or_default();
    for case in cases() {
        let plural = if case.voices == 1 { "" } else { "s" };
        let label = format!("{} voice{plural}, blocks of {}{}", case.voices, case.block_frames, case.name);
        if label.contains(&wanted) {
            let [ours, peers] = case.race([case.padfeel()?, openal.renderer(&case)?]);
            println!("| {label} | {ours:.2} | {peers:.2} | {:.1}x |", peers / ours);
        }
    }
    Ok(())
}
