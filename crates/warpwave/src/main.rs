//! The `warpwave` program: the library's command, on a heap that suits it.

mod heap;

use std::process::ExitCode;

#[global_allocator]
static HEAP: heap::Heap = heap::Heap;

fn main() -> ExitCode {
    warpwave::command::main(std::env::args_os(), heap::prepare).into()
}
