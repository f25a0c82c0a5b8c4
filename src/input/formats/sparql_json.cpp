#include <simdjson.h>

#include <algorithm>
#include <array>

#include "core/strings.hpp"
#include "input/format.hpp"
#include "input/formats/rdf.hpp"
#include "input/table.hpp"

namespace blendspace::input {
namespace {

/// The results of a query are one JSON object, so one rank reads them.
class SparqlJsonParser : public WholeFileParser {
 public:
  explicit SparqlJsonParser(const Opening& opening)
      : WholeFileParser(opening),
        columns_(opening.reading.columns),
        literals_(opening.reading.literals) {}

  void read(Sink& sink) override {
    const std::string json = whole_file();
    simdjson::dom::parser parser;
    try {
      const simdjson::dom::element root = parser.parse(json);
      const simdjson::dom::array rows = root["results"]["bindings"];
      const std::vector<std::string> variables = variables_in(root, rows);
      for (const simdjson::dom::element row : rows) {
        std::array<std::string, 3> blank_labels;
        const auto term = [&](std::size_t i) {
          return bound_term(row, variables[i], blank_labels.at(i));
        };
        give_statement(sink, literals_, term(0), term(1).text, term(2));
      }
    } catch (const simdjson::simdjson_error& error) {
      fail("{}: not valid SPARQL results ({}); download them again", path, error.what());
    }
  }

 private:
  std::string whole_file() const {
    constexpr std::size_t step = 1 << 20;
    const std::unique_ptr<Stream> stream = open_stream(path);
    std::string bytes;
    for (std::size_t size = 0; size == bytes.size();) {
      bytes.resize(size + step);
      const std::size_t got = stream->read(bytes.data() + size, step);
      bytes.resize(size + got);
      size += step;
    }
    return bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes;
  }

  /// Those of the start, the relation and the end.
  std::vector<std::string> variables_in(simdjson::dom::element root,
                                        simdjson::dom::array rows) const {
    std::vector<std::string> all;
    for (const std::string_view name : root["head"]["vars"].get_array()) all.emplace_back(name);
    std::vector<std::string> chosen;
    for (std::size_t r = 0; r < 3; ++r) {
      const auto found = std::ranges::find_if(all, [&](const std::string& name) {
        if (columns_.empty()) return triple_schema()[r].is_named(name);
        return r < columns_.size() && (columns_[r] == name || columns_[r] == "?" + name);
      });
      if (found != all.end()) chosen.push_back(*found);
    }
    const auto has_predicate = [&](simdjson::dom::element row) {
      std::string unused;
      return bound_term(row, all[1], unused).kind == Term::Kind::node;
    };
    if (chosen.size() < 3 && columns_.empty() && all.size() == 3 &&
        std::all_of(rows.begin(), rows.end(), has_predicate))
      chosen = all;
    if (chosen.size() < 3)
      fail(
          "{}: cannot tell which of the variables {} are the start, the relation and the end; name "
          "those with --columns. For pairs, ask the endpoint for TSV",
          path, join(all, ", "));
    for (const std::string& name : all) {
      if (std::ranges::count(chosen, name) == 0 &&
          VerdictField(name, {}, false, false).use() != VerdictField::Use::none && name != "label")
        fail("{}: the variable '{}' may deny a row, and is read only in TSV; ask for that", path,
             name);
    }
    return chosen;
  }

  static Term bound_term(simdjson::dom::element row, const std::string& variable,
                         std::string& blank_label) {
    const auto member = [&](const char* key) {
      std::string_view text;
      return row[variable][key].get(text) == simdjson::SUCCESS ? text : "";
    };
    if (member("type") == "bnode")
      return {blank_label = "_:" + std::string(member("value")), Term::Kind::local_node};
    if (!member("type").ends_with("literal")) return {member("value")};
    return {member("value"), Term::Kind::literal, member("xml:lang"), member("datatype")};
  }

  std::vector<std::string> columns_;
  recipe::Literals literals_;
};

bool is_sparql_json(const Opening& opening) {
  constexpr std::size_t looked_at = 200;
  std::string start;
  for (const std::string& line : opening.head.lines) {
    if (start.size() < looked_at) start += trimmed(line).substr(0, looked_at);
  }
  std::erase(start, ' ');
  return opening.head.extension == ".srj" ||
         (start.starts_with(R"({"head":{)") && start.find(R"("vars":[)") != std::string::npos);
}

}  // namespace

const Format formats::sparql_json{"sparql-json", is_sparql_json, make_parser<SparqlJsonParser>,
                                  "columns"};

}  // namespace blendspace::input
