//! Puts the system's heap on huge pages.

use std::ffi::{c_int, c_void};

const HUGE_PAGE: usize = 2 << 20;
const M_TRIM_THRESHOLD: c_int = -1;
const M_MMAP_MAX: c_int = -4;
const MADV_HUGEPAGE: c_int = 14;

// SAFETY: these are glibc's signatures, and any setting is harmless.
unsafe extern "C" {
    safe fn mallopt(setting: c_int, value: c_int) -> c_int;
    fn madvise(start: *mut c_void, bytes: usize, advice: c_int) -> c_int;
}

pub fn use_huge_ones(input_bytes: usize) {
    // The heap beyond this has small pages again. Address space that is not touched costs nothing.
    let reserved = input_bytes.saturating_mul(32).clamp(32 << 20, 512 << 20);
    let mut heap = Vec::<u8>::new();
    mallopt(M_TRIM_THRESHOLD, c_int::MAX);
    mallopt(M_MMAP_MAX, 0);
    if heap.try_reserve_exact(reserved).is_ok() {
        // What lies before the first huge page stays taken, so that the next allocation starts there.
        let before = heap.as_ptr().wrapping_add(1 << 12).align_offset(HUGE_PAGE) + (1 << 12);
        let room = &mut heap.spare_capacity_mut()[before..];
        // SAFETY: the range is ours, and the advice changes no content.
        unsafe { madvise(room.as_mut_ptr().cast(), room.len(), MADV_HUGEPAGE) };
        heap.shrink_to(before);
        std::mem::forget(std::hint::black_box(heap));
    }
    mallopt(M_MMAP_MAX, 1 << 16);
}
