//! The manual's claims about settings and profiles, held against the code.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use padfeel_core::bindings::Control;
use padfeel_core::input::Key;
use padfeel_core::settings::{Kind, Overrides, Scope, Setting, SwitchText, TABLE, VARIABLE_PREFIX, Value};
use padfeel_core::{Profile, Settings};

const GENERATED_FROM_HERE: &str = "<!-- The rest is generated from the settings table: UPDATE_DOCS=1 cargo test -p padfeel-core manual -->\n";

fn page(name: &str) -> (PathBuf, String) {
    let path = Path::new("../../docs").join(name);
    let text = fs::read_to_string(&path).unwrap();
    (path, text)
}

fn toml_examples(page: &str) -> Vec<&str> {
    let examples: Vec<_> =
        page.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    examples
}

fn row(setting: &Setting) -> String {
    let values = match setting.kind {
        Kind::Switch(SwitchText::UnlessLeadingZero | SwitchText::LeadingOne) => "switch".to_owned(),
        Kind::Switch(SwitchText::ExactlyOne) => "switch; variable exactly `1`".to_owned(),
        Kind::Switch(SwitchText::Present) => "switch; variable with any value".to_owned(),
        Kind::Number { min, max, .. } => format!("{min} to {max}"),
        Kind::Choice(words) => format!("`{}`", words.join("`, `")),
        Kind::Text => "text".to_owned(),
    };
    let default = match Settings::default().get(setting) {
        Value::Null => "unset".to_owned(),
        value => format!("`{}`", value.to_string().trim_matches('"').trim_end_matches(".0")),
    };
    let Setting { key, variable, about, .. } = setting;
    let mark = if setting.scope == Scope::Launch { " †" } else { "" };
    let restart_mark = if setting.requires_restart() { " ‡" } else { "" };
    format!(
        "| `{key}`{mark}{restart_mark} | `{VARIABLE_PREFIX}{variable}` | {values} | {default} | {about} |"
    )
}

#[test]
fn the_settings_page_lists_the_whole_table() {
    let (path, text) = page("settings.md");
    let mut wanted = text.split(GENERATED_FROM_HERE).next().unwrap().to_owned() + GENERATED_FROM_HERE;
    for group in TABLE.chunk_by(|a, b| a.group == b.group) {
        let heading = "| Setting | Variable | Values | Default | Meaning |\n|---|---|---|---|---|";
        writeln!(wanted, "\n## {}\n\n{heading}", group[0].group).unwrap();
        group.iter().for_each(|setting| writeln!(wanted, "{}", row(setting)).unwrap());
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &wanted).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == wanted,
        "docs/settings.md is out of date; {GENERATED_FROM_HERE}"
    );
}

#[test]
fn the_examples_of_settings_and_profiles_load() {
    for example in toml_examples(&page("settings.md").1) {
        Overrides::from_file(example, "halo").unwrap();
    }
    for name in ["profiles.md", "menus.md", "game-memory.md", "scripts.md"] {
        for example in toml_examples(&page(name).1) {
            Profile::parse(name, example).unwrap();
        }
    }
}

#[test]
fn the_profile_page_names_every_control_and_key() {
    let text = page("profiles.md").1;
    let in_a_series = |name: &&str| name.len() == 1 || name.ends_with(|last: char| last.is_ascii_digit());
    let names = Control::all().map(Control::name).chain(Key::all().filter_map(Key::name));
    let missing: Vec<_> =
        names.filter(|name| !in_a_series(name) && !text.contains(&format!("`{name}`"))).collect();
    assert_eq!(missing, [""; 0]);
}
