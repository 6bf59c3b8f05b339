//! Playing the demo's mix, and keeping time by it.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "none.rs")]
mod output;

use std::thread;
use std::time::{Duration, Instant};

use output::Output;
use padfeel_haptics::Frame;

pub struct Speakers {
    output: Option<Output>,
    /// When the mix began.
    began: Instant,
}

impl Speakers {
    /// Without a sound output, this only keeps time.
    pub fn start(mix: Vec<Frame>) -> Self {
        let output = Output::start(mix).inspect_err(|error| log::debug!("no sound: {error:#}")).ok();
        Self { output, began: Instant::now() }
    }

    pub fn are_audible(&self) -> bool {
        self.output.is_some()
    }

    /// Returns when the sound at `at_ms` is about to be heard.
    pub fn wait_until(&mut self, at_ms: u32) {
        let at = Duration::from_millis(at_ms.into());
        match self.output.as_mut().map_or(Ok(false), |output| output.feed_until(at)) {
            Ok(true) => {}
            Ok(false) => thread::sleep(at.saturating_sub(self.began.elapsed())),
            Err(error) => {
                log::debug!("the sound has stopped: {error:#}");
                (self.output, self.began) = (None, Instant::now().checked_sub(at).unwrap_or(self.began));
            }
        }
    }
}
