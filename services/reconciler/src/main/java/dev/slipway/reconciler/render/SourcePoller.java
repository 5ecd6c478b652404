package dev.slipway.reconciler.render;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationSpecBuilder;
import dev.slipway.model.kinds.fleet.FleetSourceSpec;
import dev.slipway.process.Limit;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.status.SourceReason;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows a Fleet's source in the background. Its revision moves only to a commit that changes what
 * a folder renders to, and that breaks none.
 */
public final class SourcePoller {
  /** The revision to release, and why a newer one may be missing. */
  public record Answer(@Nullable String revision, @Nullable Obstacle obstacle) {}

  /** What a folder renders to at one commit: a digest, or a fault. */
  record Fingerprint(
      String digest, @Nullable SourceException fault, @Nullable RenderResult keptInCache) {}

  private record Key(String commit, FleetSourceSpec.Folder folder) {}

  private final RemoteSourceRenderer remotes;
  private final ResourceKey owner;
  private final Runnable waker;
  private final TaskHandle handle;
  private final Map<Key, CompletableFuture<Fingerprint>> fingerprints = new ConcurrentHashMap<>();
  private @Nullable FleetSourceSpec asked;
  private @Nullable CompletableFuture<Answer> pending;
  private @Nullable Answer last;
  private Instant dueAt = Instant.EPOCH;

  SourcePoller(RemoteSourceRenderer remotes, ResourceKey owner, Runnable waker) {
    this.remotes = remotes;
    this.owner = owner;
    this.waker = waker;
    this.handle = new TaskHandle(owner.namespace());
  }

  /** Empty until this spec has had an answer. */
  public Optional<Answer> read(
      FleetSourceSpec spec, @Nullable String revision, boolean askAgain, Duration afterFailure) {
    Instant now = Instant.now();
    if (!spec.equals(asked) || askAgain) {
      last = spec.equals(asked) ? last : null;
      start(spec, revision, now);
    } else if (pending != null && pending.isDone()) {
      last = pending.join();
      pending = null;
      dueAt =
          now.plus(
              last.obstacle() == null
                  ? spec.interval()
                  : Collections.min(List.of(afterFailure, spec.interval())));
    } else if (!now.isBefore(dueAt)) {
      if (pending != null) {
        return Optional.of(
            new Answer(
                revision,
                SourceReason.SOURCE_STALE.because(
                    "There may be a newer revision: %s has not answered within %s"
                        .formatted(
                            spec.source().server(),
                            remotes.limits().describe(Limit.SOURCE_STALE_TIME)))));
      }
      start(spec, revision, now);
    }
    return Optional.ofNullable(last);
  }

  public Duration recheck() {
    Duration left = Duration.between(Instant.now(), dueAt);
    return left.isNegative() && pending != null
        ? remotes.limits().time(Limit.SOURCE_STALE_TIME)
        : left.abs().plusMillis(1);
  }

  public void close() {
    handle.close();
  }

  private void start(FleetSourceSpec spec, @Nullable String revision, Instant now) {
    asked = spec;
    dueAt = now.plus(remotes.limits().time(Limit.SOURCE_STALE_TIME));
    pending =
        remotes
            .newest(
                request(
                    ApplicationSpecBuilder.builder()
                        .source(spec.source())
                        .exclude(List.of())
                        .build(),
                    null))
            .thenCompose(
                newest ->
                    spec.source().git() == null || revision == null || newest.equals(revision)
                        ? CompletableFuture.completedFuture(new Answer(newest, null))
                        : compare(spec, revision, newest))
            .exceptionally(failure -> new Answer(revision, remotes.faultOf(failure).obstacle()));
    var unused = pending.thenRun(waker);
  }

  private CompletableFuture<Answer> compare(FleetSourceSpec spec, String old, String newest) {
    fingerprints
        .entrySet()
        .removeIf(
            known ->
                !List.of(old, newest).contains(known.getKey().commit())
                    || isPassingFault(known.getValue()));
    List<CompletableFuture<Answer>> folders =
        spec.folders().stream()
            .map(
                folder ->
                    fingerprint(spec, old, folder)
                        .thenCombine(
                            fingerprint(spec, newest, folder),
                            (before, after) -> judge(before, after, old, newest)))
            .toList();
    return CompletableFuture.allOf(folders.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            unused ->
                folders.stream()
                    .map(CompletableFuture::join)
                    .max(
                        Comparator.comparing((Answer answer) -> answer.obstacle() != null)
                            .thenComparing(answer -> newest.equals(answer.revision())))
                    .orElse(new Answer(old, null)));
  }

  /** A folder that was broken before, as for a cluster that has none yet, holds no other back. */
  private static Answer judge(Fingerprint before, Fingerprint after, String old, String newest) {
    SourceException fault =
        Stream.of(after.fault(), before.fault())
            .filter(each -> each != null && each.retryable())
            .findFirst()
            .orElse(before.fault() == null ? after.fault() : null);
    if (fault != null) {
      return new Answer(
          old,
          fault
              .obstacle()
              .withMessage("Commit " + newest + " is not released. " + fault.obstacle().message()));
    }
    return new Answer(before.digest().equals(after.digest()) ? old : newest, null);
  }

  private CompletableFuture<Fingerprint> fingerprint(
      FleetSourceSpec spec, String commit, FleetSourceSpec.Folder folder) {
    ApplicationSpec.Git repository = requireNonNull(spec.source().git());
    ApplicationSpec.Git git =
        new ApplicationSpec.Git(
            repository.url(),
            commit,
            folder.path(),
            repository.secretRef(),
            folder.decryptionSecretRef(),
            folder.chart()
                ? new ApplicationSpec.Chart(null, folder.valuesFiles(), List.of(), Json.object())
                : null,
            folder.kustomize(),
            folder.remotes());
    ApplicationSpec application =
        ApplicationSpecBuilder.builder()
            .source(ApplicationSpec.Source.of(git))
            .substitute(folder.substitute())
            .exclude(folder.exclude())
            .build();
    return fingerprints.computeIfAbsent(
        new Key(commit, folder),
        unused ->
            remotes.fingerprint(
                request(application, commit), folder.chart() ? List.of() : folder.valuesFiles()));
  }

  /**
   * The fault may also be in a Secret with age keys or variables, which can be mended without a
   * commit.
   */
  private static boolean isPassingFault(CompletableFuture<Fingerprint> known) {
    SourceException fault = known.isDone() ? known.join().fault() : null;
    return fault != null
        && (fault.retryable()
            || fault.obstacle().is(SourceReason.DECRYPTION_FAILED)
            || fault.obstacle().is(SourceReason.SUBSTITUTION_FAILED));
  }

  private RenderRequest request(ApplicationSpec spec, @Nullable String revision) {
    return RenderRequest.withoutCluster(owner, spec, revision, System.nanoTime(), handle);
  }
}
