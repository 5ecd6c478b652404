package dev.slipway.reconciler.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.queue.Requeue;
import dev.slipway.model.Action;
import dev.slipway.model.CommonReason;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationSpec.PruneLimit;
import dev.slipway.model.kinds.application.ApplicationSpec.Source;
import dev.slipway.model.kinds.application.ApplicationSpec.Sync;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.Exclusion;
import dev.slipway.model.kinds.application.HealthCheck;
import dev.slipway.model.kinds.application.Substitute;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.model.preview.Preview;
import dev.slipway.process.Threads;
import dev.slipway.reconciler.context.RelatedApplications;
import dev.slipway.reconciler.engine.ApplicationReconciler;
import dev.slipway.reconciler.engine.SyncEngine;
import dev.slipway.reconciler.preview.PreviewContext;
import dev.slipway.reconciler.state.ApplicationProgress;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/** Runs one Application as the control loop would: one run at a time, when woken or due. */
final class TestApplication implements AutoCloseable {
  /** A result, as a line for each object that was not simply unchanged. */
  record Result(String trigger, int planned, List<String> changes, String json, Outcomes outcomes) {
    @Override
    public String toString() {
      return trigger + " " + json;
    }
  }

  /** An Error, so that the run keeps only what it has committed. */
  private static final class Crash extends Error {}

  final List<Result> results = new CopyOnWriteArrayList<>();
  final String uid;
  volatile Source source;
  volatile Sync policy = policy(true, true, Duration.ofMinutes(10));
  volatile ClusterAccess access;
  volatile List<HealthCheck> healthChecks = List.of();
  volatile List<ApplicationSpec.Dependency> dependsOn = List.of();
  volatile Report report = Report.waiting("Pending", CommonReason.NOT_OBSERVED.because(""));
  private volatile String lastIntent;
  volatile String refusal;

  /** Whether it crashes once after each intent is stored, and once before each other change is. */
  volatile boolean crashing;

  final Set<String> crashes = ConcurrentHashMap.newKeySet();
  volatile String serviceAccount;
  volatile String clusterRef = "test";
  volatile Map<String, String> namespaceLabels = Map.of();
  volatile Substitute substitute;
  volatile List<Exclusion> exclude = List.of();
  volatile ApplicationSpec.Promotion promotion;
  final TestRollouts rollouts;
  volatile List<ApplicationSpec.IgnoreDifference> ignoreDifferences = List.of();

  private final ScheduledExecutorService queue = Executors.newSingleThreadScheduledExecutor();
  private final TestRun<ApplicationSpec, ApplicationStatus, ApplicationProgress> runs;
  private final String namespace;

  private volatile Throwable fault;
  private SyncEngine engine;
  private volatile ApplicationReconciler sync;
  private Future<?> timer = CompletableFuture.completedFuture(null);

  TestApplication(
      TestResources resources,
      String name,
      String namespace,
      SyncEngine engine,
      ClusterAccess access,
      Source source) {

    this.namespace = namespace;
    this.engine = engine;
    this.access = access;
    this.source = source;
    resources.put(Kinds.APPLICATION, TestResources.metadata("default", name), spec());
    this.runs =
        new TestRun<>(resources, Kinds.APPLICATION, ApplicationProgress.class, "default", name);
    this.uid = runs.stored().metadata().uid();
    this.rollouts = new TestRollouts(resources, this::runSoon);
    runs.onWake(this::runSoon);
    runs.onIntent(
        json -> {
          lastIntent = json;
          crashOnce("after", json);
        });
  }

  static Sync policy(boolean prune, boolean selfHeal, Duration timeout) {
    return new Sync(prune, selfHeal, false, Duration.ofHours(1), timeout, new PruneLimit(50, 10));
  }

  /** Returns after a run. */
  void wake() {
    runAfter(() -> {});
  }

  /** Returns when the result that answers it is there. */
  void sync(String... only) {
    int before = results.size();
    act(Action.Verb.SYNC, List.of(only), null);
    until(() -> results.stream().skip(before).anyMatch(result -> result.trigger().equals("sync")));
  }

  void askForSync() {
    act(Action.Verb.SYNC, List.of(), null);
  }

  void rollBack(String target) {
    act(Action.Verb.ROLLBACK, List.of(), target);
  }

  void act(Action.Verb verb, List<String> only, String target) {
    refusal = null;
    runAfter(() -> runs.ask(new Action("id", verb, null, only, target, Instant.now(), null)));
  }

  /** What would happen with this source; with none, on deletion. */
  List<Preview.Change> preview(Source proposed) {
    Metadata metadata = runs.stored().metadata();
    ApplicationSpec spec = specWith(proposed == null ? source : proposed);
    return engine.preview(
        new PreviewContext(
            proposed == null ? metadata.markedForDeletion(Instant.now()) : metadata,
            spec,
            access,
            runs.progress(),
            new RelatedApplications(runs, spec),
            System.nanoTime()));
  }

  ObjectReport objects() {
    return sync.objects().orElseThrow();
  }

  /** The progress as the database has it. */
  String stored() {
    return runs.committedProgress();
  }

  /** Makes it wait for an Application of another cluster that never gets Ready. */
  void dependOnUnready() {
    runs.resources()
        .apply(
            Kinds.APPLICATION,
            "default",
            "base",
            new ApplicationSpec(
                "other", namespace, Map.of(), source, null, List.of(), List.of(), List.of(), policy,
                List.of(), null, null));
    dependsOn = List.of(new ApplicationSpec.Dependency("Application", "base"));
  }

