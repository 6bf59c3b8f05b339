//! Frames, the menu pointer, look and pinch, and the head.

use std::mem::MaybeUninit;

use padfeel_host::port::Event;
use padfeel_host::port::head::{HeadAngles, HeadEvent, Pose};
use padfeel_host::port::menu::{Band, Phase, PointerEvent, Ray, Selection, SpatialEvent, find_bands};
use strum::FromRepr;

use crate::PadfeelPort;
use crate::PadfeelStatus::{self, PadfeelBadArgument};
use crate::handles::with_port;
use crate::pointers::{items, required};
use crate::port::send;

/// The most rows of text that a menu has.
pub const PADFEEL_MAX_BANDS: usize = 32;
const _: () = assert!(PADFEEL_MAX_BANDS == padfeel_host::port::menu::MAX_BANDS);

/// What the program knows of its own menus in one frame.
#[repr(C)]
pub struct PadfeelMenu {
    /// Whether a menu is up.
    pub is_up: bool,
    /// Whether `cursor` is given. The pointer needs it.
    pub has_cursor: bool,
    /// The game's own cursor, in the menu pixels that the profile describes.
    pub cursor: [i32; 2],
}

/// How far a pinch has come.
#[repr(C)]
#[derive(FromRepr)]
pub enum PadfeelPhase {
    /// The fingers are together.
    Active,
    /// The fingers have parted: a click.
    Ended,
    /// The system took the gesture away: no click.
    Cancelled,
}

/// One report about a pinch, or about a pointing device that acts like one.
#[repr(C)]
pub struct PadfeelSpatialEvent {
    /// The same for all reports of one pinch.
    pub id: u64,
    /// A `PadfeelPhase`.
    pub phase: u32,
    /// Where the gaze starts, in the head tracker's space.
    pub origin: [f32; 3],
    /// Which way it goes, or all zeros where this report does not say.
    pub direction: [f32; 3],
    /// The row of text that the system highlighted, numbered from 1, or 0.
    pub band: u8,
}

/// One row of text, from (0, 0) at the menu's top left to (1, 1).
#[repr(C)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct PadfeelBand {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

/// The rows of text in a menu, from the top.
#[repr(C)]
pub struct PadfeelBands {
    /// How many there are.
    pub count: usize,
    /// The rows.
    pub bands: [PadfeelBand; PADFEEL_MAX_BANDS],
}

/// A head in the tracker's space, with +X right, +Y up and -Z forward.
#[repr(C)]
pub struct PadfeelPose {
    /// In metres.
    pub position: [f32; 3],
    /// A quaternion, as x, y, z, w.
    pub orientation: [f32; 4],
}

/// The head's angles from straight ahead, in radians.
#[repr(C)]
#[derive(Default)]
pub struct PadfeelHeadAngles {
    /// Positive to the right.
    pub yaw: f32,
    /// Positive upwards.
    pub pitch: f32,
    /// Positive with the right side up.
    pub roll: f32,
}

/// Marks a frame, just before the game reads its input. `menu` is NULL where the program does not know.
/// The pointer and scripts move on by frames; haptics need none.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_frame(port: PadfeelPort, menu: Option<&PadfeelMenu>) -> PadfeelStatus {
    with_port(port, |port| {
        port.frame(menu.map(|menu| menu.is_up), menu.and_then(|menu| menu.has_cursor.then_some(menu.cursor)));
        Ok(())
    })
}

/// Steers the game's cursor to a point, from (0, 0) at the menu's top left to (1, 1).
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_pointer_hover(port: PadfeelPort, u: f32, v: f32) -> PadfeelStatus {
    send(port, Event::Pointer(PointerEvent::Hover(Some([u, v]))))
}

/// Steers the cursor to a point and clicks there. Up to 16 taps wait their turn.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_pointer_tap(port: PadfeelPort, u: f32, v: f32) -> PadfeelStatus {
    send(port, Event::Pointer(PointerEvent::Tap([u, v])))
}

