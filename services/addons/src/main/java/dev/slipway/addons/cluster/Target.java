package dev.slipway.addons.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.Access;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The cluster that one AddonSet acts on, with what the set keeps between passes. One pass uses it
 * at a time.
 */
public final class Target implements AutoCloseable {
  /** Helm puts this label on every object of a release. */
  public static final String MANAGED_BY_LABEL = "app.kubernetes.io/managed-by";

  public static final String HELM = "Helm";

  private final Map<String, Object> kept = new HashMap<>();
  private final Set<String> asked = new HashSet<>();
  private final Access.Granted access;
  private final Discovery discovery;
  private final Watches watches;

  public Target(Access.Granted access, @Nullable Runnable wake) {
    this.access = access;
    this.discovery = new Discovery(access.client());
    this.watches = new Watches(wake);
  }

  /** For one look at the cluster. */
  public static Target unwatched(Access.Granted access) {
    return new Target(access, null);
  }

  public KubernetesClient client() {
    return access.client();
  }

  public String kubeconfig() {
    return access.kubeconfig();
  }

  public boolean serves(ObjectName object) {
    return type(object).isPresent();
  }

  /** As people write it: {@code Deployment shop/web}, or {@code Node a}. */
  public String describe(ObjectName object) {
    boolean namespaced =
        type(object).filter(ResourceDefinitionContext::isNamespaceScoped).isPresent();
    return object.kind() + " " + (namespaced ? object.namespace() + "/" : "") + object.name();
  }

  /** Empty if the object or its kind does not exist. */
  public Optional<JsonNode> read(ObjectName object) {
    return resource(object).map(Resource::get).map(this::tree);
  }

  JsonNode tree(HasMetadata object) {
    return client().getKubernetesSerialization().convertValue(object, JsonNode.class);
  }

  /**
   * Applies a manifest server-side, taking its fields from any other manager, and returns the
   * object.
   */
  public JsonNode apply(ObjectName object, ObjectNode manifest, String fieldManager) {
    ResourceDefinitionContext type = type(object).orElseThrow();
    GenericKubernetesResource wanted =
        client()
            .getKubernetesSerialization()
            .convertValue(manifest, GenericKubernetesResource.class);
    wanted.getMetadata().setNamespace(type.isNamespaceScoped() ? object.namespace() : null);
    var objects = client().genericKubernetesResources(type);
    return tree(
        (type.isNamespaceScoped() ? objects.inNamespace(object.namespace()) : objects)
            .resource(wanted)
            .fieldManager(fieldManager)
            .forceConflicts()
            .serverSideApply());
  }

  /** Deletes the object, unless it has changed since it was read. */
  public void delete(ObjectName object, JsonNode asRead) {
    String version = asRead.at("/metadata/resourceVersion").asText();
    resource(object).ifPresent(live -> live.lockResourceVersion(version).delete());
  }

  /** Wakes the set when the object appears, changes or goes, for as long as each pass asks. */
  public void watch(ObjectName object) {
    resource(object).ifPresent(live -> watches.keep(object.toString(), live));
  }

  /** The same for any selection of objects, known by this name. */
  public <T extends HasMetadata> void watch(String name, Informable<T> objects) {
    watches.keep(name, objects);
  }

  /**
   * Watches an object of a release, together with all that Helm made of its kind in its namespace.
   *
   * @return its version as the watch last saw it; empty if it has not seen it
   */
  public Optional<String> watchAmongReleased(ObjectName object) {
    return type(object)
        .flatMap(
            type -> {
              var objects = client().genericKubernetesResources(type);
              String scope = type.isNamespaceScoped() ? object.namespace() + "/" : "";
              return watches.keepVersions(
                  "released " + object.groupKind() + " " + scope,
                  (type.isNamespaceScoped() ? objects.inNamespace(object.namespace()) : objects)
                      .withLabel(MANAGED_BY_LABEL, HELM),
                  scope + object.name(),
                  client().getKubernetesSerialization());
            });
  }

  /** Something that is costly to make, kept for as long as each pass asks for it. */
  public <T> T keep(String name, Class<T> type, Supplier<T> make) {
    asked.add(name);
    return type.cast(kept.computeIfAbsent(name, unused -> make.get()));
  }

  /** Drops the watches and values that this pass has not asked for. */
  public void endPass() {
    kept.keySet().retainAll(asked);
    asked.clear();
    watches.closeUnused();
  }

  @Override
  public void close() {
    watches.close();
  }

  private Optional<ResourceDefinitionContext> type(ObjectName object) {
    return discovery.find(object.apiVersion(), object.kind());
  }

  private Optional<Resource<GenericKubernetesResource>> resource(ObjectName object) {
    return type(object)
        .map(
            type ->
                type.isNamespaceScoped()
                    ? client()
                        .genericKubernetesResources(type)
                        .inNamespace(object.namespace())
                        .withName(object.name())
                    : client().genericKubernetesResources(type).withName(object.name()));
  }
}
