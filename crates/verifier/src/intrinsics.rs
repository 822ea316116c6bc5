//! Generic intrinsics against the letters of [`Intrinsic::signature`].

use warpwave_ir::{Effects, Intrinsic, Op, Result, Type};

use crate::types::same_shape;
use crate::{Form, Operand, Rules};

/// The types that the capitals of a signature stand for.
#[derive(Default)]
struct Overloads {
    bound: [(u8, Option<Type>); 3],
}

impl Overloads {
    fn first(&self) -> Option<Type> {
        self.bound[0].1
    }

    fn bind(&mut self, letter: u8, ty: Type) -> bool {
        let element = ty.element();
        let fits = match letter {
            b'I' | b'J' => element.is_int(),
            b'F' => element.is_float(),
            b'P' | b'Q' => element.is_pointer(),
            b'V' => element.is_int() && ty.is_vector(),
            b'W' => element.is_float() && ty.is_vector(),
            _ => !matches!(ty, Type::VOID | Type::METADATA),
        };
        let slot = self.bound.iter_mut().find(|entry| entry.0 == letter || entry.1.is_none());
        fits && slot.is_some_and(|slot| {
            slot.0 = letter;
            *slot.1.get_or_insert(ty) == ty
        })
    }

    /// Whether scalars and vectors are mixed as the intrinsic allows.
    fn shapes_fit(&self, intrinsic: Intrinsic) -> bool {
        use Intrinsic::*;
        let mut types = self.bound.iter().filter_map(|entry| entry.1);
        let Some(first) = types.next() else { return true };
        match intrinsic {
            IsConstant | SsaCopy => true,
            PowI => types.all(Type::is_scalar),
            MaskedLoad | MaskedStore => first.is_vector() && types.all(Type::is_scalar),
            MaskedGather | MaskedScatter => first.is_vector() && types.all(|ty| same_shape(first, ty)),
            ObjectSize | ThreadLocalAddress | ConvertToFp16 | ConvertFromFp16 => {
                first.is_scalar() && types.all(Type::is_scalar)
            }
            _ => {
                (first.is_scalar() || intrinsic.effects() == Effects::empty()) && types.all(|ty| same_shape(first, ty))
            }
        }
    }
}

/// The argument from which on all must be constants.
fn first_immediate(intrinsic: Intrinsic) -> Option<usize> {
    use Intrinsic::*;
    match intrinsic {
        UbsanTrap => Some(0),
        Abs | Ctlz | Cttz | IsFpClass | ObjectSize | Prefetch => Some(1),
        _ if (SMulFix..=UDivFixSat).contains(&intrinsic) => Some(2),
        Memcpy | MemcpyInline | Memmove | Memset | MemsetInline | MemsetPattern => Some(3),
        _ => None,
    }
}

impl Rules<'_> {
    pub fn intrinsic(&self, intrinsic: Intrinsic, ty: Type, mut arguments: &[Operand]) -> Result<()> {
        use Intrinsic::*;
        if self.form != Form::Source && intrinsic.is_masked_access() {
            let align = arguments.split_off_last().and_then(Operand::bits);
            require!(align.is_some_and(u64::is_power_of_two), "a masked access lacks its alignment");
        }
        let widths_fit = match intrinsic {
            ByteSwap => ty.width().is_multiple_of(16),
            SCmp | UCmp => ty.width() > 1,
            PtrMask => {
                ty.element().is_pointer() && arguments.last().is_some_and(|mask| mask.ty == self.types.index_type(ty))
            }
            _ => true,
        };
        if !widths_fit || !self.fits_signature(intrinsic, ty, arguments) {
            return Err(self.mismatch(Op::Intrinsic(intrinsic), ty, arguments));
        }
        for (index, argument) in arguments.iter().enumerate().skip(first_immediate(intrinsic).unwrap_or(usize::MAX)) {
            require!(argument.bits().is_some(), "argument {} of `{}` must be a constant", index + 1, intrinsic.name());
        }
        Ok(())
    }

    fn fits_signature(&self, intrinsic: Intrinsic, ty: Type, arguments: &[Operand]) -> bool {
        let [result, _, params @ ..] = intrinsic.signature().as_bytes() else { return false };
        let slots = || {
            [(*result, ty)]
                .into_iter()
                .chain(params.iter().zip(arguments).map(|(&letter, argument)| (letter, argument.ty)))
        };
        let mut overloads = Overloads::default();
        params.len() == arguments.len()
            && slots().filter(|slot| slot.0.is_ascii_uppercase()).all(|(letter, ty)| overloads.bind(letter, ty))
            && slots()
                .filter(|slot| slot.0.is_ascii_lowercase())
                .all(|(letter, ty)| self.fits_letter(letter, ty, &mut overloads))
            && overloads.shapes_fit(intrinsic)
    }

    fn fits_letter(&self, letter: u8, ty: Type, overloads: &mut Overloads) -> bool {
        let first = overloads.first().unwrap_or(Type::VOID);
        let mask = first.with_element(Type::I1);
        let expected = match letter {
            b'o' | b'x' | b's' if ty.tuple_len() == 2 => return true,
            b'o' => return self.is_pair(ty, [first, mask]),
            b's' => return self.is_pair(ty, [first, first]),
            b'x' => {
                let exponent = self.types.member(ty, 1).map_or(Type::VOID, |(member, _)| member);
                return self.is_pair(ty, [first, exponent]) && overloads.bind(b'J', exponent);
            }
            b'p' => return ty.is_pointer(),
            b'e' => first.element(),
            b'm' => mask,
            b'b' => Type::I1,
            b'c' => Type::I8,
            b'h' => Type::I16,
            b'i' => Type::I32,
            b'l' => Type::I64,
            b'd' => Type::F64,
            b'k' => Type::TOKEN,
            b'n' => Type::METADATA,
            _ => Type::VOID,
        };
        ty == expected
    }
}
