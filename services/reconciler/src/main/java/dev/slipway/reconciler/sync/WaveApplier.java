package dev.slipway.reconciler.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.apply.HealBackoff;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.fields.UnsetFields;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.health.TaskState;
import dev.slipway.kube.watch.KindWatch;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.model.Action;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.apply.Outcome.Change;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.SyncAction;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import dev.slipway.reconciler.plan.SyncSelection;
import dev.slipway.reconciler.sync.ObjectStatus.State;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies a plan wave by wave, writing only the objects that need it. Changes stop at the first
 * unhealthy wave, but objects that were applied before are healed in every wave.
 */
public final class WaveApplier {

  /** The first wave that keeps later ones waiting, and the objects that are the cause. */
  record UnhealthyWave(int wave, List<ObjectStatus> objects) {}

  /**
   * The status of every object, in plan order.
   *
   * @param replacements those that wait for approval, each as a line of a held plan
   * @param refused whether the cluster has rejected an object in a way that a retry will not fix
   * @param nextHeal when the first contested object may be healed again
   */
  public record Findings(
      List<ObjectStatus> statuses,
      @Nullable UnhealthyWave unsettled,
      List<String> replacements,
      boolean refused,
      @Nullable Instant nextHeal) {
    public List<String> describe(State state) {
      return statuses.stream()
          .filter(each -> each.state() == state)
          .map(ObjectStatus::describe)
          .toList();
    }
  }

  private record Call(
      Item item,
      KindWatch watch,
      @Nullable LiveObject live,
      SyncAction action,
      DesiredObject wanted) {}

  private final SyncContext context;
  private final SyncPlan plan;
  private final ResultRecorder result;
  private final ObjectWriter writer;
  private final SyncSelection selection;
  private final ObjectId targetNamespace;
  private final Map<ObjectId, ObjectStatus> statuses = new ConcurrentHashMap<>();
  private final ObjectReplacer replacements;
  private @Nullable String blockedBecause;
  private boolean namespaceEnsured;
  private boolean hasWritten;
  private volatile boolean refused;
  private @Nullable Instant nextHeal;

  /** With {@code blockedBecause}, nothing new is applied in any wave. */
  public WaveApplier(
      SyncContext context,
      SyncPlan plan,
      ResultRecorder result,
      String targetNamespace,
      @Nullable String blockedBecause) {
    this.context = context;
    this.plan = plan;
    this.result = result;
    this.writer = context.writer;
    this.replacements = new ObjectReplacer(context);
    this.selection = context.inventory.tracker.selection();
    this.targetNamespace = new ObjectId("", "Namespace", "", targetNamespace);
    this.blockedBecause = blockedBecause;
  }

  /** Runs the hooks of a wave, and says why later waves must wait, if they must. */
  interface WaveHooks {
    @Nullable String run(int wave, @Nullable String blockedBecause);
  }

  public Findings run() {
    return run((wave, blocked) -> blocked);
  }

  Findings run(WaveHooks hooks) {
    Set<ObjectId> healed = healFirst();
    UnhealthyWave first = null;
    for (SyncPlan.Wave wave : plan.waves()) {
      if (apply(wave.foundations(), wave.number())) {
        context.kinds.askAgainForUnknown();
      }
      apply(
          wave.rest().stream().filter(item -> !healed.contains(item.id())).toList(), wave.number());
      blockedBecause = hooks.run(wave.number(), blockedBecause);
      new CustomHealthChecks(context.inventory.healthCache).evaluate(context, wave, statuses);
      List<ObjectStatus> unsettled =
          statusesOf(wave.all())
              .filter(status -> status.state() != State.UNSUPPORTED)
              .filter(status -> status.state() != State.UNSELECTED)
              .filter(status -> !status.delivered() || !status.settled())
              .toList();
      if (first == null && !unsettled.isEmpty()) {
        first = new UnhealthyWave(wave.number(), unsettled);
      }
      if (unsettled.stream().anyMatch(status -> selection.includes(status.id()))) {
        blockedBecause =
            requireNonNullElse(blockedBecause, "Wave " + wave.number() + " is not healthy yet");
      }
    }
    return new Findings(
        statusesOf(plan.items().stream()).toList(), first, replacements.held(), refused, nextHeal);
  }

  /**
   * Heals the objects that the watches report as changed, ahead of the walk through the whole plan.
   * It takes only objects that this round has applied, so their order does not matter.
   */
  private Set<ObjectId> healFirst() {
    List<ObjectId> changed = context.view.takeChanged(context.owner);
    if (changed.isEmpty() || changed.stream().anyMatch(ObjectId::isFoundation)) {
      return Set.of();
    }
    List<Item> items =
        changed.stream()
            .distinct()
            .flatMap(id -> plan.object(id).stream())
            .filter(this::reached)
            .toList();
    items.stream()
        .collect(groupingBy(item -> item.manifest().wave(), TreeMap::new, toList()))
        .forEach((wave, ofWave) -> apply(ofWave, wave));
    return items.stream().map(Item::id).collect(toSet());
  }

