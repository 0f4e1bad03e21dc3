import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readGlossary, termFinder } from "./glossary";
import { readLesson } from "./lesson";
import { descendants, parseMarkdown, plainText } from "./markdown";

const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");
const texts = readdirSync(new URL("../../lessons", import.meta.url))
  .filter((name) => /^\d/.test(name))
  .map((name) => read(`../../lessons/${name}`));
const glossary = readGlossary(parseMarkdown(read("../../lessons/glossary.md")), []);

test("the lessons put each term of the glossary in bold, once, and nothing else", () => {
  const prose = texts.flatMap((text) => readLesson(text).steps.flatMap(({ text, debrief }) => [...text, ...debrief]));
  const bold = descendants(prose).filter(({ type }) => type === "strong");
  const findTerms = termFinder(glossary);
  const defined = bold.map((node) => findTerms(plainText([node]))[1]?.term?.spellings[0] ?? plainText([node]));
  expect(defined.sort()).toEqual(glossary.map(({ spellings }) => spellings[0]).sort());
});

test("the lessons replay every bug that the examples do", () => {
  const bugs = [...read("../../examples/catalogue.json").matchAll(/"bug": "(.*)"/g)].map(([, bug]) => bug);
  expect(bugs).toHaveLength(7);
  for (const bug of bugs) expect(texts.join()).toContain(`-replay-bug=${bug}`);
});

test("the example in the manual has no mistake", () => {
  const [, example] = /^````markdown\n(.*?)^````$/ms.exec(read("../../../docs/workshop.md")) ?? [];
  expect(readLesson(example as string)).toMatchObject({ steps: [{}, {}], mistakes: [] });
});

test.each([
  ["```view\npass: a\n", "this `view` block is not closed before the next"],
  ["```excercise\nask: guilty\n```", "this block is taken for `exercise`"],
  ["```veiw\npass: greedy\n```", "this block is taken for `view`"],
  ["```MIR\nbb.0:\n```", "this block is taken for `mir`"],
  ["```view\npass\n```", "expected `key: value`"],
  ["```view\nlayout: wide\n```", "unknown value `wide`"],
  ["```exercise\nask: live\nafter: RET\n```", "this block needs `registers`"],
  ["```view\npass: a\npass: b\n```", "`pass` is given twice"],
])("a slip in %j is named", (block, message) => {
  const { mistakes } = readLesson(`# T\n~~~lesson\nformat: 1\n~~~\n~~~mir\n~~~\n## S\n${block}\n\`\`\`text\n\`\`\``);
  expect(mistakes.map((mistake) => mistake.message).join()).toContain(message);
});
