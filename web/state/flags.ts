// The page keeps its settings as the words of a command line, one word for each flag: `-name` or `-name=value`.

/** From any of llc's spellings: one dash or two, `=` or a space. */
export function joinFlags(words: string[]): string[] {
  const flags: string[] = [];
  for (const word of words) {
    const last = flags.at(-1);
    // A list of features may start with a dash.
    const isValue = last?.startsWith("-") && !last.includes("=") && (!word.startsWith("-") || last === "-mattr");
    if (isValue) flags[flags.length - 1] = `${last}=${word}`;
    else flags.push(word.replace(/^--/, "-"));
  }
  return flags;
}

export function parseFlags(line: string): string[] {
  return joinFlags(line.split(/\s+/).filter(Boolean));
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
