import "../../ui/syntax/syntax.css";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { Tag } from "@lezer/highlight";
import { TOKEN_KINDS, tokenAt } from "../../ui/syntax/tokens";

// CodeMirror has built-in meanings for names such as "comment", so ours get a prefix.
const tokenTable = Object.fromEntries(TOKEN_KINDS.map((kind) => [`token-${kind}`, Tag.define()]));

/** Colours the editor by the same rules and styles as the code view. */
export const mirHighlighting = [
  StreamLanguage.define({
    tokenTable,
    token(stream) {
      const { kind, text } = tokenAt(stream.string, stream.pos);
      stream.pos += text.length;
      return `token-${kind}`;
    },
  }),
  syntaxHighlighting(HighlightStyle.define(Object.entries(tokenTable).map(([name, tag]) => ({ tag, class: name })))),
];
