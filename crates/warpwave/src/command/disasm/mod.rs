//! `warpwave disasm`: a code object as assembly, with its relocations, kernel descriptors and metadata.

mod code;

use std::fmt::{self, Write};
use std::path::Path;

use warpwave_amd::System;
use warpwave_amd_isa::{PROCESSORS, Processor};
use warpwave_code_object::{CodeObject, Name, Place, Registers, Relocation, write_metadata};

use crate::command::{Failure, INPUT_IS_WRONG, files};

pub fn disassemble(path: &Path) -> Result<String, Failure> {
    let fail = |cause: &dyn fmt::Display| Failure::new(INPUT_IS_WRONG, format!("{}: {cause}", files::name(path)));
    let file = files::read(path)?;
    let object = CodeObject::parse(&file).map_err(|error| fail(&error))?;
    let processor = Processor::with_elf_machine(object.machine()).ok_or_else(|| {
        let known = PROCESSORS.each_ref().map(|processor| processor.name).join(", ");
        fail(&format!("its processor (ELF machine {:#x}) is not one of {known}", object.machine()))
    })?;
    // Sections that share their bytes could otherwise ask for any amount of text.
    if object.sections.iter().map(|section| section.data.len()).sum::<usize>() > file.len() {
        return Err(fail(&"the code object is damaged: its sections overlap"));
    }
    let mut text = String::new();
    write(&mut text, &object, processor).map_err(|error| fail(&error))?;
    Ok(text)
}

fn write(out: &mut String, object: &CodeObject, processor: &'static Processor) -> fmt::Result {
    let kind = if object.linked { "linked" } else { "relocatable" };
    writeln!(out, "; A {kind} code object for {}", processor.name)?;
    let is_hsa = object.os_abi == System::Hsa.os_abi();
    if is_hsa {
        writeln!(out, "\t.amdhsa_code_object_version {}", object.version)?;
    }
    code::write(out, object, processor)?;
    write_data_relocations(out, object)?;
    for (symbol, descriptor) in object.descriptors() {
        let name = symbol.name.strip_suffix(".kd").unwrap_or(symbol.name);
        descriptor.write_directives(out, name, processor, Registers::granted(&descriptor, processor))?;
    }
    if is_hsa {
        return object
            .metadata
            .documents
            .iter()
            .try_for_each(|document| write_metadata(out, "amdgpu_metadata", document));
    }
    writeln!(out, "\n; Settings for the driver")?;
    let mut settings = object.driver_settings().into_iter();
    settings.try_for_each(|(path, value)| writeln!(out, "; {} = {}", path.escape_debug(), value.escape_debug()))
}

/// Those that are not beside an instruction, but for the many of the debug information.
fn write_data_relocations(out: &mut String, object: &CodeObject) -> fmt::Result {
    let mut heading = Some("\n; Relocations of data\n");
    for relocation in &object.relocations {
        let place = match relocation.section.and_then(|index| object.sections.get(index)) {
            Some(section) if section.executable || section.name.starts_with(".debug") => continue,
            Some(section) if !object.linked => format!("{}+", Name(section.name)),
            _ => String::new(),
        };
        out.push_str(heading.take().unwrap_or_default());
        writeln!(out, "; {place}{:#x}: {}", relocation.offset, describe(object, relocation))?;
    }
    Ok(())
}

fn describe(object: &CodeObject, relocation: &Relocation) -> String {
    let symbol = relocation.symbol.map(|symbol| match symbol.place {
        Place::Section(index) if symbol.name.is_empty() => {
            object.sections.get(index).map_or("", |section| section.name)
        }
        _ => symbol.name,
    });
    match symbol {
        Some(name) => format!("{} {}{:+}", relocation.kind.name(), Name(name), relocation.addend),
        None => format!("{} {:#x}", relocation.kind.name(), relocation.addend),
    }
}
