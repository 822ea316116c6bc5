//! The intrinsics and the inline assembly of AMD GPUs.

use warpwave::Options;
use warpwave_sim::Argument;

use crate::{Setup, run, words};

const THREADS: u32 = 128;

/// A processor, and the size of its waves.
pub type Machine = (&'static str, u32);
const CDNA: Machine = ("gfx942", 64);
const RDNA: [Machine; 2] = [("gfx1100", 32), ("gfx1100", 64)];
const RDNA2: Machine = ("gfx1030", 32);
const ALL: [Machine; 4] = [CDNA, RDNA2, RDNA[0], RDNA[1]];

/// In the body, `@.` is short for `@llvm.amdgcn.`.
fn module(body: &str, lanes: u32) -> String {
    format!(
        r#"target triple = "amdgcn-amd-amdhsa"
        @lds = internal addrspace(3) global [{THREADS} x i32] poison
        define amdgpu_kernel void @kernel(ptr addrspace(1) %results, ptr addrspace(1) %memory) #0 {{
        entry:
          %t = call i32 @.workitem.id.x()
          {body}
          %slot = getelementptr i32, ptr addrspace(1) %results, i32 %t
          store i32 %r, ptr addrspace(1) %slot
          ret void
        }}
        attributes #0 = {{ "target-features"="+wavefrontsize{lanes}" "amdgpu-flat-work-group-size"="1,{THREADS}" }}"#
    )
    .replace("@.", "@llvm.amdgcn.")
}

/// Each thread `%t` must compute `%r` as `expected(t, lanes)`. Word `i` of `%memory` starts as `1000 + i`.
pub fn check(machines: &[Machine], body: &str, expected: impl Fn(u32, u32) -> u32) {
    for (&(cpu, lanes), level) in machines.iter().flat_map(|machine| [(machine, 0), (machine, 2)]) {
        let memory = (1000..1000 + 4 * THREADS).flat_map(u32::to_le_bytes).collect();
        let arguments = vec![Argument::Buffer(vec![0; 4 * THREADS as usize]), Argument::Buffer(memory)];
        let setup = Setup::new(cpu).with(|options| options.opt_level(level));
        let buffers = run(&[&module(body, lanes)], &setup, [1, THREADS], arguments);
        let expected: Vec<_> = (0..THREADS).map(|t| expected(t, lanes)).collect();
        assert_eq!(words(&buffers[0]), expected, "{cpu} in waves of {lanes} at -O{level}\n{body}");
    }
}

pub fn refusal((cpu, lanes): Machine, body: &str) -> String {
    let compiled = warpwave::compile(module(body, lanes).as_bytes(), &Options::new().cpu(cpu));
    compiled.err().unwrap_or_else(|| panic!("this compiles:\n{body}")).to_string()
}

/// The threads of the wave that `t` is in.
fn wave(t: u32, lanes: u32) -> std::ops::Range<u32> {
    t / lanes * lanes..(t / lanes + 1) * lanes
}

/// Only the threads whose number is no multiple of 3 compute `%x`. The others give 7.
fn in_some_lanes(body: &str) -> String {
    format!(
        "%third = urem i32 %t, 3
         %skips = icmp eq i32 %third, 0
         %odd = trunc i32 %t to i1
         br i1 %skips, label %join, label %some
       some:
         {body}
         br label %join
       join:
         %r = phi i32 [7, %entry], [%x, %some]"
    )
}

#[test]
fn lanes_know_their_number() {
    let body = "%low = call i32 @.mbcnt.lo(i32 -1, i32 0)
        %lane = call i32 @.mbcnt.hi(i32 -1, i32 %low)
        %size = call i32 @.wavefrontsize()
        %half = and i32 %low, 32
        %sum = add i32 %size, %half
        %r = mul i32 %lane, %sum";
    check(&ALL, body, |t, lanes| t % lanes * (lanes + ((t % lanes) & 32)));
}

#[test]
fn ballots_count_only_active_lanes() {
    for ballot in ["@.ballot.i64(i1 %odd)", "@.icmp.i64.i1(i1 %odd, i1 false, i32 33)"] {
        let body = format!("%mask = call i64 {ballot}\n%n = call i64 @llvm.ctpop(i64 %mask)\n%x = trunc i64 %n to i32");
        let count = |t, lanes| wave(t, lanes).filter(|other| other % 3 != 0 && other % 2 == 1).count() as u32;
        check(&ALL, &in_some_lanes(&body), |t, lanes| if t % 3 == 0 { 7 } else { count(t, lanes) });
    }
}

