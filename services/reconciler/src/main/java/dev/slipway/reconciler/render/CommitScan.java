package dev.slipway.reconciler.render;

import static java.util.stream.Collectors.groupingBy;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.source.git.CommitTree.Checkout;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the Applications that a new commit concerns, with one fetch for each branch. The others
 * need no run, and learn of the commit at their next poll.
 */
public final class CommitScan {
  /**
   * An Application that follows a repository.
   *
   * @param revision that of its status
   */
  public record Subject(ResourceKey key, ApplicationSpec spec, @Nullable String revision) {}

  private record Branch(
      String namespace, String url, @Nullable SourceSecretRef secret, @Nullable String name) {}

  private final RemoteSourceRenderer remotes;
  private final Function<ResourceKey, Optional<SourceFollower>> followers;
  private final Consumer<ResourceKey> wake;

  /** {@code followers} has none for an Application whose first run is still to come. */
  CommitScan(
      RemoteSourceRenderer remotes,
      Function<ResourceKey, Optional<SourceFollower>> followers,
      Consumer<ResourceKey> wake) {
    this.remotes = remotes;
    this.followers = followers;
    this.wake = wake;
  }

  /** Completes when all that are concerned have been woken. */
  CompletableFuture<?> run(Stream<Subject> subjects) {
    long now = System.nanoTime();
    return CompletableFuture.allOf(
        subjects
            .filter(subject -> subject.spec().source().followed().isPresent())
            .collect(groupingBy(CommitScan::branchOf))
            .values()
            .stream()
            .map(together -> scan(together, now))
            .toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<?> scan(List<Subject> subjects, long since) {
    Subject first = subjects.get(0);
    TaskHandle handle = new TaskHandle(first.key().namespace());
    return remotes
        .head(RenderRequest.withoutCluster(first.key(), first.spec(), null, since, handle))
        .thenApply(Optional::of)
        .exceptionally(failure -> Optional.empty())
        .thenAccept(
            head ->
                subjects.stream()
                    .filter(each -> concerns(head, each, since))
                    .map(Subject::key)
                    .forEach(wake));
  }

  /** A fetch that has failed concerns all, so that each reports it. */
  private boolean concerns(Optional<Checkout> head, Subject subject, long since) {
    SourceFollower follower = followers.apply(subject.key()).orElse(null);
    if (follower == null) {
      // Its first run fetches anyway, so this guess only decides how soon that comes.
      return head.filter(commit -> holds(() -> changesPath(commit, subject))).isPresent();
    }
    boolean untouched =
        head.isPresent()
            && subject.spec().source().git() != null
            && follower
                .settledReads()
                .filter(reads -> holds(() -> read(head.get(), tree -> tree.matches(reads))))
                .isPresent();
    if (!untouched) {
      follower.fetchSince(since);
    }
    return !untouched;
  }

  private static boolean changesPath(Checkout head, Subject subject) {
    ApplicationSpec.Git git = subject.spec().source().git();
    String revision = subject.revision();
    return git != null
        && revision != null
        && !revision.equals(head.commit())
        && head.repository().has(revision)
        && !read(head, tree -> tree.find(git.path()))
            .equals(read(new Checkout(head.repository(), revision), tree -> tree.find(git.path())));
  }

  private static <T> T read(Checkout checkout, Function<CommitTree, T> reading) {
    CommitTree.Submodules notFetched =
        (parent, url, commit) -> {
          throw SourceException.invalid("A scan enters no submodule");
        };
    return checkout.repository().read(checkout.commit(), notFetched, reading);
  }

  private static boolean holds(BooleanSupplier claim) {
    try {
      return claim.getAsBoolean();
    } catch (RuntimeException unknown) {
      return false;
    }
  }

  private static Branch branchOf(Subject subject) {
    ApplicationSpec.Git git = subject.spec().source().followed().orElseThrow();
    return new Branch(subject.key().namespace(), git.url(), git.secretRef(), git.revision());
  }
}
