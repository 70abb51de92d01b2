#pragma once

#include <map>
#include <string>
#include <string_view>

namespace iqgrep {

/// Users' names in the form that one kind of text needs. Each is escaped once, however many hits have it.
class EscapedNames {
 public:
  explicit EscapedNames(std::string (*escape)(std::string_view)) : escape_(escape) {}

  const std::string& of(std::string_view name) {
    const auto found = escaped_.find(name);
    return (found != escaped_.end() ? found : escaped_.emplace(name, escape_(name)).first)->second;
  }

 private:
  std::string (*escape_)(std::string_view);
  std::map<std::string, std::string, std::less<>> escaped_;
};

}  // namespace iqgrep
