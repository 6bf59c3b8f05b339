//! DirectInput's result codes.

use crate::memory::BadAddress;

/// A COM result code. Several successes differ from [`Code::OK`], and games tell them apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Code(pub u32);

#[expect(missing_docs, reason = "named as in dinput.h, less the prefixes")]
impl Code {
    pub const OK: Self = Self(0);
    pub const NO_EFFECT: Self = Self(1);
    pub const NOT_ATTACHED: Self = Self(1);
    pub const BUFFER_OVERFLOW: Self = Self(1);
    pub const SETTINGS_NOT_SAVED: Self = Self(0xB);
    pub const UNSUPPORTED: Self = Self(0x8000_4001);
    pub const NO_INTERFACE: Self = Self(0x8000_4002);
    pub const POINTER: Self = Self(0x8000_4003);
    pub const GENERIC: Self = Self(0x8000_4005);
    pub const NO_AGGREGATION: Self = Self(0x8004_0110);
    pub const DEVICE_NOT_REGISTERED: Self = Self(0x8004_0154);
    pub const NOT_BUFFERED: Self = Self(0x8004_0207);
    pub const UNPLUGGED: Self = Self(0x8004_0209);
    pub const NOT_FOUND: Self = Self(0x8007_0002);
    pub const READ_ONLY: Self = Self(0x8007_0005);
    pub const OTHER_APP_HAS_PRIORITY: Self = Self(0x8007_0005);
    pub const HANDLE: Self = Self(0x8007_0006);
    pub const NOT_ACQUIRED: Self = Self(0x8007_000C);
    pub const OUT_OF_MEMORY: Self = Self(0x8007_000E);
    pub const NOT_INITIALIZED: Self = Self(0x8007_0015);
    pub const INPUT_LOST: Self = Self(0x8007_001E);
    pub const INVALID_PARAM: Self = Self(0x8007_0057);
    pub const ACQUIRED: Self = Self(0x8007_00AA);
    pub const OLD_VERSION: Self = Self(0x8007_047E);
    pub const BETA_VERSION: Self = Self(0x8007_0481);

    /// Whether this is any kind of success.
    pub const fn succeeded(self) -> bool {
        self.0 >> 31 == 0
    }
}

impl std::fmt::Debug for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:#010x}", self.0)
    }
}

impl From<BadAddress> for Code {
    fn from(_: BadAddress) -> Self {
        Self::POINTER
    }
}

/// A step that can refuse the call.
pub(super) type Outcome<Value = Code> = Result<Value, Code>;

/// Refuses the call with `refusal` unless `condition` holds.
pub(super) fn require(condition: bool, refusal: Code) -> Outcome<()> {
    if condition { Ok(()) } else { Err(refusal) }
}
