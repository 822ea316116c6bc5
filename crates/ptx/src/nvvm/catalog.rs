//! Spells out the tables, for the list in the docs and for the comparison with llc.

use std::ops::RangeInclusive;

use warpwave_ir::{Result, Type, Types};

use super::pattern::Choices;
use super::tables::{self, Row};
use super::{PREFIX, needs, signature};
use crate::Processor;

/// One name that a row admits, with one type.
pub struct IntrinsicForm {
    /// In full, without suffixes for types.
    pub name: String,
    /// Types, as LLVM's text has them.
    pub results: Vec<String>,
    /// Each with the values that it may have, if it must be a constant.
    pub params: Vec<(String, Option<RangeInclusive<u64>>)>,
    needs: Vec<&'static str>,
}

/// The forms of every row, in the order of the tables.
pub fn intrinsic_rows() -> Result<Vec<Vec<IntrinsicForm>>> {
    let types = Types::default();
    let forms = |row: &'static Row| {
        let every = Choices::every(row[0]).into_iter();
        every.map(|(subject, choices)| IntrinsicForm::new(row, &subject, &choices, &types)).collect()
    };
    tables::rows().map(|(_, row)| forms(row)).collect()
}

impl IntrinsicForm {
    fn new(&[_, signature, _, needs]: &Row, subject: &str, choices: &Choices, types: &Types) -> Result<Self> {
        let (mut results, mut params) = (Vec::new(), Vec::new());
        for operand in signature::parse(&choices.fill(signature), types)? {
            let values = std::iter::repeat_n(types.display(operand.ty), operand.list.unwrap_or(1));
            if operand.is_result {
                results.extend(values);
            } else {
                let constant = operand.constant.map(|range| if operand.ty == Type::I1 { 0..=1 } else { range });
                params.extend(values.map(|ty| (ty, constant.clone())));
            }
        }
        let name = format!("{PREFIX}{}", subject.split_once(' ').map_or(subject, |(name, _)| name));
        Ok(Self { name, results, params, needs: choices.needs().chain([needs]).collect() })
    }

    /// The least PTX version with which the processor has it, in tenths.
    pub fn ptx_version(&self, processor: Processor) -> Option<u32> {
        needs::are_met(&self.needs, processor).then(|| needs::version(&self.needs).max(processor.least_ptx_version()))
    }
}
