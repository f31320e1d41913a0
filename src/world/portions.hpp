// Moves bodies and their contacts between step groups, on the host. Each group numbers its bodies from 0, in the
// world's order, so sums keep their order and no result depends on how it is numbered.
#pragma once

#include <functional>

#include "world/storage.hpp"

namespace clatter::world {

/// Some of a world's bodies, with all that lasts of them from frame to frame.
struct Portion {
  std::vector<int> members;  // the world's number for each, ascending
  Persistent records;
};

model::Clock clock_of(const kernels::Control& control);
/// For the two as one group: the stricter of each figure.
model::Clock joined(const model::Clock& one, const model::Clock& other);

/// What a new portion is to have.
struct Order {
  model::Clock clock;
  std::vector<int> movers;    // ascending
  std::vector<int> fixtures;  // bodies that do not move. It also gets those that its movers' records refer to
};

/// Gives each order its movers, which the sources have, and their pairs. A pair between the movers of two orders is
/// dropped. `fixture` gives the record of a body that does not move.
std::vector<Portion> deal_out(const model::Model& model, std::span<const Portion> sources,
                              std::span<const Order> orders, const std::function<kernels::Body(int)>& fixture);

/// Lists each body's pairs, as the stage `grid` does.
void link_pairs(Persistent& persistent);

}  // namespace clatter::world
