package dev.slipway.reconciler.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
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
import dev.slipway.reconciler.plan.Need;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Plan.Item;
import dev.slipway.reconciler.plan.Selection;
import dev.slipway.reconciler.run.Account;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.sync.Standing.State;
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
 * Goes through a plan once, wave by wave, and writes what needs it. New things stop at the first
 * wave that is not healthy; what was applied before is healed wherever it stands.
 */
public final class Applier {

  /** The first wave that keeps later ones waiting, and the objects that are the cause. */
  record Unsettled(int wave, List<Standing> objects) {}

  /**
   * The standing of every object, in plan order.
   *
   * @param replacements those that wait for approval, each as a line of a held plan
   * @param refused whether the cluster has turned an object down for good
   * @param nextHeal when the first contested object is due
   */
  public record Findings(
      List<Standing> standings,
      @Nullable Unsettled unsettled,
      List<String> replacements,
      boolean refused,
      @Nullable Instant nextHeal) {
    public List<Standing> in(State state) {
      return standings.stream().filter(standing -> standing.state() == state).toList();
    }
  }

  private record Call(
      Item item, KindWatch watch, @Nullable LiveObject live, Need need, DesiredObject wanted) {}

  private final Pass pass;
  private final Plan plan;
  private final Account account;
  private final ObjectWriter writer;
  private final Selection selection;
  private final ObjectId targetNamespace;
  private final Map<ObjectId, Standing> standings = new ConcurrentHashMap<>();
  private final Replacements replacements;
  private @Nullable String closedBecause;
  private boolean namespaceEnsured;
  private volatile boolean refused;
  private @Nullable Instant nextHeal;

  /** With {@code closedBecause}, nothing new is applied in any wave. */
  public Applier(
      Pass pass,
      Plan plan,
      Account account,
      String targetNamespace,
      @Nullable String closedBecause) {
    this.pass = pass;
    this.plan = plan;
    this.account = account;
    this.writer = pass.writer;
    this.replacements = new Replacements(pass);
    this.selection = pass.inventory.journal.selection();
    this.targetNamespace = new ObjectId("", "Namespace", "", targetNamespace);
    this.closedBecause = closedBecause;
  }

  public Findings run() {
    Set<ObjectId> seenTo = healFirst();
    Unsettled first = null;
    for (Plan.Wave wave : plan.waves()) {
      if (apply(wave.foundations(), wave.number())) {
        pass.kinds.askAgainForUnknown();
      }
      apply(
          wave.rest().stream().filter(item -> !seenTo.contains(item.id())).toList(), wave.number());
      new CustomHealth(pass.inventory.judged).judge(pass, wave, standings);
      List<Standing> unsettled =
          standingsOf(Stream.concat(wave.foundations().stream(), wave.rest().stream()))
              .filter(standing -> standing.state() != State.UNSUPPORTED)
              .filter(standing -> standing.state() != State.UNSELECTED)
              .filter(standing -> !standing.delivered() || !standing.settled())
              .toList();
      if (first == null && !unsettled.isEmpty()) {
        first = new Unsettled(wave.number(), unsettled);
      }
      if (unsettled.stream().anyMatch(standing -> selection.includes(standing.id()))) {
        closedBecause =
            requireNonNullElse(closedBecause, "Wave " + wave.number() + " is not healthy yet");
      }
    }
    return new Findings(
        standingsOf(plan.items().stream()).toList(), first, replacements.held(), refused, nextHeal);
  }

  /**
   * Sees to the objects that the watches point at, so that a heal does not wait for a walk through
   * the whole plan. It takes only those that this round has applied, for which order is no issue.
   */
  private Set<ObjectId> healFirst() {
    List<ObjectId> changed = pass.view.takeChanged(pass.owner);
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
    Owned owned = pass.inventory.find(item.id());
    return owned != null
        && owned.lastRound() == pass.inventory.round().number()
        && owned.digest().equals(item.manifest().digest());
  }

