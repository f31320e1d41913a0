#include "shapes/repair.hpp"

#include <fmt/format.h>

#include <map>

#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "shapes/tolerances.hpp"
#include "shapes/winding.hpp"

namespace clatter {
namespace shapes {
namespace {

// A fixed part is a vessel, and no scan with a few small holes, if either of these is exceeded. Both are by trial.
/// Its openings over its area. A box with no lid has a fifth.
constexpr double most_holed_share = 0.05;
/// Its largest opening over its mean cross-section, for pipes and tall jars.
constexpr double widest_hole_share = 0.25;

/// Triangles that hang together by edges that exactly two of them share.
struct Part {
  std::vector<Corners> triangles, caps;
  std::vector<std::pair<int, int>> border;    // as a cap must run along it
  double open_length = 0, border_length = 0;  // open: where no other part goes on either
  int holes = 0;
  double volume = 0;
  double widest_hole = 0;  // an area
  bool came_inward = false;
  bool hollow = false;
  bool sheet_if_fixed = false;
  Role role = Role::closed;
  Extent extent;
  std::unique_ptr<Winding> winding;

  void flip() {
    for (auto* list : {&triangles, &caps}) {
      for (Corners& corners : *list) std::swap(corners[1], corners[2]);
    }
  }
};

/// Turns the triangles of each part to face the way that most of them did. Returns the part of each.
std::vector<int> orient(std::vector<Corners>& triangles) {
  struct Link {
    int triangle = -1;
    bool opposed = false;
  };
  std::vector<std::array<Link, 3>> links(triangles.size());
  const auto link = [&](const HalfEdge& one, const HalfEdge& other) {
    *std::ranges::find(links[one.triangle], -1, &Link::triangle) = {other.triangle, one.from == other.from};
  };
  for_edges(half_edges(triangles), [&](std::span<const HalfEdge> edge) {
    if (edge.size() != 2) return;
    link(edge[0], edge[1]);
    link(edge[1], edge[0]);
  });

  std::vector<int> parts(triangles.size(), -1);
  std::vector<bool> flipped(triangles.size());
  for (int seed = 0, part = 0; std::cmp_less(seed, triangles.size()); ++seed) {
    if (parts[seed] >= 0) continue;
    std::vector<int> members{seed};
    parts[seed] = part++;
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (const Link& next : links[members[i]]) {
        if (next.triangle < 0 || parts[next.triangle] >= 0) continue;
        parts[next.triangle] = parts[seed];
        flipped[next.triangle] = flipped[members[i]] != next.opposed;
        members.push_back(next.triangle);
      }
    }
    const bool most = 2 * std::ranges::count_if(members, [&](int i) { return flipped[i]; }) > std::ssize(members);
    for (const int i : members) {
      if (flipped[i] != most) std::swap(triangles[i][1], triangles[i][2]);
    }
  }
  return parts;
}

std::vector<Part> parts_of(Triangles& mesh) {
  const std::vector<int> part_of = orient(mesh.corners);
  std::vector<Part> parts(std::ranges::max(part_of) + 1);
  for (std::size_t i = 0; i < part_of.size(); ++i) parts[part_of[i]].triangles.push_back(mesh.corners[i]);
  for_edges(half_edges(mesh.corners), [&](std::span<const HalfEdge> edge) {
    if (edge.size() == 2 && edge[0].from == edge[1].to) return;
    std::map<int, int> surplus;  // by part: how many more run one way than the other
    for (const HalfEdge& half : edge) surplus[part_of[half.triangle]] += half.from == edge[0].from ? 1 : -1;
    const double length = glm::distance(mesh.vertices[edge[0].from], mesh.vertices[edge[0].to]);
    for (const auto& [index, count] : surplus) {
      Part& part = parts[index];
      part.border.insert(part.border.end(), std::abs(count),
                         count > 0 ? std::pair(edge[0].to, edge[0].from) : std::pair(edge[0].from, edge[0].to));
      part.border_length += count != 0 ? length : 0;
      part.open_length += edge.size() <= 2 ? length : 0;
    }
  });
  return parts;
}

/// As many border edges leave each vertex as reach it, so they fall into loops.
void cap_holes(Part& part, std::vector<Vec3>& vertices) {
  std::multimap<int, int> onward(part.border.begin(), part.border.end());
  while (!onward.empty()) {
    std::vector<int> loop;
    for (auto edge = onward.begin(); edge != onward.end();) {
      loop.push_back(edge->first);
      const int next = edge->second;
      onward.erase(edge);
      edge = next == loop[0] ? onward.end() : onward.lower_bound(next);
      if (edge != onward.end() && edge->first != next) break;
    }
    double area = 0;
    for (const Corners& corners : cap_over(std::move(loop), vertices)) {
      part.caps.push_back(corners);
      area += glm::length(normal_of(vertices, corners)) / 2;
    }
    part.widest_hole = std::max(part.widest_hole, area);
    part.holes += part.open_length > 0 ? 1 : 0;
  }
}

void classify(Part& part, const std::vector<Vec3>& vertices) {
  const Vec3 origin = vertices[part.triangles[0][0]];
  const auto measure = [&](const std::vector<Corners>& triangles) {
    double area = 0;
    for (const Corners& corners : triangles) {
      const Vec3 normal = normal_of(vertices, corners);
      area += glm::length(normal) / 2;
      part.volume += glm::dot(vertices[corners[0]] - origin, normal) / 6;
      for (const int corner : corners) part.extent.include(vertices[corner]);
    }
    return area;
  };
  const double area = measure(part.triangles);
  const double cap_area = measure(part.caps);
  part.came_inward = part.volume < 0;
  part.volume = std::abs(part.volume);
  if (part.came_inward) part.flip();
  if (part.open_length > 0) part.role = Role::open;
  const bool flat = part.volume <= flat_part_share * area * glm::length(part.extent.size());
  if (flat || cap_area * part.open_length > most_open_share * area * part.border_length) part.role = Role::sheet;
  const bool wide_open = cap_area * part.open_length > most_holed_share * area * part.border_length ||
                         part.widest_hole * glm::length(part.extent.size()) > widest_hole_share * part.volume;
  part.sheet_if_fixed = part.role == Role::sheet || part.came_inward || (part.role == Role::open && wide_open);
}

/// `outer` must still face outwards. A sheet that lies in its surface counts as inside.
bool lies_in(const Part& inner, Part& outer, const std::vector<Vec3>& vertices) {
  const double hair = nesting_share * glm::length(outer.extent.size());
  if (kernels::largest(glm::max(outer.extent.low - inner.extent.low, inner.extent.high - outer.extent.high)) > hair)
    return false;
  const auto local = [&](int vertex) { return vertices[vertex] - outer.extent.low; };
  if (!outer.winding) {
    std::vector<kernels::Triangle> triangles;
    for (const auto* list : {&outer.triangles, &outer.caps}) {
      for (const Corners& c : *list) triangles.push_back({local(c[0]), local(c[1]), local(c[2]), 0, {}});
    }
    outer.winding = std::make_unique<Winding>(std::move(triangles));
  }
  constexpr std::size_t samples = 256;
  const std::size_t corners = 3 * inner.triangles.size();
  for (std::size_t i = 0; i < corners; i += 1 + corners / samples) {
    const Corners& c = inner.triangles[i / 3];
    const Vec3 normal = normal_of(vertices, c);
    const Vec3 point = local(c.at(i % 3)) * 0.97 + (local(c[0]) + local(c[1]) + local(c[2])) * 0.01;
    if (normal == Vec3(0) || outer.winding->encloses(point - glm::normalize(normal) * hair)) continue;
    if (inner.role != Role::sheet || !outer.winding->encloses(point + glm::normalize(normal) * hair)) return false;
  }
  return true;
}

/// A closed part inside a solid is a hollow if it came facing the other way, and otherwise buried. In a fixed body,
/// what lies in a vessel is a sheet as the vessel is: it may be the room's furniture, or the other face of its wall.
void find_hollows(std::vector<Part>& parts, const std::vector<Vec3>& vertices, const Vec3& origin) {
  std::ranges::stable_sort(parts, std::greater<>(),
                           [](const Part& part) { return part.role == Role::sheet ? 0 : part.volume; });
  std::vector<int> solids(std::ranges::count_if(parts, [](const Part& part) { return part.role != Role::sheet; }));
  if (solids.empty()) return;
  std::iota(solids.begin(), solids.end(), 0);
  const auto nodes =
      tree_over(solids, [&](int i) { return Extent{parts[i].extent.low - origin, parts[i].extent.high - origin}; });
  const auto reach = static_cast<float>(nesting_share * glm::length(parts[0].extent.size()));
  for (int index = 1; std::cmp_less(index, parts.size()); ++index) {
    Part& part = parts[index];
    int around = -1;  // the smallest part around it
    kernels::search_tree(nodes.data(), vertices[part.triangles[0][0]] - origin, reach, [&](int i) {
      const int other = solids[i];
      if (other < index && other > around && parts[other].role != Role::buried && lies_in(part, parts[other], vertices))
        around = other;
    });
    if (around < 0 || parts[around].hollow) continue;
    part.hollow = part.role == Role::closed && part.came_inward != parts[around].came_inward;
    part.sheet_if_fixed = parts[around].sheet_if_fixed;
    if (part.role == Role::sheet) {
      part.role = Role::absent;
    } else if (!part.hollow) {
      part.role = Role::buried;
    }
  }
  for (Part& part : parts) {
    if (part.hollow) part.flip();
  }
}

void check(const Triangles& mesh) {
  if (mesh.corners.size() > limits::triangles)
    throw InputError(fmt::format("the mesh has {} triangles, which is over the limit of {}; simplify it",
                                 mesh.corners.size(), limits::triangles));
  for (const Corners& corners : mesh.corners) {
    for (const int corner : corners) {
      if (corner < 0 || std::cmp_greater_equal(corner, mesh.vertices.size()))
        throw InputError(
            fmt::format("a triangle names vertex {}, and there are only {}", corner, mesh.vertices.size()));
      const Vec3 size = glm::abs(mesh.vertices[corner]);
      if (!(size.x + size.y + size.z < 1e15))
        throw InputError("a vertex of the mesh is not finite, or is beyond 1e15; export it again");
    }
  }
}

}  // namespace
}  // namespace shapes

