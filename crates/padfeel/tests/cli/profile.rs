//! `padfeel profile`, and through it how profiles and settings are found and read.

use std::fs;

use crate::launch::Home;
use crate::{padfeel, printed, refusal, text};

fn home_with(name: &str, content: impl AsRef<[u8]>) -> Home {
    let home = Home::new();
    fs::create_dir_all(home.path(".config/padfeel/profiles")).unwrap();
    fs::write(home.path(".config/padfeel").join(name), content).unwrap();
    home
}

#[test]
fn the_player_s_own_profile_is_found_however_its_name_is_typed() {
    let home = home_with("profiles/Mon Jeu 1.5.TOML", "title = 'Mine'");
    for name in ["Mon Jeu 1.5", "mon-jeu-1.5", "Mon Jeu 1.5.TOML"] {
        assert!(printed(&home, &["profile", name]).starts_with("Mine"), "{name}");
    }
    assert!(refusal(&home, &["profile", "Mon Jeu"]).contains("did you mean `Mon Jeu 1.5`?"));
}

#[test]
fn a_misspelt_table_of_settings_is_named_once_and_stops_nothing() {
    let home = home_with("settings.toml", "[my_game]\nstrength = 2\n[hallo]\nlook_scale = 30\n");
    let [halo, doom] = ["halo", "doom"].map(|name| padfeel(&home, &["profile", name]));
    assert!(halo.status.success());
    assert_eq!(text(&halo.stderr).matches("line 3: this table").count(), 1, "{halo:?}");
    assert_eq!(text(&doom.stderr), "");
}

#[test]
fn addresses_for_no_executable_get_a_warning() {
    let home = home_with("profiles/mine.toml", "[memory]\nmenu = 'u8[0x1000]'");
    assert!(text(&padfeel(&home, &["profile", "mine"]).stderr).contains("[executable]"));
}

#[test]
fn a_file_over_the_limit_is_refused_in_any_encoding_and_never_read_in_part() {
    let source = format!("\u{FEFF}#{}\ntitle = 'The end'", " ".repeat(140_000));
    let utf16: Vec<u8> = source.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(refusal(&home_with("profiles/big.toml", utf16), &["profile", "big"]).contains("larger than"));
}

#[test]
fn every_skipped_line_and_clamped_value_is_named() {
    let home = home_with("settings.toml", "strength = 50\nlook_scal = 3\n[halo]\npulse_ms = long\n");
    fs::write(home.path("mine.toml"), "[settings]\nhold_ms = 1\n").unwrap();
    let message = text(&padfeel(&home, &["profile", "mine.toml"]).stderr);
    for expected in
        ["line 1: `strength`", "line 2: unknown setting", "line 4:", "mine.toml, line 2: `hold_ms`"]
    {
        assert_eq!(message.matches(expected).count(), 1, "{message}");
    }
}

#[test]
fn a_profile_that_is_named_after_a_start_without_one_is_said_to_send_no_keys() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let game = r#"directory="${XDG_CONFIG_HOME:-$HOME/.config}/padfeel"
        mkdir -p "$directory" && echo 'profile = "fps"' > "$directory/settings.toml" && timeout 30 cat"#;
    let home = Home::new();
    let mut command = home.padfeel_alone(&[]);
    let mut child =
        command.args(["sh", "-c", game]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let has_warned = lines.any(|line| line.contains("was started without a profile"));
    assert!(child.wait().unwrap().success() && has_warned);
}
