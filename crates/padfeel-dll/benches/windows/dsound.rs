//! DirectSound: what shadowing adds to a write, and where pulses fall against the play cursor.

use crate::rig::{Game, Run, Width, compile};

/// From one of SDL's small chunks to the whole of one of Halo's rings.
const WRITE_BYTES: [&str; 3] = ["256", "4096", "132300"];

pub fn run(width: Width) {
    let ours = Game::new(width, "sound/locks").run(&WRITE_BYTES);
    let wines = Game::without_padfeel(&compile(width, "sound/locks", &[])).run(&WRITE_BYTES);
    println!("\n| DirectSound, {}, ns a call | padfeel | Wine's dsound | `memcpy` | Result |", width.name());
    println!("|---|---|---|---|---|");
    for (index, bytes) in WRITE_BYTES.iter().enumerate() {
        let [ours, wines, copy] = [(&ours, "pair"), (&wines, "pair"), (&ours, "copy")]
            .map(|(run, label)| run.numbers(label)[index]);
        let added = ours - wines - copy;
        println!(
            "| `Lock` and `Unlock`, {bytes} bytes | {ours:.0} | {wines:.0} | {copy:.0} | adds {added:.0} and the copy |"
        );
    }

    println!("\n| Rumble write against the play position, {} | Median | p95 |\n|---|---|---|", width.name());
    time_pulses("shots among 33 voices", Game::with_rumble(width, "halo").run(&["21.5"]));
    time_pulses("blasts in the game's own mix", Game::with_rumble(width, "quake").run(&["46"]));
}

fn time_pulses(sounds: &str, run: Run) {
    let mut misses = run.misses_ms();
    misses.sort_by(f64::total_cmp);
    let median = misses[misses.len() / 2];
    misses.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    let (p95, count, lead_ms) = (misses[misses.len() * 95 / 100].abs(), misses.len(), &run.report["lead_ms"]);
    println!("| {count} {sounds}, off the {lead_ms} ms lead | {median:+.1} ms | {p95:.1} ms |");
}
