//! Splits text into tokens, one at a time and without allocating. Copying a lexer saves its place.

use std::borrow::Cow;

use warpwave_ir::{Error, Result, name};

use super::error_at;
use super::names::Name;
use super::usual::Usual;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Token {
    /// A keyword, a type such as `i32`, or `...`.
    Word,
    /// Starts with a digit or a sign.
    Number,
    String,
    /// A word, number or string with a colon after it.
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!name` or `!7`. Before a string or a brace, `!` is a mark.
    Metadata,
    /// `#7`
    Group,
    /// `#dbg_value`
    Record,
    /// Any other single byte.
    Mark(u8),
    /// A string or a comment that runs to the end of the input.
    Unclosed,
    #[default]
    End,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Lexer<'a> {
    bytes: &'a [u8],
    /// The same as `bytes`, with a stand-in for each byte outside ASCII if they are not UTF-8.
    text: &'a str,
    pub token: Token,
    pub start: usize,
    pub end: usize,
}

const MAX_BRACKET_DEPTH: u32 = 512;

static IN_NAMES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_' | b'\\');
        byte += 1;
    }
    table
};

#[inline]
pub(super) fn is_in_names(byte: u8) -> bool {
    IN_NAMES[usize::from(byte)]
}

impl<'a> Lexer<'a> {
    pub fn new(bytes: &'a [u8], text: &'a str) -> Self {
        let mut lexer = Self { bytes, text, ..Self::default() };
        let after_byte_order_mark = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
        lexer.seek(bytes.len() - after_byte_order_mark.len());
        lexer
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline]
    pub fn seek(&mut self, position: usize) {
        self.end = position;
        self.advance();
    }

    /// Passes what `read` reads, from the current token on, if it succeeds.
    #[inline(always)]
    pub fn eat_usual<T>(&mut self, read: impl FnOnce(&mut Usual) -> Option<T>) -> Option<T> {
        let mut usual = Usual(self.bytes.get(self.start..)?);
        let result = read(&mut usual)?;
        self.seek(self.bytes.len() - usual.0.len());
        Some(result)
    }

