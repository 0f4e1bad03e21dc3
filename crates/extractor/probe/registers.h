// The facts about registers, subregister indices, classes and call masks that all subtargets share.
#pragma once

#include "bench.h"
#include "tables.h"

#include "llvm/ADT/bit.h"

/// A function on lane masks as a list of (lanes, left rotation), found by feeding it one lane at a time.
inline json::Value laneRotations(function_ref<LaneBitmask(LaneBitmask)> map) {
  std::map<unsigned, uint64_t> byRotation;
  for (unsigned from = 0; from < 64; ++from)
    for (uint64_t image = map(LaneBitmask::getLane(from)).getAsInteger(); image; image &= image - 1)
      byRotation[(countr_zero(image) + 64 - from) % 64] |= uint64_t(1) << from;
  json::Array list;
  for (auto [rotation, lanes] : byRotation)
    list.push_back(json::Array{lanes, rotation});
  return list;
}

inline void describeRegisters(const TargetRegisterInfo &info, json::Object &pack) {
  std::vector<std::string> names;
  json::Array registers, unitRoots;
  for (unsigned reg = 0; reg < info.getNumRegs(); ++reg) {
    names.push_back(reg ? StringRef(info.getName(reg)).lower() : "noreg");
    json::Array subRegs, units;
    if (reg) {
      std::map<unsigned, unsigned> byIndex;
      for (MCSubRegIndexIterator part(reg, &info); part.isValid(); ++part)
        byIndex.try_emplace(part.getSubRegIndex(), part.getSubReg().id());
      for (auto [index, part] : byIndex)
        subRegs.push_back(json::Array{index, part});
      for (MCRegUnitMaskIterator unit(reg, &info); unit.isValid(); ++unit)
        units.push_back(json::Array{static_cast<unsigned>((*unit).first), (*unit).second.getAsInteger()});
    }
    registers.push_back(json::Object{{"sub_regs", std::move(subRegs)},
                                     {"units", std::move(units)},
                                     {"encoding", info.getEncodingValue(reg)},
                                     {"artificial", info.isArtificial(reg)},
                                     {"constant", reg && info.isConstantPhysReg(reg)}});
  }
  for (MCRegUnit unit : info.regunits()) {
    json::Array roots;
    for (MCRegUnitRootIterator root(unit, &info); root.isValid(); ++root)
      roots.push_back(*root);
    unitRoots.push_back(std::move(roots));
  }
  pack["register_names"] = nameTable(names);
  pack["registers"] = std::move(registers);
  pack["unit_roots"] = std::move(unitRoots);
}

inline void describeSubRegIndices(const TargetRegisterInfo &info, json::Object &pack) {
  std::vector<std::string> names;
  json::Array indices;
  for (unsigned index = 0; index < info.getNumSubRegIndices(); ++index) {
    names.push_back(index ? info.getSubRegIndexName(index) : "");
    json::Array compose;
    for (unsigned inner = 0; inner < info.getNumSubRegIndices(); ++inner)
      compose.push_back(info.composeSubRegIndices(index, inner));
    indices.push_back(json::Object{
        {"lanes", index ? info.getSubRegIndexLaneMask(index).getAsInteger() : ~uint64_t(0)},
        {"compose", std::move(compose)},
        {"lanes_outward", laneRotations([&](LaneBitmask lane) { return info.composeSubRegIndexLaneMask(index, lane); })},
        {"lanes_inward",
         laneRotations([&](LaneBitmask lane) { return info.reverseComposeSubRegIndexLaneMask(index, lane); })}});
  }
  pack["sub_reg_names"] = nameTable(names);
  pack["sub_reg_indices"] = std::move(indices);
}

inline void describeClasses(const TargetRegisterInfo &info, Pools &pools, json::Object &pack) {
  std::vector<std::string> names;
  json::Array classes;
  for (const TargetRegisterClass *regClass : info.regclasses()) {
    names.push_back(StringRef(info.getRegClassName(regClass)).lower());
    json::Array subClasses;
    for (const TargetRegisterClass *other : info.regclasses())
      if (regClass->hasSubClassEq(other))
        subClasses.push_back(other->getID());
    classes.push_back(json::Object{{"members", pools.registerLists.add(numberList(*regClass))},
                                   {"sub_classes", std::move(subClasses)},
                                   {"lanes", regClass->getLaneMask().getAsInteger()},
                                   {"allocatable", regClass->isAllocatable()},
                                   {"has_disjoint_sub_regs", regClass->HasDisjunctSubRegs},
                                   {"covered_by_sub_regs", regClass->CoveredBySubRegs},
                                   {"allocation_priority", regClass->AllocationPriority},
                                   {"global_priority", regClass->GlobalPriority},
                                   {"expensive_to_copy", regClass->expensiveOrImpossibleToCopy()},
                                   {"pressure", info.getRegClassWeight(regClass).RegWeight},
                                   {"pressure_limit", info.getRegClassWeight(regClass).WeightLimit},
                                   {"target_flags", regClass->TSFlags}});
  }
  pack["class_names"] = nameTable(names);
  pack["classes"] = std::move(classes);
}

inline void describeCallMasks(const TargetRegisterInfo &info, Pools &pools, json::Object &pack) {
  std::vector<std::string> names;
  json::Array masks;
  for (auto [name, mask] : zip(info.getRegMaskNames(), info.getRegMasks())) {
    names.push_back(StringRef(name).lower());
    json::Array preserved;
    for (unsigned reg = 1; reg < info.getNumRegs(); ++reg)
      if (!MachineOperand::clobbersPhysReg(mask, reg))
        preserved.push_back(reg);
    masks.push_back(pools.registerLists.add(std::move(preserved)));
  }
  pack["mask_names"] = nameTable(names);
  pack["masks"] = std::move(masks);
}
