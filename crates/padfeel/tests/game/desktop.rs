//! A real X server, with `xev` for the game and a window of the test's own for another program.

use std::process::Command;

use serde_json::json;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ConnectionExt, CreateWindowAux, EventMask, InputFocus, KeyButMask, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{COPY_FROM_PARENT, CURRENT_TIME};

use crate::launch::*;

pub const ALT: u8 = 64;
pub const SPACE: u8 = 65;
pub const W: u8 = 25;

pub struct Desktop {
    pub x: RustConnection,
    pub game_window: Window,
    pub other_window: Window,
    pub pad: FilePad,
    pub game: Shell,
    /// A shell beside the game.
    pub server: Shell,
    pub home: Home,
}

impl Desktop {
    /// The game is running, and the other window has the focus.
    pub fn start(options: &[&str]) -> Self {
        Self::start_with(options, |_, _| ())
    }

    /// The same, after `prepare` has written any files, or added to the command between padfeel and the game's shell.
    pub fn start_with(options: &[&str], prepare: impl FnOnce(&Home, &mut Command)) -> Self {
        let home = Home::new();
        let mut server = Shell::start(&mut home.command("env"), home.path("server.log"));
        let display = start_display(&home, &mut server);
        server.tell(&format!("export DISPLAY={display}"));

        let (x, _) = padfeel_host::launcher::display::connect(&display).unwrap();
        let other_window = open_window(&x, false);
        x.set_input_focus(InputFocus::NONE, other_window, CURRENT_TIME).unwrap().check().unwrap();

        let mut padfeel = home.padfeel(options);
        padfeel.env("PADFEEL_PROBE_INPUT_FILE", "pad.json").env("DISPLAY", display);
        prepare(&home, &mut padfeel);
        let mut game = Shell::start(&mut padfeel, home.path("log"));
        let (game_window, pad) = (run_xev(&home, &mut game, "xev"), FilePad::at(home.path("pad.json")));
        Self { x, game_window, other_window, pad, game, server, home }
    }

    pub fn focus(&self, window: Window) {
        self.x.set_input_focus(InputFocus::NONE, window, CURRENT_TIME).unwrap().check().unwrap();
        self.wait_for("focused", window == self.game_window);
    }

    #[track_caller]
    pub fn wait_for(&self, field: &str, value: bool) {
        wait_until(&format!("{field} is {value}"), || self.home.report()[field] == value);
    }

    /// The keys that are down, and whether the left mouse button is.
    pub fn held(&self) -> (Vec<u8>, bool) {
        let keys = self.x.query_keymap().unwrap().reply().unwrap().keys;
        let keys = (0..=255).filter(|code: &u8| keys[usize::from(code / 8)] >> (code % 8) & 1 == 1).collect();
        (
            keys,
            self.x
                .query_pointer(self.other_window)
                .unwrap()
                .reply()
                .unwrap()
                .mask
                .contains(KeyButMask::BUTTON1),
        )
    }

    pub fn walk_jump_and_fire(&self) {
        self.focus(self.game_window);
        self.walk_jump_and_fire_once_focused();
    }

    #[track_caller]
    pub fn walk_jump_and_fire_once_focused(&self) {
        self.wait_for("focused", true);
        self.pad.hold(json!({ "buttons": ["A"], "sticks": { "ly": 1 }, "triggers": { "rt": 1 } }));
        wait_until("all is held", || self.held() == (vec![W, SPACE], true));
    }

    #[track_caller]
    pub fn wait_for_release(&self) {
        wait_until("all is released", || self.held() == (vec![], false));
    }

    /// Presses B, which is Ctrl and so never repeats, until padfeel has seen it. Returns the presses sent meanwhile.
    pub fn presses_for_a_button(&self) -> u64 {
        let before = self.home.fresh_report()["presses"].as_u64().unwrap();
        self.pad.hold(json!({ "buttons": ["B"] }));
        wait_until("the button is seen", || self.home.count("button_mask") == 2);
        self.home.count("presses") - before
    }

    /// The events that the test's own windows have got since the last call.
    pub fn take_events(&self) -> Vec<Event> {
        self.x.sync().unwrap();
        std::iter::from_fn(|| self.x.poll_for_event().unwrap()).collect()
    }

    /// The key codes and mouse buttons that have been pressed in the test's own windows since the last call.
    pub fn take_leaked_presses(&self) -> Vec<u8> {
        let get_detail = |event| match event {
            Event::KeyPress(key) => Some(key.detail),
            Event::ButtonPress(button) => Some(button.detail),
            _ => None,
        };
        self.take_events().into_iter().filter_map(get_detail).collect()
    }

    /// How often `text` is in the game's events.
    pub fn count_game_events(&self, text: &str) -> usize {
        self.home.read("xev.log").matches(text).count()
    }

    pub fn start_window_manager(&mut self) {
        self.server.tell("openbox --startup 'touch managed' &");
        wait_until("the windows have frames", || self.home.path("managed").exists());
        for window in [self.other_window, self.game_window] {
            let activate = format!("xdotool windowactivate {window}; sleep 0.1; xdotool getactivewindow");
            wait_until("the window is active", || self.server.ask(&activate) == window.to_string());
        }
    }
}

/// Has `shell` run a copy of `xev`, whose events go to `PROGRAM.log`, and returns its window.
pub fn run_xev(home: &Home, shell: &mut Shell, program: &str) -> Window {
    let xev = format!("./{program} -geometry 320x240 -event expose -event keyboard -event button");
    shell.tell(&format!("cp $(command -v xev) {program}; stdbuf -oL {xev} >{program}.log &"));
    let events = || home.read(&format!("{program}.log"));
    wait_until(&format!("{program} has a window"), || events().contains("Expose"));
    Window::from_str_radix(events().split_once("0x").unwrap().1.split(',').next().unwrap(), 16).unwrap()
}

pub fn open_window(x: &RustConnection, override_redirect: bool) -> Window {
    let (window, root) = (x.generate_id().unwrap(), x.setup().roots[0].root);
    let aux = CreateWindowAux::new()
        .event_mask(EventMask::KEY_PRESS | EventMask::BUTTON_PRESS | EventMask::ENTER_WINDOW)
        .override_redirect(u32::from(override_redirect));
    x.create_window(0, window, root, 0, 0, 10, 10, 0, WindowClass::INPUT_OUTPUT, COPY_FROM_PARENT, &aux)
        .unwrap();
    x.map_window(window).unwrap().check().unwrap();
    window
}
