//! Expressions: their leaves, and the operations that take any type.

use super::types::{Number, Type, int, list};
use super::{Generator, floats, integers};

/// Makes a value of the type, from operands of at most the depth. Gives nothing if it does not suit the type.
pub type Operation = fn(&mut Generator, Number, u32) -> Option<String>;

const OPERATIONS: &[Operation] =
    &[select, select, bitcast, member, extract, insert, shuffle, among_poison, load, freeze];

impl Generator {
    pub(super) fn value(&mut self, ty: &Type, depth: u32) -> String {
        match *ty {
            Type::Number(number) => self.expression(number, depth),
            Type::Pointer(space) => self.pointer(space, depth),
            _ => self.aggregate(ty, depth),
        }
    }

    pub(super) fn expression(&mut self, ty: Number, depth: u32) -> String {
        for _ in 0..if depth > 0 { 6 } else { 0 } {
            let table = match ty.format {
                _ if self.one_in(4) => OPERATIONS,
                Some(_) => floats::OPERATIONS,
                None if ty.bits == 1 && !self.one_in(3) => &[integers::compare, integers::compare, floats::compare],
                None => integers::OPERATIONS,
            };
            if let Some(value) = self.favourite(table)(self, ty, depth - 1) {
                return value;
            }
        }
        match self.variable(&ty.into()) {
            Some(variable) if !self.one_in(8) => variable,
            _ => self.input(ty),
        }
    }

    /// Often less deep than it may be.
    pub(super) fn operand(&mut self, ty: Number, depth: u32) -> String {
        let depth = self.rng.u32(..=depth);
        self.expression(ty, depth)
    }

    pub(super) fn operand_or_constant(&mut self, ty: Number, depth: u32) -> String {
        if self.one_in(3) { ty.random_constant(&mut self.rng) } else { self.operand(ty, depth) }
    }

    pub(super) fn pair(&mut self, ty: Number, depth: u32) -> [String; 2] {
        let (first, second) = (self.operand(ty, depth), self.operand_or_constant(ty, depth));
        if self.one_in(5) { [second, first] } else { [first, second] }
    }

    pub(super) fn condition(&mut self, ty: Number, depth: u32) -> String {
        self.expression(ty.of(int(1)), depth.max(1))
    }

    fn variable_where(&mut self, wanted: impl Fn(&Type) -> bool) -> Option<usize> {
        let (variables, is_uniform) = (&self.scope.variables, self.scope.is_uniform);
        let suits = |&index: &usize| wanted(&variables[index].ty) && (variables[index].is_uniform || !is_uniform);
        self.pick_any(&(0..variables.len()).filter(suits).collect::<Vec<_>>())
    }

    pub(super) fn variable(&mut self, ty: &Type) -> Option<String> {
        self.variable_where(|own| own == ty).map(|index| format!("${index}"))
    }

    /// A type from the palette or among the usual ones, with as many lanes as `ty`.
    pub(super) fn companion(&mut self, ty: Number, usual: &[Number]) -> Number {
        let is_alike = |own: &Number| own.format.is_some() == usual[0].format.is_some();
        let own = Some(self.number()).filter(|own| is_alike(own) && own.bits * ty.count() <= 512 && !self.one_in(3));
        ty.of(own.unwrap_or_else(|| self.pick(usual)))
    }

    pub(super) fn intrinsic(&mut self, name: &str, result: Number, ty: Number, operands: &[String]) -> String {
        let arguments = list(operands.iter().map(|operand| format!("{ty} {operand}")));
        self.op(format!("call {result} @llvm.{name}({arguments})"))
    }

    pub(super) fn select(&mut self, ty: Number, condition: &str, yes: &str, no: &str) -> String {
        self.op(format!("select {} {condition}, {ty} {yes}, {ty} {no}", ty.of(int(1))))
    }

    /// An `i32` below `limit`.
    pub(super) fn index(&mut self, limit: u32, depth: u32) -> String {
        if self.one_in(3) {
            return self.rng.u32(..limit).to_string();
        }
        let any = self.operand(int(32), depth);
        match limit.is_power_of_two() || self.rng.bool() {
            true => self.op(format!("and i32 {any}, {}", (1 << limit.ilog2()) - 1)),
            false => self.op(format!("urem i32 {any}, {limit}")),
        }
    }

    fn aggregate(&mut self, ty: &Type, depth: u32) -> String {
        let old = self.variable(ty);
        if depth > 0 && self.one_in(4) {
            let (condition, yes, no) =
                (self.condition(int(1), 1), self.aggregate(ty, depth - 1), self.aggregate(ty, 0));
            return self.op(format!("select i1 {condition}, {ty} {yes}, {ty} {no}"));
        } else if depth > 0 && self.one_in(4) {
            return self.read_table(ty, depth - 1);
        }
        let kept = if old.is_some() { 3 } else { 1 };
        let mut value = old.unwrap_or_else(|| ty.random_constant(&mut self.rng));
        for (index, member) in ty.members().into_iter().enumerate() {
            if self.rng.u32(..4) >= kept {
                let new = self.value(member, depth.saturating_sub(1));
                value = self.op(format!("insertvalue {ty} {value}, {member} {new}, {index}"));
            }
        }
        value
    }
}

