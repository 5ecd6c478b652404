package dev.slipway.reconciler.source;

import dev.slipway.common.Threads;
import dev.slipway.common.kube.Access;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.ApplicationSpec;
import dev.slipway.model.kinds.ApplicationSpec.Git;
import dev.slipway.reconciler.git.GitRepositories;
import dev.slipway.reconciler.git.GitRepository;
import dev.slipway.reconciler.manifest.SourceFault;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The sources of all Applications. It is thread-safe. */
public final class Sources implements AutoCloseable {
  private final GitRepositories repositories;
  private final ManagementCluster management;
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("source"));

  public Sources(Path workDir, boolean allowFileSources, ManagementCluster management) {
    this.repositories = new GitRepositories(workDir.resolve("git"), allowFileSources);
    this.management = management;
  }

  /**
   * Starts to follow an Application's source.
   *
   * @param check throws a {@link SourceFault} for a rendering that must not be used
   */
  public SourceFollower follow(ResourceKey application, Runnable waker, Consumer<Rendering> check) {
    return new SourceFollower(repositories, management, application.namespace(), waker, check);
  }

  /**
   * Renders a source once, fetching what is needed. It fails with a {@link SourceFault}.
   *
   * @param access used only for a chart, which is rendered for its cluster's version
   * @param revision as an earlier {@link Rendering#revision} gave it; null for what the spec names
   *     at this moment
   */
  public CompletableFuture<Rendering> render(
      ResourceKey application, ApplicationSpec spec, Access access, @Nullable String revision) {
    Git git = spec.source().git();
    String key = SourceFollower.keyOf(spec);
    if (git == null) {
      return CompletableFuture.supplyAsync(
          () -> {
            String only = InlineSource.revision(spec.source().inline());
            if (revision != null && !revision.equals(only)) {
              throw new SourceFault(
                  "RevisionNotFound",
                  "An inline source keeps no earlier revision such as " + revision,
                  "Apply the earlier spec again.");
            }
            return new Rendering(
                key,
                only,
                spec.targetNamespace(),
                InlineSource.read(spec.source().inline(), management, application.namespace()));
          },
          threads);
    }
    long now = System.nanoTime();
    return CompletableFuture.supplyAsync(() -> repositories.open(git.url()), threads)
        .thenCompose(
            repository -> {
              CompletableFuture<GitRepository> fetched = new CompletableFuture<>();
              repository.fetchSince(now, () -> fetched.complete(repository));
              return fetched;
            })
        .thenApplyAsync(
            repository -> {
              String commit =
                  repository.resolve(
                      repository.latest().orElseThrow(),
                      revision == null ? git.revision() : revision);
              return new Rendering(
                  key, commit, spec.targetNamespace(), repository.read(commit, git.path()));
            },
            threads);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    repositories.close();
  }
}
