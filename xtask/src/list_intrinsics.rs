//! Writes the page that lists the intrinsics in both vendors' tables, by the processors that have them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use warpwave_amd_isa::PROCESSORS;
use warpwave_ptx::Processor;

use crate::{Result, root};

const PAGE: &str = "docs/intrinsics-list.md";
const WIDTH: usize = 120;

const INTRODUCTION: &str = "\
# List of intrinsics

`cargo xtask list-intrinsics` writes this page from the [tables](intrinsics.md). `{a,b}` is either word, and the
suffixes for types are left out. A name stands under the processors that have it with some type and some constants.
AMD's `raw.ptr.*` and `struct.ptr.*` stand under the names without `ptr`, and its `async` loads into LDS under those
without `async`.
";

/// For each name, the places in its vendor's table of the processors that have it.
type Names = BTreeMap<String, BTreeSet<usize>>;

pub fn run() -> Result<()> {
    Ok(std::fs::write(root().join(PAGE), page()?)?)
}

fn page() -> Result<String> {
    let mut page = INTRODUCTION.to_owned();
    let nvidia: Vec<_> = Processor::ALL.iter().map(|processor| processor.name()).collect();
    write_vendor(&mut page, "llvm.nvvm.", &nvidia_names()?, &nvidia);
    let amd: Vec<_> = PROCESSORS.iter().map(|processor| processor.name).collect();
    write_vendor(&mut page, "llvm.amdgcn.", &amd_names(), &amd);
    Ok(page)
}

fn nvidia_names() -> Result<Names> {
    let mut names = Names::new();
    for form in warpwave_ptx::intrinsic_rows()?.into_iter().flatten() {
        let able = (0..Processor::ALL.len()).filter(|&index| form.ptx_version(Processor::ALL[index]).is_some());
        names.entry(form.name.clone()).or_default().extend(able);
    }
    Ok(names)
}

fn amd_names() -> Names {
    let mut names = Names::new();
    for row in warpwave_amd_select::intrinsic_rows() {
        let able = row.processors().filter_map(|processor| PROCESSORS.iter().position(|other| other == processor));
        names.entry(row.name.clone()).or_default().extend(able);
    }
    names
}

fn write_vendor(page: &mut String, prefix: &str, names: &Names, processors: &[&str]) {
    let mut groups = BTreeMap::<_, Vec<Vec<&str>>>::new();
    for (name, able) in names.iter().filter(|(_, able)| !able.is_empty()) {
        let Some(name) = name.strip_prefix(prefix) else { continue };
        groups.entry((able.first(), processors.len() - able.len(), able)).or_default().push(name.split('.').collect());
    }
    _ = write!(page, "\n## `{prefix}*`\n\n{}.\n", wrap(&format!("Ranges follow the order {}", processors.join(", "))));
    for ((.., able), names) in groups {
        let mut patterns = patterns(&names.iter().map(Vec::as_slice).collect::<Vec<_>>());
        patterns.sort_by(|a, b| a.trim_start_matches(['.', '{']).cmp(b.trim_start_matches(['.', '{'])));
        let patterns: Vec<_> = patterns.iter().map(|pattern| &pattern[1..]).collect();
        _ = write!(page, "\n### {}\n\n```text\n{}\n```\n", ranges(able, processors), wrap(&patterns.join(" ")));
    }
}

/// Patterns that give exactly the `names`, with a dot before each word. First words that can go on alike are joined.
fn patterns(names: &[&[&str]]) -> Vec<String> {
    let mut rests = BTreeMap::<_, Vec<_>>::new();
    for (&first, rest) in names.iter().filter_map(|name| name.split_first()) {
        rests.entry(first).or_default().push(rest);
    }
    let mut firsts = BTreeMap::<_, Vec<_>>::new();
    for (first, rests) in rests {
        patterns(&rests).into_iter().for_each(|rest| firsts.entry(rest).or_default().push(first));
    }
    let join = |(rest, firsts): (String, Vec<&str>)| match firsts[..] {
        [only] => format!(".{only}{rest}"),
        _ => format!(".{{{}}}{rest}", firsts.join(",")),
    };
    let ends_here = names.iter().any(|name| name.is_empty());
    ends_here.then(String::new).into_iter().chain(firsts.into_iter().map(join)).collect()
}

fn ranges(able: &BTreeSet<usize>, processors: &[&str]) -> String {
    if able.len() == processors.len() {
        return "Every processor".to_owned();
    }
    let able: Vec<_> = able.iter().copied().collect();
    let range = |run: &[usize]| match *run {
        [first, _, .., last] => format!("{} to {}", processors[first], processors[last]),
        _ => run.iter().map(|&index| processors[index]).collect::<Vec<_>>().join(", "),
    };
    able.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(", ")
}

fn wrap(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_is_current() {
        let written = std::fs::read_to_string(root().join(PAGE)).unwrap();
        assert!(written == page().unwrap(), "{PAGE} is out of date: run `cargo xtask list-intrinsics`");
    }

    #[test]
    fn patterns_give_no_other_names() {
        let names: [&[&str]; 4] = [&["add", "f"], &["mul", "f"], &["mul", "d"], &["mul"]];
        assert_eq!(patterns(&names), [".mul", ".add.f", ".mul.{d,f}"]);
    }
}
