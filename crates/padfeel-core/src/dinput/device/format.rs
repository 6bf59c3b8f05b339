//! Data formats: where in the game's own structure each control goes.

use crate::dinput::catalog::{ANY_INSTANCE, ASPECT_POSITION, Control, DeviceKind, SPECIAL_ATTRIBUTES, class};
use crate::dinput::code::{Code, Outcome, require};
use crate::dinput::guid::Guid;
use crate::dinput::layout::{Reader, by_width, read_guid};
use crate::memory::Memory;

/// The stock formats have at most 256 entries and 272 bytes.
pub(super) const MAX_ENTRIES: u32 = 4096;
const MAX_BYTES: u32 = 65_536;

const RELATIVE_AXES: u32 = 2;
const OPTIONAL: u32 = 0x8000_0000;
const ASPECTS: u32 = 0xF00;

/// A control and its place in the game's structure.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub control: Control,
    pub offset: u32,
}

#[derive(Default)]
pub(super) struct Format {
    pub bytes: u32,
    pub bindings: Vec<Binding>,
    /// The offsets of hats that the device lacks. They read centred, since zero would be north.
    pub spare_hats: Vec<u32>,
    /// Whether axes report their change and not their position.
    pub relative: bool,
}

/// One `DIOBJECTDATAFORMAT`.
struct Entry {
    guid: Option<Guid>,
    offset: u32,
    id: u32,
    flags: u32,
}

impl Format {
    /// Reads a `DIDATAFORMAT`. One that the system's device has already `accepted` is taken as far as it goes.
    pub fn read(memory: &dyn Memory, address: u64, device: DeviceKind, accepted: bool) -> Outcome<Self> {
        let check = |condition: bool, reason: std::fmt::Arguments<'_>| {
            if !condition && !accepted {
                log::info!("DirectInput: refused a data format for {}: {reason}", device.name());
                return Err(Code::INVALID_PARAM);
            }
            Ok(condition)
        };
        let mut header = Reader::new(memory, address)?;
        let sizes = [by_width(memory, 24, 32), by_width(memory, 16, 24)];
        check([header.u32()?, header.u32()?] == sizes, format_args!("wrong structure sizes"))?;
        let (flags, bytes, count, entries) = (header.u32()?, header.u32()?, header.u32()?, header.pointer()?);
        check(flags <= RELATIVE_AXES, format_args!("flags {flags:#x}"))?;
        check(bytes % 4 == 0, format_args!("{bytes} bytes is not a multiple of 4"))?;
        require(
            bytes <= MAX_BYTES && count <= MAX_ENTRIES && (count == 0 || entries != 0),
            Code::INVALID_PARAM,
        )?;

        let relative = if flags == 0 { device == DeviceKind::Mouse } else { flags == RELATIVE_AXES };
        let mut format = Self { bytes, relative, ..Self::default() };
        let mut free: Vec<Control> = device.controls().collect();
        for number in 0..count {
            let entry = Entry::read(memory, entries.wrapping_add(u64::from(number * sizes[1])))?;
            let Entry { offset, id, .. } = entry;
            let fits = |size: u32| offset.checked_add(size).is_some_and(|end| end <= bytes);
            if let Some(found) = free.iter().position(|control| entry.matches(*control)) {
                let control = free.remove(found);
                check(offset % control.bytes() == 0, format_args!("entry {number} is not aligned"))?;
                if check(fits(control.bytes()), format_args!("entry {number} is past the end"))? {
                    format.bindings.push(Binding { control, offset });
                }
            } else {
                check(
                    id & OPTIONAL != 0,
                    format_args!("no control is left for entry {number}, type {id:#x}"),
                )?;
                if entry.is_hat() && fits(4) {
                    format.spare_hats.push(offset);
                }
            }
        }
        Ok(format)
    }

    pub fn control_at(&self, offset: u32) -> Option<Control> {
        self.bindings.iter().find(|binding| binding.offset == offset).map(|binding| binding.control)
    }
}

impl Entry {
    fn read(memory: &dyn Memory, address: u64) -> Outcome<Self> {
        let mut entry = Reader::new(memory, address)?;
        let guid = match entry.pointer()? {
            0 => None,
            guid => Some(read_guid(memory, guid)?),
        };
        Ok(Self { guid, offset: entry.u32()?, id: entry.u32()?, flags: entry.u32()? })
    }

    fn matches(&self, control: Control) -> bool {
        let (class, instance) = (self.id & 0xFF, self.id & ANY_INSTANCE);
        (class == 0 || class & control.class() != 0)
            && if instance == ANY_INSTANCE {
                control.is_listed()
            } else {
                instance >> 8 == control.instance()
            }
            && self.guid.is_none_or(|guid| guid == control.guid())
            && self.id & SPECIAL_ATTRIBUTES == 0
            && (!control.is_axis() || matches!(self.flags & ASPECTS, 0 | ASPECT_POSITION))
    }

    fn is_hat(&self) -> bool {
        self.id & 0xFF == class::HAT || self.guid == Some(Guid::POV)
    }
}
