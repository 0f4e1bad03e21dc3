//! Takes off what a medium has put around the text. Each stage leaves a text alone that does not have its wrapper.

mod characters;
mod diff;
mod markdown;
mod quotes;
mod timestamps;
mod wrapping;

pub(crate) use diff::new_side;
pub(crate) use wrapping::join_wrapped_lines;

use crate::note::Notes;
use crate::text::Text;

/// Colour codes, timestamps, and the characters that stand for plain ones.
pub(crate) fn plain_characters<'a>(text: Text<'a>, notes: &mut Notes) -> Text<'a> {
    text.then(characters::without_colours)
        .then(|text| characters::plain(text, notes))
        .then(|text| timestamps::strip(text, notes))
}

/// From the outside in: a mail may quote a report that holds a patch.
pub(crate) fn wrappers<'a>(text: Text<'a>, notes: &mut Notes) -> Text<'a> {
    text.then(|text| diff::added_lines(text, notes))
        .then(|text| quotes::unquote(text, notes))
        .then(|text| markdown::code(text, notes))
        .then(|text| diff::patched(text, notes))
}
