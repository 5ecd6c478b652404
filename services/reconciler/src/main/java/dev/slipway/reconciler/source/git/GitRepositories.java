package dev.slipway.reconciler.source.git;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.application.GitUrls;
import dev.slipway.process.DiskCache;
import dev.slipway.process.FairPool;
import dev.slipway.process.ReadLimits;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceSecretName;
import dev.slipway.reconciler.status.SourceReason;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.util.FS;
import org.jspecify.annotations.Nullable;

/**
 * One cached repository for each URL and Secret. What was fetched with a Secret is thus out of
 * reach for an Application that names another, or none.
 */
public final class GitRepositories implements AutoCloseable {
  static {
    // JGit otherwise spends seconds measuring the file system's clock on first use.
    FS.FileStoreAttributes.setBackground(true);
  }

  private record Key(String url, @Nullable SourceSecretName secret) {}

  private final Path folder;
  private final boolean allowFileSources;
  private final ManagementCluster management;
  private final Map<Path, GitRepository> repositories = new ConcurrentHashMap<>();
  private final DiskCache cache;
  private final ReadLimits limits;

  /**
   * A repository has one fetch at a time, so a slow server holds one thread and delays no other.
   */
  private final FairPool fetchers = new FairPool("git", 1024, 128);

  public GitRepositories(
      Path folder, boolean allowFileSources, ManagementCluster management, ReadLimits limits) {
    this.limits = limits;
    this.folder = folder;
    this.cache =
        new DiskCache(
            folder,
            1,
            copy -> Optional.ofNullable(repositories.remove(copy)).ifPresent(GitRepository::close));
    this.allowFileSources = allowFileSources;
    this.management = management;
  }

  public GitRepository open(String url, @Nullable SourceSecretName secret) {
    return repositories.computeIfAbsent(
        cache.use(folder.resolve(Digests.of(new Key(url, secret)))),
        copy ->
            new GitRepository(
                url, new GitServer(address(url), secret, management, limits), copy, fetchers));
  }

  @Override
  public void close() {
    fetchers.close();
    repositories.values().forEach(GitRepository::close);
  }

  private URIish address(String url) {
    try {
      if (GitUrls.isSsh(url)) {
        return new URIish(url);
      }
      URI parsed = new URI(url.replace(" ", "%20"));
      if (!"file".equals(parsed.getScheme())) {
        return new URIish(parsed.toASCIIString());
      }
      if (!allowFileSources) {
        throw SourceException.fileSourceRefused("repository", "spec.source.git.url");
      }
      return new URIish().setScheme("file").setPath(parsed.getPath());
    } catch (URISyntaxException e) {
      throw new SourceException(
          SourceReason.INVALID_SOURCE, url + " is not a git URL", "Check spec.source.git.url.");
    }
  }
}
