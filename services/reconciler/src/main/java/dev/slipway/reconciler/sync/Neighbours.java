package dev.slipway.reconciler.sync;

import dev.slipway.reconciler.cluster.ObjectId;
import dev.slipway.reconciler.cluster.Owner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * What each Application declares, so that an object which moves from one to another is handed over
 * and not pruned. Those of one namespace and cluster run in one process.
 */
final class Neighbours {
  /** How long a prune waits for a neighbour that does not get to read its source. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /**
   * An Application has declared what its source held at {@code lookedAt} or later, or could not
   * read it.
   */
  private record Answer(long generation, String revision, long lookedAt) {}

  private final Map<String, Member> members = new ConcurrentHashMap<>();
  private final Set<Member> listening = ConcurrentHashMap.newKeySet();

  Member join(Owner owner, Runnable waker) {
    Member member = new Member(owner, waker);
    members.put(owner.uid(), member);
    return member;
  }

  /** The siblings that run here, each with what it last declared. */
  Map<Member, Set<ObjectId>> claims(List<RunContext.Sibling> siblings) {
    Map<Member, Set<ObjectId>> claims = new LinkedHashMap<>();
    for (RunContext.Sibling sibling : siblings) {
      Member member = members.get(sibling.uid());
      if (member != null) {
        claims.put(member, member.declared);
      }
    }
    return claims;
  }

  /** One Application among its neighbours. */
  final class Member {
    final Owner owner;
    private final Runnable waker;
    private final AtomicBoolean mustLook = new AtomicBoolean();
    private final Set<String> nudged = ConcurrentHashMap.newKeySet();
    private volatile Set<ObjectId> declared = Set.of();
    private volatile @Nullable Answer answer;
    private volatile long lookedAt = System.nanoTime();
    private int awaitedRound = -1;
    private long awaitedSince;

    private Member(Owner owner, Runnable waker) {
      this.owner = owner;
      this.waker = waker;
    }

    void wake() {
      waker.run();
    }

    void leave() {
      members.remove(owner.uid(), this);
      listening.remove(this);
    }

    /** Whether a neighbour wants this run to read the source afresh. */
    boolean beginsToLook() {
      boolean asked = mustLook.getAndSet(false);
      if (asked) {
        lookedAt = System.nanoTime();
      }
      return asked;
    }

    void declare(Set<ObjectId> objects) {
      boolean news = !declared.equals(objects);
      declared = objects;
      if (news) {
        nudged.clear();
        tellListeners();
      }
    }

    void answered(long generation, String revision) {
      Answer next = new Answer(generation, revision, lookedAt);
      if (!next.equals(answer)) {
        answer = next;
        tellListeners();
      }
    }

    /** Asks the holder of an object, once, to look whether its own source has let go of it. */
    void nudge(Owner holder) {
      if (nudged.add(holder.uid())) {
        Optional.ofNullable(members.get(holder.uid()))
            .ifPresent(other -> other.askToLook(System.nanoTime()));
      }
    }

    /** While it has objects to give away, it runs again whenever a neighbour has news. */
    void listen(boolean listens) {
      if (listens) {
        listening.add(this);
      } else {
        listening.remove(this);
      }
    }

    Map<Member, Set<ObjectId>> claims(List<RunContext.Sibling> siblings) {
      return Neighbours.this.claims(siblings);
    }

    /**
     * A sibling that may yet claim an object: it has not read its newest spec or, {@code byCommit},
     * the repository that they share since this round's commit came. All those are asked to.
     */
    Optional<String> awaited(
        List<RunContext.Sibling> siblings, Progress.Round round, boolean byCommit) {
      long now = System.nanoTime();
      if (awaitedRound != round.number()) {
        awaitedRound = round.number();
        awaitedSince = now;
      }
      if (now - awaitedSince > PATIENCE.toNanos()) {
        return Optional.empty();
      }
      List<String> behind = new ArrayList<>();
      for (RunContext.Sibling sibling : siblings) {
        Member member = members.get(sibling.uid());
        Answer last = member == null ? null : member.answer;
        if (sibling.suspended()) {
          continue;
        }
        if (member == null || last == null || last.generation() < sibling.generation()) {
          behind.add(sibling.name());
        } else if (byCommit
            && sibling.sharesRepository()
            && !last.revision().equals(round.revision())
            && last.lookedAt() - awaitedSince < 0) {
          behind.add(sibling.name());
          member.askToLook(awaitedSince);
        }
      }
      return behind.stream().findFirst();
    }

    private void askToLook(long since) {
      if (lookedAt - since < 0 && !mustLook.getAndSet(true)) {
        wake();
      }
    }

    private void tellListeners() {
      listening.stream().filter(other -> !other.equals(this)).forEach(Member::wake);
    }
  }
}
