//! LLVM's names and strings are arbitrary bytes; ours are `String`s. Each byte that is not valid UTF-8 is held as one
//! private-use character, and so are the bytes of those characters themselves, which keeps the mapping reversible.

use std::borrow::Cow;

const ESCAPES: u32 = 0x10_FF00;

fn escape(byte: u8) -> char {
    char::from_u32(ESCAPES + u32::from(byte)).unwrap_or(char::REPLACEMENT_CHARACTER)
}

pub fn from_bytes(bytes: &[u8]) -> String {
    if let (true, Ok(text)) = (bytes.is_ascii(), std::str::from_utf8(bytes)) {
        return text.to_owned();
    }
    let mut name = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if u32::from(character) >= ESCAPES {
                name.extend(character.encode_utf8(&mut [0; 4]).bytes().map(escape));
            } else {
                name.push(character);
            }
        }
        name.extend(chunk.invalid().iter().copied().map(escape));
    }
    name
}

pub fn to_bytes(name: &str) -> Cow<'_, [u8]> {
    if name.is_ascii() {
        return Cow::Borrowed(name.as_bytes());
    }
    let mut bytes = Vec::with_capacity(name.len());
    for character in name.chars() {
        match u32::from(character).checked_sub(ESCAPES) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Cow::Owned(bytes)
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_bytes_survive() {
        for bytes in [&b"plain"[..], "ядро".as_bytes(), b"\xff\x00a\xc3", "\u{10FF41}".as_bytes()] {
            assert_eq!(&*super::to_bytes(&super::from_bytes(bytes)), bytes);
        }
    }
}
