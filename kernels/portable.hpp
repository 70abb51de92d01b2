#pragma once

#include <cstdint>

/// Marks arithmetic that is written once and runs on both processors.
#ifdef __CUDACC__
#define IQGREP_SHARED __host__ __device__ __forceinline__
#else
#define IQGREP_SHARED inline __attribute__((always_inline))
#endif

#ifdef __CUDA_ARCH__
#define IQGREP_PRAGMA(text) _Pragma(#text)
#define IQGREP_UNROLL_ON_GPU(times) IQGREP_PRAGMA(unroll times)
#else
#define IQGREP_UNROLL_ON_GPU(times)
#endif

/// Compiles a host function for each x86 vector width; the loader picks one. NEON needs no choice.
#if !defined(__x86_64__) || defined(__clang__) || defined(__SANITIZE_THREAD__)
#define IQGREP_VECTORISED
#elif __GNUC__ >= 12
#define IQGREP_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define IQGREP_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#endif

namespace iqgrep {

/// One sample, laid out as std::complex<float>, fftwf_complex and cufftComplex are.
struct alignas(8) Complex {
  float re;
  float im;
};

IQGREP_SHARED Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
IQGREP_SHARED Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
IQGREP_SHARED Complex operator*(Complex a, float b) { return {a.re * b, a.im * b}; }
IQGREP_SHARED Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
IQGREP_SHARED Complex conj(Complex a) { return {a.re, -a.im}; }
IQGREP_SHARED float power(Complex a) { return a.re * a.re + a.im * a.im; }

/// a + b c, in four fused multiply-adds.
IQGREP_SHARED Complex multiply_add(Complex a, Complex b, Complex c) {
  return {a.re - b.im * c.im + b.re * c.re, a.im + b.re * c.im + b.im * c.re};
}

template <class T>
IQGREP_SHARED constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}
template <class T>
IQGREP_SHARED constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

// These three take values that are not negative.
template <class T, class Step>
IQGREP_SHARED constexpr T divide_up(T value, Step step) {
  return (value + step - 1) / step;
}
template <class T, class Step>
IQGREP_SHARED constexpr T round_up(T value, Step step) {
  return divide_up(value, step) * step;
}
template <class T, class Step>
IQGREP_SHARED constexpr T round_down(T value, Step step) {
  return value / step * step;
}

/// The indices from `begin` up to, but not including, `end`.
template <class T>
struct Interval {
  T begin = 0;
  T end = 0;

  [[nodiscard]] IQGREP_SHARED T size() const { return end - begin; }
  [[nodiscard]] IQGREP_SHARED bool empty() const { return end <= begin; }
  [[nodiscard]] IQGREP_SHARED bool contains(T index) const { return begin <= index && index < end; }
};
using Range = Interval<int>;             ///< Within a block.
using Stretch = Interval<std::int64_t>;  ///< Within a stream.

}  // namespace iqgrep
