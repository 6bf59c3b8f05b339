//! What the session's threads share, and what any thread can do with it.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use padfeel_core::pad::{PadInfo, Readings};
use padfeel_core::{Engine, Event, Output};
use padfeel_haptics::Exchange;
use serde_json::{Value, json};

use super::alarm::Alarm;
use super::config::Config;
use super::files::Files;
use super::outlet::{InputSink, Outlet};
use super::settings::SettingsObserver;
use super::writer::Writer;
use crate::opentrack::PoseReceiver;

/// A source of events. It is given the engine and the time, and returns how soon it wants to be called again.
pub(super) type Source = Box<dyn FnMut(&mut Engine, Duration) -> Duration + Send>;
type ReportFields = Arc<dyn Fn() -> Value + Send + Sync>;

/// The way into a [`Session`](super::Session) from any thread.
#[derive(Clone)]
pub struct Handle(pub(super) Arc<Shared>);

/// Locks nest in the order of these fields.
pub(super) struct Shared {
    pub files: Mutex<Files>,
    pub config: Mutex<Config>,
    pub settings_observers: Mutex<Vec<SettingsObserver>>,
    pub pose_receiver: Mutex<PoseReceiver>,
    pub sources: Mutex<Vec<Source>>,
    /// Held from the engine's step to the delivery of its input, which keeps presses and releases in order.
    pub outlet: Mutex<Outlet>,
    pub engine: Mutex<Engine>,
    pub writer: Writer,
    pub pads: Mutex<Pads>,
    /// Notified once a new reading of the pad has reached the sink.
    pub pad_captured: Condvar,
    report_fields: Mutex<Vec<ReportFields>>,
    life: Mutex<Life>,
    life_changed: Condvar,
    pub exchange: Arc<Exchange>,
    pub alarm: Alarm,
    began: Instant,
    running: AtomicBool,
    pub has_pad: AtomicBool,
    pub focused: AtomicBool,
    /// Set for good by the first pad, report or WAV capture.
    pub wants_sound: AtomicBool,
    pub drives_by_keys: AtomicBool,
    /// Set when a setting changes that an actuator reads only as it is opened.
    pub is_actuator_stale: AtomicBool,
}

/// What the device thread knows of the pads.
#[derive(Default)]
pub(super) struct Pads {
    pub readings: Readings,
    /// The capture count at which [`Handle::refresh_pad`] last timed out.
    stalled_at_capture: Option<u64>,
    /// The one that is read comes first.
    pub attached: Vec<PadInfo>,
}

#[derive(Default)]
struct Life {
    threads: usize,
    ready: bool,
    failed: bool,
    stopped: bool,
}

