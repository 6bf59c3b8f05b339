//! What we use of dsound.h, and the questions that we put to a real buffer.

use std::ffi::c_void;
use std::ptr;

use padfeel_haptics::mixer::{Encoding, Format};
use windows_sys::core::GUID;

use crate::com::{call, succeeded};

pub const IID_DIRECT_SOUND: GUID = GUID::from_u128(0x279afa83_4981_11ce_a521_0020af0be560);
pub const IID_DIRECT_SOUND_8: GUID = GUID::from_u128(0xc50a7e93_f395_4834_9ef6_7fa99de50966);
pub const IID_3D_LISTENER: GUID = GUID::from_u128(0x279afa84_4981_11ce_a521_0020af0be560);
pub const IID_3D_BUFFER: GUID = GUID::from_u128(0x279afa86_4981_11ce_a521_0020af0be560);

pub const CAPS_PRIMARY: u32 = 0x1;
pub const CAPS_3D: u32 = 0x10;
pub const CAPS_MUTE_AT_MAX_DISTANCE: u32 = 0x2_0000;

const STATUS_PLAYING: u32 = 0x1;
const STATUS_LOOPING: u32 = 0x4;

const GET_CAPS: usize = 3;
const GET_CURRENT_POSITION: usize = 4;
const GET_FORMAT: usize = 5;
const GET_STATUS: usize = 9;

/// `DSBCAPS`.
#[derive(Default)]
#[repr(C)]
pub struct Caps {
    size: u32,
    pub flags: u32,
    pub bytes: u32,
    hardware_costs: [u32; 2],
}

/// `WAVEFORMATEXTENSIBLE`, which needs no packing to have C's layout.
#[repr(C)]
struct WaveFormat {
    tag: u16,
    channels: u16,
    rate_hz: u32,
    bytes_per_second: u32,
    frame_bytes: u16,
    bits: u16,
    extra_bytes: u16,
    valid_bits: u16,
    channel_mask: u32,
    /// Its first word is the tag that it stands for.
    subformat: GUID,
}

/// Where a buffer is, in bytes, and what it is doing.
#[derive(Clone, Copy)]
pub struct Transport {
    pub play_cursor: usize,
    pub write_cursor: u32,
    pub playing: bool,
    pub looping: bool,
}

/// A real `IDirectSoundBuffer`.
#[derive(Clone, Copy)]
pub struct RealBuffer(*mut c_void);

impl RealBuffer {
    /// # Safety
    /// `buffer` stays alive while this is used.
    pub unsafe fn new(buffer: *mut c_void) -> Self {
        Self(buffer)
    }

    pub fn caps(self) -> Option<Caps> {
        let mut caps = Caps { size: size_of::<Caps>() as u32, ..Caps::default() };
        // SAFETY: the buffer is alive, and this is the method's parameter.
        succeeded(unsafe { call!(self.0, GET_CAPS, &raw mut caps) }).then_some(caps)
    }

    /// The format and the channel mask, which is 0 if the format has none. `None` for anything but plain samples,
    /// such as the ADPCM that some sound cards took.
    pub fn format(self) -> Option<(Format, u32)> {
        const PCM: u32 = 1;
        const FLOAT: u32 = 3;
        const EXTENSIBLE: u16 = 0xfffe;
        // The call fails unless there is room for all that the game put after the fields, up to 64 KiB.
        let mut bytes = 0u32;
        // SAFETY: the buffer is alive, the method writes no more than the size that it is given, and any bytes
        // make a `WaveFormat`.
        let (result, wave) = unsafe {
            call!(self.0, GET_FORMAT, ptr::null_mut::<u8>(), 0u32, &raw mut bytes);
            let mut room = vec![0u8; size_of::<WaveFormat>() + usize::from(bytes as u16)];
            let result = call!(self.0, GET_FORMAT, room.as_mut_ptr(), room.len() as u32, &raw mut bytes);
            (result, room.as_ptr().cast::<WaveFormat>().read_unaligned())
        };
        let tag = if wave.tag == EXTENSIBLE { wave.subformat.data1 } else { wave.tag.into() };
        let encoding = match (tag, wave.bits) {
            (PCM, 8) => Encoding::U8,
            (PCM, 16) => Encoding::I16,
            (PCM, 24) => Encoding::I24,
            (PCM, 32) => Encoding::I32,
            (FLOAT, 32) => Encoding::F32,
            _ => return None,
        };
        let format = Format { encoding, channels: wave.channels.into(), sample_rate_hz: wave.rate_hz };
        succeeded(result).then_some((format, if wave.tag == EXTENSIBLE { wave.channel_mask } else { 0 }))
    }

    pub fn transport(self) -> Option<Transport> {
        let (mut play_cursor, mut write_cursor, mut status) = (0u32, 0u32, 0u32);
        // The status comes second: a sound that ends in between has already put its cursor back to the start.
        // SAFETY: the buffer is alive, and these are the methods' parameters.
        let answered = unsafe {
            succeeded(call!(self.0, GET_CURRENT_POSITION, &raw mut play_cursor, &raw mut write_cursor))
                && succeeded(call!(self.0, GET_STATUS, &raw mut status))
        };
        answered.then_some(Transport {
            play_cursor: play_cursor as usize,
            write_cursor,
            playing: status & STATUS_PLAYING != 0,
            looping: status & STATUS_LOOPING != 0,
        })
    }

    /// The play cursor, if the buffer plays.
    pub fn cursor(self) -> Option<usize> {
        self.transport().filter(|transport| transport.playing).map(|transport| transport.play_cursor)
    }
}
