#include <algorithm>
#include <cstddef>

#include "core/sorted.hpp"
#include "core/strings.hpp"
#include "predict/evidence/kind.hpp"
#include "predict/run_words.hpp"
#include "predict/text_comparer.hpp"

namespace blendspace::predict {
namespace {

/// What the concepts' descriptions and names say.
struct TextNumbers {
  /// What the rest is to be compared with.
  struct Context {
    float words;
    float likest_analogue;
    /// How rare the words of its name are: the weight that they have in its text.
    float name_weight;
  };
  std::array<Context, 2> context;

  float cosine;
  float best_word;
  float name_cosine;
  float letter_cosine;

  /// How one end's text is like that of some concepts around the other end.
  struct Around {
    float best_cosine;
    float mean_cosine;
    float best_letters;
    /// It mentions one of them, or one of them mentions it.
    float mentions;
    float is_mentioned;
  };
  /// What one end's text says of the other end.
  struct OfEnd {
    Mention mention;
    /// The cosine, beside that of its likest analogue.
    float relative_cosine;
    /// Those that have the other end by this slot too, and the other end's other neighbours.
    Around fellows;
    Around neighbours;
    /// Of its analogues by text: the weighted share that has this answer, the likest that has, and
    /// the share that has the slot at all. Of those by name, the first two.
    float voting_share;
    float likest_voter;
    float holding_share;
    float name_voting_share;
    float likest_name_voter;
    /// How its words fit those of all that have the other end by this slot.
    RunWords::Fit fit;
    /// The likest of its analogues that is linked to the other end in any way, and the likest that
    /// leads there through one of its own answers.
    float likest_linked;
    float likest_beyond;
  };
  std::array<OfEnd, 2> ends;
};
static_assert(width_of<TextNumbers> == widths::text);

/// Of each of the two sorts around a concept, so many are compared.
constexpr std::size_t most_compared_texts = 10;
/// Each way of putting candidates forward has a list of this share of the usual length.
constexpr Index text_list_stride = 4;

/// A near analogue says far more than a distant one.
float say_of(const WeightedConcept& analogue) {
  return analogue.weight * analogue.weight * analogue.weight;
}

class TextGatherer final : public Gatherer {
 public:
  explicit TextGatherer(const Knowledge& known)
      : Gatherer(known),
        comparers_{TextComparer(texts_), TextComparer(texts_)},
        sums_(known.graph.concepts()) {}

  void nominate(const Question& question, Shortlist& shortlist) override {
    const auto add_sums = [&] {
      Best best(std::max<Index>(1, question.wanted / text_list_stride));
      sums_.drain([&](Concept answer, float sum) {
        if (best.admits(sum) && question.allows(answer)) best.offer(answer, sum);
      });
      shortlist.add_list(best.take(), 2);
    };
    for (const TextField field : text_fields) {
      for (const WeightedConcept& analogue : texts_.analogues(named_, field))
        sums_.add(analogue.concept_id, analogue.weight);
      add_sums();
    }
    // A glance leaves out what takes a search.
    if (!question.most_work) {
      sum_mentioned();
      add_sums();
      sum_mentioning();
      add_sums();
    }
    sum_votes();
    add_sums();
    sum_like_known();
    add_sums();
    sum_around_analogues();
    add_sums();
    if (question.most_work) return;
    sum_by_words();
    add_sums();
  }

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    const std::size_t here = named_side();
    for (std::size_t a = 0; a < answers.size(); ++a) {
      const Concept answer = answers[a].answer;
      comparers_[1].hold(answer);
      survey(answer, mirror(slot_), surveys_[1]);
      const TextLikeness likeness =
          answer != named_ ? comparers_[0].compare(answer) : TextLikeness();
      TextNumbers found{.cosine = likeness.cosine,
                        .best_word = likeness.best_word,
                        .name_cosine = likeness.name_cosine,
                        .letter_cosine = likeness.letter_cosine};
      for (const std::size_t own : {0, 1}) {
        const std::size_t side = own == 0 ? here : 1 - here;
        found.context[side] = surveys_[own].context;
        found.ends[side] = seen_from(own, answers[a].ends[1 - side].run, answers[a].own > 0);
        found.ends[side].mention = own == 0 ? likeness.of_other : likeness.of_held;
        found.ends[side].relative_cosine =
            likeness.cosine /
            std::max(likeness.cosine + 1e-6F, found.context[side].likest_analogue);
      }
      out.set(a, found);
    }
  }

