//! Declarations of variables and parameters, with their initialisers.

use warpwave_sim::Failure;

use super::lexer::Lexer;
use crate::syntax::{Relocation, Variable};
use crate::types::{Space, Type};

/// What stands between a state space and a name: `.align 16 .v4 .f32`.
#[derive(Clone, Copy)]
pub struct Element {
    pub ty: Type,
    pub count: u32,
    align: u64,
}

impl Element {
    pub fn parse(lexer: &mut Lexer) -> Result<Self, Failure> {
        let (mut ty, mut count, mut align) = (None, 1, 1);
        loop {
            match lexer.token {
                ".align" => align = alignment(lexer)?,
                ".attribute" => lexer.skip_past(")")?,
                ".v2" | ".v4" | ".v8" => count = u32::from(lexer.take().as_bytes()[2] - b'0'),
                ".texref" | ".surfref" | ".samplerref" => ty = lexer.directive(|_| Some(Type::B64)),
                ".ptr" => {
                    // The space and the alignment are those of what it points to.
                    lexer.take();
                    lexer.directive(|name| {
                        (Space::named(name).is_some() || matches!(name, "texref" | "surfref" | "samplerref"))
                            .then_some(())
                    });
                    if lexer.token == ".align" {
                        alignment(lexer)?;
                    }
                }
                _ => match (ty, lexer.directive(Type::named)) {
                    (None, None) => return Err(lexer.expected("a type")),
                    (Some(ty), None) => return Ok(Self { ty, count, align: align.max((ty.bytes() * count).into()) }),
                    (_, found) => ty = found,
                },
            }
        }
    }

    /// Reads a name with its dimensions and its initialiser. The declaration began at `start`.
    pub fn variable<'a>(
        self,
        lexer: &mut Lexer<'a>,
        module: usize,
        space: Space,
        start: usize,
    ) -> Result<Variable<'a>, Failure> {
        let name = lexer.name()?;
        let mut size = Some(u64::from(self.ty.bytes() * self.count));
        while lexer.eat("[") {
            let length = (lexer.token != "]").then(|| lexer.integer()).transpose()?;
            size = size.zip(length).map(|(size, length)| size.saturating_mul(length));
            lexer.expect("]")?;
        }
        let (span, align) = (start..lexer.end, self.align);
        let mut variable = Variable { module, name, span, space, size, align, bytes: vec![], relocations: vec![] };
        if matches!(space, Space::Global | Space::Const) && lexer.eat("=") {
            initializer(lexer, self.ty, &mut variable)?;
        }
        Ok(variable)
    }
}

fn alignment(lexer: &mut Lexer) -> Result<u64, Failure> {
    lexer.take();
    let start = *lexer;
    let align = lexer.count()?;
    if align.is_power_of_two() && align < 1 << 32 { Ok(align) } else { Err(start.expected("a power of two")) }
}

fn initializer<'a>(lexer: &mut Lexer<'a>, ty: Type, variable: &mut Variable<'a>) -> Result<(), Failure> {
    let (start, mut depth, mut nested) = (*lexer, 0usize, false);
    loop {
        while lexer.eat("{") {
            depth += 1;
            nested |= depth > 1;
        }
        if lexer.token != "}" {
            value(lexer, ty, variable)?;
        }
        while depth > 0 && lexer.eat("}") {
            depth -= 1;
        }
        if depth == 0 {
            break;
        }
        lexer.expect(",")?;
    }
    let given = variable.bytes.len() as u64;
    match *variable.size.get_or_insert(given) {
        size if given > size => Err(start.error("the initialiser is longer than its variable")),
        size if given < size && nested => Err(start.error("a nested initialiser that is not full is not simulated")),
        _ => Ok(()),
    }
}

/// A literal, `name+4`, `generic(name)+4`, or a byte of one: `0xFF00(generic(name)+4)`.
fn value<'a>(lexer: &mut Lexer<'a>, ty: Type, variable: &mut Variable<'a>) -> Result<(), Failure> {
    let (start, offset, size) = (*lexer, variable.bytes.len(), ty.bytes().min(8) as usize);
    let mut after = start;
    after.take();
    let masked = start.token.starts_with("0x") && after.eat("(");
    let shift = if masked { lexer.count()?.trailing_zeros() % 64 } else { 0 };
    if masked {
        *lexer = after;
    }
    let mut bits = 0;
    if lexer.at_name() {
        let mut name = lexer.take();
        let generic = name == "generic" && lexer.eat("(");
        if generic {
            name = lexer.name()?;
            lexer.expect(")")?;
        }
        let (addend, size) = (lexer.addend()?.unwrap_or(0), if masked { 1 } else { size });
        variable.relocations.push(Relocation { offset, size, shift, name, generic, addend });
    } else if masked {
        bits = lexer.integer()? >> shift & 0xFF;
    } else {
        bits = lexer.expression()?.bits(ty).ok_or_else(|| start.expected(&format!("a .{} value", ty.name())))?;
    }
    variable.bytes.extend(&u128::from(bits).to_le_bytes()[..ty.bytes() as usize]);
    if masked { lexer.expect(")") } else { Ok(()) }
}
