#include "app/input/npy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/text.hpp"

namespace iqgrep {
namespace {

constexpr std::int64_t kVersionAt = 6;
constexpr std::int64_t kSizeAt = 8;
constexpr std::int64_t kMaxDictionaryBytes = 1 << 16;

[[noreturn]] void refuse_damaged() { fail("its NumPy header is cut short or damaged; save the array again"); }

/// The text of a key's value in a Python dictionary: a tuple without its brackets, or up to the next comma.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) refuse_damaged();
  const std::string_view rest = trimmed(dictionary.substr(colon + 1));
  if (rest.starts_with('(')) return rest.substr(1, rest.find(')') - 1);
  return trimmed(rest.substr(0, rest.find_first_of(",}")));
}

/// `descr` is a byte order, a kind and a size in bytes, within quotes.
SampleFormat format_of(std::string_view descr) {
  constexpr std::pair<std::string_view, SampleFormat> kTypes[] = {{"c8", {Component::kF32, true}},
                                                                  {"c16", {Component::kF64, true}},
                                                                  {"f4", {Component::kF32, false}},
                                                                  {"f8", {Component::kF64, false}}};
  for (const auto& [name, format] : kTypes) {
    if (descr.size() == name.size() + 3 && descr.substr(2).starts_with(name)) {
      return {format.component, format.is_complex, descr[1] == '>'};
    }
  }
  fail(
      "its NumPy type is {:.40}; expected complex64, complex128, float32 or float64, so save "
      "array.astype('complex64')",
      descr);
}

std::vector<std::int64_t> shape_of(std::string_view tuple) try {
  std::vector<std::int64_t> shape;
  for (const std::string_view extent : split(tuple, ',')) {
    if (!extent.empty()) shape.push_back(parse_count(extent, 0));
  }
  return shape;
} catch (const Error&) {
  refuse_damaged();
}

}  // namespace

NpyHeader read_npy_header(const File& file, std::int64_t size) {
  const std::string head = file.text_at(0, std::min(size, kSignatureBytes + kMaxDictionaryBytes));
  try {
    if (std::ssize(head) < kSignatureBytes) refuse_damaged();
    const int width = head[kVersionAt] == 1 ? 2 : 4;  // Of the dictionary's size.
    const std::int64_t begin = kSizeAt + width;
    const std::int64_t end = begin + read_little_endian(head, kSizeAt, width);
    if (end > std::ssize(head)) refuse_damaged();
    const std::string_view dictionary = std::string_view(head).substr(begin, end - begin);
    return {format_of(value_of(dictionary, "descr")), shape_of(value_of(dictionary, "shape")),
            value_of(dictionary, "fortran_order") == "True", end};
  } catch (const Error& error) {
    fail("{}: {}", file.name(), error.what());
  }
}

NpyRecording read_npy_recording(const File& file, std::int64_t size) {
  const NpyHeader header = read_npy_header(file, size);
  std::vector<std::int64_t> axes = header.shape;  // The slowest first.
  std::erase(axes, 1);
  if (header.fortran_order) std::ranges::reverse(axes);
  if (axes.size() < 2) axes.resize(2, 1);
  const auto [channels, samples] = std::minmax(axes[0], axes[1]);
  if (axes.size() > 2 || channels > kMaxChannels) {
    fail(
        "{}: the array has the shape [{}]; expected [samples], or [samples, channels] within the limit of {} "
        "channels",
        file.name(), fmt::join(header.shape, ", "), kMaxChannels);
  }
  if (channels == 0) fail("{}: the array is empty; expected samples", file.name());
  if (channels == 2 && !header.format.is_complex) {
    fail(
        "{}: a real array of the shape [{}] may be I and Q, or two channels; save i + 1j * q, or each "
        "channel alone",
        file.name(), fmt::join(header.shape, ", "));
  }

  NpyRecording array{.facts = {.format = header.format, .channels = static_cast<int>(channels)},
                     .planar = axes[0] < axes[1]};
  if (channels > 1) array.facts.stated_channels = array.facts.channels;
  array.facts.credit("the NumPy header");
  const std::int64_t frame_bytes = Frame{header.format, array.facts.channels}.bytes();
  const std::int64_t present = std::min(samples, (size - header.bytes) / frame_bytes);
  if (present < samples) {
    const std::string cut = fmt::format("{}: cut short of its {} samples", file.name(), samples);
    if (array.planar) fail("{}; save the array again", cut);
    array.facts.warnings.push_back(fmt::format("{}, so only {} are read", cut, present));
  }
  array.values = {header.bytes, header.bytes + present * frame_bytes};
  return array;
}

}  // namespace iqgrep
