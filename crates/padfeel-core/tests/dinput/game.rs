//! A game in flat memory, with just enough of dinput.h to be readable.

use std::rc::Rc;
use std::time::Duration;

use padfeel_core::dinput::{BLOCK_BYTES, Code, DeviceMethod, DirectInput, Guid, Host, Method, RootMethod};
use padfeel_core::input::{GameInput, Key};
use padfeel_core::memory::{BadAddress, FlatMemory, Memory, PointerWidth};
use padfeel_core::pad::{Button, Snapshot};

pub const WIDTHS: [PointerWidth; 2] = [PointerWidth::Bits32, PointerWidth::Bits64];
pub const BLOCK: u64 = 0x1_0000;
pub const CALLBACK: u64 = 0x40_1000;

pub const AXIS: u32 = 0x03;
pub const BUTTON: u32 = 0x0C;
pub const POV: u32 = 0x10;
pub const ANY: u32 = 0x00FF_FF00;
pub const OPTIONAL: u32 = 0x8000_0000;
pub const ABSOLUTE: u32 = 1;
pub const RELATIVE: u32 = 2;

pub const BUFFER_SIZE: u64 = 1;
pub const RANGE: u64 = 4;
pub const DEAD_ZONE: u64 = 5;
pub const SATURATION: u64 = 6;
pub const WHOLE_DEVICE: [u32; 2] = [0, 0];

pub const W: Key = Key(0x11);
pub const SPACE: Key = Key(0x39);

/// A format entry: the GUID, the offset and the type.
pub type Entry = (Option<Guid>, u32, u32);
type Callback = Rc<dyn Fn(&mut Game, &[u64]) -> u32>;

pub struct Game {
    pub input: Rc<DirectInput>,
    pub memory: FlatMemory<Vec<u8>>,
    pub root: u64,
    pub now: Duration,
    pub frames: u32,
    pub in_front: bool,
    pub signalled: Vec<u64>,
    pub callback: Callback,
    /// The start of each descriptor that a callback was shown.
    pub shown: Vec<Vec<u8>>,
    free: u64,
}

impl Memory for Game {
    fn pointer_width(&self) -> PointerWidth {
        self.memory.width
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAddress> {
        self.memory.read(address, bytes)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), BadAddress> {
        self.memory.write(address, bytes)
    }
}

impl Host for Game {
    fn now(&self) -> Duration {
        self.now
    }

    fn call_back(&mut self, _function: u64, arguments: &[u64]) -> u32 {
        self.shown.push(self.bytes(arguments[0], 64));
        self.callback.clone()(self, arguments)
    }

    fn begin_frame(&mut self) {
        self.frames += 1;
    }

    fn is_foreground(&self, _window: u64) -> bool {
        self.in_front
    }
}

impl Game {
    pub fn new(width: PointerWidth) -> Self {
        let mut game = Self {
            input: Rc::default(),
            memory: FlatMemory { base: BLOCK, bytes: vec![0xCD; 8 * BLOCK_BYTES], width },
            root: 0,
            now: Duration::ZERO,
            frames: 0,
            in_front: true,
            signalled: Vec::new(),
            callback: Rc::new(|_, _| 1),
            shown: Vec::new(),
            free: BLOCK + BLOCK_BYTES as u64,
        };
        game.input.install(&mut game.memory, BLOCK, |method| 0xF000_0000 + method.id() as u64).unwrap();
        let (interface, out) = (game.put(&Guid::DIRECT_INPUT_8A.0), game.put(&[0; 8]));
        assert_eq!(game.call(Method::Create, &[0x40_0000, 0x0800, interface, out, 0]), Code::OK);
        game.root = game.read_pointer(out).unwrap();
        game
    }

    pub fn call(&mut self, method: impl Into<Method>, arguments: &[u64]) -> Code {
        self.input.clone().call(self, method.into(), arguments)
    }

    pub fn put(&mut self, bytes: &[u8]) -> u64 {
        let address = self.free;
        self.write(address, bytes).unwrap();
        self.free += bytes.len().next_multiple_of(8) as u64;
        address
    }

    pub fn put_words(&mut self, words: &[u32]) -> u64 {
        self.put(&to_bytes(words))
    }

    /// A pointer as the words of a structure.
    pub fn pointer(&self, address: u64) -> Vec<u32> {
        [address as u32, 0][..self.pointer_width().bytes() / 4].to_vec()
    }

    pub fn bytes(&self, address: u64, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.read(address, &mut bytes).unwrap();
        bytes
    }

    pub fn words(&self, address: u64, count: usize) -> Vec<u32> {
        to_words(&self.bytes(address, 4 * count))
    }

    pub fn feed(&mut self, input: GameInput) {
        self.input.feed(self.now, &input, |event| self.signalled.push(event));
    }

    pub fn key(&mut self, key: Key, down: bool) {
        self.feed(GameInput::Key { key, down });
    }

    pub fn hold(&mut self, buttons: &[Button]) {
        self.feed(GameInput::Gamepad(Some(Snapshot {
            buttons: buttons.iter().copied().collect(),
            ..Snapshot::default()
        })));
    }

    pub fn try_create(&mut self, guid: Guid) -> Result<u64, Code> {
        let (guid, out) = (self.put(&guid.0), self.put(&[0xFF; 8]));
        let code = self.call(RootMethod::CreateDevice, &[self.root, guid, out, 0]);
        let device = self.read_pointer(out).unwrap();
        assert_eq!(device != 0, code == Code::OK);
        if device == 0 { Err(code) } else { Ok(device) }
    }

