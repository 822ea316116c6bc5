//! The instructions that graphics intrinsics become. The simulator has no images, so these are read and not run.

use warpwave::Options;

use crate::Setup;

/// A function around `body`, which gives `%result` of the type.
fn function(ty: &str, body: &str) -> String {
    format!(
        "define {ty} @f(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s, float %t, i16 %x, i16 %y) {{
          {body}
          ret {ty} %result
        }}"
    )
}

/// Exactly one instruction must start and end so.
#[track_caller]
fn expect(cpu: &str, ty: &str, body: &str, [start, end]: [&str; 2]) {
    let text = Setup::new(cpu).assembly(&[&function(ty, body)]).concat();
    let matching = text.lines().map(str::trim).filter(|line| line.starts_with(start) && line.ends_with(end));
    assert_eq!(matching.count(), 1, "{text}");
}

fn sample(dmask: u32) -> String {
    format!(
        "call <4 x float> @llvm.amdgcn.image.sample.cube(i32 {dmask}, float %t, float %s, float %s,
            <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)"
    )
}

#[test]
fn a_sample_fetches_the_channels_that_are_used() {
    let body = format!("%texel = {}\n%result = extractelement <4 x float> %texel, i32 1", sample(0b1101));
    expect("gfx900", "float", &body, ["image_sample v", "dmask:0x4 da"]);
    for cpu in ["gfx1030", "gfx1100", "gfx1200"] {
        expect(cpu, "float", &body, ["image_sample v", "dmask:0x4 dim:SQ_RSRC_IMG_CUBE"]);
    }
}

#[test]
fn halves_and_a_status_set_their_switches() {
    let ty = "{ <4 x half>, i32 }";
    let body = format!(
        "%result = call {ty} @llvm.amdgcn.image.load.2d(i32 15, i16 %x, i16 %y, <8 x i32> %image, i32 1, i32 1)"
    );
    expect("gfx900", ty, &body, ["image_load v", "dmask:0xf unorm glc a16 tfe d16"]);
    expect("gfx1100", ty, &body, ["image_load v", "dmask:0xf dim:SQ_RSRC_IMG_2D unorm glc a16 tfe d16"]);
}

#[test]
fn a_typed_load_names_its_format() {
    let body = "%result = call float @llvm.amdgcn.raw.tbuffer.load(<4 x i32> %sampler, i32 8, i32 0, i32 22, i32 0)";
    expect("gfx1100", "float", body, ["tbuffer_load_format_x v", "format:[BUF_FMT_32_FLOAT] offset:8"]);
}

#[test]
fn what_has_no_instruction_is_an_error() {
    let sampling = |dmask| function("<4 x float>", &format!("%result = {}", sample(dmask)));
    for (cpu, dmask, cause) in [("gfx942", 15, "does not have the intrinsic"), ("gfx1100", 16, "dmask above 15")] {
        let options = Options::new().cpu(cpu).triple("amdgcn-amd-amdhsa");
        let error = warpwave::compile(sampling(dmask).as_bytes(), &options).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
