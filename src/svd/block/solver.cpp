#include "svd/block/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/random.hpp"
#include "svd/block/differences.hpp"
#include "svd/block/state.hpp"

namespace blendspace::svd {
namespace {

/// A solve begins with a *survey*: so many steps without a filter, whose Ritz values estimate the
/// spectrum. Any start takes as many before its result is believed.
constexpr Index survey_steps = 7;
/// Estimates aim this far below the tolerance, to leave room for rounding and for locking.
constexpr double margin = 0.7;
/// The filter stays within ±1 below its cut. A vector that it raises by less than this lies at the
/// cut or below, where its filtered value does not tell its eigenvalue.
constexpr double least_amplification = 1.1;
/// A Ritz value is surely below another once its residual is this share of the gap between them.
constexpr double residual_per_gap = 0.05;
/// A product's rounding error is about epsilon times the largest eigenvalue. Where that is this
/// many times what the tolerance allows the last wanted one, locking cannot save float32.
constexpr double hopeless_rounding = 100;
/// The filter may raise the largest eigenvalue this many times tolerance / epsilon above the last
/// wanted one. Its rounding errors lie mostly along vectors that are projected out again.
constexpr double range_per_precision = 25;
/// Up to this, the residuals pass without mending, which costs more than a high degree gains.
constexpr double range_without_mending = 5;
/// Past this, small components would be lost even in float64.
constexpr double widest_range = 1e9;
/// A locked vector's error passes to all later ones, so it may use only this share of theirs.
constexpr double locked_error_share = 0.3;
/// From this degree on, filtering pays, and locking more vectors first would gain little.
constexpr int useful_degree = 4;
/// The steps that a filtered run may take beyond two for each wanted panel before its cut is
/// doubted.
constexpr Index patience_steps = 10;
/// A residual of up to so many tolerances may pass after the next step.
constexpr double within_reach = 10;
/// Waiting to look at the Ritz values adds at most one step to so many.
constexpr Index steps_per_wait = 4;
/// Eigenvalues within this many roundings of the largest count as 0.
constexpr double noise_roundings = 8;
/// The Ritz vectors are off by about as much as the basis is from orthogonal.
constexpr double loss_per_tolerance = 0.03;
/// A panel keeps a few lanes for what is not yet known.
constexpr Index most_known_lanes = lanes - 4;

/// A solve for a few vectors ends too soon to repay a new order, unless a network is in the way.
bool partitions_lines(const linalg::TallMatrix& matrix, const BlockRequest& request) {
  if (request.partitioning != Partitioning::where_it_pays)
    return request.partitioning == Partitioning::always;
  return request.rank > lanes || parallel::Nodes::of(matrix.comm).count() > 1;
}

template <class T>
class BlockSolver {
 public:
  BlockSolver(const std::shared_ptr<const Twins>& twins, const BlockRequest& request)
      : request_(request),
        gram_(twins, partitions_lines(twins->matrix, request)),
        differences_(*twins, gram_.take_differences(), request.rank),
        lanczos_{gram_, mix(request.seed), loss_per_tolerance * request.tolerance},
        work_{request.rank, twins->classes.total(),
              twins->matrix.comm.sum<Index>(twins->matrix.local_cells())},
        capacity_(merged_basis_panels(*twins, request.rank) * lanes) {}

  /// Goes on from `saved`, unless that is null.
  Spectrum solve(const parallel::ArraySource* saved) {
    parallel::Checkpoints none;
    parallel::Checkpoints& checkpoints =
        request_.checkpoints != nullptr ? *request_.checkpoints : none;
    if (saved != nullptr) {
      load_state(*saved, lanczos_, state_);
      if (gains_from_order() && !lanczos_.filter.is_plain()) rearrange(lanczos_.basis.front(), {});
      // What was locked under a looser tolerance would spoil all that follows.
      if (!lanczos_.locked.empty() && state_.tolerance > request_.tolerance) start_afresh();
    } else {
      start_afresh();
    }
    state_.tolerance = request_.tolerance;
    const auto save = [&](parallel::ArraySink& sink) { save_state(sink, lanczos_, state_); };
    while (!outcome_) {
      if (state_.iterations >= request_.max_iterations) {
        checkpoints.keep(state_.iterations, save);
        return {.iterations = state_.iterations, .outcome = Outcome::out_of_iterations};
      }
      if (state_.stage == Stage::finishing) gram_.settle();
      lanczos_.step();
      ++state_.iterations;
      ++state_.steps;
      if (is_check_due()) check(lanczos_.ritz());
      if (!outcome_) checkpoints.offer(state_.iterations, save);
    }
    return result();
  }

 private:
  using Stage = SolverState::Stage;
  using Outcome = Spectrum::Outcome;
  static constexpr double epsilon = std::numeric_limits<T>::epsilon();

