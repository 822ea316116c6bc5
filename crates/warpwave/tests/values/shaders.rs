//! Graphics shaders, started with given registers: a harness, and tests of their conventions.

use warpwave::FileType;
use warpwave_amd_isa::Isa;
use warpwave_amd_isa::WaveSize::{self, Wave32, Wave64};
use warpwave_sim::Memory;
use warpwave_sim_amd::{Program, ShaderEnd, ShaderStart};

use crate::setup::Setup;

pub const MESA: &str = "amdgcn-mesa-mesa3d";
pub const PAL: &str = "amdgcn-amd-amdpal";

#[derive(Debug)]
pub struct Gpu {
    pub setup: Setup,
    pub wave: WaveSize,
    isa: Isa,
}

pub fn gpus() -> Vec<Gpu> {
    let unoptimized = Gpu::new("gfx1100", Wave32);
    let unoptimized = Gpu { setup: unoptimized.setup.with(|options| options.opt_level(0)), ..unoptimized };
    vec![
        Gpu::new("gfx1100", Wave32),
        Gpu::new("gfx1100", Wave64),
        unoptimized,
        Gpu::new("gfx1030", Wave32),
        Gpu::new("gfx900", Wave64),
        Gpu::new("gfx1201", Wave32),
    ]
}

impl Gpu {
    pub fn new(cpu: &str, wave: WaveSize) -> Self {
        let isa = Isa { wave, ..Isa::named(cpu).unwrap() };
        let feature = format!("+wavefrontsize{}", wave.lanes());
        Self { setup: Setup::new(cpu).with(|options| options.triple(PAL).features(&feature)), wave, isa }
    }

    /// A vector register.
    pub fn lanes(&self, value: impl Fn(u32) -> u32) -> Vec<u32> {
        (0..self.wave.lanes()).map(value).collect()
    }

    /// With all lanes active.
    pub fn start(&self, sgprs: &[u32], vgprs: &[Vec<u32>]) -> ShaderStart {
        ShaderStart { sgprs: sgprs.to_vec(), vgprs: vgprs.to_vec(), ..ShaderStart::new(self.wave) }
    }

    /// Runs `@main`.
    pub fn run(&self, ir: &str, start: &ShaderStart) -> ShaderEnd {
        self.run_in(&mut Memory::default(), ir, start)
    }

    /// Runs `@main`, whose two `inreg` arguments are the address of PAL's table and `scalar`.
    fn run_with_stack(&self, ir: &str, scalar: u32, vgprs: &[Vec<u32>]) -> ShaderEnd {
        let (mut memory, (descriptor, wave_offset)) = (Memory::default(), ShaderStart::scratch(self.isa));
        let table = memory.allocate("PAL's table".to_owned(), 32, 256, false).unwrap();
        memory.initialize(table, &descriptor.map(u32::to_le_bytes).as_flattened().repeat(2)).unwrap();
        let (before, after) = ir.split_at(ir.find("@main").unwrap());
        let ir =
            before.to_owned() + &after.replacen(") {", &format!(") \"amdgpu-git-ptr-high\"=\"{}\" {{", table >> 32), 1);
        self.run_in(&mut memory, &ir, &self.start(&[table as u32, scalar, wave_offset], vgprs))
    }

    /// The same as `run`, with memory that the caller has allocated and can read afterwards.
    pub fn run_in(&self, memory: &mut Memory, ir: &str, start: &ShaderStart) -> ShaderEnd {
        let program = Program::load(&self.setup.compile(&[ir], FileType::Hsaco)[0], memory);
        let end = program.and_then(|program| program.run_shader("main", start, memory));
        end.unwrap_or_else(|failure| panic!("{failure}\n{self:?}\n{ir}\n{}", self.setup.assembly(&[ir]).concat()))
    }
}

fn float(value: u32) -> u32 {
    (value as f32).to_bits()
}

