// The page keeps its settings as the words of a command line, one word for each flag: `-name` or `-name=value`.

/** The values of `-regalloc`, and the pass of each. The first is the default. */
export const ALLOCATORS: Record<string, string> = { greedy: "greedy", basic: "regallocbasic", fast: "regallocfast" };

/** As a shell would take them. */
export function commandLine(flags: string[]): string {
  const quoted = (flag: string) => (/^[\w=,.+:/@%-]+$/.test(flag) ? flag : `'${flag.replaceAll("'", "'\\''")}'`);
  return flags.map(quoted).join(" ");
}

function valuesOf(flags: string[], name: string): string[] {
  const named = flags.filter((flag) => flag === `-${name}` || flag.startsWith(`-${name}=`));
  return named.map((flag) => (flag.includes("=") ? flag.slice(name.length + 2) : "true"));
}

/** As in llc, the last one counts. */
export function flagValue(flags: string[], name: string): string | undefined {
  return valuesOf(flags, name).at(-1);
}

/** For a flag that may be repeated, or hold several values between commas. */
export function flagList(flags: string[], name: string): string[] {
  return valuesOf(flags, name).flatMap((value) => value.split(","));
}

/** Replaces every use of the flag. No value, or an empty one, removes it. */
export function withFlag(flags: string[], name: string, value: string | undefined): string[] {
  const others = flags.filter((flag) => valuesOf([flag], name).length === 0);
  return value ? [...others, `-${name}=${value}`] : others;
}

export function withBugFlipped(flags: string[], bug: string): string[] {
  return withFlag(flags, "replay-bug", toggled(flagList(flags, "replay-bug"), bug).join(","));
}

export function toggled<T>(list: T[], item: T): T[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}

/** What sets a run with these flags apart from one with `others`. */
export function describeRun(flags: string[], others: string[]): string {
  const only = (first: string[], second: string[]) => first.filter((item) => !second.includes(item));
  const [bugs, otherBugs] = [flagList(flags, "replay-bug"), flagList(others, "replay-bug")];
  if (only(bugs, otherBugs).length > 0) return `with the bug ${only(bugs, otherBugs).join(", ")}`;
  if (only(otherBugs, bugs).length > 0) return "without the bug";
  const nameOf = (flag: string) => flag.slice(1).split("=", 1).join();
  const differing = flags.filter((flag) => flagValue([flag], nameOf(flag)) !== flagValue(others, nameOf(flag)));
  // Of a flag that is given twice, only the last counts.
  const own = differing.filter((flag) => flagValue([flag], nameOf(flag)) === flagValue(flags, nameOf(flag)));
  if (own.length > 0) return `with ${commandLine(own)}`;
  return only(others, flags).length > 0 ? `without ${commandLine(only(others, flags))}` : "with the same flags";
}
