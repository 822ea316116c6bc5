//! Internal to warpwave: runs the IR, as an oracle for tests.
