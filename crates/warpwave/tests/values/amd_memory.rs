//! AMD's address spaces, addressing modes, LDS layout and memory model.

use std::fmt::Write;

use fastrand::Rng;
use warpwave::Options;

use crate::check_amd;

/// The assembly, or the error.
fn compile(ir: &str, cpu: &str) -> Result<String, String> {
    let output = warpwave::compile(ir.as_bytes(), &Options::new().cpu(cpu).threads(1));
    output.map(|output| String::from_utf8(output.into_bytes()).unwrap()).map_err(|error| error.to_string())
}

/// The mnemonic and the cache bits of each instruction that starts with one of the prefixes.
fn instructions(ir: &str, cpu: &str, prefixes: &[&str]) -> String {
    let text = compile(ir, cpu).unwrap();
    let lines = text.lines().map(str::trim).filter(|line| prefixes.iter().any(|prefix| line.starts_with(prefix)));
    let is_kept = |word: &&str| ["glc", "slc", "dlc", "sc0", "sc1", "nt"].contains(word) || word.contains(['_', '(']);
    lines
        .map(|line| line.split([' ', ',']).filter(is_kept).collect::<Vec<_>>().join(" "))
        .collect::<Vec<_>>()
        .join("; ")
}

/// The sum of the bytes, each weighted by its place.
fn digest(bytes: impl Iterator<Item = u8>) -> u32 {
    (1..).zip(bytes).map(|(place, byte)| place * u32::from(byte)).sum()
}

#[test]
fn a_half_is_loaded_beside_another_where_registers_allow_it() {
    let body = "%own = getelementptr i16, ptr %memory, i32 %t
        %far = getelementptr i16, ptr %own, i32 64
        %short = trunc i32 %t to i16
        %other = add i16 %short, 700
        store volatile i16 %short, ptr %own
        store volatile i16 %other, ptr %far
        %low = load half, ptr %own
        %high = load half, ptr %far
        store i16 9, ptr %far
        %first = insertelement <2 x half> poison, half %low, i32 0
        %both = insertelement <2 x half> %first, half %high, i32 1
        %word = bitcast <2 x half> %both to i32
        ret i32 %word";
    check_amd("", body, |t| t | (t + 700) << 16);
    let ir = format!("target triple = \"amdgcn-amd-amdhsa\"\ndefine i32 @f(i32 %t, ptr %memory) {{ {body} }}");
    assert_eq!(instructions(&ir, "gfx1100", &["flat_load"]), "flat_load_u16; flat_load_d16_hi_b16");
    assert_eq!(instructions(&ir, "gfx942", &["flat_load"]), "flat_load_ushort; flat_load_ushort");
}

#[test]
fn a_load_is_repeated_only_after_a_store_that_may_reach_it() {
    let body = "%own = getelementptr i32, ptr %memory, i32 %t
        %same = xor i32 %t, %zero
        %alias = getelementptr i32, ptr %memory, i32 %same
        store volatile i32 %t, ptr %own
        %first = load i32, ptr %own
        %second = load i32, ptr %own
        store i32 1000, ptr %alias
        %third = load i32, ptr %own
        %product = mul i32 %first, %second
        %sum = add i32 %product, %third
        ret i32 %sum";
    check_amd("", &format!("%zero = call i32 asm \"\", \"=v,0\"(i32 0)\n{body}"), |t| t * t + 1000);
    let ir =
        format!("target triple = \"amdgcn-amd-amdhsa\"\ndefine i32 @f(i32 %t, i32 %zero, ptr %memory) {{ {body} }}");
    assert_eq!(instructions(&ir, "gfx1100", &["flat_load"]), "flat_load_b32; flat_load_b32");
}

