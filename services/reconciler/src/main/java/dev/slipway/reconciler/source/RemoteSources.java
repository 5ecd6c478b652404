package dev.slipway.reconciler.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.ApplicationSpec.Chart;
import dev.slipway.model.kinds.ApplicationSpec.Git;
import dev.slipway.model.kinds.ApplicationSpec.Helm;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.Threads;
import dev.slipway.reconciler.chart.ChartRepositories;
import dev.slipway.reconciler.git.CommitTree;
import dev.slipway.reconciler.git.GitRepositories;
import dev.slipway.reconciler.git.GitRepository;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.manifest.Programs;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.remote.Fetch;
import dev.slipway.reconciler.remote.SecretName;
import dev.slipway.reconciler.render.GitChart;
import dev.slipway.reconciler.render.Kustomization;
import dev.slipway.reconciler.render.Layout;
import dev.slipway.reconciler.render.PlainTree;
import dev.slipway.reconciler.sops.AgeKeys;
import dev.slipway.reconciler.sops.Sops;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Fetches and renders git and chart sources, in the background. */
final class RemoteSources implements AutoCloseable {
  private static final int CORES = Math.max(2, Runtime.getRuntime().availableProcessors());

  private record Folder(GitRepository repository, String commit, String path) {
    <T> T read(BiFunction<CommitTree, CommitTree.Entry, T> reading) {
      return repository.read(commit, tree -> reading.apply(tree, Layout.top(tree, path)));
    }

    boolean gives(CommitTree.Reads reads) {
      return repository.read(commit, tree -> tree.gives(reads));
    }
  }

  private record FileInputs(GitRepository repository, String path, Layout layout, AgeKeys keys) {}

