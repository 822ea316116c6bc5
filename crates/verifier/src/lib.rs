//! Internal to warpwave: checks that IR is well formed.
