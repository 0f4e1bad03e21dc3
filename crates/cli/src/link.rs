//! `lanescope link`: a permalink to a text, its flags, and a place in its run.

use lanescope_reports::Link;

use crate::arguments::Arguments;
use crate::error::Error;
use crate::files::write_output;
use crate::texts::Texts;

/// Without a base, it prints just the fragment, to be added to the address of any copy of the page.
pub fn execute(arguments: &Arguments) -> Result<u8, Error> {
    let texts = Texts::read(arguments)?;
    let value = |name| arguments.options.value(name).map(str::to_owned);
    let mut link = Link {
        source: texts.document.text().to_string(),
        flags: arguments.words(),
        function: value("function"),
        pass: value("pass"),
        note: value("note"),
        ..Link::default()
    };
    link.seal(&texts.pack)?;
    let base = value("base").unwrap_or_default();
    let page = base.split('#').next().unwrap_or_default();
    let fragment = link.to_fragment().map_err(|error| error.to_string())?;
    write_output(arguments.output(), &format!("{page}#{fragment}\n")).map(|()| 0)
}
