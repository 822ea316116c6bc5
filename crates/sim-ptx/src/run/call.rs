//! Calls and returns. A callee gets fresh rows and a frame on each lane's stack, and works directly on the caller's
//! `.param` variables.

use warpwave_sim::{Block, Cause, fault};

use super::paths::Path;
use super::warp::Warp;
use crate::decode::Code;
use crate::lanes::{FIRST_PARAMETER_ROW, FRAME_ROW, ZERO_ROW, lanes_in};
use crate::memory::function_at;
use crate::op::Call;
use crate::syntax::{Function, Variable};

const MAX_DEPTH: usize = 1 << 14;
/// It bounds the host's memory: a row has 256 bytes.
const MAX_ROWS: usize = 1 << 21;

/// What a lane goes back to.
pub struct Frame<'k> {
    caller: Path<'k>,
    stack_pointer: u64,
}

impl<'k> Warp<'k> {
    /// Enters the kernel.
    pub fn start(&mut self, path: Path<'k>, block: &mut Block) -> Result<(), Cause> {
        self.enter(path, block)?;
        for (row, &address) in
            self.rows[FIRST_PARAMETER_ROW as usize..].iter_mut().zip(&self.kernel.parameter_addresses)
        {
            row.fill(address);
        }
        Ok(())
    }

    fn enter(&mut self, path: Path<'k>, block: &mut Block) -> Result<(), Cause> {
        let body = &path.code.function.body;
        let end = path.base + body.rows as usize;
        if end > MAX_ROWS {
            fault!("the stack overflows: the calls have more than {MAX_ROWS} registers");
        }
        if end > self.rows.len() {
            self.rows.resize_with(end, || [block.junk.word(); _]);
            self.ready_times.resize(end, 0);
        }
        let rows = &mut self.rows[path.base..];
        for lane in lanes_in(path.mask) {
            let frame = self.threads.stacks[lane].allocate(body.frame_size, body.frame_align, &mut block.junk);
            rows[FRAME_ROW as usize][lane] = frame.map_err(|cause| cause.in_lane(lane as u32))?;
            rows[ZERO_ROW as usize][lane] = 0;
            for &(special, row) in &body.specials {
                rows[row as usize][lane] = special.value(block, self.first_thread + lane as u32).into();
            }
        }
        Ok(())
    }

    pub fn call(&mut self, path: Path<'k>, call: &Call, block: &mut Block) -> Result<(), Cause> {
        let mut rest = path.mask;
        while let Some(first) = lanes_in(rest).next() {
            let address = self.get(path, call.callee, first);
            let alike = lanes_in(rest).filter(|&lane| self.get(path, call.callee, lane) == address);
            let mask = alike.fold(0, |mask, lane| mask | 1 << lane);
            self.call_one(path.with(mask), call, address, block).map_err(|cause| cause.in_lane(first as u32))?;
            rest &= !mask;
        }
        Ok(())
    }

    fn call_one(&mut self, caller: Path<'k>, call: &Call, address: u64, block: &mut Block) -> Result<(), Cause> {
        let code: Option<&Code> = function_at(address).and_then(|index| self.kernel.codes.get(index)?.as_ref());
        let Some(code) = code.filter(|code| !code.function.is_kernel) else {
            fault!("a call to {address:#x}, which is not the address of a function");
        };
        check_signature(code.function, call)?;
        for lane in lanes_in(caller.mask) {
            if self.frames[lane].len() == MAX_DEPTH {
                fault!("the stack overflows: calls nest more than {MAX_DEPTH} deep");
            }
            let stack_pointer = self.threads.stacks[lane].pointer();
            self.frames[lane].push(Frame { caller: caller.next().with(1 << lane), stack_pointer });
        }
        let callee =
            Path { code, pc: 0, base: caller.base + caller.code.function.body.rows as usize, mask: caller.mask };
        self.enter(callee, block)?;
        for (index, &(variable, _)) in call.variables.iter().enumerate() {
            for lane in lanes_in(caller.mask) {
                self.rows[callee.base + FIRST_PARAMETER_ROW as usize + index][lane] = self.get(caller, variable, lane);
            }
        }
        self.paths.add(callee);
        Ok(())
    }

    pub fn return_from(&mut self, path: Path<'k>) -> Result<(), Cause> {
        for lane in lanes_in(path.mask) {
            if let Some(Frame { caller, stack_pointer }) = self.frames[lane].pop() {
                self.threads.stacks[lane].restore(stack_pointer).map_err(|cause| cause.in_lane(lane as u32))?;
                self.paths.add(caller);
            }
        }
        Ok(())
    }
}

fn check_signature(callee: &Function, call: &Call) -> Result<(), Cause> {
    let (results, arguments) = call.variables.split_at(call.result_count);
    // A last parameter without a size takes any number of bytes, or none.
    let is_variadic = callee.parameters.last().is_some_and(|last| last.size.is_none());
    let parameters = &callee.parameters
        [..callee.parameters.len() - usize::from(is_variadic && arguments.len() < callee.parameters.len())];
    for (what, declared, given) in [("result", &callee.results[..], results), ("argument", parameters, arguments)] {
        if declared.len() != given.len() {
            fault!("{} has {} {what}s, but the call has {}", callee.name, declared.len(), given.len());
        }
        for (index, (&Variable { size: declared, .. }, &(_, given))) in declared.iter().zip(given).enumerate() {
            if let Some((declared, given)) = declared.zip(given).filter(|&(declared, given)| declared != given.into()) {
                fault!("{what} {index} of {} has {declared} bytes, but the call gives it {given}", callee.name);
            }
        }
    }
    Ok(())
}
