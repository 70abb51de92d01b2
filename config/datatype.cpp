#include "config/datatype.hpp"

#include <algorithm>
#include <vector>

#include "config/text.hpp"

namespace iqgrep {
namespace {

struct Datatype {
  std::string_view name;
  SampleFormat format;
  std::string_view aliases;
  std::string_view extensions;  ///< These serve as aliases too.
};

// URH's names count the bits of a pair, so complex16s is 8-bit; NumPy's complex64 is two floats.
constexpr Datatype kDatatypes[] = {
    {"cf32", {Component::kF32, true}, "complex64", "cf32 fc32 cfile complex"},
    {"cf64", {Component::kF64, true}, "complex128", "cf64 fc64"},
    {"ci32", {Component::kI32, true}, "", "ci32 cs32 sc32 c32"},
    {"ci16", {Component::kI16, true}, "", "ci16 cs16 sc16 c16 complex32s"},
    {"ci8", {Component::kI8, true}, "", "ci8 cs8 sc8 c8 complex16s"},
    {"cu32", {Component::kU32, true}, "uc32", "cu32"},
    {"cu16", {Component::kU16, true}, "uc16", "cu16 complex32u"},
    {"cu8", {Component::kU8, true}, "", "cu8 uc8 complex16u data"},
    {"rf32", {Component::kF32, false}, "", "rf32 f32"},
    {"rf64", {Component::kF64, false}, "", "f64"},
    {"ri32", {Component::kI32, false}, "rs32 s32", "ri32"},
    {"ri16", {Component::kI16, false}, "rs16", "ri16 s16"},
    {"ri8", {Component::kI8, false}, "rs8", "ri8 s8"},
    {"ru32", {Component::kU32, false}, "u32", "ru32"},
    {"ru16", {Component::kU16, false}, "u16", "ru16"},
    {"ru8", {Component::kU8, false}, "", "ru8 u8"},
};

bool lists(std::string_view words, std::string_view word) {
  return !word.empty() && std::ranges::count(split(words, ' '), word) > 0;
}

bool has_byte_order(SampleFormat format) {
  return format.component != Component::kI8 && format.component != Component::kU8;
}

}  // namespace

SampleFormat parse_datatype(std::string_view text) {
  std::string name = lowercase(trimmed(text));
  const bool big_endian = name.ends_with("_be");
  if (big_endian || name.ends_with("_le")) name.resize(name.size() - 3);

  std::vector<std::string_view> names;
  for (const Datatype& type : kDatatypes) {
    if (name == type.name || lists(type.aliases, name) || lists(type.extensions, name)) {
      return {type.format.component, type.format.is_complex, big_endian && has_byte_order(type.format)};
    }
    names.push_back(type.name);
  }
  fail(
      "expected a datatype such as cu8, ci8, ci16_le or cf32_le: c (complex) or r (real), then i8, u8, or "
      "one of i16, u16, i32, u32, f32 and f64 with _le or _be; the nearest is {}",
      nearest_name(name, names));
}

std::string datatype_name(SampleFormat format) {
  const SampleFormat little_endian{format.component, format.is_complex};
  std::string name(std::ranges::find(kDatatypes, little_endian, &Datatype::format)->name);
  if (has_byte_order(format)) name += format.big_endian ? "_be" : "_le";
  return name;
}

std::optional<SampleFormat> datatype_of_extension(std::string_view extension) {
  if (!extension.starts_with('.')) return {};
  const std::string name = lowercase(extension.substr(1));
  for (const Datatype& type : kDatatypes) {
    if (lists(type.extensions, name)) return type.format;
  }
  return {};
}

}  // namespace iqgrep
