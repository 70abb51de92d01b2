#pragma once

#include <string>
#include <string_view>

#include "dsp/search.hpp"
#include "kernels/error.hpp"

namespace iqgrep {

/// Throws an Error about whatever has this name, unless a condition holds.
inline void require(bool holds, const std::string& name, std::string_view complaint) {
  if (!holds) throw Error(name + ": " + std::string(complaint));
}

inline std::string name_of(const Search& search) { return search.name.empty() ? "the search" : search.name; }

}  // namespace iqgrep