fn error(triple: &str, ir: &str) -> String {
    let options = Setup::new("gfx1100").options.triple(triple);
    warpwave::compile(ir.as_bytes(), &options).map(drop).unwrap_err().to_string()
}

#[test]
fn every_stage_takes_and_gives_all_of_its_registers() {
    for (stage, gpu) in ["vs", "gs", "hs", "es", "ls", "cs"].into_iter().zip(gpus().iter().cycle()) {
        let reversed = |count: usize| (0..count).rev().map(|i| format!("i32 {i}")).collect::<Vec<_>>().join(", ");
        let ir = format!(
            "define amdgpu_{stage} {{<136 x float>, <44 x i32>}} @main(<136 x float> %v, <44 x i32> inreg %s) {{
              %w = shufflevector <136 x float> %v, <136 x float> poison, <136 x i32> <{}>
              %t = shufflevector <44 x i32> %s, <44 x i32> poison, <44 x i32> <{}>
              %a = insertvalue {{<136 x float>, <44 x i32>}} poison, <136 x float> %w, 0
              %b = insertvalue {{<136 x float>, <44 x i32>}} %a, <44 x i32> %t, 1
              ret {{<136 x float>, <44 x i32>}} %b
            }}",
            reversed(136),
            reversed(44)
        );
        let mut sgprs: Vec<u32> = (100..144).collect();
        let mut vgprs: Vec<_> = (0..136).map(|register| gpu.lanes(|lane| register << 8 | lane)).collect();
        let end = gpu.run(&ir, &gpu.start(&sgprs, &vgprs));
        sgprs.reverse();
        vgprs.reverse();
        assert!(end.falls_through);
        assert_eq!((&end.sgprs[..44], &end.vgprs[..136]), (&sgprs[..], &vgprs[..]), "{stage}");
    }
}

#[test]
fn one_register_too_many_is_an_error() {
    let shaders = [
        "void @main(<44 x i32> inreg %s, i32 inreg %t) { ret void }",
        "void @main(<136 x i32> %v, i32 %w) { ret void }",
        "<45 x i32> @main() { ret <45 x i32> zeroinitializer }",
        "<137 x float> @main() { ret <137 x float> zeroinitializer }",
    ];
    for shader in shaders {
        assert!(error(PAL, &format!("define amdgpu_vs {shader}")).contains("too many registers"), "{shader}");
    }
}

#[test]
fn a_shader_is_neither_called_nor_run_by_hsa() {
    let shader = "define amdgpu_cs void @main() { ret void }";
    assert!(error("amdgcn-amd-amdhsa", shader).contains("amdpal"));
    let caller = format!("{shader} define void @f(ptr %p) {{ call amdgpu_cs void %p() \n ret void }}");
    assert!(error(PAL, &caller).contains("a shader cannot be called"));
}

#[test]
fn results_other_than_floats_come_from_the_first_lane() {
    let ir = "define amdgpu_vs {double, half, i32} @main(double %d, half %h, i32 %i) {
        %a = insertvalue {double, half, i32} poison, double %d, 0
        %b = insertvalue {double, half, i32} %a, half %h, 1
        %c = insertvalue {double, half, i32} %b, i32 %i, 2
        ret {double, half, i32} %c
    }";
    for gpu in gpus() {
        let vgprs = [100, 200, 300, 400].map(|base| gpu.lanes(|lane| base + lane));
        let end = gpu.run(ir, &ShaderStart { exec: 0b1100, ..gpu.start(&[], &vgprs) });
        assert_eq!((&end.sgprs[..3], end.exec), (&[102, 202, 402][..], 0b1100));
        assert_eq!([end.vgprs[0][2] as u16, end.vgprs[0][3] as u16], [302, 303]);
    }
}

