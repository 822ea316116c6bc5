//! A function's block, and the numbering of its values.
//!
//! Values are numbered on from the module's constants: parameters, the function's own constants, then each
//! instruction that has a result. Operands count backwards from the next number. One that refers forwards is a
//! placeholder that holds its number, and is replaced when the body ends.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use warpwave_ir::{Block, Error, Flags, Function, GlobalId, Inst, Loc, Op, Origin, Result, Type, Value};

use super::debug::KnownLocations;
use super::record::{Fields, Record, damaged, lookup, text};
use super::stream::{self, Entry};
use super::{Reader, block_id};

const VALUE_NAME: u64 = 1;
const DECLARE_BLOCKS: u64 = 1;
const SAME_LOCATION: u64 = 33;
const LOCATION: u64 = 35;
const BLOCK_ADDRESS_USERS: u64 = 60;
const FIRST_DEBUG_RECORD: u64 = 61;
const LAST_DEBUG_RECORD: u64 = 66;

const PLACEHOLDER: u32 = 1 << 31;
const MAX_READINGS: u32 = 8;
/// About the fewest bits that real code spends on each value.
const BITS_PER_VALUE: usize = 48;

/// What one body leaves to the next, to save allocations.
#[derive(Default)]
pub struct BodyBuffers {
    /// By number. A constant has no value until it is used.
    values: Vec<PackedOption<Value>>,
    /// The module's constants that have a value in this body.
    used_constants: Vec<u32>,
    /// In the order that attachments count them, with none for those that we drop.
    instructions: Vec<PackedOption<Value>>,
    with_placeholders: Vec<Value>,
    /// The instructions of the block being read.
    current: Vec<Value>,
    locations: KnownLocations,
    /// The types assumed for placeholders, by number. See [`Body::guess_type`].
    guesses: FxHashMap<u32, Type>,
    /// Those of the instruction being read.
    pub operands: Vec<Value>,
    pub blocks: Vec<Block>,
}

pub struct Body<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub function: Function,
    pub buffers: BodyBuffers,
    /// The tag of an operand bundle of the next call, unless it can be dropped from any call.
    pub bundle: Option<u64>,
    id: GlobalId,
    module_constants: usize,
    /// The index of the block being read.
    block: usize,
    has_placeholder: bool,
    loc: Loc,
}

impl<'a> Reader<'a> {
    pub(super) fn read_body(&mut self, id: GlobalId, block: stream::Block<'a>) -> Result<()> {
        let attachments = self.module[id].metadata;
        self.body_buffers.guesses = FxHashMap::default();
        // A guess may depend on another. The verifier rejects a body whose guesses are still wrong.
        for _ in 0..MAX_READINGS {
            self.module.globals[id].metadata = attachments;
            if self.read_body_once(id, block)? {
                break;
            }
        }
        Ok(())
    }

    /// False if a type was guessed wrongly.
    fn read_body_once(&mut self, id: GlobalId, block: stream::Block<'a>) -> Result<bool> {
        let (module_constants, module_nodes) = (self.constants.len(), self.metadata.nodes.len());
        let mut body = Body {
            function: Function::with_capacity(block.bit_len() / BITS_PER_VALUE),
            buffers: std::mem::take(&mut self.body_buffers),
            reader: self,
            bundle: None,
            id,
            module_constants,
            block: 0,
            has_placeholder: false,
            loc: Loc::NONE,
        };
        body.read(block).map_err(|error| error.inside(&body.reader.module[id].name))?;
        let guessed_right = body.correct_guesses();
        let Body { function, buffers, .. } = body;
        self.body_buffers = buffers;
        self.module.bodies[id] = Some(Box::new(function));
        self.constants.truncate(module_constants);
        self.metadata.truncate(module_nodes);
        Ok(guessed_right)
    }
}

