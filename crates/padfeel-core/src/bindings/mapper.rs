//! The state of each control between its press and its release.
//!
//! A press keeps the binding that it began with, so a change of layer neither drops a key nor invents one.

use std::sync::Arc;
use std::time::Duration;

use super::{Action, Binding, Control, Layer, Layers, Pressed, Stick, StickRole};
use crate::pad::{Button, Snapshot};

/// How long a control that is part of a chord waits for the rest of it.
const CHORD_WINDOW: Duration = Duration::from_millis(40);
/// How long a tap's keys stay down: more than one frame of a game that polls at 20 Hz.
const TAP_LENGTH: Duration = Duration::from_millis(60);

/// A press that has found its binding.
#[derive(Debug)]
struct Press {
    controls: Vec<Control>,
    binding: Arc<Binding>,
    since: Duration,
    is_hold: bool,
    survives_menus: bool,
}

#[derive(Debug)]
pub(crate) struct Mapper {
    layers: Layers,
    /// Stands in for the gameplay layer while the pad is not turned into keys.
    analogue: Option<Layer>,
    in_menu: bool,
    down: Pressed,
    /// The controls that were already down when the layer changed.
    spent: Pressed,
    presses: Vec<Press>,
    awaiting_chord: Vec<(Control, Duration)>,
    /// Actions that run by themselves until a time.
    taps: Vec<(Action, Duration)>,
    toggled: Vec<Action>,
    /// Actions that began since they were last taken.
    started: Vec<Action>,
    /// What the fields above come to. It is asked for at every step, and seldom changes.
    active: Vec<Action>,
    roles: [StickRole; 2],
}

impl Mapper {
    pub fn new(layers: Layers, pad_to_keys: bool, in_menu: bool) -> Self {
        let mut mapper = Self {
            layers,
            analogue: (!pad_to_keys).then(Layer::gamepad),
            in_menu,
            down: Pressed::default(),
            spent: Pressed::default(),
            presses: Vec::new(),
            awaiting_chord: Vec::new(),
            taps: Vec::new(),
            toggled: Vec::new(),
            started: Vec::new(),
            active: Vec::new(),
            roles: [StickRole::None; 2],
        };
        mapper.resolve();
        mapper
    }

    /// Takes new layers. Controls that are down do nothing until they are pressed again.
    pub fn rebind(&mut self, layers: Layers, pad_to_keys: bool) {
        *self = Self { down: self.down, spent: self.down, ..Self::new(layers, pad_to_keys, self.in_menu) };
    }

    /// Follows the pad and the clock.
    pub fn update(&mut self, now: Duration, down: Pressed, hold_time: Duration) {
        let before = std::mem::replace(&mut self.down, down);
        self.spent = self.spent & down;
        if down == before && !self.is_timing() {
            return;
        }
        self.taps.retain(|&(_, until)| now < until);
        for control in Control::all().filter(|&control| down.contains(control) && !before.contains(control)) {
            self.go_down(now, control);
        }
        let is_settled =
            |&mut (control, since): &mut _| now >= since + CHORD_WINDOW || !down.contains(control);
        for (control, since) in self.awaiting_chord.extract_if(.., is_settled).collect::<Vec<_>>() {
            let actions = self.begin(since, &[control]);
            if !down.contains(control) {
                self.taps.extend(actions.into_iter().map(|action| (action, now + TAP_LENGTH)));
            }
        }
        for press in self.presses.extract_if(.., |press| !press.controls.iter().all(|&c| down.contains(c))) {
            if !press.is_hold {
                self.started.extend_from_slice(&press.binding.tap);
                self.taps.extend(press.binding.tap.iter().map(|action| (action.clone(), now + TAP_LENGTH)));
            }
        }
        for press in self.presses.iter_mut().filter(|press| !press.is_hold && now >= press.since + hold_time)
        {
            press.is_hold = true;
            self.started.extend_from_slice(&press.binding.hold);
        }
        self.resolve();
    }

    /// Ends what belongs to the layer that is left. Its controls do nothing until they are pressed again.
    pub fn set_menu(&mut self, in_menu: bool) {
        if std::mem::replace(&mut self.in_menu, in_menu) != in_menu {
            self.spent = self.down;
            self.presses.retain(|press| press.survives_menus);
            self.awaiting_chord.clear();
            self.toggled.clear();
            self.resolve();
        }
    }

    pub fn in_menu(&self) -> bool {
        self.in_menu
    }

    pub fn is_spent(&self, control: Control) -> bool {
        self.spent.contains(control)
    }

    /// Ends everything, and takes the pad to be at rest.
    pub fn let_go(&mut self) {
        self.down = Pressed::default();
        self.presses.clear();
        self.awaiting_chord.clear();
        self.taps.clear();
        self.toggled.clear();
        self.started.clear();
        self.resolve();
    }

    /// The actions in force, oldest first within each binding.
    pub fn active(&self) -> &[Action] {
        &self.active
    }

    pub fn is_active(&self, action: &Action) -> bool {
        self.active.contains(action)
    }

