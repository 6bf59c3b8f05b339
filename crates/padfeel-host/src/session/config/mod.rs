//! Finding the profile and the settings, and following edits to their files.

mod places;
mod watched;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io, mem};

use padfeel_core::bindings::{Action, Layer, StickRole};
use padfeel_core::settings::{self, Overrides, Setting, SettingsFile, TABLE, Value};
use padfeel_core::text::{self, Mistake};
use padfeel_core::{Engine, Event, Profile, Settings};
use places::Library;
pub use places::config_folder;
use watched::Watched;
pub use watched::read_start;

use super::SessionOptions;

const PROFILE_KEY: &str = "profile";

/// Why a profile or settings file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    /// No profile has this name.
    #[error("{0}")]
    Unknown(String),
    /// The file cannot be read.
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    /// The file has a mistake.
    #[error("{}, {}", .0.display(), .1)]
    Mistake(PathBuf, Mistake),
}

/// The profile, and each layer of settings over it.
#[derive(Clone)]
pub struct Config {
    profile: Profile,
    /// The name or path that `profile` was loaded by.
    profile_name: Option<String>,
    /// The profile that the options or the environment name, which the settings file does not override.
    launch_profile: Option<Value>,
    fallback_profile: Option<String>,
    /// Why the profile that the settings name is not the one in use.
    selection_error: Option<String>,
    /// Whether `profile` has changed since the last [`apply_to`](Self::apply_to).
    is_profile_pending: bool,
    profile_file: Option<Watched>,
    settings_file: Option<Watched>,
    /// Kept because another profile selects another table of it.
    settings_content: Vec<u8>,
    from_file: SettingsFile,
    from_environment: Overrides,
    from_host: Overrides,
    /// What was set while running. It wins until the file gets another value for the same key.
    live: Overrides,
    /// The settings at the start, for those that require a restart. `None` while loading.
    initial: Option<Settings>,
}

impl Config {
    /// Reads the files and the environment as a session with these options would.
    /// An invalid line of the settings file is logged and skipped.
    pub fn load(options: &SessionOptions) -> Result<Self, ConfigError> {
        let settings_file =
            options.settings_file.clone().or_else(|| Some(config_folder()?.join("settings.toml")));
        let from_environment = Overrides::from_environment(None, variable).0;
        let from_setting = options.settings.get(PROFILE_KEY).or(from_environment.get(PROFILE_KEY)).cloned();
        let mut config = Self {
            profile: Profile::default(),
            profile_name: None,
            launch_profile: options.profile.clone().map(Value::from).or(from_setting),
            fallback_profile: options.fallback_profile.clone(),
            selection_error: None,
            is_profile_pending: false,
            profile_file: None,
            settings_file: settings_file.as_deref().map(Watched::new),
            settings_content: Vec::new(),
            from_file: SettingsFile::default(),
            from_environment,
            from_host: options.settings.clone(),
            live: Overrides::default(),
            initial: None,
        };
        // The settings may name the profile, which in turn picks a table of the file and a prefix for variables.
        let content = config.settings_file.as_mut().map(Watched::read_content);
        if content.is_some_and(|content| config.store_settings_content(content)) {
            config.from_file = config.parse_settings();
        }
        config.load_profile(config.get_requested_profile())?;
        config.log_settings_problems();
        config.initial = Some(config.settings());
        Ok(config)
    }

    /// The profile; the default one where none was named.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The profile's file; `None` for a bundled profile.
    pub fn get_profile_path(&self) -> Option<&Path> {
        Some(&self.profile_file.as_ref()?.path)
    }

    /// Whether a profile was named.
    pub fn has_profile(&self) -> bool {
        self.profile != Profile::default()
    }

    /// The settings, with every layer applied.
    pub fn settings(&self) -> Settings {
        let settings = self.merge_layers();
        match &self.initial {
            Some(initial) => settings.with(&initial.get_restart_values()),
            None => settings,
        }
    }

    /// The player's settings file, which need not exist.
    pub fn settings_file(&self) -> Option<&Path> {
        Some(&self.settings_file.as_ref()?.path)
    }

    /// Whether the pad reaches the game as keys alone, so that the game should not read it too.
    pub(crate) fn drives_by_keys(&self) -> bool {
        let needs_the_pad = |layer: &Layer| {
            layer.sticks.contains(&Some(StickRole::Gamepad))
                || layer.bindings.values().any(|binding| binding.press.contains(&Action::Gamepad))
        };
        self.settings().pad_to_keys && !self.profile.layers.iter().any(|(_, layer)| needs_the_pad(layer))
    }

