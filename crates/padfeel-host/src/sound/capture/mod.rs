//! Hearing one game and nothing else.
//!
//! The follower thread watches the server's streams and opens a tap on each that is the game's. The audio
//! thread reads the taps, blends them and hands the mix to the session.

mod blend;
mod follower;
mod tap;

use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec, eventfd, poll};
use serde_json::json;

use super::Properties;
use crate::Handle;
use blend::Blend;
use follower::Follower;
use tap::Tap;

const SAMPLE_RATE_HZ: u32 = 48_000;
/// How many of the game's streams are heard at once. Games open one to three.
const MAX_TAPS: usize = 16;
/// Sound that has waited this long is too late to be felt.
const STALE: Duration = Duration::from_millis(100);
/// How long the server takes to hand over what it queued while we were stalled.
const CATCH_UP: Duration = Duration::from_millis(50);
/// With no pad nothing is in a hurry, and reading in batches costs a fraction.
const IDLE_BATCH: Duration = Duration::from_millis(100);

/// Chooses the streams to capture.
pub trait SoundFilter: Send + 'static {
    /// Whether the stream or client with these properties is the game's.
    fn accepts_sound(&self, sound: &Properties) -> bool;
    /// A number that changes whenever earlier answers may no longer hold.
    fn get_revision(&self) -> usize;
}

/// A running capture. It lasts as long as the session.
#[derive(Clone, Default)]
pub struct Capture {
    streams: Arc<AtomicUsize>,
}

impl Capture {
    /// Feeds `session` with every stream whose properties, or whose client's, `filter` accepts.
    ///
    /// A missing sound server is logged once and waited for.
    pub fn start(session: &Handle, filter: impl SoundFilter) -> io::Result<Self> {
        let capture = Self::default();
        let doorbell = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
        let (new_taps, arrivals) = mpsc::sync_channel(MAX_TAPS);
        let follower = Follower::new(filter, new_taps, doorbell.try_clone()?, capture.streams.clone());
        session.spawn_unawaited("padfeel-streams", move |session| follower.run(session))?;
        session.spawn_unawaited("padfeel-audio", move |session| listen(session, &arrivals, &doorbell))?;
        let reported = capture.clone();
        session.add_report_fields(move || json!({ "sound_streams": reported.streams() }));
        Ok(capture)
    }

    /// How many streams the game has open.
    pub fn streams(&self) -> usize {
        self.streams.load(Relaxed)
    }
}

/// The audio thread.
fn listen(session: &Handle, arrivals: &Receiver<Tap>, doorbell: &OwnedFd) {
    let mut ear = session.ear(SAMPLE_RATE_HZ, 0);
    let mut taps: [Option<Tap>; MAX_TAPS] = Default::default();
    let mut blend = Blend::default();
    let (mut last_read, mut deaf_until) = (session.now(), Duration::ZERO);
    while session.is_running() {
        let in_a_hurry = session.has_pad();
        if !in_a_hurry {
            thread::sleep(IDLE_BATCH);
        }
        if wait_for_sound(&taps, doorbell) {
            for (slot, tap) in taps.iter_mut().filter(|slot| slot.is_none()).zip(arrivals.try_iter()) {
                *slot = Some(tap);
            }
        }
        let now = session.now();
        for (lane, slot) in taps.iter_mut().enumerate() {
            if slot.as_mut().is_some_and(|tap| tap.read(|sound| blend.add(lane, now, sound)).is_err()) {
                *slot = None;
                blend.close(lane);
            }
        }
        blend.drain(now, |mix| {
            let length = Duration::from_secs(mix.len() as u64) / SAMPLE_RATE_HZ;
            if in_a_hurry && length > STALE && now - last_read > STALE {
                deaf_until = now + CATCH_UP;
            }
            if now >= deaf_until {
                ear.listen(mix);
            }
        });
        last_read = now;
    }
}

/// Sleeps until a tap has sound or the follower has news, and returns whether it has.
fn wait_for_sound(taps: &[Option<Tap>; MAX_TAPS], doorbell: &OwnedFd) -> bool {
    let mut watched: [_; MAX_TAPS + 1] = std::array::from_fn(|_| PollFd::new(doorbell, PollFlags::IN));
    let mut count = 1;
    for tap in taps.iter().flatten() {
        watched[count] = PollFd::new(tap.socket(), PollFlags::IN);
        count += 1;
    }
    // The timeout is only for noticing that the session has ended.
    let _ = poll(&mut watched[..count], Some(&Timespec { tv_sec: 1, tv_nsec: 0 }));
    !watched[0].revents().is_empty() && rustix::io::read(doorbell, &mut [0; 8]).is_ok()
}
