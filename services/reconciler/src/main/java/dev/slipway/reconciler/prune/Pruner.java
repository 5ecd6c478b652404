package dev.slipway.reconciler.prune;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.context.NeighbourRegistry;
import dev.slipway.reconciler.context.RelatedApplications;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.state.Inventory;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Deletes objects of the inventory, in reverse apply order. */
public final class Pruner {
  private static final String KEPT = "it is annotated not to be pruned";
  private static final Comparator<OwnedObject> STAGES =
      Comparator.comparingInt(OwnedObject::wave)
          .thenComparing(owned -> !owned.id().isFoundation())
          .reversed();

  /**
   * What was not deleted, and why.
   *
   * @param waiting how many objects wait for the sync to be complete
   * @param unpruned how many stay because {@code sync.prune} is false
   * @param unselected how many {@code sync --only} leaves out
   * @param awaited an Application that may yet claim some of those that wait
   * @param terminating an object that must be gone before those that wait are deleted
   */
  @RecordBuilder
  public record Findings(
      @Nullable HeldPlan held,
      List<String> failures,
      int waiting,
      int unpruned,
      int unselected,
      @Nullable String awaited,
      @Nullable ObjectId terminating)
      implements PrunerFindingsBuilder.With {
    public static final Findings NONE = new Findings(null, List.of(), 0, 0, 0, null, null);
  }

  /** {@code live} is null until the watch shows it. */
  private record Target(OwnedObject owned, ResourceType type, @Nullable LiveObject live) {
    boolean finalized() {
      return live != null && live.finalized();
    }

    boolean deleting() {
      return live != null && live.deleting();
    }
  }

  /**
   * Within a wave, an object with a finalizer goes before the operator that may have to clear it.
   */
  private static final Comparator<Target> DELETION_ORDER =
      Comparator.comparing(Target::owned, STAGES).thenComparing(target -> !target.finalized());

  private final SyncContext context;
  private final ResultRecorder result;
  private final List<String> failures = new CopyOnWriteArrayList<>();

  public Pruner(SyncContext context, ResultRecorder result) {
    this.context = context;
    this.result = result;
  }

  /** The part of the inventory that is not declared, in the order of its deletion. */
  public static List<OwnedObject> undeclared(Inventory inventory, Set<ObjectId> declared) {
    return inventory.all().stream()
        .filter(owned -> !declared.contains(owned.id()))
        .sorted(STAGES)
        .toList();
  }

  public Findings postpone(List<OwnedObject> undeclared, String why) {
    undeclared.forEach(
        owned -> result.notAttempted(owned.id().ref(), Reason.DEPENDENCY_FAILED, why));
    return Findings.NONE.withWaiting(undeclared.size());
  }

  public Findings prune(OwnershipTransfer.Remainder rest, SyncPlan plan, String targetNamespace) {
    failures.addAll(rest.failures());
    List<OwnedObject> undeclared = rest.unclaimed();
    if (undeclared.isEmpty()) {
      return findings();
    }
    List<Target> targets = deletable(undeclared, inUse(plan, targetNamespace, undeclared));
    ApplicationSpec.Sync policy = context.run.spec().sync();
    if (!policy.prune()) {
      filter(targets, "sync.prune is false");
      long unpruned =
          targets.stream()
              .map(target -> requireNonNull(target.live()).options())
              .filter(options -> !options.contains(SyncOption.MAY_BE_EXTRANEOUS))
              .count();
      return findings().withUnpruned((int) unpruned);
    }
    NeighbourRegistry.Awaited awaited = targets.isEmpty() ? null : rest.awaited();
    if (awaited != null && !awaited.stuck()) {
      return await(targets, awaited.name());
    }
    // Hooks do not count as staying, or one hook would hide that everything else is deleted.
    List<OwnedObject> staying =
        context.inventory.all().stream()
            .filter(owned -> plan.object(owned.id()).isPresent())
            .toList();
    List<Target> unapproved = unapproved(targets);
    Map<ObjectId, String> dataAtRisk = dataAtRisk(unapproved);
    Optional<HeldPlan> guard =
        PruneGuard.onPrune(owned(unapproved), staying, policy.pruneLimit(), dataAtRisk);
    if (guard.isEmpty() && awaited != null && !unapproved.isEmpty()) {
      guard = PruneGuard.onUnreadNeighbour(awaited.name(), owned(unapproved), dataAtRisk);
    }
    return delete(targets, guard, () -> true);
  }

