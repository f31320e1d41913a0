// What an Access allows, the sums in fixed point, and the hash's freedom from layout.
#include "kernels/data/access.hpp"

#include "base/digest.hpp"
#include "tests/support.hpp"

namespace clatter::test {
namespace {

struct InOrder {
  int count;
  double length;
};
struct Reordered {
  double length;
  int count;
};

}  // namespace
}  // namespace clatter::test

namespace clatter::base {

CLATTER_FIELDS(test::InOrder, "Record", key("count", &T::count), key("length", &T::length));
CLATTER_FIELDS(test::Reordered, "Record", key("count", &T::count), key("length", &T::length));

}  // namespace clatter::base

namespace clatter::test {
namespace {

using GridAccess = kernels::Access<const kernels::Bodies, kernels::Grid>;
static_assert(sizeof(GridAccess) == sizeof(void*));
static_assert(std::is_same_v<decltype(std::declval<GridAccess>().bodies()[0]), const kernels::Body&>);
static_assert(std::is_same_v<decltype(std::declval<GridAccess>().grid().bounds[0]), kernels::Bounds&>);
static_assert(std::is_same_v<decltype(std::declval<GridAccess>().model().bodies[0]), const kernels::BodyModel&>);
static_assert(std::is_same_v<decltype(std::declval<GridAccess>().control()), const kernels::Control&>);
static_assert(kernels::covers<const kernels::Grid, kernels::Grid>);
static_assert(!kernels::covers<kernels::Bodies, const kernels::Bodies, kernels::Grid>);
static_assert(!kernels::covers<const kernels::Pairs, const kernels::Bodies, kernels::Grid>);

TEST(FixedSum, KeepsWhatFloatsWouldLoseAndClampsEachTerm) {
  kernels::FixedSum<20, 1'000'000'000> sum{};
  for (const float term : {1e8F, 0.25F, -1e8F}) sum.add({term, -term, 0});
  EXPECT_EQ(sum.value(), glm::vec3(0.25F, -0.25F, 0));
  sum.add({0, 0, -1e30F});
  EXPECT_EQ(sum.value().z, -1e9F);
}

TEST(Negation, GivesNegativeZeroWithEveryVersionOfGlm) {
  using kernels::operator-;
  EXPECT_TRUE(std::signbit((-glm::vec3(0)).x));
}

TEST(Digest, GoesByKeysAndNotByLayout) {
  const auto digest_of = [](const auto& record) {
    base::Digest digest;
    digest.add(record);
    return digest.value();
  };
  EXPECT_EQ(digest_of(InOrder{3, 0.5}), digest_of(Reordered{0.5, 3}));
  EXPECT_NE(digest_of(InOrder{3, 0.5}), digest_of(InOrder{3, 0.25}));
}

}  // namespace
}  // namespace clatter::test