    /// The actions that began since the last call, for those that happen once.
    pub fn take_started(&mut self) -> Vec<Action> {
        std::mem::take(&mut self.started)
    }

    pub fn role(&self, stick: Stick) -> StickRole {
        self.roles[stick as usize]
    }

    /// The part of `pad` that is bound to the virtual gamepad; the rest is at rest.
    pub fn gamepad(&self, pad: &Snapshot) -> Snapshot {
        let passes = |button: Button| {
            let control = [button.into()];
            let binding = if self.down.contains(control[0]) {
                self.presses.iter().find(|press| press.controls == control).map(|press| &press.binding)
            } else {
                self.find(&control).map(|(binding, _)| binding)
            };
            binding.is_some_and(|binding| binding.press.contains(&Action::Gamepad))
        };
        let trigger = |button, value| if value > 0.0 && passes(button) { value } else { 0.0 };
        let stick = |stick, value| if self.role(stick) == StickRole::Gamepad { value } else { [0.0; 2] };
        Snapshot {
            buttons: pad.buttons.iter().filter(|&button| passes(button)).collect(),
            left_stick: stick(Stick::Left, pad.left_stick),
            right_stick: stick(Stick::Right, pad.right_stick),
            left_trigger: trigger(Button::LeftTrigger, pad.left_trigger),
            right_trigger: trigger(Button::RightTrigger, pad.right_trigger),
            ..Snapshot::default()
        }
    }

    /// Whether time alone can change anything.
    fn is_timing(&self) -> bool {
        !self.awaiting_chord.is_empty()
            || !self.taps.is_empty()
            || self.presses.iter().any(|press| !press.is_hold)
    }

    fn resolve(&mut self) {
        self.active = self.actions().cloned().collect();
        self.roles =
            [0, 1].map(|stick| self.stack().find_map(|layer| layer.sticks[stick]).unwrap_or(StickRole::None));
    }

    fn actions(&self) -> impl Iterator<Item = &Action> {
        let pressed = self.presses.iter().flat_map(|press| {
            press.binding.press.iter().chain(press.binding.hold.iter().filter(|_| press.is_hold))
        });
        self.toggled.iter().chain(pressed).chain(self.taps.iter().map(|(action, _)| action))
    }

    /// The layers in force, topmost first.
    fn stack(&self) -> impl Iterator<Item = &Layer> {
        let shifts = self.actions().filter_map(|action| match action {
            Action::Shift(name) => self.layers.shifts.get(name),
            _ => None,
        });
        let (first, second) = match (&self.analogue, self.in_menu) {
            (_, true) => (&self.layers.menu, &self.layers.always),
            (Some(analogue), false) => (&self.layers.always, analogue),
            (None, false) => (&self.layers.gameplay, &self.layers.always),
        };
        shifts.chain([first, second])
    }

    fn find(&self, controls: &[Control]) -> Option<(&Arc<Binding>, &Layer)> {
        self.stack().find_map(|layer| Some((layer.bindings.get(controls)?, layer)))
    }

    fn go_down(&mut self, now: Duration, control: Control) {
        if self.presses.iter().any(|press| press.controls.contains(&control)) {
            return; // It came down together with the rest of a chord.
        }
        let chords = || {
            let all = self.stack().flat_map(|layer| layer.bindings.keys());
            all.filter(|controls| controls.len() > 1 && controls.contains(&control))
        };
        let complete = chords().filter(|controls| {
            controls.iter().all(|&member| self.down.contains(member) && !self.is_spent(member))
        });
        if let Some(chord) = complete.max_by_key(|controls| controls.len()).cloned() {
            self.begin(now, &chord);
            self.awaiting_chord.retain(|(waiting, _)| !chord.contains(waiting));
            let is_part = |press: &Press| press.controls.iter().all(|member| chord.contains(member));
            self.presses.retain(|press| press.controls == chord || !is_part(press));
        } else if chords().next().is_some() {
            self.awaiting_chord.push((control, now));
        } else {
            self.begin(now, &[control]);
        }
    }

    /// Starts the binding of `controls`, if they have one, and returns its `press` actions.
    fn begin(&mut self, since: Duration, controls: &[Control]) -> Vec<Action> {
        let Some((binding, layer)) = self.find(controls) else { return Vec::new() };
        let (binding, survives_menus) = (binding.clone(), std::ptr::eq(layer, &self.layers.always));
        for action in &binding.toggle {
            if self.toggled.extract_if(.., |toggled| toggled == action).count() == 0 {
                self.toggled.push(action.clone());
                self.started.push(action.clone());
            }
        }
        // A new press ends the tap of the one before, so that each of a quick series is a press of its own.
        self.taps.retain(|(action, _)| !binding.tap.contains(action));
        self.started.extend_from_slice(&binding.press);
        let actions = binding.press.clone();
        self.presses.push(Press {
            controls: controls.to_vec(),
            binding,
            since,
            is_hold: false,
            survives_menus,
        });
        actions
    }
}
