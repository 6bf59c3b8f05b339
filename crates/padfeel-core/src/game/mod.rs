//! A game's memory, as its profile describes it: menu flags, the cursor, watches and guarded writes.
//!
//! Nothing is read until the executable is recognised. Nothing is written unless its hash matches exactly and the
//! player has turned on the write's switch.

mod expression;
mod identity;
mod inspector;
mod map;
mod scope;
mod switches;
mod value;

pub use expression::{Assignment, Expression, Labelled, SyntaxError};
pub use identity::{Executable, FileHash, Identity, Recognition, VersionText};
pub(crate) use inspector::{Context, Inspector};
pub use inspector::{GameStats, Reading};
pub use map::{GuardedWrite, MemoryMap, Watch, WatchSwitch, WriteSwitch};
pub(crate) use scope::Inputs;
pub use switches::warn_of_unused_switches;
pub use value::{Number, Value};
