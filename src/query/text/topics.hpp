#pragma once

#include <string_view>
#include <vector>

#include "blendspace/questions.hpp"
#include "query/session.hpp"

/// What a topic is shown by.
namespace blendspace::query {

/// `relevance` favours the words that are far likelier in the topic than elsewhere. By
/// `probability` alone, a corpus's commonest words lead every topic.
enum class WordOrder { probability, relevance };

/// As --ranking spells it; the model's own default for an empty name.
WordOrder word_order_named(const model::StoredModel& model, std::string_view name);

/// The first words of each of the first `count` topics. A score is the word's probability there.
std::vector<std::vector<Scored>> topic_words(const Session& session, Index count, Index top,
                                             WordOrder order);

/// Their first phrases, if the model has any. A score is the number of times that the phrase is
/// expected to stand in that topic.
std::vector<std::vector<Match>> topic_phrases(const Session& session, Index count, Index top);

}  // namespace blendspace::query
