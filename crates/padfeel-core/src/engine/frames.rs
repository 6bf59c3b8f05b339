//! What the engine does once a game frame: game memory, the menu pointer and scripts. Also the head.

use std::time::Duration;

use super::{Engine, Event, Focus, FrameClock, Output};
use crate::game::{Context, Executable, Inputs, Reading, Recognition};
use crate::head::{HeadEvent, Pose};
use crate::input::{GameInput, Pressable};
use crate::memory::Memory;
use crate::menu::{PointerEvent, PointerSources};
use crate::pad::PadInfo;
use crate::script::Measurement;

/// Longer than one frame of a game that polls at 20 Hz.
const TIMER_PRESS_FRAMES: u32 = 4;
/// A script's first frames wait this long for the game's window, so that they are not lost while it loads.
const WAIT_FOR_FOCUS: Duration = Duration::from_secs(10);

impl Engine {
    /// Runs one game frame. Call it just before the game reads its input, with its memory where that is at hand.
    ///
    /// The memory is left alone until [`attach`](Self::attach) has been given an executable that the profile knows.
    pub fn frame(&mut self, now: Duration, clock: FrameClock, memory: Option<&mut dyn Memory>) {
        let reading = memory.filter(|_| self.focus != Focus::Ended).map(|memory| {
            let probes = self.scripts.cursor_tasks(&self.settings).filter(|_| self.focus == Focus::Held);
            let inputs = Inputs { frame: self.scripts.frame + 1, ..self.inputs() };
            self.inspector.frame(
                &Context { profile: &self.profile, settings: &self.settings, inputs },
                memory,
                probes,
            )
        });
        self.handle(now, Event::Frame(clock, reading.unwrap_or_default()));
    }

    /// Says which executable runs in the memory that later calls pass, or that none does.
    pub fn attach(&mut self, executable: Option<Executable>) {
        self.inspector.attach(executable);
    }

    /// Whether the profile names an executable and none has been judged against it, as after a reload.
    pub fn wants_executable(&self) -> bool {
        self.profile.executable.is_given() && self.inspector.recognition(&self.profile.executable).is_none()
    }

    /// Runs the profile's watches and writes for a code address that the game has just reached.
    pub fn trace_point(&mut self, address: u64, memory: &mut dyn Memory) {
        let context = Context { profile: &self.profile, settings: &self.settings, inputs: self.inputs() };
        self.inspector.trace_point(&context, memory, address);
    }

    /// Whether frames have anything to do. A host whose frames come from a timer can rest while they do not.
    pub fn wants_frames(&self) -> bool {
        if self.scripts.counts_frames(&self.settings) {
            return self.focus != Focus::NotYet || self.now >= WAIT_FOR_FOCUS;
        }
        self.inspector.recognition(&self.profile.executable) > Some(Recognition::Unknown)
            || self.game_reports_menu
            || self.in_menu() && self.pad.is_some()
    }

    /// Whether a probe has reached its frame or time limit or, with no frame limit, has measured the cursor.
    /// The host then closes the game.
    pub fn probe_has_ended(&self) -> bool {
        self.scripts.has_ended(self.now, &self.settings)
            || self.settings.probe_frames.is_none() && self.cursor_measurement().is_some()
    }

    /// What the cursor probes found, once they have finished.
    pub fn cursor_measurement(&self) -> Option<&Measurement> {
        self.inspector.measurement()
    }

    pub(super) fn configure_frames(&mut self) {
        let settings = &self.settings;
        self.pointer.sources = PointerSources {
            head: settings.head_pointer,
            gyro: settings.gyro_pointer,
            touchpad: settings.touchpad_pointer,
        };
        self.scripts.load(&self.profile, settings);
        self.head.simulated = settings.simulated_head.as_deref().and_then(|text| {
            let pose = Pose::simulated(text);
            pose.is_none().then(|| {
                log::warn!("the simulated head {text:?} is ignored: it takes `yaw,pitch` in degrees")
            });
            pose
        });
        self.exchange.set_head_yaw(self.head.angles().yaw);
    }

    pub(super) fn play_frame(&mut self, clock: FrameClock, reading: Reading) {
        self.game_reports_menu = reading.menu.is_some();
        if let Some(in_menu) = reading.menu {
            self.controls.set_menu(in_menu);
        }
        self.pointer.set_enabled(self.focus == Focus::Held && self.in_menu());
        let (look, pointing) = self.scripts.advance(self.now, &self.settings, reading.cursor);
        pointing.into_iter().for_each(|event| self.pointer.handle(event));
        let press_frames = if clock == FrameClock::Game { 1 } else { TIMER_PRESS_FRAMES };
        let steering = self.pointer.frame(&self.head, reading.cursor, press_frames);
        let [dx, dy] =
            [0, 1].map(|axis| (look[axis] + steering[axis]).saturating_add(reading.probe_counts[axis]));
        if self.focus == Focus::Held && (dx, dy) != (0, 0) {
            self.outputs.push_back(Output::Input(GameInput::MouseMove { dx, dy }));
        }
    }

    pub(super) fn move_head(&mut self, event: HeadEvent) {
        self.head.handle(event);
        self.exchange.set_head_yaw(self.head.angles().yaw);
        if event == HeadEvent::Lost {
            self.pointer.handle(PointerEvent::Cancel);
        }
    }

    /// A script's pad stands in for the real one, and is connected even when there is none.
    pub(super) fn choose_pad(&mut self) {
        let scripted = self.scripts.pad(self.now, &self.settings);
        if scripted.is_some() && self.pad.is_none() && self.focus != Focus::Ended {
            self.replace_pad(Some(PadInfo::virtual_pad("Script")));
        }
        self.controls.pad = self.controls.pad.and(scripted.or(Some(self.real_pad)));
    }

    fn inputs(&self) -> Inputs {
        let mut inputs = Inputs { frame: self.scripts.frame, pad: self.controls.pad, ..Inputs::default() };
        for held in self.controls.held() {
            match *held {
                Pressable::Key(key) => inputs.keys.push(key),
                Pressable::MouseButton(button) => inputs.mouse_buttons |= 1 << button,
            }
        }
        inputs
    }
}
