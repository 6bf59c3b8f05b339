//! The values in a game's memory.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::memory::{BadAddress, Memory};

/// What an expression comes to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Value {
    Int(i64),
    Float(f64),
    Text(String),
}

impl Value {
    /// The value as a whole number, rounded; text counts as its length.
    pub fn as_int(&self) -> i64 {
        match self {
            Self::Int(number) => *number,
            Self::Float(number) => number.round() as i64,
            Self::Text(text) => text.len() as i64,
        }
    }

    /// The value as a real number.
    pub fn as_float(&self) -> f64 {
        if let Self::Float(number) = self { *number } else { self.as_int() as f64 }
    }

    /// Whether it is anything but zero or empty.
    pub fn is_true(&self) -> bool {
        self.as_float() != 0.0
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Int(flag.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(number) => write!(out, "{number}"),
            Self::Float(number) => write!(out, "{number:.3}"),
            // Quoted and escaped: a game's bytes must not steer the terminal.
            Self::Text(text) => write!(out, "{text:?}"),
        }
    }
}

/// How a number is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Number {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    I64,
    F32,
    F64,
}

impl Number {
    /// Its size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    /// The number in [`Self::size`] little-endian bytes.
    pub fn decode(self, bytes: &[u8]) -> Value {
        self.value_of(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    /// Reads one at `address`.
    pub fn read(self, memory: &dyn Memory, address: u64) -> Result<Value, BadAddress> {
        memory.read_uint(address, self.size()).map(|bits| self.value_of(bits))
    }

    /// Stores `value` at `address`, cut to size.
    pub fn write(self, memory: &mut dyn Memory, address: u64, value: &Value) -> Result<(), BadAddress> {
        let bits = match self {
            Self::F32 => (value.as_float() as f32).to_bits().into(),
            Self::F64 => value.as_float().to_bits(),
            _ => value.as_int() as u64,
        };
        memory.write(address, &bits.to_le_bytes()[..self.size()])
    }

    fn value_of(self, bits: u64) -> Value {
        match self {
            Self::U8 | Self::U16 | Self::U32 | Self::I64 => Value::Int(bits as i64),
            Self::I8 => Value::Int((bits as i8).into()),
            Self::I16 => Value::Int((bits as i16).into()),
            Self::I32 => Value::Int((bits as i32).into()),
            Self::F32 => Value::Float(f32::from_bits(bits as u32).into()),
            Self::F64 => Value::Float(f64::from_bits(bits)),
        }
    }
}