#[test]
fn reductions_combine_the_active_lanes() {
    type Combine = fn(u32, u32) -> u32;
    let operations: [(&str, Combine); 4] =
        [("add", |a, b| a + b), ("umin", u32::min), ("max", u32::max), ("xor", |a, b| a ^ b)];
    for ((name, combine), strategy) in operations.into_iter().zip([0, 2, 0, 1]) {
        let body = in_some_lanes(&format!("%x = call i32 @.wave.reduce.{name}.i32(i32 %t, i32 {strategy})"));
        let total = |t, lanes| wave(t, lanes).filter(|other| other % 3 != 0).reduce(combine).unwrap();
        check(&ALL, &body, |t, lanes| if t % 3 == 0 { 7 } else { total(t, lanes) });
    }
}

#[test]
fn reductions_take_wide_integers_and_floats() {
    let others = |t, lanes| wave(t, lanes).filter(|other| other % 3 != 0);
    let body = "%wide = zext i32 %t to i64
        %scaled = shl i64 %wide, 28
        %total = call i64 @.wave.reduce.sub.i64(i64 %scaled, i32 0)
        %back = ashr i64 %total, 28
        %x = trunc i64 %back to i32";
    let negated_sum = |t, lanes| others(t, lanes).sum::<u32>().wrapping_neg();
    check(&ALL, &in_some_lanes(body), |t, lanes| if t % 3 == 0 { 7 } else { negated_sum(t, lanes) });
    let body = "%own = uitofp i32 %t to float
        %least = call float @.wave.reduce.fmin.f32(float %own, i32 0)
        %x = fptoui float %least to i32";
    check(&ALL, &in_some_lanes(body), |t, lanes| if t % 3 == 0 { 7 } else { others(t, lanes).min().unwrap() });
}

#[test]
fn lanes_are_read_and_written_in_any_type() {
    let body = "%wide = zext i32 %t to i64
        %both = mul i64 %wide, 12884901889
        %fifth = call i64 @.readlane.i64(i64 %both, i32 5)
        %first = call i32 @.readfirstlane(i32 %t)
        %pair = bitcast i64 %fifth to <2 x i32>
        %high = extractelement <2 x i32> %pair, i32 1
        %lane = lshr i32 %first, 5
        %r = call i32 @.writelane.i32(i32 %high, i32 %lane, i32 %t)";
    check(&ALL, body, |t, lanes| {
        let first = wave(t, lanes).start;
        if t - first == first / 32 { 3 * (first + 5) } else { t }
    });
}

#[test]
fn rows_shift_with_and_without_a_fallback() {
    let shift = |old: &str, rows: u32, bound: bool| {
        format!(
            "%x = call i32 @.update.dpp.i32(i32 {old}, i32 %t, i32 274, i32 {rows}, i32 15, i1 {bound})
             %triple = mul i32 %t, 3
             %r = sub i32 %triple, %x"
        )
    };
    let shifted = |t: u32, old: u32| if t % 16 < 2 { old } else { t - 2 };
    check(&ALL, &shift("1", 15, false), |t, _| (3 * t).wrapping_sub(shifted(t, 1)));
    check(&ALL, &shift("0", 15, false), |t, _| 3 * t - shifted(t, 0));
    check(&ALL, &shift("poison", 15, true), |t, _| 3 * t - shifted(t, 0));
    check(&ALL, &shift("0", 5, false), |t, _| 3 * t - if t & 16 == 0 { shifted(t, 0) } else { 0 });
    check(&ALL, &shift("%t", 5, true), |t, _| 3 * t - if t & 16 == 0 { shifted(t, 0) } else { t });
}

#[test]
fn permutations_reach_other_lanes() {
    let body = "%pair = and i32 %t, 14
        %bytes = shl i32 %pair, 2
        %next = add i32 %bytes, 4
        %r = call i32 @.ds.bpermute(i32 %next, i32 %t)";
    check(&[CDNA, RDNA[0]], body, |t, lanes| wave(t, lanes).start + (t & 14) + 1);
    check(&ALL, "%r = call i32 @.ds.swizzle(i32 %t, i32 1055)", |t, _| t ^ 1);
    let across = "%r = call i32 @.permlanex16.i32(i32 0, i32 %t, i32 u0x76543210, i32 u0xfedcba98, i1 0, i1 0)";
    check(&RDNA, across, |t, _| t ^ 16);
    check(&RDNA, "%r = call i32 @.mov.dpp8.i32(i32 %t, i32 342391)", |t, _| t ^ 7);
}

