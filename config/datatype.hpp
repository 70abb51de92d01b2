#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernels/sample_format.hpp"

namespace iqgrep {

/// A SigMF datatype such as `ci16_le`, or an alias such as `cs16` or `fc32`, in any letter case.
/// With no byte order it is little-endian.
SampleFormat parse_datatype(std::string_view text);

/// The SigMF spelling.
std::string datatype_name(SampleFormat format);

/// What recorders mean by an extension such as `.cu8`, in any letter case; nothing for `.bin` and the like.
std::optional<SampleFormat> datatype_of_extension(std::string_view extension);

}  // namespace iqgrep
