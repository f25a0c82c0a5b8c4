#pragma once

#include <string>
#include <vector>

#include "model/category_fit.hpp"
#include "model/description.hpp"
#include "model/file.hpp"
#include "model/model.hpp"
#include "recipe/recipe.hpp"

/// What older models and checkpoints did not store: what stands in for it, or what the user is told
/// where nothing can. Every function is local.
namespace blendspace::model::older {

/// Fills in what format 1 left unsaid. A key that is merely missing takes its default, which is
/// what older files meant: `keeps_signs` is false, since format 1 took C++ and C# for C.
void complete(Description& description);

/// Format 1 did not record what an update removed.
void warn_if_recipe_lacks_removals(const Description& description);

/// Format 1 kept a source's final cells, and not the records that they were derived from. Only
/// plain text can be had back from those, and then with one spelling for each term.
[[noreturn]] void fail_without_records(const File& file, const std::string& source);
void warn_of_lost_spellings(const std::string& source);

/// Format 1 has none. What stands in for them gives every text its one best label.
LabellingRule labelling_rule(const File& file);

/// Whether a slim copy or a report may have the model's phrases; warns if not. Early files of
/// format 2 did not count a phrase's documents, and so may quote a single one.
bool may_hand_on_phrases(const File& file, const recipe::Recipe& recipe,
                         const Description& description);

/// Whether the file keeps the order of a text's words though --keep-text did not ask for that, as
/// early files of format 2 do. Whatever is written from it must have counts in its place.
bool has_unasked_word_order(const File& file, const recipe::Recipe& recipe);

/// Whether a file of a checkpoint has this identity. A state of format 1 does not say, and is taken
/// to belong to the matrix beside it.
bool has_identity(const File& checkpoint, const std::string& identity);

/// Format 1 did not keep a bridge's links.
[[noreturn]] void fail_without_links(const File& file);

/// A model without `schema::non_matches` lists every pair of its bridges as a link, even one that
/// was marked as no match. The marks are not stored, but a pair without a positive weight carried
/// nothing positive across, and the bridge's cells show that.
class ListedLinks {
 public:
  explicit ListedLinks(const StoredModel& model);

  /// `from` is of the bridge's first source. True also where the cells cannot tell.
  bool is_match(Item from, Item to) const;

 private:
  const StoredModel& model_;
  bool may_have_non_matches_;
  /// For the normal layout: the rows with a positive cell in a source, and in a bridge.
  std::vector<bool> in_source_;
  std::vector<bool> in_bridge_;
};

}  // namespace blendspace::model::older
