package dev.slipway.reconciler.source;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.Digests;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.process.Backoff;
import dev.slipway.process.Limit;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.status.Obstacle;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows one Application's source. It answers at once with the last rendering that was good, so
 * healing goes on while git is slow, away or holds a broken commit.
 */
public final class SourceFollower {
  private static final Backoff AFTER_FAILURE =
      new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(1));
  private static final Duration INLINE_RETRY = Duration.ofSeconds(5);

  /** Spares a server that takes longer to answer than the interval lasts. */
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(500);

  /** A rendering that is over sooner is not worth a run to say so. */
  private static final Executor SLOW_RENDERING =
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS);

  /**
   * How the source stands.
   *
   * @param obstacle why the rendering may not be the one that is wanted
   * @param fetching whether that is only because the fetch or the rendering has not ended
   */
  public record Reading(
      @Nullable Rendering rendering,
      @Nullable Obstacle obstacle,
      boolean fetching,
      Duration recheck) {}

  private final RemoteSources remotes;
  private final ResourceKey application;
  private final Supplier<Installation> installation;
  private final Function<ApplicationSpec, Rendering> inline;
  private final Runnable waker;
  private final Consumer<Rendering> check;

  private String sourceKey = "";
  private @Nullable Rendering good;
  private @Nullable Rendered rendered;
  private @Nullable CompletableFuture<Look> looking;
  private TaskHandle interest;

  /** The server that the look waits for, if it does. */
  private AtomicReference<@Nullable String> awaited = new AtomicReference<>();

  /** When the first of the looks began that have brought no answer. */
  private long unansweredSince;

  private @Nullable Look last;
  private boolean lastIsCurrent;
  private @Nullable SourceFault fault;
  private int failures;
  private long dueAt;
  private boolean hadAccess;

  SourceFollower(
      RemoteSources remotes,
      ResourceKey application,
      Supplier<Installation> installation,
      Function<ApplicationSpec, Rendering> inline,
      Runnable waker,
      Consumer<Rendering> check) {
    this.remotes = remotes;
    this.application = application;
    this.installation = installation;
    this.inline = inline;
    this.waker = waker;
    this.check = check;
    this.interest = new TaskHandle(application.namespace());
  }

  /** After a restart, picks up the revision that was being synced, if the cache still has it. */
  public void resume(
      ApplicationSpec spec, Supplier<ClusterAccess> access, String formerKey, String revision) {
    if (spec.source().inline().isEmpty() && formerKey.equals(keyOf(spec))) {
      try {
        Request request =
            new Request(
                application,
                spec,
                access.get(),
                installation.get(),
                revision,
                System.nanoTime(),
                null,
                interest);
        if (remotes.isCached(request)) {
          // A chart may yet need a dependency, whose server must not keep the run from reporting.
          Look late =
              new Look(
                  request.since(),
                  "",
                  null,
                  SourceFault.unavailable("It took too long", "Nothing."));
          last =
              remotes
                  .look(request)
                  .completeOnTimeout(late, staleAfter().toMillis(), TimeUnit.MILLISECONDS)
                  .join();
          accept(last, spec);
        }
      } catch (SourceFault e) {
        // The first fetch brings it back, or reports the same fault.
      }
    }
  }

  /**
   * With {@code askAgain}, nothing that was learnt before now counts as current.
   *
   * @param access to the cluster whose version a chart is rendered for
   */
  public Reading read(ApplicationSpec spec, Supplier<ClusterAccess> access, boolean askAgain) {
    String key = keyOf(spec);
    boolean afresh = askAgain || !key.equals(sourceKey);
    if (!key.equals(sourceKey) && !sourceKey.isEmpty()) {
      close();
      interest = new TaskHandle(application.namespace());
    }
    sourceKey = key;
    if (!spec.source().inline().isEmpty()) {
      return readInline(spec, afresh);
    }
    Duration interval = spec.sync().interval();
    if (afresh) {
      lastIsCurrent = false;
      failures = 0;
      look(spec, access, System.nanoTime());
    } else if (looking != null && looking.isDone()) {
      take(looking.join(), spec);
    }
    if (looking == null && (untilDue().isNegative() || clusterHasCome(access))) {
      look(spec, access, requireNonNull(last).fetchedAt() + 1);
    }
    String server = looking == null || looking.isDone() ? null : awaited.get();
    Duration untilStale = staleAfter().minusNanos(System.nanoTime() - unansweredSince);
    if (server != null
        && untilStale.isNegative()
        && good != null
        && (fault == null || !lastIsCurrent)) {
      return new Reading(good, stale(server), false, interval);
    }
    Duration whileLooking =
        shorter(interval, untilStale.isNegative() ? staleAfter() : untilStale.plusMillis(1));
    if (!lastIsCurrent) {
      return new Reading(good, unanswered(spec.source()), true, whileLooking);
    }
    return new Reading(
        good,
        fault == null ? null : fault.obstacle(),
        waitsForCluster(),
        looking == null ? untilDue().plusMillis(1).abs() : whileLooking);
  }

  /** Stops the fetches and programs that no other Application waits for. */
  public void close() {
    interest.close();
    looking = null;
  }

  private Reading readInline(ApplicationSpec spec, boolean afresh) {
    Duration interval = spec.sync().interval();
    try {
      if (afresh || untilDue().isNegative()) {
        dueAt = System.nanoTime() - 1;
        accept(inline.apply(spec));
        dueAt = System.nanoTime() + interval.toNanos();
      }
      return new Reading(good, null, false, interval);
    } catch (SourceFault e) {
      return new Reading(good, e.obstacle(), false, shorter(interval, INLINE_RETRY));
    }
  }

  private void look(ApplicationSpec spec, Supplier<ClusterAccess> access, long since) {
    ClusterAccess now = access.get();
    hadAccess = now instanceof ClusterAccess.Granted;
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    AtomicReference<@Nullable String> server = new AtomicReference<>();
    awaited = server;
    if (looking == null || looking.isDone()) {
      unansweredSince = System.nanoTime();
    }
    looking =
        remotes.look(
            new Request(
                application, spec, now, installation.get(), null, since, rendered, interest),
            waitsFor -> {
              server.set(waitsFor);
              if (waitsFor == null) {
                answer.complete(true);
              }
            });
    var unused = looking.thenRun(waker);
    if (!lastIsCurrent) {
      CompletableFuture<Look> look = looking;
      var unusedToo =
          answer.thenRunAsync(
              () -> {
                if (!look.isDone()) {
                  waker.run();
                }
              },
              SLOW_RENDERING);
    }
  }

  private void take(Look look, ApplicationSpec spec) {
    looking = null;
    last = look;
    lastIsCurrent = true;
    fault = null;
    try {
      accept(look, spec);
    } catch (SourceFault e) {
      fault = e;
    }
    failures = fault != null && (fault.mayPass() || waitsForCluster()) ? failures + 1 : 0;
    Duration interval = spec.sync().interval();
    Duration pause = failures == 0 ? interval : shorter(interval, AFTER_FAILURE.after(failures));
    // Counted from the fetch, so that all who share it come back for the same next one.
    long now = System.nanoTime();
    dueAt = now + Math.max(look.fetchedAt() + pause.toNanos() - now, SHORTEST_PAUSE.toNanos());
  }

  private void accept(Look look, ApplicationSpec spec) {
    rendered = look.orThrow();
    accept(rendered.as(spec, look.revision()));
  }

  // An equal rendering is not taken, so the engine can tell by identity that nothing has changed.
  private void accept(Rendering rendering) {
    if (!rendering.equals(good)) {
      if (good == null || !rendering.declaresTheSameAs(good)) {
        check.accept(rendering);
      }
      good = rendering;
    }
  }

  private boolean waitsForCluster() {
    return fault != null && fault.obstacle().reason().equals(ChartRender.WAITING);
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
    return new Obstacle(
        "SourceStale",
        "There may be a newer revision: %s has not answered within %s"
            .formatted(server, remotes.limits().describe(Limit.SOURCE_STALE_TIME)),
        "Check that server. Slipway keeps asking, and heals to the last good revision.");
  }

  private Obstacle unanswered(ApplicationSpec.Source source) {
    String waitsFor = awaited.get();
    String server =
        source.git() != null ? source.git().url() : requireNonNull(source.helm()).repository();
    return waitsFor == null
        ? new Obstacle(
            "Rendering",
            server + " has answered, and the source is being rendered or waits for its turn",
            "Renderings share the reconciler's cores. If this lasts, give it more.")
        : new Obstacle("Fetching", "Waiting for " + waitsFor, "If this lasts, check that server.");
  }

  /** Stands for the parts of a spec that a rendering is made from. */
  public static String keyOf(ApplicationSpec spec) {
    return Digests.of(List.of(spec.source(), spec.targetNamespace()));
  }

  private static Duration shorter(Duration one, Duration other) {
    return one.compareTo(other) <= 0 ? one : other;
  }
}
