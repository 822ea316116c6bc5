//! The intrinsics that access images. Their names and signatures follow from the instruction table, so an instruction's
//! rows, for each dimension and kind of result, are made when one of them is first asked for.

use std::sync::OnceLock;

use warpwave_amd_isa::{Arguments, Atomic, Dimension, Image, ImageOperation, Kind, Opcode as O};

use crate::intrinsics::row::{Behaviour, Graphics, Recipe, Row};

/// The names that are not the mnemonic with dots.
const RENAMED: [(O, &[&str]); 6] = [
    (O::image_get_resinfo, &["image_getresinfo"]),
    (O::image_get_lod, &["image_getlod"]),
    (O::image_atomic_fmin, &["image_atomic_fmin", "image_atomic_min_flt"]),
    (O::image_atomic_fmax, &["image_atomic_fmax", "image_atomic_max_flt"]),
    (O::image_atomic_fcmpswap, &[]),
    (O::image_gather4h, &[]),
];

const FIRST: usize = O::image_load.index();

/// For each instruction, the names and signatures, and the rows that refer to them.
static TEXTS: [OnceLock<Vec<Form>>; O::COUNT - FIRST] = [const { OnceLock::new() }; O::COUNT - FIRST];
static ROWS: [OnceLock<Vec<Row>>; O::COUNT - FIRST] = [const { OnceLock::new() }; O::COUNT - FIRST];

struct Form {
    name: String,
    signature: String,
    dimension: u8,
    is_discarded: bool,
}

pub(super) fn all() -> impl Iterator<Item = &'static Row> {
    O::all().skip(FIRST).flat_map(rows)
}

/// `name` is what follows `llvm.amdgcn.`.
pub(super) fn named(name: &str) -> Vec<&'static Row> {
    if !name.starts_with("image.") {
        return Vec::new();
    }
    let mnemonic = name.replace('.', "_");
    let is_meant = |stem: &&str| mnemonic.strip_prefix(stem).is_some_and(starts_with_dimension);
    let may_be_meant = |&opcode: &O| is_meant(&opcode.row().name) || RENAMED.iter().any(|entry| entry.0 == opcode);
    let opcodes = O::all().skip(FIRST).filter(may_be_meant).filter(|&opcode| stems(opcode).iter().any(is_meant));
    opcodes.flat_map(rows).filter(|row| row.name == name).collect()
}

fn starts_with_dimension(text: &str) -> bool {
    matches!(text.as_bytes(), [b'_', b'1'..=b'3', ..]) || text.starts_with("_cube")
}

fn stems(opcode: O) -> &'static [&'static str] {
    let row = opcode.row();
    match (RENAMED.iter().find(|entry| entry.0 == opcode), row.image()) {
        (Some(entry), _) => entry.1,
        (_, Some(image)) if image.is_ray() || image.arguments.contains(Arguments::G16) => &[],
        _ if row.name.contains("_pck") => &[],
        _ => std::slice::from_ref(&row.name),
    }
}

fn rows(opcode: O) -> &'static [Row] {
    let (index, Some(image)) = (opcode.index() - FIRST, opcode.row().image()) else { return &[] };
    let row = |form: &'static Form| Row {
        name: &form.name,
        signature: &form.signature,
        behaviour: behaviour(opcode, image, form.is_discarded),
        recipe: Recipe::Graphics(Graphics::Image { dimension: form.dimension }, opcode),
    };
    ROWS[index].get_or_init(|| TEXTS[index].get_or_init(|| forms(opcode, image)).iter().map(row).collect())
}

fn behaviour(opcode: O, image: Image, is_discarded: bool) -> Behaviour {
    let has_level = image.arguments.contains(Arguments::GRADIENTS) || opcode.row().name.contains("_l");
    let mut behaviour = match (opcode.row().kind, image.operation) {
        (Kind::Store(_), _) => Behaviour::STORE,
        (Kind::Atomic(..), _) => Behaviour::UPDATE,
        (_, ImageOperation::Size) => Behaviour::BY_LANE,
        (_, ImageOperation::Level) => Behaviour::PARAMETER,
        (_, ImageOperation::Sample | ImageOperation::Gather) if !has_level => Behaviour::QUAD_LOAD,
        _ => Behaviour::LOAD,
    };
    if is_discarded {
        behaviour.effects = Behaviour::UPDATE.effects;
    }
    behaviour
}

fn forms(opcode: O, image: Image) -> Vec<Form> {
    let heads: &[(&str, &str)] = match (opcode.row().kind, image.operation) {
        (Kind::Store(_), _) => &[("", "X:data i32#dmask")],
        (Kind::Atomic(Atomic::CompareSwap, _), _) => &[("", "I = I:data I:data")],
        (Kind::Atomic(atomic, ty), _) if atomic == Atomic::Swap || ty.is_float() => &[("", "D = D:data")],
        (Kind::Atomic(..), _) => &[("", "I = I:data")],
        (_, ImageOperation::Sample) => &[("", "X = i32#dmask"), ("", "X i32 = i32#dmask"), (".nortn", "i32#dmask")],
        _ => &[("", "X = i32#dmask"), ("", "X i32 = i32#dmask")],
    };
    let (mut forms, stems) = (Vec::new(), Vec::from_iter(stems(opcode).iter().map(|stem| stem.replace('_', "."))));
    for (dimension, shape) in (0..).zip(Dimension::ALL).filter(|(_, shape)| has_dimension(opcode, image, shape)) {
        let (suffix, tail) = (shape.name.replace('_', "").to_lowercase(), after_dmask(image, &shape));
        // The name has the array before the samples.
        let suffix = suffix.replace("msaaarray", "arraymsaa");
        for (stem, &(ending, head)) in stems.iter().flat_map(|stem| heads.iter().map(move |head| (stem, head))) {
            let name = [stem, ".", &suffix, ending].concat();
            forms.push(Form { name, signature: [head, &tail].concat(), dimension, is_discarded: !ending.is_empty() });
        }
    }
    forms
}

fn has_dimension(opcode: O, image: Image, dimension: &Dimension) -> bool {
    let has_samples = dimension.name.contains("MSAA");
    match image.operation {
        _ if matches!(opcode, O::image_msaa_load | O::image_msaa_load_x) => has_samples,
        ImageOperation::Gather => dimension.axes == 2 && !has_samples,
        _ => !has_samples || !image.is_sampled() && !image.arguments.contains(Arguments::LEVEL),
    }
}

fn after_dmask(image: Image, dimension: &Dimension) -> String {
    let has_sampler = image.is_sampled() && image.operation != ImageOperation::Fragments;
    let count = |argument| u8::from(image.arguments.contains(argument));
    let coordinates = if image.operation == ImageOperation::Size { 1 } else { dimension.coordinates };
    let words = [
        (" i32", count(Arguments::OFFSET)),
        (" C", count(Arguments::BIAS)),
        (" f32", count(Arguments::COMPARE)),
        (" G:gradient", 2 * dimension.axes * count(Arguments::GRADIENTS)),
        (if has_sampler { " C:coordinate" } else { " K:coordinate" }, coordinates + count(Arguments::LEVEL)),
        (" v8i32:resource", 1),
        (" v4i32:sampler i1#unorm", has_sampler.into()),
        (" i32#texfail i32#policy", 1),
    ];
    let mut text = String::with_capacity(256);
    text.extend(words.into_iter().flat_map(|(word, times)| std::iter::repeat_n(word, times.into())));
    text
}
