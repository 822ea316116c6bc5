//! AMD's buffer fat pointers.

use crate::{Setup, check_amd, check_on};

const HELPERS: &str = "
    define internal P7 @advance(i32 %skipped, P7 %pointer, i32 %bytes) noinline {
      %moved = getelementptr i8, P7 %pointer, i32 %bytes
      ret P7 %moved
    }
    define internal <2 x P7> @swap(<2 x P7> %pair) noinline {
      %swapped = shufflevector <2 x P7> %pair, <2 x P7> poison, <2 x i32> <i32 1, i32 0>
      ret <2 x P7> %swapped
    }";

/// `P7` is short for the type. `%low` and `%high` start buffers over the first 160 bytes of `%memory` and over all from
/// byte 80 on, and `%own` points to the thread's word in `%low`. Word `i` starts as `100 + i`, up to the last thread's.
fn check(body: &str, expected: impl Fn(u32) -> u32) {
    let body = format!(
        "%resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr %memory, i16 0, i64 160, i32 u0x31027000)
         %low = addrspacecast ptr addrspace(8) %resource to P7
         %middle = getelementptr i8, ptr %memory, i32 80
         %high = call P7 @llvm.amdgcn.make.buffer.rsrc(ptr %middle, i16 0, i64 176, i32 u0x31027000)
         %own = getelementptr i32, P7 %low, i32 %t
         %first = add i32 %t, 100
         store i32 %first, P7 %own
         call void @sync()
         %odd = trunc i32 %t to i1
         {body}
         ret i32 %r"
    );
    let [globals, body] = [HELPERS, &body].map(|text| text.replace("P7", "ptr addrspace(7)"));
    check_amd(&globals, &body, expected);
}

#[test]
fn accesses_stay_within_their_buffer() {
    let body = "%far = getelementptr i32, P7 %own, i32 30
        %r = load i32, P7 %far";
    check(body, |t| if t < 10 { 130 + t } else { 0 });
}

#[test]
fn pointers_are_chosen_and_advanced_in_loops() {
    let body = "%start = select i1 %odd, P7 %high, P7 %low
        %count = and i32 %t, 7
        %end = getelementptr i32, P7 %start, i32 %count
        br label %loop
      loop:
        %at = phi P7 [%start, %entry], [%next, %loop]
        %sum = phi i32 [0, %entry], [%r, %loop]
        %word = load i32, P7 %at
        %r = add i32 %sum, %word
        %next = getelementptr i8, P7 %at, i32 4
        %more = icmp ule P7 %next, %end
        br i1 %more, label %loop, label %done
      done:";
    check(body, |t| (0..=t % 8).map(|i| 100 + i + t % 2 * 20).sum());
}

#[test]
fn equality_takes_in_the_descriptor() {
    let body = "%chosen = select i1 %odd, P7 %high, P7 %own
        %same = icmp eq P7 %chosen, %low
        %some = icmp ne P7 %chosen, null
        %both = and i1 %same, %some
        %r = zext i1 %both to i32";
    check(body, |t| u32::from(t == 0));
}

#[test]
fn pointers_survive_integers_and_memory() {
    let body = "%bits = ptrtoint P7 %own to i160
        %flipped = xor i160 %bits, 4
        %other = inttoptr i160 %flipped to P7
        %masked = call P7 @llvm.ptrmask(P7 %other, i32 -9)
        %slot = alloca {i8, P7}, addrspace(5)
        %record = insertvalue {i8, P7} zeroinitializer, P7 %masked, 1
        store volatile {i8, P7} %record, ptr addrspace(5) %slot
        %field = getelementptr i8, ptr addrspace(5) %slot, i32 32
        %offset = load volatile i32, ptr addrspace(5) %field
        %back = load volatile P7, ptr addrspace(5) %field
        %word = load i32, P7 %back
        %r = mul i32 %word, %offset";
    check(body, |t| (100 + ((t ^ 1) & !2)) * 4 * ((t ^ 1) & !2));
}

#[test]
fn pointers_and_their_vectors_are_passed_and_returned() {
    let body = "%moved = call P7 @advance(i32 7, P7 %high, i32 12)
        %one = insertelement <2 x P7> poison, P7 %own, i32 0
        %two = insertelement <2 x P7> %one, P7 %moved, i32 1
        %swapped = call <2 x P7> @swap(<2 x P7> %two)
        %stepped = getelementptr i32, <2 x P7> %swapped, <2 x i32> <i32 2, i32 0>
        %lane = and i32 %t, 1
        %chosen = extractelement <2 x P7> %stepped, i32 %lane
        %r = load i32, P7 %chosen";
    check(body, |t| if t % 2 == 0 { 125 } else { 100 + t });
}