  void start_afresh() {
    lanczos_.locked.clear();
    lanczos_.locked_values.clear();
    lanczos_.dominant_panels = 0;
    state_ = {.iterations = state_.iterations};
    Panel<T> start = lanczos_.random_panel();
    if (request_.known != nullptr) {
      for (const Buffer<double>& panel : std::get<Panels<double>>(request_.known->vectors))
        lanczos_.locked.push_back(gram_.placed(panel));
      for (const double value : request_.known->values)
        lanczos_.locked_values.push_back(value < 0 ? lanczos_.vacant : value * value);
      return begin(std::move(start), {}, Stage::finishing);
    }
    if (request_.start == nullptr || request_.start->size() > 1 || request_.rank > most_known_lanes)
      return begin(std::move(start), {}, Stage::surveying);
    // The random lanes find what the nearby matrix did not have.
    const Panel<T> near = gram_.placed_means(request_.start->front());
    for (std::size_t i = 0; i < start.size(); ++i)
      start[i] = static_cast<Index>(i % lanes) < request_.rank ? near[i] : start[i];
    begin(std::move(start), {}, Stage::finishing);
  }

  /// A solve for a few vectors ends too soon to repay rearranging.
  bool gains_from_order() const { return request_.rank > lanes; }

  void rearrange(const Panel<T>& guide, std::vector<Panel<T>*> panels) {
    for (Panel<T>& panel : lanczos_.locked) panels.push_back(&panel);
    for (Panel<T>& panel : lanczos_.basis) panels.push_back(&panel);
    gram_.rearrange(guide, panels);
  }

  void begin(Panel<T> start, ChebyshevFilter filter, Stage stage) {
    lanczos_.begin(std::move(start), filter);
    state_.stage = stage;
    state_.steps = 0;
    state_.next_check = filter.is_plain() ? std::min(survey_steps, capacity_ / lanes) : 2;
  }

  /// The differences of twins count as locked from the start.
  std::vector<double> locked_descending() const {
    std::vector<double> values = differences_.eigenvalues();
    values.insert(values.end(), lanczos_.locked_values.begin(), lanczos_.locked_values.end());
    std::erase(values, lanczos_.vacant);
    std::ranges::sort(values, std::greater());
    return values;
  }

  bool is_full() const { return lanczos_.size() >= capacity_; }
  bool is_check_due() const {
    const bool enough = lanczos_.size() + std::ssize(locked_descending()) > request_.rank;
    return is_full() ||
           (state_.steps >= state_.next_check && (enough || state_.stage != Stage::finishing));
  }

  /// How many Ritz values belong to the top `rank`, beside the locked ones. Of equals, the locked
  /// one stays.
  Index count_wanted(const Ritz& ritz, const std::vector<double>& locked) const {
    Index wanted = 0;
    for (std::size_t taken = 0; wanted + static_cast<Index>(taken) < request_.rank;) {
      const bool from_locked =
          taken < locked.size() && wanted < ritz.values.size() &&
          locked[taken] * (1 + request_.tolerance) + noise_ >= ritz.values[wanted];
      from_locked ? ++taken : ++wanted;
    }
    return wanted;
  }

  bool has_converged(const Ritz& ritz, Index i) const {
    return ritz.residuals[i] <= margin * request_.tolerance ||
           (lanczos_.filter.is_plain() && ritz.values[i] <= noise_);
  }

  /// Looks at the Ritz pairs, and decides what comes next: the end, another stage, or more steps.
  void check(const Ritz& ritz) {
    const std::vector<double> locked = locked_descending();
    noise_ =
        noise_roundings * epsilon * std::max(ritz.values[0], locked.empty() ? 0 : locked.front());
    const Index wanted = count_wanted(ritz, locked);
    const Index found = std::min(wanted, ritz.values.size());
    Index converged = 0;
    while (converged < found && has_converged(ritz, converged)) ++converged;
    if (request_.monitor) {
      const linalg::DenseVector values = ritz.values.head(found).cwiseMax(0).cwiseSqrt();
      request_.monitor(state_.iterations, {values.data(), values.data() + found},
                       {ritz.residuals.data(), ritz.residuals.data() + found}, converged);
    }
    state_.next_check = state_.steps + steps_to_wait(ritz, wanted);

    const bool is_done =
        converged == wanted && wanted < ritz.values.size() && is_rest_below(ritz, wanted, locked);
    if (is_done) return finish(ritz, wanted);
    if (request_.only_surveys) return end_survey(ritz, found);
    if (state_.stage != Stage::finishing && leave_survey(ritz)) return;
    // The estimate of the spectrum was wrong, so the rest goes without a filter.
    if (damps_a_wanted_value(ritz, wanted))
      return begin(lanczos_.random_panel(), {}, Stage::finishing);
    // A thick restart keeps the wanted vectors and a third of the rest, and leaves room for a step.
    if (is_full())
      lanczos_.restart(ritz,
                       std::min(capacity_ / lanes - 2, (2 * found + capacity_) / 3 / lanes + 1));
  }

