//! Reads LLVM's notation for its state.
//!
//! ```text
//! %3 [16r,64r:0) 0@16r  L000000000000000C [16r,48r:0) 0@16r  weight:0.000000e+00
//! [%3 -> $q0_q1] QQ
//! *** Bad machine code: Live range continues after kill flag ***
//! ```

use lanescope_analysis::{LiveInterval, LiveRange, Segment, Slot, SlotIndexes, SubRange};
use lanescope_mir::{Function, Place, StackRef, VReg, Violation};
use lanescope_target::LaneMask;
use rustc_hash::FxHashMap;

use super::{Assignment, ReportedInterval};
use crate::log::numbering::Numbering;

/// A slot index such as `48r`.
#[derive(Clone, Copy)]
struct Point {
    number: u32,
    letter: char,
}

#[derive(Default)]
struct PrintedRange {
    /// Nothing for the main range.
    lanes: Option<LaneMask>,
    /// Each with the number of its value.
    segments: Vec<(Point, Point, usize)>,
    defs: FxHashMap<usize, Point>,
}

fn point(text: &str) -> Option<Point> {
    let letter = text.chars().next_back().filter(|letter| "Berd".contains(*letter))?;
    Some(Point { number: text[..text.len() - 1].parse().ok().filter(|&number| number < i32::MAX as u32)?, letter })
}

fn vregs_by_name(function: &Function) -> impl Fn(&str) -> Option<VReg> {
    let names: FxHashMap<_, _> = function.vregs().map(|vreg| (function.reg_text(vreg), vreg)).collect();
    move |name| names.get(&name.replace("%vreg", "%")).copied()
}

/// The main range, then the subranges.
fn ranges(text: &str) -> Option<Vec<PrintedRange>> {
    let mut ranges = vec![PrintedRange::default()];
    for word in text.split_whitespace() {
        let range = ranges.last_mut()?;
        if word.starts_with('[') {
            for segment in word.split_terminator(')') {
                let (start, rest) = segment.strip_prefix('[')?.split_once(',')?;
                let (end, value) = rest.split_once(':')?;
                range.segments.push((point(start)?, point(end)?, value.parse().ok()?));
            }
        } else if let Some((value, def)) = word.split_once('@') {
            range.defs.extend(value.parse().ok().zip(point(def.trim_end_matches("-phi"))));
        } else if let Some(mask) = word.strip_prefix('L') {
            ranges.push(PrintedRange {
                lanes: Some(LaneMask(u64::from_str_radix(mask, 16).ok()?)),
                ..Default::default()
            });
        }
    }
    Some(ranges)
}

/// The intervals of the function's virtual registers, and slot indexes that have every point they mention.
pub(super) fn intervals(
    text: &str,
    function: &Function,
    numbering: &mut Numbering,
) -> (SlotIndexes, Vec<ReportedInterval>) {
    let vreg_named = vregs_by_name(function);
    let lines = text.split("\n%").skip(1).filter_map(|entry| entry.split("\nRegMasks").next()?.split_once(' '));
    let printed: Vec<_> =
        lines.filter_map(|(name, rest)| Some((vreg_named(&format!("%{name}"))?, ranges(rest)?))).collect();

    let all = || printed.iter().flat_map(|(_, ranges)| ranges);
    let points = || {
        all().flat_map(|range| {
            range.segments.iter().flat_map(|&(start, end, _)| [start, end]).chain(range.defs.values().copied())
        })
    };
    let last_boundary = points().filter(|point| point.letter == 'B').map(|point| point.number).max();
    points()
        .filter(|point| point.letter != 'B' || Some(point.number) != last_boundary)
        .for_each(|point| numbering.admit(point.number));
    last_boundary.into_iter().for_each(|number| numbering.end_at(number));

    let slots = numbering.slots(function);
    let mut bases = FxHashMap::default();
    numbering.numbers().fold(None, |previous: Option<Slot>, number| {
        let slot = previous.map_or(Slot::default(), |previous| slots.next_entry(previous));
        bases.insert(number, slot);
        Some(slot)
    });
    let slot = |Point { number, letter }| {
        let base: Slot = *bases.get(&number)?;
        Some(match letter {
            'e' => base.early(),
            'r' => base.register(),
            'd' => base.dead(),
            _ => base,
        })
    };
    let interval = |(vreg, ranges): &(VReg, Vec<PrintedRange>)| {
        let subrange =
            |printed: &PrintedRange| Some(SubRange { lanes: printed.lanes?, range: live_range(printed, slot) });
        let interval = LiveInterval {
            main: live_range(&ranges[0], slot),
            subranges: ranges.iter().filter_map(subrange).collect(),
        };
        ReportedInterval { vreg: *vreg, interval, unnamed_lanes: Vec::new(), differences: Vec::new() }
    };
    let intervals = printed.iter().map(interval).collect();
    (slots, intervals)
}

