//! Completes the options from the text: by a command line in it, by its IR, and last by the names that it uses.

use lanescope_mir::IrSection;
use lanescope_paste::{Command, Note, NoteKind, Paste, current_triple};
use lanescope_target::catalog::{self, Entry};

use crate::Options;
use crate::flags::{Effect, Flag, flags_in_text, selects_passes};
use crate::options::unsupported_in;

/// The result has no `arch`: its triple says it all. Also gives the targets to choose from, if several fit.
pub(super) fn complete(given: &Options, paste: &mut Paste, text: &str) -> (Options, Vec<&'static Entry>) {
    let mut notes = Vec::new();
    let logged = paste.log.as_ref().and_then(|log| log.triple.clone());
    let in_ir = paste.file.ir.as_ref().and_then(IrSection::triple).map(str::to_owned).or(logged);
    let in_ir = in_ir.filter(|triple| !triple.is_empty());

    let mut options = match &paste.command {
        Some(command) => with_command(given, command, in_ir.as_deref(), &mut notes),
        None => given.clone(),
    };
    let stated = options.triple.take().filter(|triple| !triple.is_empty()).or(in_ir.clone());
    options.triple = with_arch(stated, options.arch.take().as_deref());

    if let Some(old) = &options.triple
        && let Some((triple, cpu)) = current_triple(old)
    {
        let with_cpu = cpu.as_ref().map(|cpu| format!(" with -mcpu={cpu}")).unwrap_or_default();
        notes.push(note(NoteKind::Repaired, format!("the triple '{old}' is '{triple}'{with_cpu} in LLVM 22")));
        (options.triple, options.cpu) = (Some(triple), options.cpu.or(cpu));
    }
    if let (Some(ir), Some(old)) = (&mut paste.file.ir, &in_ir)
        && let Some((triple, _)) = current_triple(old)
    {
        ir.text = ir.text.replace(&format!("\"{old}\""), &format!("\"{triple}\"")).into();
    }
    let candidates = guess_from_names(&mut options, paste, text, &mut notes);
    paste.notes.extend(notes);
    (options, candidates)
}

fn note(kind: NoteKind, message: String) -> Note {
    Note { kind, message, span: 0..0 }
}

/// The command's flags, and then the given ones, each of which overrides only itself.
fn with_command(given: &Options, command: &Command, in_ir: Option<&str>, notes: &mut Vec<Note>) -> Options {
    let mut flags = flags_in_text(command);
    let names_target = |flag: &Flag| matches!(&*flag.name, "mtriple" | "march");
    // A command that is no RUN line may be about something else, so the IR decides.
    if let (false, Some(in_ir)) = (command.is_run_line, in_ir) {
        let pack_of = |triple: &str| catalog::for_triple(triple).map(|entry| entry.name);
        let is_for_other_target =
            |flag: &Flag| flag.name == "mtriple" && flag.text().ok().and_then(pack_of) != pack_of(in_ir);
        if flags.iter().any(is_for_other_target) {
            flags.clear();
        }
        flags.retain(|flag| !names_target(flag));
    }
    flags.retain(|flag| !given.flags.iter().any(|own| overrides(own, flag)) && !given.ignored.contains(&flag.name));

    let origin = if command.is_run_line { "the RUN line" } else { "the command line in the text" };
    let mut options = Options { ignored: given.ignored.clone(), ..Options::default() };
    for flag in flags {
        let mut tried = options.clone();
        let mut result = tried.add(flag.clone());
        // We refuse what a test asks for and we cannot do. Any other command may only tell where the text came from.
        if !command.is_run_line && !unsupported_in(&flag).is_empty() {
            let message = format!("{origin} has {flag}, which Lanescope's passes do not follow");
            notes.push(note(NoteKind::Warning, message));
            result = result.map(|()| tried.unfollowed.push(flag.name.clone()));
        }
        match result {
            Ok(()) => options = tried,
            Err(cause) => notes.push(note(NoteKind::Warning, format!("{flag} in {origin} is ignored: {cause}"))),
        }
    }
    let matters = |flag: &&Flag| flag.effect() != Ok(Effect::None);
    let counted: Vec<_> = options.flags.iter().filter(matters).map(Flag::to_string).collect();
    if !command.is_run_line && !counted.is_empty() {
        notes.push(note(NoteKind::Recognised, format!("a command line with {}", counted.join(" "))));
    }
    for flag in &given.flags {
        options.add(flag.clone()).expect("the text's flags that would clash with a given one have been left out");
    }
    options
}

fn overrides(given: &Flag, in_text: &Flag) -> bool {
    if selects_passes(given) && selects_passes(in_text) {
        // A start and a stop go together. Any other two would contradict each other.
        let ends = [given, in_text].map(|flag| flag.name.split('-').next());
        return !matches!(ends, [Some("start"), Some("stop")] | [Some("stop"), Some("start")]);
    }
    match (&*given.name, &*in_text.name) {
        // Features add up, and the later of two that clash wins.
        ("mattr", _) => false,
        ("mtriple", "march") => true,
        (own, other) => own == other,
    }
}

/// `-march` replaces the first part of the triple.
fn with_arch(triple: Option<String>, arch: Option<&str>) -> Option<String> {
    let arch = match arch {
        None => return triple,
        Some("x86-64") => "x86_64",
        Some("x86") => "i386",
        Some(other) => other,
    };
    let triple = triple.unwrap_or_default();
    // The triple may know the architecture more exactly: `thumbv7m` for `thumb`.
    if triple.starts_with(arch) {
        return Some(triple);
    }
    Some([arch, triple.find('-').map_or("", |dash| &triple[dash..])].concat())
}

/// Fills in the target and the subtarget where nothing names them. Gives the targets that fit, if several do.
fn guess_from_names(options: &mut Options, paste: &Paste, text: &str, notes: &mut Vec<Note>) -> Vec<&'static Entry> {
    let names_target = options.triple.is_some();
    let names_subtarget = options.cpu.is_some() || !options.features.is_empty();
    let says_all = paste.source.is_file() || paste.log.as_ref().is_some_and(|log| log.knows_attributes());
    if paste.file.functions.is_empty() || (names_target && (names_subtarget || says_all)) {
        return Vec::new();
    }
    let vocabulary = paste.vocabulary(text);
    let candidates = match &options.triple {
        Some(triple) => catalog::for_triple(triple).into_iter().collect(),
        None => vocabulary.targets(),
    };
    let [target] = *candidates else { return candidates };
    let (guess, mut flags) = (vocabulary.subtarget(target), Vec::new());
    if !names_target {
        flags.push(format!("-mtriple={}", options.triple.insert(guess.triple)));
    }
    if !names_subtarget && !guess.cpu.is_empty() {
        flags.push(format!("-mcpu={}", options.cpu.insert(guess.cpu)));
    }
    if !names_subtarget && !guess.features.is_empty() {
        flags.push(format!("-mattr={}", guess.features));
        options.features = format!(",{}", guess.features);
    }
    if !flags.is_empty() {
        notes.push(note(NoteKind::Assumed, format!("{}, going by the opcodes and registers", flags.join(" "))));
    }
    Vec::new()
}