    pub fn create(&mut self, guid: Guid) -> u64 {
        self.try_create(guid).unwrap()
    }

    pub fn put_format(&mut self, axes: u32, bytes: u32, entries: &[Entry]) -> u64 {
        let words = self.pointer(0).len() as u32;
        let mut array = Vec::new();
        for &(guid, offset, id) in entries {
            let guid = guid.map_or(0, |guid| self.put(&guid.0));
            array.extend([self.pointer(guid), vec![offset, id, 0], vec![0; words as usize - 1]].concat());
        }
        let array = self.put_words(&array);
        let header = vec![16 + 8 * words, 8 + 8 * words, axes, bytes, entries.len() as u32];
        self.put_words(&[header, vec![0; words as usize - 1], self.pointer(array)].concat())
    }

    pub fn set_format(&mut self, device: u64, axes: u32, bytes: u32, entries: &[Entry]) -> Code {
        let format = self.put_format(axes, bytes, entries);
        self.call(DeviceMethod::SetDataFormat, &[device, format])
    }

    /// `control` is the header's object and how it is named.
    pub fn set_property(&mut self, device: u64, property: u64, control: [u32; 2], value: &[u32]) -> Code {
        let header = self.put_words(&[&[16 + 4 * value.len() as u32, 16], &control[..], value].concat());
        self.call(DeviceMethod::SetProperty, &[device, property, header])
    }

    pub fn property(
        &mut self,
        device: u64,
        property: u64,
        control: [u32; 2],
        words: usize,
    ) -> Result<Vec<u32>, Code> {
        let header = self.put_words(&[&[16 + 4 * words as u32, 16], &control[..], &vec![0; words]].concat());
        match self.call(DeviceMethod::GetProperty, &[device, property, header]) {
            Code::OK => Ok(self.words(header + 16, words)),
            refusal => Err(refusal),
        }
    }

    /// Gives a device a format and a buffer, and acquires it.
    pub fn start(
        &mut self,
        device: u64,
        (axes, bytes, entries): (u32, u32, Vec<Entry>),
        buffer_size: u32,
    ) -> u64 {
        assert_eq!(self.set_format(device, axes, bytes, &entries), Code::OK);
        assert_eq!(self.set_property(device, BUFFER_SIZE, WHOLE_DEVICE, &[buffer_size]), Code::OK);
        assert_eq!(self.call(DeviceMethod::Acquire, &[device]), Code::OK);
        device
    }

    pub fn keyboard(&mut self, buffer_size: u32) -> u64 {
        let device = self.create(Guid::SYS_KEYBOARD);
        self.start(device, keyboard_format(), buffer_size)
    }

    pub fn mouse(&mut self, buffer_size: u32) -> u64 {
        let device = self.create(Guid::SYS_MOUSE);
        self.start(device, mouse_format(), buffer_size)
    }

    pub fn gamepad(&mut self, buffer_size: u32) -> u64 {
        self.hold(&[]);
        let device = self.create(Guid::GAMEPAD);
        self.start(device, halo_format(), buffer_size)
    }

    pub fn state(&mut self, device: u64, bytes: usize) -> Result<Vec<u8>, Code> {
        match self.call(DeviceMethod::GetDeviceState, &[device, bytes as u64, self.free]) {
            Code::OK => Ok(self.bytes(self.free, bytes)),
            refusal => Err(refusal),
        }
    }

    pub fn record_bytes(&self) -> u64 {
        16 + self.pointer_width().bytes() as u64
    }

    /// The result code, and each record's offset and data.
    pub fn data(&mut self, device: u64, wanted: u32, flags: u64) -> (Code, Vec<(u32, u32)>) {
        let count = self.put_words(&[wanted]);
        let code =
            self.call(DeviceMethod::GetDeviceData, &[device, self.record_bytes(), self.free, count, flags]);
        (code, if code.succeeded() { self.records(self.free, count) } else { Vec::new() })
    }

    pub fn records(&self, array: u64, count: u64) -> Vec<(u32, u32)> {
        let records =
            (0..self.words(count, 1)[0].into()).map(|n: u64| self.words(array + n * self.record_bytes(), 2));
        records.map(|record| (record[0], record[1])).collect()
    }
}

pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

pub fn by_id(class: u32, instance: u32) -> [u32; 2] {
    [class | instance << 8, 2]
}

pub fn keyboard_format() -> (u32, u32, Vec<Entry>) {
    (RELATIVE, 256, (0..256).map(|key| (Some(Guid::KEY), key, OPTIONAL | BUTTON | key << 8)).collect())
}

pub fn mouse_format() -> (u32, u32, Vec<Entry>) {
    let axes = [Guid::X_AXIS, Guid::Y_AXIS, Guid::Z_AXIS].into_iter().zip([0, 4, 8]);
    let axes = axes.map(|(guid, offset)| (Some(guid), offset, AXIS | ANY));
    (RELATIVE, 20, axes.chain((12..20).map(|offset| (None, offset, OPTIONAL | BUTTON | ANY))).collect())
}

/// 32 axes, 16 hats and 32 buttons, none of them named.
pub fn halo_format() -> (u32, u32, Vec<Entry>) {
    let run = |start: u32, count: u32, size: u32, class: u32| {
        (0..count).map(move |n| (None, start + n * size, OPTIONAL | class | ANY))
    };
    (ABSOLUTE, 224, run(0, 32, 4, AXIS).chain(run(128, 16, 4, POV)).chain(run(192, 32, 1, BUTTON)).collect())
}
