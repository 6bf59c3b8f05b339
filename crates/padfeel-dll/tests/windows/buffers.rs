//! DirectSound buffers: their channels, and their use by padfeel's thread. No test here depends on timing.

use std::fs;

use crate::rig::{Game, widths};

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn directsound_may_call_a_hooked_method_under_its_own_lock_while_a_cursor_is_polled() {
    for width in widths() {
        Game::new(width, "sound/threads").run(&["calls_under_lock"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_buffer_is_not_freed_while_its_cursor_is_polled() {
    for width in widths() {
        Game::new(width, "sound/threads").run(&["last_release"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_surround_buffer_is_downmixed_by_its_channel_mask() {
    const HEADER_BYTES: usize = 44;
    for width in widths() {
        let game = Game::new(width, "sound/surround").env("PADFEEL_AUDIO_CAPTURE_WAV", "mix.wav");
        let read_audible_frames = || {
            let bytes = fs::read(game.dir().join("mix.wav")).unwrap_or_default();
            let frames = bytes.get(HEADER_BYTES..).unwrap_or_default().as_chunks::<4>().0;
            frames.iter().copied().filter(|frame| *frame != [0; 4]).collect::<Vec<_>>()
        };
        let running = game.spawn(&[]);
        running.wait_until(|_| read_audible_frames().len() > 1000);
        fs::write(game.dir().join("quit"), "").unwrap();
        running.finish();
        let off_centre = read_audible_frames().into_iter().find(|frame| frame[..2] != frame[2..]);
        assert_eq!(off_centre, None, "the centre channel must be equal in left and right");
    }
}
