//! The intrinsics that LLVM has and that no row is for.

/// Why, and the names. One stands for all that go on from it after a dot.
const REFUSED: [(&str, &str); 4] = [
    (
        "needs named barriers, which only gfx125x has",
        "s.barrier.init s.barrier.join s.barrier.leave s.barrier.signal.var s.get.named.barrier.state",
    ),
    ("belongs to LLVM's own lowering of control flow; give the IR from before that", "if else loop end.cf"),
    ("needs gfx6 or gfx7, which are not supported", "log.clamp rcp.legacy rsq.legacy buffer.wbinvl1.sc"),
    (
        "needs gfx125x, which is not supported",
        "add.max add.min pk.add cluster cooperative.atomic tensor tanh sat.pk4 perm.pk16 permlane
         cvt.f16 cvt.pk.f16 cvt.pk.fp8.f16 cvt.pk.bf8.f16 cvt.f32.fp8.e5m3 cvt.pk.fp8.f32.e5m3 cvt.scale
         cvt.sr.fp8.f16 cvt.sr.bf8.f16 cvt.sr.fp8.f32.e5m3 cvt.sr.pk
         cvt.scalef32.pk8 cvt.scalef32.pk16 cvt.scalef32.sr.pk8 cvt.scalef32.sr.pk16
         ds.atomic.async.barrier ds.atomic.barrier ds.load flat.load.monitor flat.prefetch global.load.async.to.lds
         global.load.monitor global.load.tr4 global.load.tr6 global.prefetch global.store.async
         s.cluster.barrier s.monitor.sleep s.setprio.inc.wg s.wait.asynccnt s.wait.tensorcnt s.wakeup.barrier
         wmma.scale wmma.scale16 wmma.bf16f32 wmma.bf16.16x16x32 wmma.f16.16x16x32 wmma.f16.16x16x64 wmma.f16.16x16x128
         wmma.f32.16x16x4 wmma.f32.16x16x32 wmma.f32.16x16x64 wmma.f32.16x16x128 wmma.f32.32x16x128 wmma.i32.16x16x64
         swmmac.bf16f32 swmmac.bf16.16x16x64 swmmac.f16.16x16x64 swmmac.f16.16x16x128 swmmac.f32.16x16x64
         swmmac.f32.16x16x128 swmmac.i32.16x16x128",
    ),
];

/// For a name that no row has.
pub fn reason(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix("llvm.amdgcn.")?;
    let covers = |stem| name.strip_prefix(stem).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with('.'));
    REFUSED.iter().find(|entry| entry.1.split_whitespace().any(covers)).map(|entry| entry.0)
}
