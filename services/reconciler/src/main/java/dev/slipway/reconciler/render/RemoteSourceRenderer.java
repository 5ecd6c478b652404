package dev.slipway.reconciler.render;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationSpec.Git;
import dev.slipway.model.kinds.application.ApplicationSpec.Helm;
import dev.slipway.process.ReadLimits;
import dev.slipway.reconciler.render.FolderRenderer.Folder;
import dev.slipway.reconciler.source.FetchResult;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.SourceSettings;
import dev.slipway.reconciler.source.chart.ChartRepositories.Archive;
import dev.slipway.reconciler.source.chart.ChartRepositories.ChartRef;
import dev.slipway.reconciler.source.git.CommitTree.Checkout;
import dev.slipway.reconciler.source.git.GitRepository;
import dev.slipway.reconciler.source.web.WebSources;
import dev.slipway.reconciler.status.SourceReason;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fetches git, OCI and chart sources and has them rendered, in the background. */
final class RemoteSourceRenderer implements AutoCloseable {
  /** Joins a chart's version and the commit of its values into one revision. */
  private static final String AT = "@";

  /** Fetched files, and the revision that people know them by. */
  private record Snapshot(String revision, Checkout checkout) {}

  private final SourceServers servers;
  private final FolderRenderer folders;
  private final ReadLimits limits;
  private final SourceLimits sizes;

  RemoteSourceRenderer(SourceSettings settings, ManagementCluster management) {
    this.limits = settings.reads();
    this.sizes = settings.limits();
    this.servers = SourceServers.of(settings, management);
    this.folders = new FolderRenderer(settings.programs(), management);
  }

  ReadLimits limits() {
    return limits;
  }

  /** The future does not fail. */
  CompletableFuture<RenderResult> fetch(RenderRequest request) {
    return CompletableFuture.completedFuture(request)
        .thenCompose(request.spec().source().helm() == null ? this::readFolder : this::readChart)
        .exceptionally(failure -> failed(System.nanoTime(), failure));
  }

  /** The commit that the source's repository, or that of its values, has for it now. */
  CompletableFuture<Checkout> head(RenderRequest request) {
    return CompletableFuture.completedFuture(request)
        .thenCompose(asked -> snapshot(asked, null))
        .thenApply(fetch -> fetch.orThrow().checkout());
  }

  /** The commit, the artefact or the chart's version that the source names now. */
  CompletableFuture<String> newest(RenderRequest request) {
    return CompletableFuture.completedFuture(request)
        .thenComposeAsync(
            asked ->
                asked.spec().source().helm() == null
                    ? snapshot(asked, null).thenApply(fetch -> fetch.orThrow().revision())
                    : servers
                        .charts()
                        .fetchSince(chartOf(asked), asked.since(), asked.handle())
                        .thenApply(fetch -> fetch.orThrow().version()),
            folders.callers);
  }

