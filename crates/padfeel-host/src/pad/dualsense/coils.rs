//! The thread that keeps a pad's coils fed, and looks for them again while they are out of reach.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use padfeel_haptics::lifecycle::{Driver, Failure, Signals};
use padfeel_haptics::{Frame, HapticCommand, MAX_PULSE_AGE, Pulse, Waveform};

use super::OutOfReach;
use crate::Handle;

/// A pad's sound card appears about this long after its buttons do.
const RETRY_PERIOD: Duration = Duration::from_secs(1);
const QUEUED_CUES: usize = 32;
/// How often the route is queried again, which detects a change of the output's volume.
const ROUTE_QUERY_INTERVAL: Duration = Duration::from_secs(1);

/// A working route to the coils.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct CoilRoute {
    /// The description for the report.
    pub path: String,
    /// What restores full strength, if the route is attenuated.
    pub fix: Option<String>,
}

/// One way of getting samples to the coils.
pub(super) trait Outlet {
    /// The current route, or an error if it has become unusable. It may block for a server round trip.
    fn query_route(&mut self) -> Result<CoilRoute, OutOfReach>;

    fn sample_rate_hz(&self) -> u32;

    /// Waits a little for the pad to want samples, and sends those that it does.
    fn serve(&mut self, feed: &mut Feed) -> Result<(), OutOfReach>;
}

/// Whether the coils are out of reach, from any thread.
#[derive(Clone, Default)]
pub(super) struct Reach(Arc<AtomicBool>);

impl Reach {
    pub fn is_lost(&self) -> bool {
        self.0.load(SeqCst)
    }
}

enum Cue {
    Play { pulse: Pulse, hold_s: f32, at: Instant },
    Stop,
}

/// The haptics thread's end. Dropping it ends the stream.
pub(super) struct Coils {
    pad_name: String,
    cues: SyncSender<Cue>,
}

impl Coils {
    /// Starts the thread. It calls `open` whenever it has no outlet, and tells `announce` what came of that.
    pub fn start(
        session: &Handle,
        pad_name: String,
        open: impl Fn() -> Result<Box<dyn Outlet>, OutOfReach> + Send + 'static,
        announce: impl Fn(Result<&CoilRoute, &OutOfReach>) + Clone + Send + 'static,
    ) -> (Self, Reach) {
        let (coils, feed) = Self::with_feed(pad_name);
        let reach = Reach::default();
        let lost = Arc::clone(&reach.0);
        let publish = move |outcome: Result<&CoilRoute, &OutOfReach>| {
            lost.store(outcome.is_err(), SeqCst);
            announce(outcome);
        };
        let publish_there = publish.clone();
        let work = move |_: &Handle| run(feed, open, publish_there);
        if let Err(error) = session.spawn("padfeel-coils", work) {
            publish(Err(&error.into()));
        }
        (coils, reach)
    }

    /// Both ends, with no thread.
    pub fn with_feed(pad_name: String) -> (Self, Feed) {
        let (cues, receiver) = mpsc::sync_channel(QUEUED_CUES);
        let (silence, waveform) = (Waveform::new(1), Waveform::new(1));
        (
            Self { pad_name, cues },
            Feed { cues: receiver, silence, waveform, advanced_at: Instant::now(), ended: false },
        )
    }
}

impl Driver for Coils {
    type Engine = ();

    fn name(&self) -> String {
        self.pad_name.clone()
    }

    fn open(&mut self, _signals: Signals) -> Result<(), Failure> {
        Ok(())
    }

    fn play(&mut self, (): &mut (), command: &HapticCommand) -> Result<(), Failure> {
        let cue = match *command {
            HapticCommand::Pulse { pulse, hold_s, .. } => Cue::Play { pulse, hold_s, at: Instant::now() },
            HapticCommand::Stop | HapticCommand::Motors(_) => Cue::Stop,
        };
        self.cues.try_send(cue).map_err(|_| Failure::Play)
    }
}

