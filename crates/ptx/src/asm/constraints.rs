//! What the letters of a constraint mean in PTX. Clobbers mean nothing where every value has a register of its own, and
//! nor do early clobbers.

use warpwave_ir::{Result, bail};
use warpwave_lower::asm::Constraint;

use crate::syntax::Class;

/// A constraint with several letters or alternatives allows all that they do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowed {
    pub class: Option<Class>,
    pub any_register: bool,
    pub number: bool,
    pub symbol: bool,
    pub memory: bool,
}

impl Allowed {
    pub fn by(constraint: &Constraint) -> Self {
        let mut allowed = Self::default();
        for letter in constraint.code.bytes().map(char::from) {
            match letter {
                'n' | 'E' | 'F' => allowed.number = true,
                's' => allowed.symbol = true,
                'i' => (allowed.number, allowed.symbol) = (true, true),
                'm' | 'o' | 'V' => allowed.memory = true,
                'X' => (allowed.number, allowed.any_register) = (true, true),
                // Like LLVM, pass over `&`, `%`, `+`, `|` and the letters of other targets, as long as one letter
                // serves.
                _ => allowed.class = allowed.class.or(class_of(letter)),
            }
        }
        allowed
    }

    pub fn register(&self) -> bool {
        self.class.is_some() || self.any_register
    }
}

pub fn check(constraint: &Constraint) -> Result<()> {
    let allowed = Allowed::by(constraint);
    let usable = match (constraint.is_output, constraint.is_indirect) {
        (true, false) => allowed.register(),
        (true, true) => allowed.register() || allowed.memory,
        (false, true) => allowed.memory,
        (false, false) => allowed.register() || allowed.memory || allowed.number || allowed.symbol,
    };
    if constraint.code.contains(['{', '!', '^', '@']) || !usable && constraint.tied_to.is_none() {
        bail!("PTX has no inline assembly constraint '{}'", constraint.code);
    }
    Ok(())
}

fn class_of(letter: char) -> Option<Class> {
    Some(match letter {
        'b' => Class::Pred,
        'c' | 'h' => Class::B16,
        'r' | 'f' => Class::B32,
        'l' | 'N' | 'd' => Class::B64,
        'q' => Class::B128,
        _ => return None,
    })
}
