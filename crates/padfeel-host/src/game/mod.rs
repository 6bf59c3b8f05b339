//! The running game: which executable it is, its memory, and its frames.

#[cfg(target_os = "linux")]
mod linux;
mod search;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[cfg(target_os = "linux")]
use linux::{ProcessMemory, running_in};
use object::{Object, ObjectSegment};
use padfeel_core::game::FileHash;
use padfeel_core::memory::{Memory, PointerWidth};
use padfeel_core::{Engine, FrameClock};
#[cfg(windows)]
use windows::{ProcessMemory, running_in};

use self::search::Search;
use crate::Handle;
use crate::session::{lock, read_start};

const MAX_EXECUTABLE_BYTES: usize = 512 << 20;
const TIMER_PERIOD: Duration = Duration::from_micros(16_667);
/// How often to look for the game, at first and at last: a search reads all of `/proc`.
const SEARCH_PERIODS: [Duration; 2] = [Duration::from_millis(50), Duration::from_secs(2)];
/// How often to look for a probe's end while frames are being counted.
const PROBE_PERIOD: Duration = Duration::from_millis(250);

/// An executable that a process is running.
struct Running {
    /// A path by which padfeel can open it.
    file: PathBuf,
    base: u64,
}

/// Joins a session to the game's memory and frames.
#[derive(Clone)]
pub struct Game {
    session: Handle,
    /// `None` until the profile recognises the executable.
    memory: Arc<Mutex<Option<ProcessMemory>>>,
}

impl Game {
    /// Looks among `processes`, now and whenever the profile changes, for the profile's executable.
    /// Calls `close` once if a probe reaches its limit.
    pub fn follow(
        session: &Handle,
        processes: impl Fn() -> Vec<u32> + Send + 'static,
        close: impl FnOnce() + Send + 'static,
    ) -> io::Result<Self> {
        let game = Self { session: session.clone(), memory: Arc::default() };
        let mut search = Search::new(game.clone());
        // A game that is already running is known by its first frame.
        search.run(&processes);
        session.spawn("padfeel-game", move |session| {
            let (mut period, mut due) = (SEARCH_PERIODS[0], Duration::ZERO);
            let has_frames = || session.with_engine(|engine, _| engine.wants_frames());
            while session.sleep(if has_frames() { period.min(PROBE_PERIOD) } else { period }) {
                if session.with_engine(|engine, _| engine.probe_has_ended()) {
                    log::info!("the probe has ended, so the game is closed");
                    search.warn_if_unrecognised();
                    return close();
                }
                if session.now() >= due {
                    search.run(&processes);
                    period = period.mul_f32(1.1).min(SEARCH_PERIODS[1]);
                    due = session.now() + period;
                }
            }
            search.warn_if_unrecognised();
        })?;
        Ok(game)
    }

    /// Runs one frame. Call it on the game's thread, just before the game reads its input.
    /// Returns whether the next one has anything to do.
    pub fn frame(&self) -> bool {
        self.session.with_engine(|engine, now| {
            run_frame(engine, now, FrameClock::Game, &self.memory);
            engine.wants_frames()
        })
    }

    /// Runs frames at 60 Hz, for a game whose own frames cannot be seen.
    pub fn run_frames_by_timer(&self) {
        let (memory, mut due) = (self.memory.clone(), Duration::ZERO);
        self.session.add_source(move |engine, now| {
            if !engine.wants_frames() {
                return Duration::MAX;
            }
            if now >= due {
                // Frames missed in a stall are dropped, not caught up.
                due = if now < due + TIMER_PERIOD { due } else { now } + TIMER_PERIOD;
                run_frame(engine, now, FrameClock::Timer, &memory);
            }
            due - now
        });
    }
}

fn run_frame(engine: &mut Engine, now: Duration, clock: FrameClock, memory: &Mutex<Option<ProcessMemory>>) {
    engine.frame(now, clock, lock(memory).as_mut().map(|memory| memory as &mut dyn Memory));
}

