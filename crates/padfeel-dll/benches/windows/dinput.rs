//! DirectInput reads, with the pad at rest and no menu flags or scripts to run.

use crate::rig::{Game, Width};

pub fn run(width: Width) {
    let game = Game::new(width, "dinput/speed");
    let run = game.env("PADFEEL_PROBE_INPUT_FILE", "pad.json").env("PADFEEL_PROFILE", "halo").run(&[]);
    let ns = |name: &str| -> f64 {
        let line = run.stdout.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        line.and_then(|time| time.parse().ok()).unwrap_or_else(|| panic!("no time for {name}\n{run}"))
    };

    println!(
        "\n| DirectInput, {}, ns a call | padfeel | Wine's dinput8 | Result |\n|---|---|---|---|",
        width.name()
    );
    for (method, read) in [("GetDeviceState", "state"), ("GetDeviceData", "data")] {
        let (ours, wines) = (ns(&format!("pad_{read}")), ns(&format!("wine_mouse_{read}")));
        println!(
            "| Virtual gamepad's `{method}`, beside Wine's mouse | {ours} | {wines} | {:.1}x |",
            wines / ours
        );
    }
    for device in ["keyboard", "mouse"] {
        let (ours, wines) = (ns(&format!("{device}_state")), ns(&format!("wine_{device}_state")));
        println!(
            "| `GetDeviceState` of the {device}, pad merged in | {ours} | {wines} | adds {} |",
            ours - wines
        );
    }
}
