//! Action maps, by which a game names what it wants ("steer", "fire") and is given controls for it.

use super::Device;
use super::format::{Binding, Format, MAX_ENTRIES};
use crate::dinput::catalog::{Control, DeviceKind, GAMEPAD_FIRST_BUTTON, class};
use crate::dinput::code::{Code, Outcome, require};
use crate::dinput::guid::Guid;
use crate::dinput::layout::{Charset, Reader, Writer, by_width};
use crate::memory::Memory;
use crate::pad::Button;

// The flags of an action.
const MAPPED_BY_GAME: u32 = 0x2;
const NEVER_MAP: u32 = 0x4;
const KEEP_RANGE: u32 = 0x8;

// How an action came by its control.
const UNMAPPED: u32 = 0;
const AS_REQUESTED: u32 = 0x2;
const BY_DEFAULT: u32 = 0x20;

// The top byte of a semantic. The lower values are genres of game, whose actions go to controllers.
const KEYBOARD: u32 = 0x81;
const MOUSE: u32 = 0x82;
const ANY_GENRE: u32 = 0xFF;

/// One `DIACTION`.
struct Action {
    app_data: u64,
    semantic: u32,
    flags: u32,
    /// The address of the three fields below, which a build fills in.
    result_address: u64,
    device: Guid,
    control_id: u32,
    how: u32,
}

/// A `DIACTIONFORMAT`.
pub struct ActionFormat {
    actions: Vec<Action>,
    buffer_size: u32,
    axis_range: [i32; 2],
}

impl ActionFormat {
    pub fn read(memory: &dyn Memory, address: u64, charset: Charset) -> Outcome<Self> {
        require(address != 0, Code::INVALID_PARAM)?;
        let mut header = Reader::new(memory, address)?;
        let unpadded = by_width(memory, 68, 76) + charset.text_bytes() as u32;
        let sizes = [unpadded.next_multiple_of(by_width(memory, 4, 8)), by_width(memory, 40, 48)];
        require([header.u32()?, header.u32()?] == sizes, Code::INVALID_PARAM)?;
        let (bytes, count, array) = (header.u32()?, header.u32()?, header.pointer()?);
        require((1..=MAX_ENTRIES).contains(&count) && bytes == 4 * count && array != 0, Code::INVALID_PARAM)?;
        let (_map, _genre) = (header.guid()?, header.u32()?);
        let actions =
            (0..count).map(|number| Action::read(memory, array.wrapping_add((number * sizes[1]).into())));
        Ok(Self {
            actions: actions.collect::<Outcome<_>>()?,
            buffer_size: header.u32()?,
            axis_range: [header.u32()? as i32, header.u32()? as i32],
        })
    }

    /// Bit 0 if the device can serve an essential action, and bit 1 if it can serve an optional one.
    pub fn priorities_served(&self, device: DeviceKind) -> u32 {
        let served =
            self.actions.iter().filter(|action| device.controls().any(|control| action.suits(control)));
        served.fold(0, |priorities, action| priorities | 1 << (action.semantic >> 14 & 1))
    }
}

impl Action {
    fn read(memory: &dyn Memory, address: u64) -> Outcome<Self> {
        let mut action = Reader::new(memory, address)?;
        let (app_data, semantic, flags, _name) =
            (action.pointer()?, action.u32()?, action.u32()?, action.pointer()?);
        require(semantic != 0, Code::INVALID_PARAM)?;
        let result_address = action.address();
        Ok(Self {
            app_data,
            semantic,
            flags,
            result_address,
            device: action.guid()?,
            control_id: action.u32()?,
            how: action.u32()?,
        })
    }

    fn suits(&self, control: Control) -> bool {
        let (genre, number) = (self.semantic >> 24, self.semantic & 0xFF);
        match (genre, control.device) {
            (KEYBOARD, DeviceKind::Keyboard) | (MOUSE, DeviceKind::Mouse) => {
                control.native_offset() == number
            }
            (..KEYBOARD | ANY_GENRE, DeviceKind::Gamepad) => {
                match (self.semantic >> 9 & 3, control.class()) {
                    (1, class::ABSOLUTE_AXIS) => self.axes().contains(&control.guid()),
                    (2, class::PUSH_BUTTON) => self
                        .button()
                        .is_none_or(|button| control.index == GAMEPAD_FIRST_BUTTON + button as usize),
                    (3, class::HAT) => true,
                    _ => false,
                }
            }
            _ => false,
        }
    }

