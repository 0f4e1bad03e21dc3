//! The spill code in a pack, made into instructions.

use std::sync::Arc;

use lanescope_target::Target;

use super::Parser;
use crate::{Diagnostic, Header, Inst, Reg, StackObject, StackRef, Yaml};

const SLOT: StackRef = StackRef { fixed: false, id: 0 };

/// Instructions that speak of one virtual register and of `%stack.0`.
#[derive(Clone, Debug)]
pub struct Template {
    insts: Vec<Inst>,
}

impl Template {
    pub fn parse(text: &str, target: Arc<Target>) -> Result<Self, Diagnostic> {
        let header = Header { name: String::new(), fields: Yaml::inline_map([]), ir: Default::default() };
        let mut parser = Parser::new(text, 0..text.len(), target, header);
        parser.function.frame.insert(SLOT, StackObject::default());
        let mut insts = Vec::new();
        while parser.cursor.peek().is_some() {
            insts.push(parser.instruction()?);
            parser.end_of_line()?;
            parser.cursor.next_line();
        }
        Ok(Self { insts })
    }

    pub fn instantiate(&self, reg: impl Into<Reg>, slot: StackRef) -> Vec<Inst> {
        let (mut insts, reg) = (self.insts.clone(), reg.into());
        for inst in &mut insts {
            inst.regs_mut().filter(|operand| operand.reg.is_virt()).for_each(|operand| operand.reg = reg);
            inst.replace_stack_object(SLOT, slot);
        }
        insts
    }
}
