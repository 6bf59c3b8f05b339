//! How a layer of bindings is written in TOML.

use std::collections::BTreeMap;
use std::sync::Arc;

use strum::VariantNames;
use toml::{Spanned, Value};

use crate::bindings::{Action, Binding, Control, Layer, Stick, StickRole};
use crate::text::{self, Mistake};

pub(super) type Entries = BTreeMap<Spanned<String>, Spanned<Value>>;

/// Reads one layer of `source`, in which the shift layers called `shifts` exist.
pub(super) fn read(source: &str, entries: &Entries, shifts: &[&str]) -> Result<Layer, Mistake> {
    let mut layer = Layer::default();
    let mut sticks = Vec::new();
    for (key, value) in entries {
        let in_key = |why| Mistake::at(source, key.span(), why);
        let in_value = |why| Mistake::at(source, value.span(), why);
        if let Ok(stick) = key.get_ref().parse::<Stick>() {
            sticks.push((stick, stick_role(value.get_ref()).map_err(in_value)?));
            continue;
        }
        let controls = key.get_ref().split('+').map(str::parse);
        let mut controls = controls.collect::<Result<Vec<Control>, _>>().map_err(in_key)?;
        controls.sort();
        controls.dedup();
        let binding = binding(value.get_ref(), shifts).and_then(stays_in_the_game).map_err(in_value)?;
        if layer.bindings.insert(controls, Arc::new(binding)).is_some() {
            return Err(in_key(format!(
                "`{}` is already bound under another name; remove one",
                key.get_ref()
            )));
        }
    }
    sticks.into_iter().for_each(|(stick, role)| layer.assign(stick, role));
    Ok(layer)
}

/// Reads a control's name, or a list of them.
pub(super) fn controls(value: &Value) -> Result<Vec<Control>, String> {
    let control = |name: &Value| {
        name.as_str().ok_or("expected a control in quotes, such as \"right_trigger\"")?.parse()
    };
    one_or_many(value).iter().map(control).collect()
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn stick_role(value: &Value) -> Result<StickRole, String> {
    let roles = StickRole::VARIANTS;
    let name = value.as_str().map(text::plain_name).ok_or_else(|| {
        format!("a stick takes one of {}; bind a single direction as `left_stick_up`", roles.join(", "))
    })?;
    name.parse().map_err(|_| text::unknown("stick role", &name, roles.iter().copied()))
}

fn binding(value: &Value, shifts: &[&str]) -> Result<Binding, String> {
    let Value::Table(gestures) = value else {
        return Ok(Binding { press: actions(value, shifts)?, ..Binding::default() });
    };
    let mut binding = Binding::default();
    for (gesture, value) in gestures {
        let slot = match gesture.as_str() {
            "press" => &mut binding.press,
            "tap" => &mut binding.tap,
            "hold" => &mut binding.hold,
            "toggle" => &mut binding.toggle,
            _ => return Err(text::unknown("gesture", gesture, binding.gestures().map(|(name, _)| name))),
        };
        *slot = actions(value, shifts)?;
        if gesture != "press" && slot.contains(&Action::Gamepad) {
            return Err("`gamepad` passes a control on as it is, so it belongs under `press`".to_owned());
        }
    }
    Ok(binding)
}

/// The desktop takes Ctrl+Alt and Alt+F-key shortcuts for itself, and some of them open a terminal.
fn stays_in_the_game(binding: Binding) -> Result<Binding, String> {
    let names: Vec<_> =
        binding.gestures().iter().flat_map(|(_, actions)| *actions).map(Action::to_string).collect();
    let is_function_key =
        |name: &str| name.strip_prefix('f').is_some_and(|number| number.parse::<u8>().is_ok());
    let has_alt = names.iter().any(|name| name.ends_with("_alt"));
    if has_alt && names.iter().any(|name| name.ends_with("_ctrl") || is_function_key(name)) {
        return Err("Alt with Ctrl or a function key would reach the desktop, not the game".to_owned());
    }
    Ok(binding)
}

fn actions(value: &Value, shifts: &[&str]) -> Result<Vec<Action>, String> {
    const MOST_ACTIONS: usize = 16;
    let list = one_or_many(value);
    if list.len() > MOST_ACTIONS {
        return Err(format!("a control can have at most {MOST_ACTIONS} actions"));
    }
    let action = |value: &Value| {
        let action = match value {
            Value::String(name) => name.parse()?,
            Value::Integer(digit) => digit.to_string().parse()?,
            other => {
                return Err(format!(
                    "expected a key in quotes, such as \"space\", not this {}",
                    other.type_str()
                ));
            }
        };
        match &action {
            Action::Shift(name) if !shifts.contains(&name.as_str()) => {
                Err(text::unknown("layer", name, shifts.iter().copied()))
            }
            _ => Ok(action),
        }
    };
    list.iter().map(action).collect()
}
