//! Keeping a tap on each of the game's streams as they come, go and move, and as the server restarts.

use std::collections::{HashMap, HashSet};
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Once};
use std::thread;
use std::time::Duration;

use pulseaudio::protocol::{Command, SubscriptionEventFacility, SubscriptionEventType, SubscriptionMask};

use super::tap::{Tap, TapControl};
use super::{MAX_TAPS, SoundFilter};
use crate::Handle;
use crate::sound::inventory::Stream;
use crate::sound::{Connection, SoundError};

/// How often a missing server, or a tap that failed, is tried again.
const RETRY: Duration = Duration::from_millis(500);
/// A tap that gives nothing for this long while its stream plays has lost its link. PipeWire does not tell of that,
/// and it happens when the stream gets new ports for a device with other channels.
const STARVED: Duration = Duration::from_millis(900);
/// No tap is opened for this long after the devices change, which they do in bursts. On PipeWire 0.3, one that meets
/// its stream's move can stop that stream.
const SETTLE: Duration = Duration::from_secs(1);

struct TapState {
    control: TapControl,
    /// When it last gave sound, or was not expected to.
    worked_at: Duration,
    /// Whether it was opened on a paused stream, and has given no sound since.
    is_waiting: bool,
}

pub struct Follower<F> {
    filter: F,
    new_taps: SyncSender<Tap>,
    doorbell: OwnedFd,
    stream_count: Arc<AtomicUsize>,
    limit_warning: Once,
}

impl<F: SoundFilter> Follower<F> {
    pub fn new(
        filter: F,
        new_taps: SyncSender<Tap>,
        doorbell: OwnedFd,
        stream_count: Arc<AtomicUsize>,
    ) -> Self {
        Self { filter, new_taps, doorbell, stream_count, limit_warning: Once::new() }
    }

    pub fn run(&self, session: &Handle) {
        let mut complained = false;
        while session.is_running() {
            let outcome = Connection::open().and_then(|server| {
                let mut settled_at = Duration::ZERO;
                if std::mem::take(&mut complained) {
                    log::info!("the sound server is there now");
                    settled_at = session.now() + SETTLE;
                }
                self.follow(session, server, settled_at)
            });
            self.stream_count.store(0, Relaxed);
            if let Err(error) = outcome {
                if !std::mem::replace(&mut complained, true) {
                    log::warn!(
                        "no haptics for now: {error}. Start PipeWire (`systemctl --user start pipewire-pulse`) \
                         or PulseAudio, and padfeel will find it."
                    );
                }
                thread::sleep(RETRY);
            }
        }
    }

    fn follow(
        &self,
        session: &Handle,
        mut server: Connection,
        mut settled_at: Duration,
    ) -> Result<(), SoundError> {
        let topics = SubscriptionMask::SINK_INPUT | SubscriptionMask::SINK | SubscriptionMask::SERVER;
        server.request_with(&Command::Subscribe(topics), |_| Ok(()))?;
        let mut revision = self.filter.get_revision();
        let mut streams = self.game_streams(&mut server)?;
        // Both by their streams' indexes.
        let mut taps: HashMap<u32, TapState> = HashMap::new();
        let mut starved_indexes = HashSet::new();
        while session.is_running() {
            self.stream_count.store(streams.len(), Relaxed);
            taps.retain(|index, _| streams.iter().any(|stream| stream.index == *index));
            starved_indexes.retain(|index| streams.iter().any(|stream| stream.index == *index));
            // A tap makes the whole sound server work in small blocks, so none is opened for nobody.
            let may_open = session.wants_sound() && session.now() >= settled_at;
            for stream in streams.iter().filter(|stream| stream.has_sink && may_open) {
                // PipeWire 0.3 can leave a tapped stream suspended after a move, which looks like a pause and silences
                // the game. A new tap resumes it, so a stream that pauses gets one.
                let has_starved = starved_indexes.remove(&stream.index);
                if (stream.is_playing || has_starved)
                    && !taps.contains_key(&stream.index)
                    && let Some(control) = self.open_tap(stream.index)
                {
                    let tap = TapState { control, worked_at: session.now(), is_waiting: !stream.is_playing };
                    taps.insert(stream.index, tap);
                }
            }

            let mut has_news = false;
            while let Some(event) = server.next_event(if has_news { Duration::ZERO } else { RETRY })? {
                has_news = true;
                if may_move_streams(&event) {
                    settled_at = session.now() + SETTLE;
                }
            }
            let (now, mut heard_count) = (session.now(), 0);
            taps.retain(|index, tap| {
                let has_heard = tap.control.take_has_heard();
                heard_count += usize::from(has_heard);
                tap.is_waiting &= !has_heard;
                let is_paused = || streams.iter().any(|stream| stream.index == *index && !stream.is_playing);
                if has_heard || tap.is_waiting && is_paused() {
                    tap.worked_at = now;
                }
                let is_working = tap.control.is_alive() && now < tap.worked_at + STARVED;
                if !is_working && !tap.is_waiting {
                    starved_indexes.insert(*index);
                }
                is_working
            });
            let previous_revision = std::mem::replace(&mut revision, self.filter.get_revision());
            // The server does not announce every link, so a stream that is not heard is looked at again unasked.
            if has_news
                || revision != previous_revision
                || heard_count < streams.len() && session.wants_sound()
            {
                streams = self.game_streams(&mut server)?;
            }
        }
        Ok(())
    }

    fn game_streams(&self, server: &mut Connection) -> Result<Vec<Stream>, SoundError> {
        let mut streams = server.streams()?;
        // A program that speaks PipeWire's own protocol says who it is only on its client.
        let mut client_is_game =
            |client| server.client(client).is_ok_and(|client| self.filter.accepts_sound(&client));
        streams.retain(|stream| {
            self.filter.accepts_sound(&stream.properties) || stream.client.is_some_and(&mut client_is_game)
        });
        // A game's main stream is usually its first, and a paused stream needs no tap.
        streams.sort_by_key(|stream| (!stream.is_playing, stream.index));
        if streams.get(MAX_TAPS).is_some_and(|stream| stream.is_playing) {
            self.limit_warning.call_once(|| {
                log::warn!(
                    "the game plays more than {MAX_TAPS} sound streams; only the oldest {MAX_TAPS} are felt"
                );
            });
        }
        streams.truncate(MAX_TAPS);
        Ok(streams)
    }

    fn open_tap(&self, stream: u32) -> Option<TapControl> {
        let (tap, control) = Tap::open(stream)
            .inspect_err(|error| log::debug!("cannot hear stream {stream} yet: {error}"))
            .ok()?;
        self.new_taps.try_send(tap).ok()?;
        rustix::io::write(&self.doorbell, &1u64.to_ne_bytes()).ok()?;
        log::debug!("hearing the game's stream {stream}");
        Some(control)
    }
}

/// Whether a device has come or gone, or the default one has changed.
fn may_move_streams(event: &Command) -> bool {
    let Command::SubscribeEvent(event) = event else { return false };
    match event.event_facility {
        SubscriptionEventFacility::Server => true,
        SubscriptionEventFacility::Sink => event.event_type != SubscriptionEventType::Changed,
        _ => false,
    }
}