#[test]
fn accesses_of_every_size_and_alignment_move_their_bytes() {
    let globals = "
        @global = addrspace(1) global [40 x [64 x i8]] zeroinitializer, align 16
        @shared = addrspace(3) global [40 x [64 x i8]] undef, align 16";
    let starts = [
        (1, "%base = getelementptr [64 x i8], ptr addrspace(1) @global, i32 %t"),
        (3, "%base = getelementptr [64 x i8], ptr addrspace(3) @shared, i32 %t"),
        (5, "%base = call ptr addrspace(5) asm \"\", \"=v,0\"(ptr addrspace(5) %stack)"),
        (0, "%base = call ptr asm \"\", \"=v,0\"(ptr %flat)"),
    ];
    let shapes = [(1, 1), (2, 1), (3, 2), (4, 3), (7, 4), (8, 4), (12, 16), (12, 5), (16, 8), (16, 4), (28, 16)];
    for (space, start) in starts {
        let mut body = format!(
            "%stack = alloca [64 x i8], align 16, addrspace(5)
             %flat = addrspacecast ptr addrspace(5) %stack to ptr
             {start}
             %byte = trunc i32 %t to i8
             %sum0 = add i32 0, 0\n"
        );
        for (n, (size, offset)) in shapes.into_iter().enumerate() {
            let (ty, align) = (format!("<{size} x i8>"), 1 << u32::trailing_zeros(offset));
            let list = |ty: &str| (1..=size).map(|lane| format!("{ty} {lane}")).collect::<Vec<_>>().join(", ");
            let (lanes, weights, next) = (list("i8"), list("i32"), n + 1);
            writeln!(
                body,
                "%at{n} = getelementptr inbounds i8, ptr addrspace({space}) %base, i32 {offset}
                 %value{n} = insertelement {ty} <{lanes}>, i8 %byte, i32 {last}
                 store {ty} %value{n}, ptr addrspace({space}) %at{n}, align {align}
                 %back{n} = load {ty}, ptr addrspace({space}) %at{n}, align {align}
                 %wide{n} = zext {ty} %back{n} to <{size} x i32>
                 %weighted{n} = mul <{size} x i32> %wide{n}, <{weights}>
                 %digest{n} = call i32 @llvm.vector.reduce.add.v{size}i32(<{size} x i32> %weighted{n})
                 %sum{next} = add i32 %sum{n}, %digest{n}",
                last = size - 1
            )
            .unwrap();
        }
        let expected = |t: u32| shapes.iter().map(|&(size, _)| digest((1..size).chain([t as u8]))).sum();
        check_amd(globals, &format!("{body} ret i32 %sum{}", shapes.len()), expected);
    }
}

/// A load or store in a thread's own 48 bytes, at an offset that may grow by 16 in the odd threads.
struct Step {
    is_store: bool,
    bytes: usize,
    offset: usize,
    varies: bool,
}

impl Step {
    /// It often continues the one before.
    fn new(rng: &mut Rng, last: Option<&Self>) -> Self {
        match last {
            Some(last) if rng.u8(..3) > 0 && last.offset + 2 * last.bytes <= 32 => {
                Self { offset: last.offset + last.bytes, ..*last }
            }
            _ => {
                let bytes = 1 << rng.usize(..4);
                let offset = rng.usize(..=32 - bytes) & if rng.bool() { !0 } else { !(bytes - 1) };
                Self { is_store: rng.bool(), bytes, offset, varies: rng.u8(..4) == 0 }
            }
        }
    }

    /// Makes the next state from state `n`.
    fn text(&self, n: usize, pointer: &str) -> String {
        let (ty, offset, next) = (format!("i{}", 8 * self.bytes), self.offset, n + 1);
        let (base, align) = (if self.varies { "%moved" } else { "%base" }, 1 << (offset | 16).trailing_zeros());
        let [cut, extend] = if self.bytes == 8 { ["bitcast"; 2] } else { ["trunc", "sext"] };
        let access = match self.is_store {
            true => format!("%v{n} = {cut} i64 %state{n} to {ty} store {ty} %v{n}, {pointer} %at{n}, align {align}"),
            false => format!("%v{n} = load {ty}, {pointer} %at{n}, align {align}"),
        };
        format!(
            "%at{n} = getelementptr inbounds i8, {pointer} {base}, i32 {offset}
             {access}
             %wide{n} = {extend} {ty} %v{n} to i64
             %mixed{n} = mul i64 %state{n}, 1000000006
             %sum{n} = add i64 %mixed{n}, %wide{n}
             %state{next} = call i64 @llvm.fshl.i64(i64 %sum{n}, i64 %sum{n}, i64 17)\n"
        )
    }

