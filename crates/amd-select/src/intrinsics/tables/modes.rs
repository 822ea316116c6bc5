//! Which lanes run: whole quads, the whole wave, and the killing of pixels.

use warpwave_amd_mir::Traits;

use crate::intrinsics::row::{Mode::*, Recipe::Mode};

rows! {
    ROWS:
    "wqm" "T = T" EXCHANGE Mode(Mark(Traits::QUADS));
    "softwqm" "T = T" EXCHANGE Mode(Mark(Traits::empty()));
    "strict.wqm" "T = T" ACROSS_LANES Mode(Mark(Traits::STRICT_QUADS));
    "strict.wwm" "T = T" ACROSS_LANES Mode(Mark(Traits::WHOLE_WAVE));
    "wwm" "T = T" ACROSS_LANES Mode(Mark(Traits::WHOLE_WAVE));
    "set.inactive" "T = T T" EXCHANGE Mode(SetInactive);
    "set.inactive.chain.arg" "T = T T" EXCHANGE Mode(SetInactive);
    "wqm.vote" "i1 = i1" EXCHANGE Mode(QuadVote);

    "kill" "i1" KILL Mode(Kill);
    "wqm.demote" "i1" KILL Mode(Demote);
    "ps.live" "i1 =" UPDATE Mode(IsLive);
    "live.mask" "i1 =" UPDATE Mode(IsLive);

    "init.exec" "i64#" IN_PLACE Mode(FirstLanes);
    "init.exec.from.input" "i32:scalar i32#" IN_PLACE Mode(FirstLanesFromInput);
    "init.whole.wave" "i1 =" UPDATE Mode(FirstLanesAll);
}
