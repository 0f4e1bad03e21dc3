//! Reserved registers, allocation orders and spill code against `llc`, over triples, features, flags, attributes and frames.
//!
//! Each function keeps more values of a class alive than there are registers. The fast allocator hands the registers out in
//! their order and then spills, so its output shows all three. By default a selection runs; `LANESCOPE_SWEEP=all` runs all.

use std::fmt::Write;

use crate::support::{for_each, lanescope, run};

struct Sweep {
    /// Each is a triple and any further flags.
    machines: &'static [&'static str],
    /// With how many values to make of each.
    classes: &'static [(&'static str, usize)],
    /// What a function has besides its frame: a calling convention before `@`, and parameters and attributes after it.
    signatures: &'static [&'static str],
}

const COMMON_SIGNATURES: [&str; 14] = [
    "@()",
    "@() minsize optsize",
    "@() \"frame-pointer\"=\"all\"",
    "@() \"frame-pointer\"=\"non-leaf\"",
    "@() \"frame-pointer\"=\"non-leaf-no-reserve\"",
    "@() \"frame-pointer\"=\"reserved\"",
    "@() \"frame-pointer\"=\"none\"",
    "@() \"stackrealign\"",
    "@() \"no-realign-stack\"",
    "@() \"no-realign-stack\" \"frame-pointer\"=\"all\"",
    "@() alignstack(32)",
    "@(ptr swifterror %e)",
    "fastcc @()",
    "coldcc @()",
];

const VARIABLE: &str = "stack: [{ id: 0, type: variable-sized, alignment: 1 }]";
const FRAMES: [&[&str]; 16] = [
    &["frameInfo: { maxCallFrameSize: 0 }"],
    &[],
    &["frameInfo: { maxCallFrameSize: 0, hasCalls: true }"],
    &["frameInfo: { maxCallFrameSize: 600 }"],
    &["frameInfo: { maxCallFrameSize: 0, isFrameAddressTaken: true }"],
    &["frameInfo: { maxCallFrameSize: 0, hasStackMap: true }"],
    &["frameInfo: { maxCallFrameSize: 0, maxAlignment: 8 }"],
    &["frameInfo: { maxCallFrameSize: 0 }", "stack: [{ id: 0, size: 16, alignment: 16 }]"],
    &["frameInfo: { maxCallFrameSize: 4096, maxAlignment: 256 }"],
    &["frameInfo: { maxCallFrameSize: 0, maxAlignment: 256, hasOpaqueSPAdjustment: true }"],
    &["frameInfo: { maxCallFrameSize: 0 }", VARIABLE],
    &["frameInfo: { maxCallFrameSize: 0, localFrameSize: 300 }", VARIABLE],
    &["frameInfo: { maxCallFrameSize: 0, maxAlignment: 256 }", VARIABLE],
    &["frameInfo: { maxCallFrameSize: 0 }", "hasEHFunclets: true"],
    &["frameInfo: { maxCallFrameSize: 0 }", "exposesReturnsTwice: true"],
    &["frameInfo: { maxCallFrameSize: 0 }", "callsEHReturn: true"],
];

