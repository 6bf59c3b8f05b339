//! Address expressions: their meaning.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::Value;
use super::expression::{Expression, Node, Operator};
use crate::input::Key;
use crate::memory::{BadAddress, Memory};
use crate::pad::Snapshot;

const MAX_TEXT_BYTES: u64 = 255;
/// Names can refer to names, so one expression's work and depth need limits of their own.
const MAX_STEPS: u32 = 2000;
const MAX_DEPTH: u32 = 64;

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Failure {
    /// A pointer was null or an `if` did not hold, which is ordinary while a game loads.
    #[error("no value")]
    Missing,
    /// It read where there is no memory.
    #[error(transparent)]
    BadAddress(#[from] BadAddress),
    /// It uses a name that nothing defines.
    #[error("unknown name `{0}`")]
    UnknownName(String),
    /// It goes on too long.
    #[error("the expression is too involved, or a name refers to itself")]
    TooInvolved,
    /// It and those before it would slow the game.
    #[error("the expressions up to this one are too much work for one frame; remove some")]
    TooMuchWork,
}

/// What padfeel itself knows, for expressions to use beside the game's memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Inputs {
    /// The number of the game's frame.
    pub frame: u64,
    /// The pad, if one is connected.
    pub pad: Option<Snapshot>,
    /// The keys that padfeel holds.
    pub keys: Vec<Key>,
    /// The mouse buttons that padfeel holds; bit 0 is the left.
    pub mouse_buttons: u8,
}

type Read = fn(&Inputs, Snapshot) -> Value;

pub(super) const INPUT_NAMES: [(&str, Read); 10] = [
    ("frame", |inputs, _| Value::Int(inputs.frame as i64)),
    ("mouse_buttons", |inputs, _| Value::Int(inputs.mouse_buttons.into())),
    ("pad_connected", |inputs, _| inputs.pad.is_some().into()),
    ("pad_buttons", |_, pad| Value::Int(pad.buttons.0.into())),
    ("pad_lx", |_, pad| Value::Float(pad.left_stick[0].into())),
    ("pad_ly", |_, pad| Value::Float(pad.left_stick[1].into())),
    ("pad_rx", |_, pad| Value::Float(pad.right_stick[0].into())),
    ("pad_ry", |_, pad| Value::Float(pad.right_stick[1].into())),
    ("pad_lt", |_, pad| Value::Float(pad.left_trigger.into())),
    ("pad_rt", |_, pad| Value::Float(pad.right_trigger.into())),
];

/// Everything that an expression can name.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub names: &'a BTreeMap<String, Expression>,
    pub inputs: &'a Inputs,
    /// Where the executable is loaded.
    pub base: u64,
}

enum Meaning<'a> {
    Value(Value),
    Node(&'a Node),
}

impl<'a> Scope<'a> {
    pub fn evaluate(self, expression: &Expression, memory: &dyn Memory) -> Result<Value, Failure> {
        self.node(&expression.root, memory, &mut 0, 0)
    }

    /// The most steps that evaluating it takes, or what would fail whatever is in memory.
    pub fn check(self, expression: &Expression) -> Result<u32, Failure> {
        let mut steps = 0;
        self.check_node(&expression.root, &mut steps, 0).map(|()| steps)
    }

    fn check_node(self, node: &Node, steps: &mut u32, depth: u32) -> Result<(), Failure> {
        count_step(steps, depth)?;
        let mut check = |node| self.check_node(node, steps, depth + 1);
        match node {
            Node::Constant(_) => Ok(()),
            Node::Name(name) => match self.meaning(name)? {
                Meaning::Value(_) => Ok(()),
                Meaning::Node(node) => check(node),
            },
            Node::Number(_, address) | Node::Pointer(address) | Node::Text(address) => check(address),
            Node::Binary(_, sides) => sides.iter().try_for_each(check),
        }
    }

    fn node(self, node: &Node, memory: &dyn Memory, steps: &mut u32, depth: u32) -> Result<Value, Failure> {
        count_step(steps, depth)?;
        let mut value = |node| self.node(node, memory, steps, depth + 1);
        match node {
            Node::Constant(constant) => Ok(constant.clone()),
            Node::Name(name) => match self.meaning(name)? {
                Meaning::Value(value) => Ok(value),
                Meaning::Node(node) => value(node),
            },
            Node::Number(number, address) => Ok(number.read(memory, value(address)?.as_int() as u64)?),
            Node::Pointer(address) => match memory.read_pointer(value(address)?.as_int() as u64)? {
                0 => Err(Failure::Missing),
                pointer => Ok(Value::Int(pointer as i64)),
            },
            Node::Text(address) => read_text(memory, value(address)?.as_int() as u64),
            Node::Binary(operator, sides) => {
                let [left, right] = &**sides;
                match operator {
                    Operator::OrElse => value(left).or_else(|_| value(right)),
                    Operator::If if value(right)?.is_true() => value(left),
                    Operator::If => Err(Failure::Missing),
                    Operator::Or => Ok((value(left)?.is_true() || value(right)?.is_true()).into()),
                    Operator::And => Ok((value(left)?.is_true() && value(right)?.is_true()).into()),
                    _ => Ok(combine(*operator, &value(left)?, &value(right)?)),
                }
            }
        }
    }

    fn meaning(self, name: &str) -> Result<Meaning<'a>, Failure> {
        if let Some(expression) = self.names.get(name) {
            return Ok(Meaning::Node(&expression.root));
        }
        let input = INPUT_NAMES.iter().find(|row| row.0 == name);
        let input = input.map(|row| row.1(self.inputs, self.inputs.pad.unwrap_or_default()));
        let key = || Some(self.inputs.keys.contains(&Key::from_name(name.strip_prefix("key_")?)?).into());
        let base = || (name == "base").then_some(Value::Int(self.base as i64));
        input.or_else(key).or_else(base).map(Meaning::Value).ok_or_else(|| Failure::UnknownName(name.into()))
    }
}

