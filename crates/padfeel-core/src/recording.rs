//! Recording all that an [`Engine`] is told, and playing it back to the same outputs.
//!
//! A recording is JSON, one value a line: a header, and then a bare number for microseconds in which only time
//! passed, `[microseconds, event]` for an event, and now and then `{"outputs": checksum}` of all outputs so far.

use std::io::{self, BufRead, Read};
use std::time::Duration;

use crc32fast::Hasher;
use serde::{Deserialize, Serialize};

use crate::{Engine, Event, Output, Profile, Settings, text};

/// The newest version of the format.
const FORMAT: u32 = 1;
/// Increment in each release that changes the engine's outputs for the same events.
const ENGINE_REVISION: u32 = 1;
/// The maximum length of [`Difference::outputs`].
const MAX_DIFFERENCE_OUTPUTS: usize = 20;
/// Room for the largest profile with every byte escaped.
const MAX_LINE_BYTES: u64 = 8 * text::MAX_FILE_BYTES as u64;
/// Ten years: no recording is longer, and no time within it overflows.
const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

#[derive(Serialize, Deserialize)]
struct Version {
    padfeel_recording: u32,
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    version: Version,
    /// The first release wrote no such field, and is revision 0.
    #[serde(default)]
    engine_revision: u32,
    profile: Profile,
    settings: Settings,
}

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    outputs: u32,
}

#[derive(Debug)]
pub(crate) struct Recorder {
    pending: Vec<u8>,
    outputs: Checksum,
}

impl Recorder {
    pub fn new(profile: &Profile, settings: &Settings) -> Self {
        let mut recorder = Self { pending: Vec::new(), outputs: Checksum::default() };
        let version = Version { padfeel_recording: FORMAT };
        recorder.write(&Header {
            version,
            engine_revision: ENGINE_REVISION,
            profile: profile.clone(),
            settings: settings.clone(),
        });
        recorder
    }

    pub fn note_event(&mut self, elapsed: Duration, event: &Event) {
        match event {
            Event::Tick => self.write(&elapsed.as_micros()),
            _ => self.write(&(elapsed.as_micros(), event)),
        }
    }

    pub fn note_output(&mut self, output: &Output) {
        self.outputs.add(output);
    }

    pub fn take(&mut self) -> Vec<u8> {
        if !self.pending.is_empty() {
            let outputs = self.outputs.value();
            self.write(&Checkpoint { outputs });
        }
        std::mem::take(&mut self.pending)
    }

    fn write(&mut self, value: &impl Serialize) {
        serde_json::to_writer(&mut self.pending, value).expect("events are plain values");
        self.pending.push(b'\n');
    }
}

/// The CRC-32 of every output's JSON so far.
#[derive(Debug, Default)]
struct Checksum {
    hasher: Hasher,
    /// The newest outputs, which wait because hashing is fast only in bulk.
    json: Vec<u8>,
}

impl Checksum {
    fn add(&mut self, output: &Output) {
        const BULK_BYTES: usize = 4096;
        serde_json::to_writer(&mut self.json, output).expect("outputs are plain values");
        if self.json.len() > BULK_BYTES {
            self.value();
        }
    }

    fn value(&mut self) -> u32 {
        self.hasher.update(&self.json);
        self.json.clear();
        self.hasher.clone().finalize()
    }
}

/// Why a recording cannot be played.
#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It does not start with a recording's header.
    #[error("this is not a padfeel recording")]
    NotARecording,
    /// A later padfeel made it.
    #[error("the recording has format {0}, and this padfeel reads up to {FORMAT}; get a newer one")]
    Newer(u32),
    /// A whole line is not what a recorder writes.
    #[error("line {line} is damaged: {why}")]
    Damaged {
        /// Counted from 1.
        line: u64,
        /// What is wrong with it.
        why: String,
    },
}

/// An interval between two checksums, in which the replayed outputs differ from the recorded ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Difference {
    /// The time of the last checksum that matched.
    pub start: Duration,
    /// The time of the first checksum that did not match.
    pub end: Duration,
    /// The first replayed outputs of the interval. The recording holds only a checksum of the original ones.
    pub outputs: Vec<(Duration, Output)>,
    /// The number of replayed outputs in the interval.
    pub output_count: usize,
}

/// Plays a recording, as an iterator over each output and its time.
pub struct Replay<Reader> {
    lines: Lines<Reader>,
    engine: Engine,
    now: Duration,
    outputs: Checksum,
    engine_revision: u32,
    /// The interval since the last checksum.
    unverified: Difference,
    first_difference: Option<Difference>,
}

