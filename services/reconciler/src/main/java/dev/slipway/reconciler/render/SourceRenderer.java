package dev.slipway.reconciler.render;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.process.TaskHandle;
import dev.slipway.process.Threads;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.SourceSettings;
import dev.slipway.reconciler.status.SourceReason;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sources of all Applications. It is thread-safe. */
public final class SourceRenderer implements AutoCloseable {
  private final RemoteSourceRenderer remotes;
  private final ManagementCluster management;
  private final SourceLimits limits;
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("inline"));

  public SourceRenderer(SourceSettings settings, ManagementCluster management) {
    this.remotes = new RemoteSourceRenderer(settings, management);
    this.management = management;
    this.limits = settings.limits();
  }

  /**
   * Starts to follow an Application's source.
   *
   * @param check throws a {@link SourceException} for a rendering that must not be used
   */
  public SourceFollower follow(
      ResourceKey application,
      Supplier<ChartInstallState> installation,
      Runnable waker,
      Consumer<Rendering> check) {
    return new SourceFollower(
        remotes, application, installation, spec -> inline(application, spec, null), waker, check);
  }

  /**
   * Renders a source once, fetching what is needed. It fails with a {@link SourceException}.
   *
   * @param access used only for a chart, which is rendered for its cluster's version
   * @param revision as an earlier {@link Rendering#revision} gave it; null for what the spec names
   *     at this moment
   */
  public CompletableFuture<Rendering> render(
      ResourceKey application,
      ApplicationSpec spec,
      ClusterAccess access,
      ChartInstallState installation,
      @Nullable String revision) {
    return render(application, spec, access, installation, revision, System.nanoTime());
  }

  /** The same, and any fetch that began at {@code since} or later will do. */
  public CompletableFuture<Rendering> render(
      ResourceKey application,
      ApplicationSpec spec,
      ClusterAccess access,
      ChartInstallState installation,
      @Nullable String revision,
      long since) {
    if (!spec.source().inline().isEmpty()) {
      return CompletableFuture.supplyAsync(() -> inline(application, spec, revision), threads);
    }
    TaskHandle handle = new TaskHandle(application.namespace());

    RenderRequest request =
        new RenderRequest(
            application, spec, access, installation, revision, since, null, handle, server -> {});
    return remotes.fetch(request).thenApply(read -> read.orThrow().as(spec, read.revision()));
  }

  /** Wakes those of the subjects that a commit has changed; see {@link CommitScan}. */
  public CompletableFuture<?> scan(
      Stream<CommitScan.Subject> subjects,
      Function<ResourceKey, Optional<SourceFollower>> followers,
      Consumer<ResourceKey> wake) {
    return CompletableFuture.completedFuture(subjects)
        .thenComposeAsync(new CommitScan(remotes, followers, wake)::run, threads);
  }

  /** Starts to follow a Fleet's source. */
  public SourcePoller poll(ResourceKey source, Runnable waker) {
    return new SourcePoller(remotes, source, waker);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    remotes.close();
  }

  private Rendering inline(
      ResourceKey application, ApplicationSpec spec, @Nullable String revision) {
    List<ObjectNode> objects = spec.source().inline();
    String only = InlineSource.revision(objects);
    if (revision != null && !revision.equals(only)) {
      throw new SourceException(
          SourceReason.REVISION_NOT_FOUND,
          "An inline source keeps no earlier revision such as " + revision,
          "Apply the earlier spec again.");
    }
    return Rendering.inline(
        SourceFollower.keyOf(spec),
        only,
        spec.targetNamespace(),
        InlineSource.read(objects, management, application.namespace(), limits));
  }
}
