// Twins are found without comparing any two coordinates' cells. Let H be G with a hash in place of
// each cell's value, in arithmetic modulo 2⁶⁴, where sums are exact in any order. Coordinates i and
// j are twins if H (eᵢ − eⱼ) = d (eᵢ − eⱼ) for some d. For a random vector x, the points
// (xᵢ, (H x)ᵢ) of a class therefore lie on one straight line of slope d.
//
// Twins also have one *colour*: a hash of their values, each with the values of its line. Classes
// of one colour nearly always have one slope. So it is enough to find a single pair of twins in
// each colour, and then to group the coordinates by where their lines cross the axis.
#include <array>
#include <bit>
#include <limits>

#include "core/random.hpp"
#include "parallel/key_groups.hpp"
#include "svd/block/twins.hpp"

namespace blendspace::svd {
namespace {

using Word = std::uint64_t;

/// Merging costs more than it saves unless it removes one coordinate in so many.
constexpr Index coordinates_per_twin = 50;
/// So many members of a colour are tried for having a twin in it.
constexpr int most_pivots = 4;
/// Sums that scale a matrix are rounded differently for one twin than for another. So values are
/// compared without their last bits, unless the tolerance is tight enough to notice these.
constexpr int rounding_bits = 12;
constexpr double tight_tolerance = 1e-9;
/// Dividing by an even number loses high bits, so a slope is known without this many.
constexpr int lost_bits = 8;

/// Two random vectors: any two points give a slope, and the second vector confirms it.
using Pair = std::array<Word, 2>;

Word probe_of(Index coordinate) { return mix(coordinate + 1); }
Word scrambled(Word x) { return (x ^ (x >> 29)) * 0x9e3779b97f4a7c15ULL; }
Pair both_probes(Word probe) { return {probe, scrambled(probe)}; }

struct alignas(32) Fingerprint {
  /// The coordinate's entry of the first random vector.
  Word probe;
  Word colour;
  /// Its entries of H times the two vectors.
  Pair image;
};

/// Collective. Of the owned coordinates.
Buffer<Fingerprint> fingerprints(const TallMatrix& matrix, int ignored_bits) {
  const auto hash_of = [ignored_bits, half = (Word{1} << ignored_bits) / 2](double value) {
    return scrambled(scrambled((std::bit_cast<Word>(value) + half) >> ignored_bits)) | 1;
  };
  const Index owned = matrix.coordinates.size();
  Buffer<Fingerprint> prints;
  matrix.comm.agree([&] {
    prints.reserve(matrix.local_coordinates());
    for (Index i = 0; i < owned; ++i) {
      const Word shift = matrix.is_centred() ? hash_of(matrix.coordinate_shift[i]) : 0;
      prints.push_back({probe_of(matrix.coordinates.begin() + i), shift, {}});
    }
    for (const Index ghost : matrix.ghosts) prints.push_back({probe_of(ghost), 0, {}});
  });
  constexpr Index cells_ahead = 32;
  Fingerprint* const all = prints.data();
  for (Index line = 0; line < matrix.lines.size(); ++line) {
    Word colour = matrix.is_centred() ? mix(hash_of(matrix.line_shift[line])) : 0;
    Pair sums{};
    matrix.for_each_cell(
        line, cells_ahead, [&](std::size_t at) { __builtin_prefetch(all + at, 1); },
        [&](std::size_t at, double value) {
          const Word hash = hash_of(value);
          const Pair probes = both_probes(all[at].probe);
          colour += hash;
          sums = {sums[0] + hash * probes[0], sums[1] + hash * probes[1]};
        });
    colour = scrambled(colour) | 1;
    matrix.for_each_cell(line, [&](std::size_t at, double value) {
      const Word hash = hash_of(value);
      all[at].colour += hash * colour;
      all[at].image[0] += hash * sums[0];
      all[at].image[1] += hash * sums[1];
    });
  }
  constexpr std::size_t words = sizeof(Fingerprint) / sizeof(Word);
  for (std::size_t g = owned; g < prints.size(); ++g) prints[g].probe = 0;
  matrix.add_ghosts(reinterpret_cast<Word*>(all), words);
  prints.resize(owned);
  return prints;
}

/// Of an odd number, by Newton's iteration, which doubles the three bits that are right at first.
Word inverse_of(Word odd) {
  Word inverse = odd;
  for (int right = 3; right < std::numeric_limits<Word>::digits; right *= 2)
    inverse *= 2 - odd * inverse;
  return inverse;
}

/// A slope is kept shifted up by the lost bits, with 1 added, so that 0 can stand for none.
Word slope_between(const Fingerprint& a, const Fingerprint& b) {
  const Pair from = both_probes(a.probe);
  const Pair to = both_probes(b.probe);
  const Pair run{to[0] - from[0], to[1] - from[1]};
  const Pair rise{b.image[0] - a.image[0], b.image[1] - a.image[1]};
  if (rise[0] * run[1] != rise[1] * run[0]) return 0;
  const std::size_t better = std::countr_zero(run[0]) <= std::countr_zero(run[1]) ? 0 : 1;
  const int zeros = std::countr_zero(run[better]);
  if (zeros > lost_bits) return 0;
  return ((rise[better] >> zeros) * inverse_of(run[better] >> zeros) << lost_bits) + 1;
}

/// What twins have in common, if `slope` is theirs. Without one it is 0, as for equal coordinates.
Word signature_of(const Fingerprint& print, Word slope) {
  const Pair probes = both_probes(print.probe);
  const auto crossing = [&](std::size_t v) {
    return (print.image[v] - (slope >> lost_bits) * probes[v]) << lost_bits;
  };
  return mix(mix(print.colour, crossing(0)), crossing(1));
}

/// The owned coordinates that share their colour with another, and what they share with twins.
struct Candidates {
  Buffer<LocalIndex> coordinates;
  Buffer<Word> signatures;
};

/// Collective. Each colour's slope. Its members take turns as the *pivot*, by rising probe, and all
/// others are tried as the pivot's twin.
Buffer<Word> find_slopes(const parallel::KeyGroups& colours, const Buffer<Fingerprint>& prints) {
  constexpr Fingerprint none{std::numeric_limits<Word>::max(), 0, {}};
  const auto earlier = [](const Fingerprint& a, const Fingerprint& b) {
    return a.probe < b.probe ? a : b;
  };
  Buffer<Word> slopes(colours.size(), 0);
  Buffer<LocalIndex> untried(prints.size());
  std::iota(untried.begin(), untried.end(), 0);
  for (int turn = 0; turn < most_pivots; ++turn) {
    Buffer<Fingerprint> pivots(colours.size(), none);
    for (const LocalIndex i : untried)
      pivots[colours.of(i)] = earlier(pivots[colours.of(i)], prints[i]);
    colours.combine(pivots, earlier);
    for (const LocalIndex i : untried) {
      Word& slope = slopes[colours.of(i)];
      slope = std::max(slope, slope_between(pivots[colours.of(i)], prints[i]));
    }
    colours.combine(slopes, [](Word a, Word b) { return std::max(a, b); });
    std::erase_if(untried, [&](LocalIndex i) {
      return slopes[colours.of(i)] != 0 || pivots[colours.of(i)].probe == prints[i].probe;
    });
  }
  return slopes;
}

/// Collective. Whether each key is also another's, on any rank.
std::vector<bool> are_shared(parallel::Comm comm, const Buffer<Word>& keys) {
  const parallel::KeyGroups groups(comm, keys);
  Buffer<std::uint8_t> counts(groups.size(), 0);
  const auto up_to_two = [](std::uint8_t a, std::uint8_t b) {
    return static_cast<std::uint8_t>(std::min(2, a + b));
  };
  for (std::size_t i = 0; i < keys.size(); ++i)
    counts[groups.of(i)] = up_to_two(counts[groups.of(i)], 1);
  groups.combine(counts, up_to_two);
  std::vector<bool> shared(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) shared[i] = counts[groups.of(i)] > 1;
  return shared;
}

Buffer<Word> colours_of(const Buffer<Fingerprint>& prints) {
  Buffer<Word> colours(prints.size());
  for (std::size_t i = 0; i < prints.size(); ++i) colours[i] = mix(prints[i].colour);
  return colours;
}

Candidates find_candidates(parallel::Comm comm, Buffer<Fingerprint> prints) {
  const std::vector<bool> shared = are_shared(comm, colours_of(prints));
  Candidates candidates;
  for (LocalIndex i = 0; i < prints.size(); ++i) {
    if (!shared[i]) continue;
    prints[candidates.coordinates.size()] = prints[i];
    candidates.coordinates.push_back(i);
  }
  prints.resize(candidates.coordinates.size());
  const parallel::KeyGroups colours(comm, colours_of(prints));
  const Buffer<Word> slopes = find_slopes(colours, prints);
  candidates.signatures.resize(prints.size());
  for (std::size_t c = 0; c < prints.size(); ++c)
    candidates.signatures[c] = signature_of(prints[c], slopes[colours.of(c)]);
  return candidates;
}

}  // namespace

std::shared_ptr<const Twins> find_twins(const TallMatrix& matrix, double tolerance) {
  const parallel::Comm comm = matrix.comm;
  const parallel::Partition& owners = matrix.coordinates;
  const auto [candidates, signatures] =
      find_candidates(comm, fingerprints(matrix, tolerance < tight_tolerance ? 0 : rounding_bits));
  const parallel::KeyGroups classes(comm, signatures);
  const auto least = [](Index a, Index b) { return std::min(a, b); };
  // A class is numbered by its first member.
  Buffer<Index> firsts(classes.size(), owners.total());
  for (std::size_t c = 0; c < candidates.size(); ++c)
    firsts[classes.of(c)] = least(firsts[classes.of(c)], owners.begin() + candidates[c]);
  classes.combine(firsts, least);
  Buffer<Index> numbers(owners.size(), 1);
  for (std::size_t c = 0; c < candidates.size(); ++c)
    numbers[candidates[c]] = firsts[classes.of(c)] == owners.begin() + candidates[c] ? 1 : 0;
  const auto numbered = parallel::Partition::from_local_size(
      comm, std::accumulate(numbers.begin(), numbers.end(), Index{0}));
  if ((owners.total() - numbered.total()) * coordinates_per_twin < owners.total())
    return std::make_shared<const Twins>(matrix);

  std::exclusive_scan(numbers.begin(), numbers.end(), numbers.begin(), numbered.begin());
  for (Index& first : firsts)
    first = owners.owns(first) ? numbers[first - owners.begin()] : numbered.total();
  classes.combine(firsts, least);
  for (std::size_t c = 0; c < candidates.size(); ++c)
    numbers[candidates[c]] = firsts[classes.of(c)];
  return std::make_shared<const Twins>(matrix, std::move(numbers), numbered.total());
}

}  // namespace blendspace::svd
