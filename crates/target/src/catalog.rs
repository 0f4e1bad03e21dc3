//! The packs that ship with Lanescope, and which triple needs which.

/// What can be said about a pack without loading it.
#[derive(Debug)]
pub struct Entry {
    /// The pack's file is `NAME.pack`.
    pub name: &'static str,
    pub title: &'static str,
    /// A typical triple.
    pub triple: &'static str,
    /// How its triples start.
    architectures: &'static [&'static str],
    #[cfg(feature = "embedded")]
    bytes: &'static [u8],
}

macro_rules! entry {
    ($name:literal, $title:literal, $triple:literal, $architectures:expr) => {
        Entry {
            name: $name,
            title: $title,
            triple: $triple,
            architectures: &$architectures,
            #[cfg(feature = "embedded")]
            bytes: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".pack")),
        }
    };
}

/// AArch64 precedes ARM, which would otherwise claim `arm64`.
pub static ENTRIES: &[Entry] = &[
    entry!("aarch64", "AArch64", "aarch64-linux-gnu", ["aarch64", "arm64"]),
    entry!("amdgpu", "AMDGPU", "amdgcn-amd-amdhsa", ["amdgcn"]),
    entry!("arm", "ARM and Thumb", "thumbv7-linux-gnueabihf", ["arm", "thumb", "xscale"]),
    entry!("avr", "AVR", "avr", ["avr"]),
    entry!("bpf", "BPF", "bpfel", ["bpf"]),
    entry!("hexagon", "Hexagon", "hexagon-unknown-linux-musl", ["hexagon"]),
    entry!("lanai", "Lanai", "lanai", ["lanai"]),
    entry!("loongarch", "LoongArch", "loongarch64", ["loongarch"]),
    entry!("m68k", "M68k", "m68k-linux-gnu", ["m68k"]),
    entry!("mips", "Mips", "mips-linux-gnu", ["mips"]),
    entry!("msp430", "MSP430", "msp430", ["msp430"]),
    entry!("powerpc", "PowerPC", "powerpc64le-linux-gnu", ["powerpc", "ppc"]),
    entry!("r600", "R600", "r600", ["r600"]),
    entry!("riscv", "RISC-V", "riscv64-linux-gnu", ["riscv"]),
    entry!("sparc", "SPARC", "sparcv9-linux-gnu", ["sparc"]),
    entry!("systemz", "SystemZ", "s390x-linux-gnu", ["s390x", "systemz"]),
    entry!("ve", "VE", "ve-linux-gnu", ["ve-"]),
    entry!("x86", "X86", "x86_64-linux-gnu", ["x86", "amd64", "i386", "i486", "i586", "i686", "i786"]),
    entry!("xcore", "XCore", "xcore", ["xcore"]),
    entry!("xtensa", "Xtensa", "xtensa", ["xtensa"]),
];

pub fn for_triple(triple: &str) -> Option<&'static Entry> {
    let triple = format!("{triple}-");
    ENTRIES.iter().find(|entry| entry.architectures.iter().any(|start| triple.starts_with(start)))
}

#[cfg(feature = "embedded")]
impl Entry {
    pub fn load(&self) -> std::sync::Arc<crate::Pack> {
        use crate::parts::Part;
        let parts = Part::all_embedded(self.bytes);
        let mut pack = crate::Pack::from_parts(parts).expect("the packs built into the program are whole");
        pack.scheduling = self.models().map(Part::all_embedded).map(crate::scheduling::SchedulingModels::from_parts);
        pack.into()
    }

    fn models(&self) -> Option<&'static [u8]> {
        Some(match self.name {
            "aarch64" => include_bytes!(concat!(env!("OUT_DIR"), "/aarch64.models")),
            "arm" => include_bytes!(concat!(env!("OUT_DIR"), "/arm.models")),
            "powerpc" => include_bytes!(concat!(env!("OUT_DIR"), "/powerpc.models")),
            "riscv" => include_bytes!(concat!(env!("OUT_DIR"), "/riscv.models")),
            "x86" => include_bytes!(concat!(env!("OUT_DIR"), "/x86.models")),
            _ => return None,
        })
    }
}
