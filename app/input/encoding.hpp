#pragma once

#include <string>

namespace iqgrep {

/// Text that begins in ASCII, saved as UTF-8 or either UTF-16, as UTF-8 with no byte-order mark.
/// It ends where UTF-16 is broken.
std::string as_utf8(std::string bytes);

}  // namespace iqgrep
