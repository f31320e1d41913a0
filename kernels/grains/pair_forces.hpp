// The forces between grains. Each lane takes one grain, and goes down its list of neighbours.
#pragma once

#include "kernels/grains/neighbour_list.hpp"

namespace clatter::kernels {

template <class T>
class GrainPairs {
 public:
  CLATTER_KERNEL GrainPairs(Access<Grains> s, int first)
      : s_(s),
        first_(first),
        at_(first),
        tile_(s.grains().tiles[at_.tile]),
        balls_(s.grains().balls.data()),
        motions_(s.grains().motions.data()),
        others_(s.grains().neighbours.data() + *at_(tile_.first_row)) {}

  /// Holds the neighbours that have come to touch. In a quiet heap they seldom have to be looked at.
  CLATTER_KERNEL void find_new_contacts() const {
    // Both grains move, and rounding a position can make up to twice a shift of it.
    const float closing = 4 * root(number_of(s_.control().grains.top_shift));
    at_.set(tile_.clearance, at_(tile_.clearance) - T(closing));
    if (!any(at_(tile_.clearance) < T(0.0F))) return;

    const GrainModel& model = s_.model().grains;
    const float span = 2 * model.largest_diameter + model.skin;
    T least(model.skin * span);  // of d^2 - r^2, which is (d - r) (d + r)
    const T count = at_(tile_.neighbours);
    const T held = at_(tile_.held);
    const int least_held = extreme(held, [](const T& a, const T& b) CLATTER_LAMBDA { return lesser(a, b); });
    for (int row = least_held; any(T(static_cast<float>(row)) < count); ++row) {
      const T k(static_cast<float>(row));
      const Quad<T> between = apart(row);
      const auto loose = held < k + T(1.0F) && k < count;
      least = select(loose, lesser(least, glm::dot(vector_of(between), vector_of(between)) - square(between.w)), least);
      Lanes<T>::for_each_set(balls_touch(between) && loose,
                             [&](int lane) CLATTER_LAMBDA { NeighbourList(s_, first_ + lane).hold(row, parted); });
    }
    at_.set(tile_.clearance, least / T(span) - T(float_rounding * span));
  }

  CLATTER_KERNEL void sum_forces(float h) const {
    const T held = at_(tile_.held);
    const int row_count = extreme(held, [](const T& a, const T& b) CLATTER_LAMBDA { return greater(a, b); });
    if (row_count == 0) {
      set_totals(Vector<T>(T(0.0F)), Vector<T>(T(0.0F)), T(0.0F));
      return;
    }
    const OwnRecords<T> records;
    const Side own{records.get(motions_ + first_, &GrainMotion::velocity),
                   records.get(motions_ + first_, &GrainMotion::angular_velocity),
                   records.get(motions_ + first_, &GrainMotion::traits)};
    Quad<T> own_mix = mix_within(own);
    own_mix.z = dashpot_rate(own_mix.z, own.rate(), h);
    SpringTile* const springs = s_.grains().springs.data() + *at_(tile_.first_row);
    VectorColumn* const rolls = rolling_springs(s_, *at_(tile_.first_row));
    Vector<T> force(T(0.0F));
    Vector<T> torque(T(0.0F));
    Vector<T> rolling(T(0.0F));
    T touching(0.0F);
    for (int row = 0; row < row_count;) {
      GrainContact<T> contacts[batch];
      int rows[batch];
      int count = 0;
      for (; row < row_count && count < batch; ++row) {
        rows[count] = row;
        if (place_contact(contacts[count], row, held)) {
          ++count;
          continue;
        }
        let_go(springs[row], at_);
        if (rolls != nullptr) at_.set(rolls[row], Vector<T>(T(0.0F)));
      }
      for (int i = 0; i < count; ++i) meet(contacts[i], own, own_mix, rows[i], h);
      for (int i = 0; i < count; ++i) press(contacts[i], h, springs[rows[i]], at_);
      for (int i = 0; i < count; ++i) {
        const Vector<T> more = slide(contacts[i], h, springs[rows[i]], at_);
        force += more;
        torque += glm::cross(more, contacts[i].normal);
        touching += select(contacts[i].touching, T(1.0F), T(0.0F));
      }
      for (int i = 0; rolls != nullptr && i < count; ++i) rolling += roll(contacts[i], h, rolls[rows[i]], at_);
    }
    set_totals(force * (T(1.0F) / own.mass()), torque * own.lever() + rolling, touching);
  }

 private:
  static constexpr int width = Lanes<T>::width;
  /// A contact is a long chain of dependent steps. A CPU overlaps those of several rows if each step has a short loop
  /// of its own. A GPU has other threads to turn to, and few registers.
  static constexpr int batch = width > 1 ? 8 : 1;

  /// The rows of a GrainMotion.
  struct Side {
    Quad<T> velocity, angular_velocity, traits;

    CLATTER_KERNEL const T& mass() const { return velocity.w; }
    CLATTER_KERNEL const T& dashpot_share() const { return angular_velocity.w; }
    CLATTER_KERNEL const T& lever() const { return traits.x; }
    CLATTER_KERNEL const T& rate() const { return traits.y; }
    CLATTER_KERNEL const T& material() const { return traits.z; }
    CLATTER_KERNEL const T& mixes() const { return traits.w; }
  };

