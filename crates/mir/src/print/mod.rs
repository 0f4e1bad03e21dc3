//! Printing MIR, in the form that `llc` reads.

mod fields;
mod instruction;
mod memory;
mod stand_in;

use std::borrow::Cow;
use std::ops::Range;

use instruction::InstPrinter;
pub use instruction::PrintedInst;
use lanescope_target::{LaneMask, Opcode};
use rustc_hash::FxHashSet;

use crate::{BlockId, Function, InstId, IrSection, Properties, StackId, StackObject};

/// `write!` for a `String`, which cannot fail.
macro_rules! append {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        write!($out, $($format)*).expect("a string takes any text")
    }};
}
pub(crate) use append;

#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// Leave out what a reader would assume anyway, like `llc -simplify-mir`.
    pub simplify: bool,
}

/// Functions of `ir` that are not among these become declarations. Without `ir`, what the functions say of their IR is left out or given a stand-in, since `llc` would refuse it.
pub fn print_file<'a>(
    ir: Option<&IrSection>,
    functions: impl IntoIterator<Item = &'a Function>,
    options: PrintOptions,
) -> String {
    let as_printed = |function| if ir.is_some() { Cow::Borrowed(function) } else { Function::without_ir(function) };
    let functions: Vec<_> = functions.into_iter().map(as_printed).collect();
    let stand_in = ir.is_none().then(|| stand_in::module(&functions)).flatten();
    let mut out = String::new();
    if let Some(ir) = ir.or(stand_in.as_ref()) {
        out.push_str("--- |\n");
        let names: FxHashSet<_> = functions.iter().map(|function| function.name()).collect();
        let text = if names.is_empty() { Cow::from(&*ir.text) } else { ir.defining_only(|name| names.contains(name)) };
        out.reserve(text.len() * 9 / 8);
        text.lines().for_each(|line| out.extend(["  ", line, "\n"]));
        out.push_str("...\n");
    }
    for function in &functions {
        let printer = DocumentPrinter::new(function, options);
        printer.parts().for_each(|part| printer.write_part(part, &mut out));
    }
    out
}

/// What [`print_file`] prints for one function in a file that has its IR, in parts that can be printed at the same time.
pub struct DocumentPrinter<'a> {
    function: &'a Function,
    insts: InstPrinter<'a>,
    options: PrintOptions,
}

impl<'a> DocumentPrinter<'a> {
    const BLOCKS_IN_A_PART: usize = 256;

    pub fn new(function: &'a Function, options: PrintOptions) -> Self {
        Self { function, insts: InstPrinter::for_all(function), options }
    }

    pub fn parts(&self) -> Range<usize> {
        0..self.function.blocks().len().div_ceil(Self::BLOCKS_IN_A_PART).max(1)
    }

    pub fn write_part(&self, part: usize, out: &mut String) {
        let Self { function, ref insts, options } = *self;
        if part == 0 {
            out.push_str("---\n");
            fields::write(function, options, out);
            out.push_str("body:             |\n");
        }
        let (start, count) = (part * Self::BLOCKS_IN_A_PART, function.blocks().len());
        let end = count.min(start + Self::BLOCKS_IN_A_PART);
        function.write_blocks(start..end, insts, options, out);
        if end == count {
            out.push_str("...\n");
        }
    }
}

impl Function {
    /// The blocks alone, indented as in a file.
    pub fn body_text(&self, options: PrintOptions) -> String {
        let mut out = String::new();
        self.write_blocks(0..self.blocks().len(), &InstPrinter::for_all(self), options, &mut out);
        out
    }

    /// The body is a YAML literal, so even its empty lines are indented.
    fn write_blocks(&self, positions: Range<usize>, printer: &InstPrinter, options: PrintOptions, out: &mut String) {
        for position in positions {
            let block = self.blocks()[position];
            out.push_str(if position == 0 { "  " } else { "  \n  " });
            self.write_label(block, out);
            out.push('\n');
            let start = out.len();
            let spells_out = !self[block].edges().is_empty() && !options.simplify;
            let states_probabilities = spells_out || !self[block].has_even_probabilities();
            let next = self.blocks().get(position + 1).copied();
            if states_probabilities || !self[block].successors().eq(self.implied_successors(block, next)) {
                out.push_str("    ");
                self.write_successors(block, states_probabilities, out);
                out.push('\n');
            }
            if !self[block].live_ins.is_empty() {
                out.push_str("    ");
                self.write_live_ins(block, out);
                out.push('\n');
            }
            if out.len() > start && self.first_inst(block).is_some() {
                out.push_str("  \n");
            }
            // llc keeps the positions of lowered PHIs beside the code until their registers are known, and prints none.
            let is_phi_position = |id: InstId| {
                self[id].opcode() == Opcode::DBG_PHI && self[id].regs().any(|operand| operand.reg.is_virt())
            };
            for id in self.insts(block).filter(|&id| !is_phi_position(id)) {
                out.push_str("    ");
                printer.write_line(id, "    ", out);
            }
        }
    }

