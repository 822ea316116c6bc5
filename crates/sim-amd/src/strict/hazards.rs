//! Applies the hazard [`rules`] to the instructions that a wave really issues.
//!
//! Each instruction knows, as bit masks, of which rules it could be the producer or the consumer. A wave keeps its last
//! few instructions and a mask of the rules that had a producer among them, and looks back only when that mask meets
//! a consumer's.

use warpwave_amd_isa::{Isa, Opcode};
use warpwave_sim::{Cause, fault};

use super::facts::{Facts, Kinds, Use};
use super::rules::{self, Cure, MOST_STATES, Rule, Side};
use super::{name, quote};

/// A bit for each rule of the generation.
type RuleSet = u64;

/// An instruction's part in the rules.
pub struct Part {
    produces: RuleSet,
    consumes: RuleSet,
    /// Whether it can matter to a later instruction, as a producer or as a cure.
    remembered: bool,
}

impl Part {
    pub fn new(isa: Isa, facts: &Facts) -> Self {
        let rules = rules::of(isa);
        let matching = |side: fn(&Rule) -> &Side| {
            rules
                .iter()
                .rev()
                .fold(0, |set, rule| set << 1 | RuleSet::from(isa.has(rule.needs) && side(rule).matches(facts)))
        };
        let produces = matching(|rule| &rule.producer);
        let remembered = produces != 0 || rules.iter().any(|rule| rule.cure.is_helped_by(facts));
        Self { produces, consumes: matching(|rule| &rule.consumer), remembered }
    }
}

impl Side {
    fn matches(&self, facts: &Facts) -> bool {
        facts.kinds.intersects(self.0) && (self.1.is_empty() || facts.registers(self.1).next().is_some())
    }
}

impl Cure {
    fn is_helped_by(&self, facts: &Facts) -> bool {
        let Cure::Between(choices, _) = self else { return true };
        choices.iter().any(|&(kinds, _)| facts.kinds.intersects(kinds))
    }
}

/// More than any rule looks back.
const DEPTH: usize = 32;

#[derive(Default)]
pub struct History<'a> {
    /// A ring, with the rules that each instruction produces.
    recent: [Option<(&'a Facts, RuleSet)>; DEPTH],
    next: usize,
    /// The rules that may have a producer within reach.
    live: RuleSet,
}

/// A producer within reach, and the wait states since.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    facts: &'a Facts,
    states: u8,
}

impl<'a> History<'a> {
    #[inline]
    pub fn issue(&mut self, isa: Isa, facts: &'a Facts, part: &Part) -> Result<(), Cause> {
        if self.live & part.consumes != 0 {
            self.look_back(isa, facts, self.live & part.consumes)?;
        }
        if facts.kinds.contains(Kinds::JUMP) {
            // Fetching from a new address outlasts every hazard, which is why compilers look no further than a function.
            *self = Self::default();
        } else if part.remembered {
            self.recent[self.next % DEPTH] = Some((facts, part.produces));
            self.next = self.next.wrapping_add(1);
            self.live |= part.produces;
        }
        Ok(())
    }

    fn look_back(&mut self, isa: Isa, consumer: &Facts, mut suspects: RuleSet) -> Result<(), Cause> {
        while suspects != 0 {
            let index = suspects.trailing_zeros();
            let (rule, bit) = (&rules::of(isa)[index as usize], 1 << index);
            suspects &= !bit;
            let Some(nearest) = self.candidates(rule, bit).next() else {
                self.live &= !bit;
                continue;
            };
            if rule.consumer.1.is_empty() {
                self.candidates(rule, bit).try_for_each(|producer| judge(isa, rule, producer, consumer, None))?;
            }
            for &used in consumer.uses.iter().filter(|used| used.roles.intersects(rule.consumer.1)) {
                // The nearest producer of a register supersedes those before it.
                let shares = |producer: &Candidate| producer.facts.shares(rule.producer.1, used);
                if let Some(producer) = Some(nearest).filter(shares).or_else(|| self.candidates(rule, bit).find(shares))
                {
                    judge(isa, rule, producer, consumer, Some(used))?;
                }
            }
        }
        Ok(())
    }

    /// The rule's producers, the latest first, as far back as its cure may not have happened yet.
    fn candidates(&self, rule: &Rule, bit: RuleSet) -> impl Iterator<Item = Candidate<'a>> {
        let mut gap = Gap::default();
        let latest_first = (1..=DEPTH).map_while(|age| self.recent[self.next.wrapping_sub(age) % DEPTH]);
        let within_reach = latest_first.map_while(move |(facts, produces)| {
            let candidate = Candidate { facts, states: gap.states };
            (!gap.cured).then(|| {
                gap.widen(&rule.cure, facts);
                (produces & bit != 0).then_some(candidate)
            })
        });
        within_reach.flatten()
    }
}

/// What stands between a consumer and some earlier instruction.
#[derive(Default)]
struct Gap {
    states: u8,
    /// The instructions of each set of [`Cure::Between`].
    counts: [u8; 3],
    cured: bool,
}

impl Gap {
    fn widen(&mut self, cure: &Cure, facts: &Facts) {
        let reach = match *cure {
            Cure::States(states) => states,
            Cure::StatesFor(_) => MOST_STATES,
            Cure::Between(choices, _) => {
                for (count, &(kinds, needed)) in self.counts.iter_mut().zip(choices) {
                    *count += u8::from(facts.kinds.intersects(kinds));
                    self.cured |= *count >= needed;
                }
                return;
            }
        };
        let repeats = if facts.instruction.opcode == Opcode::s_nop { facts.instruction.constant(0) } else { None };
        self.states += 1 + repeats.unwrap_or(0) as u8 % 16;
        self.cured = self.states >= reach;
    }
}

fn judge(isa: Isa, rule: &Rule, producer: Candidate, consumer: &Facts, shared: Option<Use>) -> Result<(), Cause> {
    let needed = match rule.cure {
        Cure::States(states) => states,
        Cure::StatesFor(states) => states(producer.facts, consumer),
        Cure::Between(_, cure) => {
            return report(isa, rule.name, producer.facts, shared, &format!("put {cure} between"));
        }
    };
    if producer.states >= needed {
        return Ok(());
    }
    let (had, nop) = (producer.states, needed - producer.states - 1);
    let plural = if needed == 1 { "" } else { "s" };
    let cure = format!("it needs {needed} wait state{plural} and has {had}, so add s_nop {}", nops(nop));
    report(isa, rule.name, producer.facts, shared, &cure)
}

/// The operand of `s_nop`, which has four bits.
fn nops(count: u8) -> String {
    if count < 16 { count.to_string() } else { format!("15 and s_nop {}", count - 16) }
}

#[cold]
pub fn report(isa: Isa, rule: &str, producer: &Facts, shared: Option<Use>, cure: &str) -> Result<(), Cause> {
    let subject = |used: Use| format!("{} is {}", name(isa, used.register), used.verb());
    let subject = shared.map_or("this comes".to_owned(), subject);
    fault!("hazard ({rule}): {subject} too soon after {}; {cure}", quote(isa, producer))
}
