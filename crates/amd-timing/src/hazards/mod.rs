//! Keeps apart the instructions that the hardware does not. It runs after everything that reorders.
//!
//! An instruction that is the producer of one of the [`rules`] leaves a [`Threat`] on its register, which counts down
//! as other instructions pass. Few are alive at a time. A consumer that meets one gets the rule's cure.

mod graphics;
mod kinds;
mod matrix;
mod replay;
mod rules;
mod scalars;

use warpwave_amd_isa::immediate::Depctr;
use warpwave_amd_isa::{Features, Isa, Opcode};
use warpwave_amd_mir::{BlockId, Exit, Function, Inst, Op, Operand};

pub use self::kinds::Kinds;
use self::kinds::takes_scalar;
use self::rules::{Cure, Distance, Rule, Rules, members};
use crate::forward::{Edits, Problem, solve};
use crate::slots::Span;
use crate::uses::{Roles, Use, Uses, control, immediate};

/// The wait states that pass while a call or a return fetches its target.
const JUMP_STATES: u8 = 5;
/// The most wait states of one `s_nop` in every generation.
const NOP_STATES: u8 = 16;

pub fn pad_hazards(function: &mut Function) {
    if function.target.xnack.may_be_on() {
        replay::break_clauses(function);
    }
    graphics::pad(function);
    let (rules, uses) = (Rules::of(function.target.isa), Uses::new(&function.target));
    solve(function, &mut Hazards { function, rules, uses }).apply(function);
    if function.target.has(Features::SGPR_HAZARD) {
        scalars::await_writes(function);
    }
}

/// A producer that is not yet far enough behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Threat {
    rule: u8,
    span: Span,
    opcode: Opcode,
    /// Of a matrix product.
    passes: u8,
    /// Whether a scalar instruction has written `exec` since.
    precedes_exec: bool,
    /// The wait states that are still missing, or the instructions of each set of [`Distance::Between`].
    left: [u8; 3],
}

/// An instruction's use of a threatened register.
struct Consumer<'a> {
    isa: Isa,
    passes: u8,
    /// `None` for inline assembly, and for what stands for several instructions.
    opcode: Option<Opcode>,
    kinds: Kinds,
    used: Use,
    uses: &'a [Use],
    threats: &'a [Threat],
}

/// The cures that an instruction needs.
#[derive(Default)]
struct Remedy {
    states: u8,
    vector_nop: bool,
    moves: bool,
    drains: bool,
    /// The scalar results to wait for afterwards.
    settles: Option<Depctr>,
}

impl Remedy {
    fn add(&mut self, cure: Cure, missing: u8, kinds: Kinds, span: Span) {
        match cure {
            Cure::Nops => self.states = self.states.max(missing),
            Cure::VectorNop => self.vector_nop = true,
            Cure::Move => self.moves = true,
            Cure::Drain => self.drains = true,
            Cure::SettleMask if kinds.contains(Kinds::SALU) => self.settles = Some(Depctr::SA_SDST),
            Cure::SettleMask if span.overlaps(Span::VCC) => self.settles = Some(Depctr::VA_VCC),
            Cure::SettleMask => self.settles = Some(Depctr::VA_SDST),
        }
    }
}

fn wait_for(counter: Depctr) -> Inst {
    control(Opcode::s_waitcnt_depctr, counter.set(Depctr::NONE, 0))
}

/// A vector instruction without an effect. Its literal displaces the lane mask that was read last.
fn idle_comparison() -> Inst {
    Inst::machine(Opcode::v_cmp_eq_i32, &[Operand::Null], &[Operand::Constant(0x100), Operand::ZERO])
}

struct Hazards<'a> {
    function: &'a Function,
    rules: &'static Rules,
    uses: Uses,
}

