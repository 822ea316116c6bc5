//! Shared memory, the stack, copies and initialisers.

use crate::{THREADS, check};

#[test]
fn threads_exchange_values_through_shared_memory() {
    let body = "
          %mine = getelementptr i16, ptr addrspace(3) @tile, i32 %t
          %narrow = trunc i32 %t to i16
          store i16 %narrow, ptr addrspace(3) %mine
          call void @sync()
          %opposite = sub i32 39, %t
          %theirs = getelementptr i16, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %opposite
          %value = load i16, ptr %theirs
          %result = zext i16 %value to i32
          ret i32 %result";
    check("@tile = addrspace(3) global [40 x i16] undef", body, |t| THREADS - 1 - t);
}

#[test]
fn a_generic_pointer_reaches_every_space() {
    let globals = "
        @shared = addrspace(3) global i32 undef
        @constant = addrspace(4) constant i32 30
        @global = addrspace(1) global i32 40";
    let body = "
          %local = alloca i32
          %table = alloca <4 x ptr>
          store i32 10, ptr %local
          store i32 20, ptr addrspace(3) @shared
          call void @sync()
          %pointers = insertelement <4 x ptr> <ptr null, ptr addrspacecast (ptr addrspace(3) @shared to ptr),
            ptr addrspacecast (ptr addrspace(4) @constant to ptr), ptr addrspacecast (ptr addrspace(1) @global to ptr)>,
            ptr %local, i32 0
          store <4 x ptr> %pointers, ptr %table
          %index = and i32 %t, 3
          %slot = getelementptr ptr, ptr %table, i32 %index
          %pointer = load ptr, ptr %slot
          %result = load i32, ptr %pointer
          ret i32 %result";
    check(globals, body, |t| 10 + t % 4 * 10);
}

#[test]
fn initialisers_hold_their_bytes_and_addresses() {
    let globals = r#"
        @text = addrspace(1) constant [8 x i8] c"warpwave"
        @mixed = addrspace(1) global <{ i8, i24, half, <3 x i16>, { i8, i32 }, i128, <8 x i1> }> <{
          i8 1, i24 -2, half 1.0, <3 x i16> <i16 3, i16 4, i16 5>, { i8, i32 } { i8 6, i32 -7 }, i128 -8,
          <8 x i1> <i1 1, i1 0, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0> }>
        @links = addrspace(1) global { i8, ptr, ptr addrspace(1) } { i8 9,
          ptr addrspacecast (ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @text, i32 4) to ptr),
          ptr addrspace(1) @text }"#;
    let byte_at = |start: &str, pointer: &str, offsets: &[u8]| {
        let offsets: Vec<_> = offsets.iter().map(|offset| format!("i8 {offset}")).collect();
        let (count, offsets) = (offsets.len(), offsets.join(", "));
        format!(
            "{start}
             %index = urem i32 %t, {count}
             %offset = extractelement <{count} x i8> <{offsets}>, i32 %index
             %address = getelementptr i8, {pointer}, i8 %offset
             %byte = load i8, {} %address
             %result = zext i8 %byte to i32
             ret i32 %result",
            pointer.rsplit_once(' ').unwrap().0
        )
    };
    let body = byte_at("", "ptr addrspace(1) @mixed", &[0, 1, 3, 6, 7, 11, 15, 19, 22, 23, 38, 39]);
    check(globals, &body, |t| [1, 254, 255, 0x3c, 3, 5, 6, 249, 255, 248, 255, 9][t as usize % 12]);
    for (pointer, offset, text) in [("ptr", 8, b"wave"), ("ptr addrspace(1)", 16, b"warp")] {
        let link = format!("ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @links, i32 {offset})");
        let body =
            byte_at(&format!("%link = load volatile {pointer}, {link}"), &format!("{pointer} %link"), &[0, 1, 2, 3]);
        check(globals, &body, |t| text[t as usize % 4].into());
    }
}

#[test]
fn copies_overlap_either_way_at_any_alignment() {
    let pattern: String = (0..200).map(|byte| format!("\\{byte:02x}")).collect();
    for (length, fixed) in [("%t", None), ("13", Some(13)), ("150", Some(150))] {
        let body = format!(
            "%array = alloca [200 x i8], align 8
             call void @llvm.memcpy.p0.p0.i32(ptr align 8 %array, ptr @pattern, i32 200, i1 false)
             %offset = urem i32 %t, 7
             %to = getelementptr i8, ptr %array, i32 %offset
             %from = getelementptr i8, ptr %array, i32 3
             call void @llvm.memmove.p0.p0.i32(ptr %to, ptr %from, i32 {length}, i1 false)
             %end = getelementptr i8, ptr %to, i32 {length}
             %beyond = getelementptr i8, ptr %end, i32 1
             call void @llvm.memset.p0.i32(ptr %beyond, i8 -1, i32 %offset, i1 false)
             %last = getelementptr i8, ptr %end, i32 -1
             %inside = icmp eq i32 %t, 0
             %window = select i1 %inside, ptr %array, ptr %last
             %result = load i32, ptr %window, align 1
             ret i32 %result"
        );
        check(&format!("@pattern = constant [200 x i8] c\"{pattern}\""), &body, |t| {
            let (mut array, offset): (Vec<u8>, _) = ((0..200).collect(), t as usize % 7);
            let length = fixed.unwrap_or(t as usize);
            array.copy_within(3..3 + length, offset);
            array[offset + length + 1..][..offset].fill(0xff);
            crate::words(&array[if t == 0 { 0 } else { offset + length - 1 }..])[0]
        });
    }
}

#[test]
fn a_pattern_is_stored_so_many_times() {
    let body = "%slots = alloca [4 x i24]
        call void @llvm.memset(ptr %slots, i8 0, i32 16, i1 false)
        %count = and i32 %t, 3
        call void @llvm.experimental.memset.pattern(ptr %slots, i24 66051, i32 %count, i1 false)
        %second = getelementptr i32, ptr %slots, i32 1
        %r = load i32, ptr %second
        ret i32 %r";
    check("", body, |t| if t % 4 > 1 { 66051 } else { 0 });
}
