use fastrand::Rng;
use warpwave_interpreter::Argument::{Bits, Buffer};
use warpwave_ir::{Op, Ordering, RmwOp, SyncScope};

use crate::harness::{Case, Mock, TARGETS, layout, sample, shape};

/// The `body` works at `%at`, somewhere in a buffer, with the operands `%a` and `%b`.
fn at_offset(ty: &str, result: &str, body: &str) -> String {
    format!(
        "define {result} @f(ptr %p, i64 %offset, {ty} %a, {ty} %b) {{
           %at = getelementptr i8, ptr %p, i64 %offset
           {body}
           ret {result} %r
         }}"
    )
}

/// Half of the time `%a` is what the memory holds.
fn check(ty: &str, result: &str, body: &str) {
    let size = (shape(ty).0 * layout(shape(ty).1).0 / 8) as usize;
    let mut rng = Rng::with_seed(1);
    for target in TARGETS {
        Case::new(target, &at_offset(ty, result, body)).check((0..12).map(|round| {
            let [held, a, b] = [(); 3].map(|()| sample(&mut rng, ty));
            let (mut bytes, offset) = (rng.u128(..).to_le_bytes(), round / 2 * size % 16);
            bytes[offset..][..size].copy_from_slice(&held.to_le_bytes()[..size]);
            vec![Buffer(bytes.to_vec()), Bits(offset as u128), Bits(if round % 2 == 0 { held } else { a }), Bits(b)]
        }));
    }
}

#[test]
fn every_operation_on_every_type() {
    for operation in RmwOp::ALL.iter().map(|operation| operation.keyword()) {
        let types: &[&str] = match operation {
            "xchg" => &["i8", "i32", "i128", "half", "double", "ptr"],
            _ if operation.starts_with('f') => &["half", "bfloat", "float", "double", "<2 x half>", "<2 x float>"],
            _ => &["i8", "i16", "i32", "i64", "i128"],
        };
        for ty in types {
            check(ty, ty, &format!("%r = atomicrmw {operation} ptr %at, {ty} %a seq_cst"));
        }
    }
}

#[test]
fn compare_and_exchange() {
    for ty in ["i8", "i16", "i32", "i128", "ptr"] {
        check(ty, &format!("{{ {ty}, i1 }}"), &format!("%r = cmpxchg ptr %at, {ty} %a, {ty} %b acq_rel acquire"));
    }
}

#[test]
fn wide_loads_and_stores() {
    let body = "%r = load atomic i128, ptr %at unordered, align 16\nstore atomic i128 %b, ptr %at release, align 16";
    check("i128", "i128", body);
}

#[test]
fn the_stack_needs_no_atomics() {
    let body = "%slot = alloca i16
        %own = addrspacecast ptr %slot to ptr addrspace(5)
        store atomic i16 %a, ptr addrspace(5) %own release, align 2
        %old = atomicrmw max ptr addrspace(5) %own, i16 %b seq_cst
        %pair = cmpxchg ptr addrspace(5) %own, i16 %old, i16 7 seq_cst seq_cst
        %r = load atomic i16, ptr addrspace(5) %own acquire, align 2";
    check("i16", "i16", body);
    let case = Case::new(Mock::Rich, &at_offset("i16", "i16", body));
    assert_eq!(case.count(|op| matches!(op, Op::AtomicRmw(..) | Op::CmpXchg(..))), 0);
}

#[test]
fn ordering_and_scope_are_kept() {
    for (operation, loops) in [("or", false), ("and", false), ("umax", true)] {
        let body = format!("%r = atomicrmw {operation} ptr %at, i8 %a syncscope(\"singlethread\") release");
        let case = Case::new(Mock::Rich, &at_offset("i8", "i8", &body));
        assert_eq!(case.count(|op| matches!(op, Op::Branch(_))), usize::from(loops));
        let is_kept = |op| {
            matches!(op, Op::AtomicRmw(_, access) | Op::CmpXchg(access, _)
                if access.ordering == Ordering::Release && access.scope == SyncScope::SINGLE_THREAD)
        };
        assert_eq!(case.count(is_kept), 1);
    }
}

#[test]
fn impossible_ones_are_errors() {
    let message = |ty, body| Case::try_new(Mock::Rich, &at_offset(ty, ty, body)).err().unwrap().to_string();
    assert!(message("i32", "%r = atomicrmw add ptr %at, i32 %a monotonic, align 2").contains("aligned"));
    assert!(message("i256", "%r = atomicrmw add ptr %at, i256 %a monotonic").contains("256 bits"));
}
