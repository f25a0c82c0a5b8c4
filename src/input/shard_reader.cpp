#include "input/shard_reader.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "core/strings.hpp"

namespace blendspace::input {

namespace {

void walk_frame(const Frame& frame, Share share, Parser& parser, Sink& sink, const Walk& how) {
  const Index rows = frame.in_parts || share.index == 0 ? frame.rows() : 0;
  constexpr Index chunk_rows = 4096;
  for (Index first = 0; first < rows; first += chunk_rows) {
    const Index end = std::min(rows, first + chunk_rows);
    for (Index row = first; row < end; ++row) {
      try {
        parser.parse_row(frame, row, sink);
      } catch (const BadLine& bad) {
        how.refuse(place_of(frame.path(), frame.first_row + row + 1) + ": " + bad.what());
      }
    }
    how.passed({}, end - first);
    if (!how.go_on(static_cast<double>(frame.bytes_in(end)))) return;
  }
}

}  // namespace

OpenShard::OpenShard(const ShardFile& file, const recipe::Reading& reading, Numbering numbering,
                     bool may_share_turtle) {
  Head head(file.path);
  if (head.frame == nullptr) {
    head.separator =
        std::string_view("\0\t,;| ", 6).at(static_cast<std::size_t>(reading.separator));
  } else if (head.frame->total_rows == 0) {
    return;
  }
  const Opening opening{head,     reading, std::move(numbering), file.short_name, may_share_turtle,
                        file.name};
  const bool is_document =
      reading.format == "files" || (reading.format == "auto" && formats::files.recognises(opening));
  if (head.is_whole && !is_document && std::ranges::all_of(head.lines, [](const std::string& line) {
        return trimmed(line).empty() || line.starts_with("# ");
      }))
    return;
  format = &format_of(opening);
  parser = format->open(opening);
  // A share that starts inside a long preamble would take it for data, unless lines are counted.
  Index preamble_bytes = 0;
  for (Index i = 0; i < std::min(parser->preamble, std::ssize(head.lines)); ++i)
    preamble_bytes += std::ssize(head.lines[i]) + 2;
  parser->rules.numbered |= preamble_bytes >= least_share;
}

void walk(const ShardFile& file, Share share, Parser& parser, Sink& sink, const Walk& how) {
  if (const Frame* frame = frame_at(file.path)) return walk_frame(*frame, share, parser, sink, how);
  if (parser.by_lines) {
    Lines lines(file.path, share, parser.rules, how.from, how.channel);
    while (lines.next_chunk()) {
      Index count = 0;
      lines.for_each_in_chunk([&](std::string_view line) {
        ++count;
        if (lines.is_within(parser.preamble)) return;
        try {
          parser.parse(line, parser.rules.numbered ? lines.line_number() : 0, sink);
        } catch (const BadLine& bad) {
          how.refuse(fmt::format("{}:{}: {}", file.path, lines.line_number(), bad.what()));
        }
      });
      how.passed(lines.bookmark(), count);
      if (!how.go_on(lines.bytes_done())) return;
    }
  }
  parser.go_on = how.go_on;
  try {
    parser.finish(share, sink);
  } catch (const BadLine& bad) {
    how.refuse(fmt::format("{}: {}", file.path, bad.what()));
  }
}

void read_alone(const recipe::Reading& reading, Sink& sink) {
  const std::vector<ShardFile> files = list_shards(reading);
  for (const ShardFile& file : files) {
    const OpenShard shard(file, reading, {files.size() > 1 ? file.name + ":" : ""});
    if (!shard.parser) continue;
    for (const std::string& warning : shard.parser->warnings) log::warn(warning);
    walk(file, {}, *shard.parser, sink,
         {[](const std::string& message) { throw InputError(message); }});
  }
}

}  // namespace blendspace::input
