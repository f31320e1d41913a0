// The parts of a scene that stand for many planes or bodies. Towers are in the public blocks_of, and fills, which have
// to avoid what is there already, in fill.cpp. Each function checks its definition.
#pragma once

#include "clatter/scene.hpp"

namespace clatter::model {

inline constexpr int tower_slots = 3;

/// The name that was given, or else "stem", "stem2", ... by the definition's place in its list.
std::string name_for(const std::string& given, const char* stem, int number);

std::vector<PlaneDef> planes_of(const BinDef& bin, int number);

struct TableParts {
  std::vector<BodyDef> boxes;
  std::vector<PocketDef> pockets;
};
TableParts parts_of(const TableDef& table, int number);

}  // namespace clatter::model
