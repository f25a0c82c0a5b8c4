#include "input/lines.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>

#include "core/strings.hpp"

namespace blendspace::input {
namespace {

constexpr std::size_t chunk_bytes = 1 << 20;
/// A small first chunk keeps a look at the head cheap.
constexpr std::size_t first_chunk_bytes = 64 << 10;

bool ends_lines_by_return(const std::string& path) {
  std::string start(first_chunk_bytes, '\0');
  start.resize(open_stream(path)->read(start.data(), start.size()));
  require_text(path, start);
  return start.find('\n') == std::string::npos && start.find('\r') != std::string::npos;
}

}  // namespace

Lines::Lines(std::string path, Share share, LineRules rules, Bookmark from, ChunkChannel* channel)
    : path_(std::move(path)),
      turns_(share),
      rules_(rules),
      stream_(open_stream(path_)),
      chunks_done_before_(from.chunks),
      carriage_returns_(ends_lines_by_return(path_)) {
  const bool must_start_at_the_top = rules.quoted_after != 0 || rules.numbered || carriage_returns_;
  if (share.count > 1 && !must_start_at_the_top &&
      (!stream_->is_compressed() || has_many_units(path_))) {
    open_range(share, from);
  } else if (share.is_scattered) {
    channel_ = channel;
  }
}

void Lines::open_range(Share share, Bookmark from) {
  turns_ = {};
  const auto size = size_of(path_);
  const Index end = size * (share.index + 1) / share.count;
  first_byte_ = size * share.index / share.count;
  if (stream_->is_compressed()) {
    auto part = std::make_unique<CompressedRange>(path_, first_byte_, end, from.part);
    range_ = part.get();
    stream_ = std::move(part);
    own_chunks_ = from.chunks;
    next_line_ = from.next_line;
    return;
  }
  if (first_byte_ > 0) {
    // A line belongs to the share in which it starts.
    stream_ = open_raw(path_, --first_byte_);
    std::string piece(4096, '\0');
    for (std::size_t found = std::string::npos; found == std::string::npos && first_byte_ < end;) {
      found = std::string_view(piece.data(), stream_->read(piece.data(), piece.size())).find('\n');
      first_byte_ += static_cast<Index>(found == std::string::npos ? piece.size() : found + 1);
    }
    stream_ = open_raw(path_, first_byte_);
  }
  bytes_left_ = std::max<Index>(0, end - first_byte_);
}

const char* Lines::record_end(const char* begin, const char* end) const {
  const auto find = [&](const char* from, const char* to, char c) {
    return static_cast<const char*>(std::memchr(from, c, to - from));
  };
  if (*begin == '#') return find(begin, end, '\n');
  for (const char* next = begin;;) {
    const char* stop = find(next, end, '\n');
    const char* quote = find(next, stop != nullptr ? stop : end, '"');
    if (quote == nullptr) return stop;
    const std::string_view before = trimmed({begin, quote});
    next = quote + 1;
    if (!before.empty() && before.back() != rules_.quoted_after && before != "\xEF\xBB\xBF")
      continue;
    for (bool doubled = true; doubled; next += doubled ? 1 : 0) {
      if ((next = find(next, end, '"')) == nullptr) return nullptr;
      doubled = ++next < end && *next == '"';
    }
  }
}

/// Reads on until the buffer holds whole lines, and makes those the chunk.
bool Lines::cut_chunk() {
  buffer_.erase(buffer_.begin(), buffer_.begin() + std::ssize(chunk_));
  chunk_ = {};
  while (chunk_.empty() && bytes_left_ != 0 && !(ended_ && buffer_.empty())) {
    if (buffer_.size() > longest_line) {
      line_ = next_line_;
      fail(
          "{}:{}: the line is longer than the limit of {} MiB{}; check that the file is text in "
          "the right --format",
          path_, line_number(), longest_line >> 20,
          rules_.quoted_after != 0 ? ", or opens a quote that is never closed" : "");
    }
    const std::size_t held = buffer_.size();
    const std::size_t wanted = std::max(chunks_ == 0 ? first_chunk_bytes : chunk_bytes,
                                        std::min(held, longest_line + 1 - held));
    buffer_.resize(held + wanted);
    buffer_.resize(held + stream_->read(buffer_.data() + held, wanted));
    ended_ = buffer_.size() < held + wanted;
    // A crash or a broken copy leaves runs of zeros, which would pass for part of a label.
    constexpr std::array<char, 16> hole{};
    if (memmem(buffer_.data(), buffer_.size(), hole.data(), hole.size()) != nullptr)
      fail(
          "{} has a run of zero bytes, so it is damaged or is not text; copy it again, or check "
          "the path",
          path_);
    if (carriage_returns_) std::replace(buffer_.begin(), buffer_.end(), '\r', '\n');
    const std::string_view all(buffer_.data(), buffer_.size());
    std::size_t length = ended_ ? all.size() : all.rfind('\n') + 1;
    if (!ended_ && rules_.quoted_after != 0 && all.find('"') != std::string_view::npos) {
      const char* end = all.data() + all.size();
      const char* next = all.data();
      for (const char* stop = nullptr; next < end && (stop = record_end(next, end)) != nullptr;)
        next = stop + 1;
      length = next - all.data();
    }
    if (bytes_left_ > 0) {
      if (const std::size_t last = all.find('\n', bytes_left_ - 1); last != std::string_view::npos)
        length = last + 1;
      bytes_left_ = std::max<Index>(0, bytes_left_ - static_cast<Index>(length));
    }
    chunk_ = all.substr(0, length);
  }
  return !chunk_.empty();
}

int Lines::whose_turn(Index chunk) const {
  // Unpacking for so many is work enough.
  constexpr int many_shares = 4;
  const int idle = turns_.is_scattered && turns_.count >= many_shares ? 1 : 0;
  return idle + static_cast<int>(chunk % (turns_.count - idle));
}

bool Lines::next_in_turn() {
  const int takers = turns_.count - whose_turn(0);
  while (cut_chunk()) {
    position_ = stream_->position();
    const Index round = chunks_ / takers;
    const int share = whose_turn(chunks_++);
    if (share == turns_.index && own_chunks_++ >= chunks_done_before_) return true;
    if (channel_ != nullptr && share != turns_.index && round >= channel_->chunks_done(share) &&
        !channel_->give(share, {chunk_, next_line_, position_}))
      return false;
    next_line_ += std::ranges::count(chunk_, '\n');
  }
  for (int share = 1; channel_ != nullptr && share < turns_.count; ++share)
    channel_->give(share, {});
  return false;
}

bool Lines::next_chunk() {
  if (channel_ == nullptr || turns_.index == 0) return next_in_turn();
  const Chunk chunk = channel_->take();
  own_chunks_ = std::max(own_chunks_, chunks_done_before_) + 1;
  chunk_ = chunk.text;
  next_line_ = chunk.first_line;
  position_ = chunk.position;
  return !chunk_.empty();
}

Bookmark Lines::bookmark() const {
  return {std::max(own_chunks_, chunks_done_before_), next_line_,
          range_ != nullptr ? range_->mark(std::ssize(buffer_) - std::ssize(chunk_)) : RangeMark()};
}

Index Lines::line_number() const {
  if (lines_before_ < 0) {
    lines_before_ = 0;
    const bool is_compressed = range_ != nullptr && first_byte_ > 0;
    const std::unique_ptr<Stream> start =
        is_compressed ? std::make_unique<CompressedRange>(path_, 0, first_byte_) : open_raw(path_);
    std::string piece(chunk_bytes, '\0');
    for (Index left = is_compressed ? std::numeric_limits<Index>::max() : first_byte_;
         left > 0 && !piece.empty(); left -= std::ssize(piece)) {
      piece.resize(start->read(piece.data(), std::min(left, std::ssize(piece))));
      lines_before_ += std::ranges::count(piece, '\n');
    }
  }
  return lines_before_ + line_;
}

double Lines::bytes_done() const {
  return static_cast<double>(position_ - first_byte_) / turns_.count;
}

void for_each_line(const std::string& path,
                   const std::function<void(std::string_view, Index)>& visit, LineRules rules) {
  if (const Frame* frame = frame_at(path)) {
    const TextRows rows = frame->texts(frame->rows());
    return frame->for_each_row([&](Index row) { visit(join(rows[row], "\t"), row + 1); });
  }
  Lines lines(path, {}, rules);
  try {
    while (lines.next_chunk())
      lines.for_each_in_chunk([&](std::string_view line) { visit(line, lines.line_number()); });
  } catch (const BadLine& bad) {
    fail("{}:{}: {}", path, lines.line_number(), bad.what());
  }
}

Head::Head(std::string file) : path(std::move(file)) {
  if (frame != nullptr) {
    lines.resize(frame->head.size() + (frame->headings.empty() ? 0 : 1));
    separator = '\t';
    return;
  }
  std::filesystem::path name = lower_ascii(std::filesystem::path(path).filename().string());
  for (const Compression& compression : compressions()) {
    if (std::ranges::count(compression.extensions, name.extension().string()) > 0)
      name = name.stem();
  }
  extension = name.extension();
  constexpr std::size_t most_lines = 500;
  constexpr std::size_t most_bytes = 4 << 20;
  Lines reader(path);
  std::size_t bytes = 0;
  std::size_t filled = 0;
  const auto wants_more = [&] { return filled < most_lines && bytes < most_bytes; };
  while (wants_more() && reader.next_chunk()) {
    reader.for_each_in_chunk([&](std::string_view line) {
      if (!wants_more()) return;
      bytes += line.size() + 1;
      filled += is_remark(line) ? 0 : 1;
      lines.emplace_back(line);
    });
  }
  is_whole = wants_more();
}

bool Head::is_remark(std::string_view line) {
  line = trimmed(line);
  return line.empty() || line.front() == '#' || line.front() == '%';
}

bool Head::has_extension(std::string_view list) const {
  return std::ranges::count(words_of(list), extension) > 0;
}

std::string_view Head::first_content() const {
  for (const std::string& line : lines) {
    if (const std::string_view text = trimmed(line); !text.empty() && text.front() != '#')
      return text;
  }
  return {};
}

}  // namespace blendspace::input
