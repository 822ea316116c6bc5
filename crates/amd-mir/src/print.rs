//! Machine IR as text, for `--print-after`. A virtual register is `%s1`, `%v2` or `%a3`, with its place if it is pinned.

use std::fmt::{self, Display, Formatter};

use warpwave_amd_isa::{Encoding, Modifiers, Register};

use crate::{Bank, BlockId, Exit, Function, Inst, Op, Operand};

fn letter(bank: Bank) -> char {
    match bank {
        Bank::Scalar => 's',
        Bank::Vector => 'v',
        Bank::Accumulator => 'a',
    }
}

fn run(f: &mut Formatter, bank: Bank, first: u32, dwords: u8) -> fmt::Result {
    match dwords {
        1 => write!(f, "{}{first}", letter(bank)),
        _ => write!(f, "{}[{first}:{}]", letter(bank), first + u32::from(dwords) - 1),
    }
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Function {
    fn display_operand(&self, operand: Operand) -> impl Display {
        fmt::from_fn(move |f| match operand {
            Operand::Virtual(regs) => {
                let bank = self.bank(regs.first());
                f.write_str("%")?;
                run(f, bank, regs.first().as_u32(), regs.dwords())?;
                self.pin(regs.first()).map_or(Ok(()), |place| write!(f, "@{}{place}", letter(bank)))
            }
            Operand::Fixed(Register { file: Bank::Scalar, first: Register::EXEC, .. }) => f.write_str("exec"),
            Operand::Fixed(Register { file: Bank::Scalar, first: Register::VCC, .. }) => f.write_str("vcc"),
            Operand::Fixed(Register { file: Bank::Scalar, first: Register::M0, .. }) => f.write_str("m0"),
            Operand::Fixed(register) => run(f, register.file, register.first.into(), register.dwords),
            Operand::Constant(bits) if (-16..=64).contains(&(bits as i32)) => write!(f, "{}", bits as i32),
            Operand::Constant(bits) => write!(f, "{bits:#x}"),
            Operand::HighHalf(bits) => write!(f, "{:#x}", u64::from(bits) << 32),
            Operand::Immediate(number) => write!(f, "#{number:#x}"),
            Operand::None => f.write_str("off"),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        })
    }

    fn list_operands(&self, places: &[Operand], extra: &[Operand]) -> String {
        let used = places.iter().rposition(|place| !place.is_none()).map_or(0, |last| last + 1);
        list(places[..used].iter().chain(extra).map(|&operand| self.display_operand(operand)))
    }

    pub fn display_inst(&self, inst: &Inst) -> impl Display {
        fmt::from_fn(move |f| {
            let extra = inst.extra.clone().unwrap_or_default();
            let results = self.list_operands(&inst.dst, &extra.results);
            if !results.is_empty() {
                write!(f, "{results} = ")?;
            }
            match inst.op {
                Op::Machine(opcode) => write!(f, "{opcode:?}"),
                other => f.write_str(&format!("{other:?}").to_lowercase()),
            }?;
            write!(f, " {}", self.list_operands(&inst.src, &extra.operands))?;
            if !inst.tied.is_none() {
                write!(f, " tied:{}", self.display_operand(inst.tied))?;
            }
            if !matches!(inst.encoding, Encoding::Fixed | Encoding::E32 | Encoding::E64) {
                write!(f, " {:?}", inst.encoding)?;
            }
            let Modifiers { neg, abs, op_sel, offset, switches, .. } = inst.modifiers;
            let numbers = [("neg", neg.into()), ("abs", abs.into()), ("op_sel", op_sel.into()), ("offset", offset)];
            for (name, number) in numbers.into_iter().filter(|entry| entry.1 != 0) {
                write!(f, " {name}:{number}")?;
            }
            let names = switches.iter_names().map(|flag| flag.0).chain(inst.traits.iter_names().map(|flag| flag.0));
            names.into_iter().try_for_each(|name| write!(f, " {}", name.to_lowercase()))
        })
    }

    fn write_block(&self, f: &mut Formatter, id: BlockId) -> fmt::Result {
        let block = &self.blocks[id];
        write!(f, "{id}:")?;
        for (graph, predecessors) in [("wave", &block.wave_predecessors), ("lanes", &block.lane_predecessors)] {
            if !predecessors.is_empty() {
                write!(f, "  ; {graph} from {}", list(predecessors))?;
            }
        }
        writeln!(f)?;
        for phi in &block.phis {
            writeln!(f, "  {} = phi {}", self.display_operand(phi.dst.into()), self.list_operands(&[], &phi.sources))?;
        }
        block.insts.iter().try_for_each(|inst| writeln!(f, "  {}", self.display_inst(inst)))?;
        match block.exit {
            Exit::None => Ok(()),
            Exit::Jump(target) => writeln!(f, "  jump {target}"),
            Exit::Branch(test, [if_true, if_false]) => writeln!(f, "  branch {test:?} {if_true}, {if_false}"),
        }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.blocks.keys().try_for_each(|id| self.write_block(f, id))
    }
}