/// Drops the hover and every waiting tap.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_pointer_cancel(port: PadfeelPort) -> PadfeelStatus {
    send(port, Event::Pointer(PointerEvent::Cancel))
}

/// Passes on a look-and-pinch event. A pinch previews while it lasts, and clicks when it ends.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_spatial_event(
    port: PadfeelPort,
    event: Option<&PadfeelSpatialEvent>,
) -> PadfeelStatus {
    with_port(port, |port| {
        let &PadfeelSpatialEvent { id, phase, origin, direction, band } = required(event, "event")?;
        let phase = match PadfeelPhase::from_repr(phase as usize) {
            Some(PadfeelPhase::Active) => Phase::Active,
            Some(PadfeelPhase::Ended) => Phase::Ended,
            Some(PadfeelPhase::Cancelled) => Phase::Cancelled,
            None => return Err(PadfeelBadArgument.because(format_args!("{phase} is not a phase"))),
        };
        let selection = Some(Selection { ray: Ray { origin, direction }, band: (band != 0).then_some(band) });
        port.send(Event::Pointer(PointerEvent::Spatial(SpatialEvent { id, phase, selection })));
        Ok(())
    })
}

/// Shows padfeel the menu's interface layer, with four bytes a pixel and `stride` bytes a row, so that a pinch
/// snaps to a row of text. `bands`, unless it is NULL, gets those rows, to be registered as hover areas.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_set_menu_image(
    port: PadfeelPort,
    pixels: *const u8,
    width: u32,
    height: u32,
    stride: usize,
    bands: Option<&mut MaybeUninit<PadfeelBands>>,
) -> PadfeelStatus {
    with_port(port, |port| {
        let row_bytes = (width as usize).saturating_mul(4);
        if width == 0 || height == 0 || stride < row_bytes {
            return Err(PadfeelBadArgument.because("the image is empty, or its stride is shorter than a row"));
        }
        let size = stride.saturating_mul(height as usize - 1).saturating_add(row_bytes);
        // SAFETY: the caller promises that many rows.
        let found = find_bands(unsafe { items(pixels, size) }?.chunks(stride).map(|row| &row[..row_bytes]));
        if let Some(bands) = bands {
            let band = |index| match found.get(index) {
                Some(&Band { left, top, right, bottom }) => PadfeelBand { left, top, right, bottom },
                None => PadfeelBand { left: 0.0, top: 0.0, right: 0.0, bottom: 0.0 },
            };
            bands.write(PadfeelBands { count: found.len(), bands: std::array::from_fn(band) });
        }
        let aspect = width as f32 / height as f32;
        port.send(Event::Pointer(PointerEvent::Layout { aspect, bands: found }));
        Ok(())
    })
}

/// Passes on the head's pose, or with NULL says that tracking is lost. The first pose with `scene_ready` becomes
/// straight ahead, so pass false during loading screens. The head's yaw pans padfeel's mixer.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_set_head(
    port: PadfeelPort,
    pose: Option<&PadfeelPose>,
    scene_ready: bool,
) -> PadfeelStatus {
    let pose = pose.map(|&PadfeelPose { position, orientation }| Pose { position, orientation });
    send(port, Event::Head(pose.map_or(HeadEvent::Lost, |pose| HeadEvent::Pose { pose, scene_ready })))
}

/// Makes the head's present pose straight ahead.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_recentre(port: PadfeelPort) -> PadfeelStatus {
    send(port, Event::Head(HeadEvent::Recentre))
}

/// Gives the head's angles from straight ahead, for the program's camera. On an error they are 0.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_get_head(
    port: PadfeelPort,
    angles: Option<&mut MaybeUninit<PadfeelHeadAngles>>,
) -> PadfeelStatus {
    let angles = angles.map(|angles| angles.write(PadfeelHeadAngles::default()));
    with_port(port, |port| {
        let HeadAngles { yaw, pitch, roll } = port.head_angles();
        *required(angles, "angles")? = PadfeelHeadAngles { yaw, pitch, roll };
        Ok(())
    })
}
