//! The haptics thread, which is the only one that waits for a pad to take a write.

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use padfeel_core::Event;
use padfeel_haptics::lifecycle::{ActuatorStats, Driver, Lifecycle, Status};
use padfeel_haptics::{ActuatorKind, HapticCommand, MAX_PULSE_AGE};

use super::handle::{Handle, lock};
use crate::pad::{Actuator, MOTOR_EXPIRY, OpenActuator};

/// The least time between two writes that every link bears.
const SAFE_GAP: Duration = Duration::from_millis(50);

/// The delay before a failed stop command is repeated.
const STOP_RETRY_INTERVAL: Duration = Duration::from_millis(200);

/// The orders for the haptics thread. Only the newest is kept, so a stalled pad gets no backlog.
#[derive(Default)]
pub(super) struct Writer {
    orders: Mutex<Orders>,
    changed: Condvar,
    status: Status,
}

#[derive(Default)]
struct Orders {
    command: Option<PendingCommand>,
    /// The next pad's actuator, or `Some(None)` where no pad is left.
    actuator: Option<Option<OpenActuator>>,
    /// Counts the pads, so that a late word from an earlier one's actuator is ignored.
    pad_number: u64,
    route: Option<Route>,
    finish: bool,
    finished: bool,
}

struct PendingCommand {
    command: HapticCommand,
    queued_at: Instant,
    /// The sequence number of the pulse that `command` starts or continues.
    pulse_sequence: u64,
}

/// How commands reach the pad, in words for the player.
#[derive(Clone)]
pub(super) struct Route {
    pub path: String,
    /// What would open a better path, where the pad has one.
    pub fix: Option<String>,
}

/// What an actuator has of its session.
#[derive(Clone)]
pub struct ActuatorPort {
    session: Handle,
    pad_number: u64,
}

impl ActuatorPort {
    /// The session, for its settings and for starting threads.
    pub fn session(&self) -> &Handle {
        &self.session
    }

    /// The usual actuator: `driver`, opened on need and replaced after a failure, with its state in the report.
    pub fn drive<D: Driver + 'static>(&self, driver: D) -> Box<dyn Actuator> {
        let mut lifecycle = Lifecycle::new(self.session.0.writer.status.clone());
        lifecycle.attach(driver);
        Box::new(lifecycle)
    }

    /// Says, at any time and from any thread, which commands the pad takes now, and how they reach it in words
    /// for the report, such as "coils over USB audio".
    pub fn set_route(&self, kind: ActuatorKind, route: &str) {
        self.announce(kind, Route { path: route.to_owned(), fix: None });
    }

    /// Like [`set_route`](Self::set_route), for a route that is degraded until `fix` is applied.
    pub fn set_degraded_route(&self, kind: ActuatorKind, route: &str, fix: &str) {
        self.announce(kind, Route { path: route.to_owned(), fix: Some(fix.to_owned()) });
    }

    fn announce(&self, kind: ActuatorKind, route: Route) {
        self.session.with_engine(|engine, now| {
            let mut orders = lock(&self.session.0.writer.orders);
            if orders.pad_number == self.pad_number {
                orders.route = Some(route);
                if engine.pad().is_some_and(|(pad, _)| pad.actuator != kind) {
                    engine.handle(now, Event::Actuator(kind));
                }
            }
        });
    }
}

impl Writer {
    pub fn order(&self, command: HapticCommand, pulse_sequence: u64) {
        let pending = PendingCommand { command, queued_at: Instant::now(), pulse_sequence };
        self.change(|orders| orders.command = Some(pending));
    }

    pub fn replace_actuator(&self, open: Option<OpenActuator>) {
        self.change(|orders| {
            (orders.actuator, orders.command, orders.route) = (Some(open), None, None);
            orders.pad_number += 1;
        });
    }

    /// Has the pad brought to rest and let go of, and waits up to `timeout` for that.
    pub fn finish(&self, timeout: Duration) {
        self.change(|orders| orders.finish = true);
        drop(self.changed.wait_timeout_while(lock(&self.orders), timeout, |orders| !orders.finished));
    }

    pub fn state(&self) -> (ActuatorStats, Option<Route>) {
        (self.status.stats(), lock(&self.orders).route.clone())
    }

    fn change(&self, change: impl FnOnce(&mut Orders)) {
        change(&mut lock(&self.orders));
        self.changed.notify_all();
    }
}

pub(super) fn run(session: &Handle) {
    let writer = &session.0.writer;
    let mut actuator: Option<Box<dyn Actuator>> = None;
    let mut last_write = Instant::now();
    // While this is set, the actuator gets a `Stop` if no command arrives within the timeout.
    let mut stop_timeout = None;
    let mut accepted_sequence = None;
    loop {
        let idle =
            |orders: &mut Orders| orders.command.is_none() && orders.actuator.is_none() && !orders.finish;
        let timeout = stop_timeout.unwrap_or(Duration::from_secs(3600));
        let waited = writer.changed.wait_timeout_while(lock(&writer.orders), timeout, idle);
        let (mut orders, _) = waited.unwrap_or_else(PoisonError::into_inner);

        if orders.finish || orders.actuator.is_some() {
            let (open, finish) = (orders.actuator.take().flatten(), orders.finish);
            let port = ActuatorPort { session: session.clone(), pad_number: orders.pad_number };
            drop(orders);
            // Dropping an actuator that still shakes is one more write.
            if actuator.as_ref().is_some_and(|actuator| actuator.is_shaking()) {
                thread::sleep(SAFE_GAP.saturating_sub(last_write.elapsed()));
            }
            drop(actuator.take());
            if finish {
                return writer.change(|orders| orders.finished = true);
            }
            actuator = open.map(|open| open(&port));
            stop_timeout = None;
            continue;
        }

        let stop =
            PendingCommand { command: HapticCommand::Stop, queued_at: Instant::now(), pulse_sequence: 0 };
        let pending = orders.command.take().or(stop_timeout.and(Some(stop)));
        drop(orders);
        let (Some(pending), Some(actuator)) = (pending, &mut actuator) else { continue };
        let PendingCommand { command, queued_at, pulse_sequence } = pending;
        let is_stale = !command.is_silent() && queued_at.elapsed() > MAX_PULSE_AGE;
        let played = !is_stale && actuator.play(&command);
        last_write = Instant::now();
        stop_timeout = match command {
            // The actuator ends a whole pulse by itself.
            HapticCommand::Pulse { .. } => None,
            _ if !actuator.is_shaking() => None,
            _ if command.is_silent() => Some(STOP_RETRY_INTERVAL),
            _ => Some(MOTOR_EXPIRY),
        };
        if command.is_silent() {
            continue;
        }
        if played {
            accepted_sequence = Some(pulse_sequence);
        } else if accepted_sequence != Some(pulse_sequence) {
            report_failed_pulse(session, pulse_sequence);
        }
    }
}

/// `Event::PulseFailed` applies to the latest pulse, so it is not sent once a later pulse has started.
fn report_failed_pulse(session: &Handle, pulse_sequence: u64) {
    session.with_engine(|engine, now| {
        if engine.player().get_pulse_sequence() == pulse_sequence {
            engine.handle(now, Event::PulseFailed);
        }
    });
}