fn run(
    mut feed: Feed,
    open: impl Fn() -> Result<Box<dyn Outlet>, OutOfReach>,
    publish: impl Fn(Result<&CoilRoute, &OutOfReach>),
) {
    let mut failures_in_a_row = 0u64;
    while !feed.ended {
        let streamed = open().and_then(|mut outlet| {
            failures_in_a_row = 0;
            feed.stream_to(&mut *outlet, |route| publish(Ok(route)))
        });
        if let Err(error) = streamed {
            publish(Err(&error));
            failures_in_a_row += 1;
            // The first two are usual while a pad is being plugged in or pulled out.
            if failures_in_a_row == 3 {
                log::warn!("using rumble in place of the coils, as {}. To fix: {}", error.why, error.fix);
            }
            feed.skip(RETRY_PERIOD);
        }
    }
}

/// The stream thread's end: pulses come in, and samples go out.
pub(super) struct Feed {
    cues: Receiver<Cue>,
    silence: Waveform,
    waveform: Waveform,
    /// When the waveform last moved on, or began.
    advanced_at: Instant,
    ended: bool,
}

impl Feed {
    /// Starts from silence, for a new outlet.
    pub fn begin(&mut self, sample_rate_hz: u32) {
        self.silence = Waveform::new(sample_rate_hz);
        self.waveform = self.silence.clone();
    }

    /// Overwrites `frames` with what comes next. What a stall has held up is dropped, never played late.
    pub fn render(&mut self, frames: &mut [Frame]) {
        if self.advanced_at.elapsed() > MAX_PULSE_AGE {
            self.waveform = self.silence.clone();
        }
        while self.wait(Duration::ZERO) {}
        self.advanced_at = Instant::now();
        self.waveform.render(frames);
    }

    /// Whether all that follows is silence, until the next pulse.
    pub fn is_silent(&self) -> bool {
        self.waveform.is_silent()
    }

    /// Waits up to `timeout` for a cue, and says whether one came.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        let cue = self.cues.recv_timeout(timeout);
        match cue {
            Ok(Cue::Play { pulse, hold_s, at }) if at.elapsed() <= MAX_PULSE_AGE => {
                self.waveform.play_held(pulse, hold_s);
                self.advanced_at = Instant::now();
            }
            Ok(Cue::Stop) => self.waveform.stop(),
            Ok(Cue::Play { .. }) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => self.ended = true,
        }
        cue.is_ok()
    }

    fn stream_to(&mut self, outlet: &mut dyn Outlet, publish: impl Fn(&CoilRoute)) -> Result<(), OutOfReach> {
        self.begin(outlet.sample_rate_hz());
        let mut route = outlet.query_route()?;
        let mut queried_at = Instant::now();
        publish(&route);
        while !self.ended {
            outlet.serve(self)?;
            // A query during a pulse could cause an underrun.
            if self.is_silent() && queried_at.elapsed() >= ROUTE_QUERY_INTERVAL {
                let current_route = outlet.query_route()?;
                queried_at = Instant::now();
                if current_route != route {
                    route = current_route;
                    publish(&route);
                }
            }
        }
        Ok(())
    }

    fn skip(&mut self, length: Duration) {
        let end = Instant::now() + length;
        while self.wait(end.saturating_duration_since(Instant::now())) {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLAST: Pulse = Pulse { body_s: 1.0, ..Pulse::TEST };

    fn feed() -> (SyncSender<Cue>, Feed) {
        let (coils, mut feed) = Coils::with_feed(String::new());
        feed.begin(3000);
        (coils.cues, feed)
    }

    fn is_felt(feed: &mut Feed) -> bool {
        let mut frames = [[0.0; 2]; 32];
        feed.render(&mut frames);
        frames != [[0.0; 2]; 32]
    }

    #[test]
    fn nothing_from_before_a_stall_is_felt_after_it() {
        let (cues, mut feed) = feed();
        let (long_ago, soon) = (Instant::now() - 2 * MAX_PULSE_AGE, Instant::now() + Duration::from_secs(60));
        cues.send(Cue::Play { pulse: BLAST, hold_s: 0.0, at: soon }).unwrap();
        assert!(is_felt(&mut feed));
        feed.advanced_at = long_ago;
        cues.send(Cue::Play { pulse: BLAST, hold_s: 0.0, at: long_ago }).unwrap();
        assert!(!is_felt(&mut feed));
    }

    #[test]
    fn the_stream_ends_with_its_pad() {
        let (cues, mut feed) = feed();
        drop(cues);
        assert!(!is_felt(&mut feed) && feed.ended);
    }
}
