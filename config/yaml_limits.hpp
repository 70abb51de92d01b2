#pragma once

#include <cstddef>
#include <string>

namespace iqgrep {

constexpr std::size_t kMaxYamlBytes = 1 << 20;
/// For YAML and SigMF metadata alike.
constexpr int kMaxNesting = 64;

/// Throws YAML::ParserException unless `text` is at most one document, within the limits once its aliases are
/// expanded. Builds nothing, so the refusal is quick and small.
void check_yaml_limits(const std::string& text);

}  // namespace iqgrep
