package dev.slipway.addons.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.kube.Access;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.Optional;

/**
 * The cluster that one AddonSet acts on, with what the set keeps between passes. One pass uses it
 * at a time.
 */
public final class Target implements AutoCloseable {
  private final Access.Granted access;
  private final Discovery discovery;
  private final Watches watches;

  public Target(Access.Granted access, Runnable wake) {
    this.access = access;
    this.discovery = new Discovery(access.client());
    this.watches = new Watches(wake);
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
    return resource(object)
        .map(Resource::get)
        .map(live -> client().getKubernetesSerialization().convertValue(live, JsonNode.class));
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

  /** Closes the watches that this pass has not asked for. */
  public void endPass() {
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
