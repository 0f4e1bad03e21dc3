// Reads a lesson's file, as docs/workshop.md describes it. Lessons that teachers have written must keep opening, so a
// key is never removed or given another meaning.

import type { Mistake, Phrase } from "../../backend/model";
import { readGlossary, type Term } from "./glossary";
import { descendants, type Node, parseMarkdown, plainText } from "./markdown";
import { FORMAT, readExercise, readFormat, readView, VIEW_KEYS, type ViewSettings } from "./settings";

export interface Lesson {
  title: string;
  summary: Node[];
  steps: LessonStep[];
  terms: Term[];
  /** Those that show without running anything. */
  mistakes: Mistake[];
}

export interface LessonStep extends ViewSettings {
  title: string;
  /** Its name in an address. */
  slug: string;
  program: Program;
  text: Node[];
  /** What follows the exercise, and is shown once that is answered. */
  debrief: Node[];
}

export interface Program {
  source: string;
  /** The second text of a pair, or a newer log. */
  after: Phrase | undefined;
  /** On the line that opens the block. */
  flags: Phrase;
}

interface Section {
  heading: Node;
  nodes: Node[];
}

const BLOCKS = ["lesson", "mir", "after", "view", "exercise"];

export function readLesson(text: string): Lesson {
  const mistakes: Mistake[] = [];
  const { front, sections } = splitAtHeadings(parseMarkdown(text));
  const heading = front.find(({ token }) => token.tag === "h1");
  const title = heading ? plainText([heading]) : "Untitled lesson";
  const summary = front.filter((node) => node !== heading && !blockKind(node));
  const lesson: Lesson = { title, summary, steps: [], terms: [], mistakes };

  const blocks = blocksOf(front, ["lesson", "mir", "after"], mistakes);
  const format = blocks.lesson && readFormat(blocks.lesson, mistakes);
  if (format && format.text !== FORMAT) {
    const message = `this lesson is in format ${format.text}, and this release of Lanescope reads format ${FORMAT}`;
    return { ...lesson, mistakes: [{ line: format.line, message }] };
  }
  if (!heading) mistakes.push({ line: 1, message: "a lesson starts with its title: `# Title`" });
  if (!blocks.lesson) {
    const message = `under its title, a lesson needs a \`lesson\` block with \`format: ${FORMAT}\``;
    mistakes.push({ line: heading?.line ?? 1, message });
  }

  let program = programOf(blocks, mistakes);
  for (const section of sections) {
    if (plainText([section.heading]).toLowerCase() === "glossary") {
      lesson.terms.push(...readGlossary(section.nodes, mistakes));
      continue;
    }
    const step = readStep(section, program, mistakes);
    if (!step) continue;
    program = step.program;
    lesson.steps.push({ ...step, slug: freeSlug(step.title, lesson.steps) });
  }
  if (lesson.steps.length === 0) {
    mistakes.push({ line: heading?.line ?? 1, message: "the lesson has no steps. Each starts with `## Its title`" });
  }
  mistakes.sort((a, b) => a.line - b.line);
  return lesson;
}

function splitAtHeadings(nodes: Node[]) {
  const front: Node[] = [];
  const sections: Section[] = [];
  for (const node of nodes) {
    if (node.token.tag === "h2") sections.push({ heading: node, nodes: [] });
    else (sections.at(-1)?.nodes ?? front).push(node);
  }
  return { front, sections };
}

