package dev.slipway.reconciler.sync;

import static java.util.stream.Collectors.partitioningBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.model.kinds.ApplicationSpec;
import dev.slipway.reconciler.cluster.ApiFailure;
import dev.slipway.reconciler.cluster.Live;
import dev.slipway.reconciler.cluster.ObjectId;
import dev.slipway.reconciler.cluster.Owner;
import dev.slipway.reconciler.cluster.ResourceType;
import dev.slipway.reconciler.cluster.Subscriptions;
import dev.slipway.reconciler.manifest.SyncAnnotations;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.PruneGuard;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Deletes objects of the inventory, in the reverse of the order that made them. */
final class Pruner {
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
   */
  record Findings(
      @Nullable HeldPlan held,
      List<String> failures,
      int waiting,
      int spared,
      int unselected,
      @Nullable String awaited) {
    static final Findings NONE = new Findings(null, List.of(), 0, 0);

    Findings(@Nullable HeldPlan held, List<String> failures, int waiting, int spared) {
      this(held, failures, waiting, spared, 0, null);
    }

    Findings leavingOut(int count) {
      return new Findings(held, failures, waiting, spared, count, awaited);
    }
  }

  private record Target(Owned owned, ResourceType type) {}

  private final Pass pass;
  private final Account account;
  private final List<String> failures = new CopyOnWriteArrayList<>();

  Pruner(Pass pass, Account account) {
    this.pass = pass;
    this.account = account;
  }

  /** The part of the inventory that is not declared, in the order of its deletion. */
  static List<Owned> undeclared(Inventory inventory, Set<ObjectId> declared) {
    return inventory.all().stream()
        .filter(owned -> !declared.contains(owned.id()))
        .sorted(STAGES)
        .toList();
  }

  Findings postpone(List<Owned> undeclared, String why) {
    undeclared.forEach(owned -> account.notAttempted(owned.id(), Reason.DEPENDENCY_FAILED, why));
    return new Findings(null, List.of(), undeclared.size(), 0);
  }

  Findings prune(Handover.Rest rest, Plan plan, String targetNamespace) {
    failures.addAll(rest.failures());
    List<Owned> undeclared = rest.unclaimed();
    if (undeclared.isEmpty()) {
      return new Findings(null, sortedFailures(), 0, 0);
    }
    List<Target> targets = stillOurs(undeclared, containers(plan, targetNamespace));
    ApplicationSpec.Sync policy = pass.context.spec().sync();
    if (!policy.prune()) {
      filter(targets, "sync.prune is false");
      return new Findings(null, sortedFailures(), 0, targets.size());
    }
    Neighbours.Awaited awaited = targets.isEmpty() ? null : rest.awaited();
    if (awaited != null && !awaited.stuck()) {
      return await(targets, awaited.name());
    }
    // Hooks do not count, or one that is left over would hide that everything else goes.
    List<Owned> staying =
        pass.inventory.all().stream().filter(owned -> plan.object(owned.id()).isPresent()).toList();
    Optional<HeldPlan> guard = PruneGuard.onPrune(owned(targets), staying, policy.pruneLimit());
    if (guard.isEmpty() && awaited != null) {
      guard = PruneGuard.besideUnread(awaited.name(), owned(targets));
    }
    return delete(targets, guard);
  }

  Findings deleteAll(Handover.Rest rest, String targetNamespace) {
    failures.addAll(rest.failures());
    List<Target> targets = stillOurs(rest.unclaimed(), containers(null, targetNamespace));
    return rest.awaited() != null && !targets.isEmpty()
        ? await(targets, rest.awaited().name())
        : delete(targets, PruneGuard.onDeletion(owned(targets)));
  }

  private Containers containers(@Nullable Plan plan, String targetNamespace) {
    return new Containers(
        plan, targetNamespace, pass.neighbour.claims(pass.context.siblings()).values());
  }

  private Findings await(List<Target> targets, String neighbour) {
    postpone(owned(targets), "another Application may yet claim it");
    return new Findings(null, sortedFailures(), targets.size(), 0, 0, neighbour);
  }

  /** Accounts for the objects that are gone, disowned or to be kept, and returns the others. */
  private List<Target> stillOurs(List<Owned> candidates, Containers containers) {
    List<Target> ours = new ArrayList<>();
    List<Target> unseen = new ArrayList<>();
    for (Owned owned : candidates) {
      ObjectId id = owned.id();
      Subscriptions.Lookup kind = pass.kinds.ofAnyVersion(owned.apiVersion(), id.kind());
      if (kind instanceof Subscriptions.Watched watched) {
        Target target = new Target(owned, watched.watch().type());
        Optional<Live> live =
            watched.watch().find(id).filter(found -> found.owner().is(pass.owner));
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

  private Findings delete(List<Target> targets, Optional<HeldPlan> guard) {
    HeldPlan held = guard.filter(plan -> !pass.context.approved(plan)).orElse(null);
    if (held != null) {
      filter(targets, "it waits for approval");
      return new Findings(held, sortedFailures(), 0, 0);
    }
    Map<Owned, List<Target>> stages = new TreeMap<>(STAGES);
    targets.forEach(
        target -> stages.computeIfAbsent(target.owned(), unused -> new ArrayList<>()).add(target));
    for (List<Target> stage : stages.values()) {
      if (failures.isEmpty()) {
        account.open();
        pass.context.checkOwnership();
        pass.callEach(stage, this::deleteOne, this::fail);
      } else {
        postpone(owned(stage), "another object could not be deleted");
      }
    }
    return new Findings(null, sortedFailures(), 0, 0);
  }

  private void deleteOne(Target target) {
    ObjectId id = target.owned().id();
    ObjectNode live = readIfOurs(target).orElse(null);
    if (live == null) {
      return;
    }
    if (SyncAnnotations.keeps(live)) {
      account.notAttempted(id, Reason.FILTERED, KEPT);
      return;
    }
    try {
      pass.api.delete(target.type(), id, live.at("/metadata/uid").asText());
      gone(id, true);
    } catch (ApiFailure failure) {
      if (!failure.notFound()) {
        throw failure;
      }
      gone(id, false);
    }
  }

  /** Asks the API server itself. An object that is gone or not ours is accounted for and let go. */
  private Optional<ObjectNode> readIfOurs(Target target) {
    ObjectId id = target.owned().id();
    Optional<ObjectNode> live = pass.view.api().find(target.type().path(id));
    if (live.isEmpty()) {
      gone(id, false);
    } else if (!Owner.of(live.get()).is(pass.owner)) {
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
