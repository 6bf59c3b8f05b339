//! The menu pointer. It steers the game's own cursor, so it works in any menu that follows the mouse.
//!
//! Pinches, the head, the touchpad and the gyro name a point on the menu; the [`Servo`] gets the cursor there.

mod bands;
mod curve;
mod panel;
mod pinch;
mod pointer;
mod servo;

pub use bands::{Band, MAX_BANDS, find_bands};
pub use curve::Curve;
pub use panel::{Panel, Ray, is_on_panel};
pub use pinch::{Phase, Pinches, Selection, SpatialEvent};
pub use pointer::{Pointer, PointerEvent, PointerSources};
pub use servo::{PointerSetup, PointerStats, Servo};
