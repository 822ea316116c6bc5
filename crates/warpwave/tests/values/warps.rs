//! Operations across a warp or a block. The second warp has only eight threads.

use crate::{THREADS, check_nvidia};

/// Defines `%mask`, the lanes that the warp has.
const MASK: &str = "%first = icmp ult i32 %t, 32 %mask = select i1 %first, i32 -1, i32 255";

fn warp(t: u32) -> std::ops::Range<u32> {
    t & !31..THREADS.min((t | 31) + 1)
}

#[test]
fn shuffles_stay_in_their_segments() {
    type Source = fn(u32) -> u32;
    let modes: [(_, _, Source); 4] = [
        ("idx", 0x181f, |t| t & !7 | 3),
        ("up", 0x1800, |t| if t % 8 >= 3 { t - 3 } else { t }),
        ("down", 0x181f, |t| if t % 8 < 5 { t + 3 } else { t }),
        ("bfly", 0x181f, |t| t ^ 3),
    ];
    for (mode, segments, source) in modes {
        let call = format!("call i32 @llvm.nvvm.shfl.sync.{mode}.i32(i32 %mask, i32 %t, i32 3, i32 {segments})");
        check_nvidia("", &format!("{MASK} %result = {call} ret i32 %result"), source);
    }
}

#[test]
fn a_vote_in_a_branch_counts_only_the_threads_that_took_it() {
    let body = format!(
        "{MASK}
           %rest = urem i32 %t, 3
           %takes = icmp eq i32 %rest, 0
           %takers = call i32 @llvm.nvvm.vote.ballot.sync(i32 %mask, i1 %takes)
           br i1 %takes, label %vote, label %skip
         vote:
           %odd = trunc i32 %t to i1
           %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 %takers, i1 %odd)
           ret i32 %votes
         skip:
           ret i32 %takers"
    );
    let ballot = |t, vote: fn(&u32) -> bool| warp(t).filter(vote).map(|voter| 1 << (voter % 32)).sum();
    check_nvidia("", &body, |t| if t % 3 == 0 { ballot(t, |t| t % 6 == 3) } else { ballot(t, |t| t % 3 == 0) });
}

#[test]
fn a_barrier_counts_across_warps() {
    let body = "
          %late = icmp ugt i32 %t, 26
          %result = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 %late)
          ret i32 %result";
    check_nvidia("", body, |_| THREADS - 27);
}
