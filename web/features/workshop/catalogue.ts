// The lessons that come with the page, and the one that an address holds.

import { readLink } from "../../backend/oneOff";
import glossaryText from "../../lessons/glossary.md?raw";
import { LESSON_LIMIT_MIB } from "./address";
import { readGlossary } from "./glossary";
import { type Lesson, readLesson } from "./lesson";
import { parseMarkdown } from "./markdown";

export interface NamedLesson {
  /** What an address calls it. */
  name: string;
  /** What progress is filed under. A teacher's lesson goes by its title, so that progress outlasts a correction. */
  key: string;
  lesson: Lesson;
}

const files = import.meta.glob<string>("../../lessons/[0-9]*.md", { query: "?raw", import: "default", eager: true });

/** A file's number gives its place, and is no part of its name: a link outlasts a new order. */
export const builtInLessons: NamedLesson[] = Object.entries(files).map(([path, text]) => {
  const name = path.replace(/^.*\/\d+-|\.md$/g, "");
  return { name, key: name, lesson: readLesson(text) };
});

export const glossary = readGlossary(parseMarkdown(glossaryText), []);

/** Rejects with the cause. */
export async function findLesson(name: string): Promise<NamedLesson> {
  const builtIn = builtInLessons.find((named) => named.name === name);
  if (builtIn) return builtIn;
  if (!name.includes(".")) throw new Error(`there is no lesson '${name}'`);
  const { source } = await readLink(name);
  if (new Blob([source]).size > LESSON_LIMIT_MIB << 20) {
    throw new Error(`the link holds more than a lesson's limit of ${LESSON_LIMIT_MIB} MiB`);
  }
  const lesson = readLesson(source);
  return { name, key: `own:${lesson.title}`, lesson };
}
