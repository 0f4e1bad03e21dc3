import { expect, test } from "vitest";
import { tokenize } from "./tokens";

function check(line: string, expected: string) {
  const coloured = tokenize(line).filter(({ kind }) => kind !== "plain");
  expect(coloured.map(({ kind, text }) => `${kind}<${text}>`).join(" ")).toBe(expected);
}

test("a register is told from its subregister index and class", () => {
  check(
    "undef %7.sub0:vrm2 = COPY $v8",
    "keyword<undef> register<%7> suffix<.sub0> suffix<:vrm2> opcode<COPY> register<$v8>",
  );
});

test("not everything after a percent sign is a register", () => {
  check("t2STR %stack.0, %bb.1, %subreg.qsub0", "opcode<t2STR> literal<%stack.0> block<%bb.1> literal<%subreg.qsub0>");
});

test("memory operands and comments hold no registers", () => {
  check(
    "LD 5 /* %1 */ :: (load (s8) from %ir.p)",
    "opcode<LD> literal<5> comment</* %1 */> comment<:: (load (s8) from %ir.p)>",
  );
});

test("no text is lost", () => {
  const text = 'name: "unclosed \t 😀\u2028 <b> /* %';
  expect(tokenize(text).reduce((all, token) => all + token.text, "")).toBe(text);
});
