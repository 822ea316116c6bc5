//! Counts the set bits of each number, in one block. It does without `core`, so any rustc compiles it with nothing else
//! installed. docs/rust-kernels.md compiles and runs it.

#![no_core]
#![feature(abi_ptx, intrinsics, lang_items, link_llvm_intrinsics, no_core, rustc_attrs)]
#![allow(internal_features)]

// The least of `core` that rustc needs.
#[lang = "pointee_sized"]
pub trait PointeeSized {}
#[lang = "meta_sized"]
pub trait MetaSized: PointeeSized {}
#[lang = "sized"]
pub trait Sized: MetaSized {}
#[lang = "copy"]
pub trait Copy {}
impl Copy for u32 {}
impl Copy for *mut u32 {}

#[rustc_intrinsic]
unsafe fn offset<Pointer, Count>(pointer: Pointer, count: Count) -> Pointer;
#[rustc_intrinsic]
fn ctpop<T: Copy>(number: T) -> u32;

unsafe extern "C" {
    #[link_name = "llvm.nvvm.read.ptx.sreg.tid.x"]
    safe fn thread_index() -> u32;
}

/// # Safety
///
/// `numbers` has one for each thread.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn count_ones(numbers: *mut u32) {
    unsafe {
        let number = offset(numbers, thread_index() as usize);
        *number = ctpop(*number);
    }
}
