#pragma once

#include <cstring>
#include <functional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "core/buffer.hpp"
#include "core/error.hpp"
#include "input/stream.hpp"

namespace blendspace::input {

inline constexpr std::size_t longest_line = std::size_t{64} << 20;

/// What is wrong with one line, and the remedy. Whoever walks the lines adds the file and line.
class BadLine : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One of `count` shares of a file's lines.
struct Share {
  int index = 0;
  int count = 1;
};

struct LineRules {
  /// The separator of a CSV file, whose quoted fields may hold line breaks; otherwise 0.
  char quoted_after = 0;
  /// Whether `line_number` is asked for on every line, and so must be cheap.
  bool numbered = false;
};

/// The lines of a file, without their endings (LF, CRLF or CR) and byte-order marks. A plain file
/// is shared out by bytes. Otherwise each share reads all of it, and takes chunks in turn.
class Lines {
 public:
  explicit Lines(std::string path, Share share = {}, LineRules rules = {});

  /// Moves to this share's next chunk of about a megabyte; false at the end.
  bool next_chunk();

  template <class Visit>
  void for_each_in_chunk(Visit&& visit) {
    for (const char *next = chunk_.data(), *end = next + chunk_.size(); next < end;) {
      const char* stop = rules_.quoted_after != 0
                             ? record_end(next, end)
                             : static_cast<const char*>(std::memchr(next, '\n', end - next));
      std::string_view line(next, stop != nullptr ? stop : end);
      next += line.size() + 1;
      line_ = next_line_++;
      if (rules_.quoted_after != 0) next_line_ += std::count(line.begin(), line.end(), '\n');
      while (line.ends_with('\r')) line.remove_suffix(1);
      if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
      visit(line);
    }
  }

  /// Of the line being visited, from 1. Reads the start of a file that was shared out by bytes.
  Index line_number() const;
  /// Whether the line being visited is among the file's first `count`.
  bool is_within(Index count) const { return first_byte_ == 0 && line_ <= count; }
  /// The bytes of the file itself that this share has dealt with.
  double bytes_done() const;

 private:
  const char* record_end(const char* begin, const char* end) const;
  bool cut_chunk();

  std::string path_;
  Share turns_;
  LineRules rules_;
  std::unique_ptr<Stream> stream_;
  Buffer<char> buffer_;
  std::string_view chunk_;
  Index first_byte_ = 0;
  /// Lines that start this far past `first_byte_` belong to the next share.
  Index bytes_left_ = -1;
  Index chunks_ = 0;
  Index line_ = 0;
  Index next_line_ = 1;
  mutable Index lines_before_ = -1;
  bool ended_ = false;
  bool carriage_returns_ = false;
};

/// Calls `visit(line, number)` for every line of a file, and reports a BadLine as an InputError.
void for_each_line(const std::string& path,
                   const std::function<void(std::string_view, Index)>& visit, LineRules rules = {});

/// The first few hundred lines that are not comments, with the comments among them, from which a
/// format and its settings are guessed.
struct Head {
  /// Whether a line is blank, or starts as the comments of some format do.
  static bool is_remark(std::string_view line);
  explicit Head(std::string file);

  std::string path;
  /// In lower case, without that of the compression: ".tsv" for "A.TSV.gz".
  std::string extension;
  std::vector<std::string> lines;

  /// Whether the file has no more lines than these.
  bool is_whole = false;
  /// Where the user has named it; otherwise 0.
  char separator = 0;

  /// The first line that is neither blank nor a comment, trimmed; empty if there is none.
  std::string_view first_content() const;
};

}  // namespace blendspace::input
