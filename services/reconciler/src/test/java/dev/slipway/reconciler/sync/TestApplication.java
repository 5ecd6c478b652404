package dev.slipway.reconciler.sync;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.queue.Requeue;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationSpec.PruneLimit;
import dev.slipway.model.kinds.application.ApplicationSpec.Source;
import dev.slipway.model.kinds.application.ApplicationSpec.Sync;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.HealthCheck;
import dev.slipway.model.preview.Preview;
import dev.slipway.process.Threads;
import dev.slipway.reconciler.engine.ApplicationSync;
import dev.slipway.reconciler.engine.SyncEngine;
import dev.slipway.reconciler.preview.PreviewContext;
import dev.slipway.reconciler.run.RunContext;
import dev.slipway.reconciler.state.Progress;
import dev.slipway.reconciler.status.Obstacle;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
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

/** Runs one Application as the chassis would: one run at a time, when woken or due. */
final class TestApplication implements RunContext, AutoCloseable {
  /** A result, as a line for each object that was not simply unchanged. */
  record Result(String trigger, int planned, List<String> news, String json, Outcomes outcomes) {
    @Override
    public String toString() {
      return trigger + " " + json;
    }
  }

  private record Open(ResultRecorder ledger, String trigger) {}

  private static final class Death extends RuntimeException {}

  final List<Result> results = new CopyOnWriteArrayList<>();
  final Set<String> goneApplications = ConcurrentHashMap.newKeySet();
  final String uid = UUID.randomUUID().toString();
  volatile Source source;
  volatile Sync policy = policy(true, true, Duration.ofMinutes(10));
  volatile ClusterAccess access;
  volatile List<HealthCheck> healthChecks = List.of();
  volatile Obstacle dependency;
  volatile List<TestApplication> follows = List.of();
  volatile Report report = Report.waiting("Pending", "Pending", "", "");
  volatile List<ApplicationStatus.Synced> historyOnTheTopic = List.of();
  volatile String stored;
  private volatile String lastIntent;
  volatile String refusal;

  /** It dies once after each intent is stored, and once before each other change is. */
  volatile boolean frail;

  final Set<String> deaths = ConcurrentHashMap.newKeySet();
  volatile String serviceAccount;
  volatile ApplicationSpec.Promotion promotion;
  final TestRollouts rollouts = new TestRollouts(this::runSoon);
  volatile List<ApplicationSpec.IgnoreDifference> ignoreDifferences = List.of();
  volatile List<TestApplication> neighbours = List.of();

  private final ScheduledExecutorService queue = Executors.newSingleThreadScheduledExecutor();
  private final String name;
  private final String namespace;
  private final List<Open> opened = new ArrayList<>();
  private final List<Action> actions = new ArrayList<>();
  private Source numbered;
  private long generation;
  private volatile Throwable fault;
  private SyncEngine engine;
  private ApplicationSync sync;
  private Future<?> timer = CompletableFuture.completedFuture(null);
  private boolean syncRequested;
  private volatile boolean deleting;
  private String approved;
  private ApplicationSpec reportedSpec;

  TestApplication(
      String name, String namespace, SyncEngine engine, ClusterAccess access, Source source) {
    this.name = name;
    this.namespace = namespace;
    this.engine = engine;
    this.access = access;
    this.source = source;
  }

  static Sync policy(boolean prune, boolean selfHeal, Duration timeout) {
    return new Sync(prune, selfHeal, Duration.ofHours(1), timeout, new PruneLimit(50, 10));
  }

  /** Returns after a run. */
  void wake() {
    runAfter(() -> {});
  }

  /** Returns when the result that answers it is there. */
  void sync(String... only) {
    int before = results.size();
    runAfter(
        () -> {
          syncRequested = true;
          actions.add(new Action("id", Action.Verb.SYNC, null, List.of(only), null, Instant.now()));
        });
    until(() -> results.stream().skip(before).anyMatch(result -> result.trigger().equals("sync")));
  }

  void askForSync() {
    runAfter(() -> syncRequested = true);
  }

  void rollBack(String target) {
    act(Action.Verb.ROLLBACK, List.of(), target);
  }

  void act(Action.Verb verb, List<String> only, String target) {
    refusal = null;
    runAfter(
        () -> {
          syncRequested = verb == Action.Verb.SYNC || verb == Action.Verb.REGENERATE;
          actions.add(new Action("id", verb, null, only, target, Instant.now()));
        });
  }

  /** What would happen with this source; with none, on deletion. */
  List<Preview.Change> preview(Source proposed) {
    return engine.preview(
        new PreviewContext(
            Kinds.APPLICATION.key("default", name),
            uid,
            specWith(proposed == null ? source : proposed),
            proposed == null,
            access,
            progress(),
            siblings(),
            this::stillExists));
  }

  /** Every line of news so far. */
  List<String> news() {
    return results.stream().flatMap(result -> result.news().stream()).toList();
  }

  void approve() {
    approveAnd(() -> {});
  }

  /** The change arrives before a run has acted on the approval. */
  void approveAnd(Runnable change) {
    runAfter(
        () -> {
          approved = report.held().digest();
          change.run();
        });
  }

