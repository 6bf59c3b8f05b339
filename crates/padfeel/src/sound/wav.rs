//! Uncompressed WAV and RF64.
//!
//! The general decoder stops at 26 channels, where a game has 64 voices or more, and reading through it costs as
//! much as detecting. This reader converts straight from the bytes.

use std::io::{self, Cursor, ErrorKind, Read};

use anyhow::{Result, ensure};

use super::{Decoder, Format, Source, trailer};

/// Small enough to stay in the processor's cache from the read to the detector.
const READ_BYTES: usize = 1 << 16;

const TAG_INTEGER: u16 = 1;
const TAG_FLOAT: u16 = 3;
const TAG_EXTENSIBLE: u16 = 0xFFFE;

#[derive(Clone, Copy, Debug)]
enum Encoding {
    U8,
    I16,
    I24,
    I32,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub format: Format,
    pub data_offset: u64,
    data_bytes: Option<u64>,
    encoding: Encoding,
    frame_bytes: usize,
    /// Whether 24-bit samples lie in 32-bit words, at an end that the header does not give.
    is_padded: bool,
}

impl Header {
    /// Reads a file's first bytes, unless they are anything but uncompressed WAV.
    pub fn parse(head: &[u8]) -> Option<Self> {
        if !matches!(&field(head, 0)?, b"RIFF" | b"RF64") || &field(head, 8)? != b"WAVE" {
            return None;
        }
        let (mut fmt, mut long_bytes, mut at) = (None, None, 12);
        loop {
            let bytes = u32::from_le_bytes(field(head, at + 4)?);
            let body = &head[at + 8..];
            match &field(head, at)? {
                b"fmt " => fmt = body.get(..bytes as usize),
                b"ds64" => long_bytes = field(body, 8).map(u64::from_le_bytes).filter(|&bytes| bytes > 0),
                b"data" => return Self::from_fmt(fmt?, at as u64 + 8, long_bytes.or(known_length(bytes))),
                _ => {}
            }
            at += 8 + body.get(..bytes as usize)?.len().next_multiple_of(2);
        }
    }

    fn from_fmt(fmt: &[u8], data_offset: u64, data_bytes: Option<u64>) -> Option<Self> {
        let short = |at| field(fmt, at).map(u16::from_le_bytes);
        let long = |at| field(fmt, at).map(u32::from_le_bytes);
        let (tag, speakers) = match short(0)? {
            TAG_EXTENSIBLE => (short(24)?, long(20)?),
            tag => (tag, 0),
        };
        let sample_bytes = usize::from(short(14)?.div_ceil(8));
        let encoding = match (tag, sample_bytes) {
            (TAG_INTEGER, 1) => Encoding::U8,
            (TAG_INTEGER, 2) => Encoding::I16,
            (TAG_INTEGER, 3) => Encoding::I24,
            (TAG_INTEGER, 4) => Encoding::I32,
            (TAG_FLOAT, 4) => Encoding::F32,
            (TAG_FLOAT, 8) => Encoding::F64,
            _ => return None,
        };
        let format = Format { sample_rate_hz: long(4)?, channels: short(2)?.into(), speakers };
        let is_padded = sample_bytes == 3 && usize::from(short(12)?) == 4 * format.channels;
        Some(Self {
            format,
            data_offset,
            data_bytes,
            encoding,
            frame_bytes: sample_bytes * format.channels,
            is_padded,
        })
    }
}

