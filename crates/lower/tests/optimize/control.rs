//! Branches on constants, phis and value numbering across blocks.

use std::fmt::Write;

use fastrand::Rng;
use warpwave_interpreter::Argument;

use crate::harness::Optimized;

#[test]
fn constant_branches_leave_one_block() {
    let optimized = Optimized::new(
        "define i32 @f(i32 %x) {
         entry: %new = icmp uge i32 900, 800
                br i1 %new, label %yes, label %no
         yes:   br label %join
         no:    %quotient = sdiv i32 7, %x
                br label %join
         join:  %mode = phi i32 [ 2, %yes ], [ %quotient, %no ]
                switch i32 %mode, label %other [ i32 2, label %two ]
         two:   ret i32 %x
         other: ret i32 0
         }",
    );
    assert!(optimized.check(&[Argument::Bits(5)]));
    assert_eq!(optimized.function.instructions().count(), 1);
}

/// Any graph, irreducible ones too, with some branches on constants. A counter ends every walk.
#[test]
fn random_graphs_keep_their_paths() {
    const BLOCKS: usize = 7;
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let targets: Vec<[usize; 2]> = (0..BLOCKS).map(|_| [(); 2].map(|()| random.usize(1..BLOCKS))).collect();
        let mut text = "define i32 @f(i32 %x0, i32 %n0) {\n".to_owned();
        for (block, [if_true, if_false]) in targets.iter().enumerate() {
            writeln!(text, "b{block}:").unwrap();
            for (name, next) in [("x", "y"), ("n", "m")].into_iter().filter(|_| block > 0) {
                let edges =
                    (0..BLOCKS).flat_map(|from| targets[from].iter().filter(|&&to| to == block).map(move |_| from));
                let entries: Vec<String> = edges.map(|from| format!("[ %{next}{from}, %t{from} ]")).collect();
                let value =
                    if entries.is_empty() { "add i32 0, 0".into() } else { format!("phi i32 {}", entries.join(", ")) };
                writeln!(text, "  %{name}{block} = {value}").unwrap();
            }
            let condition =
                random.choice([format!("%c{block}"), format!("%c{block}"), "true".into(), "false".into()]).unwrap();
            let factor = random.choice([1, 3, 4, 77]).unwrap();
            writeln!(
                text,
                "  %s{block} = mul i32 %x{block}, {factor}
                   %y{block} = add i32 %s{block}, {}
                   %m{block} = add i32 %n{block}, -1
                   %c{block} = icmp slt i32 %y{block}, %x0
                   %done{block} = icmp eq i32 %m{block}, 0
                   br i1 %done{block}, label %r{block}, label %t{block}
                 r{block}: ret i32 %y{block}
                 t{block}: br i1 {condition}, label %b{if_true}, label %b{if_false}",
                4 * random.u32(0..3)
            )
            .unwrap();
        }
        let optimized = Optimized::new(&(text + "}"));
        for steps in [3, 12] {
            assert!(optimized.check(&[Argument::Bits(random.u32(..).into()), Argument::Bits(steps)]));
        }
    }
}
