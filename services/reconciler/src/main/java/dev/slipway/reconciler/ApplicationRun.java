package dev.slipway.reconciler;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.reconciler.canary.model.Rollouts;
import dev.slipway.reconciler.run.RunContext;
import dev.slipway.reconciler.state.Progress;
import dev.slipway.reconciler.status.Obstacle;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The chassis' run, as the sync engine sees it. */
record ApplicationRun(
    Run<ApplicationSpec, ApplicationStatus, Progress> run, WorkloadClusters clusters)
    implements RunContext {

  @Override
  public ApplicationSpec spec() {
    return run.spec();
  }

  @Override
  public long generation() {
    return run.metadata().generation();
  }

  @Override
  public List<Action> actions() {
    return run.actions();
  }

  @Override
  public void refuse(Action action, String why) {
    run.refuse(action, why);
  }

  @Override
  public List<Sibling> siblings() {
    return new OtherApplications(run, spec()).siblings();
  }

  @Override
  public boolean wasReady() {
    return run.resource().ready();
  }

  @Override
  public List<ApplicationStatus.Synced> reportedHistory() {
    return run.resource().details().map(ApplicationStatus::history).orElse(List.of());
  }

  @Override
  public boolean syncRequested() {
    return run.syncRequested();
  }

  @Override
  public ClusterAccess access() {
    return clusters.accessUnlessAway(run, spec().clusterRef());
  }

  @Override
  public Optional<Obstacle> unmetDependency() {
    return spec().dependsOn().stream()
        .flatMap(dependency -> unmet(dependency).stream())
        .findFirst();
  }

  @Override
  public List<Upstream> upstream() {
    return new OtherApplications(run, spec()).upstream();
  }

  @Override
  public boolean stillExists(OwnerMark owner) {
    return new OtherApplications(run, spec()).stillExists(owner);
  }

  @Override
  public Rollouts rollouts() {
    return new ChildRollouts(run);
  }

  @Override
  public boolean approved(HeldPlan plan) {
    return run.approved(plan);
  }

  @Override
  public boolean superseded() {
    return run.superseded();
  }

  @Override
  public void checkOwnership() {
    run.checkOwnership();
  }

  @Override
  public Optional<Progress> progress() {
    return run.progress();
  }

  @Override
  public void noteProgress(Progress progress) {
    run.noteProgress(progress);
  }

  @Override
  public void recordIntent(Progress progress) {
    run.recordIntent(progress);
  }

  @Override
  public ResultRecorder plan(
      Collection<ApplyRef> plan, @Nullable String revision, @Nullable String trigger) {
    ResultRecorder result = run.plan(plan).atRevision(revision);
    if (trigger != null) {
      result.triggeredBy(trigger);
    }
    return result;
  }

  private Optional<Obstacle> unmet(ApplicationSpec.Dependency dependency) {
    String named = dependency.kind() + " " + dependency.name();
    Optional<Boolean> ready =
        run.isReady(Kinds.named(dependency.kind()).orElseThrow(), dependency.name());
    if (ready.isEmpty()) {
      return Optional.of(
          new Obstacle(
              "DependencyNotFound",
              "Waiting for " + named + ", which does not exist",
              "Apply it, or check spec.dependsOn."));
    }
    return ready.get()
        ? Optional.empty()
        : Optional.of(
            new Obstacle(
                "WaitingForDependency",
                "Waiting for " + named + " to be Ready",
                "See what it waits for: slipway describe " + named.toLowerCase(Locale.ROOT)));
  }
}
