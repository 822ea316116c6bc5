//! The command's heap. A compilation lasts milliseconds, and the system's heap would take a tenth of them: half to find
//! and merge small blocks, and half in faults of one small page after another.

#![allow(unsafe_code)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod pages;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

/// Clearing a huge page takes as long as compiling this many bytes of input.
const SMALL_INPUT: usize = 8 << 10;
/// The sizes of small blocks are multiples of this, and so are their addresses.
const GRAIN: usize = 16;
const CLASSES: usize = 32;
const CHUNK: Layout = Layout::new::<[u128; 1024]>();

/// Keeps the small blocks that a thread frees in a list for each size. Larger ones are the system's.
pub struct Heap;

struct Pool {
    /// Each free block starts with the address of the next.
    lists: [Cell<*mut u8>; CLASSES],
    unused: Cell<*mut u8>,
    unused_bytes: Cell<usize>,
}

thread_local! {
    static POOL: Pool = const {
        Pool { lists: [const { Cell::new(null_mut()) }; CLASSES], unused: Cell::new(null_mut()), unused_bytes: Cell::new(0) }
    };
}

#[inline]
fn class_of(size: usize, align: usize) -> Option<usize> {
    Some((size - 1) / GRAIN).filter(|&class| class < CLASSES && align <= GRAIN)
}

impl Pool {
    #[inline]
    fn take(&self, class: usize) -> *mut u8 {
        let block = self.lists[class].get();
        if block.is_null() {
            return self.cut(GRAIN * (class + 1));
        }
        // SAFETY: `dealloc` wrote the link, and nobody owns a block that is in a list.
        self.lists[class].set(unsafe { block.cast::<*mut u8>().read() });
        block
    }

    fn cut(&self, bytes: usize) -> *mut u8 {
        if self.unused_bytes.get() < bytes {
            // SAFETY: the size is not zero.
            let chunk = unsafe { System.alloc(CHUNK) };
            if chunk.is_null() {
                return chunk;
            }
            self.unused.set(chunk);
            self.unused_bytes.set(CHUNK.size());
        }
        self.unused_bytes.update(|unused| unused - bytes);
        self.unused.replace(self.unused.get().wrapping_add(bytes))
    }
}

// SAFETY: a layout always has the same class, so a block goes back to where it came from. Chunks are never freed, so
// any thread may keep any small block.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match class_of(layout.size(), layout.align()) {
            Some(class) => POOL.with(|pool| pool.take(class)),
            None => unsafe { System.alloc(layout) },
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(class) = class_of(layout.size(), layout.align()) else {
            return unsafe { System.alloc_zeroed(layout) };
        };
        let block = POOL.with(|pool| pool.take(class));
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match class_of(layout.size(), layout.align()) {
            Some(class) => POOL.with(|pool| unsafe { block.cast::<*mut u8>().write(pool.lists[class].replace(block)) }),
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(|size| class_of(size, layout.align())) {
            [None, None] => unsafe { System.realloc(block, layout, size) },
            [old, new] if old == new => block,
            _ => unsafe {
                let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !new.is_null() {
                    new.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                new
            },
        }
    }
}

pub fn prepare(input_bytes: usize, libraries: usize) {
    if input_bytes > SMALL_INPUT || libraries > 0 {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        pages::use_huge_ones(input_bytes);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn blocks_keep_their_bytes_as_they_grow_shrink_and_change_threads() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut blocks = vec![Vec::<u8>::new(); 200];
        for _ in 0..20 {
            let mut churn = || {
                for (mark, block) in (0..).zip(&mut blocks) {
                    assert!(block.iter().all(|&byte| byte == mark));
                    block.resize(rng.usize(..700), mark);
                    block.shrink_to_fit();
                    assert!(vec![0u8; rng.usize(..700)].iter().all(|&byte| byte == 0));
                }
            };
            churn();
            std::thread::scope(|scope| scope.spawn(churn).join().unwrap());
        }
    }
}
