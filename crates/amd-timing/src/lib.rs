//! Scheduling, waits and hazards for AMD GPUs. Internal to warpwave: no stable interface.

use warpwave_amd_mir::Function;

/// Orders the instructions of each block, before allocation.
pub fn schedule(_function: &mut Function) {}

/// Gives each instruction its shortest encoding, after allocation.
pub fn shrink(_function: &mut Function) {}

pub fn insert_waits(_function: &mut Function) {}

pub fn pad_hazards(_function: &mut Function) {}
