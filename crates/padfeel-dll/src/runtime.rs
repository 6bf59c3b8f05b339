//! The one session of this process, and the record of what is attached to it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{env, process, thread};

use padfeel_host::game::Game;
use padfeel_host::{Session, SessionOptions, game_profile};
use serde::Serialize;
use serde_json::json;

use crate::{dinput, exit, guard, module};

static SESSION: OnceLock<Option<Session>> = OnceLock::new();
static GAME: OnceLock<Game> = OnceLock::new();
static FRAME_WANTED: AtomicBool = AtomicBool::new(true);

/// The report's `attached`.
#[derive(Serialize)]
struct Attached {
    /// The DLL that each forwarder passes its calls to.
    chain: BTreeMap<String, String>,
    /// For each API, the routes by which the game has created it.
    #[serde(flatten)]
    routes: BTreeMap<&'static str, Vec<String>>,
}

fn attached() -> MutexGuard<'static, Attached> {
    static ATTACHED: Mutex<Attached> =
        Mutex::new(Attached { chain: BTreeMap::new(), routes: BTreeMap::new() });
    ATTACHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The session, which starts with the game's first object. `None` means that calls are to pass through.
pub fn session() -> Option<&'static Session> {
    if guard::is_passing_through() { None } else { SESSION.get_or_init(start).as_ref() }
}

fn start() -> Option<Session> {
    let executable = module::own_folder().join(env::current_exe().ok()?.file_name()?);
    let options = SessionOptions {
        fallback_profile: game_profile(&executable),
        sink: Some(Box::new(dinput::Sink)),
        ..SessionOptions::default()
    };
    match Session::start(options) {
        Ok(session) => {
            session.declare_inapplicable_settings(&[(
                "self_gain_db",
                "DirectSound mixes this game's sound, and padfeel does not change it",
            )]);
            exit::watch();
            dinput::start(&session);
            follow_game(&session);
            session.add_report_fields(|| json!({ "attached": *attached() }));
            Some(session)
        }
        Err(error) => {
            log::error!("passing through, because padfeel cannot start: {error}");
            guard::pass_through();
            None
        }
    }
}

fn follow_game(session: &Session) {
    // Not on the session's own thread, which the exit waits for.
    let close = || drop(thread::Builder::new().spawn(|| process::exit(0)));
    match Game::follow(session, || vec![process::id()], close) {
        Ok(game) => drop(GAME.set(game)),
        Err(error) => log::warn!("menus and scripts will not work: {error}"),
    }
}

/// Runs one frame of menus and scripts. The game is about to read its input.
/// A frame with nothing to do is skipped, as it would cost the read several microseconds.
pub fn begin_frame() {
    if FRAME_WANTED.swap(false, Ordering::Relaxed) && GAME.get().is_some_and(|game| game.frame()) {
        want_frame();
    }
}

pub fn want_frame() {
    FRAME_WANTED.store(true, Ordering::Relaxed);
}

pub fn note_chain(forwarder: &Path, next: &Path) {
    let forwarder = forwarder.file_name().unwrap_or_default().to_string_lossy();
    log::info!("{forwarder} forwards to {}", next.display());
    attached().chain.insert(forwarder.into(), next.to_string_lossy().into());
}

/// Records that the game reached `api` by `route`: an export's name, or COM.
pub fn note_attached(api: &'static str, route: &str) {
    let mut attached = attached();
    let routes = attached.routes.entry(api).or_default();
    if !routes.iter().any(|known| known == route) {
        log::info!("attached {api} through {route}");
        routes.push(route.to_owned());
    }
}

/// Releases every key, stops the motors and writes the last report.
pub fn stop() {
    if let Some(Some(session)) = SESSION.get() {
        session.stop();
    }
}
