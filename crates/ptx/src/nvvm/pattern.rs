//! Matches a name against a row's pattern, and fills the row's other columns with the choices that the name made.
//!
//! A pattern is text with choices in it. `<op:add|mul>` is a choice called `op`, `<to:integer>` takes its alternatives
//! from the set `integer`, and `<round>` is short for `<round:round>`. A name that is chosen twice must be spelled the
//! same both times.
//!
//! An alternative reads `spelling=replacement/first/second@needs`, and all but the spelling may be left out. In the
//! other columns `<op>` stands for the replacement, or for the spelling if there is none; `<op.0>` for the spelling; and
//! `<op.1>` and so on for the fields after it, which are empty if they are missing.
//!
//! The pattern of an overloaded intrinsic goes on after a space, with the type of the first parameter and perhaps that
//! of the result. These come from the declaration, since front ends spell the name's suffixes in several ways.

use smallvec::SmallVec;

use super::tables::SETS;

/// The alternatives that a name has chosen.
#[derive(Clone, Default)]
pub struct Choices(SmallVec<[(&'static str, &'static str); 8]>);

impl Choices {
    /// Every subject that `pattern` describes, with the choices that it makes.
    pub fn every(pattern: &'static str) -> Vec<(String, Self)> {
        let Some((before, rest)) = pattern.rsplit_once('<') else { return vec![(pattern.to_owned(), Self::default())] };
        let (choice, text) = rest.split_once('>').unwrap_or((rest, ""));
        let (name, alternatives) = parse_choice(choice);
        let extend = |(subject, choices): (String, Self)| {
            alternatives.clone().filter_map(move |alternative| {
                let mut choices = choices.admits(name, alternative).then(|| choices.clone())?;
                choices.0.push((name, alternative));
                Some(([&subject, spelling(alternative), text].concat(), choices))
            })
        };
        Self::every(before).into_iter().flat_map(extend).collect()
    }

    /// Whether `pattern` describes `subject`: a name, then a space before each of the types that it may be overloaded
    /// on. On failure the choices are as they were.
    pub fn matches(&mut self, pattern: &'static str, subject: &str) -> bool {
        let same = pattern.bytes().zip(subject.bytes()).take_while(|&(a, b)| a == b && a != b'<' && a != b' ').count();
        let (pattern, subject) = (&pattern[same..], &subject[same..]);
        match pattern.as_bytes().first() {
            None => subject.is_empty() || subject.starts_with(' '),
            Some(b' ') => subject.split_once(' ').is_some_and(|(suffixes, types)| {
                suffixes
                    .split('.')
                    .enumerate()
                    .all(|(index, word)| if index == 0 { word.is_empty() } else { is_type(word) })
                    && self.matches(&pattern[1..], types)
            }),
            Some(b'<') => pattern[1..].split_once('>').is_some_and(|(choice, rest)| self.choose(choice, rest, subject)),
            Some(_) => false,
        }
    }

    fn choose(&mut self, choice: &'static str, rest: &'static str, subject: &str) -> bool {
        let (name, alternatives) = parse_choice(choice);
        for alternative in alternatives {
            if let Some(after) = subject.strip_prefix(spelling(alternative)).filter(|_| self.admits(name, alternative))
            {
                self.0.push((name, alternative));
                if self.matches(rest, after) {
                    return true;
                }
                self.0.pop();
            }
        }
        false
    }

    fn admits(&self, name: &str, alternative: &str) -> bool {
        self.0.iter().all(|&(other, chosen)| other != name || spelling(chosen) == spelling(alternative))
    }

    /// What the chosen alternatives need of the target.
    pub fn needs(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(|(_, alternative)| Some(alternative.split_once('@')?.1))
    }

    /// A column with its references replaced.
    pub fn fill(&self, column: &str) -> String {
        let mut text = String::with_capacity(column.len() + 32);
        for piece in column.split('<') {
            let (reference, literal) = piece.split_once('>').unwrap_or(("", piece));
            text.push_str(self.field(reference).unwrap_or(""));
            text.push_str(literal);
        }
        text
    }

    fn field(&self, reference: &str) -> Option<&'static str> {
        let (name, index) = reference.split_once('.').unwrap_or((reference, ""));
        let alternative = self.0.iter().find(|choice| choice.0 == name)?.1;
        let mut fields = alternative.split('@').next()?.split('/');
        match index.parse() {
            Ok(0) => Some(spelling(alternative)),
            Ok(index) => fields.nth(index),
            Err(_) => fields.next()?.rsplit('=').next(),
        }
    }
}

/// Its name and its alternatives.
fn parse_choice(choice: &str) -> (&str, std::str::Split<'_, char>) {
    let (name, body) = choice.split_once(':').unwrap_or((choice, choice));
    (name, SETS.iter().find(|set| set.0 == body).map_or(body, |set| set.1).split('|'))
}

fn spelling(alternative: &str) -> &str {
    &alternative[..alternative.bytes().position(|byte| matches!(byte, b'=' | b'/' | b'@')).unwrap_or(alternative.len())]
}

/// Whether a word of a name looks like an overloaded type, such as `v2f16` or `p3i8`.
fn is_type(word: &str) -> bool {
    matches!(word.as_bytes(), [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..] | [b'b', b'f', b'0'..=b'9', ..])
}
