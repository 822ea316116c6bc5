//! The parts of constants. They may be used in any block, so they are leaves or stand in the prologue.

use warpwave_ir::{ConstId, ConstantKind, Inst, Op, Result, Type, Value, bail};

use super::{Span, Splitter, Values};
use crate::parts::lanes_per_part;
use crate::{Part, is_register};

impl Splitter<'_> {
    pub(super) fn define_leaf(&mut self, old: Value) -> Result<Span> {
        let mut parts = Values::new();
        self.append_leaf(self.old.op(old), self.old.ty(old), &mut parts)?;
        Ok(self.define(old, &parts))
    }

    fn append_leaf(&mut self, op: Op, ty: Type, parts: &mut Values) -> Result<()> {
        match op {
            Op::Global(_) | Op::Asm(_) => parts.push(self.b.function.leaf(op, ty)),
            Op::Const(_) if is_register(self.types, ty) => parts.push(self.b.function.leaf(op, ty)),
            Op::Const(bits) => {
                for part in self.layout(ty)?.iter() {
                    let bits = if bits == 0 { 0 } else { splat_bits(bits, self.types.bits(ty.element()), part) };
                    parts.push(self.constant_part(part.ty, bits));
                }
            }
            // Poison would spread to the lanes and members that come to share a register with it.
            Op::Undef | Op::Poison => parts.extend(self.layout(ty)?.iter().map(|part| self.b.undef(part.ty))),
            Op::Constant(id) => {
                self.layout(ty)?;
                self.append_constant(id, parts)?;
            }
            Op::Metadata(_) => {}
            _ => bail!("the result of `{}` is used before it is defined", op.keyword()),
        }
        Ok(())
    }

    fn append_constant(&mut self, id: ConstId, parts: &mut Values) -> Result<()> {
        let constant = &self.b.module[id];
        let ty = constant.ty;
        match &constant.kind {
            _ if self.types.size(ty) == 0 => {}
            ConstantKind::Bits(bits) => self.append_leaf(Op::Const(*bits), ty, parts)?,
            ConstantKind::Undef | ConstantKind::Poison => self.append_leaf(Op::Undef, ty, parts)?,
            ConstantKind::Global(global) => self.append_leaf(Op::Global(*global), ty, parts)?,
            ConstantKind::Wide(limbs) => parts.extend(limbs.iter().map(|&limb| self.b.constant(Type::I64, limb))),
            ConstantKind::Data(bytes) => {
                for part in self.layout(ty)?.iter() {
                    let bytes = bytes.iter().skip(part.bit_offset as usize / 8).take(part.bits as usize / 8);
                    let bits = bytes.rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                    parts.push(self.constant_part(part.ty, bits));
                }
            }
            ConstantKind::Aggregate(lanes) if lanes_per_part(ty) > 1 => {
                for (part, lanes) in self.layout(ty)?.iter().zip(lanes.chunks(lanes_per_part(ty) as usize)) {
                    let bits = self.packed_bits(lanes, ty.width())?;
                    parts.push(self.constant_part(part.ty, bits));
                }
            }
            ConstantKind::Aggregate(members) => {
                members.iter().try_for_each(|&member| self.append_constant(member, parts))?;
            }
            ConstantKind::Expr { .. } => bail!("a constant expression has no legal form"),
        }
        Ok(())
    }

    fn packed_bits(&self, lanes: &[ConstId], width: u32) -> Result<u64> {
        lanes.iter().rev().try_fold(0, |higher, &lane| match self.b.module[lane].kind {
            ConstantKind::Bits(bits) => Ok(higher << width | bits),
            ConstantKind::Undef | ConstantKind::Poison => Ok(higher << width),
            _ => bail!("a constant expression has no legal form"),
        })
    }

    /// A register of any type with these bits.
    fn constant_part(&mut self, ty: Type, bits: u64) -> Value {
        if !ty.is_vector() || bits >> 16 == bits & 0xFFFF {
            return self.b.constant(ty, bits);
        }
        let lanes = [bits, bits >> 16].map(|lane| self.b.constant(ty.element(), lane));
        let pair = self.b.function.create(Inst::new(Op::BuildVector, ty), &lanes);
        self.prologue.push(pair);
        pair
    }
}

/// One part of a scalar that holds `bits`, or of a vector that holds them in every lane.
fn splat_bits(bits: u64, lane_width: u32, part: &Part) -> u64 {
    if let below @ 1.. = part.bit_offset % u64::from(lane_width) {
        return bits.unbounded_shr(below as u32);
    }
    (0..part.bits).step_by(lane_width as usize).fold(0, |word, shift| word | bits << shift)
}
