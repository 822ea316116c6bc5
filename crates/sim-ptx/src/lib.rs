//! The PTX simulator. Internal to warpwave: no stable interface.

mod alu;
mod decode;
mod lanes;
mod op;
mod syntax;
mod types;
