#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "blendspace/questions.hpp"
#include "graph/features.hpp"
#include "query/space/space.hpp"
#include "query/text/corpus.hpp"
#include "text/description.hpp"

/// Places what the model has not seen, without changing the model.
namespace blendspace::query {

struct Placement {
  /// In the coordinates of U Σ and V Σ; for topics, the proportions.
  Vector coordinates;
  /// The share of its weighted cells' squared norm that lies outside the axes. For topics, the
  /// share of its words that the model lacks.
  double unexplained = 1;
  /// The terms, columns or features that the model lacks.
  std::vector<std::string> unknown;
  /// Of a sentence in a model without documents: the concepts in it.
  std::vector<Item> concepts;

  /// Where it lies among the vectors of `Space`.
  Vector direction(const model::StoredModel& model) const;
};

class Placer {
 public:
  Placer(const Lexicon& lexicon, const graph::Features& features, const Corpus& corpus,
         const Space& space)
      : lexicon_(lexicon),
        features_(features),
        corpus_(corpus),
        space_(space),
        model_(space.model) {}

  /// A concept, by what is said of it.
  struct Described {
    struct Feature {
      Item named;
      /// It leads from there to the concept.
      model::Slot slot;
      double weight;
    };
    std::vector<Feature> features = {};
    /// Columns of a plain matrix, with their values.
    std::map<Item, double> cells = {};
    std::vector<text::ConceptTerm> terms = {};
  };

  Placement place(const Described& described) const;
  Bag bag_of(const NewItem& document) const;
  Placement place(const NewItem& item) const;
  Placement place(const Bag& document) const;
  /// Topic proportions by a fixed number of EM steps from a uniform start, the topics held fixed.
  Vector topic_proportions(const std::map<Item, double>& counts) const;

 private:
  Placement place_sentence(const std::string& sentence) const;
  Placement project(const std::map<Item, double>& cells, bool of_rows) const;
  Placement project_centred(const std::map<Item, double>& cells, bool of_rows) const;
  void add_row_cells(std::size_t block, const std::map<Item, double>& raw,
                     std::map<Item, double>& cells) const;

  void add_description_cells(const model::StoredBlock& block,
                             std::span<const text::ConceptTerm> terms,
                             std::map<Item, double>& cells) const;

  /// The mean of a PCA model's observations.
  struct Centre {
    std::vector<double> means;
    std::vector<double> coordinates;
    double squared_norm;
  };
  const Centre& centre(bool of_rows) const;

  const Lexicon& lexicon_;
  const graph::Features& features_;
  const Corpus& corpus_;
  const Space& space_;
  const model::StoredModel& model_;
  /// Over the columns, and over the rows. A model has one of them.
  std::array<Lazy<Centre>, 2> centres_;
  Lazy<std::vector<double>> prior_;
};

}  // namespace blendspace::query
