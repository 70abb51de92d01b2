#include "app/input/weights.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/file.hpp"
#include "app/input/container.hpp"
#include "app/input/npy.hpp"
#include "config/datatype.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

/// A raw file is an array in C order with no header.
NpyHeader raw_layout(const Path& path, std::int64_t size, int channels) {
  const auto format = datatype_of_extension(path.extension().string());
  if (!format) {
    fail(
        "{}: expected weights in a NumPy file, or in a raw file whose extension gives its type, such as "
        ".cf32",
        path.string());
  }
  const std::int64_t row_bytes = Frame{*format, channels}.bytes();
  if (size % row_bytes != 0) {
    fail("{}: its {:.10g} {} weights do not have the shape [beams, {}]; give each beam one for each channel",
         path.string(), static_cast<double>(size) / static_cast<double>(format->bytes()),
         datatype_name(*format), channels);
  }
  return {*format, {size / row_bytes, channels}};
}

std::int64_t beams_in(const File& file, const std::vector<std::int64_t>& shape, int channels) {
  const std::int64_t beams = shape.size() == 2 ? shape.front() : 1;
  if (shape.empty() || shape.size() > 2 || shape.back() != channels || beams == 0) {
    fail(
        "{0}: the weights have the shape [{1}]; expected [beams, {2}], or [{2}] for one beam, as the "
        "recording has {2} channels{3}",
        file.name(), fmt::join(shape, ", "), channels,
        beams == channels ? "; they look transposed, so save array.T" : "");
  }
  if (beams > kMaxBeams) {
    fail("{}: {} beams are over the limit of {}; keep fewer rows of weights", file.name(), beams, kMaxBeams);
  }
  return beams;
}

}  // namespace

std::vector<std::vector<std::complex<double>>> read_weights(const Path& path, int channels) {
  const File file = File::open(path);
  const std::int64_t size = file.size().value_or(0);
  if (size == 0) fail("{}: this is empty, or a pipe; expected a file of weights", file.name());
  const bool is_numpy = signature_of(file.text_at(0, std::min(size, kSignatureBytes))) == Signature::kNumpy;
  const NpyHeader layout = is_numpy ? read_npy_header(file, size) : raw_layout(path, size, channels);
  const std::int64_t beams = beams_in(file, layout.shape, channels);

  std::vector<Complex> values(beams * channels);
  std::vector<std::byte> stored(values.size() * layout.format.bytes());
  if (layout.bytes + std::ssize(stored) > size) {
    fail("{}: cut short of its {} weights; save the array again", file.name(), values.size());
  }
  file.read_at(layout.bytes, stored);
  decode_samples(stored.data(), layout.format, values.size(), values.data());

  std::vector<std::vector<std::complex<double>>> weights(beams);
  for (std::int64_t beam = 0; beam < beams; ++beam) {
    for (int channel = 0; channel < channels; ++channel) {
      const Complex value = values[layout.fortran_order ? channel * beams + beam : beam * channels + channel];
      weights[beam].emplace_back(value.re, value.im);
    }
  }
  return weights;
}

}  // namespace iqgrep
