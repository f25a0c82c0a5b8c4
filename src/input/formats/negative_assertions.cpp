#include "input/formats/rdf.hpp"

namespace blendspace::input {
namespace {

constexpr std::string_view owl = "http://www.w3.org/2002/07/owl#";

std::string_view name_in_owl(std::string_view iri) {
  return iri.starts_with(owl) ? iri.substr(owl.size()) : "";
}

}  // namespace

bool NegativeAssertions::may_have_part(std::string_view line) {
  return line.find(owl) != std::string_view::npos;
}

void NegativeAssertions::statement(const Term& start, std::string_view relation, const Term& end,
                                   double weight) {
  const std::string_view name = name_in_owl(relation);
  if (name == "sourceIndividual") {
    parts_[std::string(start.text)].start = OwnedTerm(end);
  } else if (name == "assertionProperty") {
    parts_[std::string(start.text)].relation = end.text;
  } else if (name == "targetIndividual" || name == "targetValue") {
    parts_[std::string(start.text)].end = OwnedTerm(end);
  } else if (!relation.ends_with("#type") || name_in_owl(end.text) != "NegativePropertyAssertion") {
    if (rest_ != nullptr) rest_->statement(start, relation, end, weight);
    return;
  }
  filtered(FilterReason::part);
}

void NegativeAssertions::filtered(FilterReason why) {
  if (rest_ != nullptr) rest_->filtered(why);
}

std::vector<std::string> NegativeAssertions::started() const {
  std::vector<std::string> nodes;
  for (const auto& [node, parts] : parts_) {
    if (!parts.start.text.empty()) nodes.push_back(node);
  }
  return nodes;
}

void NegativeAssertions::give(const std::string& node, Sink& sink) const {
  const auto found = parts_.find(node);
  if (found == parts_.end()) return;
  const auto& [start, relation, end] = found->second;
  if (!start.text.empty() && !relation.empty() && !end.text.empty())
    sink.statement(start.view(), relation, end.view(), -1);
}

void NegativeAssertions::give_all(Sink& sink) const {
  for (const std::string& node : started()) give(node, sink);
}

}  // namespace blendspace::input
