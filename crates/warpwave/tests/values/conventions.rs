//! AMD's calling conventions: where values lie, and that they get there.

use std::fmt::Write;

use warpwave_sim::Argument;

use crate::{Setup, amd_configurations, check_amd, run, words};

fn describe(cpu: &str, ir: &str) -> String {
    warpwave::abi(ir.as_bytes(), &Setup::new(cpu).options).unwrap_or_else(|error| error.to_string())
}

#[test]
fn arguments_of_functions_lie_where_llvm_puts_them() {
    let ir = r#"
        define signext i8 @small(i1 zeroext %a, <4 x i8> %b, <3 x half> %c, i65 %d, {} %e, ...) { unreachable }
        define [33 x i32] @large([29 x i32] %a, i64 %b, ptr addrspace(5) byval([5 x i8]) align 16 %c, i8 %d) {
          unreachable
        }
        define i32 @scalar(i32 inreg %a, [19 x i32] inreg %b) {
          %id = call i32 @llvm.amdgcn.workgroup.id.y()
          ret i32 %id
        }
        define void @lean([8 x i32] inreg %a) "amdgpu-no-dispatch-ptr" { unreachable }"#;
    let expected = "\
function small
  argument 0: i1 in v0, zero-extended
  argument 1: <4 x i8> in v[1:4]
  argument 2: <3 x half> in v[5:6]
  argument 3: i65 in v[7:9]
  argument 4: {  } takes no space
  further arguments: ptr in v[10:11]
  result: i8 in v0, sign-extended
function large
  address of the result: ptr addrspace(5) in v0
  argument 0: [29 x i32] in v[1:29]
  argument 1: i64 in v30, then on the stack at offset 0
  argument 2: byval [5 x i8] on the stack at offset 16
  argument 3: i8 on the stack at offset 24
  result: [33 x i32] in memory
function scalar
  argument 0: i32 in s0
  argument 1: [19 x i32] in s[1:3], then in s[16:29], then in v[0:1]
  result: i32 in v0
  workgroup.id.y: in s13
function lean
  argument 0: [8 x i32] in s[0:5], then in s[16:17]
";
    assert_eq!(describe("gfx942", ir), expected);
}

#[test]
fn a_kernel_asks_only_for_what_it_and_its_callees_read() {
    let ir = "
        define internal i16 @height() noinline {
          %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
          %address = getelementptr i8, ptr addrspace(4) %hidden, i64 14
          %height = load i16, ptr addrspace(4) %address
          ret i16 %height
        }
        define amdgpu_kernel void @k(i8 inreg %a, i64 inreg %b, ptr addrspace(4) byref(i16) align 32 %c) {
          call i16 @height()
          ret void
        }";
    let expected = "\
function height
  result: i16 in v0
  implicitarg.ptr: in s[8:9]
kernel k
  argument 0: i8 at offset 0, preloaded in s2
  argument 1: i64 at offset 8, preloaded in s[4:5]
  argument 2: byref i16 at offset 32
  hidden_group_size_y: at offset 54
  kernarg.segment.ptr: in s[0:1]
  workgroup.id.x: in s6
";
    assert_eq!(describe("gfx942", ir), expected);
}

