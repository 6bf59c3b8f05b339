//! Long random play with unplugs, swaps, stalls, clock jumps, late sound, focus changes and reloads.
//!
//! `SIMULATED_HOURS` sets its length. The clock jumps from one deadline to the next, so an hour takes milliseconds.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::time::Duration;

use padfeel_core::input::{GameInput, Pressable};
use padfeel_core::pad::PadInfo;
use padfeel_core::{Engine, Event, Output, Settings};
use padfeel_haptics::{ActuatorKind, HapticCommand, Link, MAX_PULSE_AGE, PulseKind};

use crate::random_play::RandomPlay;

const HOURS_PER_SEED: u64 = 10;
/// The longest body, after the longest attack, with the slowest link's gap to spare.
const LONGEST_RUMBLE: Duration = Duration::from_millis(1500);

thread_local! {
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: Both calls go to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: The caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: The caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The game and the pad, as the engine's outputs leave them.
#[derive(Default)]
struct World {
    now: Duration,
    focused: bool,
    pad: Option<PadInfo>,
    held: Vec<Pressable>,
    motors_run: bool,
    last_write: Option<Duration>,
    last_pulse: Option<Duration>,
    /// Until when something that was heard may still start to play.
    fresh_until: Duration,
    pulses_played: u64,
}

impl World {
    fn note(&mut self, event: &Event) {
        match event {
            Event::Focus(focused) => self.focused = *focused,
            Event::PadConnected(pad) => self.replace_pad(Some(pad.clone())),
            Event::PadDisconnected => self.replace_pad(None),
            Event::TestPulse => self.fresh_until = self.fresh_until.max(self.now + MAX_PULSE_AGE),
            Event::Pulse(heard) => {
                let body_s = if heard.pulse.kind == PulseKind::Blast { heard.pulse.body_s } else { 0.0 };
                self.fresh_until =
                    self.fresh_until.max(heard.at + MAX_PULSE_AGE.max(Duration::from_secs_f32(body_s)));
            }
            _ => {}
        }
    }

    fn replace_pad(&mut self, pad: Option<PadInfo>) {
        (self.pad, self.motors_run, self.last_write, self.last_pulse) = (pad, false, None, None);
    }

    fn take_outputs(&mut self, engine: &mut Engine) {
        while let Some(output) = engine.poll_output() {
            match output {
                Output::Input(GameInput::Key { key, down }) => self.press(Pressable::Key(key), down),
                Output::Input(GameInput::MouseButton { button, down }) => {
                    self.press(Pressable::MouseButton(button), down)
                }
                Output::Input(GameInput::Gamepad(_)) => {}
                Output::Input(input) => assert!(self.focused, "{input:?} went to another window"),
                Output::Haptic(command) => self.write(command),
            }
        }
        assert!(self.held.is_empty() || self.focused && self.pad.is_some(), "{:?} stuck", self.held);
        let played = engine.player().stats(self.now).pulses_played;
        assert!(played <= self.pulses_played || self.now <= self.fresh_until, "a stale pulse played");
        self.pulses_played = played;
    }

    fn press(&mut self, pressable: Pressable, down: bool) {
        assert_ne!(
            self.held.contains(&pressable),
            down,
            "presses and releases of {pressable:?} must alternate"
        );
        assert!(self.focused || !down, "{pressable:?} went to another window");
        self.held.retain(|&held| held != pressable);
        self.held.extend(down.then_some(pressable));
    }

    fn write(&mut self, command: HapticCommand) {
        let pad = self.pad.as_ref().expect("a write with no pad");
        let (last, least_ms) = match (pad.link, pad.actuator) {
            (Link::Wireless, ActuatorKind::Motors) => (self.last_write, 50),
            (Link::Wireless, ActuatorKind::CoreHaptics) if !command.is_silent() => (self.last_pulse, 250),
            _ => (None, 0),
        };
        assert!(
            last.is_none_or(|last| self.now - last >= Duration::from_millis(least_ms)),
            "the link was flooded"
        );
        self.last_write = Some(self.now);
        self.last_pulse = if command.is_silent() { self.last_pulse } else { Some(self.now) };
        self.motors_run = matches!(command, HapticCommand::Motors(_)) && !command.is_silent();
    }

    /// Makes the steps that the engine asks for, up to `end`.
    fn run_until(&mut self, engine: &mut Engine, end: Duration) {
        let mut steps = 0;
        while let Some(due) = engine.player().next_poll().filter(|&due| due < end) {
            self.now = due.max(self.now) + Duration::from_micros(1);
            engine.step(self.now);
            self.take_outputs(engine);
            steps += 1;
            assert!(
                steps < 200,
                "the engine keeps asking for steps at {:?}: {:?}",
                self.now,
                engine.player()
            );
        }
        assert!(!self.motors_run || end < self.fresh_until + LONGEST_RUMBLE, "the motors were left running");
    }
}

fn simulate(seed: u64) {
    let mut play = RandomPlay::new(seed);
    let mut engine = Engine::new(play.profile(), Settings::default());
    let mut world = World::default();
    let bytes_at_start = LIVE_BYTES.get();
    while world.now.as_secs() < HOURS_PER_SEED * 3600 {
        let next = world.now + play.pause();
        if !play.stalls() {
            world.run_until(&mut engine, next);
        }
        world.now = world.now.max(next);
        let event = play.event(world.now);
        world.note(&event);
        engine.handle(world.now, event);
        world.take_outputs(&mut engine);
        assert!(LIVE_BYTES.get() - bytes_at_start < 64 * 1024, "memory grows");
    }
    engine.handle(world.now, Event::Shutdown);
    world.take_outputs(&mut engine);
    world.run_until(&mut engine, world.now + Duration::from_millis(60));
    assert!(world.held.is_empty() && !world.motors_run, "something outlived the engine");
    let report = engine.report();
    assert!(
        report.input.presses > 100 && report.link.pulses_played > 1000,
        "too little happened: {report:?}"
    );
}

#[test]
fn keys_motors_pacing_and_memory_hold_through_random_play() {
    let hours = std::env::var("SIMULATED_HOURS").map_or(100, |hours| hours.parse().unwrap());
    for seed in 0..hours / HOURS_PER_SEED {
        println!("seed {seed}");
        simulate(seed);
    }
}
