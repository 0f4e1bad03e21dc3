// An AArch64 function in SSA form: a row of loops that load, mix and store NEON tuples, with too many alive to fit.

export const TUPLE_FLAGS = ["-mtriple=aarch64", "-aarch64-enable-subreg-liveness-tracking"];

/** Of three registers each, out of 32. */
const TUPLES = 11;
const LOOP_LENGTH = 150;
const OPCODES = ["ADDv4i32", "SUBv4i32", "MULv4i32", "ZIP1v4i32", "EORv16i8"];
/** What one more statement, its loop's end and the function's end may take. */
const RESERVE = 5 + 2 + TUPLES + 1;

/** The same text for the same size. It has at most `size` instructions, and within 40 of that. */
export function tupleFunction(size) {
  const lines = [];
  let [seed, registers, instructions] = [1, 0, 0];
  const below = (limit) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const emit = (text) => {
    instructions++;
    lines.push(`    ${text}`);
  };
  const define = (registerClass, text) => {
    emit(`%${registers}:${registerClass} = ${text}`);
    return `%${registers++}`;
  };

  lines.push("  bb.0:", "    liveins: $x0, $x1");
  const base = define("gpr64common", "COPY $x0");
  const trips = define("gpr64common", "COPY $x1");
  const load = () => define("qqq", `LD3Threev4s ${base} :: (load (s384))`);
  const store = (tuple) => emit(`ST3Threev4s ${tuple}, ${base} :: (store (s384))`);
  const tuples = Array.from({ length: TUPLES }, load);
  const part = () => define("fpr128", `COPY ${tuples[below(TUPLES)]}.qsub${below(3)}`);
  const mix = () => define("fpr128", `${OPCODES[below(OPCODES.length)]} ${part()}, ${part()}`);

  function statement() {
    const [kind, which] = [below(8), below(TUPLES)];
    if (kind > 1) {
      tuples[which] = define("qqq", `INSERT_SUBREG ${tuples[which]}, ${mix()}, %subreg.qsub${below(3)}`);
      return;
    }
    store(tuples[which]);
    const gather = () => [0, 1, 2].map((lane) => `${part()}, %subreg.qsub${lane}`).join(", ");
    tuples[which] = kind === 0 ? load() : define("qqq", `REG_SEQUENCE ${gather()}`);
  }

  function loop(block) {
    lines.push(`  bb.${block}:`);
    const firstPhi = lines.length;
    const phi = (registerClass, value) => define(registerClass, `PHI ${value}, %bb.${block - 1}`);
    for (const [index, tuple] of tuples.entries()) tuples[index] = phi("qqq", tuple);
    const counter = phi("gpr64common", trips);
    const end = Math.min(instructions + LOOP_LENGTH, size - RESERVE);
    while (instructions < end) statement();
    const left = define("gpr64common", `SUBXri ${counter}, 1, 0`);
    emit(`CBNZX ${left}, %bb.${block}`);
    for (const [index, value] of [...tuples, left].entries()) lines[firstPhi + index] += `, ${value}, %bb.${block}`;
  }

  let block = 1;
  while (instructions + TUPLES + 1 < size - RESERVE) loop(block++);
  lines.push(`  bb.${block}:`);
  tuples.forEach(store);
  emit("RET_ReallyLR");
  const header = `# RUN: llc ${TUPLE_FLAGS.join(" ")} %s\n---\nname: tuples\ntracksRegLiveness: true\nbody: |\n`;
  return `${header}${lines.join("\n")}\n...\n`;
}
