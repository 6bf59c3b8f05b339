//! Everything that a game can call.

use strum::{IntoStaticStr, VariantArray};

use super::code::Code;

/// The most arguments that any method takes.
pub const MAX_ARGUMENTS: usize = 6;

/// A method of `IDirectInput8`, in vtable order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[expect(missing_docs, reason = "named as in dinput.h")]
pub enum RootMethod {
    QueryInterface,
    AddRef,
    Release,
    CreateDevice,
    EnumDevices,
    GetDeviceStatus,
    RunControlPanel,
    Initialize,
    FindDevice,
    EnumDevicesBySemantics,
    ConfigureDevices,
}

/// A method of `IDirectInputDevice8`, in vtable order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[expect(missing_docs, reason = "named as in dinput.h")]
pub enum DeviceMethod {
    QueryInterface,
    AddRef,
    Release,
    GetCapabilities,
    EnumObjects,
    GetProperty,
    SetProperty,
    Acquire,
    Unacquire,
    GetDeviceState,
    GetDeviceData,
    SetDataFormat,
    SetEventNotification,
    SetCooperativeLevel,
    GetObjectInfo,
    GetDeviceInfo,
    RunControlPanel,
    Initialize,
    CreateEffect,
    EnumEffects,
    GetEffectInfo,
    GetForceFeedbackState,
    SendForceFeedbackCommand,
    EnumCreatedEffectObjects,
    Escape,
    Poll,
    SendDeviceData,
    EnumEffectsInFile,
    WriteEffectToFile,
    BuildActionMap,
    SetActionMap,
    GetImageInfo,
}

/// An entry point. The A and W interfaces share theirs: the `this` pointer tells which was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// A method of `IDirectInput8`.
    Root(RootMethod),
    /// A method of `IDirectInputDevice8`.
    Device(DeviceMethod),
    /// The exported function `DirectInput8Create`.
    Create,
}

const ROOT_METHODS: usize = RootMethod::VARIANTS.len();
const DEVICE_METHODS: usize = DeviceMethod::VARIANTS.len();

impl Method {
    /// Every entry point, in the order of [`Method::id`].
    pub fn all() -> impl Iterator<Item = Self> {
        (0..).map_while(Self::from_id)
    }

    /// The entry point with this [`Method::id`].
    pub const fn from_id(id: usize) -> Option<Self> {
        if id < ROOT_METHODS {
            Some(Self::Root(RootMethod::VARIANTS[id]))
        } else if id < ROOT_METHODS + DEVICE_METHODS {
            Some(Self::Device(DeviceMethod::VARIANTS[id - ROOT_METHODS]))
        } else if id == ROOT_METHODS + DEVICE_METHODS {
            Some(Self::Create)
        } else {
            None
        }
    }

    /// A number that never changes: 0 to 10 for `IDirectInput8`, 11 to 42 for `IDirectInputDevice8`, and 43
    /// for `DirectInput8Create`.
    pub const fn id(self) -> usize {
        match self {
            Self::Root(method) => method as usize,
            Self::Device(method) => ROOT_METHODS + method as usize,
            Self::Create => ROOT_METHODS + DEVICE_METHODS,
        }
    }

    /// What to answer after a fault of our own. A count of references is 0, so that a loop which releases until
    /// zero ends.
    pub const fn failure(self) -> Code {
        match self {
            Self::Root(RootMethod::AddRef | RootMethod::Release)
            | Self::Device(DeviceMethod::AddRef | DeviceMethod::Release) => Code(0),
            _ => Code::GENERIC,
        }
    }

    /// How many arguments it takes, `this` included. Under `stdcall` the callee pops that many words.
    pub const fn argument_count(self) -> usize {
        use {DeviceMethod as D, RootMethod as R};
        match self {
            Self::Root(R::AddRef | R::Release) => 1,
            Self::Root(R::GetDeviceStatus) => 2,
            Self::Root(R::QueryInterface | R::RunControlPanel | R::Initialize) => 3,
            Self::Root(R::CreateDevice | R::FindDevice) => 4,
            Self::Root(R::EnumDevices | R::ConfigureDevices) | Self::Create => 5,
            Self::Root(R::EnumDevicesBySemantics) => 6,
            Self::Device(method) => match method {
                D::AddRef | D::Release | D::Acquire | D::Unacquire | D::Poll => 1,
                D::GetCapabilities | D::SetDataFormat | D::SetEventNotification | D::GetDeviceInfo => 2,
                D::GetForceFeedbackState | D::SendForceFeedbackCommand | D::Escape | D::GetImageInfo => 2,
                D::QueryInterface | D::GetProperty | D::SetProperty | D::GetDeviceState => 3,
                D::SetCooperativeLevel | D::RunControlPanel | D::GetEffectInfo => 3,
                D::EnumObjects | D::GetObjectInfo | D::Initialize | D::EnumEffects => 4,
                D::EnumCreatedEffectObjects | D::BuildActionMap | D::SetActionMap => 4,
                D::GetDeviceData | D::CreateEffect | D::SendDeviceData => 5,
                D::EnumEffectsInFile | D::WriteEffectToFile => 5,
            },
        }
    }
}

impl From<RootMethod> for Method {
    fn from(method: RootMethod) -> Self {
        Self::Root(method)
    }
}

impl From<DeviceMethod> for Method {
    fn from(method: DeviceMethod) -> Self {
        Self::Device(method)
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Root(method) => write!(formatter, "IDirectInput8::{}", <&str>::from(method)),
            Self::Device(method) => write!(formatter, "IDirectInputDevice8::{}", <&str>::from(method)),
            Self::Create => formatter.write_str("DirectInput8Create"),
        }
    }
}