#[test]
fn a_shuffle_reaches_the_whole_wave() {
    let body = "%source = xor i32 %t, -1
        %own = uitofp i32 %t to float
        %other = call float @.wave.shuffle(float %own, i32 %source)
        %r = fptoui float %other to i32";
    check(&ALL, body, |t, lanes| t ^ (lanes - 1));
}

#[test]
fn the_address_that_a_ray_stack_advances_is_waited_for() {
    let ir = "define i32 @pop(i32 %address, i32 %last, <4 x i32> %nodes) {
        %pair = call {i32, i32} @llvm.amdgcn.ds.bvh.stack.rtn(i32 %address, i32 %last, <4 x i32> %nodes, i32 0)
        %advanced = extractvalue {i32, i32} %pair, 1
        %r = xor i32 %advanced, 5
        ret i32 %r
      }";
    let text = Setup::new("gfx1100").assembly(&[ir]).concat();
    let next = text.lines().skip_while(|line| !line.contains("ds_bvh_stack_rtn_b32")).nth(1);
    assert_eq!(next.map(str::trim), Some("s_waitcnt lgkmcnt(0)"), "{text}");
}

#[test]
fn intrinsics_without_a_row_say_why() {
    for (call, cause) in [
        ("call void @.end.cf.i64(i64 0)", "own lowering of control flow"),
        ("call float @.rcp.legacy(float 1.0)", "needs gfx6 or gfx7"),
        ("call float @.tanh.f32(float 1.0)", "needs gfx125x"),
        ("call void @.s.wait.event.export.ready()", "gfx1100"),
    ] {
        let message = refusal(CDNA, &format!("{call}\n%r = add i32 %t, 1"));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_barrier_orders_the_waves() {
    let body = r#"%own = getelementptr i32, ptr addrspace(3) @lds, i32 %t
        store i32 %t, ptr addrspace(3) %own
        fence syncscope("workgroup") release
        call void @.s.barrier()
        fence syncscope("workgroup") acquire
        %mirror = xor i32 %t, 127
        %other = getelementptr i32, ptr addrspace(3) @lds, i32 %mirror
        %r = load i32, ptr addrspace(3) %other"#;
    check(&ALL, body, |t, _| 127 - t);
}

/// `%buffer` is the first 1024 bytes from `base`, and `%at` the offset of the thread's word.
fn with_buffer(base: &str, body: &str) -> String {
    format!(
        "%odd = and i32 %t, 1
         %shifted = getelementptr [64 x i32], ptr addrspace(1) %memory, i32 %odd
         %buffer = call ptr addrspace(8) @.make.buffer.rsrc(ptr addrspace(1) {base}, i16 0, i64 1024, i32 u0x31027000)
         %at = shl i32 %t, 2
         {body}"
    )
}

#[test]
fn buffers_are_read_within_their_bounds() {
    let body = "%far = add i32 %at, 800
        %r = call i32 @.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %far, i32 0, i32 0)";
    check(&ALL, &with_buffer("%memory", body), |t, _| if t < 56 { 1200 + t } else { 0 });
    // The descriptor differs between lanes.
    check(&ALL, &with_buffer("%shifted", body), |t, _| if t < 56 { 1200 + t + t % 2 * 64 } else { 0 });
    let body = "%three = call <3 x i32> @.raw.ptr.buffer.load(ptr addrspace(8) %buffer, i32 %at, i32 100, i32 0)
        %r = extractelement <3 x i32> %three, i32 2";
    check(&ALL, &with_buffer("%memory", body), |t, _| 1027 + t);
}

#[test]
fn neighbouring_scalar_loads_from_a_buffer_share_an_instruction() {
    let mut body = "%whole = ptrtoint ptr addrspace(8) %buffer to i128
        %first = bitcast i128 %whole to <4 x i32>
        %short = insertelement <4 x i32> %first, i32 16, i32 2
        %sum0 = add i32 0, 0\n"
        .to_owned();
    let loads = [("first", 8), ("short", 12), ("first", 4), ("short", 16), ("first", 12), ("first", 40), ("first", 16)];
    for (step, (descriptor, offset)) in (1..).zip(loads) {
        body += &format!(
            "%word{step} = call i32 @.s.buffer.load.i32(<4 x i32> %{descriptor}, i32 {offset}, i32 0)
             %raised{step} = mul i32 %sum{}, 5
             %sum{step} = add i32 %raised{step}, %word{step}\n",
            step - 1
        );
    }
    body += "%r = add i32 %sum7, %t";
    let word =
        |(descriptor, offset): (&str, u32)| if descriptor == "short" && offset >= 16 { 0 } else { 1000 + offset / 4 };
    let (sum, body) = (loads.map(word).iter().fold(0, |sum, word| sum * 5 + word), with_buffer("%memory", &body));
    check(&ALL, &body, |t, _| sum + t);
    let assembly = crate::Setup::new("gfx1100").assembly(&[&module(&body, 32)]).concat();
    assert_eq!(assembly.matches("s_buffer_load").count(), 3, "{assembly}");
}

#[test]
fn a_buffer_load_leaves_out_its_unused_end() {
    let body = "%row = shl i32 %t, 3
        %second = or i32 %row, 4
        %four = call <4 x i32> @.raw.ptr.buffer.load(ptr addrspace(8) %buffer, i32 %second, i32 0, i32 0)
        %r = extractelement <4 x i32> %four, i32 1";
    let body = with_buffer("%memory", body);
    check(&ALL, &body, |t, _| if t < 127 { 1002 + 2 * t } else { 0 });
    let assembly = crate::Setup::new("gfx1100").assembly(&[&module(&body, 32)]).concat();
    assert!(assembly.contains("buffer_load_b64") && assembly.contains("offen offset:4"), "{assembly}");
}

#[test]
fn buffers_are_written_and_updated() {
    let body = "call void @.raw.ptr.buffer.store.i16(i16 5, ptr addrspace(8) %buffer, i32 %at, i32 0, i32 u0x80000000)
        %old = call i32 @.raw.ptr.buffer.atomic.add(i32 %t, ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0)
        %seen = call i32 @.raw.ptr.buffer.atomic.cmpswap(i32 99, i32 8, ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0)
        %new = call i32 @.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0)
        %sum = add i32 %old, %seen
        %r = mul i32 %sum, %new";
    check(&ALL, &with_buffer("%memory", body), |t, _| (10 + t) * if t == 3 { 99 } else { 5 + t });
}

