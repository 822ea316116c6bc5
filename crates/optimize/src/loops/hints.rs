//! What `llvm.loop` asks for.

use warpwave_ir::{Flags, Function, Module};

use super::nest::Loop;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Unroll {
    #[default]
    IfItPays,
    Never,
    /// Fully if the count is known, and otherwise in part.
    Enable,
    Fully,
    By(u64),
}

#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub unroll: Unroll,
    pub forbids_remainder: bool,
    /// It ends, or does something observable.
    pub must_progress: bool,
}

impl Hints {
    pub fn of(module: &Module, function: &Function, of: &Loop) -> Self {
        let (mut hints, metadata) = (Self::default(), &module.metadata);
        let Some(branch) = function.terminator(of.latch).map(|last| &function[last]) else { return hints };
        let mut is_disabled = branch.flags.contains(Flags::NO_UNROLL);
        let properties = metadata.attachment(branch.metadata, "llvm.loop").map_or(&[][..], |id| metadata.items(id));
        for &property in properties.iter().flatten() {
            let [Some(name), arguments @ ..] = metadata.items(property) else { continue };
            let number = arguments.first().and_then(|&argument| module.metadata_number(argument?));
            match (metadata.string(*name).and_then(|name| name.strip_prefix("llvm.loop.")), number) {
                (Some("unroll.disable"), _) | (Some("unroll.count"), Some(1)) => is_disabled = true,
                (Some("unroll.count"), Some(count @ 2..)) => hints.unroll = Unroll::By(count),
                (Some("unroll.full"), _) => hints.unroll = Unroll::Fully,
                (Some("unroll.enable"), _) if hints.unroll == Unroll::IfItPays => hints.unroll = Unroll::Enable,
                (Some("unroll.runtime.disable"), _) => hints.forbids_remainder = true,
                (Some("mustprogress"), _) => hints.must_progress = true,
                _ => {}
            }
        }
        if is_disabled {
            hints.unroll = Unroll::Never;
        }
        hints
    }
}
