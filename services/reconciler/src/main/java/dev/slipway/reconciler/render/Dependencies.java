package dev.slipway.reconciler.render;

import dev.slipway.model.Excerpts;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.kinds.application.ApplicationSpec.Git;
import dev.slipway.model.kinds.application.GitUrls;
import dev.slipway.reconciler.source.FetchResult;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceSecretName;
import dev.slipway.reconciler.source.chart.ChartRepositories.Archive;
import dev.slipway.reconciler.source.chart.ChartRepositories.ChartRef;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.source.git.GitRepository;
import dev.slipway.reconciler.source.web.WebSources;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt at a rendering has of other servers: submodules, remote bases and files, and
 * charts. An attempt that lacks some ends with {@link Missing}, and is repeated once they are
 * fetched. So no download holds a rendering thread.
 */
final class Dependencies implements CommitTree.Submodules {
  private static final int MOST = 200;

  /** Something to fetch. Two results are equal if their content is. */
  sealed interface Dependency {
    String server();

    CompletableFuture<? extends Record> fetch(SourceServers servers, RenderRequest request);
  }

  private record Revision(String server, @Nullable SourceSecretName secret, @Nullable String name)
      implements Dependency {
    @Override
    public CompletableFuture<CommitTree.Checkout> fetch(
        SourceServers servers, RenderRequest request) {
      GitRepository repository = servers.git().open(server, secret);
      return repository
          .fetchSince(request.since(), request.handle())
          .thenApply(
              refs ->
                  new CommitTree.Checkout(repository, repository.resolve(refs.orThrow(), name)));
    }
  }

  private record PackedChart(ChartRef chart) implements Dependency {
    @Override
    public String server() {
      return chart.repository();
    }

    @Override
    public CompletableFuture<Archive> fetch(SourceServers servers, RenderRequest request) {
      return servers
          .charts()
          .fetchSince(chart, request.since(), request.handle())
          .thenApply(FetchResult::orThrow);
    }
  }

  private record RemoteFile(WebSources.Address address) implements Dependency {
    @Override
    public String server() {
      return address.shown();
    }

    @Override
    public CompletableFuture<WebSources.WebFile> fetch(
        SourceServers servers, RenderRequest request) {
      return servers
          .web()
          .fileSince(address, request.since(), request.handle())
          .thenApply(FetchResult::orThrow);
    }
  }

  /** Ends an attempt. */
  static final class Missing extends RuntimeException {
    private final transient Set<Dependency> wanted;

    Missing(Set<Dependency> wanted) {
      super(null, null, false, false);
      this.wanted = Set.copyOf(wanted);
    }

    static Optional<Missing> in(@Nullable Throwable failure) {
      return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
          .filter(Missing.class::isInstance)
          .map(Missing.class::cast)
          .findFirst();
    }
  }

  private final SourceServers servers;
  private final RenderRequest request;
  private final Map<Dependency, CompletableFuture<? extends Record>> fetched;
  private final Map<Dependency, Record> used = new HashMap<>();
  private final Set<Dependency> missing = new HashSet<>();

  private Dependencies(
      SourceServers servers,
      RenderRequest request,
      Map<Dependency, CompletableFuture<? extends Record>> fetched) {
    this.servers = servers;
    this.request = request;
    this.fetched = fetched;
  }

  /** Repeats an attempt until it lacks nothing. */
  static <T> CompletableFuture<T> supply(
      SourceServers servers,
      RenderRequest request,
      Function<Dependencies, CompletableFuture<T>> attempt) {
    return new Dependencies(servers, request, Map.of()).run(attempt);
  }

  private <T> CompletableFuture<T> run(Function<Dependencies, CompletableFuture<T>> attempt) {
    return CompletableFuture.completedFuture(this)
        .thenCompose(attempt)
        .exceptionallyCompose(
            failure ->
                Missing.in(failure)
                    .map(lack -> plus(lack.wanted).thenCompose(more -> more.run(attempt)))
                    .orElseGet(() -> CompletableFuture.failedFuture(failure)));
  }

  /** A fetch that fails is an error only for an attempt that then asks for it. */
  private CompletableFuture<Dependencies> plus(Set<Dependency> wanted) {
    if (fetched.size() + wanted.size() > MOST) {
      throw SourceException.invalid(
          "The source refers to more than " + MOST + " repositories, files and charts");
    }
    request
        .awaiting()
        .accept(
            Excerpts.list(wanted.stream().map(Dependency::server).distinct().sorted().toList(), 3));
    Map<Dependency, CompletableFuture<? extends Record>> all = new HashMap<>(fetched);
    wanted.forEach(each -> all.computeIfAbsent(each, unused -> each.fetch(servers, request)));
    return CompletableFuture.allOf(all.values().toArray(CompletableFuture<?>[]::new))
        .handle(
            (done, failure) -> {
              request.awaiting().accept(null);
              return new Dependencies(servers, request, all);
            });
  }

