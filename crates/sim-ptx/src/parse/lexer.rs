//! Splits PTX into tokens, and reads numbers and constant expressions.

use warpwave_sim::Failure;

use crate::syntax::{File, Literal};

/// How deeply scopes, lists and expressions may nest.
pub const MAX_DEPTH: usize = 64;

type Operator = fn(i64, i64) -> Option<i64>;

/// With their precedence.
const OPERATORS: [(&str, u8, Operator); 9] = [
    ("|", 1, |a, b| Some(a | b)),
    ("^", 2, |a, b| Some(a ^ b)),
    ("&", 3, |a, b| Some(a & b)),
    ("<<", 4, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 4, |a, b| a.checked_shr(b.try_into().ok()?)),
    ("+", 5, |a, b| Some(a.wrapping_add(b))),
    ("-", 5, |a, b| Some(a.wrapping_sub(b))),
    ("*", 6, |a, b| Some(a.wrapping_mul(b))),
    ("/", 6, i64::checked_div),
];

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub file: File<'a>,
    /// The next token, empty at the end of the text. A mnemonic is one token; `.reg.b32` is two.
    pub token: &'a str,
    /// Where that token starts.
    pub at: usize,
    /// Where the one before it ended.
    pub end: usize,
}

fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_ascii_start();
        text = match text.as_bytes() {
            [b'/', b'/', ..] => text.split_once('\n').map_or("", |(_, rest)| rest),
            [b'/', b'*', ..] => text[2..].split_once("*/").map_or("", |(_, rest)| rest),
            _ => return text,
        };
    }
}

fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let first = match bytes {
        [b'"', ..] => return text[1..].find(['"', '\n']).map_or(text.len(), |end| end + 2),
        [b'<', b'<', ..] | [b'>', b'>', ..] => return 2,
        [first, ..] if in_name(*first) || matches!(first, b'%' | b'.') => *first,
        _ => return text.chars().next().map_or(0, char::len_utf8),
    };
    let mut length = 1;
    loop {
        length += match bytes[length..] {
            [byte, ..] if in_name(byte) => 1,
            [b'.', ..] if first != b'.' => 1,
            [b':', b':', ..] => 2,
            [b'+' | b'-', ..] if is_before_exponent(&bytes[..length]) => 1,
            _ => return length,
        };
    }
}

fn is_before_exponent(text: &[u8]) -> bool {
    matches!(text, [digits @ .., b'e' | b'E'] if digits.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.')))
}

fn number(text: &str) -> Option<Literal> {
    let integer = |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches('U'), radix).ok();
    match text.as_bytes() {
        b"WARP_SZ" => Some(Literal::Integer(32)),
        [b'0', b'x' | b'X', ..] => integer(&text[2..], 16).map(Literal::Integer),
        [b'0', b'b' | b'B', ..] => integer(&text[2..], 2).map(Literal::Integer),
        [b'0', b'f' | b'F', ..] if text.len() == 10 => {
            Some(Literal::Single(f32::from_bits(integer(&text[2..], 16)? as u32)))
        }
        [b'0', b'd' | b'D', ..] if text.len() == 18 => Some(Literal::Double(f64::from_bits(integer(&text[2..], 16)?))),
        [b'0'..=b'9' | b'.', ..] if text.contains(['.', 'e', 'E']) => text.parse().ok().map(Literal::Double),
        [b'0', ..] => integer(text, 8).map(Literal::Integer),
        _ => integer(text, 10).map(Literal::Integer),
    }
}

impl<'a> Lexer<'a> {
    pub fn new(file: File<'a>) -> Self {
        let mut lexer = Self { file, token: "", at: 0, end: 0 };
        lexer.resume_at(file.text.len() - file.text.trim_start_matches('\u{feff}').len());
        lexer
    }

    fn resume_at(&mut self, position: usize) {
        let rest = skip_blanks(&self.file.text[position..]);
        (self.end, self.at, self.token) = (position, self.file.text.len() - rest.len(), &rest[..token_length(rest)]);
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.token;
        self.resume_at(self.at + token.len());
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.token == token && !self.take().is_empty()
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Failure> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn error(&self, message: &str) -> Failure {
        self.file.error(self.at, message)
    }

    pub fn expected(&self, what: &str) -> Failure {
        self.error(&format!("expected {what}{}", if self.token.is_empty() { ", but the text ends" } else { "" }))
    }

    pub fn skip_line(&mut self) {
        self.resume_at(self.file.text[self.at..].find('\n').map_or(self.file.text.len(), |end| self.at + end));
    }

    pub fn skip_past(&mut self, token: &str) -> Result<(), Failure> {
        while self.token != token && !self.take().is_empty() {}
        self.expect(token)
    }

    /// Takes a token such as `.u32`, if `read` understands what follows the dot.
    pub fn directive<T>(&mut self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        read(self.token.strip_prefix('.')?).inspect(|_| _ = self.take())
    }

    pub fn at_name(&self) -> bool {
        matches!(self.token.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'%', ..]) && self.token != "WARP_SZ"
    }

    pub fn name(&mut self) -> Result<&'a str, Failure> {
        if self.at_name() { Ok(self.take()) } else { Err(self.expected("a name")) }
    }

    /// Items between commas, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Failure>,
    ) -> Result<Vec<T>, Failure> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A lone integer, such as a size.
    pub fn count(&mut self) -> Result<u64, Failure> {
        let Some(Literal::Integer(value)) = number(self.token) else { return Err(self.expected("an integer")) };
        self.take();
        Ok(value)
    }

    pub fn integer(&mut self) -> Result<u64, Failure> {
        let start = *self;
        if let Literal::Integer(value) = self.expression()? { Ok(value) } else { Err(start.expected("an integer")) }
    }

    /// What follows a name in `name+4` or `name-4`.
    pub fn addend(&mut self) -> Result<Option<u64>, Failure> {
        matches!(self.token, "+" | "-").then(|| self.integer()).transpose()
    }

    pub fn expression(&mut self) -> Result<Literal, Failure> {
        self.binary(0, 0)
    }

    fn binary(&mut self, above: u8, depth: usize) -> Result<Literal, Failure> {
        let mut left = self.unary(depth)?;
        while let Some(&(_, precedence, apply)) = OPERATORS.iter().find(|row| row.0 == self.token && row.1 > above) {
            let operator = *self;
            self.take();
            let value = match (left, self.binary(precedence, depth + 1)?) {
                (Literal::Integer(a), Literal::Integer(b)) => apply(a as i64, b as i64),
                _ => None,
            };
            left = Literal::Integer(value.ok_or_else(|| operator.error("this cannot be evaluated"))? as u64);
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Result<Literal, Failure> {
        let start = *self;
        match self.take() {
            _ if depth > MAX_DEPTH => Err(start.error("the expression nests too deeply")),
            "(" => self.binary(0, depth + 1).and_then(|value| self.expect(")").map(|()| value)),
            operator @ ("+" | "-" | "~" | "!") => match (operator, self.unary(depth + 1)?) {
                ("+", value) => Ok(value),
                ("-", Literal::Integer(value)) => Ok(Literal::Integer(value.wrapping_neg())),
                ("-", Literal::Single(value)) => Ok(Literal::Single(-value)),
                ("-", Literal::Double(value)) => Ok(Literal::Double(-value)),
                ("~", Literal::Integer(value)) => Ok(Literal::Integer(!value)),
                ("!", Literal::Integer(value)) => Ok(Literal::Integer((value == 0).into())),
                _ => Err(start.error("this cannot be evaluated")),
            },
            token => number(token).ok_or_else(|| start.expected("a number")),
        }
    }
}
