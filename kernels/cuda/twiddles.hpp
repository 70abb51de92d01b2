#pragma once

#include "kernels/cuda/runtime.hpp"

namespace iqgrep::cuda {

struct TwiddleTable;

/// The table that fft4096.cuh's transforms read, ready for what `stream` runs next.
DeviceArray<TwiddleTable> make_twiddles(const Stream& stream);

}  // namespace iqgrep::cuda
