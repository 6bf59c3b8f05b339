//! The firefight's sounds, made from sines and noise.

use std::f32::consts::TAU;

use padfeel_haptics::mixer::{Encoding, Format, MixerError, Samples};

/// As in the games that padfeel is for.
const RATE_HZ: f32 = 22_050.0;
const BEAT_S: f32 = 0.4;

/// A gunshot: a crack, then a boom whose length and depth grow with `weight`, which is 1 for a rifle.
pub fn gunshot(weight: f32) -> Result<Samples, MixerError> {
    let (mut noise, mut boom) = (noise(1), low_pass());
    render(0.35 * weight, |t| {
        let white = noise();
        let thump = (TAU * (70.0 * t + 2.0 * (1.0 - decay(t, 0.015))) / weight.sqrt()).sin();
        0.7 * white * decay(t, 0.012 * weight)
            + 1.8 * boom(white, 1400.0 / weight) * decay(t, 0.045 * weight)
            + 0.5 * thump * decay(t, 0.035 * weight)
    })
}

pub fn explosion() -> Result<Samples, MixerError> {
    let (mut noise, mut roar, mut rumble) = (noise(2), low_pass(), low_pass());
    render(1.8, |t| {
        let roar = roar(noise(), 250.0 + 4000.0 * decay(t, 0.08));
        let thump = (TAU * (42.0 * t + 3.0 * (1.0 - decay(t, 0.06)))).sin();
        (2.2 * roar + 9.0 * rumble(roar, 130.0)) * decay(t, 0.3) + 0.9 * thump * decay(t, 0.22)
    })
}

/// A buzz through two resonances that move from vowel to vowel, like a voice on a bad radio.
pub fn chatter() -> Result<Samples, MixerError> {
    const SYLLABLE_S: f32 = 0.17;
    const FORMANTS_HZ: [[f32; 2]; 7] =
        [[570., 840.], [730., 1090.], [530., 1840.], [0., 0.], [300., 870.], [390., 1990.], [660., 1720.]];
    let (mut noise, mut phase, mut formants) = (noise(3), 0.0, [resonance(), resonance()]);
    render(SYLLABLE_S * FORMANTS_HZ.len() as f32, |t| {
        let syllable = t / SYLLABLE_S;
        let vowel = FORMANTS_HZ[(syllable as usize).min(FORMANTS_HZ.len() - 1)];
        phase = (phase + (135.0 - 25.0 * t + 12.0 * (9.0 * t).sin()) / RATE_HZ).fract();
        let loudness = if vowel[0] > 0.0 { (syllable.fract() * TAU / 2.0).sin().abs().sqrt() } else { 0.0 };
        let buzz = (2.0 * phase - 1.0) * loudness;
        0.5 * formants[0](buzz, vowel[0]) + 0.8 * formants[1](buzz, vowel[1]) + 0.01 * noise()
    })
}

/// Two bars to loop, with the kick drum and bass line that make a simple detector buzz.
pub fn music() -> Result<Samples, MixerError> {
    /// Semitones above A, one for each half beat.
    const BASS: [f32; 16] = [0., 0., 12., 0., 3., 0., 10., 7., -4., -4., 8., -4., -2., -2., 10., -2.];
    const LEAD: [f32; 8] = [24., 31., 36., 31., 27., 31., 34., 31.];
    let saw = |semitones: f32, t: f32| 2.0 * (55.0 * (semitones / 12.0).exp2() * t).fract() - 1.0;
    let (mut noise, mut bass, mut lead) = (noise(4), low_pass(), low_pass());
    render(8.0 * BEAT_S, |t| {
        let (in_beat, in_step, step) = (t % BEAT_S, t % (BEAT_S / 2.0), (2.0 * t / BEAT_S) as usize);
        let pluck = (in_step / 0.01).min(1.0) * (1.0 - 2.0 * in_step / BEAT_S);
        let kick =
            (TAU * (50.0 * in_beat + 2.0 * (1.0 - decay(in_beat, 0.025)))).sin() * decay(in_beat, 0.08);
        let hat = noise() * decay((t + BEAT_S / 2.0) % BEAT_S, 0.02);
        0.5 * kick
            + 0.08 * hat
            + 0.45 * bass(saw(BASS[step % BASS.len()], in_step) * pluck, 350.0)
            + 0.2 * lead(saw(LEAD[step % LEAD.len()], in_step) * pluck, 1500.0)
    })
}

/// Samples `wave` at each time in seconds, with its peaks rounded off and its end faded.
fn render(length_s: f32, mut wave: impl FnMut(f32) -> f32) -> Result<Samples, MixerError> {
    let times = (0..(length_s * RATE_HZ) as u32).map(|frame| frame as f32 / RATE_HZ);
    let samples = times.map(|t| wave(t).tanh() * ((length_s - t) / 0.01).min(1.0));
    let format = Format { encoding: Encoding::F32, channels: 1, sample_rate_hz: RATE_HZ as u32 };
    Samples::from_bytes(format, &samples.flat_map(f32::to_le_bytes).collect::<Vec<_>>())
}

fn decay(t: f32, time_constant_s: f32) -> f32 {
    (-t / time_constant_s).exp()
}

fn noise(seed: u64) -> impl FnMut() -> f32 {
    let mut random = fastrand::Rng::with_seed(seed);
    move || 2.0 * random.f32() - 1.0
}

/// Takes a sample and the cut-off in hertz.
fn low_pass() -> impl FnMut(f32, f32) -> f32 {
    let mut level = 0.0;
    move |sample, cut_off_hz| {
        level += (sample - level) * (1.0 - (-TAU * cut_off_hz / RATE_HZ).exp());
        level
    }
}

/// Takes a sample and the pitch in hertz at which to ring.
fn resonance() -> impl FnMut(f32, f32) -> f32 {
    const DAMPING: f32 = 0.15;
    let (mut low, mut band) = (0.0, 0.0);
    move |sample, pitch_hz| {
        let step = TAU * pitch_hz.max(200.0) / RATE_HZ;
        low += step * band;
        band += step * (sample - low - DAMPING * band);
        band
    }
}
