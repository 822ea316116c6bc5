//! Reads the initial values of constant variables.

use warpwave_ir::{ConstId, ConstantKind, Module, Op, Type, Value};
use warpwave_lower::Builder;

use super::alias::Place;

/// The largest vector that is read.
const MOST_BYTES: u32 = 64;

/// What a load of `ty` gives, if the place is a fixed one in a constant.
pub fn read(builder: &mut Builder, place: &Place, ty: Type) -> Option<Value> {
    let module = builder.module;
    let Op::Global(id) = builder.function.op(place.line.root) else { return None };
    let variable = module[id].variable().filter(|variable| variable.constant && !variable.externally_initialized)?;
    let (initializer, offset) = (variable.initializer?, u64::try_from(place.offset).ok()?);
    let is_inside = offset + u64::from(place.bytes) <= module.types.size(module[id].value_type);
    if !place.line.is_fixed()
        || !is_inside
        || module[id].linkage.is_interposable()
        || ty.is_compound()
        || place.bytes > MOST_BYTES
    {
        return None;
    }
    if !ty.is_vector() {
        return scalar(builder, initializer, offset, ty);
    }
    let lane_bits = Some(module.types.bits(ty.element())).filter(|bits| bits.is_multiple_of(8))?;
    let lanes = (0..ty.lanes())
        .map(|lane| scalar(builder, initializer, offset + u64::from(lane * lane_bits / 8), ty.element()));
    let lanes: Vec<Value> = lanes.collect::<Option<_>>()?;
    Some(builder.build_vector(&lanes))
}

/// The value whose bytes are all the same.
pub fn repeated(builder: &mut Builder, byte: u8, ty: Type) -> Option<Value> {
    let is_number = !ty.is_compound() && !ty.element().is_pointer() && matches!(ty.width(), 8 | 16 | 32 | 64);
    (byte == 0 || is_number).then(|| builder.constant(ty, u64::from_ne_bytes([byte; 8])))
}

fn scalar(builder: &mut Builder, initializer: ConstId, offset: u64, ty: Type) -> Option<Value> {
    let module = builder.module;
    if ty.is_pointer()
        && let Some((member, 0)) = innermost(module, initializer, offset)
        && module[member].ty == ty
        && let Some(address) = address(builder, member)
    {
        return Some(address);
    }
    let size = Some(module.types.store_size(ty)).filter(|&size| size <= 8)?;
    let bits = (0..size)
        .try_rfold(0, |bits, index| Some(bits << 8 | u64::from(byte(module, initializer, offset + index)?)))?;
    Some(builder.constant(ty, bits))
}

/// The address of a symbol, perhaps in another address space.
fn address(builder: &mut Builder, id: ConstId) -> Option<Value> {
    let module = builder.module;
    let inner = match &module[id].kind {
        ConstantKind::Expr { op: Op::AddrSpaceCast, operands, .. } => operands[0],
        _ => id,
    };
    let ConstantKind::Global(symbol) = module[inner].kind else { return None };
    let address = builder.function.leaf(Op::Global(symbol), Type::pointer(module[symbol].space));
    Some(builder.cast(Op::AddrSpaceCast, address, module[id].ty))
}

/// Padding is zero, as it is in the variable that a back end writes.
fn byte(module: &Module, initializer: ConstId, offset: u64) -> Option<u8> {
    let (member, offset) = innermost(module, initializer, offset)?;
    let ty = module[member].ty;
    match &module[member].kind {
        _ if offset >= module.types.store_size(ty) => Some(0),
        ConstantKind::Bits(0) | ConstantKind::Undef | ConstantKind::Poison => Some(0),
        ConstantKind::Bits(bits) if !ty.is_vector() => Some(bits.unbounded_shr(8 * offset as u32) as u8),
        ConstantKind::Data(bytes) => bytes.get(offset as usize).copied(),
        _ => None,
    }
}

/// The last member that starts at or before `offset` and has no members of its own, and the offset from there.
fn innermost(module: &Module, mut id: ConstId, mut offset: u64) -> Option<(ConstId, u64)> {
    while let ConstantKind::Aggregate(members) = &module[id].kind {
        let start = |index: usize| module.types.member(module[id].ty, index as u64).map(|(_, start)| start);
        let (mut low, mut high) = (0, members.len());
        while high - low > 1 {
            let middle = low.midpoint(high);
            *if start(middle)? <= offset { &mut low } else { &mut high } = middle;
        }
        (offset, id) = (offset - start(low)?, *members.get(low)?);
    }
    Some((id, offset))
}
