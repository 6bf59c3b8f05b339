//! The device thread: from the pads, through the engine, to the game.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use padfeel_core::pad::{PadInfo, Selection, Snapshot};
use padfeel_core::settings::GyroAim;
use padfeel_core::{Event, Settings};

use super::handle::{Handle, lock};
use crate::pad::{OpenActuator, OpenPads, PadBackend, PadChange, PadId};

/// The engine's step while the pad is in use, which is also how often the mouse moves: twice as often as an ordinary
/// mouse does. These wake-ups are most of a session's processor time, and fewer would turn unevenly.
const BUSY_STEP: Duration = Duration::from_millis(4);
/// The pad counts as in use for this long after the game last got input from it.
const BUSY_FOR: Duration = Duration::from_millis(250);
/// The step while the pad rests or only holds buttons, which is enough to tell a hold from a tap.
const RESTING_STEP: Duration = Duration::from_millis(25);
const WRITER_TIMEOUT: Duration = Duration::from_millis(500);

/// The newest word from one attached pad.
#[derive(Clone, Copy, Default)]
struct PadState {
    id: PadId,
    snapshot: Snapshot,
    battery_percent: Option<u8>,
}

struct Device<'a> {
    session: &'a Handle,
    backend: Option<Box<dyn PadBackend>>,
    selection: Selection<PadId>,
    pads: Vec<PadState>,
    current: Option<PadId>,
}

pub(super) fn run(session: &Handle, open: OpenPads, hide_pads: bool) {
    let mut device =
        Device { session, backend: None, selection: Selection::default(), pads: Vec::new(), current: None };
    device.backend = open(session).inspect_err(|why| log::warn!("no pad can be read: {why}")).ok();
    let (mut changes, mut ready, mut woken_by_pad) = (Vec::new(), false, false);
    let mut next_step_at = Duration::ZERO;
    while session.is_running() {
        let is_step_requested = session.0.alarm.take_step_request();
        let began = session.now();
        let next_poll = device.backend.as_mut().map_or(Duration::MAX, |pads| pads.poll(began, &mut changes));
        // A file that stays readable without news, as one that has gone may, must not make us spin.
        let false_alarm = woken_by_pad && changes.is_empty();
        // A backend that has no file to wait on is polled far more often than the engine needs a step.
        let needs_step = is_step_requested || !changes.is_empty() || began >= next_step_at;
        changes.drain(..).for_each(|change| device.take(change));
        if session.0.is_actuator_stale.swap(false, SeqCst) {
            session.0.writer.replace_actuator(device.create_actuator());
        }
        lock(&session.0.pads).readings.remember(began, device.current_state().map(|pad| pad.snapshot));
        if needs_step {
            next_step_at = device.step();
        }

        if let Some(backend) = device.backend.as_mut().filter(|_| hide_pads) {
            backend.hide(session.0.focused.load(SeqCst) && session.drives_by_keys());
        }
        session.0.pad_captured.notify_all();
        if !std::mem::replace(&mut ready, true) {
            session.set_ready();
        }
        woken_by_pad = if false_alarm {
            session.0.alarm.sleep(Duration::from_millis(1), None)
        } else {
            let next_step = next_step_at.saturating_sub(session.now());
            session.0.alarm.sleep(next_poll.min(next_step), device.backend.as_deref())
        };
    }
    if !session.has_failed() {
        session.send(Event::Shutdown);
    }
}

