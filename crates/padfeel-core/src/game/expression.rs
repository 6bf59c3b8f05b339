//! Address expressions, such as `u8[[0x87A478] + 0x11] != 0`: their syntax.

use std::str::FromStr;

use serde::Deserialize;

use super::{Number, Value};

const MAX_LENGTH: usize = 1000;
const MAX_NESTING: usize = 16;

/// Why some text is not an expression.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected} {}", if .rest.is_empty() { "at the end".into() } else { format!("at `{}`", .rest) })]
pub struct SyntaxError {
    expected: &'static str,
    rest: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    OrElse,
    If,
    Or,
    And,
    Equal,
    NotEqual,
    AtMost,
    AtLeast,
    Less,
    Greater,
    BitOr,
    BitAnd,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
}

/// Symbol, meaning and how tightly it binds. A symbol comes before those that it starts with.
const OPERATORS: [(&str, Operator, u8); 16] = [
    ("??", Operator::OrElse, 1),
    ("if ", Operator::If, 2),
    ("||", Operator::Or, 3),
    ("&&", Operator::And, 4),
    (">>", Operator::ShiftRight, 8),
    ("==", Operator::Equal, 5),
    ("!=", Operator::NotEqual, 5),
    ("<=", Operator::AtMost, 5),
    (">=", Operator::AtLeast, 5),
    ("<", Operator::Less, 5),
    (">", Operator::Greater, 5),
    ("|", Operator::BitOr, 6),
    ("&", Operator::BitAnd, 7),
    ("+", Operator::Add, 9),
    ("-", Operator::Subtract, 9),
    ("*", Operator::Multiply, 10),
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Constant(Value),
    Name(String),
    Number(Number, Box<Node>),
    Pointer(Box<Node>),
    Text(Box<Node>),
    Binary(Operator, Box<[Node; 2]>),
}

/// A formula over a game's memory.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Expression {
    pub(super) source: String,
    pub(super) root: Node,
}

impl FromStr for Expression {
    type Err = SyntaxError;

    fn from_str(source: &str) -> Result<Self, SyntaxError> {
        let mut parser = Parser { rest: source.trim(), nesting: 0 };
        if source.len() > MAX_LENGTH {
            return Err(parser.expected("at most 1000 characters"));
        }
        let root = parser.binary(0)?;
        if !parser.rest.is_empty() {
            return Err(parser.expected("an operator such as `+`, `==` or `&&`"));
        }
        Ok(Self { source: source.trim().into(), root })
    }
}

impl TryFrom<String> for Expression {
    type Error = SyntaxError;

    fn try_from(source: String) -> Result<Self, SyntaxError> {
        source.parse()
    }
}

/// `label = expression`: one value of a watch.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Labelled {
    pub(super) label: String,
    pub(super) value: Expression,
}

impl TryFrom<String> for Labelled {
    type Error = SyntaxError;

    fn try_from(source: String) -> Result<Self, SyntaxError> {
        let mut parser = Parser { rest: source.trim(), nesting: 0 };
        let label = parser.word();
        if label.is_empty() || !parser.eat("=") {
            return Err(parser.expected("a label and `=`, as in `ammo = u16[0x1000]`"));
        }
        Ok(Self { label: label.into(), value: parser.rest.parse()? })
    }
}

/// `type[address] = expression`: one write.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Assignment {
    pub(super) number: Number,
    pub(super) address: Expression,
    pub(super) value: Expression,
}

impl TryFrom<String> for Assignment {
    type Error = SyntaxError;

    fn try_from(source: String) -> Result<Self, SyntaxError> {
        let malformed = || Parser { rest: &source, nesting: 0 }.expected("a write such as `u16[0x1000] = 2`");
        let (place, value) = source.split_once('=').ok_or_else(malformed)?;
        let place: Expression = place.parse()?;
        let Node::Number(number, address) = place.root else { return Err(malformed()) };
        Ok(Self {
            number,
            address: Expression { source: place.source, root: *address },
            value: value.parse()?,
        })
    }
}

