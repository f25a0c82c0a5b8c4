#include "input/lines.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "input/decoders.hpp"
#include "input/files.hpp"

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

Lines::Lines(std::string path, Share share, LineRules rules)
    : path_(std::move(path)),
      turns_(share),
      rules_(rules),
      stream_(open_stream(path_)),
      carriage_returns_(ends_lines_by_return(path_)) {
  if (share.count == 1 || stream_->is_compressed() || rules.quoted_after != 0 || rules.numbered ||
      carriage_returns_)
    return;
  turns_ = {};
  const auto size = size_of(path_);
  const Index end = size * (share.index + 1) / share.count;
  first_byte_ = size * share.index / share.count;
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

bool Lines::next_chunk() {
  while (cut_chunk()) {
    if (chunks_++ % turns_.count == turns_.index) return true;
    next_line_ += std::ranges::count(chunk_, '\n');
  }
  return false;
}

Index Lines::line_number() const {
  if (lines_before_ < 0) {
    lines_before_ = 0;
    const std::unique_ptr<Stream> start = open_raw(path_);
    std::string piece;
    for (Index left = first_byte_; left > 0; left -= std::ssize(piece)) {
      piece.assign(std::min<Index>(left, chunk_bytes), '\0');
      start->read(piece.data(), piece.size());
      lines_before_ += std::ranges::count(piece, '\n');
    }
  }
  return lines_before_ + line_;
}

double Lines::bytes_done() const {
  return static_cast<double>(stream_->position() - first_byte_) / turns_.count;
}

void for_each_line(const std::string& path,
                   const std::function<void(std::string_view, Index)>& visit, LineRules rules) {
  Lines lines(path, {}, rules);
  try {
    while (lines.next_chunk())
      lines.for_each_in_chunk([&](std::string_view line) { visit(line, lines.line_number()); });
  } catch (const BadLine& bad) {
    fail("{}:{}: {}", path, lines.line_number(), bad.what());
  }
}

Head::Head(std::string file) : path(std::move(file)) {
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

std::string_view Head::first_content() const {
  for (const std::string& line : lines) {
    if (const std::string_view text = trimmed(line); !text.empty() && text.front() != '#')
      return text;
  }
  return {};
}

}  // namespace blendspace::input