#[test]
fn dot_products_take_signs_and_clamp() {
    let signed = "%r = call i32 @.sdot4(i32 %t, i32 254, i32 7, i1 false)";
    check(&ALL, signed, |t, _| 7u32.wrapping_sub(2 * t));
    let clamped = "%r = call i32 @.udot4(i32 %t, i32 254, i32 -1000, i1 true)";
    check(&ALL, clamped, |t, _| (u32::MAX - 999).saturating_add(254 * t));
    let mixed = "%r = call i32 @.sudot4(i1 true, i32 255, i1 false, i32 255, i32 %t, i1 false)";
    check(&RDNA, mixed, |t, _| t.wrapping_sub(255));
}

#[test]
fn matrix_products_accumulate() {
    let mfma = "call <4 x float> @.mfma.f32.16x16x4f32(float 2.0, float 3.0, <4 x float>";
    let body = format!(
        "%once = {mfma} splat (float 1.0), i32 0, i32 0, i32 0)
         %twice = {mfma} %once, i32 0, i32 0, i32 0)
         %thrice = {mfma} %twice, i32 0, i32 0, i32 0)
         %sum = fadd <4 x float> %once, %thrice
         %last = extractelement <4 x float> %sum, i32 3
         %r = fptoui float %last to i32"
    );
    check(&[("gfx908", 64), ("gfx90a", 64), CDNA, ("gfx950", 64)], &body, |_, _| 25 + 73);
    for (machine, sum) in RDNA.into_iter().zip(["<8 x float>", "<4 x float>"]) {
        let factors = "<16 x half> splat (half 2.0), <16 x half> splat (half 3.0)";
        let body = format!(
            "%once = call {sum} @.wmma.f32.16x16x16.f16({factors}, {sum} zeroinitializer)
             %twice = call {sum} @.wmma.f32.16x16x16.f16({factors}, {sum} %once)
             %last = extractelement {sum} %twice, i32 3
             %r = fptoui float %last to i32"
        );
        check(&[machine], &body, |_, _| 192);
    }
}

#[test]
fn eight_bit_floats_convert_both_ways() {
    let body = "%small = and i32 %t, 15
        %float = uitofp i32 %small to float
        %packed = call i32 @.cvt.pk.fp8.f32(float 1.0, float %float, i32 0, i1 true)
        %back = call float @.cvt.f32.fp8(i32 %packed, i32 3)
        %r = fptoui float %back to i32";
    check(&[CDNA, ("gfx950", 64)], body, |t, _| t % 16);
}

