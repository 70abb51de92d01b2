#pragma once

#include <string_view>

namespace iqgrep {

/// The files of page/ as one document, which lacks only its data.
std::string_view report_page();

}  // namespace iqgrep
