//! Lays an initial value out as bytes and addresses.

use warpwave_ir::{ConstId, ConstantKind, Module, Op, Result, bail};

use crate::{LinkTimeValue, NullOf};

#[derive(Clone, Default)]
pub struct Image {
    /// Zeros follow.
    pub bytes: Vec<u8>,
    /// In order of their offsets.
    pub addresses: Vec<Relocation>,
}

#[derive(Clone)]
pub struct Relocation {
    pub offset: usize,
    /// How many of the address's low bytes are kept.
    pub size: usize,
    pub value: LinkTimeValue,
}

impl Image {
    /// For all of a module's initial values. Every byte before the last one that is not zero has to be written out.
    pub const MAX_BYTES: u64 = 1 << 28;

    pub fn new(module: &Module, id: ConstId, null: NullOf) -> Result<Self> {
        let mut image = Self::default();
        image.add(module, null, id, 0)?;
        let numbers_end = image.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        image.bytes.resize(numbers_end.max(image.addresses.last().map_or(0, |last| last.offset + last.size)), 0);
        Ok(image)
    }

    /// `at` counts bits, as the lanes of a vector need not be whole bytes.
    fn add(&mut self, module: &Module, null: NullOf, mut id: ConstId, at: u64) -> Result<()> {
        while let ConstantKind::Expr { op: Op::Bitcast, operands, .. } = &module[id].kind {
            id = operands[0];
        }
        let (types, ty) = (&module.types, module[id].ty);
        let lane_bits = types.bits(ty.element());
        match &module[id].kind {
            ConstantKind::Bits(0) | ConstantKind::Undef | ConstantKind::Poison => {}
            _ if types.size(ty) == 0 => {}
            _ if at / 8 > Self::MAX_BYTES => bail!("an initial value may have at most {} bytes", Self::MAX_BYTES),
            ConstantKind::Bits(bits) => {
                (0..ty.lanes()).for_each(|lane| self.add_bytes(&bits.to_le_bytes(), at + u64::from(lane * lane_bits)));
            }
            ConstantKind::Wide(limbs) => {
                (0..).zip(limbs).for_each(|(index, limb)| self.add_bytes(&limb.to_le_bytes(), at + 64 * index));
            }
            ConstantKind::Data(bytes) => self.add_bytes(bytes, at),
            ConstantKind::Aggregate(members) => {
                for (index, &member) in (0..).zip(members) {
                    let offset = types.member(ty, index).map(|(_, bytes)| bytes.saturating_mul(8));
                    self.add(module, null, member, at.saturating_add(offset.unwrap_or(index * u64::from(lane_bits))))?;
                }
            }
            ConstantKind::Global(_) | ConstantKind::Expr { .. } => {
                self.add_value(LinkTimeValue::of_constant(module, id, null)?, at, lane_bits)?;
            }
        }
        Ok(())
    }

    fn add_value(&mut self, value: LinkTimeValue, at: u64, bits: u32) -> Result<()> {
        if value.symbol.is_none() {
            self.add_bytes(&(value.offset as u64 & u64::MAX >> (64 - bits)).to_le_bytes(), at);
        } else if at.is_multiple_of(8) && bits.is_multiple_of(8) {
            self.addresses.push(Relocation { offset: at as usize / 8, size: bits as usize / 8, value });
        } else {
            bail!("an address in an initial value must fill whole bytes");
        }
        Ok(())
    }

    fn add_bytes(&mut self, bytes: &[u8], at: u64) {
        let (start, shift) = (at as usize / 8, at % 8);
        self.bytes.resize(self.bytes.len().max(start + bytes.len() + 1), 0);
        for (index, &byte) in (start..).zip(bytes) {
            let [low, high] = (u16::from(byte) << shift).to_le_bytes();
            self.bytes[index] |= low;
            self.bytes[index + 1] |= high;
        }
    }
}
