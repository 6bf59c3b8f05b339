//! The haptic engine's life, with faults injected.

use std::sync::{Arc, Mutex};

use padfeel_haptics::lifecycle::{Driver, Failure, Lifecycle, Signals, Status};
use padfeel_haptics::{HapticCommand, PlayerStats, Pulse};

const PULSE: HapticCommand = HapticCommand::Pulse { pulse: Pulse::TEST, hold_s: 0.0, triggers: [0.0; 2] };

#[derive(Default)]
struct Device {
    calls: Vec<&'static str>,
    fault: Option<(&'static str, Failure)>,
    reset_during_start: bool,
    /// Of every engine so far.
    signals: Vec<Signals>,
}

#[derive(Clone, Default)]
struct Pad(Arc<Mutex<Device>>);

struct Engine(Pad, Signals);

impl Pad {
    fn call(&self, name: &'static str) -> Result<(), Failure> {
        let mut device = self.0.lock().unwrap();
        device.calls.push(name);
        device.fault.take_if(|(call, _)| *call == name).map_or(Ok(()), |(_, failure)| Err(failure))
    }

    fn fail_next(&self, call: &'static str, failure: Failure) {
        self.0.lock().unwrap().fault = Some((call, failure));
    }

    /// The calls since the last look.
    fn calls(&self) -> String {
        std::mem::take(&mut self.0.lock().unwrap().calls).join(" ")
    }

    fn signals(&self, engine: usize) -> Signals {
        self.0.lock().unwrap().signals[engine].clone()
    }
}

impl Driver for Pad {
    type Engine = Engine;

    fn name(&self) -> String {
        "Pad".into()
    }

    fn open(&mut self, signals: Signals) -> Result<Engine, Failure> {
        self.0.lock().unwrap().signals.push(signals.clone());
        self.call("open").map(|()| Engine(self.clone(), signals))
    }

    fn start(&mut self, engine: &mut Engine) -> Result<(), Failure> {
        if std::mem::take(&mut self.0.lock().unwrap().reset_during_start) {
            engine.1.reset();
        }
        self.call("start")
    }

