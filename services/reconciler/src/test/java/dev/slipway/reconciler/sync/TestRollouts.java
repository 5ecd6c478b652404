package dev.slipway.reconciler.sync;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stores the Rollouts that an Application asks for, and lets a test decide the newest. */
final class TestRollouts {
  final List<String> names = new CopyOnWriteArrayList<>();
  private final TestResources resources;
  private final Runnable waker;

  TestRollouts(TestResources resources, Runnable waker) {
    this.resources = resources;
    this.waker = waker;
  }

  String newestName() {
    return names.get(names.size() - 1);
  }

  RolloutSpec newest() {
    return stored(newestName()).spec();
  }

  RolloutSpec number(int index) {
    return stored(names.get(index)).spec();
  }

  /** Carries out the requests of the last run, as the gateway would. */
  synchronized void commit(TestRun<?, ?, ?> run) {
    run.requested()
        .forEach(
            child -> {
              resources.apply(Kinds.ROLLOUT, "default", child.name(), (RolloutSpec) child.spec());
              if (!names.contains(child.name())) {
                names.add(child.name());
              }
            });
    run.deletions()
        .forEach(
            key -> {
              names.remove(key.name());
              resources.remove(key);
            });
  }

  void want(int step, int weight, boolean shadow) {
    report(new RolloutStatus.Wanted(step, weight, shadow), null, null);
  }

  void decide(RolloutStatus.Result result) {
    report(
        stored(newestName()).details().map(RolloutStatus::wanted).orElse(null),
        new RolloutStatus.Outcome(result, "Decided", "The test says so", Instant.now()),
        null);
  }

  /** Shows that the newest has heard of its canary's end. */
  void acknowledge() {
    RolloutStatus last = stored(newestName()).details().orElseThrow();
    report(last.wanted(), last.outcome(), new CanaryState(null, null, false));
  }

  private Snapshot<RolloutSpec, RolloutStatus> stored(String name) {
    return resources.find(Kinds.ROLLOUT, "default", name).orElseThrow();
  }

  private synchronized void report(
      RolloutStatus.Wanted wanted, RolloutStatus.Outcome outcome, CanaryState canary) {
    RolloutStatus status = new RolloutStatus(List.of(), wanted, null, List.of(), outcome, canary);
    resources.report(
        Kinds.ROLLOUT, "default", newestName(), Report.ready("Judged", "").withDetails(status));
    waker.run();
  }
}
