//! Reads a small code object that is laid out by hand, whole and damaged.

use warpwave_code_object::{CodeObject, Descriptor, Field, Place, RelocationKind, SymbolKind, Value};

const NAMES: &[u8] = b"\0k.kd\0puts\0.rodata\0";
const RODATA: u64 = 0x200;

/// Little-endian numbers, each with its size.
fn pack(fields: &[(u64, usize)]) -> Vec<u8> {
    fields.iter().flat_map(|&(value, size)| value.to_le_bytes().into_iter().take(size)).collect()
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

fn note(document: &[u8]) -> Vec<u8> {
    let mut note = [&pack(&[(7, 4), (document.len() as u64, 4), (32, 4)]), &b"AMDGPU\0\0"[..], document].concat();
    note.resize(note.len().next_multiple_of(4), 0);
    note
}

fn kernel_note(name: &str) -> Vec<u8> {
    let argument = map([(".offset", 8.into()), (".size", 2.into()), (".value_kind", "hidden_grid_dims".into())]);
    let kernel = map([
        (".name", name.into()),
        (".symbol", "k.kd".into()),
        (".kernarg_segment_size", 16.into()),
        (".reqd_workgroup_size", Value::Array(vec![64.into(), 2.into(), 1.into()])),
        (".args", Value::Array(vec![argument])),
    ]);
    let mut document = Vec::new();
    rmpv::encode::write_value(&mut document, &map([("amdhsa.kernels", Value::Array(vec![kernel]))])).unwrap();
    note(&document)
}

fn file(notes: Vec<u8>) -> Vec<u8> {
    let mut descriptor = Descriptor::default();
    descriptor.set(Field::GroupSegmentSize, 4096);
    let symbol = |name, info, section, value| pack(&[(name, 4), (info, 2), (section, 2), (value, 8), (64, 8)]);
    // The name, type, address, link and contents of each section after the first.
    let sections = [
        (11, 1, RODATA, 0, descriptor.to_bytes().to_vec()),
        (0, 3, 0, 0, NAMES.to_vec()),
        (0, 2, 0, 2, [vec![0; 24], symbol(1, 0x11, 1, RODATA), symbol(6, 0x20, 0, 0)].concat()),
        (0, 4, 0, 3, pack(&[(0x300, 8), (3, 4), (2, 4), (-8i64 as u64, 8)])),
        (0, 7, 0, 0, notes),
    ];
    let (mut contents, mut headers) = (Vec::new(), vec![0; 64]);
    for (name, kind, address, link, bytes) in sections {
        let (offset, size) = (RODATA + contents.len() as u64, bytes.len() as u64);
        headers.extend(pack(&[(name, 4), (kind, 4), (0, 8), (address, 8), (offset, 8), (size, 8)]));
        headers.extend(pack(&[(link, 4), (0, 4), (4, 8), (0, 8)]));
        contents.extend(bytes);
        contents.resize(contents.len().next_multiple_of(8), 0);
    }
    let mut file = b"\x7fELF\x02\x01\x01\x40\x04\0\0\0\0\0\0\0".to_vec();
    file.extend(pack(&[(3, 2), (224, 2), (1, 4), (0, 8), (64, 8), (120, 8), (0x54c, 4)]));
    file.extend(pack(&[(64, 2), (56, 2), (1, 2), (64, 2), (6, 2), (2, 2)]));
    file.extend(pack(&[(1, 4), (6, 4), (RODATA, 8), (RODATA, 8), (RODATA, 8), (64, 8), (0x180, 8), (16, 8)]));
    file.extend(headers);
    file.resize(RODATA as usize, 0);
    [file, contents].concat()
}

#[test]
fn every_part_is_read() {
    let file = file([kernel_note("k"), kernel_note("from another input")].concat());
    let object = CodeObject::parse(&file).unwrap();
    assert_eq!((object.linked, object.machine(), object.version), (true, 0x4c, 6));
    let segment = object.segments[0];
    assert_eq!((segment.size, segment.data.len(), segment.writable, segment.executable), (0x180, 64, true, false));
    assert_eq!(object.sections[1].name, ".rodata");

    let (symbol, descriptor) = object.descriptors().next().unwrap();
    assert_eq!((symbol.name, symbol.kind, symbol.place), ("k.kd", SymbolKind::Object, Place::Section(1)));
    assert_eq!(descriptor.get(Field::GroupSegmentSize), 4096);

    let (relocation, target) = (object.relocations[0], object.relocations[0].symbol.unwrap());
    assert_eq!((relocation.section, relocation.kind, relocation.addend), (None, RelocationKind::Abs64, -8));
    assert_eq!((target.name, target.place, target.weak), ("puts", Place::Undefined, true));

    let [first, second] = &object.metadata.kernels[..] else { panic!("there are two notes") };
    assert_eq!((first.kernarg_size, first.required_workgroup_size), (16, Some([64, 2, 1])));
    assert_eq!((first.arguments[0].hidden(), second.name.as_str()), (Some("grid_dims"), "from another input"));
}

#[test]
fn metadata_that_is_huge_or_deep_is_an_error() {
    for document in [&b"\xdd\xff\xff\xff\xff"[..], b"\xdb\xff\xff\xff\xff", &[0x91; 100_000]] {
        assert!(CodeObject::parse(&file(note(document))).unwrap_err().to_string().contains("not MessagePack"));
    }
}

#[test]
fn damage_never_causes_a_panic() {
    let (whole, mut random) = (file(kernel_note("k")), fastrand::Rng::with_seed(1));
    for length in 0..whole.len() - 8 {
        assert!(CodeObject::parse(&whole[..length]).is_err());
    }
    for _ in 0..20_000 {
        let mut file = whole.clone();
        let start = random.usize(..file.len() - 8);
        file[start..][..random.usize(1..=8)].fill([0, 0xff, random.u8(..)][random.usize(..3)]);
        if let Ok(object) = CodeObject::parse(&file) {
            assert!(object.descriptors().count() <= object.symbols.len());
        }
    }
}