  /** Returns whether anything was written. */
  private boolean apply(List<Item> items, int wave) {
    Need.Situation situation =
        new Need.Situation(
            pass.owner,
            pass.inventory.round().number(),
            closedBecause == null,
            pass.context.spec().sync().selfHeal(),
            pass.inventory.journal.trigger().equals(Action.Verb.SYNC.wireName()),
            pass.context::stillExists);
    List<Call> calls =
        beyondIgnoredFields(
            items.stream().flatMap(item -> examine(item, situation).stream()).toList());
    List<Call> writes = calls.stream().filter(call -> call.need() != Need.REPORT_DRIFT).toList();
    if (!calls.isEmpty() && calls.stream().noneMatch(call -> call.need() == Need.APPLY)) {
      account.because(Account.DRIFT);
    }
    if (!writes.isEmpty()) {
      prepare(writes, wave);
    }
    pass.callEach(
        calls,
        call -> {
          if (call.need() == Need.REPORT_DRIFT) {
            confirmDrift(call);
          } else {
            pass.view.exclusively(
                call.item().id(), () -> call.watch().quietly(call.item().id(), () -> write(call)));
          }
        },
        (call, failure) -> fail(call.item(), call.live(), failure));
    return !writes.isEmpty();
  }

  /** Settles an object that needs no call. */
  private Optional<Call> examine(Item item, Need.Situation situation) {
    Subscriptions.Lookup kind = pass.kinds.of(item.manifest().apiVersion(), item.id().kind());
    if (!(kind instanceof Subscriptions.Watched watched)) {
      withoutKind(item, kind);
      return Optional.empty();
    }
    LiveObject live = watched.watch().find(item.id()).orElse(null);
    if (live == null) {
      watched
          .watch()
          .findDeparted(item.id())
          .ifPresent(last -> pass.inventory.departed(item.id(), last));
    }
    Owned owned = pass.inventory.find(item.id());
    List<String> ignored = pass.ignored(item.id(), plan.autoscales(item.id()));
    Need need =
        Need.of(
            item.manifest(),
            owned,
            live,
            pass.inventory.valuesMatch(item, live),
            pass.steers(item.id())
                ? situation.atOnce()
                : selection.includes(item.id()) ? situation : situation.outOfTurn());
    if (need == Need.NOTHING && takesBackFields(item, ignored)) {
      need = situation.selfHeal() ? Need.HEAL : Need.REPORT_DRIFT;
    }
    switch (need) {
      case NOTHING -> inStep(item, requireNonNull(live), ignored);
      case LEAVE -> leave(item, live);
      case ENDED -> ended(item, requireNonNull(owned));
      case WAIT -> withhold(item, live);
      case CONFLICT -> conflict(item, requireNonNull(live));
      case APPLY, HEAL, REPORT_DRIFT -> {
        boolean adopting = owned == null || !owned.wasApplied();
        DesiredObject wanted =
            item.wanted(watched.watch().type(), pass.owner, ignored, adopting, live != null);
        Optional<LiveObject> unmarked =
            live == null && adopting ? unmarkedAndLeftAlone(item, wanted, owned) : Optional.empty();
        if (unmarked.isPresent()) {
          leave(item, unmarked.get());
        } else if (pass.waitsForLostValue(item)) {
          skip(item, live, State.WITHHELD, Reason.FILTERED, "a generated key is lost");
        } else if (need != Need.HEAL || !contested(item, live)) {
          return Optional.of(new Call(item, watched.watch(), live, need, wanted));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * No watch shows an object that was never marked, so it is read, and not tried again and again.
   */
  private Optional<LiveObject> unmarkedAndLeftAlone(
      Item item, DesiredObject wanted, @Nullable Owned owned) {
    Set<SyncOption> options = item.manifest().options();
    if ((owned != null || options.contains(SyncOption.CREATE_ONLY))
        && pass.client.readAsSlipway(item) instanceof ObjectNode object) {
      return Optional.of(LiveObject.of(wanted.type(), object))
          .filter(live -> ObjectWriter.leavesAlone(options, live.options()));
    }
    return Optional.empty();
  }

  /** As when its autoscaler is gone: who has such a field now is not known, so it is applied. */
  private boolean takesBackFields(Item item, List<String> ignored) {
    return !ignored.containsAll(pass.inventory.journal.ignored(item.id()));
  }

  /**
   * Settles the objects of which only fields that others may set have changed, and returns the
   * other calls.
   */
  private List<Call> beyondIgnoredFields(List<Call> calls) {
    List<Call> doubtful =
        calls.stream()
            .filter(call -> !call.wanted().adopting())
            .filter(
                call ->
                    call.live() != null
                        && call.live().manifestDigest().equals(call.item().manifest().digest()))
            .filter(call -> !takesBackFields(call.item(), call.wanted().ignored()))
            .filter(
                call ->
                    !call.wanted().ignored().isEmpty()
                        || UnsetFields.anyIn(call.item().id(), call.item().manifest().tree()))
            .toList();
    pass.callEach(
        doubtful,
        call ->
            writer
                .ifOnlyOthersFieldsChanged(call.wanted())
                .ifPresent(
                    object -> {
                      LiveObject live = LiveObject.of(call.watch().type(), object);
                      call.watch().wrote(call.item().id(), live);
                      inStep(call.item(), live, call.wanted().ignored());
                    }),
        (call, failure) -> fail(call.item(), call.live(), failure));
    return doubtful.isEmpty()
        ? calls
        : calls.stream().filter(call -> !standings.containsKey(call.item().id())).toList();
  }

  private boolean contested(Item item, @Nullable LiveObject live) {
    HealBackoff.Streak fight = pass.inventory.heals.pause(item.id(), Instant.now()).orElse(null);
    if (fight == null) {
      return false;
    }
    nextHeal = nextHeal == null || fight.until().isBefore(nextHeal) ? fight.until() : nextHeal;
    account.because(Account.DRIFT);
    skip(item, live, State.CONTESTED, Reason.FILTERED, "each heal is undone by " + fight.rival());
    return true;
  }

  private void prepare(List<Call> writes, int wave) {
    account.open();
    boolean anyNew = false;
    for (Call call : writes) {
      anyNew |= pass.inventory.intend(call.item());
    }
    if (anyNew) {
      pass.context.recordIntent(pass.inventory.snapshot());
    }
    if (!namespaceEnsured
        && !plan.declaresBy(targetNamespace, wave)
        && writes.stream().anyMatch(call -> call.live() == null)) {
      writer.ensureNamespace(targetNamespace.name());
      namespaceEnsured = true;
    }
  }

  private void write(Call call) {
    Item item = call.item();
    LiveObject before = call.watch().find(item.id()).orElse(null);
    if (before != null
        && !before.owner().is(pass.owner)
        && (call.live() == null || !before.owner().is(call.live().owner()))) {
      conflict(item, before);
      return;
    }
    ResourceType type = call.watch().type();
    KubeApi.Applied applied;
    try {
      applied =
          call.need() == Need.HEAL
              ? writer.heal(
                  call.wanted(),
                  pass.inventory.heals,
                  () -> replacements.applyOrReplace(call.wanted()))
              : replacements.applyOrReplace(call.wanted());
    } catch (ObjectWriter.LeftAlone asked) {
      leave(item, LiveObject.of(type, asked.live()));
      return;
    } catch (Replacements.NeedsApproval held) {
      skip(item, before, State.HELD, Reason.FILTERED, ErrorMessages.describe(held));
      return;
    }
    pass.inventory.journal.ignore(item.id(), call.wanted().ignored());
    LiveObject after = LiveObject.of(type, applied.object());
    call.watch().wrote(item.id(), after);
    if (call.need() == Need.HEAL) {
      pass.inventory.healed(item, after);
    } else {
      pass.inventory.reached(item, after);
    }
    if (!item.caveats().lost().isEmpty()) {
      // The next run finds the value there, and ends its approval.
      pass.neighbour.wake();
    }
    boolean same = before != null && before.version() == after.version();
    inSync(
        item, after, applied.created() ? Change.CREATED : same ? Change.UNCHANGED : Change.UPDATED);
  }

  private void leave(Item item, @Nullable LiveObject live) {
    String why = "it is annotated to be left as it is";
    account.passedOver(item.id(), why);
    Health health = live == null ? Health.HEALTHY : pass.healthOf(item.id(), live);
    standings.put(item.id(), new Standing(item.id(), State.LEFT_ALONE, health.message(), health));
  }

  private void ended(Item item, Owned owned) {
    String how =
        owned.task() == TaskState.FAILED
            ? "it failed, and has been removed"
            : "it was removed before Slipway saw how it ended";
    Health health =
        owned.task() == TaskState.SUCCEEDED
            ? Health.HEALTHY
            : new Health(Health.State.DEGRADED, how + "; slipway sync runs it again");
    account.passedOver(item.id(), "it has run for this manifest");
    standings.put(item.id(), new Standing(item.id(), State.IN_SYNC, health.message(), health));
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
      skip(item, null, State.FAILED, reason, "its kind cannot be listed: " + failure.message());
    } else if ((closedBecause != null || !selection.includes(item.id())) && !wasApplied(item)) {
      withhold(item, null);
    } else if (definition.isPresent()) {
      String detail = "waiting for " + definition.get().id() + " to be served";
      skip(item, null, State.AWAITING_DEFINITION, Reason.DEPENDENCY_FAILED, detail);
    } else {
      String detail =
          "the cluster has no kind " + item.id().kind() + " in " + item.manifest().apiVersion();
      skip(item, null, State.UNSUPPORTED, Reason.UNSUPPORTED_KIND, detail);
    }
  }

  private boolean wasApplied(Item item) {
    Owned owned = pass.inventory.find(item.id());
    return owned != null && owned.wasApplied();
  }

  private void inStep(Item item, LiveObject live, List<String> ignored) {
    pass.inventory.reached(item, live);
    pass.inventory.journal.ignore(item.id(), ignored);
    inSync(item, live, Change.UNCHANGED);
  }

  private void inSync(Item item, LiveObject live, Change change) {
    if (change == Change.UNCHANGED && !selection.includes(item.id())) {
      account.passedOver(item.id(), Steps.UNSELECTED);
    } else {
      account.applied(item.id(), change, live.uid());
    }
    Health health = pass.healthOf(item.id(), live);
    standings.put(item.id(), new Standing(item.id(), State.IN_SYNC, health.message(), health));
  }

  private void withhold(Item item, @Nullable LiveObject live) {
    if (selection.includes(item.id())) {
      skip(item, live, State.WITHHELD, Reason.DEPENDENCY_FAILED, requireNonNull(closedBecause));
    } else {
      skip(item, live, State.UNSELECTED, Reason.FILTERED, Steps.UNSELECTED);
    }
  }

  private void conflict(Item item, LiveObject live) {
    pass.neighbour.nudge(live.owner());
    String detail = "it belongs to the Application " + live.owner().name();
    account.failed(item.id(), detail, false);
    stand(item, live, State.CONFLICT, detail);
  }

  private void fail(Item item, @Nullable LiveObject live, ApiFailure failure) {
    if (!failure.retryable() || failure.forbidden()) {
      refused = true;
    }
    account.failed(item.id(), failure.message(), failure.retryable());
    stand(item, live, State.FAILED, failure.message() + " (" + item.manifest().origin() + ")");
  }

  private void skip(
      Item item, @Nullable LiveObject live, State state, Reason reason, String detail) {
    account.notAttempted(item.id(), reason, detail);
    stand(item, live, state, detail);
  }

  private void stand(Item item, @Nullable LiveObject live, State state, String detail) {
    standings.put(
        item.id(), new Standing(item.id(), state, detail, live == null ? null : live.health()));
  }

  private Stream<Standing> standingsOf(Stream<Item> items) {
    return items.map(item -> requireNonNull(standings.get(item.id())));
  }
}
