use proptest::prelude::*;

use super::*;

const EPOCH_MS: u64 = 1_800_000_000_000;

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn command(sequence: u64, rest: &str) -> String {
    format!(r#"{{"sequence": {sequence}, "issued_at_ms": {EPOCH_MS}, {rest}}}"#)
}

fn read(mailbox: &mut Mailbox, at_ms: u64, text: &str) -> Result<(), Rejection> {
    mailbox.read(ms(at_ms), EPOCH_MS + at_ms, Some(text.as_bytes()))
}

#[test]
fn a_command_sets_every_control() {
    let mut mailbox = Mailbox::default();
    let rest = r#""buttons": ["A", "MENU", "LTRIGGER"], "sticks": {"lx": -1, "ry": 0.5}, "triggers": {"rt": 0.6},
                  "dpad": ["up", "right"], "snapshot": true"#;
    read(&mut mailbox, 0, &command(1, rest)).unwrap();
    let pad = mailbox.pad(ms(0));
    assert_eq!(pad.axes(), [-1.0, 0.0, 0.0, 0.5, 1.0, 0.6]);
    assert_eq!(pad.buttons.0, 1 | 1 << 6 | 1 << 7 | 1 << 10 | 1 << 13 | 1 << 16);
    assert!(mailbox.take_snapshot_request() && !mailbox.take_snapshot_request());
}

#[test]
fn a_lease_runs_from_its_issue_and_rereading_never_renews_it() {
    let mut mailbox = Mailbox::default();
    let text = command(1, r#""buttons": ["A"]"#);
    read(&mut mailbox, 100, &text).unwrap();
    read(&mut mailbox, 499, &text).unwrap();
    assert!(mailbox.pad(ms(499)).buttons.contains(Button::A));
    assert_eq!(mailbox.pad(ms(500)), Snapshot::default());
}

#[test]
fn an_expired_command_still_uses_up_its_sequence() {
    let mut mailbox = Mailbox::default();
    assert_eq!(read(&mut mailbox, 20, &command(5, r#""timeout_ms": 20"#)), Err(Rejection::OutOfTime(20)));
    assert_eq!(read(&mut mailbox, 20, &command(5, r#""buttons": ["A"]"#)), Err(Rejection::OldSequence(5)));
}

#[test]
fn a_writer_s_clock_may_be_a_quarter_second_ahead() {
    let text = command(1, r#""buttons": ["A"]"#);
    assert_eq!(Mailbox::default().read(ms(0), EPOCH_MS - 250, Some(text.as_bytes())), Ok(()));
    assert_eq!(
        Mailbox::default().read(ms(0), EPOCH_MS - 251, Some(text.as_bytes())),
        Err(Rejection::OutOfTime(-251))
    );
}

#[test]
fn anything_wrong_puts_the_pad_at_rest() {
    let wrong = [
        r#""colour": 1"#,
        r#""sticks": {"lx": 1.5}"#,
        r#""sticks": {"lz": 1}"#,
        r#""triggers": {"rt": true}"#,
        r#""timeout_ms": 2001"#,
        r#""dpad": ["up", "down"]"#,
        r#""buttons": ["Z"]"#,
    ];
    let stale = [command(1, r#""buttons": ["A"]"#), command(2, r#""buttons": ["B"]"#)];
    let broken = [
        String::new(),
        format!("[3, {EPOCH_MS}]"),
        command(3, r#""dpad": []"#) + &" ".repeat(MAX_COMMAND_BYTES),
    ];
    let texts = wrong.map(|rest| command(3, rest)).into_iter().chain(stale).chain(broken);
    for text in texts.map(Some).chain([None]) {
        let mut mailbox = Mailbox::default();
        read(&mut mailbox, 0, &command(2, r#""buttons": ["A"]"#)).unwrap();
        assert!(mailbox.read(ms(1), EPOCH_MS, text.as_deref().map(str::as_bytes)).is_err(), "{text:?}");
        assert_eq!(mailbox.pad(ms(1)), Snapshot::default());
    }
}

#[test]
fn a_command_as_powershell_writes_it_is_obeyed() {
    let text = format!(
        "\u{feff}{{\r\n \"Sequence\": 1.0, \"Issued_At_Ms\": {EPOCH_MS}, \"Buttons\": [\"a\"]\r\n}}\r\n"
    );
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut mailbox = Mailbox::default();
    mailbox.read(ms(0), EPOCH_MS, Some(&utf16)).unwrap();
    assert!(mailbox.pad(ms(0)).buttons.contains(Button::A));
}

proptest! {
    #[test]
    fn a_damaged_command_never_holds_the_pad_beyond_two_seconds(at in 0..130usize, junk in "[-0-9e.,\"\\]\\[{}]{0,4}") {
        let mut text = command(1, r#""timeout_ms": 200, "buttons": ["A"], "sticks": {"lx": 0.5}, "triggers": {"rt": 1}"#);
        let at = at.min(text.len() - 1);
        text.replace_range(at..=at, &junk);
        let mut mailbox = Mailbox::default();
        let accepted = read(&mut mailbox, 0, &text).is_ok();
        prop_assert!(accepted || mailbox.pad(ms(0)) == Snapshot::default());
        prop_assert_eq!(mailbox.pad(ms(2000)), Snapshot::default());
    }
}
