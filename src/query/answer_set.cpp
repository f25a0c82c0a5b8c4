#include "query/answer_set.hpp"

#include <cctype>
#include <optional>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/sorted.hpp"
#include "core/strings.hpp"
#include "graph/places.hpp"
#include "input/table.hpp"
#include "query/session.hpp"
#include "text/fields.hpp"
#include "text/labels.hpp"

namespace blendspace::query {
namespace {

/// What a relation makes of its start: a member of its end, a narrower class, or either.
enum class Typing { member, subclass, either };

/// By the last part of its name, so that an IRI, a CURIE and a bare word all count.
std::optional<Typing> usual_typing(std::string_view relation) {
  std::string name = lower_ascii(relation.substr(relation.find_last_of(":/#") + 1));
  std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0; });
  const auto is_among = [&](std::string_view names) {
    return std::ranges::count(words_of(names), name) > 0;
  };
  if (is_among("type hastype p31 instanceof instancehypernym")) return Typing::member;
  if (is_among("subclassof p279")) return Typing::subclass;
  if (is_among("isa hypernym")) return Typing::either;
  return {};
}

std::vector<std::pair<Slot, Typing>> typing_slots(const Session& session,
                                                  const AnswerFilter& filter) {
  const std::vector<std::string>& relations = session.model.relations;
  const std::vector<std::string>& named =
      filter.type_relations.empty() ? session.model.recipe.type_relations : filter.type_relations;
  std::vector<std::pair<Slot, Typing>> slots;
  for (const std::string& name : named) {
    const auto relation = static_cast<Relation>(session.lexicon.require_relation(name));
    slots.emplace_back(backwards(relation),
                       usual_typing(relations[relation]).value_or(Typing::either));
  }
  for (Relation r = 0; r < relations.size() && named.empty(); ++r) {
    if (const std::optional<Typing> typing = usual_typing(relations[r]))
      slots.emplace_back(backwards(r), *typing);
  }
  if (slots.empty())
    fail(
        "--type needs a relation that puts a concept in a class, such as IsA or rdf:type, and the "
        "model has none of the usual ones; name its own with --type-relations");
  return slots;
}

/// Where nothing is a member, as in an ontology, the narrower classes are the answers.
std::vector<Concept> members_of_type(const Session& session, const AnswerFilter& filter) {
  session.model.require_cells("--type");
  const auto slots = typing_slots(session, filter);
  const Item type = session.find(filter.type);
  if (type == no_item)
    fail("--type: the model has no class '{}'; {}", text::excerpt(filter.type),
         session.lexicon.remedy_for(filter.type, model::Kind::concept_label));
  const graph::Graph& graph = session.known_graph();
  graph::Places classes(graph.concepts());
  classes.add(static_cast<Concept>(type));
  std::vector<Concept> members;
  for (std::size_t next = 0; next < classes.met().size(); ++next) {
    for (const auto& [slot, typing] : slots) {
      for (const Concept below : graph.run(classes.met()[next], slot).ends) {
        if (typing != Typing::member) classes.add(below);
        if (typing != Typing::subclass && below != type) members.push_back(below);
      }
    }
  }
  if (members.empty()) members.assign(classes.met().begin() + 1, classes.met().end());
  if (members.empty())
    fail(
        "--type: nothing is in the class '{}'; name a class that has members, or the relations "
        "that put them there with --type-relations",
        session.label(type));
  return members;
}

std::vector<Concept> starting_with(const Session& session, const std::string& start) {
  const model::StoredModel& model = session.model;
  require_utf8(start);
  std::vector<std::string> starts{start};
  for (const model::SourceSummary& source : model.description.sources) {
    if (source.apart) starts.push_back(source.prefix() + start);
  }
  std::vector<Concept> found;
  const auto add = [&](Item item) {
    if (item != no_item) found.push_back(static_cast<Concept>(item));
  };
  for (const std::string& each : starts) {
    const model::Strings& labels = model.rows.labels;
    for (Index i = labels.lower_bound(each); i < labels.size() && labels[i].starts_with(each); ++i)
      add(i);
  }
  for (const std::string& label : session.ids.labels_with_ids_from(start))
    add(session.lexicon.exact(label));
  for (Item item = model.description.rows; session.given && item < session.given->graph.concepts();
       ++item) {
    if (session.label(item).starts_with(start)) add(item);
  }
  if (found.empty())
    fail("--prefix: no label or id starts with '{}'; check its case and spelling",
         text::excerpt(start));
  return found;
}

/// A line is a label, or a row of a table that starts with one.
Item concept_on(const Session& session, std::string_view line) {
  const auto find = [&](std::string_view text) {
    if (text::is_bracketed_iri(text)) text = text.substr(1, text.size() - 2);
    return text::is_utf8(text) ? session.find(text) : no_item;
  };
  if (const Item item = find(trimmed(line)); item != no_item) return item;
  for (const char separator : {'\t', ',', ';'}) {
    input::FieldSplitter splitter(separator);
    const std::vector<std::string> fields = input::fields_or_none(splitter, line);
    if (const Item item = fields.empty() ? no_item : find(fields.front()); item != no_item)
      return item;
    if (fields.size() > 1) break;
  }
  return no_item;
}

std::vector<Concept> listed_in(Session& session, const std::string& path) {
  constexpr input::Role heading{"label labels id ids concept concepts name entity iri uri node"};
  std::vector<Concept> found;
  Index unknown = 0;
  std::string first_unknown;
  input::for_each_line(path, [&](std::string_view line, Index number) {
    if (line.find_first_not_of(" \t,;") == std::string_view::npos) return;
    if (const Item item = concept_on(session, line); item != no_item)
      return found.push_back(static_cast<Concept>(item));
    if (found.empty() && heading.is_named(line.substr(0, line.find_first_of("\t,;")))) return;
    if (!input::is_comment(line) && unknown++ == 0)
      first_unknown = fmt::format("{}: '{}'", input::place_of(path, number), text::excerpt(line));
  });
  if (found.empty())
    fail("--among: {} names no concept of the model; give a label or an id a line", path);
  if (unknown > 0)
    session.warnings.push_back(fmt::format("--among has {} that the model lacks, such as {}",
                                           counted(unknown, "label"), first_unknown));
  return found;
}

}  // namespace

AnswerSet::AnswerSet(Session& session, const AnswerFilter& filter) {
  if (session.model.is_transposed())
    fail<UsageError>(
        "--among, --type and --prefix need concepts as rows; build with --bridge-layout normal");
  bool is_first = true;
  const auto narrow_to = [&](std::vector<Concept> allowed) {
    std::ranges::sort(allowed);
    erase_repeats(allowed);
    if (!std::exchange(is_first, false))
      std::erase_if(allowed, [&](Concept each) { return !has(each); });
    members_ = std::move(allowed);
  };
  if (!filter.among.empty()) narrow_to(listed_in(session, filter.among));
  if (!filter.type.empty()) narrow_to(members_of_type(session, filter));
  if (!filter.prefix.empty()) narrow_to(starting_with(session, filter.prefix));
  if (members_.empty()) fail("no concept meets all of --among, --type and --prefix; leave one out");
}

}  // namespace blendspace::query
