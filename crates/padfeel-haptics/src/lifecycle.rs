//! The life of a pad's haptic engine: opened and started on need, and replaced after any failure.
//!
//! The device calls are behind [`Driver`], so every fault can be injected in a test. None of this runs on the
//! audio thread: calls may block for as long as the device does.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::{HapticCommand, PlayerStats};

/// One pad's way of shaking.
pub trait Driver {
    /// What plays commands. Dropping it releases the device.
    type Engine;

    /// The pad's name, for the state text.
    fn name(&self) -> String;

    /// Makes an engine, which keeps `signals` if it can stop or reset by itself.
    fn open(&mut self, signals: Signals) -> Result<Self::Engine, Failure>;

    /// Starts an engine that is new, or has stopped or been reset.
    fn start(&mut self, _engine: &mut Self::Engine) -> Result<(), Failure> {
        Ok(())
    }

    /// Plays one command.
    fn play(&mut self, engine: &mut Self::Engine, command: &HapticCommand) -> Result<(), Failure>;
}

/// Why a [`Driver`] could not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The pad has nothing that shakes.
    NoHaptics,
    /// No engine could be made.
    NoEngine,
    /// The engine would not start, for this reason.
    Start(String),
    /// The command could not be put in the device's terms. The engine is kept.
    Pattern,
    /// The device refused the command.
    Play,
}

/// What last happened, which displays as a line for the panel and the report.
#[derive(Clone, Debug, Default, PartialEq, Eq, strum::Display)]
enum State {
    #[default]
    #[strum(to_string = "not started")]
    NotStarted,
    #[strum(to_string = "no controller")]
    NoController,
    #[strum(to_string = "{0} has no haptics")]
    NoHaptics(String),
    #[strum(to_string = "no haptic engine for this pad")]
    NoEngine,
    #[strum(to_string = "engine reset; awaiting pulse")]
    Reset,
    #[strum(to_string = "engine stopped ({0}); awaiting pulse")]
    Stopped(String),
    #[strum(to_string = "engine start failed: {0}")]
    StartFailed(String),
    #[strum(to_string = "pattern build failed")]
    PatternFailed,
    #[strum(to_string = "play failed; retrying next pulse")]
    PlayFailed,
    #[strum(to_string = "ready ({0})")]
    Ready(String),
    #[strum(to_string = "released: controller disconnected")]
    Released,
}

/// The engine's counters and state, at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActuatorStats {
    /// What last happened, such as `ready (DualSense)`.
    pub state: String,
    /// Commands that the device accepted.
    pub writes_accepted: u64,
    /// Times that an engine could not be made or started, or refused a command.
    pub failures: u64,
    /// Times that the system reset the engine.
    pub resets: u64,
    /// Times that the engine stopped by itself.
    pub stops: u64,
}

impl ActuatorStats {
    /// [`state`](Self::state), unless the player keeps every pulse from the pad.
    pub fn state_text(&self, player: &PlayerStats, strength: f32) -> &str {
        if strength <= 0.0 {
            "disabled"
        } else if player.suspension_left_s > 0.0 {
            "suspended after controller drops"
        } else {
            &self.state
        }
    }
}

#[derive(Debug, Default)]
struct Ledger {
    state: State,
    stats: ActuatorStats,
    /// Counts the engines that were let go of, so that a late signal from one is known for stale.
    generation: u64,
    started: bool,
}

/// A view of a [`Lifecycle`] from any thread. It never waits for the device.
#[derive(Clone, Debug, Default)]
pub struct Status(Arc<Mutex<Ledger>>);

impl Status {
    /// A copy that later events do not change.
    pub fn stats(&self) -> ActuatorStats {
        let ledger = self.lock();
        ActuatorStats { state: ledger.state.to_string(), ..ledger.stats.clone() }
    }

    fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How one engine says, from any thread, that it needs starting again. Those of a replaced engine do nothing.
#[derive(Clone, Debug)]
pub struct Signals {
    status: Status,
    generation: u64,
}

impl Signals {
    /// The system has reset the engine.
    pub fn reset(&self) {
        self.needs_start(State::Reset, |stats| &mut stats.resets);
    }

