// The instructions that LLVM takes for a plain load from a stack slot, or a plain store to one.
#pragma once

#include "bench.h"
#include "isolate.h"
#include "tables.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"

/// An instance with the slot at `position`. The rest of the address is zeroes and no registers, but for a `scale` in the
/// immediate that follows the slot. The operands before the slot get registers, and so does the one at `laterValue`.
inline MachineInstr *sampleAccess(Bench &bench, const MCInstrDesc &desc, unsigned position, int slot, int scale,
                                  unsigned laterValue) {
  MachineInstrBuilder builder = BuildMI(bench.block, DebugLoc(), desc);
  for (unsigned index = 0; index < desc.getNumOperands(); ++index) {
    const TargetRegisterClass *regClass = bench.instructions->getRegClass(desc, index);
    bool isValue = index < position || index == laterValue;
    if (index == position)
      builder.addFrameIndex(slot);
    else if (regClass)
      builder.addReg(isValue ? bench.newRegister(regClass) : Register(), getDefRegState(index < desc.getNumDefs()));
    else
      builder.addImm(index == position + 1 ? scale : 0);
  }
  return builder;
}

/// The position of the register that LLVM says the instruction loads from `slot` or stores there.
inline int accessedOperand(Bench &bench, const MachineInstr &instruction, int slot, bool stores) {
  int found = -1;
  Register reg = stores ? bench.instructions->isStoreToStackSlot(instruction, found)
                        : bench.instructions->isLoadFromStackSlot(instruction, found);
  for (auto [index, operand] : enumerate(instruction.explicit_operands()))
    if (found == slot && reg.isVirtual() && operand.isReg() && operand.getReg() == reg)
      return index;
  return -1;
}

/// Changes one operand at a time, to see which of them matter.
inline json::Value describeSlotAccess(Bench &bench, MachineInstr &instruction, unsigned position, int value, int slot,
                                      bool stores) {
  auto isRefused = [&] { return accessedOperand(bench, instruction, slot, stores) != value; };
  json::Array required;
  for (auto [index, operand] : enumerate(instruction.explicit_operands())) {
    if (operand.isImm()) {
      int64_t original = operand.getImm();
      operand.setImm(4);
      if (isRefused())
        required.push_back(json::Array{index, original});
      operand.setImm(original);
    } else if (operand.isReg() && !operand.getReg()) {
      operand.setReg(bench.newRegister(bench.instructions->getRegClass(instruction.getDesc(), index)));
      if (isRefused())
        required.push_back(json::Array{index, nullptr});
      operand.setReg(Register());
    }
  }
  instruction.getOperand(value).setSubReg(1);
  return json::Object{{"opcode", instruction.getOpcode()},
                      {"stores", stores},
                      {"value", value},
                      {"slot", position},
                      {"required", std::move(required)},
                      {"takes_parts", !isRefused()}};
}

inline json::Value describeSlotAccesses(Bench &bench) {
  MachineFrameInfo &frame = bench.function->getFrameInfo();
  // Not the first slot, whose number a careless answer could have by chance.
  frame.CreateSpillStackObject(8, Align(8));
  int slot = frame.CreateSpillStackObject(8, Align(8));
  json::Array answers = askEach(bench.instructions->getNumOpcodes(), [&](size_t opcode) -> json::Value {
    const MCInstrDesc &desc = bench.instructions->get(opcode);
    if (!isTargetSpecificOpcode(opcode) || !(desc.mayLoad() || desc.mayStore()))
      return nullptr;
    for (unsigned position = desc.getNumDefs(); position < std::min(3u, desc.getNumOperands()); ++position) {
      // A store that starts with its address ends with its register, as on X86 and Hexagon, or has it third, as on ARM.
      unsigned last = position == 0 ? desc.getNumOperands() - 1 : position, third = position == 0 ? 2 : position;
      for (auto [scale, laterValue] : {std::pair(0, last), std::pair(1, last), std::pair(0, third)}) {
        bench.block->clear();
        MachineInstr *instruction = sampleAccess(bench, desc, position, slot, scale, laterValue);
        for (bool stores : {false, true})
          if (int value = accessedOperand(bench, *instruction, slot, stores);
              value >= 0 && stores != (unsigned(value) < desc.getNumDefs()))
            return describeSlotAccess(bench, *instruction, position, value, slot, stores);
      }
    }
    return nullptr;
  });
  json::Array accesses;
  for (json::Value &answer : answers)
    if (answer.getAsObject())
      accesses.push_back(std::move(answer));
  return accesses;
}
