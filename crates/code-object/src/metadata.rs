//! The MessagePack note that tells the runtime about each kernel's arguments and limits.

use rmpv::Value;

use crate::Error;

/// Real metadata nests 5 deep, which the decoder counts as about twice that.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Metadata {
    pub kernels: Vec<KernelMetadata>,
    /// The notes in full. A linker leaves one for each of its inputs.
    pub documents: Vec<Value>,
    /// The number and the value of each register, in PAL's oldest form.
    pub pal_pairs: Vec<[u32; 2]>,
}

#[derive(Clone, Debug, Default)]
pub struct KernelMetadata {
    pub name: String,
    /// The descriptor's symbol.
    pub symbol: String,
    pub arguments: Vec<Argument>,
    pub kernarg_size: u32,
    pub max_workgroup_size: Option<u32>,
    pub required_workgroup_size: Option<[u32; 3]>,
}

#[derive(Clone, Debug, Default)]
pub struct Argument {
    pub name: Option<String>,
    pub offset: u32,
    pub size: u32,
    /// `by_value`, `global_buffer`, `hidden_block_count_x` and so on.
    pub kind: String,
    /// What a `dynamic_shared_pointer` must be aligned to.
    pub pointee_align: Option<u32>,
}

impl Argument {
    /// What follows `hidden_` in the kind of an argument that the runtime supplies.
    pub fn hidden(&self) -> Option<&str> {
        self.kind.strip_prefix("hidden_")
    }
}

pub fn read_document(mut bytes: &[u8]) -> Result<Value, rmpv::decode::Error> {
    rmpv::decode::read_value_with_max_depth(&mut bytes, MAX_DEPTH)
}

impl Metadata {
    pub(crate) fn add_note(&mut self, note: &[u8]) -> Result<(), Error> {
        let document = read_document(note)
            .map_err(|error| Error::damaged(format_args!("its metadata is not MessagePack ({error})")))?;
        for map in list(&document, "amdhsa.kernels") {
            self.kernels.push(kernel(map)?);
        }
        self.documents.push(document);
        Ok(())
    }
}

fn kernel(map: &Value) -> Result<KernelMetadata, Error> {
    let required_size: Option<Vec<u32>> = list(map, ".reqd_workgroup_size").map(number).collect();
    Ok(KernelMetadata {
        name: required(map, ".name", text)?,
        symbol: required(map, ".symbol", text)?,
        arguments: list(map, ".args").map(argument).collect::<Result<_, _>>()?,
        kernarg_size: required(map, ".kernarg_segment_size", number)?,
        max_workgroup_size: number(&map[".max_flat_workgroup_size"]),
        required_workgroup_size: required_size.and_then(|sizes| sizes.try_into().ok()),
    })
}

fn argument(map: &Value) -> Result<Argument, Error> {
    Ok(Argument {
        name: text(&map[".name"]),
        offset: required(map, ".offset", number)?,
        size: required(map, ".size", number)?,
        kind: required(map, ".value_kind", text)?,
        pointee_align: number(&map[".pointee_align"]),
    })
}

fn required<T>(map: &Value, key: &str, convert: fn(&Value) -> Option<T>) -> Result<T, Error> {
    convert(&map[key]).ok_or_else(|| Error::damaged(format_args!("a kernel's metadata has no valid {key}")))
}

fn list<'a>(map: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    map[key].as_array().into_iter().flatten()
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}
