//! What each handle stands for. No number is used twice, so a stale or misplaced one is simply not found.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use padfeel_host::port::mixer::{Mixer, MixerControl, Voice};
use padfeel_host::port::{Audio, Port};

use crate::PadfeelStatus::{self, *};
use crate::status::{Error, Result, guard, guard_audio};
use crate::{PADFEEL_MAX_AUDIO_HANDLES, PadfeelAudio, PadfeelPort, PadfeelVoice};

/// Far from the small numbers and the addresses that a mistake would pass.
const FIRST_HANDLE: u64 = 0x5046 << 48;

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    last_handle: FIRST_HANDLE,
    ports: BTreeMap::new(),
    streams: BTreeMap::new(),
    voices: BTreeMap::new(),
});

/// The audio thread finds its objects here, by the low bits of the handle, and never touches the registry.
static SLOTS: [Slot; PADFEEL_MAX_AUDIO_HANDLES] =
    [const { Slot { handle: AtomicU64::new(0), content: Mutex::new(None) } }; _];

pub(crate) struct Registry {
    last_handle: u64,
    ports: BTreeMap<PadfeelPort, Arc<Port>>,
    streams: BTreeMap<PadfeelAudio, Stream>,
    voices: BTreeMap<PadfeelVoice, (PadfeelAudio, Voice)>,
}

/// The half of an audio handle that other threads use.
struct Stream {
    port: PadfeelPort,
    control: Option<MixerControl>,
}

/// The audio thread's half.
pub(crate) struct Hearing {
    pub audio: Audio,
    pub mixer: Option<Mixer>,
    pub max_voices: usize,
}

struct Slot {
    handle: AtomicU64,
    /// The audio thread only ever tries this, so it never waits.
    content: Mutex<Option<Box<Hearing>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn slot_of(audio: PadfeelAudio) -> &'static Slot {
    &SLOTS[audio as usize % SLOTS.len()]
}

fn unknown(kind: &str, handle: u64) -> Error {
    PadfeelBadHandle.because(format_args!("{handle:#x} is not a live {kind} handle"))
}

pub(crate) fn registry() -> MutexGuard<'static, Registry> {
    lock(&REGISTRY)
}

/// Every port, unless that would mean waiting.
#[cfg(unix)]
pub(crate) fn try_ports() -> Option<Vec<Arc<Port>>> {
    REGISTRY.try_lock().ok().map(|registry| registry.ports.values().cloned().collect())
}

impl Registry {
    /// A new handle, which is a multiple of the number of slots.
    fn next_handle(&mut self) -> u64 {
        self.last_handle += SLOTS.len() as u64;
        self.last_handle
    }

    pub fn add_port(&mut self, port: Port) -> PadfeelPort {
        let handle = self.next_handle();
        self.ports.insert(handle, Arc::new(port));
        handle
    }

    /// Returns the port, so that its threads can be awaited without the registry.
    pub fn remove_port(&mut self, handle: PadfeelPort) -> Result<Arc<Port>> {
        let port = self.ports.remove(&handle).ok_or_else(|| unknown("port", handle))?;
        while let Some((&audio, _)) = self.streams.iter().find(|(_, stream)| stream.port == handle) {
            self.remove_audio(audio)?;
        }
        Ok(port)
    }

    pub fn add_audio(
        &mut self,
        port: PadfeelPort,
        hearing: Hearing,
        control: Option<MixerControl>,
    ) -> Result<PadfeelAudio> {
        self.ports.get(&port).ok_or_else(|| unknown("port", port))?;
        let free = SLOTS.iter().position(|slot| slot.handle.load(SeqCst) == 0);
        let index = free.ok_or_else(|| PadfeelNoRoom.because("every audio handle is in use"))?;
        let handle = self.next_handle() + index as u64;
        *lock(&SLOTS[index].content) = Some(Box::new(hearing));
        SLOTS[index].content.clear_poison();
        SLOTS[index].handle.store(handle, SeqCst);
        self.streams.insert(handle, Stream { port, control });
        Ok(handle)
    }

    /// Waits for an audio call that is under way.
    pub fn remove_audio(&mut self, handle: PadfeelAudio) -> Result {
        self.streams.remove(&handle).ok_or_else(|| unknown("audio", handle))?;
        self.voices.retain(|_, (audio, _)| *audio != handle);
        slot_of(handle).handle.store(0, SeqCst);
        *lock(&slot_of(handle).content) = None;
        Ok(())
    }

    pub fn mixer(&mut self, audio: PadfeelAudio) -> Result<&mut MixerControl> {
        mixer_in(&mut self.streams, audio)
    }

    pub fn add_voice(&mut self, audio: PadfeelAudio, voice: Voice) -> Result<PadfeelVoice> {
        self.mixer(audio)?;
        let handle = self.next_handle();
        self.voices.insert(handle, (audio, voice));
        Ok(handle)
    }

    pub fn remove_voice(&mut self, handle: PadfeelVoice) -> Result {
        let (audio, _) = self.voices.remove(&handle).ok_or_else(|| unknown("voice", handle))?;
        self.mixer(audio).map(MixerControl::collect)
    }

    /// The voice, with its mixer and that mixer's handle.
    pub fn voice(&mut self, handle: PadfeelVoice) -> Result<(&mut Voice, &mut MixerControl, PadfeelAudio)> {
        let (audio, voice) = self.voices.get_mut(&handle).ok_or_else(|| unknown("voice", handle))?;
        Ok((voice, mixer_in(&mut self.streams, *audio)?, *audio))
    }
}

fn mixer_in(streams: &mut BTreeMap<PadfeelAudio, Stream>, audio: PadfeelAudio) -> Result<&mut MixerControl> {
    let stream = streams.get_mut(&audio).ok_or_else(|| unknown("audio", audio))?;
    let no_mixer = || PadfeelWrongMode.because("this audio handle is not from padfeel_mixer_create");
    stream.control.as_mut().ok_or_else(no_mixer)
}

/// Runs the body of a function on a port. The registry is free meanwhile, since callbacks may call back in.
pub(crate) fn with_port(handle: PadfeelPort, body: impl FnOnce(&Port) -> Result) -> PadfeelStatus {
    guard(|| {
        let port = registry().ports.get(&handle).cloned().ok_or_else(|| unknown("port", handle))?;
        catch_unwind(AssertUnwindSafe(|| body(&port))).unwrap_or_else(|panic| {
            port.fail();
            resume_unwind(panic)
        })
    })
}

/// Runs the body of a function for the audio thread.
pub(crate) fn with_hearing(
    handle: PadfeelAudio,
    body: impl FnOnce(&mut Hearing) -> std::result::Result<(), PadfeelStatus>,
) -> PadfeelStatus {
    guard_audio(|| {
        let slot = slot_of(handle);
        // Checked first too, so that a stale handle cannot make the slot's new owner find it busy.
        let check =
            || (handle != 0 && slot.handle.load(SeqCst) == handle).then_some(()).ok_or(PadfeelBadHandle);
        check()?;
        let content = slot.content.try_lock();
        check()?;
        match content {
            Ok(mut content) => body(content.as_mut().ok_or(PadfeelBadHandle)?),
            Err(TryLockError::WouldBlock) => Err(PadfeelBusy),
            Err(TryLockError::Poisoned(_)) => Err(PadfeelInternalError),
        }
    })
}