#[test]
fn the_descriptor_is_passed_before_the_offset() {
    let ir = "define i32 @offset(ptr addrspace(7) %p) {
        %r = ptrtoint ptr addrspace(7) %p to i32
        ret i32 %r
      }";
    assert!(Setup::new("gfx942").assembly(&[ir])[0].contains("v_mov_b32_e32 v0, v4"));
}

#[test]
fn values_of_any_type_are_moved() {
    let types = [
        ("i8", 1),
        ("half", 2),
        ("i24", 3),
        ("<3 x half>", 6),
        ("<7 x i8>", 7),
        ("ptr", 8),
        ("<2 x double>", 16),
        ("P7", 20),
        ("{i32, [3 x i16], i16, <3 x float>}", 12),
    ];
    for (ty, bytes) in types {
        let body = format!(
            "%is_first = icmp eq i32 %t, 0
             br i1 %is_first, label %copy, label %read
           copy:
             %value = load {ty}, P7 %high, align 4
             %to = getelementptr i8, P7 %high, i32 96
             store {ty} %value, P7 %to, align 4
             br label %read
           read:
             call void @sync()
             %index = urem i32 %t, {}
             %byte = getelementptr [44 x i32], ptr %memory, i32 1
             %at = getelementptr i8, ptr %byte, i32 %index
             %narrow = load i8, ptr %at
             %r = zext i8 %narrow to i32",
            bytes + 2
        );
        check(&body, |t| Some(t % (bytes + 2)).filter(|&i| i < bytes && i % 4 == 0).map_or(0, |i| 120 + i / 4));
    }
}

#[test]
fn overlapping_buffers_are_moved_in_the_right_direction() {
    let body = "%is_first = icmp eq i32 %t, 0
        br i1 %is_first, label %move, label %read
      move:
        %from = getelementptr i8, P7 %low, i32 76
        %bytes = add i32 %t, 76
        call void @llvm.memmove(P7 align 4 %high, P7 align 4 %from, i32 %bytes, i1 false)
        call void @llvm.memset(P7 %low, i8 0, i32 9, i1 false)
        br label %read
      read:
        call void @sync()
        %r = load i32, P7 %own";
    check(body, |t| match t {
        0..3 => 0,
        20..39 => 99 + t,
        _ => 100 + t,
    });
}

#[test]
fn a_buffer_is_loaded_straight_into_lds() {
    let body =
        "%resource = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc(ptr %memory, i16 0, i64 160, i32 u0x27000)
        %own = getelementptr i32, ptr addrspace(7) %resource, i32 %t
        store volatile i32 %t, ptr addrspace(7) %own
        call void @llvm.amdgcn.load.async.to.lds(ptr addrspace(7) %own, ptr addrspace(3) @lds, i32 4, i32 0, i32 0)
        call void @llvm.amdgcn.asyncmark()
        call void @llvm.amdgcn.wait.asyncmark(i16 0)
        %slot = getelementptr i32, ptr addrspace(3) @lds, i32 %t
        %r = load i32, ptr addrspace(3) %slot
        ret i32 %r";
    check_on(&[Setup::new("gfx942")], &["@lds = internal addrspace(3) global [64 x i32] poison"], body, |t| t);
}

#[test]
fn atomic_operations_use_instructions_or_loops() {
    let body = r#"%a = atomicrmw add P7 %own, i32 %t seq_cst
        %b = atomicrmw nand P7 %own, i32 -1 syncscope("agent") acq_rel
        %c = atomicrmw xor P7 %own, i32 -1 syncscope("agent") monotonic
        %pair = cmpxchg P7 %own, i32 104, i32 7 seq_cst acquire
        %top = getelementptr i8, P7 %own, i32 1
        %d = atomicrmw add P7 %top, i8 3 monotonic
        %new = load atomic i32, P7 %own acquire, align 4
        %r = mul i32 %new, %a"#;
    check(body, |t| (100 + t) * (0x300 + if t == 2 { 7 } else { 100 + 2 * t }));
    let body = r#"store atomic float 1.5, P7 %own release, align 4
        %step = uitofp i32 %t to float
        %old = atomicrmw fadd P7 %own, float %step syncscope("agent") monotonic
        %r = load i32, P7 %own"#;
    check(body, |t| (t as f32 + 1.5).to_bits());
}