  /**
   * Deletes what is left of an Application, or of its canary.
   *
   * @param ready called when nothing else blocks the deletes; says whether they may begin
   */
  public Findings deleteAll(
      OwnershipTransfer.Remainder rest, String targetNamespace, BooleanSupplier ready) {
    failures.addAll(rest.failures());
    List<Target> targets =
        deletable(rest.unclaimed(), inUse(null, targetNamespace, rest.unclaimed()));
    return rest.awaited() != null && !targets.isEmpty()
        ? await(targets, rest.awaited().name())
        : delete(
            targets,
            PruneGuard.onDeletion(owned(unapproved(targets)), dataAtRisk(unapproved(targets))),
            ready);
  }

  private List<Target> unapproved(List<Target> targets) {
    return targets.stream()
        .filter(
            target ->
                !target.deleting()
                    && !context.inventory.tracker.isApproved(target.owned().id().ref().key()))
        .toList();
  }

  private Map<ObjectId, String> dataAtRisk(List<Target> targets) {
    Map<ObjectId, String> dataAtRisk = new HashMap<>();
    for (Target target : targets) {
      OwnedObject owned = target.owned();
      context
          .lostWith(owned.id(), requireNonNull(target.live()), owned.generated())
          .ifPresent(lost -> dataAtRisk.put(owned.id(), lost));
    }
    return dataAtRisk;
  }

  private NamespacesAndCrdsInUse inUse(
      @Nullable SyncPlan plan, String targetNamespace, List<OwnedObject> candidates) {
    // There may be thousands of siblings, and only a Namespace stays for their sake.
    List<RelatedApplications.Sibling> siblings =
        candidates.stream().anyMatch(owned -> owned.id().isNamespace())
            ? context.related.siblings()
            : List.of();
    return new NamespacesAndCrdsInUse(
        plan, targetNamespace, context.neighbour.claims(siblings).values());
  }

  private Findings await(List<Target> targets, String neighbour) {
    postpone(owned(targets), "another Application may yet claim it");
    return findings().withWaiting(targets.size()).withAwaited(neighbour);
  }

  /** Records the objects that are gone, disowned or to be kept. Returns the others. */
  private List<Target> deletable(List<OwnedObject> candidates, NamespacesAndCrdsInUse inUse) {
    List<Target> ours = new ArrayList<>();
    List<Target> unseen = new ArrayList<>();
    for (OwnedObject owned : candidates) {
      ObjectId id = owned.id();
      Subscriptions.Lookup kind = context.kinds.ofAnyVersion(owned.apiVersion(), id);
      if (kind instanceof Subscriptions.Watched watched) {
        Optional<LiveObject> live =
            watched.watch().find(id).filter(found -> found.owner().is(context.owner));
        Target target = new Target(owned, watched.watch().type(), live.orElse(null));
        if (live.isEmpty()) {
          unseen.add(target);
        } else if (live.get().kept()) {
          result.notAttempted(id.ref(), Reason.FILTERED, KEPT);
          inUse.keep(id, target.type());
        } else {
          ours.add(target);
        }
      } else if (kind instanceof Subscriptions.Unreadable unreadable) {
        String detail = "its kind cannot be listed: " + unreadable.failure().message();
        result.notAttempted(id.ref(), Reason.NOT_PRUNABLE, detail);
        failures.add(id + ": " + detail);
      } else {
        gone(id, false);
      }
    }
    if (!unseen.isEmpty()) {
      context.callEach(unseen, this::confirmLost, this::fail);
    }
    Map<Boolean, List<Target>> byStaying =
        ours.stream().collect(partitioningBy(target -> inUse.mustStay(target.owned().id())));
    filter(
        byStaying.getOrDefault(true, List.of()),
        "it is the target namespace, or holds objects that stay");
    return byStaying.getOrDefault(false, List.of());
  }

  // An object that exists after all has not been through PruneGuard, so it waits for the next run.
  private void confirmLost(Target target) {
    if (readIfOurs(target).isPresent()) {
      ObjectId id = target.owned().id();
      result.notAttempted(id.ref(), Reason.DEPENDENCY_FAILED, "the watch has not shown it yet");
      failures.add(id + ": the watch has not shown it yet");
    }
  }

