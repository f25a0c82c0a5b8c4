#include "curation/duplicates/entries.hpp"

#include <algorithm>

#include "core/sorted.hpp"
#include "core/strings.hpp"

namespace blendspace::curation {
namespace {

class GraphEntries : public Entries {
 public:
  explicit GraphEntries(const query::Session& opened)
      : session(opened),
        graph(*opened.graph),
        has_marks_(opened.model.file.has(model::schema::distinct)) {}

  double all_traits() const override { return static_cast<double>(graph.edges()); }

 protected:
  bool are_marked_distinct(EntryId one, EntryId other) const {
    if (!has_marks_) return false;
    // Entries are numbered in the order of their labels.
    return std::ranges::count(
               session.model.values_of(model::schema::distinct, label(std::min(one, other))),
               label(std::max(one, other))) > 0;
  }

  const query::Session& session;
  const graph::Graph& graph;

 private:
  bool has_marks_;
};

class ConceptEntries : public GraphEntries {
 public:
  explicit ConceptEntries(const query::Session& opened) : GraphEntries(opened) {
    for (Relation r = 0; r < graph.codes.stated; ++r) {
      if (session.model.recipe.learning.joins_opposites(session.model.relations[r]) ||
          session.model.relations[r].ends_with("differentFrom"))
        opposing_.insert(opposing_.end(), {forwards(r), backwards(r)});
      tells_apart_.push_back(!joins_the_same(r));
    }
  }

  EntryId count() const override { return graph.concepts(); }
  std::string label(EntryId entry) const override { return session.model.label(entry); }
  std::string name(EntryId entry) const override {
    const std::string whole = label(entry);
    return session.model.own_source(entry) < 0 ? whole : whole.substr(whole.find(':') + 1);
  }
  bool is_compared(EntryId entry) const override {
    return session.may_answer(entry) && graph.is_stated(entry);
  }
  bool may_be_one(EntryId one, EntryId other) const override {
    return session.model.own_source(one) == session.model.own_source(other) &&
           std::ranges::none_of(opposing_,
                                [&](Slot slot) { return graph.run(one, slot).has(other); }) &&
           !are_marked_distinct(one, other);
  }
  Index links(EntryId one, EntryId other) const override {
    Index count = 0;
    graph.for_each_stated_run(one, [&](const graph::Run& run) {
      count += tells_apart_[relation_of(run.slot)] && run.has(other) ? 1 : 0;
    });
    return count;
  }

  Index degree(EntryId entry) const override { return graph.stated_degree(entry); }
  Index rough_degree(EntryId entry) const override { return graph.degree(entry); }
  std::vector<Trait> traits(EntryId entry, Index most) const override {
    const double stride =
        std::max(1.0, static_cast<double>(degree(entry)) / static_cast<double>(most));
    std::vector<Trait> found;
    double next = 0;
    graph.for_each_stated_run(entry, [&](const graph::Run& run) {
      const auto size = static_cast<double>(run.ends.size());
      while (next < size) {
        if (const Concept end = run.ends[static_cast<std::size_t>(next)]; end != entry)
          found.push_back({run.slot, end});
        next += stride;
      }
      next -= size;
    });
    return found;
  }
  Triple assertion(EntryId entry, Trait trait) const override {
    return triple_of(entry, trait.group, trait.end);
  }
  std::span<const Concept> ends(EntryId entry, std::uint32_t group) const override {
    return graph.run(entry, group).ends;
  }
  std::span<const std::uint32_t> groups(EntryId entry, Concept end,
                                        std::vector<std::uint32_t>& room) const override {
    room.clear();
    const auto runs_at = [&](Concept each) {
      const auto [first, last] = graph.runs_of(each);
      return last - first;
    };
    const bool is_forward = runs_at(entry) <= runs_at(end);
    graph.for_each_stated_run(is_forward ? entry : end, [&](const graph::Run& run) {
      if (run.has(is_forward ? end : entry))
        room.push_back(is_forward ? run.slot : mirror(run.slot));
    });
    return room;
  }
  std::span<const EntryId> holders(Trait trait, std::vector<EntryId>& /*room*/) const override {
    return graph.run(trait.end, mirror(trait.group)).ends;
  }
  std::span<const EntryId> holders(Concept end, std::vector<EntryId>& room) const override {
    room.clear();
    graph.for_each_stated_run(end, [&](const graph::Run& run) {
      room.insert(room.end(), run.ends.begin(), run.ends.end());
    });
    return room;
  }
  Index holder_count(Concept end) const override { return graph.degree(end); }

