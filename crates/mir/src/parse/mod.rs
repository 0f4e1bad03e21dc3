//! Reading MIR.
//!
//! [`MirFile::read`] splits a file into its documents, which needs no target. [`FunctionSource::parse`] then reads one
//! function for a target. A mistake costs its line and no more, so that one run reports several.

mod body;
mod cursor;
mod documents;
mod entry;
mod fields;
mod frame;
mod instruction;
mod leniency;
mod memory;
mod operand;
mod register_list;
mod template;
mod yaml;

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use lanescope_target::Target;
use rustc_hash::FxHashMap;

pub(crate) use cursor::is_word_byte;
pub use documents::{FunctionSource, MirFile};
pub(crate) use fields::CALL_NOTES;
pub(crate) use frame::DEBUG_INFO_KEYS;
pub use leniency::{Leniency, NameKind};
pub use template::Template;

use crate::{BlockId, Diagnostic, Function, Header, InstId, Place, VReg, VRegKind, VRegName, Yaml};
use cursor::Cursor;
use entry::Entry;
use register_list::PlainRegister;

pub const MAX_TEXT_BYTES: usize = 256 << 20;
pub const MAX_INSTRUCTIONS: usize = 200_000;
const MAX_DIAGNOSTICS: usize = 20;

type Parsed<T> = Result<T, Diagnostic>;

/// Where in the text each part of a function was.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    name: Range<usize>,
    blocks: SecondaryMap<BlockId, Range<usize>>,
    insts: SecondaryMap<InstId, Range<usize>>,
}

impl SourceMap {
    pub fn span(&self, place: Place) -> Range<usize> {
        match place {
            Place::Function => self.name.clone(),
            Place::Block(block) => self.blocks[block].clone(),
            Place::Inst(id) => self.insts[id].clone(),
        }
    }

    /// Makes the spans point into the text that the parsed one was made from.
    pub fn translate(&mut self, original: impl Fn(Range<usize>) -> Range<usize>) {
        for span in self.blocks.values_mut().chain(self.insts.values_mut()).chain([&mut self.name]) {
            *span = original(span.clone());
        }
    }
}

impl FunctionSource {
    /// `text` is the whole text that this source was found in.
    pub fn parse(&self, text: &str, target: Arc<Target>) -> Result<(Function, SourceMap), Vec<Diagnostic>> {
        self.parse_with(text, target, self.header.fields.clone(), None)
    }

