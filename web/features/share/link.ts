import { embedded } from "../../backend/assets";
import type { Link } from "../../backend/model";
import { writeLink } from "../../backend/oneOff";
import type { Page } from "../../state/context";
import { linkOf } from "../../state/state";

export const LINK_EXTENSION = ".lanescope";

/** All that is on screen, with the defaults spelt out and a digest of the code. */
export async function currentLink({ state, step, exploration }: Page): Promise<Link> {
  const moment = exploration?.isOfLastGoodText ? undefined : step?.moment;
  const digest = moment && (await step?.ask((explorer) => explorer.digest(moment)));
  return { ...linkOf(state), function: exploration?.functionName, pass: step?.name ?? state.pass, digest };
}

/** An exported page gives only the fragment, since its own address is a path on one machine. */
export async function addressOf(link: Link): Promise<string> {
  return `${embedded ? "" : location.href.split(/[?#]/)[0]}#${await writeLink(link)}`;
}
