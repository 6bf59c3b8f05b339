//! Moves the mouse in a game's menu to find its cursor and measure how it follows.

use std::fmt;
use std::ops::Range;

use super::cursor_finder::{CursorFinder, SLAM};
use crate::game::Number;
use crate::memory::Memory;
use crate::menu::Curve;

/// Frames that a move is given to show in memory.
const SETTLE_FRAMES: u32 = 10;
/// The same, while a known cursor has not moved at all.
const PATIENT_FRAMES: u32 = 60;
/// One move is not enough to reach an edge where the system cuts it to half a screen, as Wine does.
const SLAM_FRAMES: u32 = 5;
/// A hand on the mouse, or a menu that is still loading, spoils one try.
const FIND_TRIES: u32 = 3;
const STAIR_COUNTS: [u16; 12] = [1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64, 96];
/// The trace moves this many counts a frame along both axes, out and then back.
const TRACE_COUNTS: i32 = 4;
const TRACE_FRAMES: u32 = 60;

/// Which probes to run. They run in this order, and later ones use the cursor that the first found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CursorTasks {
    /// Search the executable's variables for the cursor.
    pub find: bool,
    /// Log the cursor in each frame of a steady movement.
    pub trace: bool,
    /// Measure single moves of growing size, and fit the curve.
    pub stair: bool,
}

/// What the probes found. It displays as the lines of a profile.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measurement {
    /// The type of the cursor's x and y, and their addresses.
    pub cursor: Option<(Number, [u64; 2])>,
    /// Where the executable was loaded.
    pub base: u64,
    /// The largest x and y.
    pub size: Option<[u16; 2]>,
    /// Counts, and the pixels that they moved the cursor.
    pub steps: Vec<(u16, f32)>,
}

impl fmt::Display for Measurement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((number, addresses)) = self.cursor {
            let [x, y] = addresses.map(|address| format!("\"{number}[base + {:#X}]\"", address - self.base));
            writeln!(
                out,
                "[memory]\ncursor = [{x}, {y}] # found at {:#X} and {:#X}\n",
                addresses[0], addresses[1]
            )?;
        }
        writeln!(out, "[pointer]")?;
        if let Some(size) = self.size {
            writeln!(out, "size = {size:?}")?;
        }
        if let Some(Curve { gain, acceleration, linear_up_to }) = Curve::fit(&self.steps) {
            let steps: Vec<_> =
                self.steps.iter().map(|(counts, pixels)| format!("{counts}:{pixels}")).collect();
            writeln!(out, "# Measured counts:pixels {}", steps.join(" "))?;
            writeln!(
                out,
                "curve = {{ gain = {gain:.3}, acceleration = {acceleration:.4}, linear_up_to = {linear_up_to} }}"
            )?;
        }
        Ok(())
    }
}

#[derive(Debug)]
enum Task {
    Find { finder: CursorFinder, tries_left: u32 },
    Trace { frames: u32 },
    Stair(Stair),
}

/// A move that has been sent, and has yet to settle.
#[derive(Debug, Default)]
struct Move {
    counts: [i32; 2],
    from: Option<[i32; 2]>,
    frames: u32,
}

/// The probes in progress. They only read memory.
#[derive(Debug)]
pub struct CursorProbe {
    /// The next one last.
    tasks: Vec<Task>,
    settling: Option<Move>,
    measurement: Measurement,
}

impl CursorProbe {
    /// Probes for an executable that is loaded at `image`.
    pub fn new(wanted: CursorTasks, image: Range<u64>) -> Self {
        let measurement = Measurement { base: image.start, ..Measurement::default() };
        let tasks = [
            wanted.stair.then_some(Task::Stair(Stair::default())),
            wanted.trace.then_some(Task::Trace { frames: 0 }),
            wanted.find.then(|| Task::Find { finder: CursorFinder::new(image), tries_left: FIND_TRIES }),
        ];
        Self { tasks: tasks.into_iter().flatten().collect(), settling: None, measurement }
    }

