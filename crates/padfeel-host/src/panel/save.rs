//! Writing one setting into the player's file, and leaving the rest as they typed it.

use std::fs;
use std::io;
use std::path::Path;

use padfeel_core::settings::{Setting, SettingsFile, Value};
use padfeel_core::{Profile, text};
use toml_edit::{DocumentMut, Item, RawString, TableLike};

use crate::atomic_file::update_file;

/// Aim and bindings differ from game to game. How haptics feel does not.
const PER_GAME_GROUP: &str = "Controls";

/// Saves `value` for `setting`, or removes the setting where `value` is null.
pub fn save(path: &Path, profile: &str, setting: &Setting, value: &Value) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    update_file(path, text::MAX_FILE_BYTES + 1, |bytes| {
        let source = text::decode_whole(bytes).map_err(|mistake| io::Error::other(mistake.message))?;
        if source.contains(char::REPLACEMENT_CHARACTER) {
            return Err(io::Error::other("it is not UTF-8, and saving would garble its comments"));
        }
        edit(&source, profile, setting, value).map(String::into_bytes).map_err(io::Error::other)
    })
}

fn edit(source: &str, profile: &str, setting: &Setting, value: &Value) -> Result<String, String> {
    if let Some(error) = SettingsFile::parse(source.as_bytes(), profile, &[]).errors.first() {
        return Err(format!("line {}: {}", error.line, error.message));
    }
    let mut document: DocumentMut = source.parse().map_err(|_| "it is not TOML")?;

    let game = spelling(document.as_table(), &text::plain_name(profile));
    let game_table = document.get(&game).and_then(Item::as_table_like);
    let has_own_value = game_table.is_some_and(|table| table.contains_key(&spelling(table, setting.key)));
    let is_per_game =
        setting.group == PER_GAME_GROUP && profile != Profile::default().name && !value.is_null();
    let table = if has_own_value || is_per_game {
        let table = document.entry(&game).or_insert(toml_edit::table()).as_table_like_mut();
        table.ok_or(format!("the profile's name, {game}, is also a setting's"))?
    } else {
        document.as_table_mut()
    };

    let key = spelling(table, setting.key);
    if value.is_null() {
        let comments = remove(table, &key);
        document.set_trailing([raw(Some(document.trailing())), &comments].concat());
    } else {
        // JSON and TOML write switches, numbers and plain words alike.
        let mut new: toml_edit::Value = value.to_string().parse().map_err(|_| "the value is not TOML")?;
        let item = table.entry(&key).or_insert(Item::None);
        *new.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
        *item = Item::Value(new);
    }
    let edited = document.to_string();
    Ok(if source.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

/// The file's own spelling of `name`, such as `Look-Scale`.
fn spelling(table: &dyn TableLike, name: &str) -> String {
    table.iter().map(|(key, _)| key).find(|key| text::plain_name(key) == name).unwrap_or(name).to_owned()
}

/// Removes a key, and returns the comments above and beside it.
fn remove(table: &mut dyn TableLike, key: &str) -> String {
    let above = table.key(key).and_then(|key| key.leaf_decor().prefix());
    let beside = table.get(key).and_then(Item::as_value).and_then(|value| value.decor().suffix());
    let lines = raw(above).lines().chain(raw(beside).lines()).map(str::trim).filter(|line| !line.is_empty());
    let comments = lines.flat_map(|line| [line, "\n"]).collect();
    table.remove(key);
    comments
}

fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(source: &str, key: &str, value: impl Into<Value>) -> String {
        edit(source, "fps", Setting::find(key).unwrap(), &value.into()).unwrap()
    }

    #[test]
    fn comments_spelling_and_line_ends_survive_a_change() {
        let source = "# Mine\r\nStrength  = 1.0 # at night\r\n\r\n[halo]\r\nstrength = 2\r\n";
        assert_eq!(edited(source, "strength", 0.55), source.replace("1.0", "0.55"));
    }

    #[test]
    fn aim_is_saved_for_this_game_and_haptics_for_all() {
        let source = edited(&edited("", "look_scale", 30.5), "detector", "classic");
        assert_eq!(source, "detector = \"classic\"\n[fps]\nlook_scale = 30.5\n");
    }

    #[test]
    fn a_value_that_this_game_overrides_is_changed_where_it_counts() {
        let source = "strength = 1\n[FPS]\nstrength = 2\n";
        assert_eq!(edited(source, "strength", 3), "strength = 1\n[FPS]\nstrength = 3\n");
    }

    #[test]
    fn going_back_to_the_default_keeps_the_comments() {
        let source = "# slow motors\nlead_ms = 30 # measured\nstrength = 2\n";
        assert_eq!(edited(source, "lead_ms", Value::Null), "strength = 2\n# slow motors\n# measured\n");
    }

    #[test]
    fn a_file_that_cannot_be_rewritten_faithfully_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        for content in [&b"strength = [half"[..], b"# caf\xE9\n"] {
            fs::write(&path, content).unwrap();
            assert!(save(&path, "fps", Setting::find("strength").unwrap(), &2.into()).is_err());
            assert_eq!(fs::read(&path).unwrap(), content);
        }
    }
}
