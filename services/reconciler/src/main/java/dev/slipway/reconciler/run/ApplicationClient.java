package dev.slipway.reconciler.run;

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
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.PlanSecrets;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one sync or one preview of an Application calls its cluster. */
public final class ApplicationClient {
  /** No failure of a call quotes these. */
  public final PlanSecrets secrets = new PlanSecrets();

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
  public JsonNode read(Plan.Item item) {
    return read(item, api);
  }

  /** The same with Slipway's own rights. */
  public JsonNode readAsSlipway(Plan.Item item) {
    return read(item, view.api());
  }

  /** Empty if the write would lose nothing. */
  public Optional<WriteLoss> lostBy(DesiredObject wanted, @Nullable Owned owned) {
    List<String> keys = owned == null ? List.of() : owned.generatedKeys();
    return WriteLoss.isPossible(wanted.id(), keys)
        ? view.api()
            .find(wanted.type().path(wanted.id()))
            .flatMap(live -> WriteLoss.of(live, wanted.manifest(), keys, wanted.ignored()))
        : Optional.empty();
  }

  private JsonNode read(Plan.Item item, KubeApi reader) {
    try {
      return view.discovery()
          .findIfAvailable(item.manifest().apiVersion(), item.id().kind())
          .<JsonNode>flatMap(type -> reader.find(type.path(item.id())))
          .orElse(MissingNode.getInstance());
    } catch (ApiFailure failure) {
      if (failure.forbidden()) {
        return MissingNode.getInstance();
      }
      throw failure;
    }
  }
}
