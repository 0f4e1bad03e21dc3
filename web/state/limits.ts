/** The backend's limit. It would refuse too, but only after the text had been copied to it. */
export const TEXT_LIMIT_MIB = 256;
export const TEXT_LIMIT = TEXT_LIMIT_MIB * 2 ** 20;

/** How much the editor shows of a text that is too long to edit. */
export const EXCERPT_LENGTH = 100_000;

export function isTooLongToEdit(text: { length: number }): boolean {
  return text.length > 8 * 2 ** 20;
}

/** GitHub refuses a longer comment. */
export const GITHUB_COMMENT_LIMIT = 65_536;
