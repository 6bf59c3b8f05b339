//! `IDirectInputDevice8`.

use super::root::device_named;
use super::{Arguments, check_version, effects, run_control_panel};
use crate::dinput::catalog::{ANY_INSTANCE, Control, DeviceKind, SPECIAL_ATTRIBUTES};
use crate::dinput::code::{Code, Outcome, require};
use crate::dinput::device::{ActionFormat, DataRequest, Device};
use crate::dinput::frame::Read;
use crate::dinput::host::Host;
use crate::dinput::layout::{Reader, declared_size, fill};
use crate::dinput::method::DeviceMethod;
use crate::dinput::{DirectInput, State};

// How much each structure has grown since DirectX 3.
const NEWER_CAPABILITIES_BYTES: usize = 20;
const NEWER_DEVICE_INFO_BYTES: usize = 20;
const NEWER_CONTROL_INFO_BYTES: usize = 24;

impl DirectInput {
    pub(super) fn call_device(
        &self,
        host: &mut dyn Host,
        method: DeviceMethod,
        arguments: Arguments,
    ) -> Outcome {
        let [this, first, second, third, fourth, _] = arguments;
        match method {
            DeviceMethod::EnumObjects => {
                let (kind, charset) =
                    self.state().table.device(this).map(|(device, charset)| (device.kind, charset))?;
                let controls = controls_of_type(kind, third as u32)?;
                self.enumerate(host, [first, second], controls.map(|control| control.describe(charset)))
            }
            DeviceMethod::GetDeviceState => {
                let mut state = self.begin_read(host, this, Read::State(this))?;
                let State { table, counters, .. } = &mut *state;
                let (device, _) = table.device(this)?;
                counters.gamepad_reads += u64::from(device.kind == DeviceKind::Gamepad);
                device.get_state(host, first as u32, second)
            }
            DeviceMethod::GetDeviceData => {
                let request = DataRequest::read(host, first as u32, second, third, fourth as u32);
                self.begin_read(host, this, Read::Buffer(this))?.get_data(host, this, request?)
            }
            _ => self.state().configure(host, method, arguments),
        }
    }
}

impl State {
    pub(in crate::dinput) fn get_data(
        &mut self,
        host: &mut dyn Host,
        this: u64,
        request: DataRequest,
    ) -> Outcome {
        let (device, _) = self.table.device(this)?;
        let (code, count) = device.get_data(host, request)?;
        if device.kind == DeviceKind::Keyboard && !request.peek {
            self.counters.keyboard_events += u64::from(count);
        }
        if count > 0 {
            self.frames
                .gave_records(Read::Buffer(this), request.peek || count == request.wanted, || host.now());
        }
        Ok(code)
    }

    /// Every method that never runs the game's code.
    fn configure(&mut self, host: &mut dyn Host, method: DeviceMethod, arguments: Arguments) -> Outcome {
        let [this, first, second, third, ..] = arguments;
        let (device, charset) = self.table.device(this)?;
        match method {
            DeviceMethod::GetCapabilities => {
                let capabilities = device.kind.capabilities(self.held.is_attached(device.kind));
                fill(host, first, &capabilities, NEWER_CAPABILITIES_BYTES)
            }
            DeviceMethod::GetDeviceInfo => {
                fill(host, first, &device.kind.describe(charset), NEWER_DEVICE_INFO_BYTES)
            }
            DeviceMethod::GetObjectInfo => {
                let bytes = 56 + charset.text_bytes();
                declared_size(host, first, &[bytes, bytes - NEWER_CONTROL_INFO_BYTES])?;
                let control = device.find_control(third as u32, second as u32)?;
                require(control.is_listed(), Code::NOT_FOUND)?;
                fill(host, first, &control.describe(charset), NEWER_CONTROL_INFO_BYTES)
            }
            DeviceMethod::GetProperty => {
                device.get_property(host, first, second, self.owners.get_name(device.kind))
            }
            DeviceMethod::SetProperty => device.set_property(host, first, second),
            DeviceMethod::SetDataFormat => device.set_data_format(host, first),
            DeviceMethod::SetCooperativeLevel => device.set_cooperative_level(host, first, second as u32),
            DeviceMethod::SetEventNotification => {
                require(first == 0 || host.is_event(first), Code::HANDLE)?;
                device.event = first;
                Ok(Code::OK)
            }
            DeviceMethod::Acquire => {
                let outcome = device.acquire(host, &self.held);
                if outcome == Err(Code::UNPLUGGED) {
                    self.count_refused_acquire();
                }
                outcome
            }
            DeviceMethod::Unacquire => Ok(device.unacquire()),
            DeviceMethod::Poll => {
                device.require_acquired().map(|()| if self.poll_ok { Code::OK } else { Code::NO_EFFECT })
            }
            DeviceMethod::RunControlPanel => run_control_panel(host, first, second),
            DeviceMethod::Initialize => {
                check_version(first, second)?;
                let kind = device_named(host, third)?;
                if kind != device.kind {
                    device.require_unacquired()?;
                    *device = Device::new(kind);
                }
                Ok(Code::OK)
            }
            DeviceMethod::BuildActionMap => {
                let format = ActionFormat::read(host, first, charset)?;
                device.build_action_map(host, format, third as u32)
            }
            DeviceMethod::SetActionMap => {
                const NO_USER: u32 = 1;
                let user_name = match second {
                    _ if third as u32 == NO_USER => String::new(),
                    0 => host.get_user_name(),
                    address => Reader::new(host, address)?.text(charset)?,
                };
                let code = device.set_action_map(&ActionFormat::read(host, first, charset)?, third as u32)?;
                self.owners.set_name(device.kind, user_name);
                Ok(code)
            }
            _ => effects::refuse(host, method, charset, arguments),
        }
    }

    /// Games retry every frame, so an absence is logged only once.
    fn count_refused_acquire(&mut self) {
        self.counters.dinput_acquire_lost += 1;
        if !std::mem::replace(&mut self.absence_logged, true) {
            log::info!("DirectInput: the game is waiting for a pad to be connected");
        }
    }
}

fn controls_of_type(device: DeviceKind, filter: u32) -> Outcome<impl Iterator<Item = Control>> {
    const UNUSED_BITS: u32 = 0xE000_0020;
    require(filter & UNUSED_BITS == 0, Code::INVALID_PARAM)?;
    // The instance bits name a HID collection, and these devices have none.
    let any_can_match = filter & SPECIAL_ATTRIBUTES == 0 && matches!(filter & ANY_INSTANCE, 0 | ANY_INSTANCE);
    let classes = filter & 0xFF;
    let wanted = move |control: &Control| any_can_match && (classes == 0 || classes & control.class() != 0);
    Ok(device.controls().filter(wanted).filter(|control| control.is_listed()))
}
