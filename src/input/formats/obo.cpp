#include <algorithm>
#include <array>

#include "core/strings.hpp"
#include "input/format.hpp"
#include "input/table.hpp"

/// The formats of the Gene Ontology and its kin: OBO for terms, and GAF for annotations.
namespace blendspace::input {
namespace {

/// What follows a tag: `value {modifiers} ! comment`, with backslashes as escapes.
struct OboValue {
  explicit OboValue(std::string_view written) {
    for (std::size_t at = 0; at < written.size(); ++at) {
      const char next = written[at];
      const bool starts_word = at == 0 || written[at - 1] == ' ';
      if (next == '!' && starts_word) break;
      if (next == '{' && starts_word && written.find('=', at) < written.find('}', at)) {
        modifiers = written.substr(at);
        break;
      }
      const bool is_escape = next == '\\' && at + 1 < written.size();
      const char meant = is_escape ? written[++at] : next;
      text += is_escape && (meant == 'n' || meant == 't' || meant == 'W') ? ' ' : meant;
    }
    text = std::string(trimmed(text));
  }

  /// "Has exactly none" is how OBO denies a relationship.
  bool denies() const {
    return modifiers.find("{cardinality=\"0\"") != std::string::npos ||
           modifiers.find(" cardinality=\"0\"") != std::string::npos ||
           modifiers.find("maxCardinality=\"0\"") != std::string::npos;
  }

  std::string text;
  std::string modifiers;
};

/// A stanza's lines may come in any order, so one rank reads the file.
class OboParser : public WholeFileParser {
 public:
  explicit OboParser(const Opening& opening)
      : WholeFileParser(opening),
        shows_names_(opening.reading.names == "name" || opening.reading.names == "label" ||
                     opening.reading.names == "rdfs:label") {
    if (!shows_names_) layout += "; terms keep their ids, and --names name shows their names";
  }

  void read(Sink& sink) override {
    Lines lines(path);
    try {
      while (lines.next_chunk()) {
        lines.for_each_in_chunk([&](std::string_view line) { take(trimmed(line), sink); });
        if (!go_on(lines.bytes_done())) return;
      }
      give_stanza(sink);
    } catch (const BadLine& bad) {
      fail("{}:{}: {}", path, lines.line_number(), bad.what());
    }
  }

 private:
  struct Link {
    std::string relation;
    std::string end;
    double weight = 1;
  };
  struct Stanza {
    /// The header and the definitions of relations are none.
    bool is_term = false;
    bool is_obsolete = false;
    std::string id;
    std::string name;
    std::vector<Link> links;
  };

  void take(std::string_view line, Sink& sink) {
    if (line.empty() || line.front() == '!') return;
    if (line.front() == '[') {
      give_stanza(sink);
      stanza_ = {.is_term = line.starts_with("[Term]") || line.starts_with("[Instance]")};
      return;
    }
    if (!stanza_.is_term) return;
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) throw BadLine("expected a tag and a colon; correct it");
    const std::string_view tag = line.substr(0, colon);
    const OboValue value(line.substr(colon + 1));
    const std::vector<std::string_view> words = words_of(value.text);
    constexpr std::array link_tags{"is_a", "instance_of", "disjoint_from", "equivalent_to"};
    if (tag == "id") {
      stanza_.id = value.text;
    } else if (tag == "name") {
      stanza_.name = value.text;
    } else if (tag == "is_obsolete") {
      stanza_.is_obsolete = value.text == "true";
    } else if (const bool is_named = tag == "relationship";
               is_named || std::ranges::count(link_tags, tag) > 0) {
      if (words.size() < (is_named ? 2 : 1)) fail<BadLine>("the {} names no term; add it", tag);
      stanza_.links.push_back({std::string(is_named ? words[0] : tag),
                               std::string(words[is_named ? 1 : 0]), value.denies() ? -1.0 : 1.0});
    } else {
      sink.filtered(FilterReason::other_tag);
    }
  }

  void give_stanza(Sink& sink) const {
    if (!stanza_.is_term) return;
    if (stanza_.id.empty()) throw BadLine("the term that ends here has no id; add it");
    if (stanza_.is_obsolete) return sink.filtered(FilterReason::obsolete);
    if (!stanza_.name.empty())
      shows_names_ ? sink.name(stanza_.id, stanza_.name) : sink.alias(stanza_.id, stanza_.name);
    for (const auto& [relation, end, weight] : stanza_.links)
      sink.assertion(stanza_.id, relation, end, weight);
  }

  bool shows_names_;
  Stanza stanza_;
};

class GafParser : public Parser {
 public:
  explicit GafParser(const Opening& /*opening*/) {
    layout =
        "between tabs, no header; start is columns 1 and 2, relation is column 4, end is column 5";
    splitter_.keep_quotes();
  }

  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    enum Column : std::size_t { database = 0, id = 1, qualifier = 3, term = 4, aspect = 8 };
    if (trimmed(line).empty() || line.front() == '!') return;
    const std::vector<std::string_view>& fields = splitter_.split(line);
    if (fields.size() <= aspect)
      throw BadLine("an annotation has 15 fields or more between tabs; correct the line");
    // Before version 2.2, the relation was left to the aspect.
    std::string relation = fields[aspect] == "F"   ? "enables"
                           : fields[aspect] == "P" ? "involved_in"
                                                   : "located_in";
    double weight = 1;
    for (const std::string& word : split(fields[qualifier], '|')) {
      if (lower_ascii(word) == "not") {
        weight = -1;
      } else if (!word.empty()) {
        relation = word;
      }
    }
    sink.assertion(fmt::format("{}:{}", fields[database], fields[id]), relation, fields[term],
                   weight);
  }

 private:
  FieldSplitter splitter_{'\t'};
};

bool is_obo(const Opening& opening) {
  const std::string_view first = opening.head.first_content();
  return opening.head.extension == ".obo" || first.starts_with("format-version:") ||
         first == "[Term]";
}

bool is_gaf(const Opening& opening) {
  return opening.reading.columns.empty() &&
         (opening.head.extension == ".gaf" ||
          opening.head.first_content().starts_with("!gaf-version"));
}

}  // namespace

const Format formats::obo{"obo", is_obo, make_parser<OboParser>};
const Format formats::gaf{"gaf", is_gaf, make_parser<GafParser>};

}  // namespace blendspace::input
