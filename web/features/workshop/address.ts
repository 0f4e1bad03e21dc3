// The workshop's addresses. This is all of the workshop that the first view loads.
//
//     #lesson                    the table of contents
//     #lesson/NAME/STEP          a step of a lesson that comes with the page
//     #lesson/v1.DATA/STEP       a step of a teacher's lesson, whose file is the `source` of a permalink

import { writeLink } from "../../backend/oneOff";

export const CONTENTS = "#lesson";
export const LESSON_LIMIT_MIB = 1;

export function isInWorkshop(): boolean {
  return location.hash.split("/")[0] === CONTENTS;
}

export function addressOf(lesson: string, step?: string): string {
  return [CONTENTS, lesson, ...(step ? [step] : [])].join("/");
}

/** For a link. These addresses name pages, and an `href` that starts with `#` is taken for a jump within one. */
export function inFull(address: string): string {
  return new URL(address, location.href).href;
}

/** Other Markdown, such as a saved bug report, is a text with MIR in it. */
export async function isLessonFile(file: File): Promise<boolean> {
  return /\.(md|markdown)$/i.test(file.name) && /^ *(`{3,}|~{3,}) *lesson\s*$/m.test(await file.text());
}

export async function openLessonFile(file: File) {
  if (file.size > LESSON_LIMIT_MIB << 20) {
    throw new Error(`${file.name} is longer than a lesson's limit of ${LESSON_LIMIT_MIB} MiB`);
  }
  location.hash = addressOf(await writeLink({ source: await file.text() }));
}
