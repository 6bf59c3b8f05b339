//! `GetDeviceState` and `GetDeviceData`.

use super::input::hat;
use super::value::{Button, HAT_CENTRED, PRESSED};
use super::{ControlState, Device};
use crate::dinput::catalog::{Control, class};
use crate::dinput::code::{Code, Outcome, require};
use crate::dinput::layout::{Reader, by_width, write_u32};
use crate::memory::Memory;

const PEEK: u32 = 1;
const DIRECTX_3_RECORD_BYTES: u32 = 16;

/// The arguments of `GetDeviceData`, checked.
#[derive(Clone, Copy)]
pub struct DataRequest {
    stride: u32,
    /// Null to count or to flush.
    array: u64,
    count_address: u64,
    pub wanted: u32,
    pub peek: bool,
}

impl DataRequest {
    pub fn read(
        memory: &dyn Memory,
        stride: u32,
        array: u64,
        count_address: u64,
        flags: u32,
    ) -> Outcome<Self> {
        let known_stride = [DIRECTX_3_RECORD_BYTES, by_width(memory, 20, 24)].contains(&stride);
        require(known_stride && count_address != 0 && flags & !PEEK == 0, Code::INVALID_PARAM)?;
        let wanted = Reader::new(memory, count_address)?.u32()?;
        Ok(Self { stride, array, count_address, wanted, peek: flags == PEEK })
    }
}

impl Device {
    pub fn get_state(&mut self, memory: &mut dyn Memory, bytes: u32, address: u64) -> Outcome {
        require(address != 0, Code::INVALID_PARAM)?;
        self.require_acquired()?;
        require(bytes as usize == self.image.len(), Code::INVALID_PARAM)?;
        self.change_buttons(Button::advance);
        let format = self.format.as_ref().ok_or(Code::NOT_ACQUIRED)?;

        // Where entries overlap, the earliest shows, and a spare hat covers them all.
        self.image.fill(0);
        for binding in format.bindings.iter().rev() {
            let value = sample(&mut self.controls, binding.control, self.relative);
            let place = &mut self.image[binding.offset as usize..];
            match binding.control.bytes() {
                1 => place[0] = value as u8,
                _ => place[..4].copy_from_slice(&value.to_le_bytes()),
            }
        }
        for &offset in &format.spare_hats {
            self.image[offset as usize..][..4].copy_from_slice(&HAT_CENTRED.to_le_bytes());
        }
        memory.write(address, &self.image)?;
        Ok(Code::OK)
    }

    /// Returns the result code and the number of records.
    pub fn get_data(&mut self, memory: &mut dyn Memory, request: DataRequest) -> Outcome<(Code, u32)> {
        require(self.queue.size != 0, Code::NOT_BUFFERED)?;
        self.require_acquired()?;
        let count = self.queue.records.len().min(request.wanted as usize);
        if request.array != 0 {
            for (number, record) in (0..).zip(self.queue.records.range(..count)) {
                let address = request.array.wrapping_add(number * u64::from(request.stride));
                memory.write(address, &record.to_bytes()[..request.stride as usize])?;
            }
        }
        write_u32(memory, request.count_address, count as u32)?;
        if !request.peek && count > 0 {
            self.queue.records.drain(..count);
            if self.queue.records.is_empty() {
                // The game has had every tap as records, so its next state read owes it none.
                self.change_buttons(|button| *button = Button::new(button.down));
            }
        }
        let overflowed = std::mem::take(&mut self.queue.overflowed);
        Ok((if overflowed { Code::BUFFER_OVERFLOW } else { Code::OK }, count as u32))
    }

    pub(super) fn change_buttons(&mut self, change: impl Fn(&mut Button)) {
        self.stirring.retain(|&index| {
            let button = &mut self.controls[index].button;
            change(button);
            !button.is_at_rest()
        });
    }
}

/// A control's value for a state read.
pub(super) fn sample(controls: &mut [ControlState], control: Control, relative: bool) -> u32 {
    let state = &mut controls[control.index];
    let absolute = match control.class() {
        class::PUSH_BUTTON => return if state.button.shown() { PRESSED } else { 0 },
        class::HAT => return hat(controls, Button::shown),
        class::RELATIVE_AXIS => state.travel,
        _ => state.scale.apply(state.position),
    };
    let last_read = std::mem::replace(&mut state.last_read, absolute);
    (if relative { absolute.wrapping_sub(last_read) } else { absolute }) as u32
}
