//! Keeping bindings that are held together from forming a desktop's or a console's standard shortcut.

use padfeel_core::input::{Key, Pressable};

/// What a desktop's shortcut makes of a key or button.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyClass {
    Alt,
    Ctrl,
    Shift,
    /// Escape or a function key: a shortcut with Alt or with Ctrl.
    System,
    /// A shortcut with Alt, such as Tab or a mouse button.
    WindowCommand,
    /// Left or right, which with Alt switches virtual consoles.
    ConsoleCommand,
    Ordinary,
}

impl KeyClass {
    pub fn from_pressable(pressable: Pressable) -> Self {
        let Pressable::Key(key) = pressable else { return Self::WindowCommand };
        match Key::name(key).unwrap_or_default() {
            "left_alt" | "right_alt" => Self::Alt,
            "left_ctrl" | "right_ctrl" => Self::Ctrl,
            "left_shift" | "right_shift" => Self::Shift,
            "escape" => Self::System,
            name if name.len() > 1 && name.starts_with('f') => Self::System,
            "tab" | "space" | "grave" | "insert" | "delete" => Self::WindowCommand,
            "left" | "right" => Self::ConsoleCommand,
            _ => Self::Ordinary,
        }
    }
}

/// Returns `requested` without the modifiers that would make a shortcut of it. A turn of the wheel counts as a mouse
/// button.
pub fn remove_shortcut_modifiers(
    requested: &[Pressable],
    is_wheel_turning: bool,
    is_console: bool,
) -> Vec<Pressable> {
    use KeyClass::*;
    let has_class = |class| requested.iter().any(|&pressable| KeyClass::from_pressable(pressable) == class);
    let is_allowed = |pressable: &Pressable| match KeyClass::from_pressable(*pressable) {
        Alt => {
            let is_window_shortcut = [Ctrl, Shift, System, WindowCommand].into_iter().any(has_class);
            !(is_window_shortcut || is_wheel_turning || is_console && has_class(ConsoleCommand))
        }
        Ctrl => !has_class(System),
        _ => true,
    };
    requested.iter().copied().filter(is_allowed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_keys(names: &str) -> Vec<Pressable> {
        let parse = |name| Key::from_name(name).map_or(Pressable::MouseButton(0), Pressable::Key);
        names.split(' ').map(parse).collect()
    }

    #[test]
    fn a_modifier_is_withheld_from_each_standard_shortcut() {
        for (requested, expected) in [
            ("left_alt tab", "tab"),
            ("f4 right_alt", "f4"),
            ("left_alt left_ctrl right", "left_ctrl right"),
            ("left_ctrl left_alt f1", "f1"),
            ("left_ctrl left_alt delete", "left_ctrl delete"),
            ("left_alt left_shift", "left_shift"),
            ("left_ctrl left_shift escape", "left_shift escape"),
            ("left_alt click", "click"),
        ] {
            assert_eq!(remove_shortcut_modifiers(&parse_keys(requested), false, false), parse_keys(expected));
        }
        assert_eq!(remove_shortcut_modifiers(&parse_keys("left_alt w"), true, false), parse_keys("w"));
        assert_eq!(remove_shortcut_modifiers(&parse_keys("left_alt left"), false, true), parse_keys("left"));
    }

    #[test]
    fn what_games_use_together_passes_unchanged() {
        for requested in ["left_ctrl left_shift w space f click tab", "left_alt left", "left_alt enter"] {
            assert_eq!(
                remove_shortcut_modifiers(&parse_keys(requested), false, false),
                parse_keys(requested)
            );
        }
    }
}
