// The comments that MIR has after some immediates, such as `14 /* CC::al */`.
#pragma once

#include "bench.h"
#include "isolate.h"
#include "tables.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"

inline std::string commentOn(Bench &bench, const MCInstrDesc &desc, unsigned operand, unsigned value) {
  MachineInstrBuilder builder = BuildMI(bench.block, DebugLoc(), desc);
  for (unsigned index = 0; index < desc.getNumOperands(); ++index)
    builder.addImm(value);
  std::string comment =
      bench.instructions->createMIROperandComment(*builder, builder->getOperand(operand), operand, bench.registers);
  builder->eraseFromParent();
  return comment;
}

/// `signatures` has the number of each opcode's signature. Operands of one kind have the same comments.
inline void describeComments(Bench &bench, const json::Array &signatures, json::Object &supplement) {
  // There are fifteen conditions, and LLVM makes up a name for any further one.
  constexpr unsigned conditions = 15, values = 256;
  json::Array operands, tables;
  std::map<std::pair<unsigned, bool>, size_t> tableOfKind;
  uint64_t nextSignature = 0;
  for (auto [opcode, signature] : enumerate(signatures)) {
    if (*signature.getAsUINT64() < nextSignature)
      continue;
    ++nextSignature;
    const MCInstrDesc &desc = bench.instructions->get(opcode);
    for (unsigned index = 0; isTargetSpecificOpcode(opcode) && index < desc.getNumOperands(); ++index) {
      if (commentOn(bench, desc, index, 0).empty())
        continue;
      const MCOperandInfo &info = desc.operands()[index];
      auto [table, isNew] = tableOfKind.try_emplace({info.OperandType, info.isPredicate()}, tables.size());
      if (isNew)
        tables.push_back(askEach(info.isPredicate() ? conditions : values,
                                 [&](size_t value) { return commentOn(bench, desc, index, value); }));
      operands.push_back(json::Array{json::Array{signature, index}, table->second});
    }
  }
  supplement["commented_operands"] = std::move(operands);
  supplement["comments"] = std::move(tables);
}
