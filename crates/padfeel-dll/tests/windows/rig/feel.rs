//! Games with a pad whose motors they can read: the clients in `clients/sound`.

use std::fs;

use super::{Game, Run, Width, compile};

impl Game {
    /// The client `clients/sound/CLIENT.c`, with padfeel's DLLs and an emulated XInput pad.
    pub fn with_rumble(width: Width, client: &str) -> Self {
        let game = Self::new(width, &format!("sound/{client}"));
        game.add(&compile(width, "sound/xinput", &["-shared", "-Wl,--kill-at"]), "xinput1_4.dll");
        game.env("WINEDLLOVERRIDES", "dinput8,dsound,xinput1_4=n,b;winedbg.exe=")
    }

    /// Whether the last write to that pad left its motors at rest.
    pub fn left_motors_at_rest(&self) -> bool {
        fs::read(self.dir().with_file_name("motors")).unwrap() == [0; 4]
    }
}

impl Run {
    /// The number on each line of output that starts with `label`.
    pub fn numbers(&self, label: &str) -> Vec<f64> {
        self.stdout.lines().filter_map(|line| line.strip_prefix(label)?.trim().parse().ok()).collect()
    }

    /// For each sound, by how much the nearest pulse missed it once the pad's delay has passed. Late is positive.
    ///
    /// This is measured along the play cursor, so a sound card that falls behind the clock does not count.
    pub fn misses_ms(&self) -> Vec<f64> {
        let lead_ms = self.report["lead_ms"].as_f64().unwrap_or_else(|| panic!("{self}"));
        let pulses = self.numbers("pulse");
        let nearest = |sound: &f64| {
            let misses = pulses.iter().map(|pulse| 1e3 * (pulse - sound) + lead_ms);
            misses.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(f64::INFINITY)
        };
        self.numbers("sound").iter().map(nearest).collect()
    }
}