    fn run(&self, t: u32, memory: &mut [u8; 48], state: u64) -> u64 {
        let place = &mut memory[self.offset + 16 * usize::from(self.varies && t % 2 == 1)..][..self.bytes];
        if self.is_store {
            place.copy_from_slice(&state.to_le_bytes()[..self.bytes]);
        }
        let value = place
            .iter()
            .rev()
            .skip(1)
            .fold(place[self.bytes - 1] as i8 as u64, |high, &low| high << 8 | u64::from(low));
        state.wrapping_mul(1_000_000_006).wrapping_add(value).rotate_left(17)
    }
}

#[test]
fn random_accesses_see_what_was_stored() {
    let globals = "
        @global = addrspace(1) global [40 x [48 x i8]] zeroinitializer, align 16
        @shared = addrspace(3) global [40 x [48 x i8]] undef, align 16";
    let places = [
        ("ptr addrspace(1)", "getelementptr [48 x i8], ptr addrspace(1) @global, i32 %t"),
        ("ptr addrspace(3)", "getelementptr [48 x i8], ptr addrspace(3) @shared, i32 %t"),
        ("ptr addrspace(5)", "alloca [48 x i8], align 16, addrspace(5)"),
        ("ptr", "call ptr asm \"\", \"=v,0\"(ptr %stack)"),
    ];
    for (seed, (pointer, base)) in (0..12).zip(places.into_iter().cycle()) {
        let (mut rng, mut steps) = (Rng::with_seed(seed), Vec::new());
        (0..48).for_each(|_| steps.push(Step::new(&mut rng, steps.last())));
        let text: String = steps.iter().enumerate().map(|(n, step)| step.text(n, pointer)).collect();
        let body = format!(
            "%stack = alloca [48 x i8], align 16
             %base = {base}
             store [6 x i64] zeroinitializer, {pointer} %base, align 16
             %odd = and i32 %t, 1
             %moved = getelementptr inbounds [16 x i8], {pointer} %base, i32 %odd
             %state0 = zext i32 %t to i64
             {text}
             %result = trunc i64 %state48 to i32
             ret i32 %result"
        );
        check_amd(globals, &body, |t| {
            let mut memory = [0; 48];
            steps.iter().fold(t.into(), |state, step| step.run(t, &mut memory, state)) as u32
        });
    }
}

#[test]
fn offsets_beyond_an_instruction_reach_their_word() {
    let globals = "
        @global = addrspace(1) global [5000 x i32] zeroinitializer
        @shared = addrspace(3) global [5000 x i32] undef";
    for (space, array) in [(1, "@global"), (3, "@shared"), (5, "%stack")] {
        for bias in [0, -3, 1023, -1025, 70_000, -(1 << 26)] {
            let body = format!(
                "%stack = alloca [5000 x i32], addrspace(5)
                 %index = sub i32 %t, {bias}
                 %hidden = call i32 asm \"\", \"=v,0\"(i32 %index)
                 %base = getelementptr i32, ptr addrspace({space}) {array}, i32 %hidden
                 %low = getelementptr i32, ptr addrspace({space}) %base, i32 {bias}
                 %high = getelementptr i32, ptr addrspace({space}) %low, i32 4900
                 store i32 %t, ptr addrspace({space}) %low
                 store i32 7, ptr addrspace({space}) %high
                 %mine = getelementptr inbounds i32, ptr addrspace({space}) {array}, i32 %t
                 %far = getelementptr inbounds i32, ptr addrspace({space}) %mine, i32 4900
                 %first = load i32, ptr addrspace({space}) %mine
                 %second = load i32, ptr addrspace({space}) %far
                 %result = mul i32 %first, %second
                 ret i32 %result"
            );
            check_amd(globals, &body, |t| 7 * t);
        }
    }
}

