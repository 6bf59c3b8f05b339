//! Tells an audio file from a container that embeds audio.
//!
//! Symphonia searches any input for a stream's signature, so it would decode a video's packet headers as damage.

/// An MP3 that was cut from a stream has at most one partial frame before its first whole one.
const MAX_MP3_FRAME_BYTES: usize = 1441;
/// More adjacent frames than a container puts between two of its own headers.
const MIN_ADJACENT_FRAMES: usize = 40;

/// If `head` is the start of a WAV, FLAC, Ogg or MP3 file, returns the number of undecodable bytes before its audio.
pub fn find_audio_stream(head: &[u8]) -> Option<usize> {
    let Some(stream) = skip_id3_tags(head) else { return Some(0) };
    let is_wav = stream.starts_with(b"RIFF") && stream.get(8..).is_some_and(|rest| rest.starts_with(b"WAVE"));
    if is_wav || stream.starts_with(b"fLaC") || stream.starts_with(b"OggS") {
        return Some(0);
    }
    // MP4 and CAF files without video have adjacent frames too.
    if stream.get(4..8) == Some(b"ftyp") || stream.starts_with(b"caff") {
        return None;
    }
    let stream = &stream[stream.iter().take_while(|&&byte| byte == 0).count()..];
    if get_mp3_frame_length(stream).is_some() {
        return Some(0);
    }
    (1..stream.len().min(MAX_MP3_FRAME_BYTES)).find(|&offset| {
        let mut frames = &stream[offset..];
        (0..MIN_ADJACENT_FRAMES)
            .all(|_| get_mp3_frame_length(frames).and_then(|length| frames.split_off(..length)).is_some())
    })
}

/// Returns `None` if the tags, which may hold a picture, leave too little of `head` to identify.
fn skip_id3_tags(mut head: &[u8]) -> Option<&[u8]> {
    const HEADER_BYTES: usize = 10;
    while head.starts_with(b"ID3") {
        let size = head.get(6..HEADER_BYTES)?.iter().fold(0, |size, &byte| size << 7 | usize::from(byte));
        head = head.get(HEADER_BYTES + size..).filter(|rest| rest.len() >= HEADER_BYTES)?;
    }
    Some(head)
}

/// The length in bytes of the MPEG Layer III frame that `bytes` starts with.
fn get_mp3_frame_length(bytes: &[u8]) -> Option<usize> {
    const MPEG1_KBPS: [usize; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
    const MPEG2_KBPS: [usize; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
    let &[0xFF, version, rates] = bytes.first_chunk()? else { return None };
    let (bit_rates, rate_divisor, sample_count) = match version & 0xFE {
        0xFA => (MPEG1_KBPS, 1, 1152),
        0xF2 => (MPEG2_KBPS, 2, 576),
        0xE2 => (MPEG2_KBPS, 4, 576),
        _ => return None,
    };
    let bit_rate = 1000 * bit_rates.get(usize::from(rates >> 4).checked_sub(1)?)?;
    let sample_rate_hz = [44_100, 48_000, 32_000].get(usize::from(rates >> 2 & 3))? / rate_divisor;
    Some(sample_count / 8 * bit_rate / sample_rate_hz + usize::from(rates >> 1 & 1))
}
