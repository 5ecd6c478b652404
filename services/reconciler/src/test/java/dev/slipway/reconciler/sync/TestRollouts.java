package dev.slipway.reconciler.sync;

import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.reconciler.canary.model.Attempt;
import dev.slipway.reconciler.canary.model.Rollouts;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps the Rollouts that an Application asks for, and lets a test decide the newest. */
final class TestRollouts implements Rollouts {
  final List<String> names = new CopyOnWriteArrayList<>();
  volatile boolean acknowledging;
  private final Map<String, RolloutSpec> specs = new ConcurrentHashMap<>();
  private final Map<String, RolloutStatus> statuses = new ConcurrentHashMap<>();
  private final Map<String, RolloutSpec> requests = new LinkedHashMap<>();
  private final Runnable waker;

  TestRollouts(Runnable waker) {
    this.waker = waker;
  }

  String newestName() {
    return names.get(names.size() - 1);
  }

  RolloutSpec newest() {
    return specs.get(newestName());
  }

  RolloutSpec number(int index) {
    return specs.get(names.get(index));
  }

  /** Requests leave only with the status of their run. */
  void commit() {
    requests.forEach(
        (name, spec) -> {
          if (specs.put(name, spec) == null) {
            names.add(name);
          }
        });
    dropRequests();
  }

  void dropRequests() {
    requests.clear();
  }

  void want(int step, int weight, boolean shadow) {
    report(new RolloutStatus.Wanted(step, weight, shadow), null);
  }

  void decide(RolloutStatus.Result result) {
    report(
        Optional.ofNullable(statuses.get(newestName())).map(RolloutStatus::wanted).orElse(null),
        new RolloutStatus.Outcome(result, "Decided", "The test says so", Instant.now()));
  }

  @Override
  public Optional<RolloutStatus> status(Attempt attempt) {
    return Optional.ofNullable(statuses.get(attempt.names().rollout()));
  }

  @Override
  public boolean exists(String name) {
    return names.contains(name);
  }

  @Override
  public boolean runs(String name) {
    return exists(name)
        && Optional.ofNullable(statuses.get(name)).map(RolloutStatus::outcome).isEmpty();
  }

  @Override
  public boolean showsCanary(String name) {
    return exists(name) && !acknowledging;
  }

  @Override
  public void request(String name, RolloutSpec spec) {
    requests.put(name, spec);
  }

  @Override
  public void delete(String name) {
    names.remove(name);
  }

  private void report(RolloutStatus.Wanted wanted, RolloutStatus.Outcome outcome) {
    statuses.put(
        newestName(), new RolloutStatus(List.of(), wanted, null, List.of(), outcome, null));
    waker.run();
  }
}
