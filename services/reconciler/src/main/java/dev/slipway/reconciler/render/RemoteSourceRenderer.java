package dev.slipway.reconciler.render;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Digests;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec.Chart;
import dev.slipway.model.kinds.application.ApplicationSpec.Git;
import dev.slipway.model.kinds.application.ApplicationSpec.Helm;
import dev.slipway.process.FairPool;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.ReadLimits;
import dev.slipway.process.Threads;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.render.sops.AgeKeys;
import dev.slipway.reconciler.render.sops.Sops;
import dev.slipway.reconciler.source.FetchResult;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourcePrograms;
import dev.slipway.reconciler.source.SourceSecretName;
import dev.slipway.reconciler.source.SourceSettings;
import dev.slipway.reconciler.source.chart.ChartRepositories;
import dev.slipway.reconciler.source.chart.ChartRepositories.Archive;
import dev.slipway.reconciler.source.chart.ChartRepositories.ChartRef;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.source.git.GitRepositories;
import dev.slipway.reconciler.source.git.GitRepository;
import dev.slipway.reconciler.status.SourceReason;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Fetches and renders git and chart sources, in the background. */
final class RemoteSourceRenderer implements AutoCloseable {

  private record Folder(GitRepository repository, String commit, String path) {
    <T> T read(BiFunction<CommitTree, CommitTree.Entry, T> reading) {
      return repository.read(commit, tree -> reading.apply(tree, SourceLayout.top(tree, path)));
    }

    boolean matches(CommitTree.Reads reads) {
      return repository.read(commit, tree -> tree.matches(reads));
    }
  }

  private record FileInputs(
      GitRepository repository, String path, SourceLayout layout, AgeKeys keys) {}

  private record FilesAt(FileInputs inputs, String commit) {}

  private final ManagementCluster management;
  private final SourcePrograms programs;
  private final GitRepositories repositories;
  private final ChartRepositories charts;
  private final RenderCache renders = new RenderCache();

  private final SharedCharts sharedCharts = new SharedCharts();
  private final ReadLimits limits;

  // The pools bound the memory of renderings in progress. There are two, so that a slow program
  // holds up no plain tree. No download holds a thread of either.
  private final FairPool readers = FairPool.forRendering("source");
  private final FairPool runners = FairPool.forRendering("render");
  private final ExecutorService callers =
      Executors.newCachedThreadPool(Threads.named("source-call"));

  RemoteSourceRenderer(SourceSettings settings, ManagementCluster management) {
    Path work = settings.workDir();
    boolean files = settings.allowFileSources();
    this.management = management;
    this.programs = settings.programs();
    this.limits = settings.reads();
    this.repositories = new GitRepositories(work.resolve("git"), files, management, limits);
    this.charts = new ChartRepositories(work.resolve("source-charts"), files, management, programs);
    PrivateFolder.sweep(programs.folder());
  }

  ReadLimits limits() {
    return limits;
  }

  /** The future does not fail. */
  CompletableFuture<RenderResult> fetch(RenderRequest request) {
    try {
      return (request.spec().source().git() != null ? readGit(request) : readChart(request))
          .exceptionally(failure -> failed(System.nanoTime(), failure));
    } catch (RuntimeException e) {
      return CompletableFuture.completedFuture(failed(System.nanoTime(), e));
    }
  }

  /** The commit or the chart's version that the source names now. */
  CompletableFuture<String> newest(RenderRequest request) {
    return CompletableFuture.supplyAsync(
            () -> request.spec().source().git() == null ? null : repositoryOf(request), callers)
        .thenCompose(
            repository ->
                repository == null
                    ? charts
                        .fetchSince(chartOf(request), request.since(), request.handle())
                        .thenApply(fetch -> fetch.orThrow().version())
                    : repository
                        .fetchSince(request.since(), request.handle())
                        .thenApply(
                            fetch ->
                                repository.resolve(fetch.orThrow(), request.git().revision())));
  }

  /** A chart renders only for a cluster, so its files stand for it. The future does not fail. */
  CompletableFuture<SourcePoller.Fingerprint> fingerprint(RenderRequest request) {
    return request
        .handle()
        .run(readers, () -> chartFiles(request))
        .thenCompose(
            files ->
                files.isPresent()
                    ? CompletableFuture.completedFuture(
                        new SourcePoller.Fingerprint(files.get(), null, null))
                    : fetch(request)
                        .thenApply(
                            read ->
                                new SourcePoller.Fingerprint(read.orThrow().digest(), null, read)))
        .exceptionally(failure -> new SourcePoller.Fingerprint("", faultOf(failure), null));
  }

