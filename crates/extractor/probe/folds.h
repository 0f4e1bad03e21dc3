// X86's memory forms. LLVM keeps its tables of them private, so each opcode is folded in every way, and what comes out is
// noted. That takes in the commuting that LLVM tries, and its rules for sizes, alignments and false dependences.
#pragma once

#include "bench.h"
#include "isolate.h"
#include "tables.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"

/// Base, scale, index, displacement and segment.
constexpr unsigned addressOperands = 5;
/// Slots have 1 to 64 bytes, and as much alignment.
constexpr unsigned powersOfTwo = 7;

/// One request to fold.
struct Attempt {
  unsigned opcode, operand;
  /// Operands 0 and 1 are one register without a tie, and both are folded.
  bool isPair;
  /// The opcode of the load to be folded. Without one, a slot is folded.
  unsigned load = 0;
  unsigned logSize = 0, logAlignment = powersOfTwo - 1;
  int64_t immediate = 1;
  bool isFirstSourceUndef = false;
};

struct Folded {
  unsigned opcode;
  json::Array operands;
  /// What the last immediate became.
  int64_t immediate;

  std::string form() const { return formatv("{0} {1}", opcode, json::Value(json::Array(operands))); }
};

class Folder {
  std::map<std::pair<unsigned, const TargetRegisterClass *>, Register> registers;
  int slots[powersOfTwo][powersOfTwo];

  Register registerAt(unsigned index, const TargetRegisterClass *regClass) {
    Register &reg = registers[{index, regClass}];
    if (!reg)
      reg = bench.newRegister(regClass);
    bench.function->getRegInfo().setRegClass(reg, regClass);
    return reg;
  }

  /// As the allocator sees it, with each tied source in its result's register. An implicit operand shows whether
  /// those are kept, and stops a move from becoming plain spill code. LLVM looks for an immediate at the very end, so
  /// an opcode with one has no such marker.
  MachineInstr *sample(const Attempt &attempt) {
    const MCInstrDesc &desc = bench.instructions->get(attempt.opcode);
    MachineInstrBuilder builder = BuildMI(bench.block, DebugLoc(), desc);
    for (unsigned index = 0; index < desc.getNumOperands(); ++index) {
      const TargetRegisterClass *regClass = bench.instructions->getRegClass(desc, index);
      int partner = attempt.isPair && index == 1 ? 0 : desc.getOperandConstraint(index, MCOI::TIED_TO);
      if (!regClass)
        builder.addImm(attempt.immediate);
      else
        builder.addReg(partner >= 0 ? builder.getReg(partner) : registerAt(index, regClass),
                       getDefRegState(index < desc.getNumDefs()) | getUndefRegState(index == 1 && attempt.isFirstSourceUndef));
    }
    if (builder->getOperand(desc.getNumOperands() - 1).isReg())
      builder.addReg(marker, RegState::Implicit);
    return builder;
  }

  MachineInstr *sampleLoad(unsigned opcode) {
    const MCInstrDesc &desc = bench.instructions->get(opcode);
    MachineMemOperand *access = bench.function->getMachineMemOperand(MachinePointerInfo(), MachineMemOperand::MOLoad, 4, Align(64));
    return BuildMI(bench.block, DebugLoc(), desc, registerAt(~0u, bench.instructions->getRegClass(desc, 0)))
        .addReg(marker).addImm(1).addReg(Register()).addImm(0).addReg(Register()).addMemOperand(access);
  }

  /// Where each operand of `after` came from. Nothing if a register has changed.
  std::optional<Folded> compare(ArrayRef<MachineOperand> before, const MachineInstr &after) {
    Folded folded{after.getOpcode(), {}, 0};
    const MachineOperand *immediate = before.begin();
    for (unsigned index = 0; index < after.getNumExplicitOperands(); ++index) {
      const MachineOperand &operand = after.getOperand(index);
      if (operand.isFI() || (operand.isReg() && operand.getReg() == marker)) {
        folded.operands.push_back(json::Object{{"Address", after.getOperand(index + 3).getImm()}});
        index += addressOperands - 1;
        continue;
      }
      const MachineOperand *source = find_if(before, [&](const MachineOperand &old) { return old.isIdenticalTo(operand); });
      if (operand.isImm()) {
        source = std::find_if(immediate, before.end(), [](const MachineOperand &old) { return old.isImm(); });
        immediate = std::min(source + 1, before.end());
        folded.immediate = operand.getImm();
      }
      if (source != before.end())
        folded.operands.push_back(json::Object{{"Kept", source - before.begin()}});
      else if (operand.isImm() && operand.getImm() == 0)
        folded.operands.push_back("Zero");
      else
        return std::nullopt;
    }
    auto isMarker = [&](const MachineOperand &operand) { return operand.getReg() == marker; };
    if (before.back().isImm() || any_of(after.implicit_operands(), isMarker))
      folded.operands.push_back("Rest");
    return folded;
  }

public:
  Bench bench;
  Register marker;

