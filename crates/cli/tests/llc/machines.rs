//! The machines that the programs in `tests/programs` are built for, and building and running them.

use std::path::Path;

use crate::support::{Finished, repository, run};

pub struct Machine {
    pub name: &'static str,
    triple: &'static str,
    clang: &'static str,
    llc: &'static str,
    /// Empty if programs for it cannot be run.
    qemu: &'static str,
}

pub static MACHINES: [Machine; 9] = [
    Machine { name: "aarch64", triple: "aarch64-linux-gnu", clang: "", llc: "", qemu: "qemu-aarch64" },
    Machine {
        name: "aarch64 with lanes",
        triple: "aarch64-linux-gnu",
        clang: "-march=armv8-a+sve2",
        llc: "-mattr=+sve2 -aarch64-enable-subreg-liveness-tracking",
        qemu: "qemu-aarch64 -cpu max,sve-default-vector-length=32",
    },
    Machine {
        name: "riscv",
        triple: "riscv64-linux-gnu",
        clang: "-march=rv64gcv",
        llc: "-mattr=+m,+a,+f,+d,+c,+v",
        qemu: "qemu-riscv64 -cpu rv64,v=true,vlen=256,vext_spec=v1.0",
    },
    Machine {
        name: "hexagon",
        triple: "hexagon-unknown-linux-musl",
        clang: "-mv67 -mhvx -mhvx-length=128b -G0",
        llc: "-mcpu=hexagonv67 -mattr=+hvxv67,+hvx-length128b -hexagon-small-data-threshold=0",
        qemu: "qemu-hexagon",
    },
    Machine { name: "x86", triple: "x86_64-linux-gnu", clang: "", llc: "-no-x86-call-frame-opt", qemu: "qemu-x86_64" },
    Machine {
        name: "thumb",
        triple: "thumbv7-linux-gnueabihf",
        clang: "-mthumb -mfpu=neon",
        llc: "-mattr=+neon",
        qemu: "qemu-arm",
    },
    // Before Power10, calls read the pointer to the table of contents, and llc cannot read back MIR that does.
    Machine {
        name: "powerpc",
        triple: "powerpc64le-linux-gnu",
        clang: "-mcpu=pwr10",
        llc: "-mcpu=pwr10",
        qemu: "qemu-ppc64le -cpu power10",
    },
    Machine { name: "systemz", triple: "s390x-linux-gnu", clang: "-march=z13", llc: "-mcpu=z13", qemu: "qemu-s390x" },
    Machine {
        name: "amdgpu",
        triple: "amdgcn-amd-amdhsa",
        clang: "-mcpu=gfx900 -nogpulib",
        llc: "-mcpu=gfx900",
        qemu: "",
    },
];

impl Machine {
    pub fn flags(&self) -> String {
        format!("-mtriple={} {}", self.triple, self.llc)
    }

    pub fn can_run(&self) -> bool {
        !self.qemu.is_empty()
    }

    fn clang(&self, source: &str, output: &str) -> String {
        let path = repository().join("tests/programs").join(source);
        let flags =
            format!("--target={} {} -O2 -ffreestanding -fno-pic -fno-jump-tables {output}", self.triple, self.clang);
        run("clang-22", flags.split_whitespace().chain([path.to_str().unwrap()]), "").success().stdout
    }

    pub fn ir(&self, source: &str) -> String {
        self.clang(source, "-S -emit-llvm -o -")
    }

    /// Has llc make an object of `text`, links it with the runtime, and returns what it prints.
    pub fn execute(&self, llc_flags: &str, text: &str) -> String {
        self.try_to_execute(llc_flags, text, 20).unwrap_or_else(|llc| llc.success()).success().stdout
    }

    /// The same for a function that the program `caller` calls.
    pub fn execute_called_by(&self, caller: &str, llc_flags: &str, text: &str) -> String {
        self.link_and_run(&["runtime.c", caller], llc_flags, text, 20)
            .unwrap_or_else(|llc| llc.success())
            .success()
            .stdout
    }

    /// Fails with llc's run if that refuses the text.
    pub fn try_to_execute(&self, llc_flags: &str, text: &str, seconds: u32) -> Result<Finished, Finished> {
        self.link_and_run(&["runtime.c"], llc_flags, text, seconds)
    }

    fn link_and_run(&self, sources: &[&str], llc_flags: &str, text: &str, seconds: u32) -> Result<Finished, Finished> {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| display(&folder.path().join(name));
        let (mut objects, program) = (vec![path("program.o")], path("program"));
        let flags = format!("{} {llc_flags} -filetype=obj -o {}", self.flags(), objects[0]);
        let llc = run("llc-22", flags.split_whitespace(), text);
        if llc.status != Some(0) {
            return Err(llc);
        }
        for source in sources {
            let object = path(&format!("{source}.o"));
            self.clang(source, &format!("-fno-vectorize -c -o {object}"));
            objects.push(object);
        }
        run("ld.lld-22", ["-static", "-o", &program].into_iter().chain(objects.iter().map(String::as_str)), "")
            .success();
        Ok(run("timeout", [&*seconds.to_string()].into_iter().chain(self.qemu.split(' ')).chain([&*program]), ""))
    }
}

fn display(path: &Path) -> String {
    path.display().to_string()
}
