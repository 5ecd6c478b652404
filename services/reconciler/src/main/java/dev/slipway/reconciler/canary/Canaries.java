package dev.slipway.reconciler.canary;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.Report;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.Durations;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import dev.slipway.reconciler.canary.model.Attempt;
import dev.slipway.reconciler.canary.model.Blueprint;
import dev.slipway.reconciler.canary.model.CanaryNotes;
import dev.slipway.reconciler.canary.model.CanaryReports;
import dev.slipway.reconciler.canary.model.Course;
import dev.slipway.reconciler.canary.model.Names;
import dev.slipway.reconciler.canary.model.Revision;
import dev.slipway.reconciler.canary.model.Track;
import dev.slipway.reconciler.canary.model.Workload;
import dev.slipway.reconciler.hooks.Hooks;
import dev.slipway.reconciler.manifest.Hook;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Plan.Item;
import dev.slipway.reconciler.plan.Plans;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.run.Account;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.run.RunContext;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.source.Sources;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.status.Obstacle;
import dev.slipway.reconciler.status.Phases;
import dev.slipway.reconciler.sync.Applier;
import dev.slipway.reconciler.sync.Stage;
import dev.slipway.reconciler.sync.Standing;
import dev.slipway.reconciler.sync.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an Application with {@code spec.promotion} at its stable revision, with a canary beside it,
 * until a Rollout lets the source's revision through. It does so by choosing the {@link Stage} of
 * each run, so stable and canary are applied, healed and accounted for as any object is.
 */
public final class Canaries {
  static final String PROMOTION = "promotion";
  private static final String CANARY = "canary";

  /** Nothing can be synced until the stable revision is there. */
  public static final class Blocked extends RuntimeException {
    public final transient Report report;

    Blocked(Report report) {
      this.report = report;
    }
  }

  private final String name;
  private final Inventory inventory;
  private final StableRevision stable;
  private final Runnable waker;
  private final Plans plans;
  private @Nullable Candidate candidate;
  private boolean dryRunPassed;
  private boolean leftoversSought;
  private Optional<Obstacle> refusal = Optional.empty();
  public final Attempts attempts;

  public Canaries(
      ResourceKey key,
      String uid,
      Inventory inventory,
      Sources sources,
      Plans plans,
      Runnable waker) {
    this.plans = plans;
    this.name = key.name();
    this.inventory = inventory;
    this.stable = new StableRevision(key, sources, waker);
    this.waker = waker;
    this.attempts = new Attempts(name, uid, inventory);
  }

  /**
   * What this run is to sync.
   *
   * @throws Blocked if the stable revision is needed and not at hand
   */
  public Stage stage(Pass pass, Rendering head, Plan plan) {
    ApplicationSpec spec = pass.context.spec();
    if (spec.promotion() == null && notes().attempt() == null) {
      attempts.note(notes().withStable(null).forgiving());
      return letThrough(head, plan);
    }
    CanaryNotes.Rejection rejected = notes().rejected();
    boolean takenBack = inventory.journal.rollback() != null;
    if (rejected != null && !rejected.is(head) && !takenBack) {
      attempts.note(notes().forgiving());
    }
    Revision base = StableRevision.of(inventory, spec, head).orElse(null);
    if (base == null) {
      return letThrough(head, plan);
    }
    attempts.note(notes().withStable(base));
    attempts.skipForgotten(pass.context);
    if (!leftoversSought) {
      Leftovers.recover(pass, plan, attempts);
      leftoversSought = true;
    }
    if (base.is(head)) {
      stable.keep(base, head);
    }
    if (notes().attempt() == null && (base.is(head) || takenBack)) {
      return letThrough(head, plan);
    }
    Rendering shown =
        stable.render(base, pass.context, inventory.journal.renderings.installation());
    Plan stablePlan = pass.plan(plans, shown);
    Optional<Attempt> promoting = attempts.in(Course.Phase.PROMOTING);
    Holding holding = new Holding(head, plan, shown, stablePlan);
    if (promoting.isPresent()) {
      return promoting(pass, promoting.get(), holding);
    }
    if (attempts.in(Course.Phase.WITHDRAWING).isPresent()) {
      return holding.still();
    }
    if (notes().rejected() != null) {
      return holding.stableAlone();
    }
    Candidate next = candidate(pass, stablePlan, plan);
    Optional<Attempt> running = attempts.in(Course.Phase.RUNNING);
    if (running.isPresent()) {
      return running(pass, running.get(), next, holding);
    }
    if (!next.comparison().needsCanary()) {
      return letThrough(head, plan);
    }
    if (!dryRunPassed) {
      refusal = new CandidateDryRun(pass, next.comparison()).refusal();
      dryRunPassed = refusal.isEmpty();
    }
    return next.fault().or(() -> refusal).isPresent()
        ? holding.still()
        : holding.beside(next.brought(), List.of(), List.of());
  }

