//! Reads words and punctuation from one statement at a time. Blanks and comments are skipped after each token.

/// An error at a byte of the text. Lines and columns are only counted for the one that is reported.
pub struct Flaw {
    pub at: usize,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Flaw>;

pub fn flaw<T>(at: usize, message: impl Into<String>) -> Result<T> {
    Err(Flaw { at, message: message.into() })
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Cursor { text, at: 0 };
        cursor.advance(0);
        cursor
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn advance(&mut self, bytes: usize) {
        self.at += bytes;
        loop {
            let rest = self.rest();
            self.at += match rest.as_bytes() {
                [b' ' | b'\t' | b'\r', ..] => 1,
                [b';', ..] | [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |length| length + 4),
                _ => return,
            }
        }
    }

    pub fn skip_line(&mut self) {
        self.at += self.rest().find('\n').unwrap_or(self.rest().len());
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.rest().as_bytes(), [] | [b'\n', ..])
    }

    pub fn sees(&self, punctuation: &str) -> bool {
        self.rest().starts_with(punctuation)
    }

    pub fn eat(&mut self, punctuation: &str) -> bool {
        let seen = self.sees(punctuation);
        if seen {
            self.advance(punctuation.len());
        }
        seen
    }

    pub fn expect(&mut self, punctuation: &str) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { self.expected(&format!("`{punctuation}`")) }
    }

    /// The name or number that comes next, which is empty if there is none.
    pub fn peek_word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte)).count()]
    }

    pub fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    /// Takes `word(`, or nothing.
    pub fn eat_call(&mut self, word: &str) -> bool {
        self.attempt(|cursor| (cursor.eat_word(word) && cursor.eat("(")).then_some(())).is_some()
    }

    /// A word, or any text in quotes.
    pub fn symbol(&mut self) -> Option<&'a str> {
        let Some(quoted) = self.rest().strip_prefix('"') else { return Some(self.word()).filter(|w| !w.is_empty()) };
        let length = quoted.find(['"', '\n']).filter(|&end| quoted[end..].starts_with('"'))?;
        self.advance(length + 2);
        Some(&quoted[..length])
    }

    /// Takes the next word if it is one of the names.
    pub fn choose<T>(&mut self, names: impl IntoIterator<Item = (T, &'static str)>) -> Option<T> {
        self.attempt(|cursor| {
            let word = cursor.word();
            names.into_iter().find(|&(_, name)| name == word && !word.is_empty()).map(|(value, _)| value)
        })
    }

    /// Stays where it is if `read` gives nothing.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match (self.peek_word(), self.rest().chars().next()) {
            (_, None | Some('\n')) => "the end of the line".to_owned(),
            ("", Some(character)) => format!("`{}`", character.escape_debug()),
            (word, _) => format!("`{word}`"),
        };
        flaw(self.at, format!("expected {what}, found {found}"))
    }
}
