#include "config/yaml_limits.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>
#include <vector>

namespace iqgrep {
namespace {

using YAML::anchor_t;
using YAML::Mark;

/// Counts a byte for each node, and its text, as often as aliases repeat it.
class Gauge : public YAML::EventHandler {
 public:
  void OnDocumentStart(const Mark& mark) override {
    if (bytes_ > 0) throw YAML::ParserException(mark, "a second document begins here; expected only one");
  }
  void OnDocumentEnd() override {}
  void OnNull(const Mark& mark, anchor_t anchor) override { add(mark, anchor, 1); }
  void OnAlias(const Mark& mark, anchor_t anchor) override { add(mark, YAML::NullAnchor, sizes_[anchor]); }
  void OnScalar(const Mark& mark, const std::string&, anchor_t anchor, const std::string& text) override {
    add(mark, anchor, 1 + text.size());
  }
  void OnSequenceStart(const Mark& mark, const std::string&, anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(mark, anchor);
  }
  void OnMapStart(const Mark& mark, const std::string&, anchor_t anchor, YAML::EmitterStyle::value) override {
    open(mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    anchor_t anchor;
    std::size_t bytes_before;
  };

  void add(const Mark& mark, anchor_t anchor, std::size_t bytes) {
    sizes_[anchor] = bytes;
    bytes_ += bytes;
    if (bytes_ > kMaxYamlBytes) {
      throw YAML::ParserException(mark, "with its aliases expanded, this passes the limit of 1 MiB");
    }
  }

  void open(const Mark& mark, anchor_t anchor) {
    if (open_.size() == kMaxNesting) {
      throw YAML::ParserException(mark,
                                  fmt::format("this is nested past the limit of {} levels", kMaxNesting));
    }
    open_.push_back({anchor, bytes_});
    add(mark, anchor, 1);
  }

  void close() {
    sizes_[open_.back().anchor] = bytes_ - open_.back().bytes_before;
    open_.pop_back();
  }

  std::size_t bytes_ = 0;
  std::vector<Collection> open_;
  std::map<anchor_t, std::size_t> sizes_;
};

}  // namespace

void check_yaml_limits(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  Gauge gauge;
  while (parser.HandleNextDocument(gauge)) {
  }
}

}  // namespace iqgrep
