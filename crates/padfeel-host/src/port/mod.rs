//! padfeel inside a port or an emulator, which hands over its sound and reads its input.
//!
//! Haptics alone take an [`Audio`] in the audio callback:
//!
//! ```no_run
//! use padfeel_host::port::{Port, PortOptions};
//!
//! let port = Port::start(PortOptions::default())?;
//! let mut audio = port.audio(48_000, 0)?;
//! let audio_callback = move |mix: &mut [[f32; 2]]| {
//!     // The port mixes its sound, and then:
//!     audio.listen(mix);
//! };
//! # Ok::<(), padfeel_host::port::PortError>(())
//! ```
//!
//! A port that has its own pads and clock [steps](Port::stepped) padfeel instead, and no thread is started:
//!
//! ```
//! use std::time::Duration;
//!
//! use padfeel_host::port::{Button, Event, Key, PadInfo, Port, PortOptions, Snapshot};
//!
//! let port = Port::stepped(PortOptions { profile: Some("fps".into()), ..PortOptions::default() })?;
//! port.send(Event::PadConnected(PadInfo::virtual_pad("the port's pad")));
//! port.send(Event::Pad(Snapshot { buttons: [Button::A].into_iter().collect(), ..Snapshot::default() }));
//! port.send(Event::TestPulse);
//! port.step(Duration::from_millis(16));
//!
//! assert!(port.read_input().is_down(Key::from_name("space").unwrap()));
//! assert!(port.next_haptic().is_some());
//! # Ok::<(), padfeel_host::port::PortError>(())
//! ```

mod audio;
mod guest;
mod input;
mod stepper;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use padfeel_core::Engine;
pub use padfeel_core::Event;
pub use padfeel_core::dinput::{BLOCK_BYTES, Code, KeyMessage, MAX_ARGUMENTS, Method};
use padfeel_core::engine::FrameClock;
pub use padfeel_core::game::Recognition;
use padfeel_core::game::{Executable, Reading};
pub use padfeel_core::input::{GameInput, Key};
pub use padfeel_core::memory::{BadAddress, FlatMemory, Memory, PointerWidth};
pub use padfeel_core::pad::{Button, Buttons, PadInfo, Snapshot};
pub use padfeel_core::settings::Overrides;
use padfeel_core::settings::Setting;
pub use padfeel_core::{head, menu};
pub use padfeel_haptics::detect::VoiceTap;
pub use padfeel_haptics::{ActuatorKind, Frame, HapticCommand, Link, mixer};
use serde_json::{Value, json};

use crate::{Config, Handle, Session, SessionOptions, StartError};
pub use audio::Audio;
pub use guest::Guest;
use input::Inputs;
pub use input::{InputState, MOUSE_BUTTONS};
use stepper::Stepper;

/// How to make a [`Port`]. The default is haptics alone, with the pad passed through as a pad.
#[derive(Clone, Debug, Default)]
pub struct PortOptions {
    /// A profile's name or file. Without one, the player's `profile` setting decides.
    pub profile: Option<String>,
    /// The player's settings, in place of padfeel's own `settings.toml`. The file need not exist.
    pub settings_file: Option<PathBuf>,
    /// Settings that win over that file and the environment.
    pub settings: Overrides,
}

impl From<PortOptions> for SessionOptions {
    fn from(PortOptions { profile, settings_file, settings }: PortOptions) -> Self {
        Self { profile, settings_file, settings, ..Self::default() }
    }
}

