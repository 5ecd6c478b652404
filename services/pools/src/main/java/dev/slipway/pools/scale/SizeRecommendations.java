package dev.slipway.pools.scale;

import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.model.Excerpts;
import dev.slipway.model.kinds.pool.MachinePoolStatus.Signal;
import dev.slipway.model.kinds.pool.ScalingSignals.Schedule;
import dev.slipway.pools.scale.ScaledPool.Member;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What each kind of signal asks for, given its data. */
final class SizeRecommendations {
  /** So that a load of exactly the target, summed in floating point, asks for no more. */
  private static final double ROUNDING_ERROR = 1e-9;

  private static final int NAMES_SHOWN = 3;

  private SizeRecommendations() {}

  /**
   * Enough members to bring each to the target. The load of those that are warming up is no cause
   * to grow, but it is a cause not to shrink.
   *
   * @param loads by Node
   */
  static Signal perMember(
      String name, double target, Map<String, Double> loads, ScaledPool pool, Instant now) {
    if (pool.members().isEmpty()) {
      return pool.size() == 0
          ? new Signal(name, 1, null, null, "it takes one member to measure anything")
          : missing(name, "no member has a Node");
    }
    Instant warmBy = now.minusSeconds(pool.spec().cooldownPeriod());
    List<String> silent = new ArrayList<>();
    double total = 0;
    double warmTotal = 0;
    int warming = 0;
    for (Member member : pool.members()) {
      Double load = loads.get(member.node());
      boolean warm = member.startedAt() != null && !member.startedAt().isAfter(warmBy);
      warming += warm ? 0 : 1;
      if (load == null || !usable(load)) {
        silent.add(member.node());
      } else {
        total += load;
        warmTotal += warm ? load : 0;
      }
    }
    int heard = pool.members().size() - silent.size();
    String lack = silent.isEmpty() ? null : noDataFrom(silent);
    String note = warming == 0 ? null : "members warming up: " + warming;
    if (heard == 0) {
      return new Signal(name, null, null, lack, note);
    }
    int size =
        Math.max(membersFor(warmTotal, target), Math.min(pool.size(), membersFor(total, target)));
    return new Signal(name, Math.max(1, size), shown(total / heard), lack, note);
  }

  /** Enough members for a total, of which each takes a share. */
  static Signal shared(String name, double total, double share, @Nullable String note) {
    return usable(total)
        ? new Signal(name, membersFor(total, share), shown(total), null, note)
        : missing(name, "the value is negative or not a number");
  }

  static Signal scheduled(Schedule schedule, Instant now) {
    String name = "schedule/" + schedule.name();
    return schedule.activeAt(now)
        ? new Signal(name, schedule.minRequiredReplicas(), null, null, schedule.description())
        : new Signal(name, null, null, null, schedule.disabled() ? "disabled" : "not active");
  }

  static Signal missing(String name, QueryResult.Failed failure) {
    return missing(name, failure.message() + ". " + failure.cause().advice());
  }

  static Signal missing(String name, String what) {
    return new Signal(name, null, null, what, null);
  }

  static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
  }

  static boolean usable(double value) {
    return Double.isFinite(value) && value >= 0;
  }

  private static int membersFor(double total, double each) {
    return (int) Math.ceil(total / each - ROUNDING_ERROR);
  }

  // Rounded, or each reading would change the status.
  private static double shown(double value) {
    return Double.isFinite(value)
        ? BigDecimal.valueOf(value).round(new MathContext(3)).doubleValue()
        : Double.MAX_VALUE;
  }

  private static String noDataFrom(List<String> nodes) {
    return "no usable data from "
        + Excerpts.list(nodes.stream().sorted().toList(), NAMES_SHOWN)
        + ". Check nodeLabel, and that windowSec covers two scrapes.";
  }
}
