//! One game's folder, and its runs under Wine.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use super::{Width, compile, stage};

/// Far more than anything takes on a busy machine.
const PATIENCE: Duration = Duration::from_secs(90);

/// A folder with `game.exe` in it.
pub struct Game {
    scratch: TempDir,
    env: Vec<(OsString, OsString)>,
}

impl Game {
    /// The client `clients/CLIENT.c`, with padfeel's DLLs beside it.
    pub fn new(width: Width, client: &str) -> Self {
        Self::without_padfeel(&compile(width, client, &[])).with_padfeel(width)
    }

    pub fn without_padfeel(exe: &Path) -> Self {
        let game = Self { scratch: tempfile::tempdir().unwrap(), env: Vec::new() };
        fs::create_dir(game.dir()).unwrap();
        game.add(exe, "game.exe");
        game
    }

    pub fn with_padfeel(self, width: Width) -> Self {
        for dll in ["padfeel.dll", "dinput8.dll", "dsound.dll"] {
            self.add(&width.dlls().join(dll), dll);
        }
        self
    }

    /// The game's folder, which is also its working folder. The name is one that players could have.
    pub fn dir(&self) -> PathBuf {
        self.scratch.path().join("Jeux vidéo (2003)")
    }

    /// Copies a file into the game's folder.
    pub fn add(&self, file: &Path, name: &str) {
        fs::copy(file, self.dir().join(name)).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().into()));
        self
    }

    /// Runs the game to its end, which must be a success.
    pub fn run(&self, arguments: &[&str]) -> Run {
        self.spawn(arguments).finish()
    }

    pub fn spawn(&self, arguments: &[&str]) -> Running<'_> {
        self.spawn_program("game.exe", arguments)
    }

    /// Starts any Windows program in the game's folder.
    pub fn spawn_program(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Running<'_> {
        self.spawn_command(Command::new("wine").arg(program).args(arguments))
    }

    /// Starts the Linux `padfeel` in the game's folder.
    pub fn spawn_padfeel(&self, arguments: &[&str]) -> Running<'_> {
        self.spawn_command(Command::new(stage().join("../../debug/padfeel")).args(arguments))
    }

    fn spawn_command(&self, command: &mut Command) -> Running<'_> {
        let _ = fs::remove_file(self.scratch.path().join("report.json"));
        // A file and not a pipe, which Wine's helpers would hold open.
        let output = File::create(self.scratch.path().join("output")).unwrap();
        let child = command
            .current_dir(self.dir())
            // With no debugger, a crash ends the program and does not wait at a dialog.
            .env("WINEDLLOVERRIDES", "dinput8,dsound=n,b;winedbg.exe=")
            .env("PADFEEL_REPORT", self.scratch.path().join("report.json"))
            .envs(self.env.iter().cloned())
            .stdin(Stdio::null())
            .stderr(output.try_clone().unwrap())
            .stdout(output)
            .spawn()
            .expect("wine");
        Running { game: self, child }
    }
}

/// A game in progress. Dropping it ends the game.
pub struct Running<'a> {
    game: &'a Game,
    child: Child,
}

impl Running<'_> {
    /// What the game has put out so far.
    pub fn so_far(&self) -> Run {
        let text =
            |path: PathBuf| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).replace('\r', "");
        let scratch = self.game.scratch.path();
        Run {
            stdout: text(scratch.join("output")),
            log: text(self.game.dir().join("padfeel.log")),
            report: serde_json::from_str(&text(scratch.join("report.json"))).unwrap_or_default(),
        }
    }

    /// Waits until `condition` holds for the game's output so far.
    pub fn wait_until(&self, condition: impl Fn(&Run) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !condition(&self.so_far()) {
            assert!(Instant::now() < deadline, "timed out after {PATIENCE:?}\n{}", self.so_far());
            thread::sleep(Duration::from_millis(25));
        }
    }

    /// Waits for the game's end, which must be a success.
    pub fn finish(self) -> Run {
        self.finish_after(Duration::ZERO)
    }

    /// The same, for a game that is meant to take this long.
    pub fn finish_after(self, length: Duration) -> Run {
        let (status, run) = self.end_after(length);
        assert!(status.success(), "{status}\n{run}");
        run
    }

    /// Waits for the game's end, whatever that is.
    pub fn end_after(mut self, length: Duration) -> (ExitStatus, Run) {
        let deadline = Instant::now() + length + PATIENCE;
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return (status, self.so_far());
            }
            assert!(Instant::now() < deadline, "the game did not end\n{}", self.so_far());
            thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// What a game left behind.
pub struct Run {
    /// With its standard error.
    pub stdout: String,
    pub log: String,
    /// Null if there is none.
    pub report: Value,
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "--- output\n{}--- log\n{}--- report\n{}", self.stdout, self.log, self.report)
    }
}