  private Findings delete(List<Target> targets, Optional<HeldPlan> guard, BooleanSupplier ready) {
    HeldPlan held = guard.filter(plan -> !context.run.approved(plan)).orElse(null);
    if (held != null) {
      filter(targets, "it waits for approval");
      return findings().withHeld(held);
    }
    if (guard.isPresent()) {
      context.inventory.tracker.approve(
          targets.stream().map(target -> target.owned().id().ref().key()).toList());
    }
    if (!ready.getAsBoolean()) {
      return postpone(owned(targets), "a hook comes first");
    }
    NavigableMap<Target, List<Target>> stages = new TreeMap<>(DELETION_ORDER);
    targets.forEach(
        target -> stages.computeIfAbsent(target, unused -> new ArrayList<>()).add(target));
    List<ObjectId> terminating = new CopyOnWriteArrayList<>();
    int waiting = 0;
    for (List<Target> stage : stages.values()) {
      if (!failures.isEmpty() || !terminating.isEmpty()) {
        postpone(
            owned(stage),
            failures.isEmpty()
                ? "another object is still being deleted"
                : "another object could not be deleted");
        waiting += stage.size();
        continue;
      }
      boolean last = stage.equals(stages.lastEntry().getValue());
      if (last || !stage.stream().allMatch(Target::deleting)) {
        context.run.checkOwnership();
      }
      context.callEach(stage, target -> deleteOne(target, last, terminating), this::fail);
    }
    return findings()
        .withWaiting(waiting)
        .withTerminating(
            terminating.stream().min(Comparator.comparing(ObjectId::toString)).orElse(null));
  }

  /**
   * An object that is slow to terminate stays in the inventory, unless it is in the {@code last}
   * group.
   */
  private void deleteOne(Target target, boolean last, List<ObjectId> terminating) {
    ObjectId id = target.owned().id();
    ObjectNode live = readIfOurs(target).orElse(null);
    if (live == null) {
      return;
    }
    boolean deleting = live.path("metadata").has("deletionTimestamp");
    if (!deleting && SyncOption.KEEP.isIn(live)) {
      result.notAttempted(id.ref(), Reason.FILTERED, KEPT);
      return;
    }
    boolean deleted =
        deleting || context.api.delete(target.type(), id, live.at("/metadata/uid").asText());
    boolean slow = LiveObject.of(target.type(), live).finalized() || id.isFoundation();
    if (last || !slow || (!deleting && context.read(target.type(), id).isEmpty())) {
      gone(id, deleted);
      return;
    }
    terminating.add(id);
    if (deleting) {
      result.notAttempted(id.ref(), Reason.DEPENDENCY_FAILED, "it is still being deleted");
    } else {
      result.pruned(id.ref(), true);
    }
  }

  /**
   * Reads from the API server. An object that is gone or not ours is dropped from the inventory.
   */
  private Optional<ObjectNode> readIfOurs(Target target) {
    ObjectId id = target.owned().id();
    Optional<ObjectNode> live = context.read(target.type(), id);
    if (live.isEmpty()) {
      gone(id, false);
    } else if (!OwnerMark.of(live.get()).is(context.owner)) {
      release(
          context,
          result,
          id,
          Reason.NOT_PRUNABLE,
          "it no longer carries this Application's label");
      return Optional.empty();
    }
    return live;
  }

  /** Drops an object from the inventory without deleting it. No later result will list it. */
  static void release(
      SyncContext context, ResultRecorder result, ObjectId id, Reason reason, String why) {
    result.notAttempted(id.ref(), reason, why);
    result.settled(id.ref());
    result.publishAnyway();
    context.inventory.release(id);
  }

  private void gone(ObjectId id, boolean deleted) {
    result.pruned(id.ref(), deleted);
    context.inventory.release(id);
  }

  private void fail(Target target, ApiFailure failure) {
    result.failed(target.owned().id().ref(), failure.message(), failure.retryable());
    failures.add(target.owned().id() + ": " + failure.message());
  }

  private void filter(List<Target> targets, String why) {
    targets.forEach(target -> result.notAttempted(target.owned().id().ref(), Reason.FILTERED, why));
  }

  private Findings findings() {
    return Findings.NONE.withFailures(failures.stream().sorted().toList());
  }

  private static List<OwnedObject> owned(List<Target> targets) {
    return targets.stream().map(Target::owned).toList();
  }
}
