// The tables of crates/target/src/supplement.rs.
#pragma once

#include "comments.h"
#include "folds.h"
#include "slot_accesses.h"
#include "variants.h"

/// The features that the first part of each triple stands for.
inline json::Value describeArchitectures(const json::Object &target) {
  json::Array architectures;
  for (const std::string &triple : strings(target, "architectures")) {
    Bench bench({triple});
    architectures.push_back(
        json::Array{StringRef(triple).split('-').first.str(), featureNumbers(*bench.subtarget, bench.subtarget->getFeatureBits())});
  }
  return architectures;
}

/// For each named case, the allocation orders that differ between its two setups.
inline json::Value describeAlternativeOrders(const json::Object &target, Pools &pools) {
  json::Array cases;
  for (const json::Value &entry : target.getArray("orders") ? *target.getArray("orders") : json::Array()) {
    const json::Object &request = *entry.getAsObject();
    Bench usual(setupFrom(*request.getObject("usual"))), other(setupFrom(*request.getObject("alternative")));
    json::Array orders;
    for (const TargetRegisterClass *regClass : usual.registers->regclasses())
      if (ArrayRef<MCPhysReg> order = regClass->getRawAllocationOrder(*other.function);
          order != regClass->getRawAllocationOrder(*usual.function))
        orders.push_back(json::Array{regClass->getID(), pools.registerLists.add(numberList(order))});
    cases.push_back(json::Array{request.getString("name")->str(), std::move(orders)});
  }
  return cases;
}

/// The opcodes whose operands take narrower classes with some feature, and what each class becomes.
inline json::Value describeNarrowing(const json::Object &request) {
  std::string triple = request.getString("triple")->str(), feature = request.getString("feature")->str();
  Bench usual({triple}), other({triple, "", "+" + feature});
  json::Array opcodes, classes;
  std::map<unsigned, unsigned> narrower;
  for (unsigned opcode = 0; opcode < usual.instructions->getNumOpcodes(); ++opcode) {
    const MCInstrDesc &desc = usual.instructions->get(opcode);
    bool isNarrowed = false;
    for (unsigned index = 0; index < desc.getNumOperands(); ++index) {
      const TargetRegisterClass *before = usual.instructions->getRegClass(desc, index);
      const TargetRegisterClass *after = other.instructions->getRegClass(desc, index);
      if (before != after) {
        narrower[before->getID()] = after->getID();
        isNarrowed = true;
      }
    }
    if (isNarrowed)
      opcodes.push_back(opcode);
  }
  for (auto [before, after] : narrower)
    classes.push_back(json::Array{before, after});
  return json::Object{{"feature", feature}, {"opcodes", std::move(opcodes)}, {"classes", std::move(classes)}};
}

/// `signatures` has the number of each opcode's signature.
inline json::Value describeSupplement(const json::Object &target, Bench &bench, const json::Array &signatures, Pools &pools) {
  json::Array spellings, copyCosts, tunings;
  for (const TargetRegisterClass *regClass : bench.registers->regclasses()) {
    spellings.push_back(bench.registers->getRegClassName(regClass));
    copyCosts.push_back(regClass->getCopyCost());
  }
  for (const SubtargetSubTypeKV &processor : bench.subtarget->getAllProcessorDescriptions())
    tunings.push_back(featureNumbers(*bench.subtarget, processor.TuneImplies.getAsBitset()));
  const json::Object *narrowing = target.getObject("narrowing");
  json::Object supplement{{"class_spellings", std::move(spellings)},
                          {"copy_costs", std::move(copyCosts)},
                          {"tunings", std::move(tunings)},
                          {"architectures", describeArchitectures(target)},
                          {"alternative_orders", describeAlternativeOrders(target, pools)},
                          {"narrowing", narrowing ? describeNarrowing(*narrowing) : nullptr},
                          {"slot_accesses", describeSlotAccesses(bench)},
                          {"folds", describeFolds(target)}};
  describeComments(bench, signatures, supplement);
  return supplement;
}
