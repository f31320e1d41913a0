// Every check on the values in a definition, whether it comes from a file or from a program.
#pragma once

#include <utility>

#include "base/checks.hpp"
#include "clatter/world.hpp"

namespace clatter::model {

/// Calls visit(definition, number) for each. The key of an error in it gets the prefix "LIST.NUMBER".
template <class Definition, class Visit>
void for_each_in(const char* list, const std::vector<Definition>& definitions, const Visit& visit) {
  for (int i = 0; std::cmp_less(i, definitions.size()); ++i)
    base::under([&] { return std::string(list) + "." + std::to_string(i); }, [&] { visit(definitions[i], i); });
}

/// The same for a fill's kinds of body. A single one has its keys in the fill's own table.
template <class Visit>
void for_kinds_of(const FillDef& fill, const Visit& visit) {
  fill.kinds.size() == 1 ? visit(fill.kinds[0], 0) : for_each_in("shapes", fill.kinds, visit);
}

void check(const WorldDef& world);
void check(const MaterialDef& material);
void check(const PairDef& pair);
void check(const BodyDef& body);
void check_pieces(const BodyDef& body);  // a part of that, in glue.cpp
void check(const PlaneDef& plane);
void check(const TowerDef& tower);
void check(const BinDef& bin);
void check(const TableDef& table);
void check(const PocketDef& pocket);
void check(const ViewDef& view);
void check(const GrainsDef& grains);
void check(const FillDef& fill);  // but not its kinds
void check(const EmitterDef& emitter);
void check(const SinkDef& sink);
void check(const Camera& camera);
void check(const LightDef& light);
void check(const EventDef& event);
void check(const Pull& pull);
void check(const Force& force);
void check(const Grip& grip);
void check(const Torque& torque);
void check(const Servo& servo);
void check(const Path& path);

}  // namespace clatter::model
