//! What a function's attributes say about its target, its work-groups, its registers and its arithmetic.
//!
//! As in LLVM, a request that is out of range is ignored, and one that cannot be read is an error.

use cranelift_entity::EntityRef;
use warpwave_amd_isa::Opcode;
use warpwave_amd_isa::{Features, Isa, WaveSize};
use warpwave_amd_mir::{Budget, Setting, Target};
use warpwave_ir::{AttributeSet, CallConv, GlobalId, Module, Result, bail};

use crate::{CallGraph, PixelInputs, System, Unit};

/// The most threads in a work-group.
const MAX_THREADS: u32 = 1024;

/// How many threads a work-group may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupSize {
    pub least: u32,
    pub most: u32,
    /// `!reqd_work_group_size`.
    pub required: Option<[u32; 3]>,
}

impl GroupSize {
    /// The most threads along one of the three axes.
    pub fn extent(&self, axis: usize) -> u32 {
        self.required.map_or(self.most, |shape| shape[axis])
    }

    /// The most threads in all, given the required shape too.
    pub fn threads(&self) -> u32 {
        self.required.map_or(self.most, |shape| shape.into_iter().fold(1, u32::saturating_mul))
    }
}

/// What becomes of denormal numbers, by the bits of the mode register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denormals {
    pub keeps_inputs: bool,
    pub keeps_results: bool,
    /// The function runs in whichever mode it is called in. A kernel then starts by keeping them.
    pub is_dynamic: bool,
}

impl Denormals {
    const KEPT: Self = Self { keeps_inputs: true, keeps_results: true, is_dynamic: false };

    /// Whether inputs and results alike are known to be kept, or to be flushed.
    pub fn are_surely(self, kept: bool) -> bool {
        self == Self { keeps_inputs: kept, keeps_results: kept, is_dynamic: false }
    }

    /// The two bits of the mode register and of the kernel descriptor.
    pub fn bits(self) -> u32 {
        u32::from(self.keeps_inputs) | u32::from(self.keeps_results) << 1
    }

    /// Whether both inputs and results are sure to be flushed to zero.
    pub fn are_flushed(self) -> bool {
        self.bits() == 0
    }

