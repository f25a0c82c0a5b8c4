#pragma once

#include "commands/question.hpp"

/// What the commands that read or list documents share.
namespace blendspace::commands {

struct FoundDocument : Excerpt {
  double score = 0;
};

/// Where the model keeps text, each gets its title and a snippet around the words of `wanted`.
std::vector<FoundDocument> with_excerpts(const Model& model, const std::vector<Match>& found,
                                         const std::string& wanted);

Columns<FoundDocument> document_columns(const Request& request);

/// With those that say how files of new rows or documents are read.
std::vector<Argument> with_reading_arguments(std::vector<Argument> arguments);
InputFiles input_files(std::vector<std::string> paths, const Request& request);

/// This rank's share of the items in the files that a request names. Every member is collective.
class NewItems {
 public:
  explicit NewItems(const Request& request);

  /// Has each item's own rank make a value of it, and gives those to `take` on the first rank, in
  /// the files' order. Only a few thousand are under way at a time.
  void for_each(const std::function<Value(const NewItem&)>& make,
                const std::function<void(Value&)>& take) const;

  /// Replies with the one row that `ask` gives for each item, in that order.
  void list(const std::function<Results(const NewItem&)>& ask, Reply& reply) const;

  const std::vector<NewItem>& mine() const { return items_.results; }

 private:
  const Ranks& ranks_;
  Answer<NewItem> items_;
};

}  // namespace blendspace::commands
