//! The rows of every intrinsic, in families that share their effects.

#[rustfmt::skip]
mod arithmetic;
#[rustfmt::skip]
mod matrix;
#[rustfmt::skip]
mod memory;
#[rustfmt::skip]
mod sets;
#[rustfmt::skip]
mod tensor_memory;
#[rustfmt::skip]
mod texture;
#[rustfmt::skip]
mod thread;

pub use sets::SETS;
pub use thread::range;
use warpwave_ir::Effects;

/// The name's pattern without `llvm.nvvm.`, the signature, the template, and what the instruction needs.
pub type Row = [&'static str; 4];

type Family = (Effects, &'static [Row]);

const PURE: Effects = Effects::empty();
/// Stays in order with its like, but memory accesses may pass it.
const VOLATILE: Effects = Effects::OTHER;
/// No memory access may pass it.
const ORDERED: Effects = Effects::READ.union(Effects::WRITE).union(Effects::OTHER);
/// Exchanges values between threads.
const COLLECTIVE: Effects = VOLATILE.union(Effects::CONVERGENT);
/// Threads run it together, and no memory access may pass it.
const BARRIER: Effects = ORDERED.union(Effects::CONVERGENT);

/// Every row, roughly with the common ones first.
pub fn rows() -> impl Iterator<Item = (Effects, &'static Row)> {
    [
        thread::FAMILIES,
        arithmetic::FAMILIES,
        memory::FAMILIES,
        matrix::FAMILIES,
        tensor_memory::FAMILIES,
        texture::FAMILIES,
    ]
    .into_iter()
    .flatten()
    .flat_map(|&(effects, rows)| rows.iter().map(move |row| (effects, row)))
}
