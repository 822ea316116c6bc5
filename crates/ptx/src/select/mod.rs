//! Selects and writes the PTX of a function in legal form.
//!
//! A sweep forwards numbers the registers and finds the values with one user. A sweep backwards writes each
//! instruction whose result has been used. Values that would be copied to each other then get one register, and the
//! pieces of text are put in order.

mod atomic;
mod call;
mod cast;
mod control;
mod float;
mod integer;
mod layout;
mod memory;
mod moves;
mod params;
mod pointer;
pub(crate) mod registers;
mod webs;

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Cfg, Error, Function, GlobalId, Intrinsic, Loc, Op, Result, ScopeId, Value, bail};

use self::control::Edges;
use self::layout::{Draft, lay_out};
use self::webs::Webs;
use crate::asm;
use crate::syntax::{Class, emit, put};
use crate::unit::Unit;
use crate::writer::Writer;

/// How many casts that change no bit are looked through for the value that a copy reads.
const CAST_DEPTH: usize = 4;

/// What stands between a function's braces.
pub struct Body {
    pub id: GlobalId,
    pub declarations: String,
    pub text: String,
    /// The PTX version that the text needs.
    pub version: u32,
    /// The symbols that the text names.
    pub symbols: Vec<GlobalId>,
    /// The inlined functions that its line table names.
    pub inlined: Vec<ScopeId>,
    /// Of its variables of a fixed size.
    pub stack_bytes: u64,
}

pub fn select(unit: &Unit, id: GlobalId, function: &Function) -> Result<Body> {
    let signature = unit.signature(id)?;
    let cfg = Cfg::new(function);
    let w = &mut Writer::new(unit, id, function);
    let params = params::lay_out(w, &signature)?;
    let stack_bytes = pointer::find_stack_slots(w);
    let mut webs = survey(w, &cfg);
    let edges = Edges::new(w, &cfg, &mut webs);

    let mut draft = Draft::new(webs.starts[cfg.order().len()] as usize / 2, cfg.order().len());
    // The error met last is the function's first.
    let mut outcome = Ok(());
    for &block in cfg.order().iter().rev() {
        let position = cfg.position(block);
        let mut time = webs.starts[position as usize + 1];
        draft.start_block();
        let mut earlier = &function.blocks[block][..];
        while let Some(&value) = earlier.split_off_last() {
            time -= 2;
            let holes = w.holes.len();
            draft.start_piece(w, function[value].site.loc);
            let written = match function.op(value) {
                Op::Return => params::write_return(w, &signature.result, value),
                Op::Phi(_) => break,
                Op::Jump(_) | Op::Branch(_) | Op::Switch(_) => continue,
                _ => instruction(w, value, earlier.last().copied()),
            };
            if let Err(error) = written {
                outcome = Err(error.at(function[value].site));
            }
            if w.holes.len() > holes {
                webs.note_instruction(w, holes, position, time, asm::callee(function, value).is_some());
            }
        }
    }
    draft.start_piece(w, Loc::NONE);
    params::load_params(w, &params)?;
    for leaf in std::mem::take(&mut w.leaves) {
        pointer::fill_leaf(w, leaf)?;
    }
    outcome?;

    webs.join(&cfg);
    let inlined = lay_out(w, &cfg, &edges, webs, draft);
    let text = w.take_text();
    declare_registers(w);
    let (declarations, symbols) = (w.take_text(), std::mem::take(&mut w.symbols));
    Ok(Body { id, declarations, text, version: w.version, symbols, inlined, stack_bytes })
}

/// For each value, whether a phi or a tied operand copies to it or from it.
fn find_copied(w: &Writer, cfg: &Cfg) -> Vec<bool> {
    let function = w.function;
    let mut is_copied = vec![false; function.value_count()];
    for &block in cfg.order() {
        let values = if w.unit.has_tied_operands { &function.blocks[block] } else { function.phis(block) };
        for &value in values.iter().filter(|&&value| matches!(function.op(value), Op::Phi(_)) || asm::ties(w, value)) {
            for end in function.parts(value).chain(function.operands(value).iter().copied()) {
                let casts = std::iter::successors(Some(end), |&cast| cast::same_bits(w, cast));
                casts.take(CAST_DEPTH).for_each(|same| is_copied[same.index()] = true);
            }
        }
    }
    is_copied
}

