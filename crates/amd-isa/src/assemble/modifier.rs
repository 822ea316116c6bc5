//! The modifiers after an instruction's operands, in any order. The encoder refuses those that it cannot have.

use super::Parser;
use super::cursor::{Result, flaw};
use super::instruction::Draft;
use crate::graphics::names::{EXPORT_SWITCHES, IMAGE_SWITCHES};
use crate::policy::SCOPE_NAMES;
use crate::rules::op_sel_bits;
use crate::{
    Dpp, DppControl, Features, Format, Generation, Instruction, Omod, Opcode, Options, Row, Select, Switches, Unused,
};

/// Those that are named alike on every processor.
const SWITCHES: [(Switches, &str); 4] =
    [(Switches::CLAMP, "clamp"), (Switches::OFFEN, "offen"), (Switches::IDXEN, "idxen"), (Switches::HIGH, "high")];

impl Parser<'_> {
    pub fn modifiers(&mut self, draft: &mut Draft) -> Result<()> {
        let mut seen = Vec::new();
        loop {
            self.cursor.eat(",");
            if self.cursor.at_line_end() {
                return Ok(());
            }
            let (at, name) = (self.cursor.at, self.cursor.word());
            if name.is_empty() {
                return self.cursor.expected("a modifier or the end of the line");
            } else if seen.contains(&name) {
                return flaw(at, format!("`{name}` is given twice"));
            }
            seen.push(name);
            let is_known = match self.cursor.eat(":") {
                true => {
                    self.graphics_setting(draft, name)?
                        || self.setting(draft, name)?
                        || self.dpp_setting(draft, name)?
                        || self.sdwa_setting(draft, name)?
                }
                false => self.switch(draft, name) || self.plain_dpp_control(draft, name)?,
            };
            if !is_known {
                return flaw(at, format!("`{name}` is not a modifier of {}", draft.placement.name));
            }
        }
    }

    pub fn offset(&mut self) -> Result<i32> {
        self.constant(i32::MIN.into()..=i32::MAX.into()).map(|offset| offset as i32)
    }

    /// `noglc` and the like turn nothing on.
    fn switch(&self, draft: &mut Draft, name: &str) -> bool {
        let graphics = IMAGE_SWITCHES.into_iter().flatten().chain(EXPORT_SWITCHES);
        let mut names = SWITCHES.iter().chain(graphics).chain(self.isa.switch_names(draft.placement.format));
        let found = names.find(|entry| entry.1 == name.strip_prefix("no").unwrap_or(name));
        found.inspect(|&&(switch, on)| draft.instruction.modifiers.switches.set(switch, on == name)).is_some()
    }

    /// Whether the name is known, as for the two below.
    fn setting(&mut self, draft: &mut Draft, name: &str) -> Result<bool> {
        let (opcode, row) = (draft.instruction.opcode, draft.instruction.row());
        let has_scalar_offset = !draft.instruction.src[Instruction::SCALAR_OFFSET].is_none();
        let (is_packed, modifiers) = (draft.placement.format == Format::Vop3p, &mut draft.instruction.modifiers);
        match name {
            "offset" if opcode == Opcode::ds_swizzle_b32 => modifiers.offset = self.swizzle()?.into(),
            "offset" if row.format() == Format::Smem && modifiers.offset == 0 => {
                modifiers.offset = self.offset()?;
                let is_distinct = self.isa.generation() == Generation::Gfx9 && has_scalar_offset;
                modifiers.switches.set(Switches::ZERO_OFFSET, is_distinct && modifiers.offset == 0);
            }
            "offset" if row.format() != Format::Smem && !row.has_two_offsets() && !row.has_truth_table() => {
                modifiers.offset = self.offset()?
            }
            "offset0" if row.has_two_offsets() => modifiers.offset |= i32::from(self.byte(0, 255)?),
            "offset1" if row.has_two_offsets() => modifiers.offset |= i32::from(self.byte(0, 255)?) << 8,
            "mul" | "div" if modifiers.omod == Omod::None => modifiers.omod = self.omod(name)?,
            "op_sel" if is_packed => modifiers.op_sel = self.packed_mask(row)?,
            "op_sel" => {
                modifiers.op_sel |= self.mask(op_sel_bits(opcode))?;
                draft.lists_op_sel = true;
            }
            "op_sel_hi" if is_packed => modifiers.op_sel_hi = self.packed_mask(row)?,
            "neg_lo" if is_packed => modifiers.neg |= self.packed_mask(row)?,
            "neg_hi" if is_packed => modifiers.neg_hi = self.packed_mask(row)?,
            "neg" if self.isa.negates_by_blgp(row) => modifiers.neg = self.packed_mask(row)?,
            "bitop3" if row.has_truth_table() => modifiers.offset = self.byte(0, 255)?.into(),
            "fi" if row.swaps_lanes() => modifiers.op_sel |= self.byte(0, 1)?,
            "bound_ctrl" if row.swaps_lanes() => modifiers.op_sel |= self.byte(0, 1)? << 1,
            "index_key" if row.has_index_key() => modifiers.op_sel = self.byte(0, 3)?,
            "byte_sel" if draft.placement.options.contains(Options::BYTE_SEL) => {
                modifiers.op_sel = row.byte_selections()[usize::from(self.byte(0, 3)?)]
            }
            "th" if self.isa.has(Features::TEMPORAL_HINTS) => {
                modifiers.switches |= Switches::hint(self.name_or_byte(row.hint_names().iter().copied(), 7)?)
            }
            "scope" => modifiers.switches |= Switches::scope(self.name_among((0..4).zip(SCOPE_NAMES))?),
            "cbsz" => modifiers.cbsz = self.byte(0, 7)?,
            "abid" => modifiers.abid = self.byte(0, 15)?,
            "blgp" => modifiers.blgp = self.byte(0, 7)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn dpp_setting(&mut self, draft: &mut Draft, name: &str) -> Result<bool> {
        let mut dpp = draft.dpp.unwrap_or(Dpp::new(DppControl::RowMirror));
        match name {
            "row_mask" => dpp.row_mask = self.byte(0, 15)?,
            "bank_mask" => dpp.bank_mask = self.byte(0, 15)?,
            // Before gfx11, the 0 says what such a lane reads, and so turns it on too.
            "bound_ctrl" => dpp.bound_ctrl = self.byte(0, 1)? == 1 || self.isa.generation() < Generation::Gfx11,
            "fi" => dpp.fetch_inactive = self.byte(0, 1)? == 1,
            _ => return self.dpp_control(draft, name),
        }
        draft.dpp = Some(dpp);
        Ok(true)
    }

    fn dpp_control(&mut self, draft: &mut Draft, name: &str) -> Result<bool> {
        let control = match name {
            "quad_perm" => DppControl::QuadPerm(quad_perm(self.lanes()?)),
            "dpp8" => DppControl::Dpp8(self.lanes()?),
            "row_shl" => DppControl::RowShl(self.byte(1, 15)?),
            "row_shr" => DppControl::RowShr(self.byte(1, 15)?),
            "row_ror" => DppControl::RowRor(self.byte(1, 15)?),
            "row_share" | "row_newbcast" => DppControl::RowShare(self.byte(0, 15)?),
            "row_xmask" => DppControl::RowXmask(self.byte(0, 15)?),
            _ if DppControl::PLAIN.iter().any(|entry| entry.2.split(':').next() == Some(name)) => {
                let text = format!("{name}:{}", self.byte(0, u8::MAX)?);
                return self.plain_dpp_control(draft, &text);
            }
            _ => return Ok(false),
        };
        self.set_dpp_control(draft, control)
    }

    fn plain_dpp_control(&self, draft: &mut Draft, text: &str) -> Result<bool> {
        let found = DppControl::PLAIN.iter().find(|entry| entry.2 == text);
        found.map_or(Ok(false), |&(control, ..)| self.set_dpp_control(draft, control))
    }

    fn set_dpp_control(&self, draft: &mut Draft, control: DppControl) -> Result<bool> {
        draft.dpp_control.replace(control).map_or(Ok(true), |_| flaw(self.cursor.at, "DPP takes only one control"))
    }

    fn sdwa_setting(&mut self, draft: &mut Draft, name: &str) -> Result<bool> {
        let mut sdwa = draft.sdwa_settings();
        let has_dst = draft.placement.selects_result();
        match name {
            "dst_sel" if has_dst => sdwa.dst = self.name_among(Select::NAMES)?,
            "dst_unused" if has_dst => sdwa.unused = self.name_among(Unused::NAMES)?,
            "src0_sel" => sdwa.src[0] = self.name_among(Select::NAMES)?,
            "src1_sel" if !draft.instruction.src[1].is_none() => sdwa.src[1] = self.name_among(Select::NAMES)?,
            _ => return Ok(false),
        }
        draft.sdwa = Some(sdwa);
        Ok(true)
    }

    fn omod(&mut self, name: &str) -> Result<Omod> {
        let at = self.cursor.at;
        Ok(match (name, self.byte(1, 4)?) {
            (_, 1) => Omod::None,
            ("mul", 2) => Omod::Mul2,
            ("mul", 4) => Omod::Mul4,
            ("div", 2) => Omod::Div2,
            _ => return flaw(at, "a result can only be scaled by `mul:2`, `mul:4` or `div:2`"),
        })
    }

    /// A list such as `[0,1]`, whose items are the bits of `places` in turn.
    fn mask(&mut self, places: u8) -> Result<u8> {
        let (at, items) = (self.cursor.at, self.list(1, 4)?);
        if items.iter().skip(places.count_ones() as usize).any(|&item| item != 0) {
            return flaw(at, "the list has more items than the instruction has places");
        }
        let bits = (0..4).filter(|bit| places >> bit & 1 != 0);
        Ok(items.into_iter().zip(bits).fold(0, |mask, (item, bit)| mask | item << bit))
    }

    /// As in LLVM, items for sources that the instruction lacks are ignored.
    fn packed_mask(&mut self, row: &Row) -> Result<u8> {
        self.mask(0b1111).map(|mask| mask & row.source_mask())
    }

    /// The source of each of `N` lanes.
    fn lanes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let at = self.cursor.at;
        self.list(N as u8 - 1, N)?.try_into().or_else(|_| flaw(at, format!("expected a list of {N} lanes")))
    }

    fn list(&mut self, largest: u8, longest: usize) -> Result<Vec<u8>> {
        self.cursor.expect("[")?;
        let mut items = vec![self.byte(0, largest)?];
        while items.len() < longest && self.cursor.eat(",") {
            items.push(self.byte(0, largest)?);
        }
        self.cursor.expect("]").map(|()| items)
    }
}

pub fn quad_perm(lanes: [u8; 4]) -> u8 {
    lanes.iter().rev().fold(0, |all, lane| all << 2 | lane)
}
