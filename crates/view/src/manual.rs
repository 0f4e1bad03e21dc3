//! What the manual says about a pass. The page shows the same text, so there is one copy to keep true.

const MANUAL: &str = include_str!("../../../docs/passes.md");

/// The paragraphs and list items of the pass's section, each on one line.
pub(super) fn section(pass: &str) -> Vec<String> {
    let section = MANUAL.split("\n## ").find_map(|section| section.strip_prefix(pass)?.strip_prefix('\n'));
    let paragraphs = section.unwrap_or_default().split("\n\n").flat_map(|paragraph| paragraph.split("\n- "));
    let unwrapped = paragraphs.map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "));
    unwrapped.filter(|paragraph| !paragraph.is_empty()).collect()
}
