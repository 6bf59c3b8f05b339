//! Running a Linux program as the game, with a session beside it. Nothing is loaded into the game.

pub mod display;
mod environment;
mod family;
mod focus;
pub mod keys;
mod leftovers;
mod probe_end;
mod process;
mod supervise;
mod watchdog;
mod window;

use std::env;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use rustix::process::{getpid, set_child_subreaper};
use serde_json::json;

use crate::game::Game;
use crate::sound::Capture;
use crate::{Config, Session, SessionOptions, StartError};
use environment::OuterLauncher;
pub use family::Family;
use focus::Focus;
use probe_end::ProbeEnd;
pub use process::Process;
use watchdog::Watchdog;
pub use watchdog::run_watchdog;

/// How long the game waits for the pads to be found, so that it never sees one that is about to be hidden.
const FIRST_SCAN: Duration = Duration::from_secs(5);

/// Why the game was not run.
#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    /// The profile cannot be used, or the system has no threads to spare.
    #[error(transparent)]
    Session(#[from] StartError),
    /// The game cannot be started.
    #[error("cannot start {program}: {error}")]
    Game {
        /// The command's first word.
        program: String,
        /// What the system said.
        error: io::Error,
    },
}

impl From<io::Error> for LaunchError {
    fn from(error: io::Error) -> Self {
        Self::Session(error.into())
    }
}

/// Runs `game` to its end. `watchdog` is a command that calls [`run_watchdog`].
///
/// This takes over the process: it handles signals and reaps every child. Whatever padfeel lacks, be it a pad,
/// a sound server or a permission, is logged with its fix, and the game starts all the same.
pub fn run(
    mut game: Command,
    watchdog: Command,
    mut options: SessionOptions,
) -> Result<ExitStatus, LaunchError> {
    match environment::find_outer_launcher() {
        Some(OuterLauncher::WithKeys) => {
            log::warn!(
                "another `padfeel run` already drives this game, so the inner one's options are ignored"
            );
            let program = game.get_program().to_string_lossy().into_owned();
            return Err(LaunchError::Game { program, error: game.exec() });
        }
        Some(OuterLauncher::HapticsOnly) => {
            log::warn!(
                "another `padfeel run` already gives this game haptics, so the inner one sends only keys"
            );
            options.settings.set("haptics", "false").map_err(io::Error::other)?;
        }
        None => {}
    }
    let config = Config::load(&options).map_err(StartError::from)?;
    let family = Family::new();
    let needs_keys = sends_keys(&config);
    let backend = needs_keys
        .then(|| keys::Backend::open(&family))
        .and_then(|backend| backend.inspect_err(|reason| log::warn!("no keys can be sent: {reason}")).ok());
    let watchdog = Watchdog::start(watchdog, backend.as_ref());
    // Only now, as the watchdog must leave this process tree. From here on, a game that a launch script or Wine leaves
    // behind stays in it.
    set_child_subreaper(Some(getpid())).map_err(io::Error::from)?;
    let route = backend.as_ref().map(keys::Backend::get_route);
    let sink = backend.map(|backend| backend.into_sink(watchdog.clone()));
    let options = SessionOptions { hide_pads: sink.is_some(), sink, ..options };
    let session = Session::with_config(config, options)?;
    session.add_report_fields(move || json!({ "key_route": route.map(|route| route.to_string()) }));
    if !needs_keys {
        let mut has_warned = false;
        session.add_settings_observer(move |config| {
            if sends_keys(config) && !std::mem::replace(&mut has_warned, true) {
                log::warn!(
                    "no keys can be sent: `padfeel run` was started without a profile; start the game again"
                );
            }
        });
    }

    session.declare_inapplicable_settings(&[
        ("self_gain_db", "the game mixes its own sound, and padfeel does not change it"),
        (
            "pad_reuse_us",
            "`padfeel run` sends each reading of the pad once, and the game does not poll for it",
        ),
    ]);

    watchdog.monitor_pad(&session);
    let focus = Focus::watch(&session, &family)?;
    let capture = Capture::start(&session, family.clone())?;
    if session.wait_until_ready(FIRST_SCAN) && session.with_engine(|engine, _| engine.pad().is_none()) {
        log::warn!("no pad found. Plug one in at any time; if one is in, `padfeel doctor` shows the fix.");
    }

    let (searched, probe_end) = (family.clone(), ProbeEnd::default());
    let processes = move || searched.members().iter().map(|member| member.pid).collect();
    Game::follow(&session, processes, probe_end.closer(&session, &family))?.run_frames_by_timer();

    family.mark(&mut game);
    environment::configure_game(&mut game, route.is_some(), session.drives_by_keys());
    let is_in_play = || capture.streams() > 0 || focus.has_window();
    let status = supervise::run(&mut game, &session, &family, &focus, is_in_play);
    session.stop();
    watchdog.shut_down();
    status.map(|status| probe_end.judge(status))
}

/// With neither a profile nor a script, padfeel makes no keyboard at all.
fn sends_keys(config: &Config) -> bool {
    let settings = config.settings();
    config.has_profile()
        || [settings.key_script, settings.look_script, settings.probe_mode].iter().any(Option::is_some)
}

/// An environment variable that is set and not empty.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
