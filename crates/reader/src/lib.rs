//! Internal to warpwave: readers of LLVM text and bitcode.
