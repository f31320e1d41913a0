// clatter-bench [PART...], where a part is tower, particles, heaps, scaling, scans, arm, gpu or gpu-rehearsal. By
// default it runs the first four, and gpu if there is one.
#include <iostream>

#include "bench/work.hpp"

int main(int count, char** words) {
  namespace bench = clatter::bench;
  const std::map<std::string, std::function<void()>> known{{"tower", &bench::compare_towers},
                                                           {"particles", &bench::measure_particles},
                                                           {"heaps", &bench::compare_heaps},
                                                           {"scans", &bench::compare_scans},
                                                           {"scaling", &bench::measure_scaling},
#ifdef CLATTER_HAS_MUJOCO
                                                           {"arm", &bench::compare_arms},
#endif

                                                           {"gpu", [] { bench::measure_gpu(false); }},
                                                           {"gpu-rehearsal", [] { bench::measure_gpu(true); }}};
  try {
    const clatter::BackendInfo cuda = clatter::backend_info(clatter::Backend::cuda);
    std::vector<std::string> parts(words + 1, words + count);
    if (parts.empty()) parts = {"tower", "particles", "heaps", "scaling"};
    if (count == 1 && cuda.available) parts.emplace_back("gpu");
    std::cout << "CPU: " << clatter::backend_info(clatter::Backend::cpu).description << "\nGPU: " << cuda.description
              << '\n';
    for (const std::string& part : parts) {
      if (!known.contains(part))
        throw clatter::InputError(
            "name tower, particles, heaps, scaling, scans, gpu or gpu-rehearsal; or arm, in a build with MuJoCo");
      std::cout << '\n';
      known.at(part)();
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "clatter-bench: " << error.what() << '\n';
    return 1;
  }
}
