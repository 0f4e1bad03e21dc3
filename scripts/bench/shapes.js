// AArch64 functions in SSA form, each extreme in one way. A size is about the number of instructions.

export const SHAPE_FLAGS = ["-mtriple=aarch64", "-aarch64-enable-subreg-liveness-tracking"];

export const SHAPES = {
  "thousands of blocks": diamonds,
  "deep loop nest": loopNest,
  "one register, thousands of values": tiedChain,
  "INSERT_SUBREG chain": insertionChain,
  "thousands of predecessors": fanIn,
  "thousands of values live at once": pressure,
  "thousands of calls": calls,
};

/** More than there are registers, so that some are split and spilled. */
const CARRIED = 34;

const times = (count, make) => Array.from({ length: Math.floor(count) }, (_, index) => make(index));
const load = (name, index) => `%${name}:gpr64 = LDRXui %base, ${index % 4096} :: (load (s64))`;
const store = (name, index) => `STRXui %${name}, %base, ${index % 4096} :: (store (s64))`;
const loadCarried = () => times(CARRIED, (index) => load(`c${index}`, index));
const storeCarried = () => times(CARRIED, (index) => store(`c${index}`, index));

function file(...lines) {
  const body = ["bb.0:", "liveins: $x0", "%base:gpr64common = COPY $x0", lines, "RET_ReallyLR"].flat(Infinity);
  const indented = body.map((line) => (line.startsWith("bb.") ? "  " : "    ") + line);
  const frame = "frameInfo:\n  adjustsStack: true\n  hasCalls: true";
  return `---\nname: shape\ntracksRegLiveness: true\n${frame}\nbody: |\n${indented.join("\n")}\n...\n`;
}

function diamonds(size) {
  const count = Math.floor(size / 5);
  const diamond = (index) => {
    const [head, left, right, join] = times(4, (offset) => 3 * index + offset);
    return [
      `CBZX %v${index}, %bb.${right}`,
      `bb.${left}:`,
      `%l${index}:gpr64 = ADDXrr %v${index}, %c${head % CARRIED}`,
      `B %bb.${join}`,
      `bb.${right}:`,
      `%r${index}:gpr64 = EORXrr %v${index}, %c${right % CARRIED}`,
      `bb.${join}:`,
      `%v${index + 1}:gpr64 = PHI %l${index}, %bb.${left}, %r${index}, %bb.${right}`,
    ];
  };
  return file(loadCarried(), load("v0", 0), times(count, diamond), store(`v${count}`, 0), storeCarried());
}

function loopNest(size) {
  const depth = Math.floor(size / 4);
  const latchOf = (level) => 2 * depth - level;
  const header = (level) => [
    `bb.${level + 1}:`,
    `%h${level}:gpr64 = PHI %in${level}, %bb.${level}, %out${level}, %bb.${latchOf(level)}`,
    `%in${level + 1}:gpr64 = ADDXrr %h${level}, %step`,
  ];
  const latch = (level) => [
    `bb.${latchOf(level)}:`,
    `%out${level}:gpr64 = EORXrr %${level + 1 === depth ? "in" : "out"}${level + 1}, %step`,
    `CBNZX %out${level}, %bb.${level + 1}`,
  ];
  const latches = times(depth, latch).reverse();
  return file(load("in0", 0), load("step", 1), times(depth, header), latches, `bb.${2 * depth + 1}:`, store("out0", 0));
}

function tiedChain(size) {
  const link = (index) => `%v${index + 1}:gpr64 = MOVKXi %v${index}, ${index % 65536}, ${16 * (index % 4)}`;
  return file(load("v0", 0), times(size, link), store(`v${size}`, 0));
}

function insertionChain(size) {
  const count = Math.floor(size / 3);
  const link = (index) => [
    `%q${index}:fpr128 = LDRQui %base, ${index % 4096} :: (load (s128))`,
    `%t${index + 1}:qqqq = INSERT_SUBREG %t${index}, %q${index}, %subreg.qsub${index % 4}`,
    `ST4Fourv4s %t${index + 1}, %base :: (store (s512))`,
  ];
  return file("%t0:qqqq = IMPLICIT_DEF", times(count, link));
}

function fanIn(size) {
  const count = Math.floor(size / 2);
  const test = (index) => [`bb.${index + 1}:`, load(`v${index}`, index), `CBZX %v${index}, %bb.${count + 2}`];
  const inputs = times(count + 1, (index) => `%v${index}, %bb.${index + 1}`);
  const last = [`bb.${count + 1}:`, load(`v${count}`, 0)];
  return file(times(count, test), last, `bb.${count + 2}:`, `%r:gpr64 = PHI ${inputs.join(", ")}`, store("r", 0));
}

function pressure(size) {
  const each = (make) => times(size / 2, (index) => make(`v${index}`, index));
  return file(each(load), each(store));
}

function calls(size) {
  const call = (index) => [
    `$x0 = COPY %c${index % CARRIED}`,
    "BLR %base, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp, implicit $x0, implicit-def $x0",
    `%r${index}:gpr64 = COPY $x0`,
    store(`r${index}`, index),
  ];
  return file(loadCarried(), times(size / 4, call), storeCarried());
}
