//! The stack, where it is reached through a buffer.

use crate::{Setup, check_on};

fn setups() -> [Setup; 2] {
    [Setup::new("gfx1030"), Setup::new("gfx90a")]
}

#[test]
fn scalar_arguments_leave_room_for_the_descriptor() {
    let ir = "define void @f(i64 inreg %a) { ret void }";
    let description = warpwave::abi(ir.as_bytes(), &setups()[0].options).unwrap();
    assert_eq!(description, "function f\n  argument 0: i64 in s[16:17]\n");
}

#[test]
fn flat_and_private_pointers_agree_in_a_large_realigned_frame() {
    let functions = "
        define void @fill(ptr %to, i32 %t) noinline {
          %all = insertelement <3 x i32> <i32 1, i32 2, i32 0>, i32 %t, i32 2
          store volatile <3 x i32> %all, ptr %to, align 4
          ret void
        }
        define i32 @frame(i32 %t) noinline {
          %array = alloca [9000 x i8], align 128, addrspace(5)
          %edge = getelementptr inbounds i8, ptr addrspace(5) %array, i32 8188
          %flat = addrspacecast ptr addrspace(5) %edge to ptr
          call void @fill(ptr %flat, i32 %t)
          %all = load volatile <3 x i32>, ptr addrspace(5) %edge, align 4
          %sum = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %all)
          %address = ptrtoint ptr addrspace(5) %array to i32
          %misalignment = and i32 %address, 127
          %result = add i32 %sum, %misalignment
          ret i32 %result
        }";
    let body = "
          %pad = alloca i32, addrspace(5)
          store volatile i32 0, ptr addrspace(5) %pad
          %result = call i32 @frame(i32 %t)
          ret i32 %result";
    check_on(&setups(), &[functions], body, |t| t + 3);
}

#[test]
fn the_descriptor_gives_way_to_assembly() {
    let body = r#"
          %slot = alloca i32, addrspace(5)
          store volatile i32 %t, ptr addrspace(5) %slot
          %five = call i32 asm sideeffect "s_mov_b32 s1, 5\0As_mov_b32 s4, 0", "={s1},~{s4}"()
          %back = load volatile i32, ptr addrspace(5) %slot
          %sum = add i32 %back, %five
          ret i32 %sum"#;
    check_on(&setups(), &[""], body, |t| t + 5);
}

/// Stores to the stack through a pointer of this space, after the assembly has run.
fn store_after(assembly: &str, space: u32) {
    let body = format!(
        r#"%slot = alloca [64 x i32], addrspace(5)
           %flat = addrspacecast ptr addrspace(5) %slot to ptr
           store volatile ptr %flat, ptr %memory
           %pointer = load volatile ptr addrspace({space}), ptr %memory
           call void asm sideeffect "{assembly}", ""()
           store volatile i32 %t, ptr addrspace({space}) %pointer
           ret i32 0"#
    );
    check_on(&[Setup::new("gfx90a")], &[""], &body, |_| 0);
}

#[test]
#[should_panic = "flat_scratch does not point"]
fn the_simulator_checks_flat_scratch() {
    store_after("s_mov_b32 flat_scratch_lo, 0", 0);
}

#[test]
#[should_panic = "reaches the stack of lane"]
fn the_simulator_checks_the_descriptor() {
    store_after("s_add_u32 s0, s0, 4", 5);
}
