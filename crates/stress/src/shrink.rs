//! Makes a failing kernel small: first by whole steps and branches, then line by line.
//!
//! Many of the changes give a malformed program. The test, which reads and interprets it first, turns those down.

use crate::program::{FIXED, Program};

/// Gives the text of the smallest program found that still `fails`.
pub fn shrink(mut program: Program, fails: &dyn Fn(&str) -> bool) -> String {
    let mut text = program.text();
    loop {
        for function in (0..program.functions.len()).rev() {
            shrink_function(&mut program, function, fails);
        }
        let before = std::mem::replace(&mut text, program.text());
        if before == text {
            break;
        }
    }
    loop {
        let before = text.len();
        text = shrink_lines(text, fails);
        if text.len() >= before {
            return text;
        }
    }
}

fn shrink_function(program: &mut Program, index: usize, fails: &dyn Fn(&str) -> bool) {
    let attempt = |program: &mut Program, change: &dyn Fn(&mut Program)| {
        let mut candidate = program.clone();
        change(&mut candidate);
        let text = candidate.text();
        let is_better = text == program.text() || fails(&text);
        if is_better {
            *program = candidate;
        }
        is_better
    };
    if index + 1 < program.functions.len() && attempt(program, &|program| _ = program.functions.remove(index)) {
        return;
    }
    for block in (0..program.functions[index].blocks.len()).rev() {
        let targets = program.functions[index].blocks[block].targets.clone();
        for &target in targets.iter().filter(|&&target| target > block && targets.len() > 1) {
            if attempt(program, &|program| program.functions[index].blocks[block].jump_to(target)) {
                break;
            }
        }
        let kept = usize::from(block == 0);
        for size in [16, 4, 1] {
            let mut end = program.functions[index].blocks[block].steps.len();
            while end >= kept + size {
                attempt(program, &|program| _ = program.functions[index].blocks[block].steps.drain(end - size..end));
                end -= size;
            }
        }
    }
}

fn shrink_lines(text: String, fails: &dyn Fn(&str) -> bool) -> String {
    (0..text.lines().count()).rev().fold(text, |text, index| without_line(&text, index, fails).unwrap_or(text))
}

/// What the line defined becomes one of its operands, or zero.
fn without_line(text: &str, index: usize, fails: &dyn Fn(&str) -> bool) -> Option<String> {
    let mut lines: Vec<_> = text.lines().collect();
    let line = Some(lines.remove(index)).filter(|line| line.starts_with(['@', ' ']) && !line.ends_with(FIXED))?;
    let (rest, mut names) = (lines.join("\n") + "\n", words(line).filter(|word| word.starts_with('%')));
    let defined = if line.starts_with("  %") { names.next() } else { None };
    let Some(old) = defined.filter(|&name| words(&rest).any(|word| word == name)) else {
        return Some(rest).filter(|text| fails(text));
    };
    let replace = |new| rest.split_inclusive(ends_word).map(|piece| rename(piece, old, new)).collect::<String>();
    names.take(3).chain(["zeroinitializer"]).map(replace).find(|text| fails(text))
}

fn ends_word(c: char) -> bool {
    !c.is_ascii_alphanumeric() && !"%.".contains(c)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(ends_word)
}

/// `piece` is a word and the character after it.
fn rename(piece: &str, old: &str, new: &str) -> String {
    if piece.trim_end_matches(ends_word) == old { piece.replace(old, new) } else { piece.to_owned() }
}
