//! What a call costs through the Rust interface for ports, and through the C one over it.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ptr;
use std::time::{Duration, Instant};

use padfeel_capi::*;
use padfeel_host::port::mixer::{
    Encoding, Format, MAX_VOICES, Mixer, Placement, Samples, Voice, VoiceParams,
};
use padfeel_host::port::{Event, PadInfo, Port, PortOptions, Snapshot};

const RATE_HZ: u32 = 48_000;
const VOICES: usize = 64;

/// The best time of one call, over many short rounds that take turns, so that a busy machine is fair to both.
fn race(name: &str, mut rust: impl FnMut(), mut c: impl FnMut() -> PadfeelStatus) {
    assert_eq!(c(), PadfeelStatus::PadfeelOk, "{name}");
    let time = |calls: u32, work: &mut dyn FnMut()| {
        let start = Instant::now();
        (0..calls).for_each(|_| work());
        start.elapsed().as_secs_f64() / f64::from(calls)
    };
    let calls = (0.001 / time(3, &mut rust)).ceil() as u32;
    let rounds = (0..100).map(|_| [time(calls, &mut rust), time(calls, &mut || _ = black_box(c()))]);
    let [rust_s, c_s] =
        rounds.fold([f64::MAX; 2], |best, round| [best[0].min(round[0]), best[1].min(round[1])]);
    println!("| {name} | {:.3} | {:.3} |", rust_s * 1e6, c_s * 1e6);
}

fn handle(make: impl FnOnce(Option<&mut MaybeUninit<u64>>) -> PadfeelStatus) -> u64 {
    let mut handle = MaybeUninit::new(0);
    assert_eq!(make(Some(&mut handle)), PadfeelStatus::PadfeelOk);
    // SAFETY: it began with a value.
    unsafe { handle.assume_init() }
}

fn rust_port() -> Port {
    Port::stepped(PortOptions { profile: Some("fps".into()), ..PortOptions::default() }).unwrap()
}

fn c_port() -> PadfeelPort {
    let options =
        PadfeelOptions { profile: c"fps".as_ptr(), settings_file: ptr::null(), settings: ptr::null() };
    // SAFETY: the profile's name is terminated.
    handle(|port| unsafe { padfeel_create_stepped(Some(&options), port) })
}

fn noise(samples: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..samples).map(|_| (random.f32() - 0.5) * 0.1).collect()
}

fn listening(rust: &Port, c: PadfeelPort) {
    let mut rust_audio = rust.audio(RATE_HZ, 0).unwrap();
    let c_audio = handle(|audio| padfeel_audio_create(c, RATE_HZ, 0, audio));
    for frames in [64, 512, 48_000] {
        let mix = noise(2 * frames);
        race(
            &format!("Hear a mix of {frames} frames"),
            || rust_audio.listen(mix.as_chunks().0),
            // SAFETY: `mix` has that many frames.
            || unsafe { padfeel_listen(c_audio, mix.as_ptr(), frames) },
        );
    }
}

