#include "kernels/parallel.hpp"

#include <omp.h>

#include <exception>

namespace iqgrep {

int available_cores() { return omp_get_num_procs(); }

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t, int)>& work) {
  if (count <= 1 || threads <= 1) {
    for (std::size_t index = 0; index < count; ++index) work(index, 0);
    return;
  }
  // Many small tasks go in runs, and a few large ones singly.
  const std::size_t grain = 1 + count / (16 * static_cast<std::size_t>(threads));
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic, grain) num_threads(threads)
  for (std::size_t index = 0; index < count; ++index) {
    try {
      work(index, omp_get_thread_num());
    } catch (...) {
#pragma omp critical
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace iqgrep
