package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.pool.Disruption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A pool's members, oldest first, and what else one plan hands to the next.
 *
 * @param revisions by id
 * @param proven the revisions that a member has been available with
 * @param lastNumber that in the newest member's name; none is used twice
 * @param vacated the zones of members that have left ahead of their substitutes
 */
public record Roster(
    List<Member> members,
    Map<String, Revision> revisions,
    Set<String> proven,
    int lastNumber,
    List<String> vacated) {
  public static final Roster EMPTY = new Roster(List.of(), Map.of(), Set.of(), 0, List.of());

  public Revision revisionOf(Member member) {
    return requireNonNull(revisions.get(member.revision));
  }

  /** How many members it is meant to have at present. */
  public int size() {
    return (int) members.stream().filter(member -> member.stage == Member.Stage.STAYING).count()
        + vacated.size();
  }

  /**
   * With the members of a rejected template unproven, so that their failing is no outage to wait
   * out.
   */
  public Roster distrusting(String template) {
    List<Member> copies = members.stream().map(Member::copy).toList();
    copies.stream()
        .filter(member -> revisionOf(member).template().equals(template))
        .forEach(member -> member.proven = false);
    return new Roster(copies, revisions, proven, lastNumber, vacated);
  }

  /** With a person's request for some of its members, which then wait for their turn. */
  public Roster asking(Disruption action, Predicate<String> names) {
    List<Member> copies = members.stream().map(Member::copy).toList();
    copies.stream()
        .filter(member -> !member.leaving() && names.test(member.name))
        .forEach(member -> member.asked = member.asked.atLeast(action));
    return new Roster(copies, revisions, proven, lastNumber, vacated);
  }
}
