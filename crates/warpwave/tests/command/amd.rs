//! Compiling for AMD GPUs: the three outputs, what a loader finds in them, and the flags.

use warpwave_code_object::{CodeObject, Field, Place, RelocationKind, Symbol};

use super::Folder;

/// It prints nothing, and stores 5 + 7 + 30 to its buffer.
const MODULE: &str = r#"
    @five = addrspace(1) global i32 5
    @zeros = protected addrspace(1) global [64 x i32] zeroinitializer
    @"the table" = internal addrspace(4) constant [2 x i32] [i32 0, i32 7]
    @pointers = hidden addrspace(4) constant { ptr addrspace(1), ptr addrspace(4), ptr addrspace(3) } {
        ptr addrspace(1) @five,
        ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @"the table", i64 4),
        ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)) }, section "mine"
    @tile = internal addrspace(3) global [100 x i32] poison
    @other_name = alias i32, ptr addrspace(1) @five

    define i32 @follow(i32 %bias) noinline {
      %first = load volatile ptr addrspace(1), ptr addrspace(4) @pointers
      %second = load volatile ptr addrspace(4), ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @pointers, i64 8)
      %a = load i32, ptr addrspace(1) %first
      %b = load i32, ptr addrspace(4) %second
      %sum = add i32 %a, %b
      %result = add i32 %sum, %bias
      ret i32 %result
    }
    define amdgpu_kernel void @k(ptr addrspace(1) inreg noalias writeonly %out, i32 inreg %bias) {
      store volatile i32 %bias, ptr addrspace(3) @tile
      %result = call i32 @follow(i32 %bias)
      store i32 %result, ptr addrspace(1) %out
      ret void
    }"#;

fn folder(name: &str, module: &str) -> Folder {
    let folder = Folder::new(name);
    folder.write("m.ll", module);
    folder
}

fn compile(folder: &Folder, flags: &str) -> Vec<u8> {
    folder.succeed(&format!("m.ll -o out {flags}"));
    std::fs::read(folder.0.join("out")).unwrap()
}

fn symbol<'a>(object: &CodeObject<'a>, name: &str) -> Symbol<'a> {
    *object.symbols.iter().find(|symbol| symbol.name == name).unwrap_or_else(|| panic!("no {name}"))
}

/// What the kernel leaves in a buffer of one `i32`.
fn stored(folder: &Folder, flags: &str) -> i32 {
    let header = format!("{:117}\n", "{'descr': '<i4', 'fortran_order': False, 'shape': (1,), }");
    folder.write("one.npy", [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &[0; 4]].concat());
    folder.succeed(&format!("run --grid 1 --block 1 --save saved --kernel k {flags}"));
    i32::from_le_bytes(*std::fs::read(folder.0.join("saved/arg0.npy")).unwrap().last_chunk().unwrap())
}

#[test]
fn a_linked_object_runs_with_its_addresses_filled_in() {
    let folder = folder("amd-runs", MODULE);
    for flags in ["-mcpu=gfx942", "-mcpu=gfx1100 -O0", "-mcpu=gfx1100 -mattr=+wavefrontsize64"] {
        assert_eq!(stored(&folder, &format!("m.ll {flags} one.npy i32:30")), 42, "{flags}");
        let file = compile(&folder, &format!("{flags} -filetype=hsaco"));
        assert_eq!(compile(&folder, &format!("{flags} -filetype=hsaco -j1")), file);
        let object = CodeObject::parse(&file).unwrap();
        let mut kinds: Vec<_> =
            object.relocations.iter().map(|own| (own.kind, own.symbol.map(|own| own.name))).collect();
        kinds.sort_by_key(|&(_, name)| name);
        let abs = RelocationKind::Abs64;
        assert_eq!(kinds, [(RelocationKind::Relative64, None), (abs, Some("five")), (abs, Some("follow"))]);
        let (own, descriptor) = object.descriptors().next().unwrap();
        assert_eq!(own.value.wrapping_add(descriptor.get(Field::EntryOffset)), symbol(&object, "k").value);
    }
}

