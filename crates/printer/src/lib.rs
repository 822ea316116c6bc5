//! Internal to warpwave: the IR as LLVM text.
