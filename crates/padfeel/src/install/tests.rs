use std::collections::BTreeMap;

use proptest::prelude::*;
use tempfile::TempDir;

use super::folder::LOG;
use super::*;
use crate::doctor::{Finding, Health};

/// The least that passes for a Windows program, followed by `text`.
pub fn image(width: Width, is_dll: bool, text: &str) -> Vec<u8> {
    let mut bytes = vec![0; 0x58];
    bytes[..2].copy_from_slice(b"MZ");
    bytes[0x3c] = 0x40;
    bytes[0x40..0x46].copy_from_slice(if width == Width::X86 {
        b"PE\0\0\x4c\x01"
    } else {
        b"PE\0\0\x64\x86"
    });
    bytes[0x57] = if is_dll { 0x20 } else { 0 };
    bytes.extend(text.bytes());
    bytes
}

fn create_profile(source: &str, path: Option<&Path>) -> GameProfile {
    path.inspect(|path| fs::write(path, source).unwrap());
    GameProfile { source: source.to_owned(), path: path.map(Path::to_owned) }
}

struct Scene {
    _scratch: TempDir,
    folder: PathBuf,
    game: PathBuf,
    options: Options,
}

impl Scene {
    fn new(width: Width, files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        for width in [Width::X86, Width::X64] {
            let folder = scratch.path().join(width.folder_name());
            fs::create_dir(&folder).unwrap();
            for name in FORWARDERS.into_iter().chain([CORE]) {
                fs::write(folder.join(name), image(width, true, &format!("padfeel_attach {name}"))).unwrap();
            }
        }
        let folder = scratch.path().join("Jeux vidéo/Mon jeu");
        let game = folder.join("Étoile 2.EXE");
        let options = Options { dlls: Some(scratch.path().to_owned()), ..Options::default() };
        let scene = Self { _scratch: scratch, folder, game, options };
        scene.write("Étoile 2.EXE", image(width, false, "DSOUND.dll"));
        files.iter().for_each(|(name, text)| scene.write(name, text));
        scene
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, bytes)).unwrap();
    }

    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let folder = Folder::open(&self.folder).unwrap();
        folder.names.iter().map(|name| (name.clone(), folder.read(name).unwrap_or_default())).collect()
    }

    fn install(&self) -> Result<Vec<String>> {
        install(&self.game, &self.options)
    }

    #[track_caller]
    fn assert_refused(&self, words: &str) {
        let before = self.files();
        let error = format!("{:#}", self.install().unwrap_err());
        assert!(error.contains(words), "{error}");
        assert_eq!(self.files(), before);
    }
}

#[test]
fn a_game_gets_the_dlls_of_its_own_width() {
    for width in [Width::X86, Width::X64] {
        let scene = Scene::new(width, &[]);
        scene.install().unwrap();
        for name in FORWARDERS.into_iter().chain([CORE]) {
            assert_eq!(scene.files()[name], image(width, true, &format!("padfeel_attach {name}")));
        }
    }
}

#[test]
fn another_mods_dll_is_chained_and_never_overwritten() {
    let loader: String = "dinput8Hooked.dll".chars().flat_map(|letter| [letter, '\0']).collect();
    let scene = Scene::new(Width::X86, &[("DSOUND.DLL", "DSOAL"), ("dinput8.dll", &loader)]);
    scene.install().unwrap();
    let files = scene.files();
    assert_eq!(files["dsoundHooked.dll"], b"DSOAL");
    assert_eq!(files["dinput8.dll"], loader.as_bytes());
    assert!(files["dinput8Hooked.dll"].ends_with(b"padfeel_attach dinput8.dll"));

    Scene::new(Width::X86, &[("dsound.dll", "one"), ("dsoundhooked.dll", "two")]).assert_refused("is taken");
    Scene::new(Width::X86, &[("padfeel.dll", "the C library")]).assert_refused("not this one");
}

#[test]
fn the_installer_stops_at_a_folder_with_anti_cheat_files() {
    for file in ["EasyAntiCheat/setup.exe", "BEClient_x64.dll", "pb/pbcl.dll", "start_protected_game.exe"] {
        let mut scene = Scene::new(Width::X64, &[(file, "")]);
        scene.assert_refused("anti-cheat");
        scene.options.despite_anti_cheat = true;
        scene.install().unwrap();
    }

    let scene =
        Scene::new(Width::X64, &[("BattlEye/x", ""), ("Engine/x", ""), ("Shooter/Binaries/Win64/x", "")]);
    assert!(anti_cheat::find(&scene.folder.join("Shooter/Binaries/Win64")).is_some());
    // Another game's, or the system's own in Program Files, is no reason to stop.
    Scene::new(Width::X86, &[("../EasyAntiCheat/x", ""), ("beach.map", "")]).install().unwrap();
}

