package dev.slipway.addons;

import static java.util.stream.Collectors.toSet;

import dev.slipway.addons.plan.Ground;
import dev.slipway.addons.release.Note;
import dev.slipway.addons.set.Assignment;
import dev.slipway.addons.set.Engine;
import dev.slipway.addons.set.Journal;
import dev.slipway.addons.set.Progress;
import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.helm.run.Helm;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.addon.AddonSetStatus;
import dev.slipway.model.preview.Preview;
import dev.slipway.process.Threads;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Looks after AddonSets. The work is the {@link Engine}'s, which knows nothing of Kafka or
 * PostgreSQL.
 */
@Singleton
public class AddonSetController implements Controller<AddonSetSpec, AddonSetStatus, Progress> {
  private final WorkloadClusters clusters;
  private final Helm helm;
  private final Engine engine;

  AddonSetController(
      WorkloadClusters clusters,
      ManagementCluster management,
      ServiceConfig chassis,
      AddonsConfig config) {
    this.clusters = clusters;
    this.helm = new Helm(config.helm(), chassis.workDir().resolve("helm"), chassis.instance());
    this.engine = new Engine(helm, management, chassis.allowFileSources());
  }

  @Override
  public String service() {
    return "addons";
  }

  @Override
  public Kind<AddonSetSpec, AddonSetStatus> kind() {
    return Kinds.ADDON_SET;
  }

  @Override
  public Class<Progress> progressType() {
    return Progress.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return WorkloadClusters.KINDS;
  }

  @Override
  public Set<Action.Verb> verbs() {
    return Set.of(Action.Verb.REGENERATE);
  }

  @Override
  public void start(Consumer<ResourceKey> wake) {
    Threads.start("helm-leftovers", helm::removeLeftovers);
  }

  @Override
  public Report reconcile(Run<AddonSetSpec, AddonSetStatus, Progress> run) {
    return pass(run);
  }

  @Override
  public Report cleanUp(Run<AddonSetSpec, AddonSetStatus, Progress> run) {
    return pass(run);
  }

  @Override
  public List<Preview.Change> preview(Proposal<AddonSetSpec, AddonSetStatus, Progress> proposal) {
    return engine.preview(
        assignment(proposal, proposal.metadata(), proposal.spec(), List.of()),
        clusters.access(proposal, proposal.spec().clusterRef()),
        proposal.progress().orElseGet(Progress::new));
  }

  @Override
  public void forget(ResourceKey key) {
    engine.forget(key);
  }

  @PreDestroy
  void close() {
    engine.close();
    helm.close();
  }

  private Report pass(Run<AddonSetSpec, AddonSetStatus, Progress> run) {
    for (Action action : run.actions()) {
      if (action.verb() == Action.Verb.REGENERATE
          && new RunJournal(run).read().notes.stream().noneMatch(Note::mayGenerate)) {
        run.refuse(action, "none of its releases holds a value that its chart generates");
      }
    }
    return engine.pass(
        assignment(run, run.metadata(), run.spec(), run.actions()),
        clusters.accessUnlessAway(run, run.spec().clusterRef()),
        new RunJournal(run));
  }

  private static Assignment assignment(
      ResourceReader lookup, Metadata metadata, AddonSetSpec spec, List<Action> actions) {
    List<Assignment.Neighbour> neighbours =
        lookup.inCluster(Kinds.ADDON_SET, spec.clusterRef()).stream()
            .filter(other -> !other.key().equals(lookup.key()) && !other.metadata().deleting())
            .map(other -> new Assignment.Neighbour(other.metadata(), other.spec()))
            .toList();
    Ground ground =
        lookup
            .find(Kinds.CLUSTER, spec.clusterRef())
            .map(cluster -> Ground.of(cluster.spec()))
            .orElse(Ground.UNKNOWN);
    Set<Action.Verb> verbs = actions.stream().map(Action::verb).collect(toSet());
    boolean regenerate = verbs.contains(Action.Verb.REGENERATE);
    return new Assignment(
        metadata,
        spec,
        ground,
        neighbours,
        regenerate || verbs.contains(Action.Verb.SYNC),
        regenerate);
  }

  private record RunJournal(Run<?, ?, Progress> run) implements Journal {
    @Override
    public Progress read() {
      return run.progress().orElseGet(Progress::new);
    }

    @Override
    public void note(Progress progress) {
      run.noteProgress(progress);
    }

    @Override
    public void commit(Progress progress) {
      run.recordIntent(progress);
    }

    @Override
    public boolean approved(HeldPlan plan) {
      return run.approved(plan);
    }

    @Override
    public ResultRecorder openResult(List<ApplyRef> plan, @Nullable String trigger) {
      ResultRecorder result = run.plan(plan);
      if (trigger != null) {
        result.triggeredBy(trigger);
      }
      return result;
    }

    @Override
    public Runnable waker() {
      return run.waker();
    }
  }
}
