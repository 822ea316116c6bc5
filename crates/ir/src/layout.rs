//! LLVM's data layout string: the sizes and alignments of scalars, vectors and pointers.

use crate::{Align, Error, Result, Type, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PointerLayout {
    space: u32,
    bits: u32,
    index_bits: u32,
    align: Align,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    text: String,
    /// Address space 0 comes first, and serves for the spaces that have no entry.
    pointers: Vec<PointerLayout>,
    /// Sorted by width.
    integers: Vec<(u32, Align)>,
    floats: Vec<(u32, Align)>,
    vectors: Vec<(u32, Align)>,
    pub stack_space: u32,
    pub global_space: u32,
    pub program_space: u32,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self {
            text: String::new(),
            pointers: vec![PointerLayout { space: 0, bits: 64, index_bits: 64, align: Align::natural(8) }],
            integers: [(8, 1), (16, 2), (32, 4), (64, 4)].map(|(bits, bytes)| (bits, Align::natural(bytes))).to_vec(),
            floats: Vec::new(),
            vectors: Vec::new(),
            stack_space: 0,
            global_space: 0,
            program_space: 0,
        }
    }
}

impl DataLayout {
    pub const NVPTX64: &str = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64";
    /// With 32-bit pointers to shared, constant and local memory.
    pub const NVPTX64_SHORT_POINTERS: &str =
        "e-p3:32:32-p4:32:32-p5:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64";
    pub const AMDGCN: &str = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
        p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-\
        v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9";

    pub fn parse(text: &str) -> Result<Self> {
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for item in text.split('-').filter(|item| !item.is_empty()) {
            if item == "E" {
                return Err(Error::new("the data layout is big-endian, which no GPU is"));
            }
            layout.apply(item).ok_or_else(|| Error::new(format!("`{item}` is not valid in a data layout")))?;
        }
        layout.integers.sort_unstable();
        Ok(layout)
    }

    fn apply(&mut self, item: &str) -> Option<()> {
        let (letter, rest) = item.split_at_checked(1)?;
        let numbers = || -> Option<Vec<u32>> {
            let number =
                |field: &str| if field.is_empty() { Some(0) } else { field.parse::<u16>().ok().map(u32::from) };
            rest.split(':').map(number).collect()
        };
        let align = |bits: u32| Align::from_bytes(u64::from(bits / 8));
        match letter {
            "p" => {
                let numbers = numbers()?;
                let (space, bits) = (numbers[0], *numbers.get(1)?);
                let index_bits = numbers.get(4).copied().unwrap_or(bits);
                let pointer = PointerLayout { space, bits, index_bits, align: align(*numbers.get(2)?)? };
                (1..=bits).contains(&index_bits).then_some(())?;
                match self.pointers.iter_mut().find(|known| known.space == space) {
                    Some(known) => *known = pointer,
                    None => self.pointers.push(pointer),
                }
            }
            "i" | "f" | "v" => {
                let numbers = numbers()?;
                let table = match letter {
                    "i" => &mut self.integers,
                    "f" => &mut self.floats,
                    _ => &mut self.vectors,
                };
                table.retain(|&(bits, _)| bits != numbers[0]);
                table.push((numbers[0], align(*numbers.get(1)?)?));
            }
            "A" => self.stack_space = numbers()?[0],
            "G" => self.global_space = numbers()?[0],
            "P" => self.program_space = numbers()?[0],
            "e" | "m" | "n" | "S" | "a" | "F" | "s" => {}
            _ => return None,
        }
        Some(())
    }

    /// Empty when the module has none.
    pub fn text(&self) -> &str {
        &self.text
    }

    #[inline]
    fn pointer(&self, space: u32) -> &PointerLayout {
        self.pointers.iter().find(|pointer| pointer.space == space).unwrap_or(&self.pointers[0])
    }

    #[inline]
    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits
    }

    #[inline]
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    pub(crate) fn align(&self, ty: Type, bits: u32) -> Align {
        let listed_or_natural = |table: &[(u32, Align)]| {
            let listed = table.iter().find(|entry| entry.0 == bits);
            listed.map_or(Align::natural(bits.div_ceil(8).into()), |entry| entry.1)
        };
        match ty.kind() {
            _ if ty.is_vector() => listed_or_natural(&self.vectors),
            TypeKind::Pointer => self.pointer(ty.space()).align,
            TypeKind::Int => {
                let wide_enough = self.integers.iter().find(|entry| entry.0 >= bits);
                wide_enough.or(self.integers.last()).map_or(Align::ONE, |entry| entry.1)
            }
            _ => listed_or_natural(&self.floats),
        }
    }
}
