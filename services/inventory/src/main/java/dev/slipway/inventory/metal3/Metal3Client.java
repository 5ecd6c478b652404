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
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes BareMetalHosts. Each write is conditional on the resourceVersion, and returns
 * empty if the host has changed since it was read.
 */
@Singleton
public class Metal3Client {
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
  private static final String ROOT_HINTS = "rootDeviceHints";
  private static final int MAX_REASON_LENGTH = 300;

  /** The Secrets of a config drive, in the host's namespace. */
  public record ConfigDrive(String userData, String metaData) {}

  private final KubernetesClient client;

  public Metal3Client(ManagementCluster management) {
    this.client = management.client();
  }

  /** Empty only if the API server says that there is no such host. */
  public Optional<Metal3Host> read(ObjectRef host) {
    // A list, because a GET answers 404 for a missing CRD too.
    return hosts()
        .inNamespace(host.namespace())
        .withField("metadata.name", host.name())
        .list()
        .getItems()
        .stream()
        .findFirst()
        .map(Metal3Client::parse);
  }

  /**
   * Takes the host and has Metal3 write it. Root device hints that it has stay, and so does its
   * cleaning mode unless it has disks to keep.
   */
  public Optional<Metal3Host> provision(
      Metal3Host host,
      Metal3Host.Consumer claim,
      HostClaimSpec wanted,
      Optional<ConfigDrive> drive) {
    ObjectNode spec = Json.object().put("online", true);
    spec.set("consumerRef", Json.tree(claim));
    spec.set("image", Json.tree(wanted.image()));
    spec.set("userData", secret(drive.map(ConfigDrive::userData), host));
    spec.set("metaData", secret(drive.map(ConfigDrive::metaData), host));
    boolean namesIt = drive.map(ConfigDrive::userData).equals(Optional.of(wanted.userDataSecret()));
    ObjectNode annotations =
        counts(wanted.requests())
            .put(HostAnnotations.CLUSTER, wanted.clusterRef())
            .put(HostAnnotations.USER_DATA, namesIt ? null : wanted.userDataSecret())
            .putNull(HostAnnotations.RESERVED)
            .putNull(HostAnnotations.SET_ASIDE)
            .putNull(HostAnnotations.SET_ASIDE_FOR);
    List<HostStatus.Disk> disks = host.hardware().disks();
    host.hardware()
        .limits()
        .choose(wanted.rootDisk(), disks, wanted.care())
        .flatMap(root -> root.hintAmong(disks))
        .ifPresent(
            hint -> {
              ObjectNode hints = spec.putObject(ROOT_HINTS).put(hint.getKey(), hint.getValue());
              annotations.put(HostAnnotations.ROOT_HINTS, hints.toString());
            });
    if (wanted.care().keepsDisks()) {
      setCleaning(host, HostStatus.NO_CLEANING, spec, annotations);
    }
    return patchIfUnchanged(host, spec, annotations);
  }

  /**
   * Hands the host from an earlier claim of the same name to this one. The new claim's requests so
   * far count as done, and disabled cleaning stays disabled.
   */
  public Optional<Metal3Host> adopt(
      Metal3Host host, Metal3Host.Consumer claim, HostClaimSpec wanted) {
    ObjectNode annotations = counts(wanted.requests());
    if (!wanted.care().keepsDisks()) {
      annotations.putNull(HostAnnotations.CLEANING_BEFORE);
    }
    return patchIfUnchanged(host, Json.object().set("consumerRef", Json.tree(claim)), annotations);
  }

  /** Takes the host, and leaves its power and disks alone. */
  public Optional<Metal3Host> reserve(Metal3Host host, Metal3Host.Consumer claim, String cluster) {
    return patchIfUnchanged(
        host,
        Json.object().set("consumerRef", Json.tree(claim)),
        Json.object()
            .put(HostAnnotations.CLUSTER, cluster)
            .put(HostAnnotations.RESERVED, "true")
            .putNull(HostAnnotations.ADDRESSES));
  }

  public Optional<Metal3Host> recordAddresses(Metal3Host host, String addresses) {
    return patchIfUnchanged(
        host,
        Json.object(),
        Json.object().put(HostAnnotations.ADDRESSES, addresses.isEmpty() ? null : addresses));
  }

  public Optional<Metal3Host> setCleaning(Metal3Host host, String mode) {
    ObjectNode spec = Json.object();
    ObjectNode annotations = Json.object();
    setCleaning(host, mode, spec, annotations);
    return patchIfUnchanged(host, spec, annotations);
  }

  /** Metal3 tries a soft power-off before a hard one. */
  public Optional<Metal3Host> powerCycle(Metal3Host host, int count) {
    return patchIfUnchanged(
        host,
        Json.object(),
        Json.object().put(REBOOT, "").put(HostAnnotations.POWER_CYCLES, Integer.toString(count)));
  }

