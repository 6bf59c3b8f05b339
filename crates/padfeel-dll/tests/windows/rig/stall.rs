//! The only retry that a test may make: after a scheduling stall that its game measured.

use std::io::{self, Write};
use std::thread;

use super::Run;

const MAX_RETRIES: u32 = 5;

/// A failed check, and the longest scheduling stall in the runs that it checked.
pub struct Failure {
    pub message: String,
    pub stall_ms: f64,
}

impl Run {
    /// The longest gap in the client's 1 ms heartbeat, from when its sound could begin until its exit.
    pub fn get_stall_ms(&self) -> f64 {
        let [stall_ms] = self.numbers("stall_ms")[..] else { panic!("expected one `stall_ms` line\n{self}") };
        stall_ms
    }
}

/// Returns the value of `attempt`. A failure is final unless its stall exceeds `tolerated_stall_ms`.
pub fn retry_after_stall<T>(tolerated_stall_ms: f64, mut attempt: impl FnMut() -> Result<T, Failure>) -> T {
    let mut retry_count = 0;
    loop {
        let Failure { message, stall_ms } = match attempt() {
            Ok(value) => return value,
            Err(failure) => failure,
        };
        assert!(
            stall_ms > tolerated_stall_ms && retry_count < MAX_RETRIES,
            "failed with a longest stall of {stall_ms} ms, after {retry_count} retries: {message}"
        );
        retry_count += 1;
        let test = thread::current().name().unwrap_or_default().to_owned();
        #[expect(clippy::explicit_write, reason = "the harness hides `eprintln!` when the test passes")]
        writeln!(io::stderr(), "{test}: retry {retry_count}, after a scheduling stall of {stall_ms} ms")
            .unwrap();
        eprintln!("{message}");
    }
}
