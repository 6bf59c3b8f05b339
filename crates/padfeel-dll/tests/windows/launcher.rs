//! Windows games under the Linux launcher.

use crate::rig::{Game, compile, sdl2, take_the_screen, widths};

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn an_sdl2_game_starts_its_video_under_the_launcher_on_a_wayland_desktop() {
    let _screen = take_the_screen();
    for width in widths() {
        let game =
            Game::without_padfeel(&compile(width, "sdl_video", &[])).env("WAYLAND_DISPLAY", "wayland-0");
        game.add(&sdl2(width), "SDL2.dll");
        let run = game.spawn_padfeel(&["run", "--profile", "fps", "--", "wine", "game.exe"]).finish();
        assert!(run.stdout.contains("video driver: windows"), "{run}");
        assert_eq!(run.report["key_route"], "XTEST", "{run}");
    }
}
