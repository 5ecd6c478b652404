package dev.slipway.reconciler.engine;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.preview.Preview;
import dev.slipway.reconciler.canary.Canaries;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Plans;
import dev.slipway.reconciler.preview.PreviewContext;
import dev.slipway.reconciler.preview.Previewer;
import dev.slipway.reconciler.run.Neighbours;
import dev.slipway.reconciler.run.RunContext;
import dev.slipway.reconciler.source.SourceFollower;
import dev.slipway.reconciler.source.SourceSettings;
import dev.slipway.reconciler.source.Sources;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.state.Progress;
import java.util.List;

/** What all Applications share: git repositories, and watches on clusters. */
public final class SyncEngine implements AutoCloseable {
  private final Sources sources;
  private final ClusterViews views = new ClusterViews();
  private final Neighbours neighbours = new Neighbours();

  public SyncEngine(SourceSettings settings, ManagementCluster management) {
    this.sources = new Sources(settings, management);
  }

  /** Takes on an Application. The waker asks for its next run. */
  public ApplicationSync open(ResourceKey key, String uid, RunContext firstRun, Runnable waker) {
    Progress progress = firstRun.progress().orElse(Progress.NONE);
    Inventory inventory = new Inventory(progress);

    SourceFollower source =
        sources.follow(
            key, inventory.journal.renderings::installation, waker, Plan::withoutCluster);
    // Healing to an outdated revision, until git answers, would take the workloads back to it.
    if (!progress.isBehind(firstRun.reportedHistory())) {
      source.resume(
          firstRun.spec(),
          firstRun::access,
          progress.round().sourceKey(),
          progress.round().revision());
    }
    OwnerMark owner = OwnerMark.of(key, uid);
    Plans plans = new Plans();
    return new ApplicationSync(
        key.name(),
        neighbours.join(owner, waker),
        inventory,
        source,
        new Rollbacks(key, sources, inventory, waker),
        new Canaries(key, uid, inventory, sources, plans, waker),
        plans,
        views);
  }

  /** It may be called from any thread, and writes nothing. */
  public List<Preview.Change> preview(PreviewContext context) {
    return new Previewer(context, sources, views, neighbours).run();
  }

  @Override
  public void close() {
    views.close();
    sources.close();
  }
}
