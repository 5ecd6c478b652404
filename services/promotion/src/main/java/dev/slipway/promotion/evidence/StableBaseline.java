package dev.slipway.promotion.evidence;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * The error rate and the burstiness of the stable track, learnt from its history.
 *
 * @param until when it was learnt
 * @param span how much of it had requests
 * @param share the usual share of errors
 * @param gap as in {@link ErrorRateVariance#gap}
 */
public record StableBaseline(Instant until, Duration span, double share, double gap) {
  static final StableBaseline NONE = new StableBaseline(Instant.EPOCH, Duration.ZERO, 0, 0);
  static final int FEWEST_WINDOWS = 8;

  private static final Duration LONGEST_BLOCK = Duration.ofMinutes(20);

  /** Learns from windows that follow each other, oldest first. */
  public static StableBaseline of(
      List<ErrorCount> windows, Duration interval, double budget, Instant until) {
    List<ErrorCount> blocks = windows.stream().filter(window -> window.total() > 0).toList();
    Duration span = interval.multipliedBy(blocks.size());
    blocks = withoutALoneIncident(blocks);
    double share = blocks.stream().reduce(ErrorCount.NONE, ErrorCount::plus).share();
    double gap = 0;
    // A burst shows its whole size only in a block that is far longer than itself.
    Duration length = interval;
    while (blocks.size() >= FEWEST_WINDOWS) {
      ErrorRateVariance variance = withoutIncidents(blocks);
      share = variance.sum().share();
      gap = Math.max(gap, variance.gap(length.toMillis() / 1000.0, budget / 10));
      length = length.multipliedBy(2);
      blocks = length.compareTo(LONGEST_BLOCK) > 0 ? List.of() : inPairs(blocks);
    }
    return new StableBaseline(until, span, share, gap);
  }

  /** A baseline from a short history is learnt again once there may be twice as much. */
  public boolean outdatedAt(Instant time) {
    return time.isAfter(until.plus(span));
  }

  /**
   * Leaves out a stretch that holds most of the errors, as a pool's rejected canary leaves one on
   * its Nodes. In a short past it is more than a tenth, and would read as a rare burst.
   */
  private static List<ErrorCount> withoutALoneIncident(List<ErrorCount> windows) {
    ErrorCount all = windows.stream().reduce(ErrorCount.NONE, ErrorCount::plus);
    ToDoubleFunction<ErrorCount> excess = count -> count.bad() - 2 * all.share() * count.total();
    List<ErrorCount> rest = windows;
    ErrorCount worst = ErrorCount.NONE;
    ErrorCount stretch = ErrorCount.NONE;
    int start = 0;
    for (int i = 0; i < windows.size(); i++) {
      stretch = stretch.plus(windows.get(i));
      if (excess.applyAsDouble(stretch) <= 0) {
        stretch = ErrorCount.NONE;
        start = i + 1;
      } else if (stretch.bad() > all.bad() / 2
          && excess.applyAsDouble(stretch) > excess.applyAsDouble(worst)) {
        worst = stretch;
        rest = new ArrayList<>(windows);
        rest.subList(start, i + 1).clear();
      }
    }
    return rest;
  }

  /** Caps the worst tenth of the blocks, so that rare incidents do not count as usual bursts. */
  private static ErrorRateVariance withoutIncidents(List<ErrorCount> blocks) {
    double[] shares = blocks.stream().mapToDouble(ErrorCount::share).sorted().toArray();
    double highest = shares[shares.length - 1 - shares.length / 10];
    ErrorRateVariance variance = ErrorRateVariance.NONE;
    for (ErrorCount block : blocks) {
      variance =
          variance.plus(
              new ErrorCount(Math.min(block.bad(), highest * block.total()), block.total()));
    }
    return variance;
  }

  private static List<ErrorCount> inPairs(List<ErrorCount> blocks) {
    List<ErrorCount> pairs = new ArrayList<>();
    for (int i = blocks.size() % 2; i < blocks.size(); i += 2) {
      pairs.add(blocks.get(i).plus(blocks.get(i + 1)));
    }
    return pairs;
  }
}
