//! Turns parsed instructions into [`Op`](crate::op::Op)s.

mod decoder;

pub use decoder::Decoder;
