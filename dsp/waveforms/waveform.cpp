#include "dsp/waveforms/waveform.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/error.hpp"

namespace iqgrep {
namespace {

void check_range(const WaveformParameter& parameter, double value) {
  if (value >= parameter.least && value <= parameter.most) return;
  throw Error(fmt::format("{} is {:.10g}; expected from {:.10g} to the limit of {:.10g}", parameter.name,
                          value, parameter.least, parameter.most));
}

}  // namespace

std::optional<double> WaveformArguments::find(const std::string& name) const {
  const auto found = numbers.find(name);
  return found == numbers.end() ? std::nullopt : std::optional(found->second);
}

double WaveformArguments::number(const std::string& name) const {
  const std::optional<double> value = find(name);
  if (!value) throw Error(name + " is missing");
  return *value;
}

const Waveform* find_waveform(std::string_view name) {
  const std::vector<Waveform>& waveforms = built_in_waveforms();
  const auto found = std::ranges::find(waveforms, name, &Waveform::name);
  return found == waveforms.end() ? nullptr : &*found;
}

WaveformArguments checked_arguments(const Waveform& waveform, WaveformArguments arguments) {
  for (const auto& [name, value] : arguments.numbers) {
    const auto parameter = std::ranges::find(waveform.parameters, name, &WaveformParameter::name);
    if (parameter == waveform.parameters.end())
      throw Error(fmt::format("{} has no parameter {}", waveform.name, name));
    check_range(*parameter, value);
  }
  for (const WaveformParameter& parameter : waveform.parameters) {
    const std::string name(parameter.name);
    if (parameter.fallback) arguments.numbers.try_emplace(name, *parameter.fallback);
    const bool given = parameter.kind == WaveformParameter::kBits ? !arguments.bits.empty()
                                                                  : arguments.numbers.contains(name);
    if (!given && !parameter.optional)
      throw Error(fmt::format("{0} needs {1}, as in {0}:{2}", waveform.name, name, waveform.example));
  }
  return arguments;
}

Template make_waveform(std::string_view name, const WaveformArguments& arguments,
                       std::optional<double> rate_hz) {
  const Waveform* waveform = find_waveform(name);
  if (!waveform) throw Error(fmt::format("there is no built-in waveform {}", name));
  return {std::string(name), waveform->make(checked_arguments(*waveform, arguments), Sampler(rate_hz))};
}

}  // namespace iqgrep
