//! Wrong IR gets an error that names the cause, and right IR gets none.

use warpwave_ir::{Access, Align, ConstantKind, Function, Inst, Intrinsic, Module, Op, Result, Type, Value};
use warpwave_verifier::{Form, verify, verify_function};

const PARAMETERS: &str = "i1 %c, i32 %i, i64 %l, float %f, ptr %p, <2 x i32> %v";

fn read(text: &str) -> Module {
    warpwave_reader::read(text.as_bytes(), &Default::default()).unwrap_or_else(|error| panic!("{error}: {text}"))
}

fn with_body(body: &str) -> Module {
    read(&format!("%hidden = type opaque\ndefine void @f({PARAMETERS}) {{\nentry:\n{body}\nret void\n}}"))
}

#[track_caller]
fn assert_refused(result: Result<()>, cause: &str, input: &str) {
    let error = result.err().unwrap_or_else(|| panic!("`{input}` is accepted"));
    assert!(error.message().contains(cause), "`{input}` gets: {error}");
}

#[test]
fn wrong_instructions() {
    for (body, cause) in [
        ("%x = add float %f, %f", "`add` cannot take (float, float)"),
        ("%x = fadd i32 %i, %i", "`fadd` cannot take"),
        ("%x = icmp eq float %f, %f", "`icmp` cannot take"),
        ("%x = fcmp oeq ptr %p, %p", "`fcmp` cannot take"),
        ("%x = trunc i32 %i to i64", "`trunc` cannot take"),
        ("%x = zext <2 x i32> %v to i64", "`zext` cannot take"),
        ("%x = bitcast ptr %p to i64", "`bitcast` cannot take"),
        ("%x = bitcast i32 %i to i64", "`bitcast` cannot take"),
        ("%x = addrspacecast ptr %p to ptr", "`addrspacecast` cannot take"),
        ("%x = select i32 %i, i32 %i, i32 %i", "`select` cannot take"),
        ("%x = extractelement <2 x i32> %v, float %f", "`extractelement` cannot take"),
        ("%x = insertvalue { i8 } poison, i32 %i, 0", "`insertvalue` cannot take"),
        ("%x = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> %v", "mask"),
        ("%x = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 4>", "mask"),
        ("%x = getelementptr { i8 }, ptr %p, i32 0, i32 %i", "names no member"),
        ("%x = getelementptr { i8 }, ptr %p, i32 0, i32 1", "names no member"),
        ("%x = getelementptr %hidden, ptr %p, i32 1", "no size"),
        ("%x = getelementptr i8, ptr %p, float %f", "index"),
        ("%x = alloca [281474976710656 x i8], align 1", "too large"),
        ("%x = load %hidden, ptr %p, align 1", "no size"),
        ("%x = load atomic i32, ptr %p release, align 4", "ordering"),
        ("%x = load atomic i24, ptr %p acquire, align 4", "cannot have type i24"),
        ("%x = atomicrmw fadd ptr %p, i32 %i monotonic, align 4", "`atomicrmw` cannot take"),
        ("%x = cmpxchg ptr %p, float %f, float %f monotonic monotonic, align 4", "`cmpxchg` cannot take"),
        ("%x = cmpxchg ptr %p, i32 %i, i32 %i seq_cst release, align 4", "ordering"),
        ("fence monotonic", "ordering"),
        ("call void %p(i32 byval(i32) %i)", "needs a pointer"),
        ("call void %p(ptr byval(%hidden) %p)", "no size"),
        ("call void %p(token none)", "only an intrinsic"),
        ("%x = call i32 @llvm.fabs.i32(i32 %i)", "`llvm.fabs` cannot take"),
        ("%x = call i32 @llvm.smax.i32(i32 %i, i64 %l)", "`llvm.smax` cannot take"),
        ("%x = call i32 @llvm.scmp.i32.v2i32(<2 x i32> %v, <2 x i32> %v)", "`llvm.scmp` cannot take"),
        ("%x = call { i32, i8 } @llvm.uadd.with.overflow.i32(i32 %i, i32 %i)", "cannot take"),
        ("%x = call i8 @llvm.bswap.i8(i8 1)", "`llvm.bswap` cannot take"),
        ("%x = call i32 @llvm.ctlz.i32(i32 %i, i1 %c)", "argument 2 of `llvm.ctlz` must be a constant"),
        ("%x = add i32 %x, 1", "dominate"),
        ("br i1 %c, label %a, label %b\na:\n%x = add i32 %i, 1\nbr label %b\nb:\n%y = add i32 %x, 1", "dominate"),
        ("br label %b\na:\n%x = add i32 %i, 1\nbr label %b\nb:\n%y = add i32 %x, 1", "dominate"),
        ("br label %entry\na:", "entry"),
        ("br label %b\na:\nbr label %b\nb:\n%x = phi i32 [ 0, %entry ]", "lacks an entry"),
        ("br label %b\nb:\n%x = phi i32 [ 0, %entry ], [ 1, %b ]", "no predecessor"),
        ("br label %b\nb:\nfence seq_cst\n%x = phi i32 [ 0, %entry ]", "phi comes after"),
        ("switch i32 %i, label %a [ i32 1, label %a i32 1, label %a ]\na:", "same case twice"),
        ("switch i32 %i, label %a [ i32 %i, label %a ]\na:", "not a constant"),
        ("ret i32 0\na:", "returned value"),
    ] {
        assert_refused(verify(&with_body(body)), cause, body);
    }
}

