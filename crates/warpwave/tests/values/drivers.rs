//! What PAL and Mesa read from an object. `cargo xtask check-drivers` compares the same fields with llc's.

use std::collections::BTreeMap;

use warpwave::FileType;
use warpwave_code_object::CodeObject;

use crate::setup::Setup;
use crate::shaders::{MESA, PAL};

const PIPELINE: &str = "amdpal.pipelines[0]";

/// With 38 VGPRs, 276 bytes of stack and 2800 of LDS. Of a pixel's inputs it reads only the third.
fn program(convention: &str, metadata: &str) -> String {
    format!(
        "@lds = internal addrspace(3) global [700 x i32] poison
        define amdgpu_{convention} void @main(i32 inreg %s, <2 x i32> %a, <2 x i32> %b, <2 x i32> %c) {{
          %stack = alloca [69 x i32], addrspace(5)
          %slot = getelementptr i32, ptr addrspace(5) %stack, i32 %s
          store volatile i32 %s, ptr addrspace(5) %slot
          store volatile <2 x i32> %c, ptr addrspace(3) @lds
          call void asm sideeffect \"\", \"~{{v37}}\"()
          ret void
        }}
        {metadata}"
    )
}

fn document(bytes: &str) -> String {
    format!("!amdgpu.pal.metadata.msgpack = !{{!0}}\n!0 = !{{!\"{bytes}\"}}")
}

/// `expected` has paths after `prefix`, each with `=` and its value. Both kinds of file must have them.
fn check(triple: &str, ir: &str, prefix: &str, expected: &str) -> BTreeMap<String, String> {
    let setup = Setup::new("gfx1100").with(|options| options.triple(triple));
    let read = |kind| CodeObject::parse(&setup.compile(&[ir], kind)[0]).unwrap().driver_settings();
    let settings = read(FileType::Object);
    assert_eq!(settings, read(FileType::Hsaco));
    for (path, value) in expected.split_whitespace().filter_map(|entry| entry.split_once('=')) {
        assert_eq!(settings.get(&format!("{prefix}{path}")).map(String::as_str), Some(value), "{path}\n{settings:#?}");
    }
    settings
}

#[test]
fn pal_gets_the_registers_of_each_stage() {
    let stages = [
        ("ls", "[0x2d4a]=0x2f0004 [0x2d4b]=0x1"),
        ("hs", "[0x2d0a]=0x52f0004 [0x2d0b]=0x1 [0xa2d5]=0x200000"),
        ("es", "[0x2cca]=0x2f0004 [0x2ccb]=0x1"),
        ("gs", "[0x2c8a]=0xa2f0004 [0x2c8b]=0x1 [0xa2d5]=0x400000"),
        ("vs", "[0x2c4a]=0x82f0004 [0x2c4b]=0x1 [0xa2d5]=0x800000"),
        ("ps", "[0x2c0a]=0x22f0004 [0x2c0b]=0x301 [0xa1b3]=0x4 [0xa1b4]=0x4 [0xa1b6]=0x8000"),
        ("cs", "[0x2e12]=0xe02f0004 [0x2e13]=0x30001 [0x2e00]=0x8000"),
    ];
    for (stage, registers) in stages {
        let ir = program(stage, "");
        assert_eq!(check(PAL, &ir, &format!("{PIPELINE}.registers"), registers)["os_abi"], "0x41");
        let fields = format!(".entry_point=_amdgpu_{stage}_main .entry_point_symbol=main .vgpr_count=0x26");
        check(PAL, &ir, &format!("{PIPELINE}.hardware_stages.{stage}"), &(fields + " .scratch_memory_size=0x120"));
    }
}

#[test]
fn what_the_module_brings_is_kept() {
    let given = document(r"\81\B0amdpal.pipelines\91\82\A4.api\A6Vulkan\AA.registers\81\CD\2E\13\CC\80");
    check(PAL, &program("cs", &given), PIPELINE, ".api=Vulkan .registers[0x2e13]=0x30081");
    let pairs = "!amdgpu.pal.metadata = !{!0}\n!0 = !{i32 11795, i32 128, i32 1, i32 7}";
    check(PAL, &program("cs", pairs), "registers", "[0x1]=0x7 [0x2e13]=0x30081 [0x10000027]=0x26 [0x1000004a]=0x120");
}

#[test]
fn version_3_has_named_fields() {
    let version = |minor: u8| document(&format!(r"\81\AEamdpal.version\92\03\{minor:02}"));
    let fields =
        ".hardware_stages.ps.lds_size=0xc00 .hardware_stages.ps.scratch_en=true .hardware_stages.ps.ieee_mode=false
        .graphics_registers.ps_extra_lds_size=0xc00 .graphics_registers.spi_ps_input_ena.persp_centroid_ena=true
        .graphics_registers.spi_ps_input_addr.persp_sample_ena=false";
    for (minor, has_entry_point) in [(0, true), (6, false)] {
        let settings = check(PAL, &program("ps", &version(minor)), PIPELINE, fields);
        assert_eq!(settings.keys().any(|path| path.ends_with(".entry_point")), has_entry_point);
        assert!(!settings.keys().any(|path| path.contains(".registers")));
    }
}

#[test]
fn pal_lists_shader_functions() {
    let ir = "define amdgpu_gfx void @f() { call void asm sideeffect \"\", \"~{v37}\"() \n ret void }";
    check(PAL, ir, PIPELINE, ".shader_functions[f].vgpr_count=0x26 .registers[0x2e12]=0xe0af0004");
}

#[test]
fn mesa_gets_a_list_of_registers() {
    let pixel =
        "[00][0xb028]=0x4 [01][0x286e8]=0x23000 [02][0xb02c]=0x300 [03][0x286cc]=0x4 [04][0x286d0]=0x4 [05][0x4]=0x0";
    assert_eq!(check(MESA, &program("ps", ""), "config", pixel)["os_abi"], "0x42");
    check(MESA, &program("cs", ""), "config", "[00][0xb848]=0xe02f0004 [01][0xb84c]=0x30005 [02][0xb860]=0x23000");
    assert_eq!(check("amdgcn--", &program("cs", ""), "config", "[01][0xb84c]=0x30001")["os_abi"], "0x0");
}

#[test]
fn a_kernel_for_mesa_starts_with_a_header() {
    check(MESA, &program("kernel", ""), "main+", "008=0xb0001 016=0x100 048=0xe0af0004 060=0x114 064=0xaf0 072=0x20");
}