  private boolean reached(Item item) {
    OwnedObject owned = context.inventory.find(item.id());
    return owned != null
        && owned.lastRound() == context.inventory.round().number()
        && owned.digest().equals(item.manifest().digest());
  }

  /** Returns whether anything was written. */
  private boolean apply(List<Item> items, int wave) {
    SyncAction.Situation situation =
        new SyncAction.Situation(
            context.owner,
            context.inventory.round().number(),
            blockedBecause == null,
            context.run.spec().sync().selfHeal(),
            context.inventory.tracker.trigger().equals(Action.Verb.SYNC.wireName()),
            context.related::stillExists);
    List<Call> calls =
        beyondIgnoredFields(
            items.stream().flatMap(item -> decide(item, situation).stream()).toList());
    List<Call> writes =
        calls.stream().filter(call -> call.action() != SyncAction.REPORT_DRIFT).toList();
    if (!calls.isEmpty() && calls.stream().noneMatch(call -> call.action() == SyncAction.APPLY)) {
      noteDrift();
    }
    if (!writes.isEmpty()) {
      prepare(writes, wave);
    }
    context.callEach(
        calls,
        call -> {
          if (call.action() == SyncAction.REPORT_DRIFT) {
            confirmDrift(call);
          } else {
            context.view.exclusively(
                call.item().id(), () -> call.watch().quietly(call.item().id(), () -> write(call)));
          }
        },
        this::fail);
    return !writes.isEmpty();
  }

