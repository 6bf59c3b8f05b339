//! An engine that runs on its host's clock and threads.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use padfeel_core::{Engine, Output};
use padfeel_haptics::HapticCommand;
use serde_json::{Value, json};

use super::input::{Inputs, push_bounded};
use crate::Config;
use crate::session::lock;

/// A host that does not take its commands loses the oldest, never the one that stops the motors.
const QUEUED_COMMANDS: usize = 16;

/// The time from the first step to the latest, which the audio thread can read without a lock.
#[derive(Clone, Default)]
pub(super) struct Clock(Arc<AtomicU64>);

impl Clock {
    pub fn now(&self) -> Duration {
        Duration::from_micros(self.0.load(Relaxed))
    }
}

pub(super) struct Stepper {
    pub clock: Clock,
    config: Mutex<Config>,
    state: Mutex<State>,
    inputs: Arc<Inputs>,
}

struct State {
    engine: Engine,
    last_step: Option<Duration>,
    commands: VecDeque<HapticCommand>,
    has_failed: bool,
}

impl Stepper {
    pub fn new(config: Config, inputs: Arc<Inputs>) -> Self {
        let engine = Engine::new(config.profile().clone(), config.settings());
        inputs.direct_input.set_poll_ok(engine.settings().poll_ok);
        let state = State { engine, last_step: None, commands: VecDeque::new(), has_failed: false };
        Self { clock: Clock::default(), config: config.into(), state: state.into(), inputs }
    }

    /// A host's clock may go back, as when a saved state is loaded, or leap. Ours does neither.
    pub fn step(&self, host_time: Duration) {
        const LONGEST_STEP: Duration = Duration::from_secs(3600);
        let mut state = lock(&self.state);
        let last_step = state.last_step.replace(host_time).unwrap_or(host_time);
        let elapsed = host_time.saturating_sub(last_step).min(LONGEST_STEP);
        self.clock.0.fetch_add(elapsed.as_micros() as u64, Relaxed);
        self.run(&mut state, Engine::step);
    }

    pub fn with_engine<T>(&self, work: impl FnOnce(&mut Engine, Duration) -> T) -> T {
        self.run(&mut lock(&self.state), work)
    }

    pub fn next_haptic(&self) -> Option<HapticCommand> {
        lock(&self.state).commands.pop_front()
    }

    pub fn fail(&self) {
        let mut state = lock(&self.state);
        (state.has_failed, state.commands) = (true, [HapticCommand::Stop].into());
        self.inputs.release_pads(self.clock.now());
    }

    pub fn set_setting(&self, key: &str, text: &str) -> Result<(), String> {
        let mut config = lock(&self.config);
        config.set(key, text)?;
        self.with_engine(|engine, now| config.apply_to(engine, now));
        self.inputs.direct_input.set_poll_ok(config.settings().poll_ok);
        Ok(())
    }

    pub fn report(&self) -> Value {
        let core = lock(&self.state).engine.report();
        let own =
            json!({ "haptics_state": "played by the host", "haptic_failures": core.link.pulses_failed });
        crate::report::join([json!(core), own, json!(self.inputs.direct_input.counters())])
    }

    fn run<T>(&self, state: &mut State, work: impl FnOnce(&mut Engine, Duration) -> T) -> T {
        let now = self.clock.now();
        let result = work(&mut state.engine, now);
        while let Some(output) = state.engine.poll_output() {
            match output {
                _ if state.has_failed => {}
                Output::Input(input) => self.inputs.take_pads(now, &input),
                Output::Haptic(command) => push_bounded(&mut state.commands, command, QUEUED_COMMANDS),
            }
        }
        result
    }
}
