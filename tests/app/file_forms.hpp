#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Builds files byte by byte, with no help from the readers under test.

namespace iqgrep {

inline std::string little_endian(std::uint64_t value, int width) {
  std::string bytes;
  for (int i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

inline std::string chunk(const std::string& id, const std::string& body) {
  return id + little_endian(body.size(), 4) + body + std::string(body.size() % 2, '\0');
}

/// The body of a `fmt ` chunk. Tag 1 is PCM and 3 is float.
inline std::string wav_format(int tag, int bits, int channels = 2, int rate = 48000) {
  const int frame = channels * bits / 8;
  return little_endian(tag, 2) + little_endian(channels, 2) + little_endian(rate, 4) +
         little_endian(rate * frame, 4) + little_endian(frame, 2) + little_endian(bits, 2);
}

inline std::string wav(const std::string& format, const std::string& chunks) {
  return chunk("RIFF", "WAVE" + chunk("fmt ", format) + chunks);
}

/// As KiwiSDR records: a time stamp before each of many `data` chunks.
inline std::string many_data_chunks(const std::string& payload, std::size_t bytes_each) {
  std::string chunks;
  for (std::size_t at = 0; at < payload.size(); at += bytes_each) {
    chunks += chunk("kiwi", "0123456789") + chunk("data", payload.substr(at, bytes_each));
  }
  return chunks;
}

/// `global` and `captures` are the insides of an object and of a list.
inline std::string sigmf(const std::string& global, const std::string& captures = "") {
  return R"({"annotations": [{"core:sample_start": 7}], "global": {"core:version": "1.2.5", )" + global +
         R"(}, "captures": [)" + captures + "]}";
}

/// `shape` is the inside of a tuple.
inline std::string npy(const std::string& type, const std::string& shape, const std::string& values,
                       bool fortran_order = false, char version = 1) {
  const std::string dictionary = "{'descr': '" + type +
                                 "', 'fortran_order': " + (fortran_order ? "True" : "False") +
                                 ", 'shape': (" + shape + "), }   \n";
  return std::string("\x93NUMPY") + version + '\0' + little_endian(dictionary.size(), version == 1 ? 2 : 4) +
         dictionary + values;
}

/// Values of `width` bytes, one from each channel in turn.
inline std::string woven(const std::vector<std::string>& channels, std::size_t width) {
  std::string bytes;
  for (std::size_t at = 0; at < channels.front().size(); at += width) {
    for (const std::string& channel : channels) bytes.append(channel, at, width);
  }
  return bytes;
}

}  // namespace iqgrep
