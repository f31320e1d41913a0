// Finds the probes of one body that are within a skin of another's field. A crew does it, level by level.
#pragma once

#include "kernels/core/crew.hpp"
#include "kernels/narrowphase/probe_source.hpp"

namespace clatter::kernels {

/// Whether the second body's probes press too. A round shape's own find all, but for a ridge between two sliders.
CLATTER_KERNEL bool probes_both_ways(ShapeKind first, ShapeKind second) {
  if (second == ShapeKind::plane || first == ShapeKind::sphere || first == ShapeKind::clump) return false;
  return !is_round(first) || second == ShapeKind::mesh;
}

/// A node of the tree that may reach the skin.
struct KeptNode {
  int places;  // 1 if it is kept
  int index;
  // In the owner's frame, a plane that the field lies behind. The normal is zero if none is known.
  vec3 normal;
  float offset;
};

struct SearchWorkspace {
  /// Each level of the tree adds the children of one batch at most, and has twice the bits of a binary tree's.
  static constexpr int most_waiting = crew_size * node_children * deepest_tree / 2;
  int waiting[most_waiting];  // nodes, in the order of their probes, up to the array's end
  KeptNode kept[crew_size];
};

class ProbeSearch {
 public:
  CLATTER_KERNEL ProbeSearch(Access<const Bodies> s, const Pair& pair, bool back, float skin)
      : source_(s, s.model().bodies[back ? pair.second : pair.first], s.model().bodies[back ? pair.first : pair.second],
                pair.slop),
        other_(s.model().bodies[back ? pair.first : pair.second]),
        nodes_(s.model().probes.nodes.data() + source_.set().first_node),
        field_(s, other_, pair.slop),
        skin_(skin) {
    const RelativePose pose(s.bodies()[back ? pair.second : pair.first], s.bodies()[back ? pair.first : pair.second]);
    orientation_ = quat(pose.orientation);
    axes_ = pose.axes();
    target_ = vec3(rotate(reversed(pose.orientation), -pose.position));
    if (other_.kind == ShapeKind::plane) {
      height_ = static_cast<float>(pose.position.y);
      target_ = vec3(0);
    }
    const auto bit = [](ProbeKind kind, bool set) { return static_cast<unsigned>(set) << static_cast<unsigned>(kind); };
    // A box has edges of its own for a cylinder's side.
    left_out_ = bit(ProbeKind::shaft, other_.kind != ShapeKind::mesh && (back || other_.kind != ShapeKind::cylinder)) |
                bit(ProbeKind::slider, other_.kind == ShapeKind::plane) | bit(ProbeKind::face, back);
  }

  CLATTER_KERNEL const ProbeSource& source() const { return source_; }
  CLATTER_KERNEL const ProbeField& field() const { return field_; }
  CLATTER_KERNEL const mat3& axes() const { return axes_; }
  CLATTER_KERNEL const quat& orientation() const { return orientation_; }
  CLATTER_KERNEL float skin() const { return skin_; }
  CLATTER_KERNEL vec3 to_field(const vec3& point) const {
    vec3 place = axes_ * (point - target_);
    place.y += height_;
    return place;
  }

  /// Calls note(place in the list, id, gap at least) for each entry, and returns their count.
  template <class Crew, class Note>
  CLATTER_KERNEL int run(const Crew& crew, SearchWorkspace& work, const Note& note) const {
    constexpr int end = SearchWorkspace::most_waiting;
    int count = 0;
    // The first batch holds the nodes with no parent, unless there is only one leaf.
    int top = source_.count() > leaf_probes ? end - node_children : end - 1;
    crew.each(end - top, [&](int i) { work.waiting[top + i] = i; });
    const int first_leaf = source_.count() > leaf_probes ? source_.set().first_leaf : 0;
    while (top < end) {
      const int batch = lesser(end - top, crew_size);
      const int kept = crew.deal(
          batch, [&](int i) CLATTER_LAMBDA { return try_node(work.waiting[top + i]); },
          [&](int place, const KeptNode& node) CLATTER_LAMBDA { work.kept[place] = node; });
      const int leaves = partition_point(kept, [&](int k) { return work.kept[k].index >= first_leaf; });
      count += crew.deal(
          leaves * leaf_probes,
          [&](int i) CLATTER_LAMBDA {
            const KeptNode& leaf = work.kept[i / leaf_probes];
            return try_probe((leaf.index - first_leaf) * leaf_probes + i % leaf_probes, leaf);
          },
          [&](int place, const Found& probe) CLATTER_LAMBDA {
            for (int part = 0; part < probe.places; ++part)
              note(count + place + part, probe.index * probe_parts + part, probe.gap);
          });
      top += batch - (kept - leaves) * node_children;
      crew.each((kept - leaves) * node_children, [&](int i) {
        work.waiting[top + i] = (work.kept[leaves + i / node_children].index + 1) * node_children + i % node_children;
      });
    }
    return count;
  }