  explicit Folder(const Setup &setup) : bench(setup) {
    for (unsigned size = 0; size < powersOfTwo; ++size)
      for (unsigned alignment = 0; alignment < powersOfTwo; ++alignment)
        slots[size][alignment] = bench.function->getFrameInfo().CreateSpillStackObject(1 << size, Align(1 << alignment));
    // No instruction that folds names the program counter.
    marker = bench.registers->getProgramCounter();
  }

  std::optional<Folded> fold(const Attempt &attempt) {
    bench.block->clear();
    MachineInstr *load = attempt.load ? sampleLoad(attempt.load) : nullptr;
    MachineInstr *instruction = sample(attempt);
    SmallVector<MachineOperand> before(instruction->explicit_operands());
    SmallVector<unsigned> operands{attempt.operand};
    if (attempt.isPair)
      operands.push_back(1);
    int slot = slots[attempt.logSize][attempt.logAlignment];
    MachineInstr *folded = load ? bench.instructions->foldMemoryOperand(*instruction, operands, *load)
                                : bench.instructions->foldMemoryOperand(*instruction, operands, slot);
    return folded ? compare(before, *folded) : std::nullopt;
  }
};

class FoldSurvey {
  Folder forSpeed, forSize;
  /// Each with one tuning feature that may forbid a fold.
  std::vector<std::pair<size_t, std::unique_ptr<Folder>>> tuned;
  std::map<unsigned, unsigned> scalarLoads, broadcasts;

  unsigned opcodeNamed(StringRef name) {
    unsigned opcode = 0;
    while (forSpeed.bench.instructions->getName(opcode) != name)
      ++opcode;
    return opcode;
  }

  /// For each form that the attempt gives with some immediate: one such immediate, and what each value becomes.
  using ByImmediate = std::map<std::string, std::pair<int64_t, json::Value>>;

  static ByImmediate varyImmediate(Folder &folder, Attempt attempt) {
    const MCInstrDesc &desc = folder.bench.instructions->get(attempt.opcode);
    bool hasImmediate = !folder.bench.instructions->getRegClass(desc, desc.getNumOperands() - 1);
    attempt.immediate = 0xE5;
    std::optional<Folded> trial = hasImmediate && !desc.isCommutable() ? folder.fold(attempt) : std::nullopt;
    if (!hasImmediate || (!desc.isCommutable() && (!trial || trial->immediate == attempt.immediate)))
      return {{"", {1, nullptr}}};
    bool isCondition = folder.bench.instructions->getName(attempt.opcode).contains("CMOV");
    int64_t count = isCondition ? 16 : 256;
    ByImmediate forms;
    int64_t unchanged = 0;
    for (attempt.immediate = 0; attempt.immediate < count; ++attempt.immediate) {
      if (std::optional<Folded> folded = folder.fold(attempt)) {
        auto [form, isNew] = forms.try_emplace(folded->form(), attempt.immediate, json::Array(std::vector<std::nullptr_t>(count)));
        (*form->second.second.getAsArray())[attempt.immediate] = folded->immediate;
        unchanged += folded->immediate == attempt.immediate;
      }
    }
    if (forms.size() == 1 && unchanged == count)
      forms.begin()->second.second = nullptr;
    return forms;
  }

  /// Adds the rules for one operand, in a function that is optimized for size or is not.
  void survey(Attempt attempt, unsigned broadcastBits, bool isForSize, std::map<std::string, json::Object> &rules) {
    Folder &folder = isForSize ? forSize : forSpeed;
    for (auto &[form, example] : varyImmediate(folder, attempt)) {
      attempt.immediate = example.first;
      if (!folder.fold(attempt))
        continue;
      struct Found {
        Folded folded;
        Attempt attempt;
        unsigned sizes = 0, alignments = 0;
      };
      std::map<std::string, Found> found;
      Attempt varied = attempt;
      for (varied.logSize = 0; varied.logSize < powersOfTwo; ++varied.logSize) {
        for (varied.logAlignment = 0; varied.logAlignment < powersOfTwo; ++varied.logAlignment) {
          if (std::optional<Folded> folded = folder.fold(varied)) {
            Found &own = found.try_emplace(folded->form(), Found{*folded, varied}).first->second;
            own.sizes |= 1 << varied.logSize;
            own.alignments |= 1 << varied.logAlignment;
          }
        }
      }
      for (auto &[form, own] : found) {
        json::Object rule{{"opcode", attempt.opcode},     {"operand", attempt.operand},
                          {"is_pair", attempt.isPair},    {"broadcast_bits", broadcastBits},
                          {"folded", own.folded.opcode},  {"operands", std::move(own.folded.operands)},
                          {"sizes", own.sizes},           {"alignments", own.alignments},
                          {"immediates", example.second}, {"scalar_bits", scalarBits(folder, own.attempt)},
                          {"for_size", false},            {"for_speed", false},
                          {"stalls_on_undef", false},     {"stalls_with", nullptr}};
        std::string key = formatv("{0}", json::Value(json::Object(rule)));
        json::Object &merged = rules.try_emplace(key, std::move(rule)).first->second;
        merged[isForSize ? "for_size" : "for_speed"] = true;
        if (!isForSize)
          describeStalls(own.attempt, merged);
      }
    }
  }

