package dev.slipway.promotion.rollout;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.promotion.evidence.Observation;
import dev.slipway.promotion.reading.Archive;
import dev.slipway.promotion.reading.Bookmark;
import dev.slipway.promotion.reading.Observer;
import dev.slipway.promotion.reading.Readout;
import dev.slipway.promotion.reading.Variables;
import dev.slipway.promotion.reading.Vetting;
import dev.slipway.promotion.reading.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Reads a round without blocking. */
final class Rounds {
  private static final int CHECKS_AT_ONCE = 4;

  private Rounds() {}

  static CompletableFuture<Round> read(
      PrometheusClient prometheus,
      Course course,
      RolloutSpec spec,
      Instant rolloutStart,
      Instant now) {
    PromotionPolicySpec policy = requireNonNull(course.policy());
    Trial trial = requireNonNull(course.trial());
    Instant end = now.minus(policy.queryDelay());

    Map<Check, Readout> readouts = new ConcurrentHashMap<>();
    List<CompletableFuture<?>> lanes =
        new ArrayList<>(Collections.nCopies(CHECKS_AT_ONCE, completedFuture(0)));
    List<Check> checks = course.checks(spec);
    for (int i = 0; i < checks.size(); i++) {
      Check check = checks.get(i);
      Instant start = trial.windowStart(check, end, policy.interval());
      Window window = new Window(start, end, trial.startedAt(), rolloutStart, policy.interval());
      int lane = i % CHECKS_AT_ONCE;
      lanes.set(
          lane,
          lanes
              .get(lane)
              .thenCompose(unused -> read(prometheus, course, check, spec.clusterRef(), window))
              .thenAccept(readout -> readouts.put(check, readout)));
    }
    return CompletableFuture.allOf(lanes.toArray(CompletableFuture<?>[]::new))
        .thenApply(unused -> new Round(trial.readUntil(), end, readouts));
  }

  /**
   * A step's first reading with data is also vetted, and stable's past is learnt when it is due.
   */
  private static CompletableFuture<Readout> read(
      PrometheusClient prometheus, Course course, Check check, String cluster, Window window) {
    Trial trial = requireNonNull(course.trial());
    Objective objective = check.objective();
    Variables canary = Variables.canary(cluster, check.target());
    Variables stable = Variables.stable(cluster, check.target());
    Bookmark last = trial.bookmarks().get(check.key());
    boolean goesOn = last != null && trial.evidenceOf(check).until().equals(window.start());
    Archive archive =
        new Archive(prometheus, requireNonNull(course.policy()).interval(), window.end());
    return new Observer(prometheus, window, goesOn ? requireNonNull(last) : Bookmark.NONE)
        .observe(objective, canary, stable)
        .thenCompose(
            readout ->
                last == null
                    ? vetted(
                        readout, new Vetting(prometheus, window.end()), objective, canary, stable)
                    : completedFuture(readout))
        .thenCompose(
            readout ->
                readout.hasData()
                        && objective.counted()
                        && course.historyOf(check).needsPast(window.end())
                    ? archive
                        .read(objective, stable)
                        .thenApply(
                            past ->
                                past.fault() == null
                                    ? readout.with(archive.learn(objective, past))
                                    : Readout.of(past.fault()))
                    : completedFuture(readout));
  }

  private static CompletableFuture<Readout> vetted(
      Readout readout, Vetting vetting, Objective objective, Variables canary, Variables stable) {
    CompletableFuture<Optional<Observation.Missing>> fault;
    if (readout.hasData()) {
      fault =
          vetting
              .of(objective, canary, stable)
              .thenCompose(
                  found ->
                      found.isPresent()
                          ? completedFuture(found)
                          : vetting.findsCanary(objective, canary, stable));
    } else {
      fault =
          readout.isEmpty() ? vetting.names(objective, canary) : completedFuture(Optional.empty());
    }
    return fault.thenApply(found -> found.map(Readout::of).orElse(readout));
  }
}
