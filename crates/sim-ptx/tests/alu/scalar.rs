//! Each line is an instruction, its operands and its result. The number of hexadecimal digits gives a register's size,
//! and a single digit is a predicate. A number after `#` is written into the instruction.

use crate::run;

fn bits(digits: &str) -> usize {
    4 * digits.len()
}

/// The PTX for one step, which leaves its result in `%result`.
fn step(mnemonic: &str, operands: &[&str], result: &str) -> String {
    let (mut setup, mut list) = (String::new(), String::new());
    for (index, digits) in operands.iter().enumerate() {
        let name = format!("%in{index}");
        list += &format!(", {}", digits.strip_prefix('#').unwrap_or(&name));
        setup += &match bits(digits) {
            _ if digits.starts_with('#') => continue,
            4 => format!(".reg .pred {name}; setp.ne.u32 {name}, {digits}, 0;"),
            bits => format!(".reg .b{bits} {name}; mov.b{bits} {name}, 0x{digits};"),
        };
    }
    let (ty, keep) = match bits(result) {
        4 => ("pred".to_owned(), "selp.b64 %result, 1, 0, %out".to_owned()),
        bits => (format!("b{bits}"), format!("cvt.u64.u{bits} %result, %out")),
    };
    format!("{{ {setup} .reg .{ty} %out; {mnemonic} %out{list}; {keep}; }}\n")
}

/// Runs the lines in order in one thread.
fn check(table: &str) {
    let lines: Vec<Vec<_>> = table.trim().lines().map(|line| line.split_whitespace().collect()).collect();
    let mut body = ".reg .b64 %result;".to_owned();
    for (index, words) in lines.iter().enumerate() {
        let [mnemonic, operands @ .., "=", result] = &words[..] else { panic!("{words:?}") };
        body += &format!("{}st.u64 [%data+{}], %result;", step(mnemonic, operands, result), 8 * index);
    }
    let results = run(&body, 1, vec![0; 8 * lines.len()]).unwrap_or_else(|failure| panic!("{failure}"));
    for (words, bytes) in lines.iter().zip(results.as_chunks().0) {
        let wanted = words[words.len() - 1];
        assert_eq!(format!("{:01$x}", u64::from_le_bytes(*bytes), wanted.len()), wanted, "{}", words.join(" "));
    }
}

#[test]
fn integers() {
    check(
        "add.s16 ffff 0002 = 0001
        add.sat.s32 7fffffff 00000001 = 7fffffff
        sub.sat.s32 80000000 00000001 = 80000000
        add.s16x2 0001ffff 00010001 = 00020000
        mul.hi.s16 8000 0002 = ffff
        mul.hi.u64 ffffffffffffffff ffffffffffffffff = fffffffffffffffe
        mul.hi.s64 ffffffffffffffff ffffffffffffffff = 0000000000000000
        mad.wide.s32 ffffffff 00000002 0000000100000000 = 00000000fffffffe
        mul.wide.u16 ffff ffff = fffe0001
        mad.hi.sat.s32 7fffffff 7fffffff 7fffffff = 7fffffff
        mul24.lo.s32 12ffffff 00000002 = fffffffe
        mad24.hi.u32 00ffffff 00010000 00000001 = 01000000
        sad.s16 fffe 0003 0010 = 0015
        div.s32 80000000 ffffffff = 80000000
        div.u16 0007 0000 = ffff
        rem.s16 fff9 0002 = ffff
        abs.s16 fffe = 0002
        min.s32 ffffffff 00000001 = ffffffff
        max.u64 ffffffffffffffff 0000000000000001 = ffffffffffffffff
        max.relu.s32 ffffffff fffffffe = 00000000
        min.relu.s16x2 0005ffff 00070001 = 00050000",
    );
}

#[test]
fn carries() {
    check(
        "add.cc.u32 ffffffff 00000001 = 00000000
        addc.cc.u32 ffffffff 00000000 = 00000000
        addc.u32 00000000 00000000 = 00000001
        sub.cc.u64 0000000000000000 0000000000000001 = ffffffffffffffff
        subc.cc.u64 0000000000000005 0000000000000001 = 0000000000000003
        subc.u64 0000000000000005 0000000000000001 = 0000000000000004
        mad.lo.cc.u32 ffffffff ffffffff ffffffff = 00000000
        madc.hi.u32 ffffffff ffffffff 00000000 = ffffffff",
    );
}

#[test]
fn bit_fields() {
    check(
        "not.pred 1 = 0
        cnot.b16 0000 = 0001
        lop3.b32 000000f0 000000cc 000000aa #0x1b = ffffff1b
        shl.b32 00000001 00000040 = 00000000
        shr.s16 8000 00000100 = ffff
        shf.l.wrap.b32 80000000 00000001 00000021 = 00000003
        shf.r.clamp.b32 80000000 00000001 00000021 = 00000001
        clz.b64 0000000000000001 = 0000003f
        brev.b32 00000003 = c0000000
        bfind.s32 fffffff0 = 00000003
        bfind.shiftamt.u64 0000000000000002 = 0000003e
        bfind.s32 ffffffff = ffffffff
        bfe.s32 00000080 00000104 00000004 = fffffff8
        bfe.s32 80000000 00000028 00000004 = ffffffff
        bfe.u32 f0000000 0000001e 00000008 = 00000003
        bfe.s32 ffffffff 00000000 00000000 = 00000000
        bfi.b32 000000ab 11111111 0000001c 00000008 = b1111111
        fns.b32 aaaaaaaa 00000003 00000002 = 00000005
        fns.b32 aaaaaaaa 00000002 ffffffff = 00000001
        bmsk.wrap.b32 00000021 00000002 = 00000006
        bmsk.clamp.b32 00000004 00000040 = fffffff0
        szext.wrap.s32 00000008 00000024 = fffffff8
        szext.clamp.u32 80000008 00000024 = 80000008
        prmt.b32 83221100 77665544 0000b704 = ff770044
        prmt.b32.b4e 33221100 77665544 00000001 = 66770011",
    );
}