function readStep({ heading, nodes }: Section, earlier: Program | undefined, mistakes: Mistake[]) {
  const blocks = blocksOf(nodes, ["mir", "after", "view", "exercise"], mistakes);
  const view: ViewSettings = blocks.view ? readView(blocks.view, mistakes) : { panes: [], spec: {} };
  const exercise = blocks.exercise && readExercise(blocks.exercise, mistakes);
  const program = programOf(blocks, mistakes) ?? earlier;
  if (!program) {
    mistakes.push({ line: heading.line, message: "this step has no code: put a `mir` block in it, or before it" });
    return undefined;
  }
  const moment = view.spec.pass ?? view.spec.decision;
  if (moment && (exercise?.kind === "coalesce" || exercise?.kind === "evict")) {
    const message = `the exercise \`${exercise.kind}\` picks the pass and the decision itself`;
    mistakes.push({ line: moment.line, message });
  }

  const prose = nodes.filter((node) => !blockKind(node));
  const exerciseLine = exercise && blocks.exercise ? blocks.exercise.line : Infinity;
  const text = prose.filter(({ line }) => line < exerciseLine);
  const debrief = prose.filter(({ line }) => line > exerciseLine);
  const spec = { ...view.spec, exercise, mentions: mentionsIn(text), laterMentions: mentionsIn(debrief) };
  return { ...view, title: plainText([heading]), program, spec, text, debrief };
}

/** Nothing for prose, and for a block of code that is only there to be read. */
function blockKind({ type, token }: Node): string | undefined {
  if (type !== "fence") return undefined;
  const word = fenceWord(token.info);
  if (BLOCKS.includes(word)) return word;
  if (word === "text") return undefined;
  // A misspelt fence is known by what it holds. Taken for prose, an exercise would show the text that answers it.
  if (/^\s*ask\s*:/m.test(token.content)) return "exercise";
  if (/\s--?\w/.test(token.info) || [...word.toLowerCase()].sort().join("") === "imr") return "mir";
  const keys = token.content.match(/^\s*[^\s#:]+/gm)?.map((key) => key.trim()) ?? [];
  return keys.length > 0 && keys.every((key) => VIEW_KEYS.includes(key)) ? "view" : undefined;
}

function fenceWord(info: string): string {
  return info.trim().split(/\s/)[0] as string;
}

function blocksOf(nodes: Node[], allowed: string[], mistakes: Mistake[]): Partial<Record<string, Node>> {
  const blocks: Record<string, Node> = {};
  for (const node of descendants(nodes)) {
    const kind = blockKind(node);
    const complain = (message: string) => mistakes.push({ line: node.line, message });
    if (!kind) continue;
    if (kind !== fenceWord(node.token.info)) {
      complain(`this block is taken for \`${kind}\`. Open it with that word, or with \`text\` to show it as it is`);
    }
    if (/^ *(```|~~~)\w/m.test(node.token.content)) complain(`this \`${kind}\` block is not closed before the next`);
    else if (!nodes.includes(node)) complain(`this \`${kind}\` block must not be inside a list or a quotation`);
    else if (blocks[kind]) complain(`a second \`${kind}\` block: start a new step with \`## Its title\``);
    else if (allowed.includes(kind)) blocks[kind] = node;
    else complain(`this \`${kind}\` block belongs ${kind === "lesson" ? "before the first step" : "in a step"}`);
  }
  return blocks;
}

function programOf({ mir, after }: Partial<Record<string, Node>>, mistakes: Mistake[]): Program | undefined {
  if (after && !mir) mistakes.push({ line: after.line, message: "an `after` block needs a `mir` block beside it" });
  if (!mir) return undefined;
  const { content, info } = mir.token;
  const flags = { text: info.trim().slice(fenceWord(info).length), line: mir.line };
  return { source: content, after: after && { text: after.token.content, line: after.line }, flags };
}

/** Code between double backticks is not held against the run. */
function mentionsIn(nodes: Node[]): Phrase[] {
  const spans = descendants(nodes).filter(({ type, token }) => type === "code_inline" && token.markup === "`");
  return spans.map(({ token, line }) => ({ text: token.content, line }));
}

function freeSlug(title: string, steps: LessonStep[]): string {
  const slug = encodeURIComponent((title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["step"]).join("-"));
  let free = slug;
  for (let count = 2; steps.some((step) => step.slug === free); count++) free = `${slug}-${count}`;
  return free;
}
