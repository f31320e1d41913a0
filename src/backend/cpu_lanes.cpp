// Built twice on x86-64: as it is, and with -mavx2. Everything in it is inlined into the one function below,
// so that the linker can never hand AVX2 code to a processor without it.
#include "backend/cpu_lanes.hpp"

#include <xsimd/xsimd.hpp>

#include "kernels/stages/all.hpp"

#if defined(__SSE2__) || defined(__aarch64__)
#include "backend/wide.hpp"
#endif

namespace clatter::backend {
namespace {

#if defined(__AVX2__)
using Lane = kernels::Wide<xsimd::avx2>;
#elif defined(__SSE2__)
using Lane = kernels::Wide<xsimd::sse2>;
#elif defined(__aarch64__)
using Lane = kernels::Wide<xsimd::neon64>;
#else
using Lane = float;
#endif

template <class Pass>
struct Entry {
  __attribute__((flatten)) static void run(const kernels::State& state, const kernels::SubstepParams& shared_params,
                                           int begin, int end) {
    const kernels::SubstepParams params = shared_params;  // a copy cannot alias the tiles
    if constexpr (requires { Pass::in_lanes; }) {
      for (int i = begin; i < end; ++i) Pass::run(kernels::LaneGroup<Lane>(), state, params, i);
    } else {
      for (int i = begin * kernels::tile_width; i < end * kernels::tile_width; i += kernels::Lanes<Lane>::width)
        Pass::template run<Lane>(state, params, i);
    }
  }
  static constexpr auto value = &run;
};

}  // namespace

__attribute__((flatten)) void CLATTER_RUN_LANES(int pass, const kernels::State& state,
                                                const kernels::SubstepParams& params, int begin, int end) {
  static constexpr auto table = kernels::LanePasses::table<Entry>();
  table[pass](state, params, begin, end);
}

}  // namespace clatter::backend
