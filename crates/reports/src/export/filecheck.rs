//! CHECK lines for a function's body, by the conventions of LLVM's `update_mir_test_checks.py`.
//!
//! They stand at the top of the body, every line is checked, and a virtual register is a variable named after the opcode
//! that first defines it. Unlike the script, we do not know the numbers that `llc` will print for metadata, or for a
//! register that is read above its first def, so those are patterns.

use std::collections::BTreeSet;

use lanescope_mir::Function;
use rustc_hash::FxHashMap;

const NUMBERED: [&str; 2] = ["bb", "%stack"];

const SHORT_NAMES: [(&str, &str); 11] = [
    ("CONSTANT", "C"),
    ("EXTRACT_VECTOR_ELT", "EVEC"),
    ("FCONSTANT", "C"),
    ("GLOBAL_VALUE", "GV"),
    ("IMPLICIT_DEF", "DEF"),
    ("INSERT_VECTOR_ELT", "IVEC"),
    ("INTRINSIC", "INT"),
    ("INTRINSIC_W_SIDE_EFFECTS", "INT"),
    ("MERGE_VALUES", "MV"),
    ("SHUFFLE_VECTOR", "SHUF"),
    ("UNMERGE_VALUES", "UV"),
];

/// The file `input` with the checks for the file `result`. For `unnumbered`, see [`patterns`].
pub fn with_checks(input: &str, result: &str, unnumbered: Option<&Function>) -> String {
    let mut patterns = patterns(result, unnumbered);
    let (head, body) = split_at_body(input);
    let count_blocks = |file| split_at_body(file).1.lines().filter(|line| line.starts_with("  bb.")).count();
    let is_one_block = count_blocks(input) == 1 && count_blocks(result) == 1;
    let (mut indent, mut place) = ("  ", 0);
    if is_one_block {
        // The checks go below the block's label and lists, and its label is not checked.
        patterns = patterns[1..].iter().map(|line| line.strip_prefix("  ").unwrap_or(line).to_owned()).collect();
        let is_heading =
            |line: &&str| ["bb.", "liveins:", "successors:"].iter().any(|start| line.trim().starts_with(start));
        let heading = body.split_inclusive('\n').take_while(|line| is_heading(line) || line.trim().is_empty());
        (indent, place) = ("    ", heading.map(str::len).sum());
    }

    let name = head.lines().rev().find_map(|line| line.strip_prefix("name:")).unwrap_or_default().trim();
    let mut checks = format!("{indent}; CHECK-LABEL: name: {}\n", escaped(name));
    for (index, pattern) in patterns.iter().enumerate() {
        checks += &format!("{indent}; {}: {pattern}\n", if index == 0 { "CHECK" } else { "CHECK-NEXT" });
    }
    // The IR of a test may have checks of its own.
    let is_old_check = |line: &&str| line.trim_start().starts_with(';') && line.contains("CHECK");
    let head: String = head.split_inclusive('\n').filter(|line| !is_old_check(line)).collect();
    [&head, &body[..place], &checks, &body[place..]].concat()
}

/// What stands up to the end of the line `body: |`, and the rest.
fn split_at_body(file: &str) -> (&str, &str) {
    let key = file.rfind("\nbody:").expect("a printed function has a body") + 1;
    file.split_at(key + file[key..].find('\n').expect("its lines are whole") + 1)
}

/// One for each line of the body in the file `result`. If it was made from an `unnumbered` function, which `llc`
/// would have numbered afresh, its blocks and stack objects are renumbered to match.
pub fn patterns(result: &str, unnumbered: Option<&Function>) -> Vec<String> {
    let body = split_at_body(result).1.trim_end().trim_end_matches("...").trim_end();
    let mut names =
        Names { numbers: unnumbered.map(|input| llcs_numbers(input, body)).unwrap_or_default(), ..Names::default() };
    let pattern = |line: &str| match line.get(2..).filter(|line| !line.trim().is_empty()) {
        Some(line) => names.pattern(line),
        None => "{{  $}}".to_owned(),
    };
    body.lines().map(pattern).collect()
}

/// `llc` numbers the blocks and stack objects of its input in their order, and then those that passes add.
fn llcs_numbers(input: &Function, body: &str) -> FxHashMap<(&'static str, u32), usize> {
    let objects = input.frame.iter().filter(|(object, _)| !object.fixed).map(|(object, _)| object.id);
    let lists: [Vec<_>; 2] = [input.blocks().iter().map(|&block| input[block].number).collect(), objects.collect()];
    let mut numbers = FxHashMap::default();
    for (kind, old) in NUMBERED.into_iter().zip(lists) {
        let mentioned: BTreeSet<_> =
            body.split(kind).filter_map(|rest| Some(leading_number(rest.strip_prefix('.')?)?.0)).collect();
        let first = numbers.len();
        for number in old.into_iter().chain(mentioned) {
            let next = numbers.len() - first;
            numbers.entry((kind, number)).or_insert(next);
        }
    }
    numbers
}

