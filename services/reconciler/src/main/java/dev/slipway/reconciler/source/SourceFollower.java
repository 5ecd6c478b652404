package dev.slipway.reconciler.source;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.Backoff;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.ApplicationSpec;
import dev.slipway.model.kinds.ApplicationSpec.Git;
import dev.slipway.reconciler.Obstacle;
import dev.slipway.reconciler.git.Fetch;
import dev.slipway.reconciler.git.GitRepositories;
import dev.slipway.reconciler.git.GitRepository;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.manifest.SourceFault;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows one Application's source. It answers at once with the last rendering that was good, so
 * healing goes on while git is slow, away or holds a broken commit.
 */
public final class SourceFollower {
  private static final Backoff AFTER_FAILURE =
      new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(1));
  private static final Duration INLINE_RETRY = Duration.ofSeconds(5);

  /**
   * How the source stands.
   *
   * @param obstacle why the rendering may not be the one that is wanted
   * @param fetching whether that is only because git has not answered yet
   */
  public record Reading(
      @Nullable Rendering rendering,
      @Nullable Obstacle obstacle,
      boolean fetching,
      Duration recheck) {}

  private record Broken(String commit, SourceFault fault) {}

  private final GitRepositories repositories;
  private final ManagementCluster management;
  private final String namespace;
  private final Runnable waker;
  private final Consumer<Rendering> check;

  private String sourceKey = "";
  private long wantedSince;
  private @Nullable Rendering good;
  private @Nullable Broken broken;
  private @Nullable Instant inlineReadAt;

  /** The check throws a {@link SourceFault} for a rendering that must not be used. */
  SourceFollower(
      GitRepositories repositories,
      ManagementCluster management,
      String namespace,
      Runnable waker,
      Consumer<Rendering> check) {
    this.repositories = repositories;
    this.management = management;
    this.namespace = namespace;
    this.waker = waker;
    this.check = check;
  }

  /** After a restart, picks up the revision that was being synced, if the cache still has it. */
  public void resume(ApplicationSpec spec, String formerKey, String revision) {
    Git git = spec.source().git();
    if (git != null && formerKey.equals(keyOf(spec))) {
      try {
        accept(spec, revision, repositories.open(git.url()).read(revision, git.path()));
      } catch (SourceFault e) {
        // The first fetch brings it back, or reports the same fault.
      }
    }
  }

  /** With {@code askAgain}, nothing that was learnt before now counts as current. */
  public Reading read(ApplicationSpec spec, boolean askAgain) {
    String key = keyOf(spec);
    if (askAgain || !key.equals(sourceKey)) {
      sourceKey = key;
      wantedSince = System.nanoTime();
      broken = null;
      inlineReadAt = null;
    }
    Git git = spec.source().git();
    Duration interval = spec.sync().interval();
    try {
      return git == null ? readInline(spec) : readGit(spec, git);
    } catch (SourceFault fault) {
      return new Reading(good, fault.obstacle(), false, shorter(interval, INLINE_RETRY));
    }
  }

  private Reading readInline(ApplicationSpec spec) {
    Instant now = Instant.now();
    Duration interval = spec.sync().interval();
    if (inlineReadAt == null || !now.isBefore(inlineReadAt.plus(interval))) {
      List<ObjectNode> objects = spec.source().inline();
      accept(
          spec, InlineSource.revision(objects), InlineSource.read(objects, management, namespace));
      inlineReadAt = now;
    }
    return new Reading(good, null, false, interval);
  }

  private Reading readGit(ApplicationSpec spec, Git git) {
    GitRepository repository = repositories.open(git.url());
    Duration interval = spec.sync().interval();
    Fetch fetch = repository.latest().filter(last -> last.startedSince(wantedSince)).orElse(null);
    if (fetch == null) {
      repository.fetchSince(wantedSince, waker);
      Obstacle unanswered =
          new Obstacle(
              "Fetching", "Waiting for " + git.url(), "If this lasts, check the git server.");
      return new Reading(good, unanswered, true, interval);
    }
    Duration pause =
        fetch.failures() == 0 ? interval : shorter(interval, AFTER_FAILURE.after(fetch.failures()));
    Duration recheck = pause.minus(fetch.age());
    if (recheck.isNegative()) {
      repository.fetchSince(fetch.finishedAt(), waker);
      recheck = interval;
    }
    try {
      render(spec, repository, repository.resolve(fetch, git.revision()), git.path());
      return new Reading(good, null, false, recheck);
    } catch (SourceFault fault) {
      return new Reading(good, fault.obstacle(), false, recheck);
    }
  }

  private void render(ApplicationSpec spec, GitRepository repository, String commit, String path) {
    if (good != null && good.revision().equals(commit) && good.sourceKey().equals(sourceKey)) {
      return;
    }
    if (broken != null && broken.commit().equals(commit)) {
      throw broken.fault();
    }
    try {
      accept(spec, commit, repository.read(commit, path));
    } catch (SourceFault fault) {
      broken = new Broken(commit, fault);
      throw fault;
    }
  }

  private void accept(ApplicationSpec spec, String revision, List<Manifest> manifests) {
    Rendering rendering = new Rendering(keyOf(spec), revision, spec.targetNamespace(), manifests);
    check.accept(rendering);
    good = rendering;
  }

  static String keyOf(ApplicationSpec spec) {
    return Digests.of(List.of(spec.source(), spec.targetNamespace()));
  }

  private static Duration shorter(Duration one, Duration other) {
    return one.compareTo(other) <= 0 ? one : other;
  }
}
