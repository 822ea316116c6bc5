//! Vectors and small arrays whose index is known only at run time.

use crate::{Setup, check, check_amd};

const ROUNDS: u32 = 40;
const SHAPES: [(u32, u32); 8] = [(16, 32), (9, 32), (32, 32), (5, 64), (16, 64), (13, 8), (3, 8), (7, 16)];

/// Each round adds one element and its own number to another. `shift` is added to both indices.
fn mix(lanes: u32, bits: u32, shift: &str, in_memory: bool) -> String {
    let (element, vector) = (format!("i{bits}"), format!("<{lanes} x i{bits}>"));
    let read = |name: &str, index: &str| match in_memory {
        true => format!(
            "%{name}.at = getelementptr inbounds {element}, ptr %array, i32 {index}
             %{name} = load {element}, ptr %{name}.at"
        ),
        false => format!("%{name} = extractelement {vector} %old, i32 {index}"),
    };
    let write = match in_memory {
        true => format!("store {element} %sum, ptr %target.at\n%new = freeze {vector} %old"),
        false => format!("%new = insertelement {vector} %old, {element} %sum, i32 %to"),
    };
    let (cut, extend) = if bits == 64 { ("bitcast", "bitcast") } else { ("trunc", "zext") };
    format!(
        "%array = alloca [{lanes} x {element}], align 16
         call void @llvm.memset.p0.i32(ptr %array, i8 0, i32 {}, i1 false)
         br label %round
       round:
         %i = phi i32 [0, %entry], [%next, %round]
         %old = phi {vector} [zeroinitializer, %entry], [%new, %round]
         %digest = phi i64 [0, %entry], [%mixed, %round]
         %base = add i32 %i, {shift}
         %stride = mul i32 %base, 7
         %from = urem i32 %base, {lanes}
         %to = urem i32 %stride, {lanes}
         {}
         {}
         %own = add i32 %i, %t
         %wide = zext i32 %own to i64
         %spread = mul i64 %wide, 4294967311
         %term = {cut} i64 %spread to {element}
         %both = add {element} %source, %target
         %sum = add {element} %both, %term
         {write}
         %whole = {extend} {element} %sum to i64
         %raised = mul i64 %digest, 31
         %mixed = add i64 %raised, %whole
         %next = add i32 %i, 1
         %goes_on = icmp ult i32 %next, {ROUNDS}
         br i1 %goes_on, label %round, label %end
       end:
         %middle = lshr i64 %mixed, 16
         %result = trunc i64 %middle to i32
         ret i32 %result",
        lanes * bits / 8,
        read("source", "%from"),
        read("target", "%to")
    )
}

fn mixed(lanes: u32, bits: u32, shift: u32, t: u32) -> u32 {
    let (mut array, mut digest) = (vec![0u64; lanes as usize], 0u64);
    for i in 0..ROUNDS {
        let [from, to] = [1, 7].map(|stride| ((i + shift) * stride % lanes) as usize);
        let sum = array[from].wrapping_add(array[to]).wrapping_add(u64::from(i + t) * 4_294_967_311);
        array[to] = sum & u64::MAX >> (64 - bits);
        digest = digest.wrapping_mul(31).wrapping_add(array[to]);
    }
    (digest >> 16) as u32
}

#[test]
fn vectors_are_indexed_by_the_wave_and_by_each_thread() {
    for (lanes, bits) in SHAPES {
        check("", &mix(lanes, bits, "3", false), |t| mixed(lanes, bits, 3, t));
        check("", &mix(lanes, bits, "%t", false), |t| mixed(lanes, bits, t, t));
    }
}

#[test]
fn arrays_are_indexed_by_the_wave_and_by_each_thread() {
    for (lanes, bits) in SHAPES {
        check_amd("", &mix(lanes, bits, "3", true), |t| mixed(lanes, bits, 3, t));
        check_amd("", &mix(lanes, bits, "%t", true), |t| mixed(lanes, bits, t, t));
    }
}

#[test]
fn a_uniform_index_takes_no_selects() {
    for (cpu, mnemonic) in [("gfx1100", "v_movreld_b32"), ("gfx942", "s_set_gpr_idx_on")] {
        for in_memory in [false, true] {
            let (head, body) = ("define amdgpu_kernel void @f(ptr %out, i32 %t)", mix(16, 32, "3", in_memory));
            let ir = format!("target triple = \"amdgcn-amd-amdhsa\"\n{head} {{\nentry:\n{body}\n}}");
            let ir = ir.replace("ret i32 %result", "store i32 %result, ptr %out\nret void");
            let assembly = Setup::new(cpu).assembly(&[&ir]).concat();
            assert!(assembly.contains(mnemonic) && !assembly.contains("v_cndmask"), "{assembly}");
        }
    }
}

/// The insertion is poison in the later rounds, and is then not chosen. It must change no other register.
#[test]
fn an_index_past_the_end_does_no_harm() {
    let body = "br label %round
      round:
        %i = phi i32 [0, %entry], [%next, %round]
        %old = phi <8 x i32> [zeroinitializer, %entry], [%new, %round]
        %own = add i32 %i, %t
        %changed = insertelement <8 x i32> %old, i32 %own, i32 %i
        %is_inside = icmp ult i32 %i, 8
        %new = select i1 %is_inside, <8 x i32> %changed, <8 x i32> %old
        %next = add i32 %i, 1
        %goes_on = icmp ult i32 %next, 300
        br i1 %goes_on, label %round, label %end
      end:
        %sum = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %new)
        ret i32 %sum";
    check_amd("", body, |t| 8 * t + 28);
}

/// The index is uniform inside the loop, but each thread leaves with its own.
#[test]
fn an_index_from_a_divergent_loop_is_each_threads_own() {
    let body = "br label %search
      search:
        %i = phi i32 [0, %entry], [%next, %search]
        %index = and i32 %i, 7
        %next = add i32 %i, 1
        %goes_on = icmp ult i32 %i, %t
        br i1 %goes_on, label %search, label %end
      end:
        %prime = extractelement <8 x i32> <i32 2, i32 3, i32 5, i32 7, i32 11, i32 13, i32 17, i32 19>, i32 %index
        ret i32 %prime";
    check_amd("", body, |t| [2, 3, 5, 7, 11, 13, 17, 19][t as usize % 8]);
}

/// No instruction names the upper lanes, and the kernel must still declare their registers.
#[test]
fn lanes_that_only_an_index_reaches_have_registers() {
    let body = "br label %round
      round:
        %i = phi i32 [0, %entry], [%next, %round]
        %old = phi <32 x i32> [poison, %entry], [%new, %round]
        %own = add i32 %i, %t
        %new = insertelement <32 x i32> %old, i32 %own, i32 %i
        %next = add i32 %i, 1
        %goes_on = icmp ult i32 %next, 32
        br i1 %goes_on, label %round, label %end
      end:
        %last = extractelement <32 x i32> %new, i32 %i
        ret i32 %last";
    check_amd("", body, |t| t + 31);
}