    /// The mode for results, and then for inputs if it differs.
    fn parse(text: &str) -> Self {
        let (results, inputs) = text.split_once(',').unwrap_or((text, text));
        let keeps = |mode| mode != "preserve-sign";
        Self { keeps_inputs: keeps(inputs), keeps_results: keeps(results), is_dynamic: text.contains("dynamic") }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode {
    pub f32: Denormals,
    pub f16_f64: Denormals,
    /// Signalling NaNs are quieted, also by minimum and maximum.
    pub ieee: bool,
    /// Clamping turns a NaN into zero.
    pub dx10_clamp: bool,
    /// The processor has minima and maxima that keep a NaN.
    pub has_minimum: bool,
}

/// A number, and perhaps a second one as an upper bound.
type Bounds = (u32, Option<u32>);

/// The attributes of one function.
#[derive(Clone, Copy)]
pub(crate) struct Properties {
    pub target: Target,
    pub group_size: GroupSize,
    /// How many waves a SIMD must hold for the largest work-group of any caller.
    callers_waves: u32,
    float_mode: FloatMode,
    pixel_inputs: PixelInputs,
    waves: Option<Bounds>,
    sgprs: Option<Bounds>,
    vgprs: Option<Bounds>,
    agprs: Option<Bounds>,
}

impl Properties {
    /// One entry for each symbol.
    pub fn of_all(module: &Module, target: Target, system: System) -> Result<Vec<Self>> {
        let read = |id| Self::read(module, id, target, system).map_err(|error| error.inside(&module[id].name));
        module.globals.keys().map(|id| read(id).map_err(|error| error.at_origin(module[id].origin))).collect()
    }

    fn read(module: &Module, id: GlobalId, target: Target, system: System) -> Result<Self> {
        let attributes = &module.function_attributes(id).function;
        let conv = module[id].function().map_or(CallConv::C, |info| info.conv);
        let target = with_features(target, attributes.text("target-features").unwrap_or_default());
        Ok(Self {
            target,
            group_size: group_size(module, id, conv, &target)?,
            callers_waves: 1,
            float_mode: float_mode(attributes, conv, &target),
            pixel_inputs: PixelInputs::of(module, id, system == System::Pal)?,
            waves: bounds(attributes, "amdgpu-waves-per-eu")?,
            sgprs: bounds(attributes, "amdgpu-num-sgpr")?,
            vgprs: bounds(attributes, "amdgpu-num-vgpr")?,
            agprs: bounds(attributes, "amdgpu-agpr-alloc")?,
        })
    }

    /// Makes each function fit the work-groups of the kernels that reach it.
    pub fn inherit(all: &mut [Self], graph: &CallGraph) {
        let need = |own: &Self| own.callers_waves.max(own.group_waves());
        let mut indirect = 1;
        // The second round starts from what the first has found about indirect calls.
        for _ in 0..2 {
            for component in graph.components().rev() {
                let of_member =
                    |&id: &GlobalId| need(&all[id.index()]).max(if graph[id].is_address_taken { indirect } else { 1 });
                let waves = component.iter().map(of_member).max().unwrap_or(1);
                for &id in component {
                    for reached in graph[id].callees.iter().chain([&id]) {
                        all[reached.index()].callers_waves = all[reached.index()].callers_waves.max(waves);
                    }
                    indirect = indirect.max(if graph[id].calls_indirectly { waves } else { 1 });
                }
            }
        }
    }

    /// How many waves of its largest work-group a SIMD gets.
    fn group_waves(&self) -> u32 {
        self.group_size.most.div_ceil(self.target.isa.wave.lanes()).div_ceil(self.target.simds())
    }

    /// The least and the most waves in a SIMD to compile for. A whole work-group must fit.
    fn wave_range(&self, lds_bytes: u32) -> (u32, u32) {
        let (target, size) = (&self.target, self.group_size);
        let [small, large] = [size.least, size.most].map(|threads| threads.div_ceil(target.isa.wave.lanes()));
        let most = (small..=large).map(|waves| target.waves_for_groups(waves, lds_bytes)).max().unwrap_or(1);
        let needed = self.group_waves().min(most);
        match self.waves.map(|(low, high)| (low, high.unwrap_or(target.hardware.waves))) {
            Some((low, high)) if needed <= low && low <= high && high <= target.hardware.waves => (low, high.min(most)),
            _ => (needed, most),
        }
    }

    fn budget(&self, lds_bytes: u32) -> Budget {
        let (target, (least, most)) = (&self.target, self.wave_range(lds_bytes));
        let least = least.max(self.callers_waves);
        let mut vgprs = target.vgprs_for(least);
        if let Some((asked, _)) = self.vgprs {
            let files = if target.has(Features::SHARED_AGPRS) { 2 } else { 1 };
            // Fewer than this would buy no more waves.
            let floor = if most < target.hardware.waves { target.vgprs_for(most + 1) + 1 } else { 1 };
            vgprs = vgprs.min(asked.saturating_mul(files).max(floor));
        }
        if let Some((_, Some(agprs))) = self.agprs {
            vgprs = vgprs.min(agprs.saturating_add(256));
        }
        let mut sgprs = target.sgprs_for(least);
        if let Some((asked, _)) = self.sgprs.filter(|&(asked, _)| asked > target.hardware.extra_sgprs) {
            sgprs = sgprs.min(asked - target.hardware.extra_sgprs);
        }
        Budget { sgprs, vgprs, waves: most }
    }
}

impl Unit<'_> {
    fn properties(&self, id: GlobalId) -> &Properties {
        &self.properties[id.index()]
    }

    pub fn target_of(&self, id: GlobalId) -> Target {
        self.properties(id).target
    }

    pub fn group_size(&self, id: GlobalId) -> GroupSize {
        self.properties(id).group_size
    }

    pub fn float_mode(&self, id: GlobalId) -> FloatMode {
        self.properties(id).float_mode
    }

    pub fn pixel_inputs(&self, id: GlobalId) -> PixelInputs {
        self.properties(id).pixel_inputs
    }

    pub fn budget(&self, id: GlobalId) -> Budget {
        self.properties(id).budget(self.lds_bytes(id))
    }
}

/// Features that the processor has no use for are ignored.
pub fn with_features(mut target: Target, features: &str) -> Target {
    for (sign, name) in features.split(',').filter_map(|feature| feature.split_at_checked(1)) {
        let is_on = sign == "+";
        let setting = if is_on { Setting::On } else { Setting::Off };
        let with_wave = |wave| Isa::new(target.isa.processor, wave).unwrap_or(target.isa);
        match name {
            "wavefrontsize32" if is_on => target.isa = with_wave(WaveSize::Wave32),
            "wavefrontsize64" if is_on => target.isa = with_wave(WaveSize::Wave64),
            "cumode" if target.has(Features::WAVE32) => target.cu_mode = is_on,
            "tgsplit" if target.has(Features::ALIGNED_VGPRS) => target.split_groups = is_on,
            "xnack" if target.xnack != Setting::Unsupported => target.xnack = setting,
            "sramecc" if target.sramecc != Setting::Unsupported => target.sramecc = setting,
            _ => {}
        }
    }
    target
}

/// In decimal or hexadecimal. Gives nothing if it cannot be read.
pub fn number(attributes: &AttributeSet, key: &str, default: u32) -> Option<u32> {
    let Some(text) = attributes.text(key) else { return Some(default) };
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
}

fn bounds(attributes: &AttributeSet, key: &str) -> Result<Option<Bounds>> {
    let Some(text) = attributes.text(key) else { return Ok(None) };
    let mut numbers = text.splitn(2, ',').map(|number| number.trim().parse());
    match (numbers.next(), numbers.next().transpose()) {
        (Some(Ok(low)), Ok(high)) => Ok(Some((low, high))),
        _ => bail!("the attribute \"{key}\" must be one or two numbers, not \"{text}\""),
    }
}

/// A stage of the graphics pipeline, which has no work-groups.
fn is_graphics_stage(conv: CallConv) -> bool {
    use CallConv as C;
    matches!(conv, C::AMDGPU_VS | C::AMDGPU_LS | C::AMDGPU_HS | C::AMDGPU_ES | C::AMDGPU_GS | C::AMDGPU_PS)
}

fn is_shader(conv: CallConv) -> bool {
    use CallConv as C;
    is_graphics_stage(conv) || matches!(conv, C::AMDGPU_CS | C::AMDGPU_CS_CHAIN | C::AMDGPU_CS_CHAIN_PRESERVE)
}

fn group_size(module: &Module, id: GlobalId, conv: CallConv, target: &Target) -> Result<GroupSize> {
    let (least, most) = match bounds(&module.function_attributes(id).function, "amdgpu-flat-work-group-size")? {
        Some((least, Some(most))) if 1 <= least && least <= most && most <= MAX_THREADS => (least, most),
        _ if is_graphics_stage(conv) => (1, target.isa.wave.lanes()),
        _ => (1, MAX_THREADS),
    };
    let required = module.metadata.attachment(module[id].metadata, "reqd_work_group_size").and_then(|node| {
        let &[x, y, z] = module.metadata.items(node) else { return None };
        let extent = |item: Option<_>| u32::try_from(module.metadata_number(item?)?).ok().filter(|&n| n > 0);
        Some([extent(x)?, extent(y)?, extent(z)?])
    });
    Ok(GroupSize { least, most, required })
}

fn float_mode(attributes: &AttributeSet, conv: CallConv, target: &Target) -> FloatMode {
    let has_modes = !target.has(Features::NO_NAN_MODES);
    let f16_f64 = attributes.text("denormal-fp-math").map_or(Denormals::KEPT, Denormals::parse);
    let switch = |key, default| attributes.text(key).map_or(default, |text| text == "true");
    FloatMode {
        f32: attributes.text("denormal-fp-math-f32").map_or(f16_f64, Denormals::parse),
        f16_f64,
        ieee: has_modes && switch("amdgpu-ieee", !is_shader(conv)),
        dx10_clamp: !has_modes || switch("amdgpu-dx10-clamp", true),
        has_minimum: Opcode::v_minimum_f32.row().placement(target.isa.processor).is_some(),
    }
}