  private Optional<String> chartFiles(RenderRequest request) {
    Git git = request.git();
    GitRepository repository = repositoryOf(request);
    String commit = requireNonNull(request.revision());
    if (!repository.has(commit)) {
      throw new SourceException(
          SourceReason.REVISION_NOT_FOUND, git.url() + " has no commit " + commit + " any more");
    }
    return new Folder(repository, commit, git.path())
        .read(
            (tree, top) -> {
              if (SourceLayout.of(tree, top, git.chart() != null) != SourceLayout.CHART) {
                return Optional.empty();
              }
              // The copy stops short of the values files while dependencies are missing.
              List<String> values = git.chart() == null ? List.of() : git.chart().valuesFiles();
              values.forEach(name -> tree.find(top.child(name)));
              try (PrivateFolder scratch = programs.scratch()) {
                var unused = GitChartCopier.copy(tree, top, values, programs, Map.of(), scratch);
              }
              return Optional.of(
                  Digests.of(List.of(tree.reads().asked(), tree.reads().contents())));
            });
  }

  /** Whether the requested revision can be rendered without a fetch. */
  boolean isCached(RenderRequest request) {
    return request.spec().source().git() == null
        ? charts.isCached(chartOf(request))
        : request.revision() != null && repositoryOf(request).has(request.revision());
  }

  @Override
  public void close() {
    readers.close();
    runners.close();
    callers.shutdownNow();
    charts.close();
    repositories.close();
  }

  private CompletableFuture<RenderResult> readGit(RenderRequest request) {
    Git git = request.git();
    GitRepository repository = repositoryOf(request);
    String revision = request.revision() == null ? git.revision() : request.revision();
    // A commit never changes, so one that is here needs no fetch.
    if (revision != null && repository.has(revision)) {
      return readCommit(
          request, repository, System.nanoTime(), () -> revision.toLowerCase(Locale.ROOT));
    }
    request.awaiting().accept(git.url());
    return repository
        .fetchSince(request.since(), request.handle())
        .thenApply(fetch -> announce(fetch, request))
        .thenCompose(
            fetch ->
                readCommit(
                    request,
                    repository,
                    fetch.startedAt(),
                    () -> repository.resolve(fetch.orThrow(), revision)));
  }

  private CompletableFuture<RenderResult> readCommit(
      RenderRequest request, GitRepository repository, long fetchedAt, Supplier<String> commit) {
    Executor threads = readers.of(request.handle().namespace());
    return CompletableFuture.supplyAsync(
            () -> new Folder(repository, commit.get(), request.git().path()), threads)
        .thenComposeAsync(
            folder ->
                render(request, folder)
                    .thenCompose(render -> after(fetchedAt, folder.commit(), render)),
            threads)
        .exceptionally(failure -> failed(fetchedAt, failure));
  }

