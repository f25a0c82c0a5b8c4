#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/records.hpp"
#include "ingest/terms.hpp"
#include "input/relation_rules.hpp"
#include "input/sink.hpp"
#include "parallel/comm.hpp"
#include "parallel/parts.hpp"

namespace blendspace::ingest {

/// The rows of tables, each with a label of its own until `number_repeats` has compared them.
struct ObservedRows {
  /// Positions in `Records::labels`.
  std::vector<LocalIndex> labels;
  /// For each, the first of its variables by name, and where it stands: text that sorts as the
  /// files and lines do.
  StringPairs places;
};

/// Collective. A row whose name an earlier row has, with the same variables, becomes `name (2)`,
/// and the next `name (3)`. `earlier` is what the source held before, if anything. Returns how many
/// were renamed.
Index number_repeats(parallel::Comm comm, Records& records, const ObservedRows& observations,
                     const Records* earlier, bool transposed);

/// `name` for `name (2)`.
std::string_view without_repeat_number(std::string_view label);

/// What one rank's reading has met, beside the records.
struct ReadCounts {
  std::array<Index, input::filter_count> filtered{};
  Index zero_weights = 0;
  /// The assertions that say which language they are in.
  Index with_language = 0;
};

/// Gathers one rank's records of one source. A label is checked and spelt once, however often it
/// comes.
class Collector : public input::Sink {
 public:
  /// `analysis` is needed for text alone. With `keeps_positions` off, as for a removal, the zeros
  /// that only give a matrix its shape go to `positions` and are no records.
  Collector(const recipe::Reading& reading, model::Content content, const model::Analysis& analysis,
            bool keeps_positions = true);

  /// Names the file that the next records come from, and what its local nodes belong to.
  void start_file(const std::string& name, const std::string& scope);

  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view language) override;
  void statement(const input::Term& start, std::string_view relation, const input::Term& end,
                 double weight) override;
  void cell(std::string_view row, std::string_view column, double value) override;
  void observation(std::string_view name, Index line, std::span<const std::string> variables,
                   std::span<const double> values) override;
  void position(std::string_view row, std::string_view column) override;
  void implied_cell(std::string_view row, std::string_view column, double value) override;
  void document(std::string_view id, std::string_view text,
                std::span<const std::string> categories) override {
    titled_document(id, "", text, categories);
  }
  void titled_document(std::string_view id, std::string_view title, std::string_view text,
                       std::span<const std::string> categories) override;
  void sense(std::string_view word, std::string_view sense, std::string_view alias) override;
  void name(std::string_view id, std::string_view name) override;
  void alias(std::string_view id, std::string_view name) override;
  void description(const input::Term& about, const input::Term& text) override;
  void attribute(const input::Term& about, std::string_view name, input::Quantity value) override;
  void filtered(input::FilterReason why) override;

  Index records_met() const { return records_.account.used + records_.account.filtered; }

  bool has_relations() const { return !rules_.empty(); }

  /// Whether a name in an option stands for a relation that was met.
  bool has_met_relation(std::string_view name) const;

  /// Collective. All that it has gathered so far.
  void save(parallel::ArraySink& sink);
  /// Local. Adds what a rank of an earlier run had gathered.
  void restore(const parallel::PartSource& saved);

  /// Its account has this rank's `used` and `filtered`.
  Records finish();

  ReadCounts tally;
  ObservedRows observations;
  Buffer<Record> positions;

 private:
  void take(const input::Term& start, std::string_view relation, input::Term end, double weight,
            bool has_terms);
  void take_name(const input::Term& id, const input::RelationRule& rule, const input::Term& name,
                 bool has_terms);
  void prune_names();
  /// Among assertions, a detail is none, and so counts as left out.
  void count_detail(input::FilterReason kind);
  LocalIndex label(std::string_view written, std::string_view qualifier = {});
  LocalIndex label(const input::Term& term);
  void label_later(const input::Term& term, LocalIndex& place);
  void label_all_that_wait();
  std::string spelt(const input::Term& term) const;
  Record cell_record(LocalIndex row, LocalIndex column, double value) const;
  const input::RelationRule& rule(std::string_view written);
  bool wants_language(std::string_view language) const;

  const recipe::Reading& reading_;
  input::RelationRules relation_rules_;
  std::optional<WordFinder> words_;
  /// Of descriptions, once one is met.
  std::optional<text::Analyser> analyser_;
  bool keeps_positions_;
  std::string file_;
  std::string scope_;
  Records records_;
  /// As they are written, with any qualifier after a byte that UTF-8 never has.
  Interner labels_;
  Interner relations_;
  std::vector<input::RelationRule> rules_;
  std::size_t names_after_pruning_ = 0;
  /// Finding a label misses the cache, so it waits for a few records while its slot is fetched.
  struct Waiting {
    std::array<char, 48> text;
    std::size_t length;
    LocalIndex* place = nullptr;
  };
  void settle(Waiting& waiting);
  std::array<Waiting, 8> waiting_{};
  std::size_t waited_ = 0;
  /// Files tend to repeat these from line to line.
  LocalIndex last_start_ = Interner::vacant;
  LocalIndex last_relation_ = Interner::vacant;
};

}  // namespace blendspace::ingest
