//! What the runtime does before a launch: checks its limits, lays out LDS, and writes the arguments and the packet.

use warpwave_amd_isa::{Features, Isa};
use warpwave_code_object::{Argument, Descriptor, Field, KernelMetadata};
use warpwave_sim::{Cause, Grid, Junk, Memory, Parameter, fault};

use crate::hardware::{Hardware, MAX_BLOCK_THREADS};
use crate::memory::scratch;
use crate::program::Entry;
use crate::wave::{PRIVATE_APERTURE, SHARED_APERTURE};

/// The bytes of stack that each lane gets beyond the descriptor's, if that could not count them all.
const DYNAMIC_STACK: u64 = 64 << 10;
const MAX_KERNARG_BYTES: u64 = 1 << 20;
/// The runtime hands out whole lines of arguments, and compilers load past the last one.
const KERNARG_LINE: u64 = 64;
const MAX_USER_SGPRS: u64 = 16;
/// The kind of OpenCL's `local` pointers. The caller gives a size, and the kernel gets an address.
const LDS_POINTER: &str = "dynamic_shared_pointer";

/// What all the waves of a launch start with.
#[derive(Default)]
pub struct Dispatch {
    pub user_sgprs: Vec<u32>,
    pub lds_bytes: u32,
    /// For each lane.
    pub stack_bytes: u32,
}

fn explicit(metadata: &KernelMetadata) -> impl Iterator<Item = &Argument> {
    metadata.arguments.iter().filter(|argument| argument.hidden().is_none())
}

pub fn parameters(metadata: &KernelMetadata) -> Vec<Parameter> {
    let parameter = |Argument { name, size, kind, .. }: &Argument| {
        let kind = if kind == LDS_POINTER { "the size of an array in LDS".to_owned() } else { kind.replace('_', " ") };
        Parameter { size: *size, description: name.as_ref().map_or(kind.clone(), |name| format!("{name}, {kind}")) }
    };
    explicit(metadata).map(parameter).collect()
}

impl Dispatch {
    pub fn new(isa: Isa, entry: &Entry, grid: &Grid, values: &[Vec<u8>], memory: &mut Memory) -> Result<Self, Cause> {
        let Entry { metadata, descriptor, .. } = entry;
        check_grid(isa, entry, grid)?;
        let mut values = values.to_vec();
        let lds_bytes = lay_out_lds(isa, entry, grid, &mut values)?;
        let stack_bytes = stack_bytes(isa, entry)?;

        let queue = place(memory, "the queue", &queue())?;
        let mut kernargs = blank_kernargs(entry)?;
        for (argument, value) in explicit(metadata).zip(&values) {
            put(&mut kernargs, argument.offset, value);
        }
        for argument in &metadata.arguments {
            if let Some(kind) = argument.hidden() {
                let value = hidden_value(kind, grid, queue).to_le_bytes();
                put(&mut kernargs, argument.offset, &value[..value.len().min(argument.size as usize)]);
            }
        }
        let kernarg_address = place(memory, "the kernel's arguments", &kernargs)?;
        let mut dispatch = Self { user_sgprs: Vec::new(), lds_bytes, stack_bytes };
        let packet = place(memory, "the dispatch packet", &dispatch.packet(entry, grid, kernarg_address))?;

        for (field, count) in Field::USER_SGPRS.into_iter().filter(|&(field, _)| descriptor.has(field)) {
            let has_buffer = !isa.has(Features::ARCHITECTED_SCRATCH);
            let value = match field {
                Field::PrivateSegmentBuffer if has_buffer => {
                    dispatch.user_sgprs.extend(scratch::descriptor(isa));
                    continue;
                }
                Field::FlatScratchInit if has_buffer => scratch::BASE,
                Field::DispatchPointer => packet,
                Field::QueuePointer => queue,
                Field::KernargPointer => kernarg_address,
                Field::DispatchId => 0,
                Field::PrivateSegmentSizeSgpr => stack_bytes.into(),
                _ => fault!("the descriptor asks for {}, which {} lacks", field.name(), isa.processor.name),
            };
            dispatch.user_sgprs.extend(&[value as u32, (value >> 32) as u32][..count as usize]);
        }
        dispatch.preload(descriptor, &kernargs)?;
        Ok(dispatch)
    }

    fn preload(&mut self, descriptor: &Descriptor, kernargs: &[u8]) -> Result<(), Cause> {
        let [first, count] = [Field::PreloadOffset, Field::PreloadLength].map(|field| descriptor.get(field) as usize);
        let Some(dwords) = kernargs.as_chunks().0.get(first..first + count) else {
            fault!("the descriptor preloads more arguments than the kernel has");
        };
        self.user_sgprs.extend(dwords.iter().copied().map(u32::from_le_bytes));
        let (wanted, room) = (self.user_sgprs.len(), descriptor.get(Field::UserSgprCount).min(MAX_USER_SGPRS));
        if wanted as u64 > room {
            fault!("the descriptor asks for {wanted} user SGPRs, and has room for {room}");
        }
        Ok(())
    }

    /// An `hsa_kernel_dispatch_packet_t`.
    fn packet(&self, entry: &Entry, grid: &Grid, kernargs: u64) -> [u8; 64] {
        const KERNEL_DISPATCH: u8 = 2;
        let mut packet = [0; 64];
        put(&mut packet, 0, &[KERNEL_DISPATCH, 0, dimensions(grid)]);
        for (axis, (threads, blocks)) in (0..).zip(grid.threads.into_iter().zip(grid.blocks)) {
            put(&mut packet, 4 + 2 * axis, &(threads as u16).to_le_bytes());
            put(&mut packet, 12 + 4 * axis, &(threads * blocks).to_le_bytes());
        }
        put(&mut packet, 24, &self.stack_bytes.to_le_bytes());
        put(&mut packet, 28, &self.lds_bytes.to_le_bytes());
        put(&mut packet, 32, &entry.descriptor_address.to_le_bytes());
        put(&mut packet, 40, &kernargs.to_le_bytes());
        packet
    }
}

