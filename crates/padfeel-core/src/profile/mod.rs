//! Everything that is particular to one game, as data.

mod layer_syntax;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::bindings::{Control, Layer, Layers};
use crate::game::{Identity, MemoryMap};
use crate::menu::PointerSetup;
use crate::pad::Button;
use crate::script::ScriptText;
use crate::settings::{self, Overrides};
use crate::text::{self, Mistake};

/// The newest version of the profile format.
const FORMAT: u32 = 1;

/// The profiles that come with padfeel, by name.
pub const BUNDLED: &[(&str, &str)] = &[
    ("doom", include_str!("../../profiles/doom.toml")),
    ("fps", include_str!("../../profiles/fps.toml")),
    ("halo", include_str!("../../profiles/halo.toml")),
    ("openarena", include_str!("../../profiles/openarena.toml")),
];

/// One game's bindings and facts. It is stored and recorded as the text that it was read from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "ProfileText", try_from = "ProfileText")]
pub struct Profile {
    /// What the player calls it: a bundled name, or the file's without its ending.
    pub name: String,
    /// The game that it is for.
    pub title: String,
    /// A second prefix for environment variables, such as `HALO_`.
    pub variable_prefix: Option<String>,
    /// The controls that open the fire window.
    pub fire: Vec<Control>,
    /// Whether a released mouse cursor means that a menu is open.
    pub menu_follows_cursor: bool,
    /// Whether the menu layer is in force at launch.
    pub starts_in_menu: bool,
    /// The settings that suit this game.
    pub settings: Overrides,
    /// The bindings.
    pub layers: Layers,
    /// The executable that `memory` describes.
    pub executable: Identity,
    /// What is where in the game's memory.
    pub memory: MemoryMap,
    /// How the menu cursor moves.
    pub pointer: PointerSetup,
    /// The game's own probe modes, by name.
    pub probes: BTreeMap<String, ScriptText>,
    /// The values of `[settings]` that were clamped.
    pub warnings: Vec<Mistake>,
    source: Arc<str>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ProfileFile {
    #[serde(rename = "format")]
    _format: u32,
    title: String,
    variable_prefix: Option<Spanned<String>>,
    fire: Option<Spanned<toml::Value>>,
    menu_follows_cursor: bool,
    starts_in_menu: Option<bool>,
    settings: settings::Entries,
    always: layer_syntax::Entries,
    gameplay: Option<layer_syntax::Entries>,
    menu: layer_syntax::Entries,
    layers: BTreeMap<String, layer_syntax::Entries>,
    executable: Identity,
    memory: MemoryMap,
    pointer: Option<Spanned<PointerSetup>>,
    probes: BTreeMap<String, ScriptText>,
}

impl Profile {
    /// Reads the TOML `source` of the profile called `name`.
    pub fn parse(name: &str, source: &str) -> Result<Self, Mistake> {
        check_format(source)?;
        let file: ProfileFile = text::from_toml(source)?;
        let shifts: Vec<_> = file.layers.keys().map(String::as_str).collect();
        let layer = |entries| layer_syntax::read(source, entries, &shifts);
        let shift = |(name, entries): (&String, _)| Ok((name.clone(), layer(entries)?));
        let layers = Layers {
            always: layer(&file.always)?,
            gameplay: file.gameplay.as_ref().map_or_else(|| Ok(Layer::gamepad()), layer)?,
            menu: layer(&file.menu)?,
            shifts: file.layers.iter().map(shift).collect::<Result<_, _>>()?,
        };
        let fire = match &file.fire {
            Some(names) => layer_syntax::controls(names.get_ref())
                .map_err(|why| Mistake::at(source, names.span(), why))?,
            None => vec![Button::RightTrigger.into()],
        };
        let (settings, warnings) = Overrides::from_profile(source, file.settings)?;
        Ok(Self {
            name: name.to_owned(),
            title: file.title.replace(char::is_control, " "),
            variable_prefix: file.variable_prefix.map(|prefix| checked_prefix(source, prefix)).transpose()?,
            fire,
            menu_follows_cursor: file.menu_follows_cursor,
            starts_in_menu: file.starts_in_menu.unwrap_or(file.menu_follows_cursor),
            settings,
            warnings,
            layers,
            executable: file.executable,
            memory: checked_memory(source, file.memory)?,
            pointer: file
                .pointer
                .map(|pointer| checked_pointer(source, pointer))
                .transpose()?
                .unwrap_or_default(),
            probes: file.probes,
            source: source.into(),
        })
    }

    /// The bundled profile called `name`, in any letter case.
    pub fn bundled(name: &str) -> Result<Self, String> {
        let name = text::plain_name(name);
        match BUNDLED.iter().find(|row| row.0 == name) {
            Some((name, source)) => Self::parse(name, source).map_err(|mistake| mistake.to_string()),
            None => Err(text::unknown("profile", &name, BUNDLED.iter().map(|row| row.0))),
        }
    }

    /// The text that the profile was read from.
    pub fn source(&self) -> &str {
        &self.source
    }
}

/// No profile: haptics and a live analogue pad, and no keys.
impl Default for Profile {
    fn default() -> Self {
        Self::parse("none", "").expect("an empty profile is valid")
    }
}

/// Comes first, because a newer format would otherwise fail on some name that this version does not know.
fn check_format(source: &str) -> Result<(), Mistake> {
    #[derive(Deserialize)]
    struct Head {
        format: Option<Spanned<u32>>,
    }
    match text::from_toml::<Head>(source)?.format {
        Some(format) if *format.get_ref() > FORMAT => Err(Mistake::at(
            source,
            format.span(),
            format!("this padfeel reads format {FORMAT}; get a newer one"),
        )),
        _ => Ok(()),
    }
}

fn checked_prefix(source: &str, prefix: Spanned<String>) -> Result<String, Mistake> {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match prefix.get_ref().strip_suffix('_') {
        Some(word) if is_word(word) => Ok(prefix.get_ref().to_uppercase()),
        _ => {
            Err(Mistake::at(source, prefix.span(), "a prefix is a word and an underscore, such as \"HALO_\""))
        }
    }
}

fn checked_memory(source: &str, memory: MemoryMap) -> Result<MemoryMap, Mistake> {
    let Some((expression, why)) = memory.mistake() else { return Ok(memory) };
    // Up to its first escape, an expression stands in the file as it is.
    let expression = expression.split(['\\', '"', '\n']).next().unwrap_or_default();
    let start = source.find(expression).unwrap_or_default();
    Err(Mistake::at(source, start..start + expression.len(), why))
}

fn checked_pointer(source: &str, pointer: Spanned<PointerSetup>) -> Result<PointerSetup, Mistake> {
    let why = "the size and `max_counts` must be positive, `gain` 0.01 to 100 and `acceleration` 0 to 100";
    pointer
        .get_ref()
        .is_plausible()
        .then(|| *pointer.get_ref())
        .ok_or_else(|| Mistake::at(source, pointer.span(), why))
}

#[derive(Serialize, Deserialize)]
struct ProfileText {
    name: String,
    source: String,
}

impl From<Profile> for ProfileText {
    fn from(profile: Profile) -> Self {
        Self { source: profile.source.to_string(), name: profile.name }
    }
}

impl TryFrom<ProfileText> for Profile {
    type Error = Mistake;

    fn try_from(text: ProfileText) -> Result<Self, Mistake> {
        Self::parse(&text.name, &text.source)
    }
}

#[cfg(test)]
mod tests;