const SWEEPS: &[Sweep] = &[
    Sweep {
        machines: &[
            "aarch64-linux-gnu",
            "arm64ec-pc-windows-msvc",
            "aarch64-linux-gnu -mattr=+sve2,+sme",
            "aarch64-linux-gnu -mattr=+sme -frame-pointer=all",
            "aarch64-linux-gnu -mattr=+reserve-x7,+reserve-x18,+reserve-lr-for-ra",
            "aarch64-linux-gnu -reserve-regs-for-regalloc=X8,X9,LR",
            "aarch64-linux-android -mcpu=neoverse-v2",
            "aarch64_be-none-elf -stackrealign",
            "aarch64_lfi-linux-gnu",
            "aarch64-unknown-fuchsia",
            "aarch64-pc-windows-msvc",
            "aarch64-w64-mingw32",
            "arm64-apple-macosx",
            "arm64_32-apple-watchos",
        ],
        classes: &[("gpr64", 32), ("fpr128", 33), ("xseqpairsclass", 17)],
        signatures: &[
            "ghccc @()",
            "preserve_mostcc @()",
            "preserve_allcc @()",
            "preserve_nonecc @()",
            "anyregcc @()",
            "swifttailcc @()",
            "cxx_fast_tlscc @()",
            "win64cc @()",
            "graalcc @()",
            "aarch64_vector_pcs @()",
            "aarch64_sve_vector_pcs @()",
            "@(<vscale x 4 x i32> %v)",
            "@() speculative_load_hardening",
            "@() \"aarch64_pstate_sm_body\" \"target-features\"=\"+sme\"",
            "@() nounwind \"aarch64_pstate_sm_enabled\" \"target-features\"=\"+sme\"",
            "@() \"aarch64_pstate_sm_compatible\"",
        ],
    },
    Sweep {
        machines: &[
            "thumbv7m-none-eabi -mattr=+aapcs-frame-chain,+vfp4d16",
            "armv7-none-eabi -relocation-model=rwpi",
            "armv7-linux-gnueabihf",
            "armv7-linux-gnueabihf -mcpu=cortex-r5",
            "armv7-linux-gnu -mattr=+neon",
            "armv7-none-eabi -target-abi=apcs-gnu -mattr=+vfp3d16,-d32",
            "armv7r-none-eabi -mattr=+vfp3d16,+reserve-r9",
            "armebv7-linux-gnueabi -frame-pointer=non-leaf",
            "arm-linux-gnueabi -mattr=+vfp2",
            "armv5te-linux-gnueabi -mattr=+vfp2",
            "armv6-linux-gnueabihf -mcpu=arm1176jzf-s",
            "armv6-apple-darwin -mattr=+vfp2",
            "armv8a-linux-android",
            "thumbv7-linux-gnueabihf",
            "thumbv7-none-eabi -mcpu=cortex-m7",
            "thumbv6t2-none-eabi -mattr=+vfp2",
            "thumbv7em-apple-darwin -mcpu=cortex-m4",
            "thumbv8.1m.main-none-eabi -mcpu=cortex-m55",
            "thumbv7-apple-ios",
            "thumbv7s-apple-ios",
            "thumbv7k-apple-watchos",
            "thumbv7-pc-windows-msvc",
        ],
        classes: &[("gpr", 15), ("rgpr", 15), ("gprpair", 8), ("spr", 33), ("dpr", 33)],
        signatures: &[
            "swifttailcc @()",
            "cxx_fast_tlscc @()",
            "@() \"interrupt\"=\"FIQ\"",
            "@() \"interrupt\"=\"IRQ\"",
            "@() \"interrupt\"=\"IRQ\" \"save-fp\"",
            "@() \"target-features\"=\"+thumb-mode,+thumb2\"",
        ],
    },
    Sweep {
        machines: &["armv7-linux-gnueabihf -mattr=+neon", "thumbv8a-linux-gnueabi", "thumbv7s-apple-ios -mattr=+neon"],
        classes: &[("qpr", 17), ("dpair", 32), ("qqpr", 16)],
        signatures: &[],
    },
    Sweep {
        machines: &["thumbv8.1m.main-none-eabi -mattr=+mve"],
        classes: &[("mqpr", 9), ("mqqpr", 8)],
        signatures: &[],
    },
    Sweep {
        machines: &["thumbv6m-none-eabi", "thumbv8m.base-none-eabi -mattr=+aapcs-frame-chain", "thumbv4t-none-eabi"],
        classes: &[("tgpr", 9)],
        signatures: &[],
    },
    Sweep {
        machines: &["riscv32-unknown-elf -mattr=+f -target-abi=ilp32e"],
        classes: &[("gpr", 32), ("fpr32", 33)],
        signatures: &[],
    },
    Sweep {
        machines: &[
            "x86_64-linux-gnu",
            "x86_64-linux-gnu -mattr=+egpr -frame-pointer=all",
            "x86_64-linux-gnu -mcpu=haswell -stackrealign",
            "x86_64-linux-gnu -mcpu=knl",
            "x86_64-linux-gnu -mcpu=diamondrapids",
            "x86_64-linux-gnux32",
            "x86_64-apple-macosx",
            "x86_64-pc-windows-msvc",
            "x86_64-w64-mingw32 -mcpu=skylake-avx512",
            "x86_64-unknown-uefi",
        ],
        classes: &[("gr64", 32), ("gr8", 37), ("fr16", 17), ("vr128", 17)],
        signatures: &[
            "ghccc @()",
            "preserve_mostcc @()",
            "preserve_allcc @()",
            "preserve_nonecc @()",
            "anyregcc @()",
            "swifttailcc @()",
            "cxx_fast_tlscc @()",
            "win64cc @()",
            "x86_64_sysvcc @()",
            "x86_regcallcc @()",
            "intel_ocl_bicc @()",
            "graalcc @()",
            "@() \"no_caller_saved_registers\"",
            "@() \"no_callee_saved_registers\"",
        ],
    },
    Sweep {
        machines: &[
            "i686-pc-windows-msvc -mattr=+sse2",
            "i686-linux-gnu -mcpu=pentium4",
            "i686-linux-android -mattr=+avx",
            "i386-unknown-freebsd -mattr=+sse2",
            "i386-apple-darwin -mattr=+sse2",
        ],
        classes: &[("gr32", 9), ("gr8", 9), ("vr128", 9)],
        signatures: &["x86_regcallcc @()", "x86_intrcc @(ptr byval(i8) %p)", "@() \"no_caller_saved_registers\""],
    },
    Sweep {
        machines: &[
            "riscv64-linux-gnu -mattr=+d -target-abi=lp64",
            "riscv64-linux-gnu -mattr=+d,+c",
            "riscv64-linux-gnu -mattr=+v -frame-pointer=all",
            "riscv64-linux-gnu -mattr=+d,+reserve-x9 -target-abi=lp64f",
            "riscv64-linux-gnu -mcpu=sifive-x280",
            "riscv32-unknown-elf -mattr=+f",
            "riscv32-unknown-elf -mattr=+e,+f",
        ],
        classes: &[("gpr", 32), ("fpr32", 33), ("vr", 33)],
        signatures: &[
            "ghccc @()",
            "preserve_mostcc @()",
            "graalcc @()",
            "riscv_vector_cc @()",
            "@(<vscale x 4 x i32> %v)",
            "@() \"interrupt\"=\"machine\"",
        ],
    },
    Sweep {
        machines: &[
            "hexagon-unknown-linux-musl -mattr=+hvxv66,+hvx-length128b,+reserved-r19",
            "hexagon -mattr=+hvxv66,+hvx-length64b",
        ],
        classes: &[("intregs", 32), ("doubleregs", 17), ("hvxvr", 33)],
        signatures: &[],
    },
    Sweep {
        machines: &[
            "powerpc64le-linux-gnu",
            "powerpc64le-linux-gnu -mcpu=pwr9 -frame-pointer=all",
            "powerpc64le-linux-gnu -mcpu=pwr10",
            "powerpc64-linux-gnu",
            "powerpc64-linux-gnu -mcpu=pwr10",
            "powerpc64-ibm-aix",
            "powerpc-ibm-aix",
            "powerpc-linux-gnu -mattr=+altivec",
            "powerpc-linux-gnu -mcpu=pwr7 -relocation-model=pic",
        ],
        classes: &[("gprc", 33), ("f8rc", 33), ("vrrc", 33), ("crrc", 9)],
        signatures: &["anyregcc @()", "@() naked"],
    },
    Sweep {
        machines: &["s390x-linux-gnu", "s390x-linux-gnu -mcpu=z15 -frame-pointer=all", "s390x-ibm-zos -mcpu=z15"],
        classes: &[("gr64bit", 17), ("grx32bit", 33), ("gr128bit", 9), ("fp64bit", 17)],
        signatures: &["anyregcc @()", "@() \"backchain\""],
    },
    Sweep {
        machines: &[
            "amdgcn-amd-amdhsa -mcpu=gfx90a",
            "amdgcn-amd-amdhsa -mcpu=gfx600",
            "amdgcn-amd-amdhsa -mcpu=gfx700",
            "amdgcn-amd-amdhsa -mcpu=gfx802",
            "amdgcn-amd-amdhsa -mcpu=gfx900",
            "amdgcn-amd-amdpal -mcpu=gfx900 -mattr=-xnack",
            "amdgcn-amd-amdhsa -mcpu=gfx908",
            "amdgcn-amd-amdhsa -mcpu=gfx942",
            "amdgcn-amd-amdhsa -mcpu=gfx1010",
            "amdgcn-amd-amdhsa -mcpu=gfx1030 -mattr=+wavefrontsize64,+cumode",
            "amdgcn-amd-amdhsa -mcpu=gfx1100",
            "amdgcn-amd-amdhsa -mcpu=gfx1200",
            "amdgcn-amd-amdhsa -mcpu=gfx1250",
        ],
        classes: &[("sgpr_32", 107), ("vgpr_32", 257), ("av_32", 300)],
        signatures: &[
            "amdgpu_kernel @()",
            "amdgpu_kernel @() \"amdgpu-no-flat-scratch-init\" \"amdgpu-waves-per-eu\"=\"8\"",
            "amdgpu_kernel @() \"amdgpu-flat-work-group-size\"=\"1,256\"",
            "amdgpu_kernel @() \"amdgpu-flat-work-group-size\"=\"64,64\" \"amdgpu-waves-per-eu\"=\"10,10\"",
            "amdgpu_kernel @() \"amdgpu-flat-work-group-size\"=\"1,256\" \"amdgpu-agpr-alloc\"=\"0\"",
            "amdgpu_kernel @() \"amdgpu-agpr-alloc\"=\"10,40\" \"amdgpu-num-sgpr\"=\"50\"",
            "amdgpu_kernel @() \"amdgpu-lds-size\"=\"40000\" \"amdgpu-waves-per-eu\"=\"5\"",
            "amdgpu_ps @()",
            "amdgpu_cs @() \"amdgpu-dynamic-vgpr-block-size\"=\"16\"",
            "amdgpu_gfx @()",
            "@() \"amdgpu-num-vgpr\"=\"30\"",
            "@() \"amdgpu-num-vgpr\"=\"9\" \"amdgpu-waves-per-eu\"=\"4,4\"",
            "@() \"amdgpu-waves-per-eu\"=\"7,8\"",
        ],
    },
];

