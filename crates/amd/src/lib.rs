//! The back end for AMD GPUs. Internal to warpwave: no stable interface.

#![allow(dead_code)]

mod pipeline;
