package dev.slipway.reconciler.engine;

import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.preview.Preview;
import dev.slipway.reconciler.context.NeighbourRegistry;
import dev.slipway.reconciler.preview.ApplicationPreview;
import dev.slipway.reconciler.preview.PreviewContext;
import dev.slipway.reconciler.render.SourceRenderer;
import dev.slipway.reconciler.source.SourceSettings;
import dev.slipway.reconciler.state.ApplicationProgress;
import java.util.List;
import java.util.function.Supplier;

/** What all Applications share: source caches, cluster watches, and what each one declares. */
public final class SyncEngine implements AutoCloseable {
  private final SourceRenderer sources;
  private final ClusterViews views = new ClusterViews();
  private final NeighbourRegistry neighbours = new NeighbourRegistry();

  public SyncEngine(SourceSettings settings, ManagementCluster management) {
    this.sources = new SourceRenderer(settings, management);
  }

  /** Creates an Application's reconciler from its stored progress. */
  public ApplicationReconciler open(
      Run<ApplicationSpec, ApplicationStatus, ApplicationProgress> firstRun,
      Supplier<ClusterAccess> access) {
    return new ApplicationReconciler(firstRun, access, sources, views, neighbours);
  }

  /** What a sync would do. It may be called from any thread, and writes nothing. */
  public List<Preview.Change> preview(PreviewContext context) {
    return new ApplicationPreview(context, sources, views, neighbours).run();
  }

  public SourceRenderer sources() {
    return sources;
  }

  @Override
  public void close() {
    views.close();
    sources.close();
  }
}
