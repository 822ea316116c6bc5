//! Multiplies matrices of small integers, for which every element type is exact.

use warpwave_float::{BF16, E4M3, F16, F32, F64, Rounding};
use warpwave_sim::Failure;

use crate::run;

const TILE_BYTES: usize = 16384;

fn a(row: usize, k: usize) -> f64 {
    ((row * row + 3 * k + row * k) % 7) as f64 - 3.0
}

fn b(column: usize, k: usize) -> f64 {
    ((5 * column + k * k + column / 3 * k) % 11) as f64 - 5.0
}

fn product(row: usize, column: usize, depth: usize) -> f64 {
    (0..depth).map(|k| a(row, k) * b(column, k)).sum()
}

fn encode(ty: &str, value: f64) -> Vec<u8> {
    let format = match ty {
        "s8" => return vec![value as i8 as u8],
        "s32" => return (value as i32).to_le_bytes().to_vec(),
        "e4m3" => E4M3,
        "f16" => F16,
        "bf16" => BF16,
        "f64" => F64,
        _ => F32,
    };
    format.round(value, Rounding::Nearest).to_le_bytes()[..format.bits() as usize / 8].to_vec()
}

/// What a thread holds of a matrix of sums that is `width` wide.
fn sums(ty: &str, thread: usize, width: usize, value: impl Fn(usize, usize) -> f64) -> Vec<u8> {
    let (row, column) = (thread / 32 * 16 + thread % 32 / 4, thread % 4 * 2);
    let places = (0..width).step_by(8).flat_map(|left| [(0, left), (0, left + 1), (8, left), (8, left + 1)]);
    places.flat_map(|(down, right)| encode(ty, value(row + down, column + right))).collect()
}

fn list(name: &str, count: usize) -> String {
    format!("{{{}}}", (0..count).map(|index| format!("%{name}{index}")).collect::<Vec<_>>().join(", "))
}

/// Runs `body` with `tile` in shared memory at `%base`, and gives each thread's first `count` registers `%d`.
fn run_on_tile(tile: &[u8], threads: usize, body: &str, count: usize) -> Result<Vec<Vec<u8>>, Failure> {
    let stores: String = (0..count).map(|index| format!("st.b32 [%at+{}], %d{index};", 4 * index)).collect();
    let body = format!(
        ".shared .align 1024 .b8 tile[{TILE_BYTES}];
        .reg .b32 %thread, %base, %r<3>, %a<4>, %b<2>, %d<64>; .reg .b64 %at, %word, %left, %right; .reg .pred %more;
        mov.u32 %thread, %tid.x; mov.u32 %base, tile; mul.lo.u32 %r0, %thread, 8;
        copy: mad.wide.u32 %at, %r0, 1, %data; ld.b64 %word, [%at];
        add.u32 %r1, %base, %r0; st.shared.b64 [%r1], %word;
        add.u32 %r0, %r0, {}; setp.lt.u32 %more, %r0, {}; @%more bra copy;
        bar.sync 0; {body} mad.wide.u32 %at, %thread, {}, %data; {stores}",
        8 * threads,
        tile.len(),
        4 * count,
    );
    let mut data = tile.to_vec();
    data.resize(TILE_BYTES, 0);
    Ok(run(&body, threads as u32, data)?.chunks(4 * count).take(threads).map(<[u8]>::to_vec).collect())
}

/// Rows of 32 bytes.
fn rows(ty: &str, count: usize, value: fn(usize, usize) -> f64) -> Vec<u8> {
    let depth = 32 / encode(ty, 0.0).len();
    (0..count * depth).flat_map(|index| encode(ty, value(index / depth, index % depth))).collect()
}

/// Loads a warp's 16 rows of A from the start of the tile.
const LOAD_A: &str = "bfe.u32 %r0, %thread, 4, 1; bfe.u32 %r1, %thread, 5, 2; bfi.b32 %r1, %r1, %thread, 4, 28;
    mad.lo.u32 %r1, %r1, 32, %base; mad.lo.u32 %r1, %r0, 16, %r1;
    ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%a0, %a1, %a2, %a3}, [%r1];";

