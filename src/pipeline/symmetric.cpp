#include <algorithm>
#include <set>

#include "blend/steps.hpp"
#include "core/error.hpp"
#include "core/sorted.hpp"
#include "core/strings.hpp"
#include "input/relation_rules.hpp"
#include "pipeline/prepared.hpp"
#include "text/labels.hpp"

namespace blendspace::pipeline {
namespace {

std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t shown = 20;
  if (names.size() > shown) {
    names.resize(shown);
    names.emplace_back("...");
  }
  return join(names, ", ");
}

/// What an IRI has in common with its folded label.
std::string brief(std::string_view label) { return lower_ascii(text::short_relation(label)); }

/// Collective. The labels that some source says are of the type owl:SymmetricProperty.
std::vector<std::string> declared_symmetric(const blend::Blend& blend, std::size_t sources) {
  Buffer<Index> rows;
  for (const blend::Block& block : std::span(blend.blocks).first(sources)) {
    for (std::size_t j = 0; j < block.keys.size(); ++j) {
      const model::Slot slot = blend::slot_in(block.keys[j]);
      if (!model::is_feature(slot) || model::open_side(slot) != model::Side::start ||
          !blend.relations[model::relation_of(slot)].ends_with("type") ||
          brief(blend.names.owned[blend::name_of(block.keys[j])]) != "symmetricproperty")
        continue;
      for (std::size_t i = block.starts[j]; i < block.starts[j + 1]; ++i) {
        if (block.values[i] > 0) rows.push_back(blend.touched[block.rows[i]]);
      }
    }
  }
  if (!blend.comm.any(!rows.empty())) return {};
  std::ranges::sort(rows);
  erase_repeats(rows);
  const StringTable labels =
      parallel::Halo(blend.comm, blend.names.owners, rows).fetch(blend.names.owned);
  std::vector<std::string> declared;
  for (std::size_t i = 0; i < labels.size(); ++i) declared.emplace_back(labels[i]);
  return blend.comm.all_gather(declared);
}

void point_out_declared(const Prepared& prepared) {
  std::set<std::string> declared;
  for (const std::string& label :
       declared_symmetric(prepared.blend, prepared.recipe.sources.size()))
    declared.insert(brief(label));
  std::vector<std::string> unnamed;
  std::ranges::copy_if(
      prepared.blend.relations, std::back_inserter(unnamed), [&](const std::string& relation) {
        return declared.contains(brief(relation)) && !prepared.recipe.is_symmetric(relation);
      });
  if (!unnamed.empty())
    log::note(fmt::format(
        "the sources declare these relations symmetric: {}. Name them in --symmetric to make "
        "their mirrors known",
        first_few(unnamed)));
}

}  // namespace

bool has_removals(const recipe::Recipe& recipe) {
  return std::ranges::any_of(recipe.sources, [](const recipe::Source& source) {
    return std::ranges::any_of(source.changes, &recipe::Change::removes);
  });
}

void resolve_symmetric(recipe::Recipe& recipe, const std::vector<std::string>& relations) {
  std::vector<std::string> spelt;
  for (const std::string& name : recipe.symmetric) {
    const std::size_t before = spelt.size();
    std::ranges::copy_if(relations, std::back_inserter(spelt), [&](const std::string& relation) {
      return input::is_named_among({&name, 1}, relation);
    });
    if (spelt.size() > before) continue;
    if (!has_removals(recipe))
      fail<UsageError>("--symmetric names '{}', which is no relation of the sources; {}", name,
                       relations.empty() ? "they have no assertions, so leave it out"
                                         : "choose among " + first_few(relations));
    // A later update may bring the relation back.
    log::warn(fmt::format("--symmetric names '{}', of which the sources have nothing left", name));
    spelt.push_back(name);
  }
  std::ranges::sort(spelt);
  erase_repeats(spelt);
  recipe.symmetric = std::move(spelt);
}

void apply_symmetric(Prepared& prepared) {
  blend::Blend& blend = prepared.blend;
  resolve_symmetric(prepared.recipe, blend.relations);
  point_out_declared(prepared);
  if (prepared.recipe.symmetric.empty()) return;
  std::vector<bool> is_symmetric;
  is_symmetric.reserve(blend.relations.size());
  for (const std::string& relation : blend.relations)
    is_symmetric.push_back(prepared.recipe.is_symmetric(relation));
  blend.comm.agree([&] {
    for (std::size_t s = 0; s < prepared.recipe.sources.size(); ++s) {
      if (prepared.description.sources[s].content == model::Content::assertions)
        add_mirrors(blend, is_symmetric, blend.blocks[s]);
    }
  });
}

}  // namespace blendspace::pipeline
