#include "world/territory.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/broadphase/grid.hpp"

namespace clatter::world {

using kernels::Bounds;

Bounds box_of(const kernels::Whereabouts& whereabouts) {
  Bounds box{};
  for (int k = 0; k < 3; ++k) {
    box.low[k] = -kernels::ranked_as(whereabouts.below[k]);
    box.high[k] = kernels::ranked_as(whereabouts.above[k]);
  }
  return box;
}

Bounds hull_of(const Bounds& one, const Bounds& other) {
  return {glm::min(one.low, other.low), glm::max(one.high, other.high)};
}

Bounds widened(const Bounds& bounds, double by) { return {bounds.low - by, bounds.high + by}; }

void Territory::count(const kernels::BodyModel& model) {
  mass += model.mass;
  least_mass = std::min<double>(least_mass, model.mass);
  radius = std::max<double>(radius, model.radius);
  driven = driven || model.track != kernels::no_index;
  ++bodies;
}

void Territory::place(const kernels::Whereabouts& whereabouts, double gravity) {
  box = box_of(whereabouts);
  speed = kernels::number_of(whereabouts.top_speed) + gravity * kernels::frame_time;
}

void Territory::drive(double added_speed) {
  speed += added_speed;
  driven = true;
}

void Territory::absorb(const Territory& other) {
  box = hull_of(box, other.box);
  speed = std::max(speed, other.speed);
  mass += other.mass;
  least_mass = std::min(least_mass, other.least_mass);
  radius = std::max(radius, other.radius);
  bodies += other.bodies;
  driven = driven || other.driven;
}

/// Blows can at most give the energy of all to the lightest.
double Territory::reach() const {
  const double gain = driven && bodies > 1 ? kernels::most_speed_gain
                                           : std::min(std::sqrt(mass / least_mass), kernels::most_speed_gain);
  return gain * speed * kernels::frame_time;
}

Bounds Territory::fence(double slack) const {
  return widened(box, slack * reach() + (slack - 1) * kernels::territory_radii * radius);
}

Bounds Territory::surroundings() const { return widened(box, 2 * reach() + kernels::surrounding_radii * radius); }

namespace {

/// One pass along x. A territory that has been absorbed leaves `standing`, and names the other in `parents`.
void sweep_territories(std::vector<Territory>& territories, std::vector<int>& standing, std::vector<int>& parents,
                       double slack, double slack_of_small) {
  struct Fenced {
    Bounds fence;
    int index;
  };
  const auto fenced = [&](int i) {
    return Fenced{territories[i].fence(territories[i].is_small() ? slack_of_small : slack), i};
  };
  std::vector<Fenced> all;
  std::ranges::transform(standing, std::back_inserter(all), fenced);
  std::ranges::sort(all, {}, [](const Fenced& one) { return std::pair(one.fence.low.x, one.index); });
  std::vector<Fenced> open;
  for (Fenced next : all) {
    const double front = next.fence.low.x;
    std::erase_if(open, [&](const Fenced& earlier) {
      if (!kernels::overlap(earlier.fence, next.fence)) return earlier.fence.high.x < front;
      territories[next.index].absorb(territories[earlier.index]);
      parents[earlier.index] = next.index;
      next = fenced(next.index);
      return true;
    });
    open.push_back(next);
  }
  std::erase_if(standing, [&](int i) { return parents[i] != i; });
}

}  // namespace

std::vector<int> join_neighbours(std::vector<Territory>& territories, double slack, double slack_of_small) {
  std::vector<int> standing(territories.size());
  std::iota(standing.begin(), standing.end(), 0);
  std::vector<int> parents = standing;
  for (std::size_t before = 0; standing.size() > 1 && standing.size() != before;) {
    before = standing.size();
    sweep_territories(territories, standing, parents, slack, slack_of_small);
  }
  std::vector<int> sets(territories.size(), kernels::no_index);
  std::vector<Territory> joined;
  for (int i = 0; std::cmp_less(i, sets.size()); ++i) {
    int root = i;
    while (parents[root] != root) root = parents[root] = parents[parents[root]];
    if (sets[root] == kernels::no_index) {
      sets[root] = static_cast<int>(joined.size());
      joined.push_back(territories[root]);
    }
    sets[i] = sets[root];
  }
  territories = std::move(joined);
  return sets;
}

std::vector<int> find_clusters(std::vector<Territory>& territories, int most_small) {
  double slack_of_small = kernels::parting_slack;
  std::vector<int> sets = join_neighbours(territories, kernels::parting_slack, slack_of_small);
  while (std::ranges::count_if(territories, &Territory::is_small) > std::max(most_small, 1)) {
    slack_of_small *= 2;
    const std::vector<int> wider = join_neighbours(territories, kernels::parting_slack, slack_of_small);
    for (int& set : sets) set = wider[set];
  }
  return sets;
}

}  // namespace clatter::world
