package dev.slipway.reconciler.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.common.Threads;
import dev.slipway.model.Digests;
import dev.slipway.reconciler.manifest.SourceFault;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.util.FS;

/** One cached repository for each URL, shared by all who use it. */
public final class GitRepositories implements AutoCloseable {
  static {
    // JGit otherwise spends seconds measuring the file system's clock on first use.
    FS.FileStoreAttributes.setBackground(true);
  }

  private final Path folder;
  private final boolean allowFileSources;
  private final Map<String, GitRepository> repositories = new ConcurrentHashMap<>();

  /**
   * A repository has one fetch at a time, so a slow server holds one thread and delays no other.
   */
  private final ExecutorService fetchers = Executors.newCachedThreadPool(Threads.named("git"));

  public GitRepositories(Path folder, boolean allowFileSources) {
    this.folder = folder;
    this.allowFileSources = allowFileSources;
  }

  public GitRepository open(String url) {
    return repositories.computeIfAbsent(
        url,
        unused ->
            new GitRepository(
                url, address(url), folder.resolve(Digests.sha256(url.getBytes(UTF_8))), fetchers));
  }

  @Override
  public void close() {
    fetchers.shutdownNow();
    repositories.values().forEach(GitRepository::close);
  }

  private URIish address(String url) {
    try {
      URI parsed = new URI(url.replace(" ", "%20"));
      if (!"file".equals(parsed.getScheme())) {
        return new URIish(parsed.toASCIIString());
      }
      if (!allowFileSources) {
        throw new SourceFault(
            "FileSourceRefused",
            "file:// sources work only under slipway up",
            "Serve the repository over https and change spec.source.git.url.");
      }
      return new URIish().setScheme("file").setPath(parsed.getPath());
    } catch (URISyntaxException e) {
      throw new SourceFault(
          "InvalidSource", url + " is not a git URL", "Check spec.source.git.url.");
    }
  }
}
