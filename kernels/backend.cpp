#include "kernels/backend.hpp"

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/error.hpp"

namespace iqgrep {

#ifndef IQGREP_CUDA
std::optional<std::string> cuda_obstacle() { return "this build has no CUDA back end"; }
std::unique_ptr<Backend> make_cuda_backend(const Engine& /*engine*/) { return nullptr; }
#endif

#ifndef IQGREP_CPU
std::unique_ptr<Backend> make_cpu_backend(const Engine& /*engine*/) {
  throw Error("this build has no CPU back end; use a GPU, or build with -DIQGREP_CPU=ON");
}
#endif

std::unique_ptr<Backend> make_backend(const Engine& engine) {
  if (engine.backend == Processor::kCpu) return make_cpu_backend(engine);
  const std::optional<std::string> obstacle = cuda_obstacle();
  if (!obstacle) return make_cuda_backend(engine);
  if (engine.backend == Processor::kAuto) return make_cpu_backend(engine);
  throw Error("the CUDA back end cannot run: " + *obstacle + "; --backend cpu needs no GPU");
}

}  // namespace iqgrep
