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
import org.jspecify.annotations.Nullable;

/**
 * What the Applications of each cluster declare, so that an object which moves from one to another
 * is handed over and not pruned. Those of one namespace and cluster run in one process.
 */
final class Neighbours {
  /** How long a prune waits for a neighbour that does not get to read its source. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** An Application has declared what its source held at {@code readAt}, or could not read it. */
  private record Answer(long generation, long readAt) {}

  private final Map<String, Member> members = new ConcurrentHashMap<>();
  private final Set<Member> listening = ConcurrentHashMap.newKeySet();

  Member join(Owner owner, Runnable waker) {
    Member member = new Member(owner, waker);
    members.put(owner.uid(), member);
    return member;
  }

  /** One Application among its neighbours. */
  final class Member {
    final Owner owner;
    private final Runnable waker;
    private volatile Set<ObjectId> declared = Set.of();
    private volatile @Nullable Answer answer;

    private volatile boolean asked;
    private int round = -1;
    private long roundBegan;
    private final Set<String> nudged = ConcurrentHashMap.newKeySet();

    private Member(Owner owner, Runnable waker) {
      this.owner = owner;
      this.waker = waker;
    }

    void leave() {
      members.remove(owner.uid(), this);
      listening.remove(this);
    }

    void declare(Set<ObjectId> objects) {
      boolean news = !declared.equals(objects);
      declared = objects;
      if (news) {
        nudged.clear();
        tellListeners();
      }
    }

    void answered(long generation, long readAt) {
      Answer before = answer;
      answer = new Answer(generation, readAt);
      if (asked || before == null || before.generation() != generation) {
        asked = false;
        tellListeners();
      }
    }

    /** Asks the holder of an object, once, to look whether its own source has let go of it. */
    void nudge(Owner holder) {
      if (nudged.add(holder.uid())) {
        Optional.ofNullable(members.get(holder.uid())).ifPresent(Member::wake);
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

    /**
     * A sibling that may yet claim an object: it has not read its newest spec, or the commit that
     * this round comes from. All such siblings are asked to.
     */
    Optional<String> awaited(List<RunContext.Sibling> siblings, int currentRound) {
      long now = System.nanoTime();
      if (round != currentRound) {
        round = currentRound;
        roundBegan = now;
      }
      if (now - roundBegan > PATIENCE.toNanos()) {
        return Optional.empty();
      }
      List<String> behind = new ArrayList<>();
      for (RunContext.Sibling sibling : siblings) {
        Member member = members.get(sibling.uid());
        Answer last = member == null ? null : member.answer;
        if (last == null
            || last.generation() < sibling.generation()
            || (sibling.sharesRepository() && last.readAt() - roundBegan < 0)) {
          behind.add(sibling.name());
          if (member != null) {
            member.ask();
          }
        }
      }
      return behind.stream().findFirst();
    }

    void wake() {
      waker.run();
    }

    private void ask() {
      if (!asked) {
        asked = true;
        wake();
      }
    }

    private void tellListeners() {
      listening.stream().filter(other -> !other.equals(this)).forEach(Member::wake);
    }
  }
}
