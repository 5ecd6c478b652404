package dev.slipway.reconciler.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec.Chart;
import dev.slipway.model.kinds.application.ApplicationSpec.Git;
import dev.slipway.model.kinds.application.ApplicationSpec.Helm;
import dev.slipway.process.FairPool;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.ReadLimits;
import dev.slipway.process.Threads;
import dev.slipway.reconciler.chart.ChartRepositories;
import dev.slipway.reconciler.chart.ChartRepositories.Archive;
import dev.slipway.reconciler.chart.ChartRepositories.Wanted;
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
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Fetches and renders git and chart sources, in the background. */
final class RemoteSources implements AutoCloseable {
  /** Is told which server a look waits for, and null once only the rendering is left. */
  interface Waiting {
    void on(@Nullable String server);
  }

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

  private final ReadLimits limits;

  // The pools bound the memory of renderings in progress. There are two, so that a slow program
  // holds up no plain tree. No download holds a thread of either.
  private final FairPool readers = FairPool.forRendering("source");
  private final FairPool runners = FairPool.forRendering("render");
  private final ExecutorService callers =
      Executors.newCachedThreadPool(Threads.named("source-call"));

  RemoteSources(SourceSettings settings, ManagementCluster management) {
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
  CompletableFuture<Look> look(Request request) {
    return look(request, server -> {});
  }

  CompletableFuture<Look> look(Request request, Waiting waiting) {
    Git git = request.spec().source().git();
    try {
      return (git != null ? lookAtGit(request, git, waiting) : lookAtChart(request, waiting))
          .exceptionally(failure -> failed(System.nanoTime(), failure));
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
    readers.close();
    runners.close();
    callers.shutdownNow();
    charts.close();
    repositories.close();
  }

  private CompletableFuture<Look> lookAtGit(Request request, Git git, Waiting waiting) {
    GitRepository repository = repositoryOf(request, git);
    String asked = request.revision();
    if (asked != null && repository.has(asked)) {
      return lookAtCommit(request, git, repository, request.since(), () -> asked, waiting);
    }
    String revision = asked == null ? git.revision() : asked;
    waiting.on(git.url());
    return repository
        .fetchSince(request.since(), request.interest())
        .thenApply(fetch -> announce(fetch, waiting))
        .thenCompose(
            fetch ->
                lookAtCommit(
                    request,
                    git,
                    repository,
                    fetch.startedAt(),
                    () -> repository.resolve(fetch.orThrow(), revision),
                    waiting));
  }

  private CompletableFuture<Look> lookAtCommit(
      Request request,
      Git git,
      GitRepository repository,
      long fetchedAt,
      Supplier<String> commit,
      Waiting waiting) {
    Executor threads = readers.of(request.interest().namespace());
    return CompletableFuture.supplyAsync(
            () -> new Folder(repository, commit.get(), git.path()), threads)
        .thenComposeAsync(
            folder ->
                render(request, git, folder, waiting)
                    .thenCompose(render -> after(fetchedAt, folder.commit(), render)),
            threads)
        .exceptionally(failure -> failed(fetchedAt, failure));
  }

  private CompletableFuture<Renders.Render> render(
      Request request, Git git, Folder folder, Waiting waiting) {
    Layout layout = folder.read((tree, top) -> Layout.of(tree, top, git.chart() != null));
    if (layout == Layout.CHART) {
      return CompletableFuture.supplyAsync(
          () -> renderChart(request, git, folder, waiting), callers);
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
        request.interest(),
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

  private Renders.Render renderChart(Request request, Git git, Folder folder, Waiting waiting) {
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
        () -> new GitChartRender(request, folder, chart, render, waiting).with(Map.of()));
  }

  /** Renders a chart in git. It gives its thread back while dependencies are fetched. */
  private final class GitChartRender {
    private final Request request;
    private final Folder folder;
    private final Chart chart;
    private final ChartRender render;
    private final Waiting waiting;

    GitChartRender(
        Request request, Folder folder, Chart chart, ChartRender render, Waiting waiting) {
      this.request = request;
      this.folder = folder;
      this.chart = chart;
      this.render = render;
      this.waiting = waiting;
    }

    CompletableFuture<Rendered> with(Map<Wanted, Archive> dependencies) {
      return request
          .interest()
          .run(runners, () -> folder.read((tree, top) -> attempt(tree, top, dependencies)))
          .thenCompose(Renders.Render::result);
    }

    private Renders.Render attempt(
        CommitTree tree, CommitTree.Entry top, Map<Wanted, Archive> dependencies) {
      try (PrivateFolder scratch = programs.scratch()) {
        GitChart.Copy copy =
            GitChart.copy(tree, top, chart.valuesFiles(), programs, dependencies, scratch);
        return copy.missing().isEmpty()
            ? Renders.Render.of(render.render(copy.chart(), copy.valuesFiles(), tree.reads()))
            : new Renders.Render(fetch(copy.missing()).thenCompose(this::with));
      }
    }

    private CompletableFuture<Map<Wanted, Archive>> fetch(Set<Wanted> missing) {
      waiting.on(
          Excerpts.list(missing.stream().map(Wanted::repository).distinct().sorted().toList(), 3));
      Map<Wanted, Archive> archives = new ConcurrentHashMap<>();
      long now = System.nanoTime();
      return CompletableFuture.allOf(
              missing.stream()
                  .map(
                      wanted ->
                          charts
                              .fetchSince(wanted, now, request.interest())
                              .thenAccept(fetch -> archives.put(wanted, fetch.orThrow())))
                  .toArray(CompletableFuture<?>[]::new))
          .thenRun(() -> waiting.on(null))
          .thenApply(unused -> archives);
    }
  }

  private CompletableFuture<Look> lookAtChart(Request request, Waiting waiting) {
    waiting.on(chartOf(request).repository());
    return charts
        .fetchSince(chartOf(request), request.since(), request.interest())
        .thenApply(fetch -> announce(fetch, waiting))
        .thenCompose(
            fetch ->
                CompletableFuture.supplyAsync(
                        () -> renderArchive(request, fetch.orThrow()), callers)
                    .thenCompose(
                        render -> after(fetch.startedAt(), fetch.orThrow().version(), render))
                    .exceptionally(failure -> failed(fetch.startedAt(), failure)));
  }

  private Renders.Render renderArchive(Request request, Archive archive) {
    Helm helm = requireNonNull(request.spec().source().helm());
    ChartRender render =
        new ChartRender(request, programs, archive.digest(), helm.releaseName(), helm.values());
    return unlessUnchanged(
        render.unchanged(none -> true),
        () ->
            request
                .interest()
                .run(
                    runners, () -> render.render(archive.path(), Map.of(), CommitTree.Reads.NONE)));
  }

  private static Renders.Render unlessUnchanged(
      Optional<Rendered> unchanged, Supplier<CompletableFuture<Rendered>> render) {
    return unchanged.map(Renders.Render::of).orElseGet(() -> new Renders.Render(render.get()));
  }

  private CompletableFuture<Look> after(long fetchedAt, String revision, Renders.Render render) {
    return render
        .result()
        .handle(
            (done, failure) ->
                new Look(fetchedAt, revision, render, failure == null ? null : faultOf(failure)));
  }

  private static <T> Fetch<T> announce(Fetch<T> fetch, Waiting waiting) {
    if (fetch.fault() == null) {
      waiting.on(null);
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

  private static Wanted chartOf(Request request) {
    Helm helm = requireNonNull(request.spec().source().helm());
    return new Wanted(
        helm.repository(),
        helm.chart(),
        request.revision() == null ? helm.version() : request.revision(),
        request.secret(helm.secretRef(), "spec.source.helm.secretRef"));
  }
}