  /** Returns the call that an object needs. If it needs none, records its outcome. */
  private Optional<Call> decide(Item item, SyncAction.Situation situation) {
    Subscriptions.Lookup kind = context.kinds.of(item.manifest().apiVersion(), item.id());
    if (!(kind instanceof Subscriptions.Watched watched)) {
      withoutKind(item, kind);
      return Optional.empty();
    }
    LiveObject live = watched.watch().find(item.id()).orElse(null);
    if (live == null) {
      watched
          .watch()
          .findDeparted(item.id())
          .ifPresent(last -> context.inventory.departed(item.id(), last));
    }
    OwnedObject owned = context.inventory.find(item.id());
    List<String> ignored = context.ignored(item.id(), plan.autoscales(item.id()));
    // An object that moves a canary's traffic never waits, and is always healed.
    SyncAction.Situation own =
        context.movesTraffic(item.id())
            ? situation.withMayApply(true).withSelfHeal(true)
            : selection.includes(item.id()) ? situation : situation.withMayApply(false);
    boolean valuesMatch = context.inventory.valuesMatch(item, live);
    SyncAction action = SyncAction.of(item.manifest(), owned, live, valuesMatch, own);
    if (action == SyncAction.NOTHING && takesBackFields(item, ignored)) {
      action = situation.selfHeal() ? SyncAction.HEAL : SyncAction.REPORT_DRIFT;
    }
    switch (action) {
      case NOTHING -> noteUnchanged(item, requireNonNull(live), ignored);
      case LEAVE -> leave(item, live);
      case ENDED -> ended(item, requireNonNull(owned));
      case WAIT -> withhold(item, live);
      case CONFLICT -> conflict(item, requireNonNull(live));
      case APPLY, HEAL, REPORT_DRIFT -> {
        boolean adopting = owned == null || !owned.wasApplied();
        DesiredObject wanted =
            item.wanted(watched.watch().type(), context.owner, ignored, adopting, live != null);
        Optional<LiveObject> unmarked =
            live == null && adopting ? unmarkedAndLeftAlone(item, wanted, owned) : Optional.empty();
        if (unmarked.isPresent()) {
          leave(item, unmarked.get());
        } else if (context.waitsForLostValue(item)) {
          skip(item, live, State.WITHHELD, Reason.FILTERED, "a generated key is lost");
        } else if (action != SyncAction.HEAL || !contested(item, live)) {
          return Optional.of(new Call(item, watched.watch(), live, action, wanted));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Watches show only labelled objects, so read this one rather than try to write it on every run.
   */
  private Optional<LiveObject> unmarkedAndLeftAlone(
      Item item, DesiredObject wanted, @Nullable OwnedObject owned) {
    Set<SyncOption> options = item.manifest().options();
    if ((owned != null || options.contains(SyncOption.CREATE_ONLY))
        && context.client.readAsWatched(item) instanceof ObjectNode object) {
      return Optional.of(LiveObject.of(wanted.type(), object))
          .filter(live -> ObjectWriter.leavesAlone(options, live.options()));
    }
    return Optional.empty();
  }

  /**
   * Whether a field has stopped being ignored, as when its autoscaler is deleted. It is then
   * applied again.
   */
  private boolean takesBackFields(Item item, List<String> ignored) {
    return !ignored.containsAll(context.inventory.tracker.ignored(item.id()));
  }

  /**
   * Records as unchanged the objects that differ only in ignored fields. Returns the other calls.
   */
  private List<Call> beyondIgnoredFields(List<Call> calls) {
    List<Call> doubtful = calls.stream().filter(this::mayBeUnchanged).toList();
    context.callEach(doubtful, this::noteIfUnchanged, this::fail);
    return doubtful.isEmpty()
        ? calls
        : calls.stream().filter(call -> !statuses.containsKey(call.item().id())).toList();
  }

  private boolean mayBeUnchanged(Call call) {
    Item item = call.item();
    List<String> ignored = call.wanted().ignored();
    return !call.wanted().adopting()
        && call.live() != null
        && call.live().manifestDigest().equals(item.manifest().digest())
        && !takesBackFields(item, ignored)
        && (!ignored.isEmpty() || UnsetFields.anyIn(item.id(), item.manifest().tree()));
  }

  private void noteIfUnchanged(Call call) {
    Optional<ObjectNode> object = writer.ifOnlyOthersFieldsChanged(call.wanted());
    if (object.isPresent()) {
      LiveObject live = LiveObject.of(call.watch().type(), object.get());
      call.watch().wrote(call.item().id(), live);
      noteUnchanged(call.item(), live, call.wanted().ignored());
    }
  }

  private boolean contested(Item item, @Nullable LiveObject live) {
    HealBackoff.Streak streak =
        context.inventory.heals.pause(item.id(), Instant.now()).orElse(null);
    if (streak == null) {
      return false;
    }
    nextHeal = nextHeal == null || streak.until().isBefore(nextHeal) ? streak.until() : nextHeal;
    noteDrift();
    skip(item, live, State.CONTESTED, Reason.FILTERED, "each heal is undone by " + streak.rival());
    return true;
  }

  /** Drift is the result's trigger only if no other write came first. */
  private void noteDrift() {
    if (!hasWritten) {
      result.triggeredBy("drift");
    }
  }

  private void prepare(List<Call> writes, int wave) {
    hasWritten = true;
    boolean anyNew = false;
    for (Call call : writes) {
      anyNew |= context.inventory.intend(call.item());
    }
    if (anyNew) {
      context.recordIntent();
    }
    if (!namespaceEnsured
        && !plan.declaresBy(targetNamespace, wave)
        && writes.stream().anyMatch(call -> call.live() == null)) {
      context.view.ensureNamespace(targetNamespace.name(), writer::ensureNamespace);
      namespaceEnsured = true;
    }
  }

  private void write(Call call) {
    Item item = call.item();
    LiveObject before = call.watch().find(item.id()).orElse(null);
    if (before != null
        && !before.owner().is(context.owner)
        && (call.live() == null || !before.owner().is(call.live().owner()))) {
      conflict(item, before);
      return;
    }
    ResourceType type = call.watch().type();
    KubeApi.Applied applied;
    try {
      applied =
          call.action() == SyncAction.HEAL
              ? writer.heal(
                  call.wanted(),
                  context.inventory.heals,
                  () -> replacements.applyOrReplace(call.wanted()))
              : replacements.applyOrReplace(call.wanted());
    } catch (ObjectWriter.LeftAlone asked) {
      leave(item, LiveObject.of(type, asked.live()));
      return;
    } catch (ObjectReplacer.NeedsApproval held) {
      skip(item, before, State.HELD, Reason.FILTERED, ErrorMessages.describe(held));
      return;
    }
    context.inventory.tracker.ignore(item.id(), call.wanted().ignored());
    LiveObject after = LiveObject.of(type, applied.object());
    call.watch().wrote(item.id(), after);
    if (call.action() == SyncAction.HEAL) {
      context.inventory.healed(item, after);
    } else {
      context.inventory.reached(item, after);
    }
    if (!item.issues().lost().isEmpty()) {
      // The next run finds the new value, and drops the approval for it.
      context.neighbour.wake();
    }
    boolean same = before != null && before.version() == after.version();
    inSync(
        item, after, applied.created() ? Change.CREATED : same ? Change.UNCHANGED : Change.UPDATED);
  }

  private void leave(Item item, @Nullable LiveObject live) {
    String why = "it is annotated to be left as it is";
    result.notNeeded(item.id().ref(), why);
    Health health = live == null ? Health.HEALTHY : context.healthOf(item.id(), live);
    statuses.put(
        item.id(), new ObjectStatus(item.id(), State.LEFT_ALONE, health.message(), health));
  }

  private void ended(Item item, OwnedObject owned) {
    String how =
        owned.task() == TaskState.FAILED
            ? "it failed, and has been removed"
            : "it was removed before Slipway saw how it ended";
    Health health =
        owned.task() == TaskState.SUCCEEDED
            ? Health.HEALTHY
            : new Health(Health.State.DEGRADED, how + "; slipway sync runs it again");
    result.notNeeded(item.id().ref(), "it has run for this manifest");
    statuses.put(item.id(), new ObjectStatus(item.id(), State.IN_SYNC, health.message(), health));
  }

  private void confirmDrift(Call call) {
    LiveObject live = call.live();
    if (live != null
        && writer
            .read(call.wanted())
            .filter(object -> !writer.differs(call.wanted(), object))
            .isPresent()) {
      inSync(call.item(), live, Change.UNCHANGED);
      return;
    }
    String what = live == null ? "it was deleted, or lost its label" : "it was edited";
    skip(call.item(), live, State.DRIFTED, Reason.FILTERED, what + ", and sync.selfHeal is false");
  }

  private void withoutKind(Item item, Subscriptions.Lookup kind) {
    Optional<Item> definition = plan.definitionOf(item);
    if (kind instanceof Subscriptions.Unreadable unreadable) {
      ApiFailure failure = unreadable.failure();
      Reason reason = failure.forbidden() ? Reason.NO_CREDENTIALS : Reason.DEPENDENCY_FAILED;
      boolean outside =
          context
              .api
              .confinement()
              .filter(tenant -> !tenant.namespaces().contains(item.id().namespace()))
              .isPresent();
      String detail =
          outside
              ? failure.message() + "; take it out of the source, or list it in spec.exclude"
              : "its kind cannot be listed: " + failure.message();
      skip(item, null, State.FAILED, reason, detail);
    } else if ((blockedBecause != null || !selection.includes(item.id())) && !wasApplied(item)) {
      withhold(item, null);
    } else if (definition.isPresent()) {
      String detail = "waiting for " + definition.get().id() + " to be served";
      skip(item, null, State.AWAITING_DEFINITION, Reason.DEPENDENCY_FAILED, detail);
    } else {
      skip(item, null, State.UNSUPPORTED, Reason.UNSUPPORTED_KIND, item.unknownKind());
    }
  }

  private boolean wasApplied(Item item) {
    OwnedObject owned = context.inventory.find(item.id());
    return owned != null && owned.wasApplied();
  }

  private void noteUnchanged(Item item, LiveObject live, List<String> ignored) {
    context.inventory.reached(item, live);
    context.inventory.tracker.ignore(item.id(), ignored);
    inSync(item, live, Change.UNCHANGED);
  }

  private void inSync(Item item, LiveObject live, Change change) {
    if (change == Change.UNCHANGED && !selection.includes(item.id())) {
      result.notNeeded(item.id().ref(), SyncSequence.UNSELECTED);
    } else {
      result.applied(item.id().ref(), change, live.uid());
    }
    Health health = context.healthOf(item.id(), live);
    statuses.put(item.id(), new ObjectStatus(item.id(), State.IN_SYNC, health.message(), health));
  }

  private void withhold(Item item, @Nullable LiveObject live) {
    if (selection.includes(item.id())) {
      skip(item, live, State.WITHHELD, Reason.DEPENDENCY_FAILED, requireNonNull(blockedBecause));
    } else {
      skip(item, live, State.UNSELECTED, Reason.FILTERED, SyncSequence.UNSELECTED);
    }
  }

  private void conflict(Item item, LiveObject live) {
    context.neighbour.askOwnerToFetch(live.owner());
    String detail = "it belongs to the Application " + live.owner().name();
    result.failed(item.id().ref(), detail, false);
    setStatus(item, live, State.CONFLICT, detail);
  }

  private void fail(Call call, ApiFailure failure) {
    Item item = call.item();
    if (!failure.retryable() || failure.forbidden()) {
      refused = true;
    }
    result.failed(item.id().ref(), failure.message(), failure.retryable());
    setStatus(
        item, call.live(), State.FAILED, failure.message() + " (" + item.manifest().origin() + ")");
  }

  private void skip(
      Item item, @Nullable LiveObject live, State state, Reason reason, String detail) {
    result.notAttempted(item.id().ref(), reason, detail);
    setStatus(item, live, state, detail);
  }

  private void setStatus(Item item, @Nullable LiveObject live, State state, String detail) {
    statuses.put(
        item.id(), new ObjectStatus(item.id(), state, detail, live == null ? null : live.health()));
  }

  private Stream<ObjectStatus> statusesOf(Stream<Item> items) {
    return items.map(item -> requireNonNull(statuses.get(item.id())));
  }
}