    /// What was found, once every probe has finished.
    pub fn result(&self) -> Option<&Measurement> {
        self.tasks.is_empty().then_some(&self.measurement)
    }

    /// Runs one frame and returns the mouse counts to send. `cursor` is the profile's, if it has one.
    pub fn frame(&mut self, memory: &dyn Memory, cursor: Option<[i32; 2]>) -> [i32; 2] {
        let cursor = self.read_found_cursor(memory).or(cursor);
        if let Some(counts) = self.settling.as_mut().and_then(|sent| sent.continues(cursor)) {
            return counts;
        }
        self.settling = None;
        let measurement = &mut self.measurement;
        let next_move = match (self.tasks.last_mut(), cursor) {
            (None, _) => return [0, 0],
            (Some(Task::Find { finder, tries_left }), _) => find(finder, tries_left, memory, measurement),
            (Some(_), None) => {
                log::warn!("the mouse cannot be measured without a cursor");
                None
            }
            (Some(Task::Trace { frames }), Some([x, y])) if *frames < TRACE_FRAMES => {
                *frames += 1;
                let counts = if *frames <= TRACE_FRAMES / 2 { TRACE_COUNTS } else { -TRACE_COUNTS };
                log::info!("[mouse-trace] cursor={x},{y} sending={counts},{counts}");
                return [counts; 2];
            }
            (Some(Task::Trace { .. }), Some(_)) => None,
            (Some(Task::Stair(stair)), Some([x, _])) => stair.next_move(x, measurement).map(|dx| [dx, 0]),
        };
        if next_move.is_none() {
            self.tasks.pop();
            self.result().inspect(|found| log::info!("the cursor probes have finished:\n{found}"));
        }
        self.settling = next_move.map(|counts| Move { counts, from: cursor, frames: 0 });
        next_move.unwrap_or_default()
    }

    fn read_found_cursor(&self, memory: &dyn Memory) -> Option<[i32; 2]> {
        let (number, addresses) = self.measurement.cursor?;
        let [x, y] =
            addresses.map(|address| number.read(memory, address).ok().map(|value| value.as_int() as i32));
        Some([x?, y?])
    }
}

impl Move {
    /// The counts to send in this frame, or `None` once the move has settled.
    fn continues(&mut self, cursor: Option<[i32; 2]>) -> Option<[i32; 2]> {
        self.frames += 1;
        let sending = if self.counts[0].abs() == SLAM { SLAM_FRAMES } else { 1 };
        let is_late = cursor.is_some() && cursor == self.from && self.frames < PATIENT_FRAMES;
        let counts = if self.frames < sending { self.counts } else { [0, 0] };
        (self.frames < sending + SETTLE_FRAMES || is_late).then_some(counts)
    }
}

fn find(
    finder: &mut CursorFinder,
    tries_left: &mut u32,
    memory: &dyn Memory,
    measurement: &mut Measurement,
) -> Option<[i32; 2]> {
    if let Some(counts) = finder.next_move(memory) {
        return Some(counts);
    }
    if let Some([x, y]) = finder.best() {
        log::info!("[find-cursor] x={0}[{1:#X}] y={0}[{2:#X}]", x.number, x.address, y.address);
        measurement.cursor = Some((x.number, [x.address, y.address]));
        measurement.size = Some([x.highest as u16, y.highest as u16]);
        return None;
    }
    *tries_left -= 1;
    log::warn!("[find-cursor] no variable of the executable followed the mouse; {tries_left} more tries");
    finder.restart();
    (*tries_left > 0).then_some([0, 0])
}

/// Finds the right edge, and then takes each step from the left one.
#[derive(Debug, Default)]
struct Stair {
    moves: usize,
    right_edge: i32,
    left_edge: i32,
}

