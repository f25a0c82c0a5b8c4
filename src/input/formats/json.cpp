#include <simdjson.h>

#include <algorithm>
#include <set>

#include "core/strings.hpp"
#include "input/format.hpp"
#include "input/table.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

namespace dom = simdjson::dom;

const Schema json_document_schema{{"id docid documentid docno name key", false},
                                  {"text body content contents abstract"},
                                  {"labels label categories category topics", false},
                                  {"title headline", false}};

/// Puts quotes round the numbers that fit no machine type: a 30-digit id, or Python's NaN.
std::string with_odd_numbers_quoted(dom::parser& parser, std::string_view json) {
  std::string quoted;
  for (std::size_t at = 0, end = 0; at < json.size(); at = end) {
    end = at + 1;
    if (json[at] == '"') {
      while (end < json.size() && json[end] != '"') end += json[end] == '\\' ? 2 : 1;
      ++end;
    } else if (std::string_view("-0123456789NI").find(json[at]) != std::string_view::npos) {
      end = std::min(json.size(), json.find_first_of(",]} \t", at));
      const std::string number(json.substr(at, end - at));
      const bool is_spelt_right = number == "NaN" || number.ends_with("Infinity") ||
                                  number.find_first_not_of("+-.0123456789eE") == std::string::npos;
      if (is_spelt_right && parser.parse(number).error() != simdjson::SUCCESS) {
        quoted += '"' + number + '"';
        continue;
      }
    }
    quoted += json.substr(at, end - at);
  }
  return quoted;
}

dom::object object_in(dom::parser& parser, std::string_view json) {
  dom::element root;
  dom::object object;
  auto error = parser.parse(json.data(), json.size()).get(root);
  if (error != simdjson::SUCCESS)
    error = parser.parse(with_odd_numbers_quoted(parser, json)).get(root);
  if (error != simdjson::SUCCESS) {
    fail<BadLine>("not valid JSON or UTF-8 ({}); each object must stand whole on one line",
                  simdjson::error_message(error));
  }
  if (root.get(object) != simdjson::SUCCESS)
    throw BadLine("expected a JSON object; write one object a line, without an array around them");
  return object;
}

double weight_in(dom::element value) {
  double weight = 1;
  std::string_view written;
  if (value.is_null() || value.get(weight) == simdjson::SUCCESS) return weight;
  return NumberStyle().parse(value.get(written) == simdjson::SUCCESS ? std::string(written)
                                                                     : simdjson::minify(value));
}

void refuse_other_json(const Head& head) {
  const bool is_wikidata = std::ranges::any_of(head.lines, [](const std::string& line) {
    return line.find("\"claims\"") != std::string::npos &&
           line.find("\"labels\"") != std::string::npos;
  });
  if (is_wikidata)
    fail(
        "{} is Wikidata's JSON dump, which is not supported; use its N-Triples dump, "
        "latest-truthy.nt.bz2",
        head.path);
  if (head.first_content().starts_with('['))
    fail(
        "{}:1: the file is one JSON array, which is not supported; write one object a line, as `jq "
        "-c '.[]'` does",
        head.path);
}

