// The loads and stores whose address is a base and a constant offset.
#pragma once

#include "opcodes.h"

/// Null for an opcode that has no such address.
inline json::Value describeAddress(Bench &bench, const MCInstrDesc &desc) {
  // A width that no opcode has shows that LLVM took it from the memory operand.
  constexpr uint64_t oddWidth = 1000;
  if (!desc.mayLoad() && !desc.mayStore())
    return nullptr;
  MachineInstr *sample = sampleInstruction(bench, desc, 0);
  auto access = desc.mayLoad() ? MachineMemOperand::MOLoad : MachineMemOperand::MOStore;
  sample->addMemOperand(*bench.function, bench.function->getMachineMemOperand(MachinePointerInfo(), access, oddWidth, Align(1)));

  SmallVector<const MachineOperand *> bases;
  int64_t offset = 0;
  bool isScalable = false;
  LocationSize width = LocationSize::precise(0);
  auto ask = [&] {
    bases.clear();
    return bench.instructions->getMemOperandsWithOffsetWidth(*sample, bases, offset, isScalable, width, bench.registers);
  };
  if (!ask() || bases.size() != 1 || !width.hasValue())
    return nullptr;
  unsigned base = bases[0]->getOperandNo(), immediate = base + 1;
  int64_t scale = 0;
  for (MachineOperand &operand : sample->explicit_operands()) {
    if (!operand.isImm())
      continue;
    operand.setImm(1);
    if (ask() && offset != 0)
      std::tie(immediate, scale) = std::pair(operand.getOperandNo(), offset);
    operand.setImm(0);
  }
  uint64_t bytes = width.getValue().getKnownMinValue();
  return json::Object{{"opcode", desc.getOpcode()}, {"base", base}, {"immediate", immediate}, {"scale", scale},
                      {"width", bytes == oddWidth ? json::Value(nullptr) : json::Value(bytes)}, {"is_scalable", isScalable}};
}

inline json::Array describeAddresses(Bench &bench) {
  const TargetInstrInfo &info = *bench.instructions;
  json::Array forms;
  for (json::Value &form : askEach(info.getNumOpcodes(), [&](size_t opcode) { return describeAddress(bench, info.get(opcode)); }))
    if (form.getAsObject())
      forms.push_back(std::move(form));
  return forms;
}
