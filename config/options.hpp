#pragma once

#include <span>
#include <string_view>

#include "config/settings.hpp"

namespace iqgrep {

/// One value of an option.
struct Given {
  std::string_view text;
  Path folder;  ///< Relative paths start here.
};

/// The one definition of an option, for the command line, --help and YAML.
template <class Target>
struct Option {
  std::string_view name;   ///< Without its dashes.
  std::string_view value;  ///< How --help shows the value; empty for a switch, which is given "true".
  std::string_view help;
  void (*set)(Target&, const Given&) = nullptr;  ///< Throws an Error that says what would work.
  void (*clear)(Target&) = nullptr;              ///< Only for a list, to which `set` appends.
  std::string_view list_key;                     ///< A list's YAML key.
  std::string_view letter;                       ///< The short option.
  std::string_view rival;                        ///< An option that cannot be given beside this one.
  bool positional = false;
};

template <class Target>
using Options = std::span<const Option<Target>>;

Options<InputSettings> input_options();
Options<SearchSettings> search_options();
Options<OutputSettings> output_options();
Options<Engine> engine_options();

}  // namespace iqgrep