#[test]
fn what_the_player_changed_since_the_install_is_kept() {
    let mut scene = Scene::new(Width::X86, &[("dsound.dll", "old mod")]);
    scene.options.profile = Some(create_profile("title = \"Mine\"", None));
    scene.install().unwrap();
    scene.write("padfeel.toml", "title = \"Edited\"");
    scene.assert_refused("of yours");
    scene.write("dsound.dll", "new mod");

    uninstall(&scene.folder).unwrap();
    let files = scene.files();
    assert_eq!(
        files.keys().collect::<Vec<_>>(),
        ["dsound.dll", "dsoundHooked.dll", "padfeel.toml", "Étoile 2.EXE"]
    );
    assert_eq!(files["dsound.dll"], b"new mod");
}

#[test]
fn a_strangers_record_cannot_move_other_files() {
    let record = r#"{"format": 1, "moves": [{"from": "../stolen", "to": "save.dat"}]}"#;
    let scene = Scene::new(Width::X86, &[(RECORD, record), ("save.dat", "")]);
    assert!(uninstall(&scene.game).unwrap_err().to_string().contains("never moves"));
    assert!(scene.folder.join("save.dat").exists());
}

#[test]
fn a_set_up_that_would_not_work_gets_a_fix() {
    let scene = Scene::new(Width::X86, &[]);
    let problems = || {
        let findings = inspect(&scene.game).unwrap().into_iter();
        let problem = |Finding { health, text, .. }| match health {
            Health::Good => None,
            Health::Limited { fix } | Health::Broken { fix } => Some(format!("{text}. {fix}\n")),
        };
        findings.filter_map(problem).collect::<String>()
    };
    assert_eq!(problems().matches("padfeel install").count(), 3);
    scene.install().unwrap();
    assert_eq!(problems().contains("WINEDLLOVERRIDES"), cfg!(unix));
    scene.write(LOG, "");
    assert_eq!(problems(), "");
    scene.write("Étoile 2.EXE", image(Width::X86, false, ""));
    assert!(problems().contains("launcher"));
    scene.write("engine.dll", "DINPUT8.dll");
    assert_eq!(problems(), "");
    scene.write("sdl2.dll", "DSOUND.DLL");
    assert!(problems().contains("SDL_AUDIODRIVER=directsound and WINESDL_AUDIODRIVER=directsound"));
    scene.write("Étoile 2.EXE", image(Width::X64, false, "dsound"));
    assert!(problems().contains("is not 64-bit"));
    scene.write("padfeel.toml", "nonsense");
    assert!(problems().contains("line 1"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_dll_under_two_spellings_is_never_lost() {
    Scene::new(Width::X86, &[("dsound.dll", "one"), ("DSOUND.DLL", "two")])
        .assert_refused("DSOUND.DLL and dsound.dll");

    let scene = Scene::new(Width::X86, &[("dsound.dll", "old mod")]);
    scene.install().unwrap();
    fs::rename(scene.folder.join("dsound.dll"), scene.folder.join("DSound.dll")).unwrap();
    scene.write("dsound.dll", "new mod");
    scene.assert_refused("same name");
    uninstall(&scene.game).unwrap();
    let files = scene.files();
    assert_eq!(files.keys().collect::<Vec<_>>(), ["dsound.dll", "dsoundHooked.dll", "Étoile 2.EXE"]);
    assert_eq!([&files["dsound.dll"], &files["dsoundHooked.dll"]], [b"new mod", b"old mod"]);
}

#[test]
fn an_install_waits_for_the_lock() {
    let scene = Scene::new(Width::X86, &[]);
    let lock = lock_directory(&scene.folder).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| scene.install().unwrap());
        std::thread::sleep(std::time::Duration::from_millis(200));
        assert!(!scene.folder.join(RECORD).exists());
        // The lock holder's changes must be seen by the waiting install.
        scene.write("dsound.dll", "mod");
        drop(lock);
    });
    assert_eq!(scene.files()["dsoundHooked.dll"], b"mod");
}

#[test]
fn an_install_is_undone_after_its_record_was_deleted_or_damaged() {
    for damaged_record in [None, Some(""), Some("{\"format\": 1, \"mov"), Some("{}")] {
        for installs_again in [false, true] {
            let mut scene = Scene::new(Width::X86, &[("dsound.dll", "mod")]);
            let before = scene.files();
            scene.options.profile = Some(create_profile(padfeel_core::profile::BUNDLED[0].1, None));
            scene.install().unwrap();
            fs::remove_file(scene.folder.join(RECORD)).unwrap();
            damaged_record.inspect(|content| scene.write(RECORD, content));
            if installs_again {
                scene.install().unwrap();
            }
            uninstall(&scene.game).unwrap();
            assert_eq!(scene.files(), before, "{damaged_record:?}");
        }
    }
}

