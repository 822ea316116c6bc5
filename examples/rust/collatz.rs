//! Replaces each number with the count of steps that take it to 1: halve it if it is even, else triple it and add 1.
//! docs/rust-kernels.md compiles and runs it.

#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]

use core::arch::nvptx::{_block_dim_x, _block_idx_x, _thread_idx_x, trap};
use core::iter::successors;

fn steps(start: u64) -> usize {
    successors(Some(start), |&n| Some(if n % 2 == 0 { n / 2 } else { 3 * n + 1 })).take_while(|&n| n > 1).count()
}

/// # Safety
///
/// `numbers` has one for each thread.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn collatz(numbers: *mut u64) {
    unsafe {
        let number = numbers.add((_block_idx_x() * _block_dim_x() + _thread_idx_x()) as usize);
        *number = steps(*number) as u64;
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { trap() }
}
