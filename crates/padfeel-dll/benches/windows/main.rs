//! The DLLs beside Wine's own: `cargo xtask bench windows`.

mod dinput;
mod dsound;
#[expect(unused, reason = "the tests use the rest")]
#[path = "../../tests/windows/rig/mod.rs"]
mod rig;

fn main() {
    for width in rig::widths() {
        dinput::run(width);
        dsound::run(width);
    }
}
