#include "app/output/output.hpp"

#include <fmt/core.h>

#include "app/file.hpp"

namespace iqgrep {

void refuse_replacing(const Path& output, const Path& input) {
  std::error_code absent;
  if (!equivalent(output, input == kStandardInput ? "/dev/stdin" : input, absent)) return;
  throw OutputError(fmt::format("{}: this output would replace the input {}; give it another name",
                                output.string(), input.string()));
}

}  // namespace iqgrep
