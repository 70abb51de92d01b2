#include "tests/sigmf/sigmf_program.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace iqgrep {
namespace {

Fields fields_of(const nlohmann::json& object) {
  Fields fields;
  for (const auto& item : object.items()) {
    const nlohmann::json& value = item.value();
    if (value.is_number()) {
      fields.number[item.key()] = value.get<double>();
    } else {
      fields.text[item.key()] = value.is_string() ? value.get<std::string>() : value.dump();
    }
  }
  return fields;
}

}  // namespace

std::vector<double> Meta::numbers(const std::string& key) const {
  std::vector<double> all(annotations.size());
  std::ranges::transform(annotations, all.begin(), [&](const Fields& one) { return one.number.at(key); });
  return all;
}

std::vector<std::string> Meta::labels() const {
  std::vector<std::string> all(annotations.size());
  std::ranges::transform(annotations, all.begin(),
                         [](const Fields& one) { return one.text.at("core:label"); });
  return all;
}

Meta SigmfProgram::meta(const std::string& name) const {
  const auto root = nlohmann::json::parse(scratch_.read(name));
  Meta parsed{fields_of(root.at("global"))};
  std::ranges::transform(root.at("captures"), std::back_inserter(parsed.captures), fields_of);
  std::ranges::transform(root.at("annotations"), std::back_inserter(parsed.annotations), fields_of);
  EXPECT_TRUE(std::ranges::is_sorted(parsed.numbers("core:sample_start"))) << name;
  const auto& declared = root.at("global").at("core:extensions");
  EXPECT_EQ(std::ranges::count_if(declared, [](const auto& one) { return one.at("name") == "iqgrep"; }), 1);
  return parsed;
}

Outcome SigmfProgram::succeed(const std::string& line) const {
  Outcome outcome = shell(line);
  EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.err;
  return outcome;
}

std::vector<std::string> SigmfProgram::listing(const std::string& folder) const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(scratch_ / folder))
    names.insert(entry.path().filename());
  return {names.begin(), names.end()};
}

void SigmfProgram::save_sigmf(const std::string& metadata) {
  scratch_.write("rec.sigmf-data", encode(air_));
  scratch_.write("rec.sigmf-meta", metadata);
}

}  // namespace iqgrep
