//! Sequences of `start:end:what` entries, separated by commas.

use serde::Deserialize;

use super::numbers;
use crate::input::Key;
use crate::pad::{Button, Snapshot};

/// The most mouse counts that a script sends along one axis in one frame.
const MAX_LOOK_COUNTS: i32 = 32_767;

/// The text of each kind of sequence.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScriptText {
    /// `start:end:scan code in hex`
    pub keys: String,
    /// `start:end:dx:dy`
    pub look: String,
    /// `start:end:button`
    pub pad: String,
    /// `start:end:lx:ly:rx:ry`
    pub sticks: String,
    /// `frame:u:v`
    pub taps: String,
}

/// Frames `start..=end`, again every `period` frames if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Frames {
    start: u64,
    end: u64,
    period: Option<u64>,
}

impl Frames {
    /// Splits `start:end[/period]:rest`.
    fn split(entry: &str) -> Option<(Self, &str)> {
        let (start, rest) = entry.split_once(':')?;
        let (end, rest) = rest.split_once(':')?;
        let (end, period) = end.split_once('/').map_or((end, None), |(end, period)| (end, Some(period)));
        let number = |text: &str| text.trim().parse::<u64>().ok();
        let period = match period {
            Some(period) => Some(number(period).filter(|&period| period > 0)?),
            None => None,
        };
        let frames = Self { start: number(start)?, end: number(end)?, period };
        (frames.start <= frames.end).then_some((frames, rest.trim()))
    }

    fn contains(self, frame: u64) -> bool {
        let elapsed = frame.checked_sub(self.start);
        elapsed.is_some_and(|elapsed| {
            self.period.map_or(elapsed, |period| elapsed % period) <= self.end - self.start
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Key(Key),
    Look([i32; 2]),
    Button(Button),
    Sticks([f32; 4]),
    Tap([f32; 2]),
}

/// What a script does in one frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScriptFrame {
    /// The keys that it holds.
    pub keys: Vec<Key>,
    /// The mouse counts that it adds.
    pub look: [i32; 2],
    /// The pad that it holds, if it has one.
    pub pad: Option<Snapshot>,
    /// The menu points that it taps.
    pub taps: Vec<[f32; 2]>,
}

/// Any number of sequences, played together. The first frame is number 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    steps: Vec<(Frames, Step)>,
    has_pad: bool,
}

impl ScriptText {
    /// The entries with a number that is clamped or rounded when the script plays.
    pub fn find_clamped_entries(&self) -> impl Iterator<Item = &str> {
        fn has_number<const N: usize>(text: &str, is_clamped: impl FnMut(f32) -> bool) -> bool {
            numbers::<N>(text, ':').is_some_and(|numbers| numbers.into_iter().any(is_clamped))
        }
        let get_values = |entry| Frames::split(entry).map_or("", |(_, values)| values);
        let looks = split_entries(&self.look).filter(move |entry| {
            has_number::<2>(get_values(entry), |counts| {
                counts.fract() != 0.0 || counts.abs() > MAX_LOOK_COUNTS as f32
            })
        });
        let sticks = split_entries(&self.sticks)
            .filter(move |entry| has_number::<4>(get_values(entry), |axis| axis.abs() > 1.0));
        let taps = split_entries(&self.taps).filter(|entry| {
            entry
                .split_once(':')
                .is_some_and(|(_, point)| has_number::<2>(point, |value| !(0.0..=1.0).contains(&value)))
        });
        looks.chain(sticks).chain(taps)
    }
}

fn split_entries(sequence: &str) -> impl Iterator<Item = &str> {
    sequence.split([',', ';', '\n']).map(str::trim).filter(|entry| !entry.is_empty())
}

impl Script {
    /// Adds sequences, and returns the malformed entries that it skipped.
    pub fn add<'a>(&mut self, text: &'a ScriptText) -> Vec<&'a str> {
        type Parse = fn(&str) -> Option<(Frames, Step)>;
        let sequences: [(&str, Parse); 5] = [
            (&text.keys, key),
            (&text.look, look),
            (&text.pad, button),
            (&text.sticks, sticks),
            (&text.taps, tap),
        ];
        let mut skipped = Vec::new();
        for (sequence, parse) in sequences {
            for entry in split_entries(sequence) {
                match parse(entry) {
                    Some(step) => self.steps.push(step),
                    None => skipped.push(entry),
                }
            }
        }
        self.has_pad |= self.steps.iter().any(|step| matches!(step.1, Step::Button(_) | Step::Sticks(_)));
        skipped
    }

    /// Gives the script a pad even if no sequence touches it.
    pub fn connect_pad(&mut self) {
        self.has_pad = true;
    }

    /// Whether the script does nothing at all.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && !self.has_pad
    }

    /// What the script does in `frame`.
    pub fn at(&self, frame: u64) -> ScriptFrame {
        let mut now = ScriptFrame::default();
        let (mut pad, mut sticks) = (Snapshot::default(), None);
        for &(_, step) in self.steps.iter().filter(|step| step.0.contains(frame)) {
            match step {
                Step::Key(key) => now.keys.push(key),
                Step::Look(counts) => {
                    let sum = |axis: usize| now.look[axis].saturating_add(counts[axis]);
                    now.look = [0, 1].map(|axis| sum(axis).clamp(-MAX_LOOK_COUNTS, MAX_LOOK_COUNTS));
                }
                Step::Button(button) => press(&mut pad, button),
                Step::Sticks(axes) => sticks = Some(axes),
                Step::Tap(at) => now.taps.push(at),
            }
        }
        if let Some([lx, ly, rx, ry]) = sticks {
            (pad.left_stick, pad.right_stick) = ([lx, ly], [rx, ry]);
        }
        now.pad = self.has_pad.then_some(pad);
        now
    }
}

