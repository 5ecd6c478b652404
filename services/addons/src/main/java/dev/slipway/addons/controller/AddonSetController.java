package dev.slipway.addons.controller;

import dev.slipway.addons.plan.DesiredAddons;
import dev.slipway.addons.progress.AddonProgress;
import dev.slipway.addons.reconcile.AddonReconciler;
import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.helm.run.Helm;
import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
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

/**
 * The controller of AddonSets. It connects the {@link AddonReconciler} to the service's clusters
 * and settings.
 */
@Singleton
public class AddonSetController implements Controller<AddonSetSpec, AddonSetStatus, AddonProgress> {
  private final WorkloadClusters clusters;
  private final Helm helm;
  private final AddonReconciler reconciler;

  AddonSetController(
      WorkloadClusters clusters,
      ManagementCluster management,
      ServiceConfig service,
      AddonsConfig config) {
    this.clusters = clusters;
    this.helm = new Helm(config.helm(), service.workDir().resolve("helm"), service.instance());
    this.reconciler = new AddonReconciler(helm, management, service.allowFileSources());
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
  public Class<AddonProgress> progressType() {
    return AddonProgress.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return WorkloadClusters.KINDS;
  }

  /** {@code dependsOn} may name any kind. */
  @Override
  public List<Kind<?, ?>> awaits() {
    return Kinds.ALL;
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
  public Report reconcile(Run<AddonSetSpec, AddonSetStatus, AddonProgress> run) {
    return reconciler.reconcile(run, clusters.accessUnlessAway(run, run.spec().clusterRef()));
  }

  @Override
  public Report cleanUp(Run<AddonSetSpec, AddonSetStatus, AddonProgress> run) {
    return reconcile(run);
  }

  @Override
  public List<Preview.Change> preview(
      Proposal<AddonSetSpec, AddonSetStatus, AddonProgress> proposal) {
    return reconciler.preview(
        DesiredAddons.read(proposal, proposal.metadata(), proposal.spec()),
        clusters.access(proposal, proposal.spec().clusterRef()),
        proposal.progress().orElseGet(AddonProgress::new));
  }

  @Override
  public void forget(ResourceKey key) {
    reconciler.forget(key);
  }

  @PreDestroy
  void close() {
    reconciler.close();
    helm.close();
  }
}
