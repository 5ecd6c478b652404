package dev.slipway.reconciler.prune;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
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
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.run.Account;
import dev.slipway.reconciler.run.Neighbours;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.state.Inventory;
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

/** Deletes objects of the inventory, in the reverse of the order that made them. */
public final class Pruner {
  private static final String KEPT = "it is annotated not to be pruned";
  private static final Comparator<Owned> STAGES =
      Comparator.comparingInt(Owned::wave)
          .thenComparing(owned -> !owned.id().isFoundation())
          .reversed();

  /**
   * What is left.
   *
   * @param waiting how many objects wait for the sync to be complete
   * @param spared how many stay because {@code sync.prune} is false
   * @param unselected how many {@code sync --only} leaves out
   * @param awaited an Application that may yet claim some of those that wait
   * @param lingering an object that must be gone before those that wait are deleted
   */
  public record Findings(
      @Nullable HeldPlan held,
      List<String> failures,
      int waiting,
      int spared,
      int unselected,
      @Nullable String awaited,
      @Nullable ObjectId lingering) {
    public static final Findings NONE = new Findings(null, List.of(), 0, 0);

    Findings(@Nullable HeldPlan held, List<String> failures, int waiting, int spared) {
      this(held, failures, waiting, spared, 0, null, null);
    }

    public Findings leavingOut(int count) {
      return new Findings(held, failures, waiting, spared, count, awaited, lingering);
    }
  }

  /** {@code live} is null until the watch shows it. */
  private record Target(Owned owned, ResourceType type, @Nullable LiveObject live) {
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

  private final Pass pass;
  private final Account account;
  private final List<String> failures = new CopyOnWriteArrayList<>();

  public Pruner(Pass pass, Account account) {
    this.pass = pass;
    this.account = account;
  }

  /** The part of the inventory that is not declared, in the order of its deletion. */
  public static List<Owned> undeclared(Inventory inventory, Set<ObjectId> declared) {
    return inventory.all().stream()
        .filter(owned -> !declared.contains(owned.id()))
        .sorted(STAGES)
        .toList();
  }

  public Findings postpone(List<Owned> undeclared, String why) {
    undeclared.forEach(owned -> account.notAttempted(owned.id(), Reason.DEPENDENCY_FAILED, why));
    return new Findings(null, List.of(), undeclared.size(), 0);
  }

  public Findings prune(Handover.Rest rest, Plan plan, String targetNamespace) {
    failures.addAll(rest.failures());
    List<Owned> undeclared = rest.unclaimed();
    if (undeclared.isEmpty()) {
      return new Findings(null, sortedFailures(), 0, 0);
    }
    List<Target> targets = stillOurs(undeclared, containers(plan, targetNamespace));
    ApplicationSpec.Sync policy = pass.context.spec().sync();
    if (!policy.prune()) {
      filter(targets, "sync.prune is false");
      return new Findings(
          null,
          sortedFailures(),
          0,
          (int)
              targets.stream()
                  .filter(
                      target ->
                          !requireNonNull(target.live())
                              .options()
                              .contains(SyncOption.MAY_BE_EXTRANEOUS))
                  .count());
    }
    Neighbours.Awaited awaited = targets.isEmpty() ? null : rest.awaited();
    if (awaited != null && !awaited.stuck()) {
      return await(targets, awaited.name());
    }
    // Hooks do not count, or one that is left over would hide that everything else goes.
    List<Owned> staying =
        pass.inventory.all().stream().filter(owned -> plan.object(owned.id()).isPresent()).toList();
    List<Target> unapproved = unapproved(targets);
    Optional<HeldPlan> guard =
        PruneGuard.onPrune(owned(unapproved), staying, policy.pruneLimit(), stakes(unapproved));
    if (guard.isEmpty() && awaited != null && !unapproved.isEmpty()) {
      guard = PruneGuard.besideUnread(awaited.name(), owned(unapproved));
    }
    return delete(targets, guard, () -> true);
  }

  /**
   * Deletes what is left of an Application, or of its canary.
   *
   * @param ready is asked once nothing else is in the way, and says whether the deletes may begin
   */
  public Findings deleteAll(Handover.Rest rest, String targetNamespace, BooleanSupplier ready) {
    failures.addAll(rest.failures());
    List<Target> targets = stillOurs(rest.unclaimed(), containers(null, targetNamespace));
    return rest.awaited() != null && !targets.isEmpty()
        ? await(targets, rest.awaited().name())
        : delete(
            targets,
            PruneGuard.onDeletion(owned(unapproved(targets)), stakes(unapproved(targets))),
            ready);
  }

  private List<Target> unapproved(List<Target> targets) {
    return targets.stream()
        .filter(
            target ->
                !target.deleting()
                    && !pass.inventory.journal.isApproved(target.owned().id().ref().key()))
        .toList();
  }

  private Map<ObjectId, String> stakes(List<Target> targets) {
    Map<ObjectId, String> stakes = new HashMap<>();
    for (Target target : targets) {
      Owned owned = target.owned();
      pass.lostWith(owned.id(), requireNonNull(target.live()), owned.generated())
          .ifPresent(lost -> stakes.put(owned.id(), lost));
    }
    return stakes;
  }

  private Containers containers(@Nullable Plan plan, String targetNamespace) {
    return new Containers(
        plan, targetNamespace, pass.neighbour.claims(pass.context.siblings()).values());
  }

  private Findings await(List<Target> targets, String neighbour) {
    postpone(owned(targets), "another Application may yet claim it");
    return new Findings(null, sortedFailures(), targets.size(), 0, 0, neighbour, null);
  }

