package dev.slipway.reconciler.prune;

import static java.util.stream.Collectors.toSet;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.Excerpts;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.kinds.application.ApplicationSpec.PruneLimit;
import dev.slipway.reconciler.plan.OwnedObject;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Says which deletions take data with them or look like an accident, and so wait for approval. */
public final class PruneGuard {
  private PruneGuard() {}

  /**
   * For objects that the source no longer declares, while it still declares {@code staying}.
   *
   * @param dataAtRisk the data that each of them would destroy, if any
   */
  public static Optional<HeldPlan> onPrune(
      List<OwnedObject> leaving,
      List<OwnedObject> staying,
      PruneLimit limit,
      Map<ObjectId, String> dataAtRisk) {
    if (leaving.isEmpty()) {
      return Optional.empty();
    }
    if (staying.isEmpty()) {
      return hold(
          "The source declares no object, so the prune would remove everything",
          leaving,
          dataAtRisk);
    }
    // Objects that were added since do not count, or replacing the whole source would pass.
    int lastDeclared =
        leaving.stream()
            .mapToInt(owned -> Math.max(owned.firstRound(), owned.lastRound()))
            .min()
            .orElseThrow();
    long before =
        leaving.size()
            + staying.stream().filter(owned -> owned.firstRound() <= lastDeclared).count();
    if (leaving.size() > limit.above() && leaving.size() * 100L > limit.percent() * before) {
      return hold(
          "The prune would remove %s of %s objects, which is past sync.pruneLimit"
              .formatted(leaving.size(), before),
          leaving,
          dataAtRisk);
    }
    return forContents("The prune", leaving, dataAtRisk);
  }

  /** For objects that may have moved to an Application which cannot read its source. */
  public static Optional<HeldPlan> onUnreadNeighbour(
      String application, List<OwnedObject> leaving, Map<ObjectId, String> dataAtRisk) {
    return hold(
        "The Application %s has not read this commit, which may have moved these objects to it"
            .formatted(application),
        leaving,
        dataAtRisk);
  }

  /** For the objects of an Application that is being deleted. */
  public static Optional<HeldPlan> onDeletion(
      List<OwnedObject> leaving, Map<ObjectId, String> dataAtRisk) {
    return forContents("The deletion", leaving, dataAtRisk);
  }

  private static Optional<HeldPlan> forContents(
      String subject, List<OwnedObject> leaving, Map<ObjectId, String> dataAtRisk) {
    List<String> named =
        dataAtRisk.entrySet().stream()
            .map(
                risk ->
                    risk.getKey()
                        + (risk.getKey().isFoundation() || risk.getKey().isVolumeClaim()
                            ? " and what it holds"
                            : " (" + risk.getValue() + ")"))
            .sorted(
                Comparator.comparing((String name) -> name.startsWith("CustomResourceDefinition"))
                    .thenComparing(name -> name))
            .toList();
    return named.isEmpty()
        ? Optional.empty()
        : hold(subject + " would remove " + Excerpts.list(named, 3), leaving, dataAtRisk);
  }

  /** A Secret alone holds no prune, but its value may exist nowhere else, so it is listed first. */
  private static Optional<HeldPlan> hold(
      String summary, List<OwnedObject> leaving, Map<ObjectId, String> dataAtRisk) {
    List<ObjectId> ids = leaving.stream().map(OwnedObject::id).toList();
    Set<String> withData =
        ids.stream()
            .filter(
                id ->
                    dataAtRisk.containsKey(id)
                        || (id.group().isEmpty() && id.kind().equals("Secret")))
            .map(id -> id.ref().key())
            .collect(toSet());
    return Optional.of(
        HeldPlan.of(summary, ids.stream().map(id -> id.ref().key()).toList(), withData::contains));
  }
}