fn mixing(rust: &Port, c: PadfeelPort) {
    let bytes: Vec<u8> =
        noise(22_050).iter().flat_map(|sample| ((sample * 32_767.0) as i16).to_le_bytes()).collect();
    let samples =
        Samples::from_bytes(Format { encoding: Encoding::I16, channels: 1, sample_rate_hz: 22_050 }, &bytes);
    let (mut control, mut rust_mixer) = Mixer::new(RATE_HZ).unwrap();
    let mut rust_audio = rust.audio(RATE_HZ, MAX_VOICES).unwrap();
    let params =
        VoiceParams { placement: Placement::World, position: [2.0, 0.0, 1.0], ..VoiceParams::default() };
    let mut voices: Vec<_> = (0..VOICES).map(|_| Voice::new(samples.clone().unwrap(), params)).collect();
    voices.iter().for_each(|voice| control.play(voice, true).unwrap());

    let c_mixer = handle(|mixer| padfeel_mixer_create(c, RATE_HZ, mixer));
    let format = PadfeelFormat { encoding: PadfeelEncoding::I16 as u32, channels: 1, sample_rate_hz: 22_050 };
    let mut c_params = MaybeUninit::uninit();
    // SAFETY: the size is that of `bytes`, and the parameters are read only once they have been written.
    let (c_voice, c_params) = unsafe {
        let voice = handle(|voice| {
            padfeel_voice_create(c_mixer, Some(&format), bytes.as_ptr().cast(), bytes.len(), voice)
        });
        assert_eq!(padfeel_voice_get_params(voice, Some(&mut c_params)), PadfeelStatus::PadfeelOk);
        let placement = PadfeelPlacement::World as u32;
        (voice, PadfeelVoiceParams { placement, position: params.position, ..c_params.assume_init() })
    };
    padfeel_voice_set_params(c_voice, Some(&c_params));
    (0..VOICES)
        .for_each(|_| _ = padfeel_voice_play(handle(|voice| padfeel_voice_duplicate(c_voice, voice)), true));

    for frames in [128, 512] {
        let (mut rust_out, mut c_out) = (vec![[0.0; 2]; frames], vec![0.0; 2 * frames]);
        race(
            &format!("Mix and hear {VOICES} voices, {frames} frames"),
            || rust_audio.render(&mut rust_mixer, &mut rust_out),
            // SAFETY: `c_out` has room for that many frames.
            || unsafe { padfeel_mixer_render(c_mixer, c_out.as_mut_ptr(), frames) },
        );
    }
    let (mut rust_volumes, mut c_volumes) = ((-100..0).cycle(), (-100..0).cycle());
    race(
        "Change a voice",
        || voices[0].set_params(VoiceParams { volume_mb: rust_volumes.next().unwrap(), ..params }),
        || {
            padfeel_voice_set_params(
                c_voice,
                Some(&PadfeelVoiceParams { volume_mb: c_volumes.next().unwrap(), ..c_params }),
            )
        },
    );
}

fn frames(rust: &Port, c: PadfeelPort) {
    rust.send(Event::PadConnected(PadInfo::virtual_pad("pad")));
    // SAFETY: the name may be null.
    unsafe { padfeel_pad_connect(c, ptr::null(), false, false) };
    let (mut rust_us, mut c_us) = (0, 0);
    let stick = |now_us: u64| [(now_us % 1_000_000) as f32 / 500_000.0 - 1.0, 0.3];
    race(
        "One frame: pad, step, frame, read input",
        || {
            rust_us += 4000;
            rust.send(Event::Pad(Snapshot {
                left_stick: stick(rust_us),
                right_stick: stick(rust_us),
                ..<_>::default()
            }));
            rust.step(Duration::from_micros(rust_us));
            rust.frame(None, None);
            black_box(rust.read_input());
        },
        || {
            c_us += 4000;
            padfeel_pad_update(
                c,
                Some(&PadfeelPad { left_stick: stick(c_us), right_stick: stick(c_us), ..<_>::default() }),
            );
            padfeel_step(c, c_us);
            padfeel_frame(c, None);
            padfeel_read_input(c, Some(&mut MaybeUninit::uninit()))
        },
    );
    let mut buffer = [0; 8192];
    // SAFETY: the size is that of `buffer`.
    let c_report = || unsafe { padfeel_get_report(c, buffer.as_mut_ptr(), buffer.len(), None) };
    race("The report, as JSON text", || drop(black_box(rust.report().to_string())), c_report);
}

fn main() {
    println!("| Interfaces for ports, µs a call | Rust | C |\n|---|---|---|");
    race("Make and end a stepped port", || drop(rust_port()), || padfeel_destroy(c_port()));
    let (rust, c) = (rust_port(), c_port());
    listening(&rust, c);
    mixing(&rust, c);
    frames(&rust, c);
}
