//! Force feedback and other output, answered as Windows does for a device that has none.

use super::Arguments;
use crate::dinput::code::{Code, Outcome, require};
use crate::dinput::layout::{Charset, by_width, declared_size, write_pointer, write_u32};
use crate::dinput::method::DeviceMethod;
use crate::memory::Memory;

pub(super) fn refuse(
    memory: &mut dyn Memory,
    method: DeviceMethod,
    charset: Charset,
    arguments: Arguments,
) -> Outcome {
    let [_, first, _, third, ..] = arguments;
    match method {
        DeviceMethod::EnumEffects => return require(first != 0, Code::INVALID_PARAM).map(|()| Code::OK),
        DeviceMethod::EnumCreatedEffectObjects => {
            return require(first != 0 && third as u32 == 0, Code::INVALID_PARAM).map(|()| Code::OK);
        }
        DeviceMethod::GetEffectInfo => {
            return declared_size(memory, first, &[32 + charset.text_bytes()])
                .and(Err(Code::DEVICE_NOT_REGISTERED));
        }
        DeviceMethod::SendDeviceData => return Err(Code::INVALID_PARAM),
        DeviceMethod::CreateEffect => write_pointer(memory, third, 0)?,
        DeviceMethod::GetForceFeedbackState => write_u32(memory, first, 0)?,
        DeviceMethod::SendForceFeedbackCommand => {
            require(matches!(first as u32, 0x1 | 0x2 | 0x4 | 0x8 | 0x10 | 0x20), Code::INVALID_PARAM)?;
        }
        DeviceMethod::Escape => {
            declared_size(memory, first, &[by_width(memory, 24, 40) as usize])?;
        }
        _ => {}
    }
    Err(Code::UNSUPPORTED)
}
