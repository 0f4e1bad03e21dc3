// Asks LLVM for what the machine scheduler needs to know of one target, and prints it as JSON, in the shape of
// crates/target/src/scheduling. The only argument is that target's entry of targets.json.

#include "addresses.h"
#include "start.h"
#include "timings.h"

static json::Value describeWeight(unsigned weight, const int *sets, Pool &lists) {
  json::Array list;
  for (; *sets != -1; ++sets)
    list.push_back(*sets);
  return json::Array{weight, lists.add(std::move(list))};
}

static void describePressure(const Bench &bench, json::Object &tables) {
  const TargetRegisterInfo &registers = *bench.registers;
  std::vector<const TargetRegisterClass *> widest(registers.getNumRegPressureSets());
  Pool lists;
  json::Array classes, units, sets;
  for (const TargetRegisterClass *regClass : registers.regclasses()) {
    const RegClassWeight &weight = registers.getRegClassWeight(regClass);
    const int *own = registers.getRegClassPressureSets(regClass);
    classes.push_back(describeWeight(weight.RegWeight, own, lists));
    for (; *own != -1; ++own)
      if (!widest[*own] || weight.WeightLimit > registers.getRegClassWeight(widest[*own]).WeightLimit)
        widest[*own] = regClass;
  }
  for (MCRegUnit unit : registers.regunits())
    units.push_back(describeWeight(registers.getRegUnitWeight(unit), registers.getRegUnitPressureSets(unit), lists));
  for (auto [set, regClass] : enumerate(widest))
    sets.push_back(json::Object{{"name", registers.getRegPressureSetName(set)},
                                {"limit", registers.getRegPressureSetLimit(*bench.function, set)},
                                {"widest_class", classOrNull(regClass)}});
  tables["pressure_sets"] = std::move(sets);
  tables["set_lists"] = std::move(lists.values);
  tables["class_weights"] = std::move(classes);
  tables["unit_weights"] = std::move(units);
}

/// By opcode. Null where LLVM needs more than a sample of the instruction.
static json::Array describeItineraryLatencies(Bench &bench) {
  return askEach(bench.instructions->getNumOpcodes(), [&](size_t opcode) -> json::Value {
    const MachineInstr &sample = *sampleInstruction(bench, bench.instructions->get(opcode), 0);
    return std::min(bench.instructions->getInstrLatency(bench.subtarget->getInstrItineraryData(), sample), 255u);
  });
}

int main(int count, char **arguments) {
  const json::Object target = start(count, arguments);
  const json::Object &wanted = *target.getObject("scheduling");
  Bench bench(setupFrom(wanted));

  json::Object tables;
  describePressure(bench, tables);
  json::Array classes, slow;
  for (unsigned opcode = 0; opcode < bench.instructions->getNumOpcodes(); ++opcode) {
    classes.push_back(bench.instructions->get(opcode).getSchedClass());
    if (bench.instructions->isHighLatencyDef(opcode))
      slow.push_back(opcode);
  }
  tables["opcode_classes"] = std::move(classes);
  tables["slow_opcodes"] = std::move(slow);
  tables["addresses"] = wanted.getBoolean("addresses").value_or(false) ? describeAddresses(bench) : json::Array();

  std::map<const MCSchedModel *, size_t> known;
  json::Array processors, models;
  for (const SubtargetSubTypeKV &processor : bench.subtarget->getAllProcessorDescriptions()) {
    auto [entry, isNew] = known.try_emplace(processor.SchedModel, models.size());
    if (isNew) {
      Setup setup = setupFrom(wanted);
      if (wanted.getBoolean("tuned_by_cpu").value_or(false))
        setup.cpu = processor.Key;
      else
        setup.attributes = formatv("\"tune-cpu\"=\"{0}\"", processor.Key);
      Bench tuned(setup);
      if (&tuned.subtarget->getSchedModel() != processor.SchedModel)
        reportFatalUsageError(Twine("cannot select the model of ") + processor.Key);
      json::Object model = describeModel(tuned, strings(wanted, "special_registers"));
      model["itinerary_latencies"] = wanted.getBoolean("itinerary_latencies").value_or(false) ? describeItineraryLatencies(tuned) : json::Array();
      models.push_back(std::move(model));
    }
    processors.push_back(json::Array{processor.Key, entry->second});
  }
  tables["processors"] = std::move(processors);
  outs() << json::Value(json::Array{std::move(tables), std::move(models)}) << '\n';
}