fn select(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let shape = if generator.one_in(3) { ty.lane() } else { ty };
    let (condition, [yes, no]) = (generator.operand(shape.of(int(1)), depth + 1), generator.pair(ty, depth));
    Some(generator.op(format!("select {} {condition}, {ty} {yes}, {ty} {no}", shape.of(int(1)))))
}

fn bitcast(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let lanes = Some(generator.pick(&[1, 1, 2, 4, 8])).filter(|&lanes| ty.total_bits().is_multiple_of(lanes))?;
    let cut = Number { lanes: (lanes > 1).then_some(lanes), ..int(ty.total_bits() / lanes) };
    let from = Some(generator.number()).filter(|own| own.total_bits() == ty.total_bits()).unwrap_or(cut);
    let operand = generator.operand(Some(from).filter(|from| from.bits <= 256)?, depth);
    let operand = generator.without_nans(from, operand);
    let cast = generator.op(format!("bitcast {from} {operand} to {ty}"));
    Some(generator.without_nans(ty, cast))
}

fn member(generator: &mut Generator, ty: Number, _: u32) -> Option<String> {
    let wanted = Type::from(ty);
    let variable = generator.variable_where(|own| own.members().contains(&&wanted))?;
    let whole = generator.scope.variables[variable].ty.clone();
    let places = (0..).zip(whole.members()).filter(|(_, member)| **member == wanted);
    let (index, _) = generator.pick(&places.collect::<Vec<_>>());
    Some(generator.op(format!("extractvalue {whole} ${variable}, {index}")))
}

/// A vector whose lanes are those of `ty`.
pub fn vector_like(generator: &mut Generator, ty: Number) -> Option<Number> {
    let alike = generator.palette.iter().filter(|own| own.lanes.is_some() && own.lane() == ty.lane());
    generator.pick_any(&alike.copied().collect::<Vec<_>>())
}

fn extract(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let from = vector_like(generator, ty).filter(|_| ty.lanes.is_none())?;
    let (vector, index) = (generator.operand(from, depth), generator.index(from.count(), 0));
    Some(generator.op(format!("extractelement {from} {vector}, i32 {index}")))
}

fn insert(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let (index, lane) = (generator.index(ty.lanes?, 0), ty.lane());
    let (vector, element) = (generator.operand_or_constant(ty, depth), generator.operand_or_constant(lane, depth));
    Some(generator.op(format!("insertelement {ty} {vector}, {lane} {element}, i32 {index}")))
}

fn shuffle(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let (lanes, from) = (ty.lanes?, vector_like(generator, ty).unwrap_or(ty));
    let ([a, b], all) = (generator.pair(from, depth), 2 * from.count());
    let (start, stride) = (generator.rng.u32(..all), generator.pick(&[Some(0), Some(1), Some(2), None, None]));
    let index = |lane| stride.map_or_else(|| generator.rng.u32(..all), |stride| (start + lane * stride) % all);
    let mask = list((0..lanes).map(index).map(|index| format!("i32 {index}")));
    Some(generator.op(format!("shufflevector {from} {a}, {from} {b}, <{lanes} x i32> <{mask}>")))
}

/// Uses some neighbouring lanes of a longer vector, whose others are never defined.
fn among_poison(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let (lane, all) = (ty.lane(), generator.pick(&[3, 4, 8, 16, 32]));
    let long = Some(Number { lanes: Some(all), ..ty }).filter(|long| all > ty.count() && long.total_bits() <= 1024)?;
    let used = ty.lanes.unwrap_or_else(|| generator.rng.u32(1..all.min(5)));
    let (short, last) = (Number { lanes: Some(used), ..ty }, all - used);
    let first = generator.pick(&[0, 0, last / 2, last]);
    let shuffle = |generator: &mut Generator, from: Number, vector: String, mask: Vec<Option<u32>>| {
        let lanes = list(mask.iter().map(|lane| lane.map_or("i32 poison".to_owned(), |lane| format!("i32 {lane}"))));
        generator.op(format!("shufflevector {from} {vector}, {from} poison, <{} x i32> <{lanes}>", mask.len()))
    };
    let index = |generator: &mut Generator| {
        let index = generator.index(used, 0);
        generator.op(format!("add i32 {index}, {first}"))
    };
    let mask = (0..all).map(|lane| lane.checked_sub(first).filter(|&lane| lane < used)).collect();
    let vector = generator.operand(short, depth);
    let mut vector = shuffle(generator, short, vector, mask);
    if generator.rng.bool() {
        let (index, element) = (index(generator), generator.operand_or_constant(lane, depth));
        vector = generator.op(format!("insertelement {long} {vector}, {lane} {element}, i32 {index}"));
    }
    if ty.lanes.is_some() {
        return Some(shuffle(generator, long, vector, (first..first + used).map(Some).collect()));
    }
    let index = index(generator);
    Some(generator.op(format!("extractelement {long} {vector}, i32 {index}")))
}

fn load(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    if generator.one_in(3) { Some(generator.read_table(&ty.into(), depth)) } else { generator.read_area(ty, depth) }
}

fn freeze(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let operand = generator.operand(Some(ty).filter(|ty| ty.format.is_none())?, depth);
    Some(generator.op(format!("freeze {ty} {operand}")))
}