#[test]
fn a_relocatable_object_has_its_symbols_in_their_sections() {
    let file = compile(&folder("amd-sections", MODULE), "-mcpu=gfx942 -filetype=obj");
    let object = CodeObject::parse(&file).unwrap();
    let homes = [
        ("five", ".data", 4),
        ("other_name", ".data", 4),
        ("zeros", ".bss", 256),
        ("the table", ".rodata", 8),
        ("pointers", "mine", 24),
        ("k.kd", ".rodata", 64),
    ];
    for (name, section, size) in homes {
        let own = symbol(&object, name);
        let Place::Section(index) = own.place else { panic!("{name} is undefined") };
        assert_eq!((object.sections[index].name, own.size), (section, size), "{name}");
    }
    assert_eq!(object.bytes_from(&symbol(&object, "pointers")).unwrap()[16..20], [0xff; 4]);
    assert_eq!((symbol(&object, "k.kd").value, symbol(&object, "k").value % 256), (0, 0));

    let (descriptor, kernel) = (object.descriptors().next().unwrap().1, &object.metadata.kernels[0]);
    let fields = [Field::GroupSegmentSize, Field::KernargSize, Field::PreloadLength, Field::DynamicStack];
    assert_eq!(fields.map(|field| descriptor.get(field)), [400, 12, 3, 0]);
    let arguments: Vec<_> = kernel.arguments.iter().map(|own| (own.name.as_deref(), own.offset, &*own.kind)).collect();
    assert_eq!(arguments, [(Some("out"), 0, "global_buffer"), (Some("bias"), 8, "by_value")]);
}

#[test]
fn assembly_names_what_the_object_relocates() {
    let folder = folder("amd-assembly", MODULE);
    let text = folder.succeed("m.ll -mcpu=gfx942 -mattr=+xnack -o -");
    let lines = [
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942:xnack+\"",
        "\"follow\"@gotpcrel32@hi+12",
        ".quad \"the table\"+4",
        ".section mine,\"aw\",@progbits",
        ".amdhsa_user_sgpr_kernarg_preload_length 3",
        ".actual_access: write_only",
    ];
    lines.into_iter().for_each(|line| assert!(text.contains(line), "{line} is not in\n{text}"));
    ["obj", "hsaco"].into_iter().for_each(|kind| _ = folder.succeed(&format!("m.ll -mcpu=gfx942 -filetype={kind}")));
    assert!(folder.0.join("m.o").exists() && folder.0.join("m.hsaco").exists());
}

#[test]
fn the_header_has_the_version_and_the_modes() {
    let kernel = r#"define amdgpu_kernel void @k() "target-cpu"="gfx942" "target-features"="-xnack" { ret void }"#;
    let version_5 = "\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}";
    let cases = [
        ("", "-O2", 6, 0x64c),
        ("", "-mattr=+xnack,+sramecc --amdhsa-code-object-version=5", 5, 0xf4c),
        ("", "--amdhsa-code-object-version=4", 4, 0x64c),
        (version_5, "-mcpu=gfx1100 --amdhsa-code-object-version=6", 5, 0x41),
        ("", "-mcpu=gfx1036", 6, 0x45),
        ("", "-mcpu=gfx10-3-generic", 6, 0x100_0053),
        ("", "-mcpu=gfx11-generic", 6, 0x100_0054),
    ];
    for (more, flags, version, bits) in cases {
        let file = compile(&folder("amd-header", &format!("{kernel}{more}")), &format!("-filetype=obj {flags}"));
        let object = CodeObject::parse(&file).unwrap();
        assert_eq!((object.version, object.flags), (version, bits), "{flags}");
    }
}

#[test]
fn a_processor_that_cannot_be_used_is_explained() {
    let folder = folder("amd-processor", "define amdgpu_kernel void @k() { ret void }");
    folder.fail("m.ll -mcpu=gfx11-generic --amdhsa-code-object-version=5", 1, "needs code object version 6");
    folder.fail("m.ll -mcpu=gfx1010", 2, "gfx1030, gfx1031");
}