class JsonLinesParser : public Parser {
 public:
  explicit JsonLinesParser(const Opening& opening)
      : columns_(opening.reading.columns), numbering_(opening.numbering) {
    refuse_other_json(opening.head);
    std::set<std::string> keys;
    for (const std::string& line : opening.head.lines) {
      try {
        for (const auto [key, value] : object_in(json_, line)) keys.emplace(key);
      } catch (const BadLine&) {
        continue;  // It is reported when it is read.
      }
    }
    is_apoc_ = columns_.empty() && (keys.contains("labels") || keys.contains("label")) &&
               (opening.head.first_content().starts_with(R"({"type":"node","id":)") ||
                opening.head.first_content().starts_with(R"({"type":"relationship","id":)"));
    if (is_apoc_) {
      schema_ = &triple_schema();
      name_key_ = opening.reading.names.empty() ? "name" : opening.reading.names;
      layout = "Neo4j's nodes and relationships";
      return;
    }
    const std::vector<std::string> all_keys(keys.begin(), keys.end());
    const auto has = [&](const Role& role) { return role.column_in(all_keys).has_value(); };
    const Schema& triples = triple_schema();
    has_text = columns_.empty()
                   ? has(json_document_schema[1]) &&
                         !(has(triples[0]) && has(triples[1]) && has(triples[2]))
                   : columns_.size() < 3 || json_document_schema[1].is_named(columns_[1]);
    if (columns_.size() == 1) columns_.insert(columns_.begin(), "id");
    schema_ = has_text ? &json_document_schema : &triples;
    content = has_text ? model::Content::documents : model::Content::assertions;
    numbers_items = rules.numbered = has_text && columns_.empty() && !has(json_document_schema[0]);
    if (!has_text) find_verdict_fields(opening.head, keys);
    // Any other key could be the relation.
    const auto is_known = [&](const std::string& key) {
      const auto field = verdict_fields_.find(key);
      return key == "id" || triples[0].is_named(key) || triples[2].is_named(key) ||
             (field != verdict_fields_.end() && field->second.use() != VerdictField::Use::none);
    };
    has_edges_ =
        !has_text && columns_.empty() && !has(triples[1]) && std::ranges::all_of(keys, is_known);
    layout = describe(keys);
  }

  void parse(std::string_view line, Index number, Sink& sink) override {
    line = trimmed(line);
    if (line.empty() || line.front() == '#') return;
    const dom::object object = object_in(json_, line);
    if (is_apoc_) return parse_apoc(object, sink);
    find_values(object);
    if (!has_text) {
      const std::optional<double> weight = verdict_of(object).signed_weight();
      if (!weight) return sink.filtered(FilterReason::unmarked);
      const std::string relation =
          has_edges_ && !values_[1] ? std::string(unnamed_relation) : text_of(1);
      return sink.assertion(text_of(0), relation, text_of(2), weight.value());
    }
    std::vector<std::string> categories;
    if (dom::array list; values_[2] && values_[2]->get(list) == simdjson::SUCCESS) {
      for (const dom::element item : list) categories.push_back(scalar(item));
    } else if (values_[2] && !values_[2]->is_null() && !text_of(2).empty()) {
      categories.push_back(text_of(2));
    }
    const bool has_title = values_[3] && !values_[3]->is_null();
    const bool is_empty = values_[1] ? values_[1]->is_null() : has_title;
    sink.titled_document(rules.numbered ? numbering_.id(number) : text_of(0),
                         has_title ? text_of(3) : "", is_empty ? "" : text_of(1), categories);
  }

 private:
  /// A line of `apoc.export.json`.
  void parse_apoc(dom::object object, Sink& sink) {
    const auto text_at = [&](const std::string& pointer) {
      dom::element value;
      return object.at_pointer(pointer).get(value) == simdjson::SUCCESS ? as_field(value) : "";
    };
    if (text_at("/type") == "node") {
      const std::string name = text_at("/properties/" + name_key_);
      if (!name.empty()) sink.name(text_at("/id"), name);
      return sink.filtered(name.empty() ? FilterReason::blank_field : FilterReason::name);
    }
    chosen_keys_ = {"", "", "", "weight"};
    dom::object properties;
    const bool has_properties = object["properties"].get(properties) == simdjson::SUCCESS;
    const RowVerdict verdict = has_properties ? verdict_of(properties) : RowVerdict();
    sink.assertion(text_at("/start/id"), text_at("/label"), text_at("/end/id"),
                   verdict.signed_weight().value_or(1));
  }

  static std::string as_field(dom::element value) {
    std::string_view text;
    if (value.get(text) == simdjson::SUCCESS) return std::string(trimmed(text));
    return value.is_null() ? "" : simdjson::minify(value);
  }