    /// A genre's Z and R axes look and turn, so they go to the right stick. Pedals and sliders get no axis.
    fn axes(&self) -> &'static [Guid] {
        match (self.semantic >> 15 & 0xF, self.semantic >> 24 == ANY_GENRE) {
            (0, _) => {
                &[Guid::X_AXIS, Guid::Y_AXIS, Guid::Z_AXIS, Guid::RX_AXIS, Guid::RY_AXIS, Guid::RZ_AXIS]
            }
            (1, _) => &[Guid::X_AXIS],
            (2, _) => &[Guid::Y_AXIS],
            (3, true) => &[Guid::Z_AXIS],
            (4, true) => &[Guid::RZ_AXIS],
            (4 | 5, _) => &[Guid::RX_AXIS],
            (3 | 6, _) => &[Guid::RY_AXIS],
            _ => &[],
        }
    }

    /// The one button that will do: every genre has the same numbers for its directions and its menu.
    fn button(&self) -> Option<Button> {
        match self.semantic & 0xFF {
            _ if self.semantic >> 24 == ANY_GENRE => None,
            0xE0 => Some(Button::DpadUp),
            0xE4 => Some(Button::DpadLeft),
            0xE8 => Some(Button::DpadDown),
            0xEC => Some(Button::DpadRight),
            0xFD => Some(Button::Start),
            _ => None,
        }
    }

    /// The control of `device` that the action has been given.
    fn control(&self, device: DeviceKind) -> Option<Control> {
        let ours = DeviceKind::from_guid(self.device) == Some(device) && self.flags & NEVER_MAP == 0;
        device.controls().find(|control| ours && self.how != UNMAPPED && control.has_id(self.control_id))
    }
}

impl Device {
    pub fn build_action_map(&self, memory: &mut dyn Memory, mut format: ActionFormat, flags: u32) -> Outcome {
        const PRESERVE: u32 = 1;
        require(matches!(flags, 0 | PRESERVE | 2 | 4), Code::INVALID_PARAM)?;
        let mut free: Vec<Control> = self.kind.controls().collect();
        for action in &mut format.actions {
            if action.flags & MAPPED_BY_GAME != 0 {
                action.how = AS_REQUESTED;
            } else if action.flags & NEVER_MAP != 0 {
                action.how = UNMAPPED;
            } else if flags != PRESERVE || action.how == UNMAPPED {
                (action.device, action.how) = (Guid::NULL, UNMAPPED);
            }
            let taken = action.control(self.kind);
            free.retain(|control| Some(*control) != taken);
        }

        // The genre's own actions choose first, and among them those that only one button suits.
        format.actions.sort_by_key(|action| (action.semantic >> 24 == ANY_GENRE, action.button().is_none()));
        for action in &mut format.actions {
            if action.how == UNMAPPED
                && action.flags & NEVER_MAP == 0
                && let Some(found) = free.iter().position(|control| action.suits(*control))
            {
                (action.device, action.control_id, action.how) =
                    (self.kind.guid(), free.remove(found).id(), BY_DEFAULT);
            }
            let result = Writer::default().guid(action.device).u32(action.control_id).u32(action.how);
            memory.write(action.result_address, &result.0)?;
        }
        let served = format.actions.iter().any(|action| action.control(self.kind).is_some());
        Ok(if served { Code::OK } else { Code::NO_EFFECT })
    }

    pub fn set_action_map(&mut self, map: &ActionFormat, flags: u32) -> Outcome {
        const FORCE_SAVE: u32 = 2;
        require(flags <= FORCE_SAVE, Code::INVALID_PARAM)?;
        self.require_unacquired()?;
        self.unacquire();

        let mapped: Vec<(&Action, Binding)> = (map.actions.iter().zip((0..).step_by(4)))
            .filter_map(|(action, offset)| {
                Some((action, Binding { control: action.control(self.kind)?, offset }))
            })
            .collect();
        self.use_format(Format {
            bytes: 4 * map.actions.len() as u32,
            bindings: mapped.iter().map(|(_, binding)| *binding).collect(),
            spare_hats: Vec::new(),
            relative: self.kind == DeviceKind::Mouse,
        });
        for (action, binding) in &mapped {
            let state = &mut self.controls[binding.control.index];
            state.app_data = Some(action.app_data);
            if action.flags & KEEP_RANGE == 0 && map.axis_range[0] < map.axis_range[1] {
                state.scale.range = map.axis_range;
            }
        }
        self.queue.size = map.buffer_size;
        Ok(match flags {
            FORCE_SAVE => Code::SETTINGS_NOT_SAVED,
            _ if mapped.is_empty() => Code::NO_EFFECT,
            _ => Code::OK,
        })
    }
}
