//! Every interleaving of the lock-free pieces, by loom. Their own source files are compiled here against
//! loom's atomics, which `crate::sync` names.

#[path = "../../src/exchange/mailbox.rs"]
mod mailbox;
#[path = "../../src/mixer/published.rs"]
mod published;
#[path = "../../src/mixer/transport.rs"]
mod transport;

use loom::sync::Arc;
use loom::thread::spawn;

use crate::pad::{BLAST, SHOT, WEAK, ms};
use mailbox::Mailbox;
use published::{Published, UNREAD};
use transport::{Listing, Transport};

/// Shares `value` with a second thread that runs `work`.
fn race<T: Send + Sync + 'static, R: 'static>(
    value: T,
    work: fn(&T) -> R,
) -> (Arc<T>, loom::thread::JoinHandle<R>) {
    let value = Arc::new(value);
    let shared = Arc::clone(&value);
    (value, spawn(move || work(&shared)))
}

#[test]
fn the_strongest_pulse_is_taken_exactly_once() {
    loom::model(|| {
        let (mailbox, blaster) = race(Mailbox::default(), |mailbox| mailbox.post(ms(0), BLAST));
        let shared = Arc::clone(&mailbox);
        let shooter = spawn(move || [SHOT, WEAK].map(|pulse| shared.post(ms(0), pulse)));
        let early = mailbox.take(ms(0));
        blaster.join().unwrap();
        shooter.join().unwrap();
        let taken: Vec<_> = early.into_iter().chain(mailbox.take(ms(0))).map(|heard| heard.pulse).collect();
        assert!(taken.iter().all(|pulse| [BLAST, SHOT, WEAK].contains(pulse)));
        assert_eq!(taken.iter().filter(|&&pulse| pulse == BLAST).count(), 1);
    });
}

#[test]
fn parameters_are_never_read_half_written_and_the_newest_arrive() {
    loom::model(|| {
        let (published, writer) =
            race(Published::new([0u32; 2]), |published| [1, 2].map(|value| published.write([value; 2])));
        let mut seen = UNREAD;
        let early = published.read_newer(&mut seen);
        assert!(early.is_none_or(|[first, second]| first == second));
        writer.join().unwrap();
        assert_eq!(published.read_newer(&mut seen).or(early), Some([2; 2]));
    });
}

fn playing(looping: bool) -> Transport {
    let transport = Transport::default();
    assert_eq!(transport.play(looping, true), Some(Listing::Needed));
    transport
}

#[test]
fn a_voice_restarted_as_its_sound_ends_plays_and_is_listed_exactly_once() {
    loom::model(|| {
        let (transport, game) = race(playing(false), |transport| {
            transport.stop();
            transport.play(true, true)
        });
        let state = transport.begin_block();
        let ends = state.playing() && !state.looping();
        if ends {
            transport.end_block(state, None);
        }
        let unlisted = (ends || !state.playing()) && transport.unlist();
        assert_eq!(game.join().unwrap() == Some(Listing::Needed), unlisted);
        let next = transport.begin_block();
        assert!(next.playing() && (state.looping() || next.started()));
    });
}

#[test]
fn a_seek_is_never_lost_under_the_audio_threads_own_position() {
    loom::model(|| {
        let (transport, game) = race(playing(true), |transport| transport.seek(1000));
        let state = transport.begin_block();
        transport.end_block(state, Some(state.frame() + 10));
        game.join().unwrap();
        let next = transport.begin_block();
        assert_eq!(
            (next.frame(), next.sought()),
            if state.frame() == 1000 { (1010, false) } else { (1000, true) }
        );
    });
}

#[test]
fn a_stop_is_never_undone_by_the_block_under_way() {
    loom::model(|| {
        let (transport, game) = race(playing(true), Transport::stop);
        transport.end_block(transport.begin_block(), Some(10));
        game.join().unwrap();
        assert!(!transport.state().playing());
    });
}
