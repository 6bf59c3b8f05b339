use proptest::prelude::*;

use super::*;

fn mistake(source: &str) -> (usize, String) {
    let mistake = Profile::parse("test", source).unwrap_err();
    (mistake.line, mistake.message)
}

#[test]
fn every_bundled_profile_loads() {
    for (name, _) in BUNDLED {
        assert!(!Profile::bundled(name).unwrap().title.is_empty());
    }
}

#[test]
fn a_mistake_points_at_its_line_and_suggests_the_fix() {
    for (source, line, fix) in [
        ("[gameplay]\n\na = 'spcae'", 3, "did you mean `space`?"),
        ("[gameplay]\na = 'ctrl'", 2, "did you mean `left_ctrl`?"),
        ("[gameplay]\nright_triger = 'e'", 2, "did you mean `right_trigger`?"),
        ("title = 'x'\n[gamplay]", 2, "did you mean `gameplay`?"),
        ("[gameplay]\nleft_stick = 'wsad'", 2, "did you mean `wasd`?"),
        ("[gameplay]\na = { hodl = 'e' }", 2, "did you mean `hold`?"),
        ("[gameplay]\na = 'layer:gun'\n[layers.guns]", 2, "did you mean `guns`?"),
        ("[gameplay]\na = 'left_ctrl+s'", 2, r#"["left_ctrl", "s"]"#),
        ("[gameplay]\na = 'e'\ncross = 'f'", 3, "already bound"),
        ("[gameplay]\nA = 'e'\na = 'f'", 3, "given twice"),
        ("[gameplay]\na = ['left_ctrl', 'left_alt', 't']", 2, "would reach the desktop"),
        ("[gameplay]\na = { press = 'right_alt', hold = 'f2' }", 2, "would reach the desktop"),
        ("[gameplay]\na = space", 2, "quoted"),
        ("[gameplay]\na = 'mouse1'", 2, "did you mean `mouse_1`?"),
        ("[gameplay]\na = '-'", 2, "`minus`"),
        ("[gameplay]\na = “space”", 2, "curly"),
        ("[gameplay]\na =\u{A0}'space'", 2, "no-break space"),
        ("[gameplay]\nlb+a = 'e'", 2, "goes in quotes"),
        ("[gameplay]\nleft stick = 'wasd'", 2, "goes in quotes"),
        ("[settings]\nlook_scale = 12,5", 2, "a point for decimals"),
        ("title = \"C:\\Games\"", 1, "backslash"),
        ("fire = ['rt', 'left_triger']", 1, "did you mean `left_trigger`?"),
        ("\nformat = 2\nnovelty = true", 2, "get a newer one"),
    ] {
        let (found_line, message) = mistake(source);
        assert!(found_line == line && message.contains(fix), "{source:?} gave line {found_line}: {message}");
    }
}

#[test]
fn the_offending_text_is_underlined() {
    let shown = Profile::parse("test", "[menu]\r\nb = 'escap'\r\n").unwrap_err().to_string();
    assert!(shown.ends_with("\n    b = 'escap'\n        ^^^^^^^"), "{shown}");
}

#[test]
fn a_profile_cannot_open_files_script_input_or_allow_itself_writes() {
    for line in [
        "report = 'x'",
        "autoplay = true",
        "gamepad_preset = true",
        "key_script = '1:2:1c'",
        "opentrack_port = 1",
    ] {
        assert!(mistake(&format!("[settings]\n{line}")).1.starts_with("a profile cannot set"));
    }
}

#[test]
fn a_file_as_notepad_saves_it_reads_like_a_clean_one() {
    let clean = Profile::parse("test", "[gameplay]\n'left_shoulder+a' = ['left_ctrl', '1']").unwrap();
    let typed = "\u{feff}[Gameplay]\r\n\r\n'Cross + L1' = ['Left Ctrl', 1]\r\n";
    let utf16: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [typed.as_bytes(), &utf16] {
        assert_eq!(Profile::parse("test", &text::decode(bytes)).unwrap().layers, clean.layers);
    }
}

#[test]
fn one_fire_control_needs_no_list() {
    assert_eq!(Profile::parse("test", "fire = 'lb'").unwrap().fire, [Button::LeftShoulder.into()]);
}

#[test]
fn a_huge_file_is_refused() {
    assert!(mistake(&"#".repeat(text::MAX_FILE_BYTES + 1)).1.contains("larger than"));
}

proptest! {
    #[test]
    fn a_damaged_profile_loads_or_names_one_of_its_lines(
        which in 0..BUNDLED.len(), at in any::<prop::sample::Index>(), cut in 0..40usize, junk in ".{0,6}",
    ) {
        let mut chars: Vec<_> = BUNDLED[which].1.chars().collect();
        let at = at.index(chars.len());
        chars.splice(at..chars.len().min(at + cut), junk.chars());
        let source: String = chars.into_iter().collect();
        if let Err(mistake) = Profile::parse("test", &source) {
            prop_assert!(mistake.line <= source.split('\n').count());
        }
    }
}
