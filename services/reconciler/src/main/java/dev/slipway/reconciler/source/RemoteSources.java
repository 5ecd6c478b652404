package dev.slipway.reconciler.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.Threads;
import dev.slipway.common.kube.Access;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.ApplicationSpec;
import dev.slipway.model.kinds.ApplicationSpec.Chart;
import dev.slipway.model.kinds.ApplicationSpec.Git;
import dev.slipway.model.kinds.ApplicationSpec.Helm;
import dev.slipway.reconciler.chart.Capabilities;
import dev.slipway.reconciler.chart.ChartPull;
import dev.slipway.reconciler.chart.ChartRepositories;
import dev.slipway.reconciler.chart.ChartRepository;
import dev.slipway.reconciler.chart.HelmTemplate;
import dev.slipway.reconciler.chart.Release;
import dev.slipway.reconciler.git.CommitTree;
import dev.slipway.reconciler.git.GitRepositories;
import dev.slipway.reconciler.git.GitRepository;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.program.Programs;
import dev.slipway.reconciler.program.Scratch;
import dev.slipway.reconciler.remote.SecretName;
import dev.slipway.reconciler.render.GitChart;
import dev.slipway.reconciler.render.Kustomization;
import dev.slipway.reconciler.render.Layout;
import dev.slipway.reconciler.render.PlainTree;
import dev.slipway.reconciler.sops.AgeKeys;
import dev.slipway.reconciler.sops.Sops;
import dev.slipway.reconciler.source.Renders.Render;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fetches and renders git and chart sources, in the background. */
final class RemoteSources implements AutoCloseable {
  private static final int CORES = Math.max(2, Runtime.getRuntime().availableProcessors());

  /**
   * What an Application wants.
   *
   * @param revision null for the one that the spec names
   * @param since how new a fetch has to be, by {@link System#nanoTime}
   */
  record Request(
      ResourceKey application,
      ApplicationSpec spec,
      Access access,
      @Nullable String revision,
      long since) {}

  private record Folder(GitRepository repository, String commit, String path) {}

  private record FilesKey(Folder folder, AgeKeys keys) {}

  private record GitChartKey(Folder folder, List<String> valuesFiles, Release release) {}

  private record ArchiveKey(String digest, Release release) {}

  private final ManagementCluster management;
  private final Programs programs;
  private final GitRepositories repositories;
  private final ChartRepositories charts;
  private final Renders renders = new Renders();

  // The fixed pools bound the memory of renderings in progress. There are two, so that a slow
  // program holds up no plain tree.
  private final ExecutorService readers =
      Executors.newFixedThreadPool(CORES, Threads.named("source"));
  private final ExecutorService runners =
      Executors.newFixedThreadPool(CORES, Threads.named("render"));
  private final ExecutorService callers =
      Executors.newCachedThreadPool(Threads.named("source-call"));

  RemoteSources(SourceSettings settings, ManagementCluster management) {
    Path work = settings.workDir();
    boolean files = settings.allowFileSources();
    this.management = management;
    this.programs = settings.programs();
    this.repositories = new GitRepositories(work.resolve("git"), files, management);
    this.charts =
        new ChartRepositories(work.resolve("source-charts"), files, management, programs, callers);
    Scratch.sweep(programs.folder());
  }

  /** The future does not fail. */
  CompletableFuture<Look> look(Request request) {
    Git git = request.spec().source().git();
    try {
      return git != null ? lookAtGit(request, git) : lookAtChart(request);
    } catch (RuntimeException e) {
      return CompletableFuture.completedFuture(Look.failed(System.nanoTime(), e));
    }
  }

  /** Whether the revision that is asked for can be rendered with no fetch. */
  boolean isCached(Request request) {
    Git git = request.spec().source().git();
    return git == null
        ? chartOf(request).isCached()
        : request.revision() != null && repositoryOf(request, git).has(request.revision());
  }

  @Override
  public void close() {
    Stream.of(readers, runners, callers).forEach(ExecutorService::shutdownNow);
    repositories.close();
  }

  private CompletableFuture<Look> lookAtGit(Request request, Git git) {
    GitRepository repository = repositoryOf(request, git);
    String asked = request.revision();
    if (asked != null && repository.has(asked)) {
      return lookAtCommit(request, git, repository, request.since(), () -> asked);
    }
    String revision = asked == null ? git.revision() : asked;
    return repository
        .fetchSince(request.since())
        .thenCompose(
            fetch ->
                lookAtCommit(
                    request,
                    git,
                    repository,
                    fetch.startedAt(),
                    () -> repository.resolve(fetch.orThrow(), revision)));
  }

