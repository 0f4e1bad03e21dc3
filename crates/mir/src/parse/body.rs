//! Reads the blocks of a function: labels, successors, live-ins and bundles.

use lanescope_target::LaneMask;

use super::cursor::Cursor;
use super::{MAX_DIAGNOSTICS, MAX_INSTRUCTIONS, Parsed, Parser};
use crate::{Block, BlockId, Diagnostic, InstFlags, Position, Successor};

fn at_label(cursor: &Cursor) -> bool {
    cursor.is_at("bb.")
}

/// What has been read of the block at the cursor.
struct OpenBlock {
    id: BlockId,
    /// `None` until a `successors:` line is seen.
    successors: Option<Vec<Successor>>,
    /// Where the bundle being read opened.
    bundle: Option<usize>,
}

impl Parser<'_> {
    /// Reads all labels first, since a branch may name a later block. Returns about how many instructions there are.
    pub(super) fn declare_blocks(&mut self) -> Parsed<usize> {
        let mut cursor = self.cursor;
        cursor.skip_blank_lines();
        if cursor.peek().is_some() && !at_label(&cursor) {
            return Err(cursor.expected("a block label such as 'bb.0:' before the first instruction"));
        }
        let mut instructions = 0;
        while cursor.peek().is_some() {
            let start = cursor.position;
            if at_label(&cursor) {
                let block = label(&mut cursor)?;
                let number = block.number;
                let id = self.function.push_block(block);
                self.map.blocks[id] = cursor.since(start);
                if self.blocks.insert(number, id).is_some() {
                    return Err(Diagnostic::new(cursor.since(start), format!("there is already a block bb.{number}")));
                }
            } else if !matches!(cursor.peek_keyword(), Some("successors" | "liveins")) && cursor.peek() != Some(b'}') {
                instructions += 1;
            }
            if instructions.max(self.blocks.len()) > MAX_INSTRUCTIONS {
                let message = format!("the function is longer than the limit of {MAX_INSTRUCTIONS} instructions");
                return Err(Diagnostic::new(start..start, message));
            }
            cursor.next_line();
        }
        Ok(instructions)
    }

    pub(super) fn body(&mut self) {
        self.cursor.skip_blank_lines();
        let blocks = self.function.blocks().to_vec();
        for (position, &id) in blocks.iter().enumerate() {
            self.cursor.next_line();
            let mut block = OpenBlock { id, successors: None, bundle: None };
            while self.cursor.peek().is_some() && !at_label(&self.cursor) {
                if self.diagnostics.len() >= MAX_DIAGNOSTICS {
                    return;
                }
                let result = self.line(&mut block);
                self.report(result);
                self.cursor.next_line();
            }
            if let Some(brace) = block.bundle {
                self.report(Err(Diagnostic::new(brace..brace + 1, "this bundle is never closed with '}'")));
            }
            let successors = block.successors.unwrap_or_else(|| {
                let implied = self.function.implied_successors(id, blocks.get(position + 1).copied());
                implied.into_iter().map(|block| Successor { block, probability: None }).collect()
            });
            for edge in successors {
                if self.function[edge.block].predecessors().last() == Some(&id) {
                    let message = format!("bb.{} is listed twice as a successor", self.function[edge.block].number);
                    self.report(Err(Diagnostic::new(self.map.blocks[id].clone(), message)));
                }
                self.function.add_edge(id, edge.block, edge.probability);
            }
            self.function[id].normalize_probabilities();
        }
    }

    fn line(&mut self, block: &mut OpenBlock) -> Parsed<()> {
        if self.cursor.eat_word("successors") {
            let listed = self.list_after_colon(Self::successor)?;
            block.successors.get_or_insert_default().extend(listed);
        } else if self.cursor.eat_word("liveins") {
            let listed = self.list_after_colon(|parser| {
                let reg = parser.physical_register()?;
                Ok((reg, if parser.cursor.eat(":") { LaneMask(parser.cursor.unsigned()?) } else { LaneMask::ALL }))
            })?;
            self.function[block.id].live_ins.extend(listed);
        } else {
            self.instructions(block)?;
        }
        self.end_of_line()
    }

    /// One instruction, or more where a bundle's brace allows.
    fn instructions(&mut self, block: &mut OpenBlock) -> Parsed<()> {
        loop {
            let start = self.cursor.position;
            if self.cursor.eat("}") {
                let unopened = || Diagnostic::new(start..start + 1, "this '}' closes no bundle");
                block.bundle.take().ok_or_else(unopened)?;
                if self.cursor.at_line_end() {
                    return Ok(());
                }
                continue;
            }
            let read = self.instruction();
            // An error in a bundle's first line must not make its closing brace a second one.
            if read.is_err() && self.cursor.rest().lines().next().is_some_and(|rest| rest.trim_end().ends_with('{')) {
                block.bundle = Some(start);
            }
            let mut inst = read?;
            inst.flags.set(InstFlags::BUNDLED, block.bundle.is_some());
            let id = self.function.insert(Position::end_of(block.id), inst);
            self.map.insts[id] = self.cursor.since(start);

            let brace = self.cursor.position;
            let opens = self.cursor.eat("{");
            if opens && block.bundle.replace(brace).is_some() {
                return Err(Diagnostic::new(brace..brace + 1, "bundles cannot be nested"));
            }
            if self.cursor.at_line_end() || !(opens || self.cursor.peek() == Some(b'}')) {
                return Ok(());
            }
        }
    }

    fn list_after_colon<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.cursor.expect(":")?;
        let mut items = Vec::new();
        while (items.is_empty() && !self.cursor.at_line_end()) || self.cursor.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn successor(&mut self) -> Parsed<Successor> {
        let block = self.block_reference()?;
        let mut probability = 0;
        if self.cursor.eat("(") {
            probability = self.cursor.small_unsigned()?;
            self.cursor.expect(")")?;
        }
        Ok(Successor { block, probability: Some(probability) })
    }

    pub(super) fn end_of_line(&self) -> Parsed<()> {
        if self.cursor.at_line_end() { Ok(()) } else { Err(self.cursor.expected("',' or the end of the line")) }
    }
}

/// `bb.3.name (attribute, attribute):`
fn label(cursor: &mut Cursor) -> Parsed<Block> {
    cursor.position += "bb.".len();
    let (number, name) = cursor.numbered_name()?;
    let mut attributes = Vec::new();
    if cursor.eat("(") {
        attributes = cursor.comma_separated(|cursor| cursor.balanced().map(str::to_owned))?;
        cursor.expect(")")?;
    }
    cursor.expect(":")?;
    if !cursor.at_line_end() {
        return Err(cursor.expected("a new line after the block's label"));
    }
    Ok(Block { number, name: name.map(str::to_owned), attributes, ..Block::default() })
}
