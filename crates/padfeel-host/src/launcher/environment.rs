//! The environment variables that the game is started with.

use std::process::{self, Command};

use super::{Process, variable};

/// Tells a nested launcher of this one: its process id, and whether it sends keys.
const LAUNCHER_VARIABLE: &str = "_PADFEEL_LAUNCHER";
/// The DualSense, its Edge, and the three DualShock 4s: the pads that Wine reads through hidraw.
const SONY_PADS: [&str; 5] =
    ["0x054C/0x0CE6", "0x054C/0x0DF2", "0x054C/0x05C4", "0x054C/0x09CC", "0x054C/0x0BA0"];
/// The variables by which a player tells a toolkit which display server to use.
const TOOLKIT_VARIABLES: [&str; 4] =
    ["SDL_VIDEODRIVER", "SDL_VIDEO_DRIVER", "GDK_BACKEND", "QT_QPA_PLATFORM"];

/// A `padfeel run` that this process runs under.
pub enum OuterLauncher {
    WithKeys,
    HapticsOnly,
}

pub fn find_outer_launcher() -> Option<OuterLauncher> {
    let value = variable(LAUNCHER_VARIABLE)?;
    let (pid, sends_keys) = value.split_once(' ')?;
    // A terminal that the game opened keeps the variable after that launcher has ended.
    Process::read(pid.parse().ok()?)?;
    Some(if sends_keys.parse().ok()? { OuterLauncher::WithKeys } else { OuterLauncher::HapticsOnly })
}

/// Points the game's libraries at the paths that padfeel can share with it.
pub fn configure_game(game: &mut Command, sends_keys: bool, drives_by_keys: bool) {
    game.env(LAUNCHER_VARIABLE, format!("{} {sends_keys}", process::id()));
    game.envs(list_variables(sends_keys, drives_by_keys, variable));
}

/// The variables to set, given the player's own from `get_variable`.
fn list_variables(
    sends_keys: bool,
    drives_by_keys: bool,
    get_variable: impl Fn(&str) -> Option<String>,
) -> Vec<(&'static str, String)> {
    let hides_pads = sends_keys && drives_by_keys;
    let enabled_pads = get_variable("PROTON_ENABLE_HIDRAW").unwrap_or_default().to_lowercase();
    let is_enabled = |pad: &str| enabled_pads == "1" || enabled_pads.contains(&pad.to_lowercase());
    let sony_pads = SONY_PADS.into_iter().filter(|pad| !is_enabled(pad)).collect::<Vec<_>>().join(",");

    // Through the kernel's driver, the game's rumble adds to ours and the pad can be hidden. Through hidraw neither
    // holds. Valve's own pads have no such driver while padfeel reads them.
    let mut variables = vec![("PROTON_DISABLE_HIDRAW", sony_pads.clone())];
    let drivers = [
        "SDL_JOYSTICK_HIDAPI_PS4",
        "SDL_JOYSTICK_HIDAPI_PS5",
        "SDL_JOYSTICK_HIDAPI_SWITCH",
        "SDL_JOYSTICK_HIDAPI_XBOX",
    ];
    variables.extend(
        drivers.into_iter().chain(hides_pads.then_some("SDL_JOYSTICK_HIDAPI")).map(|name| (name, "0".into())),
    );
    // The player's own values win.
    variables.retain(|(name, value)| !value.is_empty() && get_variable(name).is_none());

    if hides_pads && !sony_pads.is_empty() {
        // Proton 9 reads a Sony pad through hidraw unless it is listed here.
        let name = "SDL_GAMECONTROLLER_IGNORE_DEVICES";
        variables
            .push((name, get_variable(name).into_iter().chain([sony_pads]).collect::<Vec<_>>().join(",")));
    }
    // Wayland tells nobody which window has the keyboard; XWayland does. Naming SDL's driver instead would also reach
    // the Windows SDL of a game under Wine, which then fails to start.
    let requires_wayland =
        TOOLKIT_VARIABLES.iter().any(|name| get_variable(name).as_deref() == Some("wayland"));
    if sends_keys
        && get_variable("WAYLAND_DISPLAY").and(get_variable("DISPLAY")).is_some()
        && !requires_wayland
    {
        variables.extend([("WAYLAND_DISPLAY", String::new()), ("XDG_SESSION_TYPE", "x11".into())]);
    }
    variables
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn configure(has_profile: bool, environment: &[(&str, &str)]) -> HashMap<&'static str, String> {
        let get_variable =
            |name: &str| environment.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
        list_variables(has_profile, has_profile, get_variable).into_iter().collect()
    }

    #[test]
    fn a_game_is_sent_to_xwayland_without_naming_an_sdl_driver() {
        let mut environment = vec![("WAYLAND_DISPLAY", "wayland-0"), ("DISPLAY", ":0")];
        let variables = configure(true, &environment);
        assert_eq!((&*variables["WAYLAND_DISPLAY"], variables.get("SDL_VIDEODRIVER")), ("", None));
        assert!(!configure(false, &environment).contains_key("WAYLAND_DISPLAY"));
        environment.push(("SDL_VIDEODRIVER", "wayland"));
        assert!(!configure(true, &environment).contains_key("WAYLAND_DISPLAY"), "the game could not start");
    }

    #[test]
    fn only_sony_pads_that_the_player_has_not_enabled_lose_hidraw() {
        assert_eq!(configure(false, &[])["PROTON_DISABLE_HIDRAW"], SONY_PADS.join(","));
        let variables = configure(false, &[("PROTON_ENABLE_HIDRAW", "0x054c/0x0ce6")]);
        assert_eq!(variables["PROTON_DISABLE_HIDRAW"], SONY_PADS[1..].join(","));
        assert!(!configure(false, &[("PROTON_ENABLE_HIDRAW", "1")]).contains_key("PROTON_DISABLE_HIDRAW"));
    }

    #[test]
    fn a_hidden_sony_pad_joins_the_devices_that_steam_has_the_game_ignore() {
        let name = "SDL_GAMECONTROLLER_IGNORE_DEVICES";
        let environment = [(name, "0x28DE/0x1205")];
        assert_eq!(configure(true, &environment)[name], format!("0x28DE/0x1205,{}", SONY_PADS.join(",")));
        assert!(!configure(false, &environment).contains_key(name));
    }
}
