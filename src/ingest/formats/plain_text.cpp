#include <filesystem>

#include "core/strings.hpp"
#include "ingest/format.hpp"

namespace blendspace::ingest {
namespace {

class LineDocumentParser : public Parser {
 public:
  explicit LineDocumentParser(const Opening& opening) : id_prefix_(opening.id_prefix) {
    content = model::Content::documents;
    has_text = true;
    rules.numbered = true;
  }
  void parse(std::string_view line, Index number, Sink& sink) override {
    if (!trimmed(line).empty()) sink.document(id_prefix_ + std::to_string(number), line);
  }

 private:
  std::string id_prefix_;
};

class FileDocumentParser : public Parser {
 public:
  explicit FileDocumentParser(const Opening& opening)
      : path_(opening.head.path), id_(opening.short_name) {
    content = model::Content::documents;
    has_text = true;
    by_lines = false;
  }

  void finish(input::Share share, Sink& sink) override {
    if (share.index != 0) return;
    std::string text;
    input::for_each_line(path_, [&](std::string_view line, Index /*number*/) {
      text.append(line).push_back('\n');
      if (text.size() > input::longest_line)
        fail<input::BadLine>(
            "the document is longer than the limit of {} MiB; for a document a line, add --format "
            "lines",
            input::longest_line >> 20);
    });
    // The folder that a file lies in is its category.
    const std::string folder = std::filesystem::path(id_).parent_path().filename();
    sink.document(id_, text, folder.empty() ? std::vector<std::string>() : std::vector{folder});
  }

 private:
  std::string path_;
  std::string id_;
};

bool is_prose(const Opening& opening) {
  const std::string& extension = opening.head.extension;
  return extension == ".txt" || extension == ".text" || extension == ".md" || extension == ".rst";
}

bool is_prose_in_folder(const Opening& opening) {
  return is_prose(opening) && opening.short_name != opening.head.path;
}

}  // namespace

const Format formats::files{"files folder", is_prose_in_folder, make_parser<FileDocumentParser>};
const Format formats::lines{"lines text", is_prose, make_parser<LineDocumentParser>};

}  // namespace blendspace::ingest
