//! Reading and writing the game's structures, for either pointer width and either character set.

use super::code::{Code, Outcome, require};
use super::guid::Guid;
use crate::memory::{Memory, PointerWidth};

/// The length of every text field, in characters.
pub(super) const MAX_PATH: usize = 260;

/// Which of an object's two interfaces the game holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charset {
    /// The interface whose name ends in A.
    Ansi,
    /// The interface whose name ends in W.
    Wide,
}

impl Charset {
    /// The size of one character.
    pub const fn bytes(self) -> usize {
        self as usize + 1
    }

    /// The size of one text field.
    pub const fn text_bytes(self) -> usize {
        MAX_PATH * self.bytes()
    }
}

/// A structure that is being written, field by field.
#[derive(Default)]
pub(super) struct Writer(pub Vec<u8>);

impl Writer {
    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn u16(self, value: u16) -> Self {
        self.bytes(&value.to_le_bytes())
    }

    pub fn u32(self, value: u32) -> Self {
        self.bytes(&value.to_le_bytes())
    }

    pub fn guid(self, guid: Guid) -> Self {
        self.bytes(&guid.0)
    }

    pub fn text(mut self, text: &str, charset: Charset) -> Self {
        let end = self.0.len() + charset.text_bytes();
        for unit in text.encode_utf16().take(MAX_PATH - 1) {
            self.0.extend_from_slice(&unit.to_le_bytes()[..charset.bytes()]);
        }
        self.0.resize(end, 0);
        self
    }

    /// The fields, after a first one that holds the size of the whole.
    pub fn with_size(self) -> Vec<u8> {
        Self::default().u32(self.0.len() as u32 + 4).bytes(&self.0).0
    }
}

/// A structure that is being read, field by field, with C's alignment.
pub(super) struct Reader<'a> {
    memory: &'a dyn Memory,
    start: u64,
    offset: u64,
}

impl<'a> Reader<'a> {
    pub fn new(memory: &'a dyn Memory, address: u64) -> Outcome<Self> {
        require(address != 0, Code::POINTER)?;
        Ok(Self { memory, start: address, offset: 0 })
    }

    /// The address of the next field.
    pub fn address(&self) -> u64 {
        self.start.wrapping_add(self.offset)
    }

    pub fn u32(&mut self) -> Outcome<u32> {
        Ok(self.unsigned(4)? as u32)
    }

    pub fn pointer(&mut self) -> Outcome<u64> {
        self.unsigned(self.memory.pointer_width().bytes())
    }

    pub fn guid(&mut self) -> Outcome<Guid> {
        let mut guid = Guid::NULL;
        self.memory.read(self.address(), &mut guid.0)?;
        self.offset += 16;
        Ok(guid)
    }

    /// Text up to its terminator, or as much as fits a text field.
    pub fn text(&mut self, charset: Charset) -> Outcome<String> {
        let mut units = Vec::new();
        while units.len() < MAX_PATH - 1 {
            match self.unsigned(charset.bytes())? {
                0 => break,
                unit => units.push(unit as u16),
            }
        }
        Ok(String::from_utf16_lossy(&units))
    }

    fn unsigned(&mut self, size: usize) -> Outcome<u64> {
        self.offset = self.offset.next_multiple_of(size as u64);
        let value = self.memory.read_uint(self.address(), size)?;
        self.offset += size as u64;
        Ok(value)
    }
}

/// Picks a structure's size for the game's pointer width.
pub(super) fn by_width(memory: &dyn Memory, bits_32: u32, bits_64: u32) -> u32 {
    match memory.pointer_width() {
        PointerWidth::Bits32 => bits_32,
        PointerWidth::Bits64 => bits_64,
    }
}

pub(super) fn read_guid(memory: &dyn Memory, address: u64) -> Outcome<Guid> {
    Reader::new(memory, address)?.guid()
}

pub(super) fn write_u32(memory: &mut dyn Memory, address: u64, value: u32) -> Outcome<()> {
    require(address != 0, Code::POINTER)?;
    Ok(memory.write(address, &value.to_le_bytes())?)
}

pub(super) fn write_pointer(memory: &mut dyn Memory, address: u64, value: u64) -> Outcome<()> {
    require(address != 0, Code::POINTER)?;
    Ok(memory.write(address, &value.to_le_bytes()[..memory.pointer_width().bytes()])?)
}

/// The size that the game put at the start of a structure, if it is one of `sizes`.
pub(super) fn declared_size(memory: &dyn Memory, address: u64, sizes: &[usize]) -> Outcome<usize> {
    let size = Reader::new(memory, address)?.u32()? as usize;
    require(sizes.contains(&size), Code::INVALID_PARAM)?;
    Ok(size)
}

/// Fills a structure that starts with its size. Its DirectX 3 form lacks the last `newer_bytes`.
pub(super) fn fill(memory: &mut dyn Memory, address: u64, whole: &[u8], newer_bytes: usize) -> Outcome {
    let size = declared_size(memory, address, &[whole.len(), whole.len() - newer_bytes])?;
    memory.write(address.wrapping_add(4), &whole[4..size])?;
    Ok(Code::OK)
}