impl Problem for Hazards<'_> {
    type Fact = Threat;

    fn is_about_the_same(a: &Threat, b: &Threat) -> bool {
        a == b
    }

    fn visit(&mut self, id: BlockId, threats: &mut Vec<Threat>, settle: bool, edits: &mut Edits) {
        let block = &self.function.blocks[id];
        let mut sweep = Sweep { isa: self.function.target.isa, rules: self.rules, threats, edits };
        for (index, inst) in block.insts.iter().enumerate() {
            let kinds = sweep.kinds(inst);
            let (consumes, produces) = match inst.op {
                Op::Asm(text) if !is_blank(self.function, text) => (Kinds::all(), Kinds::ASSEMBLY),
                _ => (kinds, kinds),
            };
            if sweep.threats.is_empty() && self.rules.produced_by(produces) == 0 {
                continue;
            }
            let uses = self.uses.of(inst);
            let remedy = sweep.diagnose(inst, consumes, uses);
            sweep.cure(index, Some(inst), remedy);
            sweep.pass(inst, kinds);
            sweep.produce(inst, produces, uses);
        }
        if settle {
            let mut remedy = Remedy::default();
            for threat in sweep.threats.iter() {
                remedy.add(sweep.rule(threat).cure, threat.left[0], Kinds::SALU, threat.span);
            }
            sweep.cure(block.insts.len(), None, remedy);
        } else if matches!(block.exit, Exit::Branch(..)) || block.exit.targets().iter().any(|&target| target <= id) {
            // Any other exit may fall through.
            sweep.age(Kinds::SALU, 1);
        }
    }
}

fn is_blank(function: &Function, assembly: u32) -> bool {
    let assembly = &function.assemblies[assembly as usize];
    assembly.pieces.is_empty() && assembly.end.trim().is_empty()
}

struct Sweep<'a> {
    isa: Isa,
    rules: &'static Rules,
    threats: &'a mut Vec<Threat>,
    edits: &'a mut Edits,
}