  /** What keeps a canary from starting, as a gate of the sync would. */
  Optional<Obstacle> fault() {
    return notes().held() != null
            && notes().attempt() == null
            && notes().rejected() == null
            && candidate != null
        ? candidate.fault().or(() -> refusal)
        : Optional.empty();
  }

  /** Goes on from where the sync of the stage has come to. */
  public void afterSync(Pass pass, Rendering head, Stage stage, Account account, Verdict verdict) {
    if (verdict.gate() == null || attempts.in(Course.Phase.PROMOTING).isEmpty()) {
      attempts.driven();
    }
    ApplicationSpec.Promotion settings = pass.context.spec().promotion();
    if (settings == null) {
      return;
    }
    Hooks.Pending hook = verdict.hooks().pending();
    boolean open = verdict.gate() == null && (hook == null || hook.phase() != Hook.Phase.PRE_SYNC);
    Attempt attempt = notes().attempt();
    if (attempt != null) {
      switch (attempt.course().phase()) {
        case RUNNING -> applyCanary(pass, attempt, stage, account);
        case PROMOTING -> promote(pass, attempt, account, verdict, attempt.revision().is(head));
        case WITHDRAWING -> {}
      }
    } else if (open && stage.heldBecause() == null) {
      becomeStable(pass, head, stage.plan());
    } else if (open && notes().rejected() == null && fault().isEmpty()) {
      begin(pass, head, stage.shown(), settings);
    }
  }

  /** The last word of every run, with or without a source and a cluster. */
  public Report finish(RunContext context, Report sync) {
    attempts.tell(context);
    boolean quiet = sync.readiness().holds();
    Report report =
        fault()
            .filter(fault -> quiet)
            .map(fault -> fault.report(Phases.FAILED).withDetails(requireNonNull(sync.details())))
            .orElse(sync);
    return new CanaryReports(name, context.spec().clusterRef(), notes()).amend(report);
  }

  private Stage letThrough(Rendering head, Plan plan) {
    plans.trim(plan);
    if (notes().held() != null) {
      attempts.note(notes().holding(null));
      inventory.renewRound(inventory.journal.trigger());
    }
    return Stage.whole(head, plan, inventory);
  }

  /** Not before its Deployments are applied: until then there is nothing to fall back on. */
  private void becomeStable(Pass pass, Rendering head, Plan plan) {
    Revision last = notes().stable();
    if ((last == null || !last.is(head)) && Workload.in(plan).stream().allMatch(this::applied)) {
      Revision next = Revision.of(head, pass.context.spec());
      attempts.note(notes().withStable(next));
      stable.keep(next, head);
      candidate = null;
    }
  }

  private boolean applied(Item item) {
    Owned owned = inventory.find(item.id());
    return owned != null && owned.digest().equals(item.manifest().digest());
  }

  private void begin(
      Pass pass, Rendering head, Rendering base, ApplicationSpec.Promotion settings) {
    Blueprint blueprint = requireNonNull(candidate).blueprint();
    List<Workload> workloads =
        blueprint.workloads(
            id -> CanaryPass.scaledByOthers(pass, id),
            id ->
                pass.view
                    .api()
                    .find(Workload.TYPE.path(id))
                    .map(live -> Track.Pods.of(live).wanted())
                    .orElse(1));
    attempts.note(
        notes()
            .beginning(
                new Attempt(
                    attempts.names(),
                    Revision.of(head, pass.context.spec()),
                    base.revision(),
                    settings,
                    workloads,
                    blueprint.route().orElse(null),
                    Course.START,
                    null)));
  }

