//! From the pad's controls to actions: layers, taps, holds, toggles and chords.

mod layer;
mod mapper;
mod thresholds;
mod vocabulary;

pub use layer::{Binding, ControlList, Layer, Layers};
pub(crate) use mapper::Mapper;
pub(crate) use thresholds::Pressed;
pub use vocabulary::{Action, Control, Stick, StickRole};