  private CompletableFuture<RenderCache.Render> render(RenderRequest request, Folder folder) {
    Git git = request.git();
    SourceLayout layout =
        folder.read((tree, top) -> SourceLayout.of(tree, top, git.chart() != null));
    if (layout == SourceLayout.CHART) {
      return CompletableFuture.supplyAsync(() -> renderChart(request, folder), callers);
    }
    if (git.chart() != null) {
      throw new SourceException(
          SourceReason.INVALID_SOURCE,
          "spec.source.git.chart is set, but the path " + git.path() + " holds no Chart.yaml",
          "Check spec.source.git.path, or remove spec.source.git.chart.");
    }
    SourceSecretName secret =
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

  private RenderCache.Render renderFiles(RenderRequest request, Folder folder, FileInputs inputs) {
    Optional<RenderedSource> unchanged =
        request.previousFrom(inputs).filter(last -> folder.matches(last.reads()));
    if (unchanged.isPresent()) {
      return RenderCache.Render.of(unchanged.get());
    }
    Sops sops = new Sops(programs, inputs.keys());
    boolean plain = inputs.layout() == SourceLayout.PLAIN;
    return renders.of(
        new FilesAt(inputs, folder.commit()),
        request.handle(),
        plain && inputs.keys().equals(AgeKeys.NONE) ? readers : runners,
        () ->
            folder.read(
                (tree, top) -> {
                  List<Manifest> manifests =
                      plain
                          ? PlainManifestReader.read(tree, top, sops, programs.limits())
                          : KustomizeRenderer.render(tree, top, sops, programs);
                  return RenderedSource.ofFiles(inputs, tree.reads(), manifests);
                }));
  }

  private RenderCache.Render renderChart(RenderRequest request, Folder folder) {
    Chart chart =
        requireNonNullElse(request.git().chart(), new Chart(null, List.of(), Json.object()));
    ApplicationChart render =
        new ApplicationChart(
            request,
            programs,
            List.of(folder.repository(), folder.path(), chart.valuesFiles()),
            chart.releaseName(),
            chart.values());
    return sharedCharts.render(
        render,
        folder::matches,
        folder.commit(),
        callers,
        () -> new GitChartRender(request, folder, chart, render).with(Map.of()));
  }

  /** Renders a chart in git. It gives its thread back while dependencies are fetched. */
  private final class GitChartRender {
    private final RenderRequest request;
    private final Folder folder;
    private final Chart chart;
    private final ApplicationChart render;

    GitChartRender(RenderRequest request, Folder folder, Chart chart, ApplicationChart render) {
      this.request = request;
      this.folder = folder;
      this.chart = chart;
      this.render = render;
    }

    CompletableFuture<RenderedSource> with(Map<ChartRef, Archive> dependencies) {
      return request
          .handle()
          .run(runners, () -> folder.read((tree, top) -> attempt(tree, top, dependencies)))
          .thenCompose(RenderCache.Render::result);
    }

    private RenderCache.Render attempt(
        CommitTree tree, CommitTree.Entry top, Map<ChartRef, Archive> dependencies) {
      try (PrivateFolder scratch = programs.scratch()) {
        GitChartCopier.Copy copy =
            GitChartCopier.copy(tree, top, chart.valuesFiles(), programs, dependencies, scratch);
        return copy.missing().isEmpty()
            ? RenderCache.Render.of(render.render(copy.chart(), copy.valuesFiles(), tree.reads()))
            : new RenderCache.Render(fetch(copy.missing()).thenCompose(this::with));
      }
    }

    private CompletableFuture<Map<ChartRef, Archive>> fetch(Set<ChartRef> missing) {
      request
          .awaiting()
          .accept(
              Excerpts.list(
                  missing.stream().map(ChartRef::repository).distinct().sorted().toList(), 3));
      Map<ChartRef, Archive> archives = new ConcurrentHashMap<>();
      long now = System.nanoTime();
      return CompletableFuture.allOf(
              missing.stream()
                  .map(
                      wanted ->
                          charts
                              .fetchSince(wanted, now, request.handle())
                              .thenAccept(fetch -> archives.put(wanted, fetch.orThrow())))
                  .toArray(CompletableFuture<?>[]::new))
          .thenRun(() -> request.awaiting().accept(null))
          .thenApply(unused -> archives);
    }
  }

  private CompletableFuture<RenderResult> readChart(RenderRequest request) {
    request.awaiting().accept(chartOf(request).repository());
    return charts
        .fetchSince(chartOf(request), request.since(), request.handle())
        .thenApply(fetch -> announce(fetch, request))
        .thenCompose(
            fetch ->
                CompletableFuture.supplyAsync(
                        () -> renderArchive(request, fetch.orThrow()), callers)
                    .thenCompose(
                        render -> after(fetch.startedAt(), fetch.orThrow().version(), render))
                    .exceptionally(failure -> failed(fetch.startedAt(), failure)));
  }

  private RenderCache.Render renderArchive(RenderRequest request, Archive archive) {
    Helm helm = requireNonNull(request.spec().source().helm());
    ApplicationChart render =
        new ApplicationChart(
            request, programs, archive.digest(), helm.releaseName(), helm.values());
    return sharedCharts.render(
        render,
        none -> true,
        archive.digest(),
        callers,
        () ->
            request
                .handle()
                .run(
                    runners, () -> render.render(archive.path(), Map.of(), CommitTree.Reads.NONE)));
  }

  private CompletableFuture<RenderResult> after(
      long fetchedAt, String revision, RenderCache.Render render) {
    return render
        .result()
        .handle(
            (done, failure) ->
                new RenderResult(
                    fetchedAt, revision, render, failure == null ? null : faultOf(failure)));
  }

  private static <T> FetchResult<T> announce(FetchResult<T> fetch, RenderRequest request) {
    if (fetch.fault() == null) {
      request.awaiting().accept(null);
    }
    return fetch;
  }

  private RenderResult failed(long fetchedAt, Throwable failure) {
    return new RenderResult(fetchedAt, "", null, faultOf(failure));
  }

  SourceException faultOf(Throwable failure) {
    return RenderResult.faultOf(failure, programs.limits());
  }

  private GitRepository repositoryOf(RenderRequest request) {
    Git git = request.git();
    return repositories.open(
        git.url(), request.secret(git.secretRef(), "spec.source.git.secretRef"));
  }

  private static ChartRef chartOf(RenderRequest request) {
    Helm helm = requireNonNull(request.spec().source().helm());
    return new ChartRef(
        helm.repository(),
        helm.chart(),
        request.revision() == null ? helm.version() : request.revision(),
        request.secret(helm.secretRef(), "spec.source.helm.secretRef"));
  }
}
