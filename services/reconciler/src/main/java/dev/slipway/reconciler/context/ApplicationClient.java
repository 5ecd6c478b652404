package dev.slipway.reconciler.context;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.data.DataGuard;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.SecretMasker;
import dev.slipway.reconciler.plan.SyncPlan;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The cluster client of one sync or preview, with the Application's own permissions. */
public final class ApplicationClient {
  /** Values that are masked in the message of any failed call. */
  public final SecretMasker secrets = new SecretMasker();

  /** It acts as {@code spec.serviceAccountName}, if there is one. */
  public final KubeApi api;

  public final ObjectWriter writer;
  public final DataGuard data;
  private final ClusterView view;

  public ApplicationClient(ClusterView view, ApplicationSpec spec) {
    this.view = view;
    this.api =
        view.api().as(spec.targetNamespace(), spec.serviceAccountName()).masking(secrets::masked);
    this.writer = new ObjectWriter(api, FieldManager.APPLICATION);
    this.data = new DataGuard(view.api(), view.discovery());
  }

  /** A missing node if there is no such object, or the Application may not read it. */
  public JsonNode read(SyncPlan.Item item) {
    return read(item, api);
  }

  /** Like {@link #read}, with the permissions of the watches: Slipway's own, or a tenant's. */
  public JsonNode readAsWatched(SyncPlan.Item item) {
    return read(item, view.api());
  }

  /** The data that writing this object would destroy, if any. */
  public Optional<WriteLoss> lostBy(DesiredObject wanted, @Nullable OwnedObject owned) {
    List<String> keys = owned == null ? List.of() : owned.generatedKeys();
    return WriteLoss.isPossible(wanted.id(), keys)
        ? view.api()
            .find(wanted.type().path(wanted.id()))
            .flatMap(live -> WriteLoss.of(live, wanted.manifest(), keys, wanted.ignored()))
        : Optional.empty();
  }

  private JsonNode read(SyncPlan.Item item, KubeApi reader) {
    return ApiFailure.<JsonNode>emptyIf(
            ApiFailure::forbidden,
            () ->
                view.discovery()
                    .findIfAvailable(item.manifest().apiVersion(), item.id().kind())
                    .flatMap(type -> reader.find(type.path(item.id()))))
        .orElse(MissingNode.getInstance());
  }
}
