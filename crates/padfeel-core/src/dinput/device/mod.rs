//! One device object: how the game has set it up, and whether it is acquired.

mod action_map;
mod format;
mod input;
mod merge;
mod property;
mod queue;
mod read;
mod value;

pub(super) use action_map::ActionFormat;
use format::Format;
pub(super) use input::{Held, Stamp};
use merge::Merge;
use queue::Queue;
pub use queue::Record;
pub(super) use read::DataRequest;
use value::{Button, FULL_SCALE, Scale};

use super::catalog::{Control, DeviceKind};
use super::code::{Code, Outcome, require};
use super::host::Host;

const EXCLUSIVE: u32 = 0x1;
const NON_EXCLUSIVE: u32 = 0x2;
const FOREGROUND: u32 = 0x4;
const BACKGROUND: u32 = 0x8;
const NO_WINDOWS_KEY: u32 = 0x10;

/// How a game names a control in a property or in `GetObjectInfo`.
const WHOLE_DEVICE: u32 = 0;
const BY_OFFSET: u32 = 1;
const BY_ID: u32 = 2;
const BY_USAGE: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Unacquired,
    Acquired,
    /// The pad or the focus went while it was acquired, and the game has not tried again yet.
    Lost,
}

/// What is known of one control. Which of the fields matter depends on its class.
#[derive(Clone, Copy, Default)]
struct ControlState {
    /// Its place in the data format.
    offset: Option<u32>,
    app_data: Option<u64>,
    button: Button,
    /// Of a stick or a trigger, from -1 to 1.
    position: f32,
    scale: Scale,
    /// Of a mouse axis, since it was acquired.
    travel: i32,
    /// An axis's absolute value at the last state read, from which relative ones are measured.
    last_read: i32,
}

pub(super) struct Device {
    pub kind: DeviceKind,
    /// The window that must be in front, or `None` if the device is read in the background too.
    pub foreground_window: Option<u64>,
    /// The handle to signal at each change, or zero.
    pub event: u64,
    access: Access,
    format: Option<Format>,
    controls: Vec<ControlState>,
    /// The buttons that are down or have an edge to show, so that a read need not visit all 256 keys.
    stirring: Vec<usize>,
    relative: bool,
    queue: Queue,
    gain: u32,
    /// Set if this device only adds to one of the system's, which then has the last word on every setting.
    merge: Option<Merge>,
    /// The game's structure, kept between reads so that they allocate nothing.
    image: Vec<u8>,
}

impl Device {
    pub fn new(kind: DeviceKind) -> Self {
        Self {
            kind,
            foreground_window: None,
            event: 0,
            access: Access::Unacquired,
            format: None,
            controls: kind.controls().map(|_| ControlState::default()).collect(),
            stirring: Vec::new(),
            relative: false,
            queue: Queue::default(),
            gain: FULL_SCALE,
            merge: None,
            image: Vec::new(),
        }
    }

    /// A device whose input is added to that of the system's own.
    pub fn merging(kind: DeviceKind) -> Self {
        Self { merge: Some(Merge::new(kind)), ..Self::new(kind) }
    }

    pub fn is_acquired(&self) -> bool {
        self.access == Access::Acquired
    }

    pub fn require_acquired(&self) -> Outcome<()> {
        match self.access {
            Access::Acquired => Ok(()),
            Access::Lost => Err(Code::INPUT_LOST),
            Access::Unacquired => Err(Code::NOT_ACQUIRED),
        }
    }

    pub fn require_unacquired(&self) -> Outcome<()> {
        require(!self.is_acquired() || self.merge.is_some(), Code::ACQUIRED)
    }

    pub fn set_data_format(&mut self, host: &dyn Host, address: u64) -> Outcome {
        require(address != 0, Code::POINTER)?;
        self.require_unacquired()?;
        if self.merge.is_some() {
            // The system has changed its format, so the old one must not outlive a failure to read the new.
            self.unacquire();
            self.format = None;
        }
        self.use_format(Format::read(host, address, self.kind, self.merge.is_some())?);
        Ok(Code::OK)
    }

