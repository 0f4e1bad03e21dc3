// Opcode descriptors, and which operands of two-address instructions can trade places.
#pragma once

#include "bench.h"
#include "isolate.h"
#include "tables.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"

/// An instance of the opcode with a new register in every register operand. `trial` picks the immediates.
inline MachineInstr *sampleInstruction(Bench &bench, const MCInstrDesc &desc, unsigned trial) {
  MachineInstrBuilder builder = BuildMI(bench.block, DebugLoc(), desc);
  for (unsigned index = 0; index < desc.getNumOperands(); ++index) {
    if (const TargetRegisterClass *regClass = bench.instructions->getRegClass(desc, index)) {
      const TargetRegisterClass *usable = bench.registers->getAllocatableClass(regClass);
      builder.addReg(usable ? bench.newRegister(usable) : Register(), getDefRegState(index < desc.getNumDefs()));
    } else {
      builder.addImm(trial < 2 ? trial : trial + index);
    }
  }
  return builder;
}

/// The opcode after LLVM swaps two operands: 0 if it refuses, and nothing if it changes another operand too.
inline std::optional<unsigned> trySwap(Bench &bench, const MCInstrDesc &desc, unsigned a, unsigned b, unsigned trial) {
  MachineInstr *instruction = sampleInstruction(bench, desc, trial);
  SmallVector<MachineOperand> expected(instruction->operands());
  std::swap(expected[a], expected[b]);
  if (!expected[a].isReg() || !expected[b].isReg() || !bench.instructions->findCommutedOpIndices(*instruction, a, b) ||
      !bench.instructions->commuteInstruction(*instruction, false, a, b))
    return 0;
  auto same = [](const MachineOperand &x, const MachineOperand &y) { return x.isIdenticalTo(y); };
  if (!std::equal(expected.begin(), expected.end(), instruction->operands_begin(), instruction->operands_end(), same))
    return std::nullopt;
  return instruction->getOpcode();
}

inline json::Value describeSwaps(Bench &bench, const MCInstrDesc &desc) {
  constexpr unsigned trials = 4;
  json::Array swaps;
  for (unsigned tied = desc.getNumDefs(); desc.isCommutable() && tied < desc.getNumOperands(); ++tied) {
    if (desc.getOperandConstraint(tied, MCOI::TIED_TO) < 0)
      continue;
    for (unsigned other = desc.getNumDefs(); other < desc.getNumOperands(); ++other) {
      if (other == tied)
        continue;
      std::map<std::optional<unsigned>, unsigned> outcomes;
      for (unsigned trial = 0; trial < trials; ++trial)
        ++outcomes[trySwap(bench, desc, tied, other, trial)];
      bool sometimesRefused = outcomes.erase(0);
      if (outcomes.size() == 1 && outcomes.begin()->first)
        swaps.push_back(json::Object{{"tied", tied},
                                     {"other", other},
                                     {"opcode", *outcomes.begin()->first},
                                     {"depends_on_immediates", sometimesRefused}});
    }
  }
  return swaps;
}

inline json::Value describeOperands(const MCInstrDesc &desc) {
  json::Array operands;
  for (auto [index, info] : enumerate(desc.operands())) {
    json::Value regClass = "Any";
    if (info.isLookupRegClassByHwMode())
      regClass = json::Object{{"ByMode", info.RegClass}};
    else if (info.RegClass >= 0)
      regClass = json::Object{{"Fixed", info.RegClass}};
    int tiedTo = desc.getOperandConstraint(index, MCOI::TIED_TO);
    operands.push_back(json::Object{{"class", std::move(regClass)},
                                    {"kind", info.OperandType},
                                    {"tied_to", tiedTo < 0 ? json::Value(nullptr) : json::Value(tiedTo)},
                                    {"early_clobber", desc.getOperandConstraint(index, MCOI::EARLY_CLOBBER) >= 0},
                                    {"predicate", info.isPredicate()},
                                    {"optional_def", info.isOptionalDef()}});
  }
  return operands;
}

inline void describeOpcodes(Bench &bench, Pools &pools, json::Object &pack) {
  const TargetInstrInfo &info = *bench.instructions;
  json::Array swaps = askEach(info.getNumOpcodes(), [&](size_t opcode) { return describeSwaps(bench, info.get(opcode)); });
  std::vector<std::string> names;
  json::Array opcodes;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode) {
    const MCInstrDesc &desc = info.get(opcode);
    names.push_back(info.getName(opcode).str());
    json::Object signature{{"flags", desc.getFlags()},
                           {"target_flags", desc.TSFlags},
                           {"defs", desc.getNumDefs()},
                           {"operands", describeOperands(desc)},
                           {"implicit_defs", numberList(desc.implicit_defs())},
                           {"implicit_uses", numberList(desc.implicit_uses())},
                           {"swaps", swaps[opcode].getAsArray() ? std::move(swaps[opcode]) : json::Array()}};
    opcodes.push_back(pools.signatures.add(std::move(signature)));
  }
  pack["opcode_names"] = nameTable(names);
  pack["opcodes"] = std::move(opcodes);
}