#[test]
fn what_no_convention_covers_is_refused() {
    let cases = [
        ("define ptx_device void @f() { unreachable }", "`ptx_device` is not supported"),
        ("define void @f(ptr addrspace(5) byval([4000000000 x i8]) %p) { ret void }", "4000000000 bytes"),
        ("define void @f([100000 x i32] %a) { ret void }", "more than 65536 registers"),
    ];
    for (ir, cause) in cases {
        let message = describe("gfx1100", ir);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn kernel_arguments_of_every_shape_arrive() {
    let bytes = |seed: u8, len: u8| (0..len).map(|index| seed + index).collect::<Vec<_>>();
    for inreg in ["", "inreg"] {
        let ir = format!(
            "define amdgpu_kernel void @k(ptr {inreg} %out, i1 {inreg} %flag, i8 {inreg} %byte, i16 {inreg} %half,
                 <{{ i8, i64, i16 }}> {inreg} %packed, i32 {inreg} %unused, <3 x i32> {inreg} %vector,
                 ptr addrspace(4) byref([40 x i8]) %bytes) {{
               %wide = zext i1 %flag to i8
               %a = insertvalue <{{ i8, i8, i16, <{{ i8, i64, i16 }}>, i8 }}> poison, i8 %wide, 0
               %b = insertvalue <{{ i8, i8, i16, <{{ i8, i64, i16 }}>, i8 }}> %a, i8 %byte, 1
               %c = insertvalue <{{ i8, i8, i16, <{{ i8, i64, i16 }}>, i8 }}> %b, i16 %half, 2
               %d = insertvalue <{{ i8, i8, i16, <{{ i8, i64, i16 }}>, i8 }}> %c, <{{ i8, i64, i16 }}> %packed, 3
               %address = getelementptr i8, ptr addrspace(4) %bytes, i8 %byte
               %chosen = load i8, ptr addrspace(4) %address
               %e = insertvalue <{{ i8, i8, i16, <{{ i8, i64, i16 }}>, i8 }}> %d, i8 %chosen, 4
               store <{{ i8, i8, i16, <{{ i8, i64, i16 }}>, i8 }}> %e, ptr %out
               %rest = getelementptr i8, ptr %out, i32 16
               store <3 x i32> %vector, ptr %rest
               ret void
             }}"
        );
        let values = [vec![1], vec![37], bytes(10, 2), bytes(20, 11), bytes(0, 4), bytes(50, 16), bytes(100, 40)];
        let expected = [vec![1, 37], bytes(10, 2), bytes(20, 11), vec![137], bytes(50, 12)].concat();
        for setup in amd_configurations() {
            let arguments = [Argument::Buffer(vec![0; 28])].into_iter().chain(values.clone().map(Argument::Bytes));
            assert_eq!(run(&[&ir], &setup, [1, 1], arguments.collect())[0], expected, "{setup:?}");
        }
    }
}

/// A callee returns all its arguments, perhaps through a function that only forwards them, and the caller counts those
/// that come back changed.
#[test]
fn long_lists_of_arguments_and_results_survive_a_round_trip() {
    const TYPES: [(&str, u32); 13] = [
        ("i1", 1),
        ("i8", 8),
        ("half", 16),
        ("i24", 24),
        ("i48", 48),
        ("double", 64),
        ("i96", 96),
        ("<3 x i1>", 3),
        ("<5 x i8>", 40),
        ("<3 x i16>", 48),
        ("<3 x bfloat>", 48),
        ("<7 x float>", 224),
        ("<2 x i64>", 128),
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for count in [1, 3, 6, 9, 14, 20] {
        let chosen: Vec<_> = (0..count).map(|_| TYPES[random.usize(..TYPES.len())]).collect();
        let result = format!("{{ {} }}", chosen.iter().map(|entry| entry.0).collect::<Vec<_>>().join(", "));
        let (mut params, mut gather, mut make, mut compare) = (Vec::new(), String::new(), String::new(), String::new());
        for (i, (ty, bits)) in chosen.into_iter().enumerate() {
            let is_scalar = random.u8(..3) == 0;
            let extension = if ty.starts_with('i') { ["", "signext", "zeroext"][random.usize(..3)] } else { "" };
            params.push(format!("{ty} {extension} {} %p{i}", if is_scalar { "inreg" } else { "" }));
            let (next, seed, factor) = (i + 1, if is_scalar { "%uniform" } else { "%varying" }, random.u128(..));
            _ = writeln!(gather, "%r{next} = insertvalue {result} %r{i}, {ty} %p{i}, {i}");
            _ = writeln!(
                make,
                "%wide{i} = mul i256 {seed}, {factor}
                 %bits{i} = trunc i256 %wide{i} to i{bits}
                 %p{i} = bitcast i{bits} %bits{i} to {ty}"
            );
            _ = writeln!(
                compare,
                "%back{i} = extractvalue {result} %all, {i}
                 %again{i} = bitcast {ty} %back{i} to i{bits}
                 %differs{i} = icmp ne i{bits} %again{i}, %bits{i}
                 %one{i} = zext i1 %differs{i} to i32
                 %count{next} = add i32 %count{i}, %one{i}"
            );
        }
        let params = params.join(", ");
        let functions = format!(
            "define {result} @echo({params}) noinline {{
               %r0 = freeze {result} poison
               {gather}
               ret {result} %r{count}
             }}
             define {result} @forward({params}) noinline {{
               %all = tail call {result} @echo({params})
               ret {result} %all
             }}"
        );
        let body = format!(
            "%zero = load i256, ptr %memory
             %uniform = add i256 %zero, 12345
             %id = zext i32 %t to i256
             %varying = add i256 %uniform, %id
             {make}
             %odd = trunc i32 %t to i1
             %callee = select i1 %odd, ptr @echo, ptr @forward
             %all = call {result} %callee({params})
             %count0 = add i32 %t, 0
             {compare}
             ret i32 %count{count}"
        );
        check_amd(&functions, &body, |t| t);
    }
}