#[test]
fn mma_multiplies_what_ldmatrix_loads() {
    let shapes = [("f32", "f16", 16), ("f16", "f16", 16), ("f32", "bf16", 16), ("f32", "tf32", 8)];
    for (sum, ty, depth) in shapes.into_iter().chain([("s32", "s8", 32), ("f32", "e4m3", 32)]) {
        let count = encode(sum, 0.0).len();
        let (d, zeros) = (list("d", count), vec!["0"; count].join(", "));
        let mma =
            format!("mma.sync.aligned.m16n8k{depth}.row.col.{sum}.{ty}.{ty}.{sum} {d}, {}, {{%b0, %b1}}", list("a", 4));
        let body = format!(
            "{LOAD_A} bfe.u32 %r0, %thread, 3, 1; and.b32 %r1, %thread, 7;
            mad.lo.u32 %r1, %r1, 32, %base; mad.lo.u32 %r1, %r0, 16, %r1;
            ldmatrix.sync.aligned.m8n8.x2.shared.b16 {{%b0, %b1}}, [%r1+512]; {mma}, {{{zeros}}}; {mma}, {d};"
        );
        let got = run_on_tile(&[rows(ty, 16, a), rows(ty, 8, b)].concat(), 32, &body, count).unwrap();
        for (thread, got) in got.into_iter().enumerate() {
            assert_eq!(got, sums(sum, thread, 8, |row, column| 2.0 * product(row, column, depth)), "{ty}");
        }
    }
}

#[test]
fn mma_multiplies_doubles() {
    let body = ".reg .f64 %x<4>; mad.lo.u32 %r0, %thread, 8, %base; ld.shared.f64 %x0, [%r0]; ld.shared.f64 %x1, [%r0+256];
        mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%x2, %x3}, {%x0}, {%x1}, {0d3FF0000000000000, 0d3FF0000000000000};
        mov.b64 {%d0, %d1}, %x2; mov.b64 {%d2, %d3}, %x3;";
    let got = run_on_tile(&[rows("f64", 8, a), rows("f64", 8, b)].concat(), 32, body, 4).unwrap();
    for (thread, got) in got.into_iter().enumerate() {
        assert_eq!(got, sums("f64", thread, 8, |row, column| 1.0 + product(row, column, 4))[..16]);
    }
}

#[test]
fn wmma_loads_multiplies_and_stores() {
    let [x, y, z] = ["x", "y", "z"].map(|name| list(name, 8));
    let body = format!(
        ".reg .b32 %x<8>, %y<8>; .reg .f32 %z<8>;
        wmma.load.a.sync.aligned.row.m32n8k16.shared.f16 {x}, [%base];
        wmma.load.b.sync.aligned.col.m32n8k16.f16 {y}, [%data+1024], 16;
        wmma.load.c.sync.aligned.row.m32n8k16.f32 {z}, [%data+4096];
        wmma.mma.sync.aligned.row.col.m32n8k16.f32.f32 {z}, {x}, {y}, {z};
        wmma.store.d.sync.aligned.col.m32n8k16.shared.f32 [%base+2048], {z}; bar.sync 0;
        mad.lo.u32 %r0, %thread, 4, %base; ld.shared.b32 %d0, [%r0+2688];"
    );
    let got = run_on_tile(&[rows("f16", 32, a), rows("f16", 8, b)].concat(), 32, &body, 1).unwrap();
    assert_eq!(got, (0..32).map(|row| encode("f32", 0.0 + product(row, 5, 16))).collect::<Vec<_>>());
}

#[test]
fn matrices_are_transposed() {
    let body = "mad.lo.u32 %r0, %thread, 16, %base;
        ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%d0}, [%r0]; movmatrix.sync.aligned.m8n8.trans.b16 %d1, %d0;
        stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%r0+256], {%d1}; bar.sync 0;
        mad.lo.u32 %r0, %thread, 4, %base; ld.shared.b32 %d2, [%r0+256];";
    let tile: Vec<_> = (0..128u16).flat_map(u16::to_le_bytes).collect();
    let lane_5 = [17, 25, 10, 11, 17, 25].map(u16::to_le_bytes).concat();
    assert_eq!(run_on_tile(&tile, 32, body, 3).unwrap()[5], lane_5);
    let misaligned = run_on_tile(&tile, 32, "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%d0}, [%base+8];", 1);
    assert!(misaligned.unwrap_err().to_string().contains("misaligned"));
}

