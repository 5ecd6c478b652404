package dev.slipway.inventory.metal3;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.refs.ObjectRef;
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
  static final String REBOOT = "reboot.metal3.io";
  private static final ResourceDefinitionContext HOSTS =
      new ResourceDefinitionContext.Builder()
          .withGroup(GROUP)
          .withVersion("v1alpha1")
          .withKind(KIND)
          .withPlural("baremetalhosts")
          .withNamespaced(true)
          .build();

  private static final String CLEANING_MODE = "automatedCleaningMode";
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

  /**
   * Takes the host and has Metal3 write it. Its root device hints stay, and so does its cleaning
   * mode unless it has disks to keep.
   */
  public Optional<BareMetalHost> provision(
      BareMetalHost host,
      BareMetalHost.Consumer claim,
      HostClaimSpec wanted,
      Optional<Drive> drive) {
    ObjectNode spec = Json.object().put("online", true);
    spec.set("consumerRef", Json.tree(claim));
    spec.set("image", Json.tree(wanted.image()));
    spec.set("userData", secret(drive.map(Drive::userData), host));
    spec.set("metaData", secret(drive.map(Drive::metaData), host));
    boolean namesIt = drive.map(Drive::userData).equals(Optional.of(wanted.userDataSecret()));
    ObjectNode marks =
        counts(wanted.requests())
            .put(Marks.CLUSTER, wanted.clusterRef())
            .put(Marks.USER_DATA, namesIt ? null : wanted.userDataSecret())
            .putNull(Marks.SET_ASIDE)
            .putNull(Marks.SET_ASIDE_FOR);
    if (wanted.care().keepsDisks()) {
      setCleaning(host, HostStatus.NO_CLEANING, spec, marks);
    }
    return swap(host, spec, marks);
  }

  /**
   * Puts a claim in the place of an earlier one of its name. Nothing that it has asked for so far
   * is done to the host, and cleaning that is off stays off.
   */
  public Optional<BareMetalHost> adopt(
      BareMetalHost host, BareMetalHost.Consumer claim, HostClaimSpec wanted) {
    ObjectNode marks = counts(wanted.requests());
    if (!wanted.care().keepsDisks()) {
      marks.putNull(Marks.CLEANING_BEFORE);
    }
    return swap(host, Json.object().set("consumerRef", Json.tree(claim)), marks);
  }

  public Optional<BareMetalHost> setCleaning(BareMetalHost host, String mode) {
    ObjectNode spec = Json.object();
    ObjectNode marks = Json.object();
    setCleaning(host, mode, spec, marks);
    return swap(host, spec, marks);
  }

  /** Metal3 tries a soft power-off before a hard one. */
  public Optional<BareMetalHost> powerCycle(BareMetalHost host, int count) {
    return swap(
        host,
        Json.object(),
        Json.object().put(REBOOT, "").put(Marks.POWER_CYCLES, Integer.toString(count)));
  }

  /** Has Metal3 take the image off the host, and clean it in this mode. */
  public Optional<BareMetalHost> deprovision(BareMetalHost host, String cleaningMode) {
    ObjectNode spec = withoutImage();
    ObjectNode marks = Json.object();
    setCleaning(host, cleaningMode, spec, marks);
    return swap(host, spec, marks);
  }

  /** Frees the host, with the cleaning mode that its owner had set. */
  public Optional<BareMetalHost> release(BareMetalHost host) {
    ObjectNode spec = Json.object().putNull("consumerRef");
    if (!host.marks().cleaningBefore().isEmpty()) {
      spec.put(CLEANING_MODE, host.marks().cleaningBefore());
    }
    return swap(host, spec, withoutMarks());
  }

  /**
   * Frees a host and marks it, for one image or for all. Its cleaning mode stays. It does not wait
   * for the cleaning, which a broken host may never finish; no consumer takes a host before it is
   * available again.
   */
  public Optional<BareMetalHost> setAside(
      BareMetalHost host, String failure, @Nullable Image image) {
    return swap(
        host,
        withoutImage().putNull("consumerRef"),
        withoutMarks()
            .put(Marks.SET_ASIDE, failure.substring(0, Math.min(failure.length(), LONGEST_FAILURE)))
            .put(Marks.SET_ASIDE_FOR, image == null ? null : image.tag()));
  }

  /** The API server's own words for a failure, where it gave any. */
  public static String explain(KubernetesClientException failure) {
    return failure.getStatus() != null && failure.getStatus().getMessage() != null
        ? failure.getStatus().getMessage()
        : ErrorMessages.describe(failure);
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
    return counts(HostClaimSpec.Requests.NONE)
        .putNull(Marks.CLUSTER)
        .putNull(Marks.USER_DATA)
        .putNull(Marks.CLEANING_BEFORE);
  }

  private static ObjectNode counts(HostClaimSpec.Requests requests) {
    return Json.object()
        .put(
            Marks.REIMAGES, requests.reimages() == 0 ? null : Integer.toString(requests.reimages()))
        .put(
            Marks.POWER_CYCLES,
            requests.powerCycles() == 0 ? null : Integer.toString(requests.powerCycles()));
  }

  private static void setCleaning(
      BareMetalHost host, String mode, ObjectNode spec, ObjectNode marks) {
    if (!mode.equals(host.cleaningMode())) {
      String owners =
          host.marks().cleaningBefore().isEmpty()
              ? host.cleaningMode()
              : host.marks().cleaningBefore();
      spec.put(CLEANING_MODE, mode);
      marks.put(Marks.CLEANING_BEFORE, mode.equals(owners) ? null : owners);
    }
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
