//! Bindings as a profile declares them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Action, Control, Stick, StickRole};
use crate::pad::Button;

/// What one control or chord does. Any of the four can be combined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Binding {
    /// Active while the control is down.
    pub press: Vec<Action>,
    /// Active for a moment after a short press.
    pub tap: Vec<Action>,
    /// Active once the press has become a long one.
    pub hold: Vec<Action>,
    /// Switched on by one press and off by the next.
    pub toggle: Vec<Action>,
}

impl Binding {
    /// Each way to work the control, by its name in profiles, with its actions.
    pub fn gestures(&self) -> [(&'static str, &[Action]); 4] {
        [("press", &self.press), ("tap", &self.tap), ("hold", &self.hold), ("toggle", &self.toggle)]
    }
}

/// One set of bindings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer {
    /// By the sorted controls that must be down: one, or several for a chord.
    pub bindings: BTreeMap<Vec<Control>, Arc<Binding>>,
    /// The role of each [`Stick`], where this layer gives one.
    pub sticks: [Option<StickRole>; 2],
}

impl Layer {
    /// Everything passed on to the virtual gamepad.
    pub fn gamepad() -> Self {
        let pass = Arc::new(Binding { press: vec![Action::Gamepad], ..Binding::default() });
        let bindings = Button::ALL.iter().map(|&button| (vec![button.into()], pass.clone())).collect();
        Self { bindings, sticks: [Some(StickRole::Gamepad); 2] }
    }

    /// Gives `stick` its role, and binds those of its directions that have no binding of their own.
    pub(crate) fn assign(&mut self, stick: Stick, role: StickRole) {
        self.sticks[stick as usize] = Some(role);
        let actions = match role {
            StickRole::Wasd => ["w", "s", "a", "d"],
            StickRole::Arrows => ["up", "down", "left", "right"],
            _ => ["none"; 4],
        };
        for (control, action) in Control::directions(stick).into_iter().zip(actions) {
            let press = action.parse().into_iter().collect();
            self.bindings.entry(vec![control]).or_insert(Arc::new(Binding { press, ..Binding::default() }));
        }
    }

    /// Each control with what it does, in words, for a control list.
    pub fn describe(&self) -> Vec<(String, String)> {
        let sticks = [Stick::Left, Stick::Right].into_iter().zip(self.sticks);
        let sticks = sticks.filter_map(|(stick, role)| Some((<&str>::from(stick), <&str>::from(role?))));
        let mut implied = Self::default();
        for (stick, role) in [Stick::Left, Stick::Right].into_iter().zip(self.sticks) {
            role.into_iter().for_each(|role| implied.assign(stick, role));
        }
        let own = self
            .bindings
            .iter()
            .filter(|(controls, binding)| implied.bindings.get(*controls) != Some(binding));
        let own = own.map(|(controls, binding)| {
            let gestures = binding.gestures().into_iter().filter(|(_, actions)| !actions.is_empty());
            let gestures = gestures.map(|(gesture, actions)| {
                let actions = actions.iter().map(Action::to_string).collect::<Vec<_>>().join(" + ");
                if gesture == "press" { actions } else { format!("{gesture}: {actions}") }
            });
            let names: Vec<_> = controls.iter().map(|control| control.name()).collect();
            (names.join(" + "), gestures.collect::<Vec<_>>().join(", "))
        });
        sticks.map(|(stick, role)| (stick.to_owned(), role.to_owned())).chain(own).collect()
    }
}

/// All the layers of a profile.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layers {
    /// In play and in menus, and also when the pad is not turned into keys.
    pub always: Layer,
    /// In play.
    pub gameplay: Layer,
    /// In menus.
    pub menu: Layer,
    /// On top of the others while a [`Action::Shift`] names them.
    pub shifts: BTreeMap<String, Layer>,
}

impl Layers {
    /// Every layer, with the name of its table in a profile.
    pub fn iter(&self) -> impl Iterator<Item = (String, &Layer)> {
        let fixed = [("always", &self.always), ("gameplay", &self.gameplay), ("menu", &self.menu)];
        let shifts = self.shifts.iter().map(|(name, layer)| (format!("layers.{name}"), layer));
        fixed.into_iter().map(|(name, layer)| (name.to_owned(), layer)).chain(shifts)
    }

    /// The layers that bind anything, in words.
    pub fn describe(&self) -> Vec<ControlList> {
        let lists = self.iter().map(|(name, layer)| ControlList { layer: name, rows: layer.describe() });
        lists.filter(|list| !list.rows.is_empty()).collect()
    }
}

/// One layer of bindings, in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ControlList {
    /// The name of its table in the profile.
    pub layer: String,
    /// Each control, and what it does.
    pub rows: Vec<(String, String)>,
}