#[test]
fn wrong_symbols() {
    for (text, cause) in [
        ("declare internal void @f()", "internal linkage"),
        ("define amdgpu_kernel i32 @f() { ret i32 0 }", "must return void"),
        ("define ptx_kernel void @f(...) { ret void }", "variadic"),
        ("define void @llvm.own() { ret void }", "intrinsic cannot be defined"),
        ("declare void @llvm.trap()\ndefine ptr @f() { ret ptr @llvm.trap }", "no address"),
        ("declare void @f(i8 signext zeroext)", "exclude"),
        ("@g = common global i32 1", "common"),
        ("@g = appending global i32 1", "appending"),
        ("@g = global [4294967296 x [4294967296 x i8]] zeroinitializer", "too large"),
        ("@g = global i64 trunc (i32 ptrtoint (ptr @g to i32) to i64)", "`trunc` cannot take"),
        ("@a = alias i8, ptr @b\n@b = alias i8, ptr getelementptr (i8, ptr @a, i64 1)", "cycle"),
        ("@g = external global i8\n@a = alias i8, ptr @g", "definition"),
    ] {
        assert_refused(verify(&read(text)), cause, text);
    }
}

#[test]
fn odd_but_right_instructions() {
    for body in [
        "ret void\ndead:\n%x = add i32 %x, 1",
        "br label %b\nb:\n%x = phi i32 [ 0, %entry ], [ %y, %b ]\n%y = add i32 %x, 1\nbr i1 %c, label %b, label %e\ne:",
        "br i1 %c, label %b, label %b\nb:\n%x = phi i32 [ 0, %entry ], [ 0, %entry ]",
        "%x = getelementptr { i8, <2 x i8> }, ptr %p, <2 x i32> %v, <2 x i32> splat (i32 1), i8 1",
        "%x = bitcast ptr %p to <1 x ptr>",
        "%x = call i64 @f(float %f)",
        "%x = call { float, i32 } @llvm.frexp.f32.i32(float %f)",
        "%x = call <2 x float> @llvm.powi.v2f32.i32(<2 x float> poison, i32 %i)",
        "%x = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, <2 x i1> poison, <2 x i32> %v)",
        "switch i128 0, label %a [ i128 0, label %a i128 18446744073709551616, label %a ]\na:",
    ] {
        verify(&with_body(body)).unwrap_or_else(|error| panic!("`{body}` gets: {error}"));
    }
}

