package dev.slipway.pools.plan;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Which version each staying member is to run, with as few changes as the quotas allow. */
final class VersionAssignment {
  private final DesiredPool desired;
  private final Map<String, Integer> vacancies;
  private final Map<String, DesiredPool.Version> targets = new HashMap<>();

  private VersionAssignment(DesiredPool desired) {
    this.desired = desired;
    this.vacancies = desired.quotas();
  }

  static VersionAssignment of(PlanDraft draft) {
    VersionAssignment assignment = new VersionAssignment(draft.desired);
    // A substitute keeps the version that it was made for, or it would be cancelled and remade.
    List<PoolMember> members =
        draft.staying().stream()
            .sorted(
                Comparator.comparing((PoolMember member) -> draft.predecessor(member) == null)
                    .thenComparing(member -> member.asked))
            .toList();
    BiPredicate<PoolMember, DesiredPool.Version> runs =
        (member, version) -> member.revision.equals(version.revision().id());
    BiPredicate<PoolMember, DesiredPool.Version> belongs =
        (member, version) -> member.version.equals(version.name());
    assignment.assign(members, runs.and(belongs));
    assignment.assign(members, runs);
    assignment.assign(members, belongs);
    assignment.assign(members, (member, version) -> true);
    return assignment;
  }

  /** Empty for a member that is one too many, or that this plan has added or reinstated. */
  Optional<DesiredPool.Version> of(PoolMember member) {
    return Optional.ofNullable(targets.get(member.name));
  }

  /** The versions that lack members. */
  List<DesiredPool.Version> vacant() {
    return desired.versions().stream().filter(this::hasVacancy).toList();
  }

  void fill(DesiredPool.Version version) {
    vacancies.merge(version.name(), -1, Integer::sum);
  }

  private boolean hasVacancy(DesiredPool.Version version) {
    return vacancies.getOrDefault(version.name(), 0) > 0;
  }

  private void assign(List<PoolMember> members, BiPredicate<PoolMember, DesiredPool.Version> fits) {
    for (PoolMember member : members) {
      for (DesiredPool.Version version : desired.versions()) {
        if (!targets.containsKey(member.name)
            && fits.test(member, version)
            && hasVacancy(version)) {
          targets.put(member.name, version);
          fill(version);
        }
      }
    }
  }
}