/// With every vector register in use, the saved scalar ones have to wait in memory.
#[test]
fn a_callee_restores_what_it_must_preserve() {
    for vgprs in [48, 128] {
        let registers = (0..vgprs).map(|n| format!("v{n}")).chain((30..32).chain(35..96).map(|n| format!("s{n}")));
        let (text, clobbers): (String, Vec<String>) =
            registers.map(|name| (format!("{}_mov_b32 {name}, -1\\0A", &name[..1]), format!("~{{{name}}}"))).unzip();
        let functions = format!(
            r#"define void @overwrite() noinline "amdgpu-num-vgpr"="128" {{
                 call void asm sideeffect "{text}", "{}"()
                 ret void
               }}
               define i32 @hold(i32 %lane, i32 inreg %shared) noinline {{
                 call void @overwrite()
                 %sum = add i32 %lane, %shared
                 ret i32 %sum
               }}"#,
            clobbers.join(",")
        );
        let body = "
              %odd = trunc i32 %t to i1
              br i1 %odd, label %call, label %done
            call:
              %held = call i32 @hold(i32 %t, i32 inreg 1000)
              br label %done
            done:
              %chosen = phi i32 [ %held, %call ], [ 0, %entry ]
              %result = add i32 %chosen, %t
              ret i32 %result";
        check_amd(&functions, body, |t| t + t % 2 * (t + 1000));
    }
}

/// Each frame has 4 KB, and the last argument is on the stack.
#[test]
fn tail_calls_do_not_grow_the_stack() {
    let functions = "
        define i32 @count(i32 inreg %left, [31 x i32] %filler, i32 %sum) {
          %frame = alloca [1024 x i32], addrspace(5)
          store volatile i32 %sum, ptr addrspace(5) %frame
          %done = icmp eq i32 %left, 0
          br i1 %done, label %stop, label %again
        again:
          %less = sub i32 %left, 1
          %more = add i32 %sum, %left
          %result = musttail call i32 @count(i32 inreg %less, [31 x i32] poison, i32 %more)
          ret i32 %result
        stop:
          ret i32 %sum
        }";
    let body = "%result = call i32 @count(i32 inreg 500, [31 x i32] poison, i32 %t) ret i32 %result";
    check_amd(functions, body, |t| t + 500 * 501 / 2);
}

#[test]
fn the_stack_grows_by_the_most_that_a_lane_needs() {
    let functions = "
        define void @scribble() noinline {
          %frame = alloca [64 x i32], addrspace(5)
          store volatile [64 x i32] zeroinitializer, ptr addrspace(5) %frame
          ret void
        }
        define i32 @last([31 x i32] %filler, i32 %index) noinline {
        entry:
          %aligned = alloca i32, align 256, addrspace(5)
          br label %loop
        loop:
          %round = phi i32 [ 0, %entry ], [ %next, %loop ]
          %saved = call ptr addrspace(5) @llvm.stacksave.p5()
          %length = add i32 %index, 1
          %array = alloca i32, i32 %length, align 512, addrspace(5)
          %slot = getelementptr i32, ptr addrspace(5) %array, i32 %index
          store volatile i32 %length, ptr addrspace(5) %slot
          call void @scribble()
          %kept = load volatile i32, ptr addrspace(5) %slot
          call void @llvm.stackrestore.p5(ptr addrspace(5) %saved)
          %next = add i32 %round, 1
          %again = icmp ult i32 %next, 50
          br i1 %again, label %loop, label %done
        done:
          store volatile ptr addrspace(5) %aligned, ptr addrspace(5) %aligned
          %address = load volatile i32, ptr addrspace(5) %aligned
          %misaligned = and i32 %address, 255
          %result = add i32 %kept, %misaligned
          ret i32 %result
        }";
    let body = "%index = mul i32 %t, 5 %result = call i32 @last([31 x i32] poison, i32 %index) ret i32 %result";
    check_amd(functions, body, |t| 5 * t + 1);
}

#[test]
fn implicit_inputs_reach_a_callee_that_no_one_names() {
    let ir = "
        @table = addrspace(1) global ptr @position
        define i32 @position() {
          %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
          %address = getelementptr i8, ptr addrspace(4) %hidden, i64 12
          %size = load i16, ptr addrspace(4) %address
          %width = zext i16 %size to i32
          %group = call i32 @llvm.amdgcn.workgroup.id.x()
          %item = call i32 @llvm.amdgcn.workitem.id.x()
          %start = mul i32 %group, %width
          %position = add i32 %start, %item
          ret i32 %position
        }
        define i32 @twice() noinline {
          %callee = load ptr, ptr addrspace(1) @table
          %first = call i32 %callee()
          %second = call i32 %callee()
          %sum = add i32 %first, %second
          ret i32 %sum
        }
        define amdgpu_kernel void @k(ptr %out) {
          %double = call i32 @twice()
          %slot = getelementptr i16, ptr %out, i32 %double
          store i32 %double, ptr %slot
          ret void
        }";
    for setup in amd_configurations() {
        let buffers = run(&[ir], &setup, [3, 70], vec![Argument::Buffer(vec![0; 4 * 210])]);
        assert_eq!(words(&buffers[0]), (0..420).step_by(2).collect::<Vec<_>>(), "{setup:?}");
    }
}
