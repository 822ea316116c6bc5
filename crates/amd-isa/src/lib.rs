//! The instruction sets of AMD GPUs. Internal to warpwave: no stable interface.
//!
//! One table has a [`Row`] for each [`Opcode`]: what the instruction does to which types, and its [`Placement`] in each
//! generation. An [`Isa`], which is a processor and a wave size, decodes, encodes and prints an [`Instruction`] by it.

mod assemble;
mod decode;
mod encode;
mod graphics;
pub mod immediate;
mod instruction;
mod layout;
mod matrix;
mod operand;
mod ordinary;
mod policy;
mod print;
mod processor;
mod row;
mod rules;
mod samples;
mod table;

pub use assemble::{Assembly, AssemblyError, Reference, Specifier};
pub use decode::DecodeError;
pub use encode::{Code, EncodeError};
pub use graphics::{Arguments, Dimension, Image, ImageOperation};
pub use instruction::{Dpp, DppControl, Dual, Encoding, Instruction, Modifiers, Omod, Sdwa, Select, Switches, Unused};
pub use operand::{File, Inline, Operand, Register, Special, Type};
pub use processor::{Features, Generation, Isa, PROCESSORS, Processor, WaveSize};
pub use row::{
    Access, Atomic, Condition, Conversion, Element, Format, Implicit, Kind, Matrix, Options, Placement, Row, Shape,
};
pub use table::Opcode;
