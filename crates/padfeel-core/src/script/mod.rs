//! Input played by frame number, and the probes that measure a game's menu cursor.

mod cursor_finder;
mod cursor_probe;
mod modes;
mod sequence;

pub use cursor_probe::{CursorProbe, CursorTasks, Measurement};
pub use modes::{probe_mode, probe_mode_names};
pub use sequence::{Script, ScriptFrame, ScriptText};

/// The frame at which probes begin, by when most games show their first menu.
pub const PROBE_START_FRAME: u64 = 300;

/// Exactly `N` finite numbers with `separator` between them.
pub(crate) fn numbers<const N: usize>(text: &str, separator: char) -> Option<[f32; N]> {
    let parsed = text
        .split(separator)
        .map(|field| field.trim().parse().ok().filter(|number: &f32| number.is_finite()));
    parsed.collect::<Option<Vec<f32>>>()?.try_into().ok()
}
