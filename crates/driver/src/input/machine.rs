//! Completes the options from the text: by a command line in it, by its IR, and last by the names that it uses.

use lanescope_mir::IrSection;
use lanescope_paste::{Note, NoteKind, Paste, current_triple};
use lanescope_target::catalog::{self, Entry};

use crate::Options;

/// Also gives the targets to choose from, if that leaves several.
pub(super) fn complete(given: &Options, paste: &mut Paste, text: &str) -> (Options, Vec<&'static Entry>) {
    let mut notes = Vec::new();
    let mut note = |kind, message| notes.push(Note { kind, message, span: 0..0 });
    let mut options = given.clone();
    let logged = paste.log.as_ref().and_then(|log| log.triple.clone());
    let in_ir = paste.file.ir.as_ref().and_then(IrSection::triple).map(str::to_owned).or(logged.clone());
    let in_ir = in_ir.filter(|triple| !triple.is_empty());
    let is_chosen = |options: &Options| options.triple.is_some() || options.arch.is_some();

    // A command that is no RUN line may be about something else, so the IR has the say.
    let command =
        paste.command.as_ref().filter(|command| !is_chosen(given) && (command.is_run_line || in_ir.is_none()));
    if let Some((command, Ok((found, _)))) =
        command.map(|command| (command, Options::from_words(command.flags.clone())))
    {
        options = with_defaults_from(given, found);
        if !command.is_run_line {
            note(NoteKind::Recognised, format!("a command line with {}", command.flags.join(" ")));
        }
    }
    options.triple = options.triple.or(logged);

    let stated = options.triple.clone().or(in_ir.clone());
    if let Some((old, (triple, cpu))) = stated.as_ref().and_then(|old| Some((old, current_triple(old)?))) {
        let with_cpu = cpu.as_ref().map(|cpu| format!(" with -mcpu={cpu}")).unwrap_or_default();
        note(NoteKind::Repaired, format!("the triple '{old}' is '{triple}'{with_cpu} in LLVM 22"));
        (options.triple, options.cpu) = (Some(triple), options.cpu.or(cpu));
    }
    if let (Some(ir), Some(old)) = (&mut paste.file.ir, &in_ir)
        && let Some((triple, _)) = current_triple(old)
    {
        ir.text = ir.text.replace(&format!("\"{old}\""), &format!("\"{triple}\""));
    }

    let names_target = is_chosen(&options) || in_ir.is_some();
    let names_subtarget = options.cpu.is_some() || !options.features.is_empty();
    let says_all = paste.source.is_file() || paste.log.as_ref().is_some_and(|log| log.knows_attributes());
    let mut candidates = Vec::new();
    if !paste.file.functions.is_empty() && !(names_target && (names_subtarget || says_all)) {
        let vocabulary = paste.vocabulary(text);
        candidates = match names_target {
            true => options.triple.as_deref().and_then(catalog::for_triple).into_iter().collect(),
            false => vocabulary.targets(),
        };
        if let [target] = *candidates {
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
                note(NoteKind::Assumed, format!("{}, going by the opcodes and registers", flags.join(" ")));
            }
            candidates.clear();
        }
    }
    paste.notes.extend(notes);
    (options, candidates)
}

/// `given`, with the machine of `found` wherever it is silent.
fn with_defaults_from(given: &Options, found: Options) -> Options {
    Options {
        triple: found.triple,
        arch: found.arch,
        cpu: given.cpu.clone().or(found.cpu),
        features: found.features + &given.features,
        sub_reg_liveness: given.sub_reg_liveness.or(found.sub_reg_liveness),
        switches: [&found.switches[..], &given.switches[..]].concat(),
        ..given.clone()
    }
}
