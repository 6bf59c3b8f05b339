//! `padfeel run` in a folder of its own, with a shell for a game and a file for a pad.
//!
//! The game and vm suites and the launcher's benchmark share this, and each uses a part.
#![allow(dead_code)]

mod pad;
mod sound;

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;
use tempfile::TempDir;
#[allow(unused_imports)]
pub use {pad::FilePad, sound::*};

pub const PADFEEL: &str = env!("CARGO_BIN_EXE_padfeel");
/// A command prefix that runs the rest as an ordinary user.
pub const AS_NOBODY: [&str; 4] = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];
const PATIENCE: Duration = Duration::from_secs(90);

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(25));
    }
}

pub fn rig_script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../rigs").join(name)
}

/// Has `shell` start an X server with no window manager, and returns its name.
pub fn start_display(home: &Home, shell: &mut Shell) -> String {
    shell.tell("Xvfb -displayfd 3 -screen 0 320x240x24 -nolisten tcp -nolisten unix -noreset -extension GLX 3>display &");
    wait_until("the X server runs", || home.read("display").ends_with('\n'));
    format!(":{}", home.read("display").trim())
}

pub fn resident_kib(pid: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

/// The folder that is a run's home, and holds its sound server's socket.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_default()).into_owned()
    }

    /// A command that knows nothing of the desktop, sound server or settings of whoever runs the tests.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().current_dir(self.0.path()).env("PATH", std::env::var_os("PATH").unwrap());
        command.envs(["HOME", "TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, self.0.path())));
        command.env("PULSE_SERVER", format!("unix:{}", self.path("pulse/native").display()));
        command
    }

    /// `padfeel run` with these options, which reports to `report.json`, up to the game's command.
    pub fn padfeel(&self, options: &[&str]) -> Command {
        let mut command = self.command(PADFEEL);
        command.env("PADFEEL_REPORT", "report.json").args(["--verbose", "run"]).args(options).arg("--");
        command
    }

    /// The same with `pad.json` for its pad and no way to send keys, so that no real device is opened.
    pub fn padfeel_alone(&self, options: &[&str]) -> Command {
        let mut command = self.padfeel(options);
        command.env("PADFEEL_PROBE_INPUT_FILE", "pad.json").env("DISPLAY", "not a display");
        command
    }

    /// Opens the folder to every user, and copies `padfeel` into it: the checkout may be closed to them.
    pub fn share(&self) {
        fs::set_permissions(self.0.path(), fs::Permissions::from_mode(0o777)).unwrap();
        fs::copy(PADFEEL, self.path("padfeel")).unwrap();
    }

    /// The process id of the watchdog of the `padfeel run` that was started here. It is no child of that process.
    pub fn find_watchdog(&self) -> u32 {
        let is_watchdog = |process: &PathBuf| {
            fs::read_link(process.join("cwd")).is_ok_and(|directory| directory == self.0.path())
                && fs::read_to_string(process.join("comm")).is_ok_and(|name| name == "key-keeper\n")
        };
        let process = fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().path()).find(is_watchdog);
        process.unwrap().file_name().unwrap().to_str().unwrap().parse().unwrap()
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read("report.json")).unwrap_or_default()
    }

    pub fn count(&self, counter: &str) -> u64 {
        self.report()[counter].as_u64().unwrap_or(0)
    }

    /// Waits until `counter` has risen by `more` since now. The report on disk is older than now, so the count
    /// starts from the next.
    #[track_caller]
    pub fn wait_for_more(&self, counter: &str, more: u64) {
        let goal = self.fresh_report()[counter].as_u64().unwrap() + more;
        wait_until(&format!("{counter} reaches {goal}"), || self.count(counter) >= goal);
    }

    pub fn fresh_report(&self) -> Value {
        let stale = self.report();
        wait_until("there is a new report", || self.report() != stale);
        self.report()
    }
}

/// A process that reads shell commands, such as padfeel with `sh` for its game. Its output is in `log`.
/// Dropping it kills all that it started.
pub struct Shell {
    child: Child,
    log: PathBuf,
}

impl Shell {
    /// Adds `sh` to `command`, and waits until it runs.
    pub fn start(command: &mut Command, log: PathBuf) -> Self {
        let file = File::options().create(true).append(true).open(&log).unwrap();
        command
            .arg("sh")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(file.try_clone().unwrap())
            .stderr(file);
        let mut shell = Self { child: command.spawn().unwrap(), log };
        shell.ask("echo started");
        shell
    }

    /// Has the shell run `line`, without waiting.
    pub fn tell(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Has the shell run `line`, and returns the line that it prints.
    pub fn ask(&mut self, line: &str) -> String {
        let answers = |shell: &Self| -> Vec<String> {
            shell.log().lines().filter_map(|line| Some(line.split_once("answer: ")?.1.to_owned())).collect()
        };
        let earlier = answers(self).len();
        self.tell(&format!("echo \"answer: $({line})\""));
        wait_until(&format!("`{line}` is done"), || {
            assert!(self.child.try_wait().unwrap().is_none(), "the shell has ended");
            answers(self).len() > earlier
        });
        answers(self).pop().unwrap()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Ends the shell's input, and waits for the process.
    pub fn finish(&mut self) -> ExitStatus {
        drop(self.child.stdin.take());
        wait_until("the process ends", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        if thread::panicking() {
            let log = self.log();
            let tail: Vec<_> = log.lines().rev().take(40).collect();
            eprintln!("--- {}", self.log.display());
            tail.into_iter().rev().for_each(|line| eprintln!("{line}"));
        }
        // A rig script gets the time to stop its servers.
        let group = Pid::from_child(&self.child);
        drop(self.child.stdin.take());
        let _ = kill_process_group(group, Signal::TERM);
        let start = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && start.elapsed() < Duration::from_secs(10) {
            thread::sleep(Duration::from_millis(10));
        }
        let _ = kill_process_group(group, Signal::KILL);
        let _ = self.child.wait();
    }
}
