use fastrand::Rng;
use warpwave_interpreter::Argument::{self, Bits, Buffer};
use warpwave_ir::{Flags, Op, Type};

use crate::harness::{Case, Mock, TARGETS};

const LENGTHS: [u128; 8] = [0, 1, 7, 31, 64, 129, 256, 301];

fn buffer(seed: u64) -> Argument {
    let mut rng = Rng::with_seed(seed);
    Buffer((0..400).map(|_| rng.u8(..)).collect())
}

/// A transfer between offsets `%i` and `%j` of one buffer, or to the first from another buffer.
fn transfer(call: &str) -> String {
    format!(
        "define void @f(ptr %p, ptr addrspace(1) %other, i64 %i, i64 %j, i32 %n) {{
           %to = getelementptr i8, ptr %p, i64 %i
           %from = getelementptr i8, ptr %p, i64 %j
           %global = addrspacecast ptr %from to ptr addrspace(1)
           %byte = trunc i64 %j to i8
           call void @llvm.{call}
           ret void
         }}"
    )
}

#[test]
fn transfers_of_every_length_and_alignment() {
    let sources = [
        ("memcpy", "ptr addrspace(1) align @ %other"),
        ("memmove", "ptr align @ %from"),
        ("memmove", "ptr addrspace(1) align @ %global"),
        ("memset", "i8 %byte"),
    ];
    for (target, (name, source)) in TARGETS.into_iter().flat_map(|target| sources.map(|source| (target, source))) {
        for align in [1, 2, 8, 16] {
            let source = source.replace('@', &align.to_string());
            let case = |length: &str| {
                Case::new(
                    target,
                    &transfer(&format!("{name}(ptr align {align} %to, {source}, i32 {length}, i1 false)")),
                )
            };
            let variable = case("%n");
            for length in LENGTHS {
                let inputs = [(1, 3), (3, 1)]
                    .map(|(i, j)| vec![buffer(1), buffer(2), Bits(i * align), Bits(j * align), Bits(length)]);
                variable.check(inputs.clone());
                case(&length.to_string()).check(inputs);
            }
        }
    }
}

#[test]
fn a_short_copy_uses_the_widest_accesses_and_stays_volatile() {
    let case = Case::new(Mock::Rich, &transfer("memcpy(ptr align 16 %to, ptr align 16 %from, i32 27, i1 true)"));
    let loads: Vec<Type> =
        case.operations().filter(|inst| matches!(inst.op, Op::Load(_))).map(|inst| inst.ty).collect();
    assert_eq!(loads, [Type::I32.vector(4), Type::I32.vector(2), Type::I16, Type::I8]);
    assert_eq!(case.operations().filter(|inst| inst.flags.contains(Flags::VOLATILE)).count(), 8);
}

#[test]
fn masked_accesses_touch_only_their_lanes() {
    for (load, store, addresses) in
        [("load", "store", "ptr align 4 %p"), ("gather", "scatter", "<4 x ptr> align 2 %each")]
    {
        let text = format!(
            "define <4 x i16> @f(ptr %p, <4 x i1> %mask, <4 x i16> %values) {{
               %each = getelementptr i16, ptr %p, <4 x i64> <i64 2, i64 0, i64 2, i64 3>
               %r = call <4 x i16> @llvm.masked.{load}({addresses}, <4 x i1> %mask, <4 x i16> %values)
               call void @llvm.masked.{store}(<4 x i16> %values, {addresses}, <4 x i1> %mask)
               ret <4 x i16> %r
             }}"
        );
        // Without the last lane, the buffer ends before it.
        let arguments =
            |mask| vec![Buffer((1..=if mask < 8 { 6 } else { 8 }).collect()), Bits(mask), Bits(0x1122_3344_5566_7788)];
        Case::new(Mock::Bare, &text).check((0..16).map(arguments));
    }
}
