use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use padfeel_host::game::{Game, describe_executable};

use crate::rig::{Rig, wait_until};

/// Runs until its input is closed.
fn start(program: &str) -> Child {
    Command::new(program).stdin(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_native_game_is_read_while_it_runs_and_no_other_process_is() {
    let identity = describe_executable(Path::new("/bin/cat")).unwrap();
    let rig =
        Rig::start(&format!("{identity}[memory]\nmenu = 'u32[base] == 0x464C457F' # the ELF signature"), &[]);
    let mut launch_script = start("/bin/sh");
    let processes = Arc::new(Mutex::new(vec![launch_script.id()]));
    let listed = processes.clone();
    let game = Game::follow(&rig.session, move || listed.lock().unwrap().clone(), || {}).unwrap();
    game.run_frames_by_timer();
    game.frame();
    assert_eq!(rig.session.report()["memory_reads"], 0);

    for _each_run in 0..2 {
        let reads = rig.session.report()["memory_reads"].clone();
        let mut child = start("/bin/cat");
        processes.lock().unwrap().push(child.id());
        wait_until("the game is read", || rig.session.report()["memory_reads"] != reads);
        assert_eq!(rig.session.report()["executable"], "exact");
        assert_eq!(rig.session.report()["menu_active"], true);
        child.wait().unwrap();
        wait_until("the game is let go", || rig.session.with_engine(|engine, _| engine.wants_executable()));
        assert_eq!(rig.session.report()["executable"], "exact");
    }
    launch_script.wait().unwrap();
}

#[test]
fn an_executable_is_recognised_after_a_transient_read_error() {
    let rig = Rig::start(&describe_executable(Path::new("/bin/cat")).unwrap(), &[]);
    // A child process writes the copy, so that no concurrent fork inherits a writable descriptor (ETXTBSY).
    assert!(Command::new("cp").arg("/bin/cat").arg(rig.path("cat")).status().unwrap().success());
    let mut child = start(rig.path("cat").to_str().unwrap());
    // `/proc` reports this path for the deleted executable, and reading a directory fails.
    let reported_path = rig.path("cat (deleted)");
    fs::remove_file(rig.path("cat")).unwrap();
    fs::create_dir(&reported_path).unwrap();
    let (pid, search_count) = (child.id(), Arc::new(AtomicU32::new(0)));
    let counter = search_count.clone();
    let list_processes = move || {
        counter.fetch_add(1, SeqCst);
        vec![pid]
    };
    Game::follow(&rig.session, list_processes, || {}).unwrap().run_frames_by_timer();
    wait_until("two searches have failed", || search_count.load(SeqCst) >= 3);
    assert_eq!(rig.session.report()["executable"], "unknown");

    fs::copy("/bin/cat", rig.path("restored")).unwrap();
    fs::remove_dir(&reported_path).unwrap();
    fs::rename(rig.path("restored"), &reported_path).unwrap();
    wait_until("the executable is recognised", || rig.session.report()["executable"] == "exact");
    child.wait().unwrap();
}

#[test]
fn timer_frames_play_a_script_and_its_limit_closes_the_game() {
    let rig = Rig::start("", &[]);
    rig.session.set_setting("key_script", "2:3:11").unwrap();
    rig.session.set_setting("probe_frames", "5").unwrap();
    let (close, closed) = mpsc::channel();
    Game::follow(&rig.session, Vec::new, move || close.send(()).unwrap()).unwrap().run_frames_by_timer();
    closed.recv_timeout(Duration::from_secs(30)).unwrap();
    assert_eq!(rig.remaining_inputs(), [crate::rig::key("w", true), crate::rig::key("w", false)]);
}
