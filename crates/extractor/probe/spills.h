// How each class is spilled and reloaded: LLVM emits the instructions, and their MIR text is kept as a template.
#pragma once

#include "bench.h"
#include "isolate.h"
#include "tables.h"

#include "llvm/CodeGen/MIRPrinter.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/Support/Regex.h"

/// The text that follows `key` in the function's MIR, up to `end`.
inline std::string printedAfter(Bench &bench, StringRef key, StringRef end) {
  std::string text;
  raw_string_ostream out(text);
  printMIR(out, *bench.moduleInfo, *bench.function);
  return StringRef(text).split(key).second.split(end).first.trim().str();
}

/// The code just emitted, provided that it takes the register and accesses memory as it should.
/// A release build of LLVM may emit nonsense.
inline std::optional<std::string> takeEmitted(Bench &bench, Register reg, bool stores) {
  MachineRegisterInfo &virtualRegisters = bench.function->getRegInfo();
  for (const MachineInstr &instruction : *bench.block) {
    const TargetRegisterClass *fitting = instruction.getRegClassConstraintEffectForVReg(
        reg, virtualRegisters.getRegClass(reg), bench.instructions, bench.registers);
    if (!fitting)
      return std::nullopt;
    virtualRegisters.setRegClass(reg, fitting);
  }
  auto accesses = [&](const MachineInstr &instruction) {
    return isTargetSpecificOpcode(instruction.getOpcode()) &&
           any_of(instruction.operands(), [](const MachineOperand &operand) { return operand.isFI(); }) &&
           (stores ? instruction.mayStore() : instruction.mayLoad());
  };
  if (none_of(*bench.block, accesses))
    return std::nullopt;
  std::string text = printedAfter(bench, "  bb.0:", "\n...");
  bench.block->clear();
  // Without the class's name, one template serves many classes.
  for (Regex className("(%[0-9]+[.a-z_0-9]*):[a-z_0-9]+"); className.match(text);)
    text = className.sub("\\1", text);
  return text;
}

inline json::Value describeSpill(Bench &bench, const TargetRegisterClass *regClass) {
  if (!regClass->isAllocatable())
    return nullptr;
  // A new function each time, so that the template always speaks of %0 and %stack.0.
  bench.newFunction();
  MachineFunction &function = *bench.function;
  function.getRegInfo().freezeReservedRegs();

  Align alignment = bench.registers->getSpillAlign(*regClass);
  if (!bench.registers->canRealignStack(function))
    alignment = std::min(alignment, bench.subtarget->getFrameLowering()->getStackAlign());
  int slot = function.getFrameInfo().CreateSpillStackObject(bench.registers->getSpillSize(*regClass), alignment);
  Register reg = bench.newRegister(regClass);

  bench.instructions->storeRegToStackSlot(*bench.block, bench.block->end(), reg, true, slot, regClass, Register());
  std::optional<std::string> store = takeEmitted(bench, reg, true);
  bench.instructions->loadRegFromStackSlot(*bench.block, bench.block->end(), reg, slot, regClass, Register());
  std::optional<std::string> load = takeEmitted(bench, reg, false);
  // Code that needs registers of its own is no use as a template.
  if (!store || !load || function.getRegInfo().getNumVirtRegs() > 1)
    return nullptr;
  const TargetRegisterClass *narrowed = function.getRegInfo().getRegClass(reg);
  return json::Object{{"store", *store},
                      {"load", *load},
                      {"narrows_to", classOrNull(narrowed == regClass ? nullptr : narrowed)},
                      {"size", function.getFrameInfo().getObjectSize(slot)},
                      {"alignment", function.getFrameInfo().getObjectAlign(slot).value()},
                      {"stack_id", printedAfter(bench, "stack-id:", ",")}};
}

/// For each class, the number of its recipe in the pool, or null.
inline json::Array describeSpills(const Setup &setup, Pools &pools) {
  Bench bench(setup);
  json::Array recipes = askEach(bench.registers->getNumRegClasses(),
                                [&](size_t id) { return describeSpill(bench, bench.registers->getRegClass(id)); });
  for (json::Value &recipe : recipes)
    if (recipe.getAsObject())
      recipe = pools.spillRecipes.add(std::move(recipe));
  return recipes;
}
