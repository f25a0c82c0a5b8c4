#include <map>
#include <set>

#include "core/error.hpp"
#include "core/strings.hpp"
#include "evaluate/remarks.hpp"
#include "evaluate/text.hpp"
#include "input/shard_reader.hpp"
#include "input/table.hpp"
#include "text/labels.hpp"

namespace blendspace::evaluate {
namespace {

using Queries = std::vector<std::pair<std::string, std::string>>;
/// The relevant documents of a query, each with its judgement.
using Gains = std::map<std::string, double>;
using Relevant = std::map<std::string, Gains>;

/// Between tabs, commas or semicolons an id may have spaces in it.
std::vector<std::string> judgement_fields(std::string_view line) {
  for (const char separator : {'\t', ',', ';', ' '}) {
    input::FieldSplitter splitter(separator);
    std::vector<std::string> fields = input::fields_or_none(splitter, line);
    if ((fields.size() == 3 || fields.size() == 4) && parse_number(fields.back())) return fields;
  }
  return {};
}

Relevant read_relevant(const std::string& path, const Queries& queries) {
  Relevant relevant;
  bool has_data = false;
  input::for_each_line(path, [&](std::string_view line, Index /*number*/) {
    if (line.find_first_not_of(" \t,;") == std::string_view::npos || trimmed(line).starts_with('#'))
      return;
    const std::vector<std::string> fields = judgement_fields(line);
    // A header or a title may stand above the judgements, but does not begin with a query's id.
    const std::string_view first = line.substr(0, line.find_first_of(" \t,;"));
    if (fields.empty() &&
        (has_data || std::ranges::count(queries, first, &Queries::value_type::first) > 0))
      throw input::BadLine(
          "expected a query, an optional 0, a document and its relevance; correct the line");
    if (fields.empty()) return;
    has_data = true;
    const double judgement = parse_number(fields.back()).value_or(0);
    if (judgement <= 0) return;
    double& gain = relevant[fields.front()][text::clean_label(fields[fields.size() - 2])];
    gain = std::max(gain, judgement);
  });
  return relevant;
}

class QuerySink : public input::Sink {
 public:
  void document(std::string_view id, std::string_view text,
                std::span<const std::string> /*categories*/) override {
    if (!ids_.emplace(id).second)
      fail<input::BadLine>("the query id '{}' is repeated; give each query an id of its own",
                           text::excerpt(id));
    queries.emplace_back(id, text);
  }
  void assertion(std::string_view /*start*/, std::string_view /*relation*/,
                 std::string_view /*end*/, double /*weight*/,
                 std::string_view /*language*/) override {
    refuse();
  }
  void cell(std::string_view /*row*/, std::string_view /*column*/, double /*value*/) override {
    refuse();
  }

  Queries queries;

 private:
  [[noreturn]] static void refuse() {
    throw input::BadLine("expected a query's id and its text; name them `id` and `text`");
  }

  std::set<std::string> ids_;
};

std::vector<Tie> ties_in(const std::vector<Scored>& ranking,
                         const std::map<query::Item, double>& wanted) {
  std::vector<Tie> ties;
  for (std::size_t i = 0; i < ranking.size(); ++i) {
    if (i == 0 || ranking[i].score != ranking[i - 1].score) ties.emplace_back();
    ties.back().results += 1;
    if (const auto found = wanted.find(ranking[i].item); found != wanted.end()) {
      ties.back().relevant += 1;
      ties.back().gain += found->second;
    }
  }
  return ties;
}

std::vector<Tie> ideal_order(const Gains& gains) {
  std::vector<Tie> ties;
  for (const auto& [document, gain] : gains) ties.push_back({1, 1, gain});
  std::ranges::sort(ties, std::greater(), &Tie::gain);
  return ties;
}

query::Item document_named(const query::Session& session, const std::string& id) {
  const query::Item item = session.lexicon.exact(id, model::Kind::document);
  const model::SourceSummary& source = session.model.description.sources[session.corpus.source()];
  return item == query::no_item && source.apart
             ? session.lexicon.exact(source.name + ":" + id, model::Kind::document)
             : item;
}

}  // namespace

Queries read_queries(const std::string& path) {
  QuerySink sink;
  if (input::Head(path).first_content().starts_with("{\"")) {
    input::read_alone({.paths = {path}, .format = "jsonl"}, sink);
  } else {
    input::for_each_row(
        path, {{"id qid queryid topic number"}, {"text query title question"}},
        [&](const input::Table& row) { sink.document(row.field(0), row.field(1), {}); });
  }
  return std::move(sink.queries);
}

Figures retrieval(query::Session& session, const std::string& queries_path,
                  const std::string& qrels, query::SearchOptions options) {
  const Queries queries = read_queries(queries_path);
  const Relevant relevant = read_relevant(qrels, queries);
  options.top = std::ssize(session.corpus.documents().items());
  const std::size_t earlier_warnings = session.warnings.size();
  constexpr Index early_depth = 10;
  double gains = 0;
  double judged = 0;
  double answered = 0;
  double precisions = 0;
  double early = 0;
  double judgements = 0;
  double missing = 0;
  for (const auto& [id, text] : queries) {
    const auto wanted = relevant.find(id);
    if (wanted == relevant.end()) continue;
    ++judged;
    std::map<query::Item, double> items;
    for (const auto& [document, gain] : wanted->second)
      items[document_named(session, document)] = gain;
    items.erase(query::no_item);
    judgements += static_cast<double>(wanted->second.size());
    missing += static_cast<double>(wanted->second.size() - items.size());
    if (items.empty() || session.corpus.analyse(text).counts.empty()) continue;
    ++answered;
    const std::vector<Tie> ties = ties_in(query::search(session, text, options), items);
    precisions += summed_precisions(ties) / static_cast<double>(wanted->second.size());
    early += relevant_within(ties, early_depth) / early_depth;
    gains += discounted_gain(ties, early_depth) /
             discounted_gain(ideal_order(wanted->second), early_depth);
  }
  // Each query's unknown words would drown the rest.
  session.warnings.resize(earlier_warnings);
  if (judged == 0)
    fail("no query of {} has a relevant document in {}; check that their ids agree", queries_path,
         qrels);

  const auto asked = static_cast<double>(queries.size());
  const auto in_qrels = static_cast<double>(relevant.size());
  remark(session, judged - answered, judged,
         "judged queries have no word or no relevant document that the model knows, and score 0");
  return {{"map", precisions / judged},
          {"precision10", early / judged},
          {"coverage", answered / judged},
          {"queries", judged},
          {"left_out", remark(session, asked - judged, asked,
                              "queries have no relevant document in --qrels, and are left out") +
                           remark(session, in_qrels - judged, in_qrels,
                                  "queries of --qrels are not in --queries, and are left out")},
          {"missing_documents", remark(session, missing, judgements,
                                       "relevant documents are not in the model, and count as not "
                                       "found; check that the ids agree")},
          {"candidates", static_cast<double>(options.top)},
          {"ndcg10", gains / judged}};
}

}  // namespace blendspace::evaluate
