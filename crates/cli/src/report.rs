//! Errors as a terminal shows them.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use lanescope_mir::Diagnostic;

/// Why the command did not finish, ready to print.
pub enum Error {
    /// The input or the usage.
    Refused(String),
    /// A pass broke the function.
    Finding(String),
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::Refused(format!("error: {message}"))
    }
}

pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl Source<'_> {
    /// Each diagnostic with its line, its column and an excerpt.
    pub fn refuse(&self, diagnostics: &[Diagnostic]) -> Error {
        let render = |diagnostic: &Diagnostic| {
            let place = AnnotationKind::Primary.span(diagnostic.span.clone());
            let excerpt = Snippet::source(self.text).path(self.name).annotation(place);
            let report = Level::ERROR
                .primary_title(&diagnostic.message)
                .elements((diagnostic.span != (0..0)).then_some(excerpt));
            Renderer::plain().render(&[report])
        };
        Error::Refused(diagnostics.iter().map(render).collect::<Vec<_>>().join("\n\n"))
    }
}
