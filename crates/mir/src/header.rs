//! What a function's document says outside its body, the frame aside.

use std::sync::Arc;

use lanescope_target::{PhysReg, SubReg};

use crate::{BlockId, IrFunction, StackRef, Yaml};

#[derive(Clone, Debug)]
pub struct Header {
    pub name: String,
    /// All YAML fields until the function is parsed, and then those that [`Function`](crate::Function) does not model.
    pub fields: Yaml,
    pub ir: IrFunction,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Properties {
    pub is_ssa: bool,
    pub no_phis: bool,
    pub no_vregs: bool,
    /// Whether live-ins and kill flags can be relied on.
    pub tracks_liveness: bool,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u16 {
        const EXPOSES_RETURNS_TWICE = 1 << 0;
        const LEGALIZED = 1 << 1;
        const REG_BANK_SELECTED = 1 << 2;
        const SELECTED = 1 << 3;
        const FAILED_ISEL = 1 << 4;
        const HAS_WIN_CFI = 1 << 5;
        const HAS_FAKE_USES = 1 << 6;
        const CALLS_EH_RETURN = 1 << 7;
        const CALLS_UNWIND_INIT = 1 << 8;
        const HAS_EH_CONT_TARGET = 1 << 9;
        const HAS_EH_SCOPES = 1 << 10;
        const HAS_EH_FUNCLETS = 1 << 11;
        const IS_OUTLINED = 1 << 12;
        const DEBUG_INSTR_REF = 1 << 13;
        const FAILS_VERIFICATION = 1 << 14;
        const TRACKS_DEBUG_USER_VALUES = 1 << 15;
    }
}

impl FunctionFlags {
    /// In the order in which they are printed.
    pub(crate) const KEYS: [(&str, Self); 16] = [
        ("exposesReturnsTwice", Self::EXPOSES_RETURNS_TWICE),
        ("legalized", Self::LEGALIZED),
        ("regBankSelected", Self::REG_BANK_SELECTED),
        ("selected", Self::SELECTED),
        ("failedISel", Self::FAILED_ISEL),
        ("hasWinCFI", Self::HAS_WIN_CFI),
        ("hasFakeUses", Self::HAS_FAKE_USES),
        ("callsEHReturn", Self::CALLS_EH_RETURN),
        ("callsUnwindInit", Self::CALLS_UNWIND_INIT),
        ("hasEHContTarget", Self::HAS_EH_CONT_TARGET),
        ("hasEHScopes", Self::HAS_EH_SCOPES),
        ("hasEHFunclets", Self::HAS_EH_FUNCLETS),
        ("isOutlined", Self::IS_OUTLINED),
        ("debugInstrRef", Self::DEBUG_INSTR_REF),
        ("failsVerification", Self::FAILS_VERIFICATION),
        ("tracksDebugUserValues", Self::TRACKS_DEBUG_USER_VALUES),
    ];
}

#[derive(Clone, Debug, PartialEq)]
pub struct JumpTable {
    pub id: u32,
    pub blocks: Vec<BlockId>,
}

/// An entry of the constant pool.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub id: u32,
    /// As the IR spells it, such as `double 1.000000e+00`.
    pub value: Arc<str>,
    /// Nothing where it is left to the type.
    pub alignment: Option<u64>,
    pub is_target_specific: bool,
}

/// Tells debug instructions that a value has moved. Each end is a `debug-instr-number` and an operand's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Substitution {
    pub from: (u32, u32),
    pub to: (u32, u32),
    pub sub: SubReg,
}

/// `machineFunctionInfo`. Its keys are the target's own, and each value has the type that its text shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TargetInfo(pub(crate) Arc<Vec<(String, Setting)>>);

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Flag(bool),
    Number(i64),
    Register(PhysReg),
    Registers(Vec<PhysReg>),
    Stack(StackRef),
    Other(Yaml),
}

impl TargetInfo {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// False if it is absent.
    pub fn flag(&self, key: &str) -> bool {
        self.get(key) == Some(&Setting::Flag(true))
    }

    pub fn number(&self, key: &str) -> Option<i64> {
        if let Setting::Number(number) = self.get(key)? { Some(*number) } else { None }
    }

    pub fn register(&self, key: &str) -> Option<PhysReg> {
        if let Setting::Register(reg) = self.get(key)? { Some(*reg) } else { None }
    }

    pub fn registers(&self, key: &str) -> &[PhysReg] {
        if let Some(Setting::Registers(list)) = self.get(key) { list } else { &[] }
    }

    /// Replaces the value of `key`, or adds it at the end.
    pub fn set(&mut self, key: &str, value: Setting) {
        match self.0.iter().position(|(name, _)| name == key) {
            Some(position) if self.0[position].1 == value => {}
            Some(position) => Arc::make_mut(&mut self.0)[position].1 = value,
            None => Arc::make_mut(&mut self.0).push((key.to_owned(), value)),
        }
    }

    pub(crate) fn stack_objects(&self) -> impl Iterator<Item = StackRef> {
        self.0.iter().filter_map(|(_, value)| if let Setting::Stack(object) = value { Some(*object) } else { None })
    }
}
