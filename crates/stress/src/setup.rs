//! A processor and the flags to compile with.

use std::fmt;

use fastrand::Rng;

/// Each kernel runs on one member of each.
const FAMILIES: [&[&str]; 6] = [
    &["sm_52", "sm_61", "sm_70", "sm_75", "sm_80", "sm_86", "sm_90", "sm_90", "sm_100", "sm_120"],
    &["gfx900", "gfx906", "gfx90c", "gfx9-generic"],
    &["gfx908", "gfx90a", "gfx942", "gfx942", "gfx950", "gfx9-4-generic"],
    &["gfx1030", "gfx1036", "gfx10-3-generic"],
    &["gfx1100", "gfx1100", "gfx1102", "gfx1151", "gfx11-generic"],
    &["gfx1200", "gfx1201", "gfx12-generic"],
];

/// What a program's words in capitals mean for NVIDIA and for AMD.
const SPELLINGS: [(&str, [&str; 2]); 5] = [
    ("KERNEL", ["ptx_kernel", "amdgpu_kernel"]),
    ("THREAD", ["@llvm.nvvm.read.ptx.sreg.tid.x", "@llvm.amdgcn.workitem.id.x"]),
    ("PRIVATE_PTR", ["ptr", "ptr addrspace(5)"]),
    (" PRIVATE_SPACE", ["", ", addrspace(5)"]),
    ("PRIVATE_CAST", ["bitcast", "addrspacecast"]),
];

const SMALL_GROUPS: &str = r#""amdgpu-flat-work-group-size"="1,128""#;

#[derive(Clone, Debug)]
pub struct Setup {
    pub cpu: &'static str,
    pub flags: Vec<&'static str>,
    /// Of every function.
    attributes: String,
}

impl Setup {
    pub fn plain(cpu: &'static str) -> Self {
        Self { cpu, flags: Vec::new(), attributes: String::new() }
    }

    /// With `starves`, every AMD function gets few registers. Otherwise a quarter do.
    pub fn for_each_family(seed: u64, starves: bool) -> [Self; FAMILIES.len()] {
        let mut rng = Rng::with_seed(!seed);
        FAMILIES.map(|family| {
            let mut setup = Self::plain(family[rng.usize(..family.len())]);
            let (has_wave32, is_amd) = (setup.cpu.starts_with("gfx1"), setup.is_amd());
            let flags = [
                (rng.u8(..8) == 0, "-O0"),
                (rng.u8(..4) == 0, "--optimize"),
                (rng.u8(..3) == 0 && has_wave32, "-mattr=+wavefrontsize64"),
                (rng.u8(..4) == 0 && !is_amd, "-nvptx-short-ptr"),
            ];
            setup.flags = flags.into_iter().filter_map(|(is_given, flag)| is_given.then_some(flag)).collect();
            let (vgprs, sgprs) = (rng.u32(12..32), rng.u32(30..52));
            setup.attributes = match rng.u8(..4) {
                _ if !is_amd => String::new(),
                choice if choice == 0 || starves => {
                    format!(r#""amdgpu-num-vgpr"="{vgprs}" "amdgpu-num-sgpr"="{sgprs}""#)
                }
                1 => SMALL_GROUPS.to_owned(),
                _ => String::new(),
            };
            setup
        })
    }

    pub fn with_all_registers(self) -> Self {
        Self { attributes: SMALL_GROUPS.to_owned(), ..self }
    }

    pub fn is_amd(&self) -> bool {
        self.cpu.starts_with("gfx")
    }

    /// A program's text as this processor's IR.
    pub fn spell(&self, text: &str) -> String {
        let vendor = usize::from(self.is_amd());
        let text =
            SPELLINGS.iter().fold(text.to_owned(), |text, (word, meanings)| text.replace(word, meanings[vendor]));
        let triple = ["nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa"][vendor];
        format!("target triple = \"{triple}\"\n{text}\nattributes #0 = {{ nounwind {} }}\n", self.attributes)
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "-mcpu={}", self.cpu)?;
        self.flags.iter().try_for_each(|flag| write!(f, " {flag}"))
    }
}
