#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace iqgrep::cpu {

/// An array that is aligned for any vector instruction and left unset, so that unused pages cost nothing.
template <class T>
class Aligned {
 public:
  Aligned() = default;
  explicit Aligned(std::size_t count)
      : values_(static_cast<T*>(::operator new(count * sizeof(T), kAlignment))) {}

  [[nodiscard]] T* data() const { return values_.get(); }

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Free {
    void operator()(T* values) const { ::operator delete(values, kAlignment); }
  };
  std::unique_ptr<T, Free> values_;
};

}  // namespace iqgrep::cpu
