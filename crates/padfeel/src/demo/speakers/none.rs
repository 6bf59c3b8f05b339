//! Systems on which the demo is silent.

use std::time::Duration;

use anyhow::{Result, bail};
use padfeel_haptics::Frame;

pub enum Output {}

impl Output {
    pub fn start(_mix: Vec<Frame>) -> Result<Self> {
        bail!("the demo plays sound on Linux and Windows only")
    }

    pub fn feed_until(&mut self, _at: Duration) -> Result<bool> {
        match *self {}
    }
}