#[test]
fn packed_integers() {
    check(
        "dp4a.s32.u32 ff010203 ff010101 00000100 = 00000007
        dp2a.hi.u32.s32 00020003 ff020000 00000000 = 00000004
        vsub4.s32.s32.s32.sat 807f0500 01ff0301 00000000 = 807f02ff
        vset4.u32.u32.ne 01020304 01000300 00000000 = 00010001
        vabsdiff4.u32.u32.u32.add 01020304 04030201 00000010 = 00000018
        vavrg2.s32.s32.s32 fffe0001 ffff0002 00000000 = fffe0002
        vshr.u32.u32.u32.clamp.add 00000100 00000004 00000001 = 00000011",
    );
}

#[test]
fn floats() {
    check(
        "add.rp.f32 3f800000 00000001 = 3f800001
        add.rp.ftz.f32 3f800000 00000001 = 3f800000
        sub.rm.f64 3ff0000000000000 3ff0000000000000 = 8000000000000000
        mul.f32 7f800000 00000000 = 7fffffff
        mul.sat.f32 7f800000 00000000 = 00000000
        add.f64 7ff0000000000001 3ff0000000000000 = 7ff8000000000001
        fma.rn.f32 3f800001 3f7ffffe bf800000 = a8800000
        fma.rn.relu.f16x2 4000c000 40004000 3c003c00 = 45000000
        mul.rn.bf16x2 40007f80 40400000 = 40c07fff
        add.rn.f32x2 3f80000040000000 3f80000040000000 = 4000000040800000
        div.rz.f32 3f800000 40400000 = 3eaaaaaa
        div.approx.f32 7f000000 7f000000 = 00000000
        div.full.f32 7f000000 7f000000 = 3f800000
        rcp.approx.ftz.f64 4008000000000001 = 3fd5555500000000
        rsqrt.approx.f32 40800000 = 3f000000
        ex2.approx.f16x2 4200bc00 = 48003800
        lg2.approx.ftz.f32 00000001 = ff800000
        neg.ftz.f16x2 00013c00 = 8000bc00
        copysign.f32 80000000 3f800000 = bf800000
        min.f32 00000000 80000000 = 80000000
        max.f32 7fc00000 bf800000 = bf800000
        max.NaN.f32 7fc00000 bf800000 = 7fffffff
        min.xorsign.abs.f16 c000 3c00 = bc00
        max.f32 3f800000 40400000 40000000 = 40400000",
    );
}

#[test]
fn comparisons() {
    check(
        "setp.lt.s16 ffff 0000 = 1
        setp.lo.u16 ffff 0000 = 0
        setp.ne.f32 7fc00000 00000000 = 0
        setp.neu.f32 7fc00000 00000000 = 1
        setp.eq.ftz.f32 80000001 00000000 = 1
        setp.ge.xor.u32 00000001 00000001 1 = 0
        set.gt.f32.s32 00000001 ffffffff = 3f800000
        set.lt.u32.f16x2 3c004000 40003c00 = ffff0000
        set.eq.bf16x2.bf16x2 3f804000 3f803f80 = 3f800000
        slct.b16.f32 0001 0002 80000000 = 0001
        testp.subnormal.f32 00000001 = 1",
    );
}

#[test]
fn conversions() {
    check(
        "cvt.s8.s32 00000180 = ff80
        cvt.sat.u8.s32 ffffffff = 0000
        cvt.rni.s32.f32 40200000 = 00000002
        cvt.rzi.u16.f32 7f800000 = ffff
        cvt.rzi.s32.f32 7fc00000 = 00000000
        cvt.rzi.s32.f64 7ff8000000000000 = 80000000
        cvt.rz.f32.u64 ffffffffffffffff = 5f7fffff
        cvt.rmi.f16.f16 b800 = bc00
        cvt.rn.f16.f64 3ff0020000000001 = 3c01
        cvt.ftz.f64.f32 80000001 = 8000000000000000
        cvt.sat.f32.f32 40000000 = 3f800000
        cvt.rn.relu.bf16x2.f32 3f800000 bf800000 = 3f800000
        cvt.rn.satfinite.f16.f32 ff800000 = fbff
        cvt.rna.tf32.f32 3f801000 = 3f802000
        cvt.rn.satfinite.e4m3x2.f32 7f800000 ffc00000 = 7e7f
        cvt.rn.f16x2.e5m2x2 3cc0 = 3c00c000
        cvt.rn.satfinite.e2m3x2.f32 7fc00000 bf800000 = 1f28
        cvt.rp.satfinite.ue8m0x2.f32 3f800001 7f800000 = 80fe
        cvt.rn.bf16x2.ue8m0x2 7f00 = 3f800040
        cvt.pack.sat.u8.s32.b32 00000100 ffffffff 0000abcd = abcdff00",
    );
}

#[test]
fn unknown_forms_are_refused() {
    let refusal = |mnemonic| {
        let body = format!(".reg .b64 %result; {}", step(mnemonic, &["00000000"; 2], "00000000"));
        run(&body, 1, Vec::new()).unwrap_err().to_string()
    };
    assert!(refusal("mul.s32").contains("needs one of .lo .hi .wide"));
    assert!(refusal("rem.rn.f32").contains("does not take the type .f32"));
}
