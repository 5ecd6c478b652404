package dev.slipway.reconciler.source.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.chart.Login;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.process.FairPool;
import dev.slipway.process.ReadLimits;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.source.FetchResult;
import dev.slipway.reconciler.source.SharedFetch;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.SourceSecretName;
import dev.slipway.reconciler.source.git.GitRepositories;
import dev.slipway.reconciler.source.git.GitRepository;
import dev.slipway.reconciler.status.SourceReason;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares the downloads of artefacts and remote files among the Applications that name the same
 * Secret.
 */
public final class WebSources implements AutoCloseable {

  /** What is fetched. {@code version} is empty for a file. */
  public record Address(String url, String version, @Nullable SourceSecretName secret) {
    /** Without the query, which may hold a token. */
    public String shown() {
      return url.replaceFirst("\\?.*", "");
    }
  }

  /** An artefact as {@code TAG@DIGEST}, and the commit that its files are stored as. */
  public record Pulled(String revision, String commit) {}

  /** A file's text. */
  public record WebFile(String text) {}

  private final GitRepositories stores;
  private final ManagementCluster management;
  private final ReadLimits limits;
  private final SourceLimits sizes;
  private final FairPool downloads = FairPool.forDownloads("web-download");
  private final Cache<Address, SharedFetch<Pulled>> artifacts = recentlyUsed();
  private final Cache<Address, SharedFetch<WebFile>> files = recentlyUsed();

  public WebSources(
      GitRepositories stores, ManagementCluster management, ReadLimits limits, SourceLimits sizes) {
    this.stores = stores;
    this.management = management;
    this.limits = limits;
    this.sizes = sizes;
  }

  /** The artefact, if its version names a digest that is stored here. */
  public Optional<Pulled> findArtifact(Address address) {
    return digestIn(address.version())
        .flatMap(stores.open(address.url(), address.secret())::artifact)
        .map(commit -> new Pulled(address.version(), commit));
  }

  /** A pull that started at this time of {@link System#nanoTime} or later. */
  public CompletableFuture<FetchResult<Pulled>> artifactSince(
      Address address, long time, TaskHandle handle) {
    return findArtifact(address)
        .map(
            stored ->
                CompletableFuture.completedFuture(
                    new FetchResult<>(System.nanoTime(), stored, null)))
        .orElseGet(
            () ->
                artifacts
                    .get(address, unused -> new SharedFetch<>(() -> pull(address)))
                    .since(time, handle, downloads));
  }

  public CompletableFuture<FetchResult<WebFile>> fileSince(
      Address address, long time, TaskHandle handle) {
    return files
        .get(address, unused -> new SharedFetch<>(new FileDownload(address)))
        .since(time, handle, downloads);
  }

  @Override
  public void close() {
    downloads.close();
  }

  private Pulled pull(Address address) {
    String version = address.version();
    try {
      Registry registry = new Registry(address.url(), loginFor(address), limits);
      String tag =
          !ApplicationSpec.Git.looksLikeRange(version)
              ? version
              : registry
                  .newestTag(version)
                  .orElseThrow(
                      () ->
                          new SourceException(
                              SourceReason.REVISION_NOT_FOUND,
                              address.url() + " has no tag in the range " + version,
                              "Check spec.source.oci.version."));
      Registry.Artifact artifact = registry.artifact(digestIn(tag).orElse(tag));
      GitRepository store = stores.open(address.url(), address.secret());
      String commit = store.artifact(artifact.digest()).orElse(null);
      if (commit == null) {
        commit = store.addArtifact(artifact.digest(), registry.layerOf(artifact), sizes);
      }
      return new Pulled(digestIn(tag).isPresent() ? tag : tag + "@" + artifact.digest(), commit);
    } catch (IOException | IllegalArgumentException e) {
      throw unavailable(address, e, "Check spec.source.oci, and the credentials of its secretRef.");
    }
  }

  /** Asks only whether the file has changed, if the server can tell. */
  private final class FileDownload implements Supplier<WebFile> {
    private final Address address;
    private Optional<String> etag = Optional.empty();
    private WebFile last = new WebFile("");

    FileDownload(Address address) {
      this.address = address;
    }

    @Override
    public synchronized WebFile get() {
      try {
        URI url = URI.create(address.url());
        WebClient web = new WebClient(url.getHost(), loginFor(address), limits);
        Map<String, String> headers = new HashMap<>(web.basicLogin());
        etag.ifPresent(known -> headers.put("If-None-Match", known));
        WebClient.Reply reply = web.get(url, headers);
        if (etag.isEmpty() || reply.status != HttpURLConnection.HTTP_NOT_MODIFIED) {
          last = new WebFile(new String(reply.orThrow("the file").body, UTF_8));
          etag = reply.headers.firstValue("ETag");
        }
        return last;
      } catch (IOException | IllegalArgumentException e) {
        throw unavailable(
            address, e, "Check the address, and the credentials of spec.source.git.remotes.");
      }
    }
  }

  private Login loginFor(Address address) {
    SourceSecretName secret = address.secret();
    return secret == null ? Login.NONE : secret.read(management).login(address.url());
  }

  private static Optional<String> digestIn(String version) {
    return Optional.of(version.substring(version.indexOf('@') + 1))
        .filter(end -> end.startsWith("sha256:"));
  }

  private static SourceException unavailable(Address address, Exception cause, String advice) {
    // A refused URL is quoted whole, with any token that it has.
    String why =
        cause instanceof IOException
            ? ErrorMessages.describe(cause)
            : "it is, or leads to, an address that is not valid";
    return SourceException.unavailable("Cannot fetch " + address.shown() + ": " + why, advice);
  }

  private static <T> Cache<Address, T> recentlyUsed() {
    return Caffeine.newBuilder().softValues().expireAfterAccess(Duration.ofHours(2)).build();
  }
}
