package dev.slipway.reconciler.git;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.Faults;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.manifest.SourceFault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.eclipse.jgit.errors.NoRemoteRepositoryException;
import org.eclipse.jgit.lib.NullProgressMonitor;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.transport.RefSpec;
import org.eclipse.jgit.transport.TagOpt;
import org.eclipse.jgit.transport.Transport;
import org.eclipse.jgit.transport.URIish;
import org.jspecify.annotations.Nullable;

/** A bare copy of one remote repository. Nothing here waits for the server. */
public final class GitRepository {
  private static final int SILENCE_LIMIT_SECONDS = 60;

  // The local HEAD stays unborn this way, which makes JGit ask for the remote's on every fetch.
  private static final List<RefSpec> BRANCHES_AND_TAGS =
      List.of(
          new RefSpec("+refs/heads/*:refs/remote/heads/*"),
          new RefSpec("+refs/tags/*:refs/remote/tags/*"));

  private final String url;
  private final URIish address;
  private final Repository store;
  private final Executor fetchers;

  /** Each waits for a fetch that started at its time or later. */
  private final Map<Runnable, Long> waiters = new HashMap<>();

  private boolean fetching;
  private volatile @Nullable Fetch latest;

  GitRepository(String url, URIish address, Path folder, Executor fetchers) {
    this.url = url;
    this.address = address;
    this.fetchers = fetchers;
    try {
      this.store = new FileRepositoryBuilder().setGitDir(folder.toFile()).setBare().build();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot open the git cache in " + folder, e);
    }
  }

  public Optional<Fetch> latest() {
    return Optional.ofNullable(latest);
  }

  /** Calls back once a fetch that started at this time or later has ended. */
  public synchronized void fetchSince(long time, Runnable done) {
    if (latest().filter(fetch -> fetch.startedSince(time)).isPresent()) {
      done.run();
      return;
    }
    waiters.put(done, time);
    if (!fetching) {
      fetching = true;
      fetchers.execute(this::fetch);
    }
  }

  /** The commit that a revision meant at that fetch; null stands for the remote's HEAD. */
  public String resolve(Fetch fetch, @Nullable String revision) {
    if (fetch.failure() != null) {
      throw new SourceFault(
          "SourceUnavailable",
          "Cannot fetch " + url + ": " + fetch.failure(),
          "Check spec.source.git.url, and that the repository can be read without credentials.");
    }
    try (RevWalk walk = new RevWalk(store)) {
      return Revisions.resolve(walk, fetch.refs(), revision, url).name();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** The objects that a commit declares under a path. */
  public List<Manifest> read(String commit, String path) {
    try (RevWalk walk = new RevWalk(store)) {
      return new PlainTree(walk.getObjectReader(), walk.parseCommit(ObjectId.fromString(commit)))
          .read(path);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  void close() {
    store.close();
  }

  private void fetch() {
    long startedAt = System.nanoTime();
    Map<String, ObjectId> refs = Map.of();
    String failure = null;
    try {
      refs = download();
    } catch (NoRemoteRepositoryException e) {
      failure = "there is no git repository there";
    } catch (IOException | RuntimeException e) {
      failure = Faults.describe(e).replace(address + ": ", "");
    }
    int failures = failure == null ? 0 : 1 + latest().map(Fetch::failures).orElse(0);
    finish(new Fetch(startedAt, System.nanoTime(), refs, failure, failures));
  }

  private Map<String, ObjectId> download() throws IOException {
    if (!store.getObjectDatabase().exists()) {
      store.create(true);
    }
    try (Transport transport = Transport.open(store, address)) {
      transport.setTimeout(SILENCE_LIMIT_SECONDS);
      transport.setTagOpt(TagOpt.NO_TAGS);
      transport.setRemoveDeletedRefs(true);
      return transport
          .fetch(NullProgressMonitor.INSTANCE, BRANCHES_AND_TAGS)
          .getAdvertisedRefs()
          .stream()
          .filter(ref -> ref.getObjectId() != null)
          .collect(toMap(Ref::getName, Ref::getObjectId));
    }
  }

  private synchronized void finish(Fetch fetch) {
    latest = fetch;
    List<Runnable> served =
        waiters.entrySet().stream()
            .filter(waiter -> fetch.startedSince(waiter.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    served.forEach(waiters::remove);
    served.forEach(Runnable::run);
    fetching = !waiters.isEmpty();
    if (fetching) {
      fetchers.execute(this::fetch);
    }
  }

  private SourceFault unreadable(IOException cause) {
    return new SourceFault(
        "SourceUnavailable",
        "Cannot read the copy of " + url + ": " + Faults.describe(cause),
        "If this lasts, delete " + store.getDirectory() + "; it is only a cache.");
  }
}
