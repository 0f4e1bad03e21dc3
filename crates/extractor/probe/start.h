// How each probe starts.
#pragma once

#include "llvm/Support/JSON.h"
#include "llvm/Support/TargetSelect.h"

/// Registers LLVM's targets, and returns the entry of targets.json that is the only argument.
inline llvm::json::Object start(int count, char **arguments) {
  using namespace llvm;
  if (count != 2)
    reportFatalUsageError("usage: probe TARGET-AS-JSON");
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  return *ExitOnError("probe: ")(json::parse(arguments[1])).getAsObject();
}
