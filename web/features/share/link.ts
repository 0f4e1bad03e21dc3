import type { Link } from "../../backend/model";
import { writeLink } from "../../backend/oneOff";
import type { Page } from "../../state/context";
import { linkOf } from "../../state/state";

/** A longer comment is refused. */
export const GITHUB_COMMENT_LIMIT = 65_536;

/** All that is on screen, with the defaults spelt out and a digest of the code. */
export async function currentLink({ state, step, exploration }: Page): Promise<Link> {
  const moment = step?.moment;
  const digest = moment && (await step.ask((explorer) => explorer.digest(moment)));
  return { ...linkOf(state), function: exploration?.functionName, pass: step?.name ?? state.pass, digest };
}

export async function addressOf(link: Link): Promise<string> {
  return `${location.href.split(/[?#]/)[0]}#${await writeLink(link)}`;
}
