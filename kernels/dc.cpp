#include "kernels/dc.hpp"

namespace iqgrep {

IQGREP_VECTORISED void clean_samples(const Complex* samples, const DcView& dc, int first, int count,
                                     Complex* cleaned) {
  for (int done = 0; done < count;) {
    const Complex value = dc.at(first + done);
    const int end = lesser(dc.next_change(first + done) - first, count);
#pragma omp simd
    for (int i = done; i < end; ++i) {
      const Complex sample = clean({samples[i].re, samples[i].im}, {value.re, value.im});
      cleaned[i].re = sample.re;
      cleaned[i].im = sample.im;
    }
    done = end;
  }
}

}  // namespace iqgrep
