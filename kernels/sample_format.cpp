#include "kernels/sample_format.hpp"

namespace iqgrep {
namespace {

template <class Stored>
IQGREP_VECTORISED void decode_all(const Stored* values, SampleFormat format, std::size_t count,
                                  Complex* __restrict samples) {
  for (std::size_t i = 0; i < count; ++i) samples[i] = decode_sample(values, i, format);
}

}  // namespace

void decode_samples(const std::byte* stored, SampleFormat format, std::size_t count, Complex* samples) {
  with_component_type(format.component, [&]<class Stored>(Stored) {
    decode_all(reinterpret_cast<const Stored*>(stored), format, count, samples);
  });
}

}  // namespace iqgrep
