// Splits MIR into tokens to colour. It only has to look right: the backend's parser decides what the text means.

export const TOKEN_KINDS = ["comment", "register", "block", "suffix", "keyword", "opcode", "literal", "plain"] as const;

export type TokenKind = (typeof TOKEN_KINDS)[number];

export interface Token {
  kind: TokenKind;
  text: string;
}

/** Tried in order. They need no state, so any run of whole words can be coloured alone. */
const RULES: [TokenKind, RegExp][] = [
  ["comment", /[;#].*|\/\*.*?\*\/|:: \(.*/y],
  ["block", /%?bb\.\d+[\w.-]*/y],
  ["literal", /%(?:stack|fixed-stack|const|jump-table|subreg|ir|ir-block)\.[\w.-]+|[@&][\w.$]+|"[^"]*"/y],
  ["register", /[%$]\w+/y],
  ["suffix", /(?<=\w)[.:][a-z_]\w*/y],
  ["literal", /-?\d[\w.+-]*/y],
  // Thumb's opcodes start with "t" or "t2". A word before a colon is a YAML key.
  ["opcode", /(?:t2?)?[A-Z]\w*(?![\w:])/y],
  [
    "keyword",
    /(?:implicit(?:-def)?|def|dead|killed|undef|internal|early-clobber|renamable|debug-use|tied-def)(?![\w-])/y,
  ],
  ["plain", /[\w-]+|\s+|./suy],
];

export function tokenAt(text: string, offset: number): Token {
  for (const [kind, pattern] of RULES) {
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    if (match) return { kind, text: match[0] };
  }
  throw new RangeError(`offset ${offset} is past the end of the text`);
}

export function tokenize(text: string): Token[] {
  const tokens = [];
  for (let offset = 0; offset < text.length; ) {
    const token = tokenAt(text, offset);
    tokens.push(token);
    offset += token.text.length;
  }
  return tokens;
}
