package dev.slipway.reconciler;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.preview.Preview;
import dev.slipway.reconciler.engine.ApplicationSync;
import dev.slipway.reconciler.engine.SyncEngine;
import dev.slipway.reconciler.preview.PreviewContext;
import dev.slipway.reconciler.run.RunContext;
import dev.slipway.reconciler.state.Progress;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps each Application's objects in step with its source. */
@Singleton
public class ApplicationController
    implements Controller<ApplicationSpec, ApplicationStatus, Progress> {
  static final String SERVICE = "reconciler";

  private final WorkloadClusters clusters;
  private final SyncEngine engine;
  private final Map<ResourceKey, ApplicationSync> applications = new ConcurrentHashMap<>();

  ApplicationController(
      ServiceConfig config,
      SourcesConfig sources,
      ManagementCluster management,
      WorkloadClusters clusters) {
    this.clusters = clusters;
    this.engine = new SyncEngine(sources.settings(config), management);
  }

  @Override
  public String service() {
    return SERVICE;
  }

  @Override
  public Kind<ApplicationSpec, ApplicationStatus> kind() {
    return Kinds.APPLICATION;
  }

  @Override
  public Class<Progress> progressType() {
    return Progress.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.CLUSTER, Kinds.EXTERNAL_CLUSTER, Kinds.ROLLOUT);
  }

  /** {@code dependsOn} may name any kind. */
  @Override
  public List<Kind<?, ?>> awaits() {
    return Kinds.ALL;
  }

  @Override
  public Set<Action.Verb> verbs() {
    return Set.of(Action.Verb.ROLLBACK, Action.Verb.RETRY, Action.Verb.REGENERATE);
  }

  @Override
  public int queueScale() {
    return 8;
  }

  @Override
  public Report reconcile(Run<ApplicationSpec, ApplicationStatus, Progress> run) {
    RunContext context = new ApplicationRun(run, clusters);
    return syncOf(run, context).reconcile(context);
  }

  @Override
  public Report cleanUp(Run<ApplicationSpec, ApplicationStatus, Progress> run) {
    RunContext context = new ApplicationRun(run, clusters);
    return syncOf(run, context).cleanUp(context);
  }

  @Override
  public List<Preview.Change> preview(
      Proposal<ApplicationSpec, ApplicationStatus, Progress> proposal) {
    OtherApplications others = new OtherApplications(proposal, proposal.spec());
    return engine.preview(
        new PreviewContext(
            proposal.key(),
            proposal.metadata().uid(),
            proposal.spec(),
            proposal.metadata().deleting(),
            clusters.access(proposal, proposal.spec().clusterRef()),
            proposal.progress(),
            others.siblings(),
            others::stillExists));
  }

  @Override
  public void forget(ResourceKey key) {
    Optional.ofNullable(applications.remove(key)).ifPresent(ApplicationSync::close);
  }

  @PreDestroy
  void close() {
    engine.close();
  }

  // Not computeIfAbsent: opening reads the git cache, and would hold up other keys meanwhile.
  private ApplicationSync syncOf(
      Run<ApplicationSpec, ApplicationStatus, Progress> run, RunContext context) {
    ApplicationSync sync = applications.get(run.key());
    if (sync == null) {
      sync = engine.open(run.key(), run.metadata().uid(), context, run.waker());
      applications.put(run.key(), sync);
    }
    return sync;
  }
}