  CLATTER_KERNEL void set_totals(const Vector<T>& acceleration, const Vector<T>& torque, const T& touching) const {
    at_.set(tile_.acceleration, acceleration);
    at_.set(tile_.torque, torque);
    at_.set(tile_.touching, touching);
  }

  template <class Choose>
  CLATTER_KERNEL static int extreme(const T& counts, const Choose& choose) {
    return static_cast<int>(Lanes<T>::first(Lanes<T>::fold(counts, choose)));
  }

  CLATTER_KERNEL Quad<T> apart(int row) const { return Lanes<T>::apart(balls_ + first_, balls_, at_(others_[row])); }

  /// The members of a GrainMix.
  CLATTER_KERNEL Quad<T> mix_between(const Side& own, const Side& other) const {
    int rows[width];
    int index[width];
    Lanes<T>::store_whole(&rows[0], own.mixes());
    Lanes<T>::store_whole(&index[0], other.material());
    for (int lane = 0; lane < width; ++lane) index[lane] += rows[lane] * s_.model().grains.material_count;
    return Lanes<T>::gather(s_.model().grains.mixes.data(), &GrainMix::friction, &index[0]);
  }

  /// For two grains of this one's material, as most are.
  CLATTER_KERNEL Quad<T> mix_within(const Side& own) const {
    if (s_.model().grains.group_count > 1) return mix_between(own, own);
    const GrainMix& mix = s_.model().grains.mixes[s_.grains().groups[0].material];
    return {T(mix.friction), T(mix.rolling_friction), T(mix.damping), T(mix.adhesion)};
  }

  /// Of two grains at one point, the later one is pushed up.
  CLATTER_KERNEL T parting_direction(int row) const {
    Column directions;
    for (int lane = 0; lane < width; ++lane)
      directions.lane[lane] = index_at(s_, first_ + lane) < index_at(s_, at_(others_[row])[lane]) ? -1.0F : 1.0F;
    return Lanes<T>::load(&directions.lane[0]);
  }

  /// Finds the normal and the depth, and returns whether any lane touches.
  CLATTER_KERNEL bool place_contact(GrainContact<T>& contact, int row, const T& held) const {
    const T zero(0.0F);
    const Quad<T> between = apart(row);
    contact.touching = balls_touch(between) && T(static_cast<float>(row)) < held;
    if (!any(contact.touching)) return false;
    const T squared = glm::dot(vector_of(between), vector_of(between));
    const T distance = root(squared);
    contact.depth = greater(between.w - distance, zero);
    contact.normal = vector_of(between) * (T(1.0F) / distance);
    if (rarely(any(squared == zero)))
      contact.normal = select(squared == zero, Vector<T>(zero, parting_direction(row), zero), contact.normal);
    return true;
  }

  /// Every expression gives the other grain the same bits with the opposite sign, so momentum is kept.
  /// `own_mix` has a dashpot_rate in place of its damping.
  CLATTER_KERNEL void meet(GrainContact<T>& contact, const Side& own, const Quad<T>& own_mix, int row, float h) const {
    const int* const index = at_(others_[row]);
    const Side other{Lanes<T>::gather(motions_, &GrainMotion::velocity, index),
                     Lanes<T>::gather(motions_, &GrainMotion::angular_velocity, index),
                     Lanes<T>::gather(motions_, &GrainMotion::traits, index)};
    const T mass = own.mass() * other.mass() / (own.mass() + other.mass());
    const T rate = lesser(own.rate(), other.rate());
    Quad<T> mix = own_mix;
    if (any(own.material() < other.material() || other.material() < own.material() || rate < own.rate())) {
      mix = mix_between(own, other);
      mix.z = dashpot_rate(mix.z, rate, h);
    }
    const Vector<T> own_spin = vector_of(own.angular_velocity);
    const Vector<T> other_spin = vector_of(other.angular_velocity);
    contact.velocity = (vector_of(own.velocity) - vector_of(other.velocity)) -
                       glm::cross(own_spin * own.lever() + other_spin * other.lever(), contact.normal);
    contact.angular_velocity = own_spin - other_spin;
    contact.stiffness = mass * square(rate);
    contact.dashpot = mix.z * mass * lesser(own.dashpot_share(), other.dashpot_share());
    contact.friction = mix.x;
    contact.rolling_friction = mix.y;
    contact.rolling_radius = own.lever() * other.lever() / greater(own.lever() + other.lever(), T(negligible_length));
    contact.adhesion = mix.w * contact.rolling_radius;
    contact.step_squared = square(rate * T(h));
    contact.most_forgiven = contact.rolling_radius * T(4.0F);  // none in a soft body, which bounces by its own springs
  }

  Access<Grains> s_;
  int first_;
  Slot<T> at_;
  GrainTile& tile_;
  const BallRow* balls_;
  const GrainMotion* motions_;
  const IndexColumn* others_;
};

struct GrainPairForces {
  template <class T>
  CLATTER_KERNEL static void run(Access<Grains> s, const SubstepParams& params, int first) {
    const GrainPairs<T> pairs(s, first);
    pairs.find_new_contacts();
    pairs.sum_forces(params.h);
  }
};

}  // namespace clatter::kernels
