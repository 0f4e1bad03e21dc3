//! The `registers:` list in the layout that `llc` prints.
//!
//! It is as long as the body, and a YAML parser takes longer over it than all the passes do over the function. So a
//! list in which every line is as plain as this is read directly, and any other is left to the YAML parser:
//!
//! ```text
//!   - { id: 7, class: gpr64, preferred-register: '', flags: [  ] }
//! ```

use std::ops::Range;

/// Where the values of one line are in the text.
#[derive(Clone, Debug)]
pub(super) struct PlainRegister {
    pub id: Range<usize>,
    pub class: Range<usize>,
    /// Empty if it has none.
    pub hint: Range<usize>,
}

impl PlainRegister {
    /// `line` starts at `start` in the text.
    pub fn read(start: usize, line: &str) -> Option<Self> {
        let mut rest = line.as_bytes();
        let mut value_after = |lead: &str, is_allowed: fn(&u8) -> bool| {
            rest = rest.strip_prefix(lead.as_bytes())?;
            let (from, length) = (start + line.len() - rest.len(), rest.iter().take_while(|&b| is_allowed(b)).count());
            rest = &rest[length..];
            Some(from..from + length)
        };
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let id = value_after("  - { id: ", u8::is_ascii_digit).filter(|id| !id.is_empty())?;
        let class = value_after(", class: ", is_name).filter(|class| !class.is_empty())?;
        let is_register = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$%".contains(byte);
        let hint = value_after(", preferred-register: '", is_register)?;
        matches!(rest.trim_ascii_end(), b"' }" | b"', flags: [  ] }").then_some(Self { id, class, hint })
    }
}