#[test]
fn an_install_that_was_killed_after_any_step_can_be_finished_or_undone() {
    let written_dlls = [CORE, FORWARDERS[0], FORWARDERS[1]];
    for completed_steps in 0..=4_usize {
        for installs_again in [false, true] {
            let scene = Scene::new(Width::X86, &[("DSOUND.DLL", "mod")]);
            let before = scene.files();
            scene.install().unwrap();
            for name in &written_dlls[completed_steps.saturating_sub(1)..] {
                fs::remove_file(scene.folder.join(name)).unwrap();
            }
            if completed_steps == 0 {
                fs::rename(scene.folder.join("dsoundHooked.dll"), scene.folder.join("DSOUND.DLL")).unwrap();
            }
            scene.write(".padfeel-a1B2c3", "MZ");
            if installs_again {
                scene.install().unwrap();
            }
            uninstall(&scene.game).unwrap();
            assert_eq!(scene.files(), before, "{completed_steps}");
        }
    }
}

#[test]
fn the_only_copy_of_a_user_profile_is_kept() {
    let mut scene = Scene::new(Width::X86, &[]);
    let original_path = scene.folder.with_file_name("mine.toml");
    for source in ["# first version", "# second version"] {
        scene.options.profile = Some(create_profile(source, Some(&original_path)));
        scene.install().unwrap();
    }
    uninstall(&scene.game).unwrap();
    assert_eq!(scene.files().len(), 1);

    scene.install().unwrap();
    fs::remove_file(original_path).unwrap();
    scene.options.profile = Some(create_profile("# bundled", None));
    scene.assert_refused("--force");
    assert!(uninstall(&scene.game).unwrap().concat().contains("only copy"));
    assert_eq!(scene.files()["padfeel.toml"], b"# second version");
    scene.options.force = true;
    scene.install().unwrap();
    assert_eq!(scene.files()["padfeel.toml"], b"# bundled");
}

#[test]
fn a_change_of_architecture_needs_force_while_a_program_needs_the_old_dlls() {
    let mut scene = Scene::new(Width::X86, &[]);
    scene.install().unwrap();
    scene.write("game64.exe", image(Width::X64, false, ""));
    scene.game = scene.folder.join("game64.exe");
    scene.assert_refused("32-bit DLLs, and Étoile 2.EXE");
    scene.options.force = true;
    assert_eq!(scene.install().unwrap(), ["Replaced the 32-bit DLLs with 64-bit ones."]);
    assert_eq!(Width::of_dll(&scene.files()["dsound.dll"]), Some(Width::X64));
}

#[test]
fn uninstall_keeps_a_log_that_padfeel_did_not_write() {
    let scene = Scene::new(Width::X86, &[(LOG, "the player's notes")]);
    let before = scene.files();
    scene.install().unwrap();
    uninstall(&scene.game).unwrap();
    assert_eq!(scene.files(), before);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn uninstall_restores_any_folder_byte_for_byte(
        names in prop::sample::subsequence(
            vec!["DInput8.dll", "dinput8Hooked.dll", "dinput8HookedHooked.dll", "dsound.DLL", "dsoundHooked.dll", "padfeel.toml"],
            0..=4,
        ),
        has_loader: bool,
        profiles in prop::collection::vec(prop::option::of("[a-z]"), 1..3),
    ) {
        let text = |name: &'static str| if has_loader && name == "DInput8.dll" { "dinput8Hooked.dll" } else { name.trim_end_matches(".dll") };
        let mut scene = Scene::new(Width::X86, &names.iter().map(|&name| (name, text(name))).collect::<Vec<_>>());
        let before = scene.files();
        for profile in profiles {
            scene.options.profile = profile.map(|source| create_profile(&source, None));
            if scene.install().is_ok() {
                scene.write(LOG, "INFO     0.000 padfeel 0.1.0, 32-bit");
            }
            prop_assert!(before.values().all(|bytes| scene.files().values().any(|kept| kept == bytes)));
        }
        uninstall(&scene.game).unwrap();
        prop_assert_eq!(scene.files(), before);
    }
}

#[cfg(unix)]
#[test]
fn no_file_is_written_through_a_link_in_the_game_directory() {
    for name in [RECORD, GAME_PROFILE_FILE] {
        let mut scene = Scene::new(Width::X86, &[]);
        (scene.options.profile, scene.options.force) = (Some(create_profile("# new", None)), true);
        let target = scene.folder.join("../notes.txt");
        fs::write(&target, "notes").unwrap();
        std::os::unix::fs::symlink(&target, scene.folder.join(name)).unwrap();
        scene.install().unwrap();
        assert_eq!(fs::read_to_string(&target).unwrap(), "notes", "{name}");
    }
}
