//! A fast GPU compiler back end: LLVM IR in, PTX out.
