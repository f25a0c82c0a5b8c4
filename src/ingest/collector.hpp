#pragma once

#include "ingest/relation_rules.hpp"
#include "ingest/sink.hpp"
#include "ingest/terms.hpp"

namespace blendspace::ingest {

inline constexpr std::size_t longest_label = 64 << 10;
/// The relation from a word to each of its senses.
inline constexpr std::string_view sense_relation = "HasSense";

/// A label in its final spelling, under the options --labels and --senses.
std::string spelling_of(std::string_view written, const recipe::Reading& reading);

/// Gathers one rank's records of one source. A label is checked and spelt once, however often it
/// comes.
class Collector : public Sink {
 public:
  /// `terms` is needed for text alone.
  Collector(const recipe::Reading& reading, model::Content content, TermCounter* terms);

  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view language) override;
  void cell(std::string_view row, std::string_view column, double value) override;
  void implied_cell(std::string_view row, std::string_view column, double value) override;
  void document(std::string_view id, std::string_view text,
                std::span<const std::string> categories) override;
  void sense(std::string_view word, std::string_view sense, std::string_view alias) override;
  void filtered() override { ++records_.account.filtered; }

  Index records_met() const { return records_.account.used + records_.account.filtered; }

  /// Its account has this rank's `used` and `filtered`.
  Records finish();

  /// Ids, each with a digit that ranks its name's language and then the name.
  StringPairs names;
  StringTable document_ids;

 private:
  LocalIndex label(std::string_view written);
  const RelationRule& rule(std::string_view written, LocalIndex& number);
  bool wants_language(std::string_view language) const;

  const recipe::Reading& reading_;
  RelationRules relation_rules_;
  TermCounter* terms_;
  Records records_;
  Interner labels_;
  Interner relations_;
  std::vector<RelationRule> rules_;
  /// Files tend to repeat these from line to line.
  LocalIndex last_start_ = Interner::vacant;
  LocalIndex last_relation_ = Interner::vacant;
};

}  // namespace blendspace::ingest
