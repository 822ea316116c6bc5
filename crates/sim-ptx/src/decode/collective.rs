//! Instructions in which threads wait for each other: exchanges within a warp, and barriers. The scheduler does the
//! waiting.

use warpwave_sim::{Cause, Class, fault};

use super::Decoder;
use super::atomic::{OPERATIONS, Operation};
use crate::lanes::{Destination, Source, WARP_SIZE, lanes_in};
use crate::op::{Effect, Op};
use crate::types::{Kind, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ExchangeKind {
    #[default]
    Sync,
    Up,
    Down,
    Butterfly,
    Index,
    All,
    Any,
    Uniform,
    Ballot,
    MatchAny,
    MatchAll,
    Reduce(Operation, Type),
    Elect,
}

pub struct Exchange {
    pub kind: ExchangeKind,
    pub members: Source,
    pub operands: [Source; 3],
    pub results: [Destination; 2],
}

/// What a lane brings to an exchange. Lanes may come to one exchange from different instructions.
#[derive(Clone, Copy, Default)]
pub struct Arrival {
    pub kind: ExchangeKind,
    pub members: u32,
    pub operands: [u64; 3],
    /// Counted from the warp's first row.
    pub result_rows: [usize; 2],
}

impl Arrival {
    /// Whether it orders the members' accesses to memory.
    pub fn orders_memory(&self) -> bool {
        self.kind == ExchangeKind::Sync
    }

    /// The two results of `lane`, once the lanes in `present` have arrived. A lane that is not there gives junk.
    #[inline]
    pub fn results(arrivals: &[Self; WARP_SIZE], present: u32, lane: usize, junk: u64) -> [u64; 2] {
        let Self { kind, operands: [own, distance, bounds], .. } = arrivals[lane];
        let value = |lane: usize| arrivals[lane].operands[0];
        let having = |wanted| lanes_in(present).fold(0, |mask, lane| mask | u32::from(value(lane) == wanted) << lane);
        let shuffle = || {
            let (lane, distance, segment) = (lane as i32, distance as i32 & 31, (bounds >> 8) as i32 & 31);
            let limit = lane & segment | bounds as i32 & 31 & !segment;
            let from = match kind {
                ExchangeKind::Up => lane - distance,
                ExchangeKind::Down => lane + distance,
                ExchangeKind::Butterfly => lane ^ distance,
                _ => lane & segment | distance & !segment,
            };
            match if kind == ExchangeKind::Up { from >= limit } else { from <= limit } {
                true => [if present >> from & 1 != 0 { value(from as usize) } else { junk }, 1],
                false => [own, 0],
            }
        };
        match kind {
            ExchangeKind::Sync => [0, 0],
            ExchangeKind::Up | ExchangeKind::Down | ExchangeKind::Butterfly | ExchangeKind::Index => shuffle(),
            ExchangeKind::All => [(having(1) == present).into(), 0],
            ExchangeKind::Any => [(having(1) != 0).into(), 0],
            ExchangeKind::Uniform => [(having(own) == present).into(), 0],
            ExchangeKind::Ballot => [having(1).into(), 0],
            ExchangeKind::MatchAny => [having(own).into(), 0],
            ExchangeKind::MatchAll if having(own) == present => [present.into(), 1],
            ExchangeKind::MatchAll => [0, 0],
            ExchangeKind::Reduce(operation, ty) => {
                [lanes_in(present).map(value).reduce(|a, b| operation.on_integers(ty, a, b)).unwrap_or(own), 0]
            }
            ExchangeKind::Elect => [present.trailing_zeros().into(), (present.trailing_zeros() == lane as u32).into()],
        }
    }

    /// Whether all members get the same results.
    pub fn is_uniform(&self) -> bool {
        use ExchangeKind::{All, Any, Ballot, MatchAll, Reduce, Uniform};
        matches!(self.kind, All | Any | Uniform | Ballot | MatchAll | Reduce(..))
    }
}

pub fn exchange(decoder: &mut Decoder) -> Result<Op, Cause> {
    use ExchangeKind::*;
    if !decoder.flag("sync") {
        fault!("only the form with .sync is simulated");
    }
    let ty = if decoder.opcode == "elect" { Type::B32 } else { decoder.ty()? };
    let (kind, count, ty) = match decoder.opcode {
        "shfl" => (decoder.choice(&[("up", Up), ("down", Down), ("bfly", Butterfly), ("idx", Index)]), 3, ty),
        "vote" => (decoder.choice(&[("all", All), ("any", Any), ("uni", Uniform), ("ballot", Ballot)]), 1, Type::Pred),
        "match" => (decoder.choice(&[("any", MatchAny), ("all", MatchAll)]), 1, ty),
        "redux" if ty.kind() == Kind::Float => (None, 1, ty),
        "redux" => (decoder.choice(&OPERATIONS[..6]).map(|operation| Reduce(operation, ty)), 1, ty),
        _ => (Some(Elect), 0, ty),
    };
    let Some(kind) = kind else { fault!("its operation is missing or not simulated") };
    let mut operands = [Source::constant(0); 3];
    for (index, operand) in operands[..count].iter_mut().enumerate() {
        *operand = decoder.source(1 + index, ty)?;
    }
    let (members, results) = (decoder.source(1 + count, Type::B32)?, decoder.destination_pair(0)?);
    let class = if matches!(decoder.opcode, "vote" | "elect") { Class::Vector } else { Class::Shared };
    Ok(Op { class, effect: Effect::Exchange(Exchange { kind, members, operands, results }.into()) })
}

pub fn activemask(decoder: &mut Decoder) -> Result<Op, Cause> {
    decoder.flag("b32");
    let destination = decoder.destination(0)?;
    Ok(Op::each(Class::Vector, move |lanes, lane| {
        lanes.set(destination, lane, lanes.mask.into());
        Ok(())
    }))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BarrierKind {
    Sync,
    Arrive,
    Count,
    And,
    Or,
}

pub struct Barrier {
    pub kind: BarrierKind,
    pub number: Source,
    /// How many threads take part, if not all.
    pub threads: Option<Source>,
    pub vote: Source,
    pub result: Destination,
}

pub fn barrier(decoder: &mut Decoder) -> Result<Op, Cause> {
    use BarrierKind::*;
    let none = Source::constant(0);
    if decoder.flag("warp") && decoder.flag("sync") {
        let (members, results) = (decoder.source(0, Type::B32)?, [Destination::SINK; 2]);
        let exchange = Exchange { kind: ExchangeKind::Sync, members, operands: [none; 3], results };
        return Ok(Op { class: Class::Wait, effect: Effect::Exchange(exchange.into()) });
    }
    decoder.ignore(&["cta", "aligned", "red", "u32", "pred"]);
    let kind = decoder.choice(&[("sync", Sync), ("arrive", Arrive), ("popc", Count), ("and", And), ("or", Or)]);
    let Some(kind) = kind.filter(|_| !decoder.flag("cluster")) else { fault!("this barrier is not simulated") };
    let (count, first) = (decoder.operand_count(), usize::from(!matches!(kind, Sync | Arrive)));
    let number = decoder.source(first, Type::U32)?;
    let threads = (count > 2 * first + 1).then(|| decoder.source(first + 1, Type::U32)).transpose()?;
    let (result, vote) = match first {
        0 => (Destination::SINK, none),
        _ => (decoder.destination(0)?, decoder.source(count - 1, Type::Pred)?),
    };
    Ok(Op { class: Class::Barrier, effect: Effect::Barrier(Barrier { kind, number, threads, vote, result }.into()) })
}
