// The tables through which the kernels see a packed batch (Segments, in clouds.h).
//
// A caller divides a tensor's rows by offsets or by a sorted batch vector. A GPU launcher cannot validate
// those without synchronising, so its first kernel checks them and makes the tables from them. If they are
// invalid, the tables describe clouds without points, so that every index of the result is -1, and the output
// `summary` names the fault. The steps are written once here, for the CPU and the GPU.
#pragma once

#include <cmath>

#include "kernels/common/clouds.h"

namespace ks::packed {

/// The entries of the output `summary`.
enum Summary : std::uint8_t {
  kIsValid,
  kFaults,
  kClouds,   ///< the number of clouds that the batch vectors need, or that the offsets give
  kLongest,  ///< the length of the longest cloud; only in sampling
  kTotal,    ///< the number of samples or of edges
  kSummarySize
};

/// The bits of kFaults. Those of the queries' division are shifted left by kQueryFaultShift.
enum Fault : std::uint8_t { kUnsorted = 1, kOutOfRange = 2, kWrongSizes = 16 };
inline constexpr unsigned kQueryFaultShift = 2;

/// A limit on the clouds of a batch, which keeps the number of their tiles within an int.
inline constexpr std::int64_t kMaxClouds = 1 << 24;

/// The division of one tensor's rows. Without offsets or a batch vector, the first cloud has all of them.
struct Division {
  const std::int64_t* offsets;
  const std::int64_t* batch;
  int rows;
  int clouds;
  int* starts;
  int* owners;  ///< only for queries

  /// `faultsAt` and `fillAt` must be called for each i below this.
  KS_HOST_DEVICE int steps() const {
    if (starts == nullptr) return 0;
    return (batch != nullptr || owners != nullptr) && rows > clouds ? rows : clouds + 1;
  }

  KS_HOST_DEVICE unsigned faultsAt(int i) const {
    if (offsets != nullptr && i <= clouds) {
      const bool isOutside = (i == 0 && offsets[i] != 0) || (i == clouds && offsets[i] != rows);
      return faultsOf(i > 0 && offsets[i] < offsets[i - 1], isOutside);
    }
    if (batch == nullptr || i >= rows) return 0;
    return faultsOf(i > 0 && batch[i] < batch[i - 1], batch[i] < 0 || batch[i] >= clouds);
  }

  KS_HOST_DEVICE void fillAt(int i) const {
    if (batch != nullptr && rows > 0) return fillFromBatch(i);
    if (offsets == nullptr) return fillAsOneCloud(i, rows);
    if (i <= clouds) starts[i] = static_cast<int>(offsets[i]);
    if (owners != nullptr && i < rows)
      owners[i] = lastAtOrBefore(clouds, i, [this](int b) { return offsets[b]; });
  }

  KS_HOST_DEVICE void fillAsOneCloud(int i, int length) const {
    if (i <= clouds) starts[i] = i == 0 ? 0 : length;
    if (owners != nullptr && i < rows) owners[i] = 0;
  }

  KS_HOST_DEVICE std::int64_t cloudsNeeded() const {
    if (batch == nullptr || rows == 0) return offsets != nullptr ? clouds : 1;
    return batch[rows - 1] < kMaxRows ? batch[rows - 1] + 1 : kMaxRows;
  }

 private:
  KS_HOST_DEVICE static unsigned faultsOf(bool isUnsorted, bool isOutside) {
    return (isUnsorted ? unsigned{kUnsorted} : 0U) | (isOutside ? unsigned{kOutOfRange} : 0U);
  }

  KS_HOST_DEVICE void fillFromBatch(int i) const {
    if (i <= clouds && i > batch[rows - 1]) starts[i] = rows;
    if (i >= rows) return;
    for (std::int64_t b = i == 0 ? 0 : batch[i - 1] + 1; b <= batch[i]; ++b) starts[b] = i;
    if (owners != nullptr) owners[i] = static_cast<int>(batch[i]);
  }
};

/// The division of the samples, which follows from the clouds' lengths.
struct Sampling {
  const std::int64_t* counts;  ///< the samples of each cloud. Without it, `ratio` decides.
  float ratio;                 ///< If it is zero, each cloud has an equal share of `total`.
  int total;                   ///< the rows of the output, or -1 if they are only to be counted
  int maxLength;               ///< what the caller has promised of every cloud
  int* starts;
  int* longest;

  KS_HOST_DEVICE bool hasEqualShares() const { return counts == nullptr && ratio == 0; }

  KS_HOST_DEVICE int samplesOf(const Division& points, int b) const {
    if (hasEqualShares()) return total < 0 ? 0 : total / points.clouds;
    const int length = points.starts[b + 1] - points.starts[b];
    const std::int64_t wanted =
        counts != nullptr ? counts[b] : static_cast<std::int64_t>(ceilf(static_cast<float>(length) * ratio));
    if (wanted < 0) return 0;
    return wanted < length ? static_cast<int>(wanted) : length;
  }
};

struct Tables {
  Division points;
  Division queries;   ///< Its `starts` is null in sampling.
  Sampling sampling;  ///< Its `starts` is null in a search.
  std::int64_t* summary;
  unsigned* blockFaults;  ///< on the GPU, what each of up to kMaxTableBlocks blocks has found

  KS_HOST_DEVICE int steps() const {
    return points.steps() > queries.steps() ? points.steps() : queries.steps();
  }

  KS_HOST_DEVICE unsigned faultsAt(int i) const {
    return points.faultsAt(i) | (queries.faultsAt(i) << kQueryFaultShift);
  }

  KS_HOST_DEVICE void fillAt(int i, unsigned faults) const {
    if (faults != 0) {
      points.fillAsOneCloud(i, 0);
      if (queries.starts != nullptr) queries.fillAsOneCloud(i, queries.rows);
      if (sampling.starts != nullptr && i <= points.clouds) sampling.starts[i] = i == 0 ? 0 : sampling.total;
      return;
    }
    points.fillAt(i);
    if (queries.starts != nullptr) queries.fillAt(i);
  }

  /// Whether the sizes that the caller gave for the samples are wrong.
  KS_HOST_DEVICE unsigned faultsOfSampling(int longest, int total) const {
    const bool isWrong = longest > sampling.maxLength || (sampling.total >= 0 && total != sampling.total);
    return isWrong ? unsigned{kWrongSizes} : 0U;
  }

  KS_HOST_DEVICE void summarise(unsigned faults, int longest, int total) const {
    const std::int64_t ofPoints = points.cloudsNeeded();
    const std::int64_t ofQueries = queries.cloudsNeeded();
    summary[kIsValid] = faults == 0 ? 1 : 0;
    summary[kFaults] = faults;
    summary[kClouds] = ofPoints > ofQueries ? ofPoints : ofQueries;
    summary[kLongest] = longest;
    summary[kTotal] = total;
    if (sampling.starts != nullptr) *sampling.longest = faults == 0 ? longest : 0;
  }
};

inline constexpr int kMaxTableBlocks = 128;

}  // namespace ks::packed
