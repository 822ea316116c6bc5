//! NumPy's `.npy` files: a magic number, a header that is a Python dictionary, and the elements.

const MAGIC: &[u8] = b"\x93NUMPY";
const BAD_HEADER: &str = "its header is not valid";

pub struct Array {
    /// The header's `descr`, as it was written: `'<f4'`, or a list of fields. Old versions write it in Latin-1.
    dtype: String,
    /// NumPy's letter for the kind of element: `i`, `u`, `f` and so on, and `V` for a structure.
    pub kind: char,
    pub element_size: usize,
    pub shape: Vec<usize>,
    /// As a kernel wants it: little-endian, with the last index varying fastest.
    pub data: Vec<u8>,
}

impl Array {
    pub fn parse(file: &[u8]) -> Result<Self, &'static str> {
        let (header, data) = split(file).ok_or("it is not a NumPy file")?;
        let dtype = field(&header, "descr").ok_or(BAD_HEADER)?.to_owned();
        let shape = field(&header, "shape").and_then(shape).ok_or(BAD_HEADER)?;
        let count = shape.iter().try_fold(1, |count: usize, &size| count.checked_mul(size)).ok_or(BAD_HEADER)?;
        if dtype.contains("'|O'") {
            return Err("it holds Python objects");
        }
        let (kind, element_size) = match dtype.starts_with('[') {
            true if dtype.contains("'>") => return Err("it holds structures with big-endian fields"),
            true => ('V', data.len() / count.max(1)),
            false => element(&dtype).ok_or(BAD_HEADER)?,
        };
        if count.checked_mul(element_size) != Some(data.len()) {
            return Err("its length does not agree with its shape");
        }
        let mut array = Self { dtype, kind, element_size, shape, data: Vec::new() };
        let mut data = match field(&header, "fortran_order") {
            Some("True") if !data.is_empty() => array.in_c_order(data),
            Some("True" | "False") => data.to_vec(),
            _ => return Err(BAD_HEADER),
        };
        array.swap_if_big_endian(&mut data);
        array.data = data;
        Ok(array)
    }

    /// A file with this array's type and shape, but other data.
    pub fn file_with(&self, data: &[u8]) -> Vec<u8> {
        let shape: String = self.shape.iter().map(|size| format!("{size},")).collect();
        let header = format!("{{'descr': {}, 'fortran_order': False, 'shape': ({shape}), }}", self.dtype);
        let (version, width) = if header.is_ascii() && header.len() < 60_000 { (1, 2) } else { (3, 4) };
        let start = MAGIC.len() + 2 + width;
        let end = (start + header.len() + 1).next_multiple_of(64);
        let mut file = [MAGIC, &[version, 0], &(end - start).to_le_bytes()[..width], header.as_bytes()].concat();
        file.resize(end - 1, b' ');
        file.push(b'\n');
        file.extend(data);
        self.swap_if_big_endian(&mut file[end..]);
        file
    }

    fn swap_if_big_endian(&self, data: &mut [u8]) {
        let size = match self.kind {
            'c' => self.element_size / 2,
            'U' => 4,
            _ => self.element_size,
        };
        if self.dtype.get(1..2) == Some(">") && size > 1 {
            data.chunks_mut(size).for_each(<[u8]>::reverse);
        }
    }

    /// Reorders elements whose first index varies fastest.
    fn in_c_order(&self, data: &[u8]) -> Vec<u8> {
        let sizes: Vec<_> = self.shape.iter().rev().filter(|&&size| size > 1).collect();
        let source =
            |index| sizes.iter().fold((index, 0), |(rest, at), &size| (rest / size, at * size + rest % size)).1;
        let element = |index: usize| &data[source(index) * self.element_size..][..self.element_size];
        (0..data.len() / self.element_size).flat_map(element).copied().collect()
    }
}

/// The header and the data.
fn split(file: &[u8]) -> Option<(String, &[u8])> {
    let (version, length, rest) = match *file.strip_prefix(MAGIC)? {
        [1, _, a, b, ref rest @ ..] => (1, [a, b, 0, 0], rest),
        [version @ (2 | 3), _, a, b, c, d, ref rest @ ..] => (version, [a, b, c, d], rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
    let latin1 = || header.iter().copied().map(char::from).collect();
    Some((if version == 3 { str::from_utf8(header).ok()?.to_owned() } else { latin1() }, data))
}

/// The text of a value in the header's dictionary.
fn field<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    let (mut depth, mut quote) = (0, None);
    let ends_entry = |letter: char| {
        match (quote, letter) {
            (Some(open), _) => quote = (letter != open).then_some(open),
            (None, '\'' | '"') => quote = Some(letter),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth -= 1,
            (None, _) => return depth == 0i64 && matches!(letter, '{' | ',' | '}'),
        }
        false
    };
    let mut entries = header.split(ends_entry).filter_map(|entry| entry.split_once(':'));
    entries.find(|(name, _)| name.trim().trim_matches(['\'', '"']) == key).map(|(_, value)| value.trim())
}

fn shape(tuple: &str) -> Option<Vec<usize>> {
    let sizes = tuple.strip_prefix('(')?.strip_suffix(')')?.trim_end();
    sizes.split_terminator(',').map(|size| size.trim().parse().ok()).collect()
}

/// The kind and the size in a type such as `'<f4'` or `'<M8[ns]'`.
fn element(dtype: &str) -> Option<(char, usize)> {
    let mut letters = dtype.trim_matches(['\'', '"']).trim_start_matches(['<', '>', '|', '=']).chars();
    let kind = letters.next()?;
    let size: usize = letters.as_str().split('[').next()?.parse().ok()?;
    Some((kind, size.checked_mul(if kind == 'U' { 4 } else { 1 })?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(dtype: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let header = format!("{{'descr': {dtype}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
        [MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes(), data].concat()
    }

    #[test]
    fn arrays_reach_the_kernel_little_endian_and_in_c_order_and_come_back_alike() {
        let cases: [(_, _, _, &[u8], &[u8]); 6] = [
            ("'<u2'", "False", "()", &[1, 2], &[1, 2]),
            ("'<f8'", "True", "(0, 3)", &[], &[]),
            ("'>i2'", "False", "(2,)", &[1, 2, 3, 4], &[2, 1, 4, 3]),
            ("'>c8'", "False", "(1,)", &[1, 2, 3, 4, 5, 6, 7, 8], &[4, 3, 2, 1, 8, 7, 6, 5]),
            ("'|u1'", "True", "(2, 1, 3)", &[1, 4, 2, 5, 3, 6], &[1, 2, 3, 4, 5, 6]),
            ("[('shape', '|u1'), ('b,}', '<u2')]", "False", "(1,)", &[1, 2, 3], &[1, 2, 3]),
        ];
        for (dtype, fortran, shape, data, wanted) in cases {
            let array = Array::parse(&file(dtype, fortran, shape, data)).unwrap();
            let again = Array::parse(&array.file_with(&array.data)).unwrap();
            assert_eq!((array.data.as_slice(), again.data.as_slice()), (wanted, wanted), "{dtype}");
            assert_eq!((again.dtype.as_str(), again.shape), (dtype, array.shape));
        }
    }

    #[test]
    fn damaged_files_are_refused() {
        let whole = file("'<u2'", "False", "(2,)", &[0; 4]);
        assert!((0..whole.len()).all(|length| Array::parse(&whole[..length]).is_err()));
        assert!(Array::parse(&file("'|O'", "False", "(1,)", &[0; 8])).is_err());
        assert!(Array::parse(&file("'<u8'", "False", "(4294967296, 4294967296)", &[])).is_err());
    }
}