/// The `[executable]` section that recognises this file and no other.
pub fn describe_executable(path: &Path) -> io::Result<String> {
    let bytes = read_start(path, MAX_EXECUTABLE_BYTES)?;
    layout(&bytes).ok_or_else(|| io::Error::other("it is not a Windows or Linux executable"))?;
    // A JSON string is also a TOML string.
    let name = serde_json::Value::from(file_name(path));
    Ok(format!("[executable]\nname = {name}\nsha256 = [\"{}\"]\n", FileHash::of(&bytes).as_str()))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// An executable's pointer width, and its size once loaded.
fn layout(bytes: &[u8]) -> Option<(PointerWidth, u64)> {
    let file = object::File::parse(bytes).ok()?;
    let start = match file.format() {
        object::BinaryFormat::Pe => file.relative_address_base(),
        _ => file.segments().map(|segment| segment.address()).min()?,
    };
    let end = file.segments().map(|segment| segment.address().saturating_add(segment.size())).max()?;
    Some((if file.is_64() { PointerWidth::Bits64 } else { PointerWidth::Bits32 }, end.checked_sub(start)?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SEGMENT_OFFSETS: [usize; 2] = [64, 120];

    /// A 64-bit ELF file with two loadable segments, each an address and a size in memory.
    fn build_elf(segments: [(u64, u64); 2]) -> Vec<u8> {
        let mut bytes = vec![0; 176];
        bytes[..7].copy_from_slice(b"\x7FELF\x02\x01\x01");
        // e_phoff, e_phentsize and e_phnum.
        for (offset, value) in [(32, 64), (54, 56), (56, 2)] {
            bytes[offset] = value;
        }
        for (offset, (address, size)) in SEGMENT_OFFSETS.into_iter().zip(segments) {
            bytes[offset] = 1; // PT_LOAD
            bytes[offset + 16..][..8].copy_from_slice(&address.to_le_bytes());
            bytes[offset + 40..][..8].copy_from_slice(&size.to_le_bytes());
        }
        bytes
    }

    fn build_valid_elf() -> Vec<u8> {
        build_elf([(0x1000, 0x500), (0x3000, 0x800)])
    }

    #[test]
    fn the_image_size_spans_all_segments_and_saturates() {
        assert_eq!(layout(&build_valid_elf()), Some((PointerWidth::Bits64, 0x2800)));
        let overflowing = build_elf([(0x1000, 0x500), (u64::MAX - 1, 0x800)]);
        assert_eq!(layout(&overflowing), Some((PointerWidth::Bits64, u64::MAX - 0x1000)));
    }

    #[test]
    fn a_damaged_or_truncated_header_is_rejected() {
        let fields = [
            ("magic", 1, 0),
            ("class", 4, 3),
            ("e_phoff", 33, 1),
            ("e_phentsize", 54, 8),
            ("e_phnum", 56, 0),
        ];
        for (field, offset, value) in fields {
            let mut bytes = build_valid_elf();
            bytes[offset] = value;
            assert_eq!(layout(&bytes), None, "{field}");
        }
        let bytes = build_valid_elf();
        for length in 0..bytes.len() {
            assert_eq!(layout(&bytes[..length]), None, "truncated to {length} bytes");
        }
    }

    proptest! {
        /// These fields follow the identification and do not locate or describe a segment.
        #[test]
        fn damage_to_unrelated_header_fields_leaves_the_layout_unchanged(
            damage in prop::collection::vec((prop_oneof![16..32usize, 48..54usize], any::<u8>()), 1..12),
        ) {
            let mut bytes = build_valid_elf();
            damage.iter().for_each(|&(offset, byte)| bytes[offset] = byte);
            prop_assert_eq!(layout(&bytes), Some((PointerWidth::Bits64, 0x2800)));
        }
    }
}