  /** Accounts for the objects that are gone, disowned or to be kept, and returns the others. */
  private List<Target> stillOurs(List<Owned> candidates, Containers containers) {
    List<Target> ours = new ArrayList<>();
    List<Target> unseen = new ArrayList<>();
    for (Owned owned : candidates) {
      ObjectId id = owned.id();
      Subscriptions.Lookup kind = pass.kinds.ofAnyVersion(owned.apiVersion(), id.kind());
      if (kind instanceof Subscriptions.Watched watched) {
        Optional<LiveObject> live =
            watched.watch().find(id).filter(found -> found.owner().is(pass.owner));
        Target target = new Target(owned, watched.watch().type(), live.orElse(null));
        if (live.isEmpty()) {
          unseen.add(target);
        } else if (live.get().kept()) {
          account.notAttempted(id, Reason.FILTERED, KEPT);
          containers.keep(id, target.type());
        } else {
          ours.add(target);
        }
      } else if (kind instanceof Subscriptions.Unreadable unreadable) {
        String detail = "its kind cannot be listed: " + unreadable.failure().message();
        account.notAttempted(id, Reason.NOT_PRUNABLE, detail);
        failures.add(id + ": " + detail);
      } else {
        account.open();
        gone(id, false);
      }
    }
    if (!unseen.isEmpty()) {
      account.open();
      pass.callEach(unseen, this::confirmLost, this::fail);
    }
    Map<Boolean, List<Target>> byStaying =
        ours.stream().collect(partitioningBy(target -> containers.mustStay(target.owned().id())));
    filter(
        byStaying.getOrDefault(true, List.of()),
        "it is the target namespace, or holds objects that stay");
    return byStaying.getOrDefault(false, List.of());
  }

  // One that is there after all has passed no guard, so it waits for the next run.
  private void confirmLost(Target target) {
    if (readIfOurs(target).isPresent()) {
      ObjectId id = target.owned().id();
      account.notAttempted(id, Reason.DEPENDENCY_FAILED, "the watch has not shown it yet");
      failures.add(id + ": the watch has not shown it yet");
    }
  }

  private Findings delete(List<Target> targets, Optional<HeldPlan> guard, BooleanSupplier ready) {
    HeldPlan held = guard.filter(plan -> !pass.context.approved(plan)).orElse(null);
    if (held != null) {
      filter(targets, "it waits for approval");
      return new Findings(held, sortedFailures(), 0, 0);
    }
    if (guard.isPresent()) {
      pass.inventory.journal.approve(
          targets.stream().map(target -> target.owned().id().ref().key()).toList());
    }
    if (!ready.getAsBoolean()) {
      return postpone(owned(targets), "a hook comes first");
    }
    NavigableMap<Target, List<Target>> stages = new TreeMap<>(DELETION_ORDER);
    targets.forEach(
        target -> stages.computeIfAbsent(target, unused -> new ArrayList<>()).add(target));
    List<ObjectId> lingering = new CopyOnWriteArrayList<>();
    int waiting = 0;
    for (List<Target> stage : stages.values()) {
      if (!failures.isEmpty() || !lingering.isEmpty()) {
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
        account.open();
        pass.context.checkOwnership();
      }
      pass.callEach(stage, target -> deleteOne(target, last, lingering), this::fail);
    }
    return new Findings(
        null,
        sortedFailures(),
        waiting,
        0,
        0,
        null,
        lingering.stream().min(Comparator.comparing(ObjectId::toString)).orElse(null));
  }

  /** Unless it is among the {@code last}, one that is slow to go stays in the inventory. */
  private void deleteOne(Target target, boolean last, List<ObjectId> lingering) {
    ObjectId id = target.owned().id();
    ObjectNode live = readIfOurs(target).orElse(null);
    if (live == null) {
      return;
    }
    boolean deleting = live.path("metadata").has("deletionTimestamp");
    if (!deleting && SyncOption.KEEP.isIn(live)) {
      account.notAttempted(id, Reason.FILTERED, KEPT);
      return;
    }
    boolean deleted =
        deleting || pass.api.delete(target.type(), id, live.at("/metadata/uid").asText());
    boolean slow = LiveObject.of(target.type(), live).finalized() || id.isFoundation();
    if (last || !slow || (!deleting && pass.view.api().find(target.type().path(id)).isEmpty())) {
      gone(id, deleted);
      return;
    }
    lingering.add(id);
    if (deleting) {
      account.notAttempted(id, Reason.DEPENDENCY_FAILED, "it is still being deleted");
    } else {
      account.pruned(id, true);
    }
  }

  /** Asks the API server itself. An object that is gone or not ours is accounted for and let go. */
  private Optional<ObjectNode> readIfOurs(Target target) {
    ObjectId id = target.owned().id();
    Optional<ObjectNode> live = pass.view.api().find(target.type().path(id));
    if (live.isEmpty()) {
      gone(id, false);
    } else if (!OwnerMark.of(live.get()).is(pass.owner)) {
      account.released(id, Reason.NOT_PRUNABLE, "it no longer carries this Application's label");
      pass.inventory.release(id);
      return Optional.empty();
    }
    return live;
  }

  private void gone(ObjectId id, boolean deleted) {
    account.pruned(id, deleted);
    pass.inventory.release(id);
  }

  private void fail(Target target, ApiFailure failure) {
    account.failed(target.owned().id(), failure.message(), failure.retryable());
    failures.add(target.owned().id() + ": " + failure.message());
  }

  private void filter(List<Target> targets, String why) {
    targets.forEach(target -> account.notAttempted(target.owned().id(), Reason.FILTERED, why));
  }

  private List<String> sortedFailures() {
    return failures.stream().sorted().toList();
  }

  private static List<Owned> owned(List<Target> targets) {
    return targets.stream().map(Target::owned).toList();
  }
}
