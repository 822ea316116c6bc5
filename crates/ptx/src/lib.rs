//! Internal to warpwave: the PTX back end.
