//! `GetProperty` and `SetProperty`.

use strum::FromRepr;

use super::value::{FULL_SCALE, NATIVE_RANGE, Scale};
use super::{Device, WHOLE_DEVICE};
use crate::dinput::catalog::{COUNTS_PER_NOTCH, Control, DeviceKind, GAMEPAD_PATH, MOUSE_WHEEL, class};
use crate::dinput::code::{Code, Outcome, require};
use crate::dinput::guid::Guid;
use crate::dinput::layout::{Charset, Reader, Writer, by_width};
use crate::memory::Memory;

const HEADER_BYTES: u32 = 16;

/// Games pass these small numbers where a GUID's address would go.
#[derive(Clone, Copy, PartialEq, Eq, FromRepr)]
#[repr(u64)]
enum Property {
    BufferSize = 1,
    AxisMode,
    Granularity,
    Range,
    DeadZone,
    Saturation,
    ForceGain,
    ForceLoad,
    AutoCentre,
    CalibrationMode,
    Calibration,
    GuidAndPath,
    InstanceName,
    ProductName,
    JoystickId,
    PhysicalRange = 18,
    LogicalRange,
    KeyName,
    AppData = 22,
    ScanCode,
    VendorAndProduct,
    UserName,
    TypeName,
}

impl Property {
    /// The size of its structure, header and all.
    fn bytes(self, memory: &dyn Memory) -> u32 {
        match self {
            Self::Range | Self::PhysicalRange | Self::LogicalRange => 24,
            Self::Calibration => 28,
            Self::AppData => by_width(memory, 20, 24),
            Self::InstanceName | Self::ProductName | Self::KeyName | Self::UserName | Self::TypeName => 536,
            Self::GuidAndPath => 552,
            _ => 20,
        }
    }
}

/// A checked `DIPROPHEADER`.
struct Request<'a> {
    property: Property,
    /// `None` for the whole device.
    control: Option<Control>,
    value: Reader<'a>,
}

impl Device {
    pub fn get_property(
        &self,
        memory: &mut dyn Memory,
        property: u64,
        header: u64,
        user_name: &str,
    ) -> Outcome {
        let Request { property, control, value } = self.request(memory, property, header)?;
        let address = value.address();
        let value = match control {
            None => self.device_property(property, user_name)?,
            Some(control) => self.control_property(memory, property, control)?,
        };
        memory.write(address, &value.0)?;
        Ok(if property == Property::UserName && user_name.is_empty() { Code::NO_EFFECT } else { Code::OK })
    }

    pub fn set_property(&mut self, memory: &dyn Memory, property: u64, header: u64) -> Outcome {
        use Property::*;
        let Request { property, control, mut value } = self.request(memory, property, header)?;
        if matches!(
            property,
            BufferSize | AxisMode | AutoCentre | JoystickId | AppData | LogicalRange | PhysicalRange
        ) {
            self.require_unacquired()?;
        }
        let mut up_to = |limit| {
            value.u32().and_then(|number| require(number <= limit, Code::INVALID_PARAM).map(|()| number))
        };
        match (property, control) {
            (ForceLoad | Granularity | VendorAndProduct | TypeName | UserName | GuidAndPath, _) => {
                return Err(Code::READ_ONLY);
            }
            (BufferSize, None) => {
                self.queue.size = value.u32()?;
                self.discard_records();
            }
            (AxisMode, None) => self.relative = up_to(1)? == 1,
            (ForceGain, None) => self.gain = up_to(FULL_SCALE)?,
            (AutoCentre, None) => return up_to(1).and(Err(Code::UNSUPPORTED)),
            // Windows takes a new product name, and goes on reporting the old one.
            (ProductName, None) if self.kind == DeviceKind::Gamepad => {}
            (AppData, None) => return Err(Code::INVALID_PARAM),
            (AppData, Some(control)) => {
                self.require_in_format(control)?;
                self.controls[control.index].app_data = Some(value.pointer()?);
            }
            (Range, _) => {
                let range = [value.u32()? as i32, value.u32()? as i32];
                require(range[0] <= range[1], Code::INVALID_PARAM)?;
                self.change_scales(control, |scale| scale.range = range)?;
            }
            (DeadZone, _) => {
                let dead_zone = up_to(FULL_SCALE)?;
                self.change_scales(control, |scale| scale.dead_zone = dead_zone)?;
            }
            (Saturation, _) => {
                let saturation = up_to(FULL_SCALE)?;
                self.change_scales(control, |scale| scale.saturation = saturation)?;
            }
            (CalibrationMode, _) => {
                let raw = up_to(1)? == 1;
                self.change_scales(control, |scale| scale.raw = raw)?;
            }
            _ => return Err(Code::UNSUPPORTED),
        }
        Ok(Code::OK)
    }