fn count_step(steps: &mut u32, depth: u32) -> Result<(), Failure> {
    *steps += 1;
    if *steps > MAX_STEPS || depth > MAX_DEPTH { Err(Failure::TooInvolved) } else { Ok(()) }
}

/// Byte by byte, because the text may end just before unmapped memory.
fn read_text(memory: &dyn Memory, address: u64) -> Result<Value, Failure> {
    let bytes = (0..MAX_TEXT_BYTES)
        .map(|offset| memory.read_uint(address.wrapping_add(offset), 1).map(|byte| byte as u8));
    let bytes: Vec<u8> = bytes.take_while(|byte| byte != &Ok(0)).collect::<Result<_, _>>()?;
    Ok(Value::Text(String::from_utf8_lossy(&bytes).into()))
}

fn combine(operator: Operator, left: &Value, right: &Value) -> Value {
    let whole = !matches!(left, Value::Float(_)) && !matches!(right, Value::Float(_));
    let (a, b, x, y) = (left.as_int(), right.as_int(), left.as_float(), right.as_float());
    let order = match (left, right) {
        (Value::Text(left), Value::Text(right)) => Some(left.cmp(right)),
        _ if whole => Some(a.cmp(&b)),
        _ => x.partial_cmp(&y),
    };
    let arithmetic = |int, float| if whole { Value::Int(int) } else { Value::Float(float) };
    match operator {
        Operator::Add => arithmetic(a.wrapping_add(b), x + y),
        Operator::Subtract => arithmetic(a.wrapping_sub(b), x - y),
        Operator::Multiply => arithmetic(a.wrapping_mul(b), x * y),
        Operator::BitOr => Value::Int(a | b),
        Operator::BitAnd => Value::Int(a & b),
        Operator::ShiftRight => Value::Int(a.unbounded_shr(b.try_into().unwrap_or(u32::MAX))),
        Operator::NotEqual => (order != Some(Ordering::Equal)).into(),
        Operator::AtMost => order.is_some_and(Ordering::is_le).into(),
        Operator::AtLeast => order.is_some_and(Ordering::is_ge).into(),
        Operator::Less => order.is_some_and(Ordering::is_lt).into(),
        Operator::Greater => order.is_some_and(Ordering::is_gt).into(),
        _ => order.is_some_and(Ordering::is_eq).into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::memory::{FlatMemory, PointerWidth};

    fn evaluate(source: &str) -> Option<Result<Value, Failure>> {
        let bytes =
            [&0x1008u32.to_le_bytes()[..], &[0; 4], &[0xFE, 0xFF, 0, 0], &1.5f32.to_le_bytes(), b"a\\b\0x"]
                .concat();
        let memory = FlatMemory { base: 0x1000, bytes, width: PointerWidth::Bits32 };
        let names = [("player", "[base]"), ("forever", "forever + forever")];
        let names = names.map(|(name, source)| (name.to_owned(), source.parse().unwrap())).into();
        let inputs = Inputs { keys: vec![Key(0x11)], ..Inputs::default() };
        let scope = Scope { names: &names, inputs: &inputs, base: 0x1000 };
        Some(scope.evaluate(&source.parse().ok()?, &memory))
    }

    #[test]
    fn reads_follow_pointers_and_types() {
        for (source, expected) in [
            ("i16[[0x1000]]", -2),
            ("U16[Player]", 0xFFFE),
            ("f32[player + 4] * 2 == 3", 1),
            ("text[0x1010] == 'a\\b' && text[0x1010] != \"a\"", 1),
            ("1 + 2 * 3 - -1 - 2", 6),
            ("u16[0x1008] & 0xF0 | 1 == 0xF1", 1),
            ("0x1234 >> 8", 0x12),
            ("!pad_connected && key_w && !key_s", 1),
            ("u8[[0x1004] + 1] ?? 255", 255),
            ("7 if 1 > 2 ?? 8 if 2 >= 2", 8),
            ("1 || u8[0]", 1),
        ] {
            assert_eq!(evaluate(source), Some(Ok(Value::Int(expected))), "{source}");
        }
    }

    #[test]
    fn a_bad_address_is_an_error() {
        assert_eq!(evaluate("u32[0x1012]"), Some(Err(BadAddress(0x1012).into())));
        assert_eq!(evaluate("text[0x1014]"), Some(Err(BadAddress(0x1015).into())));
        assert_eq!(evaluate("u8[-1]"), Some(Err(BadAddress(u64::MAX).into())));
        assert_eq!(evaluate("u8[[0x1004] + 0x1000]"), Some(Err(Failure::Missing)));
        assert_eq!(evaluate("forever"), Some(Err(Failure::TooInvolved)));
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn no_text_panics(
            source in r"((u8|i64|f32|text)?\[|[\]()'!-]|0x10[01][0-9]|0x[89F]F{15}|1\.5|player|forever|\?\?| if |[*+&|<>]|>>|==|\PC){0,12}"
        ) {
            evaluate(&source);
        }

        #[test]
        fn arithmetic_wraps_like_the_machine(a: i64, b: i64, c: i64) {
            let expected = a.wrapping_add(b.wrapping_mul(c)).wrapping_sub(a);
            prop_assert_eq!(evaluate(&format!("{a:#x} + {b:#x} * {c:#x} - {a:#x}")), Some(Ok(Value::Int(expected))));
        }
    }
}
