#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace blendspace::input {

/// Unpacks one member of a compressed file: a gzip member, a bzip2 or xz stream, or a zstd frame.
class Decoder {
 public:
  enum class Outcome { going_on, ended, damaged };

  virtual ~Decoder() = default;
  /// Moves the starts of `from` and `to` past what it took and made.
  virtual Outcome decode(std::span<char>& from, std::span<char>& to) = 0;
  /// Makes ready for the next member.
  virtual void restart() = 0;
};

struct Compression {
  std::string_view name;
  /// What such a file starts with, and what its name may end in.
  std::vector<std::string_view> signatures;
  std::vector<std::string_view> extensions;
  std::unique_ptr<Decoder> (*make_decoder)();
  /// What any of its members starts with.
  std::vector<std::string_view> member_signatures;
  /// Whether its specification lets zeros stand between members, and not just after the last.
  bool pads_between_members = false;
};

const std::vector<Compression>& compressions();

[[noreturn]] void fail_damaged(const std::string& path, std::string_view cause);

}  // namespace blendspace::input
