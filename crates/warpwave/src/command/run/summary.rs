//! One line about what a kernel did to a buffer.

use warpwave_float::F16;

use super::npy::Array;

const SHOWN_ELEMENTS: usize = 8;

/// Counts the elements that changed, and shows a few from the first of them on.
pub fn of_change(index: usize, array: &Array, result: &[u8]) -> Option<String> {
    let (name, size, show) = element_type(array);
    let changes = || array.data.chunks(size).zip(result.chunks(size)).map(|(before, after)| before != after);
    let first = changes().position(|changed| changed)?;
    let (changed, count) = (changes().filter(|&changed| changed).count(), result.len() / size);
    let shown = result.chunks(size).skip(first).take(SHOWN_ELEMENTS);
    let values: Vec<_> =
        shown.map(|bytes| show(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))).collect();
    let (values, more) = (values.join(" "), if first + values.len() < count { " ..." } else { "" });
    Some(format!("argument {index}: {changed} of {count} {name} changed; from [{first}]: {values}{more}\n"))
}

/// A name, a size, and a way to show the bits. Types that a kernel has no scalars for are shown as bytes.
fn element_type(array: &Array) -> (String, usize, fn(u64) -> String) {
    let show: fn(u64) -> String = match (array.kind, array.element_size) {
        ('u', 1 | 2 | 4 | 8) => |bits| bits.to_string(),
        ('i', 1) => |bits| (bits as i8).to_string(),
        ('i', 2) => |bits| (bits as i16).to_string(),
        ('i', 4) => |bits| (bits as i32).to_string(),
        ('i', 8) => |bits| (bits as i64).to_string(),
        ('f', 2) => |bits| format!("{:?}", F16.to_f64(bits) as f32),
        ('f', 4) => |bits| format!("{:?}", f32::from_bits(bits as u32)),
        ('f', 8) => |bits| format!("{:?}", f64::from_bits(bits)),
        _ => return ("bytes".to_owned(), 1, |bits| format!("{bits:02x}")),
    };
    (format!("{}{}", array.kind, 8 * array.element_size), array.element_size, show)
}