  /// Whether a value is the start, the relation or the end of the object that was read last.
  bool is_in_triple(std::string_view key) const {
    return std::ranges::count(std::span(chosen_keys_).first(3), key) > 0;
  }

  void find_verdict_fields(const Head& head, const std::set<std::string>& keys) {
    std::map<std::string, std::vector<std::string>> samples;
    for (const std::string& line : head.lines) {
      try {
        const dom::object object = object_in(json_, line);
        find_values(object);
        for (const auto [key, value] : object) {
          if (!is_in_triple(key)) samples[std::string(key)].push_back(as_field(value));
        }
      } catch (const BadLine&) {
        continue;
      }
    }
    for (const std::string& key : keys) {
      if (!samples.contains(key)) continue;
      const VerdictField& field = add_verdict_field(key, samples[key]);
      // Where only the false ones carry the key, the others are plain assertions.
      needs_mark_ |= field.use() == VerdictField::Use::mark && field.has_yes();
    }
  }

  const VerdictField& add_verdict_field(std::string_view key, std::span<const std::string> sample) {
    const bool is_weight = ranks_of(key)[3] != std::string::npos;
    return verdict_fields_
        .try_emplace(std::string(key), key.empty() ? "-" : key, sample, is_weight,
                     !columns_.empty())
        .first->second;
  }

  RowVerdict verdict_of(dom::object object) {
    RowVerdict verdict{.lacks_mark = needs_mark_};
    for (const auto [key, value] : object) {
      if (is_in_triple(key)) continue;
      const auto known = verdict_fields_.find(key);
      const VerdictField& field =
          known != verdict_fields_.end() ? known->second : add_verdict_field(key, {});
      if (field.use() != VerdictField::Use::none &&
          (field.use() != VerdictField::Use::weight || key == chosen_keys_[3]))
        field.read(as_field(value), verdict);
      if (known == verdict_fields_.end() && verdict_fields_.size() > most_remembered)
        verdict_fields_.erase(std::string(key));
    }
    return verdict;
  }

  std::string describe(std::set<std::string> keys) {
    std::vector<std::string> used;
    if (numbers_items) used.emplace_back("documents are numbered");
    for (std::size_t r = 0; r < schema_->size(); ++r) {
      const auto best = std::ranges::min_element(
          keys, {}, [&](const std::string& key) { return std::size_t{ranks_of(key)[r]}; });
      if (best == keys.end() || ranks_of(*best)[r] == std::string::npos) continue;
      used.push_back(fmt::format("{} is '{}'", (*schema_)[r].name(), text::excerpt(*best)));
      keys.erase(best);
    }
    for (const auto& [key, field] : verdict_fields_) {
      const bool judges =
          field.use() != VerdictField::Use::none && field.use() != VerdictField::Use::weight;
      if (judges && keys.erase(key) > 0)
        used.push_back(fmt::format("{} is '{}'", field.use_name(), text::excerpt(key)));
    }
    return join(used, ", ") +
           (keys.empty() ? ""
                         : "; not read: " +
                               text::excerpt(join(std::vector(keys.begin(), keys.end()), ", ")));
  }
  /// For each role, how far down its names the key stands.
  const std::array<std::size_t, 4>& ranks_of(std::string_view key) {
    if (const auto known = ranks_.find(key); known != ranks_.end()) return known->second;
    if (ranks_.size() > most_remembered) ranks_.clear();
    std::array<std::size_t, 4>& ranks = ranks_[std::string(key)];
    ranks.fill(std::string::npos);
    for (std::size_t r = 0; r < schema_->size(); ++r) {
      ranks[r] = r >= columns_.size() ? (*schema_)[r].rank_of(key)
                 : key == columns_[r] ? 0
                                      : std::string::npos;
    }
    // "label" is a relation in KGTK, and the truth of an assertion elsewhere; a weight it is not.
    if (ranks[1] != std::string::npos) ranks[3] = std::string::npos;
    // With --columns, a title is read only if it is named.
    if (has_text && !columns_.empty() && columns_.size() < 4) ranks[3] = std::string::npos;
    return ranks;
  }