fn leading_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
    Some((digits.parse().ok()?, rest))
}

/// Doubled, a bracket or a brace would open a variable or a regular expression.
fn escaped(text: &str) -> String {
    text.replace("{{", "{{[{][{]}}").replace("[[", "{{\\[\\[}}")
}

#[derive(Default)]
struct Names {
    /// For each of [`NUMBERED`] and a number in the result, the one that `llc` will print.
    numbers: FxHashMap<(&'static str, u32), usize>,
    variables: FxHashMap<u32, String>,
    /// How many variables each opcode has named.
    counts: FxHashMap<String, usize>,
}

impl Names {
    fn pattern(&mut self, line: &str) -> String {
        let line = escaped(line);
        let results = line.find(" = ").filter(|&end| !line[..end].contains('"')).unwrap_or(0);
        let opcode = line[results..].split(' ').find(|word| word.contains(char::is_uppercase)).unwrap_or_default();
        let (mut pattern, mut rest, mut is_quoted) = (String::new(), &*line, false);
        let mut defined = Vec::new();
        while let Some(letter) = rest.chars().next() {
            let is_result = line.len() - rest.len() < results;
            rest = &rest[letter.len_utf8()..];
            is_quoted ^= letter == '"';
            match leading_number(rest) {
                Some((number, beyond)) if letter == '%' && !is_quoted => {
                    if is_result && !defined.contains(&number) {
                        defined.push(number);
                        pattern += &format!("[[{}:%[0-9]+]]", self.variable(number, opcode));
                    } else {
                        pattern +=
                            &self.variables.get(&number).map_or("{{%[0-9]+}}".to_owned(), |name| format!("[[{name}]]"));
                    }
                    rest = beyond;
                }
                Some((_, beyond)) if letter == '!' && !is_quoted => {
                    pattern += "!{{[0-9]+}}";
                    rest = beyond;
                }
                Some((number, beyond)) if letter == '.' && !is_quoted => {
                    let kind = NUMBERED.into_iter().find(|kind| pattern.ends_with(kind));
                    match kind.and_then(|kind| self.numbers.get(&(kind, number))) {
                        Some(printed) => (pattern, rest) = (format!("{pattern}.{printed}"), beyond),
                        None => pattern.push('.'),
                    }
                }
                _ => pattern.push(letter),
            }
        }
        pattern
    }

    /// `COPY`, then `COPY1`. A name that ends in a digit gets an underscore before its count.
    fn variable(&mut self, vreg: u32, opcode: &str) -> &str {
        self.variables.entry(vreg).or_insert_with(|| {
            let base = opcode.strip_prefix("G_").unwrap_or(opcode);
            let mut name =
                SHORT_NAMES.iter().find(|(long, _)| *long == base).map_or(base, |(_, short)| short).to_owned();
            if name.ends_with(|letter: char| letter.is_ascii_digit()) {
                name.push('_');
            }
            let count = self.counts.entry(name.clone()).or_default();
            *count += 1;
            if *count == 1 { name } else { format!("{name}{}", *count - 1) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_are_named_after_their_opcodes_and_other_text_stays_literal() {
        let mut names = Names::default();
        let lines = [
            ("%12:gr32 = COPY %3.sub", "[[COPY:%[0-9]+]]:gr32 = COPY {{%[0-9]+}}.sub"),
            ("undef %4.a:q = COPY %12", "undef [[COPY1:%[0-9]+]].a:q = COPY [[COPY]]"),
            ("%4:q = nsw ADD32 %4, %bb.1", "[[COPY1:%[0-9]+]]:q = nsw ADD32 [[COPY1]], %bb.1"),
            ("%5:q = ADD32 :: (load (s8), !tbaa !3)", "[[ADD32_:%[0-9]+]]:q = ADD32 :: (load (s8), !tbaa !{{[0-9]+}})"),
            ("INLINEASM &\"x = [[%4\", %4", "INLINEASM &\"x = {{\\[\\[}}%4\", [[COPY1]]"),
        ];
        for (line, pattern) in lines {
            assert_eq!(names.pattern(line), pattern);
        }
    }
}
