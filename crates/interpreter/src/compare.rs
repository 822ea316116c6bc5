//! What a run leaves, and whether another run leaves the same.

use rustc_apfloat::Float;
use warpwave_ir::Type;

use crate::datum::{Datum, Scalar, State};
use crate::image::{self, Byte};
use crate::{Argument, Fault, Interpreter, float};

#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) result: Datum,
    /// One for each argument; empty for those that are not buffers.
    pub(crate) buffers: Vec<Vec<Byte>>,
    pub(crate) variables: Vec<(String, Vec<Byte>)>,
    pub(crate) relied_on_undefined: bool,
}

impl Outcome {
    /// The low 128 bits of the result's first scalar, if they are defined. Any NaN counts as defined.
    pub fn result(&self) -> Option<u128> {
        self.results().first().copied().flatten()
    }

    /// The same for each scalar of the result: its lanes, members or parts.
    pub fn results(&self) -> Vec<Option<u128>> {
        let known = |scalar: &Scalar| float::is_known(scalar).then(|| scalar.to_u128());
        self.result.scalars().into_iter().map(known).collect()
    }

    /// The bytes now in the buffer that was argument number `argument`. Undefined ones are junk.
    pub fn buffer(&self, argument: usize) -> Vec<u8> {
        self.buffers[argument].iter().map(|byte| byte.bits).collect()
    }

    /// The first byte that this outcome defines in a buffer and `found` has otherwise.
    pub fn buffer_difference(&self, argument: usize, found: &[u8]) -> Option<String> {
        let found: Vec<_> = found.iter().copied().map(Byte::new).collect();
        difference(&format!("argument {argument}"), &self.buffers[argument], &found)
    }

    /// Whether undefined bits steered control or picked an address, which makes the whole run undefined.
    pub fn relied_on_undefined(&self) -> bool {
        self.relied_on_undefined
    }

    /// The bytes now in a global variable.
    pub fn variable(&self, name: &str) -> Option<Vec<u8>> {
        Some(self.variable_bytes(name)?.iter().map(|byte| byte.bits).collect())
    }

    fn variable_bytes(&self, name: &str) -> Option<&[Byte]> {
        self.variables.iter().find(|variable| variable.0 == name && !name.is_empty()).map(|variable| &variable.1[..])
    }

    /// The first thing that this outcome defines and `other` has otherwise.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let buffers = self.buffers.iter().zip(&other.buffers).enumerate();
        let mut buffers = buffers.map(|(index, (ours, theirs))| difference(&format!("argument {index}"), ours, theirs));
        let variable =
            |(name, ours): &(String, Vec<Byte>)| difference(&format!("@{name}"), ours, other.variable_bytes(name)?);
        buffers
            .find_map(|found| found)
            .or_else(|| self.variables.iter().find_map(variable))
            .or_else(|| self.result_difference(other))
    }

    /// Legal form has either one part for each scalar, perhaps wider, or the same bits cut up differently.
    fn result_difference(&self, other: &Self) -> Option<String> {
        let (ours, theirs) = (self.result.scalars(), other.result.scalars());
        if ours.len() != theirs.len() {
            return difference("the result", &side_by_side(&ours), &side_by_side(&theirs));
        }
        ours.into_iter().zip(theirs).enumerate().find_map(|(index, (ours, theirs))| {
            difference(&format!("scalar {index} of the result"), &side_by_side(&[ours]), &side_by_side(&[theirs]))
        })
    }
}

fn side_by_side(scalars: &[&Scalar]) -> Vec<Byte> {
    let mut bytes = Byte::junk(scalars.iter().map(|scalar| u64::from(scalar.width)).sum::<u64>().div_ceil(8));
    let mut start = 0;
    for scalar in scalars {
        image::put_scalar(scalar, &mut bytes, start);
        start += u64::from(scalar.width);
    }
    bytes
}

fn is_nan(ty: Type, bytes: &[Byte]) -> bool {
    let bits = bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u128::from(byte.bits));
    float::widen(&Scalar::new(ty, bits)).is_nan()
}

fn difference(place: &str, expected: &[Byte], found: &[Byte]) -> Option<String> {
    let mut offset = 0;
    while let Some(byte) = expected.get(offset) {
        let whole_nan = match byte.state {
            State::AnyNan(ty) => Some((ty, offset..offset + ty.width() as usize / 8)),
            _ => None,
        }
        .filter(|(_, range)| {
            expected.get(range.clone()).is_some_and(|all| all.iter().all(|other| other.state == byte.state))
        });
        let (same, next) = match whole_nan {
            Some((ty, range)) => (found.get(range.clone()).is_some_and(|bytes| is_nan(ty, bytes)), range.end),
            None if byte.state == State::Poison => (true, offset + 1),
            None => {
                (found.get(offset).is_some_and(|other| (other.bits ^ byte.bits) & !byte.undefined == 0), offset + 1)
            }
        };
        if !same {
            let around =
                |bytes: &[Byte]| bytes.iter().skip(offset & !15).take(16).map(|byte| byte.bits).collect::<Vec<_>>();
            let (start, expected, found) = (offset & !15, around(expected), around(found));
            return Some(format!(
                "{place} differs at byte {offset}: from {start} on, {expected:02x?} became {found:02x?}"
            ));
        }
        offset = next;
    }
    None
}

/// Runs the function `name` before and after a pass, and panics unless the result, the buffers and the global
/// variables come out the same wherever they were defined before.
///
/// Each side is a `&Module`, a `(&Module, GlobalId, &Function)` or an [`Interpreter`]. Returns false, having compared
/// nothing, if these arguments make the behaviour before the pass undefined.
#[track_caller]
pub fn assert_refines<'a>(
    before: impl Into<Interpreter<'a>>,
    after: impl Into<Interpreter<'a>>,
    name: &str,
    arguments: &[Argument],
) -> bool {
    let expected = match before.into().run(name, arguments) {
        Err(Fault::Undefined(_)) => return false,
        Ok(outcome) if outcome.relied_on_undefined => return false,
        Ok(outcome) => Some(outcome),
        Err(Fault::Trap) => None,
        Err(fault) => panic!("@{name} fails even before the pass: {fault}\narguments: {arguments:x?}"),
    };
    let complaint = match (expected, after.into().run(name, arguments)) {
        (Some(expected), Ok(found)) => expected.difference(&found),
        (None, Ok(_)) => Some("it no longer traps".to_owned()),
        (None, Err(Fault::Trap)) => None,
        (_, Err(fault)) => Some(fault.to_string()),
    };
    if let Some(complaint) = complaint {
        panic!("@{name} is wrong after the pass: {complaint}\narguments: {arguments:x?}");
    }
    true
}