  void delete() {
    runAfter(() -> deleting = true);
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
          stored = changeStored.apply(stored);
        });
  }

  /** Loses what was noted since, as a process does that dies before its run ends. */
  void crashAfterLastIntent(SyncEngine next) {
    restartOn(next, unused -> lastIntent);
  }

  void awaitReason(String reason) {
    until(() -> report.readiness().reason().equals(reason));
  }

  void awaitNews(String... news) {
    until(() -> !results.isEmpty() && last().news().equals(List.of(news)));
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
              Optional.ofNullable(sync).ifPresent(ApplicationSync::close);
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
    String committed = stored;
    String intentBefore = lastIntent;
    try {
      if (sync == null) {
        sync = engine.open(Kinds.APPLICATION.key("default", name), uid, this, this::runSoon);
      }
      Report found = deleting ? sync.cleanUp(this) : sync.reconcile(this);
      if (frail && !stored.equals(committed)) {
        dieOnce("before");
      }
      rollouts.commit();
      syncRequested = false;
      actions.clear();
      report = found;
      reportedSpec = spec();
      opened.forEach(this::publish);
      opened.clear();
      timer.cancel(false);
      if (!(found.next() instanceof Requeue.Idle)) {
        long delay = found.next() instanceof Requeue.After after ? after.delay().toMillis() : 300;
        timer = queue.schedule(this::run, delay, TimeUnit.MILLISECONDS);
      }
    } catch (Death e) {
      stored = Objects.equals(lastIntent, intentBefore) ? committed : lastIntent;
      rollouts.dropRequests();
      opened.clear();
      sync.close();
      sync = null;
      runSoon();
    } catch (RuntimeException | AssertionError e) {
      fault = e;
    }
  }

  // Without its times, or a state that is reached again would be a new one.
  private void dieOnce(String when) {
    if (deaths.add(when + stored.replaceAll("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z", ""))) {
      throw new Death();
    }
  }

  private void publish(Open open) {
    Outcomes outcomes = open.ledger().outcomes();
    assertThat(outcomes.overlapping()).isEmpty();
    assertThat(outcomes.unaccounted(open.ledger().plan())).isEmpty();
    List<String> news =
        outcomes.all().stream()
            .map(outcome -> word(outcome) + " " + outcome.name().replaceFirst(".*/", ""))
            .filter(line -> !line.startsWith("unchanged"))
            .toList();
    results.add(
        new Result(
            open.trigger(), open.ledger().plan().size(), news, Json.text(outcomes), outcomes));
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

  @Override
  public ApplicationSpec spec() {
    return specWith(source);
  }

  private ApplicationSpec specWith(Source source) {
    return new ApplicationSpec(
        "test",
        namespace,
        source,
        List.of(),
        healthChecks,
        policy,
        ignoreDifferences,
        serviceAccount,
        promotion);
  }

  @Override
  public long generation() {
    return generation(source);
  }

  @Override
  public List<Action> actions() {
    return List.copyOf(actions);
  }

  @Override
  public void refuse(Action action, String why) {
    refusal = why;
  }

  @Override
  public List<Sibling> siblings() {
    return neighbours.stream()
        .filter(other -> !other.equals(this) && !other.deleting)
        .map(
            other ->
                new Sibling(
                    other.uid,
                    other.name,
                    other.generation(),
                    source.git() != null && other.source.git() != null,
                    false))
        .toList();
  }

  private synchronized long generation(Source now) {
    if (!now.equals(numbered)) {
      numbered = now;
      generation++;
    }
    return generation;
  }

  @Override
  public List<ApplicationStatus.Synced> reportedHistory() {
    return historyOnTheTopic;
  }

  @Override
  public boolean wasReady() {
    return report.readiness().holds() && spec().equals(reportedSpec);
  }

  @Override
  public boolean syncRequested() {
    return syncRequested;
  }

  @Override
  public ClusterAccess access() {
    return access;
  }

  @Override
  public Optional<Obstacle> unmetDependency() {
    return Optional.ofNullable(dependency);
  }

  @Override
  public List<Upstream> upstream() {
    return follows.stream()
        .map(
            other ->
                new Upstream(
                    other.uid,
                    other.name,
                    other.status().revision(),
                    other.report.readiness().holds()))
        .toList();
  }

  @Override
  public boolean stillExists(OwnerMark owner) {
    return !goneApplications.contains(owner.uid());
  }

  @Override
  public TestRollouts rollouts() {
    return rollouts;
  }

  @Override
  public boolean approved(HeldPlan plan) {
    return plan.digest().equals(approved);
  }

  @Override
  public boolean superseded() {
    return false;
  }

  @Override
  public void checkOwnership() {}

  @Override
  public Optional<Progress> progress() {
    return Optional.ofNullable(stored).map(json -> Json.read(json, Progress.class));
  }

  @Override
  public void noteProgress(Progress progress) {
    stored = Json.text(progress);
  }

  @Override
  public void recordIntent(Progress progress) {
    noteProgress(progress);
    lastIntent = stored;
    if (frail) {
      dieOnce("after");
    }
  }

  @Override
  public ResultRecorder plan(Collection<ApplyRef> plan, String revision, String trigger) {
    ResultRecorder ledger = new ResultRecorder(plan);
    opened.add(new Open(ledger, requireNonNullElse(trigger, "spec")));
    return ledger;
  }
}