 private:
  /// By its name, or because it often leads from a concept to itself.
  bool joins_the_same(Relation relation) const {
    constexpr std::size_t asked_starts = 200;
    constexpr double least_looping_share = 0.05;
    const std::string name = lower_ascii(session.model.relations[relation]);
    double starts = 0;
    double loops = 0;
    for_each_spaced(session.features.of(forwards(relation)), asked_starts,
                    [&](const model::Feature& start) {
                      ++starts;
                      loops += graph.run(start.named, forwards(relation)).has(start.named) ? 1 : 0;
                    });
    return loops > least_looping_share * starts ||
           std::ranges::any_of(std::array{"sameas", "same_as", "exactmatch", "synonym"},
                               [&](const char* ending) { return name.ends_with(ending); });
  }

  std::vector<bool> tells_apart_;
  std::vector<Slot> opposing_;
};

class RelationEntries : public GraphEntries {
 public:
  explicit RelationEntries(const query::Session& opened) : GraphEntries(opened) {
    constexpr std::size_t counted_starts = 1000;
    for (Relation r = 0; r < graph.codes.stated; ++r) {
      const std::span<const model::Feature> starts = session.features.of(forwards(r));
      std::size_t sum = 0;
      for_each_spaced(starts, counted_starts, [&](const model::Feature& start) {
        sum += graph.run(start.named, forwards(r)).ends.size();
      });
      degrees_.push_back(static_cast<Index>(
          sum * starts.size() / std::clamp<std::size_t>(starts.size(), 1, counted_starts)));
    }
  }

  EntryId count() const override { return graph.codes.stated; }
  std::string label(EntryId entry) const override { return session.model.relations[entry]; }
  std::string name(EntryId entry) const override { return label(entry); }
  bool is_compared(EntryId entry) const override { return degrees_[entry] > 0; }
  bool may_be_one(EntryId one, EntryId other) const override {
    return !are_marked_distinct(one, other);
  }
  Index links(EntryId /*one*/, EntryId /*other*/) const override { return 0; }

  Index degree(EntryId entry) const override { return degrees_[entry]; }
  Index rough_degree(EntryId entry) const override { return degrees_[entry]; }
  std::vector<Trait> traits(EntryId entry, Index most) const override {
    const std::span<const model::Feature> starts = session.features.of(forwards(entry));
    const auto of_each = static_cast<std::size_t>(
        degrees_[entry] <= most ? most : std::max<Index>(1, most / std::ssize(starts)));
    std::vector<Trait> found;
    for_each_spaced(starts, most, [&](const model::Feature& start) {
      for_each_spaced(graph.run(start.named, forwards(entry)).ends, of_each, [&](Concept end) {
        found.push_back({static_cast<Concept>(start.named), end});
      });
    });
    return found;
  }
  Triple assertion(EntryId entry, Trait trait) const override {
    return {trait.group, entry, trait.end};
  }
  std::span<const Concept> ends(EntryId entry, std::uint32_t group) const override {
    return graph.run(group, forwards(entry)).ends;
  }
  std::span<const std::uint32_t> groups(EntryId entry, Concept end,
                                        std::vector<std::uint32_t>& /*room*/) const override {
    return graph.run(end, backwards(entry)).ends;
  }
  std::span<const EntryId> holders(Trait trait, std::vector<EntryId>& room) const override {
    room.clear();
    graph.for_each_stated_run(trait.group, [&](const graph::Run& run) {
      if (is_forwards(run.slot) && run.has(trait.end)) room.push_back(relation_of(run.slot));
    });
    return room;
  }
  std::span<const EntryId> holders(Concept end, std::vector<EntryId>& room) const override {
    room.clear();
    graph.for_each_stated_run(end, [&](const graph::Run& run) {
      if (!is_forwards(run.slot)) room.push_back(relation_of(run.slot));
    });
    return room;
  }
  Index holder_count(Concept end) const override {
    const auto [first, last] = graph.runs_of(end);
    return last - first;
  }

 private:
  std::vector<Index> degrees_;
};

}  // namespace

std::unique_ptr<Entries> Entries::concepts_of(const query::Session& session) {
  return std::make_unique<ConceptEntries>(session);
}

std::unique_ptr<Entries> Entries::relations_of(const query::Session& session) {
  return std::make_unique<RelationEntries>(session);
}

}  // namespace blendspace::curation