/// Why a [`Port`] refused something.
#[derive(Debug, thiserror::Error)]
pub enum PortError {
    /// The profile cannot be used, or the threads cannot be started.
    #[error(transparent)]
    Start(#[from] StartError),
    /// A rate or a count of voices is out of range.
    #[error(transparent)]
    Audio(#[from] mixer::MixerError),
    /// There is no such setting, or it takes no such value.
    #[error("{0}")]
    Setting(String),
}

/// One game's padfeel. Any thread may call any method; only [`Audio`] is fit for the audio thread.
///
/// Dropping it stops the motors of padfeel's own pads.
pub struct Port {
    runner: Runner,
    inputs: Arc<Inputs>,
    host_marks_frames: AtomicBool,
}

enum Runner {
    Threads(Session),
    Steps(Box<Stepper>),
}

impl Port {
    /// Starts padfeel's threads, which find the pads, read them and shake them.
    pub fn start(options: PortOptions) -> Result<Self, PortError> {
        let inputs = Arc::<Inputs>::default();
        let (fed, counted, configured) = (Arc::clone(&inputs), Arc::clone(&inputs), Arc::clone(&inputs));
        let sink = move |now, inputs: &[GameInput]| inputs.iter().for_each(|input| fed.take_pads(now, input));
        let session = Session::start(SessionOptions { sink: Some(Box::new(sink)), ..options.into() })?;
        session.add_report_fields(move || json!(counted.direct_input.counters()));
        session.add_settings_observer(move |config| {
            configured.direct_input.set_poll_ok(config.settings().poll_ok)
        });
        Ok(Self::new(Runner::Threads(session), inputs))
    }

    /// Starts no thread, opens no device and writes no file. The host [sends](Self::send) its pad's news, calls
    /// [`step`](Self::step), and plays each [`next_haptic`](Self::next_haptic) itself.
    pub fn stepped(options: PortOptions) -> Result<Self, PortError> {
        let config = Config::load(&options.into()).map_err(StartError::from)?;
        let inputs = Arc::<Inputs>::default();
        Ok(Self::new(Runner::Steps(Box::new(Stepper::new(config, Arc::clone(&inputs)))), inputs))
    }

    fn new(runner: Runner, inputs: Arc<Inputs>) -> Self {
        let port = Self { runner, inputs, host_marks_frames: false.into() };
        port.send(Event::Focus(true));
        port
    }

    /// The session behind a port that was [started](Self::start).
    pub fn session(&self) -> Option<&Handle> {
        match &self.runner {
            Runner::Threads(session) => Some(session),
            Runner::Steps(_) => None,
        }
    }

    /// Moves a stepped port's clock to `now`, which may count from any moment, and paces the pulses heard since
    /// the last step. A pulse that waits over 100 ms for its step is dropped. A started port ignores this.
    pub fn step(&self, now: Duration) {
        if let Runner::Steps(stepper) = &self.runner {
            stepper.step(now);
        }
    }

    /// The next write to a stepped port's pad, if one is due.
    pub fn next_haptic(&self) -> Option<HapticCommand> {
        match &self.runner {
            Runner::Threads(_) => None,
            Runner::Steps(stepper) => stepper.next_haptic(),
        }
    }

    /// Tells padfeel of focus, fire, the head, a pinch, a test pulse, or a stepped port's pad.
    pub fn send(&self, event: Event) {
        match &self.runner {
            Runner::Threads(session) => session.send(event),
            Runner::Steps(stepper) => stepper.with_engine(|engine, now| engine.handle(now, event)),
        }
    }

    /// Merges the real keyboard or mouse with what the pad presses. Its first mouse button counts as fire.
    pub fn send_input(&self, input: GameInput) {
        self.inputs.take_hosts(self.now(), &input);
        if let GameInput::MouseButton { button: 0, down } = input {
            self.send(Event::MouseFire(down));
        }
    }

    /// The keys, mouse and virtual gamepad, for a game that does not read them through DirectInput.
    pub fn read_input(&self) -> InputState {
        self.inputs.read()
    }

    /// Marks a frame, just before the game reads its input, with what the port knows of its own menus:
    /// whether one is up, and where its cursor is.
    pub fn frame(&self, in_menu: Option<bool>, cursor: Option<[i32; 2]>) {
        self.host_marks_frames.store(true, Relaxed);
        self.send(Event::Frame(FrameClock::Game, Reading { menu: in_menu, cursor, ..Reading::default() }));
    }

    /// Marks a frame, and reads the menus from the game's memory as the profile describes them.
    /// The memory is left alone until [`attach_executable`](Self::attach_executable) has recognised the game.
    pub fn frame_in(&self, memory: &mut dyn Memory) {
        self.host_marks_frames.store(true, Relaxed);
        self.with_engine(|engine, now| engine.frame(now, FrameClock::Game, Some(memory)));
    }

    /// Judges the game's executable, whose file holds `bytes` and which is loaded at `image`, by the profile.
    pub fn attach_executable(
        &self,
        file_name: &str,
        bytes: &[u8],
        image: std::ops::Range<u64>,
    ) -> Recognition {
        let identity = self.with_engine(|engine, _| engine.profile().executable.clone());
        let executable = Executable::new(&identity, file_name, bytes, image);
        let recognition = executable.recognition();
        self.with_engine(|engine, _| {
            if recognition == Recognition::Unknown {
                let reason = format!("{file_name:?} does not match the profile's `[executable]` section");
                padfeel_core::game::warn_of_unused_switches(engine.settings(), &reason);
            }
            engine.attach(Some(executable));
        });
        recognition
    }

    /// Runs the profile's watches and writes for a code address that the game has just reached.
    pub fn trace_point(&self, address: u64, memory: &mut dyn Memory) {
        self.with_engine(|engine, _| engine.trace_point(address, memory));
    }

    /// Changes one setting for this run, from text as a person would type it. After an error nothing has changed.
    pub fn set_setting(&self, key: &str, text: &str) -> Result<(), PortError> {
        let outcome = match &self.runner {
            Runner::Threads(session) => session.set_setting(key, text),
            Runner::Steps(stepper) => stepper.set_setting(key, text),
        };
        outcome.map_err(PortError::Setting)
    }

    /// One setting's value, which is null where it is unset.
    pub fn setting(&self, key: &str) -> Result<Value, PortError> {
        let setting = Setting::find(key).map_err(PortError::Setting)?;
        Ok(self.with_engine(|engine, _| engine.settings().get(setting)))
    }

    /// Where the head points, for the port's camera.
    pub fn head_angles(&self) -> head::HeadAngles {
        self.with_engine(|engine, _| engine.report().head)
    }

    /// Every counter, as in the report file.
    pub fn report(&self) -> Value {
        match &self.runner {
            Runner::Threads(session) => session.report(),
            Runner::Steps(stepper) => stepper.report(),
        }
    }

    /// Lends the engine, with the time, for all that has no method here. `work` may not call the port.
    pub fn with_engine<T>(&self, work: impl FnOnce(&mut Engine, Duration) -> T) -> T {
        match &self.runner {
            Runner::Threads(session) => session.with_engine(work),
            Runner::Steps(stepper) => stepper.with_engine(work),
        }
    }

    /// Does what dropping does, for a port that other threads still hold.
    pub fn stop(&self) {
        if let Runner::Threads(session) = &self.runner {
            session.stop();
        }
    }

    /// Ends padfeel's part after a panic that the host has caught. The pad's keys are released and the motors
    /// stop; the host's own input goes on being passed through.
    pub fn fail(&self) {
        match &self.runner {
            Runner::Threads(session) => session.fail(),
            Runner::Steps(stepper) => stepper.fail(),
        }
    }

    fn now(&self) -> Duration {
        match &self.runner {
            Runner::Threads(session) => session.now(),
            Runner::Steps(stepper) => stepper.clock.now(),
        }
    }
}
