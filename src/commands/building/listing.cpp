#include "commands/building/listing.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <regex>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "recipe/option.hpp"
#include "text/fields.hpp"

namespace blendspace::commands {
namespace {

constexpr std::string_view same_as = "http://www.w3.org/2002/07/owl#sameAs";

std::string csv_field(const std::string& text) {
  return text.find_first_of(",\"\r\n") == std::string::npos ? text : text::in_quotes(text);
}

/// All of a row's reasons, on one line.
std::string reasons_of(const Value& row) {
  std::vector<std::string> parts;
  for (const Value& reason : row.value("evidence", Value::array())) {
    const std::string because = plain(reason["because"]);
    parts.push_back(fmt::format("{} ({:+.2f}){}{}", plain(reason["kind"]),
                                reason["contribution"].get<double>(), because.empty() ? "" : ": ",
                                because));
  }
  return join(parts, " | ");
}

/// As the label of an RDF literal is spelt, with its language where it shows one.
std::string literal_of(std::string label) {
  static const std::regex tagged("(.+)(@[a-z]{2,3}(-[a-z0-9]+)*)");
  constexpr std::size_t longest_searched = 200;
  std::string tag;
  if (std::smatch parts;
      label.size() < longest_searched && std::regex_match(label, parts, tagged)) {
    tag = parts[2];
    label = parts[1];
  }
  // JSON's escapes are all among those of N-Triples.
  return Value(label).dump() + tag;
}

}  // namespace

bool Listing::is_wanted(const Request& request) {
  return request.has("output") || request.has("format");
}

Listing::Style Listing::style_of(const Request& request) {
  if (request.has("format"))
    return static_cast<Style>(recipe::detail::parse_choice("format", request.text("format"),
                                                           "tsv|csv|ntriples|neo4j|sssom"));
  const std::string path = lower_ascii(request.text("output"));
  for (const auto& [ending, style] : {std::pair(".csv", Style::csv),
                                      {".nt", Style::ntriples},
                                      {".sssom.tsv", Style::sssom},
                                      {".json", Style::json}}) {
    if (path.ends_with(ending)) return style;
  }
  return Style::tsv;
}

Listing::Listing(const Request& request, const ColumnNames& headings, PairPrefixes prefixes,
                 Reply& reply)
    : request_(request),
      reply_(reply),
      prefixes_(std::move(prefixes)),
      style_(style_of(request)),
      has_pairs_(headings.front() == "left"),
      first_(has_pairs_ ? "left" : "start"),
      second_(has_pairs_ ? "right" : "end") {
  if (style_ == Style::sssom && !has_pairs_)
    fail<UsageError>("sssom is for the pairs of `align` and `duplicates`; choose another {}",
                     request.spelled("format"));
  if (request.has("output")) {
    refuse_to_replace(request.text("output"),
                      std::array{request.model_path, request.text("among")});
    file_.emplace(request.text("output"));
  } else if (request.is_for_data()) {
    fail<UsageError>("{} needs {} here, since the list is given as data", request.spelled("format"),
                     request.spelled("output"));
  }
  std::ranges::copy_if(headings, std::back_inserter(columns_),
                       [](const std::string& name) { return !name.starts_with("evidence."); });
  if (request.has("explain")) columns_.emplace_back("evidence");
  if (style_ != Style::neo4j) columns_ = with_ids(request, columns_);
  if (style_ != Style::sssom) return;
  waiting_.reset(std::tmpfile());
  if (!waiting_) fail("cannot make a temporary file: {}; check /tmp", std::strerror(errno));
}

void Listing::write(const std::string& text) {
  if (file_) return file_->write(text);
  reply_.text += text;
  reply_.drain(reply_);
}

std::string Listing::relation_id(const Value& row) const {
  const std::string relation = row["relation"];
  return request_.stored_model().id_of_relation(relation).value_or(relation);
}

/// With a null row, the header.
std::string Listing::table_line(const Value& row) const {
  std::vector<std::string> fields;
  for (const std::string& column : columns_) {
    const std::string text = row.is_null()          ? column
                             : column == "evidence" ? reasons_of(row)
                                                    : plain(row[column]);
    const bool is_number = !row.is_null() && row[column].is_number();
    const std::string field = is_number ? text : text::quoted_if_needed(text::tsv_field(text));
    fields.push_back(style_ == Style::csv && !field.starts_with('"') ? csv_field(field) : field);
  }
  return join(fields, style_ == Style::csv ? "," : "\t") + "\n";
}

std::string Listing::iri(const std::string& id) {
  if (text::is_absolute_iri(id)) return id;
  if (first_minted_.empty()) first_minted_ = id;
  return text::minted_iri(id);
}

std::string Listing::statement(const Value& row) {
  const std::string relation = has_pairs_ ? std::string(same_as) : relation_id(row);
  const std::string start = row[first_ + "_id"];
  const std::string end = row[second_ + "_id"];
  // Between IRIs, any other label came from a literal.
  const bool is_literal = !has_pairs_ && text::is_absolute_iri(relation) &&
                          text::is_absolute_iri(start) && !text::is_absolute_iri(end) &&
                          !end.starts_with("_:");
  const std::string remark = row.contains("evidence") ? "# " + reasons_of(row) + "\n" : "";
  return fmt::format("{}<{}> <{}> {} .\n", remark, iri(start), iri(relation),
                     is_literal ? literal_of(end) : "<" + iri(end) + ">");
}

/// With a null row, the header. Its ids must be exact, so nothing guards against formulas.
std::string Listing::relationship(const Value& row) const {
  std::vector<std::string> fields{":START_ID", ":END_ID", ":TYPE"};
  if (!row.is_null())
    fields = {plain(row[first_ + "_id"]), plain(row[second_ + "_id"]),
              has_pairs_ ? "SAME_AS" : relation_id(row)};
  for (const std::string& column : columns_) {
    if (column == "relation") continue;
    const char* type = column == "score" || column == "confidence" ? ":float"
                       : column == "cluster"                       ? ":long"
                       : column == first_ || column == second_     ? "_name"
                                                                   : "";
    fields.push_back(row.is_null()          ? column + type
                     : column == "evidence" ? reasons_of(row)
                                            : plain(row[column]));
  }
  for (std::string& field : fields) field = csv_field(field);
  return join(fields, ",") + "\n";
}

std::string Listing::curie(const std::string& id) {
  static const std::regex compact("([A-Za-z_][A-Za-z0-9_.-]*):([A-Za-z0-9_.-]+)");
  constexpr std::size_t longest_searched = 200;
  if (std::smatch parts; id.size() < longest_searched && std::regex_match(id, parts, compact)) {
    // What its prefix stands for is not known, so it stands for itself.
    prefixes_by_space_.try_emplace(text::minted_iri(parts[1].str() + ":"), parts[1]);
    return id;
  }
  const std::string whole = iri(id);
  const std::size_t cut = whole.find_last_of(":/#", whole.size() - 2) + 1;
  const std::string space = whole.substr(0, cut);
  const std::string name =
      space == text::minted_space ? "label" : fmt::format("ns{}", prefixes_by_space_.size() + 1);
  return prefixes_by_space_.try_emplace(space, name).first->second + ":" + whole.substr(cut);
}

std::string Listing::mapping(const Value& row) {
  const auto field = [](const std::string& text) {
    const std::string guarded = text::with_formula_guard(text);
    return guarded.find_first_of("\"#") == std::string::npos ? guarded : text::in_quotes(guarded);
  };
  const std::string subject = curie(row["left_id"]);
  return fmt::format("{}\t{}\tskos:exactMatch\t{}\t{}\tsemapv:CompositeMatching\t{}{}\n", subject,
                     field(plain(row["left"])), curie(row["right_id"]), field(plain(row["right"])),
                     plain(row["confidence"]),
                     request_.has("explain") ? "\t" + field(reasons_of(row)) : "");
}

std::string Listing::mapping_head() const {
  std::map<std::string, std::string> spaces{{"semapv", "https://w3id.org/semapv/vocab/"},
                                            {"skos", "http://www.w3.org/2004/02/skos/core#"}};
  for (const auto& [space, name] : prefixes_by_space_) spaces.try_emplace(name, space);
  std::string head = "#curie_map:\n";
  for (const auto& [name, space] : spaces) head += fmt::format("#  \"{}\": \"{}\"\n", name, space);
  return head +
         fmt::format(
             "#mapping_set_id: {}{}-{}\n#license: https://w3id.org/sssom/license/unspecified\n"
             "#mapping_tool: Blendspace\nsubject_id\tsubject_label\tpredicate_id\tobject_id\t"
             "object_label\tmapping_justification\tconfidence{}\n",
             text::minted_space, request_.command().name,
             request_.stored_model().summary().model_id,
             request_.has("explain") ? "\tcomment" : "");
}

void Listing::add(Value row) {
  add_ids(request_.stored_model(), row, style_ != Style::json, prefixes_);
  const bool is_first = rows_++ == 0;
  switch (style_) {
    case Style::ntriples:
      return write(statement(row));
    case Style::neo4j:
      return write((is_first ? relationship({}) : "") + relationship(row));
    case Style::sssom:
      if (std::fputs(mapping(row).c_str(), waiting_.get()) < 0)
        fail("cannot write a temporary file: {}; make room in /tmp", std::strerror(errno));
      return;
    case Style::json:
      return write((is_first ? R"({"query":[],"results":[)" : ",") +
                   std::string(trimmed(json_line(row))));
    default:
      return write((is_first ? table_line({}) : "") + table_line(row));
  }
}

void Listing::finish() {
  if (style_ == Style::sssom) {
    write(mapping_head());
    if (std::fflush(waiting_.get()) != 0)
      fail("cannot write a temporary file: {}; make room in /tmp", std::strerror(errno));
    std::rewind(waiting_.get());
    std::array<char, BUFSIZ> block{};
    while (const std::size_t size = std::fread(block.data(), 1, block.size(), waiting_.get()))
      write({block.data(), size});
  } else if (style_ == Style::json) {
    write(rows_ == 0 ? json_line(document_of({}, {})) : "],\"warnings\":[]}\n");
  } else if (rows_ == 0 && style_ != Style::ntriples) {
    write(style_ == Style::neo4j ? relationship({}) : table_line({}));
  }
  if (!first_minted_.empty())
    log::note(fmt::format("labels that are no IRIs, such as '{}', are written as {}", first_minted_,
                          text::minted_iri(first_minted_)));
  if (!file_) return;
  file_->close();
  file_->commit();
  log::note(fmt::format("wrote {} to {}", counted(rows_, "row"), request_.text("output")));
}

}  // namespace blendspace::commands
