//! Regenerates the target packs: builds the C++ probe against LLVM, runs it once for each entry of `targets.json`,
//! and compresses what it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use lanescope_target::Pack;
use serde_json::Value;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Parser)]
#[command(about)]
struct Arguments {
    /// The packs to regenerate [default: all]
    packs: Vec<String>,
    /// The llvm-config of the LLVM to ask
    #[arg(long, default_value = "llvm-config-22")]
    llvm_config: String,
    /// Where the packs go
    #[arg(long, default_value_os_t = Path::new(CRATE).join("../target/packs"))]
    out: PathBuf,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut targets: Vec<Value> = serde_json::from_str(include_str!("../targets.json"))?;
    for name in &arguments.packs {
        ensure!(targets.iter().any(|target| target["name"] == **name), "targets.json has no target named {name}");
    }
    targets.retain(|target| arguments.packs.is_empty() || arguments.packs.iter().any(|name| target["name"] == **name));

    let scratch = tempfile::tempdir()?;
    let probe = scratch.path().join("probe");
    build_probe(&arguments.llvm_config, &probe)?;
    fs::create_dir_all(&arguments.out)?;
    for target in targets {
        let pack: Pack = serde_json::from_str(&output(Command::new(&probe).arg(target.to_string()))?)?;
        let path = arguments.out.join(format!("{}.pack", pack.name));
        fs::write(&path, pack.into_bytes())?;
        println!("{}", path.display());
    }
    Ok(())
}

fn build_probe(llvm_config: &str, probe: &Path) -> Result<()> {
    let flags = output(Command::new(llvm_config).args(["--cxxflags", "--ldflags", "--libs", "--system-libs"]))?;
    let main = Path::new(CRATE).join("probe/main.cpp");
    output(Command::new("c++").arg(main).arg("-o").arg(probe).args(flags.split_whitespace())).map(drop)
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
