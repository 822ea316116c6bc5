use crate::{instructions, options, ptx};

/// A loop that may not run at all, with two products in a row. `between` stands between them.
fn product_loop(between: &str) -> Vec<String> {
    let source = format!(
        r#"define float @f(i32 %n, ptr %p) {{
        entry:
          %none = icmp eq i32 %n, 0
          br i1 %none, label %done, label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %sum = phi float [ 0.0, %entry ], [ %second, %loop ]
          %first = call float asm sideeffect "wgmma.first $0;", "=f,0"(float %sum)
          {between}
          %second = call float asm sideeffect "wgmma.second $0;", "=f,0"(float %first)
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %done
        done:
          %total = phi float [ 0.0, %entry ], [ %second, %loop ]
          %result = call float asm sideeffect "wgmma.wait $0;", "=f,0"(float %total)
          ret float %result
        }}"#
    );
    instructions(&ptx(&source, &options("sm_90a")).unwrap())
}

fn operand<'a>(lines: &'a [String], opcode: &str) -> &'a str {
    lines.iter().find_map(|line| line.strip_prefix(opcode)).unwrap().trim_matches([' ', ';'])
}

#[test]
fn an_accumulator_keeps_its_register_through_a_loop() {
    let lines = product_loop("");
    let register = operand(&lines, "wgmma.first");
    assert_eq!([operand(&lines, "wgmma.second"), operand(&lines, "wgmma.wait")], [register; 2]);
    let mut moves =
        lines.iter().filter(|line| line.starts_with("mov") && line.split([' ', ',', ';']).any(|word| word == register));
    assert!(moves.all(|line| *line == format!("mov.b32 {register}, 0;")), "{lines:#?}");
}

#[test]
fn a_value_that_is_read_after_the_product_is_not_overwritten() {
    for read in ["store volatile float %sum, ptr %p", r#"call void asm sideeffect "read $0;", "f"(float %sum)"#] {
        let lines = product_loop(read);
        let register = operand(&lines, "wgmma.first");
        let line = lines.iter().find(|line| line.starts_with("st.") || line.starts_with("read")).unwrap();
        assert!(!line.ends_with(&format!(" {register};")), "{lines:#?}");
    }
}