fn survey(w: &mut Writer, cfg: &Cfg) -> Webs {
    let (function, is_copied) = (w.function, find_copied(w, cfg));
    let (mut webs, mut time) = (Webs::default(), 0);
    let define = |w: &mut Writer, webs: &mut Webs, value: Value, written| {
        if is_copied[value.index()] { webs.add(w, value, written) } else { _ = w.assign(value) }
    };
    // The block in which a value may still get its one user.
    let mut unused_in: Vec<Option<Block>> = vec![None; function.value_count()];
    for &block in cfg.order() {
        let start = time;
        webs.starts.push(start);
        if block == Function::ENTRY {
            function.params.iter().for_each(|&param| define(w, &mut webs, param, start));
        }
        for &value in &function.blocks[block] {
            time += 2;
            for &operand in function.operands(value) {
                if unused_in[operand.index()].take() != Some(block) {
                    w.mark_shared(operand);
                }
            }
            unused_in[value.index()] = Some(block);
            let written = if let Op::Phi(_) = function.op(value) { start } else { time + 1 };
            if let Some(source) = cast::same_bits(w, value) {
                w.share_register(value, source);
                continue;
            }
            for part in function.parts(value) {
                define(w, &mut webs, part, written);
            }
        }
        time += 2;
    }
    webs.starts.push(time);
    webs
}

fn declare_registers(w: &mut Writer) {
    pointer::declare_stack_slots(w);
    for (class, count) in Class::ALL.into_iter().zip(w.register_counts).filter(|&(_, count)| count > 0) {
        emit!(w, ".reg ", class; (class.prefix(), '<', (count + 1, '>')));
    }
    put!(w, '\n');
}

fn instruction(w: &mut Writer, value: Value, previous: Option<Value>) -> Result<()> {
    let op = w.function.op(value);
    match op {
        Op::Load(access) => return memory::load(w, value, access),
        Op::Store(access) => return memory::store(w, value, access),
        Op::AtomicRmw(operation, access) => return atomic::modify(w, value, operation, access),
        Op::CmpXchg(access, on_failure) => return atomic::compare_and_swap(w, value, access, on_failure),
        Op::Fence(ordering, scope) => return atomic::fence(w, ordering, scope),
        Op::Call(site) => return call::call(w, value, site),
        Op::Intrinsic(intrinsic) if !intrinsic.effects().is_empty() => return control::intrinsic(w, value, intrinsic),
        // Without an end, ptxas would see an edge to the next block and might misplace a reconvergence.
        Op::Unreachable => emit!(w, "exit"),
        _ if !w.is_used(value) => {}
        _ if let Some(source) = cast::same_bits(w, value) => _ = w.register(source),
        Op::Alloca(_, align) => return pointer::alloca(w, value, align),
        Op::AddrSpaceCast => return pointer::change_space(w, value),
        Op::PtrAdd => integer::binary(w, value, Op::Add),
        Op::ICmp(predicate) => integer::compare(w, value, predicate),
        Op::FCmp(predicate) => float::compare(w, value, predicate),
        Op::Select => registers::select(w, value),
        Op::BuildVector => cast::build_pair(w, value),
        Op::ExtractElement => cast::extract_lane(w, value, previous),
        Op::FAdd | Op::FSub | Op::FMul => float::arithmetic(w, value),
        Op::FDiv => float::divide(w, value),
        Op::FNeg => float::change_sign(w, value, false),
        Op::Intrinsic(intrinsic) => return pure_intrinsic(w, value, intrinsic),
        Op::SExt | Op::ZExt if integer::extend_product(w, value).is_some() => {}
        _ if op.is_int_binary() => integer::binary(w, value, op),
        _ if op.is_cast() => cast::cast(w, value),
        _ => return Err(unsupported(w, value)),
    }
    Ok(())
}

fn pure_intrinsic(w: &mut Writer, value: Value, intrinsic: Intrinsic) -> Result<()> {
    match w.function.operands(value).first().map(|&first| w.function.ty(first).element()) {
        Some(ty) if ty.is_float() => float::intrinsic(w, value, intrinsic),
        Some(_) if intrinsic == Intrinsic::IsOnStack => pointer::is_on_stack(w, value),
        Some(_) => integer::intrinsic(w, value, intrinsic),
        None => bail!("{} has no operands", intrinsic.name()),
    }
}

#[cold]
fn unsupported(w: &Writer, value: Value) -> Error {
    let inst = &w.function[value];
    Error::new(format!("PTX has no instruction for `{}` of type {:?}", inst.op.keyword(), inst.ty))
}

/// An instruction's first operands.
#[inline]
fn operands<const N: usize>(w: &Writer, value: Value) -> [Value; N] {
    let operands = w.function.operands(value);
    std::array::from_fn(|index| operands[index])
}

/// The operands of `value`, if it is an `op`.
#[inline]
fn matching<const N: usize>(w: &Writer, value: Value, op: Op) -> Option<[Value; N]> {
    (w.function.op(value) == op).then(|| operands(w, value))
}

/// The left operand and the constant right one of `value`, if it is such an `op`.
#[inline]
fn with_constant(w: &Writer, value: Value, op: Op) -> Option<(Value, u64)> {
    let [left, right] = matching(w, value, op)?;
    Some((left, w.function.const_bits(right)?))
}
