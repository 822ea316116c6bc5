//! Parameters, results and variadic arguments.

use warpwave_interpreter::{Argument, Interpreter};

use crate::harness::{Mock, check_module, function, legalise, parse};
use crate::shapes::{AGGREGATES, vectors};

fn types() -> impl Iterator<Item = String> {
    vectors().map(|(.., ty)| ty).chain(AGGREGATES.into_iter().chain(["i1", "i8", "i64", "i100"]).map(str::to_owned))
}

#[test]
fn arguments_and_results() {
    for ty in types() {
        let caller = function(&[&ty, &ty, "i1"], &ty, &format!("%r = call {ty} @pick({ty} %a, i1 %c, {ty} %b)"));
        let callee = format!(
            "define {ty} @pick({ty} %x, i1 %c, {ty} %y) {{ %r = select i1 %c, {ty} %x, {ty} %y\n ret {ty} %r }}"
        );
        check_module(&(caller + &callee), |_, _| {});
    }
}

#[test]
fn variadic_arguments() {
    for ty in types() {
        let calls = format!(
            "%first = call {ty} (i32, ...) @second(i32 0, i8 %b, {ty} %a, i16 7)
            %r = call {ty} (i32, ...) @second(i32 0, i8 %b, ptr byval({ty}) align 32 %c.at)
            store {ty} %first, ptr %in"
        );
        let callee = format!(
            "define {ty} @second(i32 %unused, ...) {{
              %list = alloca ptr
              %copy = alloca ptr
              call void @llvm.va_start(ptr %list)
              %skipped = va_arg ptr %list, i8
              call void @llvm.va_copy(ptr %copy, ptr %list)
              %r = va_arg ptr %copy, {ty}
              call void @llvm.va_end(ptr %list)
              ret {ty} %r
            }}"
        );
        check_module(&(function(&[&ty, "i8", &ty], &ty, &calls) + &callee), |_, _| {});
    }
}

#[test]
fn each_variadic_argument_lies_at_its_natural_alignment() {
    let module = parse(
        "define void @f(ptr %out) {
          call void (ptr, ...) @dump(ptr %out, i8 1, i1 true, i16 2, i24 3, i64 4)
          ret void
        }
        define void @dump(ptr %out, ...) {
          %list = alloca ptr
          call void @llvm.va_start(ptr %list)
          %buffer = load ptr, ptr %list
          call void @llvm.memcpy(ptr %out, ptr %buffer, i64 16, i1 false)
          ret void
        }",
    );
    let bodies = ["f", "dump"]
        .map(|name| module.find_global(name).unwrap())
        .map(|id| (id, legalise(&module, Mock::Rich, id).unwrap()));
    let legal = bodies.iter().fold(Interpreter::new(&module), |legal, (id, body)| legal.with_body(*id, body));
    let bytes = legal.run("f", &[Argument::Buffer(vec![0; 16])]).unwrap().buffer(0);
    assert_eq!((&bytes[..7], &bytes[8..]), (&[1, 1, 2, 0, 3, 0, 0][..], &4u64.to_le_bytes()[..]));
}
