//! The `registers:` list in the layout that `llc` prints.
//!
//! It is as long as the body, and a YAML parser takes longer over it than all the passes do over the function. So a
//! list in which every line is as plain as this is read directly, and any other is left to the YAML parser:
//!
//! ```text
//!   - { id: 7, class: gpr64, preferred-register: '', flags: [  ] }
//! ```

use std::ops::Range;

/// Where the values of one entry are in the text.
#[derive(Clone, Debug)]
pub(super) struct PlainRegister {
    pub id: Range<usize>,
    pub class: Range<usize>,
    /// Empty if it has none.
    pub hint: Range<usize>,
}

impl PlainRegister {
    /// The entry at `start` in the text, and where the next line starts. `llc` breaks a long entry after a comma.
    pub fn read(text: &str, start: usize) -> Option<(Self, usize)> {
        let mut rest = &text.as_bytes()[start..];
        let mut value_after = |lead: &str, is_allowed: fn(&u8) -> bool| {
            if let Some(after_comma) = rest.strip_prefix(b",") {
                rest = after_comma.trim_ascii_start();
            }
            rest = rest.strip_prefix(lead.as_bytes())?;
            let (from, length) = (text.len() - rest.len(), rest.iter().take_while(|&b| is_allowed(b)).count());
            rest = &rest[length..];
            Some(from..from + length)
        };
        let id = value_after("  - { id: ", u8::is_ascii_digit)?;
        let class = value_after("class: ", |byte| byte.is_ascii_alphanumeric() || *byte == b'_')?;
        let hint = value_after("preferred-register: '", |byte| byte.is_ascii_alphanumeric() || b"_$%".contains(byte))?;
        value_after("'", |_| false)?;
        // Releases before LLVM 20 have no flags.
        value_after("flags: [  ]", |_| false);
        value_after(" }", |byte| matches!(byte, b' ' | b'\r'))?;
        let next = value_after("\n", |_| false)?.end;
        let is_decimal = id.len() == 1 || (id.len() > 1 && text.as_bytes()[id.start] != b'0');
        (is_decimal && !class.is_empty()).then_some((Self { id, class, hint }, next))
    }
}
