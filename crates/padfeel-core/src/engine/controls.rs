//! The input half of the engine: from the pad to the game's keys, mouse and gamepad.

use std::time::Duration;

use crate::aim::Aim;
use crate::bindings::{Action, Control, Mapper, Pressed};
use crate::input::{GameInput, Held, Key, Pressable};
use crate::pad::Snapshot;
use crate::{Profile, Settings};

/// Further than in play, so that a push meant as "down" does not also go sideways.
const MENU_TILT: f32 = 0.55;
/// Up and down, left and right. A stick and a D-pad that disagree in a menu press neither.
const OPPOSITE_ARROWS: [[Key; 2]; 2] = [[Key(0xC8), Key(0xD0)], [Key(0xCB), Key(0xCD)]];

#[derive(Debug)]
pub(super) struct Controls {
    /// `None` while no pad is connected.
    pub pad: Option<Snapshot>,
    down: Pressed,
    mapper: Mapper,
    aim: Aim,
    held: Held,
    /// Kept only for its memory.
    wanted: Vec<Pressable>,
    gamepad: Option<Snapshot>,
}

impl Controls {
    pub fn new(profile: &Profile, settings: &Settings) -> Self {
        let down = Pressed::default();
        let mapper = Mapper::new(profile.layers.clone(), settings.pad_to_keys, profile.starts_in_menu);
        Self {
            pad: None,
            down,
            mapper,
            aim: Aim::default(),
            held: Held::default(),
            wanted: Vec::new(),
            gamepad: None,
        }
    }

    /// Takes new bindings. Controls that are down do nothing until they are pressed again.
    pub fn rebind(&mut self, profile: &Profile, settings: &Settings) {
        self.mapper.rebind(profile.layers.clone(), settings.pad_to_keys);
    }

    /// Starts afresh with another pad, or with none.
    pub fn replace_pad(&mut self, pad: Option<Snapshot>) {
        (self.pad, self.aim) = (pad, Aim::default());
        self.let_go();
    }

    /// Ends every action without completing any, such as a tap.
    pub fn let_go(&mut self) {
        self.mapper.let_go();
    }

    pub fn in_menu(&self) -> bool {
        self.mapper.in_menu()
    }

    pub fn set_menu(&mut self, in_menu: bool) {
        self.mapper.set_menu(in_menu);
    }

    /// The mouse motion that the pad, as it is, earns over `elapsed`.
    pub fn motion(&mut self, elapsed: Duration, settings: &Settings) -> Option<GameInput> {
        let [dx, dy] = self.aim.advance(elapsed, self.pad.as_ref()?, &self.mapper, settings);
        (dx != 0 || dy != 0).then_some(GameInput::MouseMove { dx, dy })
    }

    /// Follows the pad, and returns the actions that began. Without `focus`, none does.
    pub fn follow(&mut self, now: Duration, focus: bool, settings: &Settings) -> Vec<Action> {
        let tilt = if self.in_menu() { MENU_TILT } else { settings.move_dead_zone as f32 };
        self.down = self.down.next(&self.pad.unwrap_or_default(), tilt);
        let down = if focus { self.down } else { Pressed::default() };
        self.mapper.update(now, down, Duration::from_millis(settings.hold_ms.into()));
        self.mapper.take_started()
    }

    /// Whether `control` is down, unless it has been since before the layer changed.
    pub fn is_freshly_down(&self, control: Control) -> bool {
        self.down.contains(control) && !self.mapper.is_spent(control)
    }

    pub fn is_pressing(&self, pressable: Pressable) -> bool {
        self.mapper.is_active(&Action::Press(pressable))
    }

    /// How far the pad turned during the last [`motion`](Self::motion), right and down.
    pub fn turned_rad(&self) -> [f32; 2] {
        self.aim.turned_rad.as_vec2().into()
    }

    pub fn held(&self) -> &[Pressable] {
        self.held.as_slice()
    }

    /// Sends whatever has changed in the keys, the mouse buttons and the gamepad. Others hold `also`.
    pub fn send_changes(&mut self, also: impl Iterator<Item = Pressable>, mut send: impl FnMut(GameInput)) {
        let wanted = &mut self.wanted;
        wanted.clear();
        wanted.extend(self.mapper.active().iter().filter_map(|action| match action {
            Action::Press(pressable) => Some(*pressable),
            _ => None,
        }));
        for pair in OPPOSITE_ARROWS.map(|pair| pair.map(Pressable::Key)) {
            if self.mapper.in_menu() && pair.iter().all(|arrow| wanted.contains(arrow)) {
                wanted.retain(|pressable| !pair.contains(pressable));
            }
        }
        wanted.extend(also);
        self.held.set(wanted, &mut send);
        let gamepad = self.pad.map(|pad| self.mapper.gamepad(&pad));
        if std::mem::replace(&mut self.gamepad, gamepad) != gamepad {
            send(GameInput::Gamepad(gamepad));
        }
    }
}