  private CompletableFuture<Look> lookAtCommit(
      Request request, Git git, GitRepository repository, long fetchedAt, Supplier<String> commit) {
    return CompletableFuture.supplyAsync(
            () -> new Folder(repository, commit.get(), git.path()), readers)
        .thenComposeAsync(
            folder ->
                render(request, git, folder)
                    .thenCompose(render -> Look.after(fetchedAt, folder.commit(), render)),
            readers)
        .exceptionally(failure -> Look.failed(fetchedAt, failure));
  }

  private CompletableFuture<Render> render(Request request, Git git, Folder folder) {
    Layout layout = read(folder, Layout::of);
    if (layout == Layout.CHART) {
      return CompletableFuture.supplyAsync(() -> renderChart(request, git, folder), callers);
    }
    if (git.chart() != null) {
      throw new SourceFault(
          "InvalidSource",
          "spec.source.git.chart is set, but the path " + git.path() + " holds no Chart.yaml",
          "Check spec.source.git.path, or remove spec.source.git.chart.");
    }
    SecretName secret =
        SecretName.of(
            request.application().namespace(),
            git.decryptionSecretRef(),
            "spec.source.git.decryptionSecretRef");
    return (secret == null
            ? CompletableFuture.completedFuture(AgeKeys.NONE)
            : CompletableFuture.supplyAsync(() -> AgeKeys.of(secret.read(management)), callers))
        .thenApply(keys -> renderFiles(folder, layout, keys));
  }

  private Render renderFiles(Folder folder, Layout layout, AgeKeys keys) {
    Sops sops = new Sops(programs, keys);
    boolean plain = layout == Layout.PLAIN;
    return renders.of(
        new FilesKey(folder, keys),
        plain && keys.equals(AgeKeys.NONE) ? readers : runners,
        () ->
            read(
                folder,
                (tree, top) ->
                    plain
                        ? PlainTree.read(tree, top, sops, programs.limits())
                        : Kustomization.render(tree, top, sops, programs)));
  }

  private Render renderChart(Request request, Git git, Folder folder) {
    Chart chart = requireNonNullElse(git.chart(), new Chart(null, List.of(), Json.object()));
    Release release = release(request, chart.releaseName(), chart.values());
    return renders.of(
        new GitChartKey(folder, chart.valuesFiles(), release),
        runners,
        () ->
            read(
                folder,
                (tree, top) ->
                    GitChart.render(tree, top, chart.valuesFiles(), release, programs, charts)));
  }

  private CompletableFuture<Look> lookAtChart(Request request) {
    return chartOf(request)
        .fetchSince(request.since())
        .thenCompose(
            fetch ->
                CompletableFuture.supplyAsync(
                        () -> renderArchive(request, fetch.orThrow()), callers)
                    .thenCompose(
                        render -> Look.after(fetch.startedAt(), fetch.orThrow().version(), render))
                    .exceptionally(failure -> Look.failed(fetch.startedAt(), failure)));
  }

  private Render renderArchive(Request request, ChartRepository.Archive archive) {
    Helm helm = requireNonNull(request.spec().source().helm());
    Release release = release(request, helm.releaseName(), helm.values());
    return renders.of(
        new ArchiveKey(archive.digest(), release),
        runners,
        () -> {
          try (Scratch scratch = programs.scratch()) {
            return HelmTemplate.render(
                programs, scratch, archive.file().toAbsolutePath(), List.of(), release);
          }
        });
  }

  private GitRepository repositoryOf(Request request, Git git) {
    return repositories.open(
        git.url(),
        SecretName.of(
            request.application().namespace(), git.secretRef(), "spec.source.git.secretRef"));
  }

  private ChartRepository chartOf(Request request) {
    Helm helm = requireNonNull(request.spec().source().helm());
    String version = request.revision() == null ? helm.version() : request.revision();
    return charts.open(
        new ChartPull(helm.repository(), helm.chart(), version),
        SecretName.of(
            request.application().namespace(), helm.secretRef(), "spec.source.helm.secretRef"));
  }

  private static Release release(Request request, @Nullable String name, ObjectNode values) {
    return new Release(
        requireNonNullElse(name, request.application().name()),
        request.spec().targetNamespace(),
        values,
        Capabilities.of(request.access()));
  }

  private static <T> T read(Folder folder, BiFunction<CommitTree, CommitTree.Entry, T> reading) {
    return folder
        .repository()
        .read(folder.commit(), tree -> reading.apply(tree, Layout.top(tree, folder.path())));
  }
}
