//! A game's address space: its own process, another one, or an emulator's guest.

/// An address that cannot be read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no accessible memory at {0:#x}")]
pub struct BadAddress(pub u64);

/// The size of the game's pointers, which decides the layout of its structures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerWidth {
    /// Four bytes.
    Bits32,
    /// Eight bytes.
    Bits64,
}

impl PointerWidth {
    /// The size of one pointer.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Bits32 => 4,
            Self::Bits64 => 8,
        }
    }
}

/// Little-endian memory in which a bad address is an error, never a crash.
pub trait Memory {
    /// The size of pointers in this memory.
    fn pointer_width(&self) -> PointerWidth;

    /// Fills `bytes` from `address`.
    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAddress>;

    /// Stores `bytes` at `address`.
    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), BadAddress>;

    /// Reads an unsigned integer of one to eight bytes.
    fn read_uint(&self, address: u64, size: usize) -> Result<u64, BadAddress> {
        let mut bytes = [0; 8];
        self.read(address, &mut bytes[..size])?;
        Ok(u64::from_le_bytes(bytes))
    }

    /// Reads a pointer.
    fn read_pointer(&self, address: u64) -> Result<u64, BadAddress> {
        self.read_uint(address, self.pointer_width().bytes())
    }
}

/// Memory that is one run of bytes, such as a 32-bit guest's.
#[derive(Clone, Debug)]
pub struct FlatMemory<Bytes> {
    /// The address of the first byte.
    pub base: u64,
    /// The contents.
    pub bytes: Bytes,
    /// The size of pointers in it.
    pub width: PointerWidth,
}

impl<Bytes> FlatMemory<Bytes> {
    fn span(&self, address: u64, length: usize) -> Option<std::ops::Range<usize>> {
        let start = usize::try_from(address.checked_sub(self.base)?).ok()?;
        Some(start..start.checked_add(length)?)
    }
}

impl<Bytes: AsRef<[u8]> + AsMut<[u8]>> Memory for FlatMemory<Bytes> {
    fn pointer_width(&self) -> PointerWidth {
        self.width
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAddress> {
        let source = self.span(address, bytes.len()).and_then(|span| self.bytes.as_ref().get(span));
        bytes.copy_from_slice(source.ok_or(BadAddress(address))?);
        Ok(())
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), BadAddress> {
        let target = self.span(address, bytes.len()).and_then(|span| self.bytes.as_mut().get_mut(span));
        target.ok_or(BadAddress(address))?.copy_from_slice(bytes);
        Ok(())
    }
}
