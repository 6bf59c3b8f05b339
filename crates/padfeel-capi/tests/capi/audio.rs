//! Sound, by each way in.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use assert_no_alloc::{assert_no_alloc, violation_count};

use super::*;

const FRAMES: usize = 48_000;

/// A second of sound, with three shots in it.
fn shots() -> Vec<f32> {
    let mut noise = fastrand::Rng::with_seed(1);
    let shot = |frame: usize| {
        let time_s = (frame % 12_000) as f32 / 48_000.0;
        let thump = 0.35 * (std::f32::consts::TAU * 110.0 * time_s).sin() * (-30.0 * time_s).exp();
        if frame < 12_000 { 0.0 } else { (noise.f32() - 0.5) * (-45.0 * time_s).exp() + thump }
    };
    (0..FRAMES).map(shot).collect()
}

fn stereo(mono: &[f32]) -> Vec<f32> {
    mono.iter().flat_map(|&sample| [sample; 2]).collect()
}

/// Makes one audio call for each block of a second, with fire held, and returns how many pulses came of it.
fn pulses(port: &Port, block_frames: usize, mut call: impl FnMut(usize, usize) -> PadfeelStatus) -> u64 {
    // The counts are to test the interface, so they must not move when the default detector is retrained.
    unsafe { padfeel_set_setting(port.0, c"detector".as_ptr(), c"classic".as_ptr()) };
    padfeel_set_fire(port.0, true);
    for start in (0..FRAMES).step_by(block_frames) {
        assert_eq!(assert_no_alloc(|| call(start, block_frames.min(FRAMES - start))), PadfeelOk);
    }
    assert_eq!(violation_count(), 0, "an audio call allocated");
    port.report()["pulses_detected"].as_u64().unwrap()
}

#[test]
fn every_way_in_finds_the_shots_and_never_allocates() {
    let (mono, mix) = (shots(), stereo(&shots()));
    let mix_i16: Vec<_> = mix.iter().map(|sample| (sample * 32_767.0) as i16).collect();
    let ports: [fn() -> Port; 2] = [|| Port::stepped(None), Port::started];
    for (new_port, block_frames) in ports.into_iter().flat_map(|port| [(port, 100), (port, 1500)]) {
        let port = new_port();
        let audio = port.audio(0);
        let float =
            pulses(&port, block_frames, |at, n| unsafe { padfeel_listen(audio, mix[2 * at..].as_ptr(), n) });

        let port = new_port();
        let audio = port.audio(0);
        let short = pulses(&port, block_frames, |at, n| unsafe {
            padfeel_listen_i16(audio, mix_i16[2 * at..].as_ptr(), n)
        });

        let port = new_port();
        let audio = port.audio(8);
        let tapped = pulses(&port, block_frames, |at, n| {
            let tap =
                PadfeelTap { samples: mono[at..].as_ptr(), slot: 7, pan: 0.0, own: true, restarted: at == 0 };
            unsafe { padfeel_listen_voices(audio, mix[2 * at..].as_ptr(), n, &tap, 1) }
        });
        assert!(port.report()["haptic_onsets"].as_u64() > Some(0), "the taps were heard");

        let port = new_port();
        let ((mixer, voice), mut out) = (port.mixer(&mono), [0.0; 3000]);
        padfeel_voice_play(voice, false);
        let mixed =
            pulses(&port, block_frames, |_, n| unsafe { padfeel_mixer_render(mixer, out.as_mut_ptr(), n) });
        assert_eq!([float, short, tapped, mixed], [3; 4], "blocks of {block_frames}");
    }
}

#[test]
fn a_duplicate_plays_what_is_written_to_its_original() {
    let port = Port::stepped(None);
    let (mixer, original) = port.mixer(&[0.0; 100]);
    let duplicate = output(|voice| padfeel_voice_duplicate(original, voice)).unwrap();
    assert_eq!(unsafe { padfeel_voice_write(original, 0, [0.5f32; 100].as_ptr().cast(), 400) }, PadfeelOk);
    assert_eq!(padfeel_voice_destroy(original), PadfeelOk);

    let params = output(|params| padfeel_voice_get_params(duplicate, params)).unwrap();
    let (placement, position) = (PadfeelPlacement::World as u32, [10.0, 0.0, 0.0]);
    padfeel_voice_set_params(duplicate, Some(&PadfeelVoiceParams { placement, position, ..params }));
    let listener = PadfeelListener {
        position: [8.0, 0.0, 0.0],
        front: [0.0, 0.0, 1.0],
        up: [0.0, 1.0, 0.0],
        rolloff: 1.0,
    };
    padfeel_mixer_set_listener(mixer, Some(&listener));
    padfeel_voice_seek(duplicate, 90);
    padfeel_voice_play(duplicate, true);
    let mut out = [[9.0f32; 2]; 30];
    assert_eq!(unsafe { padfeel_mixer_render(mixer, out.as_mut_ptr().cast(), 30) }, PadfeelOk);
    assert!(
        out[29][0].abs() < 1e-3 && (out[29][1] - 0.25).abs() < 1e-3,
        "two units to the right: {:?}",
        out[29]
    );

    let state = output(|state| padfeel_voice_get_state(duplicate, state)).unwrap();
    assert_eq!((state.frame, state.playing, state.looping), (20, true, true));
    padfeel_voice_stop(duplicate);
    assert!(!output(|state| padfeel_voice_get_state(duplicate, state)).unwrap().playing);
}

#[test]
fn a_port_can_end_while_its_audio_thread_runs() {
    for _ in 0..10 {
        let port = Port::stepped(None);
        let ((mixer, voice), blocks) = (port.mixer(&[0.5; 100]), AtomicUsize::new(0));
        padfeel_voice_play(voice, true);
        thread::scope(|scope| {
            let audio_thread = scope.spawn(|| {
                let mut out = [0.0; 512];
                loop {
                    match unsafe { padfeel_mixer_render(mixer, out.as_mut_ptr(), 256) } {
                        PadfeelOk => _ = blocks.fetch_add(1, SeqCst),
                        status => return (status, out == [0.0; 512]),
                    }
                }
            });
            while blocks.load(SeqCst) < 3 && !audio_thread.is_finished() {
                thread::yield_now();
            }
            assert_eq!(padfeel_destroy(port.0), PadfeelOk);
            assert_eq!(audio_thread.join().unwrap(), (PadfeelBadHandle, true));
        });
    }
}
