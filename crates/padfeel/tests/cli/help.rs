//! Completions, manual pages, and manners in a pipeline.

use std::fs::File;

use crate::launch::{Home, PADFEEL};
use crate::{printed, text};

#[test]
fn bash_completes_commands_and_options() {
    let home = Home::new();
    let script = r#"source <("$0" completions bash); COMP_WORDS=(padfeel analyze --tri); COMP_CWORD=2
                    _padfeel padfeel --tri analyze; echo "${COMPREPLY[@]}""#;
    let output = home.command("bash").args(["-c", script, PADFEEL]).output().unwrap();
    assert_eq!(text(&output.stdout), "--trigger\n");
}

#[test]
fn every_command_has_a_manual_page() {
    let home = Home::new();
    printed(&home, &["man", "pages"]);
    assert_eq!(printed(&home, &["man"]), home.read("pages/padfeel.1"));
    assert!(home.read("pages/padfeel-analyze.1").contains(r"\-\-trigger"));
}

#[test]
fn a_reader_that_leaves_early_causes_no_error() {
    let home = Home::new();
    printed(&home, &["demo", "--save", "."]);
    let analyze = ["analyze", "firefight.wav", "--json"];
    for args in [&analyze[..], &analyze[..2], &["demo", "--fast"], &["completions", "zsh"], &["man"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = home.command(PADFEEL).args(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), String::new()), "{args:?}");
    }
}

#[test]
fn a_full_disk_behind_the_output_is_an_error_and_no_crash() {
    let home = Home::new();
    for args in
        [&["profile"][..], &["profile", "fps", "--source"], &["doctor", "--udev-rule"], &["uninstall", "."]]
    {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let output = home.command(PADFEEL).args(args).stdout(full).output().unwrap();
        assert!(output.status.code() == Some(1) && text(&output.stderr).contains("No space"), "{output:?}");
    }
}

#[test]
fn a_file_s_name_in_a_message_cannot_command_the_terminal() {
    let home = Home::new();
    let output = home.command(PADFEEL).args(["analyze", "a\x1b[2J.wav"]).env("CLICOLOR_FORCE", "1").output();
    assert!(text(&output.unwrap().stderr).contains("a\u{FFFD}[2J.wav"));
}