#[test]
fn pairs_in_lds_keep_their_places_and_their_order() {
    for (ty, first, second) in [("i32", 0, 40), ("i32", 640, 64), ("i32", 1030, 1100), ("i64", 5, 325), ("i64", 90, 0)]
    {
        let body = format!(
            "%base = getelementptr {ty}, ptr addrspace(3) @tile, i32 %t
             %a = getelementptr {ty}, ptr addrspace(3) %base, i32 {first}
             %b = getelementptr {ty}, ptr addrspace(3) %base, i32 {second}
             %alias = call ptr addrspace(3) asm \"\", \"=v,0\"(ptr addrspace(3) %b)
             store {ty} 3, ptr addrspace(3) %a
             store {ty} 5, ptr addrspace(3) %b
             %x = load {ty}, ptr addrspace(3) %a
             %y = load {ty}, ptr addrspace(3) %b
             %again = load {ty}, ptr addrspace(3) %a
             store {ty} 100, ptr addrspace(3) %alias
             %z = load {ty}, ptr addrspace(3) %b
             %difference = sub {ty} %y, %x
             %product = mul {ty} %again, %z
             %sum = add {ty} %difference, %product
             %result = {cast} {ty} %sum to i32
             ret i32 %result",
            cast = if ty == "i32" { "bitcast" } else { "trunc" }
        );
        check_amd("@tile = addrspace(3) global [1000 x i64] undef", &body, |_| 302);
    }
}

#[test]
fn narrow_loads_extend_and_narrow_stores_take_the_high_half() {
    let body = "
        %at = getelementptr i32, ptr %memory, i32 %t
        %word = mul i32 %t, -1640531535
        %shifted = lshr i32 %word, 16
        %half = trunc i32 %shifted to i16
        store volatile i16 %half, ptr %at
        %short = load volatile i16, ptr %at
        %byte = load volatile i8, ptr %at
        %a = sext i16 %short to i32
        %b = zext i16 %short to i32
        %c = sext i8 %byte to i32
        %sum = add i32 %a, %b
        %result = xor i32 %sum, %c
        ret i32 %result";
    check_amd("", body, |t| {
        let half = t.wrapping_mul(2_654_435_761) >> 16;
        (half as i16 as u32).wrapping_add(half) ^ half as i8 as u32
    });
}

#[test]
fn scalar_loads_give_each_field() {
    let globals = "@table = addrspace(4) constant <{ i8, i8, i16, i64, i32 }>
        <{ i8 1, i8 -2, i16 3, i64 17179869184, i32 5 }>, align 4";
    let body = "
        %b = load i8, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 1)
        %c = load i16, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 2)
        %d = load i64, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 4), align 4
        %e = load i32, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 12)
        %b32 = zext i8 %b to i32
        %c32 = zext i16 %c to i32
        %high = lshr i64 %d, 32
        %d32 = trunc i64 %high to i32
        %bc = mul i32 %b32, %c32
        %de = shl i32 %d32, %e
        %result = add i32 %bc, %de
        ret i32 %result";
    check_amd(globals, body, |_| 254 * 3 + (4 << 5));
}

#[test]
fn only_memory_that_is_unwritten_goes_through_the_scalar_cache() {
    let loads = |attribute: &str, before: &str| {
        let ir = format!(
            "define amdgpu_kernel void @k(ptr {attribute} %in, ptr %out, i1 %again) {{
               br label %loop
             loop:
               {before}
               %value = load <8 x i32>, ptr %in
               br i1 %again, label %loop, label %end
             end:
               store <8 x i32> %value, ptr %out
               ret void
             }}"
        );
        instructions(&ir, "gfx1100", &["s_load_b256", "global_load"])
    };
    let (scalar, vector) = ("s_load_b256", "global_load_b128; global_load_b128");
    assert!(loads("", "").ends_with(scalar));
    assert!(loads("noalias", "store i32 0, ptr %out").ends_with(scalar));
    assert!(loads("", "store i32 0, ptr %out").ends_with(vector));
    assert!(loads("noalias", "store i32 0, ptr %in").ends_with(vector));
    assert!(loads("noalias", "load atomic i32, ptr %out acquire, align 4").ends_with(vector));
}

