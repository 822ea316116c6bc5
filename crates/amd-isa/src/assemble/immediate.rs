//! Numbers that an instruction word holds, and their symbolic forms such as `vmcnt(0)` and `hwreg(HW_REG_MODE)`.

use super::Parser;
use super::cursor::{Result, flaw};
use super::expression::{Known, either_sign};
use super::modifier::quad_perm;
use crate::graphics::names::VERTICES;
use crate::immediate::{DelayAlu, Depctr, GPR_INDEX_NAMES, Hwreg, Sendmsg, Swizzle, Waitcnt};
use crate::{Generation, Type};

impl Parser<'_> {
    pub fn immediate(&mut self, ty: Type) -> Result<u16> {
        match ty {
            Type::Label => self.branch_distance(),
            Type::Attribute => self.attribute(),
            Type::Vertex => self.name_among((0..3).zip(VERTICES)),
            Type::Waitcnt if self.sees_call() => self.waitcnt(),
            Type::Depctr if self.sees_call() => self.depctr(),
            Type::DelayAlu if self.sees_call() => self.delay_alu(),
            Type::Hwreg if self.cursor.eat_call("hwreg") => self.closed(Self::hwreg),
            Type::Sendmsg if self.cursor.eat_call("sendmsg") => self.closed(Self::sendmsg),
            Type::GprIndex if self.cursor.eat_call("gpr_idx") => self.closed(Self::gpr_index),
            _ => self.constant(either_sign(16)).map(|number| number as u16),
        }
    }

    pub fn byte(&mut self, least: u8, most: u8) -> Result<u8> {
        self.constant(least.into()..=most.into()).map(|number| number as u8)
    }

    pub fn name_among<T>(&mut self, names: impl IntoIterator<Item = (T, &'static str)> + Clone) -> Result<T> {
        self.cursor.choose(names.clone()).map_or_else(
            || {
                let names: Vec<_> = names.into_iter().map(|(_, name)| name).collect();
                self.cursor.expected(&format!("one of {}", names.join(", ")))
            },
            Ok,
        )
    }

    pub fn name_or_byte(&mut self, names: impl Iterator<Item = (u8, &'static str)>, most: u8) -> Result<u8> {
        let (names, word): (Vec<_>, _) = (names.collect(), self.cursor.peek_word());
        let is_name = word.starts_with(|c: char| c.is_ascii_uppercase()) && !self.symbols.named.contains_key(word);
        if is_name && !names.is_empty() { self.name_among(names) } else { self.byte(0, most) }
    }

    /// A number from 0 to `most` after a comma.
    fn next_byte(&mut self, most: u8) -> Result<u8> {
        self.cursor.expect(",")?;
        self.byte(0, most)
    }

    fn closed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = read(self)?;
        self.cursor.expect(")").map(|()| value)
    }

    fn sees_call(&self) -> bool {
        let mut ahead = self.cursor;
        !ahead.word().is_empty() && ahead.sees("(")
    }

    /// A number is the distance itself.
    fn branch_distance(&mut self) -> Result<u16> {
        let (at, target) = (self.cursor.at, self.expression()?);
        let bytes = target.number.wrapping_sub(self.output.bytes.len() as i64 + 4);
        match target.labels {
            _ if target.known == Known::NotYet => Ok(0),
            0 if either_sign(16).contains(&target.number) => Ok(target.number as u16),
            1 if bytes % 4 != 0 => flaw(at, "the target is not at a multiple of 4 bytes"),
            1 if i16::try_from(bytes / 4).is_ok() => Ok((bytes / 4) as u16),
            _ => flaw(at, "the target is out of a branch's reach"),
        }
    }

    /// Parts such as `name(value)` up to the end of the line, with or without a separator. `read` takes the value.
    fn parts<T>(
        &mut self,
        names: impl IntoIterator<Item = (T, &'static str)> + Clone,
        mut read: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        loop {
            let part = self.name_among(names.clone())?;
            self.cursor.expect("(")?;
            self.closed(|parser| read(parser, part))?;
            if !["&", ",", "|"].iter().any(|separator| self.cursor.eat(separator)) && self.cursor.at_line_end() {
                return Ok(());
            }
        }
    }

    fn waitcnt(&mut self) -> Result<u16> {
        let generation = self.isa.generation();
        let Waitcnt { vm, exp, lgkm } = Waitcnt::none(generation);
        let (most, mut counts) = ([vm, exp, lgkm], [vm, exp, lgkm]);
        let names = (0..).zip(["vmcnt", "expcnt", "lgkmcnt", "vmcnt_sat", "expcnt_sat", "lgkmcnt_sat"]);
        self.parts(names, |parser, index: usize| {
            let (counter, saturates) = (index % 3, index >= 3);
            let count = parser.constant(0..=if saturates { i64::MAX } else { most[counter].into() })?;
            counts[counter] = count.min(most[counter].into()) as u8;
            Ok(())
        })?;
        let [vm, exp, lgkm] = counts;
        Ok(Waitcnt { vm, exp, lgkm }.encode(generation))
    }

    fn depctr(&mut self) -> Result<u16> {
        let mut bits = Depctr::NONE;
        self.parts(Depctr::ALL.map(|counter| (counter, counter.name)), |parser, counter| {
            parser.byte(0, counter.most()).map(|count| bits = counter.set(bits, count))
        })?;
        Ok(bits)
    }

    fn delay_alu(&mut self) -> Result<u16> {
        let mut values = [0; 3];
        self.parts([(0, "instid0"), (1, "instskip"), (2, "instid1")], |parser, index| {
            let names = if index == 1 { &DelayAlu::SKIPS[..] } else { &DelayAlu::DEPENDENCIES };
            parser.name_among((0..).zip(names.iter().copied())).map(|value| values[index] = value)
        })?;
        let [first, skip, second] = values;
        Ok(DelayAlu { first, skip, second }.encode())
    }

    fn hwreg(&mut self) -> Result<u16> {
        let mut hwreg = Hwreg { id: self.name_or_byte(Hwreg::names(self.isa.generation()), 63)?, offset: 0, size: 32 };
        if self.cursor.sees(",") {
            hwreg.offset = self.next_byte(31)?;
            self.cursor.expect(",")?;
            hwreg.size = self.byte(1, 32)?;
        }
        Ok(hwreg.encode())
    }

    fn sendmsg(&mut self) -> Result<u16> {
        let generation = self.isa.generation();
        let most_id = if generation < Generation::Gfx11 { 15 } else { u8::MAX };
        let mut message = Sendmsg { id: self.name_or_byte(Sendmsg::names(generation), most_id)?, ..Sendmsg::default() };
        if self.cursor.eat(",") {
            let operations =
                Sendmsg::operations(generation, message.id).iter().map(|&(number, name, _)| (number, name));
            message.operation = self.name_or_byte(operations, 7)?;
        }
        if self.cursor.sees(",") {
            message.stream = self.next_byte(3)?;
        }
        Ok(message.encode())
    }

    fn gpr_index(&mut self) -> Result<u16> {
        let mut bits = 0;
        while !self.cursor.sees(")") && (bits == 0 || self.cursor.eat(",")) {
            bits |= 1 << self.name_among((0..4).zip(GPR_INDEX_NAMES))?;
        }
        Ok(bits)
    }

    pub fn swizzle(&mut self) -> Result<u16> {
        if !self.cursor.eat_call("swizzle") {
            return self.constant(0..=u16::MAX.into()).map(|bits| bits as u16);
        }
        type Read<'a> = fn(&mut Parser<'a>) -> Result<Swizzle>;
        let modes: [(Read, _); 7] = [
            (
                |p| {
                    Ok(Swizzle::QuadPerm(quad_perm([
                        p.next_byte(3)?,
                        p.next_byte(3)?,
                        p.next_byte(3)?,
                        p.next_byte(3)?,
                    ])))
                },
                "QUAD_PERM",
            ),
            (Parser::bitmask, "BITMASK_PERM"),
            (Parser::broadcast, "BROADCAST"),
            (|p| Ok(Swizzle::Bitmask { and: 31, or: 0, xor: p.group_size(1, 16)? }), "SWAP"),
            (|p| Ok(Swizzle::Bitmask { and: 31, or: 0, xor: p.group_size(2, 32)? - 1 }), "REVERSE"),
            (|p| Ok(Swizzle::Rotate { right: p.next_byte(1)? == 1, amount: p.next_byte(31)?, keep: 0 }), "ROTATE"),
            (|p| p.next_byte(31).map(Swizzle::Fft), "FFT"),
        ];
        let read = self.name_among(modes)?;
        self.closed(read).map(Swizzle::encode)
    }

    fn group_size(&mut self, least: u8, most: u8) -> Result<u8> {
        self.cursor.expect(",")?;
        let (at, size) = (self.cursor.at, self.byte(least, most)?);
        if size.is_power_of_two() { Ok(size) } else { flaw(at, "the size of a group must be a power of two") }
    }

    fn broadcast(&mut self) -> Result<Swizzle> {
        let size = self.group_size(2, 32)?;
        Ok(Swizzle::Bitmask { and: 32 - size, or: self.next_byte(size - 1)?, xor: 0 })
    }

    /// Each bit of the lane's number, from the highest, is cleared, set, preserved or inverted.
    fn bitmask(&mut self) -> Result<Swizzle> {
        self.cursor.expect(",")?;
        let at = self.cursor.at;
        let is_valid = |text: &&str| text.len() == 5 && text.bytes().all(|letter| b"01pi".contains(&letter));
        let Some(text) = self.cursor.symbol().filter(is_valid) else {
            return flaw(at, "expected five of the characters 0, 1, p and i in quotes");
        };
        let mask = |letters: &str| text.chars().fold(0, |mask, letter| mask << 1 | u8::from(letters.contains(letter)));
        Ok(Swizzle::Bitmask { and: mask("pi"), or: mask("1"), xor: mask("i") })
    }
}
