// The facts that differ between subtargets: reserved registers, allocation orders, sizes and spill code.
#pragma once

#include "bench.h"
#include "isolate.h"
#include "spills.h"
#include "tables.h"

constexpr const char *keepFramePointer = "\"frame-pointer\"=\"all\"";

inline Setup withAttributes(Setup setup, const char *attributes) {
  setup.attributes = attributes;
  return setup;
}

inline BitVector reservedRegisters(const Bench &bench) { return bench.registers->getReservedRegs(*bench.function); }

/// The registers in `set` that are not in `other`.
inline json::Value difference(BitVector set, const BitVector &other) { return numberList(set.reset(other).set_bits()); }

/// What switching each feature, on if it is off and off if it is on, does to the reserved registers.
inline json::Value describeFeatureEffects(const Setup &setup, const Bench &base, Pools &pools) {
  BitVector before = reservedRegisters(base);
  ArrayRef<SubtargetFeatureKV> features = base.subtarget->getAllProcessorFeatures();
  json::Array changes = askEach(features.size(), [&](size_t index) {
    Setup switched = setup;
    switched.features += (base.subtarget->hasFeature(features[index].Value) ? ",-" : ",+") + std::string(features[index].Key);
    BitVector after = reservedRegisters(*new Bench(switched));
    return json::Array{difference(after, before), difference(before, after)};
  });
  json::Array effects;
  for (auto [index, change] : enumerate(changes)) {
    json::Array *lists = change.getAsArray();
    if (lists && any_of(*lists, [](const json::Value &list) { return !list.getAsArray()->empty(); }))
      effects.push_back(json::Object{{"feature", index},
                                     {"reserves", pools.registerLists.add((*lists)[0])},
                                     {"frees", pools.registerLists.add((*lists)[1])}});
  }
  return effects;
}

/// The registers that a frame pointer takes, and those that a realigned stack of varying size takes besides.
inline void describeFrameRegisters(const Setup &setup, const Bench &base, Pools &pools, json::Object &variant) {
  Bench framed(withAttributes(setup, keepFramePointer));
  BitVector withFrame = reservedRegisters(framed);
  framed.function->getFrameInfo().CreateVariableSizedObject(Align(1), nullptr);
  framed.function->getFrameInfo().CreateStackObject(256, Align(256), false);
  variant["frame_pointer"] = pools.registerLists.add(difference(withFrame, reservedRegisters(base)));
  variant["base_pointer"] = pools.registerLists.add(difference(reservedRegisters(framed), withFrame));
}

/// A convention is a keyword, a string attribute in its quotes, or `swifterror` for a parameter of that kind.
inline json::Value describeCalleeSaved(const Setup &setup, const std::vector<std::string> &conventions, Pools &pools) {
  json::Array lists = askEach(conventions.size(), [&](size_t index) {
    Setup own = setup;
    StringRef name = conventions[index];
    if (name == "swifterror")
      own.parameters = "ptr swifterror %error";
    else
      (name.starts_with('"') ? own.attributes : own.convention) = name;
    Bench *bench = new Bench(own);
    bench->function->getRegInfo().freezeReservedRegs();
    json::Array list;
    for (const MCPhysReg *reg = bench->registers->getCalleeSavedRegs(bench->function); reg && *reg; ++reg)
      list.push_back(*reg);
    return list;
  });
  json::Array byConvention;
  for (auto [convention, list] : zip(conventions, lists))
    if (list.getAsArray())
      byConvention.push_back(json::Array{convention, pools.registerLists.add(list)});
  return byConvention;
}

inline json::Value describeClassTable(const Setup &setup, const Bench &bench, Pools &pools) {
  json::Array spills = describeSpills(withAttributes(setup, "\"no-realign-stack\""), pools);
  json::Array realignedSpills = describeSpills(withAttributes(setup, keepFramePointer), pools);
  json::Array table;
  for (const TargetRegisterClass *regClass : bench.registers->regclasses()) {
    const TargetRegisterClass *largest =
        regClass->isAllocatable() ? bench.registers->getLargestLegalSuperClass(regClass, *bench.function) : nullptr;
    table.push_back(json::Object{
        {"bits", bench.registers->getRegSizeInBits(*regClass).getKnownMinValue()},
        {"order", pools.registerLists.add(numberList(regClass->getRawAllocationOrder(*bench.function)))},
        {"largest_legal_super_class", (largest ? largest : regClass)->getID()},
        {"spill_weight_scale", bench.registers->getSpillWeightScaleFactor(regClass)},
        {"spill", spills[regClass->getID()]},
        {"realigned_spill", realignedSpills[regClass->getID()]}});
  }
  return table;
}

