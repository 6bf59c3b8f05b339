//! Where the player's files are.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use padfeel_core::profile::BUNDLED;
use padfeel_core::text::plain_name;

/// The folder of the player's `settings.toml` and `profiles`.
pub fn config_folder() -> Option<PathBuf> {
    let variable = if cfg!(windows) { "APPDATA" } else { "XDG_CONFIG_HOME" };
    let named = env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(named.or_else(|| Some(env::home_dir()?.join(".config")))?.join("padfeel"))
}

/// The profiles that can be asked for by name.
pub struct Library {
    settings_folder: Option<PathBuf>,
    /// The player's own, by name.
    own: Vec<(String, PathBuf)>,
}

impl Library {
    pub fn open(settings_folder: Option<&Path>) -> Self {
        let folders = settings_folder.map(Path::to_owned).into_iter().chain(config_folder());
        let own = folders.flat_map(|folder| {
            let entries = fs::read_dir(folder.join("profiles")).into_iter().flatten().flatten();
            let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
            files.retain(|file| {
                file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) && file.is_file()
            });
            files.sort();
            files.into_iter().filter_map(|file| Some((file.file_stem()?.to_str()?.to_owned(), file)))
        });
        Self { settings_folder: settings_folder.map(Path::to_owned), own: own.collect() }
    }

    /// The bundled ones, and then the player's.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for name in BUNDLED.iter().map(|row| row.0).chain(self.own.iter().map(|own| own.0.as_str())) {
            if !names.iter().any(|known: &String| plain_name(known) == plain_name(name)) {
                names.push(name.to_owned());
            }
        }
        names
    }

    /// The file that `name` stands for, if any. The player's own profiles come before the bundled ones.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        let path = Path::new(name);
        let exact = self.own.iter().find(|own| own.0 == name || own.1.file_name() == Some(name.as_ref()));
        let own = exact.or_else(|| self.own.iter().find(|own| plain_name(&own.0) == plain_name(name)));
        let own = own.map(|own| own.1.clone());
        if path.extension().is_some() || name.contains(path::is_separator) {
            let beside_settings = self.settings_folder.as_ref().map(|folder| folder.join(path));
            let mut places = [Some(path.to_owned()), beside_settings, own].into_iter().flatten();
            return places.find(|place| place.exists()).or(Some(path.to_owned()));
        }
        let is_bundled = BUNDLED.iter().any(|row| row.0 == plain_name(name));
        own.or_else(|| (!is_bundled && path.is_file()).then(|| path.to_owned()))
    }
}