    fn play(&mut self, _: &mut Engine, command: &HapticCommand) -> Result<(), Failure> {
        self.call(if command.is_silent() { "silence" } else { "play" })
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.1.stopped("released");
        self.0.call("release").unwrap();
    }
}

fn attached() -> (Lifecycle<Pad>, Pad, Status) {
    let (pad, status) = (Pad::default(), Status::default());
    let mut lifecycle = Lifecycle::new(status.clone());
    lifecycle.attach(pad.clone());
    (lifecycle, pad, status)
}

#[test]
fn the_engine_starts_once_on_the_first_pulse() {
    let (mut lifecycle, pad, status) = attached();
    assert!(lifecycle.play(&HapticCommand::Stop));
    assert_eq!((pad.calls().as_str(), status.stats().state.as_str()), ("", "not started"));
    assert!(lifecycle.play(&PULSE) && lifecycle.play(&PULSE));
    assert_eq!(
        (pad.calls().as_str(), status.stats().state.as_str()),
        ("open start play play", "ready (Pad)")
    );
}

#[test]
fn a_stopped_or_reset_engine_restarts_on_the_next_pulse() {
    let (mut lifecycle, pad, status) = attached();
    lifecycle.play(&PULSE);
    pad.signals(0).stopped("idle");
    assert_eq!(status.stats().state, "engine stopped (idle); awaiting pulse");
    lifecycle.play(&PULSE);
    pad.signals(0).reset();
    assert_eq!(status.stats().state, "engine reset; awaiting pulse");
    lifecycle.play(&PULSE);
    assert_eq!(pad.calls(), "open start play start play start play");
    assert_eq!((status.stats().stops, status.stats().resets), (1, 1));
}

#[test]
fn a_reset_during_the_start_is_not_lost() {
    let (mut lifecycle, pad, _) = attached();
    pad.0.lock().unwrap().reset_during_start = true;
    (0..3).for_each(|_| assert!(lifecycle.play(&PULSE)));
    assert_eq!(pad.calls(), "open start play start play play");
}

#[test]
fn the_pulse_after_any_failure_plays() {
    let start = Failure::Start("busy".into());
    for (call, failure, state, failures, calls) in [
        ("open", Failure::NoHaptics, "Pad has no haptics", 0, "open open start play"),
        ("open", Failure::NoEngine, "no haptic engine for this pad", 1, "open open start play"),
        ("start", start, "engine start failed: busy", 1, "open start release open start play"),
        ("play", Failure::Pattern, "pattern build failed", 1, "open start play play"),
        (
            "play",
            Failure::Play,
            "play failed; retrying next pulse",
            1,
            "open start play release open start play",
        ),
    ] {
        let (mut lifecycle, pad, status) = attached();
        pad.fail_next(call, failure);
        assert!(!lifecycle.play(&PULSE));
        assert_eq!(status.stats().state, state);
        assert!(lifecycle.play(&PULSE));
        let stats = status.stats();
        assert_eq!((pad.calls().as_str(), stats.failures, stats.writes_accepted), (calls, failures, 1));
    }
}

#[test]
fn late_signals_from_a_replaced_engine_are_ignored() {
    let (mut lifecycle, pad, status) = attached();
    pad.fail_next("play", Failure::Play);
    lifecycle.play(&PULSE);
    lifecycle.play(&PULSE);
    let before = status.stats();
    pad.signals(0).reset();
    pad.signals(0).stopped("late");
    assert_eq!(status.stats(), before);
    pad.calls();
    lifecycle.play(&PULSE);
    assert_eq!(pad.calls(), "play");
}

#[test]
fn a_motor_is_still_stopped_after_a_failed_write() {
    let (mut lifecycle, pad, _) = attached();
    lifecycle.play(&PULSE);
    pad.fail_next("silence", Failure::Play);
    assert!(!lifecycle.play(&HapticCommand::Stop) && lifecycle.is_shaking());
    assert!(lifecycle.play(&HapticCommand::Stop) && !lifecycle.is_shaking());
    assert_eq!(pad.calls(), "open start play silence release open start silence");
}

#[test]
fn a_disconnect_or_another_pad_releases_the_engine_at_once() {
    let (mut lifecycle, pad, status) = attached();
    lifecycle.play(&PULSE);
    let other = Pad::default();
    lifecycle.attach(other.clone());
    lifecycle.play(&PULSE);
    lifecycle.detach();
    assert_eq!([pad.calls(), other.calls()], ["open start play silence release"; 2]);
    assert_eq!(status.stats().state, "released: controller disconnected");
    assert!(!lifecycle.play(&PULSE));
    assert_eq!(status.stats().state, "no controller");
}

#[test]
fn two_hundred_callers_share_one_engine_and_each_keeps_its_own_copy_of_the_state() {
    let (lifecycle, pad, status) = attached();
    let (lifecycle, before) = (Mutex::new(lifecycle), status.stats());
    std::thread::scope(|scope| {
        for _ in 0..200 {
            scope.spawn(|| {
                assert!(lifecycle.lock().unwrap().play(&PULSE));
                assert_eq!(status.stats().state, "ready (Pad)");
            });
        }
    });
    assert_eq!(pad.calls(), format!("open start{}", " play".repeat(200)));
    assert_eq!((before.state.as_str(), status.stats().writes_accepted), ("not started", 200));
}

#[test]
fn the_state_text_says_why_the_player_holds_everything_back() {
    let stats = Status::default().stats();
    let suspended = PlayerStats { suspension_left_s: 1.0, ..PlayerStats::default() };
    assert_eq!(stats.state_text(&PlayerStats::default(), 1.0), "not started");
    assert_eq!(stats.state_text(&suspended, 1.0), "suspended after controller drops");
    assert_eq!(stats.state_text(&suspended, 0.0), "disabled");
}
