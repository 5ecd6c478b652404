package dev.slipway.reconciler.render;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.Digests;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.process.Backoff;
import dev.slipway.process.Limit;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.status.SourceReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Polls one Application's source in the background. It answers at once with the last good
 * rendering, so healing goes on while git is slow, is down or holds a broken commit.
 */
public final class SourceFollower {
  private static final Backoff AFTER_FAILURE =
      new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(1));
  private static final Duration INLINE_RETRY = Duration.ofSeconds(5);

  /** Keeps a server that is slower than the interval from being polled without a break. */
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(500);

  private static final Duration MARGIN = Duration.ofMillis(1);

  /** A rendering that ends within this delay is not reported as Rendering. */
  private static final Executor SLOW_RENDERING =
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS);

  /**
   * The last good rendering, and whether it is current.
   *
   * @param obstacle why the rendering may not be the one that is wanted
   * @param fetching whether that is only because the fetch or the rendering has not ended
   */
  public record SourceStatus(
      @Nullable Rendering rendering,
      @Nullable Obstacle obstacle,
      boolean fetching,
      Duration recheck) {}

  private final RemoteSourceRenderer remotes;
  private final ResourceKey application;
  private final Supplier<ChartInstallState> installation;
  private final Function<ApplicationSpec, Rendering> inline;
  private final Runnable waker;
  private final Consumer<Rendering> check;

  private String sourceKey = "";
  private @Nullable Rendering lastGood;
  private @Nullable RenderedSource rendered;
  private volatile @Nullable CompletableFuture<RenderResult> pending;
  private CompletableFuture<Long> pendingEnded = new CompletableFuture<>();
  private TaskHandle handle;

  /** The server that the pending fetch waits for, if any. */
  private AtomicReference<@Nullable String> awaited = new AtomicReference<>();

  /** Since when fetches have gone unanswered. */
  private long unansweredSince;

  private @Nullable RenderResult last;
  private boolean lastIsCurrent;
  private @Nullable SourceException fault;
  private int failures;
  private long dueAt;
  private boolean hadAccess;

  /** What the newest rendering has read; empty if a commit could matter in any other way. */
  private volatile CompletableFuture<Optional<CommitTree.Reads>> settled =
      new CompletableFuture<>();

  /** The time of the last push that concerns it, until a fetch has been asked for. */
  private final AtomicReference<@Nullable Long> pushedAt = new AtomicReference<>();

  SourceFollower(
      RemoteSourceRenderer remotes,
      ResourceKey application,
      Supplier<ChartInstallState> installation,
      Function<ApplicationSpec, Rendering> inline,
      Runnable waker,
      Consumer<Rendering> check) {
    this.remotes = remotes;
    this.application = application;
    this.installation = installation;
    this.inline = inline;
    this.waker = waker;
    this.check = check;
    this.handle = new TaskHandle(application.namespace());
  }

  /** After a restart, picks up the revision that was being synced, if the cache still has it. */
  public void resume(
      ApplicationSpec spec, Supplier<ClusterAccess> access, String formerKey, String revision) {
    if (spec.source().inline().isEmpty() && formerKey.equals(keyOf(spec))) {
      try {
        RenderRequest request =
            new RenderRequest(
                application,
                spec,
                access.get(),
                installation.get(),
                revision,
                System.nanoTime(),
                null,
                handle,
                server -> {});
        if (remotes.isCached(request)) {
          // A chart may yet need a dependency, whose server must not keep the run from reporting.
          RenderResult late =
              new RenderResult(
                  request.since(),
                  "",
                  null,
                  SourceException.unavailable("It took too long", "Nothing."));
          last =
              remotes
                  .fetch(request)
                  .completeOnTimeout(late, staleAfter().toMillis(), TimeUnit.MILLISECONDS)
                  .join();
          accept(last, spec);
        }
      } catch (SourceException e) {
        // The first fetch brings it back, or reports the same fault.
      }
    }
  }

  /**
   * With {@code askAgain}, the result is not current until a new fetch has ended.
   *
   * @param access to the cluster whose version a chart is rendered for
   */
  public SourceStatus read(ApplicationSpec spec, Supplier<ClusterAccess> access, boolean askAgain) {
    return read(spec, access, askAgain, System.nanoTime());
  }

  /** The same, and any fetch that began at {@code askedAt} or later counts as new. */
  public SourceStatus read(
      ApplicationSpec spec, Supplier<ClusterAccess> access, boolean askAgain, long askedAt) {
    String key = keyOf(spec);
    boolean afresh = askAgain || !key.equals(sourceKey);
    if (!key.equals(sourceKey) && !sourceKey.isEmpty()) {
      close();
      handle = new TaskHandle(application.namespace());
    }
    sourceKey = key;
    if (!spec.source().inline().isEmpty()) {
      return readInline(spec, afresh);
    }
    Duration interval = spec.sync().interval();
    if (afresh) {
      lastIsCurrent = false;
      failures = 0;
      fetch(spec, access, askedAt);
    } else if (pending != null && pending.isDone()) {
      take(pending.join(), pendingEnded.getNow(System.nanoTime()), spec);
    }
    Long pushed = pending == null ? pushedAt.getAndSet(null) : null;
    if (pushed != null) {
      fetch(spec, access, pushed);
    } else if (pending == null && (untilDue().isNegative() || clusterHasCome(access))) {
      fetch(spec, access, requireNonNull(last).fetchedAt() + 1);
    }
    String server = pending == null || pending.isDone() ? null : awaited.get();
    Duration untilStale = staleAfter().minusNanos(System.nanoTime() - unansweredSince);
    if (server != null
        && untilStale.isNegative()
        && lastGood != null
        && (fault == null || !lastIsCurrent)) {
      return new SourceStatus(lastGood, stale(server), false, interval);
    }
    Duration whilePending =
        shorter(interval, untilStale.isNegative() ? staleAfter() : untilStale.plusMillis(1));
    if (!lastIsCurrent) {
      return new SourceStatus(lastGood, unanswered(spec.source()), true, whilePending);
    }
    return new SourceStatus(
        lastGood,
        fault == null ? null : fault.obstacle(),
        waitsForCluster(),
        pending == null
            ? untilDue().plusMillis(1).abs()
            : isRoutine() ? interval.multipliedBy(2) : whilePending);
  }

  /** The revision that the last read found, even if it cannot be rendered. */
  public Optional<String> newestRevision(ApplicationSpec spec) {
    return Optional.ofNullable(last)
        .filter(unused -> lastIsCurrent && spec.source().inline().isEmpty())
        .map(RenderResult::revision)
        .filter(revision -> !revision.isEmpty());
  }

  /** May be called from any thread. */
  Optional<CommitTree.Reads> settledReads() {
    return settled.getNow(Optional.empty());
  }

  /** Has the next read ask for a fetch of this time or later. May be called from any thread. */
  void fetchSince(long time) {
    pushedAt.accumulateAndGet(
        time, (earlier, given) -> earlier != null && earlier - time > 0 ? earlier : given);
  }

  /** Stops the fetches and programs that no other Application waits for. */
  public void close() {
    handle.close();
    pending = null;
  }

  private SourceStatus readInline(ApplicationSpec spec, boolean afresh) {
    Duration interval = spec.sync().interval();
    try {
      if (afresh || untilDue().isNegative()) {
        dueAt = System.nanoTime() - 1;
        accept(inline.apply(spec));
        dueAt = System.nanoTime() + interval.toNanos();
      }
      return new SourceStatus(lastGood, null, false, interval);
    } catch (SourceException e) {
      return new SourceStatus(lastGood, e.obstacle(), false, shorter(interval, INLINE_RETRY));
    }
  }

  private void fetch(ApplicationSpec spec, Supplier<ClusterAccess> access, long since) {
    settled = new CompletableFuture<>();
    ClusterAccess now = access.get();
    hadAccess = now instanceof ClusterAccess.Granted;
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    AtomicReference<@Nullable String> server = new AtomicReference<>();
    awaited = server;
    if (pending == null || pending.isDone()) {
      unansweredSince = System.nanoTime();
    }
    Consumer<@Nullable String> awaiting =
        waitsFor -> {
          server.set(waitsFor);
          if (waitsFor == null) {
            answer.complete(true);
          }
        };
    pending =
        remotes.fetch(
            new RenderRequest(
                application,
                spec,
                now,
                installation.get(),
                null,
                since,
                rendered,
                handle,
                awaiting));
    CompletableFuture<RenderResult> fetch = pending;
    pendingEnded = fetch.thenApply(unused -> System.nanoTime());
    settled = fetch.thenApply(RenderResult::readsOfItsCommitAlone);
    if (isRoutine()) {
      wakeAfterPoll(fetch, requireNonNull(last), spec.sync().interval());
    } else {
      var unused = fetch.thenRun(waker);
    }
    if (!lastIsCurrent) {
      var unusedToo =
          answer.thenRunAsync(
              () -> {
                if (!fetch.isDone()) {
                  waker.run();
                }
              },
              SLOW_RENDERING);
    }
  }

  private boolean isRoutine() {
    return lastIsCurrent && fault == null;
  }

  /** A poll that finds no news needs no run of its own. The run that starts the next takes it. */
  private void wakeAfterPoll(
      CompletableFuture<RenderResult> poll, RenderResult before, Duration interval) {
    long staleAt = unansweredSince + staleAfter().toNanos();
    wakeAt(staleAt + MARGIN.toNanos(), () -> !poll.isDone());
    var unused =
        poll.thenAccept(
            found -> {
              boolean news =
                  !found.sameAs(before)
                      || pushedAt.get() != null
                      || System.nanoTime() - staleAt >= 0;
              long now = System.nanoTime();
              wakeAt(
                  news ? now : dueAfter(found, now, interval) + MARGIN.toNanos(),
                  () -> pending != null);
            });
  }

  private void wakeAt(long time, BooleanSupplier stillWanted) {
    CompletableFuture.delayedExecutor(time - System.nanoTime(), TimeUnit.NANOSECONDS, Runnable::run)
        .execute(
            () -> {
              if (stillWanted.getAsBoolean()) {
                waker.run();
              }
            });
  }

  private void take(RenderResult fetch, long endedAt, ApplicationSpec spec) {
    pending = null;
    last = fetch;
    lastIsCurrent = true;
    fault = null;
    try {
      accept(fetch, spec);
    } catch (SourceException e) {
      fault = e;
    }

    failures = fault != null && (fault.retryable() || waitsForCluster()) ? failures + 1 : 0;
    Duration interval = spec.sync().interval();
    Duration pause = failures == 0 ? interval : shorter(interval, AFTER_FAILURE.after(failures));
    dueAt = dueAfter(fetch, endedAt, pause);
  }

  /** Counted from the fetch, so that all who share it come back for the same next one. */
  private static long dueAfter(RenderResult fetch, long endedAt, Duration pause) {
    return endedAt
        + Math.max(fetch.fetchedAt() + pause.toNanos() - endedAt, SHORTEST_PAUSE.toNanos());
  }

  private void accept(RenderResult fetch, ApplicationSpec spec) {
    rendered = fetch.orThrow();
    accept(rendered.as(spec, fetch.revision()));
  }

  // An equal rendering is dropped, so that later comparisons are quick checks of identity.
  private void accept(Rendering rendering) {
    if (!rendering.equals(lastGood)) {
      if (lastGood == null || !rendering.declaresTheSameAs(lastGood)) {
        check.accept(rendering);
      }
      lastGood = rendering;
    }
  }

  private boolean waitsForCluster() {
    return fault != null && fault.obstacle().is(SourceReason.WAITING_FOR_CLUSTER);
  }

  private boolean clusterHasCome(Supplier<ClusterAccess> access) {
    return waitsForCluster() && !hadAccess && access.get() instanceof ClusterAccess.Granted;
  }

  private Duration untilDue() {
    return Duration.ofNanos(dueAt - System.nanoTime());
  }

  private Duration staleAfter() {
    return remotes.limits().time(Limit.SOURCE_STALE_TIME);
  }

  private Obstacle stale(String server) {
    return SourceReason.SOURCE_STALE.because(
        "There may be a newer revision: %s has not answered within %s"
            .formatted(server, remotes.limits().describe(Limit.SOURCE_STALE_TIME)));
  }

  private Obstacle unanswered(ApplicationSpec.Source source) {
    String waitsFor = awaited.get();

    return waitsFor == null
        ? SourceReason.RENDERING.because(
            source.server()
                + " has answered, and the source is being rendered or waits for its turn")
        : SourceReason.FETCHING.because("Waiting for " + waitsFor);
  }

  /** A digest of the parts of a spec that a rendering is made from. */
  public static String keyOf(ApplicationSpec spec) {
    List<Object> parts = new ArrayList<>(List.of(spec.source(), spec.targetNamespace()));
    Optional.ofNullable(spec.substitute()).ifPresent(parts::add);
    parts.addAll(spec.exclude());
    return Digests.of(parts);
  }

  private static Duration shorter(Duration one, Duration other) {
    return one.compareTo(other) <= 0 ? one : other;
  }
}