#[test]
fn a_shader_falls_through_past_code_that_ends_it() {
    let ir = "define amdgpu_gs float @main(i32 inreg %stop, i32 %n) {
        %stops = icmp ne i32 %stop, 0
        br i1 %stops, label %end, label %on
      end:
        call void @llvm.amdgcn.s.sendmsg(i32 9, i32 %stop)
        call void @llvm.amdgcn.endpgm()
        unreachable
      on:
        %odd = trunc i32 %n to i1
        br i1 %odd, label %first, label %second
      first:
        %f = uitofp i32 %n to float
        ret float %f
      second:
        ret float 0.0
    }";
    for gpu in gpus() {
        let [on, stopped] = [0, 7].map(|stop| gpu.run(ir, &gpu.start(&[stop], &[gpu.lanes(|lane| lane)])));
        assert_eq!(on.vgprs[0], gpu.lanes(|lane| float(lane % 2 * lane)));
        assert_eq!((on.falls_through, on.exec.count_ones()), (true, gpu.wave.lanes()));
        assert_eq!((stopped.falls_through, stopped.messages), (false, vec![(9, 7)]));
    }
}

#[test]
fn a_pixel_shader_drops_the_inputs_that_it_does_not_use() {
    let params = "<2 x float> %a, <2 x float> %b, <2 x float> %c, <3 x float> %d, <2 x float> %e, i32 inreg %s,
        <2 x float> %f, <2 x float> %g, float %stipple, float %x, float %y, float %z, float %w, <4 x float> %rest";
    // Without barycentric coordinates, or with `w` and no perspective ones, the first pair is enabled too.
    for (allocated, input, register) in [(0, "y", 2), (0b1000, "y", 3), (0x112, "y", 5), (0x10, "w", 4), (0x10, "z", 2)]
    {
        let ir = format!(
            "define amdgpu_ps float @main({params}) \"InitialPSInputAddr\"=\"{allocated}\" {{ ret float %{input} }}"
        );
        let gpu = &gpus()[0];
        let vgprs: Vec<_> = (0..8).map(|register| gpu.lanes(|_| register)).collect();
        assert_eq!(gpu.run(&ir, &gpu.start(&[], &vgprs)).vgprs[0], vgprs[register], "{allocated:#x} {input}");
    }
}

#[test]
fn graphics_functions_keep_their_callers_registers() {
    let ir = "define amdgpu_gfx <48 x float> @spread(i32 inreg %s, i1 %flag, float %x) noinline {
        call void asm sideeffect \"s_mov_b32 s4, 0\ns_mov_b32 s64, 0\", \"~{s4},~{s64}\"()
        %f = uitofp i32 %s to float
        %y = select i1 %flag, float %f, float %x
        %one = insertelement <48 x float> poison, float %y, i32 0
        %all = shufflevector <48 x float> %one, <48 x float> poison, <48 x i32> zeroinitializer
        ret <48 x float> %all
    }
    define amdgpu_gfx float @middle(i32 inreg %s, float %x) noinline {
        %t = add i32 %s, 1
        %flag = fcmp olt float %x, 5.0
        %all = call amdgpu_gfx <48 x float> @spread(i32 inreg %t, i1 %flag, float %x)
        %y = extractelement <48 x float> %all, i32 41
        %sum = fadd float %x, %y
        ret float %sum
    }
    define amdgpu_cs {i32, float} @main(i32 inreg %table, i32 inreg %s, float %x) {
        %y = call amdgpu_gfx float @middle(i32 inreg %s, float %x)
        %sum = fadd float %x, %y
        %a = insertvalue {i32, float} poison, i32 %s, 0
        %b = insertvalue {i32, float} %a, float %sum, 1
        ret {i32, float} %b
    }";
    for gpu in gpus() {
        let end = gpu.run_with_stack(ir, 99, &[gpu.lanes(float)]);
        assert_eq!(end.sgprs[0], 99);
        assert_eq!(end.vgprs[0], gpu.lanes(|lane| float(2 * lane + if lane < 5 { 100 } else { lane })));
    }
}

