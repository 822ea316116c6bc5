//! Moves what `nvvm.annotations` says of functions into their calling conventions and attributes.
//!
//! An entry is a symbol followed by pairs of a key and a value. Pairs with other keys, such as `texture`, stay.

use warpwave_ir::{
    Align, Attribute, AttributeKind, AttributeList, AttributeSet, CallConv, ConstantKind, Error, GlobalId, Metadata,
    MetadataId, Module, Op, Result,
};

const ANNOTATIONS: &str = "nvvm.annotations";

/// The key, the attribute, and whether the key ends in the letter of a dimension.
const LAUNCH_LIMITS: [(&str, &str, bool); 7] = [
    ("maxntid", "nvvm.maxntid", true),
    ("reqntid", "nvvm.reqntid", true),
    ("cluster_dim_", "nvvm.cluster_dim", true),
    ("minctasm", "nvvm.minctasm", false),
    ("maxnreg", "nvvm.maxnreg", false),
    ("maxclusterrank", "nvvm.maxclusterrank", false),
    ("cluster_max_blocks", "nvvm.maxclusterrank", false),
];

pub(super) fn move_to_attributes(module: &mut Module) -> Result<()> {
    let Some(index) = module.metadata.named.iter().position(|(name, _)| name == ANNOTATIONS) else { return Ok(()) };
    let mut kept = Vec::new();
    for entry in std::mem::take(&mut module.metadata.named[index].1) {
        let items = module.metadata.items(entry).to_vec();
        // An optimiser that deletes a symbol leaves `null` in its place.
        let [Some(subject), pairs @ ..] = &items[..] else { continue };
        let Some(function) = annotated_function(module, *subject) else {
            kept.push(entry);
            continue;
        };
        let others = annotate(module, function, pairs)?;
        if !others.is_empty() {
            let items = [&[Some(*subject)], &others[..]].concat();
            kept.push(module.metadata.nodes.push(Metadata::Tuple { items, distinct: false }));
        }
    }
    if kept.is_empty() {
        module.metadata.named.remove(index);
    } else {
        module.metadata.named[index].1 = kept;
    }
    Ok(())
}

fn annotated_function(module: &Module, subject: MetadataId) -> Option<GlobalId> {
    let Metadata::Constant(mut constant) = module.metadata.nodes[subject] else { return None };
    loop {
        match &module[constant].kind {
            ConstantKind::Global(id) => return module[*id].function().map(|_| *id),
            ConstantKind::Expr { op: Op::Bitcast, operands, .. } => constant = *operands.first()?,
            _ => return None,
        }
    }
}

/// Gives back the pairs that it does not know.
fn annotate(module: &mut Module, id: GlobalId, pairs: &[Option<MetadataId>]) -> Result<Vec<Option<MetadataId>>> {
    let mut function = Annotated {
        attributes: module.function_attributes(id).clone(),
        param_count: module.types.signature(module[id].value_type).map_or(0, |(_, params, _)| params.len()),
        is_kernel: false,
    };
    let mut others = Vec::new();
    for pair in pairs.chunks(2) {
        let key = pair[0].and_then(|key| module.metadata.string(key)).unwrap_or_default();
        let applied = pair.get(1).copied().flatten().and_then(|value| function.apply(module, key, value));
        let invalid = || Error::new(format!("the `{key}` annotation has an invalid value"));
        if !applied.ok_or_else(|| invalid().at_origin(module[id].origin).inside(&module[id].name))? {
            others.extend_from_slice(pair);
        }
    }
    let attributes = module.intern_attributes(function.attributes);
    if let Some(info) = module.globals[id].function_mut() {
        info.attributes = attributes;
        info.conv = if function.is_kernel { CallConv::PTX_KERNEL } else { info.conv };
    }
    Ok(others)
}

struct Annotated {
    attributes: AttributeList,
    param_count: usize,
    is_kernel: bool,
}

impl Annotated {
    /// Whether the key is known, or `None` if the value does not suit it.
    fn apply(&mut self, module: &Module, key: &str, value: MetadataId) -> Option<bool> {
        let number = module.metadata_number(value);
        match key {
            "kernel" => self.is_kernel |= number? != 0,
            "align" => {
                let (place, align) = (number? >> 16, Align::from_bytes(number? & 0xFFFF)?);
                self.attributes_at(place)?.set(Attribute::Number(AttributeKind::AlignStack, align.bytes()));
            }
            "grid_constant" => {
                for &place in module.metadata.items(value) {
                    let place = module.metadata_number(place?).filter(|&place| place > 0)?;
                    self.attributes_at(place)?.set(Attribute::Text("nvvm.grid_constant".to_owned(), String::new()));
                }
            }
            _ => {
                let Some((attribute, dimension)) = launch_limit(key) else { return Some(false) };
                self.set_limit(attribute, dimension, number?);
            }
        }
        Some(true)
    }

    /// Place 0 is the result, and the parameters follow.
    fn attributes_at(&mut self, place: u64) -> Option<&mut AttributeSet> {
        let Some(index) = usize::try_from(place).ok()?.checked_sub(1) else { return Some(&mut self.attributes.result) };
        (index < self.param_count).then(|| self.attributes.param_mut(index))
    }

    /// A dimension that is not given, before one that is, is 1.
    fn set_limit(&mut self, attribute: &str, dimension: usize, limit: u64) {
        let (known, limit) = (self.attributes.function.text(attribute), limit.to_string());
        let mut limits: Vec<&str> = known.map_or(Vec::new(), |known| known.split(',').collect());
        limits.resize(limits.len().max(dimension + 1), "1");
        limits[dimension] = &limit;
        let value = limits.join(",");
        self.attributes.function.set(Attribute::Text(attribute.to_owned(), value));
    }
}

fn launch_limit(key: &str) -> Option<(&'static str, usize)> {
    LAUNCH_LIMITS.iter().find_map(|&(stem, attribute, has_dimensions)| {
        let (ending, endings): (_, &[&str]) =
            (key.strip_prefix(stem)?, if has_dimensions { &["x", "y", "z"] } else { &[""] });
        Some((attribute, endings.iter().position(|&known| known == ending)?))
    })
}