  /// Whether the filter's cut lies above a wanted value, which then can never converge.
  bool damps_a_wanted_value(const Ritz& ritz, Index wanted) const {
    const bool is_overdue = state_.steps > 2 * wanted / lanes + patience_steps;
    return !lanczos_.filter.is_plain() && is_overdue && wanted > 0 &&
           ritz.filtered_values[std::min(wanted, ritz.values.size()) - 1] < least_amplification;
  }

  /// Looking costs as much as a step where the basis is large, and a step seldom brings home more
  /// than one panel of the values that are far off. In case it does, the wait is bounded.
  Index steps_to_wait(const Ritz& ritz, Index wanted) const {
    const Index least = steps_between_checks(work_, lanczos_.size(), lanczos_.filter.degree);
    if (state_.stage != Stage::finishing) return least;
    const auto residuals = ritz.residuals.head(std::min(wanted, ritz.values.size())).array();
    const Index far_off = wanted - (residuals < within_reach * request_.tolerance).count();
    return std::max(least, std::min(far_off / lanes, state_.steps / steps_per_wait));
  }

  /// Ritz values rise as they converge. So where a locked value is the last of those wanted, the
  /// next Ritz value must be seen to stay below it.
  bool is_rest_below(const Ritz& ritz, Index wanted, const std::vector<double>& locked) const {
    if (wanted == request_.rank) return true;
    const double last = locked[request_.rank - wanted - 1];
    if (wanted > 0 && ritz.values[wanted - 1] <= last) return true;
    if (!lanczos_.filter.is_plain() && ritz.filtered_values[wanted] < least_amplification)
      return state_.steps >= survey_steps;
    return has_converged(ritz, wanted) ||
           ritz.residuals[wanted] < residual_per_gap * (1 - ritz.values[wanted] / last);
  }

  /// A panel finds no more copies of a value than it has lanes, so many copies call for a fresh
  /// one.
  void finish(const Ritz& ritz, Index wanted) {
    next_value_ = ritz.values[wanted];
    lanczos_.lock(ritz, wanted);
    const double last = locked_descending()[request_.rank - 1];
    const double apart = 1 + 4 * request_.tolerance;
    constexpr Index many = most_known_lanes;
    for (Index i = 0; i + many <= wanted; ++i) {
      if (ritz.values[i] > ritz.values[i + many - 1] * apart ||
          ritz.values[i] <= last * (1 + request_.tolerance) + noise_)
        continue;
      return begin(lanczos_.random_panel(), lanczos_.filter, Stage::finishing);
    }
    outcome_ = Outcome::converged;
  }

  void end_survey(const Ritz& ritz, Index count) {
    lanczos_.locked_values.assign(ritz.values.begin(), ritz.values.begin() + count);
    outcome_ = Outcome::converged;
  }

  /// Goes from plain steps to filtered ones, if the time has come. Returns false if the present
  /// basis is to go on.
  ///
  /// A filter raises the largest eigenvalues far above the last wanted one, and their rounding
  /// errors with them. So a high degree is safe only once the dominant vectors are *deflated*:
  /// locked, and projected out after every product.
  bool leave_survey(const Ritz& ritz) {
    if (state_.stage == Stage::surveying) state_.plan = make_plan(ritz, work_);
    state_.stage = Stage::deflating;
    const FilterPlan& plan = state_.plan;
    if (!request_.precise &&
        ritz.values[0] * epsilon > hopeless_rounding * request_.tolerance * plan.last_wanted) {
      outcome_ = Outcome::needs_precision;
      return true;
    }
    const int enough = std::min(plan.filter.degree, useful_degree);
    Index deflated = 0;
    while (safe_degree_for(ritz.values[deflated]) < enough && may_deflate(ritz, deflated))
      ++deflated;
    const ChebyshevFilter filter{safe_degree_for(ritz.values[deflated]), plan.filter.cut};
    // More plain steps may let more vectors converge, but they are worth only so long a wait.
    if (filter.degree < enough && state_.steps < 2 * survey_steps) return false;
    state_.stage = Stage::finishing;
    if (!filter.is_plain()) begin_filtering(ritz, deflated, filter);
    return !filter.is_plain();
  }