  void find_values(dom::object object) {
    std::array<std::size_t, 4> best{};
    best.fill(std::string::npos);
    values_ = {};
    chosen_keys_ = {};
    for (const auto [key, value] : object) {
      const std::array<std::size_t, 4>& ranks = ranks_of(key);
      for (std::size_t r = 0; r < best.size(); ++r) {
        if (ranks[r] >= best[r]) continue;
        best[r] = ranks[r];
        values_[r] = value;
        chosen_keys_[r] = key;
      }
    }
  }

  static std::string scalar(dom::element value) {
    if (std::string_view text; value.get(text) == simdjson::SUCCESS) return std::string(text);
    if (value.is_number() || value.is_bool()) return simdjson::minify(value);
    // ConceptNet's web interface gives a node as an object.
    if (std::string_view id; value["@id"].get(id) == simdjson::SUCCESS) return std::string(id);
    fail<BadLine>("expected a string or a number, not {}; correct the line",
                  text::excerpt(simdjson::minify(value)));
  }

  std::string text_of(std::size_t role) const {
    if (const auto& value = values_[role]) return scalar(*value);
    fail<BadLine>("the object has no field '{}'; add it, or name the fields with --columns",
                  role < columns_.size() ? columns_[role] : (*schema_)[role].name());
  }

  /// Objects may have keys without end.
  static constexpr std::size_t most_remembered = 1000;

  std::vector<std::string> columns_;
  Numbering numbering_;
  std::map<std::string, VerdictField, std::less<>> verdict_fields_;
  bool needs_mark_ = false;
  bool has_edges_ = false;
  bool is_apoc_ = false;
  std::string name_key_;
  std::array<std::string_view, 4> chosen_keys_;
  const Schema* schema_ = nullptr;
  dom::parser json_;
  std::map<std::string, std::array<std::size_t, 4>, std::less<>> ranks_;
  std::array<std::optional<dom::element>, 4> values_;
};

/// An edge's URI, its relation, start and end, and JSON about it, between tabs.
class ConceptNetParser : public Parser {
 public:
  explicit ConceptNetParser(const Opening& /*opening*/) {
    layout =
        "between tabs, no header; relation is column 2, start is column 3, end is column 4, weight "
        "is in column 5";
  }

  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    if (trimmed(line).empty() || line.front() == '#') return;
    std::array<std::string_view, 4> fields;
    for (std::string_view& field : fields) {
      const std::size_t tab = line.find('\t');
      if (tab == std::string_view::npos)
        throw BadLine(
            "ConceptNet's dump has five fields between tabs; correct the line, or choose another "
            "--format");
      field = line.substr(0, tab);
      line.remove_prefix(tab + 1);
    }
    dom::element weight;
    const bool has_weight = object_in(json_, line)["weight"].get(weight) == simdjson::SUCCESS;
    sink.assertion(fields[2], fields[1], fields[3], has_weight ? weight_in(weight) : 1);
  }

 private:
  dom::parser json_;
};

bool is_json_lines(const Opening& opening) {
  const std::string_view first = opening.head.first_content();
  return opening.head.has_extension(".jsonl .ndjson .json") ||
         (first.starts_with("{\"") && first.ends_with('}'));
}

bool is_conceptnet(const Opening& opening) {
  const std::string_view first = opening.head.first_content();
  return first.starts_with("/a/") && first.find("\t/r/") != std::string_view::npos;
}

}  // namespace

const Format formats::json_lines{"jsonl json ndjson", is_json_lines, make_parser<JsonLinesParser>,
                                 "columns"};
const Format formats::conceptnet{"conceptnet conceptnet5", is_conceptnet,
                                 make_parser<ConceptNetParser>};

}  // namespace blendspace::input