impl Stair {
    fn next_move(&mut self, x: i32, measurement: &mut Measurement) -> Option<i32> {
        self.moves += 1;
        let steps_begun = (self.moves - 1) / 2;
        match self.moves {
            1 => return Some(SLAM),
            2 => self.right_edge = x,
            moves if moves % 2 == 1 => {
                self.left_edge = x;
                return Some(STAIR_COUNTS[steps_begun - 1].into());
            }
            _ if x < self.right_edge => {
                let (counts, pixels) = (STAIR_COUNTS[steps_begun - 1], x.saturating_sub(self.left_edge));
                log::info!("[mouse-stair] counts={counts} pixels={pixels}");
                measurement.steps.push((counts, pixels as f32));
            }
            // The edge cut this step short, and would cut the rest.
            _ => return None,
        }
        (steps_begun < STAIR_COUNTS.len()).then_some(-SLAM)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Value;
    use crate::memory::{FlatMemory, PointerWidth};

    const IMAGE: Range<u64> = 0x40_0000..0x40_4000;

    /// Probes a game with a frame counter, an unclamped mouse total and, if `number` is given, a cursor.
    fn probe(number: Option<Number>, curve: Curve) -> Measurement {
        let mut memory =
            FlatMemory { base: IMAGE.start, bytes: vec![0; 0x3000], width: PointerWidth::Bits32 };
        let mut probe = CursorProbe::new(CursorTasks { find: true, trace: true, stair: true }, IMAGE);
        let (mut cursor, mut total) = ([320, 240], [0; 2]);
        for frame in 0..1000 {
            // The menu is still loading at first, and no move is larger than half a screen.
            let counts =
                probe.frame(&memory, None).map(|counts| if frame < 40 { 0 } else { counts.clamp(-200, 200) });
            let mut store = |number: Number, address, value: i32| {
                number.write(&mut memory, address, &Value::Int(value.into())).unwrap();
            };
            store(Number::I32, 0x40_0010, frame);
            for (axis, extent) in [640, 480].into_iter().enumerate() {
                let moved =
                    curve.pixels(counts[axis].unsigned_abs() as u16).round() as i32 * counts[axis].signum();
                cursor[axis] = (cursor[axis] + moved).clamp(0, extent);
                total[axis] += counts[axis];
                store(Number::I32, 0x40_0100 + 4 * axis as u64, total[axis] + 1000);
                number.inspect(|&number| {
                    store(number, 0x40_2F84 + (number.size() * axis) as u64, cursor[axis])
                });
            }
        }
        probe.result().expect("the probes have finished").clone()
    }

    #[test]
    fn the_cursor_is_found_and_its_curve_measured_whatever_its_type() {
        let curve = Curve { gain: 1.0, acceleration: 0.047, linear_up_to: 5 };
        for number in [Number::I32, Number::F32, Number::I16] {
            let found = probe(Some(number), curve);
            assert_eq!(found.cursor, Some((number, [0x40_2F84, 0x40_2F84 + number.size() as u64])));
            assert_eq!(found.size, Some([640, 480]));
            let fitted = Curve::fit(&found.steps).unwrap();
            assert!(
                (fitted.pixels(70) - curve.pixels(70)).abs() < 2.0 && fitted.linear_up_to == 5,
                "{found}"
            );
        }
    }

    #[test]
    fn steps_that_hit_the_edge_are_left_out() {
        let found = probe(Some(Number::I32), Curve { gain: 8.0, ..Curve::default() });
        assert_eq!(found.steps.last(), Some(&(64, 512.0)));
    }

    #[test]
    fn a_slow_cursor_still_reaches_its_edges() {
        assert_eq!(probe(Some(Number::I32), Curve::default()).size, Some([640, 480]));
    }

    #[test]
    fn a_game_without_a_cursor_gives_none() {
        let found = probe(None, Curve::default());
        assert_eq!((found.cursor, found.steps), (None, vec![]));
    }
}
