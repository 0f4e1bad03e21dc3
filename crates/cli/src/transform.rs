//! `lanescope FILE`: takes the functions through their steps, several at a time, and prints them. The output is as if
//! they had taken turns.

use std::sync::Arc;

use lanescope_driver::{Keep, Needs, Run};
use lanescope_mir::{DocumentPrinter, Function, PrintOptions, print_file};
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use crate::arguments::Arguments;
use crate::error::{Error, Errors, worst};
use crate::files::{note, write_parts};
use crate::steps::Steps;
use crate::texts::Texts;
use crate::timing::Timing;
use crate::verdicts::Report;

/// On average, with its share of the successors and live-ins.
const BYTES_OF_AN_INSTRUCTION: usize = 64;

/// A finding, or an error in every function, leaves an existing output file alone.
pub fn execute(arguments: &Arguments) -> Result<u8, Error> {
    let mut timing = Timing::start();
    let texts = Texts::read(arguments)?;
    let input = texts.document.input();
    if input.log.as_ref().is_some_and(|log| log.functions.len() > 1 || input.has_steps()) {
        note("note: the first dump is read; 'lanescope check' goes through all of them\n");
    }
    timing.lap("read");

    let keep = if input.options.is_on("verify-lanes") { Keep::Everything } else { Keep::Latest };
    let needs = Needs { decisions: arguments.options.is_on("print-decisions"), keep, first_dump_only: true };
    let print_options = PrintOptions { simplify: input.options.is_on("simplify-mir") };
    let all: Vec<_> = (0..input.file.functions.len()).collect();
    let transform = |mut run: Run| {
        let mut steps = Steps::new(&texts, &arguments.options);
        let result = steps.take(&mut run).map(|()| last_function(run));
        let printed = result.map(|function| {
            // Without IR, the printer needs all the functions at once, to make up a stand-in for it.
            let document = if input.file.ir.is_some() { print_in_parts(&function, print_options) } else { Vec::new() };
            (function, document)
        });
        steps.timing.lap("print");
        Ok((steps, printed))
    };
    let print_ir = || input.file.ir.as_ref().map(|ir| print_file(Some(ir), [], print_options));
    let (outcomes, printed_ir) = rayon::join(|| texts.each(&all, needs, transform), print_ir);

    let (mut errors, mut report) = (Errors::default(), Report::default());
    let (mut functions, mut documents) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        let Some((steps, printed)) = errors.take(outcome) else { continue };
        note(&steps.messages);
        texts.tell(&steps.caveats);
        // What a broken pass leaves behind may well stop a later one, and the finding is the better explanation.
        if !steps.report.has_finding()
            && let Some((function, document)) = errors.take(printed)
        {
            functions.push(function);
            documents.extend(document);
        }
        report.append(steps.report);
        timing.append(steps.timing);
    }
    note(&report.details());
    let status = worst([errors.status, report.exit_status()]);
    let lost = all.len() - functions.len();
    if status != 1 && (lost == 0 || !functions.is_empty()) && arguments.options.value("filetype") != Some("null") {
        match printed_ir {
            Some(ir) if lost == 0 => documents.insert(0, ir),
            _ => documents = vec![print_file(input.file.ir.as_ref(), &functions, print_options)],
        }
        write_parts(arguments.output(), &documents)?;
        if lost > 0 {
            note(&format!("note: the output has {} of the {} functions\n", functions.len(), all.len()));
        }
    }
    timing.lap("print");
    if arguments.options.is_on("time-passes") {
        note(&timing.table());
    }
    // The process is about to end, and freeing these piece by piece takes half as long as making them.
    std::mem::forget((functions, documents));
    std::mem::forget(texts);
    Ok(status)
}

fn print_in_parts(function: &Function, options: PrintOptions) -> Vec<String> {
    let printer = DocumentPrinter::new(function, options);
    let print = |part| {
        let mut text =
            String::with_capacity(BYTES_OF_AN_INSTRUCTION * function.inst_capacity() / printer.parts().len());
        printer.write_part(part, &mut text);
        text
    };
    printer.parts().into_par_iter().map(print).collect()
}

fn last_function(run: Run) -> Function {
    let snapshot = run.version(run.stages.len() - 1).expect("every step has been taken").snapshot.clone();
    drop(run);
    Arc::unwrap_or_clone(snapshot).function
}
