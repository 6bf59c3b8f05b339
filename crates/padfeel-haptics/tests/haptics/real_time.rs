//! The audio path does nothing that takes an unbounded time.

use std::time::Duration;

use assert_no_alloc::{AllocDisabler, assert_no_alloc, reset_violation_count, violation_count};
use padfeel_haptics::DetectorKind;
use padfeel_haptics::mixer::{MAX_VOICES, VoiceParams};
use strum::VariantArray;

use crate::rig::{Rig, at_distance};
use crate::signals::{burst, ring, thump};

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

/// How many times `work` allocates or frees on this thread.
fn heap_calls(work: impl FnOnce()) -> u32 {
    reset_violation_count();
    assert_no_alloc(work);
    violation_count()
}

#[test]
fn the_audio_path_never_touches_the_heap() {
    assert_eq!(heap_calls(|| drop(std::hint::black_box(Box::new(1)))), 2, "the trap itself must work");
    let mut rig = Rig::standard(DetectorKind::default());
    let _capture = rig.listener.capture(Duration::from_secs(1));
    let mut block = vec![[0.0; 2]; 4800];
    for &detector in DetectorKind::VARIANTS {
        rig.exchange.set_detector(detector);
        let detected_before = rig.exchange.stats().pulses_detected;
        let sound = ring(|time| burst(time) + thump(time - 0.5));
        let params = |index: usize| VoiceParams {
            frequency_hz: 22_050.0 + 200.0 * index as f32,
            ..at_distance(index as f32)
        };
        let mut voices: Vec<_> =
            (0..MAX_VOICES).map(|index| rig.play(&sound, params(index), index % 2 == 0)).collect();
        // The audio half is left holding the last reference to each voice, and to the samples.
        drop(sound);
        for step in 0..12 {
            rig.exchange.set_trigger(step % 2 == 0);
            rig.exchange.set_head_yaw(step as f32);
            voices.truncate(voices.len() - MAX_VOICES / 12);
            let now = Duration::from_millis(100 * step);
            assert_eq!(
                heap_calls(|| _ = rig.mixer.render(now, &mut rig.listener, &mut block)),
                0,
                "{detector}"
            );
        }
        assert!(rig.exchange.stats().pulses_detected > detected_before);
    }
}

/// Whether `work` computes with a denormal number, which many processors do a hundred times slower.
#[cfg(target_arch = "x86_64")]
fn meets_denormals(work: impl FnOnce()) -> bool {
    const DENORMAL_OPERAND: u32 = 1 << 1;
    let take_flag = || {
        let mut status = 0u32;
        // SAFETY: this reads the floating-point status and clears one exception flag, leaving the modes alone.
        unsafe {
            std::arch::asm!("stmxcsr [{}]", in(reg) &mut status);
            std::arch::asm!("ldmxcsr [{}]", in(reg) &(status & !DENORMAL_OPERAND));
        }
        status & DENORMAL_OPERAND != 0
    };
    take_flag();
    work();
    take_flag()
}

#[cfg(target_arch = "x86_64")]
#[test]
fn minutes_of_silence_bring_no_denormals() {
    use std::hint::black_box;
    assert!(
        meets_denormals(|| _ = black_box(black_box(1e-40f32) * black_box(2.0))),
        "the trap itself must work"
    );
    for &detector in DetectorKind::VARIANTS {
        let mut rig = Rig::new(detector, 16_000, 512);
        rig.exchange.set_trigger(true);
        let voice = rig.play(&ring(|time| burst(time) + thump(time - 0.5)), at_distance(2.0), true);
        rig.render_until(2.0);
        rig.exchange.set_trigger(false);
        voice.samples().write(0, &vec![0; voice.samples().len_bytes()]).unwrap();
        rig.render_until(170.0);
        assert!(!meets_denormals(|| rig.render_until(180.0)), "{detector}");
    }
}
