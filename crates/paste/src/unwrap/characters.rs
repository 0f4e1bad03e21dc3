//! Characters that terminals, browsers and word processors put in.

use crate::note::Notes;
use crate::text::{Rewritten, Writer};

pub(super) fn without_colours(text: &str) -> Option<Rewritten> {
    memchr::memchr(0x1b, text.as_bytes())?;
    let mut writer = Writer::new(text);
    anstream::adapter::strip_str(text).for_each(|piece| writer.write(piece));
    Some(writer.finish())
}

fn plain_form(character: char) -> Option<&'static str> {
    match character {
        '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}' => Some(""),
        '\u{85}' | '\u{2028}' | '\u{2029}' => Some("\n"),
        '‘' | '’' => Some("'"),
        '“' | '”' => Some("\""),
        '‐' | '‑' | '–' | '−' => Some("-"),
        '…' => Some("..."),
        _ => (!character.is_ascii() && character.is_whitespace()).then_some(" "),
    }
}

/// Strings keep their characters, since they name things.
pub(super) fn plain(text: &str, notes: &mut Notes) -> Option<Rewritten> {
    let ends_lines_with_returns = !text.contains('\n') && text.contains('\r');
    if text.is_ascii() && !ends_lines_with_returns {
        return None;
    }
    let mut writer = Writer::new(text);
    let (mut written, mut in_string) = (0, false);
    for (offset, character) in text.char_indices() {
        in_string = (in_string ^ (character == '"')) && character != '\n';
        let plain = if in_string { None } else { plain_form(character) };
        if let Some(plain) = plain.or((ends_lines_with_returns && character == '\r').then_some("\n")) {
            writer.write(&text[written..offset]);
            written = offset + character.len_utf8();
            writer.replace(&text[offset..written], plain);
            if plain == " " {
                notes.repaired("non-breaking spaces are read as spaces");
            }
        }
    }
    (written > 0).then(|| {
        writer.write(&text[written..]);
        writer.finish()
    })
}
