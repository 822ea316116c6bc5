//! Reasonable programs of the kinds on which back ends abort: odd names, cyclic and empty data, dead ends near barriers.

use warpwave::FileType;

use crate::{Setup, check, check_on};

#[test]
fn any_name_stays_a_name() {
    let names = [
        "a b",
        "a\\22b\\5C",
        "a\\0Aret;",
        "*/ x",
        "ядро🙂",
        "%tid",
        "%r1",
        "WARP_SZ",
        "A7",
        "_",
        "1e5",
        "null",
        "- a: #",
        "v0",
        "vcc",
        "$L__BB0_1",
        "func_retval0",
        "kernel_param_0",
        "kernel_param_1",
        "param0",
        "a@rel32@lo",
        "\\0A.end_amdgpu_metadata\\0A",
    ];
    let (mut variables, mut functions, mut sum, mut calls) =
        (String::new(), String::new(), String::new(), String::new());
    for (index, name) in (1..).zip(names) {
        let before = index - 1;
        variables += &format!("@\"{name}\" = addrspace(1) global i32 {index}\n");
        functions += &format!("define i32 @\"{name}\"(i32 %x) noinline {{ %y = add i32 %x, {index}\nret i32 %y }}\n");
        sum += &format!("%x{index} = load volatile i32, ptr addrspace(1) @\"{name}\"\n");
        sum += &format!("%s{index} = add i32 %s{before}, %x{index}\n");
        calls += &format!("%s{index} = call i32 @\"{name}\"(i32 %s{before})\n");
    }
    let (setups, count) = ([Setup::new("sm_90"), Setup::new("gfx942")], names.len() as u32);
    for (globals, lines) in [(variables, sum), (functions, calls)] {
        let body = format!("%s0 = add i32 %t, 0\n{lines}ret i32 %s{count}");
        check_on(&setups, &[&globals], &body, |t| t + count * (count + 1) / 2);
    }
}

#[test]
fn a_name_that_assembly_cannot_have_is_refused_there_alone() {
    for name in [".", ".text", ".Lfunc_end0", "\\FF"] {
        let (ir, options) = (format!("define void @\"{name}\"() {{ ret void }}"), Setup::new("gfx942").options);
        let compile = |file_type| warpwave::compile(ir.as_bytes(), &options.clone().file_type(file_type));
        assert!(compile(FileType::Assembly).unwrap_err().message().contains("assembly cannot have it"), "{name}");
        compile(FileType::Object).unwrap();
    }
}

#[test]
fn initial_values_may_form_cycles_through_members_casts_and_aliases() {
    let globals = "%node = type <{ i8, ptr, {}, i24, ptr addrspace(1) }>
        @first = internal addrspace(1) global %node <{ i8 1, ptr addrspacecast (ptr addrspace(1) @other to ptr), {} {}, i24 10,
            ptr addrspace(1) getelementptr (%node, ptr addrspace(1) @second, i32 0, i32 3) }>
        @second = addrspace(1) global %node <{ i8 2, ptr addrspacecast (ptr addrspace(1) @third to ptr), {} {}, i24 200,
            ptr addrspace(1) getelementptr (%node, ptr addrspace(1) @second, i32 0, i32 3) }>
        @third = private addrspace(1) constant %node <{ i8 3, ptr addrspacecast (ptr addrspace(1) @first to ptr), {} {}, i24 3000,
            ptr addrspace(1) getelementptr (%node, ptr addrspace(1) @first, i32 0, i32 3) }>
        @other = internal alias %node, ptr addrspace(1) @second";
    let body = "%start = addrspacecast ptr addrspace(1) @first to ptr
          br label %walk
        walk:
          %node = phi ptr [ %start, %entry ], [ %next, %walk ]
          %steps = phi i32 [ 0, %entry ], [ %more, %walk ]
          %whole = load volatile %node, ptr %node, align 1
          %next = extractvalue %node %whole, 1
          %more = add i32 %steps, 1
          %again = icmp ult i32 %steps, %t
          br i1 %again, label %walk, label %done
        done:
          %field = extractvalue %node %whole, 4
          %narrow = load i24, ptr addrspace(1) %field, align 1
          %result = zext i24 %narrow to i32
          ret i32 %result";
    check(globals, body, |t| [200, 200, 10][t as usize % 3]);
}

#[test]
fn empty_values_pass_everywhere() {
    let globals = "%nothing = type { {}, [0 x i64], [3 x {}] }
        @none = addrspace(1) global %nothing zeroinitializer
        @shared = internal addrspace(3) global [0 x i32] poison
        define { %nothing, i3 } @f(%nothing %a, i3 %x, [0 x half] %b) noinline {
          %first = insertvalue { %nothing, i3 } poison, %nothing %a, 0
          %both = insertvalue { %nothing, i3 } %first, i3 %x, 1
          ret { %nothing, i3 } %both
        }";
    let body = "%slot = alloca %nothing
        %a = load volatile %nothing, ptr addrspace(1) @none
        store volatile %nothing %a, ptr %slot
        %b = load [0 x half], ptr addrspace(3) @shared
        %x = trunc i32 %t to i3
        %both = call { %nothing, i3 } @f(%nothing %a, i3 %x, [0 x half] %b)
        %y = extractvalue { %nothing, i3 } %both, 1
        %result = zext i3 %y to i32
        ret i32 %result";
    check(globals, body, |t| t % 8);
}

#[test]
fn threads_meet_at_a_barrier_beside_dead_ends() {
    let globals = "@tile = internal addrspace(3) global [64 x i32] poison
        define void @fail() noinline noreturn { call void @llvm.trap()\nunreachable }";
    for dead_end in ["", "call void @llvm.trap()", "call void @fail()", "call void @sync()"] {
        let body = format!(
            "%zero = load volatile i32, ptr %memory
              %own = getelementptr i32, ptr addrspace(3) @tile, i32 %t
              %kind = urem i32 %t, 3
              %chosen = add i32 %kind, %zero
              switch i32 %chosen, label %never [ i32 0, label %checked  i32 1, label %store  i32 2, label %store ]
            checked:
              %is_bad = icmp ugt i32 %zero, %t
              br i1 %is_bad, label %never, label %store
            never:
              {dead_end}
              unreachable
            store:
              store i32 %kind, ptr addrspace(3) %own
              call void @sync()
              %opposite = sub i32 39, %t
              %other = getelementptr i32, ptr addrspace(3) @tile, i32 %opposite
              %result = load i32, ptr addrspace(3) %other
              ret i32 %result"
        );
        check(globals, &body, |t| (39 - t) % 3);
    }
}
