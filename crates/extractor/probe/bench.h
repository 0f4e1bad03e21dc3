// An empty machine function for one subtarget, on which LLVM can be asked questions.
#pragma once

#include "llvm/AsmParser/Parser.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

struct Setup {
  std::string triple;
  std::string cpu;
  std::string features;
  std::string convention;
  std::string attributes;
  std::string parameters;
};

/// The strings of a list in an entry of targets.json.
inline std::vector<std::string> strings(const json::Object &object, StringRef key) {
  std::vector<std::string> list;
  if (const json::Array *array = object.getArray(key))
    for (const json::Value &item : *array)
      list.push_back(item.getAsString()->str());
  return list;
}

/// From the keys `triple`, `features` and `attributes`.
inline Setup setupFrom(const json::Object &request) {
  auto text = [&](StringRef key) { return request.getString(key).value_or("").str(); };
  return {text("triple"), "", text("features"), "", text("attributes")};
}

class Bench {
  LLVMContext context;
  std::unique_ptr<Module> module;
  std::unique_ptr<TargetMachine> machine;

public:
  std::unique_ptr<MachineModuleInfo> moduleInfo;
  MachineFunction *function;
  MachineBasicBlock *block;
  const TargetSubtargetInfo *subtarget;
  const TargetRegisterInfo *registers;
  const TargetInstrInfo *instructions;

  explicit Bench(const Setup &setup) {
    Triple triple(Triple::normalize(setup.triple));
    std::string error;
    const Target *target = TargetRegistry::lookupTarget(triple, error);
    if (!target)
      reportFatalUsageError(Twine(error));
    machine.reset(target->createTargetMachine(triple, setup.cpu, setup.features, TargetOptions(), std::nullopt));

    SMDiagnostic diagnostic;
    std::string source = "define " + setup.convention + " void @probe(" + setup.parameters + ") " +
                         setup.attributes + " { unreachable }";
    module = parseAssemblyString(source, diagnostic, context);
    if (!module)
      reportFatalUsageError(diagnostic.getMessage());
    module->setTargetTriple(triple);
    module->setDataLayout(machine->createDataLayout());

    moduleInfo = std::make_unique<MachineModuleInfo>(machine.get());
    newFunction();
    subtarget = &function->getSubtarget();
    registers = subtarget->getRegisterInfo();
    instructions = subtarget->getInstrInfo();
  }

  /// Starts again from an empty function.
  void newFunction() {
    Function &source = *module->getFunction("probe");
    moduleInfo->deleteMachineFunctionFor(source);
    function = &moduleInfo->getOrCreateMachineFunction(source);
    block = function->CreateMachineBasicBlock();
    function->push_back(block);
    // Until this is known, some targets assume a call frame so large that it needs a frame pointer.
    function->getFrameInfo().setMaxCallFrameSize(0);
  }

  Register newRegister(const TargetRegisterClass *regClass) { return function->getRegInfo().createVirtualRegister(regClass); }
};