impl<'a> Body<'_, 'a> {
    fn read(&mut self, block: stream::Block<'a>) -> Result<()> {
        self.start()?;
        let (mut cursor, mut record) = (block.enter(&self.reader.block_info), Record::default());
        loop {
            match cursor.next(&mut record)? {
                Entry::Record => match record.code {
                    DECLARE_BLOCKS => self.declare_blocks(record.reader().index()?, block.bit_len())?,
                    LOCATION => {
                        let fields = record.reader().array()?.map(|field| field as u32);
                        self.loc = self.reader.location(fields, &mut self.buffers.locations)?;
                        self.locate_last();
                    }
                    SAME_LOCATION => self.locate_last(),
                    BLOCK_ADDRESS_USERS | FIRST_DEBUG_RECORD..=LAST_DEBUG_RECORD => {}
                    code => {
                        self.read_instruction(code, record.reader()).map_err(|error| self.in_instruction(&error))?
                    }
                },
                Entry::Block(inner) => self.read_inner_block(inner, &mut record)?,
                Entry::End => return self.finish(),
            }
        }
    }

    #[cold]
    fn in_instruction(&self, error: &Error) -> Error {
        Error::new(format!("{} (instruction {})", error.message(), self.buffers.instructions.len() + 1))
    }

    fn start(&mut self) -> Result<()> {
        let BodyBuffers { values, used_constants, instructions, locations, .. } = &mut self.buffers;
        used_constants.drain(..).for_each(|number| values[number as usize] = None.into());
        values.resize(self.module_constants, None.into());
        instructions.clear();
        *locations = KnownLocations::default();
        let module = &self.reader.module;
        let params = module.types.signature(module[self.id].value_type).map_or(&[][..], |signature| signature.1);
        self.reader.spend(params.len() * size_of::<Inst>())?;
        for &ty in params {
            values.push(self.function.add_param(ty).into());
            self.reader.constants.add_param();
        }
        Ok(())
    }

    fn declare_blocks(&mut self, count: usize, bit_len: usize) -> Result<()> {
        // Each needs a terminator, which takes two bits at the least.
        if count > bit_len / 2 || !self.function.blocks.is_empty() {
            return Err(damaged("the count of basic blocks is not valid"));
        }
        self.function.blocks.extend((0..count).map(|_| Vec::new()));
        Ok(())
    }

    fn read_inner_block(&mut self, block: stream::Block<'a>, record: &mut Record<'a>) -> Result<()> {
        match block.id {
            block_id::CONSTANTS if !self.buffers.instructions.is_empty() => {
                return Err(damaged("constants follow an instruction"));
            }
            block_id::CONSTANTS => {
                self.reader.read_constants(block, record)?;
                self.buffers.values.resize(self.reader.constants.len(), None.into());
            }
            block_id::METADATA => self.reader.read_metadata(block, record)?,
            block_id::ATTACHMENTS => {
                let mut cursor = block.enter(&self.reader.block_info);
                while cursor.next_record(record)? {
                    self.attach(&record.fields)?;
                }
            }
            block_id::NAMES if self.reader.module[self.id].is_kernel() => self.read_param_names(block, record)?,
            _ => {}
        }
        Ok(())
    }

    fn read_param_names(&mut self, block: stream::Block<'a>, record: &mut Record<'a>) -> Result<()> {
        let mut names = vec![String::new(); self.function.params.len()];
        let mut cursor = block.enter(&self.reader.block_info);
        while cursor.next_record(record)? {
            if let (VALUE_NAME, [number, name @ ..]) = (record.code, &record.fields[..])
                && let Some(Some(value)) = self.buffers.values.get(*number as usize).map(|value| value.expand())
                && let Ok(index) = self.function.params.binary_search(&value)
            {
                names[index] = text(name);
            }
        }
        self.reader.module.globals[self.id]
            .function_mut()
            .into_iter()
            .for_each(|info| info.param_names = names.clone());
        Ok(())
    }

    /// Pairs of a kind and a node, after an instruction's index unless they are the function's own.
    fn attach(&mut self, fields: &[u64]) -> Result<()> {
        if fields.len().is_multiple_of(2) {
            return self.reader.attach_to_global(self.id, fields);
        }
        let Some(value) = lookup(&self.buffers.instructions, fields[0], "instruction")?.expand() else { return Ok(()) };
        self.reader.attach_to_instruction(&mut self.function[value], &fields[1..])
    }

    fn locate_last(&mut self) {
        if let Some(last) = self.buffers.instructions.last().and_then(|last| last.expand()) {
            // An `invoke` is two values.
            for index in last.index()..self.function.value_count() {
                self.function[Value::new(index)].site.loc = self.loc;
            }
        }
    }

    fn finish(&mut self) -> Result<()> {
        if self.block == 0 || self.block != self.function.blocks.len() || !self.buffers.current.is_empty() {
            return Err(damaged("the last basic block does not end with a terminator"));
        }
        while let Some(user) = self.buffers.with_placeholders.pop() {
            for index in 0..self.function.operands(user).len() {
                if let Some(number) = self.function.operand(user, index).as_u32().checked_sub(PLACEHOLDER) {
                    let value = lookup(&self.buffers.values, number.into(), "value")?.expand();
                    self.function.operands_mut(user)[index] = value.ok_or_else(|| damaged("a value is not defined"))?;
                }
            }
        }
        Ok(())
    }

    /// The number that a relative field stands for. Writers subtract in 32 bits.
    #[inline]
    pub fn number(&self, field: u64) -> u32 {
        (self.buffers.values.len() as u32).wrapping_sub(field as u32)
    }

    /// The value with this number, or `None` if it comes later.
    #[inline(always)]
    fn defined(&mut self, number: u32) -> Result<Option<Value>> {
        match self.buffers.values.get(number as usize).map(|slot| slot.expand()) {
            Some(None) => self.first_use(number).map(Some),
            known => Ok(known.flatten()),
        }
    }

    #[inline(never)]
    fn first_use(&mut self, number: u32) -> Result<Value> {
        let (op, ty) = self.reader.constants.leaf(number.into())?;
        let value = self.function.leaf(op, ty);
        self.buffers.values[number as usize] = value.into();
        if (number as usize) < self.module_constants {
            self.buffers.used_constants.push(number);
        }
        Ok(value)
    }

    #[inline(never)]
    fn placeholder(&mut self, number: u32) -> Result<Value> {
        if number >= PLACEHOLDER - 1 {
            return Err(damaged("an operand counts back past the first value"));
        }
        self.has_placeholder = true;
        Ok(Value::from_u32(PLACEHOLDER + number))
    }

    #[inline(always)]
    pub fn numbered(&mut self, number: u32) -> Result<Value> {
        self.defined(number)?.map_or_else(|| self.placeholder(number), Ok)
    }

    /// An operand whose type the record does not give.
    #[inline(always)]
    pub fn value(&mut self, fields: &mut Fields) -> Result<Value> {
        self.numbered(self.number(fields.next()?))
    }

    /// An operand that is followed by its type if it refers forwards.
    #[inline(always)]
    pub fn typed_value(&mut self, fields: &mut Fields) -> Result<(Value, Type)> {
        let number = self.number(fields.next()?);
        match self.defined(number)? {
            Some(value) => Ok((value, self.function.ty(value))),
            None => Ok((self.placeholder(number)?, self.ty(fields)?)),
        }
    }

    /// The instruction or leaf behind an operand, unless that is a placeholder.
    #[inline]
    pub fn definition(&self, operand: Value) -> Option<&Inst> {
        (operand.as_u32() < PLACEHOLDER).then(|| &self.function[operand])
    }

    /// Before LLVM 13, `atomicrmw` left its operand's type to the typed pointer. Rather than follow pointees through
    /// every instruction, we guess where the operand comes later, and read the body again if the guess was wrong.
    pub fn guess_type(&mut self, operand: Value) -> Type {
        match self.definition(operand) {
            Some(inst) => inst.ty,
            None => *self.buffers.guesses.entry(operand.as_u32() - PLACEHOLDER).or_insert(Type::I32),
        }
    }

    /// Whether they were all right.
    fn correct_guesses(&mut self) -> bool {
        let mut all_right = true;
        for (&number, guess) in &mut self.buffers.guesses {
            if let Some(value) = self.buffers.values[number as usize].expand() {
                all_right &= std::mem::replace(guess, self.function.ty(value)) == *guess;
            }
        }
        all_right
    }

    #[inline]
    pub fn ty(&self, fields: &mut Fields) -> Result<Type> {
        self.reader.types.get(fields.next()?)
    }

    #[inline]
    pub fn target(&self, fields: &mut Fields) -> Result<Block> {
        let index = fields.next()?;
        lookup(self.function.blocks.as_values_slice(), index, "basic block").map(|_| Block::new(index as usize))
    }

    /// Adds a value to the current block without counting it as one of the input's instructions.
    #[inline]
    fn place(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let mut inst = Inst::new(op, ty).with_flags(flags);
        inst.site.origin = Origin::new(self.function.value_count());
        let value = self.function.create(inst, operands);
        self.buffers.current.push(value);
        if std::mem::take(&mut self.has_placeholder) {
            self.buffers.with_placeholders.push(value);
        }
        value
    }

    pub fn add(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Result<()> {
        let value = self.place(op, ty, flags, operands);
        self.buffers.instructions.push(value.into());
        if ty != Type::VOID {
            self.buffers.values.push(value.into());
        }
        if op.is_terminator() { self.end_block() } else { Ok(()) }
    }

    /// As [`Self::add`], with the operands that were gathered in the buffer.
    pub fn add_gathered(&mut self, op: Op, ty: Type, flags: Flags) -> Result<()> {
        let mut operands = std::mem::take(&mut self.buffers.operands);
        let result = self.add(op, ty, flags, &operands);
        operands.clear();
        self.buffers.operands = operands;
        result
    }

    /// Counts an instruction that we do not keep.
    pub fn drop_instruction(&mut self) {
        self.buffers.instructions.push(None.into());
    }

    /// Makes the call that was just added an `invoke`.
    pub fn end_with_invoke(&mut self, targets: [Block; 2]) -> Result<()> {
        self.place(Op::Invoked(targets), Type::VOID, Flags::empty(), &[]);
        self.end_block()
    }

    fn end_block(&mut self) -> Result<()> {
        let block = self.function.blocks.get_mut(Block::new(self.block));
        *block.ok_or_else(|| damaged("an instruction follows the last basic block"))? = self.buffers.current.clone();
        self.buffers.current.clear();
        self.block += 1;
        Ok(())
    }
}
