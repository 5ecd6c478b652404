package dev.slipway.addons.set;

import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.graph.Graph;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.helm.Charts;
import dev.slipway.addons.helm.Helm;
import dev.slipway.addons.objects.ObjectRemoval;
import dev.slipway.addons.plan.Blueprint;
import dev.slipway.addons.release.Note;
import dev.slipway.addons.release.Removal;
import dev.slipway.addons.release.RemovalStep;
import dev.slipway.addons.release.Secrets;
import dev.slipway.addons.release.Surroundings;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.loop.Report;
import dev.slipway.model.Digests;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.apply.ApplyRef;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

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
  private final Workshop workshop;
  private final Blueprint blueprint;
  private final Set<String> hidden = new HashSet<>();
  private Instant recheckAt = Instant.now().plus(IDLE_RECHECK);

  Pass(
      Assignment assignment, Progress progress, Journal journal, Target target, Workshop workshop) {
    this.assignment = assignment;
    this.progress = progress;
    this.journal = journal;
    this.target = target;
    this.workshop = workshop;
    this.blueprint = assignment.wanted();
  }

  Report run() {
    Map<ApplyRef, StepState> states = new LinkedHashMap<>();
    Optional<HeldPlan> held = removeUnwanted(states);
    states.putAll(
        Graph.advance(new Steps(this, assignment, progress, workshop.scans()).of(blueprint)));
    Findings.update(progress, blueprint, states, target, hidden);

    Report report = TalosChecks.addTo(Summary.of(assignment, progress, states), assignment, target);
    ResultKeeping.publishIfNews(assignment, progress, states, journal);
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
  private Optional<HeldPlan> removeUnwanted(Map<ApplyRef, StepState> states) {
    List<Removal> held =
        remove(states).stream().filter(step -> step.toApprove().isPresent()).toList();
    if (held.isEmpty()) {
      return Optional.empty();
    }
    HeldPlan shown =
        HeldPlan.of(
            "Uninstall what other workloads may depend on",
            held.stream().flatMap(step -> step.toApprove().stream()).toList());
    // With the generation, an approval cannot be spent again on a later removal of the same
    // release.
    String digest = Digests.of(List.of(shown.digest(), assignment.metadata().generation()));
    HeldPlan plan =
        new HeldPlan(digest.substring(0, shown.digest().length()), shown.summary(), shown.items());
    if (!journal.approved(plan)) {
      return Optional.of(plan);
    }
    held.forEach(step -> progress.find(step.ref()).orElseThrow().approved = true);
    return removeUnwanted(states);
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
  public Secrets secrets() {
    ManagementCluster management = workshop.management();
    String namespace = assignment.metadata().namespace();
    return name -> {
      target.watch(
          "input " + name, management.client().secrets().inNamespace(namespace).withName(name));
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
