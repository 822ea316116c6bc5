//! The product and the quotient of `a + bi` and `c + di`. Where both parts of the plain result are NaN, the infinities
//! and zeros that C's Annex G asks for are recovered. `$T` is the type of a part.

use super::Routine;

/// For the part `$x`: whether it is infinite or finite, 1 or 0 with its sign as it is infinite or not, and 0 for a NaN.
const CLASSIFY: &str = "
    %size.$x = call $T @llvm.fabs($T %$x)
    %huge.$x = fcmp oeq $T %size.$x, 0x7FF0000000000000; %finite.$x = fcmp one $T %size.$x, 0x7FF0000000000000
    %bit.$x = select i1 %huge.$x, $T 1.0, $T 0.0; %unit.$x = call $T @llvm.copysign($T %bit.$x, $T %$x)
    %nan.$x = fcmp uno $T %$x, 0.0; %number.$x = select i1 %nan.$x, $T %unit.$x, $T %$x;";

/// The product `%x$n + %y$n i` of the four parts that end in `$n`.
const PRODUCT: &str = "
    %ac$n = fmul $T %a$n, %c$n; %bd$n = fmul $T %b$n, %d$n; %ad$n = fmul $T %a$n, %d$n; %bc$n = fmul $T %b$n, %c$n
    %x$n = fsub $T %ac$n, %bd$n; %y$n = fadd $T %ad$n, %bc$n;";

const MULTIPLY: &str = "
    %a1 = select i1 %huge.ab, $T %unit.a, $T %number.a; %b1 = select i1 %huge.ab, $T %unit.b, $T %number.b
    %c1 = select i1 %huge.cd, $T %unit.c, $T %number.c; %d1 = select i1 %huge.cd, $T %unit.d, $T %number.d
    $PRODUCT1
    %high1 = call $T @llvm.maxnum($T %size.ac, $T %size.bd); %high2 = call $T @llvm.maxnum($T %size.ad, $T %size.bc)
    %high = call $T @llvm.maxnum($T %high1, $T %high2); %overflows = fcmp oeq $T %high, 0x7FF0000000000000
    %any = or i1 %huge.ab, %huge.cd; %recovers = or i1 %any, %overflows
    %x9 = fmul $T %x1, 0x7FF0000000000000; %y9 = fmul $T %y1, 0x7FF0000000000000;";

/// The divisor is scaled to about 1, so that its square stays in range.
const QUOTIENT: &str = "
    %size.c0 = call $T @llvm.fabs($T %c); %size.d0 = call $T @llvm.fabs($T %d)
    %high = call $T @llvm.maxnum($T %size.c0, $T %size.d0); %scales = fcmp one $T %high, 0x7FF0000000000000
    %split = call {$T, i32} @llvm.frexp($T %high); %power = extractvalue {$T, i32} %split, 1
    %down = sub i32 1, %power; %scale = select i1 %scales, i32 %down, i32 0; %minus.d = fneg $T %d
    %a0 = fadd $T %a, -0.0; %b0 = fadd $T %b, -0.0
    %c0 = call $T @llvm.ldexp($T %c, i32 %scale); %d0 = call $T @llvm.ldexp($T %minus.d, i32 %scale)
    $PRODUCT0
    %cc = fmul $T %c0, %c0; %dd = fmul $T %d0, %d0; %norm = fadd $T %cc, %dd
    %x.scaled = fdiv $T %x0, %norm; %x = call $T @llvm.ldexp($T %x.scaled, i32 %scale)
    %y.scaled = fdiv $T %y0, %norm; %y = call $T @llvm.ldexp($T %y.scaled, i32 %scale);";

/// Something over zero and infinity over something finite are infinite; something finite over infinity is zero.
const DIVIDE: &str = "
    %finite.ab = and i1 %finite.a, %finite.b; %finite.cd = and i1 %finite.c, %finite.d
    %grows = and i1 %huge.ab, %finite.cd; %fades = and i1 %huge.cd, %finite.ab; %by.zero = fcmp oeq $T %norm, 0.0
    %a1 = select i1 %grows, $T %unit.a, $T %a; %b1 = select i1 %grows, $T %unit.b, $T %b; %minus.unit = fneg $T %unit.d
    %c1 = select i1 %grows, $T %c0, $T %unit.c; %d1 = select i1 %grows, $T %d0, $T %minus.unit
    $PRODUCT1
    %limit = select i1 %grows, $T 0x7FF0000000000000, $T 0.0
    %pole = call $T @llvm.copysign($T 0x7FF0000000000000, $T %c); %factor = select i1 %by.zero, $T %pole, $T %limit
    %x8 = select i1 %by.zero, $T %a, $T %x1; %y8 = select i1 %by.zero, $T %b, $T %y1
    %any = or i1 %grows, %fades; %recovers = or i1 %any, %by.zero
    %x9 = fmul $T %x8, %factor; %y9 = fmul $T %y8, %factor;";

const IF_LOST: &str = "
    %nan.x = fcmp uno $T %x, 0.0; %nan.y = fcmp uno $T %y, 0.0; %lost = and i1 %nan.x, %nan.y
    br i1 %lost, label %recover, label %end; recover:";
const EITHER_HUGE: &str = "%huge.ab = or i1 %huge.a, %huge.b; %huge.cd = or i1 %huge.c, %huge.d;";
const JOIN: &str = "
    %x.new = select i1 %recovers, $T %x9, $T %x; %y.new = select i1 %recovers, $T %y9, $T %y; br label %end
    end: %real = phi $T [%x, %entry], [%x.new, %recover]; %imaginary = phi $T [%y, %entry], [%y.new, %recover];";

/// The ways in which front ends return the two parts, with `$R` for the whole type.
const RESULTS: [(&str, &str); 3] = [
    ("{ $T, $T }", "%half = insertvalue $R poison, $T %real, 0; %r = insertvalue $R %half, $T %imaginary, 1"),
    ("<2 x $T>", "%half = insertelement $R poison, $T %real, i32 0; %r = insertelement $R %half, $T %imaginary, i32 1"),
    (
        "[2 x $I]",
        "%low = bitcast $T %real to $I; %top = bitcast $T %imaginary to $I
         %half = insertvalue $R poison, $I %low, 0; %r = insertvalue $R %half, $I %top, 1",
    ),
];

/// `declared` gives the function's type, as text.
pub(super) fn routine(name: &str, declared: impl Fn() -> String) -> Option<Routine> {
    let (part, bits) = match name {
        "__mulsc3" | "__divsc3" => ("float", "i32"),
        "__muldc3" | "__divdc3" => ("double", "i64"),
        _ => return None,
    };
    let (plain, recovery, classified) = match name.starts_with("__mul") {
        true => ("$PRODUCT_", MULTIPLY, "a b c d ac bd ad bc"),
        false => (QUOTIENT, DIVIDE, "a b c d"),
    };
    let typed = |text: &str| text.replace("$T", part).replace("$I", bits);
    let (result, packing) = RESULTS.iter().find(|(result, _)| declared().starts_with(&typed(result)))?;
    let classes: String = classified.split(' ').map(|own| CLASSIFY.replace("$x", own)).collect();
    let mut body = [plain, IF_LOST, &classes, EITHER_HUGE, recovery, JOIN, &packing.replace("$R", result)].concat();
    for (mark, suffix) in [("$PRODUCT_", ""), ("$PRODUCT0", "0"), ("$PRODUCT1", "1")] {
        body = body.replace(mark, &PRODUCT.replace("$n", suffix));
    }
    Some(Routine { result: typed(result), parameters: vec![part; 4], body: typed(&body) })
}
