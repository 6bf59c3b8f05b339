//! An engine on a simulated clock, worked by short scripts.

use std::time::Duration;

use padfeel_core::bindings::Action;
use padfeel_core::input::{GameInput, Pressable};
use padfeel_core::pad::{Button, PadInfo, Snapshot};
use padfeel_core::settings::Overrides;
use padfeel_core::{Engine, Event, Output, Profile, Settings};

pub struct Rig {
    pub engine: Engine,
    pub now: Duration,
    pub pad: Snapshot,
    pub outputs: Vec<(Duration, Output)>,
}

impl Rig {
    /// A focused game with a wired pad. `profile` is a bundled name or TOML.
    pub fn new(profile: &str, settings: &[(&str, &str)]) -> Self {
        let profile = Profile::bundled(profile).unwrap_or_else(|_| Profile::parse("test", profile).unwrap());
        let mut overrides = Overrides::default();
        settings.iter().for_each(|(key, value)| overrides.set(key, value).unwrap());
        let settings = Settings::default().with(&profile.settings).with(&overrides);
        let engine = Engine::new(profile, settings);
        let mut rig = Self { engine, now: Duration::ZERO, pad: Snapshot::default(), outputs: Vec::new() };
        rig.send(Event::Focus(true));
        rig.send(Event::PadConnected(PadInfo::virtual_pad("test")));
        rig
    }

    pub fn send(&mut self, event: Event) {
        self.engine.handle(self.now, event);
        self.collect();
    }

    pub fn change_pad(&mut self, change: impl FnOnce(&mut Snapshot)) {
        change(&mut self.pad);
        self.send(Event::Pad(self.pad));
    }

    pub fn wait_in_steps(&mut self, seconds: f64, steps_per_s: f64) {
        let (start, steps) = (self.now, (seconds * steps_per_s).round() as u32);
        for step in 1..=steps {
            self.now = start + Duration::from_secs_f64(seconds * f64::from(step) / f64::from(steps));
            self.engine.step(self.now);
            self.collect();
        }
    }

    pub fn wait(&mut self, seconds: f64) {
        self.wait_in_steps(seconds, 1000.0);
    }

    /// Plays words such as `+a 100 -a` (press, milliseconds, release), and gives the keys in the same form.
    pub fn play(&mut self, script: &str) -> String {
        for word in script.split_whitespace() {
            match (word.parse::<u32>().ok().filter(|_| !word.starts_with('+')), word.split_at(1)) {
                (Some(millis), _) => self.wait(f64::from(millis) / 1000.0),
                (None, (sign, name)) => {
                    self.change_pad(|pad| pad.buttons.set(name.parse::<Button>().unwrap(), sign == "+"));
                }
            }
        }
        self.take_keys()
    }

    pub fn take_keys(&mut self) -> String {
        let edge = |down, pressable| format!("{}{}", if down { "+" } else { "-" }, Action::Press(pressable));
        self.take(|output| match output {
            Output::Input(GameInput::Key { key, down }) => Some(edge(down, Pressable::Key(key))),
            Output::Input(GameInput::MouseButton { button, down }) => {
                Some(edge(down, Pressable::MouseButton(button)))
            }
            Output::Input(GameInput::Wheel(notches)) => Some(Action::Wheel(notches).to_string()),
            _ => None,
        })
        .join(" ")
    }

    pub fn take_motion(&mut self) -> [i32; 2] {
        let moves = self.take(|output| match output {
            Output::Input(GameInput::MouseMove { dx, dy }) => Some([dx, dy]),
            _ => None,
        });
        [0, 1].map(|axis| moves.iter().map(|counts| counts[axis]).sum())
    }

    /// The virtual gamepad's newest state.
    pub fn gamepad(&self) -> Option<Snapshot> {
        self.outputs.iter().rev().find_map(|(_, output)| match output {
            Output::Input(GameInput::Gamepad(pad)) => Some(*pad),
            _ => None,
        })?
    }

    /// Removes and returns the outputs that `pick` takes.
    pub fn take<T>(&mut self, pick: impl Fn(Output) -> Option<T>) -> Vec<T> {
        let picked = self.outputs.extract_if(.., |(_, output)| pick(*output).is_some());
        picked.filter_map(|(_, output)| pick(output)).collect()
    }

    fn collect(&mut self) {
        self.outputs
            .extend(std::iter::from_fn(|| self.engine.poll_output()).map(|output| (self.now, output)));
    }
}
