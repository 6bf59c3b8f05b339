//! What follows the declared end of a WAV file's samples: metadata, or audio that the header does not count.

use std::io::{self, Read};

pub const CHUNK_HEADER_BYTES: u64 = 8;
/// Room for a picture. Samples seldom pass for a chunk's name and for a size below this as well.
const MAX_METADATA_BYTES: u32 = 16 << 20;

/// Whether `bytes` starts with a chunk header or a tag, and so not with a sample.
pub fn starts_with_header(bytes: &[u8]) -> bool {
    is_tag(bytes) || starts_another_stream(bytes) || get_metadata_size(bytes).is_some()
}

/// Reads `trailer` to its end, and returns a warning if it holds anything but metadata.
pub fn check_trailer(mut trailer: impl Read) -> io::Result<Option<String>> {
    let mut header = Vec::new();
    loop {
        trailer.by_ref().take(CHUNK_HEADER_BYTES - header.len() as u64).read_to_end(&mut header)?;
        if header.is_empty() || is_tag(&header) {
            return Ok(None);
        } else if header[0] == 0 && header.iter().any(|&byte| byte != 0) || header == [0] {
            // The pad byte after a chunk of odd size.
            header.remove(0);
        } else if let Some(size) = get_metadata_size(&header) {
            io::copy(&mut trailer.by_ref().take(size.into()), &mut io::sink())?;
            header.clear();
        } else {
            let byte_count = header.len() as u64 + io::copy(&mut trailer, &mut io::sink())?;
            return Ok(Some(format!(
                "has {byte_count} bytes after the end that its header gives, which are not analyzed"
            )));
        }
    }
}

/// Whether `bytes` starts with an ID3 or APE tag.
pub fn is_tag(bytes: &[u8]) -> bool {
    [&b"TAG"[..], b"ID3\x02", b"ID3\x03", b"ID3\x04", b"APETAGEX"]
        .iter()
        .any(|signature| bytes.starts_with(signature))
}

fn starts_another_stream(bytes: &[u8]) -> bool {
    [b"RIFF", b"RF64", b"data"].iter().any(|id| bytes.starts_with(*id))
}

fn get_metadata_size(bytes: &[u8]) -> Option<u32> {
    let (id, rest) = bytes.split_first_chunk::<4>()?;
    let is_name = id.iter().all(|byte| byte.is_ascii_alphanumeric() || b" _".contains(byte));
    Some(u32::from_le_bytes(*rest.first_chunk()?))
        .filter(|&size| is_name && size <= MAX_METADATA_BYTES && !starts_another_stream(bytes))
}
