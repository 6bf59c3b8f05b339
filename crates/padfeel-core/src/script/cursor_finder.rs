//! Finds a menu cursor among an executable's variables, by moving the mouse and seeing which of them follow.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::ops::Range;

use crate::game::Number;
use crate::memory::Memory;

/// Enough counts to pin any cursor against an edge.
pub(super) const SLAM: i32 = 4000;
const PAGE: usize = 4096;
/// The most memory that is searched; the search holds one copy of it.
const MAX_IMAGE_BYTES: usize = 256 << 20;
/// In order of preference: the low half of an `i32` follows the mouse too.
const TYPES: [Number; 3] = [Number::I32, Number::F32, Number::I16];

/// Mouse counts, and how the cursor's x and y must change. The first move only sets the scene.
const MOVES: [([i32; 2], [Ordering; 2]); 10] = [
    ([-SLAM, -SLAM], [Equal, Equal]),
    ([20, 20], [Greater, Greater]),
    ([20, 0], [Greater, Equal]),
    ([0, 20], [Equal, Greater]),
    ([0, 0], [Equal, Equal]),
    ([-12, 0], [Less, Equal]),
    ([0, -12], [Equal, Less]),
    ([SLAM, SLAM], [Greater, Greater]),
    ([SLAM, SLAM], [Equal, Equal]),
    ([-SLAM, -SLAM], [Less, Less]),
];

/// A variable that has followed the mouse along one axis so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Candidate {
    pub address: u64,
    pub number: Number,
    pub highest: f64,
    value: f64,
}

/// The search. The caller sends each [`Self::next_move`] and waits for it to show.
#[derive(Debug)]
pub(super) struct CursorFinder {
    image: Range<u64>,
    moves_sent: usize,
    first_look: Vec<(u64, Vec<u8>)>,
    candidates: [Vec<Candidate>; 2],
}

impl CursorFinder {
    pub fn new(image: Range<u64>) -> Self {
        Self { image, moves_sent: 0, first_look: Vec::new(), candidates: Default::default() }
    }

    pub fn restart(&mut self) {
        *self = Self::new(self.image.clone());
    }

    /// Looks at what the last move did, and returns the next one, if any is left.
    pub fn next_move(&mut self, memory: &dyn Memory) -> Option<[i32; 2]> {
        match self.moves_sent {
            0 => {}
            1 => {
                let pages = self.image.clone().step_by(PAGE).take(MAX_IMAGE_BYTES / PAGE);
                self.first_look = pages.filter_map(|page| Some((page, read_page(memory, page)?))).collect();
            }
            2 => {
                let pages = std::mem::take(&mut self.first_look);
                let risen: Vec<_> =
                    pages.iter().flat_map(|(page, before)| risen(memory, *page, before)).collect();
                self.candidates = [risen.clone(), risen];
            }
            sent => {
                for (candidates, expected) in self.candidates.iter_mut().zip(MOVES[sent - 1].1) {
                    candidates.retain_mut(|candidate| candidate.follows(memory, expected));
                }
            }
        }
        let (counts, _) = MOVES.get(self.moves_sent)?;
        self.moves_sent += 1;
        Some(*counts)
    }

    /// The likeliest x and y: of one type, and nearest each other.
    pub fn best(&self) -> Option<[Candidate; 2]> {
        let [xs, ys] = &self.candidates;
        let spans_a_screen = |candidate: &&Candidate| {
            (100.0..=16_384.0).contains(&candidate.highest) && candidate.value.abs() < 50.0
        };
        let pairs = xs.iter().filter(spans_a_screen).flat_map(|&x| {
            ys.iter().filter(spans_a_screen).filter(move |y| y.number == x.number).map(move |&y| [x, y])
        });
        pairs.min_by_key(|[x, y]| {
            (x.address.abs_diff(y.address).max(4), TYPES.iter().position(|&number| number == x.number))
        })
    }
}

impl Candidate {
    fn follows(&mut self, memory: &dyn Memory, expected: Ordering) -> bool {
        let Ok(value) = self.number.read(memory, self.address).map(|value| value.as_float()) else {
            return false;
        };
        let change = value.partial_cmp(&self.value);
        (self.value, self.highest) = (value, self.highest.max(value));
        change == Some(expected)
    }
}

fn read_page(memory: &dyn Memory, address: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; PAGE];
    memory.read(address, &mut bytes).ok().map(|()| bytes)
}

/// The variables in a page that have risen a little from near zero, as a cursor leaving its corner does.
fn risen(memory: &dyn Memory, page: u64, before: &[u8]) -> Vec<Candidate> {
    let Some(after) = read_page(memory, page).filter(|after| after != before) else { return Vec::new() };
    let places =
        TYPES.iter().flat_map(|&number| (0..PAGE).step_by(number.size()).map(move |offset| (number, offset)));
    let candidates = places.filter_map(|(number, offset)| {
        let [old, value] =
            [before, &after].map(|bytes| number.decode(&bytes[offset..][..number.size()]).as_float());
        let candidate = Candidate { address: page + offset as u64, number, highest: value, value };
        (old.abs() < 50.0 && (1.0..1000.0).contains(&(value - old))).then_some(candidate)
    });
    candidates.collect()
}