  /// The degree that this precision can carry, if `largest` is the largest eigenvalue that is left.
  int safe_degree_for(double largest) const {
    if (state_.plan.filter.is_plain()) return 1;
    const auto within = [&](double range) {
      return safe_degree(state_.plan, largest,
                         std::min(widest_range, range * request_.tolerance / epsilon));
    };
    return std::max(std::min(useful_degree, within(range_per_precision)),
                    within(range_without_mending));
  }

  /// Whether Ritz pair i is exact enough to be locked, and leaves a panel to start again from.
  bool may_deflate(const Ritz& ritz, Index i) const {
    return i + lanes < std::min(ritz.values.size(), request_.rank) &&
           ritz.residuals[i] * ritz.values[i] <=
               locked_error_share * request_.tolerance * state_.plan.last_wanted;
  }

  void begin_filtering(const Ritz& ritz, Index deflated, ChebyshevFilter filter) {
    // Both panels come from the basis, which locking uses up.
    Panel<T> start = promising_panel(ritz, deflated);
    // The first vector often has one sign throughout, and so shows no community.
    const Panel<T> guide =
        gains_from_order() ? lanczos_.mixture(ritz.mixing.middleCols(1, lanes)) : Panel<T>();
    lanczos_.lock(ritz, deflated);
    if (gains_from_order()) rearrange(guide, {&start});
    lanczos_.dominant_panels = std::ssize(lanczos_.locked);
    begin(std::move(start), filter, Stage::finishing);
  }

  Dense random_mixing(Index rows) {
    Random random(lanczos_.seed++);
    return Dense::NullaryExpr(rows, lanes, [&] { return random.uniform() - 0.5; });
  }

  /// A start for the filtered steps: random mixtures of the survey's vectors above the cut, and of
  /// a nearby matrix's, which are more exact and so weigh more.
  Panel<T> promising_panel(const Ritz& ritz, Index first) {
    const Index count =
        std::max<Index>(lanes, (ritz.values.array() > state_.plan.filter.cut).count() - first);
    Panel<T> panel = lanczos_.mixture(ritz.mixing.middleCols(first, count) * random_mixing(count));
    if (request_.start == nullptr) return panel;
    constexpr double nearby_weight = 10;
    for (const Buffer<float>& near : *request_.start) {
      const Panel<T> vectors = gram_.placed_means(near);
      linalg::combine<T>({&vectors}, nearby_weight * random_mixing(lanes), {&panel, 1}, true);
    }
    return panel;
  }

  Spectrum result() {
    Spectrum spectrum{.next_value = std::sqrt(std::max(0.0, next_value_)),
                      .iterations = state_.iterations,
                      .outcome = *outcome_};
    for (const double value : lanczos_.locked_values)
      spectrum.values.push_back(value < 0 ? value : std::sqrt(value));
    for (Panel<T>& panel : lanczos_.locked) panel = gram_.natural(panel);
    spectrum.vectors = std::move(lanczos_.locked);
    spectrum.twins = gram_.twins();
    if (spectrum.outcome == Outcome::converged) differences_.add_to(spectrum);
    return spectrum;
  }

  const BlockRequest& request_;
  Gram<T> gram_;
  TwinDifferences differences_;
  Lanczos<T> lanczos_;
  Workload work_;
  Index capacity_;
  SolverState state_;
  /// Eigenvalues below this are zeros, as far as this precision can tell.
  double noise_ = 0;
  double next_value_ = 0;
  std::optional<Outcome> outcome_;
};

}  // namespace

Spectrum solve_block(const linalg::TallMatrix& matrix, const BlockRequest& request) {
  if (request.start_is_enough) return solve_in_span(matrix, *request.start, request.rank);
  const parallel::ArraySource* saved =
      request.checkpoints != nullptr ? request.checkpoints->saved() : nullptr;
  if (saved != nullptr && saved_is_precise(*saved) != request.precise) saved = nullptr;
  std::optional<Index> classes;
  if (saved != nullptr) matrix.comm.agree([&] { classes = saved_classes(*saved); });
  // The search would be a twentieth of a solve for a few vectors. Known or saved vectors that were
  // found without merging are not constant on the classes.
  const bool merges = request.merges_twins && request.rank > lanes && request.known == nullptr &&
                      (saved == nullptr || classes);
  const auto twins =
      merges ? find_twins(matrix, request.tolerance) : std::make_shared<const Twins>(matrix);
  if (classes && classes != twins->classes.total()) saved = nullptr;
  // The basis, the waiting panel and twice the locked vectors must fit in the space.
  const Index needed = (merged_basis_panels(*twins, request.rank) + 2) * lanes + 2 * request.rank;
  if (twins->classes.total() <= needed) return solve_whole(twins, request.rank);
  return request.precise ? BlockSolver<double>(twins, request).solve(saved)
                         : BlockSolver<float>(twins, request).solve(saved);
}

}  // namespace blendspace::svd
