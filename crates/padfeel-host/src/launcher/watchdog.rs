//! A second process that releases the keys when the launcher stalls or is killed.
//!
//! It is in no process tree, group or session of the launcher's, so a signal that is aimed at those misses it. It also
//! stops motors that were driven through hidraw, which the kernel does not.

use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use padfeel_core::input::GameInput;
use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, recv, send, socketpair};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::keys::{Backend, Injector, Route};
use crate::Handle;
use crate::pad::SdlPads;

pub const PROCESS_NAME: &str = "key-keeper";
/// How often the launcher reports while it holds anything down, or has a pad.
pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(100);
const RECEIVE_TIMEOUT: Duration = Duration::from_millis(170);
/// The launcher has stalled after this many timeouts in a row. Counting them makes a pause of the whole machine only one.
const STALL_TIMEOUT_COUNT: u32 = 3;

/// One datagram from the launcher.
#[derive(Serialize, Deserialize)]
enum Message {
    /// How keys are sent. For uinput, the watchdog's standard output is the device.
    Route(Route),
    /// What would release everything that is down, or is about to go down.
    Keys { releases: Vec<GameInput>, is_server_grabbed: bool },
    /// Whether the launcher may be driving a pad's motors.
    Pad { is_in_use: bool },
}

/// The launcher's connection to the watchdog. No call blocks, and all do nothing if the watchdog is gone.
#[derive(Clone, Default)]
pub struct Watchdog(Option<Arc<OwnedFd>>);

impl Watchdog {
    /// Starts `command`, which calls [`run_watchdog`], to look after the keys of `backend`.
    pub fn start(command: Command, backend: Option<&Backend>) -> Self {
        let socket = spawn_detached(command, backend).inspect_err(|error| {
            log::warn!("keys may stick if padfeel is killed: cannot start the watchdog: {error}")
        });
        let watchdog = Self(socket.ok().map(Arc::new));
        if let Some(backend) = backend {
            watchdog.send_message(&Message::Route(backend.get_route()));
        }
        watchdog
    }

    /// While `releases` is not empty, this must be repeated every [`HEARTBEAT_INTERVAL`].
    pub fn send_status(&self, releases: Vec<GameInput>, is_server_grabbed: bool) {
        self.send_message(&Message::Keys { releases, is_server_grabbed });
    }

    /// Whether the watchdog has released the keys since the last call.
    pub fn has_intervened(&self) -> bool {
        let result = self.0.as_ref().map(|socket| recv(socket, &mut [0], RecvFlags::DONTWAIT));
        matches!(result, Some(Ok((1, _))))
    }

    /// Has the device thread of `session` send a heartbeat while it has a pad.
    pub fn monitor_pad(&self, session: &Handle) {
        let (watchdog, mut next_heartbeat) = (self.clone(), None);
        session.add_source(move |engine, now| {
            let is_in_use = engine.pad().is_some();
            if next_heartbeat.map_or(is_in_use, |due| now >= due || !is_in_use) {
                next_heartbeat = is_in_use.then_some(now + HEARTBEAT_INTERVAL);
                watchdog.send_message(&Message::Pad { is_in_use });
            }
            Duration::MAX
        });
    }

    /// Tells the watchdog that the session has stopped the motors.
    pub fn shut_down(self) {
        self.send_message(&Message::Pad { is_in_use: false });
    }

    fn send_message(&self, message: &Message) {
        if let (Some(socket), Ok(bytes)) = (&self.0, serde_json::to_vec(message)) {
            let _ = send(socket, &bytes, SendFlags::DONTWAIT | SendFlags::NOSIGNAL);
        }
    }
}

fn spawn_detached(mut command: Command, backend: Option<&Backend>) -> io::Result<OwnedFd> {
    let (socket, peer) = socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
    let device = backend.and_then(Backend::clone_device).transpose()?;
    // The portal grants remote control by program name, so under another name a release would raise its dialog.
    let launcher_name = env::args_os().next().filter(|_| backend.is_some_and(Backend::uses_portal));
    command.arg0(launcher_name.unwrap_or(PROCESS_NAME.into()));
    command.stdin(peer).stdout(device.map_or(Stdio::null(), Stdio::from)).stderr(Stdio::null());
    // SAFETY: `fork`, `setsid` and `_exit` are async-signal-safe, and the closure calls nothing else.
    unsafe {
        command.pre_exec(|| match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(rustix::process::setsid().map(drop)?),
            _ => libc::_exit(0),
        });
    }
    command.spawn()?.wait()?;
    Ok(socket)
}

/// The watchdog's loop, which reads the launcher's messages from standard input until the launcher exits.
pub fn run_watchdog() {
    let _ = fs::write("/proc/self/comm", PROCESS_NAME);
    // A service manager signals every process at once, and the launcher's keys must be released first.
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        let _ = signal_hook::flag::register(signal, Arc::default());
    }
    let socket = io::stdin();
    let (mut state, mut buffer, mut timeout_count) = (LauncherState::default(), vec![0; 1 << 16], 0);
    loop {
        let expects_heartbeat = state.holds_keys || state.holds_server_grab || state.has_pad;
        let _ = set_socket_timeout(&socket, Timeout::Recv, expects_heartbeat.then_some(RECEIVE_TIMEOUT));
        match recv(&socket, &mut buffer[..], RecvFlags::empty()).map_err(|error| error.kind()) {
            Ok((length @ 1.., _)) => {
                timeout_count = 0;
                serde_json::from_slice(&buffer[..length])
                    .into_iter()
                    .for_each(|message| state.apply_message(message));
            }
            Err(ErrorKind::WouldBlock) if timeout_count + 1 < STALL_TIMEOUT_COUNT => timeout_count += 1,
            Err(ErrorKind::WouldBlock) => {
                state.release_keys();
                let _ = send(&socket, &[1], SendFlags::DONTWAIT | SendFlags::NOSIGNAL);
                state.stop_motors();
            }
            // A launcher that exits with our reply unread resets the connection, ahead of its last messages.
            Err(ErrorKind::Interrupted | ErrorKind::ConnectionReset) => {}
            Ok(_) | Err(_) => break,
        }
    }
    // The server ends a grab with its client's connection.
    state.holds_server_grab = false;
    state.release_keys();
    state.injector = None;
    state.stop_motors();
}

/// What the launcher's messages have told the watchdog.
#[derive(Default)]
struct LauncherState {
    injector: Option<Injector>,
    /// Of everything ever pressed: an X server that was stalled drops the last requests of a client that has exited.
    releases: Vec<GameInput>,
    holds_keys: bool,
    holds_server_grab: bool,
    has_pad: bool,
}

impl LauncherState {
    fn apply_message(&mut self, message: Message) {
        match message {
            Message::Route(route) => self.injector = Injector::open_for_watchdog(route).ok(),
            Message::Keys { releases, is_server_grabbed } => {
                self.holds_keys = !releases.is_empty();
                self.holds_server_grab = is_server_grabbed;
                self.releases.retain(|release| !releases.contains(release));
                self.releases.extend(releases);
            }
            Message::Pad { is_in_use } => self.has_pad = is_in_use,
        }
    }

    fn release_keys(&mut self) {
        let ends_server_grab = std::mem::take(&mut self.holds_server_grab);
        self.injector.iter_mut().for_each(|injector| injector.recover(&self.releases, ends_server_grab));
        self.holds_keys = false;
    }

    fn stop_motors(&mut self) {
        if std::mem::take(&mut self.has_pad)
            && let Ok(mut pads) = SdlPads::open()
        {
            pads.quiet_all();
        }
    }
}
