//! The one place that touches a game's memory for its profile.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::scope::{Failure, Inputs, Scope};
use super::{
    Assignment, Executable, Expression, Identity, Recognition, Value, Watch, WatchSwitch, WriteSwitch,
    warn_of_unused_switches,
};
use crate::memory::{BadAddress, Memory, PointerWidth};
use crate::script::{CursorProbe, CursorTasks, Measurement};
use crate::{Profile, Settings};

/// What one frame found in the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    /// Whether a menu is up, if the game says.
    pub menu: Option<bool>,
    /// The menu cursor in the game's menu pixels, if it is known.
    pub cursor: Option<[i32; 2]>,
    /// The mouse counts that a cursor probe wants sent.
    pub probe_counts: [i32; 2],
}

/// What has been done with the game's memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct GameStats {
    /// How well the executable matches the profile.
    pub executable: Recognition,
    /// Reads tried.
    pub memory_reads: u64,
    /// Writes made.
    pub memory_writes: u64,
    /// Expressions and writes that met a bad address.
    pub memory_errors: u64,
    /// The profile lines that the cursor probes came to, once they have finished.
    pub cursor_probe: Option<String>,
    /// The last values of each watch, by tag and label.
    pub watches: BTreeMap<String, BTreeMap<String, Option<Value>>>,
}

/// The engine's state, as far as a profile's expressions and switches depend on it.
pub(crate) struct Context<'a> {
    pub profile: &'a Profile,
    pub settings: &'a Settings,
    pub inputs: Inputs,
}

#[derive(Debug, Default)]
pub(crate) struct Inspector {
    executable: Option<Executable>,
    host_reports_main_loop: bool,
    /// How often each watch has run at each trace point.
    passes: BTreeMap<(usize, Option<u64>), u64>,
    probe: Option<CursorProbe>,
    has_warned_of_address: bool,
    has_warned_of_hash: bool,
    has_warned_of_version: bool,
    stats: GameStats,
}

impl Inspector {
    pub fn attach(&mut self, executable: Option<Executable>) {
        self.executable = executable;
        // The last report of a game that has ended still says what was seen in it.
        if self.executable.is_some() {
            self.restart();
        }
    }

    /// Forgets what depended on the last profile.
    pub fn restart(&mut self) {
        self.passes.clear();
        self.stats.watches.clear();
        self.stats.executable = Recognition::Unknown;
        (self.probe, self.has_warned_of_address) = (None, false);
    }

    /// How the executable's file compares with `identity`, if it has been judged by that.
    pub fn recognition(&self, identity: &Identity) -> Option<Recognition> {
        self.executable
            .as_ref()
            .filter(|executable| executable.judged_by == *identity)
            .map(Executable::recognition)
    }

    pub fn stats(&self) -> GameStats {
        GameStats { cursor_probe: self.measurement().map(Measurement::to_string), ..self.stats.clone() }
    }

    pub fn measurement(&self) -> Option<&Measurement> {
        self.probe.as_ref()?.result()
    }

    /// Runs what the profile asks for each frame, and the cursor probes once they are given.
    pub fn frame(
        &mut self,
        context: &Context,
        memory: &mut dyn Memory,
        probes: Option<CursorTasks>,
    ) -> Reading {
        let map = &context.profile.memory;
        let reading = self.visit(context, memory, |visit| {
            visit.pass(None);
            if map.main_loop.is_some() && !visit.inspector.host_reports_main_loop {
                visit.pass(map.main_loop);
            }
            let menu = map.menu.as_ref().and_then(|menu| visit.value(menu)).map(|menu| menu.is_true());
            let mut coordinate = |axis| visit.value(axis).map(|value| value.as_int() as i32);
            let wanted = map.cursor.as_ref().filter(|_| menu != Some(false));
            let cursor = wanted.and_then(|[x, y]| Some([coordinate(x)?, coordinate(y)?]));
            let probe_counts = probes.map_or([0, 0], |tasks| {
                let probe =
                    visit.inspector.probe.get_or_insert_with(|| CursorProbe::new(tasks, visit.image.clone()));
                probe.frame(&visit.memory, cursor)
            });
            Reading { menu, cursor, probe_counts }
        });
        reading.unwrap_or_default()
    }

    pub fn trace_point(&mut self, context: &Context, memory: &mut dyn Memory, address: u64) {
        self.host_reports_main_loop |= context.profile.memory.main_loop == Some(address);
        self.visit(context, memory, |visit| visit.pass(Some(address)));
    }

