//! Messages about misspelt names.

/// Says that `name` is no known `what`, and suggests the nearest of `known` if one is near.
pub(crate) fn unknown(what: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let nearest = known.into_iter().map(|known| (distance(name, known.as_ref()), known)).min_by_key(|entry| entry.0);
    match nearest.filter(|(distance, _)| *distance <= name.len().div_ceil(2)) {
        Some((_, nearest)) => format!("unknown {what} `{name}`; did you mean `{}`?", nearest.as_ref()),
        None => format!("unknown {what} `{name}`"),
    }
}

/// Levenshtein's distance, one row at a time.
fn distance(from: &str, to: &str) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for (done, letter) in from.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (index, other) in to.bytes().enumerate() {
            let substituted = diagonal + usize::from(!letter.eq_ignore_ascii_case(&other));
            diagonal = row[index + 1];
            row[index + 1] = substituted.min(diagonal + 1).min(row[index] + 1);
        }
    }
    row[to.len()]
}
