#include <gtest/gtest.h>

#include <cmath>

#include "core/error.hpp"
#include "model/model.hpp"
#include "pipeline/build.hpp"
#include "support/shared_folder.hpp"
#include "update/update.hpp"

namespace blendspace::updating {
namespace {

/// Starts from a model of the diagonal matrix (4, 3, 1), whose file is then gone.
class Update : public ::testing::Test {
 protected:
  Update() {
    const std::string cells = folder.write("m.tsv", "r\tx\t4\ns\ty\t3\nt\tz\t1\n");
    pipeline::build(comm, recipe::make_recipe(
                              {"m=" + cells},
                              {{"format", {"cells"}}, {"rank", {"2"}}, {"output", {job.model}}}));
    comm.barrier();
    if (comm.is_root()) std::filesystem::remove(cells);
  }

  parallel::Comm comm = parallel::Comm::world();
  testing::SharedFolder folder;
  std::string output = folder.path() / "new.h5";
  UpdateJob job{.model = folder.path() / "old.h5", .settings = {{"output", {output}}}};
};

TEST_F(Update, SolvesTheChangedMatrix) {
  job.added = {folder.write("more.tsv", "u\ty\t4\n")};
  job.removed = {folder.write("less.tsv", "r\tx\t4\n")};
  update(comm, job);
  const model::StoredModel updated(output);
  // The column y is now (3, 4).
  EXPECT_NEAR(updated.values.at(0), 5, 1e-4);
  EXPECT_NEAR(updated.values.at(1), 1, 1e-4);
  EXPECT_EQ(updated.rows.labels.find("r"), -1);
  const std::vector<recipe::Change>& steps = updated.recipe.sources.at(0).changes;
  EXPECT_EQ(steps.size(), 2);
  EXPECT_TRUE(steps.at(0).removes);
}

TEST_F(Update, FoldsARowInOnKeptAxes) {
  job.added = {folder.write("more.tsv", "u\ty\t0.3\n")};
  job.keeps_axes = true;
  update(comm, job);
  const model::StoredModel before(job.model);
  const model::StoredModel after(output);
  EXPECT_EQ(after.values, before.values);
  EXPECT_EQ(after.factor(after.rows.labels.find("r")), before.factor(before.rows.labels.find("r")));
  // A v / σ, on the second axis.
  EXPECT_NEAR(std::abs(after.factor(after.rows.labels.find("u")).at(1)), 0.3 / 3, 1e-3);
}

TEST_F(Update, RefusesToRemoveWhatIsNotThere) {
  job.removed = {folder.write("less.tsv", "q\tx\t1\n")};
  EXPECT_THROW(update(comm, job), InputError);
  EXPECT_FALSE(std::filesystem::exists(output));
}

UpdatePlan plan_for(const UpdateJob& job) {
  return plan_update(recipe::make_recipe({"a=a.tsv", "b=b.tsv"}, {}), job, false);
}

TEST(Plan, TellsAdditionsFromNewSources) {
  const UpdatePlan plan = plan_for({.added = {"b=more.tsv", "c=new.tsv"}, .removed = {"a"}});
  EXPECT_EQ(plan.recipe.part_names(), (std::vector<std::string>{"b", "c"}));
  EXPECT_EQ(plan.additions.size(), 1);
  EXPECT_EQ(plan.additions.at(0).files.paths, std::vector<std::string>{"more.tsv"});
}

TEST(Plan, RefusesWhatCouldNotEqualARebuild) {
  EXPECT_NO_THROW(plan_for({.settings = {{"weight", {"b=2"}}}}));
  EXPECT_THROW(plan_for({}), UsageError);
  EXPECT_THROW(plan_for({.added = {"whose.tsv"}}), UsageError);
  EXPECT_THROW(plan_for({.removed = {"a", "b"}}), UsageError);
  EXPECT_THROW(plan_for({.added = {"a=more.tsv"}, .settings = {{"rank", {"7"}}}}), UsageError);
}

}  // namespace
}  // namespace blendspace::updating