    pub fn advance(&mut self) {
        // Passing the usual single space without a branch spares the match below a misprediction.
        let mut at = self.end + usize::from(self.byte(self.end) == b' ');
        (self.token, self.end) = loop {
            let Some(&byte) = self.bytes.get(at) else { break (Token::End, at) };
            match byte {
                b' ' | b'\n' | b'\t' | b'\r' | 0 => at += 1,
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => break self.or_label(Token::Word, self.name_end(at + 1)),
                b'0'..=b'9' | b'-' | b'+' => break self.number_token(at),
                b'%' => break self.sigil_token(Token::Local, at),
                b'@' => break self.sigil_token(Token::Global, at),
                b'$' => match self.sigil_token(Token::Comdat, at) {
                    (Token::Comdat, end) => break self.or_label(Token::Comdat, end),
                    other => break other,
                },
                b'!' if is_in_names(self.byte(at + 1)) => break (Token::Metadata, self.name_end(at + 1)),
                b'#' if self.byte(at + 1).is_ascii_digit() => break (Token::Group, self.name_end(at + 1)),
                b'#' => break (Token::Record, self.name_end(at + 1)),
                b'"' => break self.string_end(at).map_or(self.unclosed(), |end| self.or_label(Token::String, end)),
                b';' | b'/' if byte == b';' || self.byte(at + 1) == b'*' => match self.comment_end(at) {
                    Some(end) => at = end,
                    None => break self.unclosed(),
                },
                _ => break (Token::Mark(byte), at + 1),
            }
        };
        self.start = at;
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    #[inline]
    fn name_end(&self, mut at: usize) -> usize {
        while is_in_names(self.byte(at)) {
            at += 1;
        }
        at
    }

    #[inline]
    fn or_label(&self, token: Token, end: usize) -> (Token, usize) {
        if self.byte(end) == b':' { (Token::Label, end + 1) } else { (token, end) }
    }

    #[inline]
    fn number_token(&self, at: usize) -> (Token, usize) {
        let end = self.name_end(at + 1);
        match (self.byte(end - 1), self.byte(end)) {
            (b'e' | b'E' | b'p' | b'P', b'+') => (Token::Number, self.name_end(end + 1)),
            // The `x` of `[4x i8]`.
            (b'x', b' ') => (Token::Number, end - 1),
            _ => self.or_label(Token::Number, end),
        }
    }

    #[inline]
    fn sigil_token(&self, token: Token, at: usize) -> (Token, usize) {
        match self.name_end(at + 1) {
            end if end > at + 1 => (token, end),
            end if self.byte(end) == b'"' => self.string_end(end).map_or(self.unclosed(), |end| (token, end)),
            end => (Token::Mark(self.byte(at)), end),
        }
    }

    fn unclosed(&self) -> (Token, usize) {
        (Token::Unclosed, self.bytes.len())
    }

    fn string_end(&self, quote: usize) -> Option<usize> {
        Some(quote + 2 + memchr::memchr(b'"', &self.bytes[quote + 1..])?)
    }

    fn comment_end(&self, at: usize) -> Option<usize> {
        if self.bytes[at] == b';' {
            return Some(memchr::memchr2(b'\n', b'\r', &self.bytes[at..]).map_or(self.bytes.len(), |len| at + len));
        }
        Some(at + 4 + memchr::memmem::find(&self.bytes[at + 2..], b"*/")?)
    }

    /// Passes the current token, or the whole group if it opens one, and gives the text passed.
    pub fn skip(&mut self) -> Result<&'a [u8]> {
        let end = match self.token {
            Token::Mark(b'(') => self.group_end(b'(', b')')?,
            Token::Mark(b'{') => self.group_end(b'{', b'}')?,
            Token::Mark(b'[') => self.group_end(b'[', b']')?,
            Token::Mark(b'<') => self.group_end(b'<', b'>')?,
            Token::End | Token::Unclosed => return Err(self.expected("more text")),
            _ => self.end,
        };
        let passed = &self.bytes[self.start..end];
        self.seek(end);
        Ok(passed)
    }

    /// Passes a group that must start here.
    pub fn skip_group(&mut self, open: u8) -> Result<()> {
        if self.is(open) { self.skip().map(drop) } else { self.expect(open) }
    }

    fn group_end(&self, open: u8, close: u8) -> Result<usize> {
        let unclosed = || self.error_about(self.start, "is never closed");
        let (mut at, mut depth, mut mark) = (self.end, 1, 0);
        while depth > 0 {
            if mark < at {
                mark = at + memchr::memchr3(open, close, b'"', &self.bytes[at..]).ok_or_else(unclosed)?;
            }
            at = memchr::memchr2(b';', b'/', &self.bytes[at..mark]).map_or(mark, |len| at + len);
            at = match self.bytes[at] {
                b'"' => self.string_end(at).ok_or_else(|| error_at(at, "this string is never closed"))?,
                b'/' if self.byte(at + 1) != b'*' => at + 1,
                b';' | b'/' => self.comment_end(at).ok_or_else(unclosed)?,
                _ if depth > MAX_BRACKET_DEPTH => return Err(error_at(at, "brackets nest too deeply")),
                bracket => {
                    depth = if bracket == open { depth + 1 } else { depth - 1 };
                    at + 1
                }
            };
        }
        Ok(at)
    }

    /// The lexer as it will be one token later.
    #[inline]
    pub fn peek(mut self) -> Self {
        self.advance();
        self
    }

