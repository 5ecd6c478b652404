package dev.slipway.promotion.evidence;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * What stable's own past says of its errors.
 *
 * @param until when it was learnt
 * @param span how much of it had requests
 * @param share the usual share of errors
 * @param gap as in {@link Scatter#gap}
 */
public record Past(Instant until, Duration span, double share, double gap) {
  static final Past NONE = new Past(Instant.EPOCH, Duration.ZERO, 0, 0);
  static final int FEWEST_WINDOWS = 8;

  private static final Duration LONGEST_BLOCK = Duration.ofMinutes(20);

  /** Learns from windows that follow each other, oldest first. */
  public static Past of(List<Tally> windows, Duration interval, double budget, Instant until) {
    List<Tally> blocks = windows.stream().filter(window -> window.total() > 0).toList();
    Duration span = interval.multipliedBy(blocks.size());
    blocks = withoutALoneIncident(blocks);
    double share = blocks.stream().reduce(Tally.NONE, Tally::plus).share();
    double gap = 0;
    // A burst shows its whole size only in a block that is far longer than itself.
    Duration length = interval;
    while (blocks.size() >= FEWEST_WINDOWS) {
      Scatter scatter = withoutIncidents(blocks);
      share = scatter.sum().share();
      gap = Math.max(gap, scatter.gap(length.toMillis() / 1000.0, budget / 10));
      length = length.multipliedBy(2);
      blocks = length.compareTo(LONGEST_BLOCK) > 0 ? List.of() : inPairs(blocks);
    }
    return new Past(until, span, share, gap);
  }

  /** A short past is learnt again once there may be twice as much. */
  public boolean outdatedAt(Instant time) {
    return time.isAfter(until.plus(span));
  }

  /**
   * Leaves out a stretch that holds most of the errors, as a pool's rejected canary leaves one on
   * its Nodes. In a short past it is more than a tenth, and would read as a rare burst.
   */
  private static List<Tally> withoutALoneIncident(List<Tally> windows) {
    Tally all = windows.stream().reduce(Tally.NONE, Tally::plus);
    ToDoubleFunction<Tally> excess = tally -> tally.bad() - 2 * all.share() * tally.total();
    List<Tally> rest = windows;
    Tally worst = Tally.NONE;
    Tally stretch = Tally.NONE;
    int start = 0;
    for (int i = 0; i < windows.size(); i++) {
      stretch = stretch.plus(windows.get(i));
      if (excess.applyAsDouble(stretch) <= 0) {
        stretch = Tally.NONE;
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

  /** An incident is no habit, so the worst tenth of the blocks counts as the worst of the rest. */
  private static Scatter withoutIncidents(List<Tally> blocks) {
    double[] shares = blocks.stream().mapToDouble(Tally::share).sorted().toArray();
    double highest = shares[shares.length - 1 - shares.length / 10];
    Scatter scatter = Scatter.NONE;
    for (Tally block : blocks) {
      scatter =
          scatter.plus(new Tally(Math.min(block.bad(), highest * block.total()), block.total()));
    }
    return scatter;
  }

  private static List<Tally> inPairs(List<Tally> blocks) {
    List<Tally> pairs = new ArrayList<>();
    for (int i = blocks.size() % 2; i < blocks.size(); i += 2) {
      pairs.add(blocks.get(i).plus(blocks.get(i + 1)));
    }
    return pairs;
  }
}
