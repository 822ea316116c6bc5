//! The machine IR for AMD GPUs, and what its passes know about the hardware. Internal to warpwave: no stable interface.
//!
//! Until allocation it is in SSA form, with one virtual register for each dword. A function has two graphs over the same
//! blocks. Each lane follows the *lane edges*, as in the source, and vector registers are live along those. The wave
//! follows the *wave edges*, which are the real jumps, and scalar registers are live along those.

mod commute;
mod dead;
mod encode;
mod function;
mod instruction;
mod jumps;
mod liveness;
mod operand;
mod print;
mod register_set;
mod target;

pub use commute::commuted;
pub use function::{Block, BlockId, Budget, BufferSource, Exit, Frame, Function, Phi, Role, ScratchInputs, Test};
pub use instruction::{Classes, Counters, Extra, InlineAsm, Inst, Memories, Op, Traits};
pub use liveness::{Accesses, Liveness};
pub use operand::{Bank, Operand, Reg, Regs};
pub use register_set::RegisterSet;
pub use target::{Hardware, Setting, Target};
