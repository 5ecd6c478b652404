package dev.slipway.addons.set;

import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.graph.Graph;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.objects.ObjectRemoval;
import dev.slipway.addons.plan.Blueprint;
import dev.slipway.addons.release.Charts;
import dev.slipway.addons.release.Note;
import dev.slipway.addons.release.Removal;
import dev.slipway.addons.release.RemovalStep;
import dev.slipway.addons.release.Secrets;
import dev.slipway.addons.release.Surroundings;
import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.run.Helm;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.kube.watch.WatchSelector;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.process.TaskHandle;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One pass over a set whose cluster can be called: it builds the graph of steps, advances it, and
 * reports.
 */
final class Pass implements Surroundings {
  private static final int MOST_PROCESSES = 8;

  /**
   * Watches do the work. This finds a cluster that has gone silent, and credentials that have
   * changed.
   */
  private static final Duration IDLE_RECHECK = Duration.ofMinutes(1);

  private final Assignment assignment;
  private final Progress progress;
  private final Journal journal;
  private final Target target;
  private final SetMemory memory;
  private final Subscriptions watches;
  private final Subscriptions inputWatches;
  private final Workshop workshop;
  private final Blueprint blueprint;
  private final Set<String> hidden = new HashSet<>();

  /** The upgrades that wait for approval. */
  private final List<HeldUpgrade> upgrades = new ArrayList<>();

  private record HeldUpgrade(Note note, String inputs, List<String> losses) {}

  private Instant recheckAt = Instant.now().plus(IDLE_RECHECK);

  Pass(
      Assignment assignment,
      Progress progress,
      Journal journal,
      ClusterAccess.Granted access,
      SetMemory memory,
      Workshop workshop) {
    this.assignment = assignment;
    this.progress = progress;
    this.journal = journal;
    ClusterView view = workshop.views().of(memory.cluster, access.client());
    this.memory = memory;
    this.watches = new Subscriptions(view, memory.setUid, journal.waker());
    this.inputWatches =
        new Subscriptions(
            workshop.views().of(SetMemory.MANAGEMENT, workshop.management().client()),
            memory.setUid,
            journal.waker());
    this.target = new Target(view, access.kubeconfig(), watches);
    this.workshop = workshop;
    this.blueprint = assignment.wanted();
  }

  Report run() {
    Map<ApplyRef, StepState> states = new LinkedHashMap<>();
    Optional<HeldPlan> held = advance(states);
    Findings.update(progress, blueprint, states, target, hidden);

    Report report = TalosChecks.addTo(Summary.of(assignment, progress, states), assignment, target);
    ResultKeeping.publishIfNews(assignment, progress, states, journal);
    memory.endPass();
    watches.dropUnused();
    inputWatches.dropUnused();
    Duration delay = Duration.between(Instant.now(), recheckAt);
    return held.map(report::holding)
        .orElse(report)
        .recheckAfter(delay.isNegative() ? Duration.ZERO : delay.plusMillis(1));
  }

  /**
   * Releases go one at a time, since one may lean on an earlier one without saying so. One that
   * waits for approval holds up only those that it depends on.
   */
  private List<Removal> remove(Map<ApplyRef, StepState> states) {
    List<Removal> steps = new ArrayList<>();
    List<Note> before = new ArrayList<>();
    Set<ApplyRef> standing = new HashSet<>();
    for (Note note : progress.unwanted(blueprint)) {
      List<ApplyRef> ahead =
          before.stream()
              .filter(other -> !(states.get(other.ref()) instanceof StepState.Done))
              .filter(other -> other.needs.contains(note.ref()) || !standing.contains(other.ref()))
              .map(Note::ref)
              .toList();
      Optional<String> wantedBy = assignment.alsoListedBy(note.ref());
      Removal step =
          note.object == null
              ? new RemovalStep(this, note, ahead, wantedBy)
              : new ObjectRemoval(this, note, note.object, ahead, wantedBy);
      StepState state = step.advance(Graph.blockedBy(ahead, states));
      states.put(note.ref(), state);
      if (state instanceof StepState.Held) {
        standing.add(note.ref());
      }
      steps.add(step);
      before.add(note);
    }
    return steps;
  }

  /**
   * Returns what waits for approval. An approval is noted for each release, so that it outlasts the
   * plan, which shrinks as they go.
   */
  private Optional<HeldPlan> advance(Map<ApplyRef, StepState> states) {
    states.clear();
    upgrades.clear();
    List<Removal> removals =
        remove(states).stream().filter(step -> step.toApprove().isPresent()).toList();
    states.putAll(
        Graph.advance(new Steps(this, assignment, progress, workshop.scans()).of(blueprint)));
    if (removals.isEmpty() && upgrades.isEmpty()) {
      return Optional.empty();
    }
    // With the generation, an approval cannot be spent again on a later loss of the same thing.
    HeldPlan plan =
        HeldPlan.of(
                upgrades.isEmpty()
                    ? "Uninstall what holds data, or what other workloads may depend on"
                    : "Go ahead with changes that take data or settings away",
                Stream.concat(
                        removals.stream().flatMap(step -> step.toApprove().stream()),
                        upgrades.stream().flatMap(upgrade -> upgrade.losses().stream()))
                    .toList())
            .boundTo(assignment.metadata().generation());
    if (!journal.approved(plan)) {
      return Optional.of(plan);
    }
    removals.forEach(step -> progress.find(step.ref()).orElseThrow().approved = true);
    for (HeldUpgrade upgrade : upgrades) {
      upgrade.note().approvedInputs = upgrade.inputs();
      upgrade.note().approvedLosses = upgrade.losses();
    }
    return advance(states);
  }

  @Override
  public void askToApprove(Note note, String inputs, List<String> losses) {
    upgrades.add(new HeldUpgrade(note, inputs, losses));
  }

  @Override
  public <T> T keep(String name, Class<T> type, Supplier<T> make) {
    return memory.keep(name, type, make);
  }

  @Override
  public void discard(String name) {
    memory.discard(name);
  }

  @Override
  public String setUid() {
    return assignment.metadata().uid();
  }

  @Override
  public String setArgument() {
    return assignment.argument();
  }

  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public Target target() {
    return target;
  }

  @Override
  public Helm helm() {
    return workshop.helm();
  }

  @Override
  public Charts charts() {
    return workshop.charts();
  }

  @Override
  public TaskHandle interest() {
    return memory.interest;
  }

  @Override
  public Secrets secrets() {
    ManagementCluster management = workshop.management();
    String namespace = assignment.metadata().namespace();
    return name -> {
      inputWatches.follow(
          WatchSelector.named(ResourceType.SECRET, ResourceType.SECRET.id(namespace, name)));
      return Secrets.of(management, namespace).named(name);
    };
  }

  @Override
  public void hide(Set<String> secrets) {
    hidden.addAll(secrets);
  }

  @Override
  public boolean syncAsked() {
    return assignment.sync();
  }

  @Override
  public boolean crowded() {
    return progress.notes.stream().filter(Note::busy).count() >= MOST_PROCESSES;
  }

  @Override
  public void commit() {
    journal.commit(progress);
  }

  @Override
  public Runnable waker() {
    return journal.waker();
  }

  @Override
  public void recheckAt(Instant time) {
    recheckAt = time.isBefore(recheckAt) ? time : recheckAt;
  }
}
