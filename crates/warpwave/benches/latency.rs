//! What a call of the library costs at the least: the time to compile an empty kernel.

use std::time::Instant;

use warpwave::{FileType, Options, compile};

fn main() -> Result<(), warpwave::Error> {
    for (cpu, convention) in [("sm_90", "ptx_kernel"), ("gfx942", "amdgpu_kernel")] {
        let ir = format!("define {convention} void @k() {{ ret void }}");
        let options = Options::new().cpu(cpu).file_type(FileType::Loadable);
        let mut times = Vec::new();
        for _ in 0..1001 {
            let start = Instant::now();
            compile(ir.as_bytes(), &options)?;
            times.push(start.elapsed());
        }
        let first = times[0];
        times.sort();
        println!("{cpu}: {:.0?} in the median, and {first:.0?} for the first call", times[times.len() / 2]);
    }
    Ok(())
}