fn check_grid(isa: Isa, Entry { metadata, descriptor, .. }: &Entry, grid: &Grid) -> Result<(), Cause> {
    let (name, threads) = (&metadata.name, grid.threads_per_block());
    let most = metadata.max_workgroup_size.unwrap_or(u32::MAX).min(MAX_BLOCK_THREADS);
    if threads > most {
        fault!("a block of kernel {name} has at most {most} threads, not {threads}");
    }
    if let Some(required) = metadata.required_workgroup_size.filter(|&required| required != grid.threads) {
        fault!("kernel {name} requires blocks of {required:?} threads, not {:?}", grid.threads);
    }
    let resident = Hardware::of(isa).resident_waves(descriptor) * isa.wave.lanes();
    if threads > resident {
        fault!("kernel {name} has so many vector registers that a block has at most {resident} threads, not {threads}");
    }
    if grid.threads.iter().zip(grid.blocks).any(|(threads, blocks)| threads.checked_mul(blocks).is_none()) {
        fault!("a grid has at most {} threads in each dimension", u32::MAX);
    }
    Ok(())
}

/// Static LDS comes first, then dynamic, then the arrays among the arguments, whose sizes become addresses.
fn lay_out_lds(isa: Isa, entry: &Entry, grid: &Grid, values: &mut [Vec<u8>]) -> Result<u32, Cause> {
    let mut end = entry.descriptor.get(Field::GroupSegmentSize) + u64::from(grid.shared);
    for (argument, value) in explicit(&entry.metadata).zip(values) {
        if let (LDS_POINTER, Some(bytes)) = (argument.kind.as_str(), value.first_chunk_mut()) {
            let start = end.next_multiple_of(argument.pointee_align.unwrap_or(1).max(1).into());
            end = start + u64::from(u32::from_le_bytes(*bytes));
            *bytes = (start as u32).to_le_bytes();
        }
    }
    let most = Hardware::of(isa).lds_bytes;
    if end > most.into() {
        fault!("kernel {} needs {end} bytes of LDS, and {} has {most}", entry.metadata.name, isa.processor.name);
    }
    Ok(end as u32)
}

fn stack_bytes(isa: Isa, Entry { metadata, descriptor, .. }: &Entry) -> Result<u32, Cause> {
    let most = u64::from(Hardware::of(isa).wave_scratch_bytes / isa.wave.lanes());
    let fixed = descriptor.get(Field::PrivateSegmentSize).next_multiple_of(4);
    if fixed > most {
        fault!("kernel {} needs {fixed} bytes of stack, and a lane has at most {most}", metadata.name);
    }
    let wanted = fixed + if descriptor.has(Field::DynamicStack) { DYNAMIC_STACK } else { 0 };
    Ok(if descriptor.has(Field::PrivateSegment) { wanted.min(most) as u32 } else { 0 })
}

/// Junk, with room for every argument.
fn blank_kernargs(Entry { metadata, .. }: &Entry) -> Result<Vec<u8>, Cause> {
    let size = u64::from(metadata.kernarg_size);
    let outside = |argument: &Argument| u64::from(argument.offset) + u64::from(argument.size) > size;
    if size > MAX_KERNARG_BYTES || metadata.arguments.iter().any(outside) {
        fault!("the metadata of kernel {} has a wrong size for its arguments, {size} bytes", metadata.name);
    }
    let mut bytes = vec![0; size.next_multiple_of(KERNARG_LINE) as usize];
    Junk::new(size).fill(&mut bytes);
    Ok(bytes)
}

/// Offsets and remainders are zero, and so are the pointers to the host's services, which are not simulated.
fn hidden_value(kind: &str, grid: &Grid, queue: u64) -> u64 {
    match kind {
        "block_count_x" => grid.blocks[0].into(),
        "block_count_y" => grid.blocks[1].into(),
        "block_count_z" => grid.blocks[2].into(),
        "group_size_x" => grid.threads[0].into(),
        "group_size_y" => grid.threads[1].into(),
        "group_size_z" => grid.threads[2].into(),
        "grid_dims" => dimensions(grid).into(),
        "dynamic_lds_size" => grid.shared.into(),
        "shared_base" => SHARED_APERTURE >> 32,
        "private_base" => PRIVATE_APERTURE >> 32,
        "queue_ptr" => queue,
        _ => 0,
    }
}

fn dimensions(grid: &Grid) -> u8 {
    (0..3).rfind(|&axis| grid.blocks[axis] > 1 || grid.threads[axis] > 1).unwrap_or(0) as u8 + 1
}

/// An `amd_queue_t`, of which kernels read the apertures.
fn queue() -> [u8; 256] {
    let mut queue = [0; 256];
    put(&mut queue, 0x40, &SHARED_APERTURE.to_le_bytes()[4..]);
    put(&mut queue, 0x44, &PRIVATE_APERTURE.to_le_bytes()[4..]);
    queue
}

fn put(bytes: &mut [u8], offset: u32, value: &[u8]) {
    bytes[offset as usize..][..value.len()].copy_from_slice(value);
}

fn place(memory: &mut Memory, name: &str, bytes: &[u8]) -> Result<u64, Cause> {
    let address = memory.allocate(name.to_owned(), bytes.len() as u64, 256, false)?;
    memory.initialize(address, bytes).map(|()| address)
}