  void illustrate(Triple triple, ScorePart& part) override {
    TextComparer& comparer = comparers_[1];
    StrongestCases cases;
    from_both_ends(triple, [&](Concept here, Slot slot, Concept there) {
      comparer.hold(here);
      constexpr float most_of_a_name = 0.6F;
      if (here != there && comparer.compare(there).of_other.share > most_of_a_name)
        part.remarks.push_back({here, "(has a description that mentions)", "", there});
      constexpr std::size_t most_searched = 1000;
      for_each_spaced(known_.graph.run(there, mirror(slot)).ends, most_searched, [&](Concept like) {
        if (const float cosine = comparer.compare(like).cosine; like != here && cosine > 0)
          cases.offer(triple_of(like, slot, there), cosine);
      });
    });
    if (triple.start != triple.end) remark_on_words(triple.start, triple.end, part);
    part.assertions = cases.take();
    while (part.assertions.size() > 1) part.assertions.pop_back();
    for (const Triple like : part.assertions)
      like.end == triple.end ? remark_on_words(triple.start, like.start, part)
                             : remark_on_words(triple.end, like.end, part);
  }

 private:
  /// What is the same for one end, whichever the other is.
  struct Survey {
    Concept concept_id = no_concept;
    TextNumbers::Context context{};
    float holding_share = 0;
    /// Even samples of the concepts that its slot leads to, and that its other slots do.
    std::vector<Concept> answers;
    std::vector<Concept> neighbours;
    /// Where its likest analogues lead, each with that analogue's cosine: by any slot, and in two
    /// steps of its own. The likest come first.
    std::vector<WeightedConcept> linked;
    std::vector<WeightedConcept> beyond;
  };

  void prepare() override {
    comparers_[0].hold(named_);
    survey(named_, slot_, surveys_[0]);
  }

  void survey(Concept own, Slot slot, Survey& found) const {
    const graph::Graph& graph = known_.graph;
    const std::span<const TermWeight> words = texts_.terms(own, TextField::words);
    const std::span<const WeightedConcept> analogues = texts_.analogues(own, TextField::words);
    found.concept_id = own;
    found.context = {log_count(words.size()), analogues.empty() ? 0 : analogues.front().weight, 0};
    for (const TermWeight& each : words)
      found.context.name_weight += each.name_share > 0 ? each.weight * each.weight : 0;
    float all = 0;
    float holding = 0;
    found.linked.clear();
    found.beyond.clear();
    constexpr std::size_t most_followed_ends = 4;
    constexpr std::size_t most_linked = 120;
    for (const WeightedConcept& analogue :
         analogues.first(std::min(analogues.size(), most_compared_texts))) {
      all += analogue.weight;
      const graph::Run answers = graph.run(analogue.concept_id, slot);
      holding += answers.ends.empty() ? 0 : analogue.weight;
      const auto add_ends = [&](const graph::Run& run, std::vector<WeightedConcept>& to) {
        if (run.ends.size() > most_followed_ends || to.size() > most_linked) return;
        for (const Concept end : run.ends) to.push_back({end, analogue.weight});
      };
      graph.for_each_stated_run(analogue.concept_id, [&](const graph::Run& run) {
        if (run.slot != slot) add_ends(run, found.linked);
      });
      for (const Concept answer : answers.ends.size() <= 2 ? answers.ends : answers.ends.first(0))
        add_ends(graph.run(answer, slot), found.beyond);
    }
    found.holding_share = all > 0 ? holding / all : 0;

    found.answers.clear();
    found.neighbours.clear();
    const auto [first, end] = graph.runs_of(own);
    const std::size_t of_each_run =
        std::max<std::size_t>(1, 2 * most_compared_texts / std::max<Index>(2, end - first));
    graph.for_each_stated_run(own, [&](const graph::Run& run) {
      std::vector<Concept>& sample = run.slot == slot ? found.answers : found.neighbours;
      if (sample.size() < 2 * most_compared_texts)
        for_each_spaced(run.ends, run.slot == slot ? most_compared_texts : of_each_run,
                        [&](Concept each) { sample.push_back(each); });
    });
  }

