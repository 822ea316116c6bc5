//! Finds the opcode that a mnemonic names. A processor also knows its instructions by the names of other generations.

use std::sync::LazyLock;

use crate::{Opcode, Processor};

/// The encoding that a mnemonic asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suffix {
    None,
    E32,
    E64,
    Dpp,
    E64Dpp,
    Sdwa,
}

const SUFFIXES: [(Suffix, &str); 5] = [
    (Suffix::E64Dpp, "_e64_dpp"),
    (Suffix::E32, "_e32"),
    (Suffix::E64, "_e64"),
    (Suffix::Dpp, "_dpp"),
    (Suffix::Sdwa, "_sdwa"),
];

/// Names that no column of the table has for these opcodes.
const ALIASES: &[(&str, Opcode)] = &[
    ("v_accvgpr_read", Opcode::v_accvgpr_read_b32),
    ("v_accvgpr_write", Opcode::v_accvgpr_write_b32),
    ("v_dot4_i32_i8", Opcode::v_dot4_i32_iu8),
    ("v_dot8_i32_i4", Opcode::v_dot8_i32_iu4),
    ("v_mul_lo_i32", Opcode::v_mul_lo_u32),
];

/// Every name of every opcode, sorted. It is built when the first instruction is assembled.
static NAMES: LazyLock<Vec<(&str, Opcode)>> = LazyLock::new(|| {
    let columns = |opcode: Opcode| opcode.row().placements.iter().map(move |placement| (placement.name, opcode));
    let mut names: Vec<_> = Opcode::all().flat_map(columns).collect();
    names.dedup();
    names.extend(ALIASES);
    names.sort_unstable();
    names
});

/// The error says why there is none.
pub fn find(mnemonic: &str, processor: &Processor) -> Result<(Opcode, Suffix), String> {
    let lower = mnemonic.to_ascii_lowercase();
    let stripped = SUFFIXES.iter().find_map(|&(suffix, text)| Some((lower.strip_suffix(text)?, suffix)));
    let (name, suffix) = stripped.unwrap_or((&lower, Suffix::None));
    let named = &NAMES[NAMES.partition_point(|&(other, _)| other < name)..];
    let named = named.iter().take_while(|&&(other, _)| other == name).map(|&(_, opcode)| opcode);
    // The processor's own name for one instruction may be another generation's name for another.
    let present = named.clone().filter_map(|opcode| Some((opcode.name_on(processor)? != name, opcode)));
    match present.min().map(|(_, opcode)| opcode).or_else(|| older_matrix_name(name, processor)) {
        Some(opcode) => Ok((opcode, suffix)),
        None if named.count() > 0 => Err(format!("{} does not have `{name}`", processor.name)),
        None => Err(format!("`{mnemonic}` is not an instruction")),
    }
}

/// gfx90a writes `v_mfma_f32_16x16x4_4b_bf16` as `v_mfma_f32_16x16x4bf16_1k`: without the blocks or the gaps.
fn older_matrix_name(name: &str, processor: &Processor) -> Option<Opcode> {
    let name = name.strip_suffix("bf16_1k").map_or(name.to_owned(), |shape| format!("{shape}bf16"));
    Opcode::all().find(|opcode| {
        let (Some(matrix), Some(own)) = (opcode.row().kind.matrix(), opcode.name_on(processor)) else { return false };
        let own = own.replace(&format!("_{}b_", matrix.blocks), "_");
        own.rsplit_once('_').is_some_and(|(shape, element)| name.strip_prefix(shape) == Some(element))
    })
}