#[test]
fn a_short_pointer_gets_its_high_bits_from_the_attribute() {
    for gpu in gpus() {
        let mut memory = Memory::default();
        let address = memory.allocate("constants".to_owned(), 256, 256, false).unwrap();
        memory.initialize(address, &(0..64).flat_map(|index| float(index).to_le_bytes()).collect::<Vec<_>>()).unwrap();
        let ir = format!(
            "define amdgpu_vs float @main(ptr addrspace(6) inreg %p, i32 %i) \"amdgpu-32bit-address-high-bits\"=\"{:#x}\" {{
              %own = getelementptr inbounds float, ptr addrspace(6) %p, i32 %i
              %third = getelementptr inbounds float, ptr addrspace(6) %p, i32 3
              %a = load float, ptr addrspace(6) %own
              %b = load float, ptr addrspace(6) %third
              %sum = fadd float %a, %b
              ret float %sum
            }}",
            address >> 32
        );
        let end = gpu.run_in(&mut memory, &ir, &gpu.start(&[address as u32], &[gpu.lanes(|lane| lane)]));
        assert_eq!(end.vgprs[0], gpu.lanes(|lane| float(lane + 3)));
    }
}

#[test]
fn chain_functions_pass_arguments_and_lanes_on() {
    for gpu in gpus() {
        let mask = format!("i{}", gpu.wave.lanes());
        let jump = |callee: &str, lanes: &str, scalar: &str, vector: &str| {
            format!(
                "call void (ptr, {mask}, i32, float, i32, ...) @llvm.amdgcn.cs.chain(
                  ptr @{callee}, {mask} {lanes}, i32 inreg {scalar}, float {vector}, i32 0)
                unreachable"
            )
        };
        let ir = format!(
            "define amdgpu_gfx float @double(float %x) noinline {{
              %y = fadd float %x, %x
              ret float %y
            }}
            define amdgpu_cs_chain void @last(i32 inreg %s, float %x) {{
              call void asm sideeffect \"\", \"{{s70}},{{v1}}\"(i32 %s, float %x)
              ret void
            }}
            define amdgpu_cs_chain_preserve void @keeper(i32 inreg %s, float %x) {{
              call void asm sideeffect \"v_mov_b32 v9, 0\", \"~{{v9}}\"()
              {}
            }}
            define amdgpu_cs_chain void @first(i32 inreg %s, float %x) {{
              %y = call amdgpu_gfx float @double(float %x)
              %t = add i32 %s, 1
              call void asm sideeffect \"\", \"{{v9}}\"(float %x)
              {}
            }}
            define amdgpu_cs void @main(i32 inreg %table, i32 inreg %s, float %x) {{ {} }}",
            jump("last", "6", "%s", "%x"),
            jump("keeper", "-1", "%t", "%y"),
            jump("first", "-1", "%s", "%x")
        );
        let end = gpu.run_with_stack(&ir, 41, &[gpu.lanes(float)]);
        assert_eq!((end.falls_through, end.exec, end.sgprs[70]), (false, 6, 42));
        assert_eq!((&end.vgprs[1][1..3], &end.vgprs[9]), (&[float(2), float(4)][..], &gpu.lanes(float)));
    }
}

#[test]
fn a_shader_finds_its_stack() {
    let ir = "define amdgpu_vs {i32, float} @main(i32 inreg %table, i32 inreg %s, i32 %i) {
        %array = alloca [64 x i32], addrspace(5)
        %own = getelementptr i32, ptr addrspace(5) %array, i32 %i
        store volatile i32 %i, ptr addrspace(5) %own
        %loaded = load volatile float, ptr addrspace(5) %own
        %a = insertvalue {i32, float} poison, i32 %s, 0
        %b = insertvalue {i32, float} %a, float %loaded, 1
        ret {i32, float} %b
    }";
    for gpu in gpus() {
        let end = gpu.run_with_stack(ir, 7, &[gpu.lanes(|lane| lane)]);
        assert_eq!((end.sgprs[0], &end.vgprs[0]), (7, &gpu.lanes(|lane| lane)));
    }
}

