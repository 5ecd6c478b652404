package dev.slipway.inventory.metal3;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.Faults;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.HostClaimStatus;
import dev.slipway.model.kinds.Image;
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

  private static final int LONGEST_FAILURE = 300;

  /** The Secrets of a config drive, in the host's namespace. */
  public record Drive(String userData, String metaData) {}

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
      Optional<Drive> drive) {
    ObjectNode spec = Json.object().put("online", true);
    spec.set("consumerRef", Json.tree(claim));
    spec.set("image", Json.tree(imaging.image()));
    spec.set("userData", secret(drive.map(Drive::userData), host));
    spec.set("metaData", secret(drive.map(Drive::metaData), host));
    boolean namesIt = drive.map(Drive::userData).equals(Optional.of(imaging.userDataSecret()));
    return swap(
        host,
        spec,
        Json.object()
            .put(Marks.CLUSTER, cluster)
            .put(Marks.USER_DATA, namesIt ? null : imaging.userDataSecret())
            .putNull(Marks.SET_ASIDE)
            .putNull(Marks.SET_ASIDE_FOR));
  }

  /** Puts a claim in the place of an earlier one of its name, and changes nothing else. */
  public Optional<BareMetalHost> adopt(BareMetalHost host, BareMetalHost.Consumer claim) {
    return swap(host, Json.object().set("consumerRef", Json.tree(claim)), Json.object());
  }

  /** Has Metal3 clean the host. */
  public Optional<BareMetalHost> deprovision(BareMetalHost host) {
    return swap(host, withoutImage(), Json.object());
  }

  public Optional<BareMetalHost> release(BareMetalHost host) {
    return swap(host, Json.object().putNull("consumerRef"), withoutMarks());
  }

  /**
   * Frees and marks a host that failed. It does not wait for the cleaning, which a broken host may
   * never finish; no consumer takes a host before it is available again.
   */
  public Optional<BareMetalHost> setAside(BareMetalHost host, Image image) {
    String failure = host.error() == null ? "provisioning error" : host.error().toString();
    return swap(
        host,
        withoutImage().putNull("consumerRef"),
        withoutMarks()
            .put(Marks.SET_ASIDE, failure.substring(0, Math.min(failure.length(), LONGEST_FAILURE)))
            .put(Marks.SET_ASIDE_FOR, Marks.tag(image)));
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

  private static JsonNode secret(Optional<String> name, BareMetalHost host) {
    return name.map(present -> Json.tree(new ObjectRef(present, host.ref().namespace())))
        .orElse(NullNode.instance);
  }

  /** It is switched off, or with cleaning disabled it would boot back into its cluster. */
  private static ObjectNode withoutImage() {
    return Json.object()
        .put("online", false)
        .putNull("image")
        .putNull("userData")
        .putNull("metaData");
  }

  private static ObjectNode withoutMarks() {
    return Json.object().putNull(Marks.CLUSTER).putNull(Marks.USER_DATA);
  }

  private Optional<BareMetalHost> swap(
      BareMetalHost host, ObjectNode spec, ObjectNode annotations) {
    ObjectNode patch = Json.object();
    patch
        .putObject("metadata")
        .put("resourceVersion", host.resourceVersion())
        .set("annotations", annotations);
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
