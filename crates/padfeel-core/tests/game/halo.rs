//! A Halo that is only its memory, its menu cursor and the input that it has been sent.

use std::cell::Cell;
use std::time::Duration;

use padfeel_core::game::{Executable, FileHash};
use padfeel_core::input::{GameInput, Key};
use padfeel_core::memory::{BadAddress, FlatMemory, Memory, PointerWidth};
use padfeel_core::pad::{Button, PadInfo, Snapshot};
use padfeel_core::settings::Overrides;
use padfeel_core::{Engine, Event, FrameClock, Output, Profile, Settings};

pub const IN_SHELL: u64 = 0x718FC9;
pub const PAUSING_WIDGETS: u64 = 0x718FA6;
pub const CURSOR: [u64; 2] = [0x718F84, 0x718F88];
pub const VERSION: (u64, &str) = (0x660198, "halo pc 01.00.10.0621");
const IMAGE: std::ops::Range<u64> = 0x400000..0x900000;

/// Memory that counts every attempt on it.
pub struct Spied {
    flat: FlatMemory<Vec<u8>>,
    pub reads: Cell<u32>,
    pub writes: u32,
}

impl Memory for Spied {
    fn pointer_width(&self) -> PointerWidth {
        PointerWidth::Bits32
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAddress> {
        self.reads.update(|reads| reads + 1);
        self.flat.read(address, bytes)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), BadAddress> {
        self.writes += 1;
        self.flat.write(address, bytes)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// Its hash is in the profile.
    Retail,
    Patched,
    AnotherGame,
}

pub struct Halo {
    pub engine: Engine,
    pub memory: Spied,
    pub now: Duration,
    pub input: Vec<GameInput>,
    /// Where the cursor was at each press of the left button.
    pub clicks: Vec<[u64; 2]>,
}

impl Halo {
    /// A focused game with no pad, started with these `HALO_` variables.
    pub fn start(build: Build, variables: &[(&str, &str)]) -> Self {
        let version = if build == Build::AnotherGame { "something else" } else { VERSION.1 };
        let (profile, file) = (Profile::bundled("halo").unwrap(), version.as_bytes());
        let mut source = profile.source().replace("min_size = 2_000_000", "");
        if build == Build::Retail {
            source = source.replace(profile.executable.sha256[0].as_str(), FileHash::of(file).as_str());
        }
        let profile = Profile::parse("halo", &source).unwrap();
        let lookup = |name: &str| {
            Some(variables.iter().find(|pair| Some(pair.0) == name.strip_prefix("HALO_"))?.1.to_owned())
        };
        let (overrides, warnings) = Overrides::from_environment(profile.variable_prefix.as_deref(), lookup);
        // These two mean the opposite of what they seem to, so each gets a warning.
        let is_misleading =
            |pair: &&(&str, &str)| matches!(**pair, ("A10_GAMEPAD", "true") | ("CTLLOG", "0"));
        assert_eq!(warnings.len(), variables.iter().filter(is_misleading).count(), "{warnings:?}");
        let executable = Executable::new(&profile.executable, "halo.exe", file, IMAGE);
        let mut engine = Engine::recording(profile, Settings::default().with(&overrides));
        engine.attach(Some(executable));

        let bytes = vec![0; (IMAGE.end - IMAGE.start) as usize];
        let mut flat = FlatMemory { base: IMAGE.start, bytes, width: PointerWidth::Bits32 };
        flat.write(VERSION.0, file).unwrap();
        let memory = Spied { flat, reads: Cell::new(0), writes: 0 };
        let mut halo = Self { engine, memory, now: Duration::ZERO, input: Vec::new(), clicks: Vec::new() };
        halo.send(Event::Focus(true));
        halo
    }

    pub fn with_pad(mut self) -> Self {
        self.send(Event::PadConnected(PadInfo::virtual_pad("test")));
        self
    }

    pub fn send(&mut self, event: Event) {
        self.engine.handle(self.now, event);
        self.take_input();
    }

    pub fn hold(&mut self, buttons: &[Button]) {
        self.send(Event::Pad(Snapshot { buttons: buttons.iter().copied().collect(), ..Snapshot::default() }));
    }

    pub fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.now += Duration::from_millis(20);
            self.engine.frame(self.now, FrameClock::Game, Some(&mut self.memory));
            self.take_input();
        }
    }

    /// The key changes since the last call, as `+name` and `-name`.
    pub fn keys(&mut self) -> Vec<String> {
        let name = |key: Key, down| format!("{}{}", if down { '+' } else { '-' }, key.name().unwrap());
        let keys = self.input.drain(..).filter_map(|input| match input {
            GameInput::Key { key, down } => Some(name(key, down)),
            _ => None,
        });
        keys.collect()
    }

    pub fn get(&self, address: u64, size: usize) -> u64 {
        self.memory.flat.read_uint(address, size).unwrap()
    }

    pub fn set(&mut self, address: u64, size: usize, value: u64) {
        self.fill(address, &value.to_le_bytes()[..size]);
    }

    pub fn fill(&mut self, address: u64, bytes: &[u8]) {
        self.memory.flat.write(address, bytes).unwrap();
    }

    pub fn cursor(&self) -> [u64; 2] {
        CURSOR.map(|address| self.get(address, 4))
    }

    fn take_input(&mut self) {
        while let Some(output) = self.engine.poll_output() {
            let Output::Input(input) = output else { continue };
            match input {
                GameInput::MouseMove { dx, dy } => {
                    for (address, counts, extent) in [(CURSOR[0], dx, 640.0), (CURSOR[1], dy, 480.0)] {
                        let counts = f64::from(counts);
                        let pixels =
                            counts + if counts.abs() > 5.0 { 0.047 * counts * counts.abs() } else { 0.0 };
                        self.set(
                            address,
                            4,
                            (self.get(address, 4) as f64 + pixels.round()).clamp(0.0, extent) as u64,
                        );
                    }
                }
                GameInput::MouseButton { button: 0, down: true } => self.clicks.push(self.cursor()),
                _ => {}
            }
            self.input.push(input);
        }
    }
}