#[test]
fn an_error_says_where_it_is() {
    let text = "define void @f() {\n  fence seq_cst\n  fence monotonic\n  ret void\n}";
    let error = verify(&read(text)).unwrap_err();
    assert_eq!((error.symbol(), error.site().origin.position()), (Some("f"), text.find("fence monotonic")));
}

/// Text cannot spell these, but bitcode can.
#[test]
fn wrong_constants() {
    for (ty, kind) in [
        (Type::I8, ConstantKind::Bits(256)),
        (Type::int(65), ConstantKind::Wide([0, 2].into())),
        (Type::I32.vector(2), ConstantKind::Data([0; 7].into())),
        (Type::I32.vector(2), ConstantKind::Aggregate([].into())),
        (Type::VOID, ConstantKind::Undef),
    ] {
        let (mut module, shown) = (Module::default(), format!("{kind:?}"));
        module.add_constant(ty, kind);
        assert_refused(verify(&module), "constant", &shown);
    }
}

/// Checks a function of a pointer and an `i64` whose first instruction `build` makes.
fn check_in(form: Form, build: impl Fn(&mut Function, Value, Value) -> Value) -> Result<()> {
    let module = read("declare void @f(ptr, i64)");
    let mut function = Function::default();
    let (entry, pointer, number) = (function.add_block(), function.add_param(Type::PTR), function.add_param(Type::I64));
    let value = build(&mut function, pointer, number);
    function.blocks[entry].push(value);
    function.append(entry, Inst::new(Op::Return, Type::VOID), &[]);
    verify_function(&module, module.find_global("f").unwrap(), &function, form)
}

#[test]
fn each_form_has_its_own_operations() {
    let forms = |build: &dyn Fn(&mut Function, Value, Value) -> Value| {
        [Form::Source, Form::Canonical, Form::Legal].map(|form| check_in(form, build).is_ok())
    };
    let on_both =
        |op| forms(&|function, pointer, number| function.create(Inst::new(op, Type::PTR), &[pointer, number]));
    assert_eq!(on_both(Op::Gep(Type::I8)), [true, false, false]);
    assert_eq!(on_both(Op::PtrAdd), [false, true, true]);
    let on_number = |op, ty| forms(&|function, _, number| function.create(Inst::new(op, ty), &[number]));
    assert_eq!(on_number(Op::Freeze, Type::I64), [true, true, false]);
    assert_eq!(on_number(Op::Trunc, Type::I8), [true, true, false]);
    assert_eq!(on_number(Op::Alloca(Type::I32, Align::ONE), Type::PTR), [true, false, false]);
    assert_eq!(on_number(Op::Intrinsic(Intrinsic::Ctpop), Type::I64), [false, true, true]);
    assert_eq!(on_number(Op::Intrinsic(Intrinsic::SsaCopy), Type::I64), [false; 3]);
    let load = |bytes, parts: &[Type]| {
        let inst = Inst::new(Op::Load(Access::plain(Align::natural(bytes))), Type::VOID);
        forms(&|function, pointer, _| function.create_tuple(inst, &[pointer], parts))
    };
    assert_eq!(load(8, &[Type::I32, Type::F32]), [false, false, true]);
    assert_eq!(load(4, &[Type::I32, Type::F32]), [false; 3]);
    assert_eq!(load(16, &[Type::I32; 3]), [false; 3]);
    assert_eq!(load(16, &[Type::I32, Type::I64]), [false; 3]);
}

#[test]
fn an_operand_must_stand_in_a_block() {
    let result = check_in(Form::Canonical, |function, _, number| {
        let dropped = function.create(Inst::new(Op::Freeze, Type::I64), &[number]);
        function.create(Inst::new(Op::Add, Type::I64), &[dropped, number])
    });
    assert_refused(result, "is not in the function", "a dropped operand");
}
