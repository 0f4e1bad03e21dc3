// Asks LLVM's public API for the facts about one target and prints them as JSON, in the shape of
// crates/target/src/pack.rs. The only argument is that target's entry of targets.json.
// The parts are headers because LLVM's own take most of the compile time, and so are read once.

#include "opcodes.h"
#include "registers.h"
#include "start.h"
#include "supplement.h"
#include "variants.h"

#include "llvm/Config/llvm-config.h"

static void describeProcessors(const MCSubtargetInfo &subtarget, json::Object &pack) {
  std::vector<std::string> featureNames, processorNames;
  json::Array features, processors;
  for (const SubtargetFeatureKV &feature : subtarget.getAllProcessorFeatures()) {
    featureNames.push_back(feature.Key);
    features.push_back(featureNumbers(subtarget, feature.Implies.getAsBitset()));
  }
  for (const SubtargetSubTypeKV &processor : subtarget.getAllProcessorDescriptions()) {
    processorNames.push_back(processor.Key);
    processors.push_back(featureNumbers(subtarget, processor.Implies.getAsBitset()));
  }
  pack["feature_names"] = nameTable(featureNames);
  pack["implied_features"] = std::move(features);
  pack["processor_names"] = nameTable(processorNames);
  pack["processor_features"] = std::move(processors);
}

/// One variant for each platform, CPU and feature level, with the most particular first.
static json::Array describeVariants(const json::Object &target, const MCSubtargetInfo &subtarget, Pools &pools) {
  std::vector<std::string> levels = strings(target, "levels"), conventions = strings(target, "conventions"), cpus;
  if (levels.empty())
    levels.push_back("");
  conventions.insert(conventions.begin(), "ccc");
  bool eachCpu = target.getBoolean("each_cpu").value_or(false);
  if (eachCpu)
    for (const SubtargetSubTypeKV &processor : subtarget.getAllProcessorDescriptions())
      cpus.push_back(processor.Key);
  cpus.push_back("");

  json::Array variants;
  for (const json::Value &entry : *target.getArray("platforms")) {
    const json::Object &platform = *entry.getAsObject();
    for (const std::string &cpu : cpus) {
      for (const std::string &level : levels) {
        Setup setup{platform.getString("triple")->str(), cpu, level};
        // Some platforms reject some levels.
        if (!askEach(1, [&](size_t) { return !reservedRegisters(*new Bench(setup)).empty(); })[0].getAsBoolean())
          continue;
        json::Object variant = describeVariant(setup, conventions, eachCpu, strings(target, "class_features"), pools);
        variant["condition"] =
            json::Object{{"arch", strings(platform, "arch")}, {"os", strings(platform, "os")}, {"cpu", cpu}, {"features", level}};
        variants.push_back(std::move(variant));
      }
    }
  }
  return variants;
}

int main(int count, char **arguments) {
  const json::Object target = start(count, arguments);

  // The last platform is the general one.
  Bench bench({target.getArray("platforms")->back().getAsObject()->getString("triple")->str()});
  Pools pools;
  json::Object pack{{"name", target.getString("name")->str()}, {"llvm_version", LLVM_VERSION_STRING}};
  describeRegisters(*bench.registers, pack);
  describeSubRegIndices(*bench.registers, pack);
  describeClasses(*bench.registers, pools, pack);
  describeCallMasks(*bench.registers, pools, pack);
  describeOpcodes(bench, pools, pack);
  describeProcessors(*bench.subtarget, pack);
  pack["supplement"] = describeSupplement(target, bench, *pack.getArray("opcodes"), pools);
  pack["variants"] = describeVariants(target, *bench.subtarget, pools);
  pack["register_lists"] = std::move(pools.registerLists.values);
  pack["signatures"] = std::move(pools.signatures.values);
  pack["class_tables"] = std::move(pools.classTables.values);
  pack["projection_tables"] = std::move(pools.projectionTables.values);
  pack["spill_recipes"] = std::move(pools.spillRecipes.values);
  pack["cost_tables"] = std::move(pools.costTables.values);
  outs() << json::Value(std::move(pack)) << '\n';
}
