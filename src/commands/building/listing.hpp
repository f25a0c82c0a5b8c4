#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "commands/id_columns.hpp"
#include "core/output_file.hpp"

namespace blendspace::commands {

/// Writes a job's list as another system loads it, to the file of -o or as the reply's text. It is
/// for the first rank alone.
class Listing {
 public:
  /// Whether the request has -o or --format.
  static bool is_wanted(const Request& request);
  /// @throws UsageError for a format that does not suit the list.
  Listing(const Request& request, const ColumnNames& headings, PairPrefixes prefixes, Reply& reply);

  /// A row as the list's columns give it.
  void add(Value row);
  void finish();

 private:
  enum class Style { tsv, csv, ntriples, neo4j, sssom, json };
  static Style style_of(const Request& request);

  void write(const std::string& text);
  std::string relation_id(const Value& row) const;
  std::string table_line(const Value& row) const;
  std::string statement(const Value& row);
  std::string relationship(const Value& row) const;
  std::string mapping(const Value& row);
  std::string iri(const std::string& id);
  std::string curie(const std::string& id);
  std::string mapping_head() const;

  const Request& request_;
  Reply& reply_;
  PairPrefixes prefixes_;
  Style style_;
  bool has_pairs_;
  /// The keys of the two concepts.
  std::string first_;
  std::string second_;
  ColumnNames columns_;
  std::optional<OutputFile> file_;
  Index rows_ = 0;
  std::string first_minted_;
  /// SSSOM declares its prefixes before the rows that use them, so those wait here.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> waiting_{nullptr, std::fclose};
  std::map<std::string, std::string> prefixes_by_space_;
};

}  // namespace blendspace::commands