/// With the values numbered afresh and the segments in order, whatever the text had.
fn live_range(printed: &PrintedRange, slot: impl Fn(Point) -> Option<Slot>) -> LiveRange {
    let located = printed.segments.iter().filter_map(|&(start, end, value)| Some((slot(start)?, slot(end)?, value)));
    let mut located: Vec<_> = located.collect();
    located.sort_unstable();
    let (mut range, mut values) = (LiveRange::default(), FxHashMap::default());
    for (start, end, value) in located {
        let start = range.segments.last().map_or(start, |previous| previous.end.max(start));
        if start < end {
            let value = *values.entry(value).or_insert_with(|| {
                range.defs.push(printed.defs.get(&value).and_then(|&def| slot(def)).unwrap_or(start));
                range.defs.len() - 1
            });
            range.segments.push(Segment { start, end, value });
        }
    }
    range
}

/// The first register map. It may speak of registers that were made after the dump, which are passed over.
pub(super) fn assignments(text: &str, function: &Function) -> Vec<Assignment> {
    let Some((_, map)) = text.split_once("REGISTER MAP **********") else { return Vec::new() };
    let (vreg_named, mut found) = (vregs_by_name(function), std::collections::BTreeMap::new());
    let lines = map.lines().map(str::trim).filter(|line| !line.is_empty());
    for (name, place) in lines.map_while(|line| line.strip_prefix('[')?.split_once(']')?.0.split_once(" -> ")) {
        let Some(vreg) = vreg_named(name) else { continue };
        let entry =
            found.entry(vreg).or_insert(Assignment { vreg, register: None, slot: None, clashes_with: Vec::new() });
        match place.strip_prefix("fi#") {
            Some(id) => entry.slot = id.parse().ok().map(|id| StackRef { fixed: false, id }),
            None => {
                entry.register =
                    function.target.register_names.find(&place.trim_start_matches(['$', '%']).to_lowercase())
            }
        }
    }
    found.into_values().collect()
}

pub(super) fn complaints(text: &str, function: &Function, numbering: Option<&Numbering>) -> Vec<Violation> {
    /// A broken function can draw thousands, and placing each takes a search.
    const MAX_COMPLAINTS: usize = 200;
    let complaint = |report: &str| {
        let mut lines = report.lines();
        let message = lines.next()?.trim_end_matches(['*', ' ']).to_owned();
        let fields: Vec<_> = lines.map_while(|line| line.trim().strip_prefix("- ")?.split_once(':')).collect();
        let field = |key| fields.iter().find(|(name, _)| *name == key).map(|(_, value)| value.trim());
        if field("function").is_some_and(|name| name != function.name()) {
            return None;
        }
        let number = field("basic block").and_then(|label| label.split(['.', '#', ' ']).nth(1)?.parse().ok());
        let block = function.blocks().iter().copied().find(|&block| Some(function[block].number) == number);
        let inst = field("instruction").and_then(|line| {
            let by_number = point(line.split_whitespace().next()?).and_then(|point| numbering?.inst_at(point.number));
            let shown = essence(line);
            by_number.or_else(|| function.insts(block?).find(|&id| essence(&function.inst_text(id)) == shown))
        });
        let operand = fields.iter().find(|(name, _)| name.starts_with("operand") || name.ends_with("register"));
        let message = operand.map_or(message.clone(), |(name, value)| format!("{message} ({name}: {})", value.trim()));
        Some(Violation { place: inst.map(Place::Inst).or(block.map(Place::Block)).unwrap_or(Place::Function), message })
    };
    text.split("*** Bad machine code: ").skip(1).take(MAX_COMPLAINTS).filter_map(complaint).collect()
}

/// The opcode, registers and numbers of an instruction, which a dump and MIR spell alike.
fn essence(line: &str) -> Vec<&str> {
    let code = [" :: ", ";", "<regmask", "csr_", "CustomRegMask", "&\""]
        .iter()
        .fold(line, |code, end| code.split(end).next().unwrap_or(code));
    let words = code.split([' ', '\t', ',']).filter(|word| !word.ends_with(')') || word.starts_with(['%', '$']));
    let names = words.filter_map(|word| word.split([':', '(']).next());
    names
        .filter(|name| {
            name.starts_with(['%', '$'])
                || name.contains(|letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit())
        })
        .collect()
}
