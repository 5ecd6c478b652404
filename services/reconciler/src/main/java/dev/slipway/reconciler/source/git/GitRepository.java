package dev.slipway.reconciler.source.git;

import com.github.benmanes.caffeine.cache.Cache;
import dev.slipway.model.ErrorMessages;
import dev.slipway.process.FairPool;
import dev.slipway.process.LimitPassed;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.source.FetchResult;
import dev.slipway.reconciler.source.SharedFetch;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.eclipse.jgit.errors.NoRemoteRepositoryException;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.RefUpdate;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevWalk;
import org.jspecify.annotations.Nullable;

/** A bare copy of one remote repository. Nothing here waits for the server. */
public final class GitRepository {
  /** The branches and tags that the server had at one fetch. */
  public record Refs(Map<String, ObjectId> byName) {}

  private final String url;
  private final GitServer server;
  private final MeteredRepository store;
  private final FairPool fetchers;
  private final SharedFetch<Refs> fetches;
  private final Cache<CommitTree.Entry, Map<String, CommitTree.Entry>> listings =
      CommitTree.newListings();

  GitRepository(String url, GitServer server, Path folder, FairPool fetchers) {
    this.fetchers = fetchers;
    this.url = url;
    this.server = server;
    this.fetches = new SharedFetch<>(this::download);
    try {
      this.store = new MeteredRepository(folder);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot open the git cache in " + folder, e);
    }
  }

  /** A fetch that started at this time of {@link System#nanoTime} or later. */
  public CompletableFuture<FetchResult<Refs>> fetchSince(long time, TaskHandle handle) {
    return fetches.since(time, handle, fetchers);
  }

  /** The commit that a revision meant at that fetch; null stands for the remote's HEAD. */
  public String resolve(Refs refs, @Nullable String revision) {
    try (RevWalk walk = new RevWalk(store)) {
      return RevisionResolver.resolve(walk, refs.byName(), revision, url).name();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** Whether the revision is a commit's full name, and the copy has it. */
  public boolean has(String revision) {
    return ObjectId.isId(revision)
        && store.getObjectDatabase().exists()
        && store.getObjectDatabase().has(ObjectId.fromString(revision));
  }

  /** Reads from a commit's files. The tree is of no use afterwards. */
  public <T> T read(
      String commit, CommitTree.Submodules submodules, Function<CommitTree, T> reading) {
    try (CommitTree tree = new CommitTree(open(commit), submodules, listings)) {
      return reading.apply(tree);
    } catch (UncheckedIOException e) {
      throw unreadable(e);
    }
  }

  /** The commit that an OCI artefact's files are stored as. */
  public Optional<String> artifact(String digest) {
    try {
      return Optional.ofNullable(store.exactRef(refOf(digest)))
          .map(Ref::getObjectId)
          .map(ObjectId::name);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** Stores an artefact's layer, and returns its commit. */
  public synchronized String addArtifact(String digest, byte[] layer, SourceLimits limits)
      throws IOException {
    create();
    try (ObjectInserter inserter = store.getObjectDatabase().newPackInserter()) {
      RefUpdate ref = store.updateRef(refOf(digest));
      ref.setNewObjectId(TarImport.commit(inserter, layer, digest, limits));
      ref.forceUpdate();
      return ref.getNewObjectId().name();
    }
  }

  CommitTree.Root open(String commit) {
    ObjectReader reader = store.newObjectReader();
    try (RevWalk walk = new RevWalk(reader)) {
      RevCommit parsed = walk.parseCommit(ObjectId.fromString(commit));
      String name =
          url.startsWith("oci:") ? "the artefact " + parsed.getShortMessage() : "commit " + commit;
      return new CommitTree.Root(url, name, reader, parsed.getTree());
    } catch (IOException e) {
      reader.close();
      throw unreadable(e);
    }
  }

  private static String refOf(String digest) {
    return "refs/artifacts/" + digest.replace(':', '-');
  }

  private void create() throws IOException {
    if (!store.getObjectDatabase().exists()) {
      store.create(true);
    }
  }

  void close() {
    store.close();
  }

  private Refs download() {
    try {
      create();
      return new Refs(server.fetchInto(store));
    } catch (LimitPassed e) {
      throw SourceException.unavailable(
          "Cannot fetch " + url + ": " + e.message(), "Check the server, or raise that limit.");
    } catch (NoRemoteRepositoryException e) {
      throw unfetchable("there is no git repository there, or it is private");
    } catch (IOException e) {
      throw unfetchable(
          inPlainWords(ErrorMessages.describe(e).replace(server.address() + ": ", "")));
    }
  }

  private static String inPlainWords(String failure) {
    if (failure.contains("no CredentialsProvider")) {
      return "the server asks for a username and password";
    }
    return failure.contains("Server key did not validate")
        ? "the server's host key is not in the Secret's known_hosts"
        : failure;
  }

  private SourceException unfetchable(String cause) {
    return SourceException.unavailable(
        "Cannot fetch " + url + ": " + cause,
        "Check the URL, and the credentials of its secretRef, or of spec.source.git.remotes for what the source refers to.");
  }

  private SourceException unreadable(Exception cause) {
    return SourceException.unavailable(
        "Cannot read the copy of " + url + ": " + ErrorMessages.describe(cause),
        "If this lasts, delete " + store.getDirectory() + "; it is only a cache.");
  }
}
