#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "app/output/hit.hpp"
#include "app/sigmf/json_members.hpp"

namespace iqgrep {

/// The core:generator of a hit's annotation, and of a planted signal's.
constexpr std::string_view kHitGenerator = "iqgrep";
constexpr std::string_view kTruthGenerator = "iqgrep synth";

/// One SigMF annotation, small enough to hold a million of.
struct Annotation {
  explicit Annotation(const JsonMembers& members);

  Stretch samples;
  bool has_edges;
  bool is_truth;
  std::string finder;  ///< As finder_of() gives, if this is one of iqgrep's hits; otherwise empty.
  std::string json;
};

/// Tells the hits of one template in one search from all others.
std::string finder_of(std::string_view search, std::string_view waveform);

/// What a viewer needs to draw a labelled box. `edges` are in cycles per sample, and need the rate.
JsonMembers annotation_box(std::string_view generator, std::string_view waveform, Stretch samples,
                           Interval<double> edges, Tuning tuning);

/// `tuning` is what the metadata will say, by which viewers place the box.
Annotation annotation_of(const Hit& hit, Tuning tuning);

}  // namespace iqgrep
