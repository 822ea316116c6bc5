//! `cargo xtask check-isa`: compares the AMD instruction table with llvm-mc. The compiler and the simulator share that
//! table, so running code cannot show a fault in it.

mod llvm_mc;
mod probes;

use std::collections::{BTreeMap, HashSet};

use warpwave_amd_isa::{Features, Isa, Opcode, Processor, WaveSize};

use crate::{Result, USAGE};
use llvm_mc::LlvmMc;

/// Parts of the mnemonics that llvm-mc decodes and the table leaves out on purpose.
const LEFT_OUT: [&str; 4] = [
    // No compiler emits these, and gfx90a or gfx942 dropped them.
    "_src2_",
    "buffer_store_lds_dword",
    // A word of zeros, which is better reported as no instruction.
    "v_illegal",
    // LLVM's assembler and disassembler disagree on its modifiers.
    "v_pk_fmac_f16_sdwa",
];

pub fn run(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    let (mut program, mut chosen) = ("llvm-mc-22".to_owned(), Vec::new());
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--llvm-mc" => program = arguments.next().ok_or(USAGE)?,
            name => chosen.push(Processor::named(name).ok_or(USAGE)?),
        }
    }
    let mut total = 0;
    for isa in Isa::all().filter(|isa| chosen.is_empty() || chosen.contains(&isa.processor)) {
        let (llvm, mut differences) = (LlvmMc { program: &program, isa }, Vec::new());
        let (texts, codes) = samples(isa, &mut differences)?;
        compare(&llvm, &texts, &codes, &mut differences)?;
        let probed = find_missing(&llvm, &texts, &mut differences)?;
        let name = format!("{} wave{}", isa.processor.name, isa.wave.lanes());
        differences.iter().for_each(|difference| println!("{name}: {difference}"));
        println!("{name}: {} instructions, {probed} mnemonics, {} differences", texts.len(), differences.len());
        total += differences.len();
    }
    if total == 0 { Ok(()) } else { Err(format!("{total} differences from {program}").into()) }
}

/// Our text and our bytes for every row, in each of its encodings.
fn samples(isa: Isa, differences: &mut Vec<String>) -> Result<(Vec<String>, Vec<Vec<u8>>)> {
    let (mut texts, mut codes) = (Vec::new(), Vec::new());
    for opcode in Opcode::all().filter(|opcode| opcode.name_on(isa.processor).is_some()) {
        let samples = isa.samples_of(opcode);
        let needs_wave32 = opcode.dual_number().is_some() && isa.wave == WaveSize::Wave64;
        if samples.is_empty() && !needs_wave32 {
            differences.push(format!("{opcode:?} has no sample"));
        }
        for sample in samples {
            texts.push(isa.display(&sample).to_string());
            codes.push(isa.encode(&sample)?.bytes().to_vec());
        }
    }
    Ok((texts, codes))
}

fn compare(llvm: &LlvmMc, texts: &[String], codes: &[Vec<u8>], differences: &mut Vec<String>) -> Result<()> {
    let answers = llvm.assemble(texts)?.into_iter().zip(llvm.disassemble(codes)?);
    for ((text, code), (their_code, their_text)) in texts.iter().zip(codes).zip(answers) {
        let our_code = llvm.isa.assemble(text).map(|assembly| assembly.bytes).map_err(|error| error.to_string());
        for (assembler, answer) in [("llvm-mc", their_code), ("our assembler", our_code)] {
            if answer.as_ref() != Ok(code) {
                differences.push(format!("`{text}` is {code:02x?}, but {assembler} gives {answer:02x?}"));
            }
        }
        if their_text.as_ref() != Ok(text) {
            differences.push(format!("`{text}` is {code:02x?}, which llvm-mc reads as {their_text:?}"));
        }
    }
    Ok(())
}

/// Notes each mnemonic, with the suffix of its encoding, that llvm-mc decodes and no sample has. Returns how many it
/// decodes in all.
fn find_missing(llvm: &LlvmMc, texts: &[String], differences: &mut Vec<String>) -> Result<usize> {
    let ours: HashSet<_> = texts.iter().flat_map(|text| mnemonics(text)).collect();
    let probes = probes::all(llvm.isa.generation());
    let answers = llvm.disassemble(&probes)?;
    let decoded = answers.iter().zip(&probes).filter_map(|(answer, code)| Some((answer.as_ref().ok()?, code)));
    // The disassembler reads DPP on 64 bits even where the assembler refuses it.
    let is_wide_dpp = |text: &str| text.starts_with("v_") && text.contains("_dpp ") && text.contains("v[");
    let decoded = decoded.filter(|(text, _)| !(llvm.isa.has(Features::GCN) && is_wide_dpp(text)));
    let theirs: BTreeMap<_, _> =
        decoded.flat_map(|(text, code)| mnemonics(text).map(move |mnemonic| (mnemonic, (text, code)))).collect();
    let is_left_out = |mnemonic: &str| LEFT_OUT.iter().any(|part| mnemonic.contains(part));
    let missing = theirs.iter().filter(|(mnemonic, _)| !ours.contains(*mnemonic) && !is_left_out(mnemonic));
    differences.extend(missing.map(|(mnemonic, (text, code))| format!("{mnemonic} is missing: `{text}` {code:02x?}")));
    Ok(theirs.len())
}

/// One, or the two of a dual instruction.
fn mnemonics(text: &str) -> impl Iterator<Item = &str> {
    text.split("::").filter_map(|half| half.split_whitespace().next())
}
