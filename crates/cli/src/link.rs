//! `lanescope link`: a permalink to a text, its flags, and a place in its run.

use lanescope_view::Link;

use crate::arguments::{Arguments, LinkArguments};
use crate::report::{Error, Source};
use crate::{check, load};

/// Without a base, just the fragment, to be added to the address of any copy of the page.
pub fn address(source: &Source, arguments: &Arguments) -> Result<String, Error> {
    let LinkArguments { base, function, pass, note } = &arguments.link;
    let pack = load::pack(&check::read(source, &arguments.options)?, arguments.target_pack.as_deref())?;
    let mut link = Link {
        source: source.text.to_owned(),
        flags: arguments.option_words.clone(),
        function: function.clone(),
        pass: pass.clone(),
        note: note.clone(),
        ..Link::default()
    };
    link.seal(&pack)?;
    let page = base.as_deref().and_then(|base| base.split('#').next()).unwrap_or_default();
    Ok(format!("{page}#{}\n", link.to_fragment().map_err(|error| error.to_string())?))
}