  /**
   * A chart renders only for a cluster, so its files stand for it. The future does not fail.
   *
   * @param valuesFiles if there are any, they alone count
   */
  CompletableFuture<SourcePoller.Fingerprint> fingerprint(
      RenderRequest request, List<String> valuesFiles) {
    return Dependencies.supply(
            servers,
            request,
            dependencies ->
                request
                    .handle()
                    .run(folders.readers, () -> filesOf(request, valuesFiles, dependencies)))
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

  private Optional<String> filesOf(
      RenderRequest request, List<String> valuesFiles, Dependencies dependencies) {
    GitRepository repository = repositoryOf(request);
    String commit = requireNonNull(request.revision());
    if (!repository.has(commit)) {
      throw new SourceException(
          SourceReason.REVISION_NOT_FOUND,
          request.git().url() + " has no commit " + commit + " any more");
    }
    Folder folder =
        new Folder(new Checkout(repository, commit), request.git().path(), dependencies);
    return valuesFiles.isEmpty()
        ? folders.chartFiles(request, folder)
        : Optional.of(
            Digests.of(
                folder.read((tree, top) -> ValuesFiles.read(tree, top, valuesFiles, sizes))));
  }

  /** Whether the requested revision can be rendered without a fetch. */
  boolean isCached(RenderRequest request) {
    ApplicationSpec.Source source = request.spec().source();
    if (source.oci() != null) {
      return servers.web().findArtifact(artifactOf(request, request.revision())).isPresent();
    }
    String commit = commitIn(request);
    return (source.helm() == null || servers.charts().isCached(chartOf(request)))
        && (source.followed().isEmpty() || (commit != null && repositoryOf(request).has(commit)));
  }

  @Override
  public void close() {
    folders.close();
    servers.close();
  }

  /** The files of a revision; for null, of the one that the spec names. */
  private CompletableFuture<FetchResult<Snapshot>> snapshot(
      RenderRequest request, @Nullable String asked) {
    GitRepository repository = repositoryOf(request);
    String revision = asked == null ? request.git().revision() : asked;
    // A commit never changes, so one that is here needs no fetch.
    if (revision != null && repository.has(revision)) {
      String commit = revision.toLowerCase(Locale.ROOT);
      return CompletableFuture.completedFuture(
          new FetchResult<>(
              System.nanoTime(), new Snapshot(commit, new Checkout(repository, commit)), null));
    }
    request.awaiting().accept(request.git().url());
    if (request.spec().source().oci() != null) {
      return servers
          .web()
          .artifactSince(artifactOf(request, revision), request.since(), request.handle())
          .thenApply(
              fetch ->
                  announce(fetch, request)
                      .map(
                          pulled ->
                              new Snapshot(
                                  pulled.revision(), new Checkout(repository, pulled.commit()))));
    }
    return repository
        .fetchSince(request.since(), request.handle())
        .thenApply(fetch -> announce(fetch, request))
        .thenApplyAsync(
            fetch ->
                fetch
                    .map(refs -> repository.resolve(refs, revision))
                    .map(commit -> new Snapshot(commit, new Checkout(repository, commit))),
            readersOf(request));
  }

  private CompletableFuture<RenderResult> readFolder(RenderRequest request) {
    return snapshot(request, request.revision())
        .thenCompose(
            fetch ->
                attempts(
                    request,
                    fetch.startedAt(),
                    dependencies -> {
                      Snapshot files = fetch.orThrow();
                      Folder folder =
                          new Folder(files.checkout(), request.git().path(), dependencies);
                      return after(
                          fetch.startedAt(),
                          files.revision(),
                          CompletableFuture.completedFuture(folder)
                              .thenComposeAsync(
                                  same -> folders.render(request, same), readersOf(request)));
                    }));
  }

  private CompletableFuture<RenderResult> readChart(RenderRequest request) {
    request.awaiting().accept(chartOf(request).repository());
    return servers
        .charts()
        .fetchSince(chartOf(request), request.since(), request.handle())
        .thenApply(fetch -> announce(fetch, request))
        .thenCompose(
            fetch ->
                attempts(
                    request,
                    fetch.startedAt(),
                    dependencies -> withValues(request, fetch, dependencies)));
  }

  private CompletableFuture<RenderResult> withValues(
      RenderRequest request, FetchResult<Archive> chart, Dependencies dependencies) {
    Archive archive = chart.orThrow();
    ApplicationSpec.ValuesGit values = requireNonNull(request.spec().source().helm()).valuesGit();
    if (values == null) {
      return after(
          chart.startedAt(),
          archive.version(),
          CompletableFuture.supplyAsync(
              () -> folders.renderArchive(request, archive, Map.of()), folders.callers));
    }
    return snapshot(request, commitIn(request))
        .thenCompose(
            fetch -> {
              Folder root = new Folder(fetch.orThrow().checkout(), ".", dependencies);
              // The next poll asks for fetches that are newer than both.
              long fetchedAt =
                  fetch.startedAt() - chart.startedAt() > 0 ? fetch.startedAt() : chart.startedAt();
              return after(
                  fetchedAt,
                  archive.version() + AT + root.checkout().commit(),
                  CompletableFuture.supplyAsync(
                          () ->
                              root.read(
                                  (tree, top) ->
                                      ValuesFiles.read(tree, top, values.files(), sizes)),
                          readersOf(request))
                      .thenApplyAsync(
                          files -> folders.renderArchive(request, archive, files),
                          folders.callers));
            });
  }

  private CompletableFuture<RenderResult> attempts(
      RenderRequest request,
      long fetchedAt,
      Function<Dependencies, CompletableFuture<RenderResult>> attempt) {
    return Dependencies.supply(servers, request, attempt)
        .exceptionally(failure -> failed(fetchedAt, failure));
  }

  /** It fails only for missing dependencies. Any other failure is kept with its revision. */
  private CompletableFuture<RenderResult> after(
      long fetchedAt, String revision, CompletableFuture<RenderCache.Render> started) {
    return started
        .thenCompose(RenderCache.Render::result)
        .handle(
            (done, failure) -> {
              Optional<Dependencies.Missing> missing = Dependencies.Missing.in(failure);
              if (missing.isPresent()) {
                throw missing.get();
              }
              return new RenderResult(
                  fetchedAt,
                  revision,
                  started.isCompletedExceptionally() ? null : started.join(),
                  failure == null ? null : faultOf(failure));
            });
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
    return RenderResult.faultOf(failure, sizes);
  }

  private Executor readersOf(RenderRequest request) {
    return folders.readers.of(request.handle().namespace());
  }

  private GitRepository repositoryOf(RenderRequest request) {
    Git git = request.git();
    String field = request.spec().source().helm() == null ? "secretRef" : "valuesGit.secretRef";
    return servers.git().open(git.url(), request.secret(git.secretRef(), field));
  }

  private static WebSources.Address artifactOf(RenderRequest request, @Nullable String revision) {
    ApplicationSpec.Oci oci = requireNonNull(request.spec().source().oci());
    return new WebSources.Address(
        oci.url(),
        requireNonNullElse(revision, oci.version()),
        request.secret(oci.secretRef(), "secretRef"));
  }

  private static @Nullable String commitIn(RenderRequest request) {
    String revision = request.revision();
    return revision == null ? null : revision.substring(revision.indexOf(AT) + 1);
  }

  private static ChartRef chartOf(RenderRequest request) {
    Helm helm = requireNonNull(request.spec().source().helm());
    String revision = request.revision();
    return new ChartRef(
        helm.repository(),
        helm.chart(),
        revision == null ? helm.version() : revision.split(AT, -1)[0],
        request.secret(helm.secretRef(), "secretRef"));
  }
}
