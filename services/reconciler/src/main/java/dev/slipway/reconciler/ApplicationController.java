package dev.slipway.reconciler;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.model.preview.Preview;
import dev.slipway.reconciler.context.RelatedApplications;
import dev.slipway.reconciler.engine.ApplicationReconciler;
import dev.slipway.reconciler.engine.SyncEngine;
import dev.slipway.reconciler.preview.PreviewContext;
import dev.slipway.reconciler.render.CommitScan;
import dev.slipway.reconciler.render.SourceRenderer;
import dev.slipway.reconciler.state.ApplicationProgress;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Keeps each Application's objects in step with its source. */
@Singleton
public class ApplicationController
    implements Controller<ApplicationSpec, ApplicationStatus, ApplicationProgress> {
  static final String SERVICE = "reconciler";

  private final WorkloadClusters clusters;
  private final ResourceCache cache;
  private final SyncEngine engine;
  private final Map<ResourceKey, ApplicationReconciler> applications = new ConcurrentHashMap<>();
  private volatile Consumer<ResourceKey> wake = key -> {};

  ApplicationController(
      ServiceConfig config,
      SourcesConfig sources,
      ManagementCluster management,
      WorkloadClusters clusters,
      ResourceCache cache) {
    this.cache = cache;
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
  public Class<ApplicationProgress> progressType() {
    return ApplicationProgress.class;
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
  public Report reconcile(Run<ApplicationSpec, ApplicationStatus, ApplicationProgress> run) {
    return syncOf(run).reconcile(run, accessOf(run));
  }

  @Override
  public Report cleanUp(Run<ApplicationSpec, ApplicationStatus, ApplicationProgress> run) {
    return syncOf(run).cleanUp(run, accessOf(run));
  }

  @Override
  public List<Preview.Change> preview(
      Proposal<ApplicationSpec, ApplicationStatus, ApplicationProgress> proposal) {

    return engine.preview(
        new PreviewContext(
            proposal.metadata(),
            proposal.spec(),
            clusters.accessFor(proposal, proposal.spec()),
            proposal.progress(),
            new RelatedApplications(proposal, proposal.spec()),
            proposal.askedAt()));
  }

  @Override
  public ObjectReport objects(
      Proposal<ApplicationSpec, ApplicationStatus, ApplicationProgress> stored) {
    Snapshot<ApplicationSpec, ApplicationStatus> application = stored.resource();
    return Optional.ofNullable(applications.get(stored.key()))
        .filter(sync -> !application.status().suspended() && application.details().isPresent())
        .flatMap(ApplicationReconciler::objects)
        .orElseGet(
            () ->
                ObjectReport.ofFault(
                    application.ready()
                        ? "the reconciler has not looked at them since it started"
                        : application.readyCondition().message()));
  }

  @Override
  public void start(Consumer<ResourceKey> wake) {
    this.wake = wake;
  }

  @Override
  public void lookForChanges(List<ResourceKey> keys) {
    Stream<CommitScan.Subject> subjects =
        keys.stream()
            .flatMap(key -> cache.find(kind(), key.namespace(), key.name()).stream())
            .filter(found -> !found.status().suspended() && !found.metadata().deleting())
            .map(
                found ->
                    new CommitScan.Subject(
                        found.key(),
                        found.spec(),
                        found.details().map(ApplicationStatus::revision).orElse(null)));
    var unused =
        sources()
            .scan(
                subjects,
                key ->
                    Optional.ofNullable(applications.get(key)).map(ApplicationReconciler::source),
                wake);
  }

  @Override
  public void forget(ResourceKey key) {
    Optional.ofNullable(applications.remove(key)).ifPresent(ApplicationReconciler::close);
  }

  SourceRenderer sources() {
    return engine.sources();
  }

  @PreDestroy
  void close() {
    engine.close();
  }

  private Supplier<ClusterAccess> accessOf(
      Run<ApplicationSpec, ApplicationStatus, ApplicationProgress> run) {
    return () -> clusters.accessFor(run, run.spec());
  }

  // Not computeIfAbsent: opening reads the git cache, which would block other keys.
  private ApplicationReconciler syncOf(
      Run<ApplicationSpec, ApplicationStatus, ApplicationProgress> run) {
    ApplicationReconciler sync = applications.get(run.key());
    if (sync == null) {
      sync = engine.open(run, accessOf(run));
      applications.put(run.key(), sync);
    }
    return sync;
  }
}
