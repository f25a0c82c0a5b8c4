#include "query/given/reading.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/sorted.hpp"
#include "core/strings.hpp"
#include "input/shard_reader.hpp"
#include "query/describer.hpp"
#include "query/session.hpp"
#include "text/labels.hpp"

namespace blendspace::query {
namespace {

/// Holds the rows with their labels, until all of those are known.
class GivenSink : public input::TripleSink {
 public:
  explicit GivenSink(const OpenModel& opened) : opened_(opened), describer_(opened.model) {}

  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view /*language*/) override {
    count_row();
    const auto [known, is_new] = relations_.try_emplace(std::string(relation));
    if (is_new) known->second = opened_.lexicon.find_relation(relation);
    if (known->second < 0) {
      ++unknown_relations[known->first];
    } else if (weight != 0) {
      assertions.push_back(
          {label(start), static_cast<Relation>(known->second), label(end), weight});
    } else {
      ++weightless;
    }
  }

  void description(const input::Term& about, const input::Term& text) override {
    count_row();
    if (!text::is_utf8(text.text))
      throw input::BadLine("the text is not valid UTF-8; save the file as UTF-8");
    const Label* own = label(about.text);
    bags[own].push_back(describer_.bag_of(own->first, text.text));
  }

  /// Each label with its concept, or `no_item` while that is new.
  using Labels = std::map<std::string, Item, std::less<>>;
  using Label = Labels::value_type;
  struct Row {
    const Label* start;
    Relation relation;
    const Label* end;
    double weight;
  };

  Labels labels;
  std::vector<Row> assertions;
  std::map<const Label*, std::vector<std::string>> bags;
  std::map<std::string, Index> unknown_relations;
  Index weightless = 0;

 private:
  void count_row() {
    if (++rows_ > most_given_rows)
      fail<input::BadLine>(
          "a question takes at most {} given rows; add more with `blendspace update`",
          with_commas(most_given_rows));
  }

  const Label* label(std::string_view written) {
    const auto [seen, is_new] = written_.try_emplace(std::string(written));
    if (!is_new) return seen->second;
    if (!text::is_utf8(written) || text::clean_label(written).empty())
      throw input::BadLine("a label is empty or is not valid UTF-8; correct it");
    const Item item = opened_.lexicon.find_quickly(written);
    return seen->second = &*labels
                                .emplace(item != no_item ? opened_.model.label(item)
                                                         : spelt_as_built(opened_.model, written),
                                         item)
                                .first;
  }