  /// A slider's span is cut down to what can come near the other body. Its length is not above zero if none of it can.
  CLATTER_KERNEL FoundProbe describe(int index) const {
    FoundProbe probe = source_.describe(index);
    const float reach = other_.radius + probe.radius + skin_;
    if (probe.kind != ProbeKind::slider || probe.length < reach) return probe;
    const float middle = glm::dot(target_ - probe.home, probe.span) / probe.length;
    const float low = greater(middle - reach, -probe.length);
    const float high = lesser(middle + reach, probe.length);
    probe.home += probe.span * ((low + high) / (2 * probe.length));
    probe.span *= (high - low) / (2 * probe.length);
    probe.length = (high - low) / 2;
    probe.trimmed = true;
    return probe;
  }

 private:
  struct Found {
    int places, index;
    float gap;
  };

  CLATTER_KERNEL KeptNode try_node(int index) const {
    if (source_.count() <= leaf_probes) return {1, index, vec3(0), 0};
    const ProbeNode& node = nodes_[index];
    if (node.half.x < 0) return {0, index, vec3(0), 0};
    const vec3 scale = source_.owner().kind == ShapeKind::box ? source_.owner().half : vec3(1);
    const vec3 middle = node.middle * scale;
    const vec3 centre = to_field(middle);
    const Nearest plane = field_.plane_near(centre);
    const vec3 normal = plane.normal * axes_;
    const float beyond = plane.distance - glm::dot(magnitude(normal), node.half * scale);
    // Where the hull is clear of it, no other test would tell much more.
    const bool kept =
        other_.kind == ShapeKind::plane || beyond > 0 ? beyond < skin_ : may_reach(middle, centre, node.half * scale);
    return {static_cast<int>(kept), index, normal, glm::dot(normal, middle) - plane.distance};
  }

  /// Whether anything in this box of the owner's frame can be within the skin. Its middle is at `centre` in the
  /// field's.
  CLATTER_KERNEL bool may_reach(const vec3& middle, const vec3& centre, const vec3& half) const {
    const vec3 extent = magnitude(axes_[0]) * half.x + magnitude(axes_[1]) * half.y + magnitude(axes_[2]) * half.z;
    if (largest(magnitude(centre) - extent - other_.half) > skin_ ||
        box_distance(target_ - middle, half) > other_.radius + skin_)
      return false;
    const float reach = norm(half) + skin_;
    return reach > other_.radius || field_.bound(centre, reach) < reach;
  }

  CLATTER_KERNEL Found try_probe(int index, const KeptNode& leaf) const {
    if (index >= source_.count()) return {};
    FoundProbe probe = describe(index);
    if ((left_out_ >> static_cast<unsigned>(probe.kind)) % 2 == 1 || (probe.trimmed && probe.length <= 0)) return {};
    const float circle = probe.kind == ProbeKind::arc ? probe.home.x : 0.0F;
    const float reach = probe.radius + probe.length + 2 * arc_tangent * circle;
    for (int arc = 1;; ++arc) {
      float gap = glm::dot(leaf.normal, probe.home) - leaf.offset - reach;
      if (gap <= 0) gap = field_.bound(to_field(probe.home), reach + skin_) - reach;
      if (probe.kind != ProbeKind::arc || gap < skin_ || arc == probe_parts)
        return {parts_of(probe.kind, other_.kind) * static_cast<int>(gap < skin_), index, gap};
      set_arc({circle, 0, 0}, arc, probe.home, probe.span);
    }
  }

  ProbeSource source_;
  const BodyModel& other_;
  const ProbeNode* nodes_;
  ProbeField field_;
  float skin_;
  unsigned left_out_ = 0;  // a bit for each kind of probe that takes no part
  quat orientation_{1, 0, 0, 0};
  mat3 axes_{1};
  vec3 target_{0};    // the field's centre, in the owner's frame. A plane has none,
  float height_ = 0;  // and the owner's centre is this far over it
};

}  // namespace clatter::kernels
