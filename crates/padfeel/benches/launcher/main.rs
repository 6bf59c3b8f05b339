//! `padfeel run` as a whole process: how late a pulse is, how late a key is, and what a session costs.
//!
//! This program is also the stand-in game, and the part of the benchmark that runs in the virtual machine.
//! With `PADFEEL_BENCH_SECONDS`, it only plays for that long, up to an hour, on both sound servers at once, to look for
//! drift.

#[cfg(target_os = "linux")]
mod cost;
#[cfg(target_os = "linux")]
mod keys;
#[cfg(target_os = "linux")]
#[path = "../../tests/launch/mod.rs"]
mod launch;
#[cfg(target_os = "linux")]
mod rumble;
#[cfg(target_os = "linux")]
#[path = "../../tests/vm/xbox.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod xbox;

#[cfg(not(target_os = "linux"))]
fn main() {}

#[cfg(target_os = "linux")]
fn main() {
    let part = std::env::args().nth(1).filter(|argument| argument != "--bench");
    match part.as_deref() {
        Some("game") => return rumble::play_the_game(std::env::args().nth(2).unwrap().parse().unwrap()),
        Some("in-vm") => return keys::measure_in_vm(),
        _ => println!("| `padfeel run` | padfeel | Beside it |\n|---|---|---|"),
    }
    if let Ok(seconds) = std::env::var("PADFEEL_BENCH_SECONDS") {
        return rumble::measure_drift(seconds.parse().expect("PADFEEL_BENCH_SECONDS is a whole number"));
    }
    let parts: [(&str, fn()); 3] =
        [("rumble", rumble::measure), ("cost", cost::measure), ("keys", keys::measure)];
    for (_, measure) in parts.into_iter().filter(|(name, _)| part.as_deref().is_none_or(|part| part == *name))
    {
        measure();
    }
}

#[cfg(target_os = "linux")]
fn percentile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(((sorted.len() as f64 - 1.0) * share).round() as usize).copied().unwrap_or(f64::NAN)
}

#[cfg(target_os = "linux")]
fn summary(delays_ms: &[f64]) -> String {
    format!("median {:.2} ms, p99 {:.2} ms", percentile(delays_ms, 0.5), percentile(delays_ms, 0.99))
}
