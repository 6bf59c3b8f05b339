//! The identifiers of interfaces, devices and controls.

/// A GUID, as its 16 bytes lie in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Guid(pub [u8; 16]);

#[expect(missing_docs, reason = "named as in dinput.h, less the prefixes")]
impl Guid {
    pub const NULL: Self = Self([0; 16]);

    pub const UNKNOWN_INTERFACE: Self = Self::new(0x00000000_0000_0000_c000_000000000046);
    pub const DIRECT_INPUT_8A: Self = Self::new(0xbf798030_483a_4da2_aa99_5d64ed369700);
    pub const DIRECT_INPUT_8W: Self = Self::new(0xbf798031_483a_4da2_aa99_5d64ed369700);
    pub const DEVICE_8A: Self = Self::new(0x54d41080_dc15_4833_a41b_748f73a38179);
    pub const DEVICE_8W: Self = Self::new(0x54d41081_dc15_4833_a41b_748f73a38179);

    pub const SYS_MOUSE: Self = Self::new(0x6f1d2b60_d5a0_11cf_bfc7_444553540000);
    pub const SYS_KEYBOARD: Self = Self::new(0x6f1d2b61_d5a0_11cf_bfc7_444553540000);
    pub const JOYSTICK: Self = Self::new(0x6f1d2b70_d5a0_11cf_bfc7_444553540000);
    pub const SYS_MOUSE_EM: Self = Self::new(0x6f1d2b80_d5a0_11cf_bfc7_444553540000);
    pub const SYS_MOUSE_EM2: Self = Self::new(0x6f1d2b81_d5a0_11cf_bfc7_444553540000);
    pub const SYS_KEYBOARD_EM: Self = Self::new(0x6f1d2b82_d5a0_11cf_bfc7_444553540000);
    pub const SYS_KEYBOARD_EM2: Self = Self::new(0x6f1d2b83_d5a0_11cf_bfc7_444553540000);
    pub const HID_CLASS: Self = Self::new(0x745a17a0_74d3_11d0_b6fe_00a0c90f57da);

    pub const X_AXIS: Self = Self::new(0xa36d02e0_c9f3_11cf_bfc7_444553540000);
    pub const Y_AXIS: Self = Self::new(0xa36d02e1_c9f3_11cf_bfc7_444553540000);
    pub const Z_AXIS: Self = Self::new(0xa36d02e2_c9f3_11cf_bfc7_444553540000);
    pub const RX_AXIS: Self = Self::new(0xa36d02f4_c9f3_11cf_bfc7_444553540000);
    pub const RY_AXIS: Self = Self::new(0xa36d02f5_c9f3_11cf_bfc7_444553540000);
    pub const RZ_AXIS: Self = Self::new(0xa36d02e3_c9f3_11cf_bfc7_444553540000);
    pub const BUTTON: Self = Self::new(0xa36d02f0_c9f3_11cf_bfc7_444553540000);
    pub const POV: Self = Self::new(0xa36d02f2_c9f3_11cf_bfc7_444553540000);
    pub const KEY: Self = Self::new(0x55728220_d33c_11cf_bfc7_444553540000);

    /// The virtual gamepad. Games save bindings under it, so it never changes.
    pub const GAMEPAD: Self = Self::new(0x6f1d2b70_7061_6466_8001_706164666565);
    /// The virtual gamepad's product: its product and vendor ids, then `PIDVID`, as for any HID device.
    pub const GAMEPAD_PRODUCT: Self = Self::new(0x6f1d2b70_0000_0000_0000_504944564944);

    /// The GUID whose digits, as people write them, are those of `digits`.
    pub const fn new(digits: u128) -> Self {
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = digits.to_be_bytes();
        Self([d, c, b, a, f, e, h, g, i, j, k, l, m, n, o, p])
    }

    /// The vendor and product ids in a HID device's product GUID.
    pub const fn vendor_and_product(self) -> (u16, u16) {
        let [a, b, c, d, ..] = self.0;
        (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]))
    }
}