  /** Others take it for deleted while it runs on, as they would one of another Slipway. */
  void hideFromOthers() {
    runAfter(
        () ->
            runs.resources()
                .put(Kinds.APPLICATION, runs.stored().metadata().withUid("hidden-" + uid), spec()));
  }

  /** The changes of all results so far. */
  List<String> changes() {
    return results.stream().flatMap(result -> result.changes().stream()).toList();
  }

  void approve() {
    approveAnd(() -> {});
  }

  /** The change arrives before a run has acted on the approval. */
  void approveAnd(Runnable change) {
    runAfter(
        () -> {
          runs.approve(report.held());
          change.run();
        });
  }

  void delete() {
    runAfter(runs::markForDeletion);
  }

  /** Keeps nothing but what was stored. */
  void restartOn(SyncEngine next) {
    restartOn(next, UnaryOperator.identity());
  }

  void restartOn(SyncEngine next, UnaryOperator<String> changeStored) {
    runAfter(
        () -> {
          sync.close();
          sync = null;
          engine = next;
          runs.restoreProgress(changeStored.apply(stored()));
        });
  }

  /** Loses what was noted since, as a process does that dies before its run ends. */
  void crashAfterLastIntent(SyncEngine next) {
    restartOn(next, unused -> lastIntent);
  }

  void awaitReason(String reason) {
    until(() -> report.readiness().reason().equals(reason));
  }

  void awaitChanges(String... changes) {
    until(() -> !results.isEmpty() && last().changes().equals(List.of(changes)));
  }

  void until(BooleanSupplier condition) {
    await()
        .atMost(Duration.ofSeconds(30))
        .pollInterval(Duration.ofMillis(20))
        .failFast(() -> assertThat(fault).isNull())
        .untilAsserted(
            () -> assertThat(condition.getAsBoolean()).as("%s%n%s", report, results).isTrue());
  }

  Result last() {
    return results.get(results.size() - 1);
  }

  ApplicationStatus status() {
    return (ApplicationStatus) report.details();
  }

  @Override
  public void close() {
    Threads.resultOf(
        queue.submit(
            () -> {
              Optional.ofNullable(sync).ifPresent(ApplicationReconciler::close);
              queue.shutdownNow();
            }),
        Duration.ofMinutes(1),
        "the last run");
    assertThat(fault).isNull();
  }

  /** Makes a change between two runs, and returns after the next. */
  void runAfter(Runnable change) {
    Threads.resultOf(
        queue.submit(
            () -> {
              change.run();
              run();
            }),
        Duration.ofMinutes(1),
        "a run");
    assertThat(fault).isNull();
  }

  private void runSoon() {
    try {
      queue.execute(this::run);
    } catch (RejectedExecutionException closed) {
      // A watch may still report after the test has ended.
    }
  }

  private void run() {
    try {
      runs.edit(spec());
      Report found = runs.run(this::work);
      List<Result> published = runs.takeResults().stream().map(TestApplication::describe).toList();
      rollouts.commit(runs);
      runs.refusals().forEach(why -> refusal = why);
      report = found;
      results.addAll(published);
      timer.cancel(false);
      if (!(found.next() instanceof Requeue.Idle)) {
        long delay = found.next() instanceof Requeue.After after ? after.delay().toMillis() : 300;
        timer = queue.schedule(this::run, delay, TimeUnit.MILLISECONDS);
      }
    } catch (Crash e) {
      runs.actions().forEach(runs::ask);
      sync.close();
      sync = null;
      runSoon();
    } catch (RuntimeException | AssertionError e) {
      fault = e;
    }
  }

  private Report work(Run<ApplicationSpec, ApplicationStatus, ApplicationProgress> run) {
    String before = stored();
    if (sync == null) {
      sync = engine.open(run, () -> access);
    }
    Report found =
        run.metadata().deleting()
            ? sync.cleanUp(run, () -> access)
            : sync.reconcile(run, () -> access);
    run.progress()
        .map(Json::text)
        .filter(json -> !json.equals(before))
        .ifPresent(json -> crashOnce("before", json));
    return found;
  }

  // Times are left out, or a state that is reached again would count as a new one.
  private void crashOnce(String when, String progress) {
    if (crashing && crashes.add(when + progress.replaceAll("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z", ""))) {
      throw new Crash();
    }
  }

  private static Result describe(ApplyResult result) {
    Outcomes outcomes = result.outcomes();
    assertThat(outcomes.overlapping()).isEmpty();
    List<String> changes =
        outcomes.all().stream()
            .map(outcome -> word(outcome) + " " + outcome.name().replaceFirst(".*/", ""))
            .filter(line -> !line.startsWith("unchanged"))
            .toList();
    return new Result(
        result.trigger(), outcomes.all().size(), changes, Json.text(outcomes), outcomes);
  }

  private static String word(Outcome outcome) {
    if (outcome instanceof Outcome.Applied applied) {
      return applied.action().wireName();
    }
    if (outcome instanceof Outcome.NotAttempted skipped) {
      return skipped.reason().wireName();
    }
    if (outcome instanceof Outcome.Pruned pruned) {
      return pruned.deleted() ? "pruned" : "gone";
    }
    return "failed";
  }

  ApplicationSpec spec() {
    return specWith(source);
  }

  private ApplicationSpec specWith(Source source) {
    return new ApplicationSpec(
        clusterRef,
        namespace,
        namespaceLabels,
        source,
        substitute,
        exclude,
        dependsOn,
        healthChecks,
        policy,
        ignoreDifferences,
        serviceAccount,
        promotion);
  }
}