    #[inline]
    pub fn spelling(&self) -> &'a str {
        self.text.get(self.start..self.end).unwrap_or_default()
    }

    /// Empty when the token is not a word.
    #[inline]
    pub fn word(&self) -> &'a str {
        if self.token == Token::Word { self.spelling() } else { "" }
    }

    #[inline]
    pub fn is(&self, mark: u8) -> bool {
        self.token == Token::Mark(mark)
    }

    #[inline]
    fn advance_if(&mut self, found: bool) -> bool {
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        self.advance_if(self.is(mark))
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.word() == word)
    }

    /// Passes a word if `meaning` knows it.
    #[inline]
    pub fn eat_keyword<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let known = if self.token == Token::Word { meaning(self.spelling()) } else { None };
        self.advance_if(known.is_some());
        known
    }

    #[inline]
    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected_mark(mark)) }
    }

    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    #[inline]
    pub fn expect_keyword<T>(&mut self, what: &str, meaning: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.eat_keyword(meaning).ok_or_else(|| self.expected(what))
    }

    /// A decimal number that fits `T`.
    #[inline]
    pub fn unsigned<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let number = decimal(&self.bytes[self.start..self.end]).ok_or_else(|| self.expected("a number"))?;
        let number = T::try_from(number).map_err(|_| self.error_about(self.start, "is too large"))?;
        self.advance();
        Ok(number)
    }

    pub fn string_bytes(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.token != Token::String {
            return Err(self.expected("a string"));
        }
        let content = &self.bytes[self.start + 1..self.end - 1];
        self.advance();
        Ok(unescape(content))
    }

    pub fn string(&mut self) -> Result<String> {
        Ok(name::from_bytes(&self.string_bytes()?))
    }

    /// Passes a label or a token with a sigil, and gives its name.
    #[inline]
    pub fn name(&mut self) -> Name<'a> {
        let range = if self.token == Token::Label { self.start..self.end - 1 } else { self.start + 1..self.end };
        let spelling = &self.bytes[range];
        self.advance();
        match spelling {
            [b'"', content @ .., _] => Name::Text(unescape(content)),
            _ => match decimal(spelling).and_then(|number| number.try_into().ok()) {
                Some(number) => Name::Number(number),
                None => Name::Text(Cow::Borrowed(spelling)),
            },
        }
    }

    #[inline]
    pub fn expect_name(&mut self, token: Token, what: &str) -> Result<Name<'a>> {
        if self.token == token { Ok(self.name()) } else { Err(self.expected(what)) }
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Error {
        error_at(self.start, message)
    }

    /// An error that starts by quoting the token at `position`.
    #[cold]
    pub fn error_about(mut self, position: usize, complaint: &str) -> Error {
        self.seek(position);
        error_at(position, format!("{} {complaint}", self.describe()))
    }

    #[cold]
    pub fn unsupported(&self) -> Error {
        self.error_about(self.start, "is not supported on GPUs")
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        self.error(format!("expected {what}, found {}", self.describe()))
    }

    #[cold]
    fn expected_mark(&self, mark: u8) -> Error {
        self.expected(&format!("`{}`", char::from(mark)))
    }

    fn describe(&self) -> String {
        const LONGEST: usize = 200;
        match self.token {
            Token::End => "the end of the input".to_owned(),
            Token::Unclosed => "a string or comment that is never closed".to_owned(),
            Token::Mark(byte) if !byte.is_ascii_graphic() => format!("the byte {byte:#04x}"),
            _ => {
                let line = self.spelling().lines().next().unwrap_or_default();
                format!("`{}`", line.chars().take(LONGEST).collect::<String>())
            }
        }
    }
}

#[inline]
pub(super) fn decimal(digits: &[u8]) -> Option<u64> {
    digits.first()?;
    digits.iter().try_fold(0u64, |number, &byte| {
        number.checked_mul(10)?.checked_add(byte.is_ascii_digit().then(|| u64::from(byte - b'0'))?)
    })
}

/// Replaces `\\` and `\4F` with their bytes. Any other backslash stands for itself.
pub(super) fn unescape(mut text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return Cow::Borrowed(text);
    }
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    while let Some(at) = memchr::memchr(b'\\', text) {
        bytes.extend_from_slice(&text[..at]);
        let (byte, len) = match text[at + 1..] {
            [b'\\', ..] => (b'\\', 2),
            [high, low, ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => ((high << 4 | low) as u8, 3),
            _ => (b'\\', 1),
        };
        bytes.push(byte);
        text = &text[at + len..];
    }
    bytes.extend_from_slice(text);
    Cow::Owned(bytes)
}