    fn visit<T>(
        &mut self,
        context: &Context,
        memory: &mut dyn Memory,
        work: impl FnOnce(&mut Visit) -> T,
    ) -> Option<T> {
        let identity = &context.profile.executable;
        let recognition =
            self.recognition(identity).filter(|&recognition| recognition != Recognition::Unknown)?;
        let image = self.executable.as_ref()?.image.clone();
        let memory = Counted { memory, reads: Cell::new(0) };
        if self.stats.executable != recognition
            && (recognition == Recognition::Exact || identity.is_loaded_in(&memory))
        {
            self.stats.executable = recognition;
        }
        let is_confirmed = self.stats.executable == recognition;
        if !is_confirmed && !self.has_warned_of_version {
            let reason = "the profile's version text is not at its address in the game's memory";
            self.has_warned_of_version = warn_of_unused_switches(context.settings, reason);
        }
        let mut visit = Visit { inspector: self, context, memory, image };
        let result = is_confirmed.then(|| work(&mut visit));
        self.stats.memory_reads += visit.memory.reads.get();
        result
    }
}

/// One look at the memory of a recognised game.
struct Visit<'a> {
    inspector: &'a mut Inspector,
    context: &'a Context<'a>,
    memory: Counted<'a>,
    image: std::ops::Range<u64>,
}

impl Visit<'_> {
    /// Runs the writes and watches of one trace point, or those of each frame.
    fn pass(&mut self, point: Option<u64>) {
        let Context { profile, settings, .. } = self.context;
        let is_here = |at: &[u64]| point.map_or(at.is_empty(), |point| at.contains(&point));
        for write in profile.memory.write.iter().filter(|write| is_here(&write.at)) {
            let is_on = match write.switch {
                WriteSwitch::GamepadPreset => settings.gamepad_preset,
                WriteSwitch::Autoplay => settings.autoplay,
            };
            if is_on && self.may_write() && self.holds(write.when.as_ref()) {
                for assignment in &write.set {
                    self.assign(assignment, write.replacing);
                }
            }
        }
        for (index, watch) in profile.memory.watch.iter().enumerate().filter(|(_, watch)| is_here(&watch.at))
        {
            let is_on = watch.switch.is_none_or(|switch| match switch {
                WatchSwitch::ControlLog => settings.control_log,
                WatchSwitch::Trace => settings.trace,
            });
            if is_on && self.holds(watch.when.as_ref()) {
                let passes = self.inspector.passes.entry((index, point)).or_default();
                *passes += 1;
                if *passes <= watch.first || *passes % watch.every == 0 {
                    self.log(watch, point);
                }
            }
        }
    }

    fn may_write(&mut self) -> bool {
        let is_exact = self.inspector.stats.executable == Recognition::Exact;
        if !is_exact && !std::mem::replace(&mut self.inspector.has_warned_of_hash, true) {
            log::warn!(
                "the game's memory is not written: its executable's SHA-256 is not one that the profile lists"
            );
        }
        is_exact
    }

    fn assign(
        &mut self,
        Assignment { number, address, value }: &Assignment,
        replacing: Option<i64>,
    ) -> Option<()> {
        let (at, value) = (self.value(address)?.as_int() as u64, self.value(value)?);
        let outcome = number.read(&self.memory, at).and_then(|old| {
            if old != value && replacing.is_none_or(|empty| old.as_int() == empty) {
                number.write(&mut self.memory, at, &value)?;
                self.inspector.stats.memory_writes += 1;
            }
            Ok(())
        });
        outcome.map_err(|error| self.fail(address, error)).ok()
    }

    fn log(&mut self, watch: &Watch, point: Option<u64>) {
        let mut line = format!("[{}] frame={}", watch.tag.escape_debug(), self.context.inputs.frame);
        line.extend(point.map(|point| format!(" at={point:#X}")));
        let mut values = BTreeMap::new();
        for labelled in &watch.values {
            let value = self.value(&labelled.value);
            let _ =
                write!(line, " {}={}", labelled.label, value.as_ref().map_or("-".into(), Value::to_string));
            values.insert(labelled.label.clone(), value);
        }
        log::info!("{line}");
        self.inspector.stats.watches.insert(watch.tag.clone(), values);
    }

    fn holds(&mut self, condition: Option<&Expression>) -> bool {
        condition.is_none_or(|condition| self.value(condition).is_some_and(|value| value.is_true()))
    }

    fn value(&mut self, expression: &Expression) -> Option<Value> {
        let Context { profile, inputs, .. } = self.context;
        let value = Scope { names: &profile.memory.names, inputs, base: self.image.start }
            .evaluate(expression, &self.memory);
        if let Err(Failure::BadAddress(error)) = value {
            self.fail(expression, error);
        }
        value.ok()
    }

    fn fail(&mut self, expression: &Expression, error: BadAddress) {
        self.inspector.stats.memory_errors += 1;
        if !std::mem::replace(&mut self.inspector.has_warned_of_address, true) {
            log::warn!(
                "the profile's {:?} found {error}; `memory_errors` in the report counts any more",
                expression.source
            );
        }
    }
}

struct Counted<'a> {
    memory: &'a mut dyn Memory,
    reads: Cell<u64>,
}

impl Memory for Counted<'_> {
    fn pointer_width(&self) -> PointerWidth {
        self.memory.pointer_width()
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAddress> {
        self.reads.update(|reads| reads + 1);
        self.memory.read(address, bytes)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), BadAddress> {
        self.memory.write(address, bytes)
    }
}
