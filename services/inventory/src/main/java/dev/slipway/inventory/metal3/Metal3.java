package dev.slipway.inventory.metal3;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.Faults;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.HostClaimStatus;
import dev.slipway.model.kinds.ObjectRef;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import jakarta.inject.Singleton;
import java.net.HttpURLConnection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Calls to the API server about hosts. Each write is a compare-and-swap, and is empty if the host
 * has changed since it was read.
 */
@Singleton
public class Metal3 {
  public static final String GROUP = "metal3.io";
  public static final String KIND = "BareMetalHost";
  private static final ResourceDefinitionContext HOSTS =
      new ResourceDefinitionContext.Builder()
          .withGroup(GROUP)
          .withVersion("v1alpha1")
          .withKind(KIND)
          .withPlural("baremetalhosts")
          .withNamespaced(true)
          .build();

  private final KubernetesClient client;

  public Metal3(ManagementCluster management) {
    this.client = management.client();
  }

  /** Empty only if the API server says that there is no such host. */
  public Optional<BareMetalHost> read(ObjectRef host) {
    // A list, because a GET answers 404 for a missing CRD too.
    return hosts()
        .inNamespace(host.namespace())
        .withField("metadata.name", host.name())
        .list()
        .getItems()
        .stream()
        .findFirst()
        .map(Metal3::parse);
  }

  /** Takes the host and has Metal3 write it. Its cleaning mode and root device hints stay. */
  public Optional<BareMetalHost> provision(
      BareMetalHost host,
      BareMetalHost.Consumer claim,
      String cluster,
      HostClaimStatus.Imaging imaging,
      String metaDataSecret) {
    ObjectNode spec = Json.object().put("online", true);
    spec.set("consumerRef", Json.tree(claim));
    spec.set("image", Json.tree(imaging.image()));
    spec.set(
        "userData", Json.tree(new ObjectRef(imaging.userDataSecret(), host.ref().namespace())));
    spec.set("metaData", Json.tree(new ObjectRef(metaDataSecret, host.ref().namespace())));
    return swap(host, spec, cluster);
  }

  /** Puts a claim in the place of an earlier one of its name, and changes nothing else. */
  public Optional<BareMetalHost> adopt(BareMetalHost host, BareMetalHost.Consumer claim) {
    return swap(host, Json.object().set("consumerRef", Json.tree(claim)), host.heldFor());
  }

  /**
   * Has Metal3 clean the host. It is switched off, or with cleaning disabled it would boot back
   * into its cluster.
   */
  public Optional<BareMetalHost> deprovision(BareMetalHost host) {
    return swap(
        host,
        Json.object().put("online", false).putNull("image").putNull("userData").putNull("metaData"),
        host.heldFor());
  }

  public Optional<BareMetalHost> release(BareMetalHost host) {
    return swap(host, Json.object().putNull("consumerRef"), null);
  }

  /** The API server's own words for a failure, where it gave any. */
  public static String explain(KubernetesClientException failure) {
    return failure.getStatus() != null && failure.getStatus().getMessage() != null
        ? failure.getStatus().getMessage()
        : Faults.describe(failure);
  }

  /** Throws unless hosts can be listed. */
  void probe() {
    hosts().inAnyNamespace().list(new ListOptionsBuilder().withLimit(1L).build());
  }

  SharedIndexInformer<GenericKubernetesResource> informer() {
    return hosts().inAnyNamespace().runnableInformer(0);
  }

  static BareMetalHost parse(GenericKubernetesResource host) {
    return BareMetalHost.of(Json.tree(host));
  }

  private Optional<BareMetalHost> swap(
      BareMetalHost host, ObjectNode spec, @Nullable String cluster) {
    ObjectNode patch = Json.object();
    patch
        .putObject("metadata")
        .put("resourceVersion", host.resourceVersion())
        .putObject("annotations")
        .put(BareMetalHost.CLUSTER_ANNOTATION, cluster);
    patch.set("spec", spec);
    try {
      return Optional.of(
          parse(
              hosts()
                  .inNamespace(host.ref().namespace())
                  .withName(host.name())
                  .patch(PatchContext.of(PatchType.JSON_MERGE), Json.text(patch))));
    } catch (KubernetesClientException e) {
      if (e.getCode() == HttpURLConnection.HTTP_CONFLICT
          || e.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private MixedOperation<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          Resource<GenericKubernetesResource>>
      hosts() {
    return client.genericKubernetesResources(HOSTS);
  }
}