/// A program that writes to a pipe, or is killed, leaves a placeholder: 0, or about 2 or 4 GiB.
fn known_length(bytes: u32) -> Option<u64> {
    (!matches!(bytes, 0 | 0x7FFF_0000..=0x8000_0000 | 0xFFFF_0000..)).then_some(bytes.into())
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

pub struct Wav {
    header: Header,
    data: io::Take<Source>,
    bytes: Vec<u8>,
    warnings: Vec<String>,
}

impl Wav {
    /// `data` starts at the first sample.
    pub fn new(header: Header, data: Source) -> Result<Self> {
        ensure!(
            !header.is_padded,
            "its 24-bit samples are padded to 32 bits; record it as S24_3LE or S32_LE"
        );
        let bytes = vec![0; READ_BYTES.next_multiple_of(header.frame_bytes.max(1))];
        Ok(Self {
            header,
            data: data.take(header.data_bytes.unwrap_or(u64::MAX)),
            bytes,
            warnings: Vec::new(),
        })
    }

    /// Reads until the buffer holds whole frames or the file ends, and returns their length in bytes.
    fn read_frames(&mut self) -> Result<usize> {
        let mut filled = 0;
        while filled == 0 || filled % self.header.frame_bytes != 0 {
            match self.data.read(&mut self.bytes[filled..]) {
                Ok(0) if self.extend_stale_length()? => {}
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        let partial_bytes = filled % self.header.frame_bytes;
        // A single byte may pad a chunk of odd size.
        if partial_bytes > self.header.frame_bytes % 2 && self.count_missing_frames() == 0 {
            self.warnings.push("is cut short inside its last frame".to_owned());
        }
        Ok(filled - partial_bytes)
    }

    /// At the declared end, removes the limit if samples follow, as after a recorder crashed. Returns whether it did.
    fn extend_stale_length(&mut self) -> Result<bool> {
        if self.data.limit() > 0 {
            return Ok(false);
        }
        let Some(declared_bytes) = self.header.data_bytes.take() else { return Ok(false) };
        let mut source = std::mem::replace(self.data.get_mut(), Box::new(io::empty()));
        let (pad_bytes, mut lookahead) = (declared_bytes as usize % 2, Vec::new());
        source.by_ref().take(trailer::CHUNK_HEADER_BYTES + 1).read_to_end(&mut lookahead)?;
        // Some writers omit the pad byte.
        let header_offset = [pad_bytes, 0].into_iter().find(|&offset| {
            lookahead.get(offset..).is_some_and(|rest| rest.is_empty() || trailer::starts_with_header(rest))
        });
        if let Some(offset) = header_offset {
            self.warnings.extend(trailer::check_trailer(lookahead[offset..].chain(source))?);
            return Ok(false);
        }
        let declared_s = self.to_seconds(declared_bytes / self.header.frame_bytes as u64);
        self.warnings.push(format!(
            "has a header that gives {declared_s:.2} s, but more samples follow; all are analyzed"
        ));
        self.data = (Box::new(Cursor::new(lookahead).chain(source)) as Source).take(u64::MAX);
        Ok(true)
    }

    fn count_missing_frames(&self) -> u64 {
        self.header.data_bytes.map_or(0, |_| self.data.limit().div_ceil(self.header.frame_bytes as u64))
    }

    fn to_seconds(&self, frame_count: u64) -> f64 {
        frame_count as f64 / f64::from(self.header.format.sample_rate_hz)
    }
}

impl Decoder for Wav {
    fn decode(&mut self, samples: &mut Vec<f32>) -> Result<()> {
        const I32_STEP: f32 = 1.0 / (1u32 << 31) as f32;

        let length = self.read_frames()?;
        let bytes = &self.bytes[..length];
        match self.header.encoding {
            Encoding::U8 => convert(bytes, samples, |[byte]| (f32::from(byte) - 128.0) / 128.0),
            Encoding::I16 => convert(bytes, samples, |bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0),
            Encoding::I24 => {
                convert(bytes, samples, |[a, b, c]| i32::from_le_bytes([0, a, b, c]) as f32 * I32_STEP)
            }
            Encoding::I32 => convert(bytes, samples, |bytes| i32::from_le_bytes(bytes) as f32 * I32_STEP),
            Encoding::F32 => convert(bytes, samples, f32::from_le_bytes),
            Encoding::F64 => convert(bytes, samples, |bytes| f64::from_le_bytes(bytes) as f32),
        }
        Ok(())
    }

    fn is_bounded(&self) -> bool {
        !matches!(self.header.encoding, Encoding::F32 | Encoding::F64)
    }

    fn damage(&self) -> Vec<String> {
        let missing_s = self.to_seconds(self.count_missing_frames());
        let truncation =
            (missing_s > 0.0).then(|| format!("is cut short: its last {missing_s:.2} s are missing"));
        self.warnings.iter().cloned().chain(truncation).collect()
    }
}

fn convert<const N: usize>(bytes: &[u8], samples: &mut Vec<f32>, sample: impl Fn([u8; N]) -> f32) {
    samples.clear();
    samples.extend(bytes.as_chunks().0.iter().map(|&bytes| sample(bytes)));
}