fn press(pad: &mut Snapshot, button: Button) {
    pad.buttons.set(button, true);
    match button {
        Button::LeftTrigger => pad.left_trigger = 1.0,
        Button::RightTrigger => pad.right_trigger = 1.0,
        Button::DpadUp => pad.left_stick[1] = 1.0,
        Button::DpadDown => pad.left_stick[1] = -1.0,
        Button::DpadLeft => pad.left_stick[0] = -1.0,
        Button::DpadRight => pad.left_stick[0] = 1.0,
        _ => {}
    }
}

fn key(entry: &str) -> Option<(Frames, Step)> {
    let (frames, code) = Frames::split(entry)?;
    let code = code.to_ascii_lowercase();
    Some((frames, Step::Key(Key(u8::from_str_radix(code.strip_prefix("0x").unwrap_or(&code), 16).ok()?))))
}

fn look(entry: &str) -> Option<(Frames, Step)> {
    let (frames, counts) = Frames::split(entry)?;
    Some((frames, Step::Look(numbers(counts, ':')?.map(|counts| counts as i32))))
}

fn button(entry: &str) -> Option<(Frames, Step)> {
    let (frames, name) = Frames::split(entry)?;
    let button = match name.to_ascii_uppercase().as_str() {
        "M" => Button::Start,
        "C" => Button::Back,
        "1" => Button::LeftShoulder,
        "2" => Button::RightShoulder,
        "3" => Button::LeftTrigger,
        "4" => Button::RightTrigger,
        "5" => Button::LeftThumb,
        "6" => Button::RightThumb,
        "U" => Button::DpadUp,
        "D" => Button::DpadDown,
        "L" => Button::DpadLeft,
        "R" => Button::DpadRight,
        name => name.parse().ok()?,
    };
    Some((frames, Step::Button(button)))
}

fn sticks(entry: &str) -> Option<(Frames, Step)> {
    let (frames, axes) = Frames::split(entry)?;
    Some((frames, Step::Sticks(numbers(axes, ':')?.map(|axis| axis.clamp(-1.0, 1.0)))))
}

