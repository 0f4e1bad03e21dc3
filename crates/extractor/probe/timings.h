// One processor's scheduling model: its resources, and the timing of each scheduling class.
#pragma once

#include "opcodes.h"

#include "llvm/CodeGen/TargetSchedule.h"

inline json::Value describeTiming(const TargetSubtargetInfo &subtarget, const MCSchedClassDesc &desc) {
  if (!desc.isValid() || desc.isVariant())
    return nullptr;
  json::Array uses, writes, advances;
  for (const MCWriteProcResEntry &use : make_range(subtarget.getWriteProcResBegin(&desc), subtarget.getWriteProcResEnd(&desc)))
    uses.push_back(json::Object{{"resource", use.ProcResourceIdx}, {"acquire", use.AcquireAtCycle}, {"release", use.ReleaseAtCycle}});
  for (unsigned def = 0; def < desc.NumWriteLatencyEntries; ++def) {
    const MCWriteLatencyEntry &write = *subtarget.getWriteLatencyEntry(&desc, def);
    // LLVM takes an unknown latency for a very long one.
    writes.push_back(json::Object{{"cycles", write.Cycles < 0 ? 1000 : write.Cycles}, {"kind", write.WriteResourceID}});
  }
  for (const MCReadAdvanceEntry &advance : subtarget.getReadAdvanceEntries(desc))
    advances.push_back(json::Object{{"read", advance.UseIdx}, {"write_kind", advance.WriteResourceID}, {"cycles", advance.Cycles}});
  return json::Object{{"micro_ops", unsigned(desc.NumMicroOps)}, {"begins_group", bool(desc.BeginGroup)}, {"ends_group", bool(desc.EndGroup)},
                      {"uses", std::move(uses)}, {"writes", std::move(writes)}, {"advances", std::move(advances)}};
}

inline size_t schedulingClassOf(const TargetSchedModel &model, const MachineInstr &instruction) {
  return model.resolveSchedClass(&instruction) - model.getMCSchedModel()->SchedClassTable;
}

inline json::Value branch(json::Value test, json::Value then, json::Value otherwise) {
  return json::Object{{"If", json::Array{std::move(test), std::move(then), std::move(otherwise)}}};
}

/// A variant class picks its timing by C++ predicates on the operands. This learns them as a decision tree, by changing
/// one operand of a sample at a time and going on from each change that matters.
class VariantLearner {
  const TargetSchedModel &model;
  MachineInstr &sample;
  ArrayRef<Register> specialRegisters;

  size_t resolve() const { return schedulingClassOf(model, sample); }

  /// 64 stands for every value outside 0 to 63.
  std::optional<json::Value> splitOnImmediate(unsigned index, uint64_t settled) {
    MachineOperand &operand = sample.getOperand(index);
    std::map<size_t, uint64_t> valuesOfClass;
    for (unsigned value = 0; value < 64; ++value) {
      operand.setImm(value);
      valuesOfClass[resolve()] |= uint64_t(1) << value;
    }
    operand.setImm(64);
    valuesOfClass.erase(resolve());
    std::optional<json::Value> tree;
    if (!valuesOfClass.empty())
      tree = learn(settled);
    for (auto [_, values] : valuesOfClass) {
      operand.setImm(countr_zero(values));
      tree = branch(json::Object{{"ImmediateIn", json::Array{index, values}}}, learn(settled), std::move(*tree));
    }
    operand.setImm(0);
    return tree;
  }

  std::optional<json::Value> splitOnRegister(unsigned index, uint64_t settled) {
    std::vector<std::pair<Register, json::Value>> trials;
    for (Register special : specialRegisters)
      trials.emplace_back(special, json::Object{{"RegisterIs", json::Array{index, special.id()}}});
    for (unsigned other = 0; other < index; ++other)
      if (sample.getOperand(other).isReg() && sample.getOperand(other).getReg().isVirtual())
        trials.emplace_back(sample.getOperand(other).getReg(), json::Object{{"SameRegister", json::Array{other, index}}});

    MachineOperand &operand = sample.getOperand(index);
    Register own = operand.getReg();
    size_t usual = resolve();
    std::optional<json::Value> tree;
    for (auto &[reg, test] : trials) {
      operand.setReg(reg);
      std::optional<json::Value> then;
      if (resolve() != usual)
        then = learn(settled);
      operand.setReg(own);
      if (then)
        tree = branch(std::move(test), std::move(*then), tree ? std::move(*tree) : learn(settled));
    }
    return tree;
  }

public:
  VariantLearner(const TargetSchedModel &model, MachineInstr &sample, ArrayRef<Register> specialRegisters)
      : model(model), sample(sample), specialRegisters(specialRegisters) {}

