// The shapes in which a pack stores lists: see crates/target/src/pack.rs.
#pragma once

#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <map>
#include <numeric>

using namespace llvm;

/// Stores equal values once.
class Pool {
  std::map<std::string, size_t> known;

public:
  json::Array values;

  size_t add(json::Value value) {
    auto [entry, isNew] = known.try_emplace(formatv("{0}", value).str(), values.size());
    if (isNew)
      values.push_back(std::move(value));
    return entry->second;
  }
};

struct Pools {
  Pool registerLists, signatures, classTables, projectionTables, spillRecipes, costTables;
  std::map<std::vector<unsigned>, size_t> classTableOfKind;
};

inline json::Value nameTable(const std::vector<std::string> &names) {
  std::vector<unsigned> alphabetical(names.size());
  std::iota(alphabetical.begin(), alphabetical.end(), 0);
  stable_sort(alphabetical, [&](unsigned a, unsigned b) { return names[a] < names[b]; });
  return json::Object{{"names", names}, {"alphabetical", alphabetical}};
}

template <typename Range> json::Value numberList(const Range &range) {
  json::Array list;
  for (auto item : range)
    list.push_back(static_cast<unsigned>(item));
  return list;
}

inline json::Value classOrNull(const TargetRegisterClass *regClass) {
  return regClass ? json::Value(regClass->getID()) : json::Value(nullptr);
}
