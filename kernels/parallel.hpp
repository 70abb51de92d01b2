#pragma once

#include <cstddef>
#include <functional>

namespace iqgrep {

/// The number of cores that this process may use.
int available_cores();

/// Calls `work(index, worker)` for each index below `count`, with `worker` below `threads`. No two calls with
/// one `worker` run at once. Rethrows the first exception when all have ended.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t, int)>& work);

}  // namespace iqgrep
