#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "input/pipes.hpp"
#include "query/session.hpp"

namespace blendspace {

struct Model::State {
  explicit State(const std::string& path);

  /// Gives `work` a session of its own, and adds all its warnings to what it returns.
  template <class Work>
  auto with_warnings(Work work) const {
    query::Session session(opened);
    session.among = among;
    session.warnings = filter_warnings;
    const log::Capture capture(session.warnings);
    auto result = work(session);
    result.warnings = std::move(session.warnings);
    return result;
  }

  /// The same, for work that returns the results alone.
  template <class Work>
  auto answer(Work work) const {
    return with_warnings([&](query::Session& session) {
      auto results = work(session);
      return Answer<typename decltype(results)::value_type>{std::move(results)};
    });
  }

  /// The same, for work that reads the user's files.
  template <class Work>
  auto reading(Work work) const {
    const input::PipeScope pipes(1);
    return with_warnings(work);
  }

  /// Lets a session see what this model has been given, for the questions that can use it.
  template <class Work>
  auto seeing_given(Work work) const {
    return [this, work](query::Session& stored) {
      if (!given) return work(stored);
      query::Session session(opened, given);
      session.among = among;
      session.warnings = given_warnings;
      auto results = work(session);
      stored.warnings.insert(stored.warnings.end(), session.warnings.begin(),
                             session.warnings.end());
      return results;
    };
  }

  std::shared_ptr<const query::OpenModel> opened;
  std::shared_ptr<const query::Given> given;
  std::vector<std::string> given_warnings;
  AnswerFilter filter;
  std::shared_ptr<const query::AnswerSet> among;
  std::vector<std::string> filter_warnings;
  ModelSummary summary;
};

inline Index checked_top(Index top) {
  if (top < 1) fail<UsageError>("top must be at least 1");
  return top;
}

inline std::vector<Match> labelled(const model::StoredModel& model,
                                   const std::vector<Scored>& found) {
  std::vector<Match> matches;
  matches.reserve(found.size());
  for (const auto& [item, score] : found)
    matches.push_back({model::readable(model.label(item)), score});
  return matches;
}

/// What `Model::info_json` has as text.
nlohmann::ordered_json info_of(const Model& opened);

}  // namespace blendspace
