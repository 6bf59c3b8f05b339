//! The engine, which joins the pad, the game's input and the haptics.

mod controls;
mod event;
mod frames;
mod report;
mod scripts;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use controls::Controls;
pub use event::{Event, FrameClock, Output};
use padfeel_haptics::detect::Tuning;
use padfeel_haptics::player::GuardConfig;
use padfeel_haptics::{Exchange, Player, PlayerConfig};
pub use report::{InputCounts, Report};
use scripts::Scripts;

use crate::bindings::Action;
use crate::game::Inspector;
use crate::head::{Head, HeadEvent};
use crate::input::{GameInput, Pressable};
use crate::menu::{Pointer, PointerEvent};
use crate::pad::{Button, PadInfo, Snapshot};
use crate::recording::Recorder;
use crate::{Profile, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Focus {
    /// No key is sent, but sound is felt: some games never have a window that we can see.
    NotYet,
    Held,
    /// The player has gone to another window, so the pad rests too.
    Lost,
    /// The engine has shut down.
    Ended,
}

/// Takes [`Event`]s and gives [`Output`]s.
///
/// Tell it what happens with [`handle`](Self::handle), call [`step`](Self::step) about every millisecond, and
/// after each call drain [`poll_output`](Self::poll_output). The audio thread reaches it through its
/// [`exchange`](Self::exchange).
#[derive(Debug)]
pub struct Engine {
    profile: Profile,
    settings: Settings,
    now: Duration,
    pad: Option<PadInfo>,
    battery_percent: Option<u8>,
    focus: Focus,
    cursor_captured: bool,
    mouse_fire: bool,
    firing: bool,
    /// The pad as its host last reported it. A script may stand in for it.
    real_pad: Snapshot,
    controls: Controls,
    /// Whether the game itself says when a menu is up, which outranks the cursor and the pad.
    game_reports_menu: bool,
    pointer: Pointer,
    head: Head,
    scripts: Scripts,
    inspector: Inspector,
    player: Player,
    exchange: Arc<Exchange>,
    outputs: VecDeque<Output>,
    counts: InputCounts,
    recorder: Option<Recorder>,
}

impl Engine {
    /// An engine with no pad and no focus. `settings` already include the profile's own.
    pub fn new(profile: Profile, settings: Settings) -> Self {
        let mut engine = Self {
            controls: Controls::new(&profile, &settings),
            pointer: Pointer::new(&profile.pointer),
            scripts: Scripts::default(),
            head: Head::default(),
            inspector: Inspector::default(),
            game_reports_menu: false,
            real_pad: Snapshot::default(),
            profile,
            settings,
            now: Duration::ZERO,
            pad: None,
            battery_percent: None,
            focus: Focus::NotYet,
            cursor_captured: false,
            mouse_fire: false,
            firing: false,
            player: Player::default(),
            exchange: Arc::default(),
            outputs: VecDeque::new(),
            counts: InputCounts::default(),
            recorder: None,
        };
        engine.configure_haptics();
        engine.configure_frames();
        engine
    }

    /// Like [`new`](Self::new), and records all that it is told: see [`take_recording`](Self::take_recording).
    pub fn recording(profile: Profile, settings: Settings) -> Self {
        Self { recorder: Some(Recorder::new(&profile, &settings)), ..Self::new(profile, settings) }
    }

    /// Takes the newest pulse from the audio thread, and lets time pass.
    pub fn step(&mut self, now: Duration) {
        self.handle(now, self.exchange.take_pulse(now).map_or(Event::Tick, Event::Pulse));
    }

    /// Takes one event. A time before the last one counts as that one.
    pub fn handle(&mut self, now: Duration, mut event: Event) {
        // Recordings keep whole microseconds, so the live run must see no more than that.
        let now = Duration::from_micros(now.as_micros() as u64).max(self.now);
        event.sanitise();
        let elapsed = now - std::mem::replace(&mut self.now, now);
        if let Some(recorder) = &mut self.recorder {
            recorder.note_event(elapsed, &event);
        }
        let first_output = self.outputs.len();

        let motion = self.controls.motion(elapsed, &self.settings).filter(|_| self.focus == Focus::Held);
        let keeps_focus = !matches!(event, Event::Focus(false) | Event::Shutdown);
        self.outputs.extend(motion.filter(|_| keeps_focus).map(Output::Input));
        if self.focus != Focus::Ended {
            self.pointer.handle_turn(self.controls.turned_rad());
            self.apply(event);
            self.choose_pad();
        }
        self.update_controls();
        self.update_fire();
        self.outputs.extend(self.player.poll(now).map(Output::Haptic));

        for output in self.outputs.range(first_output..) {
            self.counts.note(output);
            self.recorder.iter_mut().for_each(|recorder| recorder.note_output(output));
        }
    }

    /// The next thing for the host to do.
    pub fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    /// The recording's bytes since the last call, to be appended to its file.
    pub fn take_recording(&mut self) -> Vec<u8> {
        self.recorder.as_mut().map(Recorder::take).unwrap_or_default()
    }

    /// What the audio thread shares with the engine.
    pub fn exchange(&self) -> &Arc<Exchange> {
        &self.exchange
    }

    /// The haptics' pacing: its recent pulses, and when it next needs a step.
    pub fn player(&self) -> &Player {
        &self.player
    }

    /// The profile in force.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The pad that is read, and its newest state.
    pub fn pad(&self) -> Option<(&PadInfo, Snapshot)> {
        self.pad.as_ref().zip(self.controls.pad)
    }

    /// Whether the menu layer is in force.
    pub fn in_menu(&self) -> bool {
        self.controls.in_menu()
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::Tick => {}
            Event::PadConnected(info) => self.replace_pad(Some(info)),
            Event::PadDisconnected => self.replace_pad(None),
            Event::Pad(snapshot) => self.real_pad = snapshot,
            Event::Battery(percent) => self.battery_percent = percent,
            Event::Actuator(kind) => {
                self.pad.iter_mut().for_each(|pad| pad.actuator = kind);
                self.player.set_actuator(kind);
                self.configure_haptics();
            }
            Event::PulseFailed => self.player.note_failure(),
            Event::Focus(true) => self.set_focus(Focus::Held),
            Event::Focus(false) if self.focus == Focus::Held => self.set_focus(Focus::Lost),
            Event::WindowGone if self.focus == Focus::Lost => self.set_focus(Focus::NotYet),
            Event::Focus(false) | Event::WindowGone => {}
            Event::CursorCaptured(captured) => {
                let changed = std::mem::replace(&mut self.cursor_captured, captured) != captured;
                if changed && self.profile.menu_follows_cursor && !self.game_reports_menu {
                    self.controls.set_menu(!captured);
                }
            }
            Event::MouseFire(down) => self.mouse_fire = down,
            Event::Frame(clock, reading) => self.play_frame(clock, reading),
            Event::Pointer(event) => self.pointer.handle(event),
            Event::Head(event) => self.move_head(event),
            Event::Pulse(heard) => self.player.offer(heard.at, heard.pulse),
            Event::TestPulse => self.player.test_pulse(self.now),
            Event::Settings(settings) => {
                let old = std::mem::replace(&mut self.settings, *settings);
                if old.pad_to_keys != self.settings.pad_to_keys {
                    self.controls.rebind(&self.profile, &self.settings);
                }
                self.configure_haptics();
                self.configure_frames();
            }
            Event::Profile(profile) => {
                if profile.pointer != self.profile.pointer {
                    self.pointer = Pointer::new(&profile.pointer);
                }
                self.profile = *profile;
                self.inspector.restart();
                self.configure_frames();
                self.controls.rebind(&self.profile, &self.settings);
            }
            Event::Shutdown => {
                self.set_focus(Focus::Ended);
                self.controls.replace_pad(None);
            }
        }
    }

    fn replace_pad(&mut self, pad: Option<PadInfo>) {
        match &pad {
            Some(pad) => self.player.connect(self.now, pad.link, pad.actuator),
            None if self.pad.is_some() => self.player.disconnect(self.now),
            None => {}
        }
        if self.pad.is_some() {
            // A click ends on a later frame, and without a pad there may be none.
            self.pointer.handle(PointerEvent::Cancel);
        }
        self.controls.replace_pad(pad.is_some().then(Snapshot::default));
        (self.pad, self.battery_percent, self.real_pad) = (pad, None, Snapshot::default());
        self.configure_haptics();
    }

    fn set_focus(&mut self, focus: Focus) {
        self.focus = focus;
        if focus != Focus::Held {
            self.mouse_fire = false;
            self.controls.let_go();
        }
        self.configure_haptics();
    }

    fn configure_haptics(&mut self) {
        let settings = &self.settings;
        let millis = |millis: u32| Duration::from_millis(millis.into());
        let is_felt = settings.haptics && matches!(self.focus, Focus::NotYet | Focus::Held);
        self.player.configure(PlayerConfig {
            strength: if is_felt { settings.strength as f32 } else { 0.0 },
            pulse_length: millis(settings.pulse_ms),
            trigger_kick: settings.trigger_kick,
            guard: GuardConfig {
                enabled: settings.link_guard,
                min_interval: settings.min_interval_ms.map(millis),
                connect_grace: settings.connect_grace_ms.map(millis),
                link: settings.link.to_override(),
            },
        });
        if !is_felt {
            self.player.stop(self.now);
        }
        let tuning = Tuning { sensitivity: settings.sensitivity as f32, voice_onsets: settings.voice_onsets };
        self.exchange.set_tuning(tuning);
        self.exchange.set_detector(settings.detector);
        self.exchange.set_self_gain_db(settings.self_gain_db as f32);
        self.exchange.set_actuator_delay(settings.lead_ms.map_or(self.player.actuator_delay(), millis));
    }

    fn update_controls(&mut self) {
        for action in self.controls.follow(self.now, self.focus == Focus::Held, &self.settings) {
            match action {
                Action::Wheel(notches) => self.outputs.push_back(Output::Input(GameInput::Wheel(notches))),
                Action::Recentre => self.move_head(HeadEvent::Recentre),
                Action::MenuToggle | Action::MenuOn | Action::MenuOff if self.game_reports_menu => {}
                Action::MenuToggle => self.controls.set_menu(!self.in_menu()),
                Action::MenuOn => self.controls.set_menu(true),
                Action::MenuOff => self.controls.set_menu(false),
                _ => {}
            }
        }
        let focused = self.focus == Focus::Held;
        self.pointer.set_enabled(focused && self.in_menu());
        self.pointer.handle_pad(&self.controls.pad.unwrap_or_default());
        let click = self.pointer.is_pressed().then_some(Pressable::MouseButton(0));
        let also = self.scripts.keys().map(Pressable::Key).filter(|_| focused).chain(click);
        self.controls.send_changes(also, |input| self.outputs.push_back(Output::Input(input)));
    }

    /// The fire window opens at the very pull that fires, whichever way that reaches the game.
    fn update_fire(&mut self) {
        let in_play = !self.in_menu();
        let fires = |control| {
            in_play && self.profile.fire.contains(&control) && self.controls.is_freshly_down(control)
        };
        let by_pad = self.profile.fire.iter().any(|&control| fires(control));
        let by_mouse = self.mouse_fire || self.controls.is_pressing(Pressable::MouseButton(0));
        self.player
            .set_fire_triggers([Button::LeftTrigger, Button::RightTrigger].map(|side| fires(side.into())));
        let firing = by_pad || in_play && by_mouse;
        if std::mem::replace(&mut self.firing, firing) != firing {
            self.exchange.set_trigger(firing);
        }
    }
}
