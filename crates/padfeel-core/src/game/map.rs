//! A profile's `[memory]` section: what is where in one game.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use serde::Deserialize;

use super::expression::{Assignment, Expression, Labelled};
use super::scope::{Failure, INPUT_NAMES, Inputs, Scope};
use crate::text;

/// All expressions may run in one frame, on the game's thread.
const MAX_TOTAL_STEPS: u32 = 20_000;

/// What to read from a game, and what to write.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemoryMap {
    /// True while a menu is up.
    pub menu: Option<Expression>,
    /// The menu cursor's x and y.
    pub cursor: Option<[Expression; 2]>,
    /// The trace point that the game passes once a frame. Each frame stands in for it until a host reports it.
    pub main_loop: Option<u64>,
    /// Expressions that others use by name.
    pub names: BTreeMap<String, Expression>,
    /// Values to log.
    pub watch: Vec<Watch>,
    /// Values to change.
    pub write: Vec<GuardedWrite>,
}

/// Values that are logged together, and kept in the report.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Watch {
    /// Starts the log line, in brackets.
    pub tag: String,
    /// The setting that must be on.
    pub switch: Option<WatchSwitch>,
    /// The trace points at which it runs; with none, it runs each frame.
    #[serde(default)]
    pub at: Vec<u64>,
    /// What must hold.
    pub when: Option<Expression>,
    /// It logs this many times at the start...
    #[serde(default)]
    pub first: u64,
    /// ...and then once in this many.
    #[serde(default = "once_a_second")]
    pub every: NonZeroU64,
    /// Each as `label = expression`.
    pub values: Vec<Labelled>,
}

/// The settings that turn watches on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the setting of that name")]
pub enum WatchSwitch {
    ControlLog,
    Trace,
}

/// The settings that allow writes. Only the player can set them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the setting of that name")]
pub enum WriteSwitch {
    GamepadPreset,
    Autoplay,
}

fn once_a_second() -> NonZeroU64 {
    const { NonZeroU64::new(60).unwrap() }
}

/// Writes that are made together. They need an exact executable and the player's leave.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GuardedWrite {
    /// The setting that must be on.
    pub switch: WriteSwitch,
    /// The trace points at which it runs; with none, it runs each frame.
    #[serde(default)]
    pub at: Vec<u64>,
    /// What must hold.
    pub when: Option<Expression>,
    /// Only fields that hold this value are changed.
    pub replacing: Option<i64>,
    /// Each as `type[address] = expression`.
    pub set: Vec<Assignment>,
}

impl MemoryMap {
    /// The first expression that can never work, with the reason.
    pub fn mistake(&self) -> Option<(&str, String)> {
        let watches = self
            .watch
            .iter()
            .flat_map(|watch| watch.when.iter().chain(watch.values.iter().map(|one| &one.value)));
        let assignments =
            self.write.iter().flat_map(|write| &write.set).flat_map(|one| [&one.address, &one.value]);
        let conditions = self.write.iter().filter_map(|write| write.when.as_ref());
        let own = self.names.values().chain(&self.menu).chain(self.cursor.iter().flatten());
        let scope = Scope { names: &self.names, inputs: &Inputs::default(), base: 0 };
        let mut expressions = own.chain(watches).chain(assignments).chain(conditions);
        let mut steps_left = MAX_TOTAL_STEPS;
        let mut spend = |steps| {
            steps_left = steps_left.checked_sub(steps).ok_or(Failure::TooMuchWork)?;
            Ok(())
        };
        expressions.find_map(|expression| match scope.check(expression).and_then(&mut spend).err()? {
            // The mistake is in a name that this one uses, and is reported there.
            Failure::UnknownName(name) if !expression.source.to_ascii_lowercase().contains(&name) => None,
            Failure::UnknownName(name) => {
                Some((&*expression.source, text::unknown("name", &name, self.known_names())))
            }
            failure => Some((&*expression.source, failure.to_string())),
        })
    }

    fn known_names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str).chain(INPUT_NAMES.iter().map(|row| row.0)).chain(["base"])
    }
}