  private Stage running(Pass pass, Attempt attempt, Candidate next, Holding holding) {
    Instant now = Instant.now();
    CanaryPass canary = new CanaryPass(pass, attempt);
    Course last = attempt.course();
    Wanted step =
        pass.context.rollouts().status(attempt).map(RolloutStatus::wanted).orElse(last.wanted());
    Course course;
    if (!next.blueprint().covers(attempt.workloads())) {
      course =
          last.ending(RolloutSpec.Cause.SUPERSEDED, "Other Deployments need a canary now", now);
    } else {
      course = step == null ? last : canary.toward(step, holding.stablePlan, now);
    }
    attempts.follow(pass.context, attempt, course);
    // No watch reports this run's own writes, which the next has to find in place.
    if (course.phase() != last.phase() || !Objects.equals(course.carried(), last.carried())) {
      waker.run();
    }
    if (course.phase() != Course.Phase.RUNNING) {
      return holding.still();
    }
    List<Item> steering = canary.steering(holding.stablePlan, course);
    List<Item> objects = canary.canary(next.blueprint(), course);
    pass.steer(steering, objects);
    return holding.beside(next.brought(), steering, objects);
  }

  private void applyCanary(Pass pass, Attempt attempt, Stage stage, Account account) {
    Applier.Findings found =
        new Applier(pass, Plan.of(stage.canary()), account, stage.shown().targetNamespace(), null)
            .run();
    if (found.refused()) {
      String why =
          "The cluster refuses the canary: "
              + Verdict.firstOf(
                  found.in(Standing.State.FAILED).stream().map(Standing::describe).toList());
      attempts.follow(
          pass.context,
          attempt,
          attempt.course().ending(RolloutSpec.Cause.FAILED, why, Instant.now()));
      waker.run();
    } else {
      found.standings().stream()
          .filter(standing -> !standing.delivered())
          .findFirst()
          .ifPresent(
              standing ->
                  attempts.follow(
                      pass.context, attempt, attempt.course().waiting(standing.describe())));
    }
  }

  /**
   * The promoted revision in full, or the one before it again, while the canary keeps its traffic.
   */
  private Stage promoting(Pass pass, Attempt attempt, Holding holding) {
    Plan plan = holding.stablePlan;
    attempts.note(notes().withAttempt(attempt.sizedBy(plan)));
    CanaryPass canary = new CanaryPass(pass, attempt);
    Wanted carried = attempt.course().carried();
    boolean alone = carried != null && canary.onlyCanaryServesRoute();
    List<Item> route =
        canary
            .split(plan, alone ? new Wanted(requireNonNull(carried).step(), 100, false) : carried)
            .stream()
            .toList();
    if (alone) {
      pass.steer(route, List.of());
    }
    if (attempt.course().ended() != null) {
      return holding.still(route);
    }
    // Or post-sync hooks would find stable healthy, with its old config.
    String restarting =
        canary.restartPending() ? "stable has not restarted with its new config" : null;
    List<Owned> undeclared =
        Pruner.undeclared(inventory, plan.ids()).stream()
            .filter(owned -> !attempt.names().made(owned.id()))
            .toList();
    return new Stage(
        holding.shown,
        holding.shown,
        merged(route, plan.items(), plan.hooks()),
        undeclared,
        List.of(),
        restarting);
  }

