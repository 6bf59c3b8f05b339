//! Applies changed settings to a running session.

use std::path::PathBuf;
use std::sync::atomic::Ordering::SeqCst;

use padfeel_core::Settings;

use super::config::Config;
use super::handle::{Handle, lock};

pub(super) type SettingsObserver = Box<dyn FnMut(&Config) + Send>;

impl Handle {
    /// Changes one setting for this session, from text as a person would type it. After an error nothing has changed.
    /// It is an error to change a setting that [requires a restart](padfeel_core::settings::Setting::requires_restart),
    /// to name a `profile` that cannot be loaded, or an `opentrack_port` that cannot be bound.
    pub fn set_setting(&self, key: &str, text: &str) -> Result<(), String> {
        let mut config = lock(&self.0.config);
        let mut changed = config.clone();
        changed.set(key, text)?;
        if key == "opentrack_port" {
            self.bind_opentrack_port(&changed.settings())?;
        }
        *config = changed;
        self.apply_config(&mut config);
        Ok(())
    }

    /// Undoes [`set_setting`](Self::set_setting).
    pub fn unset_setting(&self, key: &str) {
        let mut config = lock(&self.0.config);
        config.unset(key);
        self.apply_config(&mut config);
    }

    /// The player's settings file, which need not exist. Edits to it apply within a second.
    pub fn settings_file(&self) -> Option<PathBuf> {
        lock(&self.0.config).settings_file().map(PathBuf::from)
    }

    /// Calls `observer` now, and after each change to the settings or the profile. It may not call the session.
    pub fn add_settings_observer(&self, mut observer: impl FnMut(&Config) + Send + 'static) {
        let config = lock(&self.0.config);
        observer(&config);
        lock(&self.0.settings_observers).push(Box::new(observer));
    }

    pub(super) fn apply_config(&self, config: &mut Config) {
        self.0.drives_by_keys.store(config.drives_by_keys(), SeqCst);
        let (previous, current) = self.with_engine(|engine, now| {
            let previous = engine.settings().clone();
            config.apply_to(engine, now);
            (previous, engine.settings().clone())
        });
        if (previous.coils, &previous.coil_output) != (current.coils, &current.coil_output) {
            self.0.is_actuator_stale.store(true, SeqCst);
        }
        self.wake();
        lock(&self.0.settings_observers).iter_mut().for_each(|observer| observer(config));
        if previous.opentrack_port != current.opentrack_port {
            self.bind_opentrack_port_or_warn(&current);
        }
    }

    pub(super) fn bind_opentrack_port_or_warn(&self, settings: &Settings) {
        if let Err(message) = self.bind_opentrack_port(settings) {
            log::warn!("{message}");
        }
    }

    fn bind_opentrack_port(&self, settings: &Settings) -> Result<(), String> {
        let port = settings.opentrack_port as u16;
        lock(&self.0.pose_receiver).bind_port(self, port).map_err(|error| {
            format!("cannot bind `opentrack_port` {port}; close what uses it, or choose another: {error}")
        })
    }
}
