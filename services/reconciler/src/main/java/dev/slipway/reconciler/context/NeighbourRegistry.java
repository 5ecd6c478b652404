package dev.slipway.reconciler.context;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.reconciler.state.ApplicationProgress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Tracks what each Application declares, so that an object which moves from one to another changes
 * owner and is not pruned. Applications of one namespace and cluster run in the same process.
 */
public final class NeighbourRegistry {
  /** How long a prune waits for a neighbour to read its source. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  /**
   * Says that an Application has read its source at {@code fetchedAt} or later.
   *
   * @param declared false if what it read is broken, or a rollback overrides it
   */
  private record Answer(long generation, String revision, long fetchedAt, boolean declared) {}

  /**
   * A sibling that may yet claim an object.
   *
   * @param stuck whether waiting will not help, so that the prune needs approval
   */
  public record Awaited(String name, boolean stuck) {}

  private final Map<String, Registration> members = new ConcurrentHashMap<>();
  private final Set<Registration> listening = ConcurrentHashMap.newKeySet();

  /** Its first answer comes from a fetch that began at {@code fetchesSince} or later. */
  public Registration join(OwnerMark owner, Runnable waker, long fetchesSince) {
    Registration member = new Registration(owner, waker, fetchesSince);
    members.put(owner.uid(), member);
    return member;
  }

  /**
   * Whether another Application declares one of these objects. It is quicker than {@link #claims}.
   */
  public boolean anyDeclares(List<ObjectId> objects, OwnerMark except) {
    return members.values().stream()
        .filter(member -> !member.owner.is(except))
        .anyMatch(member -> objects.stream().anyMatch(member.declared::contains));
  }

  /** The siblings that run here, each with what it last declared. */
  public Map<Registration, Set<ObjectId>> claims(List<RelatedApplications.Sibling> siblings) {
    Map<Registration, Set<ObjectId>> claims = new LinkedHashMap<>();
    for (RelatedApplications.Sibling sibling : siblings) {
      Registration member = members.get(sibling.uid());
      if (member != null) {
        claims.put(member, member.declared);
      }
    }
    return claims;
  }

  /** One Application's entry. */
  public final class Registration {
    public final OwnerMark owner;
    private final Runnable waker;
    private final AtomicBoolean fetchRequested = new AtomicBoolean();
    private final Set<String> ownersAsked = ConcurrentHashMap.newKeySet();
    private volatile Set<ObjectId> declared = Set.of();
    private volatile @Nullable Answer answer;
    private volatile long fetchedAt;
    private final Map<String, List<String>> commitMismatches = new HashMap<>();
    private int awaitedRound = -1;
    private long awaitedSince;

    private Registration(OwnerMark owner, Runnable waker, long fetchedAt) {
      this.fetchedAt = fetchedAt;
      this.owner = owner;
      this.waker = waker;
    }

    public void wake() {
      waker.run();
    }

    public void leave() {
      members.remove(owner.uid(), this);
      listening.remove(this);
    }

    /** Whether a neighbour has asked this Application to fetch its source again. */
    public boolean takeFetchRequest() {
      boolean asked = fetchRequested.getAndSet(false);
      if (asked) {
        fetchedAt = System.nanoTime();
      }
      return asked;
    }

    public void declare(Set<ObjectId> objects) {
      boolean changed = !declared.equals(objects);
      declared = objects;
      if (changed) {
        ownersAsked.clear();
        tellListeners();
      }
    }

    public void answered(long generation, String revision, boolean declaredIt) {
      Answer next = new Answer(generation, revision, fetchedAt, declaredIt);
      if (!next.equals(answer)) {
        answer = next;
        tellListeners();
      }
    }

    /** Asks an object's owner, once, to check whether its source still declares the object. */
    public void askOwnerToFetch(OwnerMark holder) {
      if (ownersAsked.add(holder.uid())) {
        Optional.ofNullable(members.get(holder.uid()))
            .ifPresent(other -> other.requestFetch(System.nanoTime()));
      }
    }

    /** Has both Applications fetch again, once, since either commit may be the older one. */
    public void catchUp(RelatedApplications.Upstream other, String revision) {
      List<String> mismatch = List.of(revision, other.revision());
      if (!mismatch.equals(commitMismatches.put(other.uid(), mismatch))) {
        long now = System.nanoTime();
        requestFetch(now);
        Optional.ofNullable(members.get(other.uid())).ifPresent(member -> member.requestFetch(now));
      }
    }

    /** While it has undeclared objects, it is woken when a neighbour reads its source. */
    public void listen(boolean listens) {
      if (listens) {
        listening.add(this);
      } else {
        listening.remove(this);
      }
    }

    public Map<Registration, Set<ObjectId>> claims(List<RelatedApplications.Sibling> siblings) {
      return NeighbourRegistry.this.claims(siblings);
    }

    /**
     * Finds a sibling that may yet claim an object. Such a sibling has not read its newest spec or,
     * with {@code byCommit}, has not fetched the shared repository since this round began. Each is
     * asked to fetch.
     */
    public Optional<Awaited> awaited(
        List<RelatedApplications.Sibling> siblings,
        ApplicationProgress.Round round,
        boolean byCommit) {
      long now = System.nanoTime();
      if (awaitedRound != round.number()) {
        awaitedRound = round.number();
        awaitedSince = now;
      }
      boolean overdue = now - awaitedSince > LONGEST_WAIT.toNanos();
      List<Awaited> behind = new ArrayList<>();
      for (RelatedApplications.Sibling sibling : siblings) {
        Registration member = members.get(sibling.uid());
        Answer last = member == null ? null : member.answerFor(sibling.generation());
        boolean silent = overdue || sibling.suspended();
        if (!byCommit || !sibling.sharesRepository().getAsBoolean()) {
          if (last == null && !silent) {
            behind.add(new Awaited(sibling.name(), false));
          }
        } else if (member == null || last == null) {
          behind.add(new Awaited(sibling.name(), silent));
        } else if (last.fetchedAt() - awaitedSince >= 0) {
          if (!last.declared()) {
            behind.add(new Awaited(sibling.name(), true));
          }
        } else if (!last.declared() || !last.revision().equals(round.revision())) {
          behind.add(new Awaited(sibling.name(), silent));
          member.requestFetch(awaitedSince);
        }
      }
      // Prefer one that may still answer, so that approval is not asked for too early.
      return behind.stream().min(Comparator.comparing(Awaited::stuck));
    }

    private @Nullable Answer answerFor(long generation) {
      Answer last = answer;
      return last != null && last.generation() >= generation ? last : null;
    }

    private void requestFetch(long since) {
      if (fetchedAt - since < 0 && !fetchRequested.getAndSet(true)) {
        wake();
      }
    }

    private void tellListeners() {
      listening.stream().filter(other -> !other.equals(this)).forEach(Registration::wake);
    }
  }
}
