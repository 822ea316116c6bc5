//! Ids, exchanges between lanes, and control of the wave.

use warpwave_amd_isa::Opcode as O;
use warpwave_ir::{Intrinsic, Op};

use crate::intrinsics::row::{Control::*, Early::*, Geometry::*, Identity::*, Lanes::*, Recipe::*};

rows! {
    ROWS:
    "workitem.id.x" "i32 =" BY_LANE ThreadId(0);
    "workitem.id.y" "i32 =" BY_LANE ThreadId(1);
    "workitem.id.z" "i32 =" BY_LANE ThreadId(2);
    "workgroup.id.x" "i32 =" BY_WAVE Input;
    "workgroup.id.y" "i32 =" BY_WAVE Input;
    "workgroup.id.z" "i32 =" BY_WAVE Input;
    "dispatch.id" "i64 =" BY_WAVE Input;
    "dispatch.ptr" "p4 =" BY_WAVE Input;
    "queue.ptr" "p4 =" BY_WAVE Input;
    "kernarg.segment.ptr" "p4 =" BY_WAVE Input;
    "implicitarg.ptr" "p4 =" BY_WAVE Input;
    "implicit.buffer.ptr" "p4 =" BY_WAVE Input;
    "lds.kernel.id" "i32 =" BY_WAVE Input;
    "reloc.constant" "i32 = M" BY_WAVE NamedConstant;
    "wavefrontsize" "i32 =" BY_WAVE WaveSize;
    "mbcnt.lo" "i32 = i32 i32" BY_LANE Plain(O::v_mbcnt_lo_u32_b32);
    "mbcnt.hi" "i32 = i32 i32" BY_LANE Plain(O::v_mbcnt_hi_u32_b32);

    "ballot" "I = i1" VOTE Ballot;
    "inverse.ballot" "i1 = I" EXCHANGE InverseBallot;
    "icmp" "I = J J i32#" VOTE Early(Compare);
    "fcmp" "I = F F i32#" VOTE Early(Compare);
    "s.wqm" "i32 = i32" VOTE Plain(O::s_wqm_b32);
    "s.wqm" "i64 = i64" VOTE Plain(O::s_wqm_b64);
    "s.quadmask" "i32 = i32" VOTE Plain(O::s_quadmask_b32);
    "s.quadmask" "i64 = i64" VOTE Plain(O::s_quadmask_b64);
    "s.bitreplicate" "i64 = i32" VOTE Plain(O::s_bitreplicate_b64_b32);

    "readfirstlane" "T = T:data" VOTE Lanes(Read, O::v_readfirstlane_b32);
    "readlane" "T = T:data i32" VOTE Lanes(Read, O::v_readlane_b32);
    "writelane" "T = T:data i32 T:tied" EXCHANGE Lanes(Write, O::v_writelane_b32);
    "update.dpp" "T = T:tied T:data i32#control i32#rows i32#banks i1#bound" EXCHANGE Lanes(Dpp, O::v_mov_b32);
    "mov.dpp" "T = T:data i32#control i32#rows i32#banks i1#bound" EXCHANGE Lanes(Dpp, O::v_mov_b32);
    "mov.dpp8" "T = T:data i32#control" EXCHANGE Lanes(Dpp8, O::v_mov_b32);
    "permlane16" "T = T:tied T:data i32 i32 i1#sel0 i1#sel1" EXCHANGE Lanes(Permute, O::v_permlane16_b32);
    "permlanex16" "T = T:tied T:data i32 i32 i1#sel0 i1#sel1" EXCHANGE Lanes(Permute, O::v_permlanex16_b32);
    "permlane64" "T = T:data" EXCHANGE Lanes(Permute, O::v_permlane64_b32);
    "wave.shuffle" "T = T i32" EXCHANGE Early(Shuffle);
    "ds.swizzle" "i32 = i32 i32#offset" EXCHANGE Plain(O::ds_swizzle_b32);
    "ds.permute" "i32 = i32:address i32" EXCHANGE Plain(O::ds_permute_b32);
    "ds.bpermute" "i32 = i32:address i32" EXCHANGE Plain(O::ds_bpermute_b32);

    "wave.reduce.add" "I = I i32#" VOTE Early(Reduce(Op::Add, Zero));
    "wave.reduce.sub" "I = I i32#" VOTE Early(Reduce(Op::Sub, Zero));
    "wave.reduce.and" "I = I i32#" VOTE Early(Reduce(Op::And, Ones));
    "wave.reduce.or" "I = I i32#" VOTE Early(Reduce(Op::Or, Zero));
    "wave.reduce.xor" "I = I i32#" VOTE Early(Reduce(Op::Xor, Zero));
    "wave.reduce.min" "I = I i32#" VOTE Early(Reduce(Op::Intrinsic(Intrinsic::SMin), AllButSign));
    "wave.reduce.max" "I = I i32#" VOTE Early(Reduce(Op::Intrinsic(Intrinsic::SMax), SignBit));
    "wave.reduce.umin" "I = I i32#" VOTE Early(Reduce(Op::Intrinsic(Intrinsic::UMin), Ones));
    "wave.reduce.umax" "I = I i32#" VOTE Early(Reduce(Op::Intrinsic(Intrinsic::UMax), Zero));
    "wave.reduce.fadd" "f32 = f32 i32#" VOTE Early(Reduce(Op::FAdd, SignBit));
    "wave.reduce.fsub" "f32 = f32 i32#" VOTE Early(Reduce(Op::FSub, Zero));
    "wave.reduce.fmin" "f32 = f32 i32#" VOTE Early(Reduce(Op::Intrinsic(Intrinsic::MinNum), AllButSign));
    "wave.reduce.fmax" "f32 = f32 i32#" VOTE Early(Reduce(Op::Intrinsic(Intrinsic::MaxNum), AllButSign));

    "s.barrier" "" ORDERED Control(Barrier);
    "wave.barrier" "" ORDERED Control(WaveBarrier);
    "sched.barrier" "i32#" ORDERED Control(ScheduleBarrier);
    "sched.group.barrier" "i32# i32# i32#" ORDERED Control(Nothing);
    "iglp.opt" "i32#" ORDERED Control(Nothing);
    "unreachable" "" ORDERED Control(Nothing);
    "dead" "A =" PURE Early(Undefined);
    "s.waitcnt" "i32#" ORDERED Plain(O::s_waitcnt);
    "s.nop" "i16#" IN_PLACE Plain(O::s_nop);
    "s.sleep" "i32#" ORDERED Plain(O::s_sleep);
    "s.setprio" "i16#" IN_PLACE Plain(O::s_setprio);
    "s.sethalt" "i32#" IN_PLACE Plain(O::s_sethalt);
    "endpgm" "" IN_PLACE Plain(O::s_endpgm);
    "s.incperflevel" "i32#" IN_PLACE Plain(O::s_incperflevel);
    "s.decperflevel" "i32#" IN_PLACE Plain(O::s_decperflevel);
    "s.ttracedata" "i32:m0" ORDERED Plain(O::s_ttracedata);
    "s.ttracedata.imm" "i16#" ORDERED Plain(O::s_ttracedata_imm);
    "s.sendmsg" "i32# i32:m0" ORDERED Plain(O::s_sendmsg);
    "s.sendmsghalt" "i32# i32:m0" ORDERED Plain(O::s_sendmsghalt);
    "s.sendmsg.rtn" "i32 = i32#" ORDERED Plain(O::s_sendmsg_rtn_b32);
    "s.sendmsg.rtn" "i64 = i32#" ORDERED Plain(O::s_sendmsg_rtn_b64);
    "s.getreg" "i32 = i32#" ORDERED Plain(O::s_getreg_b32);
    "s.setreg" "i32# i32:scalar" IN_PLACE Control(SetRegister);
    "s.getpc" "i64 =" ORDERED Plain(O::s_getpc_b64);
    "s.memtime" "i64 =" IN_PLACE Plain(O::s_memtime);
    "s.memrealtime" "i64 =" IN_PLACE Plain(O::s_memrealtime);

    "ds.add.gs.reg.rtn" "I = i32 i32#offset" UPDATE Geometry(Counter(O::ds_add_gs_reg_rtn));
    "ds.sub.gs.reg.rtn" "I = i32 i32#offset" UPDATE Geometry(Counter(O::ds_sub_gs_reg_rtn));
    "ds.bvh.stack.rtn" "i32 i32 = i32 i32 v4i32 i32#offset" UPDATE Geometry(RayStack(O::ds_bvh_stack_rtn_b32));
    "ds.bvh.stack.push4.pop1.rtn" "i32 i32 = i32 i32 v4i32 i32#offset"
        UPDATE Geometry(RayStack(O::ds_bvh_stack_rtn_b32));
    "ds.bvh.stack.push8.pop1.rtn" "i32 i32 = i32 i32 v8i32 i32#offset"
        UPDATE Geometry(RayStack(O::ds_bvh_stack_push8_pop1_rtn_b32));
    "ds.bvh.stack.push8.pop2.rtn" "i64 i32 = i32 i32 v8i32 i32#offset"
        UPDATE Geometry(RayStack(O::ds_bvh_stack_push8_pop2_rtn_b64));
    "s.wait.event.export.ready" "" IN_PLACE Geometry(AwaitExport);
    "pops.exiting.wave.id" "i32 =" ORDERED Geometry(ExitingWave);
}

rows! {
    GENERIC:
    "get.rounding" "i32 =" ORDERED Control(GetRounding);
    "set.rounding" "i32" IN_PLACE Control(SetRounding);
    "get.fpmode" "i32 =" ORDERED Control(GetMode);
    "get.fpenv" "i64 =" IN_PLACE Control(GetEnvironment);
    "set.fpenv" "i64" IN_PLACE Control(SetEnvironment);
    "read_register" "I = M" ORDERED NamedRegister;
    "read_volatile_register" "I = M" ORDERED NamedRegister;
    "write_register" "M I" ORDERED NamedRegister;
}
