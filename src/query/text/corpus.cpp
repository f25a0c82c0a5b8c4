#include "query/text/corpus.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"

namespace blendspace::query {
namespace {

// Each takes a word's count in a document, and that document's length over the mean.

double bm25_weight(double count, double length) {
  constexpr double saturation = 1.2;
  constexpr double length_weight = 0.75;
  return count * (saturation + 1) /
         (count + saturation * (1 - length_weight + length_weight * length));
}

double inb2_weight(double count, double length) {
  const double at_mean_length = count * std::log2(1 + 1 / length);
  return at_mean_length / (at_mean_length + 1);
}

}  // namespace

Corpus::Corpus(const Space& space, const Lexicon& lexicon) : space_(space), lexicon_(lexicon) {
  const std::vector<model::SourceSummary>& sources = space.model.description.sources;
  const auto found =
      std::ranges::find(sources, model::Content::documents, &model::SourceSummary::content);
  if (found == sources.end()) return;
  source_ = static_cast<int>(found - sources.begin());
  prefix_ = found->prefix();
}

int Corpus::source() const {
  if (!exists())
    fail("{} has no documents, which this question needs; build it from a corpus",
         space_.model.file.path());
  return source_;
}

Bag Corpus::analyse(std::string_view text) const {
  require_utf8(text);
  const model::Analysis& analysis = space_.model.description.sources[source()].analysis;
  return readers_.with([&] { return TextReader{analyser_for(analysis)}; },
                       [&](TextReader& reader) { return count_terms(text, reader); });
}

Bag Corpus::count_terms(std::string_view text, TextReader& reader) const {
  // The common words are soon back.
  constexpr std::size_t most_remembered = 200'000;
  if (reader.rows_of_stems.size() > most_remembered) reader.rows_of_stems.clear();
  const bool was_text = !space_.model.description.sources[source_].analysis.stem.empty();
  const auto row_of = [&](const std::string& stems) {
    const auto [known, is_new] = reader.rows_of_stems.try_emplace(stems, no_item);
    if (is_new) known->second = was_text ? term_of_stem(stems) : term(stems);
    return known->second;
  };
  const bool has_phrases = was_text && !space_.model.relations.empty();
  const std::vector<text::Analyser::Term> terms = reader.analyser.terms(text);
  Bag bag;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    std::string stems;
    std::string words;
    for (std::size_t j = i;
         j < std::min(terms.size(), i + (has_phrases ? text::longest_phrase : 1)); ++j) {
      stems.append(j > i ? " " : "").append(terms[j].stem);
      words.append(j > i ? " " : "").append(terms[j].word);
      // What no document has may still be a concept of another source.
      Item row = row_of(stems);
      if (row == no_item && has_phrases)
        row = j == i ? lexicon_.find(words) : lexicon_.exact(words);
      if (row == no_item && has_phrases) row = lexicon_.exact(stems);
      if (row != no_item && space_.model.is_row(row)) {
        bag.counts[row] += 1;
      } else if (j == i && std::ranges::count(bag.unknown, words) == 0) {
        bag.unknown.push_back(words);
      }
    }
  }
  return bag;
}

Corpus::Inverted Corpus::invert() const {
  const model::StoredModel& model = space_.model;
  model.require_cells("keyword ranking");
  const std::span<const Item> all = space_.table(model::Kind::document).items();
  const auto for_each_count = [&](auto visit) {
    for (std::size_t s = 0; s < model.description.sources.size(); ++s) {
      const model::StoredBlock& block = model.blocks[s];
      for (Index place = 0; model.description.sources[s].content == model::Content::documents &&
                            place < block.columns.size();
           ++place) {
        const auto document = static_cast<LocalIndex>(
            std::ranges::lower_bound(all, model.column_item(block.columns[place])) - all.begin());
        for (Index i = block.starts[place], end = block.starts[place + 1]; i < end; ++i)
          visit(block.rows[i], Posting{document, static_cast<float>(block.values[i])});
      }
    }
  };
  Inverted index{
      std::vector<std::size_t>(model.description.rows + 2, 0), {}, std::vector(all.size(), 0.0)};
  for_each_count([&](Index row, Posting /*posting*/) { ++index.starts.at(row + 2); });
  std::partial_sum(index.starts.begin(), index.starts.end(), index.starts.begin());
  index.postings.resize(index.starts.back());
  for_each_count([&](Index row, Posting posting) {
    index.postings[index.starts[row + 1]++] = posting;
    index.lengths.at(posting.document) += posting.count;
  });
  return index;
}

std::span<const Corpus::Posting> Corpus::postings(Item term) const {
  const Inverted& index = inverted();
  return std::span(index.postings)
      .subspan(index.starts[term], index.starts[term + 1] - index.starts[term]);
}

Vector Corpus::keyword_scores(const Bag& query, Keywords formula) const {
  const std::vector<double>& lengths = inverted().lengths;
  const auto count = static_cast<double>(lengths.size());
  const double mean_length = std::accumulate(lengths.begin(), lengths.end(), 0.0) / count;
  Vector scores(lengths.size(), 0.0F);
  for (const auto& [term, times] : query.counts) {
    const auto frequency = static_cast<double>(postings(term).size());
    const double rarity = std::log(1 + (count - frequency + 0.5) / (frequency + 0.5));
    double occurrences = 0;
    for (const Posting& posting : postings(term)) occurrences += posting.count;
    for (const auto& [document, n] : postings(term)) {
      const double length = lengths[document] / mean_length;
      const double weight = formula == Keywords::bm25 ? times * bm25_weight(n, length)
                                                      : std::sqrt(times) * inb2_weight(n, length) *
                                                            (occurrences + 1) / frequency;
      scores[document] += static_cast<float>(rarity * weight);
    }
  }
  return scores;
}

}  // namespace blendspace::query
