//! Takes the functions of a file through their steps, several at a time. The output is as if they had taken turns.

use std::cmp::Reverse;
use std::num::NonZero;
use std::sync::Arc;

use lanescope_driver::{Input, LoadedFunction, Plan};
use lanescope_mir::{Diagnostic, Function, FunctionSource, Place, PrintOptions, print_file};
use lanescope_pass::Failure;
use lanescope_paste::Note;
use lanescope_target::{Pack, catalog};
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::arguments::Arguments;
use crate::report::{Error, Source};
use crate::steps::Run;
use crate::timing::Timing;
use crate::verdicts::Report;
use crate::{load, note};

/// With more, starting the threads takes longer than a small file does.
const MAX_THREADS: usize = 8;
/// As much as the main thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// Returns the MIR to print, and what `-verify-lanes` has found.
pub fn file(source: &Source, arguments: &Arguments) -> Result<(String, Report), Error> {
    start_threads(arguments.threads)?;
    let mut timing = Timing::start();
    let named = arguments.options.triple.as_deref().and_then(catalog::for_triple);
    let (input, preloaded) = rayon::join(
        || Input::read(source.text, &arguments.options),
        || named.filter(|_| arguments.target_pack.is_none()).map(catalog::Entry::load),
    );
    if input.file.is_ir_only {
        note("warning: the file has an IR section and no machine function\n");
    } else if !input.file.diagnostics.is_empty() {
        return Err(source.refuse(&input.file.diagnostics));
    }
    load::tell(source, &input.notes);
    if input.log.as_ref().is_some_and(|log| log.functions.len() > 1 || log.functions[0].steps.len() > 1) {
        note("note: the first dump is read; 'lanescope check' goes through all of them\n");
    }
    let pack = match preloaded.filter(|pack| input.pack_needed().is_ok_and(|needed| needed.name == pack.name)) {
        Some(pack) => pack,
        None => load::pack(&input, arguments.target_pack.as_deref())?,
    };
    timing.lap("read");

    // The largest go first, so that no thread is left with one at the end.
    let mut queue: Vec<_> = input.file.functions.iter().enumerate().collect();
    queue.sort_by_key(|(_, function)| Reverse(function.body().len()));
    let job = Job { source, arguments, input: &input, pack: &pack };
    let mut done: Vec<_> = queue.into_iter().par_bridge().map(|(place, function)| (place, job.run(function))).collect();
    done.sort_by_key(|&(place, _)| place);

    let (mut warnings, mut report) = (input.warnings(&pack), Report::default());
    let (mut documents, mut functions) = (Vec::new(), Vec::new());
    for (_, (Remarks { notes, caveats, run }, output)) in done {
        load::tell(source, &notes);
        note(&run.messages);
        report.append(run.report);
        timing.append(run.timing);
        caveats.into_iter().for_each(|caveat| warnings.extend(Some(caveat).filter(|new| !warnings.contains(new))));
        match output {
            Ok(Output::Document(text)) => documents.push(text),
            Ok(Output::Function(function)) => functions.push(*function),
            // What a broken pass leaves behind may well stop a later one, and the finding is the better explanation.
            Err(_) if report.has_finding() => {}
            Err(error) => return Err(error),
        }
    }
    warnings.iter().for_each(|warning| note(&format!("warning: {warning}\n")));
    documents.insert(0, print_file(input.file.ir.as_ref(), &functions, job.print_options()));
    timing.lap("print");
    if arguments.time_passes {
        note(&timing.table());
    }
    // The process is about to end, and freeing these piece by piece takes half as long as making them.
    std::mem::forget((input, pack));
    Ok((documents.concat(), report))
}

fn start_threads(wanted: Option<NonZero<usize>>) -> Result<(), Error> {
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(wanted.map_or_else(cores, NonZero::get));
    Ok(pool
        .stack_size(STACK_BYTES)
        .use_current_thread()
        .build_global()
        .map_err(|error| format!("cannot start threads: {error}"))?)
}

/// What the functions of a file have in common.
struct Job<'a> {
    source: &'a Source<'a>,
    arguments: &'a Arguments,
    input: &'a Input<'a>,
    pack: &'a Arc<Pack>,
}

/// All that there is to say about one function, whether or not it got through.
struct Remarks<'a> {
    notes: Vec<Note>,
    caveats: Vec<String>,
    run: Run<'a>,
}

enum Output {
    Document(String),
    /// A file without IR may need a stand-in for it, which depends on all its functions.
    Function(Box<Function>),
}

impl<'a> Job<'a> {
    fn print_options(&self) -> PrintOptions {
        PrintOptions { simplify: self.arguments.simplify }
    }

    fn run(&self, function: &FunctionSource) -> (Remarks<'a>, Result<Output, Error>) {
        let mut remarks = Remarks { notes: Vec::new(), caveats: Vec::new(), run: Run::new(self.arguments) };
        let output = self.transform(function, &mut remarks).map(|function| match self.input.file.ir {
            None => Output::Function(function.into()),
            Some(_) => {
                let mut text = String::new();
                function.write_document(self.print_options(), &mut text);
                Output::Document(text)
            }
        });
        remarks.run.timing.lap("print");
        (remarks, output)
    }

    fn transform(&self, function: &FunctionSource, remarks: &mut Remarks) -> Result<Function, Error> {
        let Self { source, arguments, input, pack } = *self;
        let mut reading = input.open(function, pack).map_err(|errors| source.refuse(&errors))?;
        remarks.notes = std::mem::take(&mut reading.notes);
        let LoadedFunction { mut function, machine, source_map } =
            reading.verified().map_err(|errors| source.refuse(&errors))?;
        // The dump is for comparing with llc's, so it must call each register what llc calls it.
        if !arguments.print_intervals_after.is_empty() {
            function.renumber_vregs();
        }
        let plan = Plan::new(function, &machine, &input.options.pipeline())?;
        remarks.caveats = plan.steps.iter().filter_map(|step| step.caveat).map(str::to_owned).collect();
        remarks.run.timing.lap("read");
        remarks.run.steps(plan, &machine, |Failure { inst, message }| {
            let span = inst.map(|id| source_map.span(Place::Inst(id))).filter(|span| !span.is_empty());
            source.refuse(&[Diagnostic::new(span.unwrap_or(source_map.span(Place::Function)), message)])
        })
    }
}
