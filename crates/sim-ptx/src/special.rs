//! The special registers that keep their value while a thread runs. A cluster is one block, and all run on one
//! multiprocessor.

use warpwave_sim::Block;

use crate::lanes::WARP_SIZE;

#[derive(Clone, Copy, Debug)]
pub enum Special {
    Thread(usize),
    Threads(usize),
    Block(usize),
    Blocks(usize),
    Lane,
    Warp,
    /// Whether it has the lanes below this one, this one and those above.
    LaneMask([bool; 3]),
    DynamicShared,
    TotalShared,
    Constant(u32),
}

impl Special {
    pub fn named(name: &str) -> Option<Self> {
        if let Some((vector, axis)) = name.split_once('.') {
            let axis = ["x", "y", "z"].iter().position(|&name| name == axis)?;
            return Some(match vector {
                "%tid" => Self::Thread(axis),
                "%ntid" => Self::Threads(axis),
                "%ctaid" | "%clusterid" => Self::Block(axis),
                "%nctaid" | "%nclusterid" => Self::Blocks(axis),
                "%cluster_ctaid" => Self::Constant(0),
                "%cluster_nctaid" => Self::Constant(1),
                _ => return None,
            });
        }
        Some(match name {
            "%laneid" => Self::Lane,
            "%warpid" => Self::Warp,
            "%lanemask_eq" => Self::LaneMask([false, true, false]),
            "%lanemask_lt" => Self::LaneMask([true, false, false]),
            "%lanemask_le" => Self::LaneMask([true, true, false]),
            "%lanemask_gt" => Self::LaneMask([false, false, true]),
            "%lanemask_ge" => Self::LaneMask([false, true, true]),
            "%dynamic_smem_size" => Self::DynamicShared,
            "%total_smem_size" | "%aggr_smem_size" => Self::TotalShared,
            "%nwarpid" => Self::Constant(64),
            "%nsmid" | "%gridid" | "%cluster_nctarank" => Self::Constant(1),
            "%smid" | "%cluster_ctarank" | "%is_explicit_cluster" => Self::Constant(0),
            _ if name.strip_prefix("%envreg")?.parse::<u8>().ok()? < 32 => Self::Constant(0),
            _ => return None,
        })
    }

    pub fn value(self, block: &Block, thread: u32) -> u32 {
        let (grid, lane) = (&block.launch.grid, thread % WARP_SIZE as u32);
        match self {
            Self::Thread(axis) => grid.thread_position(thread)[axis],
            Self::Threads(axis) => grid.threads[axis],
            Self::Block(axis) => block.position[axis],
            Self::Blocks(axis) => grid.blocks[axis],
            Self::Lane => lane,
            Self::Warp => thread / WARP_SIZE as u32,
            Self::LaneMask(has) => {
                let parts = [(1 << lane) - 1, 1 << lane, !1 << lane];
                parts.into_iter().zip(has).map(|(part, has)| if has { part } else { 0 }).sum()
            }
            Self::DynamicShared => grid.shared,
            Self::TotalShared => block.shared.size() as u32,
            Self::Constant(value) => value,
        }
    }
}
