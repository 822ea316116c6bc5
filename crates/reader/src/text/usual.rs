//! Passes several tokens at once where they are spelled exactly as LLVM prints them, which most text is.
//!
//! Each method gives `None` for any other spelling, and the parser then goes token by token. So nothing here reports an
//! error, and nothing here accepts what the parser would not.

use warpwave_ir::Type;

use super::lexer::is_in_names;

/// What is left of the input.
#[derive(Clone, Copy)]
pub(super) struct Usual<'a>(pub &'a [u8]);

impl Usual<'_> {
    #[inline(always)]
    pub fn text(&mut self, text: &str) -> Option<()> {
        self.0 = self.0.strip_prefix(text.as_bytes())?;
        Some(())
    }

    /// Fails inside a word or a number, and before the colon of a label.
    #[inline(always)]
    fn token_ends(self) -> Option<()> {
        self.0.first().filter(|&&next| !is_in_names(next) && next != b':').map(drop)
    }

    #[inline(always)]
    pub fn number(&mut self) -> Option<u32> {
        const MOST_DIGITS: usize = 9;
        let (mut number, mut digits) = (0, 0);
        while let Some(digit @ 0..=9) = self.0.get(digits).map(|byte| byte.wrapping_sub(b'0'))
            && digits < MOST_DIGITS
        {
            (number, digits) = (10 * number + u32::from(digit), digits + 1);
        }
        self.0 = &self.0[digits..];
        self.token_ends().filter(|()| digits > 0).map(|()| number)
    }

    #[inline(always)]
    pub fn number_after(&mut self, text: &str) -> Option<u32> {
        self.text(text)?;
        self.number()
    }

    /// A scalar or vector type. A suffix, such as the `*` of a typed pointer, may still follow.
    #[inline(always)]
    pub fn primitive_type(&mut self) -> Option<Type> {
        if self.text("<").is_none() {
            return self.scalar_type();
        }
        let lanes = self.number().filter(|lanes| (1..=Type::MAX_LANES).contains(lanes))?;
        self.text(" x ")?;
        let element = self.scalar_type()?;
        self.text(">").map(|()| element.vector(lanes))
    }

    #[inline]
    fn scalar_type(&mut self) -> Option<Type> {
        let ty = match self.0.first()? {
            b'i' => {
                return self.number_after("i").filter(|bits| (1..=Type::MAX_INT_BITS).contains(bits)).map(Type::int);
            }
            b'p' if self.text("ptr addrspace(").is_some() => {
                let space = self.number().filter(|&space| space <= Type::MAX_ADDRESS_SPACE)?;
                return self.text(")").map(|()| Type::pointer(space));
            }
            // After any other character, an address space may still follow.
            b'p' if matches!(self.0.get(3..5)?, [b',', _] | [b' ', b'%']) => self.text("ptr").map(|()| Type::PTR),
            b'f' => self.text("float").map(|()| Type::F32),
            b'h' => self.text("half").map(|()| Type::F16),
            b'd' => self.text("double").map(|()| Type::F64),
            b'b' => self.text("bfloat").map(|()| Type::BF16),
            _ => None,
        };
        self.token_ends().and(ty)
    }

    /// The line, the column, and the numbers of the scope and of the call, from a whole `DILocation`.
    #[inline]
    pub fn location(&mut self) -> Option<(u32, u32, u32, Option<u32>)> {
        let (line, column) = (self.number_after("!DILocation(line: ")?, self.number_after(", column: ")?);
        let scope = self.number_after(", scope: !")?;
        let inlined_at = if self.text(", inlinedAt: !").is_some() { Some(self.number()?) } else { None };
        self.text(")").map(|()| (line, column, scope, inlined_at))
    }
}