  const OpenModel& opened_;
  ConceptDescriber describer_;
  std::map<std::string, int> relations_;
  std::map<std::string, const Label*> written_;
  std::size_t rows_ = 0;
};

void require_use_for(const OpenModel& opened, const GivenFiles& files) {
  const model::StoredModel& model = opened.model;
  model.require_cells("a question that brings its own assertions or text");
  if (model.relations.empty() || model.is_transposed() || model.has_topics())
    fail(
        "only a model of assertions, in the usual layout, can be given more of them; use "
        "`blendspace infer` or `blendspace update`");
  if (!files.descriptions.empty() && model.description.figure("descriptions") == 0 &&
      !opened.model.file.has(model::schema::learned::terms))
    fail(
        "{} has no descriptions or names to compare a given text with; build it with "
        "--descriptions",
        model.file.path());
}

void account_for(const GivenSink& sink, const OpenModel& opened, const GivenFiles& files,
                 Warnings& warnings) {
  if (sink.assertions.empty() && !sink.unknown_relations.empty())
    opened.lexicon.require_relation(sink.unknown_relations.begin()->first);
  if (sink.assertions.empty() && !files.assertions.empty())
    fail("{} has no assertions to give; check the path", files.assertions);
  if (sink.bags.empty() && !files.descriptions.empty())
    fail("{} has no descriptions to give; check the path", files.descriptions);
  Index left_out = 0;
  for (const auto& [relation, count] : sink.unknown_relations) left_out += count;
  if (left_out > 0)
    warnings.push_back(fmt::format(
        "left out {} with a relation that the model lacks, such as '{}'; `blendspace update` adds "
        "relations",
        counted(left_out, "given assertion"),
        text::excerpt(sink.unknown_relations.begin()->first)));
  if (sink.weightless > 0)
    warnings.push_back(
        fmt::format("left out {} of weight 0", counted(sink.weightless, "given assertion")));
}

/// Those of a stored assertion of the relation, which the rankers take such an assertion to have.
graph::SourceBits usual_sources(const OpenModel& opened, Relation relation) {
  for (const model::Feature& holder : opened.features.of(forwards(relation))) {
    if (const graph::Run run = opened.graph->run(holder.named, forwards(relation));
        !run.ends.empty())
      return opened.graph->sources(run.first_edge);
  }
  return graph::bit_of_source(0);
}

void add_assertions(const OpenModel& opened, const GivenSink& sink, GivenRows& rows) {
  const model::StoredModel& model = opened.model;
  std::map<Triple, double> weights;
  for (const auto& [start, relation, end, weight] : sink.assertions) {
    const auto [from, to] =
        std::pair(static_cast<Concept>(start->second), static_cast<Concept>(end->second));
    weights[{from, relation, to}] += weight;
    if (from != to && model.recipe.is_symmetric(model.relations[relation]))
      weights[{to, relation, from}] += weight;
  }
  std::map<Relation, graph::SourceBits> sources;
  for (const auto& [triple, weight] : weights) {
    if (!sources.contains(triple.relation))
      sources[triple.relation] = usual_sources(opened, triple.relation);
    // As in a source, a denial wins a draw.
    rows.stated.push_back(weight > 0 ? triple : graph::codes_of(model).denial_of(triple));
    rows.additions.edges.push_back({rows.stated.back(), sources[triple.relation]});
  }
  std::ranges::sort(rows.stated);
}

/// In a bridged model, a new concept without `SOURCE:` lies where a concept that it is linked to
/// does.
void find_sources(const model::StoredModel& model, GivenRows& rows) {
  std::vector<int>& sources = rows.additions.new_sources;
  for (const std::string& label : rows.new_labels)
    sources.push_back(model::source_keeping(label, model.description.sources));
  const Index stored = model.description.rows;
  for (const Triple triple : rows.stated) {
    for (const auto& [own, other] :
         {std::pair(triple.start, triple.end), {triple.end, triple.start}}) {
      if (own >= stored && sources[own - stored] < 0)
        sources[own - stored] = other < stored ? model.own_source(other) : sources[other - stored];
    }
  }
}

/// Links each new phrase to the model's concepts for its words, as learning does.
void link_words(const OpenModel& opened, GivenRows& rows) {
  constexpr std::size_t most_linked_words = 8;
  const RelationCodes codes = graph::codes_of(opened.model);
  const std::vector<std::string> stopwords =
      text::default_stopwords(opened.model.recipe.sources.front().reading.stem);
  for (std::size_t n = 0; n < rows.new_labels.size(); ++n) {
    const std::vector<std::string_view> words = words_of(rows.new_labels[n]);
    if (words.size() < 2 || words.size() > most_linked_words) continue;
    for (const std::string_view& word : words) {
      const Item item =
          std::ranges::count(stopwords, word) == 0 ? opened.lexicon.find_quickly(word) : no_item;
      if (item == no_item || !opened.graph->is_stated(item)) continue;
      const Derived link = &word == &words.back() ? Derived::ends_in_word : Derived::has_word;
      rows.additions.edges.push_back({{static_cast<Concept>(opened.model.description.rows + n),
                                       codes.derived(link), static_cast<Concept>(item)},
                                      0});
    }
  }
}

void add_terms(const model::StoredModel& model, const GivenSink& sink, GivenRows& rows) {
  const bool uses_text = model.file.has(model::schema::learned::terms);
  ConceptDescriber describer(model);
  for (const GivenSink::Label& each : sink.labels) {
    const auto& [label, item] = each;
    std::vector<std::string_view> bags;
    if (const auto given = sink.bags.find(&each); given != sink.bags.end()) {
      bags.assign(given->second.begin(), given->second.end());
      rows.described[static_cast<Concept>(item)] = text::concept_terms(bags);
    }
    if (!uses_text || (model.is_row(item) && bags.empty())) continue;
    std::ranges::copy(model.values_of(model::schema::descriptions, label),
                      std::back_inserter(bags));
    std::ranges::sort(bags);
    erase_repeats(bags);
    rows.additions.terms[static_cast<Concept>(item)] =
        describer.terms_of(label, model.recipe.has_names() && bags.empty(), bags);
  }
}

}  // namespace

std::string spelt_as_built(const model::StoredModel& model, std::string_view written) {
  const recipe::Reading& reading = model.recipe.sources.front().reading;
  const std::string clean = text::clean_label(written);
  return reading.labels == recipe::Labels::fold
             ? text::other_spelling(clean,
                                    model::source_keeping(clean, model.description.sources) >= 0)
                   .value_or(clean)
             : clean;
}

GivenRows read_given(const OpenModel& opened, const GivenFiles& files, Warnings& warnings) {
  require_use_for(opened, files);
  GivenSink sink(opened);
  if (!files.assertions.empty()) input::read_alone({.paths = {files.assertions}}, sink);
  if (!files.descriptions.empty())
    input::read_alone(
        {.paths = {files.descriptions}, .format = std::string(recipe::descriptions_format)}, sink);
  account_for(sink, opened, files, warnings);

  GivenRows rows;
  for (auto& [label, item] : sink.labels) {
    if (item != no_item) continue;
    item = opened.model.description.rows + std::ssize(rows.new_labels);
    rows.new_labels.push_back(label);
  }
  add_assertions(opened, sink, rows);
  find_sources(opened.model, rows);
  if (opened.predictor.is_learned()) link_words(opened, rows);
  add_terms(opened.model, sink, rows);
  return rows;
}

}  // namespace blendspace::query
