#include "config/built_ins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "config/parameters.hpp"
#include "config/text.hpp"
#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

constexpr int kMaxMembers = 1024;

/// `0101 1`, `0b0101` or `0x2d_d4`.
Bits parse_bits(std::string_view text) {
  std::string digits = lowercase(text);
  std::erase_if(digits, [](char letter) { return letter == ' ' || letter == '_'; });
  const bool hexadecimal = digits.starts_with("0x");
  if (hexadecimal || digits.starts_with("0b")) digits.erase(0, 2);
  const std::string_view allowed = hexadecimal ? "0123456789abcdef" : "01";
  if (digits.empty() || digits.find_first_not_of(allowed) != std::string::npos)
    fail("expected binary digits, such as 010011, or hexadecimal ones after 0x, such as 0x2dd4");
  if (!hexadecimal) return bits_of(digits);
  std::string binary;
  for (const char digit : digits) binary += fmt::format("{:04b}", allowed.find(digit));
  return bits_of(binary);
}

double parse_whole(std::string_view text) {
  if (!lowercase(text).starts_with("0x")) return static_cast<double>(parse_count(text, 0));
  double value = 0;
  for (const bool bit : parse_bits(text)) value = 2 * value + (bit ? 1 : 0);
  return value;
}

std::set<int> members_between(int first, int last) {
  std::set<int> members;
  for (int member = first; member <= last && std::ssize(members) <= kMaxMembers; ++member)
    members.insert(member);
  return members;
}

/// `5`, `1-5` or `1-5,9,12`.
std::set<int> parse_members(std::string_view text, const WaveformParameter& parameter) {
  const auto parse = [&](std::string_view number) {
    return parse_int(number, static_cast<int>(parameter.least), static_cast<int>(parameter.most));
  };
  std::set<int> members;
  for (const std::string_view item : split(text, ',')) {
    const auto ends = split(item, '-');
    if (ends.size() > 2 || parse(ends.front()) > parse(ends.back()))
      fail("expected a number, a rising range such as 1-5, or a list of those");
    members.merge(members_between(parse(ends.front()), parse(ends.back())));
    if (std::ssize(members) > kMaxMembers) fail("the limit is {} values", kMaxMembers);
  }
  return members;
}

double parse_value(std::string_view text, WaveformParameter::Kind kind) {
  switch (kind) {
    case WaveformParameter::kWhole:
      return parse_whole(text);
    case WaveformParameter::kHertz:
      return parse_hertz(text);
    case WaveformParameter::kBaud:
      return parse_baud(text);
    case WaveformParameter::kSeconds:
      return parse_seconds(text);
    case WaveformParameter::kSwitch:
      return parse_switch(text) ? 1 : 0;
    default:
      return parse_number(text);
  }
}

/// A built-in's parameters, as they are read.
class Request {
 public:
  explicit Request(const Waveform& waveform) : waveform_(waveform) {
    for (const WaveformParameter& parameter : waveform.parameters) keys_.push_back(parameter.name);
    keys_.emplace_back("name");
  }

  void read(std::string_view parameters) {
    for (const TypedParameter& typed : parse_parameters(parameters, keys_)) {
      if (!texts_.emplace(typed.key, typed.value).second)
        fail("{} is given twice; keep one", keys_[typed.key]);
      parse_named(keys_[typed.key], typed.value, [&](std::string_view text) { set(typed.key, text); });
    }
  }

  std::vector<TemplateSettings> templates() {
    const auto family =
        std::ranges::find(waveform_.parameters, WaveformParameter::kMember, &WaveformParameter::kind);
    if (family == waveform_.parameters.end() || (members_.empty() && !family->optional)) return {settings()};
    if (members_.empty())
      members_ = members_between(static_cast<int>(family->least), static_cast<int>(family->most));

    std::vector<TemplateSettings> templates;
    templates.reserve(members_.size());
    for (const int member : members_) {
      arguments_.numbers[std::string(family->name)] = member;
      texts_[family - waveform_.parameters.begin()] = std::to_string(member);
      TemplateSettings& added = templates.emplace_back(settings());
      if (!name_.empty() && members_.size() > 1) added.name += fmt::format(":{}={}", family->name, member);
    }
    return templates;
  }

 private:
  void set(std::size_t key, std::string_view text) {
    if (key == waveform_.parameters.size()) {
      name_ = parse_name(text);
    } else if (const WaveformParameter& parameter = waveform_.parameters[key];
               parameter.kind == WaveformParameter::kMember) {
      members_ = parse_members(text, parameter);
    } else if (parameter.kind == WaveformParameter::kBits) {
      arguments_.bits = parse_bits(text);
    } else {
      arguments_.numbers[std::string(parameter.name)] = parse_value(text, parameter.kind);
    }
  }

  [[nodiscard]] TemplateSettings settings() const {
    std::string typed(waveform_.name);
    char separator = ':';
    for (const auto& [key, text] : texts_)
      typed += fmt::format("{}{}={}", std::exchange(separator, ','), keys_[key], text);
    return {.typed = typed,
            .name = name_.empty() ? typed : name_,
            .built_in = BuiltIn{&waveform_, checked_arguments(waveform_, arguments_)}};
  }

  const Waveform& waveform_;
  std::vector<std::string_view> keys_;        ///< The waveform's parameters, and then `name`.
  std::map<std::size_t, std::string> texts_;  ///< The values given, by key.
  WaveformArguments arguments_;
  std::set<int> members_;
  std::string name_;
};

}  // namespace

std::vector<TemplateSettings> parse_built_in(const Waveform& waveform,
                                             std::optional<std::string_view> parameters) {
  Request request(waveform);
  if (parameters) request.read(*parameters);
  return request.templates();
}

std::string_view nearest_built_in(std::string_view typed) {
  std::vector<std::string_view> names(built_in_waveforms().size());
  std::ranges::transform(built_in_waveforms(), names.begin(), &Waveform::name);
  // A part of a name, such as gps, is many edits from the whole.
  const auto whole = std::ranges::find_if(names, [part = lowercase(typed)](std::string_view name) {
    return name.find(part) != std::string_view::npos;
  });
  return whole != names.end() ? *whole : nearest_name(typed, names);
}

}  // namespace iqgrep
