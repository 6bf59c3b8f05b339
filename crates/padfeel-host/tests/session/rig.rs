use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use padfeel_core::Event;
use padfeel_core::input::{GameInput, Key};
use padfeel_core::pad::{Button, PadInfo, Snapshot};
use padfeel_core::settings::Overrides;
use padfeel_haptics::lifecycle::{Driver, Failure, Signals};
use padfeel_haptics::{HapticCommand, Heard, Pulse};
use padfeel_host::pad::{OpenActuator, PadBackend, PadChange, PadId};
use padfeel_host::{Session, SessionOptions};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(30);
pub const JUMP_PROFILE: &str = "[gameplay]\na = \"space\"\n";

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

pub fn key(name: &str, down: bool) -> GameInput {
    GameInput::Key { key: Key::from_name(name).unwrap(), down }
}

/// What the scripted pads' motors were told, and a lock that stalls them while a test holds it.
#[derive(Clone, Default)]
pub struct Motors {
    pub writes: Arc<Mutex<Vec<(PadId, HapticCommand)>>>,
    pub stall: Arc<Mutex<()>>,
    /// While set, every non-silent command is recorded and then fails.
    pub is_failing: Arc<AtomicBool>,
    /// The `coils` and `coil_output` settings that each actuator was opened with.
    pub opened_with: Arc<Mutex<Vec<CoilSettings>>>,
    pad: PadId,
}

type CoilSettings = (bool, Option<String>);

impl Motors {
    pub fn written(&self) -> Vec<(PadId, HapticCommand)> {
        self.writes.lock().unwrap().clone()
    }
}

impl Driver for Motors {
    type Engine = ();

    fn name(&self) -> String {
        "scripted".into()
    }

    fn open(&mut self, _: Signals) -> Result<(), Failure> {
        Ok(())
    }

    fn play(&mut self, (): &mut (), command: &HapticCommand) -> Result<(), Failure> {
        let is_failing = self.is_failing.load(SeqCst) && !command.is_silent();
        self.writes.lock().unwrap().push((self.pad, *command));
        drop(self.stall.lock());
        if is_failing { Err(Failure::Play) } else { Ok(()) }
    }
}

/// How often the scripted backend is polled.
#[derive(Default)]
pub struct Polling {
    /// Whether it asks for a poll every millisecond, as SDL does on Windows.
    pub is_fast: AtomicBool,
    pub count: AtomicU32,
    pub requires_enhanced_reports: AtomicBool,
}

struct ScriptedPads(Receiver<PadChange>, Motors, Arc<Polling>);

impl PadBackend for ScriptedPads {
    fn poll(&mut self, _: Duration, changes: &mut Vec<PadChange>) -> Duration {
        changes.extend(self.0.try_iter());
        self.2.count.fetch_add(1, SeqCst);
        Duration::from_millis(if self.2.is_fast.load(SeqCst) { 1 } else { 1000 })
    }

    fn request_enhanced_reports(&mut self, is_required: bool) {
        self.2.requires_enhanced_reports.store(is_required, SeqCst);
    }

    fn actuator(&mut self, pad: PadId) -> OpenActuator {
        let motors = Motors { pad, ..self.1.clone() };
        Box::new(|port| {
            let settings = port.session().with_engine(|engine, _| engine.settings().clone());
            motors.opened_with.lock().unwrap().push((settings.coils, settings.coil_output));
            port.drive(motors)
        })
    }
}

/// A focused session with pad 1 plugged in, and its `game.toml` and `settings.toml` in a folder of its own.
pub struct Rig {
    pub session: Session,
    pub motors: Motors,
    pub polling: Arc<Polling>,
    pads: Sender<PadChange>,
    inputs: Receiver<GameInput>,
    folder: TempDir,
}

impl Rig {
    /// `files` are settings that name a file in the rig's folder.
    pub fn start(profile: &str, files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
        fs::write(path("game.toml"), profile).unwrap();
        let mut settings = Overrides::default();
        files.iter().for_each(|(key, name)| settings.set(key, &path(name)).unwrap());
        let ((pads, changes), (delivered, inputs)) = (mpsc::channel(), mpsc::channel());
        let motors = Motors::default();
        let polling = Arc::<Polling>::default();
        let backend = ScriptedPads(changes, motors.clone(), polling.clone());
        let sink = move |_, inputs: &[GameInput]| {
            let keys = inputs.iter().filter(|input| !matches!(input, GameInput::Gamepad(_)));
            keys.for_each(|input| delivered.send(*input).unwrap_or_default());
        };
        let session = Session::start(SessionOptions {
            profile: Some(path("game.toml")),
            settings_file: Some(path("settings.toml").into()),
            settings,
            sink: Some(Box::new(sink)),
            pads: Some(Box::new(|_| Ok(Box::new(backend)))),
            ..SessionOptions::default()
        });
        let rig = Self { session: session.unwrap(), motors, polling, pads, inputs, folder };
        rig.session.send(Event::Focus(true));
        rig.plug(1, PadInfo::virtual_pad("first"));
        rig
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn change(&self, change: PadChange) {
        self.pads.send(change).unwrap();
        self.session.wake();
    }

    pub fn change_without_waking(&self, change: PadChange) {
        self.pads.send(change).unwrap();
    }

    pub fn plug(&self, id: PadId, info: PadInfo) {
        self.change(PadChange::Connected(id, info.clone()));
        self.change(PadChange::Reading(id, Snapshot::default()));
        wait_until("the pad is seen", || self.session.pads().contains(&info));
        wait_until("a pad is read", || self.session.with_engine(|engine, _| engine.pad().is_some()));
    }

    pub fn hold(&self, id: PadId, buttons: &[Button]) {
        let buttons = buttons.iter().copied().collect();
        self.change(PadChange::Reading(id, Snapshot { buttons, ..Snapshot::default() }));
    }

    /// Plays one pulse with a one-second body, and waits until it has reached pad `id`.
    pub fn shake(&self, id: PadId) {
        let previous_count = self.motors.written().len();
        self.play_pulse(Pulse { body_s: 1.0, ..Pulse::TEST });
        wait_until("the pad shakes", || {
            self.motors.written()[previous_count..]
                .iter()
                .any(|(pad, command)| *pad == id && !command.is_silent())
        });
    }

    pub fn play_pulse(&self, pulse: Pulse) {
        self.session.with_engine(|engine, now| engine.handle(now, Event::Pulse(Heard { at: now, pulse })));
        self.session.wake();
    }

    pub fn next_input(&self) -> GameInput {
        self.inputs.recv_timeout(PATIENCE).expect("the game gets input")
    }

    pub fn remaining_inputs(&self) -> Vec<GameInput> {
        self.inputs.try_iter().collect()
    }
}