  /**
   * The canary goes only once stable serves. A newer revision does not wait for more than that,
   * since it may be the cure.
   */
  private void promote(
      Pass pass, Attempt attempt, Account account, Verdict verdict, boolean newest) {
    Instant now = Instant.now();
    Course course = attempt.course();
    CanaryPass canary = new CanaryPass(pass, attempt);
    List<Standing> standings = verdict.applied().standings();
    Optional<String> wait = canary.promote(standings, account, newest);
    boolean serves = canary.stableServes(standings);
    Duration timeout = pass.context.spec().sync().timeout();
    boolean overdue = verdict.gate() == null && course.overdue(timeout, now);
    boolean mayRevert =
        verdict.gate() == null && course.ended() == null && attempt.replaced() != null;
    String lag = wait.orElse("stable has no such Pod available yet");
    if (serves && (wait.isEmpty() || overdue)) {
      attempts.follow(pass.context, attempt, course.entering(Course.Phase.WITHDRAWING, now));
    } else if (!serves && mayRevert && !newest) {
      attempts.revert(
          pass.context,
          attempt,
          RolloutSpec.Cause.SUPERSEDED,
          "The canary passed, but another revision came before stable ran it");
    } else if (!serves && mayRevert && overdue) {
      attempts.revert(
          pass.context,
          attempt,
          RolloutSpec.Cause.FAILED,
          "The canary passed, but stable did not run it within %s: %s"
              .formatted(Durations.format(timeout), lag));
    } else {
      attempts.follow(pass.context, attempt, course.waiting(lag));
      return;
    }
    waker.run();
  }

  /** The trigger of a result that no new round has caused. */
  public Optional<String> trigger(Stage stage) {
    if (attempts.in(Course.Phase.PROMOTING).isPresent()) {
      return Optional.of(PROMOTION);
    }
    return stage.canary().isEmpty() ? Optional.empty() : Optional.of(CANARY);
  }

  private Candidate candidate(Pass pass, Plan stablePlan, Plan head) {
    Candidate.Inputs inputs =
        Candidate.Inputs.of(stablePlan, head, attempts.names(), pass.context.spec());
    if (candidate == null || !candidate.inputs().equals(inputs)) {
      candidate = Candidate.of(inputs, inventory, pass.view);
      dryRunPassed = false;
      refusal = Optional.empty();
    }
    return candidate;
  }

  private CanaryNotes notes() {
    return attempts.notes();
  }

  /** Of two items with one identity, the earlier counts. */
  private static Plan merged(List<Item> steering, List<Item> objects, List<Item> hooks) {
    Map<ObjectId, Item> items = new HashMap<>();
    Stream.of(steering, objects, hooks)
        .flatMap(List::stream)
        .forEach(item -> items.putIfAbsent(item.id(), item));
    return Plan.of(items.values());
  }

  /** The stages in which stable stands in for the source's revision. */
  private final class Holding {
    private final Rendering head;
    private final Plan headPlan;
    private final Rendering shown;
    private final Plan stablePlan;

    Holding(Rendering head, Plan headPlan, Rendering shown, Plan stablePlan) {
      this.head = head;
      this.headPlan = headPlan;
      this.shown = shown;
      this.stablePlan = stablePlan;
    }

    /** It prunes nothing, since the next canary may want what the last one brought. */
    Stage still() {
      return still(List.of());
    }

    Stage still(List<Item> steering) {
      return stage(merged(steering, stablePlan.items(), List.of()), List.of(), List.of());
    }

    Stage stableAlone() {
      Plan plan = Plan.of(stablePlan.items());
      return stage(plan, undeclared(plan), List.of());
    }

    Stage beside(List<Item> brought, List<Item> steering, List<Item> canary) {
      Plan plan =
          merged(
              steering,
              Stream.concat(stablePlan.items().stream(), brought.stream()).toList(),
              headPlan.hooks());
      return stage(plan, undeclared(plan), canary);
    }

    private Stage stage(Plan plan, List<Owned> undeclared, List<Item> canary) {
      attempts.note(notes().holding(head.revision()));
      return new Stage(head, shown, plan, undeclared, canary, "the revision is not promoted");
    }

    /** What the hooks of either revision have made may be in use. */
    private List<Owned> undeclared(Plan plan) {
      Set<ObjectId> hooks =
          Stream.concat(stablePlan.hooks().stream(), headPlan.hooks().stream())
              .map(Item::id)
              .collect(toSet());
      Names names = attempts.names();
      return Pruner.undeclared(inventory, plan.ids()).stream()
          .filter(owned -> !hooks.contains(owned.id()) && !names.made(owned.id()))
          .toList();
    }
  }
}
