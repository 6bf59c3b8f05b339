//! Faults of padfeel's own, and an exit without `padfeel_destroy`. Each needs more than the public functions.
#![expect(clippy::undocumented_unsafe_blocks, reason = "every pointer here is null or to a local")]

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::{env, fs, process, ptr};

use crate::PadfeelStatus::*;
use crate::handles::with_hearing;
use crate::*;

const SPACE: usize = 0x39;

fn output<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> PadfeelStatus) -> T {
    let mut value = MaybeUninit::uninit();
    assert_eq!(call(Some(&mut value)), PadfeelOk);
    unsafe { value.assume_init() }
}

fn options(settings: &CStr) -> PadfeelOptions {
    PadfeelOptions { profile: c"fps".as_ptr(), settings_file: c"none".as_ptr(), settings: settings.as_ptr() }
}

fn stepped() -> PadfeelPort {
    output(|port| unsafe { padfeel_create_stepped(Some(&options(c"")), port) })
}

/// Puts a panic deep inside whichever call warns of this word.
struct PanicAt(&'static str);

impl log::Log for PanicAt {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        assert!(!record.args().to_string().contains(self.0), "provoked by a test");
    }

    fn flush(&self) {}
}

#[test]
fn a_panic_in_any_call_is_a_status_that_leaves_no_key_down_and_no_motor_running() {
    log::set_logger(&PanicAt("sideways")).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let port = stepped();
    let jump = PadfeelPad { buttons: PadfeelButton::A as u32, ..PadfeelPad::default() };
    let play = |now_us| {
        let statuses =
            [padfeel_pad_update(port, Some(&jump)), padfeel_test_pulse(port), padfeel_step(port, now_us)];
        assert_eq!(statuses, [PadfeelOk; 3]);
        (
            output(|input| padfeel_read_input(port, input)).keys[SPACE],
            output(|out| padfeel_next_haptic(port, out)),
        )
    };
    unsafe { padfeel_pad_connect(port, ptr::null(), false, false) };
    assert!(matches!(play(0), (true, PadfeelHaptic { low: 0.1.., .. })));

    let status = unsafe { padfeel_set_setting(port, c"simulated_head".as_ptr(), c"sideways".as_ptr()) };
    assert_eq!(status, PadfeelInternalError);
    assert_eq!(unsafe { CStr::from_ptr(padfeel_last_error()) }, c"padfeel has met an internal error");
    assert_eq!(play(1000), (false, PadfeelHaptic::default()));
    assert_eq!(padfeel_next_haptic(port, Some(&mut MaybeUninit::uninit())), PadfeelEmpty);
    assert_eq!(padfeel_send_key(port, SPACE as u8, true), PadfeelOk);
    assert!(output(|input| padfeel_read_input(port, input)).keys[SPACE]);

    // On the audio thread it ends that handle alone, whose room can be used again.
    let port = stepped();
    for _ in 0..2 {
        let (mixer, mut out) = (output(|mixer| padfeel_mixer_create(port, 48_000, mixer)), [1.0; 2]);
        assert_eq!(unsafe { padfeel_mixer_render(mixer, [1.0; 2].as_mut_ptr(), 1) }, PadfeelOk);
        assert_eq!(with_hearing(mixer, |_| panic!("provoked by a test")), PadfeelInternalError);
        assert_eq!(unsafe { padfeel_mixer_render(mixer, out.as_mut_ptr(), 1) }, PadfeelInternalError);
        assert_eq!((out, padfeel_audio_destroy(mixer)), ([0.0; 2], PadfeelOk));
    }
}

#[cfg(unix)]
#[test]
fn exit_stops_a_port_that_was_not_destroyed() {
    if env::var_os("IS_THE_PORT").is_some() {
        let port =
            output(|port| unsafe { padfeel_start(Some(&options(c"probe_input_file = 'none'")), port) });
        padfeel_frame(port, None);
        process::exit(0);
    }
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.json");
    let child = process::Command::new(env::current_exe().unwrap())
        .arg("exit_stops_a_port")
        .env("IS_THE_PORT", "1")
        .env("PADFEEL_REPORT", &report)
        .output();
    assert!(child.unwrap().status.success());
    // The last report is written once the motors have stopped.
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&fs::read(report).unwrap()).unwrap()["frames"], 1);
}
