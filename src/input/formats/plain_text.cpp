#include <algorithm>
#include <filesystem>
#include <set>

#include "core/strings.hpp"
#include "input/format.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

enum class Resemblance { none, some, strong };

/// How much a text file looks like triples between spaces: three words on every line, of which the
/// middle ones repeat and never stand at an end.
Resemblance resemblance_to_triples(const Head& head) {
  std::set<std::string_view> relations;
  std::set<std::string_view> ends;
  std::size_t count = 0;
  bool all_numbers = true;
  for (const std::string& line : head.lines) {
    if (Head::is_remark(line)) continue;
    const std::vector<std::string_view> words = words_of(line);
    if (words.size() != 3 && !(words.size() == 4 && parse_number(words[3])))
      return Resemblance::none;
    ++count;
    relations.insert(words[1]);
    ends.insert({words[0], words[2]});
    all_numbers &=
        std::ranges::all_of(words, [](auto word) { return parse_number(word).has_value(); });
  }
  if (count < 2) return Resemblance::none;
  const auto is_identifier = [](std::string_view word) {
    return word.find_first_of("_/:ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
                              word.starts_with('_') ? 0 : 1) != std::string_view::npos;
  };
  if (all_numbers) return Resemblance::strong;
  if (std::ranges::any_of(relations, [&](auto word) { return ends.contains(word); }))
    return Resemblance::none;
  if (std::ranges::all_of(relations, is_identifier)) return Resemblance::strong;
  return 2 * relations.size() <= count ? Resemblance::some : Resemblance::none;
}

/// For a file that was only guessed to be prose.
std::vector<std::string> doubts_about_prose(const Opening& opening, std::string_view format) {
  const Resemblance resemblance =
      opening.reading.format == "auto" ? resemblance_to_triples(opening.head) : Resemblance::none;
  if (resemblance == Resemblance::none) return {};
  const std::string doubt = fmt::format(
      "{} could be prose or rows between spaces, such as '{}'; say which with --format {}, "
      "--format triples, --format edges (two nodes and a weight) or --format cells",
      opening.head.path, text::excerpt(opening.head.first_content()), format);
  if (resemblance == Resemblance::strong) throw InputError(doubt);
  return {doubt};
}

class LineDocumentParser : public Parser {
 public:
  explicit LineDocumentParser(const Opening& opening) : numbering_(opening.numbering) {
    content = model::Content::documents;
    has_text = numbers_items = true;
    rules.numbered = true;
    layout = "a document a line";
    warnings = doubts_about_prose(opening, "lines");
  }
  void parse(std::string_view line, Index number, Sink& sink) override {
    if (!trimmed(line).empty()) sink.document(numbering_.id(number), line);
  }

 private:
  Numbering numbering_;
};

class FileDocumentParser : public WholeFileParser {
 public:
  explicit FileDocumentParser(const Opening& opening)
      : WholeFileParser(opening), id_(opening.short_name), end_of_path_(opening.name) {
    content = model::Content::documents;
    has_text = true;
    layout = "a document a file";
    warnings = doubts_about_prose(opening, "files");
  }

  void read(Sink& sink) override {
    std::string text;
    for_each_line(path, [&](std::string_view line, Index /*number*/) {
      text.append(line).push_back('\n');
      if (text.size() > longest_line)
        fail<BadLine>(
            "the document is longer than the limit of {} MiB; for a document a line, add --format "
            "lines",
            longest_line >> 20);
    });
    // The folder that a file lies in is its category.
    const std::string folder = std::filesystem::path(id_).parent_path().filename();
    // A model may be handed on, so of a path that leads out of the working folder an id keeps the
    // end.
    const bool is_local_path = id_.starts_with('/') || id_.starts_with("../");
    sink.document(is_local_path ? end_of_path_ : id_, text,
                  folder.empty() ? std::vector<std::string>() : std::vector{folder});
  }

 private:
  std::string id_;
  std::string end_of_path_;
};

bool is_prose(const Opening& opening) { return opening.head.has_extension(".txt .text .md .rst"); }

bool is_prose_in_folder(const Opening& opening) {
  return is_prose(opening) && opening.short_name != opening.head.path;
}

}  // namespace

const Format formats::files{"files folder", is_prose_in_folder, make_parser<FileDocumentParser>};
const Format formats::lines{"lines text", is_prose, make_parser<LineDocumentParser>};

}  // namespace blendspace::input
