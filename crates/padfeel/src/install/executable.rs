//! Tells a 32-bit Windows program from a 64-bit one, by its PE header.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use padfeel_host::read_start;

/// Linkers put the header within the first kilobyte; some protectors move it further.
const MAX_HEADER_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Width {
    #[strum(to_string = "32-bit")]
    X86,
    #[strum(to_string = "64-bit")]
    X64,
}

impl Width {
    pub fn of_game(path: &Path) -> Result<Self> {
        let bytes =
            read_start(path, MAX_HEADER_BYTES).with_context(|| format!("cannot read {}", path.display()))?;
        match parse(&bytes) {
            Ok(Header { width, is_dll: false }) => Ok(width),
            Ok(_) => Err(anyhow!("{} is a DLL; name the game's .exe", path.display())),
            Err(what) => Err(anyhow!("{} is {what}", path.display())),
        }
    }

    pub(super) fn of_dll(bytes: &[u8]) -> Option<Self> {
        parse(bytes).ok().filter(|header| header.is_dll).map(|header| header.width)
    }

    pub(super) fn folder_name(self) -> &'static str {
        match self {
            Self::X86 => "windows-x86",
            Self::X64 => "windows-x64",
        }
    }
}

#[derive(Debug, PartialEq)]
struct Header {
    width: Width,
    is_dll: bool,
}

/// The error says what the file is instead.
fn parse(bytes: &[u8]) -> Result<Header, &'static str> {
    const HEADER_POINTER: usize = 0x3c;
    const DLL: u16 = 0x2000;
    if bytes.starts_with(b"\x7fELF") || bytes.starts_with(b"#!") {
        return Err("a Linux program, which needs no DLLs: start it with `padfeel run`");
    } else if !bytes.starts_with(b"MZ") {
        return Err("not a Windows program; name the game's .exe");
    }
    let pointer =
        bytes.get(HEADER_POINTER..).and_then(<[u8]>::first_chunk).map(|&word| u32::from_le_bytes(word));
    let header = pointer.and_then(|pointer| bytes.get(pointer as usize..)?.first_chunk::<24>());
    let header = header.filter(|header| header.starts_with(b"PE\0\0"));
    let header = header.ok_or("a DOS or 16-bit program, or a damaged one")?;
    let field = |at: usize| u16::from_le_bytes([header[at], header[at + 1]]);
    let width = match field(4) {
        0x014c => Width::X86,
        0x8664 => Width::X64,
        _ => return Err("built for a processor other than x86 and x64"),
    };
    Ok(Header { width, is_dll: field(22) & DLL != 0 })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::tests::image;
    use super::*;

    #[test]
    fn other_kinds_of_file_are_named() {
        let mut arm = image(Width::X64, false, "");
        arm[0x45] = 0xaa;
        for (bytes, word) in
            [(&b"\x7fELF"[..], "padfeel run"), (b"", "not a Windows"), (b"MZ", "DOS"), (&arm, "processor")]
        {
            assert!(parse(bytes).unwrap_err().contains(word), "{word}");
        }
    }

    proptest! {
        #[test]
        fn a_damaged_header_is_refused_or_read_as_its_bytes_say(
            edits in prop::collection::vec((0..0x58usize, any::<u8>()), 0..4),
            length in 0..0x60usize,
        ) {
            let mut bytes = image(Width::X86, false, "trailing");
            edits.iter().for_each(|&(at, byte)| bytes[at] = byte);
            bytes.truncate(length.max(edits.len() * 0x30));
            if let Ok(header) = parse(&bytes) {
                prop_assert!(bytes.len() >= 0x58 && bytes[0x40..].starts_with(b"PE\0\0"));
                prop_assert_eq!(header, Header { width: Width::X86, is_dll: bytes[0x57] & 0x20 != 0 });
            }
        }

        #[test]
        fn no_bytes_after_the_mark_cause_a_panic(rest in prop::collection::vec(any::<u8>(), 0..300)) {
            prop_assert!(parse(&[b"MZ", &rest[..]].concat()).is_err());
        }
    }
}