    /// Reads `fields` in place of the source's own. With a `leniency`, takes names and operands that LLVM 22 does not have.
    pub fn parse_with<'a>(
        &self,
        text: &'a str,
        target: Arc<Target>,
        fields: Yaml,
        leniency: Option<Leniency<'a>>,
    ) -> Result<(Function, SourceMap), Vec<Diagnostic>> {
        if let Some(fault) = &self.fault {
            return Err(vec![fault.clone()]);
        }
        let header =
            Header { name: self.header.name.clone(), fields: Yaml::inline_map([]), ir: self.header.ir.clone() };
        let mut parser = Parser::new(text, self.body.clone(), target, header);
        parser.leniency = leniency;
        parser.map.name = self.name_span.clone();
        parser.function(fields, &self.registers).map_err(|stopper| vec![stopper])?;
        if parser.diagnostics.is_empty() {
            return Ok((parser.function, parser.map));
        }
        parser.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        Err(parser.diagnostics)
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    target: Arc<Target>,
    function: Function,
    map: SourceMap,
    diagnostics: Vec<Diagnostic>,
    blocks: FxHashMap<u32, BlockId>,
    /// The registers whose number is not their id. In what `llc` prints there are none.
    vregs: FxHashMap<VRegName, VReg>,
    /// For each register whose class or bank has not been given yet, where it first appeared.
    undeclared: PrimaryMap<VReg, Option<Range<usize>>>,
    leniency: Option<Leniency<'a>>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, body: Range<usize>, target: Arc<Target>, header: Header) -> Self {
        Self {
            cursor: Cursor::new(text, body),
            function: Function::new(target.clone(), header),
            target,
            map: SourceMap::default(),
            diagnostics: Vec::new(),
            blocks: FxHashMap::default(),
            vregs: FxHashMap::default(),
            undeclared: PrimaryMap::new(),
            leniency: None,
        }
    }

    /// Fails only on a mistake after which reading on would report nonsense.
    fn function(&mut self, fields: Yaml, registers: &[PlainRegister]) -> Parsed<()> {
        let mut fields = Entry::new(self.cursor.text, fields, self.map.name.clone());
        fields.take("name");
        let instructions = self.declare_blocks()?;
        // The passes may add as much again.
        self.function.reserve(registers.len().max(instructions) * 2, instructions * 2);
        self.undeclared.reserve(registers.len());
        self.map.insts.resize(instructions);
        self.fields_before_body(&mut fields, registers);
        self.body();
        if self.diagnostics.is_empty() {
            self.report_undeclared();
            self.fields_after_body(&mut fields);
        }
        Arc::make_mut(&mut self.function.header).fields = Yaml::Map { entries: fields.fields, inline: false };
        Ok(())
    }

    fn report(&mut self, result: Parsed<()>) {
        if let Err(diagnostic) = result
            && self.diagnostics.len() < MAX_DIAGNOSTICS
        {
            self.diagnostics.push(diagnostic);
        }
    }

    fn report_undeclared(&mut self) {
        if self.leniency.as_ref().is_some_and(|leniency| leniency.allows_classless) {
            return;
        }
        for vreg in self.function.vregs() {
            if let Some(span) = self.undeclared[vreg].take() {
                let name = &self.function[vreg].name;
                let message = format!("{name} has no register class: write {name}:CLASS, or list it under 'registers'");
                self.report(Err(Diagnostic::new(span, message)));
            }
        }
    }

    fn vreg_named(&mut self, word: &str, span: Range<usize>) -> Parsed<VReg> {
        let name = match word.parse::<u32>() {
            Ok(number) if number <= i32::MAX as u32 => VRegName::Number(number),
            _ if word.is_empty() || word.starts_with(|first: char| first.is_ascii_digit()) => {
                return Err(Diagnostic::new(span, format!("'%{word}' is not a valid virtual register")));
            }
            _ => VRegName::Word(word.into()),
        };
        Ok(self.vreg(name, span))
    }

    #[inline]
    fn vreg(&mut self, name: VRegName, span: Range<usize>) -> VReg {
        if let VRegName::Number(number) = name
            && (number as usize) < self.function.vregs().len()
            && self.function[VReg::from_u32(number)].name == name
        {
            return VReg::from_u32(number);
        }
        self.vregs.get(&name).copied().unwrap_or_else(|| self.new_vreg(name, span))
    }

    fn new_vreg(&mut self, name: VRegName, span: Range<usize>) -> VReg {
        let vreg = self.function.push_vreg(name.clone(), VRegKind::Generic);
        self.undeclared.push(Some(span));
        if name != VRegName::Number(vreg.as_u32()) {
            self.vregs.insert(name, vreg);
        }
        vreg
    }

    /// Gives `vreg` the class or bank called `name`. A pack does not list banks, so in a function that has been
    /// through bank selection, or where a type follows, any other word is taken for one.
    fn declare(&mut self, vreg: VReg, name: &str, typed: bool, span: Range<usize>) -> Parsed<()> {
        let kind = match self.target.class_names.find(name) {
            Some(class) => VRegKind::Class(class),
            None if name == "_" => VRegKind::Generic,
            None if typed && !name.is_empty() => VRegKind::Bank(name.into()),
            None => VRegKind::Class(
                self.look_up(NameKind::Class, |pack| &pack.class_names, name, span.clone())
                    .inspect_err(|_| self.undeclared[vreg] = None)?,
            ),
        };
        let info = &mut self.function[vreg];
        if self.undeclared[vreg].take().is_none() && info.kind != kind && info.kind != VRegKind::Generic {
            let message = format!("{} is given the class '{name}' here, but another one earlier", info.name);
            return Err(Diagnostic::new(span, message));
        }
        info.kind = kind;
        Ok(())
    }

    fn block_numbered(&self, number: u32, span: Range<usize>) -> Parsed<BlockId> {
        let found = self.blocks.get(&number).copied();
        found.ok_or_else(|| Diagnostic::new(span, format!("the function has no block bb.{number}")))
    }
}
