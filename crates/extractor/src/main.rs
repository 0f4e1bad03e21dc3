//! Makes target packs: builds the C++ probe against LLVM, runs it once for each entry of `targets.json`, and compresses
//! what it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use lanescope_target::Pack;
use lanescope_target::scheduling::SchedulingModels;
use serde_json::Value;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Parser)]
#[command(about)]
struct Arguments {
    /// The packs to make [default: all]
    packs: Vec<String>,
    /// The llvm-config of the LLVM to ask
    #[arg(long, default_value = "llvm-config-22")]
    llvm_config: String,
    /// Describes other targets, such as one out of tree, in the form of the built-in targets.json
    #[arg(long, value_name = "FILE", requires = "out")]
    targets: Option<PathBuf>,
    /// Where the packs go [default: over the built-in ones]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Makes the built-in scheduling models in place of the packs
    #[arg(long, conflicts_with_all = ["targets", "out"])]
    models: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let targets = chosen_targets(&arguments)?;
    let version = output(Command::new(&arguments.llvm_config).arg("--version"))?;
    ensure!(
        version.starts_with("22."),
        "{} is of LLVM {}, and packs need LLVM 22",
        arguments.llvm_config,
        version.trim()
    );

    let scratch = tempfile::tempdir()?;
    let probe = scratch.path().join("probe");
    if arguments.models {
        build_probe(&arguments.llvm_config, "scheduling.cpp", &probe)?;
        return make_models(&probe, &targets);
    }
    build_probe(&arguments.llvm_config, "main.cpp", &probe)?;
    let out = arguments.out.unwrap_or_else(|| Path::new(CRATE).join("../target/packs"));
    fs::create_dir_all(&out)?;
    for target in targets {
        let pack: Pack = serde_json::from_str(&output(Command::new(&probe).arg(target.to_string()))?)?;
        let path = out.join(format!("{}.pack", pack.name));
        let bytes = pack.into_bytes();
        Pack::from_bytes(&bytes).with_context(|| format!("{} would be refused", path.display()))?;
        fs::write(&path, bytes)?;
        println!("{}", path.display());
    }
    Ok(())
}

fn make_models(probe: &Path, targets: &[Value]) -> Result<()> {
    for target in targets.iter().filter(|target| target["scheduling"].is_object()) {
        let (tables, models): (_, Vec<_>) =
            serde_json::from_str(&output(Command::new(probe).arg(target.to_string()))?)?;
        let name = target["name"].as_str().expect("the targets have been checked");
        let path = Path::new(CRATE).join(format!("../target/packs/{name}.models"));
        fs::write(&path, SchedulingModels::encode(&tables, &models))?;
        println!("{}", path.display());
    }
    Ok(())
}

fn chosen_targets(arguments: &Arguments) -> Result<Vec<Value>> {
    let (file, text) = match &arguments.targets {
        Some(path) => (&**path, fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?),
        None => (Path::new("targets.json"), include_str!("../targets.json").to_owned()),
    };
    let file = file.display();
    let mut targets: Vec<Value> = serde_json::from_str(&text).with_context(|| format!("{file} is no JSON list"))?;
    for target in &targets {
        let is_word =
            |name: &str| !name.is_empty() && name.chars().all(|part| part.is_alphanumeric() || "-_".contains(part));
        ensure!(target["name"].as_str().is_some_and(is_word), "each target in {file} needs a word for its \"name\"");
        let platforms = target["platforms"].as_array().map_or(&[][..], Vec::as_slice);
        ensure!(
            !platforms.is_empty() && platforms.iter().all(|platform| platform["triple"].is_string()),
            "{} in {file} needs \"platforms\", each with a \"triple\"",
            target["name"]
        );
    }
    for name in &arguments.packs {
        ensure!(targets.iter().any(|target| target["name"] == **name), "{file} has no target named {name}");
    }
    targets.retain(|target| arguments.packs.is_empty() || arguments.packs.iter().any(|name| target["name"] == **name));
    Ok(targets)
}

/// With the compiler that `CXX` names, which must suit the one that built LLVM.
fn build_probe(llvm_config: &str, source: &str, probe: &Path) -> Result<()> {
    let flags = output(Command::new(llvm_config).args(["--cxxflags", "--ldflags", "--libs", "--system-libs"]))?;
    // The shared libraries of a build tree are not on the loader's path.
    let libraries = output(Command::new(llvm_config).arg("--libdir"))?;
    let mut compile = Command::new(std::env::var_os("CXX").unwrap_or("c++".into()));
    compile.arg(Path::new(CRATE).join("probe").join(source)).arg("-o").arg(probe).args(flags.split_whitespace());
    output(compile.arg(format!("-Wl,-rpath,{}", libraries.trim()))).map(drop)
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