  /// `own` is 0 for the named concept and 1 for the answer. `theirs` is the other one's run.
  TextNumbers::OfEnd seen_from(std::size_t own, const graph::Run& theirs, bool is_known) const {
    const Survey& here = surveys_[own];
    if (here.context.words == 0) return {};
    TextNumbers::OfEnd found{.fellows = compare_all(own, surveys_[1 - own].answers),
                             .neighbours = compare_all(own, surveys_[1 - own].neighbours),
                             .holding_share = here.holding_share};
    std::tie(found.voting_share, found.likest_voter) =
        poll(texts_.analogues(here.concept_id, TextField::words), theirs);
    std::tie(found.name_voting_share, found.likest_name_voter) =
        poll(texts_.analogues(here.concept_id, TextField::letters), theirs);
    if (!theirs.ends.empty())
      found.fit = all_spread(words_of_run(theirs)->fit_of(here.concept_id, is_known));
    const auto likest_in = [&](const std::vector<WeightedConcept>& reached) {
      const auto first =
          std::ranges::find(reached, surveys_[1 - own].concept_id, &WeightedConcept::concept_id);
      return first != reached.end() ? first->weight : 0;
    };
    found.likest_linked = likest_in(here.linked);
    found.likest_beyond = likest_in(here.beyond);
    return found;
  }

  std::shared_ptr<const RunWords> words_of_run(const graph::Run& run) const {
    return run_words_.get(run.number, [&] { return RunWords(texts_, run); });
  }

  TextNumbers::Around compare_all(std::size_t own, std::span<const Concept> others) const {
    TextNumbers::Around found{};
    float compared = 0;
    for (const Concept other : others) {
      if (other == surveys_[own].concept_id) continue;
      const TextLikeness likeness = comparers_[own].compare(other);
      found = {std::max(found.best_cosine, likeness.cosine), found.mean_cosine + likeness.cosine,
               std::max(found.best_letters, likeness.letter_cosine),
               std::max(found.mentions, likeness.of_other.strength()),
               std::max(found.is_mentioned, likeness.of_held.strength())};
      ++compared;
    }
    found.mean_cosine = spread(found.mean_cosine / std::max(compared, 1.0F));
    found.best_cosine = spread(found.best_cosine);
    return found;
  }

  /// The share of the analogues that are in the run, and the likest that is.
  static std::pair<float, float> poll(std::span<const WeightedConcept> analogues,
                                      const graph::Run& run) {
    float all = 0;
    float voting = 0;
    float likest = 0;
    for (const WeightedConcept& analogue : run.ends.empty() ? analogues.first(0) : analogues) {
      all += say_of(analogue);
      if (!run.has(analogue.concept_id)) continue;
      voting += say_of(analogue);
      likest = std::max(likest, analogue.weight);
    }
    return {voting > 0 ? spread(voting / all) : 0, likest};
  }

  /// Of concepts with one name, the better known come first.
  float familiarity(Concept concept_id) const {
    constexpr float per_log_degree = 0.05F;
    return 1 + per_log_degree * log_count(known_.graph.degree(concept_id));
  }

