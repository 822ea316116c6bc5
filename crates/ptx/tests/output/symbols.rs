use warpwave_ptx::Options;

use crate::{assert_fails, assert_has, options, ptx};

#[track_caller]
fn check(source: &str, expected: &[&str]) {
    assert_has(&ptx(source, &options("sm_80")).unwrap(), expected);
}

#[test]
fn initial_values_are_memory_images() {
    check("@a = addrspace(4) constant half 1.0", &[".visible .const .align 2 .u16 a = 15360;"]);
    check("@a = global <4 x i1> <i1 1, i1 0, i1 1, i1 1>", &[".b8 a[1] = {13};"]);
    check("@a = weak global { i8, i32, i32 } { i8 -1, i32 256, i32 0 }", &["a[12] = {255, 0, 0, 0, 0, 1};"]);
}

#[test]
fn addresses_are_generic_where_their_type_is() {
    let source = "
        @a = global [3 x ptr] [ptr getelementptr (i32, ptr @b, i64 2), ptr null, ptr @g]
        @b = global ptr addrspace(1) @c
        @c = addrspace(1) global i32 0
        declare void @g()";
    check(
        source,
        &[".extern .func g();\n", ".u32 c;\n.visible .global .align 8 .u64 b = c;\n", "{generic(b)+8, 0, g}"],
    );
}

#[test]
fn narrow_addresses_are_masked() {
    let source =
        "@b = addrspace(1) global i32 0\n@a = global { i16, i8 } { i16 ptrtoint (ptr addrspace(1) @b to i16), i8 7 }";
    check(source, &[".version 7.1", "{0xFF(b), 0xFF00(b), 7}"]);
}

#[test]
fn a_variable_that_names_itself_is_declared_first() {
    check("@a = addrspace(1) global ptr addrspace(1) @a", &[".extern .global .align 8 .u64 a;\n.visible", "a = a;"]);
}

#[test]
fn forbidden_names_become_legal_and_stay_distinct() {
    let source = "@a.b = global i8 1\n@a-b = global i8 2\n@0 = global i8 3\n@\"1st\" = global i8 4";
    check(source, &[" a_$_b = 1;", " a_$_b_$_", " __unnamed_1 = 3;", " _$_1st = 4;"]);
}

#[test]
fn shared_memory_with_one_user_is_declared_in_it() {
    let source = "
        @tile = internal addrspace(3) global [4 x i32] undef
        define ptx_kernel void @f() {
          store volatile i32 1, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 1)
          ret void
        }";
    check(source, &["{\n\t.shared .align 4 .b8 tile[16];", "st.volatile.shared.b32 [tile+4], 1;"]);
}

#[test]
fn aliases_and_called_kernels_work() {
    check("@a = alias void (), ptr @f\ndefine void @f() { ret void }", &[".visible .func a();", ".alias a, f;"]);
    let kernel = "define ptx_kernel void @f() { ret void }";
    check(&format!("@a = alias void (), ptr @f\n{kernel}"), &[".entry a()", ".entry f()"]);
    let caller = "define void @g() {\ncall ptx_kernel void @f()\nret void\n}";
    check(&format!("{kernel}\n{caller}"), &["call.uni f_$_device, ();", ".func f_$_device()\n{"]);
}

#[test]
fn what_ptx_lacks_is_an_error() {
    for (source, cause) in [
        ("@a = thread_local global i32 0", "in @a: PTX has no thread-local storage"),
        ("@a = addrspace(3) global i32 1", "cannot have an initial value"),
        ("@a = addrspace(9) global i32 1", "address space 9"),
        ("@a = global { [4000000000 x i8], i8 } { [4000000000 x i8] zeroinitializer, i8 1 }", "at most"),
    ] {
        assert_fails(ptx(source, &options("sm_80")), cause);
    }
    assert_fails(
        ptx("@a = global i8 0", &Options { ptx_version: Some(70), ..options("sm_90") }),
        "sm_90 needs PTX 7.8",
    );
}

#[test]
fn threads_change_neither_the_text_nor_the_error() {
    let function = |index: usize, last: &str| {
        let stores: String = (0..300 * index).map(|n| format!("store volatile i32 {n}, ptr %p\n")).collect();
        format!("define void @f{index}(ptr %p) {{\n{stores}{last}\nret void\n}}\n")
    };
    for last in ["", "fence syncscope(\"none\") acquire"] {
        let source: String = (0..6).map(|index| function(index, if index > 1 { last } else { "" })).collect();
        let [serial, parallel] = [1, 4]
            .map(|threads| ptx(&source, &Options { threads, ..options("sm_80") }).map_err(|error| error.to_string()));
        assert_eq!(serial, parallel);
        assert_eq!(serial.is_err_and(|message| message.starts_with("in @f2:")), !last.is_empty());
    }
}
