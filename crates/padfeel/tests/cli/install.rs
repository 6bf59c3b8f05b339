//! `padfeel install` and `uninstall`. The Windows suite runs them on the real DLLs.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output};

use crate::launch::{Home, PADFEEL};
use crate::{printed, refusal, text};

/// Makes a game, and DLLs to install, under `root`. Returns the game's path.
fn prepare(root: &Path) -> String {
    let image = |flags: &[u8]| {
        [b"MZ", &[0; 58][..], b"\x40\0\0\0PE\0\0\x4c\x01", &[0; 16], flags, b"padfeel_attach dsound"].concat()
    };
    let (dlls, folder) = (root.join("windows-x86"), root.join("Jeu vidéo"));
    fs::create_dir(&dlls).and_then(|()| fs::create_dir(&folder)).unwrap();
    for name in ["padfeel.dll", "dinput8.dll", "dsound.dll"] {
        fs::write(dlls.join(name), image(b"\0\x20")).unwrap();
    }
    fs::write(folder.join("jeu.exe"), image(b"\0\0")).unwrap();
    folder.join("jeu.exe").to_str().unwrap().to_owned()
}

#[test]
fn install_prints_the_profile_and_the_override_for_wine_and_steam() {
    let (home, root) = (Home::new(), tempfile::tempdir().unwrap());
    let (game, dlls) = (prepare(root.path()), root.path().to_str().unwrap());
    assert!(refusal(&home, &["install", &game, "--dlls", dlls, "--profile", "hallo"]).contains("halo"));
    assert!(refusal(&home, &["install", PADFEEL, "--dlls", dlls]).contains("padfeel run"));

    let said = printed(&home, &["install", &game, "--dlls", dlls, "--profile", "halo"]);
    assert!(said.contains("32-bit") && said.contains("Halo PC"), "{said}");
    assert!(said.contains("WINEDLLOVERRIDES=\"dinput8,dsound=n,b\" %command%"), "{said}");
    assert!(printed(&home, &["uninstall", &game]).contains("removed padfeel.toml"));
    assert!(printed(&home, &["uninstall", &game]).contains("not installed"));
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// Runs a copy of padfeel in `root`, which finds the DLLs beside it, as a user whom permissions apply to.
fn run_unprivileged(root: &Path, args: &[&str]) -> Output {
    const NOBODY: u32 = 65_534;
    set_mode(root, 0o755);
    // Another process copies, as a file that this one has open for writing cannot be run.
    let program = root.join("padfeel");
    assert!(Command::new("cp").arg(PADFEEL).arg(&program).status().unwrap().success());
    let mut command = Command::new(program);
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command.args(args).output().unwrap()
}

#[test]
fn a_read_only_folder_is_named_and_left_as_it_was() {
    let root = tempfile::tempdir().unwrap();
    let game = prepare(root.path());
    let folder = Path::new(&game).parent().unwrap();
    set_mode(folder, 0o555);
    let output = run_unprivileged(root.path(), &["install", &game]);
    set_mode(folder, 0o755);
    assert!(!output.status.success() && text(&output.stderr).contains("cannot be written to"), "{output:?}");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}

#[test]
fn an_unreadable_dll_stops_the_uninstall_before_any_change() {
    let root = tempfile::tempdir().unwrap();
    let game = prepare(root.path());
    let directory = Path::new(&game).parent().unwrap();
    printed(&Home::new(), &["install", &game, "--dlls", root.path().to_str().unwrap()]);
    let file_count = fs::read_dir(directory).unwrap().count();
    set_mode(directory, 0o777);
    set_mode(&directory.join("dinput8.dll"), 0o000);
    let output = run_unprivileged(root.path(), &["uninstall", &game]);
    assert!(
        !output.status.success() && text(&output.stderr).contains("dinput8.dll cannot be read"),
        "{output:?}"
    );
    assert_eq!(fs::read_dir(directory).unwrap().count(), file_count);
}

#[test]
fn doctor_names_a_log_in_the_virtual_store_and_uninstall_removes_it() {
    let home = Home::new();
    let game = prepare(&home.path(""));
    printed(&home, &["install", &game, "--dlls", "."]);
    let log_path = home.path(&format!("VirtualStore{game}")).with_file_name("padfeel.log");
    fs::create_dir_all(log_path.parent().unwrap()).and_then(|()| fs::write(&log_path, "")).unwrap();
    for command in ["doctor", "uninstall"] {
        let output =
            home.command(PADFEEL).args([command, &game]).env("LOCALAPPDATA", home.path("")).output().unwrap();
        assert!(text(&output.stdout).contains("VirtualStore"), "{output:?}");
    }
    assert!(!log_path.exists());
}