  /// `settled` has a bit for each operand that the tree has tested on the way here.
  json::Value learn(uint64_t settled) {
    for (unsigned index = 0; index < sample.getDesc().getNumOperands(); ++index) {
      uint64_t bit = uint64_t(1) << index;
      if (settled & bit)
        continue;
      bool isImmediate = sample.getOperand(index).isImm();
      if (auto tree = isImmediate ? splitOnImmediate(index, settled | bit) : splitOnRegister(index, settled | bit))
        return std::move(*tree);
    }
    return json::Object{{"Class", resolve()}};
  }
};

/// The operands of a copy have no class of their own, so its timing may depend on that of the register it writes.
inline json::Value learnCopy(Bench &bench, const TargetSchedModel &model) {
  std::map<size_t, json::Array> classesOfTiming;
  std::optional<size_t> usual;
  for (const TargetRegisterClass *regClass : bench.registers->regclasses()) {
    if (!regClass->isAllocatable())
      continue;
    MachineInstr *copy = BuildMI(bench.block, DebugLoc(), bench.instructions->get(TargetOpcode::COPY), bench.newRegister(regClass))
                             .addReg(bench.newRegister(regClass));
    size_t timing = schedulingClassOf(model, *copy);
    classesOfTiming[timing].push_back(regClass->getID());
    usual = usual.value_or(timing);
  }
  classesOfTiming.erase(*usual);
  json::Value tree = json::Object{{"Class", *usual}};
  for (auto &[timing, classes] : classesOfTiming)
    tree = branch(json::Object{{"ClassIn", json::Array{0, std::move(classes)}}}, json::Object{{"Class", timing}}, std::move(tree));
  return tree;
}

/// `specialNames` are the registers that predicates ask about, such as one that reads as zero.
inline json::Object describeModel(Bench &bench, ArrayRef<std::string> specialNames) {
  TargetSchedModel model;
  model.init(bench.subtarget);
  const MCSchedModel &facts = *model.getMCSchedModel();
  json::Array resources, classes, variants;
  Pool timings, choices;
  if (model.hasInstrSchedModel() && !model.hasInstrItineraries()) {
    for (const MCProcResourceDesc &resource : ArrayRef(facts.ProcResourceTable, facts.NumProcResourceKinds)) {
      ArrayRef<unsigned> parts(resource.SubUnitsIdxBegin, resource.SubUnitsIdxBegin ? resource.NumUnits : 0);
      resources.push_back(json::Object{{"units", resource.NumUnits}, {"buffer_size", resource.BufferSize}, {"parts", numberList(parts)}});
    }
    for (const MCSchedClassDesc &desc : ArrayRef(facts.SchedClassTable, facts.NumSchedClasses))
      classes.push_back(timings.add(describeTiming(*bench.subtarget, desc)));

    std::vector<Register> special{Register()};
    for (unsigned reg = 1; reg < bench.registers->getNumRegs(); ++reg)
      if (is_contained(specialNames, bench.registers->getName(reg)))
        special.push_back(reg);
    std::vector<unsigned> opcodes;
    for (unsigned opcode = 0; opcode < bench.instructions->getNumOpcodes(); ++opcode)
      if (facts.getSchedClassDesc(bench.instructions->get(opcode).getSchedClass())->isVariant())
        opcodes.push_back(opcode);
    json::Array trees = askEach(opcodes.size(), [&](size_t index) {
      if (opcodes[index] == TargetOpcode::COPY)
        return learnCopy(bench, model);
      return VariantLearner(model, *sampleInstruction(bench, bench.instructions->get(opcodes[index]), 0), special).learn(0);
    });
    for (auto [opcode, tree] : zip(opcodes, trees))
      if (tree.getAsObject())
        variants.push_back(json::Array{opcode, choices.add(std::move(tree))});
  }
  return json::Object{{"issue_width", facts.IssueWidth},
                      {"buffer_size", facts.MicroOpBufferSize},
                      {"load_latency", facts.LoadLatency},
                      {"high_latency", facts.HighLatency},
                      {"has_itineraries", model.hasInstrItineraries()},
                      {"books_intervals", model.enableIntervals()},
                      {"resources", std::move(resources)},
                      {"classes", std::move(classes)},
                      {"timings", std::move(timings.values)},
                      {"variants", std::move(variants)},
                      {"choices", std::move(choices.values)}};
}