/// Stores 64 by 16 halves at `start` in blocks of eight lines of `width` bytes, and gives their descriptor.
fn store(tile: &mut [u8], start: usize, width: usize, transposed: bool, value: fn(usize, usize) -> f64) -> u64 {
    let (lines, along) = if transposed { (16, 64) } else { (64, 16) };
    let (down, across) = (8 * width, lines * width);
    for (line, index) in (0..lines).flat_map(|line| (0..along).map(move |index| (line, index))) {
        let chunk = (2 * index % width / 16) ^ (line % 8 / (128 / width));
        let at = start + 2 * index / width * across + line * width + 16 * chunk + 2 * index % 16;
        tile[at..at + 2]
            .copy_from_slice(&encode("f16", if transposed { value(index, line) } else { value(line, index) }));
    }
    let (leading, stride) = if transposed && width == 16 { (down, across) } else { (across, down) };
    let mode = [16, 128, 64, 32].iter().position(|&known| known == width).unwrap() as u64;
    mode << 62 | (stride as u64) << 28 | (leading as u64) << 12 | start as u64 >> 4
}

fn wgmma(operands: &str) -> String {
    format!("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {}, {operands};", list("d", 32))
}

const FENCE: &str = "wgmma.fence.sync.aligned;";
const COMMIT: &str = "wgmma.commit_group.sync.aligned;";

#[test]
fn wgmma_reads_every_layout() {
    for (width, transposed) in [16, 32, 64, 128].into_iter().flat_map(|width| [(width, false), (width, true)]) {
        let mut tile = vec![0; TILE_BYTES];
        let (left, right) = (store(&mut tile, 0, width, transposed, a), store(&mut tile, 8192, width, !transposed, b));
        let multiply = wgmma(&format!("%left, %right, 0, 1, -1, {}, {}", u8::from(transposed), u8::from(!transposed)));
        let body = format!(
            "mov.b64 %left, {left:#x}; mov.b64 %right, {right:#x}; {FENCE} {multiply} {COMMIT} wgmma.wait_group.sync.aligned 0;"
        );
        for (thread, got) in run_on_tile(&tile, 128, &body, 32).unwrap().into_iter().enumerate() {
            assert_eq!(
                got,
                sums("f32", thread, 64, |row, column| 0.0 - product(row, column, 16)),
                "{width} {transposed}"
            );
        }
    }
}

#[test]
fn wgmma_results_arrive_with_their_group() {
    let mut tile = rows("f16", 64, a);
    tile.resize(4096, 0);
    let right = store(&mut tile, 2048, 32, false, b);
    let multiply = |accumulate| wgmma(&format!("{}, %right, {accumulate}, 1, 1, 0", list("a", 4)));
    let attempt = |fence: &str, unfinished: u32| {
        let (first, second) = (multiply(0), multiply(1));
        let body = format!(
            "{LOAD_A} mov.b64 %right, {right:#x}; {fence} {first} {COMMIT} {second} {COMMIT}
            mov.b32 %r2, %d0; mov.b32 %d0, 0; wgmma.wait_group.sync.aligned {unfinished}; mov.b32 %d0, %r2;"
        );
        run_on_tile(&tile, 128, &body, 32)
    };
    assert_eq!(attempt(FENCE, 0).unwrap()[77], sums("f32", 77, 64, |row, column| 2.0 * product(row, column, 16)));
    assert!(attempt(FENCE, 1).unwrap()[77].as_chunks().0.iter().all(|&bytes| f32::from_le_bytes(bytes).is_nan()));
    assert!(attempt("", 0).unwrap_err().to_string().contains("wgmma.fence"));
}
