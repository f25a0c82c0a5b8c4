#include <algorithm>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"
#include "core/random.hpp"
#include "parallel/partition.hpp"
#include "pipeline/learn.hpp"
#include "query/predict/predict.hpp"

namespace blendspace::pipeline {

namespace {

using evaluate::WrittenTriple;

/// More would cost time and memory, and teach a ranker of this size little.
constexpr std::size_t most_triples_used = 20'000;

/// This rank's share of an even sample, which does not depend on the order of the lines.
std::vector<WrittenTriple> share_of(parallel::Comm comm, std::vector<WrittenTriple> all,
                                    const std::string& path) {
  if (all.size() > most_triples_used) {
    log::note(fmt::format("{}: learning from an even sample of {} of its {} triples", path,
                          with_commas(most_triples_used), with_commas(std::ssize(all))));
    std::ranges::nth_element(
        all, all.begin() + most_triples_used, {}, [](const WrittenTriple& each) {
          return mix(mix(hash(each.start), hash(each.relation)), hash(each.end));
        });
    all.resize(most_triples_used);
  }
  const auto share = parallel::Partition::even(comm, std::ssize(all));
  return {all.begin() + share.begin(), all.begin() + share.end()};
}

void account_for_unknown(parallel::Comm comm, const std::string& path, std::size_t given,
                         std::size_t usable) {
  const auto all = comm.sum<Index>(given);
  const auto left = comm.sum<Index>(usable);
  if (all > 0 && left == 0)
    fail("no triple of {} has concepts and a relation that the model has; check its spelling",
         path);
  if (left < all)
    log::note(fmt::format("{}: left out {} with a concept or a relation that the model lacks", path,
                          counted(all - left, "triple")));
}

}  // namespace

LearningFiles::LearningFiles(parallel::Comm comm, const recipe::Recipe& recipe)
    : comm_(comm),
      validation_path_(recipe.collective.validation),
      judged_path_(recipe.learning.judged) {
  comm.agree([&] {
    if (!validation_path_.empty()) {
      std::vector<WrittenTriple> all = evaluate::read_triples(validation_path_);
      if (std::ranges::none_of(all, [](const WrittenTriple& each) { return each.value > 0; }))
        fail("{} has no true triples; check its fourth column", validation_path_);
      if (const auto zeros =
              std::erase_if(all, [](const WrittenTriple& each) { return each.value == 0; });
          zeros > 0)
        log::note(fmt::format("{}: left out {} of weight 0; --judged takes false assertions",
                              validation_path_, counted(static_cast<Index>(zeros), "triple")));
      validation_ = share_of(comm, std::move(all), validation_path_);
    }
    if (judged_path_.empty()) return;
    evaluate::JudgedFile file = evaluate::read_judged(judged_path_);
    unmarked_ = file.unmarked;
    if (unmarked_ > 0)
      log::warn(
          fmt::format("{}: left out {} without a mark", judged_path_, counted(unmarked_, "row")));
    const std::vector<double> truths = file.truths();
    for (std::size_t i = 0; i < truths.size(); ++i) file.marked[i].value = truths[i];
    judged_ = share_of(comm, std::move(file.marked), judged_path_);
  });
}

std::vector<Triple> LearningFiles::validation(const query::Session& model) const {
  const RelationCodes codes = graph::codes_of(model.model);
  std::vector<Triple> triples;
  std::size_t with_one_new_end = 0;
  comm_.agree([&] {
    for (const WrittenTriple& written : validation_) {
      const evaluate::FoundTriple found{model.lexicon.find_quickly(written.start),
                                        model.lexicon.find_relation(written.relation),
                                        model.lexicon.find_quickly(written.end)};
      if (found.is_whole())
        triples.push_back(written.value > 0 ? found.numbers() : codes.denial_of(found.numbers()));
      with_one_new_end +=
          found.relation >= 0 && (found.start == model::no_item) != (found.end == model::no_item);
    }
  });
  if (!comm_.any(!triples.empty()) && comm_.any(with_one_new_end > 0)) {
    log::warn(fmt::format(
        "every triple of {} names a concept that the model lacks, as those of `split --cold` do; "
        "so the ranker is fitted on assertions that are held out of the sources",
        validation_path_));
    return {};
  }
  account_for_unknown(comm_, validation_path_, validation_.size(), triples.size());
  return comm_.all_gather(triples);
}

std::vector<learning::JudgedWording> LearningFiles::judged(const query::Session& model) const {
  const auto phrase = [&](const std::string& text) {
    return query::Phrase{text, model.lexicon.find_quickly(text)};
  };
  std::vector<learning::JudgedWording> usable;
  comm_.agree([&] {
    for (const WrittenTriple& written : judged_) {
      const int relation = model.lexicon.find_relation(written.relation);
      predict::Wording wording = wording_of(model, phrase(written.start), relation,
                                            phrase(written.end), query::Borrowing::where_lacking);
      if (!wording.starts.empty() && !wording.ends.empty())
        usable.push_back({std::move(wording), static_cast<float>(written.value)});
    }
  });
  account_for_unknown(comm_, judged_path_, judged_.size(), usable.size());
  return usable;
}

}  // namespace blendspace::pipeline
