//! Stand-ins for stages that are not there yet. The real ones shadow them as soon as they exist.
#![allow(dead_code, unused_imports)]
use warpwave_ir::{Function, GlobalId, Module, Result, bail};
type Observer<'a> = &'a (dyn Fn(&str, &Module, GlobalId, &Function) + Sync);
const PASSES: &[&str] = &[];
fn verify(_: &Module) -> Result<()> { Ok(()) }
fn compile(_: Module, _: &warpwave_ptx::Options, _: Observer) -> Result<String> { bail!("no back end yet") }
fn describe_abi(_: &Module, _: &warpwave_ptx::Options) -> Result<String> { bail!("no back end yet") }
pub const X_PASSES: &[&str] = { use warpwave_ptx::*; PASSES };
pub fn x_verify(m: &Module) -> Result<()> { use warpwave_verifier::*; verify(m) }
pub fn x_compile(m: Module, o: &warpwave_ptx::Options, f: Observer) -> Result<String> { use warpwave_ptx::*; compile(m, o, f) }
pub fn x_describe_abi(m: &Module, o: &warpwave_ptx::Options) -> Result<String> { use warpwave_ptx::*; describe_abi(m, o) }