#[test]
fn a_kernel_is_given_what_its_callees_need() {
    let module = r#"
        declare void @outside()
        define void @leaf() noinline {
          %slots = alloca [100 x i32], addrspace(5)
          call void asm sideeffect "; $0", "v,~{v39}"(ptr addrspace(5) %slots)
          ret void
        }
        define void @cycle() noinline { call void @cycle() call void @leaf() ret void }
        define amdgpu_kernel void @plain() { call void @leaf() ret void }
        define amdgpu_kernel void @recursive() { call void @cycle() ret void }
        define amdgpu_kernel void @indirect(ptr %callee) { call void %callee() ret void }
        define amdgpu_kernel void @open() { call void @outside() ret void }
        @table = addrspace(1) global ptr @leaf"#;
    let output = warpwave::compile(module.as_bytes(), &warpwave::Options::new().cpu("gfx1100")).unwrap();
    let needs = output.kernels().iter().map(|kernel| {
        let machine = kernel.machine.as_ref().unwrap();
        (&*kernel.name, machine.vgprs >= 40, kernel.stack_bytes >= 400, machine.dynamic_stack)
    });
    let expected = [
        ("plain", true, true, false),
        ("recursive", true, true, true),
        ("indirect", true, false, true),
        ("open", true, false, true),
    ];
    assert_eq!(needs.collect::<Vec<_>>(), expected);
}

#[test]
fn the_report_says_what_limits_occupancy() {
    let module = |clobber: &str, words: u32| {
        format!(
            r#"@tile = internal addrspace(3) global [{words} x i32] poison
            define amdgpu_kernel void @"a\22b"() "amdgpu-flat-work-group-size"="256,256" {{
              store volatile i32 0, ptr addrspace(3) @tile
              call void asm sideeffect "", "~{{{clobber}}}"()
              ret void
            }}"#
        )
    };
    let cases = [("v3", 1, 8, "hardware"), ("v99", 1, 4, "vgprs"), ("v3", 8192, 2, "shared"), ("s95", 1, 7, "sgprs")];
    for (clobber, words, waves, limit) in cases {
        let json = folder("amd-report", &module(clobber, words)).run("m.ll -mcpu=gfx942 --report=json").2;
        let start = format!(r#""kernels":[{{"name":"a\u0022b","shared_bytes":{},"stack_bytes":0,"#, 4 * words);
        assert!(json.contains(&start), "{json}");
        assert!(json.ends_with(&format!("\"occupancy\":{waves},\"limited_by\":\"{limit}\"}}]}}\n")), "{json}");
    }
    let text = folder("amd-report", &module("v3", 8)).run("m.ll -mcpu=sm_90 -mtriple=nvptx64 --report").2;
    assert!(text.contains("  shared     32 bytes\n"), "{text}");
}

#[test]
fn libraries_get_their_settings() {
    let module = "
        declare i32 @ask()
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %answer = call i32 @ask()
          store i32 %answer, ptr addrspace(1) %out
          ret void
        }";
    let library = "
        @__oclc_ISA_version = external addrspace(4) constant i32
        @__oclc_wavefrontsize64 = external addrspace(4) constant i8
        declare i32 @only_for_waves_of_32()
        define i32 @ask() {
          %wide = load i8, ptr addrspace(4) @__oclc_wavefrontsize64
          %is_narrow = icmp eq i8 %wide, 0
          br i1 %is_narrow, label %narrow, label %version
        narrow:
          %other = call i32 @only_for_waves_of_32()
          ret i32 %other
        version:
          %number = load i32, ptr addrspace(4) @__oclc_ISA_version
          ret i32 %number
        }";
    let folder = folder("amd-libraries", module);
    folder.write("lib.ll", library);
    assert_eq!(stored(&folder, "m.ll -mcpu=gfx942 --link lib.ll one.npy"), 9402);
    assert_eq!(stored(&folder, "m.ll -mcpu=gfx1100 -mattr=+wavefrontsize64 -O0 --link lib.ll one.npy"), 11000);
    folder.fail(
        "m.ll -mcpu=gfx1100 --link lib.ll -filetype=hsaco",
        1,
        "`k` uses `only_for_waves_of_32`, which is undefined",
    );
}

