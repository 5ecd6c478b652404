package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.pool.Disruption;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A pool's members, oldest first, and what else one plan hands to the next.
 *
 * @param revisions by id
 * @param proven the revisions that a member has been available with
 * @param lastNumber that in the newest member's name; none is used twice
 * @param vacated the zones of members that have left ahead of their substitutes
 */
@RecordBuilder
public record MemberList(
    List<PoolMember> members,
    Map<String, TemplateRevision> revisions,
    Set<String> proven,
    int lastNumber,
    List<String> vacated)
    implements MemberListBuilder.With {
  public static final MemberList EMPTY =
      new MemberList(List.of(), Map.of(), Set.of(), 0, List.of());

  public TemplateRevision revisionOf(PoolMember member) {
    return requireNonNull(revisions.get(member.revision));
  }

  /** How many members it is meant to have at present. */
  public int size() {
    return (int) members.stream().filter(member -> member.stage == PoolMember.Stage.STAYING).count()
        + vacated.size();
  }

  /**
   * Marks the members of a rejected template as never healthy. If they all fail, that then does not
   * count as an outage, which would hold their rollback.
   */
  public MemberList withRejectedTemplate(String template) {
    return changing(
        member -> revisionOf(member).template().equals(template), member -> member.proven = false);
  }

  /** Records a restart or a replace that a person asked for. It starts when the budget allows. */
  public MemberList asking(Disruption action, Predicate<String> names) {
    return changing(
        member -> !member.leaving() && names.test(member.name),
        member -> member.asked = member.asked.atLeast(action));
  }

  private MemberList changing(Predicate<PoolMember> which, Consumer<PoolMember> change) {
    List<PoolMember> copies = members.stream().map(PoolMember::copy).toList();
    copies.stream().filter(which).forEach(change);
    return withMembers(copies);
  }
}
