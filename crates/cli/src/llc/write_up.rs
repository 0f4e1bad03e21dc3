//! A reduced fault as a lit test, and as a report that is ready to file.

use lanescope_driver::flags::Flag;
use lanescope_reports::{Link, export};

use super::fault::{Fault, Symptom};
use super::findings::{finding_in_log, known_cause};

pub struct WriteUp {
    /// It passes for as long as `llc` has the fault.
    pub test: String,
    /// In Markdown.
    pub report: String,
    /// What `llc` makes of the input, unless it crashes.
    pub output: Option<String>,
}

pub fn words(flags: &[Flag]) -> String {
    flags.iter().map(Flag::quoted).collect::<Vec<_>>().join(" ")
}

pub fn write_up(fault: &Fault) -> Result<WriteUp, String> {
    let Fault { llc, program, symptom, pack } = fault;
    let (input, flags) = (&program.text, format!("{} {}", words(&program.flags), words(&program.passes)));
    let mut link = Link { source: input.clone(), flags: program.words(), ..Link::default() };
    let in_lit = format!("{} %s -o -", flags.replace('%', "%%"));
    let with_checks = |output: &str| {
        format!(
            "# RUN: llc {in_lit} | FileCheck %s\n# END.\n# The CHECK lines are llc's faulty result.\n{}",
            export::checked(input, output)
        )
    };
    let compiled = || llc.run(program, &program.passes).map(|finished| finished.stdout);

    let (title, story, test, output) = match symptom {
        Symptom::Finding(_) => {
            let (found, output) = fault.finding_in(program)?.ok_or("llc does not give the same result twice")?;
            let cause =
                known_cause(program, found.kind, pack).map(|bug| format!("\n\nThe cause: {}", bug.info().summary));
            link.flags.extend(program.passes.iter().map(Flag::to_string));
            (link.after, link.pass) = (Some(output.clone()), Some(found.steps[1].clone()));
            (
                format!("{} makes wrong code", found.passes.replace(',', " with ")),
                found.message + &cause.unwrap_or_default(),
                with_checks(&output),
                Some(output),
            )
        }
        Symptom::FindingInLog { .. } => {
            let (log, output) = (llc.log(program)?.stderr, compiled()?);
            let found = finding_in_log(log.clone(), program, pack).ok_or("llc does not give the same result twice")?;
            (link.source, link.pass) = (log, Some(found.steps[1].clone()));
            (
                format!("{} makes wrong code", found.passes.replace(',', " with ")),
                found.message,
                with_checks(&output),
                Some(output),
            )
        }
        Symptom::Crash(signature) => {
            let test = format!("# RUN: not --crash llc {in_lit}\n# END.\n# llc crashes: {signature}\n{input}");
            ("llc crashes".to_owned(), format!("It ends with: {signature}."), test, None)
        }
        Symptom::Difference(other) => {
            let (output, theirs) = (compiled()?, other.run(program, &program.passes)?.stdout);
            let story = format!(
                "The output below is that of `{}`. That of `{}` is:\n\n{}",
                llc.path,
                other.path,
                fenced(body(&theirs))
            );
            (
                "Two builds of llc give different code".to_owned(),
                story,
                with_checks(&output).replace("faulty result", "result, which the other llc does not give"),
                Some(output),
            )
        }
        Symptom::Accepted(command) => {
            let report =
                format!("# A reduced test\n\n`{}` accepts this input.\n\n{}", command.join(" "), fenced(input));
            return Ok(WriteUp { test: input.clone(), report, output: None });
        }
    };

    let release = llc.release()?;
    let result = output.as_ref().map(|output| format!("\nThe output:\n\n{}", fenced(body(output)))).unwrap_or_default();
    let fragment = link.to_fragment().map_err(|error| error.to_string())?;
    let report = format!(
        "# {title}\n\n{story}\n\nSeen with {release}:\n\n    llc {flags} input.mir -o -\n\n`input.mir`:\n\n{}{result}\n\
         To see it in Lanescope, add this to the address of its page:\n\n    #{fragment}\n",
        fenced(input)
    );
    Ok(WriteUp { test, report, output })
}

fn body(mir: &str) -> &str {
    mir.rfind("\nbody:").map_or(mir, |start| &mir[start + 1..])
}

/// The fence is longer than any in the text.
fn fenced(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}\n", text.trim_end())
}