  /** Has Metal3 take the image off the host, and clean it in this mode. */
  public Optional<Metal3Host> deprovision(Metal3Host host, String cleaningMode) {
    ObjectNode spec = withoutImage();
    ObjectNode annotations = Json.object();
    setCleaning(host, cleaningMode, spec, annotations);
    return patchIfUnchanged(host, spec, annotations);
  }

  /** Frees the host, with the cleaning mode and the root device hints that its owner had set. */
  public Optional<Metal3Host> release(Metal3Host host) {
    ObjectNode spec = Json.object().putNull("consumerRef");
    if (!host.annotations().cleaningBefore().isEmpty()) {
      spec.put(CLEANING_MODE, host.annotations().cleaningBefore());
    }
    ObjectNode annotations = withoutAnnotations();
    removeOurRootHints(host, spec, annotations);
    return patchIfUnchanged(host, spec, annotations);
  }

  /**
   * Releases a host and annotates it as set aside, for one image or (with null) for all. Its
   * cleaning mode stays. This does not wait for the cleaning, which a broken host may never finish.
   * No consumer takes a host before it is available again.
   */
  public Optional<Metal3Host> setAside(Metal3Host host, String failure, @Nullable Image image) {
    ObjectNode spec = withoutImage().putNull("consumerRef");
    ObjectNode annotations =
        withoutAnnotations()
            .put(
                HostAnnotations.SET_ASIDE,
                failure.substring(0, Math.min(failure.length(), MAX_REASON_LENGTH)))
            .put(HostAnnotations.SET_ASIDE_FOR, image == null ? null : image.tag());
    // Where data stays on the host, the hints keep the next image off it.
    if (host.cleans()) {
      removeOurRootHints(host, spec, annotations);
    }
    return patchIfUnchanged(host, spec, annotations);
  }

  /** The API server's message for a failure, if it sent one. */
  public static String explain(RuntimeException failure) {
    return failure instanceof KubernetesClientException refusal
            && refusal.getStatus() != null
            && refusal.getStatus().getMessage() != null
        ? refusal.getStatus().getMessage()
        : ErrorMessages.describe(failure);
  }

  /** Throws unless hosts can be listed. */
  void probe() {
    hosts().inAnyNamespace().list(new ListOptionsBuilder().withLimit(1L).build());
  }

  SharedIndexInformer<GenericKubernetesResource> informer() {
    return hosts().inAnyNamespace().runnableInformer(0);
  }

  static Metal3Host parse(GenericKubernetesResource host) {
    return Metal3Host.of(Json.tree(host));
  }

  private static JsonNode secret(Optional<String> name, Metal3Host host) {
    return name.map(present -> Json.tree(new ObjectRef(present, host.ref().namespace())))
        .orElse(NullNode.instance);
  }

  /**
   * Also powers the host off. With cleaning disabled it would otherwise boot back into its cluster.
   */
  private static ObjectNode withoutImage() {
    return Json.object()
        .put("online", false)
        .putNull("image")
        .putNull("userData")
        .putNull("metaData");
  }

  private static ObjectNode withoutAnnotations() {
    return counts(HostClaimSpec.Requests.NONE)
        .putNull(HostAnnotations.CLUSTER)
        .putNull(HostAnnotations.RESERVED)
        .putNull(HostAnnotations.USER_DATA)
        .putNull(HostAnnotations.ADDRESSES)
        .putNull(HostAnnotations.CLEANING_BEFORE);
  }

  private static void removeOurRootHints(Metal3Host host, ObjectNode spec, ObjectNode annotations) {
    annotations.putNull(HostAnnotations.ROOT_HINTS);
    if (host.hasOurRootHints()) {
      spec.putNull(ROOT_HINTS);
    }
  }

  private static ObjectNode counts(HostClaimSpec.Requests requests) {
    return Json.object()
        .put(
            HostAnnotations.REIMAGES,
            requests.reimages() == 0 ? null : Integer.toString(requests.reimages()))
        .put(
            HostAnnotations.POWER_CYCLES,
            requests.powerCycles() == 0 ? null : Integer.toString(requests.powerCycles()));
  }

  private static void setCleaning(
      Metal3Host host, String mode, ObjectNode spec, ObjectNode annotations) {
    if (!mode.equals(host.cleaningMode())) {
      String owners =
          host.annotations().cleaningBefore().isEmpty()
              ? host.cleaningMode()
              : host.annotations().cleaningBefore();
      spec.put(CLEANING_MODE, mode);
      annotations.put(HostAnnotations.CLEANING_BEFORE, mode.equals(owners) ? null : owners);
    }
  }

  private Optional<Metal3Host> patchIfUnchanged(
      Metal3Host host, ObjectNode spec, ObjectNode annotations) {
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
