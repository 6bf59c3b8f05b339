use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

/// The writer of `PADFEEL_PROBE_INPUT_FILE`, which keeps renewing its lease.
pub struct FilePad(Sender<Value>);

impl FilePad {
    pub fn at(path: PathBuf) -> Self {
        let (sender, changes) = mpsc::channel();
        thread::spawn(move || {
            let mut command = json!({});
            for sequence in 1.. {
                match changes.recv_timeout(Duration::from_millis(200)) {
                    Ok(controls) => command = controls,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
                command["sequence"] = json!(sequence);
                command["issued_at_ms"] = json!(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64);
                command["timeout_ms"] = json!(2000);
                let draft = path.with_extension("draft");
                let _folder_is_gone =
                    fs::write(&draft, command.to_string()).and_then(|()| fs::rename(draft, &path));
            }
        });
        Self(sender)
    }

    /// Holds these controls, and no others, until the next call.
    pub fn hold(&self, controls: Value) {
        self.0.send(controls).unwrap();
    }
}