    /// The files that are read, which no output may replace.
    pub(super) fn inputs(&self) -> Vec<PathBuf> {
        let mailbox = self.settings().probe_input_file.map(PathBuf::from);
        self.files().map(|file| file.path.clone()).chain(mailbox).collect()
    }

    /// What is wrong with the profile or the settings file.
    pub(super) fn last_error(&self) -> Option<String> {
        let profile_error = self.profile_file.as_ref().and_then(|file| file.error.clone());
        self.selection_error.clone().or(profile_error).or_else(|| self.describe_settings_errors())
    }

    /// Changes nothing if it returns an error.
    pub(crate) fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let setting = Setting::find(key)?;
        if setting.requires_restart() && setting.parse(text)? != self.settings().get(setting) {
            return Err(format!("`{key}` cannot be changed during a session; set it before the start"));
        }
        let mut changed = self.clone();
        changed.live.set(key, text)?;
        if key == PROFILE_KEY {
            changed.select_profile().map_err(|error| error.to_string())?;
            changed.log_settings_problems();
        }
        *self = changed;
        Ok(())
    }

    pub(super) fn unset(&mut self, key: &str) {
        self.live.retain(|live_key, _| live_key != key);
        if key == PROFILE_KEY {
            self.select_profile_or_warn();
        }
    }

    /// Passes the settings to `engine`, and the profile if it has changed.
    pub(crate) fn apply_to(&mut self, engine: &mut Engine, now: Duration) {
        if mem::take(&mut self.is_profile_pending) {
            engine.handle(now, Event::Profile(self.profile.clone().into()));
        }
        engine.handle(now, Event::Settings(self.settings().into()));
    }

    /// Reads the profile again if its file was edited, and returns whether it is new.
    pub(super) fn reload_profile(&mut self) -> bool {
        let Some(content) = self.profile_file.as_mut().and_then(Watched::read_if_edited) else {
            return false;
        };
        let result = self.parse_profile(content);
        match &result {
            Ok(()) => self.log_reload("profile"),
            Err(error) => log::warn!("keeping the last good profile: {error}"),
        }
        self.is_profile_pending |= result.is_ok();
        result.is_ok()
    }

    /// Reads the settings again if their file was edited, and returns whether it was.
    pub(super) fn reload_settings(&mut self) -> bool {
        let Some(content) = self.settings_file.as_mut().and_then(Watched::read_if_edited) else {
            return false;
        };
        if self.store_settings_content(content) {
            let mut edited = self.parse_settings();
            edited.inherit_from(&self.from_file);
            self.live.retain(|key, value| {
                [self.from_file.overrides.get(key), Some(value)].contains(&edited.overrides.get(key))
            });
            self.from_file = edited;
            self.log_reload("settings");
            self.select_profile_or_warn();
        }
        self.log_settings_problems();
        true
    }

    fn merge_layers(&self) -> Settings {
        let layers = [
            &self.profile.settings,
            &self.from_file.overrides,
            &self.from_environment,
            &self.from_host,
            &self.live,
        ];
        layers.into_iter().fold(Settings::default(), |below, layer| below.with(layer))
    }

    fn log_reload(&self, file_kind: &str) {
        log::info!("reloaded the {file_kind}");
        let (requested, applied) = (self.merge_layers(), self.settings());
        for setting in TABLE
            .iter()
            .filter(|setting| setting.requires_restart() && requested.get(setting) != applied.get(setting))
        {
            log::warn!("the new value of `{}` applies from the next start", setting.key);
        }
    }

    fn files(&self) -> impl Iterator<Item = &Watched> {
        self.profile_file.iter().chain(&self.settings_file)
    }

    fn library(&self) -> Library {
        Library::open(self.settings_file().and_then(Path::parent))
    }

    fn get_requested_profile(&self) -> Option<String> {
        let value = (self.live.get(PROFILE_KEY))
            .or(self.launch_profile.as_ref())
            .or(self.from_file.overrides.get(PROFILE_KEY));
        value.and_then(Value::as_str).or(self.fallback_profile.as_deref()).map(str::to_owned)
    }

    /// Switches to the requested profile if it is another one. An error keeps the current one.
    fn select_profile(&mut self) -> Result<(), ConfigError> {
        let name = self.get_requested_profile();
        if name != self.profile_name {
            let mut changed = Self { is_profile_pending: true, ..self.clone() };
            changed.load_profile(name)?;
            log::info!("switched to the profile {:?}", changed.profile.name);
            *self = changed;
        }
        self.selection_error = None;
        Ok(())
    }

    fn select_profile_or_warn(&mut self) {
        if let Err(error) = self.select_profile() {
            log::warn!("keeping the current profile: {error}");
            self.selection_error = Some(error.to_string());
        }
    }

    /// Loads the profile called `name`, or the default one, and the layers of settings that depend on it.
    fn load_profile(&mut self, name: Option<String>) -> Result<(), ConfigError> {
        let library = self.library();
        self.profile_file = name.as_deref().and_then(|name| library.file(name)).as_deref().map(Watched::new);
        match (self.profile_file.as_mut().map(Watched::read_content), &name) {
            (Some(content), _) => self.parse_profile(content)?,
            (None, Some(name)) => {
                let unknown = |_| text::unknown("profile", name, library.names().iter().map(String::as_str));
                self.profile = Profile::bundled(name).map_err(unknown).map_err(ConfigError::Unknown)?;
            }
            (None, None) => self.profile = Profile::default(),
        }
        self.profile_name = name;

        let prefix = self.profile.variable_prefix.as_deref();
        let names = env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
        let (from_environment, messages) = Overrides::from_environment(prefix, variable);
        for message in messages.into_iter().chain(settings::find_misspelt_variables(prefix, names)) {
            log::warn!("{message}");
        }
        self.from_environment = from_environment;
        let mut from_file = self.parse_settings();
        if self.initial.is_some() {
            from_file.inherit_from(&self.from_file);
        }
        self.from_file = from_file;
        Ok(())
    }

    fn log_settings_problems(&self) {
        let Some(file) = &self.settings_file else { return };
        self.describe_settings_errors().inspect(|error| log::warn!("{error}"));
        for warning in &self.from_file.warnings {
            log::warn!("{}, {warning}", file.path.display());
        }
    }

    fn parse_profile(&mut self, content: io::Result<Vec<u8>>) -> Result<(), ConfigError> {
        let Some(file) = &mut self.profile_file else { return Ok(()) };
        // Every game's own profile has the same file name, and each needs its own table of settings.
        let directory = file.path.parent().filter(|_| file.path.ends_with(crate::GAME_PROFILE_FILE));
        let name = directory.and_then(Path::file_name).or(file.path.file_stem()).unwrap_or_default();
        let result =
            content.map_err(|error| ConfigError::Unreadable(file.path.clone(), error)).and_then(|bytes| {
                let profile = text::decode_whole(&bytes)
                    .and_then(|source| Profile::parse(&name.to_string_lossy(), &source));
                profile.map_err(|mistake| ConfigError::Mistake(file.path.clone(), mistake))
            });
        file.error = result.as_ref().err().map(ConfigError::to_string);
        self.profile = result?;
        for warning in &self.profile.warnings {
            log::warn!("{}, {warning}", file.path.display());
        }
        if self.profile.memory != Default::default() && !self.profile.executable.is_given() {
            log::warn!(
                "the [memory] of {} is not used until its [executable] has a `sha256` or a `version`",
                file.path.display()
            );
        }
        Ok(())
    }

    /// Returns false, and keeps the previous content, if the file cannot be read. A missing file is an empty one.
    fn store_settings_content(&mut self, content: io::Result<Vec<u8>>) -> bool {
        let Some(file) = &mut self.settings_file else { return false };
        file.error = None;
        match content {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                file.error = Some(ConfigError::Unreadable(file.path.clone(), error).to_string());
            }
            content => self.settings_content = content.unwrap_or_default(),
        }
        file.error.is_none()
    }

    fn parse_settings(&self) -> SettingsFile {
        SettingsFile::parse(&self.settings_content, &self.profile.name, &self.library().names())
    }

    /// Why the settings file cannot be read, or its invalid lines.
    fn describe_settings_errors(&self) -> Option<String> {
        let file = self.settings_file.as_ref()?;
        let messages: Vec<_> =
            self.from_file.errors.iter().map(|error| format!("{}, {error}", file.path.display())).collect();
        file.error.clone().or_else(|| (!messages.is_empty()).then(|| messages.join("\n")))
    }
}

fn variable(name: &str) -> Option<String> {
    env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}