impl<Reader: BufRead> Replay<Reader> {
    /// Reads the recording's header.
    pub fn open(reader: Reader) -> Result<Self, ReplayError> {
        let mut lines = Lines { reader, text: Vec::new(), number: 0, cut_short: false };
        match lines.advance() {
            Ok(true) => {}
            Err(ReplayError::Io(error)) => return Err(error.into()),
            _ => return Err(ReplayError::NotARecording),
        }
        let header = text::decode(&lines.text);
        match serde_json::from_str(&header).map_err(|_| ReplayError::NotARecording)? {
            Version { padfeel_recording: ..=FORMAT } => {}
            Version { padfeel_recording: newer } => return Err(ReplayError::Newer(newer)),
        }
        let Header { engine_revision, profile, settings, .. } =
            serde_json::from_str(&header).map_err(|error| lines.damaged(error))?;
        let engine = Engine::new(profile, settings);
        Ok(Self {
            lines,
            engine,
            now: Duration::ZERO,
            outputs: Checksum::default(),
            engine_revision,
            unverified: Difference::default(),
            first_difference: None,
        })
    }

    /// The engine, as of what has been played so far.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Whether the file ended in the middle of a line, as after a crash or a full disk.
    pub fn was_cut_short(&self) -> bool {
        self.lines.cut_short
    }

    /// Whether the release that made the recording has another engine, whose outputs may differ.
    pub fn is_from_another_release(&self) -> bool {
        self.engine_revision != ENGINE_REVISION
    }

    /// The first interval in which the outputs did not match those of the recorded run.
    pub fn first_difference(&self) -> Option<&Difference> {
        self.first_difference.as_ref()
    }

    fn verify_checkpoint(&mut self, checkpoint: Checkpoint) {
        let next = Difference { start: self.now, ..Difference::default() };
        let interval = std::mem::replace(&mut self.unverified, next);
        if checkpoint.outputs != self.outputs.value() {
            self.first_difference.get_or_insert(Difference { end: self.now, ..interval });
        }
    }

    fn next_output(&mut self) -> Result<Option<(Duration, Output)>, ReplayError> {
        loop {
            if let Some(output) = self.engine.poll_output() {
                self.outputs.add(&output);
                self.unverified.output_count += 1;
                if self.unverified.output_count <= MAX_DIFFERENCE_OUTPUTS {
                    self.unverified.outputs.push((self.now, output));
                }
                return Ok(Some((self.now, output)));
            }
            if !self.lines.advance()? {
                return Ok(None);
            }
            match self.lines.text.trim_ascii_start().first() {
                None => {}
                Some(b'{') => self.verify_checkpoint(self.lines.parse()?),
                Some(b'[') => self.play(self.lines.parse()?)?,
                Some(_) => self.play((self.lines.parse()?, Event::Tick))?,
            }
        }
    }

    fn play(&mut self, (elapsed_us, event): (u64, Event)) -> Result<(), ReplayError> {
        self.now += Duration::from_micros(elapsed_us);
        if self.now > LONGEST || matches!(event, Event::Pulse(heard) if heard.at > LONGEST) {
            return Err(self.lines.damaged("its time is beyond any real run"));
        }
        self.engine.handle(self.now, event);
        Ok(())
    }
}

impl<Reader: BufRead> Iterator for Replay<Reader> {
    type Item = Result<(Duration, Output), ReplayError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_output().transpose()
    }
}

struct Lines<Reader> {
    reader: Reader,
    text: Vec<u8>,
    number: u64,
    cut_short: bool,
}

impl<Reader: BufRead> Lines<Reader> {
    /// Reads the next line, and says whether there was a whole one.
    fn advance(&mut self) -> Result<bool, ReplayError> {
        self.text.clear();
        self.number += 1;
        let length = self.reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.text)?;
        let is_whole = self.text.ends_with(b"\n");
        if !is_whole && length as u64 == MAX_LINE_BYTES {
            return Err(self.damaged("it is too long"));
        }
        self.cut_short |= !is_whole && length > 0;
        Ok(is_whole)
    }

    fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T, ReplayError> {
        serde_json::from_slice(&self.text).map_err(|error| self.damaged(error))
    }

    fn damaged(&self, why: impl ToString) -> ReplayError {
        ReplayError::Damaged { line: self.number, why: why.to_string().replace(char::is_control, " ") }
    }
}