#[test]
fn mesa_puts_a_pointer_before_the_arguments() {
    let ir = "define amdgpu_vs {i32, ptr addrspace(4)} @main(i32 inreg %s) {
        %rings = call ptr addrspace(4) @llvm.amdgcn.implicit.buffer.ptr()
        %a = insertvalue {i32, ptr addrspace(4)} poison, i32 %s, 0
        %b = insertvalue {i32, ptr addrspace(4)} %a, ptr addrspace(4) %rings, 1
        ret {i32, ptr addrspace(4)} %b
    }";
    let gpu = Gpu::new("gfx1100", Wave64);
    let gpu = Gpu { setup: gpu.setup.with(|options| options.triple(MESA)), ..gpu };
    assert_eq!(gpu.run(ir, &gpu.start(&[1, 2, 3], &[])).sgprs[..3], [3, 1, 2]);
}

#[test]
fn a_pixel_shader_interpolates_and_exports() {
    let from_lds = "%p = call float @llvm.amdgcn.interp.p1(float %i, i32 2, i32 1, i32 %m0)
        %value = call float @llvm.amdgcn.interp.p2(float %p, float %j, i32 2, i32 1, i32 %m0)";
    let from_lanes = "%all = call float @llvm.amdgcn.lds.param.load(i32 2, i32 1, i32 %m0)
        %p = call float @llvm.amdgcn.interp.inreg.p10(float %all, float %i, float %all)
        %value = call float @llvm.amdgcn.interp.inreg.p2(float %all, float %j, float %p)";
    // Lanes part within each quad.
    let side = |name: &str| {
        let code = from_lanes.replace("%all", &format!("%all.{name}")).replace("%p ", &format!("%p.{name} "));
        let code = code.replace("%p)", &format!("%p.{name})")).replace("%value", &format!("%value.{name}"));
        format!("{name}:\n{code}\nbr label %join\n")
    };
    let parted = format!(
        "%lane = fptoui float %i to i32\n%is_odd = trunc i32 %lane to i1\nbr i1 %is_odd, label %odd, label %even
        {}{}join:\n%value = phi float [ %value.odd, %odd ], [ %value.even, %even ]",
        side("odd"),
        side("even")
    );
    let old = [("gfx900", Wave64, from_lds), ("gfx1030", Wave32, from_lds)];
    for (cpu, wave, code) in old.into_iter().chain([("gfx1100", Wave64, from_lanes), ("gfx1100", Wave32, &parted)]) {
        let ir = format!(
            "define amdgpu_ps void @main(i32 inreg %m0, <2 x float> %ij) {{
              %i = extractelement <2 x float> %ij, i32 0
              %j = extractelement <2 x float> %ij, i32 1
              {code}
              call void @llvm.amdgcn.exp.f32(i32 1, i32 5, float %value, float poison, float 1.0, float poison, i1 true, i1 true)
              ret void
            }}"
        );
        // Each dword of LDS holds its index, and the third quad starts a second primitive.
        let (gpu, lds) = (Gpu::new(cpu, wave), (0..64).flat_map(|index| float(index).to_le_bytes()).collect());
        let start = gpu.start(&[0b10 << 16 | 16], &[gpu.lanes(float), gpu.lanes(|_| float(3))]);
        let end = gpu.run(&ir, &ShaderStart { lds, exec: 0xffe, ..start });
        let [export] = &end.exports[..] else { panic!("{:?}", end.exports) };
        assert_eq!((export.target, export.is_done, export.exec), (1, true, 0xffe));
        let [Some(values), None, Some(ones), None] = &export.channels else { panic!("{export:?}") };
        for lane in 1..12 {
            let first = if lane < 8 { 28 } else { 40 };
            let expected = first + 4 + (first + 5) * lane + (first + 10) * 3;
            assert_eq!([values[lane as usize], ones[lane as usize]], [float(expected), float(1)], "{cpu}");
        }
    }
}
