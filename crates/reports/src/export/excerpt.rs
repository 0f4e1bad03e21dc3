//! Part of a text as a new input, with the flags that the rest of the text gave it.

use lanescope_driver::flags::{Flag, selects_passes};
use lanescope_driver::{Document, Options, Request, Run, RunError};
use lanescope_mir::{PrintOptions, print_file};

use super::mir;
use crate::Link;

fn words(flags: impl IntoIterator<Item = Flag>) -> Vec<String> {
    flags.into_iter().map(|flag| flag.to_string()).collect()
}

/// The step's MIR as a new input, with the flags that take it through the passes after it.
pub fn continuation(run: &Run, step: usize) -> Result<Link, RunError> {
    let source = mir(run, step)?;
    // MIR text cannot hold an allocation that has yet to be rewritten, so the allocator runs again.
    let next = if run.stages[step].awaits_rewriter { *run.group_of(step).start() } else { step + 1 };
    let rest = &run.stages[next..];
    let mut flags = run.options.machine_flags();
    if !run.is_log() && run.stages.last().is_some_and(|last| last.is_ours() || last.is_off()) {
        let names: Vec<_> = rest.iter().map(|stage| &*stage.pass).collect();
        flags.push(match rest.first() {
            None => Flag::new("run-pass", "none"),
            Some(_) if !run.options.pipeline.run_passes.is_empty() => Flag::new("run-pass", &names.join(",")),
            Some(first) => Flag::new("start-before", &first.name),
        });
    }
    Ok(Link { source, flags: words(flags), ..Link::default() })
}

/// Two texts that stand for the code on either side of `step`. The pair keeps the names of the step's passes.
pub fn pair(run: &Run, step: usize, source: String, after: String) -> Link {
    let stages = run.stages[run.group_of(step)].iter().filter(|stage| !stage.is_off());
    let passes: Vec<_> =
        stages.flat_map(|stage| stage.pass.split(',')).filter(|name| !matches!(*name, "" | "unlisted")).collect();
    let mut flags = run.options.machine_flags();
    if !passes.is_empty() {
        flags.push(Flag::new("run-pass", &passes.join(",")));
    }
    // The second run of a pass within one group has no step of its own in a pair.
    let pass = Some(passes.last().copied().unwrap_or("after").to_owned());
    Link { source, after: Some(after), flags: words(flags), pass, ..Link::default() }
}

/// `link`, which shows `step` of the document's run, without the other functions. Of a log, only that step is left.
pub fn excerpt(document: &Document, run: &Run, link: Link, step: usize) -> Result<Link, RunError> {
    if run.is_log() {
        let (first, last) = run.group_of(step).into_inner();
        let alone = match mir(run, last) {
            Ok(after) if step > 0 => pair(run, step, mir(run, first - 1)?, after),
            _ => continuation(run, step.saturating_sub(1))?,
        };
        return Ok(Link { note: link.note, layout: link.layout, ..alone });
    }
    // The `RUN` line goes with the rest of the text, so its flags are spelt out.
    let spelt_out = |options: &Options| {
        let selection = options.flags.iter().filter(|flag| selects_passes(flag)).cloned();
        let unfollowed = options.unfollowed.iter().map(|name| Flag::new("ignore", name));
        words(options.machine_flags().into_iter().chain(selection).chain(unfollowed))
    };
    let compare = link.compare.clone().map(|flags| {
        let other = Document::read(document.text().clone(), Request { flags, ..Request::default() }, &mut |_| {});
        spelt_out(&other.input().options)
    });
    let after = link.after.as_ref().and_then(|_| mir(run, 1).ok());
    let mut with_ir = Link { source: mir(run, 0)?, after, flags: spelt_out(&run.options), compare, ..link };

    // The IR is that of every function, so it goes too, unless the result depends on it.
    let source = print_file(None, [run.version(0)?.function()], PrintOptions::default());
    let mut bare = Link { source, ..with_ir.clone() };
    let is_same = bare.seal(&run.pack).is_ok() && with_ir.seal(&run.pack).is_ok() && bare.digest == with_ir.digest;
    Ok(if is_same { bare } else { with_ir })
}
