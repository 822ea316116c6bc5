//! Parses a module: its directives, variables and function headers.

mod body;
mod lexer;
mod lines;
mod variable;

use warpwave_sim::Failure;

use self::lexer::Lexer;
pub use self::lines::find_source;
use self::variable::Element;
use crate::syntax::{Bounds, Declaration, Definitions, File, Function, Linkage, Module, Symbol, Variable};
use crate::types::Space;

/// Adds the functions and variables of the module with this index to `definitions`.
pub fn parse<'a>(file: File<'a>, index: usize, definitions: &mut Definitions<'a>) -> Result<Module<'a>, Failure> {
    let module = Module { file, declarations: Default::default() };
    let mut parser = Parser { lexer: Lexer::new(file), index, module, definitions, aliases: Vec::new() };
    parser.header()?;
    while !parser.lexer.token.is_empty() {
        parser.item()?;
    }
    parser.resolve_aliases()?;
    Ok(parser.module)
}

struct Parser<'a, 'd> {
    lexer: Lexer<'a>,
    index: usize,
    module: Module<'a>,
    definitions: &'d mut Definitions<'a>,
    /// Where each stands, its name and what it stands for.
    aliases: Vec<(usize, &'a str, &'a str)>,
}

impl<'a> Parser<'a, '_> {
    fn header(&mut self) -> Result<(), Failure> {
        let lexer = &mut self.lexer;
        lexer.expect(".version")?;
        lexer.expression()?;
        lexer.expect(".target")?;
        lexer.name()?;
        while lexer.eat(",") {
            lexer.name()?;
        }
        if lexer.eat(".address_size") && lexer.eat("64") {
            return Ok(());
        }
        Err(lexer.error("only `.address_size 64` is simulated"))
    }

    fn item(&mut self) -> Result<(), Failure> {
        let (start, lexer) = (self.lexer.at, &mut self.lexer);
        let linkage = lexer.directive(|name| match name {
            "extern" => Some(Linkage::Extern),
            "weak" => Some(Linkage::Weak),
            "common" => Some(Linkage::Common),
            "visible" => Some(Linkage::Visible),
            _ => None,
        });
        let linkage = linkage.unwrap_or(Linkage::Internal);
        match lexer.token {
            ".file" | ".loc" => lexer.skip_line(),
            ".section" => lexer.skip_past("}")?,
            ".pragma" | ";" => lexer.skip_past(";")?,
            ".entry" | ".func" => self.function(start, linkage)?,
            ".alias" => {
                lexer.take();
                let alias = lexer.name()?;
                lexer.expect(",")?;
                self.aliases.push((start, alias, lexer.name()?));
                lexer.expect(";")?;
            }
            ".global" | ".const" | ".shared" | ".local" => self.variables(start, linkage)?,
            _ => return Err(lexer.expected("a function, a variable or a directive")),
        }
        Ok(())
    }

    fn declare(&mut self, name: &'a str, new: Declaration) -> Result<(), Failure> {
        match self.module.declarations.get(name).and_then(|old| old.definition) {
            Some(_) if new.linkage == Linkage::Extern || new.definition.is_none() => {}
            Some(_) => return Err(self.module.file.error(new.at, format_args!("{name} is defined twice"))),
            None => _ = self.module.declarations.insert(name, new),
        }
        Ok(())
    }

    fn variables(&mut self, start: usize, linkage: Linkage) -> Result<(), Failure> {
        for variable in variables(&mut self.lexer, self.index)? {
            // Shared memory that no module defines is provided by the launch.
            let defines = linkage != Linkage::Extern || variable.space == Space::Shared;
            let definition = defines.then_some(Symbol::Variable(self.definitions.variables.len()));
            self.declare(variable.name, Declaration { at: start, linkage, definition })?;
            self.definitions.variables.extend(defines.then_some(variable));
        }
        Ok(())
    }

    fn function(&mut self, start: usize, linkage: Linkage) -> Result<(), Failure> {
        let is_kernel = self.lexer.take() == ".entry";
        let results = self.parameters()?;
        let name = self.lexer.name()?;
        let parameters = self.parameters()?;
        let bounds = self.attributes()?;
        let mut definition = None;
        if !self.lexer.eat(";") {
            let signature = results.iter().chain(&parameters);
            let body = body::parse(&mut self.lexer, self.index, signature, &mut self.definitions.variables)?;
            definition = Some(Symbol::Function(self.definitions.functions.len()));
            let function = Function { module: self.index, name, is_kernel, results, parameters, bounds, body };
            self.definitions.functions.push(function);
        }
        self.declare(name, Declaration { at: start, linkage, definition })
    }

    fn parameters(&mut self) -> Result<Vec<Variable<'a>>, Failure> {
        if !self.lexer.eat("(") {
            return Ok(Vec::new());
        }
        self.lexer.list(")", |lexer| {
            let start = lexer.at;
            if lexer.token == ".reg" {
                return Err(lexer.error("parameters in registers are not simulated"));
            }
            lexer.expect(".param")?;
            Element::parse(lexer)?.variable(lexer, self.index, Space::Param, start)
        })
    }

    fn attributes(&mut self) -> Result<Bounds, Failure> {
        let (lexer, mut bounds) = (&mut self.lexer, Bounds::default());
        while !matches!(lexer.token, "{" | ";") {
            let start = *lexer;
            match lexer.take() {
                ".maxntid" => bounds.most_threads = Some(extents(lexer)?),
                ".reqntid" => bounds.required_threads = Some(extents(lexer)?),
                ".reqnctapercluster" => bounds.cluster = Some(extents(lexer)?),
                ".minnctapersm"
                | ".maxnctapersm"
                | ".maxnreg"
                | ".maxclusterrank"
                | ".abi_preserve"
                | ".abi_preserve_control" => _ = lexer.count()?,
                ".noreturn" | ".explicitcluster" | ".blocksareclusters" => {}
                ".pragma" => lexer.skip_past(";")?,
                _ => return Err(start.expected("`{` or `;`")),
            }
        }
        Ok(bounds)
    }

    fn resolve_aliases(&mut self) -> Result<(), Failure> {
        let Module { file, declarations } = &mut self.module;
        for &(at, alias, target) in &self.aliases {
            match (declarations.get(target).and_then(|target| target.definition), declarations.get_mut(alias)) {
                (Some(symbol), Some(Declaration { definition: definition @ None, .. })) => *definition = Some(symbol),
                _ => return Err(file.error(at, format_args!("{alias} must be declared, and {target} defined"))),
            }
        }
        Ok(())
    }
}

/// A declaration from its state space to its semicolon.
fn variables<'a>(lexer: &mut Lexer<'a>, module: usize) -> Result<Vec<Variable<'a>>, Failure> {
    let start = lexer.at;
    let space = lexer.directive(Space::named).ok_or_else(|| lexer.expected("a state space"))?;
    let element = Element::parse(lexer)?;
    lexer.list(";", |lexer| element.variable(lexer, module, space, start))
}

fn extents(lexer: &mut Lexer) -> Result<[u32; 3], Failure> {
    let mut extents = [1; 3];
    for (axis, extent) in extents.iter_mut().enumerate() {
        if axis > 0 && !lexer.eat(",") {
            break;
        }
        *extent = lexer.count()?.try_into().unwrap_or(u32::MAX);
    }
    Ok(extents)
}