inline json::Value describeProjections(const TargetRegisterInfo &info) {
  json::Array table;
  for (const TargetRegisterClass *regClass : info.regclasses()) {
    json::Array projections;
    for (unsigned index = 1; index < info.getNumSubRegIndices(); ++index)
      if (const TargetRegisterClass *having = info.getSubClassWithSubReg(regClass, index))
        projections.push_back(json::Object{{"index", index},
                                           {"sub_class_having_it", having->getID()},
                                           {"class_of_part", classOrNull(info.getSubRegisterClass(regClass, index))}});
    table.push_back(std::move(projections));
  }
  return table;
}

inline json::Value describeModeClasses(const Bench &bench) {
  json::Array classes;
  for (unsigned opcode = 0; opcode < bench.instructions->getNumOpcodes(); ++opcode) {
    for (const MCOperandInfo &operand : bench.instructions->get(opcode).operands()) {
      if (!operand.isLookupRegClassByHwMode())
        continue;
      while (classes.size() <= size_t(operand.RegClass))
        classes.push_back(nullptr);
      if (int id = bench.instructions->getOpRegClassID(operand); id >= 0)
        classes[operand.RegClass] = id;
    }
  }
  return classes;
}

/// The positions of the set bits among the target's features, which a pack numbers in alphabetical order.
inline json::Value featureNumbers(const MCSubtargetInfo &subtarget, const FeatureBitset &bits) {
  json::Array list;
  for (auto [index, feature] : enumerate(subtarget.getAllProcessorFeatures()))
    if (bits[feature.Value])
      list.push_back(index);
  return list;
}

inline json::Object describeVariant(const Setup &setup, const std::vector<std::string> &conventions, bool oneOfManyCpus,
                                    const std::vector<std::string> &classFeatures, Pools &pools) {
  Bench bench(setup);
  const TargetRegisterInfo &info = *bench.registers;
  json::Array bitRanges{json::Array{0, 0}};
  for (unsigned index = 1; index < info.getNumSubRegIndices(); ++index)
    bitRanges.push_back(json::Array{info.getSubRegIdxOffset(index), info.getSubRegIdxSize(index)});

  json::Object variant;
  variant["features"] = featureNumbers(*bench.subtarget, bench.subtarget->getFeatureBits());
  variant["reserved"] = pools.registerLists.add(numberList(reservedRegisters(bench).set_bits()));
  describeFrameRegisters(setup, bench, pools, variant);
  variant["feature_effects"] = oneOfManyCpus ? json::Array() : describeFeatureEffects(setup, bench, pools);
  variant["callee_saved"] = describeCalleeSaved(setup, conventions, pools);
  // Asking every CPU for its spill code would take an hour, and CPUs answer alike if they agree on the hardware
  // mode and on a few features.
  std::vector<unsigned> kind{bench.subtarget->getHwMode()};
  for (const std::string &feature : classFeatures)
    kind.push_back(bench.subtarget->checkFeatures("+" + feature));
  auto [table, isNew] = pools.classTableOfKind.try_emplace(kind);
  if (isNew || !oneOfManyCpus)
    table->second = pools.classTables.add(describeClassTable(setup, bench, pools));
  variant["class_table"] = table->second;
  variant["projection_table"] = pools.projectionTables.add(describeProjections(info));
  variant["cost_table"] = pools.costTables.add(numberList(info.getRegisterCosts(*bench.function)));
  variant["mode_classes"] = describeModeClasses(bench);
  variant["bit_ranges"] = std::move(bitRanges);
  variant["stack_alignment"] = bench.subtarget->getFrameLowering()->getStackAlign().value();
  variant["callee_saved_first_use_cost"] = info.getCSRFirstUseCost();
  variant["class_priority_first"] = info.regClassPriorityTrumpsGlobalness(*bench.function);
  variant["sub_reg_liveness"] = bench.subtarget->enableSubRegLiveness();
  variant["joins_global_copies_first"] = bench.subtarget->enableJoinGlobalCopies();
  variant["early_clobber_avoids_undef"] = bench.subtarget->requiresDisjointEarlyClobberAndUndef();
  return variant;
}