impl Sweep<'_> {
    #[inline]
    fn rule(&self, threat: &Threat) -> &'static Rule {
        &self.rules.list[usize::from(threat.rule)]
    }

    #[inline]
    fn kinds(&self, inst: &Inst) -> Kinds {
        let kinds = Kinds::of(inst);
        let takes_scalar = self.rules.follow_masks && kinds.intersects(Kinds::VALU) && takes_scalar(inst);
        if takes_scalar { kinds | Kinds::TAKES_SCALAR } else { kinds }
    }

    #[inline]
    fn passes(&self, inst: &Inst, kinds: Kinds) -> u8 {
        let product = inst.opcode().filter(|_| kinds.intersects(Kinds::MFMA));
        product.and_then(|opcode| self.isa.matrix(opcode, &inst.modifiers)).map_or(1, |matrix| matrix.passes)
    }

    #[inline]
    fn diagnose(&self, inst: &Inst, kinds: Kinds, uses: &[Use]) -> Remedy {
        let mut remedy = Remedy::default();
        for threat in self.threats.iter() {
            let Rule { consumer, cure, excuse, .. } = self.rule(threat);
            if matches!(inst.op, Op::Call | Op::Return) && *cure == Cure::Nops {
                let jump = if inst.src[0].is_none() { 0 } else { JUMP_STATES };
                remedy.states = remedy.states.max(threat.left[0].saturating_sub(jump));
            }
            if !kinds.intersects(consumer.0) {
                continue;
            }
            if consumer.1.is_empty() {
                remedy.add(*cure, threat.left[0], kinds, threat.span);
            }
            for &used in uses.iter().filter(|used| used.roles.intersects(consumer.1) && used.span.overlaps(threat.span))
            {
                let (isa, passes) = (self.isa, self.passes(inst, kinds));
                let consumer =
                    Consumer { isa, passes, opcode: inst.opcode(), kinds, used, uses, threats: self.threats };
                let missing = threat.left[0].saturating_sub(excuse.map_or(0, |excuse| excuse(threat, &consumer)));
                if missing > 0 {
                    remedy.add(*cure, missing, kinds, used.span);
                }
            }
        }
        remedy
    }

    /// Adds the cures for the instruction with this index, or for the end of the block.
    #[inline]
    fn cure(&mut self, index: usize, consumer: Option<&Inst>, mut remedy: Remedy) {
        let machine = consumer.filter(|inst| inst.opcode().is_some());
        match machine {
            Some(inst) if remedy.moves => {
                self.add(index, Inst::machine(Opcode::v_mov_b32, &inst.src[..1], &inst.src[..1]))
            }
            // Nothing can be put inside what stands for several instructions.
            None if remedy.moves || remedy.settles.take().is_some() => self.add(index, idle_comparison()),
            _ if remedy.vector_nop => self.add(index, Inst::machine(Opcode::v_nop, &[], &[])),
            _ => {}
        }
        if remedy.drains {
            self.add(index, wait_for(Depctr::VA_VDST));
        }
        while remedy.states > 0 {
            let states = remedy.states.min(NOP_STATES);
            self.add(index, control(Opcode::s_nop, (states - 1).into()));
            remedy.states -= states;
        }
        if let (Some(counter), Some(inst)) = (remedy.settles, machine) {
            self.edits.insert(index + 1, wait_for(counter));
            let (rules, results) = (self.rules.list, inst.dst.map(|result| result.fixed().map(Span::from)));
            let is_settled = |threat: &Threat| {
                rules[usize::from(threat.rule)].cure == Cure::SettleMask
                    && results.iter().flatten().any(|result| result.covers(threat.span))
            };
            self.threats.retain(|threat| !is_settled(threat));
        }
    }

    fn add(&mut self, index: usize, cure: Inst) {
        self.pass(&cure, self.kinds(&cure));
        self.edits.insert(index, cure);
    }

    #[inline]
    fn pass(&mut self, inst: &Inst, kinds: Kinds) {
        match inst.op {
            Op::Call => self.threats.clear(),
            Op::Machine(Opcode::s_nop) => self.age(kinds, 1 + immediate(inst.src[0]) as u8 % NOP_STATES),
            _ => self.age(kinds, u8::from(!kinds.is_empty())),
        }
    }

    #[inline]
    fn age(&mut self, kinds: Kinds, states: u8) {
        let rules = self.rules.list;
        self.threats.retain_mut(|threat| {
            if let Distance::Between(sets) = rules[usize::from(threat.rule)].distance {
                return sets.iter().zip(&mut threat.left).all(|(&(set, _), left)| {
                    *left -= u8::from(kinds.intersects(set));
                    *left > 0
                });
            }
            threat.left[0] = threat.left[0].saturating_sub(states);
            threat.left[0] > 0
        });
    }

    #[inline]
    fn produce(&mut self, inst: &Inst, kinds: Kinds, uses: &[Use]) {
        let writes_exec = |used: &Use| used.roles.contains(Roles::SCALAR_RESULT) && used.span.overlaps(Span::EXEC);
        if self.rules.follow_masks && kinds.contains(Kinds::SALU) && uses.iter().any(writes_exec) {
            self.threats.iter_mut().for_each(|threat| threat.precedes_exec = true);
        }
        let (opcode, roles) =
            (inst.opcode().unwrap_or(Opcode::v_nop), uses.iter().map(|used| used.roles).collect::<Roles>());
        for index in members(self.rules.produced_by(kinds)) {
            let Rule { producer, distance, .. } = &self.rules.list[index];
            if !producer.1.is_empty() && !producer.1.intersects(roles) {
                continue;
            }
            let (span, passes) = (Span::default(), self.passes(inst, kinds));
            let mut threat = Threat { rule: index as u8, span, opcode, passes, precedes_exec: false, left: [0; 3] };
            threat.left = match *distance {
                Distance::States(states) => [states, 0, 0],
                Distance::ByProducer(states) => [states(self.isa, &threat), 0, 0],
                Distance::Between(sets) => std::array::from_fn(|i| sets.get(i).map_or(0, |set| set.1)),
            };
            let spans = uses.iter().filter(|used| used.roles.intersects(producer.1)).map(|used| used.span);
            self.threats
                .extend(spans.map(|span| Threat { span, ..threat }).chain(producer.1.is_empty().then_some(threat)));
        }
    }
}
