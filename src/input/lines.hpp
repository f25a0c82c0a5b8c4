#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "core/buffer.hpp"
#include "core/error.hpp"
#include "input/frame.hpp"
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
  /// Whether the first share decompresses the file and sends the others their chunks, should they
  /// have to take turns.
  bool is_scattered = false;
};

struct LineRules {
  /// The separator of a CSV file, whose quoted fields may hold line breaks; otherwise 0.
  char quoted_after = 0;
  /// Whether `line_number` is asked for on every line, and so must be cheap.
  bool numbered = false;
};

/// How far a share has been read, so that another run can go on from there.
struct Bookmark {
  Index chunks = 0;
  Index next_line = 1;
  RangeMark part;
};

/// Some whole lines of a file.
struct Chunk {
  std::string_view text;
  Index first_line = 0;
  /// How far into the file itself the reading has come.
  Index position = 0;
};

/// Carries chunks from a file's first share, which alone unpacks it, to the others.
class ChunkChannel {
 public:
  virtual ~ChunkChannel() = default;
  /// Both wait if they must. An empty chunk ends a share. If the reading has failed elsewhere, the
  /// first returns false and the second an empty chunk. What is taken lasts until the next is.
  virtual bool give(int share, Chunk chunk) = 0;
  virtual Chunk take() = 0;
  /// How many chunks a share had read before this run, and so does not want.
  virtual Index chunks_done(int share) const = 0;
};

/// The lines of one share of a file, without their endings (LF, CRLF or CR) and byte-order marks.
///
/// Where it can, a share is a range of the file's bytes: if the file is plain or is compressed in
/// many units, and its lines can be told without reading from the start. Otherwise the shares take
/// chunks in turn. These come from a `channel` if there is one, and else each share reads the whole
/// file.
class Lines {
 public:
  explicit Lines(std::string path, Share share = {}, LineRules rules = {}, Bookmark from = {},
                 ChunkChannel* channel = nullptr);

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

  /// Between chunks.
  Bookmark bookmark() const;

  /// Of the line being visited, from 1. Reads the start of a file that was shared out by bytes.
  Index line_number() const;
  /// Whether the line being visited is among the file's first `count`.
  bool is_within(Index count) const { return first_byte_ == 0 && line_ <= count; }
  /// The bytes of the file itself that this share has dealt with.
  double bytes_done() const;

 private:
  const char* record_end(const char* begin, const char* end) const;
  void open_range(Share share, Bookmark from);
  bool cut_chunk();
  bool next_in_turn();
  int whose_turn(Index chunk) const;

  std::string path_;
  Share turns_;
  LineRules rules_;
  std::unique_ptr<Stream> stream_;
  /// The stream, if that is a range of a compressed file.
  const CompressedRange* range_ = nullptr;
  ChunkChannel* channel_ = nullptr;
  Buffer<char> buffer_;
  std::string_view chunk_;
  Index first_byte_ = 0;
  /// Lines that start this far past `first_byte_` belong to the next share.
  Index bytes_left_ = -1;
  /// The chunks that were cut, those of them that were this share's, and those to pass over.
  Index chunks_ = 0;
  Index own_chunks_ = 0;
  Index chunks_done_before_ = 0;
  Index position_ = 0;
  Index line_ = 0;
  Index next_line_ = 1;
  mutable Index lines_before_ = -1;
  bool ended_ = false;
  bool carriage_returns_ = false;
};

/// Calls `visit(line, number)` for every line of a file, and reports a BadLine as an InputError.
/// The lines of a frame are its rows' values between tabs, which suits a list of words.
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
  /// Those of a frame are blank: one for its headings, if any, and one for each of its first rows.
  std::vector<std::string> lines;
  /// Null for a file.
  const Frame* frame = frame_at(path);

  /// Whether the file has no more lines than these.
  bool is_whole = false;
  /// Where the user has named it; otherwise 0.
  char separator = 0;

  /// `list` has them between spaces.
  bool has_extension(std::string_view list) const;
  /// The first line that is neither blank nor a comment, trimmed; empty if there is none.
  std::string_view first_content() const;
};

}  // namespace blendspace::input