    fn request<'a>(&self, memory: &'a dyn Memory, property: u64, header: u64) -> Outcome<Request<'a>> {
        require(property != 0 && header != 0, Code::INVALID_PARAM)?;
        let mut value = Reader::new(memory, header)?;
        let (bytes, header_bytes, what, how) = (value.u32()?, value.u32()?, value.u32()?, value.u32()?);
        require(header_bytes == HEADER_BYTES && (how != WHOLE_DEVICE || what == 0), Code::INVALID_PARAM)?;
        let property = Property::from_repr(property).ok_or(Code::UNSUPPORTED)?;
        require(bytes == property.bytes(memory), Code::INVALID_PARAM)?;
        let control = if how == WHOLE_DEVICE { None } else { Some(self.find_control(how, what)?) };
        Ok(Request { property, control, value })
    }

    fn device_property(&self, property: Property, user_name: &str) -> Outcome<Writer> {
        let value = Writer::default();
        let (vendor, product) = Guid::GAMEPAD_PRODUCT.vendor_and_product();
        Ok(match property {
            Property::BufferSize => value.u32(self.queue.size),
            Property::AxisMode => value.u32(self.relative.into()),
            Property::ForceGain => value.u32(self.gain),
            Property::UserName => value.text(user_name, Charset::Wide),
            Property::KeyName | Property::ScanCode => return Err(Code::INVALID_PARAM),
            _ if self.kind != DeviceKind::Gamepad => return Err(Code::UNSUPPORTED),
            Property::InstanceName | Property::ProductName => value.text(self.kind.name(), Charset::Wide),
            Property::TypeName => value.text(&format!("VID_{vendor:04X}&PID_{product:04X}"), Charset::Wide),
            Property::GuidAndPath => value.guid(Guid::HID_CLASS).text(GAMEPAD_PATH, Charset::Wide),
            Property::VendorAndProduct => value.u16(vendor).u16(product),
            Property::JoystickId => value.u32(0),
            _ => return Err(Code::UNSUPPORTED),
        })
    }

    fn control_property(&self, memory: &dyn Memory, property: Property, control: Control) -> Outcome<Writer> {
        let value = Writer::default();
        let range = |[min, max]: [i32; 2]| Writer::default().u32(min as u32).u32(max as u32);
        let state = &self.controls[control.index];
        Ok(match (property, control.class()) {
            (Property::AppData, _) => {
                self.require_in_format(control)?;
                let app_data = state.app_data.unwrap_or(u64::MAX);
                value.bytes(&app_data.to_le_bytes()[..memory.pointer_width().bytes()])
            }
            (Property::KeyName, _) if self.kind != DeviceKind::Mouse => {
                require(control.is_listed(), Code::NOT_FOUND)?;
                value.text(&control.name(), Charset::Wide)
            }
            (Property::ScanCode, _) if self.kind == DeviceKind::Keyboard => {
                value.u32(match control.instance() {
                    extended @ 0x80.. => 0xE0 | (extended & 0x7F) << 8,
                    plain => plain,
                })
            }
            (Property::Granularity, class::RELATIVE_AXIS) if control.index == MOUSE_WHEEL => {
                value.u32(COUNTS_PER_NOTCH as u32)
            }
            (Property::Granularity, class::RELATIVE_AXIS | class::ABSOLUTE_AXIS) => value.u32(1),
            (Property::Granularity, class::HAT) => value.u32(4_500),
            (Property::Range, class::RELATIVE_AXIS) => range([i32::MIN, i32::MAX]),
            (Property::Range, class::ABSOLUTE_AXIS) => range(state.scale.range),
            (Property::LogicalRange | Property::PhysicalRange, class::ABSOLUTE_AXIS) => range(NATIVE_RANGE),
            (Property::DeadZone, class::ABSOLUTE_AXIS) => value.u32(state.scale.dead_zone),
            (Property::Saturation, class::ABSOLUTE_AXIS) => value.u32(state.scale.saturation),
            (Property::CalibrationMode, class::ABSOLUTE_AXIS) => value.u32(state.scale.raw.into()),
            _ => return Err(Code::UNSUPPORTED),
        })
    }

    /// Changes one absolute axis, or all of them.
    fn change_scales(&mut self, only: Option<Control>, change: impl Fn(&mut Scale)) -> Outcome<()> {
        let mut outcome = Err(Code::UNSUPPORTED);
        for axis in self.kind.controls().filter(|control| control.class() == class::ABSOLUTE_AXIS) {
            if only.is_none_or(|only| only == axis) {
                change(&mut self.controls[axis.index].scale);
                outcome = Ok(());
            }
        }
        outcome
    }

    fn require_in_format(&self, control: Control) -> Outcome<()> {
        require(self.format.is_some(), Code::NOT_INITIALIZED)?;
        require(self.controls[control.index].offset.is_some(), Code::NOT_FOUND)
    }
}
