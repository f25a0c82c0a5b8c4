#include <gtest/gtest.h>

#include <cstring>
#include <sstream>

#include "core/error.hpp"
#include "exports/exports.hpp"
#include "support/files.hpp"

namespace blendspace::exports {
namespace {

/// As h5py reads them from the fixture, which has 81 rows and 247 columns.
constexpr std::array singular_values{1.69966024, 1.50122971, 1.44227136,
                                     1.39911837, 1.39911837, 1.39165309};

class Export : public ::testing::Test {
 protected:
  static VectorChoice concepts(Scale scale) {
    return {model::Kind::concept_label, scale, query::any_source};
  }

  query::Session session{testing::project_root() / "tests/fixtures/format-2/svd.h5"};
  testing::ScratchFolder folder;
  std::string path = folder.path() / "out";
};

TEST_F(Export, ScalesEachAxisToItsSingularValueOrToOne) {
  for (const Scale scale : {Scale::sigma, Scale::none}) {
    const Vectors vectors = chosen_vectors(session, concepts(scale));
    std::array<double, 6> squares{};
    for (std::size_t i = 0; i < vectors.values.size(); ++i)
      squares.at(i % 6) += std::pow(vectors.values[i], 2);
    for (std::size_t l = 0; l < 6; ++l)
      EXPECT_NEAR(std::sqrt(squares[l]), scale == Scale::sigma ? singular_values[l] : 1, 1e-4);
  }
}

TEST_F(Export, GivesChosenLabelsInTheirOrder) {
  const std::vector<std::string> labels{"dog", "cat"};
  VectorChoice choice = concepts(Scale::unit);
  choice.labels = &labels;
  const Vectors vectors = chosen_vectors(session, choice);
  EXPECT_EQ(vectors.labels, labels);
  EXPECT_NEAR(query::norm(std::span(vectors.values).first(6)), 1, 1e-6);
}

TEST_F(Export, WritesNumPysFormat) {
  write_vectors(session, concepts(Scale::none), FileFormat::npy, path);
  const std::string bytes = testing::read_file(path);
  EXPECT_TRUE(bytes.starts_with("\x93NUMPY\x01"));
  const std::size_t start = 10 + static_cast<unsigned char>(bytes.at(8));
  EXPECT_EQ(start % 64, 0);
  EXPECT_NE(bytes.substr(0, start).find("'shape': (81, 6)"), std::string::npos);
  const std::vector<float> stored = session.model.file.whole<float>("/rows/factors");
  ASSERT_EQ(bytes.size() - start, stored.size() * sizeof(float));
  EXPECT_EQ(std::memcmp(&bytes[start], stored.data(), bytes.size() - start), 0);
  EXPECT_EQ(std::ranges::count(testing::read_file(path + ".rows.txt"), '\n'), 81);
}

TEST_F(Export, WritesTheMatrixThatWasFactored) {
  write_matrix(session.model, path);
  std::istringstream text(testing::read_file(path));
  std::string banner;
  std::getline(text, banner);
  EXPECT_EQ(banner, "%%MatrixMarket matrix coordinate real general");
  Index rows = 0;
  Index columns = 0;
  Index cells = 0;
  text >> rows >> columns >> cells;
  EXPECT_EQ(std::pair(rows, columns), (std::pair<Index, Index>(81, 247)));
  // uᵀ A v is the first singular value.
  double product = 0;
  Index row = 0;
  Index column = 0;
  for (double value = 0; text >> row >> column >> value; --cells)
    product += session.model.rows.factors.row(row - 1)[0] * value *
               session.model.columns.factors.row(column - 1)[0];
  EXPECT_EQ(cells, 0);
  EXPECT_NEAR(product, singular_values[0], 1e-4);
}

TEST_F(Export, WritesNothingWhereThereIsNoRotation) {
  VectorChoice choice = concepts(Scale::sigma);
  choice.aligned = true;
  EXPECT_THROW(write_vectors(session, choice, FileFormat::tsv, path), InputError);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(Export, ASlimCopyHasTheFactorsAndNoCellsOrFolders) {
  write_slim(session, path);
  const model::StoredModel slim(path);
  EXPECT_FALSE(slim.has_cells);
  EXPECT_EQ(slim.file.whole<float>("/rows/factors"),
            session.model.file.whole<float>("/rows/factors"));
  EXPECT_NE(session.model.recipe.sources.at(0).reading.paths.at(0).find('/'), std::string::npos);
  EXPECT_EQ(slim.recipe.sources.at(0).reading.paths.at(0).find('/'), std::string::npos);
}

TEST_F(Export, WritesPlacedItemsOneAtATime) {
  PlacementFile placed(path, "id", {.items = 2, .label_bytes = 7, .rank = 2});
  placed.add({.label = "lark", .vector = {1, 2}, .unexplained = 0.5});
  placed.add({.label = "jay", .vector = {3, 4}, .unexplained = 0.25});
  placed.commit();
  const model::File file(path);
  EXPECT_EQ(file.whole<float>("/vectors"), (std::vector<float>{1, 2, 3, 4}));
  EXPECT_EQ(file.whole<double>("/unexplained"), (std::vector{0.5, 0.25}));
  EXPECT_EQ(model::Strings(file, "/labels")[1], "jay");
}

}  // namespace
}  // namespace blendspace::exports