#[test]
fn a_narrow_hidden_argument_is_a_scalar_load() {
    let ir = "define amdgpu_kernel void @k(ptr %out) {
          %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
          %at = getelementptr i8, ptr addrspace(4) %hidden, i64 14
          %size = load i16, ptr addrspace(4) %at
          store i16 %size, ptr %out
          ret void
        }";
    assert_eq!(instructions(ir, "gfx1100", &["global_load"]), "");
}

#[test]
fn a_small_array_with_variable_indices_stays_in_registers() {
    let body = "
        %array = alloca [4 x { i32, i16 }]
        call void @llvm.memset.p0.i64(ptr %array, i8 1, i64 32, i1 false)
        %written = and i32 %t, 3
        %read = udiv i32 %t, 10
        %to = getelementptr { i32, i16 }, ptr %array, i32 %written, i32 1
        store i16 7, ptr %to
        %from = getelementptr { i32, i16 }, ptr %array, i32 %read, i32 1
        %value = load i16, ptr %from
        %result = zext i16 %value to i32
        ret i32 %result";
    check_amd("", body, |t| if t % 4 == t / 10 { 7 } else { 0x101 });
    assert_eq!(instructions(&format!("define i32 @f(i32 %t) {{ {body} }}"), "gfx942", &["scratch_"]), "");
}

#[test]
fn casts_keep_null_and_know_their_space() {
    for (space, object) in [(3, "@shared"), (5, "%stack")] {
        let body = format!(
            "%stack = alloca i32, addrspace(5)
             %odd = trunc i32 %t to i1
             %segment = select i1 %odd, ptr addrspace({space}) {object},
               ptr addrspace({space}) inttoptr (i32 -1 to ptr addrspace({space}))
             %cast = addrspacecast ptr addrspace({space}) %segment to ptr
             %flat = call ptr asm \"\", \"=v,0\"(ptr %cast)
             %back = addrspacecast ptr %flat to ptr addrspace({space})
             %null = icmp eq ptr %flat, null
             %same = icmp eq ptr addrspace({space}) %back, %segment
             %shared = call i1 @llvm.amdgcn.is.shared(ptr %flat)
             %private = call i1 @llvm.amdgcn.is.private(ptr %flat)
             %a = select i1 %null, i32 1, i32 0
             %b = select i1 %shared, i32 3, i32 %a
             %c = select i1 %private, i32 5, i32 %b
             %result = select i1 %same, i32 %c, i32 -1
             ret i32 %result"
        );
        check_amd("@shared = addrspace(3) global i32 undef", &body, |t| if t % 2 == 1 { space } else { 1 });
    }
}

#[test]
fn a_wide_flat_atomic_operation_works_on_the_stack() {
    let body = "
        %stack = alloca i64, addrspace(5)
        %local = addrspacecast ptr addrspace(5) %stack to ptr
        %global = getelementptr i64, ptr @counters, i32 %t
        %odd = trunc i32 %t to i1
        %at = select i1 %odd, ptr %local, ptr %global
        store i64 10, ptr %at
        %old = atomicrmw add ptr %at, i64 5 monotonic
        cmpxchg ptr %at, i64 15, i64 20 monotonic monotonic
        %new = load i64, ptr %at
        %sum = add i64 %old, %new
        %result = trunc i64 %sum to i32
        ret i32 %result";
    check_amd("@counters = global [40 x i64] zeroinitializer", body, |_| 30);
}

