//! Tells lines of MIR from the prose, code and assembly around them, by their looks alone.

use lanescope_target::vocabulary::Word;

/// How the first and the last line of a dump start.
pub(crate) const HEADER: &str = "# Machine code for function ";
pub(crate) const FOOTER: &str = "# End machine code for function ";

const REGISTER_FLAGS: &str = "implicit implicit-def def dead killed undef internal early-clobber renamable debug-use";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Blank,
    Comment,
    Label,
    /// The successors or the live-ins of a block.
    List,
    Instruction,
    Other,
}

impl Shape {
    pub fn of(line: &str) -> Self {
        let line = split_margin(line).1;
        match line.bytes().next() {
            None => Self::Blank,
            Some(b';' | b'#') => Self::Comment,
            _ if is_label(line) => Self::Label,
            _ if is_list(line) => Self::List,
            _ if line == "}" || is_instruction(line) => Self::Instruction,
            _ => Self::Other,
        }
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Label | Self::List | Self::Instruction)
    }
}

/// Whether the line shows that the text around it is MIR.
pub(crate) fn is_mir(line: &str) -> bool {
    let line = line.trim();
    line.starts_with(HEADER) || is_body_key(line) || (line != "}" && Shape::of(line).is_code())
}

/// `body: |`
pub(crate) fn is_body_key(line: &str) -> bool {
    line.strip_prefix("body:").is_some_and(|rest| rest.trim_start_matches([' ', '\t']).starts_with('|'))
}

/// The slot index that a dump's line may start with, and the rest, trimmed.
pub(crate) fn split_margin(line: &str) -> (Option<u32>, &str) {
    let line = line.trim_ascii();
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let rest = line[digits..].strip_prefix('B').filter(|rest| rest.starts_with([' ', '\t']));
    match (rest, line[..digits].parse()) {
        (Some(rest), Ok(number)) => (Some(number), rest.trim_ascii_start()),
        _ => (None, line),
    }
}

pub(crate) fn is_label(line: &str) -> bool {
    let Some(rest) = ["bb.", "BB#", "%bb."].iter().find_map(|start| line.strip_prefix(start)) else { return false };
    let after_number = rest.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let ends_well = || line.split(';').next().is_some_and(|code| code.trim_end().ends_with(':'));
    after_number.len() < rest.len() && (after_number.starts_with(':') || (line.starts_with('b') && ends_well()))
}

pub(crate) fn is_list(line: &str) -> bool {
    let lists_registers = |rest: &str| rest.trim_start().starts_with(['$', '%']);
    line.starts_with("successors:")
        || line.strip_prefix("liveins:").is_some_and(lists_registers)
        || line.starts_with("Live Ins:")
        || line.get("Successors".len()..).is_some_and(|rest| rest.starts_with(" according to CFG"))
        || line.starts_with("Predecessors according to CFG")
}

pub(crate) fn is_register_flag(word: &str) -> bool {
    REGISTER_FLAGS.split(' ').any(|flag| flag == word)
}

pub(crate) fn is_name(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether the line starts with results, as in `undef %0.sub0 = `, and what follows them.
pub(crate) fn after_results(line: &str) -> Option<&str> {
    let (results, rest) = line.split_once('=')?;
    let is_register = |word: &str| word.starts_with(['%', '$']) || is_register_flag(word);
    let first = results.split_whitespace().next()?;
    let is_plain = !results.contains(['"', ';', '[']) && results.ends_with([' ', '\t', '>']);
    (is_register(first) && is_plain).then_some(rest)
}

/// The opcode, and the text after it. In every target it has a capital, which the flags before it lack.
pub(crate) fn opcode(line: &str) -> Option<(&str, &str)> {
    let mut rest = after_results(line).unwrap_or(line);
    loop {
        rest = rest.trim_start();
        let (word, after) = rest.split_at(rest.find([' ', '\t', ';', ',']).unwrap_or(rest.len()));
        if word.contains(|letter: char| letter.is_ascii_uppercase()) {
            return (is_name(word) && word.starts_with(char::is_alphabetic)).then_some((word, after.trim_start()));
        }
        const FLAGS: &str = "frame-setup frame-destroy nnan ninf nsz arcp contract afn reassoc nuw nsw exact nneg nusw \
                             nofpexcept nomerge unpredictable noconvergent disjoint samesign inbounds lr-split *";
        if !FLAGS.split(' ').any(|flag| flag == word) {
            return None;
        }
        rest = after;
    }
}

pub(crate) fn starts_operand(text: &str) -> bool {
    let word = text.split([' ', '\t', '(', ',']).next().unwrap_or_default();
    let is_constant = |bits: &str| bits.parse::<u32>().is_ok();
    text.starts_with(['%', '$', '@', '&', '<', '!'])
        || is_register_flag(word)
        || word.parse::<i128>().is_ok()
        || matches!(word, "target-flags" | "debug-location" | "CustomRegMask" | "_")
        || word.strip_prefix('i').is_some_and(is_constant)
        || ["csr_", "pred:", "opt:"].iter().any(|start| word.starts_with(start))
}

fn is_instruction(line: &str) -> bool {
    let Some((opcode, operands)) = opcode(line) else { return false };
    let code = operands.split(';').next().unwrap_or_default().trim_end();
    let is_known = || Word::Opcode(opcode).owners().next().is_some();
    let is_sentence = code.ends_with(['.', '?', '!', ':']);
    if after_results(line).is_some() || opcode == "CFI_INSTRUCTION" {
        true
    } else if code.is_empty() || code == "{" {
        is_known()
    } else if is_sentence || !starts_operand(code) {
        false
    } else {
        is_known() || (opcode[1..].contains(char::is_uppercase) && code.contains(['%', '$']))
    }
}
