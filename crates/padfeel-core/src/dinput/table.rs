//! The live COM objects, and their vtables and bodies in the game's memory.

use super::code::{Code, Outcome, require};
use super::device::Device;
use super::layout::{Charset, write_pointer};
use super::method::{DeviceMethod, Method};
use crate::memory::{BadAddress, Memory};

/// How many objects can be alive at once.
pub const MAX_OBJECTS: usize = 63;

/// The size of the block of the game's memory in which the vtables and objects live.
pub const BLOCK_BYTES: usize = 32 * 1024;

// The block holds the two vtables, then the descriptors that callbacks are shown, then the objects.
const DESCRIPTORS_AT: u64 = 512;
const DESCRIPTOR_BYTES: u64 = 1104;
const DESCRIPTORS: u32 = u8::BITS;
const CELLS_AT: u64 = DESCRIPTORS_AT + DESCRIPTOR_BYTES * DESCRIPTORS as u64;

/// `IDirectInput8` if it has no device, else `IDirectInputDevice8`.
pub(super) struct Object {
    /// Which cell of the block is its body: the A interface's vtable and this number, then the same for W.
    pub cell: u64,
    pub references: u32,
    /// The interface that stands for `IUnknown`.
    pub identity: Charset,
    /// For each character set, the system's interface that this object stands in front of, or zero.
    pub behind: [u64; 2],
    pub device: Option<Box<Device>>,
}

#[derive(Default)]
pub(super) struct Table {
    block: u64,
    pointer_bytes: u64,
    objects: Vec<Object>,
    /// Cells are used in turn, so a stale pointer stays stale for hundreds of later objects.
    next_cell: u64,
    descriptors_in_use: u8,
}

impl Table {
    pub fn new(
        memory: &mut dyn Memory,
        block: u64,
        entry_point: &mut dyn FnMut(Method) -> u64,
    ) -> Result<Self, BadAddress> {
        if block == 0 || block.checked_add(BLOCK_BYTES as u64).is_none() {
            return Err(BadAddress(block));
        }
        let width = memory.pointer_width().bytes();
        let mut bytes = vec![0; BLOCK_BYTES];
        for method in Method::all().filter(|method| *method != Method::Create) {
            bytes[method.id() * width..][..width]
                .copy_from_slice(&entry_point(method).to_le_bytes()[..width]);
        }
        memory.write(block, &bytes)?;
        Ok(Self { block, pointer_bytes: width as u64, ..Self::default() })
    }

    /// Makes an object with one reference, and returns its interface.
    pub fn insert(
        &mut self,
        memory: &mut dyn Memory,
        charset: Charset,
        device: Option<Device>,
    ) -> Outcome<u64> {
        require(self.block != 0, Code::NOT_INITIALIZED)?;
        if self.objects.len() == MAX_OBJECTS {
            log::warn!("DirectInput: the game already holds {MAX_OBJECTS} objects");
            return Err(Code::OUT_OF_MEMORY);
        }
        let cells = (BLOCK_BYTES as u64 - CELLS_AT) / (4 * self.pointer_bytes);
        while self.objects.iter().any(|object| object.cell == self.next_cell) {
            self.next_cell = (self.next_cell + 1) % cells;
        }
        let cell = self.next_cell;
        self.next_cell = (cell + 1) % cells;

        let first_method = if device.is_some() { Method::from(DeviceMethod::QueryInterface).id() } else { 0 };
        for interface in [Charset::Ansi, Charset::Wide].map(|charset| self.interface(cell, charset)) {
            write_pointer(memory, interface, self.block + first_method as u64 * self.pointer_bytes)?;
            write_pointer(memory, interface + self.pointer_bytes, cell + 1)?;
        }
        let device = device.map(Box::new);
        self.objects.push(Object { cell, references: 1, identity: charset, behind: [0; 2], device });
        Ok(self.interface(cell, charset))
    }

    pub fn interface(&self, cell: u64, charset: Charset) -> u64 {
        self.block + CELLS_AT + (2 * cell + charset as u64) * 2 * self.pointer_bytes
    }

    /// The live object that `this` is an interface of.
    pub fn find(&mut self, this: u64) -> Outcome<(&mut Object, Charset)> {
        let (index, charset) = self.position(this)?;
        Ok((&mut self.objects[index], charset))
    }

    pub fn root(&mut self, this: u64) -> Outcome<Charset> {
        let (object, charset) = self.find(this)?;
        require(object.device.is_none(), Code::POINTER).map(|()| charset)
    }

    pub fn device(&mut self, this: u64) -> Outcome<(&mut Device, Charset)> {
        let (object, charset) = self.find(this)?;
        Ok((object.device.as_deref_mut().ok_or(Code::POINTER)?, charset))
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    pub fn devices(&mut self) -> impl Iterator<Item = &mut Device> {
        self.objects.iter_mut().filter_map(|object| object.device.as_deref_mut())
    }

    pub fn add_reference(&mut self, this: u64) -> Outcome<u32> {
        let (object, _) = self.find(this)?;
        object.references = object.references.saturating_add(1);
        Ok(object.references)
    }

    /// Drops a reference, and with the last one the object.
    pub fn release(&mut self, this: u64) -> Outcome<u32> {
        let (index, _) = self.position(this)?;
        self.objects[index].references -= 1;
        let references = self.objects[index].references;
        if references == 0 {
            self.objects.swap_remove(index);
        }
        Ok(references)
    }

    /// Room for one descriptor. Each enumeration in progress has its own, since they nest.
    pub fn claim_descriptor(&mut self) -> Outcome<u64> {
        let free = self.descriptors_in_use.trailing_ones();
        require(free < DESCRIPTORS, Code::OUT_OF_MEMORY)?;
        self.descriptors_in_use |= 1 << free;
        Ok(self.block + DESCRIPTORS_AT + u64::from(free) * DESCRIPTOR_BYTES)
    }

    pub fn free_descriptor(&mut self, address: u64) {
        self.descriptors_in_use &= !(1 << ((address - self.block - DESCRIPTORS_AT) / DESCRIPTOR_BYTES));
    }

    fn position(&self, this: u64) -> Outcome<(usize, Charset)> {
        let position = |charset| {
            let index =
                self.objects.iter().position(|object| self.interface(object.cell, charset) == this)?;
            Some((index, charset))
        };
        position(Charset::Ansi).or_else(|| position(Charset::Wide)).ok_or(Code::POINTER)
    }
}