#[test]
fn constructors_become_a_kernel_that_calls_them_by_priority() {
    let module = "
        @llvm.global_ctors = appending addrspace(1) global [2 x { i32, ptr, ptr }] [
          { i32, ptr, ptr } { i32 9, ptr @late, ptr null }, { i32, ptr, ptr } { i32 1, ptr @early, ptr null }]
        declare hidden void @late()
        declare hidden void @early()";
    let text = folder("amd-constructors", module).succeed("m.ll -mcpu=gfx942 -o -");
    assert!(text.contains(".kind: init") && text.find("\"early\"@").unwrap() < text.find("\"late\"@").unwrap());
}

#[test]
fn jumps_reach_across_long_code() {
    let module = r#"
        define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %rounds) {
        entry:
          %is_idle = icmp eq i32 %rounds, 0
          br i1 %is_idle, label %done, label %loop
        loop:
          %count = phi i32 [0, %entry], [%next, %loop]
          call void asm sideeffect ".fill 33000, 4, 0xbf800000", ""()
          %next = add i32 %count, 1
          %is_last = icmp eq i32 %next, %rounds
          br i1 %is_last, label %done, label %loop
        done:
          %result = phi i32 [0, %entry], [%next, %loop]
          %bias = load volatile i32, ptr addrspace(1) @bias
          %sum = add i32 %result, %bias
          store i32 %sum, ptr addrspace(1) %out
          ret void
        }
        @bias = internal addrspace(1) global i32 100"#;
    let folder = folder("amd-jumps", module);
    assert_eq!(stored(&folder, "m.ll -mcpu=gfx942 one.npy i32:0"), 100);
    assert_eq!(stored(&folder, "m.ll -mcpu=gfx1100 one.npy i32:2"), 102);
}

#[test]
fn mistakes_are_named() {
    let kernel = |body: &str| format!("define amdgpu_kernel void @k() {{\n{body}\nret void }}");
    let big_stack = "%a = alloca [200000 x i8], addrspace(5)\nstore volatile i8 0, ptr addrspace(5) %a\n\
        call void asm sideeffect \"\", \"v\"(ptr addrspace(5) %a)";
    let modes = "define void @f() \"target-features\"=\"+xnack\" { ret void }
        define void @g() \"target-features\"=\"-xnack\" { ret void }";
    let cases = [
        (kernel(""), "-mattr=+xnak", 2, "did you mean `xnack`?"),
        (kernel(""), "-mattr=+wavefrontsize32", 2, "gfx942 has no waves of 32"),
        (kernel(""), "-amdhsa-code-object-version=3", 2, "version 3 is not supported"),
        (kernel(""), "-mtriple=nvptx64-nvidia-cuda", 1, "is not for gfx942"),
        (kernel(big_stack), "-O2", 1, "bytes of stack, and the limit is 131056"),
        (
            kernel("call void asm sideeffect \"s_nop 0\\0Av_wrong v0\", \"\"()"),
            "-O2",
            1,
            "m.ll:2:1: error: in the assembly `v_wrong v0`",
        ),
        (modes.to_owned(), "-O2", 1, "opposite settings of `xnack`"),
        ("@t = thread_local addrspace(1) global i32 0".to_owned(), "-O2", 1, "thread-local"),
    ];
    for (module, flags, status, complaint) in cases {
        folder("amd-mistakes", &module).fail(&format!("m.ll -mcpu=gfx942 {flags}"), status, complaint);
    }
}

#[test]
fn every_pass_can_be_named() {
    let folder = folder("amd-passes", MODULE);
    let trace = folder.run("m.ll -mcpu=gfx1100 --print-after=all").2;
    let passes = trace.lines().filter_map(|line| line.strip_prefix("; After "));
    let flags: String = passes.map(|pass| format!(" --print-after={pass}")).collect();
    assert_eq!(folder.run(&format!("m.ll -mcpu=gfx1100{flags}")).2, trace);
}