  private record FilesAt(FileInputs inputs, String commit) {}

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
    PrivateFolder.sweep(programs.folder());
  }

  /** The future does not fail. */
  CompletableFuture<Look> look(Request request) {
    return look(request, () -> {});
  }

  /** Calls {@code fetched} once the server has answered, and only the rendering is left. */
  CompletableFuture<Look> look(Request request, Runnable fetched) {
    Git git = request.spec().source().git();
    try {
      return git != null ? lookAtGit(request, git, fetched) : lookAtChart(request, fetched);
    } catch (RuntimeException e) {
      return CompletableFuture.completedFuture(failed(System.nanoTime(), e));
    }
  }

  /** Whether the revision that is asked for can be rendered with no fetch. */
  boolean isCached(Request request) {
    Git git = request.spec().source().git();
    return git == null
        ? charts.isCached(chartOf(request))
        : request.revision() != null && repositoryOf(request, git).has(request.revision());
  }

  @Override
  public void close() {
    Stream.of(readers, runners, callers).forEach(ExecutorService::shutdownNow);
    repositories.close();
  }

  private CompletableFuture<Look> lookAtGit(Request request, Git git, Runnable fetched) {
    GitRepository repository = repositoryOf(request, git);
    String asked = request.revision();
    if (asked != null && repository.has(asked)) {
      return lookAtCommit(request, git, repository, request.since(), () -> asked);
    }
    String revision = asked == null ? git.revision() : asked;
    return repository
        .fetchSince(request.since())
        .thenApply(fetch -> announce(fetch, fetched))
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
                    .thenCompose(render -> after(fetchedAt, folder.commit(), render)),
            readers)
        .exceptionally(failure -> failed(fetchedAt, failure));
  }

  private CompletableFuture<Renders.Render> render(Request request, Git git, Folder folder) {
    Layout layout = folder.read((tree, top) -> Layout.of(tree, top, git.chart() != null));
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
        request.secret(git.decryptionSecretRef(), "spec.source.git.decryptionSecretRef");
    return (secret == null
            ? CompletableFuture.completedFuture(AgeKeys.NONE)
            : CompletableFuture.supplyAsync(() -> AgeKeys.of(secret.read(management)), callers))
        .thenApply(
            keys ->
                renderFiles(
                    request,
                    folder,
                    new FileInputs(folder.repository(), folder.path(), layout, keys)));
  }

  private Renders.Render renderFiles(Request request, Folder folder, FileInputs inputs) {
    Optional<Rendered> unchanged =
        request.previousFrom(inputs).filter(last -> folder.gives(last.reads()));
    if (unchanged.isPresent()) {
      return Renders.Render.of(unchanged.get());
    }
    Sops sops = new Sops(programs, inputs.keys());
    boolean plain = inputs.layout() == Layout.PLAIN;
    return renders.of(
        new FilesAt(inputs, folder.commit()),
        plain && inputs.keys().equals(AgeKeys.NONE) ? readers : runners,
        () ->
            folder.read(
                (tree, top) -> {
                  List<Manifest> manifests =
                      plain
                          ? PlainTree.read(tree, top, sops, programs.limits())
                          : Kustomization.render(tree, top, sops, programs);
                  return Rendered.ofFiles(inputs, tree.reads(), manifests);
                }));
  }

  private Renders.Render renderChart(Request request, Git git, Folder folder) {
    Chart chart = requireNonNullElse(git.chart(), new Chart(null, List.of(), Json.object()));
    ChartRender render =
        new ChartRender(
            request,
            programs,
            List.of(folder.repository(), folder.path(), chart.valuesFiles()),
            chart.releaseName(),
            chart.values());
    return unlessUnchanged(
        render.unchanged(folder::gives),
        () ->
            folder.read(
                (tree, top) -> {
                  try (PrivateFolder scratch = programs.scratch()) {
                    GitChart.Copy copy =
                        GitChart.copy(tree, top, chart.valuesFiles(), programs, charts, scratch);
                    return render.render(copy.chart(), copy.valuesFiles(), tree.reads());
                  }
                }));
  }

  private CompletableFuture<Look> lookAtChart(Request request, Runnable fetched) {
    return charts
        .fetchSince(chartOf(request), request.since())
        .thenApply(fetch -> announce(fetch, fetched))
        .thenCompose(
            fetch ->
                CompletableFuture.supplyAsync(
                        () -> renderArchive(request, fetch.orThrow()), callers)
                    .thenCompose(
                        render -> after(fetch.startedAt(), fetch.orThrow().version(), render))
                    .exceptionally(failure -> failed(fetch.startedAt(), failure)));
  }

  private Renders.Render renderArchive(Request request, ChartRepositories.Archive archive) {
    Helm helm = requireNonNull(request.spec().source().helm());
    ChartRender render =
        new ChartRender(request, programs, archive.digest(), helm.releaseName(), helm.values());
    return unlessUnchanged(
        render.unchanged(none -> true),
        () -> render.render(archive.path(), Map.of(), CommitTree.Reads.NONE));
  }

  private Renders.Render unlessUnchanged(Optional<Rendered> unchanged, Supplier<Rendered> render) {
    return unchanged
        .map(Renders.Render::of)
        .orElseGet(() -> new Renders.Render(CompletableFuture.supplyAsync(render, runners)));
  }

  private CompletableFuture<Look> after(long fetchedAt, String revision, Renders.Render render) {
    return render
        .result()
        .handle(
            (done, failure) ->
                new Look(fetchedAt, revision, render, failure == null ? null : faultOf(failure)));
  }

  private static <T> Fetch<T> announce(Fetch<T> fetch, Runnable fetched) {
    if (fetch.fault() == null) {
      fetched.run();
    }
    return fetch;
  }

  private Look failed(long fetchedAt, Throwable failure) {
    return new Look(fetchedAt, "", null, faultOf(failure));
  }

  private SourceFault faultOf(Throwable failure) {
    return Look.faultOf(failure, programs.limits());
  }

  private GitRepository repositoryOf(Request request, Git git) {
    return repositories.open(
        git.url(), request.secret(git.secretRef(), "spec.source.git.secretRef"));
  }

  private static ChartRepositories.Wanted chartOf(Request request) {
    Helm helm = requireNonNull(request.spec().source().helm());
    return new ChartRepositories.Wanted(
        helm.repository(),
        helm.chart(),
        request.revision() == null ? helm.version() : request.revision(),
        request.secret(helm.secretRef(), "spec.source.helm.secretRef"));
  }
}
