//! The line that says which pass a dump belongs to.
//!
//! ```text
//! # *** IR Dump After Register Coalescer (register-coalescer) ***:
//! *** IR Dump After Register Coalescer (register-coalescer) on f omitted because no change ***
//! ; *** IR Dump Before RegisterCoalescerPass on f ***
//! ```

pub(super) const UNCHANGED: &str = " omitted because no change";

/// For passes that Lanescope lacks: LLVM 22's name, then what other releases and the new pass manager call it.
const ALIASES: &[&[&str]] = &[
    &["finalize-isel", "FinalizeISelPass", "expand-isel-pseudos"],
    &["prologepilog", "prolog-epilog", "PrologEpilogInserterPass"],
    &["regallocpbqp", "PBQP Register Allocator"],
];

#[derive(Clone, Copy)]
pub(super) struct Banner<'a> {
    pub is_before: bool,
    pub title: &'a str,
    pub pass: &'a str,
    /// Empty unless the banner names the function.
    pub function: &'a str,
}

impl<'a> Banner<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        // A verifier's report has only the last form.
        let rest = line.split_once("*** IR Dump ").map(|(_, rest)| rest).or(line.trim().strip_prefix("# "))?;
        let (when, rest) = rest.split_once(' ').filter(|(when, _)| matches!(*when, "Before" | "After"))?;
        let rest = rest.trim_end_matches([':', '*', ' ', '\r']);
        let rest = rest.strip_suffix(UNCHANGED).unwrap_or(rest);
        let on = rest.rfind(") on ").map(|at| at + 1).or(rest.find(" on ").filter(|&at| !rest[..at].contains(' ')));
        let (described, function) = on.map_or((rest, ""), |at| (&rest[..at], &rest[at + " on ".len()..]));
        let (title, name) =
            described.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).unwrap_or((described, described));
        // LLVM 14 gives every target's selector the name of AMDGPU's.
        let name = if name == "amdgpu-isel" && !title.contains("AMDGPU") { "isel" } else { name };
        let name = if name.is_empty() { title } else { name };
        let pass = match lanescope_targets::all_passes().find(|pass| pass.is_called(name)) {
            Some(ours) => ours.name,
            None => ALIASES.iter().find(|names| names.contains(&name)).map_or(name, |names| names[0]),
        };
        Some(Self { is_before: when == "Before", title, pass, function })
    }
}
