//! From the neutral IR to machine IR for AMD GPUs. Internal to warpwave: no stable interface.

mod aliases;
mod attributes;
mod call_graph;
mod convention;
mod flow;
mod inputs;
mod intrinsics;
mod lds;
mod legality;
mod lower;
mod mask_op;
mod masks;
mod modes;
mod select;
pub mod space;
mod system;
mod unit;

pub use attributes::{Denormals, FloatMode, GroupSize, with_features};
pub use call_graph::CallGraph;
pub use convention::{KernelArgument, KernelLayout, PixelInputs, ShaderLayout, ShaderStage, describe_abi, is_entry};
pub use flow::{Flow, prepare_flow};
pub use inputs::{HiddenArgument, Input, Inputs};
pub use intrinsics::{IntrinsicForm, IntrinsicParam, IntrinsicRow, intrinsic_rows};
pub use legality::Legality;
pub use lower::{find_global_pointers, lower_calls, lower_early, lower_late, promote_allocas};
pub use modes::{assign_lanes, switch_lanes};
pub use select::{select, switch_indexing};
pub use system::System;
pub use unit::{Unit, describe_intrinsics};