impl Device<'_> {
    fn take(&mut self, change: PadChange) {
        let session = self.session;
        match change {
            PadChange::Connected(id, info) => {
                self.selection.attach(id, info);
                self.pads.push(PadState { id, ..PadState::default() });
                self.choose_pad();
            }
            PadChange::Disconnected(id) => {
                self.selection.detach(id);
                self.pads.retain(|pad| pad.id != id);
                self.choose_pad();
            }
            PadChange::Reading(id, snapshot) => {
                self.update(id, |pad| pad.snapshot = snapshot);
                self.selection.observe(id, &snapshot);
                if self.selection.current().map(|(id, _)| id) != self.current {
                    self.choose_pad();
                } else if self.current == Some(id) {
                    session.with_engine(|engine, now| engine.handle(now, Event::Pad(snapshot)));
                }
            }
            PadChange::Battery(id, percent) => {
                self.update(id, |pad| pad.battery_percent = percent);
                if self.current == Some(id) {
                    session.send(Event::Battery(percent));
                }
            }
        }
    }

    fn update(&mut self, id: PadId, change: impl FnMut(&mut PadState)) {
        self.pads.iter_mut().filter(|pad| pad.id == id).for_each(change);
    }

    fn current_state(&self) -> Option<PadState> {
        self.pads.iter().find(|pad| Some(pad.id) == self.current).copied()
    }

    fn create_actuator(&mut self) -> Option<OpenActuator> {
        Some(self.backend.as_mut()?.actuator(self.current?))
    }

    fn choose_pad(&mut self) {
        let shared = &self.session.0;
        let (id, info): (Option<PadId>, Option<&PadInfo>) = self.selection.current().unzip();
        lock(&shared.pads).attached = info.into_iter().chain(self.selection.ignored()).cloned().collect();
        let previous = std::mem::replace(&mut self.current, id);
        if previous == id {
            return;
        }
        match info {
            Some(info) => log::info!("using {}", info.name),
            None => log::info!("the pad is gone; plug it in again at any time"),
        }
        shared.has_pad.store(id.is_some(), SeqCst);
        shared.wants_sound.store(true, SeqCst);
        let was_unplugged = previous.is_some_and(|previous| self.pads.iter().all(|pad| pad.id != previous));
        let actuator = id.zip(self.backend.as_mut()).map(|(id, backend)| backend.actuator(id));
        let state = self.current_state();
        self.session.with_engine(|engine, now| {
            if was_unplugged {
                engine.handle(now, Event::PadDisconnected);
            }
            if let Some((info, state)) = info.zip(state) {
                engine.handle(now, Event::PadConnected(info.clone()));
                engine.handle(now, Event::Battery(state.battery_percent));
                engine.handle(now, Event::Pad(state.snapshot));
            }
            shared.writer.replace_actuator(actuator);
        });
    }

    /// Lets time pass in the engine, and returns the session time of the next step.
    fn step(&mut self) -> Duration {
        let shared = &self.session.0;
        let mut sources = lock(&shared.sources);
        let (now, requested_delay, needs_enhanced_reports) = self.session.with_engine(|engine, now| {
            let for_sources = sources.iter_mut().map(|source| source(engine, now)).min();
            engine.step(now);
            let for_haptics = engine.player().next_poll().map(|due| due.saturating_sub(now));
            (now, for_sources.into_iter().chain(for_haptics).min(), needs_enhanced_reports(engine.settings()))
        });
        if let Some(backend) = &mut self.backend {
            backend.request_enhanced_reports(needs_enhanced_reports);
        }
        let is_tilted = |pad: PadState| pad.snapshot.axes()[..4].iter().any(|axis| axis.abs() > 0.1);
        let usual = match self.current_state() {
            Some(pad) if is_tilted(pad) || now < lock(&shared.outlet).last_delivery + BUSY_FOR => BUSY_STEP,
            Some(_) => RESTING_STEP,
            None => Duration::from_secs(1),
        };
        now + requested_delay.map_or(usual, |delay| delay.clamp(Duration::from_micros(200), usual))
    }
}

fn needs_enhanced_reports(settings: &Settings) -> bool {
    settings.haptics || settings.gyro_aim != GyroAim::Off || settings.gyro_pointer
}

/// Also runs as a panic unwinds. The motors stop first, as the backend is still needed for that.
impl Drop for Device<'_> {
    fn drop(&mut self) {
        self.session.0.writer.finish(WRITER_TIMEOUT);
        if !std::thread::panicking() {
            lock(&self.session.0.outlet).close(self.session.now());
        }
    }
}
