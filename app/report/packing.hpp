#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

// How values travel to the page. page/data.js reads them back.

namespace iqgrep {

/// JSON for a column of numbers, each rounded to `step` and written in as few base-64 digits as their range
/// needs. One that is not finite is absent.
std::string packed_column(std::span<const double> values, double step);

/// Adds a comma and a line's end, unless it is the first.
void append_item(std::string& items, std::string_view item);

/// JSON for a number, which is null if absent or not finite.
std::string page_number(std::optional<double> value);

/// JSON for a name, which cannot end the element that holds it. A long one loses its middle.
std::string page_name(std::string_view name);

}  // namespace iqgrep
