#pragma once

#include <cstdint>
#include <vector>

#include "app/file.hpp"
#include "app/input/container.hpp"
#include "kernels/sample_format.hpp"

namespace iqgrep {

/// What a NumPy file says of its array. The file may be shorter than this promises.
struct NpyHeader {
  SampleFormat format;
  std::vector<std::int64_t> shape;
  bool fortran_order = false;  ///< The first index varies fastest.
  std::int64_t bytes = 0;      ///< The values begin here.
};

/// Reads the header of a file that has the NumPy signature and `size` bytes. Its values must be complex64,
/// complex128, float32 or float64.
NpyHeader read_npy_header(const File& file, std::int64_t size);

/// An array as a recording: its longer axis is time, and the other, if any, the channels.
struct NpyRecording {
  Facts facts;
  Stretch values;       ///< Within the file.
  bool planar = false;  ///< One whole channel follows another.
};

NpyRecording read_npy_recording(const File& file, std::int64_t size);

}  // namespace iqgrep
