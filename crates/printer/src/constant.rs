//! Constants. A run of plain numbers has one spelling, whichever way the module holds it.

use warpwave_ir::{Compound, ConstId, ConstantKind, Flags, Op, Type};

use crate::Printer;
use crate::spelling::{number, quoted_bytes};
use crate::types::struct_brackets;

/// What is left to print. Expressions nest without limit, so these wait on a stack.
enum Piece {
    Text(&'static str),
    Type(Type),
    Constant(ConstId),
}

impl Printer<'_> {
    pub fn typed_constant(&mut self, id: ConstId) {
        self.ty(self.module[id].ty);
        self.text(" ");
        self.constant(id);
    }

    pub fn constant(&mut self, id: ConstId) {
        let mut pending = Vec::new();
        self.open_constant(id, &mut pending);
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(text) => self.text(text),
                Piece::Type(ty) => self.ty(ty),
                Piece::Constant(id) => self.open_constant(id, &mut pending),
            }
        }
    }

    /// Prints a constant up to its first operand, and leaves the rest pending.
    fn open_constant(&mut self, id: ConstId, pending: &mut Vec<Piece>) {
        let module = self.module;
        let ty = module[id].ty;
        let operands = match &module[id].kind {
            ConstantKind::Bits(bits) => return self.bits(ty, *bits),
            ConstantKind::Wide(limbs) => return put!(self, "{}", number(ty, limbs)),
            ConstantKind::Undef => return self.text("undef"),
            ConstantKind::Poison => return self.text("poison"),
            // Metadata may still name it.
            ConstantKind::Global(global) if self.module[*global].is_dropped => return self.text("null"),
            ConstantKind::Global(global) => return self.symbol(*global),
            ConstantKind::Data(bytes) => return self.data(ty, bytes),
            ConstantKind::Aggregate(members) => {
                if let Some(numbers) = self.plain_numbers(ty, members) {
                    return self.numbers(ty, &numbers);
                }
                let (open, close) = self.brackets(ty);
                self.text(open);
                pending.push(Piece::Text(close));
                members
            }
            ConstantKind::Expr { op, flags, operands } => {
                self.open_expression(*op, *flags, ty);
                pending.push(Piece::Text(")"));
                if op.is_cast() {
                    pending.extend([Piece::Type(ty), Piece::Text(" to ")]);
                }
                operands
            }
        };
        for (index, &operand) in operands.iter().enumerate().rev() {
            pending.extend([Piece::Constant(operand), Piece::Text(" "), Piece::Type(module[operand].ty)]);
            pending.extend((index > 0).then_some(Piece::Text(", ")));
        }
    }

    fn open_expression(&mut self, op: Op, flags: Flags, ty: Type) {
        self.opcode(op, if op.is_cast() { Flags::empty() } else { flags }, ty);
        self.text(" (");
        if let Op::Gep(pointee) = op {
            self.ty(pointee);
            self.text(", ");
        }
    }

    /// See [`Op::Const`].
    pub fn bits(&mut self, ty: Type, bits: u64) {
        if ty.is_int() || ty.is_float() {
            put!(self, "{}", number(ty, &[bits]));
        } else if bits == 0 {
            self.text(match ty {
                Type::TOKEN => "none",
                _ if ty.is_pointer() => "null",
                _ => "zeroinitializer",
            });
        } else if ty.is_vector() {
            self.text("splat (");
            self.typed_bits(ty.element(), bits);
            self.text(")");
        } else {
            self.text("inttoptr (");
            self.typed_bits(Type::int(self.module.types.bits(ty).max(1)), bits);
            put!(self, " to {ty:?})");
        }
    }

    fn typed_bits(&mut self, ty: Type, bits: u64) {
        self.ty(ty);
        self.text(" ");
        self.bits(ty, bits);
    }

    fn data(&mut self, ty: Type, bytes: &[u8]) {
        let size = (self.member_type(ty, 0).width() as usize / 8).max(1);
        let little_endian = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        self.numbers(ty, &bytes.chunks(size).map(little_endian).collect::<Vec<_>>());
    }

    fn plain_numbers(&self, ty: Type, members: &[ConstId]) -> Option<Vec<u64>> {
        let bits =
            |&member: &ConstId| if let ConstantKind::Bits(bits) = self.module[member].kind { Some(bits) } else { None };
        members.iter().map(bits).collect::<Option<_>>().filter(|_| ty.is_compound() || ty.is_vector())
    }

    /// An aggregate or a vector whose every member is given by its bits.
    fn numbers(&mut self, ty: Type, numbers: &[u64]) {
        let first = numbers.first().copied().unwrap_or(0);
        if (first == 0 || ty.is_vector()) && numbers.iter().all(|&bits| bits == first) {
            return self.bits(ty, first);
        }
        if let Some(Compound::Array { element: Type::I8, .. }) = self.module.types.compound(ty) {
            return put!(self, "c{}", quoted_bytes(&numbers.iter().map(|&bits| bits as u8).collect::<Vec<_>>()));
        }
        let (open, close) = self.brackets(ty);
        self.text(open);
        self.list((0..).zip(numbers), |this, (index, &bits)| this.typed_bits(this.member_type(ty, index), bits));
        self.text(close);
    }

    fn member_type(&self, ty: Type, index: u64) -> Type {
        self.module.types.member(ty, index).map_or(ty.element(), |(member, _)| member)
    }

    fn brackets(&self, ty: Type) -> (&'static str, &'static str) {
        match self.module.types.compound(ty) {
            Some(Compound::Struct { fields, packed, .. }) => struct_brackets(*packed, fields.is_empty()),
            Some(_) => ("[", "]"),
            None => ("<", ">"),
        }
    }
}