MeshData::MeshData(const Triangles& triangles) : repaired_(shapes::repaired(triangles)) {}

std::shared_ptr<MeshData::Repaired> shapes::repaired(const Triangles& triangles) {
  shapes::check(triangles);
  Triangles mesh = shapes::welded(triangles);
  auto repaired = std::make_shared<MeshData::Repaired>();
  repaired->extent = shapes::extent_of(mesh);
  const double least_area = shapes::least_area_share * glm::dot(repaired->extent.size(), repaired->extent.size());
  if (std::ranges::none_of(
          mesh.corners, [&](const auto& c) { return glm::length(shapes::normal_of(mesh.vertices, c)) > least_area; }))
    throw InputError("the mesh has no faces with any area; a cloud of points or lines has to be given a surface first");

  std::vector<shapes::Part> parts = shapes::parts_of(mesh);
  for (shapes::Part& part : parts) {
    shapes::cap_holes(part, mesh.vertices);
    shapes::classify(part, mesh.vertices);
  }
  shapes::find_hollows(parts, mesh.vertices, repaired->extent.low);

  const auto add = [&](const std::vector<shapes::Corners>& list, Role role, Role if_fixed) {
    repaired->mesh.corners.insert(repaired->mesh.corners.end(), list.begin(), list.end());
    repaired->roles.insert(repaired->roles.end(), list.size(), role);
    repaired->fixed_roles.insert(repaired->fixed_roles.end(), list.size(), if_fixed);
  };
  for (const shapes::Part& part : parts) {
    if (part.role == Role::absent && !part.sheet_if_fixed) continue;
    add(part.triangles, part.role, part.sheet_if_fixed ? Role::sheet : part.role);
    if (part.role == Role::absent) continue;
    const Role of_caps = part.role == Role::open ? Role::cap : part.role;
    if (part.role != Role::sheet) add(part.caps, of_caps, part.sheet_if_fixed ? Role::absent : of_caps);
    ++repaired->parts;
    repaired->closed = repaired->closed && part.open_length == 0;
    repaired->holes += part.role == Role::open ? part.holes : 0;
    repaired->open_parts += part.role == Role::open ? 1 : 0;
    repaired->sheets += part.role == Role::sheet ? 1 : 0;
  }
  repaired->weighs_as_union = repaired->parts - repaired->sheets > 1;
  repaired->mesh.vertices = std::move(mesh.vertices);
  repaired->triangles = static_cast<int>(triangles.corners.size());
  return repaired;
}

}  // namespace clatter