/// As `llc` prints it for a function that is no kernel. Without it, spill code names a placeholder that does not verify.
const AMDGPU_REGISTERS: &str = "machineFunctionInfo: { scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3', \
                                frameOffsetReg: '$sgpr33', stackPtrOffsetReg: '$sgpr32' }";

type Shape = (&'static str, &'static [&'static str]);

impl Sweep {
    /// Every signature with the plainest frame and with one whose stack pointer moves, and a few with every frame.
    fn shapes(&self) -> Vec<Shape> {
        let signatures = COMMON_SIGNATURES.iter().chain(self.signatures);
        let by_signature = signatures.flat_map(|&signature| [(signature, FRAMES[0]), (signature, FRAMES[10])]);
        let by_frame = [0, 3, 8].into_iter().flat_map(|number| FRAMES.map(|frame| (COMMON_SIGNATURES[number], frame)));
        by_signature.chain(by_frame).collect()
    }

    fn file(&self, machine: &str, shapes: &[Shape]) -> String {
        let (mut ir, mut functions) = (String::new(), String::new());
        for (number, (signature, frame)) in shapes.iter().enumerate() {
            writeln!(ir, "  define {} {{ unreachable }}", signature.replace('@', &format!("void @f{number}"))).unwrap();
            let registers = if machine.starts_with("amdgcn") { AMDGPU_REGISTERS } else { "" };
            writeln!(functions, "---\nname: f{number}\ntracksRegLiveness: true\n{}\n{registers}", frame.join("\n"))
                .unwrap();
            functions.push_str("body: |\n  bb.0:\n");
            for &(class, count) in self.classes {
                (0..count).for_each(|value| writeln!(functions, "    %{class}_{value}:{class} = INIT_UNDEF").unwrap());
                (0..count).for_each(|value| writeln!(functions, "    FAKE_USE %{class}_{value}").unwrap());
            }
            functions.push_str("...\n");
        }
        format!("--- |\n{ir}...\n{functions}")
    }

    /// Adds a line for each function that differs, and returns how many `llc` took. It refuses some conventions on some
    /// platforms, and one such function stops it, so a file that it refuses is tried in halves.
    fn compare(&self, machine: &str, shapes: &[Shape], differences: &mut String) -> usize {
        let (flags, file) = (format!("-mtriple={machine} -run-pass=regallocfast"), self.file(machine, shapes));
        let theirs = run("llc-22", flags.split(' ').chain(["-x=mir", "-o", "-"]), &file);
        if theirs.status != Some(0) {
            let (first, second) = shapes.split_at(shapes.len() / 2);
            let halves = if first.is_empty() { vec![] } else { vec![first, second] };
            return halves.into_iter().map(|half| self.compare(machine, half, differences)).sum();
        }
        let ours = lanescope(&format!("{flags} -number-as-llc"), &file).success();
        let (theirs, ours) = (code(&theirs.stdout), code(&ours.stdout));
        assert_eq!((theirs.len(), ours.len()), (shapes.len(), shapes.len()));
        for ((theirs, ours), shape) in theirs.iter().zip(&ours).zip(shapes) {
            // The allocator works upwards.
            if let Some((theirs, ours)) =
                theirs.iter().rev().zip(ours.iter().rev()).find(|(theirs, ours)| theirs != ours)
            {
                writeln!(
                    differences,
                    "{machine} {shape:?}: llc has '{}', and we have '{}'",
                    theirs.trim(),
                    ours.trim()
                )
                .unwrap();
            }
        }
        shapes.len()
    }
}

/// The lines of each function's spill slots and body.
fn code(file: &str) -> Vec<Vec<&str>> {
    fn section<'a>(function: &'a str, key: &'static str) -> impl Iterator<Item = &'a str> {
        function.lines().skip_while(move |line| !line.starts_with(key)).skip(1).take_while(|line| line.starts_with(' '))
    }
    let functions = file.split("\n---\n").skip(1);
    functions
        .map(|function| {
            section(function, "stack:")
                .filter(|line| line.contains("spill-slot"))
                .chain(section(function, "body:"))
                .collect()
        })
        .collect()
}

#[test]
fn registers_are_reserved_ordered_and_spilled_as_in_llc() {
    // Each machine of the selection takes another share of the shapes.
    let stride = if std::env::var("LANESCOPE_SWEEP").as_deref() == Ok("all") { 1 } else { 17 };
    let machines: Vec<_> = SWEEPS
        .iter()
        .flat_map(|sweep| sweep.machines.iter().enumerate().map(move |(turn, name)| (sweep, turn, *name)))
        .collect();
    for_each(
        &machines,
        |(_, _, machine)| (*machine).to_owned(),
        |&(sweep, turn, machine)| {
            // The fifth shape keeps a frame pointer.
            let is_chosen = |&(number, _): &(usize, Shape)| number == 4 || (number + turn) % stride == 0;
            let shapes: Vec<_> =
                sweep.shapes().into_iter().enumerate().filter(is_chosen).map(|(_, shape)| shape).collect();
            let mut differences = String::new();
            let compared = sweep.compare(machine, &shapes, &mut differences);
            assert!(differences.is_empty(), "{differences}");
            assert!(compared > shapes.len() / 2, "llc takes only {compared} of {} functions", shapes.len());
        },
    );
}
