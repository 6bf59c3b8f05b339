//! Adds the pad's keys and mouse to those of the system's own keyboard and mouse.

use super::queue::{Queue, Record};
use super::read::sample;
use super::value::{Button, PRESSED};
use super::{ControlState, Device};
use crate::dinput::catalog::{Control, DeviceKind, MOUSE_FIRST_BUTTON};
use crate::dinput::code::{Code, Outcome, require};
use crate::memory::Memory;

const SYSTEM: usize = 0;
const PAD: usize = 1;

const FIRE_BUTTON: Control = Control { device: DeviceKind::Mouse, index: MOUSE_FIRST_BUTTON };

pub(super) struct Merge {
    /// The pad's records, until the next read puts them in order with the system's.
    pub pending: Queue,
    /// Each control's latest data from the system and from the pad.
    levels: Vec<[u32; 2]>,
    /// The latest sequence number of each. Their sum rises with either, and is the system's own without a pad.
    sequences: [u32; 2],
}

impl Merge {
    pub fn new(kind: DeviceKind) -> Self {
        Self {
            pending: Queue::default(),
            levels: kind.controls().map(|_| [0; 2]).collect(),
            sequences: [0; 2],
        }
    }

    pub fn restart(&mut self, controls: &[ControlState], buffer_size: u32) {
        self.pending = Queue { size: buffer_size, ..Queue::default() };
        for (levels, control) in self.levels.iter_mut().zip(controls) {
            *levels = [0, if control.button.down { PRESSED } else { 0 }];
        }
    }

    /// The record as the game should see it, or `None` if the other source is holding the same button.
    fn combine(
        &mut self,
        source: usize,
        control: Option<Control>,
        relative: bool,
        record: Record,
    ) -> Option<Record> {
        self.sequences[source] = record.sequence;
        let sequence = self.sequences[SYSTEM].wrapping_add(self.sequences[PAD]);
        let Some(control) = control else { return Some(Record { sequence, ..record }) };
        let levels = &mut self.levels[control.index];
        levels[source] = record.data;
        let other = levels[1 - source];
        match control.is_axis() {
            true if !relative => Some(Record { sequence, data: record.data.wrapping_add(other), ..record }),
            false if other & PRESSED != 0 => None,
            _ => Some(Record { sequence, ..record }),
        }
    }
}

impl Device {
    /// Adds the pad's input to the state that the system wrote at `address`, and says whether the real mouse's
    /// fire button was down in it.
    pub fn add_to_state(
        &mut self,
        memory: &mut dyn Memory,
        bytes: u32,
        address: u64,
    ) -> Outcome<Option<bool>> {
        self.require_acquired()?;
        require(bytes as usize == self.image.len(), Code::INVALID_PARAM)?;
        self.change_buttons(Button::advance);
        let place = |state: &ControlState| state.offset.map(|offset| address.wrapping_add(offset.into()));
        let (mut fire, mut axes) = (None, 0..0);
        if self.kind == DeviceKind::Mouse {
            let button = place(&self.controls[FIRE_BUTTON.index]).map(|place| memory.read_uint(place, 1));
            fire = button.transpose()?.map(|button| button as u32 & PRESSED != 0);
            axes = 0..MOUSE_FIRST_BUTTON;
        }
        for index in axes.chain(self.stirring.iter().copied()) {
            let control = Control { device: self.kind, index };
            let ours = sample(&mut self.controls, control, self.relative);
            if let Some(place) = place(&self.controls[index]).filter(|_| ours != 0) {
                let size = control.bytes() as usize;
                let theirs = memory.read_uint(place, size)? as u32;
                let both = if control.is_axis() { theirs.wrapping_add(ours) } else { theirs | ours };
                memory.write(place, &both.to_le_bytes()[..size])?;
            }
        }
        Ok(fire)
    }

    /// Queues the system's records and the pad's in the order of their times, and returns each change of the
    /// real mouse's fire button.
    pub fn merge_records(&mut self, system: &[Record], overflowed: bool) -> Vec<bool> {
        let mut fire = Vec::new();
        let (Some(merge), Some(format)) = (&mut self.merge, &self.format) else { return fire };
        if std::mem::take(&mut merge.pending.overflowed) || overflowed {
            // A release may be among the lost records, and must not hide the other source for ever.
            self.queue.overflowed = true;
            for (control, levels) in self.kind.controls().zip(&mut merge.levels) {
                if !control.is_axis() {
                    *levels = [0; 2];
                }
            }
            fire.extend((self.kind == DeviceKind::Mouse && overflowed).then_some(false));
        }
        let mut system = system.iter().copied().peekable();
        loop {
            let is_first = |theirs: &Record| {
                merge
                    .pending
                    .records
                    .front()
                    .is_none_or(|ours| ours.time_ms.wrapping_sub(theirs.time_ms) as i32 >= 0)
            };
            let theirs = system.next_if(is_first).map(|record| (SYSTEM, record));
            let Some((source, record)) = theirs.or_else(|| Some((PAD, merge.pending.records.pop_front()?)))
            else {
                return fire;
            };
            let control = format.control_at(record.offset);
            if source == SYSTEM && control == Some(FIRE_BUTTON) {
                fire.push(record.data & PRESSED != 0);
            }
            if let Some(record) = merge.combine(source, control, self.relative, record) {
                self.queue.push(record);
            }
        }
    }

    /// Whether the system's records can be served from this device's buffer.
    pub fn can_merge_records(&self) -> bool {
        self.is_acquired() && self.queue.size != 0
    }
}
