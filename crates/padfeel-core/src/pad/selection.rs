//! Choosing the one pad that is read.

use super::{PadInfo, Snapshot};

/// An axis must come this far from where it rested to count as use, so that a worn stick does not take over.
const USED_TRAVEL: f32 = 0.5;

#[derive(Debug)]
struct Candidate<Id> {
    id: Id,
    info: PadInfo,
    /// The buttons of its last reading, and the axes where it was last used or first seen.
    reference: Option<Snapshot>,
}

/// Follows the pad that was used last, or else the one that came first.
///
/// Steam Input's copy is read only while no real pad is there: the real one has the gyro, the coils and a known
/// link, and reading both would switch between them on every press.
#[derive(Debug)]
pub struct Selection<Id> {
    /// Most recently used first.
    pads: Vec<Candidate<Id>>,
}

impl<Id> Default for Selection<Id> {
    fn default() -> Self {
        Self { pads: Vec::new() }
    }
}

impl<Id: Copy + PartialEq> Selection<Id> {
    /// Notes a pad that was plugged in.
    pub fn attach(&mut self, id: Id, info: PadInfo) {
        self.detach(id);
        self.pads.push(Candidate { id, info, reference: None });
    }

    /// Forgets a pad that was unplugged.
    pub fn detach(&mut self, id: Id) {
        self.pads.retain(|pad| pad.id != id);
    }

    /// Takes a reading of any attached pad, to see whether the player has picked it up.
    pub fn observe(&mut self, id: Id, reading: &Snapshot) {
        let Some(index) = self.pads.iter().position(|pad| pad.id == id) else { return };
        let reference = self.pads[index].reference.get_or_insert(*reading);
        let pressed = reading.buttons.0 & !reference.buttons.0 != 0;
        let moved =
            reading.axes().iter().zip(reference.axes()).any(|(now, then)| (now - then).abs() > USED_TRAVEL);
        reference.buttons = reading.buttons;
        if pressed || moved {
            *reference = *reading;
            self.pads[..=index].rotate_right(1);
        }
    }

    /// The pad to read.
    pub fn current(&self) -> Option<(Id, &PadInfo)> {
        self.pads.iter().min_by_key(|pad| pad.info.is_steam_copy()).map(|pad| (pad.id, &pad.info))
    }

    /// The pads that are attached but not read.
    pub fn ignored(&self) -> impl Iterator<Item = &PadInfo> {
        let current = self.current().map(|(id, _)| id);
        self.pads.iter().filter(move |pad| Some(pad.id) != current).map(|pad| &pad.info)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pad::Button;

    fn press(selection: &mut Selection<u32>, id: u32) {
        selection.observe(id, &Snapshot::default());
        selection
            .observe(id, &Snapshot { buttons: [Button::A].into_iter().collect(), ..Snapshot::default() });
    }

    fn current(selection: &Selection<u32>) -> Option<u32> {
        selection.current().map(|(id, _)| id)
    }

    #[test]
    fn the_first_pad_is_read_until_another_is_used() {
        let mut selection = Selection::default();
        selection.attach(1, PadInfo::virtual_pad("first"));
        selection.attach(2, PadInfo::virtual_pad("second, with a stuck stick"));
        for _ in 0..3 {
            selection.observe(2, &Snapshot { left_stick: [-1.0, 0.1], ..Snapshot::default() });
        }
        assert_eq!(current(&selection), Some(1));
        press(&mut selection, 2);
        assert_eq!(current(&selection), Some(2));
        selection.detach(2);
        assert_eq!(current(&selection), Some(1));
    }

    #[test]
    fn beside_steam_input_s_copy_only_the_real_pad_is_read() {
        let mut selection = Selection::default();
        selection.attach(1, PadInfo { vendor: 0x28DE, product: 0x11FF, ..PadInfo::virtual_pad("Steam") });
        selection.attach(2, PadInfo::virtual_pad("real"));
        press(&mut selection, 2);
        press(&mut selection, 1);
        assert_eq!(current(&selection), Some(2));
        assert_eq!(selection.ignored().map(|pad| pad.name.as_str()).collect::<Vec<_>>(), ["Steam"]);
        selection.detach(2);
        assert_eq!(current(&selection), Some(1));
    }
}