struct Parser<'a> {
    /// Never starts with a space.
    rest: &'a str,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn binary(&mut self, looser: u8) -> Result<Node, SyntaxError> {
        let mut left = self.operand()?;
        while let Some(&(symbol, operator, binding)) =
            OPERATORS.iter().find(|row| self.rest.starts_with(row.0))
            && binding > looser
        {
            self.eat(symbol);
            left = Node::Binary(operator, Box::new([left, self.binary(binding)?]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Node, SyntaxError> {
        self.nesting += 1;
        let operand =
            if self.nesting > MAX_NESTING { Err(self.expected("less nesting")) } else { self.bare_operand() };
        self.nesting -= 1;
        operand
    }

    fn bare_operand(&mut self) -> Result<Node, SyntaxError> {
        for (symbol, operator) in [("-", Operator::Subtract), ("!", Operator::Equal)] {
            if self.eat(symbol) {
                return Ok(Node::Binary(
                    operator,
                    Box::new([Node::Constant(Value::Int(0)), self.operand()?]),
                ));
            }
        }
        if self.eat("(") {
            return self.closed_by(")", "`)`").map(|inner| *inner);
        }
        if self.eat("[") {
            return self.closed_by("]", "`]`").map(Node::Pointer);
        }
        if let Some(quote) = self.rest.chars().next().filter(|first| ['"', '\''].contains(first)) {
            let (text, rest) =
                self.rest[1..].split_once(quote).ok_or_else(|| self.expected("a closing quote"))?;
            self.rest = rest.trim_start();
            return Ok(Node::Constant(Value::Text(text.into())));
        }
        let start = Self { ..*self };
        let word = self.word().to_ascii_lowercase();
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            let number = constant(&word.replace('_', ""));
            return number
                .map(Node::Constant)
                .ok_or_else(|| start.expected("a number; hexadecimal starts with `0x`"));
        }
        if word.is_empty() {
            return Err(self.expected("a number, a name or a read such as `u8[0x1000]`"));
        }
        if !self.eat("[") {
            return Ok(Node::Name(word));
        }
        let address = self.closed_by("]", "`]`")?;
        match word.parse() {
            Ok(number) => Ok(Node::Number(number, address)),
            Err(_) if word == "text" => Ok(Node::Text(address)),
            Err(_) => Err(start.expected("one of u8, i8, u16, i16, u32, i32, i64, f32, f64 or text")),
        }
    }

    fn closed_by(&mut self, bracket: &str, expected: &'static str) -> Result<Box<Node>, SyntaxError> {
        let inner = self.binary(0)?;
        if self.eat(bracket) { Ok(Box::new(inner)) } else { Err(self.expected(expected)) }
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest.strip_prefix(symbol).inspect(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn word(&mut self) -> &'a str {
        let rest = self
            .rest
            .trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || "_.".contains(letter));
        let word = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest.trim_start();
        word
    }

    fn expected(&self, expected: &'static str) -> SyntaxError {
        SyntaxError { expected, rest: self.rest.chars().take(24).collect() }
    }
}

fn constant(word: &str) -> Option<Value> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| Value::Int(bits as i64)),
        None if word.contains('.') => word.parse().ok().map(Value::Float),
        // Debuggers print addresses in hexadecimal with leading zeros; reading those as decimal would be wrong.
        None if word.len() > 1 && word.starts_with('0') => None,
        None => word.parse().ok().map(Value::Int),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_says_what_belongs_there() {
        for (source, message) in [
            ("u8[718FC9]", "expected a number; hexadecimal starts with `0x` at `718FC9]`"),
            ("u8[00718000]", "expected a number; hexadecimal starts with `0x` at `00718000]`"),
            ("u8[0x10", "expected `]` at the end"),
            ("byte[1]", "expected one of u8, i8, u16, i16, u32, i32, i64, f32, f64 or text at `byte[1]`"),
            ("u8[1] = 2", "expected an operator such as `+`, `==` or `&&` at `= 2`"),
        ] {
            assert_eq!(source.parse::<Expression>().unwrap_err().to_string(), message);
        }
    }

    #[test]
    fn only_a_typed_read_can_be_written_to() {
        assert!(Assignment::try_from("u8[[4] + 1] = u8[2] == 3".to_owned()).is_ok());
        for source in ["u8[1] + 1 = 2", "[1] = 2", "text[1] = 'a'", "u8[1]"] {
            assert!(Assignment::try_from(source.to_owned()).is_err(), "{source}");
        }
    }

    #[test]
    fn endless_nesting_is_refused() {
        assert!("(".repeat(900).parse::<Expression>().unwrap_err().to_string().contains("less nesting"));
    }
}