/// A panic is dealt with where it is caught, so a poisoned lock still has to open.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Handle {
    /// The timeout of [`refresh_pad`](Self::refresh_pad) on a game's own thread.
    pub const PAD_CAPTURE_TIMEOUT: Duration = Duration::from_millis(1);

    pub(super) fn new(config: Config, sink: Option<Box<dyn InputSink>>) -> io::Result<Self> {
        let files = Files::open(&config);
        let wants_sound = config.settings().audio_capture_wav.is_some();
        let make_engine = if files.is_recording() { Engine::recording } else { Engine::new };
        let engine = make_engine(config.profile().clone(), config.settings());
        Ok(Self(Arc::new(Shared {
            drives_by_keys: config.drives_by_keys().into(),
            exchange: engine.exchange().clone(),
            files: files.into(),
            config: config.into(),
            settings_observers: Mutex::default(),
            pose_receiver: Mutex::default(),
            sources: Mutex::default(),
            outlet: Outlet::new(sink).into(),
            engine: engine.into(),
            writer: Writer::default(),
            pads: Mutex::default(),
            pad_captured: Condvar::new(),
            report_fields: Mutex::default(),
            life: Mutex::default(),
            life_changed: Condvar::new(),
            alarm: Alarm::new()?,
            began: Instant::now(),
            running: true.into(),
            has_pad: false.into(),
            focused: false.into(),
            is_actuator_stale: false.into(),
            wants_sound: wants_sound.into(),
        })))
    }

    /// The time since the session began.
    pub fn now(&self) -> Duration {
        self.0.began.elapsed()
    }

    /// Tells the engine something. The input that it causes has reached the sink when this returns.
    pub fn send(&self, event: Event) {
        if let Event::Focus(focused) = event {
            self.0.focused.store(focused, SeqCst);
        }
        self.with_engine(|engine, now| engine.handle(now, event));
        self.wake();
    }

    /// Lends the engine, with the time, and then passes on what it has to say. Keep `work` short, and do not
    /// call the session from it.
    pub fn with_engine<T>(&self, work: impl FnOnce(&mut Engine, Duration) -> T) -> T {
        let mut outlet = lock(&self.0.outlet);
        let mut engine = lock(&self.0.engine);
        let now = self.now();
        let result = work(&mut engine, now);
        while let Some(output) = engine.poll_output() {
            match output {
                Output::Input(input) => outlet.queue(input),
                Output::Haptic(command) => self.0.writer.order(command, engine.player().get_pulse_sequence()),
            }
        }
        drop(engine);
        outlet.deliver(now);
        result
    }

    /// Has the device thread call `source` as in [`with_engine`](Self::with_engine), before each step.
    /// It returns how soon it must be called again.
    pub fn add_source(&self, source: impl FnMut(&mut Engine, Duration) -> Duration + Send + 'static) {
        lock(&self.0.sources).push(Box::new(source));
        self.wake();
    }

    /// Has the device thread read the pads and step the engine now. It neither locks nor allocates.
    pub fn wake(&self) {
        self.0.alarm.ring();
    }

    /// The state that the audio thread shares with the engine.
    pub fn exchange(&self) -> &Arc<Exchange> {
        &self.0.exchange
    }

    /// Whether a pad is being read. It does not lock.
    pub fn has_pad(&self) -> bool {
        self.0.has_pad.load(SeqCst)
    }

    /// Whether the pad reaches the game as keys in play, and not as a pad.
    pub fn drives_by_keys(&self) -> bool {
        self.0.drives_by_keys.load(SeqCst)
    }

    /// Whether there has been a pad to feel the game's sound, or anyone to see it in a report or the panel.
    pub fn wants_sound(&self) -> bool {
        self.0.wants_sound.load(SeqCst)
    }

    /// Every pad that is plugged in, starting with the one that is read.
    pub fn pads(&self) -> Vec<PadInfo> {
        lock(&self.0.pads).attached.clone()
    }

    /// Call this as the game is about to read its input. Unless the newest reading of the pad is younger than
    /// `pad_reuse_us`, it waits up to `timeout` for a new one to reach the sink. A stalled device thread costs one
    /// timeout, not one for each call.
    pub fn refresh_pad(&self, timeout: Duration) {
        let window = Duration::from_micros(lock(&self.0.engine).settings().pad_reuse_us.into());
        let (mut pads, requested_at) = (lock(&self.0.pads), self.now());
        if pads.readings.reuse(requested_at, window).is_some()
            || pads.stalled_at_capture == Some(pads.readings.captures)
        {
            return;
        }
        self.wake();
        let is_stale = |pads: &mut Pads| !pads.readings.has_capture_since(requested_at);
        let (mut pads, wait) = (self.0.pad_captured.wait_timeout_while(pads, timeout, is_stale))
            .unwrap_or_else(PoisonError::into_inner);
        if wait.timed_out() {
            pads.stalled_at_capture = Some(pads.readings.captures);
        }
    }

    /// Adds the fields of the JSON object that `fields` returns to every report. It may call the session.
    pub fn add_report_fields(&self, fields: impl Fn() -> Value + Send + Sync + 'static) {
        lock(&self.0.report_fields).push(Arc::new(fields));
    }

    /// Every counter, as in the report file.
    pub fn report(&self) -> Value {
        self.0.wants_sound.store(true, SeqCst);
        let engine = lock(&self.0.engine);
        let (core, settings) = (engine.report(), engine.settings());
        let (strength, reuse_us) =
            (if settings.haptics { settings.strength } else { 0.0 }, settings.pad_reuse_us);
        drop(engine);
        let (actuator, route) = self.0.writer.state();
        let config_error = lock(&self.0.config).last_error();
        let pads = lock(&self.0.pads);
        let own = json!({
            "haptics_state": actuator.state_text(&core.link, strength as f32),
            "haptics_route": route.as_ref().map(|route| &route.path),
            "haptics_fix": route.as_ref().and_then(|route| route.fix.as_ref()),
            "haptic_writes": actuator.writes_accepted,
            "haptic_failures": actuator.failures,
            "haptic_resets": actuator.resets,
            "haptic_stops": actuator.stops,
            "controller_captures": pads.readings.captures,
            "controller_reuses": pads.readings.reuses,
            "controller_reuse_us": reuse_us,
            "controller_sequence": pads.readings.newest().sequence,
            "controllers_ignored": pads.attached.get(1..).unwrap_or_default(),
            "config_error": config_error,
        });
        drop(pads);
        let added = lock(&self.0.report_fields).clone();
        crate::report::join([json!(core), own].into_iter().chain(added.iter().map(|fields| fields())))
    }

    /// Runs `work` on a named thread, which should end soon after [`sleep`](Self::sleep) returns false.
    /// Stopping waits for it. If it panics, the session lets go of everything and the game goes on.
    pub fn spawn(&self, name: &str, work: impl FnOnce(&Self) + Send + 'static) -> io::Result<()> {
        struct Counted(Handle);
        impl Drop for Counted {
            fn drop(&mut self) {
                self.0.change_life(|life| life.threads -= 1);
            }
        }
        self.change_life(|life| life.threads += 1);
        self.start_thread(name, Counted(self.clone()), work)
    }

    /// Like [`spawn`](Self::spawn), for a thread that blocks on a socket and has nothing to put away.
    #[cfg(target_os = "linux")]
    pub(crate) fn spawn_unawaited(
        &self,
        name: &str,
        work: impl FnOnce(&Self) + Send + 'static,
    ) -> io::Result<()> {
        self.start_thread(name, (), work)
    }

    fn start_thread(
        &self,
        name: &str,
        held_to_the_end: impl Send + 'static,
        work: impl FnOnce(&Self) + Send + 'static,
    ) -> io::Result<()> {
        let session = self.clone();
        let body = move || {
            if catch_unwind(AssertUnwindSafe(|| work(&session))).is_err() {
                session.fail();
            }
            drop(held_to_the_end);
        };
        thread::Builder::new().name(name.to_owned()).spawn(body).map(drop)
    }

    /// Ends the session after a fault of padfeel's own, such as a caught panic.
    pub fn fail(&self) {
        log::error!("padfeel has stopped after an internal error; the game goes on without it");
        self.change_life(|life| life.failed = true);
        self.end();
        lock(&self.0.outlet).close(self.now());
    }

    /// False once the session has stopped or failed. It does not lock.
    pub fn is_running(&self) -> bool {
        self.0.running.load(SeqCst)
    }

    /// Whether one of the session's threads has panicked.
    pub fn has_failed(&self) -> bool {
        lock(&self.0.life).failed
    }

    /// Sleeps for `duration`, or until the session ends, and returns whether it still runs.
    pub fn sleep(&self, duration: Duration) -> bool {
        !self.wait_for(duration, |_| !self.is_running())
    }

    /// Waits until the pads that were plugged in at the start have been read, and returns whether they have.
    pub fn wait_until_ready(&self, timeout: Duration) -> bool {
        self.wait_for(timeout, |life| life.ready || !self.is_running()) && self.is_running()
    }

    pub(super) fn set_ready(&self) {
        self.change_life(|life| life.ready = true);
    }

    pub(super) fn stop(&self, timeout: Duration) {
        // Where the system has ended the threads, a lock that one held never opens again.
        if timeout.is_zero() && !self.locks_are_free()
            || std::mem::replace(&mut lock(&self.0.life).stopped, true)
        {
            return;
        }
        self.end();
        if self.wait_for(timeout, |life| life.threads == 0) || self.locks_are_free() {
            lock(&self.0.files).finish(self);
            // They may hold handles, which would keep the session's memory alive.
            lock(&self.0.sources).clear();
            lock(&self.0.report_fields).clear();
        }
    }

    fn locks_are_free(&self) -> bool {
        fn is_free<T>(mutex: &Mutex<T>) -> bool {
            !matches!(mutex.try_lock(), Err(TryLockError::WouldBlock))
        }
        let Shared { files, config, sources, engine, pads, report_fields, life, .. } = &*self.0;
        let locks = [is_free(files), is_free(config), is_free(sources), is_free(engine), is_free(pads)];
        locks.into_iter().all(|free| free) && is_free(report_fields) && is_free(life)
    }

    fn end(&self) {
        self.change_life(|_| self.0.running.store(false, SeqCst));
        self.wake();
    }

    fn change_life(&self, change: impl FnOnce(&mut Life)) {
        change(&mut lock(&self.0.life));
        self.0.life_changed.notify_all();
    }

    fn wait_for(&self, timeout: Duration, done: impl Fn(&Life) -> bool) -> bool {
        let waited = self.0.life_changed.wait_timeout_while(lock(&self.0.life), timeout, |life| !done(life));
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }
}