fn tap(entry: &str) -> Option<(Frames, Step)> {
    let (frame, at) = entry.split_once(':')?;
    let frame = frame.trim().parse().ok()?;
    Some((Frames { start: frame, end: frame, period: None }, Step::Tap(numbers(at, ':')?)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn script(text: &ScriptText) -> Script {
        let mut script = Script::default();
        assert_eq!(script.add(text), [""; 0]);
        script
    }

    #[test]
    fn ranges_include_both_ends_and_may_repeat() {
        let script = script(&ScriptText { keys: "2:3:11, 5:5/4:0x1C".into(), ..ScriptText::default() });
        let frames = |key| (0..14).filter(|&frame| script.at(frame).keys.contains(&key)).collect::<Vec<_>>();
        assert_eq!((frames(Key(0x11)), frames(Key::ENTER)), (vec![2, 3], vec![5, 9, 13]));
        assert_eq!(script.at(2).pad, None, "a script of keys leaves the real pad alone");
    }

    #[test]
    fn malformed_entries_are_skipped_and_named() {
        let text = ScriptText {
            look: "1:2:3,5:4:1:1,1:9:2:-3,x,,1:2/0:1:1,1:1:10:0".into(),
            ..ScriptText::default()
        };
        let mut script = Script::default();
        assert_eq!(script.add(&text), ["1:2:3", "5:4:1:1", "x", "1:2/0:1:1"]);
        assert_eq!((script.at(1).look, script.at(2).look), ([12, -3], [2, -3]));
    }

    #[test]
    fn entries_outside_their_range_are_named() {
        let text = ScriptText {
            look: "1:1:5:-5,2:2:40000:0,3:3:0.5:0".into(),
            sticks: "1:1:1:-1:0:0,2:2:0:0:0:3".into(),
            taps: "1:0:1,2:320:240".into(),
            ..ScriptText::default()
        };
        let expected = ["2:2:40000:0", "3:3:0.5:0", "2:2:0:0:0:3", "2:320:240"];
        assert_eq!(text.find_clamped_entries().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn every_pad_letter_presses_its_button() {
        for (number, letter) in "ABXY123456MC-UDLR".chars().enumerate().filter(|pair| pair.1 != '-') {
            let script = script(&ScriptText { pad: format!("1:1:{letter}"), ..ScriptText::default() });
            let pad = script.at(1).pad.unwrap();
            assert_eq!(pad.buttons.0, 1 << number, "{letter}");
            assert_eq!(
                [pad.left_trigger, pad.right_trigger],
                ['3', '4'].map(|trigger| f32::from(letter == trigger))
            );
            let axis = |positive, negative| f32::from(letter == positive) - f32::from(letter == negative);
            assert_eq!(pad.left_stick, [axis('R', 'L'), axis('U', 'D')]);
            assert_eq!(script.at(2).pad, Some(Snapshot::default()));
        }
    }

    #[test]
    fn the_last_stick_entry_wins_is_clamped_and_overrides_the_dpad() {
        let sticks = "1:9:0.5:0:0:0,2:2:0:-7:0.25:3".into();
        let script = script(&ScriptText { pad: "1:9:U".into(), sticks, ..ScriptText::default() });
        let sticks = |frame| script.at(frame).pad.map(|pad| (pad.left_stick, pad.right_stick));
        assert_eq!(
            (sticks(1), sticks(2)),
            (Some(([0.5, 0.0], [0.0, 0.0])), Some(([0.0, -1.0], [0.25, 1.0])))
        );
    }

    proptest! {
        #[test]
        fn any_text_plays_within_range(
            text in "(([0-9]{1,2}:[0-9]{1,20}(/[0-9])?|-?[0-9]e?[0-9]{0,12}|nan|inf|[A-Z]|\\PC)[:,]?){0,24}",
            frame in prop_oneof![0u64..100, any::<u64>()],
        ) {
            let [keys, look, pad, sticks, taps] = [(); 5].map(|()| text.clone());
            let mut script = Script::default();
            script.add(&ScriptText { keys, look, pad, sticks, taps });
            let now = script.at(frame);
            let pad = now.pad.unwrap_or_default();
            prop_assert!(pad.left_stick.iter().chain(&pad.right_stick).all(|axis| axis.abs() <= 1.0));
            prop_assert!(now.look.iter().all(|counts| counts.abs() <= MAX_LOOK_COUNTS));
        }
    }
}