#[test]
fn every_rounding_mode_reads_back() {
    for mode in [0, 1, 2, 3, 8, 13, 19] {
        let body = format!("call void @llvm.set.rounding(i32 {mode})\n%r = call i32 @llvm.get.rounding()");
        check(&ALL, &body, |_, _| mode);
    }
}

#[test]
fn a_trap_that_no_lane_reaches_does_not_happen() {
    let body = "%never = call i32 @.ubfe(i32 %t, i32 7, i32 3)
        %fails = icmp ne i32 %never, 0
        br i1 %fails, label %trap, label %fine
      trap:
        call void @llvm.trap()
        br label %fine
      fine:
        %r = add i32 %t, 1";
    check(&ALL, body, |t, _| t + 1);
}

#[test]
fn assembly_takes_every_kind_of_operand() {
    type Expected = fn(u32) -> u32;
    let cases: [(&str, Expected); 7] = [
        (r#""v_lshl_add_u32 $0, $1, $2, $3", "=v,v,I,s"(i32 %t, i32 3, i32 1000)"#, |t| 8 * t + 1000),
        (r#""v_xor_b32 $0, ${2:n}, $0", "=v,0,n"(i32 %t, i32 100)"#, |t| t ^ 100u32.wrapping_neg()),
        (r#""v_not_b32 v9, v7", "={v9},{v7}"(i32 %t)"#, |t| !t),
        (r#""v_mov_b32 $0, m0", "=v,{m0}"(i32 77)"#, |_| 77),
        (r#""s_add_u32 $0, s20, s21", "=s,{s[20:21]},~{scc}"(i64 u0x500000003)"#, |_| 8),
        (r#""v_mov_b32 $0, 1\0Av_or_b32 $0, $0, $1", "=&v,v"(i32 %t)"#, |t| t | 1),
        (r#""v_mov_b32 v0, 2\0Av_mov_b32 v1, 4\0Av_or3_b32 $0, $1, v0, v1", "=v,v,~{v[0:1]}"(i32 %t)"#, |t| t | 6),
    ];
    for (assembly, expected) in cases {
        check(&ALL, &format!("%r = call i32 asm {assembly}"), |t, _| expected(t));
    }
    let body = r#"%kept = call i32 asm "v_accvgpr_mov_b32 $0, $1", "=a,a"(i32 %t)
        %r = add i32 %kept, 1"#;
    check(&[CDNA], body, |t, _| t + 1);
}

#[test]
fn misuse_is_named() {
    let cases = [
        (CDNA, "%r = call i32 @.permlane64.i32(i32 %t)", "gfx1100"),
        (CDNA, "%r = call i32 @.perm(i32 %t)", "i32 (i32, i32, i32)"),
        (CDNA, "%r = call i32 @.ds.swizzle(i32 %t, i32 %t)", "must be a constant"),
        (CDNA, "%r = load i32, ptr addrspace(8) null", "address space 8 as an address"),
        (CDNA, "%r = call i32 @.made.up()", "llvm.amdgcn.made.up is not supported"),
        (RDNA[0], "%r = call i32 @.mov.dpp.i32(i32 %t, i32 322, i32 15, i32 15, i1 0)", "control 0x142"),
        (RDNA[0], r#"%r = call i32 asm "", "=a"()"#, "accumulation registers"),
        (CDNA, r#"%r = call i32 asm "", "=v,I"(i32 65)"#, "does not suit its constraint 'I'"),
        (CDNA, r#"%r = call i32 asm "", "={v256}"()"#, "names no register"),
    ];
    for (machine, body, cause) in cases {
        let message = refusal(machine, body);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn assembly_reads_and_writes_scc_and_names_what_it_overwrites() {
    let body = r#"
          %set = call i32 asm "s_cselect_b32 $0, 30, 4", "=s,{scc}"(i32 8)
          %clear = call i32 asm "s_cselect_b32 $0, 30, 4", "=s,{scc}"(i32 0)
          %less = call i32 asm "s_mov_b32 $2, $1\0Av_nop_e64\0As_cmp_lt_u32 $2, 5", "={scc},s,~{s20}"(i32 %clear)
          %both = add i32 %set, %clear
          %all = add i32 %both, %less
          ret i32 %all"#;
    crate::check_amd("", body, |_| 35);
}