    /// The engine has stopped, as it does when idle.
    pub fn stopped(&self, reason: &str) {
        self.needs_start(State::Stopped(reason.to_owned()), |stats| &mut stats.stops);
    }

    fn needs_start(&self, state: State, counter: fn(&mut ActuatorStats) -> &mut u64) {
        let mut ledger = self.status.lock();
        if ledger.generation == self.generation {
            (ledger.state, ledger.started) = (state, false);
            *counter(&mut ledger.stats) += 1;
        }
    }
}

/// Plays commands on the attached pad, keeping one engine for as long as it works.
pub struct Lifecycle<D: Driver> {
    engine: Option<D::Engine>,
    driver: Option<D>,
    status: Status,
    shaking: bool,
}

impl<D: Driver> Lifecycle<D> {
    /// A lifecycle with no pad, which reports to `status`.
    pub fn new(status: Status) -> Self {
        Self { engine: None, driver: None, status, shaking: false }
    }

    /// Plays on this pad from now on. Nothing is opened until the first pulse.
    pub fn attach(&mut self, driver: D) {
        self.release(State::NotStarted);
        self.driver = Some(driver);
    }

    /// The pad has gone: its engine is released at once.
    pub fn detach(&mut self) {
        self.release(State::Released);
    }

    /// Whether the pad may still shake. After a failed silent command it may, and that command should be repeated.
    pub fn is_shaking(&self) -> bool {
        self.shaking
    }

    /// Plays `command`, and returns whether the device took it. After a failure the next call starts afresh.
    pub fn play(&mut self, command: &HapticCommand) -> bool {
        if command.is_silent() && !self.shaking {
            return true;
        }
        let Some(mut driver) = self.driver.take() else {
            self.status.lock().state = State::NoController;
            return false;
        };
        let result = self.try_play(&mut driver, command);
        let state = match &result {
            Ok(()) => State::Ready(driver.name()),
            Err(Failure::NoHaptics) => State::NoHaptics(driver.name()),
            Err(Failure::NoEngine) => State::NoEngine,
            Err(Failure::Start(reason)) => State::StartFailed(reason.clone()),
            Err(Failure::Pattern) => State::PatternFailed,
            Err(Failure::Play) => State::PlayFailed,
        };
        self.driver = Some(driver);
        match result {
            Ok(()) => self.shaking = !command.is_silent(),
            Err(Failure::Pattern) => {}
            Err(_) => self.discard_engine(),
        }
        let mut ledger = self.status.lock();
        ledger.state = state;
        ledger.stats.writes_accepted += u64::from(result.is_ok());
        ledger.stats.failures += u64::from(!matches!(result, Ok(()) | Err(Failure::NoHaptics)));
        result.is_ok()
    }

    fn try_play(&mut self, driver: &mut D, command: &HapticCommand) -> Result<(), Failure> {
        let generation = self.status.lock().generation;
        let engine = match &mut self.engine {
            Some(engine) => engine,
            none => none.insert(driver.open(Signals { status: self.status.clone(), generation })?),
        };
        // Marked before the start, so that a reset during it is not lost.
        let started = std::mem::replace(&mut self.status.lock().started, true);
        if !started {
            driver.start(engine)?;
        }
        driver.play(engine, command)
    }

    /// A pad that is still there must not be left shaking.
    fn release(&mut self, state: State) {
        if let (Some(driver), Some(engine), true) = (&mut self.driver, &mut self.engine, self.shaking) {
            let _may_be_gone = driver.play(engine, &HapticCommand::Stop);
        }
        self.discard_engine();
        (self.driver, self.shaking) = (None, false);
        self.status.lock().state = state;
    }

    fn discard_engine(&mut self) {
        let mut ledger = self.status.lock();
        (ledger.generation, ledger.started) = (ledger.generation + 1, false);
        // An engine may signal as it is dropped.
        drop(ledger);
        self.engine = None;
    }
}

impl<D: Driver> Drop for Lifecycle<D> {
    fn drop(&mut self) {
        self.detach();
    }
}
