package dev.slipway.reconciler.run;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.reconciler.canary.model.Rollouts;
import dev.slipway.reconciler.state.Progress;
import dev.slipway.reconciler.status.Obstacle;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a sync needs of the run that it is part of. See {@link Run} for the methods' meaning. */
public interface RunContext {
  /** Another Application of the same namespace and cluster, which is not being deleted. */
  record Sibling(
      String uid, String name, long generation, boolean sharesRepository, boolean suspended) {}

  /**
   * An Application in {@code dependsOn} that follows the same branch, and the commit that it is at.
   */
  record Upstream(String uid, String name, String revision, boolean ready) {}

  ApplicationSpec spec();

  long generation();

  List<Action> actions();

  void refuse(Action action, String why);

  List<Sibling> siblings();

  /** Whether the last status was Ready, for the current generation. */
  boolean wasReady();

  /** The history in the last status. */
  List<ApplicationStatus.Synced> reportedHistory();

  boolean syncRequested();

  ClusterAccess access();

  Optional<Obstacle> unmetDependency();

  List<Upstream> upstream();

  /** False only if the Application that made this mark is known to be gone. */
  boolean stillExists(OwnerMark owner);

  Rollouts rollouts();

  boolean approved(HeldPlan plan);

  boolean superseded();

  void checkOwnership();

  Optional<Progress> progress();

  void noteProgress(Progress progress);

  void recordIntent(Progress progress);

  ResultRecorder plan(
      Collection<ApplyRef> plan, @Nullable String revision, @Nullable String trigger);
}