    /// The function as `llc -print-after-all` lays it out, with a margin for slot indexes.
    pub fn dump(
        &self,
        block_margin: impl Fn(BlockId) -> String,
        inst_margin: impl Fn(InstId) -> Option<String>,
    ) -> String {
        let Properties { is_ssa, no_phis, no_vregs, tracks_liveness } = self.properties;
        let properties =
            [(is_ssa, "IsSSA"), (no_phis, "NoPHIs"), (tracks_liveness, "TracksLiveness"), (no_vregs, "NoVRegs")];
        let holding: Vec<_> = properties.into_iter().filter_map(|(holds, name)| holds.then_some(name)).collect();
        let mut out = format!("# Machine code for function {}: {}\n", self.name(), holding.join(", "));
        self.write_frame_objects(&mut out);
        let printer = InstPrinter::for_all(self);
        for &block in self.blocks() {
            append!(out, "\n{}\t{}\n", block_margin(block), self.label_text(block));
            let successors = (!self[block].edges().is_empty()).then(|| self.successors_text(block));
            successors.into_iter().chain(self.live_ins_text(block)).for_each(|list| append!(out, "\t  {list}\n"));
            for id in self.insts(block) {
                let margin = if self[id].is_bundled_with_previous() { None } else { inst_margin(id) };
                append!(out, "{}\t  ", margin.unwrap_or_default());
                printer.write_line(id, "\t  ", &mut out);
            }
        }
        append!(out, "\n# End machine code for function {}.\n\n", self.name());
        out
    }

    /// As a dump lists them. It counts the fixed ones from below 0.
    fn write_frame_objects(&self, out: &mut String) {
        let fixed_count = self.frame.iter().filter(|(at, _)| at.fixed).count() as i64;
        if self.frame.iter().next().is_some() {
            out.push_str("Frame Objects:\n");
        }
        for (at, object) in self.frame.iter() {
            let index = i64::from(at.id) - if at.fixed { fixed_count } else { 0 };
            let stack = match object.stack_id {
                StackId::Default => "",
                StackId::SgprSpill => "id=1 ",
                StackId::ScalableVector => "id=2 ",
                StackId::WasmLocal => "id=3 ",
                StackId::ScalablePredicateVector => "id=4 ",
                StackId::NoAlloc => "id=255 ",
            };
            let StackObject { size, alignment, offset, .. } = object;
            append!(out, "  fi#{index}: {stack}size={size}, align={alignment}, at location [SP{offset:+}]\n");
        }
    }

    /// `bb.1.loop (align 16):`
    pub fn label_text(&self, block: BlockId) -> String {
        let mut out = String::new();
        self.write_label(block, &mut out);
        out
    }

    fn write_label(&self, block: BlockId, out: &mut String) {
        let block = &self[block];
        out.extend(["bb.", itoa::Buffer::new().format(block.number)]);
        if let Some(name) = &block.name {
            out.extend([".", name]);
        }
        if !block.attributes.is_empty() {
            out.extend([" (", &block.attributes.join(", "), ")"]);
        }
        out.push(':');
    }

    /// `successors: %bb.1(0x40000000), %bb.2(0x40000000)`
    pub fn successors_text(&self, block: BlockId) -> String {
        let mut out = String::new();
        self.write_successors(block, true, &mut out);
        out
    }

    fn write_successors(&self, block: BlockId, with_probabilities: bool, out: &mut String) {
        out.push_str("successors:");
        let edges = self[block].successors().zip(self[block].edge_probabilities());
        for (position, (successor, probability)) in edges.enumerate() {
            let number = self[successor].number;
            out.extend([if position == 0 { " %bb." } else { ", %bb." }, itoa::Buffer::new().format(number)]);
            if with_probabilities {
                out.push_str("(0x");
                push_hex(out, probability.into(), 8, b"0123456789abcdef");
                out.push(')');
            }
        }
    }

    /// `liveins: $x0, $q0_q1:0x000000000000007F`, unless there are none.
    pub fn live_ins_text(&self, block: BlockId) -> Option<String> {
        let mut out = String::new();
        self.write_live_ins(block, &mut out);
        (!out.is_empty()).then_some(out)
    }

    fn write_live_ins(&self, block: BlockId, out: &mut String) {
        for (position, &(reg, lanes)) in self[block].live_ins.iter().enumerate() {
            out.extend([if position == 0 { "liveins: $" } else { ", $" }, &self.target.register_names[reg]]);
            if lanes != LaneMask::ALL {
                out.push_str(":0x");
                push_hex(out, lanes.0, 16, b"0123456789ABCDEF");
            }
        }
    }
}

/// Live-ins and successors are much of a printed function, and `format!` takes several times as long over them.
fn push_hex(out: &mut String, value: u64, width: usize, digits: &[u8; 16]) {
    let text: [u8; 16] = std::array::from_fn(|place| digits[(value >> (60 - 4 * place) & 15) as usize]);
    out.push_str(str::from_utf8(&text[16 - width..]).expect("digits are ASCII"));
}