  /** What has been fetched, for the key of a rendering. A failed fetch is empty. */
  Map<Dependency, Optional<Record>> fetched() {
    Map<Dependency, Optional<Record>> results = new HashMap<>();
    fetched.forEach(
        (dependency, result) ->
            results.put(
                dependency,
                result.isCompletedExceptionally() ? Optional.empty() : Optional.of(result.join())));
    return results;
  }

  /** What this attempt has used that can change without a commit. */
  Map<Dependency, Record> used() {
    return Map.copyOf(used);
  }

  /** Whether the servers still have what an earlier rendering used. */
  boolean stillGive(Map<Dependency, Record> earlier) {
    if (!fetched.keySet().containsAll(earlier.keySet())) {
      throw new Missing(earlier.keySet());
    }
    Map<Dependency, Optional<Record>> now = fetched();
    return earlier.entrySet().stream()
        .allMatch(each -> Optional.of(each.getValue()).equals(now.get(each.getKey())));
  }

  /** Ends the attempt if it has asked for something that is not fetched yet. */
  void requireAll() {
    if (!missing.isEmpty()) {
      throw new Missing(missing);
    }
  }

  @Override
  public CommitTree.Checkout find(String parent, String url, String commit) {
    Optional<CommitTree.Checkout> found = revision(parent, url, commit);
    if (found.isEmpty()) {
      requireAll();
    }
    return found.orElseThrow();
  }

  Optional<CommitTree.Checkout> revision(String parent, String reference, @Nullable String name) {
    Git source = request.git();
    String url = secretFor(reference) == null ? RemoteUrls.resolve(parent, reference) : reference;
    Field faults = Field.root();
    GitUrls.check(url, faults);
    // Only an admin may name a file:// URL, and a commit must not get round that.
    faults.require(
        !url.startsWith("file:") || parent.startsWith("file:"), "must not be a file:// URL");
    SourceSecretName secret = secretFor(url);
    if (secret == null && RemoteUrls.sameServer(source.url(), url)) {
      secret = request.secret(source.secretRef(), "secretRef");
    }
    faults.require(secret != null || !GitUrls.isSsh(url), "needs a key in spec.source.git.remotes");
    refuse(url, faults);
    GitRepository repository = servers.git().open(url, secret);
    return name != null && repository.has(name)
        ? Optional.of(new CommitTree.Checkout(repository, name))
        : get(new Revision(url, secret, name), CommitTree.Checkout.class);
  }

  Optional<Archive> chart(String repository, String name, @Nullable String version) {
    Field faults = Field.root();
    Formats.url(repository, List.of("https", "http", "oci"), faults);
    refuse(repository, faults);
    return get(
        new PackedChart(new ChartRef(repository, name, version, secretFor(repository))),
        Archive.class);
  }

  Optional<String> file(String url) {
    Field faults = Field.root();
    Formats.url(url.replaceFirst("[?#].*", ""), List.of("https", "http"), faults);
    refuse(url, faults);
    return get(
            new RemoteFile(new WebSources.Address(url, "", secretFor(url))),
            WebSources.WebFile.class)
        .map(WebSources.WebFile::text);
  }

  private <T extends Record> Optional<T> get(Dependency dependency, Class<T> type) {
    CompletableFuture<? extends Record> result = fetched.get(dependency);
    if (result == null) {
      missing.add(dependency);
      return Optional.empty();
    }
    used.put(dependency, result.join());
    return Optional.of(type.cast(result.join()));
  }

  private @Nullable SourceSecretName secretFor(String url) {
    return request.git().remotes().stream()
        .filter(remote -> remote.covers(url) && !url.contains(".."))
        .max(Comparator.comparingInt(remote -> remote.url().length()))
        .map(remote -> request.secret(remote.secretRef(), "remotes"))
        .orElse(null);
  }

  private static void refuse(String url, Field faults) {
    if (!faults.faults().isEmpty()) {
      throw SourceException.invalid(
          "The source refers to "
              + RemoteUrls.shown(url)
              + ", which "
              + faults.faults().get(0).message());
    }
  }
}
