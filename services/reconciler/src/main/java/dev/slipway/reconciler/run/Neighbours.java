package dev.slipway.reconciler.run;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.reconciler.state.Progress;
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
 * What each Application declares, so that an object which moves from one to another is handed over
 * and not pruned. Those of one namespace and cluster run in one process.
 */
public final class Neighbours {
  /** How long a prune waits for a neighbour that does not get to read its source. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /**
   * An Application has looked at its source at {@code lookedAt} or later.
   *
   * @param declared whether it has declared what it found; not if that is broken or rolled back
   */
  private record Answer(long generation, String revision, long lookedAt, boolean declared) {}

  /**
   * A sibling that may yet claim an object.
   *
   * @param stuck whether waiting is no use, so that a person must decide
   */
  public record Awaited(String name, boolean stuck) {}

  private final Map<String, Member> members = new ConcurrentHashMap<>();
  private final Set<Member> listening = ConcurrentHashMap.newKeySet();

  public Member join(OwnerMark owner, Runnable waker) {
    Member member = new Member(owner, waker);
    members.put(owner.uid(), member);
    return member;
  }

  /** The siblings that run here, each with what it last declared. */
  public Map<Member, Set<ObjectId>> claims(List<RunContext.Sibling> siblings) {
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
  public final class Member {
    public final OwnerMark owner;
    private final Runnable waker;
    private final AtomicBoolean mustLook = new AtomicBoolean();
    private final Set<String> nudged = ConcurrentHashMap.newKeySet();
    private volatile Set<ObjectId> declared = Set.of();
    private volatile @Nullable Answer answer;
    private volatile long lookedAt = System.nanoTime();
    private final Map<String, List<String>> gaps = new HashMap<>();
    private int awaitedRound = -1;
    private long awaitedSince;

    private Member(OwnerMark owner, Runnable waker) {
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

    /** Whether a neighbour wants this run to read the source afresh. */
    public boolean beginsToLook() {
      boolean asked = mustLook.getAndSet(false);
      if (asked) {
        lookedAt = System.nanoTime();
      }
      return asked;
    }

    public void declare(Set<ObjectId> objects) {
      boolean news = !declared.equals(objects);
      declared = objects;
      if (news) {
        nudged.clear();
        tellListeners();
      }
    }

    public void answered(long generation, String revision, boolean declaredIt) {
      Answer next = new Answer(generation, revision, lookedAt, declaredIt);
      if (!next.equals(answer)) {
        answer = next;
        tellListeners();
      }
    }

    /** Asks the holder of an object, once, to look whether its own source has let go of it. */
    public void nudge(OwnerMark holder) {
      if (nudged.add(holder.uid())) {
        Optional.ofNullable(members.get(holder.uid()))
            .ifPresent(other -> other.askToLook(System.nanoTime()));
      }
    }

    /** Either of two that are at different commits may be the one behind, so both look, once. */
    public void catchUp(RunContext.Upstream other, String revision) {
      List<String> gap = List.of(revision, other.revision());
      if (!gap.equals(gaps.put(other.uid(), gap))) {
        long now = System.nanoTime();
        askToLook(now);
        Optional.ofNullable(members.get(other.uid())).ifPresent(member -> member.askToLook(now));
      }
    }

    /** While it has objects to give away, it runs again whenever a neighbour has news. */
    public void listen(boolean listens) {
      if (listens) {
        listening.add(this);
      } else {
        listening.remove(this);
      }
    }

    public Map<Member, Set<ObjectId>> claims(List<RunContext.Sibling> siblings) {
      return Neighbours.this.claims(siblings);
    }

    /**
     * A sibling that may yet claim an object: it has not read its newest spec or, {@code byCommit},
     * the repository that they share since this round's commit came. All those are asked to.
     */
    public Optional<Awaited> awaited(
        List<RunContext.Sibling> siblings, Progress.Round round, boolean byCommit) {
      long now = System.nanoTime();
      if (awaitedRound != round.number()) {
        awaitedRound = round.number();
        awaitedSince = now;
      }
      boolean overdue = now - awaitedSince > PATIENCE.toNanos();
      List<Awaited> behind = new ArrayList<>();
      for (RunContext.Sibling sibling : siblings) {
        Member member = members.get(sibling.uid());
        Answer last = member == null ? null : member.answerFor(sibling.generation());
        boolean silent = overdue || sibling.suspended();
        if (!byCommit || !sibling.sharesRepository()) {
          if (last == null && !silent) {
            behind.add(new Awaited(sibling.name(), false));
          }
        } else if (member == null || last == null) {
          behind.add(new Awaited(sibling.name(), silent));
        } else if (last.lookedAt() - awaitedSince >= 0) {
          if (!last.declared()) {
            behind.add(new Awaited(sibling.name(), true));
          }
        } else if (!last.declared() || !last.revision().equals(round.revision())) {
          behind.add(new Awaited(sibling.name(), silent));
          member.askToLook(awaitedSince);
        }
      }
      // Nobody is asked to approve while an answer is still on its way.
      return behind.stream().min(Comparator.comparing(Awaited::stuck));
    }

    private @Nullable Answer answerFor(long generation) {
      Answer last = answer;
      return last != null && last.generation() >= generation ? last : null;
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
