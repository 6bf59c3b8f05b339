//! The game's window: whether it has the focus and the cursor, and the keys that its dialogs are sent.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use padfeel_core::Event;
use padfeel_core::dinput::{DeviceKind, KeyMessage};
use padfeel_core::input::{GameInput, Key};
use padfeel_host::Handle;
use windows_sys::Win32::Foundation::{HWND, RECT};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{GetKeyState, VK_LBUTTON};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CURSORINFO, GUITHREADINFO, GetClipCursor, GetCursorInfo, GetForegroundWindow, GetGUIThreadInfo,
    GetSystemMetrics, GetWindowThreadProcessId, IsWindowVisible, PostMessageW, SM_CXVIRTUALSCREEN,
    SM_CYVIRTUALSCREEN,
};

use super::{MODEL, process};
use crate::{guard, runtime};

/// Under Wine each look is a call to another process, so it is made on a thread and not in the game's reads.
const LOOK_EVERY: Duration = Duration::from_millis(16);
const LOOK_EVERY_WITHOUT_A_PAD: Duration = Duration::from_millis(250);

/// What the last look found.
struct Seen {
    focus: bool,
    cursor_captured: bool,
    reads_mouse: bool,
    /// The last of the game's windows to have been in front.
    window: usize,
}

static SEEN: Mutex<Seen> =
    Mutex::new(Seen { focus: false, cursor_captured: false, reads_mouse: false, window: 0 });

pub fn watch(session: &Handle) {
    look(session);
    let watch = |session: &Handle| {
        while session.sleep(if session.has_pad() { LOOK_EVERY } else { LOOK_EVERY_WITHOUT_A_PAD }) {
            look(session);
        }
    };
    if let Err(error) = session.spawn("padfeel-window", watch) {
        log::warn!("cannot follow the game's focus: {error}");
    }
}

/// For when the game takes or gives up a device, which changes the answers.
pub fn look_now() {
    guard::attempt(|| crate::session().map(|session| look(session)));
}

fn look(session: &Handle) {
    let mut seen = SEEN.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: it takes no arguments.
    let foreground = unsafe { GetForegroundWindow() };
    MODEL.check_focus(|window| window == foreground as u64, process::signal);

    let devices = MODEL.devices();
    let in_front = thread_of_ours(foreground).is_some();
    if in_front {
        seen.window = foreground as usize;
    }
    // SAFETY: it takes any value for a handle.
    let has_window = unsafe { IsWindowVisible(seen.window as HWND) } != 0
        || devices.iter().any(|device| device.foreground_window.is_some());
    let reads_behind = devices.iter().any(|device| device.acquired && device.foreground_window.is_none());
    let focus = in_front || reads_behind || !has_window;
    if std::mem::replace(&mut seen.focus, focus) != focus {
        session.send(Event::Focus(focus));
    }

    let reads_mouse = devices.iter().any(|device| device.kind == DeviceKind::Mouse && device.acquired);
    if focus {
        let captured = reads_mouse || (in_front && is_cursor_hidden_or_clipped());
        if std::mem::replace(&mut seen.cursor_captured, captured) != captured {
            session.send(Event::CursorCaptured(captured));
        }
    }
    if session.with_engine(|engine, _| engine.wants_frames()) {
        runtime::want_frame();
    }
    let had_mouse = std::mem::replace(&mut seen.reads_mouse, reads_mouse);
    if !reads_mouse || !focus {
        // GetAsyncKeyState would clear the "pressed since" bit, by which some games see their clicks.
        // SAFETY: it takes any key code.
        send_mouse_fire(session, in_front && unsafe { GetKeyState(VK_LBUTTON.into()) } < 0);
    } else if !had_mouse {
        // The click that closed a menu may have ended since the last look, and no buffer has that release.
        send_mouse_fire(session, false);
    }
}

/// Tells the engine of the real mouse's first button.
pub fn report_mouse_fire(down: bool) {
    guard::attempt(|| crate::session().map(|session| send_mouse_fire(session, down)));
}

fn send_mouse_fire(session: &Handle, down: bool) {
    static DOWN: AtomicBool = AtomicBool::new(false);
    if DOWN.swap(down, Ordering::Relaxed) != down {
        session.send(Event::MouseFire(down));
    }
}

/// Posts Escape or Enter to the game's own focused window. The release goes wherever the press went.
pub fn post_key_message(input: &GameInput) {
    static PRESSED_IN: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
    let (Some(message), &GameInput::Key { key, down }) = (KeyMessage::of(input), input) else { return };
    let pressed_in = &PRESSED_IN[usize::from(key == Key::ENTER)];
    if down {
        pressed_in.store(focused_window().map_or(0, |window| window as usize), Ordering::Relaxed);
    }
    let window = pressed_in.load(Ordering::Relaxed);
    if window != 0 {
        // SAFETY: it takes any value for a handle, and these messages carry no pointer.
        unsafe {
            PostMessageW(window as HWND, message.message, message.wparam as usize, message.lparam as isize)
        };
    }
}

fn focused_window() -> Option<HWND> {
    let mut info = GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..GUITHREADINFO::default() };
    // SAFETY: `info` gives its own size.
    unsafe {
        let foreground = GetForegroundWindow();
        GetGUIThreadInfo(thread_of_ours(foreground)?, &raw mut info);
        Some(if thread_of_ours(info.hwndFocus).is_some() { info.hwndFocus } else { foreground })
    }
}

/// The thread that owns `window`, if that is in this process.
fn thread_of_ours(window: HWND) -> Option<u32> {
    let mut process = 0;
    // SAFETY: it takes any value for a handle.
    let thread = unsafe { GetWindowThreadProcessId(window, &raw mut process) };
    (thread != 0 && process == std::process::id()).then_some(thread)
}

fn is_cursor_hidden_or_clipped() -> bool {
    let mut cursor = CURSORINFO { cbSize: size_of::<CURSORINFO>() as u32, ..CURSORINFO::default() };
    let mut clip = RECT::default();
    // SAFETY: both are structures to fill in, and `cursor` gives its own size.
    unsafe {
        (GetCursorInfo(&raw mut cursor) != 0 && cursor.flags == 0)
            || (GetClipCursor(&raw mut clip) != 0
                && (clip.right - clip.left < GetSystemMetrics(SM_CXVIRTUALSCREEN)
                    || clip.bottom - clip.top < GetSystemMetrics(SM_CYVIRTUALSCREEN)))
    }
}