#[test]
fn functions_find_the_lds_of_their_kernel() {
    let globals = "
        @direct = addrspace(3) global [40 x i8] undef
        @indirect = addrspace(3) global [40 x i32] undef
        @own = addrspace(3) global [40 x i64] undef
        @unused = addrspace(3) global [999 x i8] undef
        @pointer = addrspace(1) global ptr @through_pointer
        define void @by_name(i32 %t) noinline {
          %at = getelementptr i8, ptr addrspace(3) @direct, i32 %t
          store i8 1, ptr addrspace(3) %at
          ret void
        }
        define void @through_pointer(i32 %t) noinline {
          %at = getelementptr i32, ptr addrspace(3) @indirect, i32 %t
          store i32 20, ptr addrspace(3) %at
          ret void
        }";
    let body = "
        %own = getelementptr i64, ptr addrspace(3) @own, i32 %t
        store i32 300, ptr addrspace(3) %own
        call void @by_name(i32 %t)
        %callee = load ptr, ptr addrspace(1) @pointer
        call void %callee(i32 %t)
        %direct = getelementptr i8, ptr addrspace(3) @direct, i32 %t
        %indirect = getelementptr i32, ptr addrspace(3) @indirect, i32 %t
        %byte = load i8, ptr addrspace(3) %direct
        %a = zext i8 %byte to i32
        %b = load i32, ptr addrspace(3) %indirect
        %c = load i32, ptr addrspace(3) %own
        %size = call i32 @llvm.amdgcn.groupstaticsize()
        %ab = add i32 %a, %b
        %abc = add i32 %ab, %c
        %scaled = mul i32 %size, 1000
        %result = add i32 %abc, %scaled
        ret i32 %result";
    check_amd(globals, body, |_| 528_321);
}

#[test]
fn dynamic_lds_starts_after_the_static_and_fixed_addresses_hold() {
    let globals = "
        @fixed = addrspace(3) global i32 undef, !absolute_symbol !0
        @static = addrspace(3) global [5 x i8] undef
        @dynamic = external addrspace(3) global [0 x i8], align 32
        !0 = !{i32 64, i32 65}
        define i32 @start() noinline { ret i32 ptrtoint (ptr addrspace(3) @dynamic to i32) }";
    let body = "
        %start = call i32 @start()
        %scaled = mul i32 %start, ptrtoint (ptr addrspace(3) @fixed to i32)
        %result = add i32 %scaled, ptrtoint (ptr addrspace(3) @static to i32)
        ret i32 %result";
    check_amd(globals, body, |_| 96 * 64 + 68);
}

#[test]
fn too_much_lds_is_an_error() {
    let ir = "@tile = addrspace(3) global [65540 x i8] undef
        define amdgpu_kernel void @k() { store i8 0, ptr addrspace(3) @tile ret void }";
    assert!(compile(ir, "gfx942").unwrap_err().contains("needs 65540 bytes of LDS, and the limit is 65536"));
}

#[test]
fn orderings_and_scopes_control_the_caches() {
    let exchange = "%old = atomicrmw xchg ptr addrspace(1) %p, i32 %v syncscope(\"agent\") acq_rel";
    let acquire = "%old = load atomic i32, ptr addrspace(1) %p syncscope(\"workgroup\") acquire, align 4";
    let release = "store atomic i32 %v, ptr addrspace(1) %p release, align 4";
    let volatile = "store volatile i32 %v, ptr addrspace(1) %p";
    let cases = [
        (
            "gfx942",
            exchange,
            "buffer_wbl2 sc1; s_waitcnt vmcnt(0); global_atomic_swap; s_waitcnt vmcnt(0); buffer_inv sc1",
        ),
        ("gfx942", acquire, "global_load_dword sc0"),
        ("gfx942", release, "buffer_wbl2 sc0 sc1; s_waitcnt vmcnt(0); global_store_dword sc0 sc1"),
        ("gfx942", volatile, "global_store_dword sc0 sc1; s_waitcnt vmcnt(0)"),
        ("gfx1100", exchange, "global_atomic_swap_b32; s_waitcnt_vscnt; buffer_gl1_inv; buffer_gl0_inv"),
        ("gfx1100", acquire, "global_load_b32 glc; s_waitcnt vmcnt(0); buffer_gl0_inv"),
        ("gfx1100", volatile, "global_store_b32 dlc; s_waitcnt_vscnt"),
    ];
    for (cpu, operation, expected) in cases {
        let ir = format!("define void @f(ptr addrspace(1) %p, i32 %v) {{ {operation} ret void }}");
        let found = instructions(&ir, cpu, &["global_", "buffer_", "s_waitcnt"]);
        assert!(found.contains(expected), "{cpu}: {operation}\n{found}");
    }
}