  /// These add up a list of candidates each.
  void sum_mentioned() {
    constexpr float least_prominence = 0.5F;
    for (const TermWeight& word : heaviest_words()) {
      texts_.for_each_holder(word.term, Holding::in_name, [&](const WeightedConcept& holder) {
        sums_.add(holder.concept_id, holder.weight * holder.weight *
                                         familiarity(holder.concept_id) *
                                         (least_prominence + word.prominence));
      });
    }
  }
  void sum_mentioning() {
    for (const TermWeight& word : heaviest_words()) {
      if (word.name_share == 0) continue;
      texts_.for_each_holder(word.term, Holding::anywhere, [&](const WeightedConcept& holder) {
        // One that has this answer from elsewhere is seldom looking for another.
        constexpr float share_if_answered = 0.4F;
        const bool is_answered = !known_.graph.run(holder.concept_id, mirror(slot_)).ends.empty();
        sums_.add(holder.concept_id,
                  word.name_share * (1 + holder.weight) * (is_answered ? share_if_answered : 1));
      });
    }
  }
  void sum_votes() {
    for (const TextField field : text_fields) {
      for (const WeightedConcept& analogue : texts_.analogues(named_, field)) {
        const std::span<const Concept> ends = known_.graph.run(analogue.concept_id, slot_).ends;
        if (ends.size() > widest_nominating_run) continue;
        for (const Concept answer : ends) sums_.add(answer, say_of(analogue));
      }
    }
  }
  void sum_like_known() {
    constexpr std::size_t most_consulted = 30;
    const auto add_analogues = [&](Concept known) {
      for (const TextField field : text_fields) {
        for (const WeightedConcept& analogue : texts_.analogues(known, field)) {
          constexpr float share_if_answered = 0.3F;
          const bool is_answered =
              !known_.graph.run(analogue.concept_id, mirror(slot_)).ends.empty();
          sums_.add(analogue.concept_id, say_of(analogue) * (is_answered ? share_if_answered : 1));
        }
      }
    };
    for_each_spaced(known_.graph.run(named_, slot_).ends, most_consulted, add_analogues);
    if (surveys_[0].answers.empty()) std::ranges::for_each(surveys_[0].neighbours, add_analogues);
  }

  void sum_around_analogues() {
    for (const auto* reached : {&surveys_[0].linked, &surveys_[0].beyond}) {
      for (const WeightedConcept& each : *reached) sums_.add(each.concept_id, say_of(each));
    }
  }
  /// The answers of those that share a rare word with the named concept.
  void sum_by_words() {
    constexpr float commonest_word = 100;
    constexpr std::size_t most_answers = 8;
    for (const TermWeight& word : heaviest_words()) {
      const float holders = texts_.holder_count(word.term);
      if (holders > commonest_word) continue;
      texts_.for_each_holder(word.term, Holding::anywhere, [&](const WeightedConcept& holder) {
        const std::span<const Concept> ends = known_.graph.run(holder.concept_id, slot_).ends;
        if (ends.size() > most_answers) return;
        for (const Concept answer : ends) sums_.add(answer, 1 / (holders + assumed_failures));
      });
    }
  }

  /// Of the named concept: those of its name, and then the earliest.
  std::vector<TermWeight> heaviest_words() const {
    constexpr std::size_t most_sought = 20;
    const std::span<const TermWeight> all = texts_.terms(named_, TextField::words);
    std::vector<TermWeight> words(all.begin(), all.end());
    std::ranges::stable_sort(words, std::greater(), [](const TermWeight& each) {
      return std::tuple(each.name_share > 0, each.prominence, each.weight);
    });
    words.resize(std::min(words.size(), most_sought));
    return words;
  }

  void remark_on_words(Concept one, Concept other, ScorePart& part) {
    constexpr Index most_shown = 4;
    TextComparer& comparer = comparers_[1];
    comparer.hold(one);
    Best shared(most_shown);
    comparer.for_each_shared(other, TextField::words,
                             [&](const TermWeight& held, const TermWeight& theirs) {
                               shared.offer(held.term, held.weight * theirs.weight);
                             });
    std::vector<std::string> words;
    for (const Scored& each : shared.take())
      words.push_back("'" + texts_.word(static_cast<TermNumber>(each.item)) + "'");
    constexpr float like_spelling = 0.3F;
    if (!words.empty()) {
      part.remarks.push_back({one, "(shares " + join(words, ", ") + " with)", "", other});
    } else if (comparer.compare(other).letter_cosine > like_spelling) {
      part.remarks.push_back({one, "(is spelt like)", "", other});
    }
  }

  const Texts& texts_ = *known_.details.texts;
  /// That of the named concept, and that of the present answer.
  std::array<TextComparer, 2> comparers_;
  std::array<Survey, 2> surveys_;
  graph::Sums sums_;
  static constexpr std::size_t most_run_word_bytes = 48 << 20;
  /// By the run's number.
  Cache<Index, RunWords> run_words_{most_run_word_bytes};
};

}  // namespace

EvidenceKind kinds::text() {
  return {.name = "text",
          .make = make_gatherer<TextGatherer>,
          .context = offsetof(TextNumbers, cosine) / sizeof(float),
          .applies = [](const Knowledge& known) { return known.details.texts != nullptr; }};
}

}  // namespace blendspace::predict
