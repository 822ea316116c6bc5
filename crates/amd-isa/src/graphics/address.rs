//! The address of an image instruction. It is one tuple, or after gfx9 several parts in any registers. The first part
//! is the instruction's operand, and [`Encoding::Scattered`] has the numbers of the others.

use super::layout::Graphics;
use super::{Arguments, Dimension, Image, ImageOperation};
use crate::{Encoding, File, Generation, Instruction, Isa, Operand, Register, Row, Switches};

/// Whether an intersection moves the ray to an instance's space, in the registers of its address.
pub(crate) fn updates_ray(row: &Row) -> bool {
    matches!(row.image(), Some(Image { operation: ImageOperation::Ray([_, 2, ..]), .. }))
}

impl Isa {
    /// The size of the whole address. gfx9 does not encode it, so there the operand or else the least decides.
    fn address_dwords(self, instruction: &Instruction, image: Image) -> u8 {
        let (has, is_narrow) = (|argument| image.arguments.contains(argument), instruction.has(Switches::A16));
        let leading =
            (image.arguments & (Arguments::OFFSET | Arguments::BIAS | Arguments::COMPARE)).iter().count() as u8;
        if self.generation() == Generation::Gfx9 {
            let least = leading + 1 + u8::from(has(Arguments::GRADIENTS));
            return instruction.src[Instruction::ADDRESS].register().map_or(least, |own| own.dwords.clamp(least, 12));
        }
        let dimension = Dimension::ALL[usize::from(instruction.modifiers.setting) % Dimension::ALL.len()];
        let coordinates = match image.operation {
            ImageOperation::Ray(parts) => return parts[..5 - usize::from(is_narrow)].iter().sum(),
            ImageOperation::Size => 1,
            _ => dimension.coordinates + u8::from(has(Arguments::LEVEL)),
        };
        let packed = |count: u8, is_packed| if is_packed { count.div_ceil(2) } else { count };
        let gradients = if has(Arguments::GRADIENTS) { 2 * packed(dimension.axes, has(Arguments::G16)) } else { 0 };
        leading + gradients + packed(coordinates, is_narrow)
    }

    /// The sizes of the parts that the address has when it is scattered. The last field takes all that is left.
    pub fn address_parts(self, instruction: &Instruction) -> impl Iterator<Item = u8> + use<> {
        let image = instruction.row().image();
        let mut left = image.map_or(0, |image| self.address_dwords(instruction, image));
        let fields = 1 + self.address_bytes(instruction).len();
        (0..fields).map_while(move |index| {
            let size = match image?.operation {
                ImageOperation::Ray(parts) if fields == parts.len() => parts[index].min(left),
                _ if index + 1 == fields => left,
                _ => left.min(1),
            };
            left -= size;
            (size != 0).then_some(size)
        })
    }

    /// Whether an address of several parts can also be one tuple.
    pub fn has_whole_addresses(self) -> bool {
        Graphics::of(self).scatter_words.is_some() || self.generation() == Generation::Gfx9
    }

    /// Where the numbers of the parts after the first lie in the code.
    pub(crate) fn address_bytes(self, instruction: &Instruction) -> &'static [usize] {
        let graphics = Graphics::of(self);
        let is_sampled = instruction.row().image().is_some_and(Image::is_sampled);
        &graphics.address_bytes[..graphics.address_bytes.len() - usize::from(is_sampled && graphics.has_vsample())]
    }

    /// The size of the operand in the place of the address.
    pub(crate) fn first_part_dwords(self, instruction: &Instruction) -> u8 {
        let mut parts = self.address_parts(instruction);
        if instruction.encoding == Encoding::Fixed { parts.sum() } else { parts.next().unwrap_or(0) }
    }

    /// The registers of each part of a scattered address, but for the first.
    pub fn further_parts(self, instruction: &Instruction) -> impl Iterator<Item = Register> + use<> {
        let numbers = if let Encoding::Scattered(numbers) = instruction.encoding { Some(numbers) } else { None };
        let parts = numbers.into_iter().flatten().zip(self.address_parts(instruction).skip(1));
        parts.map(|(first, dwords)| Register { file: File::Vector, first, dwords })
    }

    /// Adds the further parts to the `length` bytes of `code`, and returns its new length.
    pub(crate) fn encode_parts(self, instruction: &Instruction, code: &mut [u8], length: u8) -> Option<u8> {
        let further = self.address_parts(instruction).count().checked_sub(1)?;
        if instruction.encoding == Encoding::Fixed {
            return (further == 0 || self.has_whole_addresses()).then_some(length);
        }
        for (part, &byte) in self.further_parts(instruction).zip(self.address_bytes(instruction)) {
            code[byte] = (part.range().end <= 256).then_some(part.first)?;
        }
        let count = Graphics::of(self).scatter_words;
        let words = count.map_or(0, |_| further.div_ceil(4) as u8);
        code[0] |= count.map_or(0, |bits| words << bits.low);
        (further > 0).then_some(length + 4 * words)
    }

    /// Reads the further parts from `code`, if it has any, and returns how many words that adds.
    pub(crate) fn decode_parts(self, instruction: &mut Instruction, code: &[u8]) -> u8 {
        let words = Graphics::of(self).scatter_words.map(|bits| bits.read(code[0].into()) as u8);
        let further = self.address_parts(instruction).count().saturating_sub(1);
        if words == Some(0) || further == 0 {
            return 0;
        }
        let mut numbers = [0; 12];
        for (number, &byte) in numbers.iter_mut().zip(&self.address_bytes(instruction)[..further]) {
            *number = code.get(byte).copied().unwrap_or(0);
        }
        instruction.encoding = Encoding::Scattered(numbers);
        let dwords = self.first_part_dwords(instruction);
        if let Operand::Register(first) = &mut instruction.src[Instruction::ADDRESS] {
            first.dwords = dwords;
        }
        words.unwrap_or(0)
    }
}
