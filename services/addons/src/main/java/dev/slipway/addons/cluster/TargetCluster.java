package dev.slipway.addons.cluster;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.render.ChartRelease;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.data.DataGuard;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.IgnoredFields;
import dev.slipway.kube.fields.SecretValues;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.kube.watch.WatchSelector;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads, writes and watches the cluster that an AddonSet is installed in. */
public final class TargetCluster {
  /** Helm puts this label on every object of a release. */
  private static final String MANAGED_BY_LABEL = "app.kubernetes.io/managed-by";

  private static final String HELM = "Helm";

  private final ClusterView view;
  private final String kubeconfig;
  private final @Nullable Subscriptions watches;
  private final DataGuard data;

  /** Without {@code watches} it only reads once, as a preview does. */
  public TargetCluster(ClusterView view, String kubeconfig, @Nullable Subscriptions watches) {
    this.view = view;
    this.kubeconfig = kubeconfig;
    this.watches = watches;
    this.data = new DataGuard(view.api(), view.discovery());
  }

  public KubeApi api() {
    return view.api();
  }

  public String kubeconfig() {
    return kubeconfig;
  }

  public DataGuard data() {
    return data;
  }

  public ObjectWriter writer(FieldManager manager) {
    return new ObjectWriter(view.api(), manager);
  }

  public Optional<ResourceType> type(ObjectName object) {
    String apiVersion = object.apiVersion();
    return apiVersion == null
        ? view.discovery().findInAnyGroup(object.kind())
        : view.discovery().findIfAvailable(apiVersion, object.kind());
  }

  /**
   * The object's identity, which depends neither on its API version nor on a namespace that its
   * kind ignores.
   */
  public ObjectId id(ObjectName object) {
    return typeInAnyVersion(object)
        .map(type -> type.id(object.namespace(), object.name()))
        .orElseGet(object::id);
  }

  /** As people write it: {@code Deployment shop/web}, or {@code Node a}. */
  public String describe(ObjectName object) {
    return type(object).isPresent() ? id(object).toString() : object.kind() + " " + object.name();
  }

  /** Empty if the object or its kind does not exist. */
  public Optional<ObjectNode> read(ObjectName object) {
    return typeInAnyVersion(object)
        .flatMap(type -> api().find(type.path(type.id(object.namespace(), object.name()))));
  }

  /** Like the other {@code desiredObject}, with no owner mark and no ignored fields. */
  public DesiredObject desiredObject(ObjectName object, JsonNode manifest) {
    return desiredObject(object, manifest, unmarked -> {}, List.of());
  }

  /** Prepares a manifest for applying. It throws if the cluster does not serve its kind. */
  public DesiredObject desiredObject(
      ObjectName object, JsonNode manifest, Consumer<ObjectNode> mark, List<String> ignored) {
    ResourceType type =
        type(object)
            .orElseThrow(
                () ->
                    ApiFailure.passing(
                        "the cluster has no kind " + object.kind() + " in " + object.apiVersion()));
    ObjectId id = type.id(object.namespace(), object.name());
    Supplier<ObjectNode> declared =
        () -> {
          ObjectNode copy = manifest.<ObjectNode>deepCopy().without("status");
          SecretValues.normalise(copy);
          ObjectNode metadata = copy.withObjectProperty("metadata");
          metadata.remove("namespace");
          if (type.namespaced()) {
            metadata.put("namespace", id.namespace());
          }
          return copy;
        };
    return new DesiredObject(type, id, declared, mark, ignored, false, true);
  }

  /** Adds the label and annotations that Helm puts on each object of a release. */
  public static Consumer<ObjectNode> markOf(String namespace, String release) {
    return object -> {
      ObjectNode metadata = object.withObjectProperty("metadata");
      metadata.withObjectProperty("labels").put(MANAGED_BY_LABEL, HELM);
      metadata
          .withObjectProperty("annotations")
          .put(ChartRelease.NAME_ANNOTATION, release)
          .put(ChartRelease.NAMESPACE_ANNOTATION, namespace);
    };
  }

  public static boolean isTerminating(JsonNode live) {
    return live.path("metadata").has("deletionTimestamp");
  }

  /** Deletes exactly the object that was read. */
  public void delete(ObjectName object, JsonNode asRead) {
    typeInAnyVersion(object)
        .ifPresent(type -> api().delete(type, id(object), asRead.at("/metadata/uid").asText()));
  }

  /** Wakes the set when the object appears, changes or is deleted. Each run must ask again. */
  public void watch(ObjectName object) {
    type(object).ifPresent(type -> watch(WatchSelector.named(type, id(object))));
  }

  /** The same for any selection of objects. */
  public void watch(WatchSelector objects) {
    if (watches != null) {
      watches.follow(objects);
    }
  }

  /** Watches the Helm-managed objects of this object's kind and namespace. */
  public Subscriptions.Lookup watchReleased(ObjectName object) {
    ResourceType type = type(object).orElse(null);
    return type == null
        ? new Subscriptions.Unknown()
        : requireNonNull(watches)
            .of(WatchSelector.labelled(type, object.namespace(), MANAGED_BY_LABEL + "=" + HELM));
  }

  /** JSON pointers to the fields of an object that an autoscaler sets. */
  public List<String> autoscaledFields(ObjectId id) {
    boolean scaled =
        IgnoredFields.mayBeScaled(id)
            && !id.namespace().isEmpty()
            && (watches == null
                ? view.autoscaledIn(id.namespace()).contains(id)
                : (watches.of(WatchSelector.autoscalersIn(id.namespace()))
                        instanceof Subscriptions.Watched autoscalers
                    && autoscalers.watch().scales(id)));
    return IgnoredFields.of(id, List.of(), scaled);
  }

  private Optional<ResourceType> typeInAnyVersion(ObjectName object) {
    Supplier<Optional<ResourceType>> inOtherVersion =
        () -> object.apiVersion() == null ? Optional.empty() : view.typeInAnyVersion(object.id());
    return ApiFailure.emptyIf(ApiFailure::unavailable, () -> type(object).or(inOtherVersion));
  }
}