  /// The sum of the widths of the scalar loads that can be folded although they fill only part of the register.
  unsigned scalarBits(Folder &folder, Attempt attempt) {
    unsigned sum = 0;
    for (auto [bits, load] : scalarLoads) {
      attempt.load = load;
      sum += folder.fold(attempt) ? bits : 0;
    }
    return sum;
  }

  void describeStalls(Attempt attempt, json::Object &rule) {
    for (auto &[feature, folder] : tuned)
      if (!folder->fold(attempt))
        rule["stalls_with"] = feature;
    attempt.isFirstSourceUndef = true;
    rule["stalls_on_undef"] = !forSpeed.fold(attempt);
  }

public:
  explicit FoldSurvey(const Setup &setup)
      : forSpeed(setup), forSize({setup.triple, setup.cpu, setup.features, "", "minsize optsize"}) {
    for (auto [index, feature] : enumerate(forSpeed.bench.subtarget->getAllProcessorFeatures()))
      if (StringRef name = feature.Key; name.starts_with("false-deps-") || name == "slow-two-mem-ops")
        tuned.emplace_back(index, std::make_unique<Folder>(Setup{setup.triple, setup.cpu, setup.features + ",+" + name.str()}));
    scalarLoads = {{16, opcodeNamed("VMOVSHZrm")}, {32, opcodeNamed("VMOVSSrm")}, {64, opcodeNamed("VMOVSDrm")}};
    broadcasts = {{0, 0}, {16, opcodeNamed("VPBROADCASTWZrm")}, {32, opcodeNamed("VPBROADCASTDZrm")},
                  {64, opcodeNamed("VPBROADCASTQZrm")}};
  }

  json::Value rulesOf(unsigned opcode) {
    const TargetInstrInfo &instructions = *forSpeed.bench.instructions;
    const MCInstrDesc &desc = instructions.get(opcode);
    std::map<std::string, json::Object> rules;
    for (unsigned operand = 0; isTargetSpecificOpcode(opcode) && operand < desc.getNumOperands(); ++operand) {
      const TargetRegisterClass *regClass = instructions.getRegClass(desc, operand);
      if (!regClass || desc.getOperandConstraint(operand, MCOI::TIED_TO) >= 0)
        continue;
      unsigned logSize = std::min(Log2_32_Ceil(forSpeed.bench.registers->getRegSizeInBits(*regClass) / 8), powersOfTwo - 1);
      bool mayBePair = operand == 0 && desc.getNumOperands() > 1 && instructions.getRegClass(desc, 1) == regClass &&
                       desc.getOperandConstraint(1, MCOI::TIED_TO) < 0;
      for (bool isForSize : {false, true}) {
        if (mayBePair)
          survey({opcode, operand, true, 0, logSize}, 0, isForSize, rules);
        for (auto [bits, load] : broadcasts)
          if (!load || operand >= desc.getNumDefs())
            survey({opcode, operand, false, load, logSize}, bits, isForSize, rules);
      }
    }
    json::Array list;
    for (auto &[key, rule] : rules)
      list.push_back(std::move(rule));
    return list;
  }
};

/// All of a rule but its two opcodes is shared by many, and is stored once.
inline json::Value describeFolds(const json::Object &target) {
  json::Array rules;
  Pool forms, immediates;
  if (const json::Object *request = target.getObject("folds")) {
    Setup setup = setupFrom(*request);
    FoldSurvey survey(setup);
    size_t opcodes = Bench(setup).instructions->getNumOpcodes();
    for (json::Value &answer : askEach(opcodes, [&](size_t opcode) { return survey.rulesOf(opcode); })) {
      if (!answer.getAsArray())
        reportFatalUsageError("LLVM crashed while it folded an instruction");
      for (json::Value &found : *answer.getAsArray()) {
        json::Object &form = *found.getAsObject();
        json::Object rule{{"opcode", form["opcode"]}, {"folded", form["folded"]}};
        form.erase("opcode");
        form.erase("folded");
        if (form["immediates"].getAsArray())
          form["immediates"] = immediates.add(form["immediates"]);
        rule["form"] = forms.add(std::move(found));
        rules.push_back(std::move(rule));
      }
    }
  }
  return json::Object{{"rules", std::move(rules)}, {"forms", std::move(forms.values)},
                      {"immediates", std::move(immediates.values)}};
}
