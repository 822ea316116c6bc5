//! Calls, most of them between modules that know nothing of each other but the convention.

use crate::{check, check_linked};

#[test]
fn values_of_every_shape_pass_both_ways() {
    // With each type, how many of its first bytes hold no padding.
    let types = [
        ("i8", 1),
        ("i24", 3),
        ("i64", 8),
        ("i128", 16),
        ("half", 2),
        ("bfloat", 2),
        ("double", 8),
        ("<3 x i8>", 3),
        ("<4 x i8>", 4),
        ("<5 x half>", 10),
        ("<3 x i64>", 24),
        ("[3 x i16]", 6),
        ("{ i8, i8, i16, float, [2 x <2 x i16>] }", 16),
        ("<{ i8, i32, i64 }>", 13),
    ];
    let pattern: String = (0..96).map(|byte| format!("\\{byte:02x}")).collect();
    for (ty, len) in types {
        let signature = format!("{ty} @choose(i1 %first, {ty} %a, i8 %between, {ty} %b)");
        let callee = format!("define {signature} {{ %c = select i1 %first, {ty} %a, {ty} %b ret {ty} %c }}");
        let caller = format!("declare {signature} @pattern = constant [96 x i8] c\"{pattern}\"");
        let body = format!(
            "%slot = alloca {ty}
             %a = load {ty}, ptr @pattern, align 1
             %b = load {ty}, ptr getelementptr (i8, ptr @pattern, i32 40), align 1
             %first = icmp ult i32 %t, 24
             %chosen = call {ty} @choose(i1 %first, {ty} %a, i8 -1, {ty} %b)
             store {ty} %chosen, ptr %slot
             %index = urem i32 %t, {len}
             %address = getelementptr i8, ptr %slot, i32 %index
             %byte = load i8, ptr %address
             %result = zext i8 %byte to i32
             ret i32 %result"
        );
        check_linked(&[&caller, &callee], &body, |t| t % len + if t < 24 { 0 } else { 40 });
    }
}

#[test]
fn small_integers_are_extended_as_their_attributes_say() {
    let callee = "
        define signext i16 @mix(i8 signext %a, i8 zeroext %b) {
          %x = sext i8 %a to i16
          %y = zext i8 %b to i16
          %product = mul i16 %x, %y
          ret i16 %product
        }";
    let body = "
          %scaled = mul i32 %t, 37
          %byte = trunc i32 %scaled to i8
          %mixed = call signext i16 @mix(i8 signext %byte, i8 zeroext %byte)
          %result = sext i16 %mixed to i32
          ret i32 %result";
    check_linked(&["declare signext i16 @mix(i8 signext, i8 zeroext)", callee], body, |t| {
        (i32::from((t * 37) as i8) * i32::from((t * 37) as u8)) as u32
    });
}

#[test]
fn a_callee_changes_only_its_own_copy_of_a_structure() {
    let callee = "
        define void @bump(ptr sret(i32) %out, ptr byval([4 x i32]) align 4 %copy, i32 %index) {
          %address = getelementptr i32, ptr %copy, i32 %index
          store i32 1000, ptr %address
          %all = load <4 x i32>, ptr %copy, align 4
          %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %all)
          store i32 %sum, ptr %out
          ret void
        }";
    let body = "
          %array = alloca [4 x i32]
          %out = alloca i32
          store [4 x i32] [i32 1, i32 2, i32 4, i32 8], ptr %array
          %index = and i32 %t, 3
          call void @bump(ptr sret(i32) %out, ptr byval([4 x i32]) align 4 %array, i32 %index)
          %sum = load i32, ptr %out
          %first = load i32, ptr %array
          %result = add i32 %sum, %first
          ret i32 %result";
    let caller = "declare void @bump(ptr sret(i32), ptr byval([4 x i32]) align 4, i32)";
    check_linked(&[caller, callee], body, |t| 1016 - (1 << (t % 4)));
}

#[test]
fn variable_arguments_keep_their_alignment() {
    let callee = "
        define i32 @sum(i32 %first, ...) {
          %list = alloca ptr
          call void @llvm.va_start.p0(ptr %list)
          %a = va_arg ptr %list, i32
          %b = va_arg ptr %list, double
          %c = va_arg ptr %list, i32
          call void @llvm.va_end.p0(ptr %list)
          %whole = fptoui double %b to i32
          %x = mul i32 %a, %whole
          %y = add i32 %x, %c
          %z = sub i32 %y, %first
          ret i32 %z
        }";
    let body = "%result = call i32 (i32, ...) @sum(i32 1, i32 %t, double 7.5, i32 100) ret i32 %result";
    check_linked(&["declare i32 @sum(i32, ...)", callee], body, |t| 7 * t + 99);
}

#[test]
fn recursion_through_pointers_gives_each_call_its_own_frame() {
    let functions = "
        @steps = constant [2 x ptr] [ptr @down, ptr @stop]
        define i32 @stop(ptr %above) {
          ret i32 5
        }
        define i32 @down(ptr %above) {
          %frame = alloca i32
          %n = load i32, ptr %above
          %less = sub i32 %n, 1
          store i32 %less, ptr %frame
          %last = icmp eq i32 %n, 0
          %index = zext i1 %last to i32
          %entry = getelementptr ptr, ptr @steps, i32 %index
          %step = load ptr, ptr %entry
          %below = call i32 %step(ptr %frame)
          %again = load i32, ptr %above
          %sum = add i32 %below, %again
          ret i32 %sum
        }";
    let body = "
          %top = alloca i32
          %depth = urem i32 %t, 9
          store i32 %depth, ptr %top
          %result = call i32 @down(ptr %top)
          ret i32 %result";
    check(functions, body, |t| 5 + (0..=t % 9).sum::<u32>());
}

#[test]
fn intrinsics_that_only_move_lanes_or_give_hints() {
    let body = r#"
          %steps = call <4 x i8> @llvm.stepvector.v4i8()
          %back = call <4 x i8> @llvm.vector.reverse.v4i8(<4 x i8> %steps)
          %spliced = call <4 x i8> @llvm.vector.splice.v4i8(<4 x i8> %steps, <4 x i8> %back, i32 -3)
          %own = bitcast i32 %t to <4 x i8>
          %mixed = call <8 x i8> @llvm.vector.interleave2.v8i8(<4 x i8> %own, <4 x i8> %spliced)
          %pair = call <2 x i8> @llvm.vector.extract.v2i8.v8i8(<8 x i8> %mixed, i64 0)
          %all = call <4 x i8> @llvm.vector.insert.v4i8.v2i8(<4 x i8> %back, <2 x i8> %pair, i64 2)
          %word = bitcast <4 x i8> %all to i32
          call void (...) @llvm.fake.use(i32 %word)
          %allowed = call i1 @llvm.allow.ubsan.check(i8 7)
          %result = select i1 %allowed, i32 %word, i32 0
          ret i32 %result"#;
    check("declare void @llvm.fake.use(...)", body, |t| 0x0100_0203 | t << 16);
}
