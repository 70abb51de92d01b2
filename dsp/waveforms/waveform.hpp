#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dsp/search.hpp"
#include "dsp/waveforms/sampler.hpp"

// Standards are written in seconds and hertz, so this part of the library is too.

namespace iqgrep {

struct WaveformParameter {
  enum Kind {
    kMember,  ///< A whole number that picks one of a family. A waveform has at most one.
    kWhole,
    kNumber,
    kHertz,
    kBaud,
    kSeconds,
    kSwitch,  ///< 0 or 1.
    kBits,    ///< Its value is WaveformArguments::bits.
  };

  std::string_view name;
  Kind kind = kNumber;
  std::string_view help;
  double least = 1e-9;
  double most = 1e12;
  std::optional<double> fallback;
  bool optional = false;  ///< It may be absent, with no fallback. For a member, users then get them all.
};

struct WaveformArguments {
  std::map<std::string, double> numbers;
  Bits bits;

  [[nodiscard]] std::optional<double> find(const std::string& name) const;
  [[nodiscard]] double number(const std::string& name) const;
  [[nodiscard]] int whole(const std::string& name) const { return static_cast<int>(number(name)); }
};

/// Where in frequency a signal is to be expected, before the receiver's clock error.
struct UsualCarrier {
  double hertz = 0;                 ///< 0 if it has none.
  bool fixed = false;               ///< Otherwise it is only typical.
  double spread_hz = 0;             ///< Each way, from Doppler and the transmitter's tolerance.
  std::optional<double> clock_ppm;  ///< To allow where the recording has no centre, if not the usual.

  bool operator==(const UsualCarrier&) const = default;
};

/// How to search for a waveform, where the user does not say.
struct SearchDefaults {
  UsualCarrier carrier;
  std::optional<double> period_s;
  std::optional<int> repeats;
  std::optional<double> threshold;  ///< Only where the automatic one cannot tell it from look-alikes.

  bool operator==(const SearchDefaults&) const = default;
};

/// A waveform that is made from its definition, at any sample rate.
struct Waveform {
  std::string_view name;
  std::string_view summary;
  std::string_view example;  ///< Of its parameters, as users type them.
  std::vector<WaveformParameter> parameters;
  Signal (*make)(const WaveformArguments&, const Sampler&) = nullptr;
  SearchDefaults (*defaults)(const WaveformArguments&) = [](const WaveformArguments&) {
    return SearchDefaults{};
  };
};

const std::vector<Waveform>& built_in_waveforms();
/// Null if there is none of this name.
const Waveform* find_waveform(std::string_view name);

/// `arguments` with the fallbacks added. Throws an Error if one is unknown, missing or out of range.
WaveformArguments checked_arguments(const Waveform& waveform, WaveformArguments arguments);

/// Such as make_waveform("gps-l1ca", {{{"prn", 5}}}, 4e6). Few waveforms can do without the rate.
Template make_waveform(std::string_view name, const WaveformArguments& arguments,
                       std::optional<double> rate_hz);

}  // namespace iqgrep