    pub fn set_cooperative_level(&mut self, host: &dyn Host, window: u64, flags: u32) -> Outcome {
        let (sharing, ground) = (flags & (EXCLUSIVE | NON_EXCLUSIVE), flags & (FOREGROUND | BACKGROUND));
        if self.merge.is_none() {
            let one_of_each = sharing.count_ones() == 1 && ground.count_ones() == 1;
            require(one_of_each && flags & !NO_WINDOWS_KEY == sharing | ground, Code::INVALID_PARAM)?;
            let needs_window = window != 0 || sharing | ground != NON_EXCLUSIVE | BACKGROUND;
            require(!needs_window || (window != 0 && host.is_top_level_window(window)), Code::HANDLE)?;
            let shared_with_all = self.kind != DeviceKind::Gamepad && ground == BACKGROUND;
            require(!(shared_with_all && sharing == EXCLUSIVE), Code::UNSUPPORTED)?;
            self.require_unacquired()?;
        }
        self.foreground_window = (ground == FOREGROUND).then_some(window);
        Ok(Code::OK)
    }

    pub fn acquire(&mut self, host: &dyn Host, held: &Held) -> Outcome {
        if self.is_acquired() {
            return Ok(Code::NO_EFFECT);
        }
        self.unacquire();
        require(self.format.is_some(), Code::INVALID_PARAM)?;
        require(held.is_attached(self.kind), Code::UNPLUGGED)?;
        let in_front = |window| self.merge.is_some() || host.is_foreground(window);
        require(self.foreground_window.is_none_or(in_front), Code::OTHER_APP_HAS_PRIORITY)?;
        self.start_from(held);
        self.access = Access::Acquired;
        Ok(Code::OK)
    }

    /// The keyboard and the mouse keep their unread records, since one may be the release of a key that the game
    /// has read as pressed.
    pub fn unacquire(&mut self) -> Code {
        let code = if self.is_acquired() { Code::OK } else { Code::NO_EFFECT };
        self.access = Access::Unacquired;
        if self.kind == DeviceKind::Gamepad {
            self.discard_records();
        }
        // Moves the pad's pending records to the queue, which outlasts the next `Acquire`.
        self.merge_records(&[], false);
        code
    }

    fn discard_records(&mut self) {
        self.queue.clear();
        if let Some(merge) = &mut self.merge {
            merge.pending.clear();
        }
    }

    /// Returns whether the device was acquired until now.
    pub fn lose(&mut self) -> bool {
        let was_acquired = self.is_acquired();
        if was_acquired {
            self.access = Access::Lost;
        }
        was_acquired
    }

    /// Whether the model, and not the system, decides when this device loses the focus.
    pub fn stands_alone(&self) -> bool {
        self.merge.is_none()
    }

    /// The control that the game names by `what`, which is an offset, an id or a usage as `how` says.
    pub fn find_control(&self, how: u32, what: u32) -> Outcome<Control> {
        let mut controls = self.kind.controls();
        match how {
            BY_OFFSET => self.format.as_ref().and_then(|format| format.control_at(what)),
            BY_ID => controls.find(|control| control.has_id(what)),
            BY_USAGE if self.kind == DeviceKind::Gamepad => controls.find(|control| control.usage() == what),
            BY_USAGE => return Err(Code::UNSUPPORTED),
            _ => return Err(Code::INVALID_PARAM),
        }
        .ok_or(Code::NOT_FOUND)
    }

    fn use_format(&mut self, format: Format) {
        self.discard_records();
        for control in &mut self.controls {
            (control.offset, control.app_data) = (None, None);
            control.button = Button::default();
        }
        for binding in &format.bindings {
            self.controls[binding.control.index].offset = Some(binding.offset);
        }
        self.relative = format.relative;
        self.image.resize(format.bytes as usize, 0);
        self.format = Some(format);
    }
}
