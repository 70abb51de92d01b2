#include "kernels/backend.hpp"

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/error.hpp"

namespace iqgrep {

#ifndef IQGREP_CUDA
std::optional<std::string> cuda_obstacle() { return "this build has no CUDA back end"; }
std::unique_ptr<Backend> make_cuda_backend(const Engine& /*engine*/) { return nullptr; }
std::shared_ptr<const std::byte> copy_to_gpu(std::span<const std::byte> /*bytes*/) { return nullptr; }
#endif

#ifndef IQGREP_CPU
std::unique_ptr<Backend> make_cpu_backend(const Engine& /*engine*/) {
  throw Error("this build has no CPU back end; use a GPU, or build with -DIQGREP_CPU=ON");
}
#endif

CarrierSizes::CarrierSizes(const Workload& workload) {
  for (const auto& [search, bank] : workload.carriers) {
    points = std::max(points, bank->size);
    dwells = std::max(dwells, bank->most.count);
    sums = std::max(sums, bank->most_sums());
    groups = std::max(groups, bank->most_groups());
  }
}

std::int64_t CarrierSizes::bytes() const {
  return static_cast<std::int64_t>((sums + dwells) * sizeof(float) + groups * sizeof(GroupSummary));
}

std::shared_ptr<const std::byte> make_resident(Processor processor, std::span<const std::byte> bytes) {
  if (processor == Processor::kCuda) return copy_to_gpu(bytes);
  const auto copy = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
  return {copy, copy->data()};
}

std::unique_ptr<Backend> make_backend(const Engine& engine) {
  if (engine.backend == Processor::kCpu) return make_cpu_backend(engine);
  const std::optional<std::string> obstacle = cuda_obstacle();
  if (!obstacle) return make_cuda_backend(engine);
  if (engine.backend == Processor::kAuto) return make_cpu_backend(engine);
  throw Error("the CUDA back end cannot run: " + *obstacle + "; --backend cpu needs no GPU");
}

}  // namespace iqgrep
