//! Starts the command's heap on huge pages, where glibc and Linux allow it.
//!
//! A compilation lasts milliseconds, and this spares it about 6% of that, in faults of one small page after another.

/// Clearing a huge page takes as long as compiling this many bytes of input.
const SMALL_INPUT: usize = 8 << 10;

pub fn prepare(input_bytes: usize, libraries: usize) {
    if input_bytes > SMALL_INPUT || libraries > 0 {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        use_huge_pages();
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn use_huge_pages() {
    use std::ffi::{c_int, c_void};

    const HUGE_PAGE: usize = 2 << 20;
    /// The heap beyond this has small pages again. Address space that is not touched costs nothing.
    const RESERVED: usize = 32 << 20;
    const M_TRIM_THRESHOLD: c_int = -1;
    const M_MMAP_THRESHOLD: c_int = -3;
    const MADV_HUGEPAGE: c_int = 14;

    // SAFETY: these are glibc's signatures, and any setting is harmless.
    unsafe extern "C" {
        safe fn mallopt(setting: c_int, value: c_int) -> c_int;
        fn madvise(start: *mut c_void, bytes: usize, advice: c_int) -> c_int;
    }

    mallopt(M_TRIM_THRESHOLD, 2 * RESERVED as c_int);
    mallopt(M_MMAP_THRESHOLD, RESERVED as c_int);
    let mut heap = Vec::<u8>::with_capacity(RESERVED - HUGE_PAGE);
    let before = heap.as_ptr().align_offset(HUGE_PAGE);
    let room = &mut heap.spare_capacity_mut()[before..];
    // SAFETY: the range is ours, and the advice changes no content.
    unsafe { madvise(room.as_mut_ptr().cast(), room.len(), MADV_HUGEPAGE) };
    // What lies before the first huge page stays taken, so that the next allocation starts there.
    heap.shrink_to(before);
    std::mem::forget(std::hint::black_box(heap));
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE as c_int);
}
